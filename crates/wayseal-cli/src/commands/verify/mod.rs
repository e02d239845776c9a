//! `wayseal verify`.

mod annotation;
mod arguments;
mod live;
mod sinks;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
pub(crate) use arguments::Arguments;
use arguments::InputFile;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use live::Service;
use sinks::Sinks;
use wayseal_capture::live::Control;
use wayseal_service::{Monitor, Reloader};
use wayseal_verify::{Error, Verifier};

use crate::live::is_live;
use crate::output::complain;
use crate::{Status, input, service, signals};

/// Runs shorter than this show no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let control = Control::default();
    let monitor = Monitor::of_verifier(&control);
    let kafka = arguments.kafka(&control, &monitor)?;
    let (reloader, mut receiver) = if arguments.has_live_input() {
        let is_forced = signals::hangup_flag()?;
        let (reloader, receiver) =
            Reloader::start(arguments.setup(), is_forced, monitor.clone(), service::notes())?;
        (Some(reloader), receiver)
    } else {
        arguments.observation.refuse_metrics()?;
        (None, arguments.setup().receiver(&complain)?)
    };
    receiver.set_backend(arguments.backend.backend()?);
    let mut verifier = Verifier::new(receiver, arguments.at);
    verifier.set_parallel(rayon::current_num_threads() > 1);
    // Otherwise each interface that hears a message would send it on.
    if arguments.forward.is_some() {
        verifier.share_history();
    }
    let files = arguments.files()?;
    let mut sinks = Sinks::new(arguments, &files)?;
    let out = kafka.as_ref().zip(arguments.out.as_deref());
    sinks.topic = out.map(|(kafka, out)| kafka.row_writer(out, arguments.payload)).transpose()?;

    let service =
        reloader.map(|reloader| Service { arguments, control: &control, monitor, reloader });
    let reading = match (arguments.topic(), &kafka, &service) {
        (Some(topic), Some(kafka), Some(service)) => service
            .verify_topic(kafka, topic, &mut verifier, &mut sinks)
            .map(|()| Status::Passed)?,
        _ => verify_inputs(&files, service.as_ref(), &mut verifier, &mut sinks)?,
    };
    sinks.finish_rows()?;
    let has_summary = sinks.print_summary(files.len(), &control)?;
    sinks.write_report(arguments, &files, reading)?;
    let rule = if has_summary { Status::of_run } else { Status::of_quiet_run };
    Ok(rule(reading, sinks.tally.grade(), control.dropped()))
}

/// Returns whether the inputs were read to their ends.
fn verify_inputs(
    files: &[InputFile],
    service: Option<&Service>,
    verifier: &mut Verifier<'static>,
    sinks: &mut Sinks,
) -> Result<Status> {
    let mut reading = Status::Passed;
    let mut skipped = 0;
    let paths = files.iter().map(|it| &it.path).enumerate();
    let live: Vec<_> = paths.clone().filter(|(_, it)| is_live(it)).collect();
    for (position, path) in paths {
        sinks.printer.write_behind();
        let endings = match service.filter(|_| is_live(path)) {
            // Live inputs have no end to wait for, so all are read together, in the place of the first.
            Some(service) if live[0].0 == position => {
                service.verify_live(&live, verifier, sinks)?
            }
            Some(_) => Vec::new(),
            None => vec![(path, verify_file(verifier, position, path, sinks))],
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
    Ok(reading)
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
