//! The pseudonym CA's responses, in the formats of IEEE 1609.2.1 and of CAMP, and how a vehicle opens them.

use wayseal::ec::butterfly::{ExpansionKey, Purpose};
use wayseal::ec::rand_core::CryptoRng;
use wayseal::ec::{Backend, PublicKey, SecretKey, ecqv};
use wayseal::wire::{Certificate, Content, Spdu};
use wayseal::{Credential, encryption, signature};
use zeroize::Zeroizing;

use crate::{Error, Keys, Result};

/// In CAMP's format, a list with PSID 35 alone and a validity period come before the encrypted SPDU.
const CAMP_PREAMBLE: [u8; 5] = [1, 1, 0, 1, 35];
const VALIDITY_LEN: usize = 7;
/// An ScmsPdu of version 2 that holds an AcaEeCertResponse.
const RESPONSE: [u8; 3] = [2, 0x80, 0x80];
const HAS_CONTRIBUTION: u8 = 0x40;

pub(crate) fn response_pdu(
    time32: u32,
    certificate: &[u8],
    contribution: Option<&SecretKey>,
) -> Zeroizing<Vec<u8>> {
    let opening = [contribution.map_or(0, |_| HAS_CONTRIBUTION), 2];
    let contribution = contribution.map_or(&[][..], SecretKey::expose_bytes);
    Zeroizing::new(
        [&RESPONSE[..], &opening, &time32.to_be_bytes(), certificate, contribution].concat(),
    )
}

/// The certificate in a response that is not encrypted, and the bytes after it.
fn read_plain(spdu: &[u8]) -> Option<(Certificate<'_>, &[u8])> {
    let Content::Unsecured(pdu) = Spdu::parse(spdu).ok()?.content else { return None };
    let rest = match pdu.strip_prefix(&RESPONSE) {
        Some([_, 2, _, _, _, _, rest @ ..]) => rest,
        Some(_) => return None,
        // CAMP's starts with a choice between implicit and explicit.
        None => pdu.strip_prefix(&[0x80]).or(pdu.strip_prefix(&[0x81]))?,
    };
    let certificate = Certificate::parse(rest).ok()?;
    Some((certificate, &rest[certificate.as_bytes().len()..]))
}

pub(crate) fn certificate_in_plain(spdu: &[u8]) -> Option<Vec<u8>> {
    read_plain(spdu).map(|(certificate, _)| certificate.as_bytes().to_vec())
}

/// One response: signed by the pseudonym CA, around a certificate that only the vehicle can read.
#[derive(Clone, Debug)]
pub struct Response {
    /// The week.
    pub i: u16,
    /// The index within it.
    pub j: u32,
    /// The signed SPDU.
    pub spdu: Vec<u8>,
}

/// The secrets from which all of a vehicle's keys follow.
pub struct Seeds {
    /// For the keys that sign.
    pub signing: (SecretKey, ExpansionKey),
    /// For the keys that responses are encrypted to.
    pub encryption: (SecretKey, ExpansionKey),
}

/// A certificate with its keys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Held {
    /// The encoded certificate.
    pub certificate: Vec<u8>,
    /// Its private key.
    pub key: SecretKey,
    /// The private half of its encryption key, if it has one.
    pub decryption_key: Option<SecretKey>,
}

impl Held {
    /// That the keys are the certificate's is not checked.
    pub fn new(certificate: Vec<u8>, key: SecretKey, decryption_key: Option<SecretKey>) -> Self {
        Self { certificate, key, decryption_key }
    }

    /// The form that a [`Sender`](wayseal::Sender) takes.
    pub fn credential(&self) -> Result<Credential<'_, &SecretKey>> {
        Ok(Credential::new(Certificate::parse(&self.certificate)?, &self.key))
    }

    /// The key of a certificate that this authority has issued.
    pub fn key_of_issued(&self, certificate: &Certificate) -> Option<PublicKey> {
        let own = Certificate::parse(&self.certificate).ok()?;
        signature::public_key(certificate, Some((&own, &signature::public_key(&own, None)?)))
    }
}

/// A response that is decrypted, with the butterfly key in place of the final one.
struct Opened {
    held: Held,
    contribution: SecretKey,
}

impl Seeds {
    /// What the registration authority gets.
    pub fn public_keys(&self) -> Keys {
        let public = |(seed, key): &(SecretKey, ExpansionKey)| (seed.public_key(), key.clone());
        Keys::Butterfly([&self.signing, &self.encryption].map(public))
    }

