//! Values as bytes: fields back to back, integers big-endian, points compressed.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::str::FromStr;

use zeroize::{Zeroize, Zeroizing};

use crate::error::{limit, require};
use crate::{Error, Result};

/// Has one encoding.
pub trait Encode {
    /// Hands the encoding to `out`, piece by piece.
    fn encode(&self, out: &mut dyn FnMut(&[u8]));

    /// How many bytes that makes.
    fn encoded_len(&self) -> usize {
        let mut len = 0;
        self.encode(&mut |piece| len += piece.len());
        len
    }

    /// The encoding. It is allocated once, so that wiping it leaves no copy of a secret.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.encoded_len());
        self.encode(&mut |piece| bytes.extend_from_slice(piece));
        bytes
    }
}

/// Can be read back. Only the canonical encoding is taken, and a point must be in its subgroup and
/// not the identity.
pub trait Decode: Sized {
    /// Takes a value from the front of `input`.
    fn decode(input: &mut &[u8]) -> Result<Self>;

    /// Reads a value that fills `bytes`.
    fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        let value = Self::decode(&mut bytes)?;
        require(bytes.is_empty(), Error::Malformed("there are bytes after its end")).map(|()| value)
    }
}

pub(crate) fn take<'a>(input: &mut &'a [u8], len: usize) -> Result<&'a [u8]> {
    input.split_off(..len).ok_or(Error::Malformed("it is cut short"))
}

/// Writes to the front of `room`, which the caller has sized.
pub(crate) fn write_into(mut room: &mut [u8], value: &dyn Encode) {
    value.encode(&mut |piece| {
        room.split_off_mut(..piece.len()).into_iter().for_each(|it| it.copy_from_slice(piece));
    });
}

/// Values back to back.
pub(crate) struct Joined<'a>(pub(crate) &'a [&'a dyn Encode]);

macro_rules! joined {
    ($($field:expr),* $(,)?) => { $crate::encoding::Joined(&[$(&$field),*]) };
}

impl Encode for Joined<'_> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        self.0.iter().for_each(|field| field.encode(out));
    }

    fn encoded_len(&self) -> usize {
        self.0.iter().map(|field| field.encoded_len()).sum()
    }
}

macro_rules! integers {
    ($($kind:ty),*) => {$(
        impl Encode for $kind {
            fn encode(&self, out: &mut dyn FnMut(&[u8])) {
                out(&self.to_be_bytes());
            }
        }

        impl Decode for $kind {
            fn decode(input: &mut &[u8]) -> Result<Self> {
                Decode::decode(input).map(Self::from_be_bytes)
            }
        }
    )*};
}
integers!(u8, u32, u64, u128);

impl Encode for [u8] {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        out(self);
    }
}

impl Encode for str {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        out(self.as_bytes());
    }
}

impl<const N: usize> Encode for [u8; N] {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        out(self);
    }
}

impl<const N: usize> Decode for [u8; N] {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        take(input, N).map(|bytes| core::array::from_fn(|i| bytes[i]))
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        T::encode(self, out);
    }

    fn encoded_len(&self) -> usize {
        T::encoded_len(self)
    }
}

impl<T: Encode + Zeroize> Encode for Zeroizing<T> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        T::encode(self, out);
    }

    fn encoded_len(&self) -> usize {
        T::encoded_len(self)
    }
}

impl<T: Decode + Zeroize> Decode for Zeroizing<T> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        T::decode(input).map(Self::new)
    }
}

impl<C> Encode for PhantomData<C> {
    fn encode(&self, _: &mut dyn FnMut(&[u8])) {}
}

impl<C> Decode for PhantomData<C> {
    fn decode(_: &mut &[u8]) -> Result<Self> {
        Ok(Self)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        u8::from(self.is_some()).encode(out);
        self.iter().for_each(|value| value.encode(out));
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        match u8::decode(input)? {
            0 => Ok(None),
            1 => T::decode(input).map(Some),
            _ => Err(Error::Malformed("a flag is neither 0 nor 1")),
        }
    }
}

/// Items behind a 4-byte count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Counted<T>(pub(crate) Vec<T>);

impl<T> Default for Counted<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Encode> Encode for Counted<T> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        (self.0.len() as u32).encode(out);
        self.0.iter().for_each(|item| item.encode(out));
    }
}

impl<T: Decode> Decode for Counted<T> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        // Growing would leave copies of secrets behind. The input's length bounds a false count.
        let count = u32::decode(input)? as usize;
        let mut items = Vec::with_capacity(count.min(input.len() / 16));
        (0..count).try_for_each(|_| T::decode(input).map(|item| items.push(item)))?;
        Ok(Self(items))
    }
}

/// Text of 1 to 64 bytes. It is encoded behind a length byte.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(heapless::String<64, u8>);

impl Name {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limit("a name", text.len(), 64)?;
        let name = text.try_into().ok().filter(|_| !text.is_empty());
        name.map(Self).ok_or(Error::Invalid("a name may not be empty"))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Encode for Name {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        joined![self.0.len() as u8, self.as_str()].encode(out);
    }
}

impl Decode for Name {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let len = u8::decode(input)?;
        text(take(input, len.into())?)?.parse()
    }
}

pub(crate) fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).or(Err(Error::Malformed("a name is not UTF-8")))
}
