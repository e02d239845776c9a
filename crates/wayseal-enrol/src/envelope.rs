//! The signed and encrypted layers around the messages of both protocols.

use wayseal::ec::{self, Curve, PublicKey, SecretKey};
use wayseal::encryption::{DataKey, RecipientKey};
use wayseal::wire::{Certificate, Content, EncryptedData, SignedData, Signer, Spdu};
use wayseal::{Digest, HashAlgorithm, signature};
use wayseal_pki::Held;
use zeroize::Zeroizing;

use crate::{Refusal, Result, Rng};

/// The recipient, the nonce and the tag take less.
const ENCRYPTION_OVERHEAD: usize = 160;

/// An SPDU that fills `bytes`.
pub(crate) fn parse(bytes: &[u8]) -> Result<Spdu<'_>> {
    let spdu = Spdu::parse(bytes)?;
    Ok((spdu.bytes.len() == bytes.len()).then_some(spdu).ok_or(Refusal::Unreadable)?)
}

/// The SPDUs that lie back to back in `file`.
pub(crate) fn each_spdu(mut file: &[u8]) -> impl Iterator<Item = Spdu<'_>> {
    std::iter::from_fn(move || Spdu::parse(file).ok().inspect(|it| file = &file[it.bytes.len()..]))
}

pub(crate) fn parse_signed(bytes: &[u8], psid: u32) -> Result<SignedData<'_>> {
    Ok(parse(bytes)?.signed().filter(|it| it.header.psid == psid).ok_or(Refusal::WrongContent)?)
}

pub(crate) fn data_of<'a>(signed: &SignedData<'a>) -> Result<&'a [u8]> {
    Ok(signed.payload.data().ok_or(Refusal::WrongContent)?)
}

/// What ECDSA signs for a key on `curve`. Without a certificate, the signer is `self`.
pub(crate) fn digest(curve: Curve, to_be_signed: &[u8], signer: Option<&Certificate>) -> Digest {
    let hash = HashAlgorithm::of(curve);
    let signer = signer.map_or_else(|| hash.digest(&[]), Certificate::hash);
    hash.digest(&[hash.digest(to_be_signed).as_bytes(), signer.as_bytes()].concat())
}

pub(crate) fn check_signature(
    key: &PublicKey,
    to_be_signed: &[u8],
    signer: Option<&Certificate>,
    (curve, signature): (Curve, ec::Signature),
) -> Result<()> {
    let digest = digest(key.curve(), to_be_signed, signer);
    let holds = curve == key.curve() && key.verify_vartime(digest.as_bytes(), signature);
    Ok(holds.then_some(()).ok_or(Refusal::BadSignature)?)
}

/// Checks a signature whose signer is `self`.
pub(crate) fn check_own(signed: &SignedData, key: &PublicKey) -> Result<()> {
    if signed.signer != Signer::SelfSigned {
        return Err(Refusal::BadSignature.into());
    }
    check_signature(
        key,
        signed.to_be_signed,
        None,
        (signed.signature.curve, signed.signature.value),
    )
}

pub(crate) fn check_under(
    signed: &SignedData,
    certificate: &Certificate,
    key: &PublicKey,
) -> Result<()> {
    let holds = signed.signer.id() == Some(certificate.id())
        && signature::verify_message(signed, certificate, key);
    Ok(holds.then_some(()).ok_or(Refusal::BadSignature)?)
}

/// Checks the signature of an authority, whose certificate is explicit.
pub(crate) fn check_from(signed: &SignedData, authority: &Certificate) -> Result<()> {
    check_under(signed, authority, &signature::public_key(authority, None).ok_or(Refusal::BadKey)?)
}

pub(crate) fn sign(
    key: &SecretKey,
    to_be_signed: &[u8],
    signer: Option<&Certificate>,
    rng: Rng,
) -> ec::OwnedSignature {
    key.sign(digest(key.curve(), to_be_signed, signer).as_bytes(), rng)
}

/// Encrypts `spdu` for an authority. The key opens its response.
pub(crate) fn encrypt_for(
    authority: &Certificate,
    spdu: &[u8],
    rng: Rng,
) -> Result<(Vec<u8>, DataKey)> {
    let key = DataKey::generate(rng);
    let room = &mut vec![0; spdu.len() + ENCRYPTION_OVERHEAD];
    let encrypted = key.encrypt(&[RecipientKey::of_certificate(authority)?], spdu, rng, room)?;
    Ok((encrypted.to_vec(), key))
}

pub(crate) fn encrypt_response(key: &DataKey, spdu: &[u8], rng: Rng) -> Result<Vec<u8>> {
    Ok(key.encrypt_response(spdu, rng, &mut vec![0; spdu.len() + ENCRYPTION_OVERHEAD])?.to_vec())
}

fn parse_encrypted(bytes: &[u8]) -> Result<EncryptedData<'_>> {
    let Content::Encrypted(encrypted) = parse(bytes)?.content else {
        return Err(Refusal::NotEncrypted.into());
    };
    Ok(encrypted)
}

/// The SPDU inside `bytes`.
pub(crate) fn decrypt_with(key: &DataKey, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    let mut plaintext = Zeroizing::new(vec![0; bytes.len()]);
    let len = key
        .decrypt(&parse_encrypted(bytes)?, &mut plaintext)
        .or(Err(Refusal::Undecryptable))?
        .len();
    plaintext.truncate(len);
    Ok(plaintext)
}

/// The SPDU inside a request to `authority`, and the key for the response.
pub(crate) fn decrypt_as(authority: &Held, bytes: &[u8]) -> Result<(Zeroizing<Vec<u8>>, DataKey)> {
    let encrypted = parse_encrypted(bytes)?;
    let certificate = Certificate::parse(&authority.certificate)?;
    let id = certificate.id();
    let is_addressed = encrypted.recipients.iter().any(|it| it.id() == id);
    let secret = authority
        .decryption_key
        .as_ref()
        .filter(|_| is_addressed)
        .ok_or(Refusal::OtherRecipient)?;
    let key =
        DataKey::of(&encrypted, secret, Some(&certificate)).or(Err(Refusal::Undecryptable))?;
    Ok((decrypt_with(&key, bytes)?, key))
}
