//! The options of a command that runs for long.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wayseal_service::{Monitor, Notes};

use crate::output::complain;

pub(crate) const HEADING: &str = "Live input";

pub(crate) fn notes() -> Notes {
    Arc::new(complain)
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration> {
    let text = if text == "0" { "0s" } else { text };
    let duration: jiff::SignedDuration =
        text.parse().context("a duration needs its unit, such as 5ms or 10s")?;
    Ok(duration.try_into()?)
}

#[derive(clap::Args)]
pub(crate) struct Observation {
    /// Serve Prometheus's /metrics, and /healthz.
    #[arg(long, value_name = "HOST:PORT", help_heading = HEADING)]
    metrics: Option<String>,
    /// How often a status line goes to standard error. 0 is never.
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = parse_duration, help_heading = HEADING)]
    status_every: Duration,
}

impl Observation {
    pub(crate) fn refuse_metrics(&self) -> Result<()> {
        ensure!(self.metrics.is_none(), "--metrics needs live input: udp://, kafka:// or a pipe");
        Ok(())
    }

    pub(crate) fn start(&self, monitor: &Monitor) -> Result<()> {
        if let Some(address) = &self.metrics {
            let place = address.trim_start_matches("http://").trim_end_matches("/metrics");
            let listener = TcpListener::bind(place.trim_end_matches('/'))
                .with_context(|| format!("--metrics {address}, which takes HOST:PORT"))?;
            let address = listener.local_addr()?;
            wayseal_service::serve(listener, monitor.clone())?;
            complain(format_args!("serving http://{address}/metrics"));
        }
        if !self.status_every.is_zero() {
            monitor.report_every(self.status_every, notes())?;
        }
        Ok(())
    }
}
