use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use wayseal::ec::Backend;
use wayseal::{Capacity, Report, Verdict};
use wayseal_testkit::{Credential, Curve, Draft, NOW, Pki, RForm, SECOND, seeded};

use crate::{at, receiver_with, small};

const SENDERS: usize = 14;
const PER_SENDER: usize = 24;

/// For each of several kinds of sender, good and bad messages in all forms.
static MESSAGES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let pki = Pki::default();
    let learned = pki.root.issue(Draft::authority("known only from messages"));
    let stranger = Draft::authority("stranger").self_signed();
    let draft = |number: usize| Draft::end_entity(&format!("unit {number}"), &[32]);
    let sender = |number: usize| -> (Credential, &Credential) {
        match number {
            0 => (learned.issue_implicit(draft(0)), &learned),
            1 => (learned.issue(draft(1)), &learned),
            2 => (stranger.issue_implicit(draft(2)), &stranger),
            3 => (stranger.issue(draft(3)), &stranger),
            4 => (pki.ca.impostor().issue(draft(4)), &pki.ca),
            5 => (pki.ca.impostor().issue_implicit(draft(5)), &pki.ca),
            6 => (pki.ca.issue(draft(6).on(Curve::BrainpoolP256)), &pki.ca),
            7 | 8 => (pki.ca.issue(draft(number)), &pki.ca),
            _ => (pki.vehicle(number), &pki.ca),
        }
    };
    let mut messages = Vec::new();
    for (sender, issuer) in (0..SENDERS).map(sender) {
        for tick in 0..PER_SENDER as u64 {
            let form = [
                RForm::Compressed,
                RForm::XOnly,
                RForm::Compressed,
                RForm::WrongY,
                RForm::Uncompressed,
            ][tick as usize % 5];
            let message = sender.message(32, NOW + tick).r(form);
            messages.push(match tick {
                0 => message.with_chain(&[&sender, issuer]).sign(),
                1 => message.sign_badly(),
                2 => message.by_digest().sign_badly(),
                3 => message.sign()[..40].to_vec(),
                4 => sender.message(32, NOW - 60 * SECOND).sign(),
                5..12 => message.sign(),
                _ => message.by_digest().sign(),
            });
        }
    }
    messages
});

fn one_by_one(capacity: Capacity, order: &[usize]) -> Vec<Report<'static>> {
    let pki = Pki::default();
    let mut without_tables = capacity;
    without_tables.sender_tables = 0;
    without_tables.issuer_tables = 0;
    let mut receiver = receiver_with(without_tables, &[&pki.root, &pki.ca]);
    receiver.set_backend(Backend::PORTABLE);
    order.iter().map(|&index| receiver.verify(at(NOW, &MESSAGES[index]))).collect()
}

#[test]
fn the_mix_reaches_many_verdicts() {
    let twice: Vec<_> = (0..MESSAGES.len()).rev().chain(0..MESSAGES.len()).collect();
    let verdicts: BTreeSet<_> = one_by_one(small(), &twice).iter().map(Report::verdict).collect();
    use Verdict::*;
    assert_eq!(
        verdicts,
        [
            Malformed,
            UnknownSigner,
            BadSignature,
            UnknownIssuer,
            BadCertificate,
            Stale,
            Replay,
            Valid
        ]
        .into()
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    /// The stores are often so small that they evict in the middle of a call.
    #[test]
    fn many_a_call_give_the_reports_of_one_by_one(
        order in prop::collection::vec(0..SENDERS * PER_SENDER, 1..400),
        per_call in prop_oneof![1..20usize, 20..400usize],
        sizes in (1..20usize, 1..16usize, 1..12usize, 0..12usize, 2..5usize),
        backend in prop::sample::select(Vec::from_iter(Backend::all())),
    ) {
        let mut capacity = small();
        (capacity.senders, capacity.histories, capacity.history_len, capacity.sender_tables, capacity.authorities) = sizes;
        capacity.sender_table_bytes = 4096;
        capacity.fit_sender_tables = per_call % 7 == 0;
        capacity.issuer_tables = per_call % 3;
        let pki = Pki::default();
        let mut tested = capacity;
        tested.preallocate = per_call % 5 < 2;
        let mut receiver = receiver_with(tested, &[&pki.root, &pki.ca]);
        receiver.set_backend(backend);
        #[cfg(feature = "rayon")]
        receiver.set_parallel(per_call % 2 == 0);

        let messages: Vec<_> = order.iter().map(|&index| at(NOW, &MESSAGES[index])).collect();
        let mut reports = Vec::new();
        messages.chunks(per_call).for_each(|call| receiver.verify_many(call, |report| reports.push(report)));
        prop_assert_eq!(reports, one_by_one(capacity, &order));
    }
}
