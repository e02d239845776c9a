//! Encrypted SPDUs: AES-128-CCM under a fresh key, which ECIES wraps for each recipient.
//!
//! Encryption says nothing about who sent a message: sign it first. Secrets are handled in
//! constant time, and every failure to decrypt gives the same error.

use aes::Aes128;
use ccm::consts::{U12, U16};
use ccm::{AeadInOut, Ccm, KeyInit};
use hmac::{Hmac, Mac};
use sha2::{Digest as _, Sha256};
use wayseal_ec::rand_core::CryptoRng;
use wayseal_ec::{Curve, PublicKey, SecretKey, SharedSecret, declassify};
use zeroize::{Zeroize, Zeroizing};

use crate::wire::{
    BufferTooSmall, Certificate, Ciphertext, CurvePoint, EncryptedData, EncryptedKey, Recipient,
    Sink, SliceSink,
};
use crate::{HashAlgorithm, HashedId8};

type Aes128Ccm = Ccm<Aes128, U16, U12>;

const TAG_LEN: usize = 16;
/// With a 12-byte nonce, CCM counts lengths in three bytes.
pub const MAX_PLAINTEXT_LEN: usize = (1 << 24) - 1;

/// Why nothing was encrypted or decrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Buffer(#[from] BufferTooSmall),
    #[error("at most {MAX_PLAINTEXT_LEN} bytes can be encrypted")]
    TooLong,
    #[error("the recipient has no valid encryption key on nistP256 or brainpoolP256r1")]
    NoEncryptionKey,
    #[error("the message is not for this key, or was changed")]
    Undecryptable,
}

/// A key that messages can be encrypted to, with the name that they will use for it.
#[derive(Clone, Copy, Debug)]
pub struct RecipientKey {
    key: PublicKey,
    id: HashedId8,
    /// The KDF's parameter P1. `None` for a bare key.
    certificate_hash: Option<[u8; 32]>,
}

impl RecipientKey {
    /// The encryption key of a certificate, which the caller must have reason to trust.
    pub fn of_certificate(certificate: &Certificate) -> Result<Self, Error> {
        let key = certificate
            .encryption_key()
            .and_then(|it| PublicKey::decode_vartime(it.curve, it.point.whole()?));
        let certificate_hash = Some(certificate.hash_with(HashAlgorithm::Sha256).tail());
        Ok(Self { key: key.ok_or(Error::NoEncryptionKey)?, id: certificate.id(), certificate_hash })
    }

    /// A bare key, as a request to an authority carries for the response.
    pub fn for_response(key: PublicKey) -> Result<Self, Error> {
        if !matches!(key.curve(), Curve::NistP256 | Curve::BrainpoolP256r1) {
            return Err(Error::NoEncryptionKey);
        }
        let encoded = crate::wire::EncryptionKey {
            curve: key.curve(),
            point: CurvePoint::Whole(key.compressed()),
        };
        Ok(Self {
            key,
            id: HashAlgorithm::Sha256.digest_of(|sink| encoded.encode(sink)).id(),
            certificate_hash: None,
        })
    }
}

/// What one Diffie–Hellman value gives through KDF2: a mask for the data key, and a MAC key.
struct KeyWrap(Zeroizing<[u8; 48]>);

fn kdf2(out: &mut [u8], secret: &[u8], parameter: &[u8]) {
    for (counter, chunk) in (1u32..).zip(out.chunks_mut(32)) {
        let mut block = Sha256::new()
            .chain_update(secret)
            .chain_update(counter.to_be_bytes())
            .chain_update(parameter)
            .finalize();
        chunk.copy_from_slice(&block[..chunk.len()]);
        block.as_mut_slice().zeroize();
    }
}

fn mac1(key: &[u8], message: &[u8]) -> [u8; TAG_LEN] {
    let mac = <Hmac<Sha256> as hmac::KeyInit>::new_from_slice(key)
        .expect("HMAC takes keys of any length");
    let full = mac.chain_update(message).finalize().into_bytes();
    core::array::from_fn(|i| full[i])
}

