//! A whole station without an allocator. It loads its trust, validates its pseudonyms, receives a
//! stream of good and bad messages, and signs. Any wrong result ends it with a failure.
#![no_std]
#![no_main]

use core::mem::MaybeUninit;

use heapless::Vec;
use wayseal::ec::ecqv::{self, Response};
use wayseal::ec::rand_core::Rng;
use wayseal::ec::{Backend, Curve, SecretKey, TableSize};
use wayseal::storage::{
    Accepted, AuthoritySlot, CrlStore, HistorySlot, SenderSlot, Storage, Store, TableEntry,
    TableSlot,
};
use wayseal::wire::Certificate;
use wayseal::{Credential, Message, Outgoing, Receiver, Sender, Time, psid, signature};
use wayseal_firmware::meter::{self, cost_of};
use wayseal_firmware::{Generator, Provisioning, check};

const PSEUDONYMS: usize = 20;
const TABLE: usize = TableSize::at_most(8 << 10).unwrap().entries();

type Credentials = Vec<Credential<'static>, PSEUDONYMS>;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut STORES: Stores = Stores::EMPTY;
    static mut RECEIVER: MaybeUninit<Receiver> = MaybeUninit::uninit();
    static mut CREDENTIALS: Credentials = Vec::new();
    static mut RESPONSES: Responses = Responses { secrets: Vec::new(), certificates: Vec::new() };

    let mut flash = Provisioning::open();
    let rng = &mut Generator::new(flash.array());
    let root = flash.bytes();
    let ca = flash.bytes();
    let crl = flash.bytes();

    RESPONSES.read(&mut flash);
    let ((), cost) = cost_of(|| RESPONSES.validate(ca, rng, CREDENTIALS));
    cost.report("", "validate_20_pseudonyms");

    operate(STORES.receiver(RECEIVER, rng), [root, ca, crl], CREDENTIALS, &mut flash, rng);

    meter::Cost { instructions: 0, stack_bytes: meter::stack_peak() }.report("", "station");
    wayseal_firmware::finish()
}

/// Slots, and the room that they share. They are filled at start-up, which saves their image in flash.
struct Room<T, E, const SLOTS: usize, const ROOM: usize>(Vec<T, SLOTS>, Vec<E, ROOM>);

fn filled<T: Copy, const N: usize>(items: &mut Vec<T, N>, blank: T) -> &mut [T] {
    items.extend(core::iter::repeat_n(blank, N));
    items
}

macro_rules! store {
    ($room:expr, $slot:ty, $blank:expr) => {
        Store::new(filled(&mut $room.0, <$slot>::EMPTY), filled(&mut $room.1, $blank))
    };
}

struct Stores {
    authorities: Room<AuthoritySlot, u8, 4, { 4 * 512 }>,
    senders: Room<SenderSlot, u8, 36, { 36 * 256 }>,
    histories: Room<HistorySlot, Accepted, 24, { 24 * 16 }>,
    sender_tables: Room<TableSlot, TableEntry, 4, { 4 * TABLE }>,
    issuer_tables: Room<TableSlot, TableEntry, 1, TABLE>,
    crls: ([u8; 2048], [u64; 128]),
}

impl Stores {
    const EMPTY: Self = Self {
        authorities: Room(Vec::new(), Vec::new()),
        senders: Room(Vec::new(), Vec::new()),
        histories: Room(Vec::new(), Vec::new()),
        sender_tables: Room(Vec::new(), Vec::new()),
        issuer_tables: Room(Vec::new(), Vec::new()),
        crls: ([0; _], [0; _]),
    };

    #[inline(never)]
    #[unsafe(link_section = ".text.measured.station")]
    fn receiver<'s>(
        &'s mut self,
        place: &'s mut MaybeUninit<Receiver<'s>>,
        rng: &mut Generator,
    ) -> &'s mut Receiver<'s> {
        let mut storage = Storage::new(
            store!(self.authorities, AuthoritySlot, 0),
            store!(self.senders, SenderSlot, 0),
            store!(self.histories, HistorySlot, Accepted::EMPTY),
        );
        storage.sender_tables = store!(self.sender_tables, TableSlot, TableEntry::EMPTY);
        storage.issuer_tables = store!(self.issuer_tables, TableSlot, TableEntry::EMPTY);
        storage.crls = CrlStore::new(&mut self.crls.0, &mut self.crls.1);
        let mut seed = [0; 32];
        rng.fill_bytes(&mut seed);
        place.write(Receiver::with_storage(storage, seed))
    }
}

