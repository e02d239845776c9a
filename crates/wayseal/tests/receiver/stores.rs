use std::collections::BTreeSet;

use wayseal::storage::*;
use wayseal::{Capacity, FullStore, Message, Reason, Receiver, TrustError, Verdict, Warning};
use wayseal_testkit::{Credential, Draft, NOW, Pki, SECOND};

use crate::{at, outcome, receiver, receiver_with, small, verdict};

fn warnings(receiver: &mut Receiver, now: u64, bytes: &[u8]) -> Vec<Warning> {
    let report = receiver.verify(at(now, bytes));
    assert_eq!(report.verdict(), Verdict::Valid);
    report.warnings().iter().collect()
}

#[test]
fn a_receiver_runs_in_borrowed_storage() {
    let mut authorities = [AuthoritySlot::EMPTY; 2];
    let mut authority_room = [0; 2 * 200];
    let mut senders = [SenderSlot::EMPTY; 3];
    let mut sender_room = [0; 3 * 100];
    let mut histories = [HistorySlot::EMPTY; 2];
    let mut history_room = [Accepted::EMPTY; 2 * 4];
    let mut tables = [TableSlot::EMPTY; 1];
    let mut table_room = [TableEntry::EMPTY; 40];
    let mut storage = Storage::new(
        Store::new(&mut authorities, &mut authority_room),
        Store::new(&mut senders, &mut sender_room),
        Store::new(&mut histories, &mut history_room),
    );
    storage.sender_tables = Store::new(&mut tables, &mut table_room);
    let mut receiver = Receiver::with_storage(storage, [1; 32]);
    let pki = Pki::default();
    let long = pki.root.issue(Draft::authority(&"x".repeat(100)));
    assert_eq!(
        receiver.add_certificate(&long.bytes),
        Err(TrustError::TooLong { len: long.bytes.len(), limit: 200 })
    );
    receiver.add_anchor(&pki.root.bytes).unwrap();
    receiver.add_certificate(&pki.ca.bytes).unwrap();
    assert_eq!(receiver.add_anchor(&pki.vehicle(9).bytes), Err(TrustError::Full { limit: 2 }));
    for tick in 0..20 {
        assert_eq!(outcome(&mut receiver, &pki.vehicle(0).message(32, NOW + tick).sign()), Ok(()));
    }
    let explicit = pki.ca.issue(Draft::end_entity("too long for a slot", &[32]));
    assert_eq!(verdict(&mut receiver, &explicit.message(32, NOW).sign()), Verdict::Unsupported);
}

#[test]
fn junk_churns_the_seen_pool_and_evicts_nothing_proven() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.senders = 6;
    capacity.authorities = 4;
    let mut receiver = receiver_with(capacity, &[&pki.root]);
    let known = [0, 1, 2, 3].map(|number| pki.vehicle(number));
    for vehicle in &known {
        assert_eq!(
            outcome(
                &mut receiver,
                &vehicle.message(32, NOW).with_chain(&[vehicle, &pki.ca]).sign()
            ),
            Ok(())
        );
    }
    // A certificate that only reconstructs has proven nothing.
    let merely_seen = pki.vehicle(4);
    assert_eq!(
        verdict(&mut receiver, &merely_seen.message(32, NOW).sign_badly()),
        Verdict::BadSignature
    );
    for number in 0..20 {
        let root = Draft::authority(&format!("junk {number}")).self_signed();
        let sender = root.issue(Draft::end_entity("unit", &[32]));
        assert_eq!(
            verdict(&mut receiver, &sender.message(32, NOW).with_chain(&[&sender, &root]).sign()),
            Verdict::UnknownIssuer
        );
        assert_eq!(
            verdict(&mut receiver, &sender.message(32, NOW).by_digest().sign()),
            Verdict::UnknownIssuer
        );
    }
    for vehicle in &known {
        assert_eq!(
            outcome(&mut receiver, &vehicle.message(32, NOW + 1).by_digest().sign()),
            Ok(())
        );
    }
    assert_eq!(
        verdict(&mut receiver, &merely_seen.message(32, NOW).by_digest().sign()),
        Verdict::UnknownSigner
    );
}

