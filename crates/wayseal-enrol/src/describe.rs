//! Requests and responses as JSON, without judging them. No secret is shown.

use serde_json::{Value, json};
use wayseal::encryption::DataKey;
use wayseal::wire::{Certificate, Content, Region, Spdu};
use wayseal::{Time, psid};
use wayseal_pki::Held;

use crate::asn::convert::{
    read_encryption_key, read_key, read_permits, read_validity, requested_key,
};
use crate::asn::etsi::{self, Message};
use crate::asn::scms::{self, Interface};
use crate::asn::{List, base, decode, encode};
use crate::etsi::messages::{open_station_signature, read_message};
use crate::scms::messages::{SignedRequest, read_pdu};
use crate::{Result, envelope};

/// It remembers the keys of this many requests, for their responses.
const KEPT_KEYS: usize = 1024;
/// Neither protocol has more layers.
const MAX_DEPTH: usize = 8;

/// How the caller shows what also occurs outside these protocols.
pub struct Shown<'a> {
    /// A certificate.
    pub certificate: &'a dyn Fn(&Certificate) -> Value,
    /// A region.
    pub region: &'a dyn Fn(Region) -> Value,
}

/// Describes the messages of both protocols.
#[derive(Default)]
pub struct Inspector {
    authorities: Vec<Held>,
    keys: Vec<DataKey>,
}

fn time(time32: u32) -> String {
    Time::from_time32(time32).to_string()
}

fn key(key: Result<wayseal::ec::PublicKey>) -> Value {
    key.map_or(
        "invalid".into(),
        |key| json!({ "curve": key.curve().to_string(), "point": hex::encode(key.to_sec1()) }),
    )
}

/// An id as text if it is plain, and otherwise in hex.
fn id(bytes: &[u8]) -> String {
    if bytes.iter().all(u8::is_ascii_graphic) {
        String::from_utf8_lossy(bytes).into()
    } else {
        hex::encode(bytes)
    }
}

