//! A group manager's folder: `group.db` with its secrets and members, and the public `group.pub`.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::group::linkable::{Grant, JoinRequest};
use wayseal_pairing::group::{Invitation, Manager, Member, Opening, Pin, Record};
use wayseal_pairing::update::Update;
use wayseal_pairing::{Curve, CurveId, Decode, Encode, Name, bls};
use zeroize::Zeroizing;

use crate::{Error, Membership, Result, Rng, Standing, files};
use wayseal_store::database::{self, Format};

pub(crate) const FORMAT: Format = Format {
    summary: ("group_store", &["members", "invitations"]),
    name: "a group's store",
    application_id: *b"WSGR",
    schema: "
        CREATE TABLE manager (keys BLOB NOT NULL, lifetime_seconds INTEGER NOT NULL);
        CREATE TABLE members (name TEXT NOT NULL, record BLOB NOT NULL);
        CREATE INDEX members_by_name ON members (name);
        CREATE TABLE invitations (name TEXT PRIMARY KEY, invitation BLOB NOT NULL);",
    migrations: &[],
};
const FILE: &str = "group.db";

/// A group manager that keeps its members and revocations. Times are microseconds since 1970.
pub struct GroupStore<C: Curve> {
    db: Connection,
    folder: PathBuf,
    curve: PhantomData<C>,
}

fn keys(db: &Connection) -> Result<Zeroizing<Vec<u8>>> {
    Ok(database::row(db, "SELECT keys FROM manager", []).map(|(keys,)| Zeroizing::new(keys))?)
}

/// The curve of the group in `folder`.
pub fn group_curve(folder: &Path) -> Result<CurveId> {
    Ok(file::curve_of(&keys(&FORMAT.open(&folder.join(FILE))?)?, FileKind::GroupManager)?)
}

impl<C: Curve> GroupStore<C> {
    /// Stores a new group. Each `group.pub` will be valid for `lifetime_seconds`; [`Self::publish`]
    /// writes the first.
    pub fn create(
        folder: &Path,
        manager: &Manager<C>,
        lifetime_seconds: u32,
        force: bool,
    ) -> Result<Self> {
        let db = FORMAT.create(Some(&folder.join(FILE)), force, |db| {
            database::execute(
                db,
                "INSERT INTO manager VALUES (?, ?)",
                params![*manager.to_file(), lifetime_seconds],
            )
        })?;
        Ok(Self { db, folder: folder.into(), curve: PhantomData })
    }

