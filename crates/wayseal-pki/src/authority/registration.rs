//! The registration authority. It knows the vehicles, and cannot read their certificates.

use std::ops::Range;

use rusqlite::params;
use wayseal::Time;
use wayseal::ec::PublicKey;
use wayseal::ec::butterfly::Purpose;
use wayseal::signature;
use wayseal::wire::Certificate;
use wayseal_store::database;

use super::linkage::{ChainId, LinkageAuthority};
use super::pseudonym::{KeyRequest, PseudonymCa, RequestHash};
use super::{Home, time32};
use crate::calendar::OVERLAP;
use crate::{BatchId, Error, Keys, Kind, Period, Profile, Request, Response, Result, Rng};

/// Each certificate of a vehicle's week has a slot. In the US, these are the `j` of linkage values.
const LINKED_SLOTS: Range<u32> = 0..255;
const OTHER_SLOTS: Range<u32> = 256..511;

/// What the registration authority knows of a vehicle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VehicleRecord {
    /// The name that it enrolled under.
    pub name: String,
    /// How many certificates it was issued.
    pub certificates: u32,
    /// The start of the first, and the end of the last.
    pub covered: Option<(Time, Time)>,
    /// The start of its first revoked week.
    pub revoked_from: Option<Time>,
}

pub(crate) struct RegistrationAuthority<'a>(pub(crate) Home<'a>);

/// One vehicle's request.
pub(crate) struct Batch<'a> {
    pub(crate) vehicle: &'a str,
    pub(crate) id: BatchId,
    pub(crate) kind: Kind,
    pub(crate) request: &'a Request,
    /// The butterfly index of each week's first key.
    pub(crate) first_index: u32,
}

/// A key request, and whose it is. All but the first part stays with this authority.
pub(crate) struct Pending<'a> {
    request: KeyRequest<'a>,
    batch: &'a Batch<'a>,
    slot: u32,
    index: u32,
}

/// What is on record for a name.
pub(crate) struct Vehicle {
    /// That of a wallet which is filled in this process.
    pub(crate) enrolment: Option<Vec<u8>>,
    pub(crate) revoked_from: Option<u16>,
    pub(crate) role: Kind,
}

impl Vehicle {
    pub(crate) fn key(&self) -> Option<PublicKey> {
        key_of(self.enrolment.as_ref()?)
    }
}

fn key_of(enrolment: &[u8]) -> Option<PublicKey> {
    signature::public_key(&Certificate::parse(enrolment).ok()?, None)
}

/// One certificate to revoke.
pub(crate) struct Issued {
    pub(crate) i: u16,
    /// The `j` of its linkage value.
    pub(crate) linked_as: Option<u8>,
    pub(crate) request: RequestHash,
}

