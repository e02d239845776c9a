//! The tables and figures of the four papers, with this machine's figures beside the published ones.

mod baselines;
mod batch_ecqv;
mod batches;
mod ecqv_boards;
mod pairings;
mod rings;

use std::io::{self, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wayseal::ec::{Backend, Curve};
use wayseal_pairing::ring::RING_SIZES;
use wayseal_pairing::{CurveId, Rng};

use super::Table;

const BATCH_SIZES: RangeInclusive<usize> = 1..=10_000;
const MOST_SIZES: usize = 100;
/// The heading of a column of measured figures that needs no other.
const HERE: &str = "this machine";

/// One of the four papers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Paper {
    /// Pairing schemes on automotive controllers.
    Pairings,
    /// Batch validation and batch ECDSA.
    BatchEcqv,
    /// Implicit certificates on six boards.
    EcqvBoards,
    /// Ring signatures that verify in batches.
    Rings,
}

/// What to measure. An empty list stands for the paper's own range.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The instructions for P-256.
    pub backend: Backend,
    /// How often each operation is timed. The slowest get a seventh of that.
    pub rounds: usize,
    /// The names of curves.
    pub curves: Vec<String>,
    /// For [`Paper::BatchEcqv`] and [`Paper::Rings`].
    pub batch_sizes: Vec<usize>,
    /// For [`Paper::Rings`].
    pub ring_sizes: Vec<usize>,
}

/// A paper's tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Which paper.
    pub paper: Paper,
    /// Its authors and title.
    pub citation: &'static str,
    /// The instructions that P-256 ran on.
    pub backend: &'static str,
    /// How often each operation was timed.
    pub rounds: usize,
    /// In the paper's order.
    pub tables: Vec<Table>,
}

impl Paper {
    fn citation(self) -> &'static str {
        match self {
            Self::Pairings => {
                "Andreica, Groza and Murvay, Applications of Pairing-based Cryptography on \
                 Automotive-grade Microcontrollers"
            }
            Self::BatchEcqv => {
                "Bottinelli and Lambert, Accelerating V2X Cryptography through Batch Operations"
            }
            Self::EcqvBoards => {
                "Pollicino, Stabili, Ferretti and Marchetti, An experimental analysis of ECQV \
                 implicit certificates performance in VANETs"
            }
            Self::Rings => {
                "IBRS: An Efficient Identity-based Batch Verification Scheme for VANETs Based on \
                 Ring Signature"
            }
        }
    }

    /// Measures on one core. It fails on a choice that the paper does not have, and if an operation
    /// gives a wrong result.
    pub fn compare(self, choices: &Choices, rng: Rng) -> io::Result<Comparison> {
        Ok(Comparison {
            paper: self,
            citation: self.citation(),
            backend: choices.backend.name(),
            rounds: choices.rounds,
            tables: self.tables(choices, rng).map_err(io::Error::other)?,
        })
    }

    fn tables(self, choices: &Choices, rng: Rng) -> Result<Vec<Table>> {
        let has_batches = matches!(self, Self::BatchEcqv | Self::Rings);
        ensure!(has_batches || choices.batch_sizes.is_empty(), "this paper has no batches");
        ensure!(self == Self::Rings || choices.ring_sizes.is_empty(), "this paper has no rings");
        match self {
            Self::Pairings => pairings::tables(choices, rng),
            Self::BatchEcqv => batch_ecqv::tables(choices, rng),
            Self::EcqvBoards => ecqv_boards::tables(choices, rng),
            Self::Rings => rings::tables(choices, rng),
        }
    }
}

/// Each once, in the order given, or else the `usual` ones.
fn chosen_or<T: Copy + PartialEq>(chosen: &[T], usual: &[T]) -> Vec<T> {
    let all = if chosen.is_empty() { usual } else { chosen };
    (0..all.len()).filter(|&i| !all[..i].contains(&all[i])).map(|i| all[i]).collect()
}

fn sizes(
    what: &str,
    chosen: &[usize],
    range: RangeInclusive<usize>,
    usual: &[usize],
) -> Result<Vec<usize>> {
    let is_allowed = chosen.iter().all(|it| range.contains(it));
    ensure!(is_allowed, "a {what} size is from {} to {}", range.start(), range.end());
    ensure!(chosen.len() <= MOST_SIZES, "choose at most {MOST_SIZES} {what} sizes");
    Ok(chosen_or(chosen, usual))
}

impl Choices {
    fn batch_sizes_or(&self, usual: &[usize]) -> Result<Vec<usize>> {
        sizes("batch", &self.batch_sizes, BATCH_SIZES, usual)
    }

    fn ring_sizes_or(&self, usual: &[usize]) -> Result<Vec<usize>> {
        sizes("ring", &self.ring_sizes, RING_SIZES, usual)
    }

    fn pairing_curves(&self) -> Result<Vec<CurveId>> {
        let chosen = self.curves.iter().map(|it| it.parse()).collect::<Result<Vec<_>, _>>()?;
        Ok(chosen_or(&chosen, &[CurveId::Bls12381, CurveId::Bn254]))
    }

    fn curves_or(&self, usual: &[Curve]) -> Result<Vec<Curve>> {
        let named = |name: &String| match name.to_ascii_lowercase().replace(['-', '_'], "").as_str()
        {
            "nistp256" | "p256" | "secp256r1" | "prime256v1" => Some(Curve::NistP256),
            "secp256k1" => Some(Curve::Secp256k1),
            "brainpoolp256r1" | "brainpool" => Some(Curve::BrainpoolP256r1),
            _ => None,
        };
        let chosen = self.curves.iter().map(named).collect::<Option<Vec<_>>>().context(
            "the curves are nistP256, secp256k1 and brainpoolP256r1; IEEE 1609.2 has none under 256 bits",
        )?;
        Ok(chosen_or(&chosen, usual))
    }
}

impl Comparison {
    /// Writes the tables for a terminal.
    pub fn write_tables(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}\n", self.citation)?;
        writeln!(
            out,
            "Ours are medians on one core, with P-256 on the {} back end.",
            self.backend
        )?;
        writeln!(
            out,
            "± is half the distance between the quartiles, and * marks the paper's figures."
        )?;
        self.tables.iter().try_for_each(|table| table.write_text(out))
    }
}
