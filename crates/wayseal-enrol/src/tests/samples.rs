//! OpenSCMS's samples of IEEE 1609.2.1.

use rasn::{Decode, Encode};
use wayseal::wire::{Content, Spdu};

use crate::asn::scms::*;
use crate::asn::{List, base, decode, encode};
use crate::scms::messages::SignedRequest;

#[track_caller]
fn reencodes<T: Decode + Encode>(bytes: &[u8]) -> T {
    let value = decode(bytes).unwrap();
    assert_eq!(hex::encode(encode(&value).unwrap()), hex::encode(bytes));
    value
}

/// The ScmsPdu in an SPDU, and whatever lies in that.
fn check_spdu(bytes: &[u8]) {
    reencodes::<base::Spdu>(bytes);
    let data = match decode::<base::Spdu>(bytes).unwrap().content {
        base::Content::Unsecured(data) => data,
        base::Content::Signed(signed) => {
            let base::UnsecuredContent::Unsecured(data) =
                signed.to_be_signed.payload.data.unwrap().content;
            data
        }
        _ => panic!(),
    };
    check_pdu(&data);
}

fn check_pdu(bytes: &[u8]) {
    let Interface::Management(message) = reencodes::<Pdu>(bytes).content else { panic!() };
    match message {
        ManagementMessage::CompositeCrl(CompositeCrl { trust_list, .. })
        | ManagementMessage::Chain(Chain { trust_list, .. }) => {
            check_spdu(&encode(&trust_list).unwrap());
        }
        ManagementMessage::TrustList(list) => {
            assert!(!reencodes::<TrustList>(&list.list).electors.0.is_empty());
            assert!(!reencodes::<List<base::Certificate>>(&list.certificates).0.is_empty());
            list.signatures.0.iter().for_each(|it| check_spdu(&encode(it).unwrap()));
        }
        _ => {}
    }
}

#[test]
fn each_decodes_and_encodes_to_the_same_bytes() {
    let Some(folder) = wayseal_testkit::reference_data("OpenSCMS samples") else { return };
    let read = |name: &str| {
        std::fs::read(folder.join(format!("corpus/scms/openscms/{name}.dat"))).unwrap()
    };
    ["CertManagementPdu", "OscmsCertificateChainFile", "composite-crl-scms-pdu"]
        .iter()
        .for_each(|it| check_pdu(&read(it)));
    ["CertificateManagementInfoStatusSpdu", "OscmsCertificateChainFileSpdu", "composite-crl-file"]
        .iter()
        .for_each(|it| check_spdu(&read(it)));
    reencodes::<base::Certificate>(&read("RaCertificate"));
    reencodes::<base::Spdu>(&read("EeRaCertRequest"));
    for name in ["DecryptedEeRaCertRequestSpdu", "EncryptedEeEcaCertRequestSpdu"] {
        let file = read(name);
        reencodes::<base::Spdu>(&file);
        let request = SignedRequest::parse(&file).unwrap();
        reencodes::<Pdu>(request.pdu);
        let Content::CertificateRequest(whole) = Spdu::parse(&file).unwrap().content else {
            panic!()
        };
        assert_eq!([request.pdu, &encode(&request.ending).unwrap()].concat(), whole[1..]);
    }
}