impl RegistrationAuthority<'_> {
    pub(crate) fn vehicle(&self, name: &str) -> Result<Option<Vehicle>> {
        let sql = "SELECT enrolment, revoked_from, role FROM ra_vehicle WHERE name = ?";
        let vehicle = |(enrolment, revoked_from, role)| {
            let role =
                Kind::from_code(role).ok_or(Error::Invalid("the store has an unknown role"))?;
            Ok(Vehicle { enrolment, revoked_from, role })
        };
        database::rows(self.0.db, sql, [name])?.pop().map(vehicle).transpose()
    }

    pub(crate) fn add(
        &self,
        vehicle: &str,
        enrolment: Option<&[u8]>,
        role: Kind,
        chains: [ChainId; 2],
    ) -> Result<()> {
        let values = params![vehicle, enrolment, chains[0], chains[1], role.code()];
        Ok(database::execute(
            self.0.db,
            "INSERT INTO ra_vehicle VALUES (?, ?, ?, ?, NULL, ?)",
            values,
        )?)
    }

    pub(crate) fn replace_enrolment(&self, vehicle: &str, enrolment: &[u8]) -> Result<()> {
        let sql = "UPDATE ra_vehicle SET enrolment = ? WHERE name = ?";
        Ok(database::execute(self.0.db, sql, params![enrolment, vehicle])?)
    }

    /// Frees a name. Its record stays, under a name that no wallet can have.
    pub(crate) fn retire(&self, vehicle: &str) -> Result<()> {
        let db = self.0.db;
        let sql = "SELECT ?1 || '/lost-' || (count(*) + 1) FROM ra_vehicle WHERE instr(name, ?1 || '/lost-') = 1";
        let (retired,): (String,) = database::row(db, sql, [vehicle])?;
        let names = [retired.as_str(), vehicle];
        database::execute(db, "UPDATE ra_vehicle SET name = ? WHERE name = ?", names)?;
        Ok(database::execute(db, "UPDATE ra_response SET vehicle = ? WHERE vehicle = ?", names)?)
    }

    /// Whether a lost wallet of this name had this key.
    pub(crate) fn is_retired(&self, vehicle: &str, key: &PublicKey) -> Result<bool> {
        let sql = "SELECT enrolment FROM ra_vehicle WHERE name > ?1 || '/' AND name < ?1 || '0' AND enrolment IS NOT NULL";
        let retired: Vec<(Vec<u8>,)> = database::rows(self.0.db, sql, [vehicle])?;
        Ok(retired.iter().any(|(enrolment,)| key_of(enrolment).as_ref() == Some(key)))
    }

    /// The vehicle whose wallet has this enrolment certificate.
    pub(crate) fn enrolled_as(&self, enrolment: &[u8]) -> Result<Option<String>> {
        let sql = "SELECT name FROM ra_vehicle WHERE enrolment = ?";
        Ok(database::rows(self.0.db, sql, [enrolment])?.pop().map(|(name,)| name))
    }

    /// Each revoked vehicle, and its first revoked week.
    pub(crate) fn revoked(&self) -> Result<Vec<(String, u16)>> {
        let sql = "SELECT name, revoked_from FROM ra_vehicle WHERE revoked_from IS NOT NULL";
        Ok(database::rows(self.0.db, sql, [])?)
    }

    pub(crate) fn chains(&self, vehicle: &str) -> Result<[ChainId; 2]> {
        let sql = "SELECT chain1, chain2 FROM ra_vehicle WHERE name = ?";
        Ok(database::row::<(ChainId, ChainId)>(self.0.db, sql, [vehicle])?.into())
    }

    /// How many certificates of the week `i` the vehicle has.
    pub(crate) fn issued_in(&self, vehicle: &str, i: u16) -> Result<u32> {
        let sql = "SELECT count(*) FROM ra_response WHERE vehicle = ? AND i = ?";
        Ok(database::row(self.0.db, sql, params![vehicle, i]).map(|(count,)| count)?)
    }

    fn free_slots(
        &self,
        vehicle: &str,
        i: u16,
        among: Range<u32>,
        count: u32,
    ) -> Result<Range<u32>> {
        let sql = "SELECT coalesce(max(j) + 1, ?3) FROM ra_response WHERE vehicle = ?1 AND i = ?2 AND j >= ?3 AND j < ?4";
        let (first,): (u32,) =
            database::row(self.0.db, sql, params![vehicle, i, among.start, among.end])?;
        if first + count > among.end {
            return Err(Error::TooMany { what: "certificates a week", limit: among.len() as u32 });
        }
        Ok(first..first + count)
    }

    /// The key requests of one period, unless they were answered before: nothing is issued twice.
    pub(crate) fn expand<'b>(
        &self,
        batch: &'b Batch<'b>,
        period: Period,
        linkage: &[LinkageAuthority; 2],
        rng: Rng,
    ) -> Result<Vec<Pending<'b>>> {
        let Batch { vehicle, kind, request: Request { keys, terms, is_implicit }, .. } = *batch;
        if !self.responses(vehicle, &batch.id, period.i)?.is_empty() {
            return Ok(Vec::new());
        }
        let count = batch.request.count();
        let is_linked = (self.0.profile, kind) == (Profile::Us, Kind::Pseudonym)
            && self.0.calendar.ends_with_its_week(period);
        let among = if is_linked { LINKED_SLOTS } else { OTHER_SLOTS };
        let slots = Vec::from_iter(self.free_slots(vehicle, period.i, among, count.into())?);
        let mut shares = [Vec::new(), Vec::new()];
        if is_linked {
            let chains = self.chains(vehicle)?;
            shares = [
                linkage[0].shares(chains[0], period.i, &slots, rng)?,
                linkage[1].shares(chains[1], period.i, &slots, rng)?,
            ];
        }
        let [first, second] = shares;
        let mut shares = first.into_iter().zip(second).map(Into::into);
        let i = period.i.into();
        let pending = |(index, slot)| {
            let (signing, encryption, response) = match keys {
                Keys::Single { signing, encryption, response } => {
                    (*signing, *encryption, *response)
                }
                Keys::Butterfly([(seed, key), (response_seed, response_key)]) => {
                    let response =
                        response_key.expand_public(response_seed, Purpose::Encryption, i, index)?;
                    let signing = key.expand_public(seed, Purpose::Signing, i, index)?;
                    (signing, (kind == Kind::Application).then_some(response), Some(response))
                }
            };
            let request = KeyRequest {
                period,
                terms,
                is_implicit: *is_implicit,
                hides_key: matches!(keys, Keys::Butterfly(_)),
                signing,
                encryption,
                response,
                shares: shares.next(),
            };
            Some(Pending { request, batch, slot, index })
        };
        (batch.first_index..)
            .zip(slots)
            .map(pending)
            .collect::<Option<_>>()
            .ok_or(Error::UnusableKey)
    }

    /// Shuffles the requests, so that their order tells the pseudonym CA nothing, and keeps its answers.
    pub(crate) fn forward(
        &self,
        mut pending: Vec<Pending>,
        ca: &PseudonymCa,
        rng: Rng,
    ) -> Result<()> {
        pending.sort_by_cached_key(|_| rng.next_u64());
        pending.iter().try_for_each(|Pending { request, batch, slot, index }| {
            let hash = request.hash();
            let response = ca.answer(request, hash, rng)?;
            let Period { i, validity } = request.period;
            let [starts, ends] = [validity.start, validity.end].map(time32);
            let values =
                params![batch.vehicle, i, slot, hash, response, batch.id.0, index, starts, ends];
            let sql = "INSERT INTO ra_response VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
            Ok(database::execute(self.0.db, sql, values)?)
        })
    }

    /// Notes a ticket that a European vehicle has asked the authorization authority for.
    pub(crate) fn note_ticket(
        &self,
        vehicle: &str,
        request: RequestHash,
        period: Period,
        limit: u8,
    ) -> Result<()> {
        match self.owner(request)? {
            Some((owner, _)) if owner == vehicle => return Ok(()),
            Some(_) => return Err(Error::UnusableKey),
            None => {}
        }
        let among = OTHER_SLOTS.start..OTHER_SLOTS.start + u32::from(limit);
        let slot = self.free_slots(vehicle, period.i, among, 1)?.start;
        let [starts, ends] = [period.validity.start, period.validity.end].map(time32);
        let sql = "INSERT INTO ra_response VALUES (?, ?, ?, ?, NULL, NULL, NULL, ?, ?)";
        Ok(database::execute(
            self.0.db,
            sql,
            params![vehicle, period.i, slot, request, starts, ends],
        )?)
    }

    pub(crate) fn responses(
        &self,
        vehicle: &str,
        batch: &BatchId,
        i: u16,
    ) -> Result<Vec<Response>> {
        let sql = "SELECT key_index, response FROM ra_response WHERE vehicle = ? AND i = ? AND batch = ? ORDER BY j";
        let rows = database::rows(self.0.db, sql, params![vehicle, i, batch.0])?;
        Ok(rows.into_iter().map(|(j, spdu)| Response { i, j, spdu }).collect())
    }

    /// The vehicle behind a request, and the request's week.
    pub(crate) fn owner(&self, request: RequestHash) -> Result<Option<(String, u16)>> {
        let sql = "SELECT vehicle, i FROM ra_response WHERE request = ?";
        Ok(database::rows(self.0.db, sql, [request])?.pop())
    }

    /// Refuses the vehicle from now on. Returns its certificates that last into the week `from`.
    pub(crate) fn blacklist(&self, vehicle: &str, from: u16) -> Result<Vec<Issued>> {
        let sql = "UPDATE ra_vehicle SET revoked_from = min(?2, coalesce(revoked_from, ?2)) WHERE name = ?1";
        database::execute(self.0.db, sql, params![vehicle, from])?;
        let sql = "SELECT i, j, request FROM ra_response WHERE vehicle = ? AND (i >= ? OR ends > ?) ORDER BY i";
        let overlap_ends = time32(self.0.calendar.week_start(from) + OVERLAP);
        let issued = |(i, j, request): (_, u32, _)| {
            let is_linked = self.0.profile == Profile::Us && LINKED_SLOTS.contains(&j);
            Issued { i, linked_as: is_linked.then_some(j as u8), request }
        };
        let rows = database::rows(self.0.db, sql, params![vehicle, from, overlap_ends])?;
        Ok(rows.into_iter().map(issued).collect())
    }

    /// One vehicle's record, or without a name everyone's.
    pub(crate) fn records(&self, name: Option<&str>) -> Result<Vec<VehicleRecord>> {
        let sql = "SELECT name, count(i), min(starts), max(ends), revoked_from
            FROM ra_vehicle LEFT JOIN ra_response ON vehicle = name WHERE ?1 IS NULL OR name = ?1 GROUP BY name";
        type Row = (String, u32, Option<u32>, Option<u32>, Option<u16>);
        let record = |(name, certificates, start, end, revoked): Row| VehicleRecord {
            name,
            certificates,
            covered: start.map(Time::from_time32).zip(end.map(Time::from_time32)),
            revoked_from: revoked.map(|i| self.0.calendar.week_start(i)),
        };
        Ok(database::rows(self.0.db, sql, [name])?.into_iter().map(record).collect())
    }
}
