//! A user's file of librdkafka properties. It may hold passwords, so no error shows a value.

use std::path::Path;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;
use zeroize::Zeroizing;

use crate::Error;

/// What the promises about offsets and verdicts rest on, under each name that librdkafka knows.
const FIXED: [&str; 17] = [
    "acks",
    "request.required.acks",
    "auto.offset.reset",
    "delivery.report.only.error",
    "delivery.timeout.ms",
    "message.timeout.ms",
    "enable.auto.commit",
    "auto.commit.enable",
    "enable.idempotence",
    "enable.partition.eof",
    "group.protocol",
    "isolation.level",
    "partition.assignment.strategy",
    "retries",
    "message.send.max.retries",
    "statistics.interval.ms",
    "transactional.id",
];
/// Files that other tools share have these. The topic's address takes their place.
const BROKERS: [&str; 2] = ["bootstrap.servers", "metadata.broker.list"];

/// Properties for every Kafka client, such as those of TLS and SASL.
#[derive(Clone, Default)]
pub struct Properties(Vec<(String, Zeroizing<String>)>);

impl Properties {
    /// Reads lines of `NAME=VALUE`. One that starts with `#` or `!` is a comment.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = Zeroizing::new(wayseal_capture::files::text(path)?);
        Self::parse(&text).map_err(|it| Error::Settings(format!("{}: {it}", path.display())))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut all = Vec::new();
        let lines = text.split('\n').flat_map(|it| it.trim_end_matches('\r').split('\r'));
        for (number, line) in (1..).zip(lines.map(str::trim)) {
            if line.is_empty() || line.starts_with(['#', '!']) {
                continue;
            }
            let (name, value) = (line.split_once('='))
                .map(|(name, value)| (name.trim_end(), value.trim_start()))
                .ok_or(format!("line {number} is not NAME=VALUE"))?;
            check(name, value).map_err(|fault| format!("line {number}: {fault}"))?;
            if !BROKERS.contains(&name) {
                all.push((name.into(), Zeroizing::new(value.into())));
            }
        }
        Ok(Self(all))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The consumer group that they name.
    pub fn group(&self) -> Option<&str> {
        self.iter().filter(|it| it.0 == "group.id").last().map(|it| it.1)
    }
}

fn check(name: &str, value: &str) -> Result<(), String> {
    if FIXED.contains(&name.strip_prefix("topic.").unwrap_or(name)) {
        return Err(format!("Wayseal sets {name} itself, so that no record is lost; leave it out"));
    }
    // A line that is no property may be a piece of a key.
    let is_name =
        name.contains('.') && name.bytes().all(|it| b"._".contains(&it) || it.is_ascii_lowercase());
    let shown = if is_name { name } else { "the name on it" };
    match ClientConfig::new().set(name, value).create_native_config() {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(_, why, ..))
            if why.starts_with("No such") || why.contains("Java") =>
        {
            Err(format!("{shown} is no property of librdkafka, whose names differ from Java's"))
        }
        Err(_) => Err(format!("this build of librdkafka does not take that value for {name}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_people_type_it() {
        let text = "# TLS\r\n\r\n security.protocol = SASL_SSL \r\nsasl.password=a=b#c\rbootstrap.servers=x";
        let properties = Properties::parse(text).unwrap();
        let all: Vec<_> = properties.iter().collect();
        assert_eq!(all, [("security.protocol", "SASL_SSL"), ("sasl.password", "a=b#c")]);
    }

    #[test]
    fn an_error_names_its_line_and_shows_no_value() {
        for (line, says) in [
            ("hunter2", "is not NAME=VALUE"),
            ("hunter2==", "the name on it is no property"),
            ("sasl.pasword=hunter2", "sasl.pasword is no property"),
            ("sasl.jaas.config=hunter2", "differ from Java's"),
            ("security.protocol=hunter2", "that value for security.protocol"),
            ("sasl.password=hunter2\0", "that value for sasl.password"),
            ("enable.auto.commit=true", "sets enable.auto.commit itself"),
            ("topic.acks=0", "sets topic.acks itself"),
        ] {
            let error = Properties::parse(&format!("\n{line}")).err().unwrap();
            assert!(error.starts_with("line 2") && error.contains(says), "{error}");
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