impl Shown<'_> {
    fn certificate(&self, certificate: &base::Certificate) -> Option<Value> {
        Some((self.certificate)(&Certificate::parse(&encode(certificate).ok()?).ok()?))
    }

    fn terms(
        &self,
        validity: Option<&base::ValidityPeriod>,
        region: Option<&base::Region>,
        permissions: Option<&List<base::PsidSsp>>,
    ) -> Value {
        let validity = validity.map(read_validity);
        let permit = |it: &wayseal_pki::Permit| json!({ "psid": it.psid, "application": psid::name(it.psid), "ssp": it.as_wire().ssp.map(|it| hex::encode(it.bytes())) });
        json!({
            "valid_from": validity.map(|it| it.start.to_string()),
            "valid_until": validity.map(|it| it.end.to_string()),
            "region": region.and_then(|it| Some((self.region)(Region::parse(&encode(it).ok()?).ok()?))),
            "app_permissions": read_permits(permissions).ok().map(|all| all.iter().map(permit).collect::<Value>()),
        })
    }

    fn attributes(&self, it: &etsi::Attributes) -> Value {
        self.terms(it.validity.as_ref(), it.region.as_ref(), it.app_permissions.as_ref())
    }

    fn template(&self, it: &base::ToBeSignedCertificate) -> Value {
        self.terms(Some(&it.validity), it.region.as_ref(), it.app_permissions.as_ref())
    }

    fn scms(&self, content: &Interface) -> Value {
        use scms::{
            EnrolmentMessage, IssuerMessage, ManagementMessage, Parameters, RegistrationMessage,
        };
        let kind = |it| if it == base::CertificateType::Implicit { "implicit" } else { "explicit" };
        match content {
            Interface::Enrolment(EnrolmentMessage::Request(it)) => json!({
                "type": "EeEcaCertRequest", "generation_time": time(it.generation_time),
                "canonical_id": it.canonical_id.as_deref().map(id), "certificate_type": kind(it.kind),
                "key": key(requested_key(&it.certificate)), "requested": self.template(&it.certificate),
            }),
            Interface::Enrolment(EnrolmentMessage::Response(it)) => json!({
                "type": "EcaEeCertResponse", "generation_time": time(it.generation_time),
                "request_hash": hex::encode(*it.request_hash), "certificate": self.certificate(&it.certificate),
            }),
            Interface::Registration(RegistrationMessage::Request(it)) => json!({
                "type": "EeRaCertRequest", "generation_time": time(it.generation_time), "certificate_type": kind(it.kind),
                "butterfly": match it.parameters {
                    Some(Parameters::Original(_)) => "original",
                    Some(Parameters::Unified(_)) => "unified",
                    Some(Parameters::CompactUnified(_)) => "compact unified",
                    _ => "none",
                },
                "key": key(requested_key(&it.certificate)), "requested": self.template(&it.certificate),
            }),
            Interface::Registration(RegistrationMessage::Acknowledgement(it)) => json!({
                "type": "RaEeCertAck", "generation_time": time(it.generation_time), "request_hash": hex::encode(*it.request_hash),
                "first_i": it.first_week, "next_download": time(it.next_download),
            }),
            Interface::Registration(RegistrationMessage::Information(it)) => json!({
                "type": "RaEeCertInfo", "generation_time": time(it.generation_time), "request_hash": hex::encode(*it.request_hash),
                "i": it.week, "next_download": time(it.next_download),
            }),
            Interface::Registration(RegistrationMessage::Download(it)) => json!({
                "type": "EeRaDownloadRequest", "generation_time": time(it.generation_time), "file_name": it.file_name,
            }),
            Interface::Issuer(IssuerMessage::Response(it)) => {
                json!({ "type": "AcaEeCertResponse", "certificate": self.certificate(&it.certificate) })
            }
            Interface::Management(message) => json!({ "type": match message {
                ManagementMessage::CompositeCrl(_) => "CompositeCrl",
                ManagementMessage::Chain(_) => "CertificateChain",
                ManagementMessage::TrustList(_) => "MultiSignedCtl",
                ManagementMessage::ListSignature(_) => "ToBeSignedCtlSignature",
                ManagementMessage::Status(_) => "CertificateManagementInfoStatus",
            } }),
        }
    }
}

impl Inspector {
    /// It opens requests to `authorities`, and the responses to requests that it has opened.
    pub fn new(authorities: Vec<Held>) -> Self {
        Self { authorities, keys: Vec::new() }
    }

    /// `None` unless `spdu` is a message of either protocol that can be read.
    pub fn describe(&mut self, spdu: &Spdu, shown: &Shown) -> Option<Value> {
        self.layer(spdu.bytes, shown, 0)
    }

    fn layer(&mut self, bytes: &[u8], shown: &Shown, depth: usize) -> Option<Value> {
        let signer = |id: Option<wayseal::HashedId8>| id.map_or("self".into(), |it| it.to_string());
        let (mut fields, signer, time) =
            match Spdu::parse(bytes).ok().filter(|_| depth < MAX_DEPTH)?.content {
                Content::Encrypted(_) => {
                    return self.decrypt(bytes).and_then(|it| self.layer(&it, shown, depth + 1));
                }
                Content::Unsecured(data) if depth > 0 && data.first() == Some(&1) => {
                    return self.etsi(data, shown, depth);
                }
                Content::Unsecured(data) => return Some(shown.scms(&read_pdu(data).ok()?)),
                Content::CertificateRequest(_) => {
                    let request = SignedRequest::parse(bytes).ok()?;
                    (shown.scms(&request.content), signer(request.signer().ok()?), None)
                }
                Content::Signed(signed) => {
                    let fields = match (signed.header.psid, signed.payload.data()) {
                        (psid::SECURITY_MANAGEMENT, Some(data)) => {
                            shown.scms(&read_pdu(data).ok()?)
                        }
                        (psid::CERTIFICATE_REQUEST, Some(data)) => self.etsi(data, shown, depth)?,
                        (psid::CERTIFICATE_REQUEST, None) => json!({ "type": "ecSignature" }),
                        _ => return None,
                    };
                    (fields, signer(signed.signer.id()), signed.header.generation_time)
                }
                _ => return None,
            };
        fields["signer"] = signer.into();
        if let Some(time) = time {
            fields["generation_time"] = time.to_string().into();
        }
        Some(fields)
    }

