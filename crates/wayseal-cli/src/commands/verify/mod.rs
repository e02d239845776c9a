//! `wayseal verify`.

mod annotation;
mod arguments;
mod sinks;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
pub(crate) use arguments::Arguments;
use arguments::is_live;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use sinks::Sinks;
use wayseal_capture::live::Control;
use wayseal_verify::{Error, Verifier};

use crate::output::complain;
use crate::{Status, input, signals};

/// Runs shorter than this show no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let mut receiver = arguments.setup().receiver(&complain)?;
    receiver.set_backend(arguments.backend.backend()?);
    let mut verifier = Verifier::new(receiver, arguments.at);
    verifier.set_parallel(rayon::current_num_threads() > 1);
    let files = arguments.files()?;
    let mut sinks = Sinks::new(arguments, &files)?;
    let control = Control::default();

    let mut reading = Status::Passed;
    let mut skipped = 0;
    let paths = files.iter().map(|it| &it.path).enumerate();
    let live: Vec<_> = paths.clone().filter(|(_, it)| is_live(it)).collect();
    for (position, path) in paths {
        sinks.printer.write_behind();
        // Live inputs have no end to wait for, so all are read together, in the place of the first.
        let endings = if live.first().is_some_and(|(first, _)| *first == position) {
            verify_live(&mut verifier, arguments, &live, &control, &mut sinks)?
        } else if is_live(path) {
            Vec::new()
        } else {
            vec![(path, verify_file(&mut verifier, position, path, &mut sinks))]
        };
        sinks.printer.finish()?;
        for (path, ending) in endings {
            match ending {
                Err(Error::Input(error @ wayseal_capture::Error::WrongKind(_)))
                    if files[position].is_in_folder =>
                {
                    complain(format_args!("skipping {}: {error}", path.display()));
                    skipped += 1;
                }
                _ => reading = reading.max(Status::after_reading(path, ending)?),
            }
        }
    }
    ensure!(skipped < files.len(), "no file in the folder holds messages");
    sinks.finish_rows()?;
    let has_summary = sinks.print_summary(files.len(), &control)?;
    sinks.write_report(arguments, &files, reading)?;
    let rule = if has_summary { Status::of_run } else { Status::of_quiet_run };
    Ok(rule(reading, sinks.tally.grade(), control.dropped()))
}

/// Returns how each input ended.
fn verify_live<'a>(
    verifier: &mut Verifier,
    arguments: &Arguments,
    inputs: &[(usize, &'a PathBuf)],
    control: &Control,
    sinks: &mut Sinks,
) -> Result<Vec<(&'a PathBuf, Result<(), Error>)>> {
    signals::stop_on_request(control)?;
    let sources = inputs.iter().map(|(_, path)| arguments.open_live(path, control));
    sinks.summary.get_or_insert_default();
    let mut shown = 0;
    let mut last_look = Instant::now();
    let endings = verifier.verify_live(sources.collect::<Result<_>>()?, |source, records| {
        if last_look.elapsed().as_secs() > 0 && control.dropped() > shown {
            shown = control.dropped();
            last_look = Instant::now();
            complain(format_args!("overloaded: {shown} datagrams dropped so far"));
        }
        let (position, path) = inputs[source];
        sinks.add(position, path, records)
    })?;
    let endings = endings.into_iter().map(|ending| ending.map_err(Error::Input));
    Ok(inputs.iter().map(|(_, path)| *path).zip(endings).collect())
}

fn verify_file(
    verifier: &mut Verifier,
    position: usize,
    path: &Path,
    sinks: &mut Sinks,
) -> Result<(), Error> {
    // Rows on a terminal are their own progress.
    let shows_progress = !sinks.printer.has_rows() || !io::stdout().is_terminal();
    let progress = progress_bar(path);
    let file = input::open(path).map_err(wayseal_capture::Error::Io)?;
    let mut reader = input::reader(path, progress.wrap_read(file))?;
    let ending = verifier.verify(&mut reader, |records| {
        if shows_progress && progress.is_hidden() && progress.elapsed() > PROGRESS_DELAY {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        sinks.add(position, path, records)
    });
    progress.finish_and_clear();
    ending
}

fn progress_bar(path: &Path) -> ProgressBar {
    let len = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let template = if len.is_some() {
        "{wide_bar} {bytes} of {total_bytes}, {eta} left"
    } else {
        "{spinner} {bytes} read"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden()).with_style(style)
}
