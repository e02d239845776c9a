//! A European station: the lists, enrolment or renewal, and one request for each ticket.

use wayseal::ec::SecretKey;
use wayseal::ec::butterfly::{ExpansionKey, Purpose};
use wayseal::wire::{Certificate, TrustCommand, TrustList};
use wayseal::{psid, signature};
use wayseal_pki::{Held, Kind, Order, Period, Profile, Terms, Wallet};

use super::messages::{self, Applicant, By, REQUEST_TYPE, Sealed};
use crate::asn::convert::{write_permits, write_region, write_validity};
use crate::asn::etsi::{Attributes, AuthorizationCode, EnrolmentCode, Message};
use crate::asn::{base, encode};
use crate::envelope::{check_from, data_of, parse_signed};
use crate::session::{self, Session};
use crate::{Authorities, Error, Refusal, Request, Result};

/// An authority that the root lists, and where it answers.
struct Office<'a> {
    certificate: Certificate<'a>,
    url: String,
}

/// Returns whether it enrolled.
pub(crate) fn fetch(
    session: &mut Session,
    wallet: &mut Wallet,
    order: &Order,
) -> Result<(bool, Authorities)> {
    let root = session.root;
    let root_id = root.id().to_string().to_ascii_uppercase();
    let list = session.get("the trust list", &format!("/getctl/{root_id}"))?;
    let list = read_list(session, &list).map_err(|it| it.about("trust list"))?;
    let offered = Vec::from_iter(list.commands.iter().filter_map(TrustCommand::certificate));
    let revocation_list = session.get("the revocation list", &format!("/getcrl/{root_id}"))?;
    let authorities = Authorities::new(&root, &offered, revocation_list, session.now())?;
    let office = |what, is_it: fn(&TrustCommand) -> bool| {
        let url_of = |certificate: &Certificate| {
            let mut entries = list.entries.iter();
            let entry = entries.find(|it| {
                is_it(&it.command) && it.command.certificate().as_ref() == Some(certificate)
            })?;
            Some(String::from_utf8_lossy(entry.station_address.or(entry.address)?).into_owned())
        };
        let certificate = authorities.find(what, |it| url_of(it).is_some())?;
        Result::Ok(Office { certificate, url: url_of(&certificate).unwrap_or_default() })
    };
    let enrolment =
        office("enrolment authority", |it| matches!(it, TrustCommand::AddEnrolmentAuthority(_)))?;
    let authorization = office("authorization authority", |it| {
        matches!(it, TrustCommand::AddAuthorisationAuthority(_))
    })?;

    let key = signature::public_key(&authorization.certificate, None).ok_or(Refusal::BadKey)?;
    let profile = Profile::of(&root, key.curve());
    let periods = session.periods(order, profile)?;
    wallet.join(&root, profile, authorization.certificate.as_bytes(), session.rng)?;
    let (credential, has_enrolled) = match session.credential_of(wallet)? {
        (Some(credential), false) => (credential, false),
        (old, _) => (enrol(session, wallet, old.as_ref(), &enrolment, &authorities)?, true),
    };

    let applicant =
        Applicant { credential: &credential, enrolment_authority: enrolment.certificate };
    let terms = order.terms.completed(profile, order.kind);
    let batch = order.fetched_batch(profile);
    let seeds = wallet.seeds_for(&batch);
    for period in periods {
        let held = wallet.indices_held(&batch, period.i)?;
        for j in (0..).take(terms.count.unwrap_or(1).into()).filter(|j| !held.contains(j)) {
            let key_of = |(seed, key): &(SecretKey, ExpansionKey), purpose| {
                key.expand_secret(seed, purpose, period.i.into(), j).ok_or(Refusal::BadKey)
            };
            let decrypts = order.kind == Kind::Application;
            let decryption_key =
                decrypts.then(|| key_of(&seeds.encryption, Purpose::Encryption)).transpose()?;
            let mut ticket =
                Held::new(Vec::new(), key_of(&seeds.signing, Purpose::Signing)?, decryption_key);
            let answer =
                ask_for_ticket(session, &applicant, &ticket, &terms, period, &authorization);
            // Without a chosen count, a week is complete with as many as the device may have.
            if j > 0 && order.terms.count.is_none() && answer.as_ref().is_err_and(is_too_many) {
                break;
            }
            ticket.certificate = answer?;
            check_issued(&ticket, &authorization, &authorities)?;
            session::check_permits(&ticket.certificate, &terms.permits)?;
            wallet.keep(&batch, [(period.i, j, &ticket)])?;
        }
    }
    Ok((has_enrolled, authorities))
}

