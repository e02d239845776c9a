#![allow(dead_code)]

use wayseal_ec::{Backend, Check, Key, Outcome, Signature, Summand, TableEntry, TableSize};

/// Every back end that this processor has.
pub(crate) fn backends() -> Vec<Backend> {
    Backend::all().collect()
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

/// Which signatures one large sum accepts. Each names its key by its position.
pub(crate) fn accepted_by_sum(
    backend: Backend,
    keys: &[Key],
    signed: &[(usize, &[u8], Signature)],
) -> Vec<bool> {
    let prepared = backend.prepare_keys_vartime(keys);
    let valid: Vec<_> = prepared.iter().flatten().copied().collect();
    let mut summands: Vec<_> = (signed.iter())
        .map(|&(key, digest, signature)| {
            let position = prepared[key].map(|_| prepared[..key].iter().flatten().count());
            Summand::new(position.unwrap_or(usize::MAX), digest.try_into().unwrap(), signature)
        })
        .collect();
    let effort = backend.accept_by_sum_vartime(&valid, &mut summands, &mut rng());
    let accepted: Vec<_> = summands.iter().map(Summand::is_accepted).collect();
    assert_eq!(effort.accepted, accepted.iter().filter(|&&it| it).count());
    accepted
}

pub(crate) fn rng() -> rand_chacha::ChaCha20Rng {
    rand_core::SeedableRng::seed_from_u64(1609)
}
