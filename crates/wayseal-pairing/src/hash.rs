//! Labelled hashes of framed fields.

use zeroize::Zeroizing;

use crate::curve::{Point, Scalar};
use crate::expand::expand;
use crate::{Curve, Encode};

/// ⟨a, b, …⟩: each field behind its 4-byte length.
pub(crate) struct Framed<I>(pub(crate) I);

macro_rules! framed {
    ($($field:expr),* $(,)?) => {
        $crate::hash::Framed(&[$(&$field as &dyn $crate::Encode),*])
    };
}

impl<I: Clone + IntoIterator<Item: Encode>> Encode for Framed<I> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        for field in self.0.clone() {
            (field.encoded_len() as u32).encode(out);
            field.encode(out);
        }
    }

    fn encoded_len(&self) -> usize {
        self.0.clone().into_iter().map(|field| 4 + field.encoded_len()).sum()
    }
}

pub(crate) fn bytes<C: Curve, const N: usize>(label: &str, fields: impl Encode) -> [u8; N] {
    expand(&joined!["V2X-V1-", C::TAG, "-", label], &fields)
}

pub(crate) fn key<C: Curve>(label: &str, fields: impl Encode) -> Zeroizing<[u8; 32]> {
    Zeroizing::new(bytes::<C, 32>(label, fields))
}

pub(crate) fn scalar<C: Curve>(label: &str, fields: impl Encode) -> Scalar<C> {
    Scalar::reduce(&Zeroizing::new(bytes::<C, 48>(label, fields)))
}

pub(crate) fn point<C: Curve, P: Point<C>>(label: &str, fields: impl Encode) -> P {
    P::hash(&joined!["V2X-V1-", C::TAG, "-", label], &fields)
}