impl KeyWrap {
    fn new(shared: &SharedSecret, certificate_hash: Option<[u8; 32]>) -> Self {
        let mut keys = Zeroizing::new([0; 48]);
        kdf2(
            &mut *keys,
            shared.expose_bytes(),
            &certificate_hash.unwrap_or_else(|| Sha256::digest([]).into()),
        );
        Self(keys)
    }

    fn mask(&self, key: &[u8; 16]) -> Zeroizing<[u8; 16]> {
        Zeroizing::new(core::array::from_fn(|i| key[i] ^ self.0[i]))
    }

    fn tag(&self, masked_key: &[u8; 16]) -> [u8; TAG_LEN] {
        mac1(&self.0[16..], masked_key)
    }
}

/// Encrypts `data` in place under AES-128-CCM with no associated data, and returns the tag.
pub fn seal(key: &[u8; 16], nonce: &[u8; 12], data: &mut [u8]) -> Result<[u8; TAG_LEN], Error> {
    Aes128Ccm::new(key.into())
        .encrypt_inout_detached(nonce.into(), &[], data.into())
        .map(Into::into)
        .or(Err(Error::TooLong))
}

/// Undoes [`seal`] into `out`, which holds no plaintext after a failure.
pub fn open<'o>(
    key: &[u8; 16],
    ciphertext: &Ciphertext,
    out: &'o mut [u8],
) -> Result<&'o mut [u8], Error> {
    let (body, tag) = ciphertext.bytes.split_last_chunk::<TAG_LEN>().ok_or(Error::Undecryptable)?;
    let out = out.get_mut(..body.len()).ok_or(BufferTooSmall { needed: body.len() })?;
    out.copy_from_slice(body);
    let cipher = Aes128Ccm::new(key.into());
    cipher
        .decrypt_inout_detached((&ciphertext.nonce).into(), &[], out.into(), tag.into())
        .or(Err(Error::Undecryptable))?;
    Ok(out)
}

/// The AES key of one message. Whoever sends a request keeps it, to read the response.
pub struct DataKey(Zeroizing<[u8; 16]>);

impl DataKey {
    /// A random key.
    pub fn generate(rng: &mut dyn CryptoRng) -> Self {
        let mut key = Self(Zeroizing::default());
        rng.fill_bytes(&mut *key.0);
        key
    }

    /// The key of `encrypted`. `secret` is the encryption key of `certificate`, or without one a
    /// response key.
    pub fn of(
        encrypted: &EncryptedData,
        secret: &SecretKey,
        certificate: Option<&Certificate>,
    ) -> Result<Self, Error> {
        let id = certificate.map(Certificate::id);
        // Authorities disagree on the id of a response key, so the first such recipient is tried.
        let wrapped = encrypted.recipients.iter().find_map(|recipient| match recipient {
            Recipient::Certificate(named, wrapped) if Some(named) == id => wrapped,
            Recipient::ResponseKey(_, wrapped) if id.is_none() => wrapped,
            _ => None,
        });
        let certificate_hash = certificate.map(|it| it.hash_with(HashAlgorithm::Sha256).tail());
        let key = wrapped.and_then(|wrapped| unwrap_key(secret, &wrapped, certificate_hash));
        key.map(Self).ok_or(Error::Undecryptable)
    }

    /// How a response names this key: by the hash of its SymmetricEncryptionKey.
    pub fn id(&self) -> HashedId8 {
        let hash = Sha256::new().chain_update([0x80]).chain_update(&self.0).finalize();
        HashedId8(core::array::from_fn(|i| hash[24 + i]))
    }

