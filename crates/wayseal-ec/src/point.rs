//! Point formulas for curves with a = −3, written once for every field back end.
//! Formula names are those of the Explicit-Formulas Database.

use crate::field::{Field, LaneMask, MAX_LANES, Modulus, Residue, Unreduced};

/// x and y. Never the identity.
pub(crate) type Affine<F> = (F, F);

/// (X/Z², Y/Z³), or the identity where Z is zero.
#[derive(Clone, Copy)]
pub(crate) struct Jacobian<F> {
    pub(crate) x: F,
    pub(crate) y: F,
    pub(crate) z: F,
}

impl<F: Field> Jacobian<F> {
    #[inline(always)]
    pub(crate) fn from_affine(&(x, y): &Affine<F>) -> Self {
        Self { x, y, z: F::one() }
    }

    #[inline(always)]
    pub(crate) fn select(lanes: LaneMask, if_set: &Self, if_clear: &Self) -> Self {
        Self {
            x: F::select(lanes, if_set.x, if_clear.x),
            y: F::select(lanes, if_set.y, if_clear.y),
            z: F::select(lanes, if_set.z, if_clear.z),
        }
    }

    /// dbl-2001-b with the result scaled by 1/2, which removes the small multiples. 4M + 4S.
    #[inline(never)]
    pub(crate) fn double(&mut self) {
        if F::double_point([&mut self.x, &mut self.y, &mut self.z]) {
            return;
        }
        F::compiled(
            #[inline(always)]
            || {
                let zz = self.z.square();
                let yy = self.y.square();
                self.z = self.y * self.z;
                let product = F::reduce(self.x - zz) * F::reduce(self.x + zz);
                let xyy = self.x * yy;
                let slope = F::reduce(product + product.half());
                let yyyy = yy.square();
                self.x = F::reduce(slope.square() - xyy - xyy);
                self.y = F::reduce(slope * F::reduce(xyy - self.x) - yyyy);
            },
        );
    }

    /// madd-2004-hmv. 8M + 3S. Leaves Z = 0 if `self` is the identity or has the x of `other`,
    /// and X = 0 as well if the two are equal. Returns the lanes where `self` was the identity.
    #[inline(never)]
    pub(crate) fn add_distinct(&mut self, other: &Affine<F>) -> LaneMask {
        F::compiled(
            #[inline(always)]
            || {
                let was_identity = self.z.zero_lanes();
                if F::add_point([&mut self.x, &mut self.y, &mut self.z], other) {
                    return was_identity;
                }
                let zz = self.z.square();
                let zzz = zz * self.z;
                let dx = F::reduce(other.0 * zz - self.x);
                let dy = F::reduce(other.1 * zzz - self.y);
                let dx2 = dx.square();
                self.z = self.z * dx;
                let dy2 = dy.square();
                let dx3 = dx2 * dx;
                let x_scaled = self.x * dx2;
                let y_scaled = self.y * dx3;
                self.x = F::reduce(dy2 - dx3 - x_scaled - x_scaled);
                self.y = F::reduce(dy * F::reduce(x_scaled - self.x) - y_scaled);
                was_identity
            },
        )
    }

    /// Addition that is right for all inputs.
    #[inline(always)]
    pub(crate) fn add_vartime(&mut self, other: &Affine<F>) {
        let was_identity = self.add_distinct(other);
        if self.z.zero_lanes() != 0 {
            self.repair_sum(other, was_identity);
        }
    }

    /// Mends the lanes in which [`Self::add_distinct`] met the identity or equal points.
    #[cold]
    pub(crate) fn repair_sum(&mut self, other: &Affine<F>, was_identity: LaneMask) {
        F::compiled(
            #[inline(always)]
            || {
                let were_equal = self.z.zero_lanes() & self.x.zero_lanes();
                let other = Self::from_affine(other);
                let mut twice = other;
                twice.double();
                *self = Self::select(was_identity, &other, &Self::select(were_equal, &twice, self));
            },
        );
    }