/// What the pseudonym authority sent.
struct Responses {
    /// The request's secret, and the authority's contribution.
    secrets: Vec<[SecretKey; 2], PSEUDONYMS>,
    certificates: Vec<&'static [u8], PSEUDONYMS>,
}

impl Responses {
    #[inline(never)]
    fn read(&mut self, flash: &mut Provisioning) {
        for _ in 0..PSEUDONYMS {
            self.certificates.extend([flash.bytes()]);
            let key = |()| SecretKey::from_bytes(Curve::NistP256, flash.bytes()).unwrap();
            self.secrets.extend([[(); 2].map(key)]);
        }
    }

    #[inline(never)]
    fn response(&self, index: usize, ca: &[u8]) -> Response<'_> {
        let [request_secret, contribution] = &self.secrets[index];
        let own = self.certificates[index];
        let own = parse(own);
        let ca = parse(ca);
        let reconstruction = own.key().point().whole().unwrap();
        let hash = signature::implicit_hash(&own, &ca).unwrap();
        Response { request_secret, reconstruction, hash, contribution }
    }

    fn validate(&self, ca: &[u8], rng: &mut Generator, credentials: &mut Credentials) {
        let issuer = signature::public_key(&parse(ca), None).unwrap();
        let mut responses = Vec::<_, PSEUDONYMS>::new();
        responses.extend((0..PSEUDONYMS).map(|index| self.response(index, ca)));
        let keep = |key| {
            credentials.extend([Credential::new(parse(self.certificates[credentials.len()]), key)])
        };
        assert!(ecqv::validate_batch(Backend::PORTABLE, &issuer, &responses, rng, keep).is_ok());
        assert!(credentials.is_full());
    }
}

fn parse(certificate: &[u8]) -> Certificate<'_> {
    Certificate::parse(certificate).ok().unwrap()
}

/// The section lets the linker weigh the receiver and the sender alone.
#[inline(never)]
#[unsafe(link_section = ".text.measured.station")]
fn operate(
    receiver: &mut Receiver,
    [root, ca, crl]: [&[u8]; 3],
    credentials: &Credentials,
    flash: &mut Provisioning,
    rng: &mut Generator,
) {
    let ((), cost) = cost_of(|| {
        assert!(receiver.add_anchor(root).is_ok() && receiver.add_certificate(ca).is_ok());
        assert!(receiver.add_crl(crl).is_ok());
    });
    cost.report("", "load_trust");

    let sender = &mut Sender::new(credentials, &[]);
    let mut now = Time::from_time64(0);
    for number in 0..flash.number() {
        now = Time::from_time64(flash.number());
        let spdu = flash.bytes();
        let expected = flash.text();
        let label = flash.text();
        let (verdict, cost) = cost_of(|| {
            let report = receiver.verify(Message::new(spdu, Some(now)));
            sender.observe(&report);
            report.verdict().name()
        });
        check(verdict == expected, verdict, number);
        if !label.is_empty() {
            cost.report("", label);
        }
    }
    send(sender, receiver, now, rng);
}

#[inline(never)]
fn send(sender: &mut Sender, receiver: &mut Receiver, now: Time, rng: &mut Generator) {
    let payload = [0x20; 94];
    let buffer = &mut [0; 320];
    for number in 0..PSEUDONYMS {
        sender.change_pseudonym();
        // A station learns its pseudonym first, so that the payload's ID can change with it.
        cost_of(|| assert!(sender.credential_for(psid::BSM, now, rng).is_ok()));
        let payload = &payload[number..];
        let message = Outgoing::new(psid::BSM, payload, now);
        let (len, cost) = cost_of(|| sender.sign(&message, rng, buffer).ok().unwrap().spdu.len());
        if number == 0 {
            cost.report("", "message_sign");
        }
        cost_of(|| {
            let report = receiver.verify(Message::new(&buffer[..len], Some(now)));
            assert!(report.verified().is_ok_and(|it| it.payload().bytes() == payload));
        });
    }
}
