//! The primitives of canonical OER (ITU-T X.696).

use core::fmt;
use core::marker::PhantomData;

use super::flaw::Flaw;

/// Why bytes are not the structure that was expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault} at byte {offset}")]
pub struct DecodeError {
    pub fault: DecodeFault,
    /// How far into the structure decoding had come.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeFault {
    #[error("cut short")]
    CutShort,
    /// Not canonical OER, or a value out of range.
    #[error("{0}")]
    Malformed(Flaw),
    /// Another version, an unknown critical choice, or past a limit.
    #[error("{0}")]
    Unsupported(Flaw),
}

pub(super) type Decoded<T> = Result<T, DecodeError>;

pub trait Decode<'a>: Sized {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self>;
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// The offset at which `rest` ends.
    end: usize,
}

/// The presence bits of a SEQUENCE, first field first.
pub(super) struct Preamble(u8);

impl Preamble {
    pub(super) fn next(&mut self) -> bool {
        let present = self.0 & 0x80 != 0;
        self.0 <<= 1;
        present
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, end: bytes.len() }
    }

    pub(super) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub(super) fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// The bytes read since `start`, an earlier copy of this reader.
    pub(super) fn since(&self, start: &Self) -> &'a [u8] {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    fn fail<T>(&self, fault: DecodeFault) -> Decoded<T> {
        Err(DecodeError { fault, offset: self.offset() })
    }

    pub(super) fn malformed<T>(&self, what: Flaw) -> Decoded<T> {
        self.fail(DecodeFault::Malformed(what))
    }

    pub(super) fn unsupported<T>(&self, what: Flaw) -> Decoded<T> {
        self.fail(DecodeFault::Unsupported(what))
    }

    pub(super) fn require(&self, holds: bool, otherwise: Flaw) -> Decoded<()> {
        if holds { Ok(()) } else { self.malformed(otherwise) }
    }

    #[inline]
    pub(super) fn get<T: Decode<'a>>(&mut self) -> Decoded<T> {
        T::decode(self)
    }

    #[inline]
    pub(super) fn optional<T: Decode<'a>>(&mut self, present: bool) -> Decoded<Option<T>> {
        present.then(|| self.get()).transpose()
    }

    #[inline]
    pub(super) fn take(&mut self, len: usize) -> Decoded<&'a [u8]> {
        self.rest.split_off(..len).map_or_else(|| self.fail(DecodeFault::CutShort), Ok)
    }

    #[inline]
    pub(super) fn length(&mut self) -> Decoded<usize> {
        let first: u8 = self.get()?;
        if first < 0x80 {
            return Ok(first.into());
        }
        let digits = self.take(usize::from(first & 0x7f))?;
        self.require(matches!(digits, [0x80..=0xff] | [1..=0xff, _, ..]), Flaw::LengthNotShortest)?;
        Ok(saturating_integer(digits).try_into().unwrap_or(usize::MAX))
    }

    /// An INTEGER (0..MAX). Values past 64 bits saturate.
    #[inline]
    pub(super) fn unsigned(&mut self) -> Decoded<u64> {
        let digits: &[u8] = self.get()?;
        self.require(matches!(digits, [_] | [1..=0xff, _, ..]), Flaw::IntegerNotShortest)?;
        Ok(saturating_integer(digits))
    }

    /// The preamble of a SEQUENCE with `bits` optional fields, counting its extension bit.
    #[inline]
    pub(super) fn preamble(&mut self, bits: u32) -> Decoded<Preamble> {
        let byte: u8 = self.get()?;
        self.require(u32::from(byte) & (0xff >> bits) == 0, Flaw::UnusedPreambleBit)?;
        Ok(Preamble(byte))
    }

    /// The index of a CHOICE's alternative.
    #[inline]
    pub(super) fn choice(&mut self) -> Decoded<u8> {
        let tag: u8 = self.get()?;
        self.require(tag >> 6 == 2, Flaw::TagClass)?;
        Ok(tag & 0x3f)
    }

    /// Reads a value that is wrapped in a length, as extensions are.
    pub(super) fn wrapped<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        let mut inner = Self { rest: self.get()?, end: self.offset() };
        let value = read(&mut inner).or_else(|error| match error.fault {
            DecodeFault::CutShort => inner.malformed(Flaw::ExtensionTooLong),
            _ => Err(error),
        })?;
        inner.require(inner.rest.is_empty(), Flaw::ExtensionTooShort)?;
        Ok(value)
    }

    /// Reads a SEQUENCE OF without keeping it.
    pub(super) fn each(&mut self, mut read: impl FnMut(&mut Self) -> Decoded<()>) -> Decoded<()> {
        (0..self.unsigned()?).try_for_each(|_| read(self))
    }

    /// Reads a SEQUENCE that has no optional fields, and skips its extensions.
    pub(super) fn extensible<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        let is_extended = self.preamble(1)?.next();
        let value = read(self)?;
        self.skip_extensions(is_extended)?;
        Ok(value)
    }

    pub(super) fn finish(&self) -> Decoded<()> {
        self.require(self.rest.is_empty(), Flaw::BytesAfterEnd)
    }

    pub(super) fn skip_wrapped(&mut self) -> Decoded<()> {
        self.get::<&[u8]>().map(drop)
    }

    /// Calls `read` with the index of each extension of a SEQUENCE that is present.
    /// Editions differ in how many there are, so the bitmap may have any length.
    pub(super) fn extensions(
        &mut self,
        mut read: impl FnMut(usize, &mut Self) -> Decoded<()>,
    ) -> Decoded<()> {
        let [unused @ 0..8, bitmap @ ..] = self.get::<&[u8]>()? else {
            return self.malformed(Flaw::BadExtensionBitmap);
        };
        let padding_is_clear =
            bitmap.last().is_some_and(|last| last.trailing_zeros() >= u32::from(*unused));
        self.require(
            padding_is_clear && bitmap.iter().any(|&byte| byte != 0),
            Flaw::BadExtensionBitmap,
        )?;
        (0..bitmap.len() * 8)
            .filter(|i| bitmap[i / 8] << (i % 8) & 0x80 != 0)
            .try_for_each(|i| read(i, self))
    }

    pub(super) fn skip_extensions(&mut self, present: bool) -> Decoded<()> {
        if present { self.extensions(|_, reader| reader.skip_wrapped()) } else { Ok(()) }
    }
}

