//! The CRL signer. It publishes seeds and hashes, and is never told whose they are.

use std::collections::BTreeSet;
use std::time::Duration;

use rusqlite::params;
use wayseal::issue::crl::{self, Header, Vehicles};
use wayseal::linkage::LinkageSeed;
use wayseal::wire::Certificate;
use wayseal::{Draft, HashedId8, Time, psid};
use wayseal_store::database;

use super::Home;
use super::linkage::LinkageAuthority;
use crate::calendar::OVERLAP;
use crate::kind::PSEUDONYMS_PER_WEEK;
use crate::profile::{HASH_SERIES, LINKAGE_SERIES};
use crate::{Profile, Result, Rng, Role};

/// Seconds until the next list is due.
const INTERVAL: u32 = 365 * 24 * 3600;

/// A certificate's HashedId10 and its expiry.
type HashEntry = ([u8; 10], u32);
/// A vehicle's last week and its two seeds.
type VehicleEntry = (u16, [[u8; 16]; 2]);

/// A vehicle's first and last week, its two seeds, and its linkage values in a week.
type VehicleRow = (u16, u16, [u8; 16], [u8; 16], u8);

pub(crate) struct CrlSigner<'a>(pub(crate) Home<'a>);

impl CrlSigner<'_> {
    /// The vehicle has up to `per_week` linkage values in each week from `i` to `last_i`.
    pub(crate) fn add_vehicle(
        &self,
        i: u16,
        last_i: u16,
        per_week: u8,
        seeds: [&LinkageSeed; 2],
    ) -> Result<()> {
        let values = params![i, last_i, seeds[0].value, seeds[1].value, per_week];
        Ok(database::execute(
            self.0.db,
            "INSERT OR IGNORE INTO crl_vehicle VALUES (?, ?, ?, ?, ?)",
            values,
        )?)
    }

    pub(crate) fn add_certificate(&self, certificate: &Certificate) -> Result<()> {
        let expiry = certificate.validity().end.to_time32().unwrap_or(u32::MAX);
        Ok(database::execute(
            self.0.db,
            "INSERT OR IGNORE INTO crl_certificate VALUES (?, ?)",
            params![certificate.hash().id10(), expiry],
        )?)
    }

    /// The signed lists, back to back.
    pub(crate) fn current(&self) -> Result<Vec<u8>> {
        Ok(database::row(self.0.db, "SELECT file FROM crl_current", []).map(|(file,)| file)?)
    }

    pub(crate) fn is_half_due(&self, now: Time) -> Result<bool> {
        let (issued,): (u32,) = database::row(self.0.db, "SELECT issued FROM crl_current", [])?;
        Ok(now > Time::from_time32(issued.saturating_add(INTERVAL / 2)))
    }

    /// Signs new lists, dated after the last ones whatever the clock says.
    ///
    /// Each series ends with a full list of all that is revoked and has not expired, so a unit
    /// needs no other. The lists before it serve to judge older captures.
    pub(crate) fn publish(&self, now: Time, rng: Rng) -> Result<()> {
        let identity = self.0.identity(Role::CrlSigner)?;
        let signer = identity.credential()?;
        let validity = signer.certificate().validity();
        let latest = validity.end - Duration::from_secs(INTERVAL.into());
        // Late enough in the first week that no earlier one is in use.
        let now = now.clamp(validity.start + Duration::from_secs(3 * 3600), latest);
        let (last_issued, last_serial): (u32, u32) =
            database::rows(self.0.db, "SELECT issued, serial FROM crl_current", [])?
                .pop()
                .unwrap_or_default();
        // The second before this dates the lists of the past, so that the newest is never in doubt.
        let issued = now.to_time32().unwrap_or_default().max(last_issued + 2);

        let craca = Certificate::parse(&self.0.certificate_of(Role::Root)?)?.id();
        let mut payloads = Vec::new();
        if self.0.profile == Profile::Us {
            payloads = self.linkage_lists(craca, issued)?;
        }
        let mut serial = last_serial;
        for (issued, entries) in self.certificates_by_list(issued)? {
            serial += 1;
            payloads.push(if self.0.profile == Profile::Us {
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
            if self.0.profile != Profile::Us {
                draft.psid = psid::ETSI_CRL;
                draft.generation_time = Some(Time::from_time32(issued));
            }
            file.extend(signer.sign_to_vec(&draft, rng)?);
        }
        Ok(database::execute(
            self.0.db,
            "INSERT OR REPLACE INTO crl_current VALUES (1, ?, ?, ?)",
            params![issued, serial, file],
        )?)
    }

    /// The date and the entries of each list of hashes: any expired certificates, then the others.
    fn certificates_by_list(&self, issued: u32) -> Result<Vec<(u32, Vec<HashEntry>)>> {
        let all: Vec<HashEntry> =
            database::rows(self.0.db, "SELECT id, expiry FROM crl_certificate ORDER BY id", [])?;
        // An hour covers the age of a message.
        let has_expired =
            |entry: &HashEntry| Time::from_time32(entry.1) + OVERLAP <= Time::from_time32(issued);
        let (expired, current): (Vec<_>, _) = all.into_iter().partition(has_expired);
        let past = (!expired.is_empty()).then_some((issued - 1, expired));
        Ok(past.into_iter().chain([(issued, current)]).collect())
    }

    /// Seeds cannot move back, so each past week in which a revocation starts keeps a list: a full
    /// one, then deltas. The last list has every unexpired vehicle's seeds for the present week.
    fn linkage_lists(&self, craca: HashedId8, issued: u32) -> Result<Vec<Vec<u8>>> {
        let present = self.0.calendar.earliest_week_in_use(Time::from_time32(issued))?;
        let rows: Vec<VehicleRow> = database::rows(
            self.0.db,
            "SELECT i, last_i, seed1, seed2, per_week FROM crl_vehicle WHERE i <= ? ORDER BY 1, 2, 3",
            [present],
        )?;
        let list = |i, (index_within_i, issued), is_delta, entries: &[VehicleEntry]| {
            let relevant = rows.iter().filter(|row| row.0 == i || i == present && row.1 >= present);
            let per_period = relevant.map(|row| row.4).fold(PSEUDONYMS_PER_WEEK, u8::max);
            let authorities = LinkageAuthority::IDS;
            let vehicles = Vehicles { authorities, i, per_period, entries };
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
        database::execute(self.0.db, sql, params![i, issued, past_vehicles])?;
        Ok(database::row(
            self.0.db,
            "SELECT index_within_i, issued FROM crl_week WHERE i = ?",
            [i],
        )?)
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
