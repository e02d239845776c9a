//! Verification under keys that have a table.

use core::marker::PhantomData;

use super::{RUN, equation};
use crate::field::{Field, Kernel, Modulus};
use crate::generator::GeneratorTable;
use crate::mul::comb::{CombTerm, Combs};
use crate::mul::sum;
use crate::{Backend, Check, Key, Outcome};

/// At most [`RUN`] checks, whose keys are tables of one size.
pub(super) struct Verify<'r, 'c, 'k, C>(Backend, &'r mut [&'c mut Check<'k>], PhantomData<C>);

impl<'r, 'c, 'k, C> Verify<'r, 'c, 'k, C> {
    pub(super) fn new(backend: Backend, checks: &'r mut [&'c mut Check<'k>]) -> Self {
        Self(backend, checks, PhantomData)
    }
}

impl<C: GeneratorTable> Kernel<C> for Verify<'_, '_, '_, C> {
    type Output = ();

    #[inline(never)]
    fn run<F: Field<Modulus = C>, const N: usize>(self) {
        let Self(backend, checks, _) = self;
        let order = &C::Order::PRIME;
        let equations = equation::equations_vartime::<C>(backend, checks);
        let mut key_terms = heapless::Vec::<CombTerm, RUN>::new();
        let mut generator_terms = heapless::Vec::<CombTerm, RUN>::new();
        for (check, equation) in checks.iter().zip(&equations) {
            let Key::Table(table) = check.key else { unreachable!("checks are sorted by path") };
            key_terms.extend([CombTerm::new(table.entries, &equation.u2, order)]);
            generator_terms.extend([CombTerm::new(C::generator_table(), &equation.u1, order)]);
        }
        sum::two_combs_vartime::<F, N>(
            Combs::new(&key_terms),
            Combs::new(&generator_terms),
            |group, sum| {
                let first = group * F::LANES;
                let holding = equation::holding(sum, &equations[first..]);
                for (lane, check) in checks[first..].iter_mut().take(F::LANES).enumerate() {
                    check.outcome = Some(Outcome::of(holding >> lane & 1 == 1));
                }
            },
        );
    }
}
