//! Batch ECDSA on P-256, for signatures that carry the whole R and keys that have no table.
//!
//! With random weights z, and w = z/s, all signatures of a group are accepted if
//!
//! ```text
//! Σ z·R − Σ (w·r·h)·V − Σ (w·r)·U − (Σ w·e)·G = O
//! ```
//!
//! where an explicit key takes the place of U and has no V. Without weights, errors can be made to
//! cancel. A batch only ever accepts: what it does not is left to the single verifier.

use core::ops::Range;

use rand_core::CryptoRng;

use super::equation;
use super::p256::{self, Element, ORDER, Scalar};
use crate::curves::P256Prime;
use crate::field::limbs::{self, Limbs};
use crate::field::{MAX_LANES, TableEntry};
use crate::generator::GeneratorTable;
use crate::mul::comb::{CombTerm, Combs};
use crate::mul::multi::{Exceptional, MultiSum, SMALL_STACK_TERMS, Weight};
use crate::mul::sum;
use crate::point::{Affine, Jacobian, total_vartime};
use crate::{Backend, Check, Curve, EncodedPoint, Key, NoncePoint, Outcome};

const MAX_BATCH: usize = if crate::HAS_SMALL_STACK { SMALL_STACK_TERMS / 3 } else { 256 };

/// How a call to [`Backend::verify_batch_vartime`] went. It says nothing about outcomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchEffort {
    /// The signatures that entered a batch.
    pub batched: usize,
    /// Those of them that a batch accepted. The others were then verified singly.
    pub accepted: usize,
}

/// One signature's part in the equation, with its weight applied and its signs in place.
struct Item {
    index: usize,
    nonce: (TableEntry, Weight),
    /// V or an explicit key.
    point: (TableEntry, Scalar),
    issuer: Option<(TableEntry, Scalar)>,
    generator: Scalar,
}

/// A group's sum: `None` is the identity.
type GroupSum = Option<Affine<Element>>;

fn batchable<'a>(check: &Check<'a>) -> Option<(EncodedPoint<'a>, EncodedPoint<'a>)> {
    let (None, NoncePoint::Whole { x, y_is_odd }) = (check.outcome, check.signature.r) else {
        return None;
    };
    let (Key::Encoded(_, point) | Key::Implicit { reconstruction: point, .. }) = check.key else {
        return None;
    };
    (check.key.curve() == Curve::NistP256)
        .then_some((EncodedPoint::Compressed { x, y_is_odd }, point))
}

impl Backend {
    /// As [`Self::verify_each_vartime`], but first tries the P-256 signatures that carry the whole
    /// R, and whose keys have no table, as one batch. That is two to three times as fast if all of
    /// them are good, and up to twice as slow if many are not.
    ///
    /// The outcomes are the same, except with a probability below 2^-127 for each signature. That
    /// holds only if **no sender can predict `rng`**: each signature's 128-bit weight is drawn from
    /// it during this call. Use the operating system's generator, or one seeded from it in secret.
    pub fn verify_batch_vartime(
        self,
        checks: &mut [Check],
        rng: &mut impl CryptoRng,
    ) -> BatchEffort {
        self.verify_with_weights(checks, rng)
    }

    fn verify_with_weights(self, checks: &mut [Check], rng: &mut dyn CryptoRng) -> BatchEffort {
        let mut effort = BatchEffort::default();
        let mut next = 0;
        loop {
            let candidates =
                (next..checks.len()).filter(|&index| batchable(&checks[index]).is_some());
            let indices: heapless::Vec<usize, MAX_BATCH> = candidates.take(MAX_BATCH).collect();
            let Some(&last) = indices.last().filter(|_| indices.len() >= self.smallest_batch())
            else {
                break;
            };
            next = last + 1;
            let mut items = heapless::Vec::new();
            self.add_items(&mut items, checks, &indices, rng);
            effort.batched += items.len();
            self.search(&items, |accepted| {
                effort.accepted += accepted.len();
                accepted.iter().for_each(|item| checks[item.index].outcome = Some(Outcome::Valid));
            });
        }
        self.verify_each_vartime(checks);
        effort
    }

    /// Below this, a batch's fixed chain of doublings costs more than it saves.
    fn smallest_batch(self) -> usize {
        if self == Self::PORTABLE { 3 } else { 2 * self.lanes() }
    }

