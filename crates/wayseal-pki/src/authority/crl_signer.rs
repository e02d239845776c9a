//! The CRL signer. It publishes seeds and hashes, and is never told whose they are.

use std::collections::BTreeSet;
use std::time::Duration;

use rusqlite::{Connection, params};
use wayseal::issue::crl::{self, Header, Vehicles};
use wayseal::linkage::LinkageSeed;
use wayseal::wire::Certificate;
use wayseal::{Draft, HashedId8, Time, psid};

use super::linkage::LinkageAuthority;
use super::{Identity, certificate_of};
use crate::kind::PSEUDONYMS_PER_WEEK;
use crate::profile::{HASH_SERIES, LIFETIME, LINKAGE_SERIES, earliest_week_in_use, week_start};
use crate::{Profile, Result, Rng};
use wayseal_store::database;

/// Seconds until the next list is due.
const INTERVAL: u32 = 365 * 24 * 3600;

/// A certificate's HashedId10 and its expiry.
type HashEntry = ([u8; 10], u32);
/// A vehicle's last week and its two seeds.
type VehicleEntry = (u16, [[u8; 16]; 2]);

pub(crate) struct CrlSigner<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) profile: Profile,
}

impl CrlSigner<'_> {
    pub(crate) fn add_vehicle(&self, i: u16, last_i: u16, seeds: [&LinkageSeed; 2]) -> Result<()> {
        Ok(database::execute(
            self.db,
            "INSERT OR IGNORE INTO crl_vehicle VALUES (?, ?, ?, ?)",
            params![i, last_i, seeds[0].value, seeds[1].value],
        )?)
    }

    pub(crate) fn add_certificate(&self, certificate: &Certificate) -> Result<()> {
        let expiry = certificate.validity().end.to_time32().unwrap_or(u32::MAX);
        Ok(database::execute(
            self.db,
            "INSERT OR IGNORE INTO crl_certificate VALUES (?, ?)",
            params![certificate.hash().id10(), expiry],
        )?)
    }

    /// The signed lists, back to back.
    pub(crate) fn current(&self) -> Result<Vec<u8>> {
        Ok(database::row(self.db, "SELECT file FROM crl_current", []).map(|(file,)| file)?)
    }

    /// Signs new lists, dated after the last ones whatever the clock says.
    ///
    /// Each series ends with a full list of all that is revoked and has not expired, so a unit
    /// needs no other. The lists before it serve to judge older captures.
    pub(crate) fn publish(&self, now: Time, rng: Rng) -> Result<()> {
        // In Europe, the root signs its own list.
        let role = if self.profile == Profile::Us { "crl-signer" } else { "root" };
        let identity = Identity::load(self.db, self.profile, role)?;
        let signer = identity.credential()?;
        let validity = signer.certificate().validity();
        let latest = validity.end - Duration::from_secs(INTERVAL.into());
        // Late enough in the first week that no earlier one is in use.
        let now = now.clamp(validity.start + Duration::from_secs(3 * 3600), latest);
        let (last_issued, last_serial): (u32, u32) =
            database::rows(self.db, "SELECT issued, serial FROM crl_current", [])?
                .pop()
                .unwrap_or_default();
        // The second before this dates the lists of the past, so that the newest is never in doubt.
        let issued = now.to_time32().unwrap_or_default().max(last_issued + 2);

        let craca = Certificate::parse(&certificate_of(self.db, "root")?)?.id();
        let mut payloads = Vec::new();
        if self.profile == Profile::Us {
            payloads = self.linkage_lists(craca, issued)?;
        }
        let mut serial = last_serial;
        for (issued, entries) in self.certificates_by_list(issued)? {
            serial += 1;
            payloads.push(if self.profile == Profile::Us {
                header(craca, HASH_SERIES, issued).by_hash(serial, &entries)
            } else {
                let ids: Vec<_> =
                    entries.iter().map(|&([_, _, id @ ..], _)| HashedId8(id)).collect();
                crl::etsi(issued, issued.saturating_add(INTERVAL), &ids)
            });
        }
        let mut file = Vec::new();
        for payload in &payloads {
            let mut draft = Draft::new(psid::CRL, payload);
            if self.profile != Profile::Us {
                draft.psid = psid::ETSI_CRL;
                draft.generation_time = Some(Time::from_time32(issued));
            }
            file.extend(signer.sign_to_vec(&draft, rng)?);
        }
        Ok(database::execute(
            self.db,
            "INSERT OR REPLACE INTO crl_current VALUES (1, ?, ?, ?)",
            params![issued, serial, file],
        )?)
    }

    /// The date and the entries of each list of hashes: any expired certificates, then the others.
    fn certificates_by_list(&self, issued: u32) -> Result<Vec<(u32, Vec<HashEntry>)>> {
        let all: Vec<HashEntry> =
            database::rows(self.db, "SELECT id, expiry FROM crl_certificate ORDER BY id", [])?;
        let week = earliest_week_in_use(Time::from_time32(issued))?;
        let has_expired =
            |entry: &HashEntry| Time::from_time32(entry.1) < week_start(week) + LIFETIME;
        let (expired, current): (Vec<_>, _) = all.into_iter().partition(has_expired);
        let past = (!expired.is_empty()).then_some((issued - 1, expired));
        Ok(past.into_iter().chain([(issued, current)]).collect())
    }

    /// Seeds cannot move back, so each past week in which a revocation starts keeps a list: a full
    /// one, then deltas. The last list has every unexpired vehicle's seeds for the present week.
    fn linkage_lists(&self, craca: HashedId8, issued: u32) -> Result<Vec<Vec<u8>>> {
        let present = earliest_week_in_use(Time::from_time32(issued))?;
        let rows: Vec<(u16, u16, [u8; 16], [u8; 16])> = database::rows(
            self.db,
            "SELECT i, last_i, seed1, seed2 FROM crl_vehicle WHERE i <= ? ORDER BY 1, 2, 3",
            [present],
        )?;
        let list = |i, (index_within_i, issued), is_delta, entries: &[VehicleEntry]| {
            let authorities = LinkageAuthority::IDS;
            let vehicles = Vehicles { authorities, i, per_period: PSEUDONYMS_PER_WEEK, entries };
            Header { is_delta, ..header(craca, LINKAGE_SERIES, issued) }
                .by_linkage(index_within_i, &vehicles)
        };
        let mut lists = Vec::new();
        let mut unexpired = BTreeSet::new();
        for week in rows.chunk_by(|a, b| a.0 == b.0) {
            let i = week[0].0;
            let entries: Vec<_> = week.iter().map(|row| (row.1, [row.2, row.3])).collect();
            if i < present {
                let edition = self.edition(i, issued - 1, Some(entries.len() as u32))?;
                lists.push(list(i, edition, !lists.is_empty(), &entries));
            }
            let current = entries.into_iter().filter(|&(last_i, _)| last_i >= present);
            unexpired.extend(current.map(|(last_i, seeds)| (last_i, advanced(seeds, present - i))));
        }
        let edition = self.edition(present, issued, None)?;
        lists.push(list(present, edition, false, &Vec::from_iter(unexpired)));
        Ok(lists)
    }

    /// The `indexWithinI` and the date of week `i`'s list. The list of a past week keeps both for
    /// as long as it has the same number of vehicles, so that receivers know it again.
    fn edition(&self, i: u16, issued: u32, past_vehicles: Option<u32>) -> Result<(u8, u32)> {
        let sql = "
            INSERT INTO crl_week VALUES (?1, 0, ?2, ?3) ON CONFLICT DO UPDATE
            SET index_within_i = min(index_within_i + 1, 255), issued = ?2, past_vehicles = ?3
            WHERE ?3 IS NULL OR past_vehicles IS NOT ?3";
        database::execute(self.db, sql, params![i, issued, past_vehicles])?;
        Ok(database::row(self.db, "SELECT index_within_i, issued FROM crl_week WHERE i = ?", [i])?)
    }
}

fn header(craca: HashedId8, series: u16, issued: u32) -> Header {
    Header { craca, series, issued, next: issued.saturating_add(INTERVAL), is_delta: false }
}

fn advanced(seeds: [[u8; 16]; 2], weeks: u16) -> [[u8; 16]; 2] {
    std::array::from_fn(|half| {
        let seed = LinkageSeed { authority: LinkageAuthority::IDS[half], value: seeds[half] };
        seed.advanced(weeks).value
    })
}
