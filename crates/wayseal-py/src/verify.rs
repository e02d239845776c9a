//! Rows from files, and the receiver.

use std::cell::RefCell;
use std::ffi::CString;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;
use wayseal::{Message, Time, Verdict};
use wayseal_capture::{Reader, files};
use wayseal_verify::{Clock, Error, Record, Setup, Verifier};

use crate::error::{Result, invalid, rejected};
use crate::rows::Rows;
use crate::with;

const ROWS_PER_TASK: usize = 128;

fn exception(error: impl Into<Error>, file: &str) -> crate::error::Error {
    match error.into() {
        Error::Input(wayseal_capture::Error::Io(error)) => {
            io::Error::new(error.kind(), format!("{file}: {error}")).into()
        }
        other => invalid(format!("{file}: {other}")),
    }
}

/// The paths of `trust`, `certs` and `crl`, the policy, and the memory in MiB.
type Paths = (Vec<PathBuf>, Vec<PathBuf>, Vec<PathBuf>, Option<PathBuf>, u32);

fn load(py: Python, paths: Paths) -> Result<wayseal::Receiver<'static>> {
    let (receiver, notes) = py.detach(|| {
        let mut setup = Setup::default();
        let notes = RefCell::new(Vec::new());
        let (trust, certs, crl, policy, memory) = paths;
        setup.trust = trust;
        setup.certs = certs;
        setup.crl = crl;
        setup.policy = policy;
        setup.memory_bytes = (memory as usize).saturating_mul(1 << 20);
        (setup.receiver(&|note| notes.borrow_mut().push(note)), notes.take())
    });
    for note in notes {
        PyErr::warn(
            py,
            &py.get_type::<PyUserWarning>(),
            &CString::new(note).unwrap_or_default(),
            2,
        )?;
    }
    Ok(receiver?)
}

/// A file's rows, some at a time. Another thread verifies ahead, and ends when this is dropped.
#[pyclass(frozen)]
pub(crate) struct Blocks {
    file: String,
    blocks: Mutex<mpsc::Receiver<std::result::Result<Vec<Rows>, Error>>>,
}

#[pymethods]
impl Blocks {
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        paths: Paths,
        now: Option<f64>,
        clock: &str,
        with_payload: bool,
        threads: usize,
    ) -> Result<Self> {
        let file = path.to_string_lossy().into_owned();
        let clock = match now {
            Some(_) => Clock::Fixed(crate::time(now)?),
            None if clock == "now" => Clock::System,
            None if clock == "message" => Clock::Message,
            None => Clock::Capture,
        };
        let mut verifier = Verifier::new(load(py, paths)?, clock);
        let reader = py.detach(|| Reader::new(files::open(&path)?));
        let mut reader = reader.map_err(|error| exception(error, &file))?.named(&file);
        // A pool of its own, because the global one does not survive a fork.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)?;
        verifier.set_parallel(pool.current_num_threads() > 1);
        let (sender, blocks) = mpsc::sync_channel(2);
        let own = move |records: &[Record]| {
            let mut rows = Rows::default();
            records.iter().for_each(|record| rows.push(record, with_payload));
            rows
        };
        pool.spawn(move || {
            let send = |records: &[Record]| {
                sender.send(Ok(records.par_chunks(ROWS_PER_TASK).map(own).collect()))
            };
            let ending = verifier
                .verify(&mut reader, |rows| send(rows).or(Err(io::ErrorKind::BrokenPipe.into())));
            // If the rows are no longer wanted, neither is the error.
            let _ = ending.map_err(|error| sender.send(Err(error)));
        });
        Ok(Self { file, blocks: Mutex::new(blocks) })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> Result<Option<Vec<Bound<'py, PyTuple>>>> {
        loop {
            let wait = || {
                self.blocks.lock().map_or(Err(RecvTimeoutError::Disconnected), |it| {
                    it.recv_timeout(Duration::from_millis(100))
                })
            };
            match py.detach(wait) {
                Ok(Ok(parts)) => {
                    let parts =
                        parts.iter().map(|rows| rows.tuples(py)).collect::<PyResult<Vec<_>>>()?;
                    return Ok(Some(parts.into_iter().flatten().collect()));
                }
                Ok(Err(error)) => return Err(exception(error, &self.file)),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }
}

#[pyclass(frozen)]
pub(crate) struct Receiver(Box<Mutex<wayseal::Receiver<'static>>>);

#[pymethods]
impl Receiver {
    #[new]
    fn new(py: Python, paths: Paths) -> Result<Self> {
        load(py, paths).map(|receiver| Self(Box::new(Mutex::new(receiver))))
    }

    fn add_anchor(&self, py: Python, certificate: &[u8]) -> Result {
        with(py, &self.0, |it| it.add_anchor(certificate).map(drop).map_err(invalid))
    }

    fn add_certificate(&self, py: Python, certificate: &[u8]) -> Result {
        with(py, &self.0, |it| it.add_certificate(certificate).map(drop).map_err(invalid))
    }

    fn add_crl(&self, py: Python, crl: &[u8]) -> Result {
        with(py, &self.0, |it| it.add_crl(crl).map_err(invalid))
    }

    fn verify_many<'py>(
        &self,
        py: Python<'py>,
        spdus: Vec<Vec<u8>>,
        wsmp_psid: Option<u32>,
        now: Option<f64>,
    ) -> Result<Vec<Bound<'py, PyTuple>>> {
        let rows = with(py, &self.0, |receiver| {
            let now = crate::time(now)?;
            let messages: Vec<_> = spdus.iter().map(|spdu| message(spdu, wsmp_psid, now)).collect();
            let mut numbered = (1..).zip(&messages);
            let mut rows = Rows::default();
            receiver.verify_many(&messages, |report| {
                if let Some((item, message)) = numbered.next() {
                    rows.push(&Record::of_message(item, message, report), true);
                }
            });
            Ok(rows)
        })?;
        Ok(rows.tuples(py)?)
    }

    fn receive(
        &self,
        py: Python,
        spdu: &[u8],
        wsmp_psid: Option<u32>,
        now: Option<f64>,
    ) -> Result<Vec<u8>> {
        with(py, &self.0, |receiver| {
            let report = receiver.verify(message(spdu, wsmp_psid, crate::time(now)?));
            let verified =
                report.verified().map_err(|reason| rejected(reason.verdict(), reason))?;
            verified.payload().data().map(<[u8]>::to_vec).ok_or_else(|| {
                let reason = "it signs a hash or another SPDU, and has no data of its own";
                rejected(Verdict::Unsupported, reason)
            })
        })
    }
}

fn message(spdu: &[u8], wsmp_psid: Option<u32>, now: Time) -> Message<'_> {
    let mut message = Message::new(spdu, Some(now));
    message.wsmp_psid = wsmp_psid;
    message
}
