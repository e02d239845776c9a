//! An exchange between Vanetza's client and c2c-common, opened as our two sides open theirs.

use wayseal::ec::{Curve, SecretKey};
use wayseal::signature;
use wayseal::wire::TrustList;
use wayseal_pki::key_files;

use super::*;
use crate::asn::etsi::*;
use crate::asn::{base, decode, encode};
use crate::envelope::{check_from, check_own, data_of, decrypt_as};
use crate::etsi::messages::*;

#[test]
fn every_layer_decrypts_and_verifies() {
    let Some(folder) = wayseal_testkit::reference_data("TS 102 941 exchange") else { return };
    let read =
        |name: &str| std::fs::read(folder.join("corpus/eu/ts102941-exchange").join(name)).unwrap();
    let keys = String::from_utf8(read("keys.txt")).unwrap();
    let key = |name: String| {
        let line = keys.lines().find_map(|line| line.strip_prefix(&name)).unwrap();
        SecretKey::from_bytes(Curve::NistP256, &hex::decode(line.trim()).unwrap()).unwrap()
    };
    let [ea, aa] = ["ea", "aa"].map(|it| {
        Held::new(
            read(&format!("{it}.oer")),
            key(format!("{it}_sign")),
            Some(key(format!("{it}_decrypt"))),
        )
    });
    let [ea_certificate, aa_certificate] =
        [&ea, &aa].map(|it| Certificate::parse(&it.certificate).unwrap());
    // The request inside its encryption, and its response with the signature and the hash checked.
    let open = |name: &str, authority: &Held| {
        let bytes = read(&format!("{name}-request.oer"));
        let (request, key) = decrypt_as(authority, &bytes).unwrap();
        let data = data_of(&parse_signed(&request).unwrap()).unwrap();
        assert_eq!(write_message(read_message(data).unwrap()).unwrap(), data);
        let response = Sealed { bytes, key }.open_response(
            &read(&format!("{name}-response.oer")),
            &Certificate::parse(&authority.certificate).unwrap(),
        );
        (request, response.unwrap())
    };
    let check_issued = |certificate: Option<base::Certificate>, authority: &Held, key| {
        let bytes = encode(&certificate.unwrap()).unwrap();
        let certificate = Certificate::parse(&bytes).unwrap();
        signature::verify(
            &certificate,
            &Certificate::parse(&authority.certificate).unwrap(),
            &authority.key.public_key(),
        )
        .unwrap();
        assert_eq!(signature::public_key(&certificate, None), Some(key));
        bytes
    };

    let (request, Message::EnrolmentResponse(response)) = open("1-ec", &ea) else { panic!() };
    let outer = parse_signed(&request).unwrap();
    check_own(&outer, &key_files::public_key(&read("canonical-public.der")).unwrap()).unwrap();
    let credential =
        check_issued(response.certificate, &ea, read_enrolment_request(&outer).unwrap().1);
    let credential = Certificate::parse(&credential).unwrap();

    let (request, Message::AuthorizationResponse(response)) = open("2-at", &aa) else { panic!() };
    let ticket = read_ticket_request(&request).unwrap();
    check_issued(response.certificate, &aa, ticket.signing);

    let (request, Message::ValidationResponse(response)) = open("2-validation", &ea) else {
        panic!()
    };
    let outer = parse_signed(&request).unwrap();
    check_from(&outer, &aa_certificate).unwrap();
    let Message::ValidationRequest(question) = read_message(data_of(&outer).unwrap()).unwrap()
    else {
        panic!()
    };
    assert!(response.code == ValidationCode::Ok && response.confirmed.is_some());
    for (shared, signature) in
        [(&question.shared, &question.signature), (&ticket.inner.shared, &ticket.inner.signature)]
    {
        let signature = open_station_signature(signature, &ea).unwrap();
        let signature = parse_signed(&signature).unwrap();
        check_from(&signature, &credential).unwrap();
        assert!(
            covers(&signature, &encode(shared).unwrap())
                && *shared.enrolment_authority == ea_certificate.id().0
        );
    }

    let (request, Message::EnrolmentResponse(response)) = open("3-ec", &ea) else { panic!() };
    let outer = parse_signed(&request).unwrap();
    check_from(&outer, &credential).unwrap();
    let (renewal, key) = read_enrolment_request(&outer).unwrap();
    assert_eq!(renewal.station[..], credential.id().0);
    check_issued(response.certificate, &ea, key);

    for (list, signer) in [("rca.ctl", "root.oer"), ("tlm.ctl", "tlm.oer")] {
        let file = read(list);
        let signed = crate::envelope::parse_signed(&file, wayseal::psid::TRUST_LIST).unwrap();
        check_from(&signed, &Certificate::parse(&read(signer)).unwrap()).unwrap();
        let data = data_of(&signed).unwrap();
        assert!(TrustList::parse(data).unwrap().is_full);
        assert_eq!(encode(&decode::<Data>(data).unwrap()).unwrap(), data);
    }
}
