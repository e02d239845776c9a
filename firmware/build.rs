fn main() {
    println!("cargo::rerun-if-changed=memory.x");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "none") {
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    println!("cargo::rustc-check-cfg=cfg(cortex_m4)");
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("thumbv7em")) {
        println!("cargo::rustc-cfg=cortex_m4");
    }
    #[cfg(feature = "peers")]
    build_micro_ecc();
}

/// With its fastest settings.
#[cfg(feature = "peers")]
fn build_micro_ecc() {
    let source = std::env::var("MICRO_ECC_SOURCE").expect("`cargo xtask firmware` sets this");
    let mut build = cc::Build::new();
    for curve in ["secp160r1", "secp192r1", "secp224r1"] {
        build.define(&format!("uECC_SUPPORTS_{curve}"), "0");
    }
    build.define("uECC_OPTIMIZATION_LEVEL", "3").define("uECC_SQUARE_FUNC", "1");
    build.opt_level(3).force_frame_pointer(false).flag("-fomit-frame-pointer").warnings(false);
    build.file(format!("{source}/uECC.c")).compile("micro-ecc");
}
