//! Requests that only a dishonest or an unusual unit in the US makes.

use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Content, Spdu, Validity};
use wayseal::{HashedId8, signature};
use wayseal_pki::{Permit, archive};

use super::*;
use crate::asn::base::CertificateType;
use crate::asn::convert::{time32, write_permits};
use crate::asn::scms::*;
use crate::asn::{decode, encode};
use crate::envelope::{decrypt_as, encrypt_for};
use crate::exchange::BYTES;
use crate::freshness::WEEK;
use crate::scms::messages::*;

fn key() -> SecretKey {
    SecretKey::generate(Curve::NistP256, &mut rng())
}

fn for_authority(world: &World, spdu: &[u8]) -> Vec<u8> {
    let authority = world.authority(Role::Registration).certificate;
    encrypt_for(&Certificate::parse(&authority).unwrap(), spdu, &mut rng()).unwrap().0
}

fn month(world: &World) -> Validity {
    Validity { start: world.now.get(), end: world.now.get() + WEEK * 4 }
}

fn download(world: &World, file_name: String, signer: &Held) -> Request {
    let request = DownloadRequest { generation_time: time32(world.now.get()).unwrap(), file_name };
    let request =
        sign(Interface::Registration(RegistrationMessage::Download(request)), signer, &mut rng())
            .unwrap();
    Request::get(AUTHORIZATION_PATH.into()).with_message(&for_authority(world, &request))
}

#[test]
fn an_enrolment_needs_the_canonical_key() {
    let world = World::new(Profile::Us);
    let (device, canonical) = world.car("car").device().unwrap();
    let request = |id: Option<&[u8]>, new: &SecretKey, by: &SecretKey| {
        let request = EnrolmentRequest {
            version: VERSION,
            generation_time: time32(world.now.get()).unwrap(),
            kind: CertificateType::Explicit,
            certificate: template(&new.public_key(), month(&world)).unwrap(),
            canonical_id: id.map(Into::into),
        };
        let spdu = sign_request(
            Interface::Enrolment(EnrolmentMessage::Request(request)),
            by,
            None,
            &mut rng(),
        );
        Request::post(ENROLMENT_PATH.into(), BYTES, &spdu.unwrap())
    };
    let new = key();
    for (id, new, by, code) in [
        (Some(device.id()), &new, &new, "400-43"),
        (None, &new, &new, "400-21"),
        (None, &canonical, &new, "400-43"),
    ] {
        assert_eq!(world.refuse(&request(id, new, by)).error_code.unwrap(), code);
    }
    let mut honest = request(None, &canonical, &canonical);
    assert_eq!(world.answer(&honest).status, 200);

    // Anyone can negate `s`, which must not make a new request of it.
    let body = &mut honest.body.as_mut().unwrap().1;
    let start = body.len() - 32;
    let signature =
        wayseal::ec::Signature { r: wayseal::ec::NoncePoint::XOnly(&[1; 32]), s: &body[start..] };
    let negated = signature.negated_s_vartime(Curve::NistP256, &mut [0; 48]).unwrap().to_vec();
    body[start..].copy_from_slice(&negated);
    assert_eq!(world.refuse(&honest).error_code.unwrap(), "400-71");
}

