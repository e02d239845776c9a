//! Trust as a value: shared by receivers, and replaced under one.

use wayseal::{HashedId8, Reason, Receiver, Trust, Verdict};
use wayseal_testkit::lists::revocation_list;
use wayseal_testkit::{Credential, Draft, NOW, Pki, permission};

use crate::{at, outcome, small, verdict};

/// Its root may sign ETSI revocation lists.
fn pki(name: &str) -> Pki {
    let root = Draft::authority(name).permitting(vec![permission(622, None)]).self_signed();
    Pki { ca: root.issue(Draft::authority("CA")), root }
}

fn trust_in(anchor: &Credential, others: &[&Credential]) -> Trust<'static> {
    let mut trust = Trust::new(small()).unwrap();
    trust.add_anchor(&anchor.bytes).unwrap();
    for other in others {
        trust.add_certificate(&other.bytes).unwrap();
    }
    trust
}

fn receiver_of(trust: &Trust<'static>) -> Receiver<'static> {
    Receiver::with_trust(trust.clone(), small()).unwrap()
}

#[test]
fn a_replacement_revokes_a_known_sender_and_keeps_certificates_and_histories() {
    let pki = pki("root");
    let [honest, caught] = [0, 1].map(|number| pki.vehicle(number));
    let mut receiver = receiver_of(&trust_in(&pki.root, &[&pki.ca]));
    let first = honest.message(32, NOW).sign();
    assert_eq!(verdict(&mut receiver, &first), Verdict::Valid);
    assert_eq!(verdict(&mut receiver, &caught.message(32, NOW).sign()), Verdict::Valid);

    let mut newer = trust_in(&pki.root, &[&pki.ca]);
    newer.add_crl(&revocation_list(&pki.root, &[caught.id()])).unwrap();
    let older = receiver.replace_trust(newer);
    let next = |sender: &Credential, later| sender.message(32, NOW + later).by_digest().sign();
    assert_eq!(verdict(&mut receiver, &next(&caught, 1)), Verdict::Revoked);
    assert_eq!(verdict(&mut receiver, &next(&honest, 1)), Verdict::Valid);
    assert_eq!(verdict(&mut receiver, &first), Verdict::Replay);

    receiver.replace_trust(older);
    assert_eq!(verdict(&mut receiver, &next(&caught, 2)), Verdict::Valid);
}

/// Two values that were built by the same steps have counted the same epochs and serials.
#[test]
fn no_judgement_or_table_outlives_the_trust_that_it_was_made_under() {
    let [ours, theirs] = ["ours", "theirs"].map(pki);
    let senders = [ours.vehicle(0), ours.ca.issue(Draft::end_entity("explicit", &[32]))];
    for sender in senders {
        let mut receiver = receiver_of(&trust_in(&ours.root, &[&ours.ca]));
        let mut messages = (0..).map(|later| sender.message(32, NOW + later).sign());
        for message in messages.by_ref().take(8) {
            assert_eq!(outcome(&mut receiver, &message), Ok(()));
        }
        let mut next = |receiver: &mut Receiver| outcome(receiver, &messages.next().unwrap());
        receiver.replace_trust(trust_in(&theirs.root, &[&theirs.ca]));
        assert_eq!(next(&mut receiver), Err(Reason::UnknownIssuer { id: HashedId8(ours.ca.id()) }));
        receiver.replace_trust(trust_in(&theirs.root, &[&ours.ca, &ours.root]));
        assert_eq!(
            next(&mut receiver),
            Err(Reason::UntrustedRoot { id: HashedId8(ours.root.id()) })
        );
        receiver.replace_trust(trust_in(&ours.root, &[&theirs.ca, &ours.ca]));
        assert_eq!(next(&mut receiver), Ok(()));
    }
}

#[test]
fn an_authority_from_traffic_stays_known_and_counts_only_under_the_new_anchors() {
    let [ours, theirs] = ["ours", "theirs"].map(pki);
    let vehicle = ours.vehicle(0);
    let mut receiver = receiver_of(&trust_in(&ours.root, &[]));
    let with_chain = vehicle.message(32, NOW).with_chain(&[&vehicle, &ours.ca]).sign();
    assert_eq!(outcome(&mut receiver, &with_chain), Ok(()));

    receiver.replace_trust(trust_in(&theirs.root, &[]));
    let alone = vehicle.message(32, NOW + 1).sign();
    let id = HashedId8(ours.root.id());
    assert_eq!(outcome(&mut receiver, &alone), Err(Reason::UnknownIssuer { id }));
    receiver.replace_trust(trust_in(&ours.root, &[]));
    assert_eq!(outcome(&mut receiver, &alone), Ok(()));
}

#[test]
fn clones_share_their_lists_across_threads_and_not_their_later_changes() {
    let pki = pki("root");
    let vehicles = [0, 1, 2].map(|number| pki.vehicle(number));
    let messages = vehicles.each_ref().map(|it| it.message(32, NOW).sign());
    let verdicts =
        |mut receiver: Receiver| messages.each_ref().map(|it| verdict(&mut receiver, it));
    let mut trust = trust_in(&pki.root, &[&pki.ca]);
    trust.add_crl(&revocation_list(&pki.root, &[vehicles[0].id()])).unwrap();
    let mut changed = trust.clone();
    changed.prepare(at(NOW, &[]).now.unwrap());
    changed.add_crl(&revocation_list(&pki.root, &[vehicles[1].id()])).unwrap();

    use Verdict::{Revoked, Valid};
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| assert_eq!(verdicts(receiver_of(&trust)), [Revoked, Valid, Valid]));
            threads
                .spawn(|| assert_eq!(verdicts(receiver_of(&changed)), [Revoked, Revoked, Valid]));
        }
    });
}
