//! The registration authority. It knows the vehicles, and cannot read their certificates.

use rusqlite::{Connection, params};
use wayseal::Time;
use wayseal::ec::PublicKey;
use wayseal::ec::butterfly::Purpose;
use wayseal::signature;
use wayseal::wire::{Certificate, SignedData, Spdu};

use super::linkage::{ChainId, LinkageAuthority};
use super::pseudonym::{KeyRequest, PseudonymCa, RequestHash};
use crate::profile::{LIFETIME, week_start};
use crate::request::Request;
use crate::{Error, Kind, Order, Profile, Response, Result, Rng};
use wayseal_store::database;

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

impl VehicleRecord {
    /// From its name, the number of its certificates, and its first, last and revoked weeks.
    fn new(row: (String, u32, Option<u16>, Option<u16>, Option<u16>)) -> Self {
        let (name, certificates, first, last, revoked) = row;
        let covered =
            first.zip(last).map(|(first, last)| (week_start(first), week_start(last) + LIFETIME));
        Self { name, certificates, covered, revoked_from: revoked.map(week_start) }
    }
}

pub(crate) struct RegistrationAuthority<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) profile: Profile,
}

/// A key request, and whose it is. The second part never leaves this authority.
pub(crate) struct Pending(KeyRequest, (String, u32));

/// What is on record for a name.
pub(crate) struct Enrolment {
    pub(crate) certificate: Vec<u8>,
    pub(crate) revoked_from: Option<u16>,
}

impl Enrolment {
    pub(crate) fn key(&self) -> Result<PublicKey> {
        signature::public_key(&Certificate::parse(&self.certificate)?, None)
            .ok_or(Error::Invalid("the store has a damaged certificate"))
    }
}

