//! P-256 keys that have no table: decoding, extraction and verification, a key in each lane.

use super::equation;
use crate::curves::{EngineCurve, P256Order, P256Prime};
use crate::field::limbs::{self, Limbs};
use crate::field::{Field, Kernel, LaneMask, MAX_LANES, Modulus, Residue, TableEntry};
use crate::generator::GeneratorTable;
use crate::mul::comb::{self, CombTerm, Combs};
use crate::mul::recode::of_lane;
use crate::mul::sum;
use crate::mul::window::Windowed;
use crate::point::{Affine, Jacobian};
use crate::{Backend, Check, Curve, EncodedPoint, Key, Outcome, PublicKey};

pub(crate) type Element = Residue<P256Prime>;
pub(crate) type Scalar = Residue<P256Order>;
type Lanes<T> = heapless::Vec<T, MAX_LANES>;

pub(crate) const ORDER: &Limbs = &P256Order::PRIME;

pub(crate) fn entry_of(key: &PublicKey) -> TableEntry {
    let (x, y) = coordinates_of::<P256Prime>(key);
    TableEntry::new(x, y)
}

/// `M` is the prime of P-256, for public or for secret values.
pub(crate) fn coordinates_of<M: Modulus>(key: &PublicKey) -> Affine<Residue<M>> {
    let element = |bytes| Residue::from_integer(&equation::integer(bytes).unwrap_or_default());
    key.coordinates().map(element).into()
}

/// The reverse of [`coordinates_of`].
pub(crate) fn public_key<M: Modulus>((x, y): Affine<Residue<M>>) -> PublicKey {
    PublicKey::new(Curve::NistP256, &x.to_bytes(), &y.to_bytes())
}

/// Hands `each` the index and the entry of every point that is valid, in order.
pub(crate) fn decode_all_vartime(
    backend: Backend,
    points: &[EncodedPoint],
    each: &mut dyn FnMut(usize, TableEntry),
) {
    struct Decode<'a>(&'a [EncodedPoint<'a>], &'a mut dyn FnMut(usize, TableEntry));

    impl Kernel<P256Prime> for Decode<'_> {
        type Output = ();

        fn run<F: Field<Modulus = P256Prime>, const N: usize>(self) {
            let mut deliver =
                |first: usize, count: usize, ((x, y), invalid): (Affine<F>, LaneMask)| {
                    F::scatter(x, y, |lane, entry| {
                        if lane < count && invalid >> lane & 1 == 0 {
                            self.1(first + lane, entry);
                        }
                    });
                };
            for (first, pair) in (0..).step_by(2 * F::LANES).zip(self.0.chunks(2 * F::LANES)) {
                if pair.len() <= F::LANES {
                    return deliver(first, pair.len(), decode_vartime(pair));
                }
                let left = Decoding::new(&pair[..F::LANES]);
                let right = Decoding::new(&pair[F::LANES..]);
                let roots = P256Prime::root_candidates([left.y_squared, right.y_squared]);
                deliver(first, F::LANES, left.finish(Some(roots[0])));
                deliver(first + F::LANES, right.points.len(), right.finish(Some(roots[1])));
            }
        }
    }
    backend.run(Decode(points, each));
}

/// Decodes one point for each lane in use. Lanes in the mask had none, and hold the generator.
fn decode_vartime<F: Field<Modulus = P256Prime>>(points: &[EncodedPoint]) -> (Affine<F>, LaneMask) {
    let decoding = Decoding::<F>::new(points);
    decoding.finish(
        (decoding.compressed != 0).then(|| P256Prime::root_candidates([decoding.y_squared])[0]),
    )
}

/// A group of points, up to the square root.
struct Decoding<'a, F> {
    points: &'a [EncodedPoint<'a>],
    point: Affine<F>,
    y_squared: F,
    compressed: LaneMask,
    invalid: LaneMask,
}

