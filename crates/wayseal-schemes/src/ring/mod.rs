//! The ring scheme: its two authorities, and a verifier for captures.
//!
//! The authorities' folders share no file, and each records its traces.

pub(crate) mod lea;
mod record;
pub(crate) mod trc;
mod verifier;

use std::path::{Path, PathBuf};

pub use lea::LeaStore;
pub use record::RingRecord;
use rusqlite::Connection;
pub use trc::TrcStore;
pub use verifier::Verifier;
use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::ring::Parameters;
use wayseal_pairing::{Curve, CurveId, Decode, EpochLength, Name};
use wayseal_verify::{Column, RowFormat, Style, Value, fields, text};
use zeroize::Zeroizing;

use crate::files::save;
use crate::{Error, Result, Rng};
use wayseal_store::database;

/// A trace that an authority took part in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// When.
    pub time: u64,
    /// The whole message.
    pub message: Vec<u8>,
    /// `released a share`, `found nobody`, or `named` and the vehicle.
    pub outcome: String,
}

fields! {
    Trace, |trace| {
        time: Value::Text(&text::utc(trace.time)),
        outcome: Value::Text(&trace.outcome),
        message: Value::Hex(&trace.message),
    }
}

impl Trace {
    /// How to write traces as rows. A table leaves the messages out.
    pub fn format(style: Style) -> RowFormat {
        RowFormat::new(style, [Column::new("time", 27), Column::new("outcome", 0)])
    }
}

/// The name of the revocation list beside a file of parameters.
pub const LIST_FILE: &str = "prl.bin";

/// The revocation list that lies beside a file of parameters, if there is one.
pub fn list_beside(parameters: &Path) -> Option<PathBuf> {
    Some(parameters.with_file_name(LIST_FILE)).filter(|path| path.exists())
}

const RELEASED: &str = "released a share";

/// Founds both authorities on one machine, in `trc` and `lea` of `folder`, and writes `ring.pub`
/// and the first `prl.bin`.
pub fn found_both<C: Curve>(
    folder: &Path,
    name: &Name,
    epoch: EpochLength,
    now: u64,
    force: bool,
    rng: Rng,
) -> Result<TrcStore<C>> {
    let lea_store = folder.join("lea").join(lea::FILE);
    if lea_store.exists() && !force {
        return Err(wayseal_store::Error::Exists(lea_store).into());
    }
    let offer = TrcStore::create(&folder.join("trc"), name, epoch, force, rng)?;
    let lea = LeaStore::create(&folder.join("lea"), &offer, force, rng)?;
    let trc = TrcStore::accept(&folder.join("trc"), lea.parameters())?;
    save(&folder.join("ring.pub"), trc.parameters(), true)?;
    trc.publish(now)?;
    Ok(trc)
}

/// Opens whichever authority's store is in `folder`.
fn open_either(folder: &Path) -> Result<Connection> {
    if folder.join(lea::FILE).exists() {
        Ok(lea::FORMAT.open(&folder.join(lea::FILE))?)
    } else {
        Ok(trc::FORMAT.open(&folder.join(trc::FILE))?)
    }
}

/// The curve of the authority in `folder`.
pub fn curve_of(folder: &Path) -> Result<CurveId> {
    let (public,): (Vec<u8>,) =
        database::row(&open_either(folder)?, "SELECT public FROM authority", [])?;
    Ok(file::identify(&public)?.1)
}

/// The traces of the authority in `folder`, from the first.
pub fn traces(folder: &Path) -> Result<Vec<Trace>> {
    let rows = database::rows(
        &open_either(folder)?,
        "SELECT time, message, outcome FROM traces ORDER BY rowid",
        [],
    )?;
    Ok(rows
        .into_iter()
        .map(|(time, message, outcome): (i64, _, _)| Trace { time: time as u64, message, outcome })
        .collect())
}

/// The record takes the system's time, which no caller can choose.
fn record_trace(db: &Connection, message: &[u8], outcome: &str) -> Result<()> {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    Ok(database::execute(
        db,
        "INSERT INTO traces VALUES (?, ?, ?)",
        rusqlite::params![now as i64, message, outcome],
    )?)
}

/// An authority's keys, and the file of the parameters, or until then of its offer.
fn load<K: Decode>(db: &Connection) -> Result<(K, Vec<u8>)> {
    let (keys, public): (Vec<u8>, _) = database::row(db, "SELECT keys, public FROM authority", [])?;
    Ok((K::from_bytes(&Zeroizing::new(keys))?, public))
}

fn load_complete<C: Curve, K: Decode>(db: &Connection) -> Result<(K, Parameters<C>)> {
    let (keys, public) = load(db)?;
    if file::identify(&public)?.0 == FileKind::RingOffer {
        return Err(Error::Invalid(
            "the regulation centre has not yet accepted the parameters".into(),
        ));
    }
    Ok((keys, Parameters::from_file(&public)?))
}