#[test]
fn certificates_that_anyone_can_send_do_not_fill_the_authorities() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.authorities = 2;
    let mut receiver = receiver_with(capacity, &[&pki.root]);
    let made_up = pki.root.impostor().issue_implicit(Draft::authority("made up"));
    let overheard = pki.root.issue(Draft::end_entity("overheard", &[32]));
    let vehicle = pki.vehicle(0);
    for junk in [&made_up, &overheard] {
        assert_eq!(
            verdict(&mut receiver, &vehicle.message(32, NOW).with_chain(&[&vehicle, junk]).sign()),
            Verdict::UnknownIssuer
        );
    }
    assert_eq!(
        outcome(&mut receiver, &vehicle.message(32, NOW).with_chain(&[&vehicle, &pki.ca]).sign()),
        Ok(())
    );
}

#[test]
fn a_flood_of_bad_signatures_evicts_no_known_sender() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.senders = 30;
    let mut receiver = receiver_with(capacity, &[&pki.root, &pki.ca]);
    let mut verdicts = |spdus: Vec<Vec<u8>>| {
        let mut verdicts = Vec::new();
        receiver
            .verify_many(&spdus.iter().map(|spdu| at(NOW, spdu)).collect::<Vec<_>>(), |report| {
                verdicts.push(report.verdict())
            });
        verdicts
    };
    assert_eq!(
        verdicts((0..20).map(|i| pki.vehicle(i).message(32, NOW).sign()).collect()),
        [Verdict::Valid; 20]
    );
    assert_eq!(
        verdicts((20..320).map(|i| pki.vehicle(i).message(32, NOW).sign_badly()).collect()),
        [Verdict::BadSignature; 300]
    );
    assert_eq!(
        verdicts((0..20).map(|i| pki.vehicle(i).message(32, NOW + 1).by_digest().sign()).collect()),
        [Verdict::Valid; 20]
    );
}

#[test]
fn proven_newcomers_displace_the_longest_silent_sender_but_not_its_history() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.senders = 3;
    let mut receiver = receiver_with(capacity, &[&pki.root, &pki.ca]);
    for number in 0..5 {
        assert_eq!(outcome(&mut receiver, &pki.vehicle(number).message(32, NOW).sign()), Ok(()));
    }
    assert_eq!(
        verdict(&mut receiver, &pki.vehicle(0).message(32, NOW + 1).by_digest().sign()),
        Verdict::UnknownSigner
    );
    assert_eq!(
        verdict(&mut receiver, &pki.vehicle(4).message(32, NOW + 1).by_digest().sign()),
        Verdict::Valid
    );
    assert_eq!(verdict(&mut receiver, &pki.vehicle(0).message(32, NOW).sign()), Verdict::Replay);
}

#[test]
fn without_a_clock_the_first_sender_after_a_pause_is_not_taken_for_silent() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.senders = 3;
    let mut receiver = receiver_with(capacity, &[&pki.root, &pki.ca]);
    let mut verdict = |spdu: Vec<u8>| receiver.verify(Message::new(&spdu, None)).verdict();
    for (number, time) in [(0, NOW), (10, NOW + 600 * SECOND)] {
        let vehicle = pki.vehicle(number);
        assert_eq!(verdict(vehicle.message(32, time).sign()), Verdict::Valid);
        for other in 1..5 {
            let mut forged = pki.vehicle(number + other).message(32, time).sign();
            *forged.last_mut().unwrap() ^= 1;
            assert_eq!(verdict(forged), Verdict::BadSignature);
        }
        assert_eq!(verdict(vehicle.message(32, time + 1).by_digest().sign()), Verdict::Valid);
    }
}

