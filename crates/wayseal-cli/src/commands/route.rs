//! `wayseal route`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use wayseal_capture::live::Control;
use wayseal_service::Monitor;

use crate::kafka::Kafka;
use crate::service::Observation;
use crate::{Status, signals};

/// Copy a Kafka topic's records to another, keyed by signer, so that verifiers can share them out.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Raw messages, or the JSON of the US DOT's pipeline: kafka://HOST:PORT/TOPIC.
    from: String,
    /// Another topic of the same cluster.
    to: String,
    /// The name that its offsets and transactions are kept under [default: wayseal.route.FROM.TO].
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,
    /// librdkafka's properties, for TLS and SASL.
    #[arg(long, value_name = "FILE")]
    kafka_config: Option<PathBuf>,
    #[command(flatten)]
    observation: Observation,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { from, to, group, kafka_config, observation } = arguments;
    let control = Control::default();
    let monitor = Monitor::of_router();
    let kafka = Kafka::new(kafka_config.as_deref(), group.as_deref(), &control, &monitor)?;
    // It has nothing to reload, but one signal may go to all of a machine's services.
    signals::hangup_flag()?;
    signals::stop_on_request(&control)?;
    observation.start(&monitor)?;
    kafka.route(from, to).map(|()| Status::Passed)
}
