//! Computes the generator's tables with the crate's own portable arithmetic.

// The modules below are the library's, and a table needs only part of them.
#![allow(dead_code, missing_docs, unused_imports)]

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

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Set for the library alone: this script compiles the same modules without the vector code.
    println!("cargo::rustc-cfg=vector_backends");
    write_table::<P256Prime>("p256_generator.rs", comb::MAX_TEETH)?;
    write_table::<P256Prime>("p256_for_secrets.rs", 6)?;
    write_table::<BrainpoolTwist>("brainpool_generator.rs", 9)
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
