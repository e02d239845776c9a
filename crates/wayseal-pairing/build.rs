//! Says whether the target has the instructions of the assembly field.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if ["thumbv7em-", "armv7-", "arm-unknown-linux-"].iter().any(|it| target.starts_with(it)) {
        println!("cargo::rustc-cfg=umaal");
    }
}
