//! Long calls: sums, shards and threads change no report.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use wayseal::ec::Backend;
use wayseal::{Capacity, Message, Receiver, Report, Verdict};
use wayseal_testkit::{Credential, Curve, Draft, NOW, Pki, RForm};

use crate::{at, receiver_with};

const SENDERS: usize = 40;
const MESSAGES: usize = 2400;

/// Four shards, and room for two authorities that are not given.
fn capacity() -> Capacity {
    let mut capacity = Capacity::default();
    capacity.senders = 4096;
    capacity.authorities = 4;
    capacity.sender_table_bytes = 4096;
    capacity
}

fn receiver(backend: Backend) -> Receiver<'static> {
    let pki = Pki::default();
    let mut receiver = receiver_with(capacity(), &[&pki.root, &pki.ca]);
    receiver.set_backend(backend);
    receiver
}

/// Mostly good messages with the whole R. Authorities come in the middle, from one sender alone:
/// one that is sound, and three that evict each other.
static TRAFFIC: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let pki = Pki::default();
    let learned = pki.root.issue(Draft::authority("known only from a message"));
    let strangers = ["a", "b", "c"].map(|name| Draft::authority(name).self_signed());
    let sender = |number: usize| -> (Credential, &Credential) {
        let draft = Draft::end_entity(&format!("unit {number}"), &[32]);
        match number {
            0..6 => (learned.issue_implicit(draft), &learned),
            6..15 => (strangers[number % 3].issue_implicit(draft), &strangers[number % 3]),
            15..20 => (pki.ca.issue(draft), &pki.ca),
            20 => (pki.ca.impostor().issue(draft), &pki.ca),
            21 => (pki.ca.issue(draft.on(Curve::BrainpoolP256)), &pki.ca),
            _ => (pki.ca.issue_implicit(draft), &pki.ca),
        }
    };
    let senders: Vec<_> = (0..SENDERS).map(sender).collect();
    let mut traffic: Vec<Vec<u8>> = Vec::new();
    for index in 0..MESSAGES {
        let (sender, issuer) = &senders[index % SENDERS];
        let message = sender.message(32, NOW + index as u64).r(RForm::Compressed);
        traffic.push(match index {
            1200 | 1206 | 1287 | 1368 | 1446 | 2007 => message.with_chain(&[sender, issuer]).sign(),
            333 | 1990 => message.sign_badly(),
            1030 => message.r(RForm::WrongY).sign(),
            _ if index % 97 == 96 => traffic[index - 50].clone(),
            _ if index % 23 == 0 => message.r(RForm::XOnly).sign(),
            _ if index / SENDERS % 5 == 1 => message.sign(),
            _ => message.by_digest().sign(),
        });
    }
    traffic
});

fn heard(spdus: &[Vec<u8>]) -> Vec<Message<'_>> {
    spdus.iter().map(|spdu| at(NOW, spdu)).collect()
}

fn one_by_one<'m>(messages: &[Message<'m>]) -> Vec<Report<'m>> {
    let mut receiver = receiver(Backend::PORTABLE);
    messages.iter().map(|message| receiver.verify(*message)).collect()
}

fn in_calls<'m>(
    receiver: &mut Receiver,
    messages: &[Message<'m>],
    per_call: usize,
) -> Vec<Report<'m>> {
    let mut reports = Vec::new();
    messages.chunks(per_call).for_each(|call| receiver.verify_many(call, |it| reports.push(it)));
    reports
}

#[track_caller]
fn assert_same(reports: &[Report], expected: &[Report]) {
    assert_eq!(reports.len(), expected.len());
    for (position, (report, expected)) in reports.iter().zip(expected).enumerate() {
        assert_eq!(report, expected, "message {position}");
    }
}

