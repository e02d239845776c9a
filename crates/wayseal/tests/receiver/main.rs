//! The receiver, on messages and certificates that other code made.

mod batches;
mod chains;
mod lists;
mod messages;
mod model;
mod payloads;
mod regions;
mod sending;
mod sharing;
mod stores;
mod threads;
mod trust_lists;

use wayseal::{Capacity, CertificateFault, Message, Reason, Receiver, Time, Verdict};
use wayseal_testkit::{Credential, NOW, Pki};

fn small() -> Capacity {
    let mut capacity = Capacity::default();
    capacity.authorities = 16;
    capacity.senders = 96;
    capacity.histories = 64;
    capacity.sender_tables = 32;
    capacity
}

/// The first certificate is the anchor.
fn receiver_with(capacity: Capacity, chain: &[&Credential]) -> Receiver<'static> {
    let mut receiver = Receiver::new(capacity).unwrap();
    // Out of order, since order must not matter.
    for authority in chain[1..].iter().rev() {
        receiver.add_certificate(&authority.bytes).unwrap();
    }
    receiver.add_anchor(&chain[0].bytes).unwrap();
    receiver
}

fn receiver(pki: &Pki) -> Receiver<'static> {
    receiver_with(small(), &[&pki.root, &pki.ca])
}

fn at(time64: u64, bytes: &[u8]) -> Message<'_> {
    Message::new(bytes, Some(Time::from_time64(time64)))
}

fn outcome(receiver: &mut Receiver, bytes: &[u8]) -> Result<(), Reason> {
    receiver.verify(at(NOW, bytes)).verified().map(drop)
}

fn verdict(receiver: &mut Receiver, bytes: &[u8]) -> Verdict {
    receiver.verify(at(NOW, bytes)).verdict()
}

/// What is wrong with a chain, from the anchor down to the signer of a message for `psid`.
fn fault_of(chain: &[&Credential], psid: u32) -> Option<CertificateFault> {
    let (signer, authorities) = chain.split_last().unwrap();
    match outcome(&mut receiver_with(small(), authorities), &signer.message(psid, NOW).sign()) {
        Ok(()) => None,
        Err(Reason::BadCertificate { fault, .. }) => Some(fault),
        Err(other) => panic!("{other}"),
    }
}