    /// Each lane's point on its own.
    pub(crate) fn lanes(&self) -> heapless::Vec<Jacobian<Residue<F::Modulus>>, MAX_LANES> {
        let mut lanes = heapless::Vec::new();
        F::scatter(self.x, self.y, |_, entry| {
            lanes.extend([Jacobian::from_affine(&entry.coordinates())])
        });
        F::scatter(self.z, self.z, |lane, entry| lanes[lane].z = entry.coordinates().0);
        lanes
    }

    /// The affine point, given 1/Z. 3M + 1S.
    #[inline(always)]
    pub(crate) fn scaled(x: F, y: F, z_inverse: F) -> Affine<F> {
        let zz_inverse = z_inverse.square();
        (x * zz_inverse, y * (zz_inverse * z_inverse))
    }

    /// Converts points that are not the identity, sharing one inversion.
    pub(crate) fn to_affine_vartime<const N: usize>(
        points: &heapless::Vec<Self, N>,
    ) -> heapless::Vec<Affine<F>, N> {
        F::compiled(
            #[inline(always)]
            || {
                // Until the second pass, each x holds the product of the Z before it.
                let mut affine = heapless::Vec::new();
                let mut product = F::one();
                for point in points {
                    affine.extend([(product, product)]);
                    product = product * point.z;
                }
                let mut inverse = product.invert_vartime();
                for (affine, point) in affine.iter_mut().zip(points).rev() {
                    *affine = Self::scaled(point.x, point.y, inverse * affine.0);
                    inverse = inverse * point.z;
                }
                affine
            },
        )
    }
}

/// The sum of a lane's worth of points and two more. `None` for the identity.
pub(crate) fn total_vartime<M: Modulus>(
    points: impl Iterator<Item = Jacobian<Residue<M>>>,
) -> Option<Affine<Residue<M>>> {
    let mut points = points.filter(|point| !point.z.is_zero());
    let mut sum = points.next()?;
    let others: heapless::Vec<_, { MAX_LANES + 1 }> = points.collect();
    if !others.is_empty() {
        Jacobian::to_affine_vartime(&others).iter().for_each(|other| sum.add_vartime(other));
    }
    (!sum.z.is_zero()).then(|| Jacobian::scaled(sum.x, sum.y, sum.z.invert_vartime()))
}

/// Adds `addend(i)` to each of at most `N` affine sums, sharing one inversion: 5M + 1S each.
///
/// Where the two points have the same x, that lane of the sum becomes meaningless and `spoiled`
/// is told the sum's index and the lanes. `addend` must be `#[inline(always)]`. `meanwhile` gets
/// each index while the multipliers are busy, which is the time to prefetch.
pub(crate) fn add_to_each_vartime<F: Field, const N: usize>(
    sums: &mut [Affine<F>],
    addend: impl Fn(usize) -> Unreduced<F>,
    meanwhile: impl Fn(usize),
    mut spoiled: impl FnMut(usize, LaneMask),
) {
    F::compiled(
        #[inline(always)]
        || {
            // Each entry is dx, and dy times the product of the dx before it.
            let mut pending = heapless::Vec::<(F, F), N>::new();
            let mut product = F::one();
            for (i, sum) in sums.iter().enumerate() {
                let (x, y) = addend(i);
                let mut dx = F::reduce(x - sum.0);
                let same_x = dx.zero_lanes();
                if same_x != 0 {
                    spoiled(i, same_x);
                    dx = F::select(same_x, F::one(), dx);
                }
                pending.extend([(dx, F::reduce(y - sum.1) * product)]);
                product = product * dx;
            }
            let mut inverse = product.invert_vartime();
            for (i, (sum, &(dx, scaled_dy))) in sums.iter_mut().zip(&pending).enumerate().rev() {
                meanwhile(i);
                let slope = scaled_dy * inverse;
                inverse = inverse * dx;
                let x = F::reduce(slope.square() - dx - sum.0 - sum.0);
                *sum = (x, F::reduce(slope * F::reduce(sum.0 - x) - sum.1));
            }
        },
    );
}