impl<'a, F: Field<Modulus = P256Prime>> Decoding<'a, F> {
    fn new(points: &'a [EncodedPoint<'a>]) -> Self {
        let mut invalid = 0;
        let mut compressed = 0;
        let mut entries = Lanes::new();
        for (lane, point) in points.iter().enumerate() {
            let y = match point {
                EncodedPoint::Uncompressed { y, .. } => Element::from_bytes_vartime(y),
                EncodedPoint::Compressed { .. } => {
                    compressed |= 1 << lane;
                    Some(Element::ZERO)
                }
            };
            let entry =
                Element::from_bytes_vartime(point.x()).zip(y).map(|(x, y)| TableEntry::new(x, y));
            invalid |= LaneMask::from(entry.is_none()) << lane;
            entries.extend([entry.unwrap_or(P256Prime::GENERATOR)]);
        }
        F::compiled(
            #[inline(always)]
            || {
                let point = F::gather(|lane| of_lane(&entries, lane), 0);
                Self {
                    points,
                    point,
                    y_squared: P256Prime::y_squared(point.0),
                    compressed,
                    invalid,
                }
            },
        )
    }

    fn finish(&self, root: Option<F>) -> (Affine<F>, LaneMask) {
        F::compiled(
            #[inline(always)]
            || {
                let (x, mut y) = self.point;
                if let Some(root) = root {
                    let odd = (0..self.points.len()).fold(0, |odd, lane| {
                        odd | LaneMask::from(self.points[lane].y_is_odd()) << lane
                    });
                    y = F::select(self.compressed, root.negate_in(root.odd_lanes() ^ odd), y);
                }
                let invalid = self.invalid | !F::reduce(y.square() - self.y_squared).zero_lanes();
                let generator = F::gather(|_| &P256Prime::GENERATOR, 0);
                ((F::select(invalid, generator.0, x), F::select(invalid, generator.1, y)), invalid)
            },
        )
    }
}

/// A group of keys on one path, each written as `hash·point + issuer` or as `point` alone.
struct KeyGroup<'k, F> {
    point: Affine<F>,
    /// These three are empty for keys that are not implicit, and the last without tables.
    hashes: Lanes<Scalar>,
    issuers: Lanes<EncodedPoint<'k>>,
    issuer_tables: Lanes<&'k [TableEntry]>,
    invalid: LaneMask,
}

impl<'k, F: Field<Modulus = P256Prime>> KeyGroup<'k, F> {
    fn new(keys: impl Iterator<Item = Key<'k>>) -> Self {
        let mut points = Lanes::new();
        let mut hashes = Lanes::new();
        let mut issuers = Lanes::new();
        let mut issuer_tables = Lanes::new();
        let mut zero_hash = 0;
        for (lane, key) in keys.enumerate() {
            match key {
                Key::Encoded(_, point) => points.extend([point]),
                Key::Implicit { reconstruction, hash, issuer, issuer_table } => {
                    let hash = Scalar::from_integer(&limbs::from_be_bytes(&hash));
                    zero_hash |= LaneMask::from(hash.is_zero()) << lane;
                    points.extend([reconstruction]);
                    hashes.extend([hash]);
                    issuers.extend([issuer.point()]);
                    issuer_tables.extend(issuer_table.map(|table| table.entries));
                }
                Key::Table(_) => unreachable!("keys are sorted by path"),
            }
        }
        let (point, invalid) = decode_vartime(&points);
        Self { point, hashes, issuers, issuer_tables, invalid: invalid | zero_hash }
    }

    /// The keys themselves. Lanes without a valid one are added to `invalid`, and hold some point.
    #[inline(never)]
    fn extract(&mut self) -> Jacobian<F> {
        let stand_in = F::compiled(
            #[inline(always)]
            || Jacobian::from_affine(&self.point),
        );
        if self.hashes.is_empty() {
            return stand_in;
        }
        let hashes = self.hashes.iter().map(|hash| hash.to_integer());
        let mut key =
            sum::interleaved_vartime(&[Windowed::new_vartime(&self.point, hashes, ORDER)], &[]);
        let issuer = decode_vartime(&self.issuers).0;
        F::compiled(
            #[inline(always)]
            || {
                key.add_vartime(&issuer);
                self.invalid |= key.z.zero_lanes();
                Jacobian::select(self.invalid, &stand_in, &key)
            },
        )
    }
}

