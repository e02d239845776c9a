//! The receiver.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::time::Duration;

use wayseal::ec::{HAS_SMALL_STACK, TableSize};
use wayseal::storage::{
    Accepted, AuthoritySlot, CrlStore, HistorySlot, SenderSlot, Storage, Store, TableEntry,
    TableSlot,
};
use wayseal::{ListError, Message, Policy, Receiver, Repeat, Time, TrustError};

use crate::bytes::{array, outputs, wayseal_bytes};
use crate::memory::{Memory, size_for};
use crate::random::{self, wayseal_random};
use crate::report::wayseal_report;
use crate::status::{Result, given, guard, wayseal_status};

const ROUND: usize = if HAS_SMALL_STACK { 1 } else { 64 };

/// For `wayseal_message.now` where there is no clock. Freshness is then not checked.
pub const WAYSEAL_NO_CLOCK: i64 = -1;

/// Verifies messages. It lives in the memory given to `wayseal_receiver_init`, and needs no clean-up.
pub struct wayseal_receiver(Receiver<'static>);

/// The sizes of a receiver's stores. Start from `wayseal_capacity_host` or `_controller`.
#[repr(C)]
pub struct wayseal_capacity {
    /// Trust anchors and intermediates.
    authorities: usize,
    /// Senders' certificates. At most two thirds are proven ones.
    senders: usize,
    /// The longest certificate of an authority.
    authority_certificate_len: usize,
    /// The longest certificate of a sender.
    sender_certificate_len: usize,
    /// Replay histories: one for each sender on each channel.
    histories: usize,
    /// The messages in each history.
    history_len: usize,
    /// Senders that have a table at one time. Tables only save time.
    sender_tables: usize,
    /// Issuers that have a table at one time.
    issuer_tables: usize,
    /// The size of each table: 2 KiB to 512 KiB, or to 8 KiB on bare metal.
    table_bytes: usize,
    /// The payloads of all revocation lists.
    crl_bytes: usize,
    /// Words in the index of revoked certificates: twice their number in one period is ample.
    crl_index_words: usize,
}

impl wayseal_capacity {
    /// The slots, and all their room, of the five stores.
    fn stores(&self) -> [(usize, usize); 5] {
        let table = TableSize::at_most(self.table_bytes).map_or(0, TableSize::entries);
        [
            (self.authorities, self.authority_certificate_len),
            (self.senders, self.sender_certificate_len),
            (self.histories, self.history_len),
            (self.sender_tables, table),
            (self.issuer_tables, table),
        ]
        .map(|(slots, share)| (slots, slots.saturating_mul(share)))
    }

    fn size(&self) -> usize {
        fn store<S, E>((slots, room): (usize, usize)) -> usize {
            size_for::<S>(slots).saturating_add(size_for::<E>(room))
        }
        let [authorities, senders, histories, sender_tables, issuer_tables] = self.stores();
        let parts = [
            size_for::<wayseal_receiver>(1),
            store::<AuthoritySlot, u8>(authorities),
            store::<SenderSlot, u8>(senders),
            store::<HistorySlot, Accepted>(histories),
            store::<TableSlot, TableEntry>(sender_tables),
            store::<TableSlot, TableEntry>(issuer_tables),
            store::<u8, u64>((self.crl_bytes, self.crl_index_words)),
        ];
        parts.into_iter().fold(0, usize::saturating_add)
    }

    fn storage(&self, memory: &mut Memory) -> Result<Storage<'static>> {
        macro_rules! store {
            ($sizes:expr, $slot:ty, $blank:expr) => {
                Store::new(
                    memory.filled($sizes.0, <$slot>::EMPTY)?,
                    memory.filled($sizes.1, $blank)?,
                )
            };
        }
        let [authorities, senders, histories, sender_tables, issuer_tables] = self.stores();
        let mut storage = Storage::new(
            store!(authorities, AuthoritySlot, 0),
            store!(senders, SenderSlot, 0),
            store!(histories, HistorySlot, Accepted::EMPTY),
        );
        storage.sender_tables = store!(sender_tables, TableSlot, TableEntry::EMPTY);
        storage.issuer_tables = store!(issuer_tables, TableSlot, TableEntry::EMPTY);
        storage.crls = CrlStore::new(
            memory.filled(self.crl_bytes, 0)?,
            memory.filled(self.crl_index_words, 0)?,
        );
        Ok(storage)
    }
}

