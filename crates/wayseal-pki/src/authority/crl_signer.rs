//! The CRL signer. It publishes seeds and hashes, and is never told whose they are.

use rusqlite::{Connection, params};
use wayseal::issue::crl::{self, Header, Vehicles};
use wayseal::linkage::LinkageSeed;
use wayseal::wire::Certificate;
use wayseal::{Draft, HashedId8, Time, psid};

use super::linkage::LinkageAuthority;
use super::{Identity, certificate_of};
use crate::profile::{HASH_SERIES, LINKAGE_SERIES, PSEUDONYMS_PER_WEEK};
use crate::{Profile, Result, Rng, store};

/// Seconds until the next list is due.
const INTERVAL: u32 = 365 * 24 * 3600;

pub(crate) struct CrlSigner<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) profile: Profile,
}

impl CrlSigner<'_> {
    pub(crate) fn add_vehicle(&self, i: u16, last_i: u16, seeds: [&LinkageSeed; 2]) -> Result<()> {
        store::execute(
            self.db,
            "INSERT OR IGNORE INTO crl_vehicle VALUES (?, ?, ?, ?)",
            params![i, last_i, seeds[0].value, seeds[1].value],
        )
    }

    pub(crate) fn add_certificate(&self, certificate: &Certificate) -> Result<()> {
        let expiry = certificate.validity().end.to_time32().unwrap_or(u32::MAX);
        store::execute(
            self.db,
            "INSERT OR IGNORE INTO crl_certificate VALUES (?, ?)",
            params![certificate.hash().id10(), expiry],
        )
    }

    /// The signed lists, back to back.
    pub(crate) fn current(&self) -> Result<Vec<u8>> {
        store::row(self.db, "SELECT file FROM crl_current", []).map(|(file,)| file)
    }

    /// Signs new lists, dated after the last ones whatever the clock says.
    pub(crate) fn publish(&self, now: Time, rng: Rng) -> Result<()> {
        // In Europe, the root signs its own list.
        let identity = Identity::load(
            self.db,
            self.profile,
            if self.profile == Profile::Us { "crl-signer" } else { "root" },
        )?;
        let signer = identity.credential()?;
        let validity = signer.certificate().validity();
        let now = now
            .clamp(validity.start, validity.end - std::time::Duration::from_secs(INTERVAL.into()))
            .to_time32()
            .unwrap_or_default();
        let (last_issued, last_serial): (u32, u32) =
            store::rows(self.db, "SELECT issued, serial FROM crl_current", [])?
                .pop()
                .unwrap_or_default();
        let (issued, serial) = (now.max(last_issued + 1), last_serial + 1);
        let next = issued.saturating_add(INTERVAL);
        let hashes: Vec<([u8; 10], u32)> =
            store::rows(self.db, "SELECT id, expiry FROM crl_certificate ORDER BY id", [])?;

        let payloads = if self.profile == Profile::Us {
            let craca = Certificate::parse(&certificate_of(self.db, "root")?)?.id();
            let header = Header { craca, series: LINKAGE_SERIES, issued, next, is_delta: false };
            let mut payloads = self.linkage_lists(header)?;
            payloads.extend(
                (!hashes.is_empty())
                    .then(|| Header { series: HASH_SERIES, ..header }.by_hash(serial, &hashes)),
            );
            payloads
        } else {
            let ids: Vec<_> = hashes.iter().map(|&([_, _, id @ ..], _)| HashedId8(id)).collect();
            vec![crl::etsi(issued, next, &ids)]
        };
        let mut file = Vec::new();
        for payload in &payloads {
            let mut draft = Draft::new(psid::CRL, payload);
            if self.profile != Profile::Us {
                (draft.psid, draft.generation_time) =
                    (psid::ETSI_CRL, Some(Time::from_time32(issued)));
            }
            file.extend(signer.sign_to_vec(&draft, rng)?);
        }
        store::execute(
            self.db,
            "INSERT OR REPLACE INTO crl_current VALUES (1, ?, ?, ?)",
            params![issued, serial, file],
        )
    }

    /// A list has the seeds of one week. Moving a seed on would free the weeks between, and none
    /// can move back, so each week in which a revocation starts gets a list: a full one, then deltas.
    fn linkage_lists(&self, header: Header) -> Result<Vec<Vec<u8>>> {
        let rows: Vec<(u16, u16, [u8; 16], [u8; 16])> =
            store::rows(self.db, "SELECT * FROM crl_vehicle ORDER BY 1, 2, 3", [])?;
        let weeks = rows.chunk_by(|a, b| a.0 == b.0).chain(rows.is_empty().then_some(&[][..]));
        let list = |(number, week): (usize, &[(u16, u16, _, _)])| {
            let entries: Vec<_> =
                week.iter().map(|&(_, last_i, first, second)| (last_i, [first, second])).collect();
            let i = week.first().map_or(0, |row| row.0);
            let vehicles = Vehicles {
                authorities: LinkageAuthority::IDS,
                i,
                per_period: PSEUDONYMS_PER_WEEK,
                entries: &entries,
            };
            Header { is_delta: number > 0, ..header }.by_linkage(0, &vehicles)
        };
        Ok(weeks.enumerate().map(list).collect())
    }
}
