//! Times the ECQV and ECDSA operations, checking each result.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{
    Backend, Check, Curve, Key, KeyTable, Outcome, PublicKey, SecretKey, TableEntry, TableSize,
};
use wayseal::{Capacity, HashAlgorithm};
use wayseal_pairing::Rng;

use super::stopwatch::{self, Timing};

const SENDERS: usize = 64;
/// The size of a BSM's signed data.
pub(super) const MESSAGE: [u8; 110] = [0x20; 110];

/// The time of one operation, hashing included.
#[derive(Serialize)]
pub(super) struct Timings {
    pub(super) key_generation: Timing,
    pub(super) request: Timing,
    pub(super) issue: Timing,
    pub(super) validate: Timing,
    pub(super) extract: Timing,
    pub(super) sign: Timing,
    pub(super) verify: Timing,
    pub(super) verify_cold: Timing,
    pub(super) verify_warm: Timing,
}

/// The time for each sender of `work`, and its last result.
fn time<T>(rounds: usize, work: impl FnMut() -> T) -> (Timing, T) {
    let (timing, result) = stopwatch::time(rounds, work);
    (timing / SENDERS as f64, result)
}

fn each<T>(work: impl FnMut(usize) -> T) -> Vec<T> {
    (0..SENDERS).map(work).collect()
}

fn all<T>((timing, results): (Timing, Vec<Option<T>>)) -> Result<(Timing, Vec<T>)> {
    Ok((
        timing,
        results.into_iter().collect::<Option<_>>().context("an operation gave a wrong result")?,
    ))
}

pub(super) fn measure(curve: Curve, backend: Backend, rounds: usize, rng: Rng) -> Result<Timings> {
    let (key_generation, mut authorities) = time(rounds, || {
        each(|_| SecretKey::generate(curve, rng))
            .into_iter()
            .map(|it| (it.public_key(), it))
            .collect::<Vec<_>>()
    });
    let (issuer, authority) = authorities.swap_remove(0);
    let hash_of = |value: &PublicKey| {
        CertificateHash::ieee_1609_2(value.to_sec1().as_ref(), issuer.to_sec1().as_ref())
    };
    let digest = || HashAlgorithm::Sha256.digest(std::hint::black_box(&MESSAGE));

    let (request, requests) = time(rounds, || each(|_| ecqv::request(curve, rng)));
    let (issue, issued) =
        all(time(rounds, || each(|i| ecqv::issue(&authority, &requests[i].1, rng, hash_of))))?;
    let compressed = each(|i| issued[i].reconstruction.compressed());
    let response = |i: usize| Response {
        request_secret: &requests[i].0,
        reconstruction: compressed[i],
        hash: hash_of(&issued[i].reconstruction),
        contribution: &issued[i].contribution,
    };
    let (validate, secrets) =
        all(time(rounds, || each(|i| ecqv::validate(&issuer, &response(i)))))?;
    let (extract, keys) = all(time(rounds, || {
        each(|i| ecqv::extract_vartime(&issuer, compressed[i], response(i).hash))
    }))?;
    let (sign, signatures) = time(rounds, || each(|i| secrets[i].sign(digest().as_bytes(), rng)));
    let (verify, _) = all(time(rounds, || {
        each(|i| keys[i].verify_vartime(digest().as_bytes(), signatures[i].x_only()).then_some(()))
    }))?;

    let capacity = Capacity::default();
    let issuer_table = tables_for(backend, &[issuer], capacity.issuer_table_bytes);
    let tables = tables_for(backend, &keys, capacity.sender_table_bytes);
    let issuer_table = KeyTable::new(curve, &issuer_table[0]);
    let cold_key = |i: usize| Key::Implicit {
        reconstruction: compressed[i],
        hash: response(i).hash.0,
        issuer: &issuer,
        issuer_table,
    };
    let warm_key =
        |i: usize| KeyTable::new(curve, &tables[i]).map_or((&keys[i]).into(), Key::Table);
    let [verify_cold, verify_warm] = [&cold_key as &dyn Fn(usize) -> _, &warm_key].map(|key| {
        let (timing, checks) = time(rounds, || {
            let mut checks =
                each(|i| Check::new(key(i), digest().as_bytes(), signatures[i].x_only()));
            backend.verify_each_vartime(&mut checks);
            checks
        });
        ensure!(
            checks.iter().all(|check| check.outcome() == Some(Outcome::Valid)),
            "a good signature did not verify"
        );
        Ok(timing)
    });
    Ok(Timings {
        key_generation,
        request,
        issue,
        validate,
        extract,
        sign,
        verify,
        verify_cold: verify_cold?,
        verify_warm: verify_warm?,
    })
}

fn tables_for(backend: Backend, keys: &[PublicKey], bytes: usize) -> Vec<Vec<TableEntry>> {
    let entries = TableSize::at_most(bytes).map_or(0, TableSize::entries);
    let mut tables = vec![vec![TableEntry::EMPTY; entries]; keys.len()];
    let mut requests: Vec<_> =
        keys.iter().zip(&mut tables).map(|(key, table)| (key.into(), &mut table[..])).collect();
    backend.fill_tables_vartime(&mut requests);
    tables
}
