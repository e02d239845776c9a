//! One end of a channel between two plates, in a file of its own.

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal_pairing::plate::{Call, Channel, Plate, VehicleKey};
use wayseal_pairing::{Curve, Decode, Encode};
use wayseal_store::database::{self, Format};
use zeroize::Zeroizing;

use crate::state::atomically;
use crate::{Error, Result};

pub(crate) const FORMAT: Format = Format {
    summary: ("plate_channel", &["calls", "channels"]),
    name: "a plate channel",
    application_id: *b"WSCH",
    schema: "
        CREATE TABLE calls (curve TEXT NOT NULL, call BLOB NOT NULL);
        CREATE TABLE channels (channel BLOB NOT NULL);",
    migrations: &[],
};

/// A call that waits for its answer, or an open channel with its counters. **A copy of the file
/// that is used too repeats nonces.**
pub struct ChannelFile(Connection);

impl ChannelFile {
    /// Stores a call. Only `force` replaces a file.
    pub fn of_call<C: Curve>(path: &Path, call: &Call<C>, force: bool) -> Result<Self> {
        let call = Zeroizing::new(call.to_bytes());
        let values = params![C::ID.to_string(), *call];
        let fill = |db: &_| database::execute(db, "INSERT INTO calls VALUES (?, ?)", values);
        Self::erasing(FORMAT.create(Some(path), force, fill)?)
    }

    /// Stores the channel of the vehicle that answered. Only `force` replaces a file.
    pub fn of_channel(path: &Path, channel: &Channel, force: bool) -> Result<Self> {
        Self::erasing(FORMAT.create(Some(path), force, |db| store(db, channel))?)
    }

    /// Opens a file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::erasing(FORMAT.open(path)?)
    }

    /// The call's secret must not outlive it in a free page.
    fn erasing(db: Connection) -> Result<Self> {
        db.pragma_update(None, "secure_delete", true)?;
        Ok(Self(db))
    }

    /// Turns the call into a channel, once, and gives the peer. A wrong answer leaves it waiting.
    pub fn finish<C: Curve>(&self, key: &VehicleKey<C>, answer: &[u8], now: u64) -> Result<Plate> {
        database::transaction(&self.0, || {
            let calls: Vec<(String, Vec<u8>)> =
                database::rows(&self.0, "DELETE FROM calls RETURNING curve, call", [])?;
            let (curve, call) = calls
                .into_iter()
                .next()
                .ok_or(Error::Invalid("the channel is open already".into()))?;
            let call = Zeroizing::new(call);
            if curve != C::ID.to_string() {
                return Err(Error::Invalid(format!("the call was made with a key on {curve}")));
            }
            let channel = stored::<Call<C>>(&call)?.finish(key, answer, now)?;
            store(&self.0, &channel)?;
            Ok(channel.peer().clone())
        })
    }

    fn channel(&self) -> Result<Channel> {
        let rows: Vec<(Vec<u8>,)> = database::rows(&self.0, "SELECT channel FROM channels", [])?;
        let waiting = || Error::Invalid("the call has not been finished with its answer".into());
        let (channel,) = rows.into_iter().next().ok_or_else(waiting)?;
        stored(&Zeroizing::new(channel))
    }

    /// The next record. Its counter is on disk first, so a kill skips one and never repeats it.
    pub fn seal(&self, payload: &[u8]) -> Result<Vec<u8>> {
        database::transaction(&self.0, || {
            let mut channel = self.channel()?;
            let record = channel.seal(payload)?;
            store(&self.0, &channel)?;
            Ok(record)
        })
    }

    /// Hands `deliver` the peer and a record's payload. It counts as received once that succeeds.
    pub fn open<T, E: From<Error>>(
        &self,
        record: &[u8],
        deliver: impl FnOnce(&Plate, &[u8]) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        atomically(&self.0, || {
            let mut channel = self.channel()?;
            let payload = channel.open(record).map_err(Error::from)?;
            store(&self.0, &channel).map_err(Error::from)?;
            deliver(channel.peer(), &payload)
        })
    }
}

fn store(db: &Connection, channel: &Channel) -> std::result::Result<(), wayseal_store::Error> {
    let channel = Zeroizing::new(channel.to_bytes());
    database::execute(db, "REPLACE INTO channels (rowid, channel) VALUES (1, ?)", [&*channel])
}

/// The scheme's own error would pass for a verdict on the input.
fn stored<T: Decode>(bytes: &[u8]) -> Result<T> {
    T::from_bytes(bytes).map_err(|error| Error::Invalid(format!("the channel is damaged: {error}")))
}
