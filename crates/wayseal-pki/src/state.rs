//! What senders and verifiers must remember across restarts.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;
use wayseal_pairing::can::Stream;
use wayseal_pairing::group::Pin;
use wayseal_pairing::{Decode, Encode};
use zeroize::Zeroizing;

use crate::store::{self, Format};
use crate::{Error, Result};

pub(crate) const FORMAT: Format = Format {
    summary: ("state", &["records"]),
    name: "a Wayseal state file",
    application_id: *b"WSST",
    schema: "CREATE TABLE records (name BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;",
};

/// Which end of a CAN stream a counter belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The last one used.
    Sender = 1,
    /// The last one accepted.
    Receiver = 2,
}

/// CAN counters, a pinned group, or any other value. Each change is on disk before it is returned.
pub struct State(Connection);

impl State {
    /// Opens a file, or creates it. Without a path, the state lasts as long as this value.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let created = path.filter(|path| path.exists()).map_or_else(
            || FORMAT.create(path, false, |_| Ok(())),
            |path| Err(Error::Exists(path.into())),
        );
        match created {
            Err(Error::Exists(path)) => FORMAT.open(&path).map(Self),
            other => other.map(Self),
        }
    }

    fn get<T: Decode>(&self, name: &[u8]) -> Result<Option<T>> {
        let rows: Vec<(Vec<u8>,)> =
            store::rows(&self.0, "SELECT value FROM records WHERE name = ?", [name])?;
        Ok(rows
            .into_iter()
            .next()
            .map(|(value,)| T::from_bytes(&Zeroizing::new(value)))
            .transpose()?)
    }

    fn put(&self, name: &[u8], value: &impl Encode) -> Result<()> {
        store::execute(
            &self.0,
            "REPLACE INTO records VALUES (?, ?)",
            [name, &Zeroizing::new(value.to_bytes())],
        )
    }

    /// Lets `work` raise the counters of some streams, each given with its encoded public key. A
    /// new stream's counter is 0.
    pub fn with_counters<'a, T>(
        &self,
        side: Side,
        streams: impl IntoIterator<Item = (Stream<'a>, &'a [u8])>,
        work: impl FnOnce(&mut BTreeMap<Stream<'a>, u64>) -> T,
    ) -> Result<T> {
        let name = |(stream, key): (Stream<'a>, &[u8])| {
            (
                stream,
                [
                    &[side as u8, key.len() as u8],
                    key,
                    &stream.id.to_be_bytes(),
                    stream.bus.as_bytes(),
                ]
                .concat(),
            )
        };
        let names: BTreeMap<_, _> = streams.into_iter().map(name).collect();
        store::transaction(&self.0, || {
            let stored =
                names.iter().map(|(&stream, name)| Ok((stream, self.get(name)?.unwrap_or(0u64))));
            let before: BTreeMap<_, _> = stored.collect::<Result<_>>()?;
            let mut after = before.clone();
            let result = work(&mut after);
            for (stream, name) in &names {
                after
                    .get(stream)
                    .filter(|&&counter| counter > before[stream])
                    .map_or(Ok(()), |it| self.put(name, it))?;
            }
            Ok(result)
        })
    }

    /// Pins a group at first sight. After that it refuses another issuer and an older epoch.
    pub fn pin(&self, group: Pin) -> Result<()> {
        store::transaction(&self.0, || {
            self.get::<Pin>(b"pin")?.map_or(Ok(()), |pinned| pinned.admits(group))?;
            self.put(b"pin", &group)
        })
    }

    /// Lets `work` change a value, such as a replay cache. It is kept whatever `work` returns.
    pub fn with<V: Encode + Decode, T>(
        &self,
        name: &str,
        first: V,
        work: impl FnOnce(&mut V) -> T,
    ) -> Result<T> {
        store::transaction(&self.0, || {
            let mut value = self.get(name.as_bytes())?.unwrap_or(first);
            let result = work(&mut value);
            self.put(name.as_bytes(), &value).map(|()| result)
        })
    }
}
