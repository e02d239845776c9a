//! Stretching a message to any number of uniform bytes.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::Encode;

/// RFC 9380's `expand_message_xmd` with SHA-256. The message is streamed, so it needs no heap.
pub(crate) fn expand<const N: usize>(tag: &dyn Encode, message: &dyn Encode) -> [u8; N] {
    let finish = |input: &dyn Encode, index: u8| {
        let mut hash = Sha256::new();
        joined![input, index, tag, tag.encoded_len() as u8].encode(&mut |it| hash.update(it));
        Zeroizing::new(<[u8; 32]>::from(hash.finalize()))
    };
    let first = finish(&joined![[0; 64], message, (N as u16).to_be_bytes()], 0);
    let mut out = [0; N];
    let mut block = Zeroizing::new([0; 32]);
    for (index, chunk) in (1..).zip(out.chunks_mut(32)) {
        block = finish(&xor(&block, &first), index);
        chunk.copy_from_slice(&block[..chunk.len()]);
    }
    out
}

pub(crate) fn xor<const N: usize>(a: &[u8; N], b: &[u8; N]) -> [u8; N] {
    core::array::from_fn(|i| a[i] ^ b[i])
}
