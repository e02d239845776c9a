//! Tables II to VII of Pollicino, Stabili, Ferretti and Marchetti.

use anyhow::Result;
use wayseal::ec::Curve;
use wayseal_pairing::Rng;

use super::{Choices, HERE};
use crate::host::roles::CurveResults;
use crate::host::table::MILLISECONDS;
use crate::host::{Figure, Table, elliptic};

const BOARDS: [&str; 6] = ["x86_64", "RPi4", "RPi3", "RPi1", "M4", "M3"];
const OPERATIONS: [&str; 7] =
    ["KeyGen", "CsrGen", "CrtGen", "Validate", "Extract", "Sign", "Verify"];
const ROLES: [&str; 3] = ["full sender", "direct sender", "receiver"];

/// The paper's three tables for one curve, with a column for each of [`BOARDS`].
struct Published {
    numbers: [&'static str; 3],
    /// Milliseconds for each of [`OPERATIONS`].
    operations: [[f64; 6]; 7],
    /// Milliseconds for each of [`ROLES`].
    roles: [[f64; 6]; 3],
    /// Messages within each deadline.
    received: [[u16; 6]; 5],
}

const P256: Published = Published {
    numbers: ["II", "IV", "VI"],
    operations: [
        [0.32, 1.33, 2.82, 14.67, 109.67, 147.0],
        [0.33, 1.37, 2.79, 14.21, 109.73, 148.0],
        [0.62, 2.85, 5.83, 30.02, 233.45, 317.0],
        [0.60, 2.79, 5.62, 29.29, 231.47, 313.0],
        [0.34, 1.44, 3.03, 15.38, 120.13, 162.0],
        [0.32, 1.44, 3.05, 15.38, 118.00, 161.0],
        [0.35, 1.58, 3.36, 16.57, 133.47, 182.0],
    ],
    roles: [
        [1.25, 5.61, 11.46, 58.88, 459.20, 622.0],
        [0.32, 1.44, 3.05, 15.38, 118.00, 161.0],
        [0.69, 3.02, 6.39, 31.94, 253.60, 344.0],
    ],
    received: [
        [29, 6, 3, 0, 0, 0],
        [144, 33, 15, 3, 0, 0],
        [724, 165, 78, 15, 2, 1],
        [1449, 331, 156, 31, 3, 2],
        [7246, 1657, 783, 156, 19, 14],
    ],
};

const SECP256K1: Published = Published {
    numbers: ["III", "V", "VII"],
    operations: [
        [0.22, 1.05, 2.24, 12.07, 85.02, 132.0],
        [0.22, 1.13, 2.29, 12.16, 84.98, 133.0],
        [0.48, 2.35, 5.25, 26.15, 186.20, 291.0],
        [0.46, 2.26, 4.73, 25.72, 184.27, 287.0],
        [0.24, 1.19, 2.55, 13.63, 97.68, 152.0],
        [0.25, 1.21, 2.53, 13.15, 93.31, 144.0],
        [0.24, 1.13, 2.25, 13.53, 97.97, 152.0],
    ],
    roles: [
        [0.93, 4.60, 9.55, 51.04, 362.55, 564.0],
        [0.25, 1.21, 2.53, 13.15, 93.31, 144.0],
        [0.48, 2.32, 4.80, 27.17, 195.64, 304.0],
    ],
    received: [
        [41, 8, 4, 0, 0, 0],
        [209, 43, 20, 3, 0, 0],
        [1048, 215, 104, 18, 2, 1],
        [2096, 431, 208, 36, 5, 3],
        [10482, 2155, 1041, 184, 25, 16],
    ],
};

pub(super) fn tables(choices: &Choices, rng: Rng) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for curve in choices.curves_or(&[Curve::NistP256, Curve::Secp256k1])? {
        let results = CurveResults::new(
            curve,
            elliptic::measure(curve, choices.backend, choices.rounds, rng)?,
        );
        let paper = match curve {
            Curve::NistP256 => Some(&P256),
            Curve::Secp256k1 => Some(&SECP256K1),
            _ => None,
        };
        let title = |table: usize, what: &str| {
            let number = paper.map(|it| format!("Table {}", it.numbers[table]));
            format!("{}: {what} on {curve}", number.as_deref().unwrap_or("Not in the paper"))
        };
        tables.extend([
            operations(title(0, "operations"), &results, paper),
            roles(title(1, "roles"), &results, paper),
            senders(title(2, "whether a sender keeps a deadline"), &results, paper),
            receiver(title(2, "a receiver within a deadline"), &results, paper),
        ]);
    }
    Ok(tables)
}

fn operations(title: String, results: &CurveResults, paper: Option<&Published>) -> Table {
    let mut table = Table::new(title, MILLISECONDS).with_note(
        "The paper's library also has secp160r1, secp192r1 and secp224r1. \
         They are left out: IEEE 1609.2 has none of them, and the paper does not time them. \
         Their 80 to 112 bits of security would not last a vehicle's life. \
         `cargo xtask firmware` and `cargo xtask arm-linux` count instructions on the boards' cores.",
    );
    for (row, (name, (_, timing))) in OPERATIONS.into_iter().zip(results.times()).enumerate() {
        table.set(name, HERE, Figure::milliseconds(timing));
        paper.inspect(|it| table.publish(name, &BOARDS, &it.operations[row]));
    }
    table
}

fn roles(title: String, results: &CurveResults, paper: Option<&Published>) -> Table {
    let mut table = Table::new(title, MILLISECONDS).with_note(
        "A full sender requests, validates and signs. A direct sender only signs. \
         A receiver extracts and verifies.",
    );
    let ours = &results.roles_us;
    for (row, timing) in
        [ours.full_sender, ours.direct_sender, ours.receiver].into_iter().enumerate()
    {
        table.set(ROLES[row], HERE, Figure::milliseconds(timing));
        paper.inspect(|it| table.publish(ROLES[row], &BOARDS, &it.roles[row]));
    }
    table
}

fn senders(title: String, results: &CurveResults, paper: Option<&Published>) -> Table {
    let mut table = Table::new(title, "1 for yes and 0 for no");
    for deadline in &results.deadlines {
        for (role, count) in [deadline.full_sender, deadline.direct_sender].into_iter().enumerate()
        {
            let row = format!("{} ms, {}", deadline.milliseconds, ROLES[role]);
            table.set(&row, HERE, Figure::derived((count > 0).into()));
            // The paper's ticks all follow from its table of roles.
            let fits = |time: f64| f64::from(time <= deadline.milliseconds.into());
            paper.inspect(|it| table.publish(&row, &BOARDS, &it.roles[role].map(fits)));
        }
    }
    table
}

fn receiver(title: String, results: &CurveResults, paper: Option<&Published>) -> Table {
    let mut table = Table::new(title, "messages");
    for (position, deadline) in results.deadlines.iter().enumerate() {
        let row = format!("{} ms", deadline.milliseconds);
        table.set(&row, HERE, Figure::derived(deadline.receiver as f64));
        paper.inspect(|it| table.publish(&row, &BOARDS, &it.received[position].map(f64::from)));
    }
    table
}
