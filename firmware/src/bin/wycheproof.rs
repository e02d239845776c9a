//! Runs Project Wycheproof's P-256 vectors, which are provisioned, on this board's back end.
#![no_std]
#![no_main]

use wayseal::ec::{
    Backend, Curve, EncodedPoint, Key, KeyTable, NoncePoint, Outcome, PublicKey, SecretKey,
    Signature, TableEntry, TableSize,
};
use wayseal_firmware::{Provisioning, check};

const CURVE: Curve = Curve::NistP256;
const TABLE: usize = TableSize::at_most(8 << 10).unwrap().entries();

wayseal_firmware::entry!(run);

fn run() {
    let mut flash = Provisioning::open();
    let mut table = [TableEntry::EMPTY; TABLE];
    for _ in 0..flash.number() {
        let point = EncodedPoint::from_sec1(flash.bytes()).unwrap();
        let compressed = EncodedPoint::Compressed { x: point.x(), y_is_odd: point.y_is_odd() };
        let [whole, compressed] = [point, compressed].map(|point| Key::Encoded(CURVE, point));
        Backend::PORTABLE.fill_tables_vartime(&mut [(compressed, &mut table)]);
        let keys = [whole, compressed, Key::Table(KeyTable::new(CURVE, &table).unwrap())];
        for _ in 0..flash.number() {
            let id = flash.number();
            let digest = flash.bytes();
            let pair = flash.bytes();
            let is_valid = flash.number() == 1;
            let (r, s) = pair.split_at(pair.len() / 2);
            for key in keys {
                let signature = Signature { r: NoncePoint::XOnly(r), s };
                let outcome = Backend::PORTABLE.verify_vartime(key, digest, signature);
                let expected = if is_valid { Outcome::Valid } else { Outcome::InvalidSignature };
                check(outcome == expected, "ECDSA test", id);
            }
        }
    }
    for _ in 0..flash.number() {
        let id = flash.number();
        let secret = SecretKey::from_bytes(CURVE, flash.bytes()).unwrap();
        let shared = EncodedPoint::from_sec1(flash.bytes())
            .and_then(|point| PublicKey::decode_vartime(CURVE, point))
            .and_then(|other| secret.diffie_hellman(&other));
        let shared = shared.as_ref().map_or(&[][..], |it| it.expose_bytes());
        check(shared == flash.bytes(), "ECDH test", id);
    }
}
