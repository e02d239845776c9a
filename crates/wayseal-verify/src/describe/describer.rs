//! Messages and certificates as JSON values.

use std::collections::HashMap;

use serde_json::{Value, json};
use wayseal::ec::{EncodedPoint, NoncePoint, PublicKey};
use wayseal::wire::*;
use wayseal::{HashedId8, Time, payload, psid, signature};
use wayseal_capture::live;

use super::lists;
use super::message::message;

/// Certificates past this many are shown, but do not resolve digests and issuers.
const MAX_KNOWN: usize = 8192;

/// One certificate of a chain.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ChainLink {
    /// Its HashedId8, in hex.
    pub hashed_id8: String,
    /// The name that it gives itself.
    pub name: Option<String>,
    /// Why the chain ends here: `missing` or `self-signed`.
    pub status: Option<&'static str>,
}

/// The certificates that a description can refer to. None of them is trusted.
#[derive(Default)]
pub struct Describer {
    known: HashMap<HashedId8, Vec<u8>>,
}

impl Describer {
    /// Lets later descriptions refer to a certificate.
    pub fn learn(&mut self, certificate: &Certificate) {
        if self.known.len() < MAX_KNOWN {
            self.known.entry(certificate.id()).or_insert_with(|| certificate.as_bytes().to_vec());
        }
    }

