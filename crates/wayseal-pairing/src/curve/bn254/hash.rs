//! RFC 9380's Shallue–van de Woestijne map, with Z = 1 on both curves.

use subtle::Choice;

use super::field::{Fp, Fp2, fp};
use crate::Encode;
use crate::curve::scalar::reduce;
use crate::curve::tower::{Field, Prime, Quadratic};
use crate::expand::expand;

/// The map's constants, where g(Z) = 1 + b.
pub trait Mapped: Field<Prime = Fp> {
    /// -Z / 2.
    const C2: Self;
    /// The even root of -3 g(Z).
    const C3: Self;
    /// -4 g(Z) / 3.
    const C4: Self;

    fn hash_to_field(tag: &dyn Encode, message: &dyn Encode) -> [Self; 2];
}

fn elements<F: Mapped>(uniform: &[u8]) -> [F; 2] {
    let mut both = [F::ZERO; 2];
    let coefficients = both.iter_mut().flat_map(Field::coefficients);
    coefficients.zip(uniform.as_chunks().0).for_each(|(it, wide)| *it = Prime(reduce(wide)));
    both
}

impl Mapped for Fp {
    const C2: Self = Self(Self::ONE.0.div_by_2().neg());
    const C3: Self = fp("00000000000000016789af3a83522eb353c98fc6b36d713d5d8d1cc5dffffffa");
    const C4: Self = fp("10216f7ba065e00de81ac1e7808072c9dd2b2385cd7b438469602eb24829a9bd");

    fn hash_to_field(tag: &dyn Encode, message: &dyn Encode) -> [Self; 2] {
        elements(&expand::<96>(tag, message))
    }
}

impl Mapped for Fp2 {
    const C2: Self = Quadratic(Fp::C2, Fp::ZERO);
    const C3: Self = Quadratic(
        fp("29fd332ab7260112b801fa95b21af64e2e6da55f90a3e510fcbe57377b5ca1ec"),
        fp("303d1eff1426764bf8408aee24ba0b865e76f77b1267a846b1e9154d01565034"),
    );
    const C4: Self = Quadratic(
        fp("17365bbe63b1d2078632fe0eb2ac5a41b4e6a9c08b98676721010b008d4eaf99"),
        fp("0f57ffe5fc79e19cd689d7aa4209cad8fe164d7f4694786b388732a995d03755"),
    );

    fn hash_to_field(tag: &dyn Encode, message: &dyn Encode) -> [Self; 2] {
        elements(&expand::<192>(tag, message))
    }
}

/// `sgn0`: the parity of the first coefficient that is not zero.
fn is_odd(mut value: impl Mapped) -> Choice {
    value.coefficients().rev().fold(0.into(), |later, it| {
        Choice::from(it.0.retrieve().is_odd()) | (Field::is_zero(it) & later)
    })
}

/// `b` is the curve's constant. `lift` gives the y for an x, and whether there is one.
pub(super) fn map<F: Mapped>(u: F, b: F, lift: impl Fn(F) -> (F, Choice)) -> (F, F) {
    let scaled = u.squared() * (F::ONE + b);
    let plus = F::ONE + scaled;
    let minus = F::ONE - scaled;
    let inverse = (plus * minus).inverse();
    let offset = u * minus * inverse * F::C3;
    let mut x = F::ZERO;
    let mut y = F::ZERO;
    // Last to first, so that the first candidate on the curve stays.
    let third = (plus.squared() * inverse).squared() * F::C4 + F::ONE;
    for candidate in [third, F::C2 + offset, F::C2 - offset] {
        let (root, is_on_curve) = lift(candidate);
        x.conditional_assign(&candidate, is_on_curve);
        y.conditional_assign(&root, is_on_curve);
    }
    (x, y.negated_if(is_odd(u) ^ is_odd(y)))
}
