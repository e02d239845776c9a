//! Sums of multiples of public points, one sum in each lane.

use super::comb::{BLOCKS, Combs};
use super::window::Windowed;
use crate::field::{Field, LaneMask, Residue};
use crate::point::{Affine, Jacobian, add_to_each_vartime};

/// Below this many additions, an inversion costs more than affine formulas save.
const ADDITIONS_PER_INVERSION: usize = 32;

/// Adds up terms on a shared chain of doublings (Straus). Right for all inputs.
pub(crate) fn interleaved_vartime<F: Field>(
    windowed: &[Windowed<F>],
    combs: &[Combs],
) -> Jacobian<F> {
    let comb_steps = combs.iter().map(|comb| comb.shape.spacing).max().unwrap_or(0);
    let steps = if windowed.is_empty() { comb_steps } else { Windowed::<F>::STEPS };
    F::compiled(
        #[inline(always)]
        || {
            let mut sum = None;
            for offset in (0..steps).rev() {
                if cfg!(vector_backends) && offset <= comb_steps {
                    for comb in
                        combs.iter().filter(|comb| (1..=comb.shape.spacing).contains(&offset))
                    {
                        (0..BLOCKS).for_each(|block| comb.prefetch_vartime::<F>(block, offset - 1));
                    }
                }
                if let Some(sum) = &mut sum {
                    Jacobian::double(sum);
                }
                for term in windowed {
                    if let Some(addend) = &term.addend_vartime(offset) {
                        accumulate(&mut sum, addend);
                    }
                }
                if offset >= comb_steps {
                    continue;
                }
                for comb in combs.iter().filter(|comb| offset < comb.shape.spacing) {
                    for block in (0..BLOCKS).filter(|&block| offset < comb.shape.columns_in(block))
                    {
                        accumulate(
                            &mut sum,
                            &F::reduce_both(comb.addend_vartime::<F>(block, offset)),
                        );
                    }
                }
            }
            sum.unwrap_or(Jacobian { x: F::one(), y: F::one(), z: F::splat(Residue::ZERO) })
        },
    )
}

#[inline(always)]
fn accumulate<F: Field>(sum: &mut Option<Jacobian<F>>, addend: &Affine<F>) {
    match sum {
        Some(sum) => sum.add_vartime(addend),
        None => *sum = Some(Jacobian::from_affine(addend)),
    }
}

/// Σ 2^(`width`·i) · point(i) over `count` points, at least one.
#[inline(always)]
pub(crate) fn horner_vartime<'a, F: Field + 'a>(
    count: usize,
    width: usize,
    point: impl Fn(usize) -> &'a Affine<F>,
) -> Jacobian<F> {
    F::compiled(
        #[inline(always)]
        || {
            let mut sum = Jacobian::from_affine(point(count - 1));
            for i in (0..count - 1).rev() {
                (0..width).for_each(|_| sum.double());
                sum.add_vartime(point(i));
            }
            sum
        },
    )
}

/// Adds the terms of two combs for any number of items, and hands `finish` the index and the sums
/// of each group of lanes.
///
/// The entries that are added after the same doubling are summed first. Those sums are independent
/// across doublings and items, so they use affine additions with a shared inversion.
pub(crate) fn two_combs_vartime<F: Field, const N: usize>(
    first: Combs,
    second: Combs,
    mut finish: impl FnMut(usize, &Jacobian<F>),
) {
    let (first, second) =
        if first.shape.spacing >= second.shape.spacing { (first, second) } else { (second, first) };
    let spacing = first.shape.spacing;
    let exact =
        |group| interleaved_vartime::<F>(&[], &[first.group::<F>(group), second.group::<F>(group)]);
    let all_groups = first.terms.len().div_ceil(F::LANES);
    if N < ADDITIONS_PER_INVERSION {
        return (0..all_groups).for_each(|group| finish(group, &exact(group)));
    }
    let passes = all_groups.div_ceil(N / spacing);
    for pass in 0..passes {
        let start = all_groups * pass / passes;
        let groups = all_groups * (pass + 1) / passes - start;
        if groups * spacing < ADDITIONS_PER_INVERSION {
            (start..start + groups).for_each(|group| finish(group, &exact(group)));
            continue;
        }
        // Sums are ordered by offset, so that a short block touches only the first ones.
        let places: heapless::Vec<(u16, u16), N> = (0..spacing as u16)
            .flat_map(|offset| (0..groups as u16).map(move |group| (group, offset)))
            .collect();
        let place = |i: usize| (start + usize::from(places[i].0), usize::from(places[i].1));
        let block = |number: usize| (if number < BLOCKS { first } else { second }, number % BLOCKS);
        let prefetch = |number: usize, i: usize| {
            let (combs, block) = block(number);
            let (group, offset) = place(i);
            if number < 2 * BLOCKS && offset < combs.shape.spacing {
                combs.group::<F>(group).prefetch_vartime::<F>(block, offset);
            }
        };
        let mut sums = heapless::Vec::<Affine<F>, N>::new();
        let mut spoiled = [0 as LaneMask; N];
        F::compiled(
            #[inline(always)]
            || {
                for i in 0..places.len() {
                    let (group, offset) = place(i);
                    prefetch(1, i);
                    sums.extend([F::reduce_both(
                        first.group::<F>(group).addend_vartime::<F>(0, offset),
                    )]);
                }
            },
        );
        for number in 1..2 * BLOCKS {
            let (combs, block) = block(number);
            add_to_each_vartime::<F, N>(
                &mut sums[..groups * combs.shape.columns_in(block)],
                #[inline(always)]
                |i| combs.group::<F>(place(i).0).addend_vartime::<F>(block, place(i).1),
                |i| prefetch(number + 1, i),
                |i, lanes| spoiled[place(i).0 - start] |= lanes,
            );
        }
        for group in 0..groups {
            let sum = match spoiled[group] {
                0 => horner_vartime(spacing, 1, |offset| &sums[offset * groups + group]),
                _ => exact(start + group),
            };
            finish(start + group, &sum);
        }
    }
}
