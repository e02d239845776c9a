//! Says whether the target has the instructions of the assembly field.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.starts_with("arm-unknown-linux-") {
        println!("cargo::rustc-cfg=armv6");
    }
    if ["thumbv7em-", "armv7-", "arm-unknown-linux-"].iter().any(|it| target.starts_with(it)) {
        println!("cargo::rustc-cfg=umaal");
    }
}
