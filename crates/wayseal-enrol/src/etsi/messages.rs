//! Writing and opening requests and responses. Nothing here knows a store.

use hmac::{Hmac, KeyInit, Mac};
use rasn::types::FixedOctetString;
use sha2::{Digest, Sha256};
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::encryption::DataKey;
use wayseal::wire::{self, Certificate, Content, Payload, SignedData};
use wayseal::{HashAlgorithm, Time, psid};
use wayseal_pki::{Held, Permit};
use zeroize::Zeroizing;

use crate::asn::convert::{
    fixed, read_encryption_key, read_key, write_encryption_key, write_hash_of, write_key,
    write_permits, write_signature,
};
use crate::asn::etsi::*;
use crate::asn::{base, decode, encode};
use crate::envelope::{self, check_from, check_own, data_of};
use crate::{Error, Refusal, Result, Rng};

pub(crate) const REQUEST_TYPE: &str = "application/x-its-request";
/// That of ETSI TS 103 097, version 1.3.1.
pub(crate) const CERTIFICATE_FORMAT: u8 = 1;
const VERSION: u8 = 1;

pub(crate) fn write_message(content: Message) -> Result<Vec<u8>> {
    encode(&Data { version: VERSION, content })
}

pub(crate) fn read_message(bytes: &[u8]) -> Result<Message> {
    let Data { version: VERSION, content } = decode(bytes)? else {
        return Err(Refusal::Unreadable.into());
    };
    Ok(content)
}

pub(crate) fn parse_signed(bytes: &[u8]) -> Result<SignedData<'_>> {
    envelope::parse_signed(bytes, psid::CERTIFICATE_REQUEST)
}

/// The first half of the hash of the request as it was sent.
pub(crate) fn request_hash(request: &[u8]) -> RequestHash {
    fixed(&Sha256::digest(request)[..16])
}