    pub(crate) fn find(&self, id: HashedId8) -> Option<Certificate<'_>> {
        Certificate::parse(self.known.get(&id)?).ok()
    }

    fn issuer_of(&self, certificate: &Certificate) -> Option<Certificate<'_>> {
        self.find(certificate.issuer().id()?)
    }

    fn key_of(&self, certificate: &Certificate, depth: usize) -> Option<PublicKey> {
        let issuer = self
            .issuer_of(certificate)
            .filter(|_| certificate.is_implicit() && depth < MAX_CHAIN_LEN);
        let issuer = issuer.and_then(|issuer| Some((issuer, self.key_of(&issuer, depth + 1)?)));
        signature::public_key(certificate, issuer.as_ref().map(|(issuer, key)| (issuer, key)))
    }

    /// From `first` up, as far as the certificates are known.
    pub(crate) fn chain(&self, first: HashedId8) -> Vec<ChainLink> {
        let ids = std::iter::successors(Some(first), |&id| self.find(id)?.issuer().id());
        let describe = |id: HashedId8| {
            let certificate = self.find(id);
            let status = match certificate.map(|it| it.issuer()) {
                None => Some("missing"),
                Some(Issuer::SelfSigned(_)) => Some("self-signed"),
                Some(_) => None,
            };
            ChainLink {
                hashed_id8: id.to_string(),
                name: certificate.and_then(|it| name(&it)),
                status,
            }
        };
        ids.take(MAX_CHAIN_LEN).map(describe).collect()
    }

    /// Every field of an SPDU.
    pub fn spdu(&self, spdu: &Spdu) -> Value {
        match spdu.content {
            Content::Unsecured(data) => {
                json!({ "content": "unsecured data", "message": message(data), "payload": hex::encode(data) })
            }
            Content::Signed(signed) => self.signed(&signed),
            Content::Encrypted(encrypted) => json!({
                "content": "encrypted data",
                "recipients": encrypted.recipients.iter().map(|it| it.id().to_string()).collect::<Value>(),
                "ciphertext_bytes": encrypted.ciphertext.map(|it| it.bytes.len()),
            }),
            _ => json!({ "content": "certificate request" }),
        }
    }

    fn signed(&self, signed: &SignedData) -> Value {
        let header = &signed.header;
        let (signer, certificates) = match signed.signer {
            Signer::Digest(id) => (Some(id), Vec::new()),
            Signer::Certificates(chain) => (
                chain.iter().next().map(|it| it.id()),
                chain.iter().map(|it| self.certificate(&it)).collect(),
            ),
            _ => (None, Vec::new()),
        };
        let requested =
            header.requested_certificate.and_then(|bytes| Certificate::parse(bytes).ok());
        let payload = match signed.payload {
            Payload::Spdu(inner) => Spdu::parse(inner).ok().map(|inner| self.spdu(&inner)),
            Payload::ExternalHash(hash) => Some(json!({ "external_hash": hex::encode(hash) })),
            other => Some(hex::encode(other.bytes()).into()),
        };
        json!({
            "content": "signed data",
            "psid": header.psid,
            "application": psid::name(header.psid),
            "generation_time": header.generation_time.map(utc),
            "expiry_time": header.expiry_time.map(utc),
            "location": header.generation_location.map(|it| position(it.position)),
            "elevation_metres": header.generation_location.map(Location::metres),
            "learning_request": header.p2pcd_learning_request.map(hex::encode),
            "certificate_requests": header.inline_requests.iter().map(hex::encode).collect::<Value>(),
            "requested_certificate": requested.map(|it| self.certificate(&it)),
            "signer": signer.map_or("self".into(), |id| id.to_string()),
            "message": signed.payload.data().and_then(message),
            "revocation_list": lists::revocation_list(signed),
            "trust_list": lists::trust_list_in(signed).map(|list| lists::trust_list(&list, |it| self.certificate(it))),
            "signature": {
                "curve": signed.signature.curve.to_string(),
                "r": if matches!(signed.signature.value.r, NoncePoint::XOnly(_)) { "x only" } else { "whole point" },
            },
            "chain": signer.filter(|_| certificates.is_empty()).map(|id| self.chain(id)),
            "certificates": certificates,
            "payload": payload,
        })
    }

    /// Every field of a certificate.
    pub fn certificate(&self, certificate: &Certificate) -> Value {
        let key = self.key_of(certificate, 0);
        let issuer = certificate.issuer().id().map_or(Some(*certificate), |id| self.find(id));
        let issuer_signature = issuer.and_then(|issuer| {
            Some(signature::verify(certificate, &issuer, &self.key_of(&issuer, 0)?))
        });
        let linkage = match certificate.subject() {
            CertificateId::Linkage { i, value, .. } => {
                Some(json!({ "i": i, "value": hex::encode(value) }))
            }
            _ => None,
        };
        json!({
            "content": "certificate",
            "hashed_id8": certificate.id().to_string(),
            "type": if certificate.is_implicit() { "implicit" } else { "explicit" },
            "name": name(certificate),
            "binary_id": if let CertificateId::Binary(id) = certificate.subject() { Some(hex::encode(id)) } else { None },
            "linkage": linkage,
            "issuer": certificate.issuer().id().map_or("self".into(), |id| id.to_string()),
            "issuer_signature": match issuer_signature {
                Some(Err(_)) => Some("invalid"),
                _ if certificate.is_implicit() => None,
                Some(Ok(())) => Some("valid"),
                None => Some("unchecked"),
            },
            "valid_from": utc(certificate.validity().start),
            "valid_until": utc(certificate.validity().end),
            "has_ended": certificate.validity().end <= live::now(),
            "region": certificate.region().map(region),
            "assurance_level": certificate.assurance_level().map(|level| level >> 5),
            "craca_id": hex::encode(certificate.craca_id()),
            "crl_series": certificate.crl_series(),
            "app_permissions": certificate.app_permissions().iter().map(|it| json!({
                "psid": it.psid, "application": psid::name(it.psid), "ssp": it.ssp.map(|ssp| hex::encode(ssp.bytes())),
                "permits": it.ssp.map(|ssp| payload::ssp::granted(it.psid, ssp.bytes()).collect::<Value>()),
            })).collect::<Value>(),
            "issue_permissions": certificate.issue_permissions().iter().map(group).collect::<Value>(),
            "request_permissions": certificate.request_permissions().iter().map(group).collect::<Value>(),
            "curve": match certificate.key() {
                KeyIndicator::Key(curve, _) => Some(curve),
                _ => key.map(|key| key.curve()),
            }.map(|curve| curve.to_string()),
            "reconstruction_value": certificate.key().point().whole().filter(|_| certificate.is_implicit()).map(compressed),
            "public_key": key.map(|key| hex::encode(key.to_sec1())),
            "encryption_key": certificate.encryption_key().and_then(|key| key.point.whole()).map(compressed),
            "chain": certificate.issuer().id().map(|id| self.chain(id)),
        })
    }
}

