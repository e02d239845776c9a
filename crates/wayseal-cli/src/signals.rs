//! Ctrl-C and `kill`, while live input is being read.

use std::time::{Duration, Instant};

use wayseal_capture::live::Control;

/// `timeout` and some shells send one request to stop as two signals, closer together than this.
const ONE_REQUEST: Duration = Duration::from_secs(1);

/// The first request ends the input. A later one quits at once, for when output is stuck.
pub(crate) fn stop_on_request(control: &Control) -> Result<(), ctrlc::Error> {
    let control = control.clone();
    let mut first: Option<Instant> = None;
    ctrlc::set_handler(move || {
        if first.get_or_insert_with(Instant::now).elapsed() > ONE_REQUEST {
            std::process::exit(130);
        }
        control.stop();
    })
}