/// A received SPDU.
#[repr(C)]
pub struct wayseal_message<'m> {
    /// Bytes after its end are ignored.
    spdu: wayseal_bytes<'m>,
    /// The receiver's clock, or `WAYSEAL_NO_CLOCK`.
    now: i64,
    /// Replay is judged for each channel apart, since two radios may hear one message.
    channel: u32,
}

impl<'m> wayseal_message<'m> {
    fn read(&self) -> Result<Message<'m>> {
        let now = (self.now != WAYSEAL_NO_CLOCK).then(|| Time::from_unix_micros(self.now));
        let mut message = Message::new(self.spdu.get()?, now);
        message.channel = self.channel;
        Ok(message)
    }
}

/// How fresh the messages of one PSID must be.
#[repr(C)]
pub struct wayseal_rule {
    psid: u32,
    /// The greatest age.
    past_ms: u32,
    /// How far ahead of the clock a generation time may be.
    future_ms: u32,
    /// Whether a message with an expiry time stays fresh until then.
    until_expiry: bool,
    /// Whether a repeat is only a warning.
    allows_repeats: bool,
}

/// Room for 1,000 senders at once, in about 24 MiB.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_capacity_host() -> wayseal_capacity {
    wayseal_capacity {
        authorities: 128,
        senders: 1536,
        authority_certificate_len: 4096,
        sender_certificate_len: 1024,
        histories: 1024,
        history_len: 64,
        sender_tables: 512,
        issuer_tables: 16,
        table_bytes: 32 << 10,
        crl_bytes: 1 << 20,
        crl_index_words: 1 << 18,
    }
}

/// Room for 24 senders at once, in about 64 KiB.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_capacity_controller() -> wayseal_capacity {
    wayseal_capacity {
        authorities: 4,
        senders: 36,
        authority_certificate_len: 512,
        sender_certificate_len: 256,
        histories: 24,
        history_len: 16,
        sender_tables: 3,
        issuer_tables: 1,
        table_bytes: 8 << 10,
        crl_bytes: 2048,
        crl_index_words: 128,
    }
}

/// The bytes of memory that a receiver needs, at any alignment. `SIZE_MAX` if that overflows.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_receiver_size(capacity: wayseal_capacity) -> usize {
    capacity.size()
}

/// Makes a receiver with the default policy and no trust anchors. `memory` is its alone, and must
/// stay in place, for as long as it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_receiver_init(
    random: Option<&wayseal_random>,
    receiver: Option<&mut MaybeUninit<*mut wayseal_receiver>>,
    memory: *mut c_void,
    memory_len: usize,
    capacity: wayseal_capacity,
) -> wayseal_status {
    guard(|| {
        let receiver = given(receiver)?.write(core::ptr::null_mut());
        // SAFETY: the promise above.
        let memory = &mut Memory(unsafe { outputs(memory.cast(), memory_len) }?);
        if memory_len < capacity.size() {
            return Err(wayseal_status::BufferTooSmall);
        }
        let made = Receiver::with_storage(capacity.storage(memory)?, *random::seed(random)?);
        *receiver = memory.take(1)?[0].write(wayseal_receiver(made));
        Ok(())
    })
}

/// Sets the default policy, changed by `count` rules. If `strict`, every warning rejects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_receiver_set_policy(
    receiver: Option<&mut wayseal_receiver>,
    strict: bool,
    rules: *const wayseal_rule,
    count: usize,
) -> wayseal_status {
    guard(|| {
        let mut policy = Policy::default();
        policy.strict = strict;
        // SAFETY: the header's promise.
        for given in unsafe { array(rules, count) }? {
            let mut rule = policy.others;
            [rule.past, rule.future] =
                [given.past_ms, given.future_ms].map(|ms| Duration::from_millis(ms.into()));
            rule.until_expiry = given.until_expiry;
            rule.repeat = if given.allows_repeats { Repeat::Warning } else { Repeat::Replay };
            policy.set_rule(given.psid, rule).or(Err(wayseal_status::StoreFull))?;
        }
        given(receiver)?.0.set_policy(policy);
        Ok(())
    })
}

