//! The back end with one lane: integers modulo a 256-bit prime, in Montgomery form with R = 2^256.
//!
//! Values are always fully reduced, sums too, and test builds check that.
//! Everything not named `_vartime` runs in constant time, on the Cortex-M3 only modulo a [`Secret`].

use core::marker::PhantomData;
use core::ops::{Add, Mul, Neg, Sub};

use super::limbs::{self, Limbs};
use super::modulus::{Modulus, Secret, times_power_of_two};
use super::{Field, LaneMask, PerLane, TableEntry, inverse, modular};

#[derive(Clone, Copy)]
pub(crate) struct Residue<M>(pub(super) Limbs, PhantomData<M>);

impl<M: Modulus> Residue<M> {
    pub(crate) const ZERO: Self = Self::raw([0; 4]);
    pub(crate) const ONE: Self = Self::raw(times_power_of_two([1, 0, 0, 0], 256, &M::PRIME));

    pub(super) const fn raw(montgomery: Limbs) -> Self {
        Self(montgomery, PhantomData)
    }

    pub(crate) const fn from_hex(hex: &str) -> Self {
        Self::raw(times_power_of_two(limbs::from_hex(hex), 256, &M::PRIME))
    }

    /// Any 256-bit integer, reduced.
    #[inline]
    pub(crate) fn from_integer(integer: &Limbs) -> Self {
        Self::raw(Self::raw(M::R_SQUARED).times_integer(integer))
    }

    /// `None` unless the bytes are a 32-byte integer below the prime.
    pub(crate) fn from_bytes_vartime(bytes: &[u8]) -> Option<Self> {
        let integer = limbs::from_be_bytes(bytes.try_into().ok()?);
        limbs::is_less(&integer, &M::PRIME).then(|| Self::from_integer(&integer))
    }

    #[inline]
    pub(crate) fn to_integer(self) -> Limbs {
        modular::divide_by_r::<M>(&self.0)
    }

    pub(crate) fn to_bytes(self) -> [u8; 32] {
        limbs::to_be_bytes(&self.to_integer())
    }

    /// The product with any 256-bit integer, as a reduced integer. It saves two conversions.
    #[inline(always)]
    pub(crate) fn times_integer(self, integer: &Limbs) -> Limbs {
        Self::count_product();
        modular::multiply::<M>(&self.0, integer)
    }

    #[inline(always)]
    fn count_product() {
        #[cfg(feature = "counting")]
        if M::IS_P256_PRIME {
            super::count::product();
        }
    }

    /// The sum of two reduced integers, reduced.
    #[inline(always)]
    pub(crate) fn add_integers(a: &Limbs, b: &Limbs) -> Limbs {
        modular::add::<M>(a, b)
    }

    #[inline(always)]
    pub(crate) fn is_zero(self) -> bool {
        limbs::is_zero(&self.0)
    }

    /// The same value, to be combined with secrets.
    pub(crate) fn for_secrets(self) -> Residue<Secret<M>> {
        Residue::raw(self.0)
    }

    /// A point, or its negative. A branch is cheaper on a controller, and a selection on a host.
    #[inline(always)]
    fn signed_vartime(mut point: (Self, Self), negate: LaneMask) -> (Self, Self) {
        if !cfg!(small_stack) {
            point.1 = point.1.negate_in(negate);
        } else if negate & 1 == 1 {
            point.1 = -point.1;
        }
        point
    }

    /// Zero gives zero.
    pub(crate) fn invert(self) -> Self {
        Self::from_wide(inverse::invert::<M>(&self.0))
    }

    fn from_wide((low, top): inverse::WideInverse) -> Self {
        Self::raw(Self::ONE.times_integer(&low)) + Self::from_integer(&[top, 0, 0, 0])
    }

    /// Inverts every value with one inversion (Montgomery's trick). None may be zero.
    pub(crate) fn invert_all_vartime<const N: usize>(values: &mut heapless::Vec<Self, N>) {
        if let [only] = &mut values[..] {
            return *only = only.invert_vartime();
        }
        let mut product = Self::ONE;
        let before: heapless::Vec<Self, N> = values
            .iter()
            .map(|&value| {
                let next = product * value;
                core::mem::replace(&mut product, next)
            })
            .collect();
        let mut inverse = product.invert_vartime();
        for (value, before) in values.iter_mut().zip(before.iter()).rev() {
            (*value, inverse) = (inverse * *before, inverse * *value);
        }
    }
}