fn is_too_many(error: &Error) -> bool {
    matches!(error, Error::Denied { code, .. } if *code == AuthorizationCode::TooMany.to_string())
}

fn read_list<'a>(session: &Session, file: &'a [u8]) -> Result<TrustList<'a>> {
    let signed = parse_signed(file, psid::TRUST_LIST)?;
    check_from(&signed, &session.root)?;
    match TrustList::parse(data_of(&signed)?)? {
        list if list.is_from_manager || !list.is_full => Err(Refusal::WrongContent.into()),
        list if list.next_update < session.now() => {
            Err(Error::untrusted("trust list", format_args!("it ended at {}", list.next_update)))
        }
        list => Ok(list),
    }
}

/// The certificate that `office` answers a signed request with.
fn ask(session: &mut Session, what: &'static str, spdu: &[u8], office: &Office) -> Result<Vec<u8>> {
    let request = Sealed::new(spdu, &office.certificate, session.rng)?;
    let reply = session
        .transport
        .exchange(what, &Request::post(office.url.clone(), REQUEST_TYPE, &request.bytes))?;
    let response = match request.open_response(&reply.body, &office.certificate) {
        Err(_) if reply.status != 200 => return Err(session::denial(what, &reply)),
        response => response.map_err(|it| it.about("response"))?,
    };
    let (certificate, code): (Option<base::Certificate>, _) = match response {
        Message::EnrolmentResponse(it) => {
            (it.certificate.filter(|_| it.code == EnrolmentCode::Ok), it.code.to_string())
        }
        Message::AuthorizationResponse(it) => {
            (it.certificate.filter(|_| it.code == AuthorizationCode::Ok), it.code.to_string())
        }
        _ => return Err(Error::untrusted("response", Refusal::WrongContent)),
    };
    encode(&certificate.ok_or(Error::Denied { what, code })?)
}

fn check_issued(held: &Held, office: &Office, authorities: &Authorities) -> Result<()> {
    let certificate = Certificate::parse(&held.certificate)?;
    let encryption_key = held.decryption_key.as_ref().map(SecretKey::public_key);
    let has_our_keys = signature::public_key(&certificate, None) == Some(held.key.public_key())
        && certificate.encryption_key().and_then(|it| it.point.whole())
            == encryption_key.as_ref().map(|it| it.compressed());
    if !has_our_keys || certificate.issuer().id() != Some(office.certificate.id()) {
        return Err(Error::untrusted("certificate", "it has other keys, or another issuer"));
    }
    authorities.check_issued(&held.certificate)
}

/// With an `old` credential it is a renewal, and the canonical key is not used.
fn enrol(
    session: &mut Session,
    wallet: &Wallet,
    old: Option<&Held>,
    office: &Office,
    authorities: &Authorities,
) -> Result<Held> {
    let (device, canonical_key) = wallet.device()?;
    let (station, by) = match old {
        Some(old) => (Certificate::parse(&old.certificate)?.id().0.to_vec(), By::Digest(old)),
        None => (device.id().to_vec(), By::Key(&canonical_key)),
    };
    let key = wallet.next_enrolment_key()?;
    let request = messages::enrolment_request(&station, &key, by, session.now(), session.rng)?;
    let credential = Held::new(ask(session, "the enrolment", &request, office)?, key, None);
    check_issued(&credential, office, authorities)?;
    wallet.keep_enrolment(&credential)?;
    Ok(credential)
}

fn ask_for_ticket(
    session: &mut Session,
    applicant: &Applicant,
    keys: &Held,
    terms: &Terms,
    period: Period,
    office: &Office,
) -> Result<Vec<u8>> {
    let attributes = Attributes {
        validity: Some(write_validity(period.validity)?),
        region: write_region(terms.region.as_ref())?,
        app_permissions: Some(write_permits(&terms.permits)),
        ..Attributes::default()
    };
    let now = session.now();
    let encryption_key = keys.decryption_key.as_ref().map(SecretKey::public_key);
    let request = applicant.request(&keys.key, encryption_key, attributes, now, session.rng)?;
    let request = messages::sign_message(
        Message::AuthorizationRequest(request),
        By::Key(&keys.key),
        now,
        session.rng,
    )?;
    ask(session, "the authorization", &request, office)
}