impl From<TrustError> for wayseal_status {
    fn from(error: TrustError) -> Self {
        match error {
            TrustError::TooLong { .. } | TrustError::Full { .. } => Self::StoreFull,
            _ => Self::BadCertificate,
        }
    }
}

impl From<ListError> for wayseal_status {
    fn from(error: ListError) -> Self {
        match error {
            ListError::Older => Self::OlderList,
            ListError::NoRoom => Self::StoreFull,
            _ => Self::BadList,
        }
    }
}

/// Trusts a certificate, and the chains below it. The bytes are copied.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_receiver_add_anchor(
    receiver: Option<&mut wayseal_receiver>,
    certificate: wayseal_bytes,
) -> wayseal_status {
    guard(|| Ok(given(receiver)?.0.add_anchor(certificate.get()?).map(drop)?))
}

/// Makes a certificate known, in any order. It is trusted only if it chains to an anchor.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_receiver_add_certificate(
    receiver: Option<&mut wayseal_receiver>,
    certificate: wayseal_bytes,
) -> wayseal_status {
    guard(|| Ok(given(receiver)?.0.add_certificate(certificate.get()?).map(drop)?))
}

/// Loads a file of signed revocation lists. Add the chains of their signers first. When room is
/// short the oldest lists are dropped, and no message that one may cover is valid. The result is
/// `WAYSEAL_STATUS_STORE_FULL` if that includes present traffic.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_receiver_add_crl(
    receiver: Option<&mut wayseal_receiver>,
    crl: wayseal_bytes,
) -> wayseal_status {
    guard(|| Ok(given(receiver)?.0.add_crl(crl.get()?)?))
}

/// Loads an ETSI trust list, whose signer must be an anchor.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_receiver_add_trust_list(
    receiver: Option<&mut wayseal_receiver>,
    list: wayseal_bytes,
) -> wayseal_status {
    guard(|| Ok(given(receiver)?.0.add_trust_list(list.get()?)?))
}

/// Writes a report for each of `count` messages. **Success says only that:** read each verdict.
/// The verdicts do not depend on `count`, but on a host 64 messages a call are several times faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_receiver_verify<'m>(
    receiver: Option<&mut wayseal_receiver>,
    reports: *mut wayseal_report<'m>,
    messages: *const wayseal_message<'m>,
    count: usize,
) -> wayseal_status {
    // SAFETY: the header's promise.
    unsafe { verify(receiver, reports, messages, None, count) }
}

/// The same for messages that came in WSMP frames, with the PSID of each frame's header. A message
/// that was signed for another PSID is not permitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_receiver_verify_wsmp<'m>(
    receiver: Option<&mut wayseal_receiver>,
    reports: *mut wayseal_report<'m>,
    messages: *const wayseal_message<'m>,
    psids: *const u32,
    count: usize,
) -> wayseal_status {
    // SAFETY: the header's promise.
    unsafe { verify(receiver, reports, messages, Some(psids), count) }
}

/// Each pointer must be null, or point to `count` items.
unsafe fn verify<'m>(
    receiver: Option<&mut wayseal_receiver>,
    reports: *mut wayseal_report<'m>,
    messages: *const wayseal_message<'m>,
    psids: Option<*const u32>,
    count: usize,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (reports, messages) = unsafe { (outputs(reports, count)?, array(messages, count)?) };
        // SAFETY: the caller's promise.
        let mut psids = psids.map_or(Ok(&[][..]), |psids| unsafe { array(psids, count) })?.iter();
        let receiver = &mut given(receiver)?.0;
        let mut reports = reports.iter_mut();
        // An error must not come after some messages have entered the replay history.
        messages.iter().try_for_each(|message| message.read().map(drop))?;
        let mut keep = |report| {
            if let Some(out) = reports.next() {
                out.write(wayseal_report::new(report));
            }
        };
        for round in messages.chunks(ROUND) {
            let mut round: heapless::Vec<_, ROUND> =
                round.iter().flat_map(wayseal_message::read).collect();
            round.iter_mut().for_each(|message| message.wsmp_psid = psids.next().copied());
            match round[..] {
                [message] => keep(receiver.verify(message)),
                _ if HAS_SMALL_STACK => {}
                _ => receiver.verify_many(&round, &mut keep),
            }
        }
        Ok(())
    })
}
