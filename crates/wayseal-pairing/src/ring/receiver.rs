//! Gives messages their verdicts, with two pairings for a whole batch.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::accountable::Tables;
use super::message::Message;
use super::{Claims, Parameters, Profile, Pseudonym, RevocationList};
use crate::curve::{Point, Table};
use crate::error::require;
use crate::freshness::check_window;
use crate::{Curve, Error, ReplayCache, Result, Rng, batch, hash};

/// A receiver's policy and room.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Accepting profile H gives up A's guarantee that every valid message can be traced.
    pub accepts_profile_h: bool,
    /// How many pids keep their hash to the curve.
    pub cached_members: usize,
    /// See [`ReplayCache`].
    pub remembered_messages: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { accepts_profile_h: false, cached_members: 1 << 14, remembered_messages: 1 << 18 }
    }
}

/// A message as it arrived.
#[derive(Clone, Copy, Debug)]
pub struct Incoming<'a> {
    /// The whole message.
    pub bytes: &'a [u8],
    /// The receiver's clock. Without it, freshness is not checked.
    pub now: Option<u64>,
    /// Replay is judged for each channel apart, since two radios may hear one message.
    pub channel: u64,
}

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<'a> {
    /// What it says, if it could be read.
    pub claims: Option<Claims<'a>>,
    /// The first fault of: form, signature, revocation, epoch, profile, freshness, the list's age, replay.
    pub result: Result,
}

/// Verifies ring messages.
pub struct Receiver<C: Curve> {
    parameters: Parameters<C>,
    settings: Settings,
    tables: Tables<C>,
    members: BTreeMap<Pseudonym, C::G1>,
    revoked: Option<RevocationList>,
    seen: ReplayCache,
}

impl<C: Curve> Receiver<C> {
    /// It accepts nothing before [`Self::set_revocations`]. It builds tables of under 1 MiB.
    pub fn new(parameters: Parameters<C>, settings: Settings) -> Self {
        Self {
            tables: [C::G1::generator(), parameters.tracing[0]].map(Table::new),
            parameters,
            settings,
            members: BTreeMap::new(),
            revoked: None,
            seen: ReplayCache::new(settings.remembered_messages),
        }
    }

    /// Takes a list that is no older than the present one.
    pub fn set_revocations(&mut self, list: RevocationList) -> Result {
        list.check_follows(self.revoked.as_ref().map_or(0, RevocationList::number))?;
        self.revoked = Some(list);
        Ok(())
    }

    /// The reports that the messages would get one by one, in order.
    pub fn verify<'a>(&mut self, incoming: &[Incoming<'a>], rng: Rng) -> Vec<Report<'a>> {
        let messages: Vec<_> =
            incoming.iter().map(|it| Message::parse(&self.parameters, it.bytes)).collect();
        let mut equations = Vec::new();
        let mut has_equation = Vec::new();
        for message in messages.iter().flatten() {
            if self.members.len() >= self.settings.cached_members {
                self.members.clear();
            }
            let members = message
                .claims
                .members()
                .map(|it| *self.members.entry(it).or_insert_with(|| it.point::<C>()));
            let equation = message.equation(
                &self.parameters,
                &members.collect::<Vec<_>>(),
                Some(&self.tables),
            );
            has_equation.push(equation.map(|it| equations.push(it)).is_ok());
        }
        let mut holds = batch::verify_vartime(&equations, rng).into_iter();
        let mut is_signed = has_equation.into_iter().map(|it| it && holds.next() == Some(true));
        let report = |(message, incoming): (Result<Message<'a>>, &Incoming)| Report {
            claims: message.as_ref().ok().map(|it| it.claims),
            result: message.and_then(|message| {
                require(is_signed.next() == Some(true), Error::BadSignature)?;
                self.judge(&message, incoming)
            }),
        };
        messages.into_iter().zip(incoming).map(report).collect()
    }

    fn judge(&mut self, Message { claims, context, .. }: &Message, incoming: &Incoming) -> Result {
        require(
            !self.revoked.iter().any(|list| claims.ring.iter().any(|pid| list.names(pid))),
            Error::Revoked("a member of the ring"),
        )?;
        self.parameters.epoch_length().check(claims.epoch, claims.time)?;
        require(
            claims.profile == Profile::A || self.settings.accepts_profile_h,
            Error::Profile(claims.profile),
        )?;
        let now = incoming.now.unwrap_or(claims.time);
        check_window(claims.time, now)?;
        let list = self.revoked.as_ref().ok_or(Error::RevocationUnknown("there is no list"))?;
        list.check_covers(&self.parameters, claims.epoch, now)?;
        self.seen.admit(
            claims.time,
            hash::bytes::<C, 32>("RING-SEEN", framed![context, incoming.channel]),
            now,
        )
    }
}
