//! Writing canonical OER.

/// Somewhere for encoded bytes to go.
pub trait Sink {
    fn put(&mut self, bytes: &[u8]);
}

impl dyn Sink + '_ {
    pub(super) fn choice(&mut self, index: u8) {
        self.put(&[0x80 | index]);
    }
}
