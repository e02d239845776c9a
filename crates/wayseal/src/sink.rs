//! Where encoded bytes go: into a buffer, or straight into a hash.

pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);
}
