//! The whole benchmark on one core of this machine.

mod elliptic;
mod overview;
pub mod papers;
mod ring;
mod roles;
mod stopwatch;
mod table;

use std::io;

use roles::CurveResults;
use serde::Serialize;
use stopwatch::Stopwatch;
pub use table::{Cell, Figure, Source, Table, write_csv};
use wayseal::Time;
use wayseal::ec::{Backend, Curve};
use wayseal_pairing::{CurveId, Rng, on_curve};

use crate::pairing;

/// Every figure of one run.
#[derive(Serialize)]
pub struct Benchmark {
    /// The instructions that P-256 ran on.
    pub backend: &'static str,
    curves: Vec<CurveResults>,
    pairing: Vec<Stopwatch>,
    ring: Vec<Stopwatch>,
    ring_baseline: Stopwatch,
}

impl Benchmark {
    /// Takes the median of `rounds` for each figure. It fails if an operation gives a wrong result.
    pub fn run(backend: Backend, rounds: usize, now: Time, rng: Rng) -> io::Result<Self> {
        Self::measure(backend, rounds, now, rng).map_err(io::Error::other)
    }

    fn measure(backend: Backend, rounds: usize, now: Time, rng: Rng) -> anyhow::Result<Self> {
        let mut curves = Vec::new();
        for curve in [Curve::NistP256, Curve::Secp256k1] {
            curves.push(CurveResults::new(curve, elliptic::measure(curve, backend, rounds, rng)?));
        }
        let ring_baseline = ring::baseline(&curves[0].operations_us, now, rng)?;
        let backend = backend.name();
        let mut all =
            Self { backend, curves, pairing: Vec::new(), ring: Vec::new(), ring_baseline };
        for curve in [CurveId::Bls12381, CurveId::Bn254] {
            let mut schemes = Stopwatch::new(curve, rounds);
            let mut rings = Stopwatch::new(curve, rounds);
            on_curve!(curve, C => {
                pairing::measure::<C>(&mut schemes, rng)?;
                ring::measure::<C>(&mut rings, &[2, 4, 8, 16], &[4, 16, 64], rng)?;
            });
            all.pairing.push(schemes);
            all.ring.push(rings);
        }
        Ok(all)
    }
}