/// Who signs a layer.
#[derive(Clone, Copy)]
pub(crate) enum By<'a> {
    Key(&'a SecretKey),
    Digest(&'a Held),
}

fn sign(payload: base::Payload, by: By, now: Time, rng: Rng) -> Result<base::Spdu> {
    let (key, certificate) = match by {
        By::Key(key) => (key, None),
        By::Digest(held) => (&held.key, Some(Certificate::parse(&held.certificate)?)),
    };
    let header = base::Header {
        psid: base::Psid(psid::CERTIFICATE_REQUEST.into()),
        generation_time: Some(now.to_time64().ok_or(Error::Invalid("the clock is before 2004"))?),
        expiry_time: None,
        location: None,
        learning_request: None,
        missing_crl: None,
        encryption_key: None,
    };
    let to_be_signed = base::ToBeSignedData { payload, header };
    let signature = envelope::sign(key, &encode(&to_be_signed)?, certificate.as_ref(), rng);
    let signed = base::SignedData {
        hash: write_hash_of(key.curve()),
        to_be_signed,
        signer: certificate
            .map_or(base::Signer::Own(()), |it| base::Signer::Digest(it.id().0.into())),
        signature: write_signature(&signature)?,
    };
    Ok(base::Spdu { version: 3, content: base::Content::Signed(Box::new(signed)) })
}

fn sign_data(data: Vec<u8>, by: By, now: Time, rng: Rng) -> Result<base::Spdu> {
    let data =
        base::UnsecuredSpdu { version: 3, content: base::UnsecuredContent::Unsecured(data.into()) };
    sign(base::Payload { data: Some(data), external_hash: None }, by, now, rng)
}

pub(crate) fn sign_message(message: Message, by: By, now: Time, rng: Rng) -> Result<Vec<u8>> {
    encode(&sign_data(write_message(message)?, by, now, rng)?)
}

/// An encrypted request, and the key that opens its response.
pub(crate) struct Sealed {
    pub(crate) bytes: Vec<u8>,
    pub(crate) key: DataKey,
}

impl Sealed {
    pub(crate) fn new(spdu: &[u8], to: &Certificate, rng: Rng) -> Result<Self> {
        envelope::encrypt_for(to, spdu, rng).map(|(bytes, key)| Self { bytes, key })
    }

    /// The response, if `authority` signed it for this request. One that is not encrypted can only refuse.
    pub(crate) fn open_response(&self, bytes: &[u8], authority: &Certificate) -> Result<Message> {
        let inner = match envelope::parse(bytes)?.content {
            Content::Encrypted(it) if it.recipients.iter().any(|it| it.id() == self.key.id()) => {
                Some(envelope::decrypt_with(&self.key, bytes)?)
            }
            Content::Encrypted(_) => return Err(Refusal::OtherRequest.into()),
            _ => None,
        };
        let signed = parse_signed(inner.as_ref().map_or(bytes, |it| it))?;
        check_from(&signed, authority)?;
        let message = read_message(data_of(&signed)?)?;
        let (hash, is_ok) = match &message {
            Message::EnrolmentResponse(it) => (it.request_hash, it.code == EnrolmentCode::Ok),
            Message::AuthorizationResponse(it) => {
                (it.request_hash, it.code == AuthorizationCode::Ok)
            }
            Message::ValidationResponse(it) => (it.request_hash, it.code == ValidationCode::Ok),
            _ => return Err(Refusal::WrongContent.into()),
        };
        if hash != request_hash(&self.bytes) {
            Err(Refusal::OtherRequest.into())
        } else if is_ok && inner.is_none() {
            Err(Refusal::NotEncrypted.into())
        } else {
            Ok(message)
        }
    }
}

/// The signed request for a credential. `station` is the canonical id, or the id of the old credential.
pub(crate) fn enrolment_request(
    station: &[u8],
    new_key: &SecretKey,
    by: By,
    now: Time,
    rng: Rng,
) -> Result<Vec<u8>> {
    let permit = Permit::bitmap(psid::CERTIFICATE_REQUEST, &[1, 0xc0]);
    let request = EnrolmentRequest {
        station: station.into(),
        certificate_format: CERTIFICATE_FORMAT,
        keys: PublicKeys { verification: write_key(&new_key.public_key())?, encryption: None },
        attributes: Attributes {
            app_permissions: Some(write_permits(&[permit])),
            ..Attributes::default()
        },
    };
    let proof = sign_data(encode(&request)?, By::Key(new_key), now, rng)?;
    sign_message(Message::EnrolmentRequest(proof), by, now, rng)
}

/// The request in a signed layer, and the key whose possession it proves.
pub(crate) fn read_enrolment_request(outer: &SignedData) -> Result<(EnrolmentRequest, PublicKey)> {
    let Message::EnrolmentRequest(proof) = read_message(data_of(outer)?)? else {
        return Err(Refusal::WrongContent.into());
    };
    let proof = encode(&proof).or(Err(Refusal::Unreadable))?;
    let proof = parse_signed(&proof)?;
    let request: EnrolmentRequest = decode(data_of(&proof)?)?;
    let key = read_key(&request.keys.verification)?;
    check_own(&proof, &key).map(|()| (request, key))
}

fn hmac(key: &[u8], parts: &[&[u8]]) -> Result<Zeroizing<[u8; 32]>> {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).or(Err(Refusal::BadKey))?;
    parts.iter().for_each(|part| mac.update(part));
    Ok(Zeroizing::new(mac.finalize().into_bytes().into()))
}

/// It ties the keys to the station's signature, and tells the enrolment authority nothing of them.
fn key_tag(hmac_key: &[u8], keys: &PublicKeys) -> Result<FixedOctetString<16>> {
    let encryption = keys.encryption.as_ref().map(encode).transpose()?.unwrap_or_default();
    Ok(fixed(&hmac(hmac_key, &[&encode(&keys.verification)?, &encryption])?[..16]))
}

