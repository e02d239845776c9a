//! Butterfly key expansion, by which one request yields any number of unlinkable keys.
//!
//! The vehicle keeps a seed key, and gives the registration authority its public half and an
//! [`ExpansionKey`]. Both can then derive the key for each week `i` and index `j`, the authority
//! only its public half. Whoever lacks the expansion key cannot tell that two belong together.

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::secret::group::{Group, with_group};
use crate::{PublicKey, SecretKey};

/// What the expanded keys are for. Each purpose has its own seed and expansion key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The keys that certificates are issued on.
    Signing,
    /// The keys that those certificates are encrypted to.
    Encryption,
}

/// The AES key of the expansion function. It is handled in constant time, and wiped when dropped.
#[derive(Clone)]
pub struct ExpansionKey(Zeroizing<[u8; 16]>);

impl ExpansionKey {
    /// A random key.
    pub fn generate(rng: &mut (impl CryptoRng + ?Sized)) -> Self {
        let mut key = Self::from_bytes([0; 16]);
        rng.fill_bytes(&mut *key.0);
        key
    }

    /// A key that was stored or received.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Zeroizing::new(bytes))
    }

    /// The secret itself, for storing it or sending it to the registration authority.
    pub fn expose_bytes(&self) -> &[u8; 16] {
        &self.0
    }

    /// `f(i, j)`: three blocks of AES in Davies–Meyer mode, modulo the group order.
    fn offset<G: Group>(&self, purpose: Purpose, i: u32, j: u32) -> Zeroizing<G::Scalar> {
        let prefix = if purpose == Purpose::Encryption { u32::MAX } else { 0 };
        let input = u128::from(prefix) << 96 | u128::from(i) << 64 | u128::from(j) << 32;
        let cipher = Aes128::new((&*self.0).into());
        let blocks = Zeroizing::new([1, 2, 3].map(|step| {
            let mut block = (input + step).to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            (u128::from_be_bytes(block.into()) ^ (input + step)).to_be_bytes()
        }));
        Zeroizing::new(G::reduce_long(blocks.as_flattened()))
    }

    /// `seed + f(i, j)`. `None` only with negligible probability, or for a seed chosen to that end.
    pub fn expand_secret(
        &self,
        seed: &SecretKey,
        purpose: Purpose,
        i: u32,
        j: u32,
    ) -> Option<SecretKey> {
        with_group!(seed.curve(), G => {
            SecretKey::from_scalar::<G>(seed.curve(), &Zeroizing::new(*seed.to_scalar::<G>() + *self.offset::<G>(purpose, i, j)))
        })
    }

    /// The public half of [`Self::expand_secret`].
    pub fn expand_public(
        &self,
        seed: &PublicKey,
        purpose: Purpose,
        i: u32,
        j: u32,
    ) -> Option<PublicKey> {
        with_group!(seed.curve(), G => G::times_generator(seed.curve(), &self.offset::<G>(purpose, i, j), Some(seed)))
    }
}
