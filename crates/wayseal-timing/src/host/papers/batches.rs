//! Issued certificates and signatures under them, and each way to check them.

use anyhow::{Context, Result};
use wayseal::HashAlgorithm;
use wayseal::ec::ecqv::{self, CertificateHash, Issued, Response};
use wayseal::ec::{Backend, Check, Curve, Key, Outcome, OwnedSignature, PublicKey, SecretKey};
use wayseal_pairing::Rng;

use crate::host::elliptic::MESSAGE;

/// A way to check the first `count` of a fleet. It says whether all passed.
pub(super) type Way = fn(&Fleet, usize, Backend, Rng) -> bool;

struct Vehicle {
    request_secret: SecretKey,
    issued: Issued,
    signature: OwnedSignature,
}

/// Vehicles under one issuer, each with one certificate and one signature.
pub(super) struct Fleet {
    issuer: PublicKey,
    vehicles: Vec<Vehicle>,
}

fn hash_of(value: &PublicKey, issuer: &PublicKey) -> CertificateHash {
    CertificateHash::ieee_1609_2(value.to_sec1().as_ref(), issuer.to_sec1().as_ref())
}

fn response<'a>(
    request_secret: &'a SecretKey,
    issued: &'a Issued,
    issuer: &PublicKey,
) -> Response<'a> {
    Response {
        request_secret,
        reconstruction: issued.reconstruction.compressed(),
        hash: hash_of(&issued.reconstruction, issuer),
        contribution: &issued.contribution,
    }
}

fn are_valid(checks: &[Check]) -> bool {
    checks.iter().all(|check| check.outcome() == Some(Outcome::Valid))
}

impl Fleet {
    pub(super) fn new(curve: Curve, size: usize, rng: Rng) -> Result<Self> {
        let authority = SecretKey::generate(curve, rng);
        let issuer = authority.public_key();
        let vehicle = |_| {
            let (request_secret, request) = ecqv::request(curve, rng);
            let issued = ecqv::issue(&authority, &request, rng, |it| hash_of(it, &issuer))?;
            let key = ecqv::validate(&issuer, &response(&request_secret, &issued, &issuer))?;
            let signature = key.sign(HashAlgorithm::Sha256.digest(&MESSAGE).as_bytes(), rng);
            Some(Vehicle { request_secret, issued, signature })
        };
        let vehicles = (0..size).map(vehicle).collect::<Option<_>>().context("issuing failed")?;
        Ok(Self { issuer, vehicles })
    }

    fn responses(&self, count: usize) -> impl Iterator<Item = Response<'_>> {
        self.vehicles[..count]
            .iter()
            .map(|it| response(&it.request_secret, &it.issued, &self.issuer))
    }

    fn checks(&self, count: usize) -> Vec<Check<'_>> {
        let signed = self.responses(count).zip(&self.vehicles);
        let checks = signed.map(|(Response { reconstruction, hash, .. }, vehicle)| {
            let issuer = &self.issuer;
            let key = Key::Implicit { reconstruction, hash: hash.0, issuer, issuer_table: None };
            let digest = HashAlgorithm::Sha256.digest(std::hint::black_box(&MESSAGE));
            Check::new(key, digest.as_bytes(), vehicle.signature.whole())
        });
        checks.collect()
    }

    pub(super) fn validate_singly(&self, count: usize, _: Backend, _: Rng) -> bool {
        self.responses(count).all(|it| ecqv::validate(&self.issuer, &it).is_some())
    }

    pub(super) fn validate_batch(&self, count: usize, backend: Backend, mut rng: Rng) -> bool {
        let responses: Vec<_> = self.responses(count).collect();
        ecqv::validate_batch(backend, &self.issuer, &responses, &mut rng, drop).is_ok()
    }

    pub(super) fn verify_singly(&self, count: usize, backend: Backend, _: Rng) -> bool {
        let mut checks = self.checks(count);
        checks.chunks_mut(1).for_each(|one| backend.verify_each_vartime(one));
        are_valid(&checks)
    }

    pub(super) fn verify_in_lanes(&self, count: usize, backend: Backend, _: Rng) -> bool {
        let mut checks = self.checks(count);
        backend.verify_each_vartime(&mut checks);
        are_valid(&checks)
    }

    pub(super) fn verify_batch(&self, count: usize, backend: Backend, mut rng: Rng) -> bool {
        let mut checks = self.checks(count);
        backend.verify_batch_vartime(&mut checks, &mut rng);
        are_valid(&checks)
    }
}
