//! What senders and verifiers must remember across restarts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use rusqlite::Connection;
use sha2::{Digest, Sha256};
use wayseal_pairing::can::Stream;
use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::group::{Group, Pin};
use wayseal_pairing::plate::{VehicleKey, Warning};
use wayseal_pairing::ring::VehicleMemory;
use wayseal_pairing::update::{Image, Manifest, Update};
use wayseal_pairing::{Curve, Decode, Encode, ReplayCache};
use zeroize::Zeroizing;

use crate::{Error, Result};
use wayseal_store::database::{self, Format};

const REMEMBERED_WARNINGS: u32 = 4096;
/// Starts the name of a record that says which key a file belongs to.
const OWNER: &str = "owner:";

pub(crate) const FORMAT: Format = Format {
    summary: ("state", &["records"]),
    name: "a Wayseal state file",
    application_id: *b"WSST",
    schema: "CREATE TABLE records (name BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;",
    migrations: &[],
};

/// Which end of a CAN stream a counter belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The last one used.
    Sender = 1,
    /// The last one accepted.
    Receiver = 2,
}

/// A software update, and the device that it is offered to.
#[derive(Clone, Copy, Debug)]
pub struct UpdateOffer<'a> {
    /// The content of the image's `.sig` file.
    pub signature: &'a [u8],
    /// The kind of device.
    pub target: &'a str,
    /// Its present version, or 0 if the caller does not know it.
    pub installed: u64,
    /// The present time.
    pub now: u64,
}

/// CAN counters, a pinned group, or any other value. Each change is on disk before it is returned.
pub struct State(Connection);

/// Lets a caller's error take a store's, by way of this crate's.
struct Failure<E>(E);

impl<E: From<Error>> From<wayseal_store::Error> for Failure<E> {
    fn from(error: wayseal_store::Error) -> Self {
        Self(Error::from(error).into())
    }
}

/// A transaction whose work fails with the caller's own error.
pub(crate) fn atomically<T, E: From<Error>>(
    db: &Connection,
    work: impl FnOnce() -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    database::transaction(db, || work().map_err(Failure)).map_err(|Failure(error)| error)
}