    /// Checks, decrypts and validates a download from `authority`, which the caller trusts. Implicit
    /// certificates are validated in one batch. If any response is bad, all are refused.
    pub fn open(
        &self,
        authority: &Certificate,
        responses: &[Response],
        mut rng: &mut dyn CryptoRng,
    ) -> Result<Vec<Held>> {
        let key = signature::public_key(authority, None)
            .ok_or(Error::Invalid("the pseudonym CA's certificate has no valid key"))?;
        let bad = |index: usize, what| Error::BadResponse {
            i: responses[index].i,
            j: responses[index].j,
            what,
        };
        let opened = responses
            .iter()
            .enumerate()
            .map(|(index, it)| self.open_one(authority, &key, it).map_err(|what| bad(index, what)));
        let mut opened = opened.collect::<Result<Vec<_>>>()?;

        const WRONG_KEY: &str = "does not give the key of its certificate";
        let mut implicit = Vec::new();
        let mut indices = Vec::new();
        let mut keys = Vec::new();
        for (index, Opened { held, contribution }) in opened.iter().enumerate() {
            let certificate = Certificate::parse(&held.certificate)?;
            if certificate.issuer().id() != Some(authority.id())
                || signature::verify(&certificate, authority, &key).is_err()
            {
                return Err(bad(index, "has a certificate that the pseudonym CA did not issue"));
            } else if certificate.is_implicit() {
                let fields = certificate
                    .key()
                    .point()
                    .whole()
                    .zip(signature::implicit_hash(&certificate, authority));
                let (reconstruction, hash) = fields.ok_or_else(|| bad(index, WRONG_KEY))?;
                implicit.push(ecqv::Response {
                    request_secret: &held.key,
                    reconstruction,
                    hash,
                    contribution,
                });
                indices.push(index);
            } else {
                let sum = held.key.plus(contribution).filter(|sum| {
                    Some(sum.public_key()) == signature::public_key(&certificate, None)
                });
                keys.push((index, sum.ok_or_else(|| bad(index, WRONG_KEY))?));
            }
        }
        let mut next = indices.iter().copied();
        ecqv::validate_batch(Backend::detect(), &key, &implicit, &mut rng, |key| {
            keys.extend(next.next().zip(Some(key)))
        })
        .map_err(|refused| bad(indices[refused.first_bad], WRONG_KEY))?;
        keys.into_iter().for_each(|(index, key)| opened[index].held.key = key);
        Ok(opened.into_iter().map(|opened| opened.held).collect())
    }

    fn open_one(
        &self,
        authority: &Certificate,
        key: &PublicKey,
        response: &Response,
    ) -> std::result::Result<Opened, &'static str> {
        let signed = Spdu::parse(&response.spdu).ok().and_then(Spdu::signed);
        let signed = signed
            .filter(|it| signature::verify_message(it, authority, key))
            .ok_or("is not signed by the pseudonym CA")?;
        let expand = |(seed, key): &(SecretKey, ExpansionKey), purpose| {
            key.expand_secret(seed, purpose, response.i.into(), response.j)
        };
        let decrypted = || {
            let data = signed.payload.bytes();
            let inner = data
                .strip_prefix(&CAMP_PREAMBLE)
                .map_or(Some(data), |it| it.get(VALIDITY_LEN..))?;
            let Content::Encrypted(encrypted) = Spdu::parse(inner).ok()?.content else {
                return None;
            };
            let decryption_key = expand(&self.encryption, Purpose::Encryption)?;
            let mut buffer = Zeroizing::new(vec![0; inner.len()]);
            let plaintext =
                encryption::decrypt(&encrypted, &decryption_key, None, &mut buffer).ok()?;
            let (certificate, rest) = read_plain(plaintext)?;
            let curve = self.signing.0.curve();
            let contribution = SecretKey::from_bytes(curve, rest.get(..curve.field_len())?)?;
            let decryption_key = certificate.encryption_key().map(|_| decryption_key);
            let held = Held {
                certificate: certificate.as_bytes().to_vec(),
                key: expand(&self.signing, Purpose::Signing)?,
                decryption_key,
            };
            Some(Opened { held, contribution })
        };
        decrypted().ok_or("does not decrypt to a certificate")
    }
}