    /// As [`encrypt`], under this key.
    pub fn encrypt<'o>(
        &self,
        recipients: &[RecipientKey],
        spdu: &[u8],
        rng: &mut dyn CryptoRng,
        out: &'o mut [u8],
    ) -> Result<&'o mut [u8], Error> {
        if recipients.is_empty() {
            return Err(Error::NoEncryptionKey);
        }
        self.write(spdu, rng, out, |sink, rng| {
            sink.list(recipients, |sink, recipient| self.write_wrapped(recipient, rng, sink))
        })
    }

    /// Writes to `out` the SPDU that holds `spdu`, encrypted for whoever has this key already.
    pub fn encrypt_response<'o>(
        &self,
        spdu: &[u8],
        rng: &mut dyn CryptoRng,
        out: &'o mut [u8],
    ) -> Result<&'o mut [u8], Error> {
        self.write(spdu, rng, out, |sink, _| {
            sink.list(&[self.id()], |sink, id| {
                sink.choice(0);
                sink.put(&id.0);
            })
        })
    }

    /// Writes to `out` the SPDU inside `encrypted`.
    pub fn decrypt<'o>(
        &self,
        encrypted: &EncryptedData,
        out: &'o mut [u8],
    ) -> Result<&'o mut [u8], Error> {
        open(&self.0, &encrypted.ciphertext.ok_or(Error::Undecryptable)?, out)
    }

    fn write_wrapped(
        &self,
        recipient: &RecipientKey,
        rng: &mut dyn CryptoRng,
        sink: &mut dyn Sink,
    ) {
        let ephemeral = SecretKey::generate(recipient.key.curve(), rng);
        let shared = ephemeral.diffie_hellman(&recipient.key).expect("the curves are the same");
        let wrap = KeyWrap::new(&shared, recipient.certificate_hash);
        let masked_key = wrap.mask(&self.0);
        sink.choice(if recipient.certificate_hash.is_some() { 2 } else { 4 });
        sink.put(&recipient.id.0);
        sink.choice((recipient.key.curve() == Curve::BrainpoolP256r1).into());
        CurvePoint::Whole(ephemeral.public_key().compressed()).encode(sink);
        sink.put(&*masked_key);
        sink.put(&wrap.tag(&masked_key));
    }

    fn write<'o>(
        &self,
        spdu: &[u8],
        rng: &mut dyn CryptoRng,
        out: &'o mut [u8],
        write_recipients: impl FnOnce(&mut dyn Sink, &mut dyn CryptoRng),
    ) -> Result<&'o mut [u8], Error> {
        if spdu.len() > MAX_PLAINTEXT_LEN {
            return Err(Error::TooLong);
        }
        let mut nonce = [0; 12];
        rng.fill_bytes(&mut nonce);
        let mut slice = SliceSink::new(out);
        let sink: &mut dyn Sink = &mut slice;
        sink.put(&[3, 0x82]);
        write_recipients(sink, rng);
        sink.choice(0);
        sink.put(&nonce);
        sink.length(spdu.len() + TAG_LEN);
        // Zeros for now, so that a buffer that proves too small is left without plaintext.
        (0..spdu.len() + TAG_LEN).for_each(|_| sink.put(&[0]));
        let out = slice.finish()?;
        let start = out.len() - TAG_LEN - spdu.len();
        let (body, tag) = out[start..].split_at_mut(spdu.len());
        body.copy_from_slice(spdu);
        tag.copy_from_slice(&seal(&self.0, &nonce, body)?);
        Ok(out)
    }
}

/// Writes to `out` the SPDU that holds `spdu`, encrypted for all `recipients`.
pub fn encrypt<'o>(
    recipients: &[RecipientKey],
    spdu: &[u8],
    rng: &mut dyn CryptoRng,
    out: &'o mut [u8],
) -> Result<&'o mut [u8], Error> {
    DataKey::generate(rng).encrypt(recipients, spdu, rng, out)
}

