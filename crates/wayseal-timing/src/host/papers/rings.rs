//! Tables VII to X and Figures 5 to 7 of the IBRS paper.

use std::hint::black_box;

use anyhow::Result;
use wayseal_pairing::curve::{Element, Point, Scalar};
use wayseal_pairing::ring::{Pid, Profile};
use wayseal_pairing::{Curve, Rng, on_curve};

use super::Choices;
use crate::Meter;
use crate::host::stopwatch::Stopwatch;
use crate::host::table::{BYTES, MILLISECONDS};
use crate::host::{Figure, Table, ring};

const PROFILES: [(Profile, char); 2] = [(Profile::A, 'a'), (Profile::H, 'h')];
const GROUPS: [&str; 3] = ["G1", "G2", "GT"];
/// Milliseconds on MNT159 and on SS512.
const OPERATIONS: [(&str, [f64; 2]); 4] = [
    ("Tbp: a pairing", [117.10, 54.50]),
    ("Tep: a power in GT", [10.82, 2.06]),
    ("Tem: a multiple in G1", [3.49, 9.94]),
    ("Tmph: a hash to G1", [0.446, 31.91]),
];
/// For a ring of 2: milliseconds to sign and to verify, and the bytes of a pseudonym and a signature.
const SCHEMES: [(&str, [f64; 2], [f64; 2]); 3] = [
    ("IBRS", [127.57, 255.84], [30.0, 90.0]),
    ("Jiang et al.", [16.6, 19.92], [38.0, 308.0]),
    ("Zeng et al.", [275.02, 209.14], [90.0, 936.0]),
];
const PHASES: [(&str, &str); 8] = [
    ("centre: initialise", "trc_initialise"),
    ("law enforcement: initialise", "lea_initialise"),
    ("centre: issue a pseudonym", "trc_issue_pseudonym"),
    ("centre: issue a roadside key", "trc_issue_rsu_key"),
    ("vehicle: ask for a list", "vehicle_request_list"),
    ("vehicle: ask again", "vehicle_request_list_cached"),
    ("roadside unit: answer", "rsu_answer"),
    ("roadside unit: answer again", "rsu_answer_cached"),
];

/// One curve's figures, and the sizes that they are for.
struct Run<'a> {
    meter: Stopwatch,
    ring_sizes: &'a [usize],
    batch_sizes: &'a [usize],
}

pub(super) fn tables(choices: &Choices, rng: Rng) -> Result<Vec<Table>> {
    let ring_sizes = &choices.ring_sizes_or(&[2, 4, 8, 12, 16])?;
    let batch_sizes = &choices.batch_sizes_or(&[1, 5, 10, 20, 50, 100])?;
    let first = ring_sizes[0];
    let mut lengths = Table::new("Table VII: the elements of each group", "bits").with_note(
        "The paper rates MNT159 at 70 bits of security, and its other two at 80. \
         BN254 has about 100, and BLS12-381 about 120.",
    );
    let mut operations = Table::new("Table VIII: single operations", MILLISECONDS)
        .with_note("The paper's are from Charm on a Raspberry Pi 3B+. Our powers and multiples take constant time.");
    let mut single = Table::new("Table IX: one message", MILLISECONDS)
        .with_note("The paper's figures are for a ring of 2. Profile H is the nearer to IBRS.");
    let mut bytes = Table::new("Table X: sizes", BYTES)
        .with_note("Our signatures include the tag for tracing.");
    let unnumbered = "The paper gives no numbers for this figure.";
    let mut by_ring =
        Table::new("Figure 5: verifying, by ring size", MILLISECONDS).with_note(unnumbered);
    let mut phases =
        Table::new(format!("Figure 6: each phase, for a ring of {first}"), MILLISECONDS)
            .with_note(unnumbered);
    let title = format!("Figure 7: verifying n messages, for a ring of {first}");
    let mut by_batch = Table::new(title, MILLISECONDS).with_note(unnumbered);

    for curve in choices.pairing_curves()? {
        let mut run = Run { meter: Stopwatch::new(curve, choices.rounds), ring_sizes, batch_sizes };
        on_curve!(curve, C => {
            time_operations::<C>(&mut run.meter, rng);
            ring::measure::<C>(&mut run.meter, ring_sizes, batch_sizes, rng)?;
            run.add_lengths::<C>(&mut lengths, &mut bytes);
        });
        for (name, _) in OPERATIONS {
            operations.set(name, curve, run.figure(name)?);
        }
        run.add_messages(&mut single, &mut by_ring, &mut by_batch)?;
        run.add_phases(&mut phases)?;
    }

    lengths.publish("MNT159", &GROUPS, &[159.0, 477.0, 945.0]);
    lengths.publish("SS512", &GROUPS, &[512.0, 512.0, 1024.0]);
    lengths.publish("secp160k1", &GROUPS, &[160.0]);
    for (name, published) in OPERATIONS {
        operations.publish(name, &["MNT159", "SS512"], &published);
    }
    operations.publish(OPERATIONS[2].0, &["secp160k1"], &[3.32]);
    for (name, times, sizes) in SCHEMES {
        single.publish(name, &["sign", "verify"], &times);
        bytes.publish(name, &["pseudonym", "signature"], &sizes);
    }
    Ok(vec![lengths, operations, single, bytes, by_ring, phases, by_batch])
}

