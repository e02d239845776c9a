//! A unit in the US: the chain file, enrolment, one butterfly request, and a download for each week.

use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{SecretKey, ecqv};
use wayseal::wire::{self, Certificate, SignedData, Spdu, Validity};
use wayseal::{HashedId8, Time, psid, signature};
use wayseal_pki::{Held, Kind, Order, Profile, Role, Seeds, Terms, Wallet, archive};

use super::messages::{self, *};
use crate::asn::base::{CertificateType, PermissionGroup, SubjectPermissions};
use crate::asn::convert::{time32, write_encryption_key, write_permits, write_region};
use crate::asn::scms::*;
use crate::asn::{List, encode};
use crate::envelope::{check_from, encrypt_for};
use crate::exchange::BYTES;
use crate::freshness::{HORIZON, WINDOW};
use crate::session::{self, Session};
use crate::{Authorities, Error, Refusal, Request, Result};

/// Whether the SSP for PSID 35 names `role`.
fn has_role(certificate: &Certificate, role: Role) -> bool {
    let ssp = certificate.permission_for(psid::SECURITY_MANAGEMENT).and_then(|it| it.ssp);
    ssp.is_some_and(|ssp| ssp.bytes().first() == role.ieee_ssp().first())
}

/// Returns whether it enrolled.
pub(crate) fn fetch(
    session: &mut Session,
    wallet: &mut Wallet,
    order: &Order,
) -> Result<(bool, Authorities)> {
    if order.terms.lifetime.is_some() || order.terms.count.is_some() {
        return Err(Error::Invalid(
            "under IEEE 1609.2.1, the server chooses the lifetime and the count",
        ));
    }
    let Some(first) = session.periods(order, Profile::Us)?.first().copied() else {
        return Err(Error::Invalid("an order is for at least one week"));
    };
    let series = format!("?ctlSeriesId={}", hex::encode(TRUST_SERIES));
    let chain = session.get("the chain file", &format!("{CHAIN_PATH}{series}"))?;
    let own = session.get("the authority's certificate", REGISTRATION_CERTIFICATE_PATH)?;
    let own = Certificate::parse(&own).map_err(|why| Error::untrusted("certificate", why))?;
    let offered = Vec::from_iter(
        [own].into_iter().chain(wire::chain_file(&chain).into_iter().flatten().flatten()),
    );
    let lists = session.get("the revocation lists", &format!("{REVOCATION_PATH}{series}"))?;
    let root = session.root;
    let authorities = Authorities::new(&root, &offered, lists, session.now())?;
    let registration = authorities
        .find("registration authority", |it| *it == own && has_role(it, Role::Registration))?;
    let issuer = authorities.find("pseudonym CA", |it| has_role(it, Role::Issuer))?;

    wallet.join(&root, Profile::Us, issuer.as_bytes(), session.rng)?;
    let (credential, has_enrolled) = match session.credential_of(wallet)? {
        (Some(credential), false) => (credential, false),
        _ => (
            enrol(session, wallet, &authorities).map_err(|it| it.about("enrolment response"))?,
            true,
        ),
    };

    let batch = order.fetched_batch(Profile::Us);
    let seeds = wallet.seeds_for(&batch);
    let terms = order.terms.completed(Profile::Us, order.kind);
    let mut unit =
        Unit { session, credential, registration, authorities: &authorities, seeds, terms };
    let (hash, first_week) =
        unit.order(order.kind, first.validity).map_err(|it| it.about("acknowledgement"))?;
    // Nothing signs the number of a week's certificates, so a week that is held may still lack some.
    for week in (first_week..=u16::MAX).take(order.weeks.into()) {
        let all = unit.download(hash, week).map_err(|it| it.about("download"))?;
        wallet.keep(&batch, all.iter().map(|(j, held)| (week, *j, held)))?;
    }
    Ok((has_enrolled, authorities))
}

/// The authority with `role` that `signed` names.
fn signer_of<'a>(
    signed: &SignedData,
    role: Role,
    authorities: &'a Authorities,
) -> Result<Certificate<'a>> {
    authorities.find("signer", |it| Some(it.id()) == signed.signer.id() && has_role(it, role))
}

fn enrol(session: &mut Session, wallet: &Wallet, authorities: &Authorities) -> Result<Held> {
    let (device, canonical_key) = wallet.device()?;
    let key = wallet.next_enrolment_key()?;
    let start = Time::from_time32(time32(session.now())?);
    let mut certificate = template(&key.public_key(), Validity { start, end: start + HORIZON })?;
    let permissions = SubjectPermissions::All(());
    let anything = PermissionGroup {
        permissions,
        min_chain_length: None,
        chain_length_range: None,
        end_entities: None,
    };
    certificate.request_permissions = Some(List(vec![anything]));
    let request = EnrolmentRequest {
        version: VERSION,
        generation_time: time32(start)?,
        kind: CertificateType::Implicit,
        certificate,
        canonical_id: Some(device.id().into()),
    };
    let request = sign_request(
        Interface::Enrolment(EnrolmentMessage::Request(request)),
        &canonical_key,
        None,
        session.rng,
    )?;
    let url = format!("{}{ENROLMENT_PATH}", session.url);
    let reply = session.ask("the enrolment", &Request::post(url, BYTES, &request))?;

    let (signed, Interface::Enrolment(EnrolmentMessage::Response(response))) = read_signed(&reply)?
    else {
        return Err(Refusal::WrongContent.into());
    };
    let authority = signer_of(&signed, Role::Enrolment, authorities)?;
    check_from(&signed, &authority)?;
    if *response.request_hash != request_hash(&request).0 {
        return Err(Refusal::OtherRequest.into());
    }
    let certificate = encode(&response.certificate)?;
    let contribution =
        response.contribution.and_then(|it| SecretKey::from_bytes(key.curve(), &it[..]));
    let key = key_of(&Certificate::parse(&certificate)?, &authority, key, contribution)
        .ok_or(Refusal::KeysDiffer)?;
    authorities.check_issued(&certificate)?;
    let credential = Held::new(certificate, key, None);
    wallet.keep_enrolment(&credential)?;
    Ok(credential)
}