#[test]
fn sums_give_the_reports_of_one_by_one() {
    let messages = heard(&TRAFFIC);
    let expected = one_by_one(&messages);
    let verdicts: BTreeSet<_> = expected.iter().map(Report::verdict).collect();
    use Verdict::*;
    assert_eq!(
        verdicts,
        [UnknownSigner, BadSignature, UnknownIssuer, BadCertificate, Replay, Valid].into()
    );
    for backend in Backend::all() {
        for per_call in [200, 600, MESSAGES] {
            assert_same(&in_calls(&mut receiver(backend), &messages, per_call), &expected);
        }
    }
}

#[test]
fn only_a_sender_whose_message_was_valid_is_proven() {
    let mut receiver = receiver(Backend::detect());
    in_calls(&mut receiver, &heard(&TRAFFIC[..2 * SENDERS]), 64);
    let proven: Vec<_> =
        (0..SENDERS).filter(|&it| receiver.names_proven_sender(&TRAFFIC[it])).collect();
    assert_eq!(proven, (15..20).chain(21..SENDERS).collect::<Vec<_>>());
    assert!(!receiver.names_proven_sender(&[3, 0x80, 0]));
}

#[cfg(feature = "rayon")]
mod parallel {
    use wayseal::Reason;

    use super::*;

    fn on_threads<T: Send>(threads: usize, work: impl FnOnce(&mut Receiver) -> T + Send) -> T {
        let mut receiver = receiver(Backend::detect());
        receiver.set_parallel(true);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| work(&mut receiver))
    }

    #[test]
    fn every_thread_learns_an_authority_at_its_message() {
        let messages = heard(&TRAFFIC);
        let expected = one_by_one(&messages);
        for (threads, per_call) in [(2, 1100), (3, 800), (4, MESSAGES), (9, 1900)] {
            assert_same(&on_threads(threads, |it| in_calls(it, &messages, per_call)), &expected);
        }
    }

    #[test]
    fn every_thread_follows_a_change_of_trust() {
        let messages = heard(&TRAFFIC);
        let (before, after) = messages.split_at(1100);
        let pki = Pki::default();
        let run = |receiver: &mut Receiver| {
            let mut reports = in_calls(receiver, before, MESSAGES);
            let mut trust = wayseal::Trust::new(capacity()).unwrap();
            trust.add_anchor(&pki.root.bytes).unwrap();
            receiver.replace_trust(trust);
            reports.extend(in_calls(receiver, after, MESSAGES));
            reports
        };
        let expected = on_threads(1, run);
        assert_eq!(expected[1119].verdict(), Verdict::UnknownIssuer);
        assert_same(&on_threads(4, run), &expected);
    }

    /// A changed issuer makes a new certificate, and costs neither a signature nor a verification.
    #[test]
    fn full_stores_lose_the_same_senders_on_any_number_of_threads() {
        let pki = Pki::default();
        let vehicle = pki.vehicle(1);
        let attached = vehicle.message(32, NOW).sign();
        let named = vehicle.message(32, NOW).by_digest().sign();
        let find = |bytes: &[u8], id: [u8; 8]| bytes.windows(8).position(|it| it == id).unwrap();
        let changed = |bytes: &[u8], id: [u8; 8], to: [u8; 8]| {
            let mut bytes = bytes.to_vec();
            let start = find(&bytes, id);
            bytes[start..start + 8].copy_from_slice(&to);
            bytes
        };
        let issuers = || (0..4300u64).map(u64::to_be_bytes);
        let mut spdus: Vec<_> = issuers().map(|it| changed(&attached, pki.ca.id(), it)).collect();
        spdus.extend(issuers().take(600).map(|issuer| {
            let hash = Curve::NistP256.hash(&changed(&vehicle.bytes, pki.ca.id(), issuer));
            changed(&named, vehicle.id(), *hash.last_chunk().unwrap())
        }));
        let messages = heard(&spdus);
        let expected = one_by_one(&messages);
        let is_dropped = |it: &&Report| matches!(it.verified(), Err(Reason::SignerDropped { .. }));
        assert!((200..400).contains(&expected.iter().filter(is_dropped).count()));
        for threads in [2, 3, 4] {
            assert_same(&on_threads(threads, |it| in_calls(it, &messages, 2500)), &expected);
        }
    }
}
