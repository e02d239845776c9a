//! The registration authority: it takes a device's order, and issues each week when that is downloaded.

use wayseal::ec::butterfly::ExpansionKey;
use wayseal::{HashedId8, Time, wire};
use wayseal_pki::{Held, Keys, Period, Pki, Registration, Request, archive};

use super::messages::{self, SignedRequest, read_pdu, request_hash, write_pdu};
use crate::asn::base::CertificateType;
use crate::asn::convert::{
    read_encryption_key, read_permits, read_region, read_signature, read_validity, requested_key,
    time32,
};
use crate::asn::scms::*;
use crate::envelope::{check_under, decrypt_as};
use crate::freshness::{self, HORIZON};
use crate::{Refusal, Result, Rng, station};

pub(super) struct RegistrationAuthority<'a> {
    pub(super) pki: &'a Pki,
    pub(super) identity: &'a Held,
    pub(super) enrolment_authority: &'a Held,
    pub(super) now: Time,
}

fn order_in(content: &Interface) -> Result<&CertificateRequest> {
    match content {
        Interface::Registration(RegistrationMessage::Request(order))
            if order.version == VERSION =>
        {
            Ok(order)
        }
        _ => Err(Refusal::WrongContent.into()),
    }
}

/// What the device gets, as far as its registration allows today.
fn granted(order: &CertificateRequest, device: &Registration) -> Result<Request> {
    let asked = &order.certificate;
    let signing = requested_key(asked)?;
    let encryption = asked.encryption_key.as_ref().map(read_encryption_key).transpose()?;
    let expansion = |Expansion::Aes128(key): &Expansion| ExpansionKey::from_bytes(**key);
    let keys = match &order.parameters {
        None => Keys::Single { signing, encryption, response: None },
        Some(Parameters::ResponseKey(key)) => {
            Keys::Single { signing, encryption, response: Some(read_encryption_key(key)?) }
        }
        Some(Parameters::Original(it)) => Keys::Butterfly([
            (signing, expansion(&it.signing_expansion)),
            (read_encryption_key(&it.encryption_key)?, expansion(&it.encryption_expansion)),
        ]),
        Some(_) => return Err(Refusal::Unsupported.into()),
    };
    // A response has room for a contribution of 32 bytes.
    if signing.curve().field_len() > 32 {
        return Err(Refusal::BadKey.into());
    } else if asked.issue_permissions.is_some() || asked.request_permissions.is_some() {
        return Err(Refusal::Unsupported.into());
    }
    let terms = device.grant(
        read_permits(asked.app_permissions.as_ref())?,
        read_region(asked.region.as_ref())?,
    )?;
    Ok(Request { keys, terms, is_implicit: order.kind == CertificateType::Implicit })
}

/// The request's hash and any week, from `HASH.zip` or `HASH_WEEK.zip`.
fn parse_file_name(name: &str) -> Option<(HashedId8, Option<u16>)> {
    let stem = name.strip_suffix(".zip")?;
    let (hash, week) = stem.split_once('_').map_or((stem, None), |(hash, week)| (hash, Some(week)));
    let week = week.map(|it| u16::from_str_radix(it, 16)).transpose().ok()?;
    Some((HashedId8(hex::FromHex::from_hex(hash).ok()?), week))
}