/// Checks whose keys are on one path and have no table.
pub(super) struct Verify<'r, 'c, 'k>(pub(super) Backend, pub(super) &'r mut [&'c mut Check<'k>]);

impl Kernel<P256Prime> for Verify<'_, '_, '_> {
    type Output = ();

    /// One sum, `u1·G + u2·Q`. For an implicit key it is `u1·G + (u2·e)·V + u2·U`.
    #[inline(never)]
    fn run<F: Field<Modulus = P256Prime>, const N: usize>(self) {
        let Self(backend, checks) = self;
        let equations = equation::equations_vartime::<P256Prime>(backend, checks);
        for (checks, equations) in checks.chunks_mut(F::LANES).zip(equations.chunks(F::LANES)) {
            let keys = KeyGroup::<F>::new(checks.iter().map(|check| check.key));
            let u2 = || equations.iter().map(|equation| equation.u2);
            let point_scalars = u2()
                .enumerate()
                .map(|(lane, u2)| keys.hashes.get(lane).map_or(u2, |hash| hash.times_integer(&u2)));
            let mut windowed = heapless::Vec::<_, 2>::new();
            windowed.extend([Windowed::new_vartime(&keys.point, point_scalars, ORDER)]);

            let generator: Lanes<_> = equations
                .iter()
                .map(|equation| CombTerm::new(P256Prime::generator_table(), &equation.u1, ORDER))
                .collect();
            let issuer: Lanes<_> = keys
                .issuer_tables
                .iter()
                .zip(u2())
                .map(|(table, u2)| CombTerm::new(table, &u2, ORDER))
                .collect();
            let mut combs = heapless::Vec::<_, 2>::from_array([Combs::new(&generator)]);
            if !issuer.is_empty() {
                combs.extend([Combs::new(&issuer)]);
            } else if !keys.issuers.is_empty() {
                windowed.extend([Windowed::new_vartime(
                    &decode_vartime(&keys.issuers).0,
                    u2(),
                    ORDER,
                )]);
            }

            let holding =
                equation::holding(&sum::interleaved_vartime(&windowed, &combs), equations);
            for (lane, check) in checks.iter_mut().enumerate() {
                check.outcome = Some(match keys.invalid >> lane & 1 {
                    0 => Outcome::of(holding >> lane & 1 == 1),
                    _ => Outcome::InvalidKey,
                });
            }
        }
    }
}

/// Requests whose keys are on one path and whose tables have one size.
pub(super) struct FillTables<'r, 'k, 't>(pub(super) &'r mut [(Key<'k>, &'t mut [TableEntry])]);

impl Kernel<P256Prime> for FillTables<'_, '_, '_> {
    type Output = ();

    #[inline(never)]
    fn run<F: Field<Modulus = P256Prime>, const N: usize>(self) {
        for requests in self.0.chunks_mut(F::LANES) {
            let mut keys = KeyGroup::<F>::new(requests.iter().map(|(key, _)| *key));
            let mut tables: Lanes<_> = requests.iter_mut().map(|(_, table)| &mut **table).collect();
            comb::fill_vartime::<F, N>(&keys.extract(), &mut tables);
            for (lane, table) in tables.iter_mut().enumerate() {
                if keys.invalid >> lane & 1 == 1 {
                    table[0] = TableEntry::EMPTY;
                }
            }
        }
    }
}

pub(crate) fn resolve_vartime(key: &Key) -> Option<PublicKey> {
    if let Key::Table(_) = key {
        return None;
    }
    let mut keys = KeyGroup::<Element>::new([*key].into_iter());
    let point = keys.extract();
    (keys.invalid & 1 == 0)
        .then(|| public_key(Jacobian::scaled(point.x, point.y, point.z.invert_vartime())))
}
