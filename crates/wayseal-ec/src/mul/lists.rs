//! The sums of many lists of points, a list in each lane.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::recode::of_lane;
use crate::field::limbs;
use crate::field::{Field, Kernel, LaneMask, MAX_LANES, Modulus, Residue, TableEntry, Unreduced};
use crate::point::{Affine, Jacobian, add_to_each_vartime, total_vartime};

/// The groups of lanes that share an inversion.
const GROUPS: usize = 256;

/// On a curve of prime order, no point has y = 0.
#[inline]
pub(super) fn is_identity(sum: &TableEntry) -> bool {
    limbs::is_zero(&sum.0[1])
}

/// A point's position, and whether it is negated.
#[derive(Clone, Copy, Default)]
pub(super) struct Member(u32);

impl Member {
    #[inline(always)]
    pub(super) fn new(position: usize, is_negated: bool) -> Self {
        Self((position as u32) << 1 | u32::from(is_negated))
    }

    #[inline(always)]
    fn entry(self, points: &[TableEntry]) -> &TableEntry {
        &points[(self.0 >> 1) as usize]
    }

    fn point<M: Modulus>(self, points: &[TableEntry]) -> Affine<Residue<M>> {
        Field::gather(|_| self.entry(points), self.0 as LaneMask & 1)
    }
}

/// Where a list's members lie.
#[derive(Clone, Copy)]
struct Span {
    list: u32,
    start: u32,
    len: u32,
}

/// Lists of points. Its output has each list's sum, with [`TableEntry::EMPTY`] for the identity.
pub(super) struct Lists<'a> {
    points: &'a [TableEntry],
    members: Vec<Member>,
    /// The longest first, so that lists which share lanes end together.
    spans: Vec<Span>,
}

impl<'a> Lists<'a> {
    /// `memberships` pairs each member with the number of its list, which is below `count`.
    pub(super) fn new(
        points: &'a [TableEntry],
        count: usize,
        memberships: &[(u32, Member)],
    ) -> Self {
        let mut places = vec![0u32; count];
        memberships.iter().for_each(|&(list, _)| places[list as usize] += 1);
        let mut spans = Vec::with_capacity(count);
        let mut start = 0;
        for (list, place) in (0..).zip(&mut places) {
            let len = core::mem::replace(place, start);
            spans.push(Span { list, start, len });
            start += len;
        }
        let mut members = vec![Member::default(); memberships.len()];
        for &(list, member) in memberships {
            let place = &mut places[list as usize];
            members[*place as usize] = member;
            *place += 1;
        }
        spans.sort_unstable_by_key(|span| Reverse(span.len));
        Self { points, members, spans }
    }

    /// Member number `step` of each list in a group of lanes.
    #[inline(always)]
    fn addend<F: Field>(&self, spans: &[Span], group: usize, step: u32) -> Unreduced<F> {
        let mut entries = [&TableEntry::EMPTY; MAX_LANES];
        let mut negate = 0;
        for (lane, entry) in entries.iter_mut().enumerate().take(F::LANES) {
            let member =
                self.members[(of_lane(spans, group * F::LANES + lane).start + step) as usize];
            *entry = member.entry(self.points);
            negate |= (member.0 as LaneMask & 1) << lane;
        }
        F::gather_unreduced(|lane| entries[lane], negate)
    }

    /// Sums at most [`GROUPS`] groups of lists that are not empty.
    fn sum_together<F: Field>(&self, spans: &[Span], results: &mut [TableEntry]) {
        let mut sums = Vec::with_capacity(spans.len().div_ceil(F::LANES));
        F::compiled(
            #[inline(always)]
            || {
                for group in 0..spans.len().div_ceil(F::LANES) {
                    sums.push(F::reduce_both(self.addend::<F>(spans, group, 0)));
                }
            },
        );
        let mut spoiled = [0 as LaneMask; GROUPS];
        let mut open = spans;
        for step in 1.. {
            let ending = open.partition_point(|span| span.len > step)..open.len();
            let groups = (ending.start / F::LANES..ending.end.div_ceil(F::LANES))
                .filter(|_| !ending.is_empty());
            for group in groups {
                F::scatter(sums[group].0, sums[group].1, |lane, sum| {
                    if ending.contains(&(group * F::LANES + lane)) {
                        let span = open[group * F::LANES + lane];
                        results[span.list as usize] = match spoiled[group] >> lane & 1 {
                            0 => sum,
                            _ => self.sum_alone::<F::Modulus>(span),
                        };
                    }
                });
            }
            open = &open[..ending.start];
            if open.is_empty() {
                return;
            }
            add_to_each_vartime::<F, GROUPS>(
                &mut sums[..open.len().div_ceil(F::LANES)],
                #[inline(always)]
                |group| self.addend::<F>(open, group, step),
                drop,
                |group, lanes| spoiled[group] |= lanes,
            );
        }
    }

    /// For a list in which two points with the same x met.
    #[cold]
    fn sum_alone<M: Modulus>(&self, span: Span) -> TableEntry {
        let members = &self.members[span.start as usize..][..span.len as usize];
        let mut sum = Jacobian::from_affine(&members[0].point::<M>(self.points));
        members[1..].iter().for_each(|member| sum.add_vartime(&member.point(self.points)));
        total_vartime([sum].into_iter()).map_or(TableEntry::EMPTY, |(x, y)| TableEntry::new(x, y))
    }
}

impl<M: Modulus> Kernel<M> for Lists<'_> {
    type Output = Vec<TableEntry>;

    fn run<F: Field<Modulus = M>, const N: usize>(self) -> Self::Output {
        let mut results = vec![TableEntry::EMPTY; self.spans.len()];
        let filled = self.spans.partition_point(|span| span.len > 0);
        for spans in self.spans[..filled].chunks(GROUPS * F::LANES) {
            self.sum_together::<F>(spans, &mut results);
        }
        results
    }
}