impl TableEntry {
    #[inline(always)]
    pub(crate) const fn new<M: Modulus>(x: Residue<M>, y: Residue<M>) -> Self {
        Self([x.0, y.0])
    }

    #[inline(always)]
    pub(crate) fn coordinates<M: Modulus>(&self) -> (Residue<M>, Residue<M>) {
        (Residue::raw(self.0[0]), Residue::raw(self.0[1]))
    }
}

impl<M: Modulus> Add for Residue<M> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::raw(modular::add::<M>(&self.0, &other.0))
    }
}

impl<M: Modulus> Sub for Residue<M> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::raw(modular::sub::<M>(&self.0, &other.0))
    }
}

impl<M: Modulus> Neg for Residue<M> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::raw(modular::sub::<M>(&[0; 4], &self.0))
    }
}

impl<M: Modulus> Mul for Residue<M> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::raw(self.times_integer(&other.0))
    }
}

impl<M: Modulus> Field for Residue<M> {
    type Modulus = M;
    type Sum = Self;
    const LANES: usize = 1;

    #[inline(always)]
    fn compiled<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn reduce(sum: Self) -> Self {
        debug_assert!(limbs::is_less(&sum.0, &M::PRIME));
        sum
    }

    #[inline(always)]
    fn square(self) -> Self {
        Self::count_product();
        Self::raw(modular::square::<M>(&self.0))
    }

    #[inline(always)]
    fn half(self) -> Self {
        Self::raw(modular::half::<M>(&self.0))
    }

    fn invert_vartime(self) -> Self {
        Self::from_wide(inverse::invert_vartime::<M>(&self.0))
    }

    #[cfg(umaal)]
    #[inline(always)]
    fn double_point([x, y, z]: [&mut Self; 3]) -> bool {
        if M::IS_P256_PRIME {
            modular::double(&mut x.0, &mut y.0, &mut z.0);
        }
        M::IS_P256_PRIME
    }

    #[cfg(umaal)]
    #[inline(always)]
    fn add_point([x, y, z]: [&mut Self; 3], other: &(Self, Self)) -> bool {
        if M::IS_P256_PRIME {
            modular::add_distinct(&mut x.0, &mut y.0, &mut z.0, &other.0.0, &other.1.0);
        }
        M::IS_P256_PRIME
    }

    #[inline(always)]
    fn splat(value: Self) -> Self {
        value
    }

    #[cfg_attr(small_stack, inline(never))]
    #[cfg_attr(not(small_stack), inline(always))]
    fn zero_lanes(self) -> LaneMask {
        self.is_zero().into()
    }

    #[inline(always)]
    fn odd_lanes(self) -> LaneMask {
        (self.to_integer()[0] & 1) as LaneMask
    }

    #[inline(always)]
    fn select(lanes: LaneMask, if_set: Self, if_clear: Self) -> Self {
        Self::raw(limbs::select(limbs::mask(lanes & 1 == 1), &if_set.0, &if_clear.0))
    }

    #[cfg_attr(small_stack, inline(never))]
    #[cfg_attr(not(small_stack), inline(always))]
    fn negate_in(self, lanes: LaneMask) -> Self {
        Self::select(lanes, -self, self)
    }

    #[inline(always)]
    fn gather_unreduced<'a>(
        entry: impl Fn(usize) -> &'a TableEntry,
        negate: LaneMask,
    ) -> (Self, Self) {
        Self::signed_vartime(entry(0).coordinates(), negate)
    }

    #[inline(always)]
    fn scatter(x: Self, y: Self, mut store: impl FnMut(usize, TableEntry)) {
        store(0, TableEntry::new(x, y));
    }

    #[inline(always)]
    fn pick_vartime(
        table: &[(Self, Self)],
        index: &PerLane<u16>,
        negate: LaneMask,
    ) -> (Self, Self) {
        Self::signed_vartime(table[usize::from(index[0])], negate)
    }
}

impl<M> zeroize::Zeroize for Residue<M> {
    fn zeroize(&mut self) {
        self.0.zeroize();
    }
}