    /// Leaves out each signature that has a value out of range, or a point off the curve.
    fn add_items(
        self,
        items: &mut heapless::Vec<Item, MAX_BATCH>,
        checks: &[Check],
        indices: &[usize],
        rng: &mut dyn CryptoRng,
    ) {
        let pairs = indices.iter().filter_map(|&index| batchable(&checks[index]));
        let encoded: heapless::Vec<_, { 2 * MAX_BATCH }> = pairs.flat_map(<[_; 2]>::from).collect();
        let mut inverses = heapless::Vec::<Scalar, MAX_BATCH>::new();
        let mut last_issuer = None;
        let mut last_point = None;
        p256::decode_all_vartime(self, &encoded, &mut |position, point| {
            // An item is complete at its second point, if its R came just before.
            let before = last_point.replace((position, point));
            let Some((_, nonce)) =
                before.filter(|&(before, _)| position % 2 == 1 && before + 1 == position)
            else {
                return;
            };
            let index = indices[position / 2];
            let check = &checks[index];
            let (Some((r, s)), Some(e)) = (
                equation::r_and_s::<P256Prime>(&check.signature),
                equation::integer(check.digest()),
            ) else {
                return;
            };
            let r = Scalar::from_integer(&r);
            let (point_factor, issuer) = match check.key {
                Key::Implicit { hash, issuer, .. } => {
                    let known = last_issuer.filter(|&(key, _)| key == issuer);
                    let (_, entry) = *last_issuer
                        .insert(known.unwrap_or_else(|| (issuer, p256::entry_of(issuer))));
                    (r * Scalar::from_integer(&limbs::from_be_bytes(&hash)), Some((entry, r)))
                }
                _ => (r, None),
            };
            if !point_factor.is_zero() {
                let weight = Weight::random(rng);
                let generator = Scalar::from_integer(&e);
                items.extend([Item {
                    index,
                    nonce: (nonce, weight),
                    point: (point, point_factor),
                    issuer,
                    generator,
                }]);
                inverses.extend([Scalar::from_integer(&s)]);
            }
        });
        Scalar::invert_all_vartime(&mut inverses);
        for (item, &inverse) in items.iter_mut().zip(&inverses) {
            let factor = -(item.nonce.1.to_scalar() * inverse);
            let scalars = [&mut item.point.1, &mut item.generator]
                .into_iter()
                .chain(item.issuer.as_mut().map(|it| &mut it.1));
            scalars.for_each(|scalar| *scalar = *scalar * factor);
        }
    }

    /// Hands `accept` each group whose sum is the identity, halving the others breadth-first. The
    /// right half's sum comes by subtraction, and all the left halves together cost one more batch.
    fn search(self, items: &[Item], mut accept: impl FnMut(&[Item])) {
        let mut groups = heapless::Deque::<(Range<usize>, GroupSum), MAX_BATCH>::new();
        if let Ok(sum) = self.group_sum(items) {
            let _ = groups.push_back((0..items.len(), sum));
        }
        let mut budget = items.len();
        while let Some((group, sum)) = groups.pop_front() {
            let Some(sum) = sum else {
                accept(&items[group]);
                continue;
            };
            let half = group.len() / 2;
            if group.len() < self.smallest_batch() || half > budget {
                continue;
            }
            budget -= half;
            let left = group.start..group.start + half;
            let right = group.start + half..group.end;
            let Ok(left_sum) = self.group_sum(&items[left.clone()]) else { continue };
            let parts = [Some(sum), left_sum.map(|(x, y)| (x, -y))].into_iter().flatten();
            let right_sum = total_vartime(parts.map(|part| Jacobian::from_affine(&part)));
            // Groups are disjoint and not empty, so there is room.
            let _ = groups.push_back((left, left_sum));
            let _ = groups.push_back((right, right_sum));
        }
    }

    fn group_sum(self, items: &[Item]) -> Result<GroupSum, Exceptional> {
        let mut nonces = heapless::Vec::<_, MAX_BATCH>::new();
        nonces.extend(items.iter().map(|item| item.nonce));
        // Terms of the same point merge: one for each issuer, and one for each certificate.
        let mut terms = heapless::Vec::<(TableEntry, Scalar), { 2 * MAX_BATCH }>::new();
        // The terms' first words, close together, are much quicker to search than the terms.
        let mut words = heapless::Vec::<u32, { 2 * MAX_BATCH }>::new();
        for (point, scalar) in items
            .iter()
            .filter_map(|item| item.issuer.as_ref())
            .chain(items.iter().map(|item| &item.point))
        {
            let word = point.0[0][0] as u32;
            match words
                .contains(&word)
                .then(|| terms.iter_mut().find(|term| term.0.0 == point.0))
                .flatten()
            {
                Some((_, sum)) => *sum = *sum + *scalar,
                None => {
                    terms.extend([(*point, *scalar)]);
                    words.extend([word]);
                }
            }
        }
        let mut full = heapless::Vec::<(TableEntry, Limbs), { 2 * MAX_BATCH }>::new();
        full.extend(
            terms
                .iter()
                .filter(|(_, scalar)| !scalar.is_zero())
                .map(|(point, scalar)| (*point, scalar.to_integer())),
        );
        let lanes = self.multi_sum_vartime(&full, &nonces)?;

        let generator =
            items.iter().fold(Scalar::ZERO, |sum, item| sum + item.generator).to_integer();
        let generator = [CombTerm::new(P256Prime::generator_table(), &generator, ORDER)];
        Ok(total_vartime(
            lanes.into_iter().chain([sum::interleaved_vartime(&[], &[Combs::new(&generator)])]),
        ))
    }

    /// The parts of a sum of multiples of P-256 points.
    pub(crate) fn multi_sum_vartime(
        self,
        full: &[(TableEntry, Limbs)],
        weighted: &[(TableEntry, Weight)],
    ) -> Result<heapless::Vec<Jacobian<Element>, MAX_LANES>, Exceptional> {
        let fills_lanes =
            [full.len(), weighted.len()].iter().all(|&len| len == 0 || len >= self.lanes());
        if fills_lanes { self } else { Self::PORTABLE }.run(MultiSum {
            full,
            weighted,
            order: ORDER,
        })
    }
}
