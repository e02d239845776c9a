//! Requests that only a dishonest or an unusual European station makes.

use wayseal::ec::{Curve, SecretKey};
use wayseal::wire;

use super::*;
use crate::asn::convert::{write_key, write_permits};
use crate::asn::etsi::*;
use crate::etsi::messages::*;
use crate::freshness::WEEK;

fn key() -> SecretKey {
    SecretKey::generate(Curve::BrainpoolP256r1, &mut rng())
}

/// The response code. Unless that is `ok`, nothing has changed.
#[track_caller]
fn assert_code(world: &World, role: Role, path: &str, spdu: &[u8], expected: &str) {
    let authority = world.authority(role).certificate;
    let authority = Certificate::parse(&authority).unwrap();
    let sealed = Sealed::new(spdu, &authority, &mut rng()).unwrap();
    let request = Request::post(path.into(), REQUEST_TYPE, &sealed.bytes);
    let reply = if expected == "ok" { world.answer(&request) } else { world.refuse(&request) };
    let code = match sealed.open_response(&reply.body, &authority).unwrap() {
        Message::EnrolmentResponse(it) => it.code.to_string(),
        Message::AuthorizationResponse(it) => it.code.to_string(),
        Message::ValidationResponse(it) => it.code.to_string(),
        _ => unreachable!(),
    };
    assert_eq!(code, expected);
}

#[test]
fn an_enrolment_needs_the_canonical_key_or_the_stations_own_credential() {
    let world = World::new(Profile::Eu);
    let [car, van] = ["car", "van"].map(|name| world.enrolled(name));
    let (device, canonical) = car.device().unwrap();
    let [own, other] = [&car, &van].map(|it| it.enrolment().unwrap().unwrap());
    let own_id = Certificate::parse(&own.certificate).unwrap().id().0;
    let stolen = Held::new(own.certificate.clone(), other.key.clone(), None);
    let ticket = car.held().unwrap().remove(0);
    let ticket_id = Certificate::parse(&ticket.certificate).unwrap().id().0;
    let new = key();
    let wide = SecretKey::generate(Curve::BrainpoolP384r1, &mut rng());
    for (station, new, by, code) in [
        (device.id(), &new, By::Key(&new), "invalidsignature"),
        (b"nobody", &new, By::Key(&canonical), "unknownits"),
        (&own_id, &new, By::Digest(&other), "unknownits"),
        (&own_id, &new, By::Digest(&stolen), "invalidsignature"),
        (&ticket_id, &new, By::Digest(&ticket), "unknownits"),
        (&own_id, &new, By::Digest(&own), "ok"),
        (device.id(), &wide, By::Key(&canonical), "ok"),
    ] {
        let request = enrolment_request(station, new, by, world.now.get(), &mut rng()).unwrap();
        assert_code(&world, Role::Enrolment, "/ea", &request, code);
    }

    // A key whose possession the inner signature does not prove.
    let honest =
        enrolment_request(device.id(), &new, By::Key(&canonical), world.now.get(), &mut rng())
            .unwrap();
    let mut inner = parse_signed(&honest).unwrap().payload.bytes().to_vec();
    *inner.last_mut().unwrap() ^= 1;
    let forged = sign_message(
        read_message(&inner).unwrap(),
        By::Key(&canonical),
        world.now.get(),
        &mut rng(),
    )
    .unwrap();
    assert_code(&world, Role::Enrolment, "/ea", &forged, "invalidsignature");
    assert_code(&world, Role::Issuer, "/aa", &honest, "its-aa-badcontenttype");
    assert_code(&world, Role::Enrolment, "/ea", &wire::unsecured(b""), "badcontenttype");
}

#[test]
fn a_ticket_needs_its_key_its_tag_and_the_stations_signature() {
    let world = World::new(Profile::Eu);
    let mut limits = Terms::default();
    limits.count = Some(4);
    let mut wallet = world.register("car", Kind::Pseudonym, &limits);
    world.fetch(&mut wallet, &world.order()).unwrap();
    let credential = wallet.enrolment().unwrap().unwrap();
    let authority = world.authority(Role::Enrolment).certificate;
    let applicant = Applicant {
        credential: &credential,
        enrolment_authority: Certificate::parse(&authority).unwrap(),
    };
    let now = world.now.get();
    let request_for = |key: &SecretKey, psid, time| {
        let permissions = write_permits(&[wayseal_pki::Permit::new(psid)]);
        let attributes = Attributes { app_permissions: Some(permissions), ..Attributes::default() };
        applicant.request(key, None, attributes, time, &mut rng()).unwrap()
    };
    let send = |request: &AuthorizationRequest, by: &SecretKey, code| {
        let spdu = sign_message(
            Message::AuthorizationRequest(request.clone()),
            By::Key(by),
            now,
            &mut rng(),
        );
        assert_code(&world, Role::Issuer, "/aa", &spdu.unwrap(), code);
    };
    let [own, thief] = [key(), key()];
    let honest = request_for(&own, 36, now);
    send(&honest, &thief, "its-aa-keysdontmatch");
    let mut forged = honest.clone();
    forged.keys.verification = write_key(&thief.public_key()).unwrap();
    send(&forged, &thief, "its-aa-keysdontmatch");
    let forged = AuthorizationRequest {
        signature: honest.signature.clone(),
        ..request_for(&thief, 36, now)
    };
    send(&forged, &thief, "invalidsignature");
    let mut forged = honest.clone();
    forged.shared.enrolment_authority = [7; 8].into();
    send(&forged, &own, "its-aa-unknownea");
    send(&request_for(&own, 36, now - WEEK), &own, "its-aa-outofsyncrequest");
    send(&request_for(&own, 623, now), &own, "deniedpermissions");
    let question =
        ValidationRequest { shared: honest.shared.clone(), signature: honest.signature.clone() };
    let question = sign_message(
        Message::ValidationRequest(question),
        By::Digest(&credential),
        now,
        &mut rng(),
    );
    assert_code(
        &world,
        Role::Enrolment,
        "/ea/validation",
        &question.unwrap(),
        "invalidaasignature",
    );

    send(&honest, &own, "ok");
    send(&honest, &own, "its-aa-outofsyncrequest");
    send(&request_for(&own, 36, now), &own, "ok");
    send(&request_for(&own, 37, now), &own, "its-aa-keysdontmatch");
    assert_eq!(world.issued("car"), 3);
    // The standard also has a form without the proof of possession.
    let unproven =
        write_message(Message::AuthorizationRequest(request_for(&key(), 36, now))).unwrap();
    assert_code(&world, Role::Issuer, "/aa", &wire::unsecured(&unproven), "ok");
    send(&request_for(&thief, 36, now), &thief, "deniedtoomanycerts");
}
