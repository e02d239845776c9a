//! `wayseal completions` and `wayseal man`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;

use crate::{Arguments, Status};

/// Print the script that makes a shell complete these commands.
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

/// Print the manual page, in roff.
#[derive(clap::Args)]
pub(crate) struct Man {
    /// Write a page for each command into this folder instead.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn completions(&Completions { shell }: &Completions) -> Result<Status> {
    // Through memory, because the generator panics if a pipe is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "wayseal", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Passed)
}

pub(crate) fn man(Man { out }: &Man) -> Result<Status> {
    match out {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder))?,
        None => clap_mangen::Man::new(Arguments::command()).render(&mut io::stdout())?,
    }
    Ok(Status::Passed)
}
