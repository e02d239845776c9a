//! Ctrl-C, `kill` and SIGHUP, while live input is being read.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use wayseal_capture::live::Control;

/// `timeout` and some shells send one request to stop as two signals, closer together than this.
const ONE_REQUEST: Duration = Duration::from_secs(1);
const LOOK_INTERVAL: Duration = Duration::from_millis(20);

/// The first request ends the input. A later one quits at once, for when output is stuck.
pub(crate) fn stop_on_request(control: &Control) -> io::Result<()> {
    let is_requested = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(&is_requested))?;
    }
    let control = control.clone();
    let mut first: Option<Instant> = None;
    let watch = move || {
        loop {
            std::thread::sleep(LOOK_INTERVAL);
            if is_requested.swap(false, Relaxed) {
                if first.get_or_insert_with(Instant::now).elapsed() > ONE_REQUEST {
                    std::process::exit(130);
                }
                control.stop();
            }
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// A flag that SIGHUP sets, in place of ending the process.
pub(crate) fn hangup_flag() -> io::Result<Arc<AtomicBool>> {
    let has_hung_up = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, Arc::clone(&has_hung_up))?;
    Ok(has_hung_up)
}
