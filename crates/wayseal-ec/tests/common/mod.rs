#![allow(dead_code)]

use wayseal_ec::{Backend, Check, Key, Outcome, TableEntry, TableSize};

/// Every back end that this processor has.
pub(crate) fn backends() -> Vec<Backend> {
    let mut all = vec![Backend::PORTABLE, Backend::detect()];
    all.dedup();
    all
}

/// Storage filled for each key, all in one call.
pub(crate) fn tables(backend: Backend, keys: &[Key], kib: usize) -> Vec<Vec<TableEntry>> {
    let entries = TableSize::at_most(kib * 1024).unwrap().entries();
    let mut storage = vec![vec![TableEntry::EMPTY; entries]; keys.len()];
    let mut requests: Vec<_> =
        keys.iter().copied().zip(storage.iter_mut().map(|table| &mut table[..])).collect();
    backend.fill_tables_vartime(&mut requests);
    storage
}

/// The outcomes when `per_call` checks are verified at a time.
pub(crate) fn outcomes(backend: Backend, checks: &[Check], per_call: usize) -> Vec<Outcome> {
    let mut checks = checks.to_vec();
    checks.chunks_mut(per_call).for_each(|call| backend.verify_each_vartime(call));
    checks.iter().map(|check| check.outcome().unwrap()).collect()
}

pub(crate) fn rng() -> rand_chacha::ChaCha20Rng {
    rand_core::SeedableRng::seed_from_u64(1609)
}
