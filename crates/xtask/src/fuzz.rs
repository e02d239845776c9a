//! Seeds and runs the targets in `fuzz/`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use wayseal::wire::Spdu;
use wayseal_capture::{Body, Reader};

use crate::{cargo, files_in, output};

const TARGETS: [&str; 8] =
    ["wire", "capture", "can", "pairing", "payload", "receiver", "engine", "enrolment"];
/// Tracing comparisons guides a parser. In field arithmetic it takes three quarters of the time.
const ARITHMETIC: [&str; 2] = ["receiver", "engine"];
const WORK: &str = "target/fuzz";
/// One file of every kind that the commands write.
const SEEDS: &str = "
    for profile in us eu; do wayseal simulate --out $profile --profile $profile --vehicles 2 --seconds 1 --faults 0.4; done
    for curve in bls12-381 bn254; do
        mkdir $curve; cd $curve; printf '(1.0) can0 123#01\\n(2.0) can1 00000456#R\\n' > drive.log
        wayseal can keygen --out ecu --curve $curve; wayseal can sign --key ecu.key drive.log > signed.log
        wayseal plate init . --curve $curve; wayseal plate issue . --plate DE:A-1 --out plate.key
        wayseal plate send --key plate.key --out all drive.log; wayseal plate send --key plate.key --to DE:A-1 --out one drive.log
        wayseal group init . --scheme linkable --curve $curve; wayseal group join . --member m --out m.key
        wayseal update sign --key m.key --group group.pub --target t --version 1 drive.log
        wayseal group open . drive.log.sig --proof proof; wayseal group revoke . --member m
        wayseal simulate --scheme ring --out . --curve $curve --vehicles 3 --seconds 1 --faults 0.1
        cd ..
    done
    printf 'base hex\\n0.1 1 1A0 Rx d 1 0A\\n0.3 CANFD 1 Rx 1B0x Door 1 0 1 1 7f 1 2 3000\\n can0 123 [1] 01\\nDE:B-AB 12' > us/drive.asc
    printf 'VERSION \"\"\\nNS_ :\\nBS_:\\nBU_: A\\nBO_ 1 M: 8 A\\nBA_ \"GenMsgCycleTime\" BO_ 1 10;\\n' > us/bus.dbc";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// For how long each target runs.
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    /// Which [default: all].
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
}

pub(crate) fn run(Arguments { seconds, targets }: &Arguments) -> Result<()> {
    seed()?;
    let chosen =
        TARGETS.iter().filter(|&name| targets.is_empty() || targets.iter().any(|it| it == name));
    chosen.clone().try_for_each(|name| crate::run(&mut fuzz("build", name)))?;
    let run_one = |name: &&str| {
        let log = Path::new(WORK).join(name).with_extension("log");
        // Left to grow its inputs by degrees, a slow target never reaches long ones.
        let limits =
            format!("-- -max_total_time={seconds} -timeout=10 -max_len=4096 -len_control=0");
        let status =
            fuzz("run", name).args(limits.split(' ')).stderr(fs::File::create(&log)?).status()?;
        println!("{name}: {}", fs::read_to_string(&log)?.lines().next_back().unwrap_or_default());
        anyhow::ensure!(status.success(), "{name} found something: see {}", log.display());
        Ok(())
    };
    let even = chosen.clone().step_by(2);
    let odd = chosen.skip(1).step_by(2);
    let (first, second) = rayon::join(
        || even.map(run_one).collect::<Vec<_>>(),
        || odd.map(run_one).collect::<Vec<_>>(),
    );
    first.into_iter().chain(second).collect()
}

/// Without a sanitiser it runs on stable Rust. Overflow checks and debug assertions are on.
fn fuzz(verb: &str, target: &str) -> Command {
    let build = match ARITHMETIC.contains(&target) {
        true => format!("--target-dir {WORK}/arithmetic --no-trace-compares"),
        false => format!("--target-dir {WORK}"),
    };
    cargo(&format!("fuzz {verb} --sanitizer none --debug-assertions --release {build} {target}"))
}

/// Gives the parsers our own files, any reference data, and the messages in those.
fn seed() -> Result<()> {
    let made = Path::new(WORK).join("seeds");
    fs::remove_dir_all(&made).or_else(|_| fs::create_dir_all(WORK)).and(fs::create_dir(&made))?;
    crate::run(&mut cargo("build --quiet --locked"))?;
    let path =
        format!("{}:{}", std::path::absolute("target/debug")?.display(), std::env::var("PATH")?);
    output(Command::new("sh").args(["-ec", SEEDS]).env("PATH", path).current_dir(&made))?;
    let mut paths = vec![made, "samples".into()];
    paths
        .extend(std::env::var_os("WAYSEAL_REFERENCE_DATA").map(|it| Path::new(&it).join("corpus")));
    let mut count = 0;
    let mut add = |targets: &[&str], bytes: &[u8]| {
        count += 1;
        targets.iter().map(|target| Path::new("fuzz/corpus").join(target)).try_for_each(|corpus| {
            fs::create_dir_all(&corpus).and(fs::write(
                corpus.join(format!("seed-{count}")),
                &bytes[..bytes.len().min(4096)],
            ))
        })
    };
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(files_in(&path, "")?);
            continue;
        }
        let bytes = fs::read(&path)?;
        add(&TARGETS[..4], &bytes)?;
        let Ok(mut reader) = Reader::new(&bytes[..]) else { continue };
        while let Some(frame) = reader.next_frame().ok().flatten().filter(|it| it.item <= 8) {
            match frame.body {
                Body::Spdu { bytes, .. } | Body::Certificate(bytes) => {
                    add(&["wire", "capture", "enrolment"], bytes)?;
                    if let Some(signed) = Spdu::parse(bytes).ok().and_then(Spdu::signed) {
                        add(&["payload"], signed.payload.bytes())?;
                    }
                }
                Body::Ring(bytes) => add(&["pairing"], bytes)?,
                _ => {}
            }
        }
    }
    Ok(())
}
