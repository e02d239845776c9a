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
use pyo3::types::{IntoPyDict, PyString, PyTuple};
use wayseal::{Claims, Message, Report, SignatureStatus, Time, Verdict, Warning, Warnings};
use wayseal_capture::{Clock, Error, Reader, Row, Setup, Verifier, files};

use crate::error::{Result, invalid, rejected};
use crate::with;

/// A row that owns its text, so that it can be made without the GIL.
struct Owned {
    item: u64,
    verdict: Verdict,
    signature: SignatureStatus,
    signer: Option<String>,
    psid: Option<u32>,
    ssp: Option<String>,
    time: Option<String>,
    location: Option<(f64, f64)>,
    reason: Option<String>,
    warnings: Warnings,
    payload: Option<String>,
}

impl Owned {
    fn new(
        item: u64,
        verdict: Verdict,
        reason: Option<String>,
        report: Option<&Report>,
        with_payload: bool,
    ) -> Self {
        let claims: Option<&Claims> = report.and_then(Report::claims);
        Self {
            item,
            verdict,
            signature: report.map_or(SignatureStatus::Unchecked, Report::signature),
            signer: claims.and_then(|it| Some(hex::encode(it.signer?.0))),
            psid: claims.map(|it| it.psid),
            ssp: claims.and_then(|it| Some(hex::encode(it.ssp()?.bytes()))),
            time: claims.and_then(|it| Some(it.time?.to_string())),
            location: claims.and_then(|it| it.location?.position.degrees()),
            reason,
            warnings: report.map(Report::warnings).unwrap_or_default(),
            payload: claims
                .filter(|_| with_payload)
                .and_then(|it| it.payload.data())
                .map(hex::encode),
        }
    }
}

/// In the order of the fields of `wayseal.Row`.
fn tuples<'py>(
    py: Python<'py>,
    rows: Vec<Owned>,
    file: Option<&str>,
) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    let (file, mut names) =
        (file.map(|it| PyString::new(py, it)), Vec::<(&str, Bound<PyString>)>::new());
    let mut shared = |name: &'static str| {
        let known = names.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            names.push((name, PyString::intern(py, name)));
            names.len() - 1
        });
        names[known].1.clone()
    };
    let tuple = |row: Owned| {
        let location = row
            .location
            .map(|(north, east)| [("latitude", north), ("longitude", east)].into_py_dict(py))
            .transpose()?;
        let warnings: Vec<_> = row.warnings.iter().map(Warning::name).collect();
        let (verdict, signature) = (shared(row.verdict.name()), shared(row.signature.name()));
        (
            row.item,
            verdict,
            signature,
            &file,
            row.signer,
            row.psid,
            row.ssp,
            row.time,
            location,
            row.reason,
            warnings,
            row.payload,
        )
            .into_pyobject(py)
    };
    rows.into_iter().map(tuple).collect()
}

fn exception(error: Error, file: &str) -> crate::error::Error {
    match error {
        Error::Io(error) => io::Error::new(error.kind(), format!("{file}{error}")).into(),
        other => invalid(format!("{file}{other}")),
    }
}

/// The paths of `trust`, `certs` and `crl`, the policy, and the memory in MiB.
type Paths = (Vec<PathBuf>, Vec<PathBuf>, Vec<PathBuf>, Option<PathBuf>, u32);

fn load(py: Python, paths: Paths) -> Result<wayseal::Receiver<'static>> {
    let (receiver, notes) = py.detach(|| {
        let (mut setup, notes) = (Setup::default(), RefCell::new(Vec::new()));
        let memory;
        (setup.trust, setup.certs, setup.crl, setup.policy, memory) = paths;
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
    receiver.map_err(|error| exception(error, ""))
}

/// A file's rows, some at a time. Another thread verifies ahead, and ends when this is dropped.
#[pyclass(frozen)]
pub(crate) struct Blocks {
    file: String,
    blocks: Mutex<mpsc::Receiver<std::result::Result<Vec<Owned>, Error>>>,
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
        let reader = py.detach(|| files::open(&path).map_err(Error::Io).and_then(Reader::new));
        let mut reader = reader.map_err(|error| exception(error, &format!("{file}: ")))?;
        // A pool of its own, because the global one does not survive a fork.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)?;
        verifier.set_parallel(pool.current_num_threads() > 1);
        let (sender, blocks) = mpsc::sync_channel(2);
        let own = move |row: &Row| {
            Owned::new(
                row.item,
                row.verdict(),
                row.reason().map(|it| it.to_string()),
                row.report.as_ref().ok(),
                with_payload,
            )
        };
        pool.spawn(move || {
            use rayon::prelude::*;
            let send = |rows: &[Row]| {
                sender.send(Ok(rows.par_iter().with_min_len(128).map(own).collect()))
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
                Ok(Ok(rows)) => return Ok(Some(tuples(py, rows, Some(&self.file))?)),
                Ok(Err(error)) => return Err(exception(error, &format!("{}: ", self.file))),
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
            let (now, mut rows) = (crate::time(now)?, Vec::new());
            receiver.verify_many(
                &spdus.iter().map(|spdu| message(spdu, wsmp_psid, now)).collect::<Vec<_>>(),
                |report| {
                    let reason = report.verified().err().map(|it| it.to_string());
                    rows.push(Owned::new(
                        rows.len() as u64 + 1,
                        report.verdict(),
                        reason,
                        Some(&report),
                        true,
                    ));
                },
            );
            Ok(rows)
        })?;
        Ok(tuples(py, rows, None)?)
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
                report.verified().map_err(|reason| rejected(reason.verdict().name(), reason))?;
            verified.payload().data().map(<[u8]>::to_vec).ok_or_else(|| {
                let reason = "it signs a hash or another SPDU, and has no data of its own";
                rejected(Verdict::Unsupported.name(), reason)
            })
        })
    }
}

fn message(spdu: &[u8], wsmp_psid: Option<u32>, now: Time) -> Message<'_> {
    let mut message = Message::new(spdu, Some(now));
    message.wsmp_psid = wsmp_psid;
    message
}
