//! The `wayseal` command.
#![forbid(unsafe_code)]

mod advice;
mod commands;
mod input;
mod kafka;
mod live;
mod output;
mod report;
mod service;
mod signals;
mod status;
mod udp;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use status::Status;
use wayseal_verify::text::printable;

/// Verify IEEE 1609.2 and ETSI TS 103 097 messages, and say why one fails.
#[derive(Parser)]
#[command(name = "wayseal", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "Exit status: 0 if all is well, 1 if something failed a check, 2 for bad usage or an unreadable file.";

#[derive(Subcommand)]
enum Command {
    Verify(Box<commands::verify::Arguments>),
    Route(commands::route::Arguments),
    Inspect(commands::inspect::Arguments),
    Extract(commands::extract::Arguments),
    Pki(commands::pki::Arguments),
    Enrol(commands::enrol::Arguments),
    Wallet(commands::wallet::Arguments),
    Sign(commands::sign::Arguments),
    Encrypt(commands::encryption::Encrypt),
    Decrypt(commands::encryption::Decrypt),
    Can(commands::can::Arguments),
    Plate(commands::plate::Arguments),
    Group(commands::group::Arguments),
    Update(commands::update::Arguments),
    Ring(commands::ring::Arguments),
    Simulate(commands::simulate::Arguments),
    Bench(commands::bench::Arguments),
    Completions(commands::manuals::Completions),
    Man(commands::manuals::Man),
}

/// A generator seeded by the operating system.
fn system_rng() -> io::Result<ChaCha20Rng> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    Ok(ChaCha20Rng::from_seed(seed))
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // It quotes the argument at fault.
        Err(error) if error.use_stderr() => {
            for line in error.to_string().lines() {
                let _ = writeln!(io::stderr(), "{}", printable(line));
            }
            return ExitCode::from(Status::Unusable as u8);
        }
        Err(help) => help.exit(),
    };
    let result = match arguments.command {
        Command::Verify(arguments) => commands::verify::run(&arguments),
        Command::Route(arguments) => commands::route::run(&arguments),
        Command::Inspect(arguments) => commands::inspect::run(&arguments),
        Command::Extract(arguments) => commands::extract::run(&arguments),
        Command::Pki(arguments) => commands::pki::run(&arguments),
        Command::Enrol(arguments) => commands::enrol::run(&arguments),
        Command::Wallet(arguments) => commands::wallet::run(&arguments),
        Command::Sign(arguments) => commands::sign::run(&arguments),
        Command::Encrypt(arguments) => commands::encryption::encrypt(&arguments),
        Command::Decrypt(arguments) => commands::encryption::decrypt(&arguments),
        Command::Can(arguments) => commands::can::run(&arguments),
        Command::Plate(arguments) => commands::plate::run(&arguments),
        Command::Group(arguments) => commands::group::run(&arguments),
        Command::Update(arguments) => commands::update::run(&arguments),
        Command::Ring(arguments) => commands::ring::run(&arguments),
        Command::Simulate(arguments) => commands::simulate::run(&arguments),
        Command::Bench(arguments) => commands::bench::run(&arguments),
        Command::Completions(arguments) => commands::manuals::completions(&arguments),
        Command::Man(arguments) => commands::manuals::man(&arguments),
    };
    let status = result.unwrap_or_else(|error| Status::after_failure(&error));
    ExitCode::from(status as u8)
}