/// What a certificate is, in one line. Its name is the sender's text.
pub fn headline(certificate: &Certificate) -> String {
    let role = match (certificate.issuer().id(), certificate.issue_permissions().is_empty()) {
        (None, _) => "self-signed".into(),
        (Some(issuer), false) => format!("an authority below {issuer}"),
        (Some(issuer), true) => format!("issued by {issuer}"),
    };
    let name = name(certificate).map(|name| format!("{name}, ")).unwrap_or_default();
    format!("{name}{role}, until {}", certificate.validity().end)
}

fn utc(time: Time) -> String {
    time.to_string()
}

pub(crate) fn name(certificate: &Certificate) -> Option<String> {
    if let CertificateId::Name(name) = certificate.subject() { Some(name.into()) } else { None }
}

fn compressed(point: EncodedPoint) -> String {
    format!("{:02}{}", 2 + u8::from(point.y_is_odd()), hex::encode(point.x()))
}

fn position(position: Position) -> Value {
    position.degrees().map_or(
        "unknown".into(),
        |(latitude, longitude)| json!({ "latitude": latitude, "longitude": longitude }),
    )
}

/// Every field of a region.
pub fn region(region: Region) -> Value {
    let identified = |entry| match entry {
        IdentifiedRegion::Country(country) => json!({ "country": country }),
        IdentifiedRegion::Regions(country, regions) => {
            json!({ "country": country, "regions": regions.iter().collect::<Value>() })
        }
        IdentifiedRegion::Subregions(country, regions) => json!({
            "country": country,
            "regions": regions.iter().map(|it| json!({
                "region": it.region, "subregions": it.subregions.iter().collect::<Value>(),
            })).collect::<Value>(),
        }),
        _ => Value::Null,
    };
    match region {
        Region::Circle { centre, radius_metres } => {
            json!({ "centre": position(centre), "radius_metres": radius_metres })
        }
        Region::Rectangles(all) => json!({ "rectangles": all.iter().map(|it| json!({
            "north_west": position(it.north_west), "south_east": position(it.south_east),
        })).collect::<Value>() }),
        Region::Polygon(corners) => {
            json!({ "polygon": corners.iter().map(position).collect::<Value>() })
        }
        Region::Identified(all) => {
            json!({ "identified": all.iter().map(identified).collect::<Value>() })
        }
        _ => Value::Null,
    }
}

fn group(group: PermissionGroup) -> Value {
    let entry = |entry: PsidSspRange| {
        let range = match entry.range {
            SspRange::Opaque(values) => values.iter().map(hex::encode).collect(),
            SspRange::Bitmap { value, mask } => {
                format!("{}/{}", hex::encode(value), hex::encode(mask)).into()
            }
            _ => Value::from("all"),
        };
        json!({ "psid": entry.psid, "application": psid::name(entry.psid), "ssp_range": range })
    };
    let kinds = [("app", group.end_entities.app), ("enrol", group.end_entities.enrol)];
    json!({
        "psids": group.listed.map_or("all".into(), |listed| listed.iter().map(entry).collect::<Value>()),
        "min_chain_length": group.min_chain_length,
        "chain_length_range": group.chain_length_range,
        "end_entities": kinds.iter().filter(|(_, allowed)| *allowed).map(|(kind, _)| *kind).collect::<Value>(),
    })
}
