//! Tables 2 to 5 and Figures 5 to 8 of Andreica, Groza and Murvay.

use anyhow::Result;
use wayseal_pairing::{Rng, on_curve};

use super::{Choices, HERE, baselines};
use crate::host::stopwatch::Stopwatch;
use crate::host::table::{BYTES, MILLISECONDS};
use crate::host::{Figure, Table};
use crate::pairing;

/// Milliseconds on the SAM V71 and, where the paper has them, on the TC297.
const BASELINES: [(&str, &[f64]); 9] = [
    ("RSA-1024 key generation", &[7783.0]),
    ("RSA-1024 sign", &[273.0]),
    ("RSA-1024 verify", &[47.0]),
    ("RSA-2048 key generation", &[54122.0]),
    ("RSA-2048 sign", &[1281.0]),
    ("RSA-2048 verify", &[155.0]),
    ("DSA-1024 key generation", &[38350.0]),
    ("DSA-1024 sign", &[155.0, 29.4]),
    ("DSA-1024 verify", &[311.0, 57.8]),
];

const BOARDS: [&str; 4] = ["V71 BN158", "V71 BN254", "TC297 BN158", "TC297 BN254"];
/// The paper's name for each operation, ours, and its milliseconds on each of [`BOARDS`].
const SCHEMES: [(&str, &str, [f64; 4]); 13] = [
    ("IBE parameters", "bb1_setup", [315.0, 941.0, 78.9, 225.0]),
    ("IBE private key", "bb1_extract", [190.0, 603.0, 46.8, 146.0]),
    ("IBE encapsulate", "bb1_encapsulate", [309.0, 971.0, 78.0, 235.0]),
    ("IBE decapsulate", "bb1_decapsulate", [215.0, 566.0, 54.9, 138.4]),
    ("SGS init", "bbs04_setup", [400.0, 1247.0, 81.2, 264.2]),
    ("SGS sign", "bbs04_sign", [713.0, 2128.0, 173.6, 511.6]),
    ("SGS verify", "bbs04_verify", [1073.0, 3099.0, 264.2, 745.6]),
    ("SGS open", "bbs04_open", [68.0, 231.0, 15.7, 53.4]),
    ("Hwang parameters", "linkable_setup", [474.0, 1571.0, 114.0, 368.8]),
    ("Hwang member key", "linkable_join", [112.0, 373.0, 24.12, 80.8]),
    ("Hwang sign", "linkable_sign", [684.0, 2058.0, 166.2, 488.0]),
    ("Hwang verify", "linkable_verify", [1226.0, 3518.0, 304.4, 853.0]),
    ("pairing", "pairing", [161.0, 405.0, 40.9, 102.7]),
];

/// For each type of curve in the PBC library: signing and verifying on the SAM V71, then those and
/// key generation on the phone, in milliseconds, and the bytes of a signature in Table 4.
const BLS: [(&str, [f64; 2], [f64; 3], f64); 8] = [
    ("A", [4828.0, 7286.0], [685.0, 1584.0, 351.0], 64.0),
    ("A1", [37516.0, 31122.0], [2122.0, 10129.0, 3226.0], 130.0),
    ("D159", [251.0, 5237.0], [156.0, 10796.0, 3561.0], 20.0),
    ("D201", [488.0, 10459.0], [252.0, 12815.0, 4122.0], 26.0),
    ("D224", [683.0, 12581.0], [398.0, 15630.0, 12019.0], 28.0),
    ("E", [41072.0, 36621.0], [1707.0, 2972.0, 642.0], 128.0),
    ("F", [236.0, 25621.0], [184.0, 86174.0, 5912.0], 20.0),
    ("G149", [227.0, 18640.0], [195.0, 34168.0, 8823.0], 19.0),
];

