//! Batch ECDSA on P-256 for thousands of signatures, on the heap.
//!
//! The equation, its weights and the search after a failure are those of [`super::batch`]. All the
//! signatures under one key share its term, so a busy sender needs no table.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec;
use alloc::vec::Vec;

use rand_core::CryptoRng;

use super::p256::{self, Element, ORDER, Scalar};
use super::quotients::{Divide, Quotient};
use super::{BatchEffort, PreparedKey, equation};
use crate::curves::{EngineCurve, P256Order, P256Prime};
use crate::field::TableEntry;
use crate::field::limbs::{self, Limbs};
use crate::mul::buckets;
use crate::mul::multi::Weight;
use crate::point::{Affine, Jacobian, total_vartime};
use crate::{Backend, EncodedPoint, NoncePoint, Signature};

/// Halving a smaller group costs more than it saves, because every sum ends in 256 doublings.
const SMALLEST_HALVED: usize = 128;
/// More signatures than this make several sums, which bounds their memory.
const LARGEST_SUM: usize = 1 << 16;

/// One signature for [`Backend::accept_by_sum_vartime`].
#[derive(Clone, Copy)]
pub struct Summand<'a> {
    key: usize,
    digest: [u8; 32],
    signature: Signature<'a>,
    is_accepted: bool,
}

impl<'a> Summand<'a> {
    /// `key` is a position among the keys of the call.
    pub fn new(key: usize, digest: [u8; 32], signature: Signature<'a>) -> Self {
        Self { key, digest, signature, is_accepted: false }
    }

    /// Whether it verifies for certain. If not, it may still do so, and must be verified alone.
    pub fn is_accepted(&self) -> bool {
        self.is_accepted
    }
}

/// The signatures that entered a sum. Each has the same position in all four lists.
#[derive(Default)]
struct Terms {
    /// The position of its summand, and that of its key.
    places: Vec<(usize, usize)>,
    nonces: Vec<TableEntry>,
    weights: Vec<Weight>,
    /// The multipliers of G and of the key: e and r, times −z/s.
    quotients: Vec<Quotient>,
}

impl Backend {
    /// Accepts the good signatures that carry the whole R, as far as one weighted sum and its halves
    /// can tell them from bad ones. It rejects none. With a thousand or more that are all good, it
    /// is faster than tables, whatever the number of keys.
    ///
    /// A bad signature is accepted with a probability below 2^-127, **if no sender can predict
    /// `rng`**. See [`Self::verify_batch_vartime`].
    pub fn accept_by_sum_vartime(
        self,
        keys: &[PreparedKey],
        summands: &mut [Summand],
        rng: &mut impl CryptoRng,
    ) -> BatchEffort {
        let mut effort = BatchEffort::default();
        for summands in summands.chunks_mut(LARGEST_SUM) {
            let terms = Terms::new(self, keys.len(), summands, rng);
            effort.batched += terms.places.len();
            terms.search(self, keys, &mut |accepted| {
                effort.accepted += accepted.len();
                accepted.iter().for_each(|&term| summands[terms.places[term].0].is_accepted = true);
            });
        }
        effort
    }
}

impl Terms {
    /// Leaves out each signature that has a value out of range, or an R off the curve.
    fn new(backend: Backend, keys: usize, summands: &[Summand], rng: &mut dyn CryptoRng) -> Self {
        let encoded = summands.iter().map(|summand| match summand.signature.r {
            NoncePoint::Whole { x, y_is_odd } => EncodedPoint::Compressed { x, y_is_odd },
            NoncePoint::XOnly(_) => EncodedPoint::Compressed { x: &[], y_is_odd: false },
        });
        let mut terms = Self::default();
        terms.nonces.reserve(summands.len());
        terms.quotients.reserve(summands.len());
        p256::decode_all_vartime(backend, &Vec::from_iter(encoded), &mut |position, nonce| {
            let Summand { key, digest, signature, .. } = &summands[position];
            let Some((r, s)) = equation::r_and_s::<P256Prime>(signature).filter(|_| *key < keys)
            else {
                return;
            };
            let weight = Weight::random(rng);
            let e = limbs::from_be_bytes(digest);
            terms.places.push((position, *key));
            terms.nonces.push(nonce);
            terms.weights.push(weight);
            terms.quotients.push(Quotient::new::<P256Order>(
                [e, r],
                weight.negated_integer(ORDER),
                s,
            ));
        });
        backend.run::<P256Order, _>(Divide(&mut terms.quotients));
        terms
    }

    /// Hands `accept` each group whose sum is the identity, halving the others breadth-first. The
    /// right half's sum comes by subtraction, and all the left halves together cost one more sum.
    fn search(&self, backend: Backend, keys: &[PreparedKey], accept: &mut dyn FnMut(&[usize])) {
        let mut all: Vec<usize> = (0..self.places.len()).collect();
        let Some(sum) = self.sum(backend, keys, &all) else { return accept(&all) };
        // One faulty sender then spoils few groups.
        all.sort_by_key(|&term| self.places[term].1);
        let mut failing = VecDeque::from([(&all[..], sum)]);
        let mut budget = all.len();
        while let Some((group, sum)) = failing.pop_front() {
            let (left, right) = group.split_at(group.len() / 2);
            if group.len() < SMALLEST_HALVED || left.len() > budget {
                continue;
            }
            budget -= left.len();
            let left_sum = self.sum(backend, keys, left);
            let parts = [Some(sum), left_sum.map(|(x, y)| (x, -y))].into_iter().flatten();
            let right_sum = total_vartime(parts.map(|part| Jacobian::from_affine(&part)));
            for (half, sum) in [(left, left_sum), (right, right_sum)] {
                match sum {
                    Some(sum) => failing.push_back((half, sum)),
                    None => accept(half),
                }
            }
        }
    }

    /// `None` for the identity.
    fn sum(
        &self,
        backend: Backend,
        keys: &[PreparedKey],
        group: &[usize],
    ) -> Option<Affine<Element>> {
        let mut of_generator = Limbs::default();
        let mut of_keys = vec![Limbs::default(); keys.len()];
        for &term in group {
            let [for_generator, for_key] = self.quotients[term].products();
            let of_key = &mut of_keys[self.places[term].1];
            *of_key = Scalar::add_integers(of_key, for_key);
            of_generator = Scalar::add_integers(&of_generator, for_generator);
        }

        let mut points = Vec::with_capacity(group.len() + keys.len() + 2);
        points.extend(group.iter().map(|&term| self.nonces[term]));
        let weights: Vec<_> = group.iter().map(|&term| self.weights[term]).collect();
        let mut scalars = Vec::with_capacity(keys.len() + 2);
        let mut shared = BTreeMap::from([(P256Prime::GENERATOR.0, of_generator)]);
        for (key, scalar) in keys.iter().zip(&of_keys).filter(|(_, it)| !limbs::is_zero(it)) {
            points.push(TableEntry(key.point));
            scalars.push(key.implicit.map_or(*scalar, |(hash, _)| hash.times_integer(scalar)));
            if let Some((_, issuer)) = key.implicit {
                let of_issuer = shared.entry(issuer).or_default();
                *of_issuer = Scalar::add_integers(of_issuer, scalar);
            }
        }
        points.extend(shared.keys().map(|&point| TableEntry(point)));
        scalars.extend(shared.values());
        buckets::sum_vartime::<P256Prime>(backend, &points, &weights, &scalars)
    }
}