fn unwrap_key(
    secret: &SecretKey,
    wrapped: &EncryptedKey,
    certificate_hash: Option<[u8; 32]>,
) -> Option<Zeroizing<[u8; 16]>> {
    let ephemeral = PublicKey::decode_vartime(wrapped.curve, wrapped.ephemeral.whole()?)?;
    let wrap = KeyWrap::new(&secret.diffie_hellman(&ephemeral)?, certificate_hash);
    let difference =
        u128::from_ne_bytes(wrap.tag(&wrapped.masked_key)) ^ u128::from_ne_bytes(wrapped.tag);
    declassify(difference == 0).then(|| wrap.mask(&wrapped.masked_key))
}

/// Writes to `out` the SPDU inside `encrypted`. `secret` is the encryption key of `certificate`,
/// or without one a response key.
pub fn decrypt<'o>(
    encrypted: &EncryptedData,
    secret: &SecretKey,
    certificate: Option<&Certificate>,
    out: &'o mut [u8],
) -> Result<&'o mut [u8], Error> {
    DataKey::of(encrypted, secret, certificate)?.decrypt(encrypted, out)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use serde_json::Value;
    use wayseal_ec::EncodedPoint;

    use super::*;

    #[test]
    fn camp_vectors() {
        let Some(folder) = wayseal_testkit::reference_data("CAMP encryption vectors") else {
            return;
        };
        let all: Value = serde_json::from_slice(
            &std::fs::read(folder.join("corpus/scms/camp-vectors.json")).unwrap(),
        )
        .unwrap();
        type Field<'a> = &'a dyn Fn(&str) -> Vec<u8>;
        let each = |kind: &str, check: &dyn Fn(Field)| {
            assert!(all[kind].as_array().unwrap().len() >= 4);
            all[kind]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|it| check(&|name| hex::decode(it[name].as_str().unwrap()).unwrap()));
        };
        let secret = |bytes: Vec<u8>| SecretKey::from_bytes(Curve::NistP256, &bytes).unwrap();
        let public = |x: Vec<u8>, y: Vec<u8>| {
            PublicKey::decode_vartime(Curve::NistP256, EncodedPoint::Uncompressed { x: &x, y: &y })
                .unwrap()
        };
        each("kdf", &|field| {
            let mut key = std::vec![0; field("key").len()];
            kdf2(&mut key, &field("ss"), &field("kdp"));
            assert_eq!(key, field("key"));
        });
        each("mac1", &|field| assert_eq!(mac1(&field("K"), &field("M"))[..], field("T")));
        each("ecdh", &|field| {
            assert_eq!(
                secret(field("a"))
                    .diffie_hellman(&public(field("Bx"), field("By")))
                    .unwrap()
                    .expose_bytes(),
                field("Z")
            );
        });
        each("aesccm", &|field| {
            let key = field("K").try_into().unwrap();
            let nonce = field("N").try_into().unwrap();
            let mut data = field("P");
            let tag = seal(&key, &nonce, &mut data).unwrap();
            assert_eq!([&data[..], &tag].concat(), field("C_T"));
            assert_eq!(
                *open(&key, &Ciphertext { nonce, bytes: &field("C_T") }, &mut data).unwrap(),
                field("P")
            );
        });
        each("ecies", &|field| {
            let parameter = field("P1").try_into().ok();
            let wrap = KeyWrap::new(
                &secret(field("v")).diffie_hellman(&public(field("Rx"), field("Ry"))).unwrap(),
                parameter,
            );
            let masked_key = *wrap.mask(&field("k").try_into().unwrap());
            let tag = wrap.tag(&masked_key);
            let ephemeral = public(field("Vx"), field("Vy"));
            assert_eq!([masked_key, tag].concat(), [field("C"), field("T")].concat());
            let wrapped = EncryptedKey {
                curve: Curve::NistP256,
                ephemeral: CurvePoint::Whole(ephemeral.point()),
                masked_key,
                tag,
            };
            assert_eq!(
                unwrap_key(&secret(field("r")), &wrapped, parameter).unwrap()[..],
                field("k")
            );
        });
    }
}