fn time_operations<C: Curve>(meter: &mut Stopwatch, rng: Rng) {
    let [pairing, power, multiple, hash] = OPERATIONS.map(|(name, _)| name);
    let scalar = Scalar::<C>::random(rng);
    let point = meter.time(hash, || C::G1::hash(&"bench", black_box(&"a pseudonym")));
    let point = meter.time(multiple, || black_box(point) * scalar);
    let value = meter.time(pairing, || C::pair(black_box(&[(point, C::G2::generator())])));
    meter.time(power, || black_box(value) * scalar);
}

impl Run<'_> {
    fn figure(&self, name: &str) -> Result<Figure> {
        self.meter.operations_us.get(name).map(Figure::milliseconds)
    }

    fn scheme(&self, letter: char) -> String {
        format!("{} on {}", letter.to_ascii_uppercase(), self.meter.curve)
    }

    fn add_lengths<C: Curve>(&self, lengths: &mut Table, bytes: &mut Table) {
        for (group, len) in GROUPS.into_iter().zip([C::G1::LEN, C::G2::LEN, C::Gt::LEN]) {
            lengths.set(&self.meter.curve, group, Figure::counted(8 * len));
        }
        let size = self.ring_sizes[0];
        for (profile, letter) in PROFILES {
            let row = format!("{}, ring of {size}", self.scheme(letter));
            bytes.set(&row, "pseudonym", Figure::counted(size_of::<Pid>()));
            bytes.set(&row, "signature", Figure::counted(profile.signature_len::<C>(size)));
        }
    }

    fn add_messages(
        &self,
        single: &mut Table,
        by_ring: &mut Table,
        by_batch: &mut Table,
    ) -> Result<()> {
        let first = self.ring_sizes[0];
        for (_, letter) in PROFILES {
            let scheme = self.scheme(letter);
            for step in ["sign", "verify"] {
                let figure = self.figure(&format!("{letter}_{step}_ring_{first}"))?;
                single.set(format!("{scheme}, ring of {first}"), step, figure);
            }
            for size in self.ring_sizes {
                let figure = self.figure(&format!("{letter}_verify_ring_{size}"))?;
                by_ring.set(format!("ring of {size}"), &scheme, figure);
            }
            let alone = self.meter.operations_us.get(&format!("{letter}_verify_ring_{first}"))?;
            for &count in self.batch_sizes {
                let each = self
                    .meter
                    .operations_us
                    .get(&format!("{letter}_verify_ring_{first}_batch_{count}"))?;
                let row = format!("{scheme}, n = {count}");
                by_batch.set(&row, "one by one", Figure::milliseconds(alone * count as f64));
                by_batch.set(&row, "batch", Figure::milliseconds(each * count as f64));
            }
        }
        Ok(())
    }

    fn add_phases(&self, phases: &mut Table) -> Result<()> {
        let size = self.ring_sizes[0];
        let mut steps = Vec::from(PHASES.map(|(row, name)| (row.to_owned(), name.to_owned())));
        for (_, letter) in PROFILES {
            let profile = letter.to_ascii_uppercase();
            steps.extend([
                (format!("vehicle: sign, {profile}"), format!("{letter}_sign_ring_{size}")),
                (format!("vehicle: verify, {profile}"), format!("{letter}_verify_ring_{size}")),
                (format!("law enforcement: share, {profile}"), format!("{letter}_lea_share")),
                (format!("centre: trace, {profile}"), format!("{letter}_trc_trace")),
            ]);
        }
        for (row, name) in steps {
            phases.set(row, &self.meter.curve, self.figure(&name)?);
        }
        Ok(())
    }
}
