//! Runs `firmware/` on QEMU's boards, and holds its figures to the record and the limits.

pub(crate) mod image;
pub(crate) mod provisioning;
pub(crate) mod record;
mod tables;

use anyhow::{Context, Result, ensure};
use image::{BOARDS, Board, Image};
use provisioning::Fields;
use serde_json::{Map, Value, json};
use wayseal_pairing::{Bls12381, Bn254};

const RECORD: &str = "firmware/recorded.json";
const STATION_FLASH: u64 = 128 << 10;
const STATION_STACK: u64 = 12 << 10;
const CAVEAT: &str = "These are emulated instruction counts, not cycles.";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print JSON: for each board its instructions, and under `details` the rest.
    #[arg(long)]
    json: bool,
    /// Make these counts the recorded ones.
    #[arg(long)]
    record: bool,
    /// The clock for the table of deadlines.
    #[arg(long, value_name = "MHZ", default_value_t = 80, value_parser = clap::value_parser!(u64).range(1..10_000))]
    clock: u64,
}

struct Figure {
    operation: String,
    instructions: u64,
    stack: u64,
    flash: Option<u64>,
}

/// What one board gave.
#[derive(Default)]
struct Results {
    figures: Vec<Figure>,
    /// Of signatures and ciphertexts.
    sizes: Map<String, Value>,
    station: Footprint,
}

#[derive(Default, serde::Serialize)]
struct Footprint {
    /// The receiver, the sender and their tables.
    flash_bytes: u64,
    /// With start-up and the validation of pseudonyms.
    image_flash_bytes: u64,
    static_ram_bytes: u64,
    stack_bytes: u64,
}

impl Results {
    fn instructions(&self, operation: &str) -> Option<u64> {
        self.figures.iter().find(|it| it.operation == operation).map(|it| it.instructions)
    }

    fn by_operation(&self, value: impl Fn(&Figure) -> Option<u64>) -> Value {
        self.figures.iter().filter_map(|it| Some((it.operation.clone(), value(it)?))).collect()
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    // Boards with one target share their files, so only the M3 can run beside the others.
    let all = |boards: &[Board]| -> Result<Vec<_>> {
        boards.iter().map(|board| measure(board).context(board.name)).collect()
    };
    let (first, rest) = rayon::join(|| all(&BOARDS[..1]), || all(&BOARDS[1..]));
    let results: Vec<_> = first?.into_iter().chain(rest?).collect();
    let boards = || BOARDS.iter().map(|board| board.name.to_owned()).zip(&results);
    let mut counts: Map<_, _> =
        boards().map(|(name, it)| (name, it.by_operation(|it| Some(it.instructions)))).collect();
    if arguments.json {
        let mut details = json!({ "note": CAVEAT, "clock_mhz": arguments.clock });
        for (name, results) in boards() {
            details[name] = json!({
                "flash_bytes": results.by_operation(|it| it.flash),
                "stack_bytes": results.by_operation(|it| Some(it.stack)),
                "signature_bytes": results.sizes,
                "station": results.station,
                "deadlines": tables::deadlines(results, arguments.clock),
            });
        }
        counts.insert("details".into(), details);
        println!("{}", serde_json::to_string_pretty(&counts)?);
    } else {
        boards().for_each(|(name, results)| tables::print(&name, results, arguments.clock));
        println!("{CAVEAT}");
    }
    let counts_of = |it: &Results| {
        it.figures.iter().map(|it| (it.operation.clone(), it.instructions)).collect()
    };
    record::check(
        RECORD,
        &boards().map(|(name, it)| (name, counts_of(it))).collect(),
        arguments.record,
    )?;
    boards().try_for_each(|(name, results)| check_station(results).context(name))
}

fn measure(board: &Board) -> Result<Results> {
    let mut results = Results::default();
    board.run(&Image::build(board.target, "first_message", "")?.program, &[])?;
    let images = [
        ("station", "", provisioning::station()),
        ("wycheproof", "", provisioning::wycheproof()),
        ("operations", "peers", Fields::default()),
        ("operations", "peers,secp256k1", Fields::default()),
        ("pairing", "pairing", provisioning::pairing::<Bls12381>()?),
        ("pairing", "pairing,bn254", provisioning::pairing::<Bn254>()?),
    ];
    for (name, features, fields) in images {
        let image = Image::build(board.target, name, features)?;
        if (board.name, name, features) == ("cortex-m3", "operations", "peers") {
            check_multiplies(&image)?;
        }
        for line in board.run(&image.program, &fields.0)?.lines() {
            let words: Vec<_> = line.split(' ').collect();
            if let [what, bytes] = words[..] {
                results.sizes.insert(what.into(), bytes.parse::<u64>()?.into());
                continue;
            }
            let [operation, instructions, stack] = words[..] else {
                anyhow::bail!("{name} printed {line:?}");
            };
            let instructions = instructions.parse()?;
            let stack = stack.parse()?;
            if operation == "station" {
                let (image_flash_bytes, static_ram_bytes) = image::sizes(&image.program)?;
                let flash_bytes = image.flash_of(operation)?.unwrap_or(0);
                results.station = Footprint {
                    flash_bytes,
                    image_flash_bytes,
                    static_ram_bytes,
                    stack_bytes: stack,
                };
            } else {
                let flash = if name == "station" { None } else { image.flash_of(operation)? };
                results.figures.push(Figure {
                    operation: operation.into(),
                    instructions,
                    stack,
                    flash,
                });
            }
        }
    }
    Ok(results)
}

/// The Cortex-M3's long multiply takes a time that depends on its operands.
fn check_multiplies(image: &Image) -> Result<()> {
    for operation in ["key_generation", "issue", "sign"] {
        ensure!(!image.has_long_multiply(operation)?, "{operation} has a long multiply");
    }
    ensure!(image.has_long_multiply("verify")?, "the long multiplies of verify were not found");
    Ok(())
}

fn check_station(results: &Results) -> Result<()> {
    let Footprint { flash_bytes, stack_bytes, .. } = results.station;
    ensure!(
        (1..=STATION_FLASH).contains(&flash_bytes),
        "the station takes {flash_bytes} bytes of flash"
    );
    ensure!(stack_bytes <= STATION_STACK, "the station takes {stack_bytes} bytes of stack");
    Ok(())
}
