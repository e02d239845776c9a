//! Labelled hashes of framed fields.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::curve::{Point, Scalar};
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

/// RFC 9380's `expand_message_xmd` with SHA-256. The message is streamed, so it needs no heap.
pub(crate) fn expand<const N: usize>(tag: &dyn Encode, message: &dyn Encode) -> [u8; N] {
    let finish = |input: &dyn Encode, index: u8| {
        let mut hash = Sha256::new();
        joined![input, index, tag, tag.encoded_len() as u8].encode(&mut |it| hash.update(it));
        Zeroizing::new(<[u8; 32]>::from(hash.finalize()))
    };
    let first = finish(&joined![[0; 64], message, (N as u16).to_be_bytes()], 0);
    let (mut out, mut block) = ([0; N], Zeroizing::new([0; 32]));
    for (index, chunk) in (1..).zip(out.chunks_mut(32)) {
        block = finish(&xor(&block, &first), index);
        chunk.copy_from_slice(&block[..chunk.len()]);
    }
    out
}

pub(crate) fn xor<const N: usize>(a: &[u8; N], b: &[u8; N]) -> [u8; N] {
    core::array::from_fn(|i| a[i] ^ b[i])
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
