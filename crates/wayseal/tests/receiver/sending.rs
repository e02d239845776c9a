use std::collections::BTreeSet;

use wayseal::ec::rand_core::SeedableRng;
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Certificate, Spdu};
use wayseal::{Credential, HashedId8, Outgoing, PseudonymChange, SendError, Sender, Time, Verdict};
use wayseal_testkit::{Draft, NOW, Pki, SECOND, asn, encode};

use crate::{at, receiver_with, small};

fn ours(theirs: &wayseal_testkit::Credential) -> Credential<'_> {
    Credential::new(
        Certificate::parse(&theirs.bytes).unwrap(),
        SecretKey::from_bytes(Curve::NistP256, &theirs.key.secret).unwrap(),
    )
}

fn send(sender: &mut Sender, psid: u32, millis: u64) -> Result<Vec<u8>, SendError> {
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(millis);
    let now = Time::from_time64(NOW + millis * 1000);
    let spdu =
        sender.sign(&Outgoing::new(psid, b"payload", now), rng, &mut [0; 600])?.spdu.to_vec();
    assert_eq!(encode(&rasn::coer::decode::<asn::Ieee1609Dot2Data>(&spdu).unwrap()), spdu);
    Ok(spdu)
}

#[test]
fn certificates_go_out_on_schedule_and_with_each_new_pseudonym() {
    let pki = Pki::default();
    let units = ["a", "b"].map(|label| pki.ca.issue(Draft::end_entity(label, &[32, 36, 37])));
    let credentials = units.each_ref().map(ours);
    for (psid, expected) in [(32, &[0, 5, 10, 12, 17][..]), (36, &[0, 10, 12])] {
        let mut sender = Sender::new(&credentials, &[]);
        sender.set_pseudonym_change(PseudonymChange::AfterMessages(12));
        let spdus: Vec<_> =
            (0..20).map(|tick| send(&mut sender, psid, tick * 100).unwrap()).collect();
        let signer = |tick: usize| Spdu::parse(&spdus[tick]).unwrap().signed().unwrap().signer;
        assert_eq!(
            (0..20).filter(|&tick| signer(tick).certificate().is_some()).collect::<Vec<_>>(),
            expected
        );
        assert!(signer(0).id() == signer(11).id() && signer(11).id() != signer(12).id());
        assert_eq!(send(&mut sender, 37, 0), Err(SendError::NeedsLocation));
        let ran_out = Time::from_time64(NOW + 145 * 3600 * SECOND);
        assert!(
            matches!(send(&mut sender, psid, 1 << 30), Err(SendError::RanOut { ran_out: at, .. }) if at == ran_out)
        );
    }
}

#[test]
fn a_missing_authority_is_asked_for_and_sent() {
    let pki = Pki::default();
    let units = [
        pki.root.issue(Draft::end_entity("asks", &[36])),
        pki.ca.issue(Draft::end_entity("answers", &[36])),
    ];
    let credentials = units.each_ref().map(ours);
    let authorities = [Certificate::parse(&pki.ca.bytes).unwrap()];
    let mut asks = Sender::new(&credentials[..1], &[]);
    let mut answers = Sender::new(&credentials[1..], &authorities);
    let mut receivers = [(); 2].map(|()| receiver_with(small(), &[&pki.root]));
    let first = send(&mut answers, 36, 0).unwrap();
    let report = receivers[0].verify(at(NOW, &first));
    assert_eq!(report.verdict(), Verdict::UnknownIssuer);
    asks.observe(&report);
    answers.observe(&receivers[1].verify(at(NOW, &send(&mut asks, 36, 10).unwrap())));
    assert_eq!(
        receivers[0].verify(at(NOW, &send(&mut answers, 36, 100).unwrap())).verdict(),
        Verdict::Valid
    );
}

fn signer_of(spdu: &[u8]) -> HashedId8 {
    Spdu::parse(spdu).unwrap().signed().unwrap().signer.id().unwrap()
}

#[test]
fn each_round_uses_every_pseudonym_once_even_across_restarts() {
    let pki = Pki::default();
    let units: Vec<_> = (0..5).map(|number| pki.vehicle(number)).collect();
    let credentials: Vec<_> = units.iter().map(ours).collect();
    let mut rotation = None;
    let restart_and_send = |step: u64| {
        let mut sender = Sender::new(&credentials, &[]);
        rotation.iter().for_each(|it| sender.resume(it));
        let signer = signer_of(&send(&mut sender, 32, step * 150_000).unwrap());
        rotation = sender.rotation();
        signer
    };
    let mut signers: Vec<_> = (0..200).map(restart_and_send).collect();
    signers.dedup();
    assert_eq!(signers.len(), 100);
    assert!(signers.chunks(5).all(|round| BTreeSet::from_iter(round).len() == 5));
    assert!(BTreeSet::from_iter(signers.chunks(5)).len() > 10);
}

#[test]
fn the_pseudonym_that_was_announced_signs_or_none_does() {
    let pki = Pki::default();
    let units = [pki.vehicle(0), pki.vehicle(1), pki.ca.issue(Draft::end_entity("other", &[36]))];
    let credentials = units.each_ref().map(ours);
    let mut sender = Sender::new(&credentials, &[]);
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let first = signer_of(&send(&mut sender, 32, 0).unwrap());
    let just_before = Time::from_time64(NOW + 299 * SECOND);
    assert_eq!(sender.credential_for(32, just_before, rng).unwrap().certificate().id(), first);
    assert_eq!(send(&mut sender, 36, 301_000), Err(SendError::PseudonymChanged));
    assert_eq!(signer_of(&send(&mut sender, 32, 301_000).unwrap()), first);
    assert_ne!(signer_of(&send(&mut sender, 32, 301_100).unwrap()), first);
}
