use std::collections::BTreeSet;

use wayseal::ec::rand_core::SeedableRng;
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Certificate, Spdu};
use wayseal::{
    Credential, Edition, HashedId8, Learning, Outgoing, PseudonymChange, SendError, Sender, Time,
    Verdict,
};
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
    // That is the edition of rasn's types.
    sender.set_edition(Edition::Of2022);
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
    // The asker is a new neighbour, so the station's own certificate goes first.
    let verdict =
        |millis| receivers[0].verify(at(NOW, &send(&mut answers, 36, millis).unwrap())).verdict();
    assert_eq!([100, 200].map(verdict), [Verdict::UnknownIssuer, Verdict::Valid]);
}

#[test]
fn a_new_neighbour_gets_our_certificate_once_and_requests_take_the_shortest_form() {
    let pki = Pki::default();
    let units =
        ["own", "new", "unknown"].map(|label| pki.ca.issue(Draft::end_entity(label, &[36])));
    let credentials = units.each_ref().map(ours);
    let [mut own, mut new, mut unknown] =
        [0, 1, 2].map(|it| Sender::new(&credentials[it..=it], &[]));
    let mut receiver = receiver_with(small(), &[&pki.root, &pki.ca]);
    send(&mut own, 36, 0).unwrap();
    let attaches = [100, 200, 300].map(|millis| {
        own.observe(&receiver.verify(at(NOW + SECOND, &send(&mut new, 36, millis).unwrap())));
        Spdu::parse(&send(&mut own, 36, millis).unwrap())
            .unwrap()
            .signed()
            .unwrap()
            .signer
            .certificate()
            .is_some()
    });
    assert_eq!(attaches, [true, false, false]);

    let mut fresh = Sender::new(&credentials[..1], &[]);
    send(&mut unknown, 36, 0).unwrap();
    fresh.observe(&receiver.verify(at(NOW, &send(&mut unknown, 36, 100).unwrap())));
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let room = &mut [0; 600];
    let spdu = fresh.sign(&Outgoing::new(36, b"", Time::from_time64(NOW)), rng, room).unwrap().spdu;
    let header_end = [&[2, 6, 0x80, 5, 1, 1], &units[2].id()[5..]].concat();
    assert!(Spdu::parse(spdu).unwrap().signed().unwrap().to_be_signed.ends_with(&header_end));
    assert_eq!(receiver.verify(at(NOW, spdu)).verdict(), Verdict::Valid);
}

#[test]
fn a_missing_authority_is_asked_for_and_sent_out_of_band() {
    let pki = Pki::default();
    let units = [
        pki.root.issue(Draft::end_entity("asks", &[32])),
        pki.ca.issue(Draft::end_entity("answers", &[32])),
    ];
    let credentials = units.each_ref().map(ours);
    let [asker, answerer] = credentials.each_ref().map(Credential::certificate);
    let authorities = [Certificate::parse(&pki.ca.bytes).unwrap()];
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let after = |millis: u64| Time::from_time64(NOW + millis * 1000);
    let mut receiver = receiver_with(small(), &[&pki.root]);
    let stranger = send(&mut Sender::new(&credentials[1..], &[]), 32, 0).unwrap();

    let mut asks = Learning::new(&[]);
    let requests = [0, 100, 250].map(|millis| {
        asks.observe(&receiver.verify(at(NOW, &stranger)), after(millis), rng);
        asks.request(asker, after(millis))
    });
    let wanted = Some(authorities[0].id().id3());
    assert_eq!(requests, [wanted, None, wanted]);
    let mut message = Outgoing::new(32, b"", after(250));
    message.learning_request = wanted;
    let request = Sender::new(&credentials[..1], &[])
        .sign(&message, rng, &mut [0; 600])
        .unwrap()
        .spdu
        .to_vec();
    assert_eq!(encode(&rasn::coer::decode::<asn::Ieee1609Dot2Data>(&request).unwrap()), request);
    let request = receiver.verify(at(NOW, &request));

    // One that has overheard the request waits, and only those who use the authority answer.
    let mut overhears = Learning::new(&[]);
    overhears.observe(&request, after(250), rng);
    overhears.observe(&receiver.verify(at(NOW, &stranger)), after(260), rng);
    assert_eq!(overhears.request(asker, after(300)), None);
    let mut crowded = Learning::new(&[]);
    for other in 0..20 {
        message.learning_request = Some([other; 3]);
        let room = &mut [0; 600];
        let sent = Sender::new(&credentials[..1], &[]).sign(&message, rng, room).unwrap();
        crowded.observe(&receiver.verify(at(NOW, sent.spdu)), after(250), rng);
    }
    crowded.observe(&receiver.verify(at(NOW, &stranger)), after(260), rng);
    assert_eq!(crowded.request(asker, after(300)), wanted);
    let [mut answers, mut outrun, mut idle] = [(); 3].map(|()| Learning::new(&authorities));
    for (station, millis) in [(&mut answers, 250), (&mut outrun, 250), (&mut idle, 60_000)] {
        station.request(answerer, after(0));
        station.observe(&request, after(millis), rng);
    }
    let answer = |station: &mut Learning, millis| {
        station.answer(after(millis), &mut [0; 600]).unwrap().map(|it| it.to_vec())
    };
    assert_eq!(answer(&mut answers, 249), None);
    let pdu = answer(&mut answers, 500).unwrap();
    assert_eq!(
        encode(&rasn::coer::decode::<asn::peer2peer::Ieee1609Dot2Peer2PeerPDU>(&pdu).unwrap()),
        pdu
    );
    assert_eq!((0..3).flat_map(|_| outrun.observe_answer(&pdu)).count(), 0);
    assert!(
        [&mut answers, &mut outrun, &mut idle].into_iter().all(|it| answer(it, 61_000).is_none())
    );

    asks.observe_answer(&pdu).for_each(|it| receiver.learn(&it));
    assert_eq!(receiver.verify(at(NOW, &stranger)).verdict(), Verdict::Valid);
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