/// The private key of a certificate that was asked for with `key`.
fn key_of(
    certificate: &Certificate,
    issuer: &Certificate,
    key: SecretKey,
    contribution: Option<SecretKey>,
) -> Option<SecretKey> {
    if certificate.issuer().id() != Some(issuer.id()) {
        return None;
    } else if !certificate.is_implicit() {
        return (signature::public_key(certificate, None) == Some(key.public_key())).then_some(key);
    }
    let response = ecqv::Response {
        request_secret: &key,
        reconstruction: certificate.key().point().whole()?,
        hash: signature::implicit_hash(certificate, issuer)?,
        contribution: &contribution?,
    };
    ecqv::validate(&signature::public_key(issuer, None)?, &response)
}

/// An enrolled unit.
struct Unit<'a, 's> {
    session: &'a mut Session<'s>,
    credential: Held,
    registration: Certificate<'a>,
    authorities: &'a Authorities,
    seeds: Seeds,
    terms: Terms,
}

impl Unit<'_, '_> {
    fn url(&self) -> String {
        format!("{}{AUTHORIZATION_PATH}", self.session.url)
    }

    /// The hash of the request, and the first week that can be downloaded.
    fn order(&mut self, kind: Kind, first: Validity) -> Result<(HashedId8, u16)> {
        let Seeds { signing, encryption } = &self.seeds;
        let mut certificate = template(&signing.0.public_key(), first)?;
        if kind == Kind::Pseudonym {
            certificate.id = messages::linkage_placeholder();
        }
        certificate.app_permissions = Some(write_permits(&self.terms.permits));
        certificate.region = write_region(self.terms.region.as_ref())?;
        let expansion = |key: &ExpansionKey| Expansion::Aes128((*key.expose_bytes()).into());
        let butterfly = Butterfly {
            signing_expansion: expansion(&signing.1),
            encryption_key: write_encryption_key(&encryption.0.public_key())?,
            encryption_expansion: expansion(&encryption.1),
        };
        let request = RegistrationMessage::Request(Box::new(CertificateRequest {
            version: VERSION,
            generation_time: time32(self.session.now())?,
            kind: CertificateType::Implicit,
            certificate,
            parameters: Some(Parameters::Original(butterfly)),
        }));
        let Held { certificate, key, .. } = &self.credential;
        let request = sign_request(
            Interface::Registration(request),
            key,
            Some(certificate),
            self.session.rng,
        )?;
        let (request, _) = encrypt_for(&self.registration, &request, self.session.rng)?;
        let reply = self.session.ask("the request", &Request::post(self.url(), BYTES, &request))?;

        let (signed, Interface::Registration(RegistrationMessage::Acknowledgement(answer))) =
            read_signed(&reply)?
        else {
            return Err(Refusal::WrongContent.into());
        };
        check_from(&signed, &self.registration)?;
        let hash = request_hash(&request);
        let ready = Time::from_time32(answer.next_download);
        if *answer.request_hash != hash.0 {
            return Err(Refusal::OtherRequest.into());
        } else if ready > self.session.now() + WINDOW {
            return Err(Error::Denied {
                what: "the download",
                code: format!("it is not ready before {ready}"),
            });
        }
        Ok((hash, answer.first_week.ok_or(Refusal::Incomplete)?))
    }

    /// The validated certificates of one week, each with its index.
    fn download(&mut self, hash: HashedId8, week: u16) -> Result<Vec<(u32, Held)>> {
        let file_name = format!("{}_{week:X}.zip", hash.to_string().to_ascii_uppercase());
        let request = DownloadRequest { generation_time: time32(self.session.now())?, file_name };
        let request = sign(
            Interface::Registration(RegistrationMessage::Download(request)),
            &self.credential,
            self.session.rng,
        )?;
        let (request, _) = encrypt_for(&self.registration, &request, self.session.rng)?;
        let request = Request::get(self.url()).with_message(&request);
        let file = self.session.ask("the download", &request)?;

        let responses = archive::read(&file).map_err(|why| Error::untrusted("download", why))?;
        if responses.iter().any(|it| it.i != week) {
            return Err(Refusal::OtherRequest.into());
        }
        let first = Spdu::parse(&responses.first().ok_or(Refusal::Incomplete)?.spdu)?;
        let issuer = signer_of(
            &first.signed().ok_or(Refusal::WrongContent)?,
            Role::Issuer,
            self.authorities,
        )?;
        let all = self.seeds.open(&issuer, &responses, self.session.rng)?;
        for held in &all {
            self.authorities.check_issued(&held.certificate)?;
            session::check_permits(&held.certificate, &self.terms.permits)?;
        }
        Ok(responses.iter().map(|it| it.j).zip(all).collect())
    }
}
