//! The scalar side of ECDSA, and the final comparison.

use super::RUN;
use crate::curves::{EngineCurve, Scalar};
use crate::field::limbs::{self, Limbs};
use crate::field::{Field, LaneMask, MAX_LANES, Modulus, Residue, TableEntry};
use crate::mul::recode::of_lane;
use crate::point::Jacobian;
use crate::{Backend, Check, NoncePoint, Signature};

/// A signature verifies if `x(u1·G + u2·Q) ≡ r`.
pub(crate) struct Equation {
    pub(crate) u1: Limbs,
    pub(crate) u2: Limbs,
    /// `None` if `r` or `s` is out of range. The other fields then hold harmless values.
    r: Option<Limbs>,
}

pub(crate) fn integer(bytes: &[u8]) -> Option<Limbs> {
    bytes.try_into().ok().map(limbs::from_be_bytes)
}

/// `r` and `s`, if both are between 1 and the group order.
pub(crate) fn r_and_s<C: EngineCurve>(signature: &Signature) -> Option<(Limbs, Limbs)> {
    let order = &C::Order::PRIME;
    let mut r = integer(signature.r.x())?;
    let s = integer(signature.s)?;
    if matches!(signature.r, NoncePoint::Whole { .. })
        && limbs::is_less(&r, &C::PRIME)
        && !limbs::is_less(&r, order)
    {
        r = limbs::sub(&r, order).0;
    }
    let in_range = |value| !limbs::is_zero(value) && limbs::is_less(value, order);
    (in_range(&r) && in_range(&s)).then_some((r, s))
}

const ONE: Limbs = [1, 0, 0, 0];

#[cfg(vector_backends)]
fn equations_in_lanes_vartime<C: EngineCurve>(
    backend: Backend,
    checks: &[&mut Check],
) -> heapless::Vec<Equation, RUN> {
    use super::quotients::{Divide, Quotient};

    let mut equations = heapless::Vec::<Equation, RUN>::new();
    let mut quotients = heapless::Vec::<Quotient, RUN>::new();
    for check in checks {
        let values = r_and_s::<C>(&check.signature);
        let (r, s) = values.unwrap_or((ONE, ONE));
        let e = integer(check.digest()).unwrap_or(ONE);
        equations.extend([Equation { u1: e, u2: r, r: values.map(|_| r) }]);
        quotients.extend([Quotient::new::<C::Order>([e, r], ONE, s)]);
    }
    backend.run::<C::Order, _>(Divide(&mut quotients));
    for (equation, quotient) in equations.iter_mut().zip(&quotients) {
        [equation.u1, equation.u2] = *quotient.products();
    }
    equations
}

pub(crate) fn equations_vartime<C: EngineCurve>(
    #[cfg_attr(not(vector_backends), allow(unused_variables))] backend: Backend,
    checks: &[&mut Check],
) -> heapless::Vec<Equation, RUN> {
    #[cfg(vector_backends)]
    if checks.len() >= 2 * backend.lanes() && backend != Backend::PORTABLE {
        return equations_in_lanes_vartime::<C>(backend, checks);
    }
    let mut equations = heapless::Vec::<Equation, RUN>::new();
    let mut inverses = heapless::Vec::<Scalar<C>, RUN>::new();
    for check in checks {
        let values = r_and_s::<C>(&check.signature);
        let (r, s) = values.unwrap_or((ONE, ONE));
        let u1 = integer(check.digest()).unwrap_or(ONE);
        equations.extend([Equation { u1, u2: r, r: values.map(|_| r) }]);
        inverses.extend([Scalar::<C>::from_integer(&s)]);
    }
    Residue::invert_all_vartime(&mut inverses);
    for (equation, w) in equations.iter_mut().zip(&inverses) {
        equation.u1 = w.times_integer(&equation.u1);
        equation.u2 = w.times_integer(&equation.u2);
    }
    equations
}

/// The lanes whose equation holds. Comparing `X` with `r·Z²` saves an inversion.
pub(crate) fn holding<C: EngineCurve, F: Field<Modulus = C>>(
    sum: &Jacobian<F>,
    equations: &[Equation],
) -> LaneMask {
    let mut in_range = 0;
    let mut candidates = heapless::Vec::<TableEntry, MAX_LANES>::new();
    for (lane, equation) in equations.iter().take(F::LANES).enumerate() {
        in_range |= LaneMask::from(equation.r.is_some()) << lane;
        let r = equation.r.unwrap_or_default();
        let x = Residue::<C>::from_integer(&r);
        // The order is below the prime, so x may also be r + n.
        let other_x = match limbs::add(&r, &C::Order::PRIME) {
            (above, false) if limbs::is_less(&above, &C::PRIME) => Residue::from_integer(&above),
            _ => x,
        };
        candidates.extend([TableEntry::new(C::twist_x(x), C::twist_x(other_x))]);
    }
    F::compiled(
        #[inline(always)]
        || {
            let (x, other_x) = F::gather(|lane| of_lane(&candidates, lane), 0);
            let zz = sum.z.square();
            let equal = F::reduce(x * zz - sum.x).zero_lanes()
                | F::reduce(other_x * zz - sum.x).zero_lanes();
            equal & in_range & !sum.z.zero_lanes()
        },
    )
}