    /// Opens the group in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { db: FORMAT.open(&folder.join(FILE))?, folder: folder.into(), curve: PhantomData })
    }

    fn manager(&self) -> Result<Manager<C>> {
        Ok(Manager::from_file(&keys(&self.db)?)?)
    }

    fn records(
        &self,
        condition: &str,
        parameters: impl rusqlite::Params,
    ) -> Result<Vec<Record<C>>> {
        let rows = database::rows(
            &self.db,
            &format!("SELECT record FROM members {condition}"),
            parameters,
        )?;
        rows.into_iter()
            .map(|(record,): (Vec<u8>,)| Ok(Record::from_bytes(&Zeroizing::new(record))?))
            .collect()
    }

    /// Everyone who has joined or is invited, by name.
    pub fn members(&self) -> Result<Vec<Membership>> {
        // Not as a writer, so that a group in a read-only folder can be listed.
        let _snapshot = self.db.unchecked_transaction()?;
        let manager = self.manager()?;
        let invited: Vec<(String,)> = database::rows(&self.db, "SELECT name FROM invitations", [])?;
        // Whether each is invited, and when each of its keys was revoked.
        let mut members: BTreeMap<_, (bool, Vec<_>)> =
            invited.into_iter().map(|(name,)| (name, (true, Vec::new()))).collect();
        for record in self.records("", [])? {
            let (_, keys) = members.entry(record.member().to_string()).or_default();
            keys.push(manager.revoked_from(&record));
        }
        let membership = |(member, (is_invited, keys)): (String, (bool, Vec<Option<u32>>))| {
            let standing = match keys.iter().flatten().max() {
                _ if keys.contains(&None) => Standing::Active,
                Some(&epoch) if !is_invited => Standing::Revoked(epoch),
                _ => Standing::Invited,
            };
            Membership { member, standing, keys: keys.len() as u32 }
        };
        Ok(members.into_iter().map(membership).collect())
    }

    /// Writes `group.pub`, and gives its epoch and its expiry. A new lifetime replaces the old one.
    pub fn publish(&self, now: u64, lifetime_seconds: Option<u32>) -> Result<(Pin, u64)> {
        // As the only writer, so that an older epoch's file cannot land after a newer one's.
        database::transaction(&self.db, || {
            let update = "UPDATE manager SET lifetime_seconds = coalesce(?, lifetime_seconds) RETURNING lifetime_seconds";
            let (lifetime,): (u32,) = database::row(&self.db, update, [lifetime_seconds])?;
            let manager = self.manager()?;
            let expires = now.saturating_add(u64::from(lifetime) * 1_000_000);
            files::save_file(&self.folder.join("group.pub"), &manager.publish(expires), true)?;
            Ok((manager.pin(), expires))
        })
    }

    fn check_new(&self, member: &Name, is_again: bool) -> Result<()> {
        let is_new = is_again || self.records("WHERE name = ?", [member.as_str()])?.is_empty();
        if is_new { Ok(()) } else { Err(Error::AlreadyMember(member.to_string())) }
    }

    fn register(&self, member: &Name, record: &Record<C>) -> Result<()> {
        let record = Zeroizing::new(record.to_bytes());
        Ok(database::execute(
            &self.db,
            "INSERT INTO members VALUES (?, ?)",
            params![member.as_str(), *record],
        )?)
    }

    /// Registers a member, and gives its key. With `is_again`, a name may have several.
    pub fn join(&self, member: &Name, is_again: bool, rng: Rng) -> Result<Member<C>> {
        database::transaction(&self.db, || {
            self.check_new(member, is_again)?;
            let (key, record) = self.manager()?.enrol(member, rng)?;
            self.register(member, &record).map(|()| key)
        })
    }

    /// Opens an invitation, in place of any earlier one to the same name.
    pub fn invite(
        &self,
        member: &Name,
        identity: bls::PublicKey<C>,
        is_again: bool,
        rng: Rng,
    ) -> Result<Invitation<C>> {
        database::transaction(&self.db, || {
            self.check_new(member, is_again)?;
            let invitation = self.manager()?.invite(member, identity, rng)?;
            database::execute(
                &self.db,
                "REPLACE INTO invitations VALUES (?, ?)",
                params![member.as_str(), invitation.to_bytes()],
            )?;
            Ok(invitation)
        })
    }

    /// Registers the member who answers an open invitation, and closes it.
    pub fn admit(&self, request: &JoinRequest<C>, rng: Rng) -> Result<Grant<C>> {
        database::transaction(&self.db, || {
            let invitation = request.invitation();
            if self
                .db
                .execute("DELETE FROM invitations WHERE invitation = ?", [invitation.to_bytes()])?
                == 0
            {
                return Err(Error::NotInvited);
            }
            let (grant, record) = self.manager()?.admit(request, rng)?;
            self.register(&invitation.member, &record).map(|()| grant)
        })
    }

    /// Revokes all of a member's keys, and its invitation. [`Self::publish`] must follow.
    pub fn revoke(&self, member: &Name) -> Result<()> {
        database::transaction(&self.db, || {
            let mut manager = self.manager()?;
            let records = self.records("WHERE name = ?", [member.as_str()])?;
            if self.db.execute("DELETE FROM invitations WHERE name = ?", [member.as_str()])?
                + records.len()
                == 0
            {
                return Err(Error::Unknown(member.to_string()));
            }
            records.iter().try_for_each(|record| manager.revoke(record))?;
            Ok(database::execute(&self.db, "UPDATE manager SET keys = ?", [&*manager.to_file()])?)
        })
    }

    /// Finds who signed an update. See [`Manager::open`].
    pub fn open_update(&self, update: &Update<C>, rng: Rng) -> Result<Opening<C>> {
        let (message, signature) = update.signed();
        Ok(self.manager()?.open(&message, signature, &self.records("", [])?, rng)?)
    }

    /// Whether one key signed both updates.
    pub fn link(&self, updates: [&Update<C>; 2]) -> Result<bool> {
        let [first, second] = updates.map(Update::signed);
        Ok(self.manager()?.link([(&first.0, first.1), (&second.0, second.1)])?)
    }
}