#[test]
fn a_roadside_unit_gets_one_certificate_without_butterfly_keys_and_nobody_else_gets_that() {
    let world = World::new(Profile::Us);
    let mut unit = world.register("unit", Kind::Application, &Terms::default());
    world.fetch(&mut unit, &Order::new(Kind::Application, world.now.get(), 1)).unwrap();
    let [own, other] = [unit, world.enrolled("car")].map(|it| it.enrolment().unwrap().unwrap());
    let new = key();
    let order = |parameters, by: &SecretKey| {
        let mut certificate = template(&new.public_key(), month(&world)).unwrap();
        certificate.app_permissions = Some(write_permits(&[Permit::opaque(130, &[0, 0x80, 1])]));
        let generation_time = time32(world.now.get()).unwrap();
        let request = CertificateRequest {
            version: VERSION,
            generation_time,
            kind: CertificateType::Explicit,
            certificate,
            parameters,
        };
        let content = Interface::Registration(RegistrationMessage::Request(request.into()));
        sign_request(content, by, Some(&own.certificate), &mut rng()).unwrap()
    };
    let post = |spdu: &[u8]| Request::post(AUTHORIZATION_PATH.into(), BYTES, spdu);
    let unified = Some(Parameters::Unified(Expansion::Aes128([1; 16].into())));
    for (spdu, code) in [
        (order(None, &own.key).to_vec(), "400-10"),
        (for_authority(&world, &order(None, &other.key)), "400-43"),
        (for_authority(&world, &order(unified, &own.key)), "400-32"),
    ] {
        assert_eq!(world.refuse(&post(&spdu)).error_code.unwrap(), code);
    }
    let request = for_authority(&world, &order(None, &own.key));
    assert_eq!(world.answer(&post(&request)).status, 202);
    let name = format!("{}.zip", request_hash(&request));
    let stolen = Held::new(own.certificate.clone(), other.key.clone(), None);
    assert_eq!(
        world.refuse(&download(&world, name.clone(), &stolen)).error_code.unwrap(),
        "403-43"
    );
    assert_eq!(world.refuse(&download(&world, name.clone(), &other)).status, 404);
    assert_eq!(
        world
            .refuse(&Request::get(format!("{AUTHORIZATION_PATH}?filename={name}")))
            .error_code
            .unwrap(),
        "400-10"
    );

    // The entries are stored, so the response lies in the file as it is.
    let file = world.answer(&download(&world, name, &own)).body;
    let start = file.windows(2).position(|it| it == [3, 0x80]).unwrap();
    let Content::Unsecured(pdu) = Spdu::parse(&file[start..]).unwrap().content else { panic!() };
    let Interface::Issuer(IssuerMessage::Response(response)) = read_pdu(pdu).unwrap() else {
        panic!()
    };
    let certificate = encode(&response.certificate).unwrap();
    let certificate = Certificate::parse(&certificate).unwrap();
    assert_eq!(
        (certificate.validity(), signature::public_key(&certificate, None)),
        (month(&world), Some(new.public_key()))
    );
    assert_eq!(world.issued("unit"), 2);
}

#[test]
fn what_is_served_is_what_the_types_of_the_standard_and_of_rasn_its_encode() {
    let world = World::new(Profile::Us);
    let mut spdus = Vec::new();
    let mut wallet = world.car("car");
    world
        .fetch_over(&mut wallet, &world.order(), |what, request, reply| {
            spdus.extend(request.message());
            match what {
                "the download" => {
                    spdus.extend(archive::read(&reply.body).unwrap().into_iter().map(|it| it.spdu))
                }
                "the authority's certificate" => {}
                _ => spdus.push(reply.body.clone()),
            }
        })
        .unwrap();
    let root = Certificate::parse(&world.authority(Role::Root).certificate).unwrap().id();
    for path in [
        "ctl".into(),
        "certificate-management-info-status".into(),
        format!("crl?craca={root}&crlSeries=1"),
    ] {
        spdus.push(world.answer(&Request::get(format!("/v3/{path}"))).body);
    }
    let inner =
        spdus.iter().filter_map(|it| decrypt_as(&world.authority(Role::Registration), it).ok());
    let inner = Vec::from_iter(inner.map(|(spdu, _)| spdu.to_vec()));
    assert_eq!((spdus.len(), inner.len()), (30, 2));
    for spdu in spdus.iter().chain(&inner) {
        let theirs: rasn_its::ieee1609dot2::Ieee1609Dot2Data = decode(spdu).unwrap();
        assert_eq!(encode(&theirs).unwrap(), *spdu);
    }
    let find =
        |id: HashedId8| world.answer(&Request::get(format!("/v3/ca-certificate?certId={id}")));
    assert_eq!(
        (find(root).body, find(HashedId8([0; 8])).status),
        (world.authority(Role::Root).certificate, 404)
    );
}

#[test]
fn a_list_that_claims_more_items_than_there_is_memory_is_refused() {
    let count = [&[8][..], &[0x7f; 8]].concat();
    assert!(decode::<Pdu>(&[&[2, 0x84, 0x80, 0][..], &count].concat()).is_err());
}