impl RegistrationAuthority<'_> {
    /// Butterfly certificates follow the calendar. A single one is valid as it was asked for.
    fn period(&self, order: &CertificateRequest, week: Option<u16>) -> Result<Period> {
        let validity = match week {
            Some(i) => self.pki.calendar().week(i, self.pki.profile().lifetime()).validity,
            None => read_validity(&order.certificate.validity),
        };
        freshness::period(self.pki, validity, HORIZON, self.now)
    }

    /// The acknowledgement of an encrypted request.
    pub(super) fn take_order(&self, bytes: &[u8], rng: Rng) -> Result<Vec<u8>> {
        let Self { pki, now, .. } = *self;
        let (spdu, _) = decrypt_as(self.identity, bytes)?;
        let signed = SignedRequest::parse(&spdu)?;
        let order = order_in(&signed.content)?;
        let device = station::authenticate(
            pki,
            self.enrolment_authority,
            signed.signer()?,
            now,
            |credential, key| signed.check(key, Some(credential)),
        )?;
        let generated = Some(Time::from_time32(order.generation_time));
        freshness::admit(
            pki,
            signed.pdu,
            read_signature(&signed.ending.signature)?.1,
            generated,
            now,
        )?;

        let request = granted(order, &device)?;
        let start = read_validity(&order.certificate.validity).start.max(now);
        let first_week = matches!(request.keys, Keys::Butterfly(_))
            .then(|| pki.calendar().week_of(start))
            .transpose()?;
        let period = self.period(order, first_week)?;
        pki.check_request(&request, period)?;
        if first_week.is_none() {
            pki.issue_to(&device, &request, period, rng)?;
        }
        let hash = request_hash(bytes);
        pki.keep_order(&device, hash, period.i, signed.pdu)?;
        let acknowledgement = Acknowledgement {
            version: VERSION,
            generation_time: time32(now)?,
            request_hash: hash.0.into(),
            first_week,
            next_download: time32(now)?,
        };
        messages::sign(
            Interface::Registration(RegistrationMessage::Acknowledgement(acknowledgement)),
            self.identity,
            rng,
        )
    }

    /// The name and the content of the zip file that an encrypted request asks for.
    pub(super) fn download(&self, bytes: &[u8], rng: Rng) -> Result<(String, Vec<u8>)> {
        let Self { pki, now, .. } = *self;
        let (spdu, _) = decrypt_as(self.identity, bytes)?;
        let (signed, Interface::Registration(RegistrationMessage::Download(wanted))) =
            messages::read_signed(&spdu)?
        else {
            return Err(Refusal::WrongContent.into());
        };
        let device = station::authenticate(
            pki,
            self.enrolment_authority,
            signed.signer.id(),
            now,
            |credential, key| check_under(&signed, credential, key),
        )?;
        let generated = Some(Time::from_time32(wanted.generation_time));
        freshness::admit(pki, signed.to_be_signed, signed.signature.value, generated, now)?;

        let (hash, week) = parse_file_name(&wanted.file_name).ok_or(Refusal::NoSuchFile)?;
        let (first_week, pdu) = pki.order(&device, hash)?.ok_or(Refusal::NoSuchFile)?;
        let content = read_pdu(&pdu)?;
        let order = order_in(&content)?;
        let request = granted(order, &device)?;
        let name = hash.to_string().to_ascii_uppercase();
        let Keys::Butterfly(_) = request.keys else {
            let period =
                Period { i: first_week, validity: read_validity(&order.certificate.validity) };
            let responses = pki.issue_to(&device, &request, period, rng)?;
            return Ok((
                format!("{name}.zip"),
                archive::write(responses.iter().map(|it| (name.clone(), &it.spdu[..])))?,
            ));
        };
        let week = week.filter(|&it| it >= first_week).ok_or(Refusal::NoSuchFile)?;
        let responses = pki.issue_to(&device, &request, self.period(order, Some(week))?, rng)?;
        let information = Information {
            version: VERSION,
            generation_time: time32(now)?,
            week,
            request_hash: hash.0.into(),
            next_download: time32(now)?,
            activation_tree: None,
        };
        let information = wire::unsecured(&write_pdu(Interface::Registration(
            RegistrationMessage::Information(information),
        ))?);
        let entries = responses.iter().map(|it| (archive::name_of(it), &it.spdu[..]));
        let file = archive::write(
            [(format!("{week:X}.info"), &information[..])].into_iter().chain(entries),
        )?;
        Ok((format!("{name}_{week:X}.zip"), file))
    }
}
