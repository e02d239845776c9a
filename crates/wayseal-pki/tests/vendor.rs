//! Other people's vectors and downloads, and a real token.

use std::path::Path;

use serde_json::Value;
use wayseal::ec::butterfly::{ExpansionKey, Purpose};
use wayseal::ec::ecqv::{self, CertificateHash};
use wayseal::ec::rand_core::SeedableRng;
use wayseal::ec::{Curve, EncodedPoint, SecretKey};
use wayseal::linkage::{LinkageSeed, combine};
use wayseal::wire::Certificate;
use wayseal::{Capacity, Credential, Draft, Message, Receiver, Verdict};
use wayseal_pki::{Seeds, archive};
use wayseal_testkit::reference_data;

fn json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

fn secret(value: &Value) -> SecretKey {
    SecretKey::from_bytes(Curve::NistP256, &bytes(value)).unwrap()
}

fn expansion(value: &Value) -> ExpansionKey {
    ExpansionKey::from_bytes(bytes(value).try_into().unwrap())
}

fn rng() -> rand_chacha::ChaCha20Rng {
    SeedableRng::seed_from_u64(4)
}

#[test]
fn camp_vectors() {
    let Some(folder) = reference_data("CAMP vectors") else { return };
    let all = json(&folder.join("corpus/scms/camp-vectors.json"));
    for index in 0..2 {
        let it = &all["implicit"][index];
        let certificate = bytes(&it["CertU"]);
        let response = ecqv::Response {
            request_secret: &secret(&it["kU"]),
            reconstruction: EncodedPoint::from_sec1(&certificate[certificate.len() - 33..])
                .unwrap(),
            hash: CertificateHash::sec_4(&certificate),
            contribution: &secret(&it["r"]),
        };
        assert_eq!(
            ecqv::validate(&secret(&it["dCA"]).public_key(), &response).unwrap().expose_bytes(),
            bytes(&it["dU"])
        );

        let it = &all["butterfly"][index];
        let purpose = [Purpose::Signing, Purpose::Encryption][index];
        let [i, j] = ["i", "j"].map(|name| it[name].as_u64().unwrap() as u32);
        let key = expansion(&it["expansion_key"]);
        let seed = secret(&it["seed_private"]);
        assert_eq!(
            key.expand_secret(&seed, purpose, i, j).unwrap().expose_bytes(),
            bytes(&it["expanded_private"])
        );
        assert_eq!(
            key.expand_public(&seed.public_key(), purpose, i, j).unwrap().to_sec1().as_ref(),
            bytes(&it["expanded_public"])
        );

        for kind in ["lv", "glv"] {
            let share = |la: usize| {
                let authority =
                    u16::from_be_bytes(bytes(&all[kind][0]["la_ids"][la]).try_into().unwrap());
                let first = LinkageSeed {
                    authority,
                    value: bytes(&all[kind][0]["seeds_at_i"][la]).try_into().unwrap(),
                };
                first.advanced(index as u16).shares()(all[kind][index]["j"].as_u64().unwrap() as u32)
            };
            assert_eq!(combine([0, 1].map(share))[..], bytes(&all[kind][index]["value"]));
        }
    }
}

#[test]
fn a_vendors_download_opens_and_its_crl_revokes_all_of_it() {
    let Some(folder) = reference_data("vendor download").map(|it| it.join("corpus/scms/bluetech"))
    else {
        return;
    };
    let batch = json(&folder.join("pseudonym-batch.json"));
    let read = |i: u16| {
        archive::read(&std::fs::read(folder.join(format!("download-week-{i:X}.zip"))).unwrap())
    };
    let responses = [425, 426].map(|i| read(i).unwrap()).concat();
    let seeds = Seeds {
        signing: (secret(&batch["seed_private"]), expansion(&batch["expansion_key"])),
        encryption: (
            secret(&batch["encryption_seed_private"]),
            expansion(&batch["encryption_expansion_key"]),
        ),
    };
    let held = seeds
        .open(
            &Certificate::parse(&bytes(&batch["issuer_certificate"])).unwrap(),
            &responses,
            &mut rng(),
        )
        .unwrap();
    let expected =
        batch["certificates"].as_array().unwrap().iter().map(|it| bytes(&it["private_key"]));
    assert!(held.len() == 40 && held.iter().map(|it| it.key.expose_bytes().to_vec()).eq(expected));

    let mut receiver = Receiver::new(Capacity::default()).unwrap();
    for line in std::fs::read_to_string(folder.join("ca-chain.hex"))
        .unwrap()
        .lines()
        .filter(|line| line.starts_with("80"))
    {
        let certificate = hex::decode(line).unwrap();
        let is_root = Certificate::parse(&certificate).unwrap().issuer().id().is_none();
        if is_root {
            receiver.add_anchor(&certificate)
        } else {
            receiver.add_certificate(&certificate)
        }
        .unwrap();
    }
    let messages: Vec<_> = held
        .iter()
        .map(|it| it.credential().unwrap().sign_to_vec(&Draft::new(32, b"x"), &mut rng()).unwrap())
        .collect();
    assert!(
        messages
            .iter()
            .all(|it| receiver.verify(Message::new(it, None)).verdict() == Verdict::Valid)
    );
    receiver.add_crl(&std::fs::read(folder.join("linkage-crl.oer")).unwrap()).unwrap();
    assert!(
        messages
            .iter()
            .all(|it| receiver.verify(Message::new(it, None)).verdict() == Verdict::Revoked)
    );
}

#[test]
#[cfg(feature = "pkcs11")]
#[ignore = "needs softhsm2, and SOFTHSM2_CONF for an empty token folder"]
fn a_key_in_a_token_signs() {
    let arguments = "--init-token --free --label wayseal --pin 1234 --so-pin 12345678".split(' ');
    assert!(
        std::process::Command::new("softhsm2-util").args(arguments).status().unwrap().success()
    );
    let open = || {
        wayseal_pki::token::Token::open(
            Path::new("/usr/lib/softhsm/libsofthsm2.so"),
            "wayseal",
            "1234",
        )
    };
    let first = open().unwrap();
    let token = open().unwrap();
    drop(first);
    for (curve, theirs) in [
        (Curve::NistP256, wayseal_testkit::Curve::NistP256),
        (Curve::BrainpoolP256r1, wayseal_testkit::Curve::BrainpoolP256),
    ] {
        let mut draft = wayseal_testkit::Draft::end_entity("unit", &[131]).on(theirs);
        draft.key.secret = vec![7; 32];
        let unit = draft.self_signed();
        let key = SecretKey::from_bytes(curve, &[7; 32]).unwrap();
        token.import(&key).unwrap();
        let credential = Credential::new(
            Certificate::parse(&unit.bytes).unwrap(),
            token.find(key.public_key()).unwrap(),
        );
        let mut receiver = Receiver::new(Capacity::default()).unwrap();
        receiver.add_anchor(&unit.bytes).unwrap();
        let message = credential.sign_to_vec(&Draft::new(131, b"x"), &mut rng()).unwrap();
        assert_eq!(receiver.verify(Message::new(&message, None)).verdict(), Verdict::Valid);
    }
}