fn fingerprint(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

/// Links are followed, so that one key has one state.
fn path_beside(key_path: &Path, key_file: &[u8]) -> Result<PathBuf> {
    let is_can_key = file::identify(key_file)?.0 == FileKind::BlsSecretKey;
    Ok(fs_err::canonicalize(key_path)?.with_added_extension(if is_can_key {
        "counters"
    } else {
        "state"
    }))
}

impl State {
    /// The state of the key file at `key_path`, in `KEY.counters` for a CAN key and else in
    /// `KEY.state`. It is created only for a key that has never been used.
    pub fn beside(key_path: &Path, key_file: &[u8], is_unused: bool) -> Result<Self> {
        let path = path_beside(key_path, key_file)?;
        if !is_unused && !path.exists() {
            return Err(Error::NoState(path));
        }
        let state = Self::open(Some(&path))?;
        let owner = format!("{OWNER}{}", fingerprint(key_file));
        let sql = "SELECT name FROM records WHERE substr(name, 1, length(?1)) = ?1";
        let owners: Vec<(Vec<u8>,)> = database::rows(&state.0, sql, [OWNER.as_bytes()])?;
        if !owners.iter().any(|(name,)| name == owner.as_bytes()) {
            // A file that names no key is from a release that wrote none.
            if !is_unused && !owners.is_empty() {
                return Err(Error::NoState(path));
            }
            state.put(owner.as_bytes(), &0u8)?;
        }
        Ok(state)
    }

    /// Gives a key that was just written to `key_path` the state without which it does not sign.
    pub fn start<C: Curve, T: Stored<C>>(key_path: &Path, key: &T) -> Result<()> {
        if key_path.is_file() {
            Self::beside(key_path, &key.to_file(), true)?;
        }
        Ok(())
    }

    /// The file `path`, or else the user's own for this purpose and subject.
    fn chosen_or_users(path: Option<&Path>, purpose: &str, subject: &[u8]) -> Result<Self> {
        if path.is_some() {
            return Self::open(path);
        }
        let folders = etcetera::choose_base_strategy().or(Err(Error::Invalid(
            "there is no home folder for the state; name a file for it".into(),
        )))?;
        let folder = folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("wayseal");
        Self::open(Some(&folder.join(format!("{purpose}-{}.state", fingerprint(subject)))))
    }

    /// For a group's updates: the file `path`, or else one for its issuer in the user's state folder.
    pub fn for_updates<C: Curve>(path: Option<&Path>, group: &Group<C>) -> Result<Self> {
        Self::chosen_or_users(path, "updates", &group.pin().issuer)
    }

    /// For a vehicle's warnings: the file `path`, or else one for its authority and plate in the
    /// user's state folder.
    pub fn for_warnings<C: Curve>(path: Option<&Path>, key: &VehicleKey<C>) -> Result<Self> {
        Self::chosen_or_users(path, "warnings", &key.public_name())
    }

    /// Opens a file, or creates it. Without a path, the state lasts as long as this value.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let created = path.filter(|path| path.exists()).map_or_else(
            || FORMAT.create(path, false, |_| Ok(())),
            |path| Err(wayseal_store::Error::Exists(path.into())),
        );
        match created {
            Err(wayseal_store::Error::Exists(path)) => Ok(Self(FORMAT.open(&path)?)),
            other => Ok(Self(other?)),
        }
    }

    fn get<T: Decode>(&self, name: &[u8]) -> Result<Option<T>> {
        let rows: Vec<(Vec<u8>,)> =
            database::rows(&self.0, "SELECT value FROM records WHERE name = ?", [name])?;
        let value = rows.into_iter().next().map(|(value,)| T::from_bytes(&Zeroizing::new(value)));
        // Not the scheme's own error, which would pass for a verdict on the input.
        value.transpose().map_err(|error| Error::Invalid(format!("the state is damaged: {error}")))
    }

    fn put(&self, name: &[u8], value: &impl Encode) -> Result<()> {
        Ok(database::execute(
            &self.0,
            "REPLACE INTO records VALUES (?, ?)",
            [name, &Zeroizing::new(value.to_bytes())],
        )?)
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
        database::transaction(&self.0, || {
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

    /// Keeps the changes that `work` makes only if it succeeds. Write the output inside it, so that
    /// a failed write moves nothing.
    pub fn atomically<T, E: From<Error>>(
        &self,
        work: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        atomically(&self.0, work)
    }

    /// Lets `work` change a value, which is kept unless `work` fails.
    pub fn with<V: Encode + Decode, T, E: From<Error>>(
        &self,
        name: &str,
        first: V,
        work: impl FnOnce(&mut V) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.atomically(|| {
            let stored: Option<V> = self.get(name.as_bytes())?;
            let before = stored.as_ref().map(|value| Zeroizing::new(value.to_bytes()));
            let mut value = stored.unwrap_or(first);
            let result = work(&mut value)?;
            if before != Some(Zeroizing::new(value.to_bytes())) {
                self.put(name.as_bytes(), &value)?;
            }
            Ok(result)
        })
    }

    /// Lets `work` change what a vehicle of the ring scheme remembers.
    pub fn with_vehicle<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&mut VehicleMemory) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.with("vehicle", VehicleMemory::default(), work)
    }

    /// Pins a group at first sight. After that it refuses another issuer and an older epoch.
    fn pin(&self, group: Pin) -> Result<()> {
        self.with("pin", group, |pinned| {
            pinned.admits(group)?;
            *pinned = group;
            Ok(())
        })
    }

    /// Verifies the content of a `.sig` file for `target`, and gives the update's manifest.
    ///
    /// `image` is called only if the manifest passes. The version counts as installed once `deliver`
    /// succeeds.
    pub fn receive_update<C: Curve, E: From<Error>>(
        &self,
        group: &Group<C>,
        offer: &UpdateOffer,
        image: impl FnOnce() -> std::result::Result<Image, E>,
        deliver: impl FnOnce(&Manifest) -> std::result::Result<(), E>,
    ) -> std::result::Result<Manifest, E> {
        let UpdateOffer { signature, target, installed, now } = *offer;
        // A newer epoch is worth remembering, whatever becomes of this update.
        self.pin(group.pin())?;
        let update = Update::from_file(signature).map_err(Error::from)?;
        self.with_version(group.pin(), target, installed, |lowest| {
            let approved = update.verify(group, target, lowest, now).map_err(Error::from)?;
            let manifest = approved.check_image(image()?).map_err(Error::from)?;
            deliver(manifest).map(|()| manifest.clone())
        })
    }

    /// Gives `verify` the lowest version that is no rollback, and remembers the version of the
    /// manifest that it accepts. `installed` is 0 if the caller does not know it.
    ///
    /// A version from an epoch that has ended gives way to `installed`. Otherwise a supplier that is
    /// since revoked could have blocked the target for good.
    fn with_version<E: From<Error>>(
        &self,
        group: Pin,
        target: &str,
        installed: u64,
        verify: impl FnOnce(u64) -> std::result::Result<Manifest, E>,
    ) -> std::result::Result<Manifest, E> {
        self.with(&format!("epoch:{target}"), 0u32, |epoch| {
            self.with(&format!("version:{target}"), 0u64, |highest| {
                let gives_way = installed > 0 && *epoch < group.epoch;
                let manifest = verify(if gives_way { installed } else { installed.max(*highest) })?;
                *epoch = group.epoch;
                *highest = manifest.version;
                Ok(manifest)
            })
        })
    }

    /// Checks a warning against those accepted before. It counts as received once `deliver` succeeds.
    pub fn receive_warning<C: Curve, T, E: From<Error> + From<wayseal_pairing::Error>>(
        &self,
        key: &VehicleKey<C>,
        warning: &[u8],
        now: u64,
        deliver: impl FnOnce(Warning) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let none = ReplayCache::new(REMEMBERED_WARNINGS);
        self.with("seen", none, |seen| deliver(key.receive(warning, now, seen)?))
    }
}