#[test]
fn what_drops_out_of_a_history_is_stale() {
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let mut receiver = receiver(&pki);
    let bsm = |tick: u64| vehicle.message(32, NOW + 10 * tick).sign();
    let tim = vehicle.message(131, NOW).sign();
    assert_eq!(warnings(&mut receiver, NOW, &tim), []);
    // Neither a message from the near future nor a rejected one may move the horizon.
    assert_eq!(outcome(&mut receiver, &vehicle.message(32, NOW + 29 * SECOND).sign()), Ok(()));
    assert_eq!(
        verdict(&mut receiver, &vehicle.message(32, NOW + 31 * SECOND).sign()),
        Verdict::Future
    );
    for tick in 1..=100 {
        assert_eq!(outcome(&mut receiver, &bsm(tick)), Ok(()));
    }
    for tick in 1..=100 {
        assert_eq!(
            verdict(&mut receiver, &bsm(tick)),
            if tick <= 37 { Verdict::Stale } else { Verdict::Replay },
            "{tick}"
        );
    }
    assert!(matches!(
        outcome(&mut receiver, &vehicle.message(32, NOW + 369).sign()),
        Err(Reason::BehindHistory { .. })
    ));
    assert_eq!(outcome(&mut receiver, &vehicle.message(32, NOW + 371).sign()), Ok(()));
    assert_eq!(warnings(&mut receiver, NOW, &tim), [Warning::ReplayUnchecked]);
}

#[test]
fn a_full_store_passes_no_replay_and_is_named() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.histories = 2;
    let mut receiver = receiver_with(capacity, &[&pki.root, &pki.ca]);
    let bsm = |number, tick| pki.vehicle(number).message(32, NOW + tick).sign();
    for number in 0..40 {
        assert_eq!(warnings(&mut receiver, NOW, &bsm(number, number as u64)), []);
    }
    for number in 0..38 {
        let reason = outcome(&mut receiver, &bsm(number, number as u64)).unwrap_err();
        assert_eq!(reason.full_store(), Some(FullStore::Histories));
    }
    assert_eq!(warnings(&mut receiver, NOW, &bsm(0, 99)), []);
}

#[test]
fn a_clock_that_goes_back_brings_no_message_back() {
    let pki = Pki::default();
    let mut receiver = receiver(&pki);
    let bsm = |number, time| pki.vehicle(number).message(32, time).sign();
    let later = NOW + 3600 * SECOND;
    assert_eq!(warnings(&mut receiver, NOW, &bsm(0, NOW)), []);
    assert_eq!(warnings(&mut receiver, later, &bsm(1, later)), []);
    assert_eq!(verdict(&mut receiver, &bsm(0, NOW)), Verdict::Replay);
    assert_eq!(warnings(&mut receiver, NOW, &bsm(2, NOW)), []);
}

#[test]
fn the_default_stores_grow_with_a_crowd_and_let_it_go() {
    const CROWD: usize = 10_000;
    let pki = Pki::default();
    let mut receiver = receiver_with(Capacity::default(), &[&pki.root, &pki.ca]);
    let crowd: Vec<_> = (0..CROWD).map(|number| pki.vehicle(number)).collect();
    let mut verdicts = |now, spdus: &[Vec<u8>]| {
        let mut verdicts = BTreeSet::new();
        let messages: Vec<_> = spdus.iter().map(|spdu| at(now, spdu)).collect();
        receiver.verify_many(&messages, |report| _ = verdicts.insert(report.verdict()));
        Vec::from_iter(verdicts)
    };
    let first: Vec<_> = crowd.iter().map(|it| it.message(32, NOW).sign()).collect();
    let second: Vec<_> =
        crowd.iter().map(|it| it.message(32, NOW + 1).by_digest().sign()).collect();
    assert_eq!(verdicts(NOW, &first), [Verdict::Valid]);
    assert_eq!(verdicts(NOW, &second), [Verdict::Valid]);
    assert_eq!(verdicts(NOW, &first), [Verdict::Replay]);

    // A newcomer takes the place of a silent sender, whose messages stay behind a horizon.
    let later = NOW + 61 * SECOND;
    let in_same_shard = |it: &Credential| it.id()[0] == crowd[0].id()[0];
    let newcomer = (CROWD..).map(|number| pki.vehicle(number)).find(in_same_shard).unwrap();
    assert_eq!(verdicts(later, &[newcomer.message(32, later).sign()]), [Verdict::Valid]);
    assert!(matches!(outcome(&mut receiver, &second[0]), Err(Reason::SignerSilent { .. })));
    assert!(matches!(outcome(&mut receiver, &first[0]), Err(Reason::BehindHistory { .. })));
}
