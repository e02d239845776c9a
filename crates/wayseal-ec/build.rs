//! Computes the generator's tables with the crate's own portable arithmetic.

// The modules below are the library's, and a table needs only part of them.
#![allow(dead_code, missing_docs, unreachable_pub, unused_imports)]

#[path = "src/curves.rs"]
mod curves;
#[path = "src/field/mod.rs"]
mod field;
#[path = "src/mul"]
mod mul {
    pub(crate) mod comb;
    pub(crate) mod recode;
}
#[path = "src/point.rs"]
mod point;

use std::{env, fs, io, path::Path};

use curves::{BrainpoolTwist, EngineCurve, P256Prime};
use field::{Residue, TableEntry};
use mul::comb::{self, Shape};
use point::Jacobian;

/// The size of P-256's table for verification.
const TABLE_VARIABLE: &str = "WAYSEAL_GENERATOR_TABLE_KIB";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={TABLE_VARIABLE}");
    // These are set for the library alone: this script compiles the same modules without them.
    let has_small_stack = env::var_os("CARGO_FEATURE_SMALL_STACK").is_some()
        || env::var_os("CARGO_CFG_TARGET_OS").is_some_and(|system| system == "none");
    if has_small_stack {
        println!("cargo::rustc-cfg=small_stack");
    } else if env::var_os("CARGO_CFG_TARGET_ARCH").is_some_and(|arch| arch == "x86_64") {
        println!("cargo::rustc-cfg=vector_backends");
    }
    let target = env::var("TARGET").unwrap_or_default();
    if target.starts_with("arm-unknown-linux-") {
        println!("cargo::rustc-cfg=armv6");
    }
    if ["thumbv7em-", "armv7-", "arm-unknown-linux-"].iter().any(|it| target.starts_with(it)) {
        println!("cargo::rustc-cfg=umaal");
    } else if target.starts_with("thumbv7m-") {
        println!("cargo::rustc-cfg=early_ending_multiplier");
    }

    let kib = env::var(TABLE_VARIABLE).unwrap_or(if has_small_stack { "8" } else { "512" }.into());
    let teeth = (comb::MIN_TEETH..=comb::MAX_TEETH)
        .find(|&teeth| kib.trim().parse() == Ok(Shape::with_teeth(teeth).len() / 16))
        .ok_or_else(|| {
            io::Error::other(format!("{TABLE_VARIABLE} must be a power of two from 2 to 512"))
        })?;
    write_table::<P256Prime>("p256_generator.rs", teeth)?;
    // At 8 KiB the two are equal, and the linker keeps one.
    write_table::<P256Prime>("p256_for_secrets.rs", 6)?;
    write_table::<BrainpoolTwist>("brainpool_generator.rs", if has_small_stack { 6 } else { 9 })
}

fn write_table<C: EngineCurve>(name: &str, teeth: usize) -> io::Result<()> {
    let mut table = vec![TableEntry::EMPTY; Shape::with_teeth(teeth).len()];
    let generator = Jacobian::<Residue<C>>::from_affine(&C::GENERATOR.coordinates());
    comb::fill_vartime::<_, 256>(&generator, &mut [&mut table]);
    let entries: String =
        table.iter().map(|entry| format!("TableEntry({:?}),\n", entry.0)).collect();
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join(name), format!("&[{entries}]"))
}
