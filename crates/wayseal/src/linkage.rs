//! Linkage values, by which one CRL entry revokes all of a vehicle's pseudonyms from some week on.
//!
//! Each of two authorities keeps a hash chain of seeds for a vehicle, one seed a week. A
//! certificate holds the XOR of a value from each. Publishing one week's seeds reveals that week's
//! values and all later ones, and no earlier one.

use core::fmt;

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use sha2::{Digest, Sha256};

/// The value in a certificate, or one authority's share of it.
pub type LinkageValue = [u8; 9];

/// One week's seed. It is secret until a CRL publishes it, so it is handled in constant time and
/// does not print. Whoever holds unpublished ones should wipe `value`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LinkageSeed {
    /// The id of the linkage authority.
    pub authority: u16,
    /// The seed itself.
    pub value: [u8; 16],
}

impl fmt::Debug for LinkageSeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LinkageSeed({:04x})", self.authority)
    }
}

impl zeroize::Zeroize for LinkageSeed {
    fn zeroize(&mut self) {
        self.value.zeroize();
    }
}

impl LinkageSeed {
    /// The seed of `weeks` later.
    pub fn advanced(mut self, weeks: u16) -> Self {
        let mut hasher = Sha256::new();
        for _ in 0..weeks {
            hasher.update(self.authority.to_be_bytes());
            hasher.update(self.value);
            hasher.update([0; 14]);
            self.value.copy_from_slice(&hasher.finalize_reset()[..16]);
        }
        self
    }

    /// The function from a certificate's index `j` to this authority's share of its value.
    pub fn shares(&self) -> impl Fn(u32) -> LinkageValue + use<> {
        let cipher = Aes128::new(&self.value.into());
        let authority = self.authority;
        move |j| {
            let input = u128::from(authority) << 112 | u128::from(j) << 80;
            let mut block = input.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            let [share @ .., _, _, _, _, _, _, _] =
                (u128::from_be_bytes(block.into()) ^ input).to_be_bytes();
            share
        }
    }
}

/// The value of a certificate, from the two authorities' shares.
pub fn combine([first, second]: [LinkageValue; 2]) -> LinkageValue {
    core::array::from_fn(|i| first[i] ^ second[i])
}