pub(super) fn tables(choices: &Choices, rng: Rng) -> Result<Vec<Table>> {
    let mut meters = Vec::new();
    for curve in choices.pairing_curves()? {
        let mut meter = Stopwatch::new(curve, choices.rounds);
        on_curve!(curve, C => pairing::measure::<C>(&mut meter, rng))?;
        meters.push(meter);
    }
    let classic = baselines::measure(choices.rounds, rng)?;
    Ok(vec![rsa_and_dsa(&classic)?, schemes(&meters)?, bls(&meters)?, sizes(&classic, &meters)?])
}

fn rsa_and_dsa(meter: &Stopwatch) -> Result<Table> {
    let mut table = Table::new("Tables 2 and 3: RSA and DSA", MILLISECONDS).with_note(
        "Ours are the crates rsa and dsa with SHA-256, and the paper's are wolfCrypt. \
         Our DSA key generation includes its group. Keys of 1024 bits are no longer safe.",
    );
    for (name, published) in BASELINES {
        table.set(name, HERE, Figure::milliseconds(meter.operations_us.get(name)?));
        table.publish(name, &["SAM V71", "TC297"], published);
    }
    Ok(table)
}

fn schemes(meters: &[Stopwatch]) -> Result<Table> {
    let title = "Tables 2 and 3, Figures 5 to 8: pairing schemes";
    let mut table = Table::new(title, MILLISECONDS).with_note(
        "Our verifying includes decoding, and our opening verifies first. \
         Our member key is both sides of the join, with their proofs. \
         BN158 is left out, because it has less than 80 bits of security. \
         `cargo xtask firmware` gives instructions and flash on a Cortex-M7, the V71's core.",
    );
    for (name, ours, published) in SCHEMES {
        for meter in meters {
            table.set(name, &meter.curve, Figure::milliseconds(meter.operations_us.get(ours)?));
        }
        table.publish(name, &BOARDS, &published);
    }
    Ok(table)
}

fn bls(meters: &[Stopwatch]) -> Result<Table> {
    const OPERATIONS: [&str; 3] = ["sign", "verify", "key generation"];
    let mut table = Table::new("Tables 4 and 5: BLS signatures", MILLISECONDS).with_note(
        "The types of the PBC library are left out, because they are weaker than BN254.",
    );
    for meter in meters {
        for operation in OPERATIONS {
            let timing =
                meter.operations_us.get(&format!("bls_{}", operation.replace(' ', "_")))?;
            table.set(format!("{}, {HERE}", meter.curve), operation, Figure::milliseconds(timing));
        }
    }
    for (kind, board, ..) in BLS {
        table.publish(&format!("type {kind}, SAM V71"), &OPERATIONS, &board);
    }
    for (kind, _, phone, _) in BLS {
        table.publish(&format!("type {kind}, HTC One"), &OPERATIONS, &phone);
    }
    Ok(table)
}

fn sizes(classic: &Stopwatch, meters: &[Stopwatch]) -> Result<Table> {
    let mut table =
        Table::new("Tables 2 to 4: signatures", BYTES).with_note("Our points are compressed.");
    for (name, published) in [("RSA-1024", 128.0), ("RSA-2048", 256.0), ("DSA-1024", 40.0)] {
        table.set(name, "ours", Figure::counted(classic.bytes.get(name)?));
        table.publish(name, &["paper"], &[published]);
    }
    let groups = |on_bn158, on_bn254| vec![("BN158".into(), on_bn158), ("BN254".into(), on_bn254)];
    let types = BLS.map(|(kind, .., bytes)| (format!("type {kind}"), bytes)).into();
    for (scheme, ours, published) in [
        ("SGS", "bbs04_signature", groups(252.0, 396.0)),
        ("Hwang", "linkable_signature", groups(232.0, 364.0)),
        ("BLS", "bls_signature", types),
    ] {
        for meter in meters {
            let row = format!("{scheme} on {}", meter.curve.to_uppercase());
            table.set(row, "ours", Figure::counted(meter.bytes.get(ours)?));
        }
        for (curve, bytes) in published {
            table.publish(&format!("{scheme} on {curve}"), &["paper"], &[bytes]);
        }
    }
    Ok(table)
}
