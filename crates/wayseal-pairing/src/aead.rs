//! AES-256-GCM.

use alloc::vec::Vec;

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};

use crate::{Error, Result};

/// The nonce for a key that is used once.
pub(crate) const ONCE: [u8; 12] = [0; 12];

pub(crate) fn seal(key: &[u8; 32], nonce: [u8; 12], aad: &[u8], msg: &[u8]) -> Result<Vec<u8>> {
    let sealed = Aes256Gcm::new(key.into()).encrypt(&nonce.into(), Payload { msg, aad });
    sealed.or(Err(Error::Invalid("it is too long to encrypt")))
}

pub(crate) fn open(key: &[u8; 32], nonce: [u8; 12], aad: &[u8], msg: &[u8]) -> Result<Vec<u8>> {
    let opened = Aes256Gcm::new(key.into()).decrypt(&nonce.into(), Payload { msg, aad });
    opened.or(Err(Error::Undecryptable))
}
