//! `wayseal completions` and `wayseal man`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
        Some(folder) => {
            let mut command = Arguments::command().disable_help_subcommand(true);
            command.build();
            write_pages(&command, folder)?
        }
        None => clap_mangen::Man::new(Arguments::command()).render(&mut io::stdout())?,
    }
    Ok(Status::Passed)
}

fn write_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let page = clap_mangen::Man::new(command.clone());
    let mut roff = Vec::new();
    page.render(&mut roff)?;
    wayseal_store::files::write_public(&folder.join(page.get_filename()), &roff)?;
    command.get_subcommands().try_for_each(|subcommand| write_pages(subcommand, folder))
}
