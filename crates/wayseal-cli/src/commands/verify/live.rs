//! `wayseal verify` on input that keeps arriving.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wayseal_capture::live::Control;
use wayseal_service::{Monitor, Reloader};
use wayseal_verify::{Error, Verifier};

use super::arguments::Arguments;
use super::sinks::{FromTopic, Sinks};
use crate::kafka::{Job, Kafka};
use crate::{live, signals};

pub(super) struct Service<'a> {
    pub(super) arguments: &'a Arguments,
    pub(super) control: &'a Control,
    pub(super) monitor: Monitor,
    pub(super) reloader: Reloader,
}

impl Service<'_> {
    fn start(&self, sinks: &mut Sinks) -> Result<()> {
        sinks.summary.get_or_insert_default();
        sinks.monitor = Some(self.monitor.clone());
        self.arguments.observation.start(&self.monitor)
    }

    /// Reads sockets and standard input. Returns how each ended.
    pub(super) fn verify_live<'p>(
        &self,
        inputs: &[(usize, &'p PathBuf)],
        verifier: &mut Verifier<'static>,
        sinks: &mut Sinks,
    ) -> Result<Vec<(&'p PathBuf, Result<(), Error>)>> {
        let control = self.control;
        signals::stop_on_request(control)?;
        let sources =
            inputs.iter().map(|(_, path)| live::open(path, self.arguments.max_wait, control));
        let sources = sources.collect::<Result<_>>()?;
        self.start(sinks)?;
        let mut report_drops = live::drop_reporter(control);
        let tend = |verifier: &mut _| self.reloader.tend(verifier);
        let endings = verifier.verify_live(sources, tend, |source, records| {
            report_drops();
            let (position, path) = inputs[source];
            sinks.add(position, path, records)
        })?;
        let endings = endings.into_iter().map(|ending| ending.map_err(Error::Input));
        Ok(inputs.iter().map(|(_, path)| *path).zip(endings).collect())
    }

    /// Standard output is not written behind, since an offset is committed once its row is written.
    pub(super) fn verify_topic(
        &self,
        kafka: &Kafka,
        input: &str,
        verifier: &mut Verifier<'static>,
        sinks: &mut Sinks,
    ) -> Result<()> {
        signals::stop_on_request(self.control)?;
        self.start(sinks)?;
        let Arguments { out, forward, max_wait, .. } = self.arguments;
        let job =
            Job { input, out: out.as_deref(), forwards: forward.is_some(), max_wait: *max_wait };
        kafka.verify(job, verifier, &self.reloader, &mut FromTopic(sinks, Path::new(input)))
    }
}
