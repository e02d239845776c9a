//! Making Kafka clients: our defaults, then the user's properties, then what must hold.

use rdkafka::ClientConfig;
use rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use rdkafka::error::KafkaError;
use wayseal_capture::live::Control;
use wayseal_service::{Monitor, Notes};

use crate::link::Link;
use crate::{Error, Properties, Topic};

pub(crate) type Pairs<'a> = &'a [(&'a str, &'a str)];

const DEFAULTS: Pairs = &[
    ("client.id", "wayseal"),
    ("reconnect.backoff.max.ms", "1000"),
    ("socket.keepalive.enable", "true"),
    // That is how soon a new topic or partition is found.
    ("topic.metadata.refresh.interval.ms", "5000"),
];

/// What the Kafka clients of one process have in common.
#[derive(Clone)]
pub struct Clients {
    /// The user's.
    pub properties: Properties,
    /// Ends the work.
    pub control: Control,
    /// Gets the lag, and hears of brokers that are away.
    pub monitor: Monitor,
    /// Gets remarks for the operator.
    pub notes: Notes,
}

impl Clients {
    /// `role` names the client in the monitor.
    pub(crate) fn create<T: FromClientConfigAndContext<Link>>(
        &self,
        role: &'static str,
        topic: &Topic,
        defaults: Pairs,
        fixed: Pairs,
    ) -> Result<T, Error> {
        let mut config = ClientConfig::new();
        // A built-in OpenSSL does not know where this system keeps its authorities.
        let has_authority = self.properties.iter().any(|(name, _)| name.starts_with("ssl.ca"));
        let authority = (!has_authority).then_some(("ssl.ca.location", "probe"));
        let always = [("bootstrap.servers", &*topic.brokers), ("statistics.interval.ms", "1000")];
        let defaults = DEFAULTS.iter().chain(defaults).copied().chain(authority);
        // Of two names for one property, either might win.
        let users = self.properties.iter().map(|(name, value)| (main_name(name), value));
        for (name, value) in defaults.chain(users).chain(fixed.iter().copied()).chain(always) {
            config.set(name, value);
        }
        config.set_log_level(RDKafkaLogLevel::Warning);
        let link = Link::new(role, topic.clone(), self.monitor.clone(), self.notes.clone());
        config.create_with_context(link).map_err(|error| {
            Error::Settings(match error {
                KafkaError::ClientConfig(_, _, name, _) => {
                    format!("the property {name} is refused")
                }
                KafkaError::ClientCreation(reason) => format!("{topic}: {reason}"),
                other => format!("{topic}: {other}"),
            })
        })
    }
}

fn main_name(name: &str) -> &str {
    match name {
        "compression.codec" => "compression.type",
        "queue.buffering.max.ms" => "linger.ms",
        other => other,
    }
}
