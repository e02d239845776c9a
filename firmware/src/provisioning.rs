//! The data that is flashed beside the image: fields, each after its length in two bytes.

pub(crate) const LEN: usize = 1 << 20;

/// Reads the fields in the order in which `cargo xtask firmware` wrote them.
pub struct Provisioning(&'static [u8]);

impl Provisioning {
    pub fn open() -> Self {
        Self(crate::platform::provisioning())
    }

    pub fn bytes(&mut self) -> &'static [u8] {
        let len = u16::from_be_bytes([self.0[0], self.0[1]]);
        let field;
        (field, self.0) = self.0[2..].split_at(len.into());
        field
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        *self.bytes().first_chunk().expect("a field is short")
    }

    pub fn number(&mut self) -> u64 {
        u64::from_be_bytes(self.array())
    }

    pub fn text(&mut self) -> &'static str {
        str::from_utf8(self.bytes()).expect("a field is text")
    }
}
