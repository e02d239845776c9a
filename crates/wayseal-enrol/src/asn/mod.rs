//! The ASN.1 types of both protocols, in canonical OER.

/// Declares types whose fields are tagged in their order.
macro_rules! asn {
    ($($item:item)*) => {$(
        #[derive(rasn::AsnType, rasn::Decode, rasn::Encode, Clone)]
        #[rasn(automatic_tags)]
        $item
    )*};
}

pub(crate) mod base;
pub(crate) mod convert;
pub(crate) mod etsi;
pub(crate) mod scms;

use rasn::prelude::*;

use crate::{Error, Refusal, Result};

pub(crate) fn encode(value: &impl Encode) -> Result<Vec<u8>> {
    rasn::coer::encode(value).or(Err(Error::Invalid("a field is out of its range")))
}

/// The value at the start of `bytes`, its encoding, and what follows it.
pub(crate) fn decode_start<T: Decode>(bytes: &[u8]) -> Result<(T, &[u8], &[u8])> {
    let (value, rest) = rasn::coer::decode_with_remainder(bytes).or(Err(Refusal::Unreadable))?;
    Ok((value, &bytes[..bytes.len() - rest.len()], rest))
}

/// A value that fills `bytes`.
pub(crate) fn decode<T: Decode>(bytes: &[u8]) -> Result<T> {
    let (value, _, []) = decode_start(bytes)? else { return Err(Refusal::Unreadable.into()) };
    Ok(value)
}

/// A SEQUENCE OF. `rasn` reserves memory for whatever count a message claims, so a few bytes could
/// end the process. That is why the types of `rasn-its` that hold lists are declared again here.
#[derive(Clone)]
pub(crate) struct List<T>(pub(crate) Vec<T>);

/// OER writes a list's count as it writes this.
#[derive(AsnType, Decode)]
#[rasn(delegate, value("0.."))]
struct Count(Integer);

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Vec::from_iter(items))
    }
}

impl<T: AsnType> AsnType for List<T> {
    const TAG: Tag = Tag::SEQUENCE;
}

impl<T: Decode> Decode for List<T> {
    fn decode_with_tag_and_constraints<D: Decoder>(
        decoder: &mut D,
        _: Tag,
        _: &Constraints,
    ) -> std::result::Result<Self, D::Error> {
        // Every item takes a byte, so a false count runs into the end of the input.
        let count = u64::try_from(&Count::decode(decoder)?.0).unwrap_or(u64::MAX);
        let mut items = Vec::new();
        for _ in 0..count {
            items.push(T::decode(decoder)?);
        }
        Ok(Self(items))
    }
}

impl<T: Encode> Encode for List<T> {
    fn encode_with_tag_and_constraints<'b, E: Encoder<'b>>(
        &self,
        encoder: &mut E,
        tag: Tag,
        constraints: &Constraints,
        identifier: Identifier,
    ) -> std::result::Result<(), E::Error> {
        self.0.encode_with_tag_and_constraints(encoder, tag, constraints, identifier)
    }
}
