//! The IEEE 1609.2 and ETSI parsers, with every lazy list walked.
#![no_main]

use wayseal::wire::{Certificate, Crl, Spdu, TrustList, chain_file};
use wayseal::{psid, signature};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut payload = bytes;
    if let Ok(spdu) = Spdu::parse(bytes) {
        assert_eq!(Spdu::parse(spdu.bytes).map(|it| it.bytes), Ok(spdu.bytes));
        std::hint::black_box(format!("{spdu:?}"));
        if let Some(signed) = spdu.signed() {
            payload = signed.payload.bytes();
            signed.signer.certificate().into_iter().for_each(walk);
        }
    }
    Certificate::parse(bytes).into_iter().for_each(walk);
    std::hint::black_box(Crl::split_composite(bytes));
    chain_file(bytes).into_iter().flatten().flatten().for_each(walk);
    for crl in [psid::CRL, psid::ETSI_CRL].map(|psid| Crl::parse(psid, payload)).iter().flatten() {
        let mut entries = 0;
        crl.for_each(|_| entries += 1);
        assert_eq!(entries, crl.entries);
    }
    if let Ok(list) = TrustList::parse(payload) {
        assert_eq!(list.commands.iter().count(), list.entries.iter().count());
    }
});

fn walk(certificate: Certificate) {
    assert_eq!(Certificate::parse(certificate.as_bytes()).map(|it| it.id()), Ok(certificate.id()));
    std::hint::black_box((format!("{certificate:?}"), signature::public_key(&certificate, None)));
}
