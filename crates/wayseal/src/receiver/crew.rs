//! Verifying on many threads. Each has a receiver of its own, which borrows some shards for a call.
//!
//! Every one of them learns all the authorities that messages carry, in the order of the messages,
//! so their clones of [`Trust`](crate::Trust) stay equal.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use rayon::prelude::*;

use super::pending::Pending;
use super::round::{CHUNK, round_len};
use super::shards::Shard;
use super::{Capacity, Message, Receiver};
use crate::{HashedId8, Report, signed};

/// Fewer messages than this are not worth a thread.
const MIN_SHARE: usize = 256;
/// More make no thread faster.
const FULL_SHARE: usize = 4096;
/// Those of the other threads lie outside the receiver's capacity.
const MOST_ISSUER_TABLES: usize = 16;

/// Where a message must go.
#[derive(Clone, Copy)]
struct Route {
    shard: u8,
    /// Whether it carries an authority that every thread must learn.
    teaches: bool,
}

/// What the threads of one call have in common.
struct Call<'c, 'm, F, D> {
    messages: &'c [Message<'m>],
    /// The positions of the messages that teach.
    lessons: Vec<usize>,
    find_certificate: F,
    deliver: D,
}

impl Receiver<'_> {
    /// As [`Self::verify_many_with`], but `deliver` gets each report together with the item of
    /// `places` that has its message's position. Messages past the last place are left out.
    ///
    /// After [`Self::set_parallel`], the threads share out the senders and need not wait for each
    /// other. `deliver` is then called on all of them, in no particular order. If it panics, the
    /// receiver loses some of its stores, and refuses their senders from then on.
    pub fn verify_into<'m, T: Send>(
        &mut self,
        messages: &[Message<'m>],
        places: Vec<T>,
        find_certificate: impl Fn(usize, HashedId8) -> Option<&'m [u8]> + Sync,
        deliver: impl Fn(T, Report<'m>) + Sync,
    ) {
        let messages = &messages[..messages.len().min(places.len())];
        let shards = self.shards.others.len() + 1;
        let threads = self.workers.count().min(shards).min(messages.len() / MIN_SHARE);
        if threads < 2 {
            let call = Call { messages, lessons: Vec::new(), find_certificate, deliver };
            return self.verify_share(&call, (0..messages.len()).zip(places).collect());
        }

        self.trust.authorities.settle();
        let routes: Vec<_> =
            messages.par_iter().with_min_len(MIN_SHARE).map(|it| self.route(it)).collect();
        let owners = share_out(&routes, shards, threads);
        let mut shares: Vec<_> =
            (0..threads).map(|_| Vec::with_capacity(2 * messages.len() / threads)).collect();
        for (position, (route, place)) in routes.iter().zip(places).enumerate() {
            shares[owners[usize::from(route.shard)]].push((position, place));
        }
        let lessons = (0..routes.len()).filter(|&position| routes[position].teaches).collect();
        let call = Call { messages, lessons, find_certificate, deliver };

        let mut helpers = self.take_helpers(threads - 1);
        self.swap_shards(&mut helpers, &owners);
        let crew: Vec<_> = core::iter::once(&mut *self).chain(&mut helpers).zip(shares).collect();
        (crew.into_par_iter().with_max_len(1))
            .for_each(|(receiver, share)| receiver.verify_share(&call, share));
        self.swap_shards(&mut helpers, &owners);
        self.helpers = helpers;
    }

    /// Hands `each` the reports in order, on this thread.
    pub(super) fn verify_in_order<'m>(
        &mut self,
        messages: &[Message<'m>],
        mut each: impl FnMut(Report<'m>),
    ) {
        for messages in messages.chunks(self.workers.count() * FULL_SHARE) {
            let mut reports = vec![None; messages.len()];
            let places = reports.iter_mut().collect();
            self.verify_into(messages, places, |_, _| None, |place, report| *place = Some(report));
            reports.into_iter().flatten().for_each(&mut each);
        }
    }

    fn route(&self, message: &Message) -> Route {
        let mut pending = Pending::new(*message);
        pending.parse();
        let teaches = pending.signed.is_ok_and(|it| self.trust.authorities.may_learn_from(&it));
        Route { shard: self.shards.number_of(pending.signer) as u8, teaches }
    }

    /// Lends each shard to its owner, or takes it back. Owner 0 is this receiver.
    fn swap_shards(&mut self, helpers: &mut [Self], owners: &[usize]) {
        for (number, helper) in (1..).zip(helpers) {
            let pairs = self.shards.iter_mut().zip(helper.shards.iter_mut()).zip(owners);
            pairs
                .filter(|(_, owner)| **owner == number)
                .for_each(|((a, b), _)| core::mem::swap(a, b));
        }
    }

    /// At least `count` receivers that would judge as this one does.
    fn take_helpers(&mut self, count: usize) -> Vec<Self> {
        let mut helpers = core::mem::take(&mut self.helpers);
        while helpers.len() < count {
            helpers.push(self.new_helper());
        }
        for helper in &mut helpers[..count] {
            if helper.trust.authorities.revision() != self.trust.authorities.revision() {
                helper.trust = self.trust.clone();
            }
            helper.policy.clone_from(&self.policy);
            helper.backend = self.backend;
            helper.workers = self.workers;
        }
        helpers
    }

    fn new_helper(&mut self) -> Self {
        let mut capacity = Capacity::default().without_traffic();
        let tables = self.issuer_tables.layout();
        capacity.issuer_tables = tables.count.min(MOST_ISSUER_TABLES);
        capacity.issuer_table_bytes = tables.entries * size_of::<wayseal_ec::TableEntry>();
        let mut helper = Self::with_storage(capacity.into(), *self.batching.new_seed());
        helper.trust = self.trust.clone();
        let vacant = |_| Shard::on_heap(capacity, 1, self.hash);
        helper.shards.others = self.shards.others.iter().map(vacant).collect();
        helper
    }

    /// `share` has the position and the place of each message, in order.
    fn verify_share<'m, T>(
        &mut self,
        call: &Call<'_, 'm, impl Fn(usize, HashedId8) -> Option<&'m [u8]>, impl Fn(T, Report<'m>)>,
        share: Vec<(usize, T)>,
    ) {
        let mut lessons = &call.lessons[..];
        let (positions, places): (Vec<_>, Vec<_>) = share.into_iter().unzip();
        let mut places = places.into_iter();
        for positions in positions.chunks(round_len(positions.len())) {
            let mut round = self.start_round(positions.iter().map(|&it| call.messages[it]));
            let mut find = |number: usize, id| (call.find_certificate)(positions[number], id);
            self.gather_evidence::<CHUNK>(&mut round, &mut find);
            for ((number, pending), place) in round.iter().enumerate().zip(&mut places) {
                self.learn_before(positions[number], &mut lessons, call.messages);
                (call.deliver)(place, self.commit(pending, number, &mut find));
            }
            self.end_round(round);
        }
        self.learn_before(usize::MAX, &mut lessons, call.messages);
    }

    /// Learns from other threads' messages before `position`. Its own will teach as it is committed.
    fn learn_before(&mut self, position: usize, lessons: &mut &[usize], messages: &[Message]) {
        while let Some((&lesson, rest)) = lessons.split_first().filter(|it| *it.0 <= position) {
            if let (true, Ok(signed)) = (lesson < position, signed::parse(messages[lesson].bytes)) {
                self.trust.authorities.learn_from(&signed);
            }
            *lessons = rest;
        }
    }
}

/// The thread of each shard: the busiest shards first, each to the thread that has least so far.
fn share_out(routes: &[Route], shards: usize, threads: usize) -> Vec<usize> {
    let mut messages = vec![0; shards];
    routes.iter().for_each(|route| messages[usize::from(route.shard)] += 1);
    let mut busiest: Vec<_> = (0..shards).collect();
    busiest.sort_unstable_by_key(|&shard| Reverse(messages[shard]));
    let mut loads = vec![0usize; threads];
    let mut owners = vec![0; shards];
    for shard in busiest {
        owners[shard] = (0..threads).min_by_key(|&thread| loads[thread]).unwrap_or(0);
        loads[owners[shard]] += messages[shard];
    }
    owners
}