impl RegistrationAuthority<'_> {
    pub(crate) fn enrolment(&self, vehicle: &str) -> Result<Option<Enrolment>> {
        let sql = "SELECT enrolment, revoked_from FROM ra_vehicle WHERE name = ?";
        let found = database::rows(self.db, sql, [vehicle])?.pop();
        Ok(found.map(|(certificate, revoked_from)| Enrolment { certificate, revoked_from }))
    }

    pub(crate) fn register(
        &self,
        vehicle: &str,
        enrolment: &[u8],
        role: Kind,
        chains: [ChainId; 2],
    ) -> Result<()> {
        Ok(database::execute(
            self.db,
            "INSERT INTO ra_vehicle VALUES (?, ?, ?, ?, NULL, ?)",
            params![vehicle, enrolment, chains[0], chains[1], role.code()],
        )?)
    }

    pub(crate) fn replace_enrolment(&self, vehicle: &str, enrolment: &[u8]) -> Result<()> {
        let sql = "UPDATE ra_vehicle SET enrolment = ? WHERE name = ?";
        Ok(database::execute(self.db, sql, params![enrolment, vehicle])?)
    }

    /// Frees a name. Its record stays, under a name that no wallet can have.
    pub(crate) fn retire(&self, vehicle: &str) -> Result<()> {
        let sql = "SELECT ?1 || '/lost-' || (count(*) + 1) FROM ra_vehicle WHERE instr(name, ?1 || '/lost-') = 1";
        let (retired,): (String,) = database::row(self.db, sql, [vehicle])?;
        let names = [retired.as_str(), vehicle];
        database::execute(self.db, "UPDATE ra_vehicle SET name = ? WHERE name = ?", names)?;
        Ok(database::execute(
            self.db,
            "UPDATE ra_response SET vehicle = ? WHERE vehicle = ?",
            names,
        )?)
    }

    /// Whether a lost wallet of this name had this key.
    pub(crate) fn is_retired(&self, vehicle: &str, key: &PublicKey) -> Result<bool> {
        let sql = "SELECT enrolment, revoked_from FROM ra_vehicle WHERE name > ?1 || '/' AND name < ?1 || '0'";
        let mut retired = database::rows(self.db, sql, [vehicle])?.into_iter();
        let has_key = |(certificate, revoked_from)| {
            Enrolment { certificate, revoked_from }.key().is_ok_and(|it| it == *key)
        };
        Ok(retired.any(has_key))
    }

    /// The vehicle that signed this under its enrolment certificate, if one did.
    pub(crate) fn enrolled_signer(&self, signed: &SignedData) -> Result<Option<String>> {
        let Some(enrolment) = signed.signer.certificate() else { return Ok(None) };
        let sql = "SELECT name FROM ra_vehicle WHERE enrolment = ?";
        let found = database::rows(self.db, sql, [enrolment.as_bytes()])?.pop();
        let is_signed = signature::public_key(&enrolment, None)
            .is_some_and(|key| signature::verify_message(signed, &enrolment, &key));
        Ok(found.filter(|_| is_signed).map(|(vehicle,)| vehicle))
    }

    /// Each revoked vehicle, and its first revoked week.
    pub(crate) fn revoked(&self) -> Result<Vec<(String, u16)>> {
        let sql = "SELECT name, revoked_from FROM ra_vehicle WHERE revoked_from IS NOT NULL";
        Ok(database::rows(self.db, sql, [])?)
    }

    pub(crate) fn chains(&self, vehicle: &str) -> Result<[ChainId; 2]> {
        Ok(database::row::<(ChainId, ChainId)>(
            self.db,
            "SELECT chain1, chain2 FROM ra_vehicle WHERE name = ?",
            [vehicle],
        )
        .map(Into::into)?)
    }

    /// The vehicle that signed a request, and what it asks for.
    pub(crate) fn authenticate(&self, spdu: &[u8]) -> Result<(String, Request)> {
        let signed = Spdu::parse(spdu).ok().and_then(Spdu::signed).ok_or(Error::BadRequest)?;
        let vehicle = self.enrolled_signer(&signed)?.ok_or(Error::BadRequest)?;
        let request =
            signed.payload.data().and_then(|it| Request::decode(self.profile.curve(), it));
        let request = request.ok_or(Error::BadRequest)?;
        let (revoked_from, role): (Option<u16>, u8) = database::row(
            self.db,
            "SELECT revoked_from, role FROM ra_vehicle WHERE name = ?",
            [&vehicle],
        )?;
        let role = Kind::from_code(role).ok_or(Error::Invalid("the store has an unknown role"))?;
        if revoked_from.is_some() {
            Err(Error::Revoked { vehicle })
        } else if role != request.order.kind {
            Err(Error::OtherRole { vehicle, role })
        } else {
            Ok((vehicle, request))
        }
    }

    /// The key requests of the week `i`, unless they were answered before: no index is issued twice.
    pub(crate) fn expand(
        &self,
        vehicle: &str,
        request: &Request,
        i: u16,
        linkage: &[LinkageAuthority; 2],
        rng: Rng,
    ) -> Result<Vec<Pending>> {
        let kind = request.order.kind;
        if !self.responses(vehicle, Order { kind, first_week: i, weeks: 1 })?.is_empty() {
            return Ok(Vec::new());
        }
        let indices: Vec<u32> = kind.indices().collect();
        let mut shares = [Vec::new(), Vec::new()];
        if (self.profile, kind) == (Profile::Us, Kind::Pseudonym) {
            let chains = self.chains(vehicle)?;
            shares = [
                linkage[0].shares(chains[0], i, &indices, rng)?,
                linkage[1].shares(chains[1], i, &indices, rng)?,
            ];
        }
        let [first, second] = shares;
        let mut shares = first.into_iter().zip(second).map(Into::into);
        let [(signing, signing_key), (encryption, encryption_key)] = &request.seeds;
        let pending = |j: u32| {
            let signing = signing_key.expand_public(signing, Purpose::Signing, i.into(), j)?;
            let encryption =
                encryption_key.expand_public(encryption, Purpose::Encryption, i.into(), j)?;
            Some(Pending(
                KeyRequest { kind, i, signing, encryption, shares: shares.next() },
                (vehicle.into(), j),
            ))
        };
        indices.into_iter().map(pending).collect::<Option<_>>().ok_or(Error::BadRequest)
    }

    /// Shuffles the requests, so that their order tells the pseudonym CA nothing, and keeps its answers.
    pub(crate) fn forward(
        &self,
        mut pending: Vec<Pending>,
        ca: &PseudonymCa,
        rng: Rng,
    ) -> Result<()> {
        pending.sort_by_cached_key(|_| rng.next_u64());
        pending.iter().try_for_each(|Pending(request, (vehicle, j))| {
            let values = params![vehicle, request.i, j, request.hash(), ca.answer(request, rng)?];
            Ok(database::execute(
                self.db,
                "INSERT INTO ra_response VALUES (?, ?, ?, ?, ?)",
                values,
            )?)
        })
    }

    pub(crate) fn responses(&self, vehicle: &str, order: Order) -> Result<Vec<Response>> {
        let indices = order.kind.indices();
        let end = u32::from(order.first_week) + u32::from(order.weeks);
        let sql = "SELECT i, j, response FROM ra_response WHERE vehicle = ? AND i >= ? AND i < ? AND j >= ? AND j < ? ORDER BY i, j";
        let rows = database::rows(
            self.db,
            sql,
            params![vehicle, order.first_week, end, indices.start, indices.end],
        )?;
        Ok(rows.into_iter().map(|(i, j, spdu)| Response { i, j, spdu }).collect())
    }

    /// The vehicle behind a request, and the request's week.
    pub(crate) fn owner(&self, request: RequestHash) -> Result<(String, u16)> {
        Ok(database::row(
            self.db,
            "SELECT vehicle, i FROM ra_response WHERE request = ?",
            [request],
        )?)
    }

    /// Refuses the vehicle from now on. Returns the week, index and hash of its requests from `from` on.
    pub(crate) fn blacklist(
        &self,
        vehicle: &str,
        from: u16,
    ) -> Result<Vec<(u16, u32, RequestHash)>> {
        let values = params![vehicle, from];
        database::execute(
            self.db,
            "UPDATE ra_vehicle SET revoked_from = min(?2, coalesce(revoked_from, ?2)) WHERE name = ?1",
            values,
        )?;
        Ok(database::rows(
            self.db,
            "SELECT i, j, request FROM ra_response WHERE vehicle = ?1 AND i >= ?2 ORDER BY i",
            values,
        )?)
    }

    pub(crate) fn vehicles(&self) -> Result<Vec<VehicleRecord>> {
        let sql = "SELECT name, count(i), min(i), max(i), revoked_from FROM ra_vehicle LEFT JOIN ra_response ON vehicle = name GROUP BY name";
        Ok(database::rows(self.db, sql, [])?.into_iter().map(VehicleRecord::new).collect())
    }
}
