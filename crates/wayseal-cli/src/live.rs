//! Input that keeps arriving: sockets, and standard input that is no file.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wayseal_capture::live::{self, Control, DEFAULT_WAIT, Live};

use crate::output::complain;
use crate::{kafka, udp};

pub(crate) fn is_address(path: &Path) -> bool {
    udp::is_address(&path.to_string_lossy()) || kafka::is_address(&path.to_string_lossy())
}

pub(crate) fn is_live(path: &Path) -> bool {
    is_address(path) || path == "-" && !Path::new("/dev/stdin").is_file()
}

pub(crate) fn open(path: &Path, max_wait: Option<Duration>, control: &Control) -> Result<Live> {
    if path == "-" {
        return Ok(Live::pipe(io::stdin(), max_wait, control).named("-"));
    }
    let name = path.to_string_lossy();
    let socket = live::listen(udp::parse_address(&name)?).with_context(|| name.to_string())?;
    let address = socket.local_addr()?;
    let live = Live::socket(socket, max_wait.unwrap_or(DEFAULT_WAIT), control)?;
    complain(format_args!("listening on udp://{address}"));
    Ok(live.named(name))
}

/// Call the result often. It tells of new drops, at most once a second.
pub(crate) fn drop_reporter(control: &Control) -> impl FnMut() {
    let mut shown = 0;
    let mut last_look = Instant::now();
    move || {
        if last_look.elapsed().as_secs() > 0 && control.dropped() > shown {
            shown = control.dropped();
            last_look = Instant::now();
            complain(format_args!("overloaded: {shown} datagrams dropped so far"));
        }
    }
}