    fn decrypt(&mut self, bytes: &[u8]) -> Option<zeroize::Zeroizing<Vec<u8>>> {
        if let Some((inner, key)) =
            self.authorities.iter().find_map(|it| envelope::decrypt_as(it, bytes).ok())
        {
            self.keys.truncate(KEPT_KEYS - 1);
            self.keys.insert(0, key);
            return Some(inner);
        }
        let Content::Encrypted(encrypted) = Spdu::parse(bytes).ok()?.content else { return None };
        let named = encrypted.recipients.iter().next()?.id();
        envelope::decrypt_with(self.keys.iter().find(|it| it.id() == named)?, bytes).ok()
    }

    fn shared(
        &mut self,
        shared: &etsi::SharedRequest,
        signature: &etsi::StationSignature,
        shown: &Shown,
        depth: usize,
    ) -> Value {
        let opened =
            self.authorities.iter().find_map(|it| open_station_signature(signature, it).ok());
        json!({
            "enrolment_authority": hex::encode(*shared.enrolment_authority),
            "key_tag": hex::encode(*shared.key_tag),
            "requested": shown.attributes(&shared.attributes),
            "station": opened.and_then(|it| self.layer(&it, shown, depth + 1)),
        })
    }

    fn etsi(&mut self, data: &[u8], shown: &Shown, depth: usize) -> Option<Value> {
        let encryption_key = |keys: &etsi::PublicKeys| {
            keys.encryption.as_ref().map(|it| key(read_encryption_key(it)))
        };
        let response = |kind: &str,
                        hash: &etsi::RequestHash,
                        code: String,
                        certificate: &Option<base::Certificate>| {
            let certificate = certificate.as_ref().and_then(|it| shown.certificate(it));
            json!({ "type": kind, "request_hash": hex::encode(**hash), "code": code, "certificate": certificate })
        };
        Some(match read_message(data).ok()? {
            Message::EnrolmentRequest(proof) => {
                let proof = encode(&proof).ok()?;
                let it: etsi::EnrolmentRequest =
                    decode(Spdu::parse(&proof).ok()?.signed()?.payload.data()?).ok()?;
                json!({
                    "type": "enrolmentRequest", "its_id": id(&it.station), "key": key(read_key(&it.keys.verification)),
                    "encryption_key": encryption_key(&it.keys), "requested": shown.attributes(&it.attributes),
                })
            }
            Message::AuthorizationRequest(it) => json!({
                "type": "authorizationRequest", "key": key(read_key(&it.keys.verification)),
                "encryption_key": encryption_key(&it.keys), "shared": self.shared(&it.shared, &it.signature, shown, depth),
            }),
            Message::ValidationRequest(it) => {
                json!({ "type": "authorizationValidationRequest", "shared": self.shared(&it.shared, &it.signature, shown, depth) })
            }
            Message::EnrolmentResponse(it) => response(
                "enrolmentResponse",
                &it.request_hash,
                it.code.to_string(),
                &it.certificate,
            ),
            Message::AuthorizationResponse(it) => response(
                "authorizationResponse",
                &it.request_hash,
                it.code.to_string(),
                &it.certificate,
            ),
            Message::ValidationResponse(it) => json!({
                "type": "authorizationValidationResponse", "request_hash": hex::encode(*it.request_hash),
                "code": it.code.to_string(), "confirmed": it.confirmed.map(|it| shown.attributes(&it)),
            }),
            _ => return None,
        })
    }
}
