//! The least that verifies a message: the first of the sample capture.
#![no_std]
#![no_main]

use wayseal::ec::rand_core::Rng;
use wayseal::storage::{Accepted, AuthoritySlot, HistorySlot, SenderSlot, Storage, Store};
use wayseal::{Message, Receiver, Time};
use wayseal_firmware::{Generator, check, finish, print};

const ROOT: &[u8] = include_bytes!("../../../samples/root.oer");
const CA: &[u8] = include_bytes!("../../../samples/ca.oer");
const CAPTURE: &[u8] = include_bytes!("../../../samples/traffic.pcap");

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut authorities = [AuthoritySlot::EMPTY; 2];
    let mut authority_room = [0; 2 * 512];
    let mut senders = [SenderSlot::EMPTY; 6];
    let mut sender_room = [0; 6 * 256];
    let mut histories = [HistorySlot::EMPTY; 4];
    let mut history_room = [Accepted::EMPTY; 4 * 8];
    let storage = Storage::new(
        Store::new(&mut authorities, &mut authority_room),
        Store::new(&mut senders, &mut sender_room),
        Store::new(&mut histories, &mut history_room),
    );
    let mut seed = [0; 32];
    Generator::new([0; 32]).fill_bytes(&mut seed);
    let mut receiver = Receiver::with_storage(storage, seed);
    check(receiver.add_anchor(ROOT).is_ok() && receiver.add_certificate(CA).is_ok(), "trust", 0);

    // These stand in for the radio and the clock: the first frame's SPDU, and its time stamp.
    let spdu = &CAPTURE[59..308];
    let seconds = u32::from_le_bytes([CAPTURE[24], CAPTURE[25], CAPTURE[26], CAPTURE[27]]);
    let now = Time::from_unix_micros(i64::from(seconds) * 1_000_000);

    let report = receiver.verify(Message::new(spdu, Some(now)));
    match report.verified() {
        Ok(message) => print(&["valid, with PSID"], &[message.psid()]),
        Err(reason) => check(false, reason.verdict().name(), 1),
    }
    finish()
}
