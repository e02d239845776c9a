//! Verifying IEEE 1609.2 and ETSI TS 103 097 messages.

use std::sync::Mutex;

use wayseal::Message;
use wayseal_verify::{Judged, Record, Setup, Style};

use crate::error::{Result, invalid};
use crate::{lock, on_own_stack, time};

/// What became of one message.
#[derive(uniffi::Record)]
pub(crate) struct Outcome {
    /// `valid`, or what is wrong.
    verdict: String,
    /// Why it is not valid.
    reason: Option<String>,
    /// The checks that were left out, such as `region_unchecked`.
    warnings: Vec<String>,
    /// The signed data. Only a valid message has it.
    payload: Option<Vec<u8>>,
    /// The command line's row, with the signer and what the payload says. Unless the message is
    /// valid, those are only claims.
    json: String,
}

impl Outcome {
    fn of(record: &Record) -> Result<Self> {
        let row = Record::format(Style::Jsonl, false).render(std::slice::from_ref(record))?;
        let verified = record.report.as_ref().ok().map(|it| it.verified());
        Ok(Self {
            verdict: record.verdict().to_string(),
            reason: record.reason().map(|it| it.to_string()),
            warnings: Judged::warnings(record).map(|it| it.name().into()).collect(),
            payload: verified.and_then(|it| it.ok()?.payload().data().map(<[u8]>::to_vec)),
            json: String::from_utf8_lossy(&row).trim_end().into(),
        })
    }
}

/// Remembers senders, and the messages that it has accepted. Threads that share one take turns.
#[derive(uniffi::Object)]
pub(crate) struct Receiver(Mutex<Box<wayseal::Receiver<'static>>>);

impl Receiver {
    fn with<T: Send>(
        &self,
        work: impl FnOnce(&mut wayseal::Receiver) -> Result<T> + Send,
    ) -> Result<T> {
        on_own_stack(|| work(&mut **lock(&self.0)?))
    }
}

#[uniffi::export]
impl Receiver {
    /// It trusts nobody yet. Its stores grow to `memoryMib` at most.
    #[uniffi::constructor(default(memory_mib = 64))]
    fn new(memory_mib: i32) -> Result<Self> {
        if !(1..=2047).contains(&memory_mib) {
            return Err(invalid("the memory is from 1 to 2047 MiB"));
        }
        on_own_stack(|| {
            let mut setup = Setup::default();
            setup.memory_bytes = (memory_mib as usize) << 20;
            Ok(Self(Mutex::new(Box::new(setup.receiver(&drop).map_err(invalid)?))))
        })
    }

    /// Trusts a root certificate, in COER.
    fn add_anchor(&self, certificate: Vec<u8>) -> Result<()> {
        self.with(|it| it.add_anchor(&certificate).map(drop).map_err(invalid))
    }

    /// Adds an intermediate certificate, which counts only under an anchor.
    fn add_certificate(&self, certificate: Vec<u8>) -> Result<()> {
        self.with(|it| it.add_certificate(&certificate).map(drop).map_err(invalid))
    }

    /// Applies a signed revocation list.
    fn add_crl(&self, crl: Vec<u8>) -> Result<()> {
        self.with(|it| it.add_crl(&crl).map_err(invalid))
    }

    /// Judges one SPDU. Give `wsmpPsid` if it came in a WSMP frame.
    #[uniffi::method(default(wsmp_psid = None, now_millis = None))]
    fn verify(
        &self,
        spdu: Vec<u8>,
        wsmp_psid: Option<i32>,
        now_millis: Option<i64>,
    ) -> Result<Outcome> {
        self.verify_many(vec![spdu], wsmp_psid, now_millis)?
            .pop()
            .ok_or_else(|| invalid("no outcome"))
    }

    /// The outcomes that `verify` would give one by one, but sooner.
    #[uniffi::method(default(wsmp_psid = None, now_millis = None))]
    fn verify_many(
        &self,
        spdus: Vec<Vec<u8>>,
        wsmp_psid: Option<i32>,
        now_millis: Option<i64>,
    ) -> Result<Vec<Outcome>> {
        let wsmp_psid =
            wsmp_psid.map(u32::try_from).transpose().or(Err(invalid("a PSID is not negative")))?;
        self.with(|receiver| {
            let now = Some(time(now_millis)?);
            let mut messages: Vec<_> = spdus.iter().map(|spdu| Message::new(spdu, now)).collect();
            messages.iter_mut().for_each(|it| it.wsmp_psid = wsmp_psid);
            let mut numbered = (1..).zip(&messages);
            let mut outcomes = Vec::new();
            receiver.verify_many(&messages, |report| {
                let record = numbered.next().map(|(item, it)| Record::of_message(item, it, report));
                outcomes.extend(record.as_ref().map(Outcome::of));
            });
            outcomes.into_iter().collect()
        })
    }
}
