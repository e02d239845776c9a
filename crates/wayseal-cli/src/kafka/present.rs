//! From the command's options to `wayseal_kafka`.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use wayseal_capture::live::Control;
use wayseal_kafka::{Clients, Properties, RowWriter, Subscription, Topic};
use wayseal_service::{Monitor, Output, Reloader};
use wayseal_verify::Verifier;

use super::Job;
use crate::output::complain;
use crate::{input, service};

pub(crate) struct Kafka {
    clients: Clients,
    group: Option<String>,
}

/// The address is not quoted, since a password may have been put into it.
fn topic(address: &str) -> Result<Topic> {
    address.parse().map_err(|fault: &str| anyhow!(fault))
}

/// One cluster can have many addresses, so the names decide.
fn different(from: &Topic, to: &Topic) -> Result<()> {
    ensure!(from.name() != to.name(), "{to} would be read again; write to a topic of another name");
    Ok(())
}

impl Kafka {
    pub(crate) fn new(
        config: Option<&Path>,
        group: Option<&str>,
        control: &Control,
        monitor: &Monitor,
    ) -> Result<Self> {
        let properties = config.map(|it| Properties::read(input::note(it))).transpose()?;
        let clients = Clients {
            properties: properties.unwrap_or_default(),
            control: control.clone(),
            monitor: monitor.clone(),
            notes: service::notes(),
        };
        Ok(Self { clients, group: group.map(Into::into) })
    }

    pub(crate) fn row_writer(&self, out: &str, with_payload: bool) -> Result<Box<dyn Output>> {
        Ok(Box::new(RowWriter::new(&self.clients, topic(out)?, with_payload)?))
    }

    pub(crate) fn verify(
        &self,
        Job { input, out, forwards, max_wait }: Job,
        verifier: &mut Verifier<'static>,
        reloader: &Reloader,
        output: &mut impl Output,
    ) -> Result<()> {
        let input = topic(input)?;
        out.map(|out| different(&input, &topic(out)?)).transpose()?;
        // Somebody who only looks at a topic must not take records from a service.
        let job = match (out, forwards) {
            (Some(_), _) => "verify",
            (None, true) => "forward",
            (None, false) => "print",
        };
        let group = self.group.as_deref().or(self.clients.properties.group());
        let group = group.map_or_else(|| format!("wayseal.{job}.{}", input.name()), Into::into);
        complain(format_args!("{input}: joining the group {group}"));
        let mut subscription = Subscription::new(input, group);
        subscription.max_wait = max_wait.unwrap_or(subscription.max_wait);
        Ok(subscription.verify(&self.clients, verifier, |it| reloader.tend(it), output)?)
    }

    pub(crate) fn route(&self, from: &str, to: &str) -> Result<()> {
        let (from, to) = (topic(from)?, topic(to)?);
        different(&from, &to)?;
        let usual = format!("wayseal.route.{}.{}", from.name(), to.name());
        Ok(wayseal_kafka::route(&self.clients, &from, &to, self.group.as_ref().unwrap_or(&usual))?)
    }
}