/// What a station needs to ask for tickets.
pub(crate) struct Applicant<'a> {
    pub(crate) credential: &'a Held,
    pub(crate) enrolment_authority: Certificate<'a>,
}

impl Applicant<'_> {
    /// The request, before its proof of possession.
    pub(crate) fn request(
        &self,
        key: &SecretKey,
        encryption_key: Option<PublicKey>,
        attributes: Attributes,
        now: Time,
        rng: Rng,
    ) -> Result<AuthorizationRequest> {
        let keys = PublicKeys {
            verification: write_key(&key.public_key())?,
            encryption: encryption_key.as_ref().map(write_encryption_key).transpose()?,
        };
        // It follows from the key, so that the authorities know a request that is made again.
        let hmac_key = hmac(key.expose_bytes(), &[b"key tag"])?;
        let shared = SharedRequest {
            enrolment_authority: self.enrolment_authority.id().0.into(),
            key_tag: key_tag(&*hmac_key, &keys)?,
            certificate_format: CERTIFICATE_FORMAT,
            attributes,
        };
        let hash =
            base::HashedData::Sha256HashedData(fixed(&Sha256::digest(encode(&shared)?)).into());
        let payload = base::Payload { data: None, external_hash: Some(hash) };
        let signature = encode(&sign(payload, By::Digest(self.credential), now, rng)?)?;
        let hidden = Sealed::new(&signature, &self.enrolment_authority, rng)?.bytes;
        let signature = StationSignature::Encrypted(decode(&hidden)?);
        Ok(AuthorizationRequest { keys, hmac_key: (*hmac_key).into(), shared, signature })
    }
}

/// A request for a ticket, whose keys match their tag and any proof of possession.
pub(crate) struct TicketRequest {
    pub(crate) inner: AuthorizationRequest,
    pub(crate) signing: PublicKey,
    pub(crate) encryption: Option<PublicKey>,
}

pub(crate) fn read_ticket_request(spdu: &[u8]) -> Result<TicketRequest> {
    let (data, proof) = match envelope::parse(spdu)?.content {
        wire::Content::Unsecured(data) => (data, None),
        _ => parse_signed(spdu).and_then(|signed| Ok((data_of(&signed)?, Some(signed))))?,
    };
    let Message::AuthorizationRequest(inner) = read_message(data)? else {
        return Err(Refusal::WrongContent.into());
    };
    let signing = read_key(&inner.keys.verification)?;
    let encryption = inner.keys.encryption.as_ref().map(read_encryption_key).transpose()?;
    let is_proven = proof.is_none_or(|proof| check_own(&proof, &signing).is_ok());
    if !is_proven || key_tag(&inner.hmac_key[..], &inner.keys)? != inner.shared.key_tag {
        return Err(Refusal::KeysDiffer.into());
    }
    Ok(TicketRequest { inner, signing, encryption })
}

/// The signed SPDU in which a station vouches for a request.
pub(crate) fn open_station_signature(
    signature: &StationSignature,
    authority: &Held,
) -> Result<Zeroizing<Vec<u8>>> {
    let (StationSignature::Encrypted(spdu) | StationSignature::Plain(spdu)) = signature;
    let bytes = encode(spdu).or(Err(Refusal::Unreadable))?;
    match signature {
        StationSignature::Encrypted(_) => Ok(envelope::decrypt_as(authority, &bytes)?.0),
        StationSignature::Plain(_) => Ok(Zeroizing::new(bytes)),
    }
}

/// Whether `signed` is about the SharedAtRequest with this encoding.
pub(crate) fn covers(signed: &SignedData, shared: &[u8]) -> bool {
    let is_hash = |hash| {
        [HashAlgorithm::Sha256, HashAlgorithm::Sha384]
            .iter()
            .any(|it| it.digest(shared).as_bytes() == hash)
    };
    matches!(signed.payload, Payload::ExternalHash(hash) if is_hash(hash))
}