fn saturating_integer(digits: &[u8]) -> u64 {
    if digits.len() > 8 {
        u64::MAX
    } else {
        digits.iter().fold(0, |value, &digit| value << 8 | u64::from(digit))
    }
}

impl<'a, const N: usize> Decode<'a> for [u8; N] {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let mut array = [0; N];
        array.copy_from_slice(reader.take(N)?);
        Ok(array)
    }
}

macro_rules! fixed_width {
    ($($integer:ty),*) => {$(
        impl Decode<'_> for $integer {
            #[inline]
            fn decode(reader: &mut Reader) -> Decoded<Self> {
                reader.get().map(Self::from_be_bytes)
            }
        }
    )*};
}
fixed_width!(u8, u16, u32, u64, i32);

/// An unconstrained INTEGER.
impl Decode<'_> for i64 {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        match reader.get::<&[u8]>()? {
            [] | [0, 0..0x80, ..] | [0xff, 0x80..=0xff, ..] => {
                reader.malformed(Flaw::IntegerNotShortest)
            }
            [first, rest @ ..] if rest.len() < 8 => Ok(rest
                .iter()
                .fold(i64::from(*first as i8), |value, &digit| value << 8 | i64::from(digit))),
            _ => reader.unsupported(Flaw::IntegerTooLarge),
        }
    }
}

/// An OCTET STRING of variable size.
impl<'a> Decode<'a> for &'a [u8] {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let len = reader.length()?;
        reader.take(len)
    }
}

/// A SEQUENCE OF, which decodes its items as it is iterated.
pub struct List<'a, T> {
    items: &'a [u8],
    len: usize,
    item: PhantomData<T>,
}

impl<'a, T: Decode<'a>> Decode<'a> for List<'a, T> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let len = reader.unsigned()?.try_into().unwrap_or(usize::MAX);
        // No item is empty, so an absurd count fails before any work.
        if len > reader.rest.len() {
            return reader.fail(DecodeFault::CutShort);
        }
        let start = *reader;
        (0..len).try_for_each(|_| reader.get::<T>().map(drop))?;
        Ok(Self { items: reader.since(&start), len, item: PhantomData })
    }
}

impl<'a, T: Decode<'a>> List<'a, T> {
    pub(super) const EMPTY: Self = Self { items: &[], len: 0, item: PhantomData };

    /// The list that starts `bytes`, which an earlier pass has checked.
    pub(super) fn already_checked(bytes: &'a [u8]) -> Self {
        let mut reader = Reader::new(bytes);
        let len = reader.unsigned().unwrap_or(0) as usize;
        Self { items: reader.rest, len, item: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        let mut reader = Reader::new(self.items);
        (0..self.len).map_while(move |_| reader.get().ok())
    }
}

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<'_, T> {}

impl<'a, T: Decode<'a> + PartialEq> PartialEq for List<'a, T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<'a, T: Decode<'a> + Eq> Eq for List<'a, T> {}

impl<'a, T: Decode<'a> + fmt::Debug> fmt::Debug for List<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_have_one_encoding() {
        let unsigned = |bytes| Reader::new(bytes).unsigned().ok();
        assert_eq!(unsigned(&[1, 0]), Some(0));
        assert_eq!(unsigned(&[2, 1, 0]), Some(256));
        assert_eq!(unsigned(&[2, 0, 0x20]), None);
        assert_eq!(unsigned(&[0]), None);

        let signed = |bytes| Reader::new(bytes).get::<i64>().ok();
        assert_eq!(signed(&[1, 0xff]), Some(-1));
        assert_eq!(signed(&[2, 0, 0x80]), Some(128));
        assert_eq!(signed(&[2, 0xff, 0x7f]), Some(-129));
        assert_eq!(signed(&[2, 0xff, 0xff]), None);
        assert_eq!(signed(&[2, 0, 0x7f]), None);
    }

    #[test]
    fn an_absurd_list_count_fails_before_the_first_item() {
        let error = |bytes| Reader::new(bytes).get::<List<u8>>().unwrap_err();
        assert_eq!(error(&[0, 1, 2]).offset, 1);
        assert_eq!(error(&[9, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1, 2]).offset, 10);
    }
}
