//! Addresses of the form `kafka://HOST:PORT/TOPIC`.

use std::fmt;
use std::str::FromStr;

const SCHEME: &str = "kafka://";
const MAX_NAME_LEN: usize = 249;

/// A topic, and the brokers to ask first. It parses from `kafka://HOST:PORT[,HOST:PORT]/TOPIC`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    pub(crate) brokers: String,
    pub(crate) name: String,
}

impl Topic {
    /// Its name, without the brokers.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl FromStr for Topic {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let place = text.split_at_checked(SCHEME.len());
        let place = place.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(SCHEME));
        let (brokers, name) = place
            .and_then(|(_, place)| place.trim_end_matches('/').split_once('/'))
            .ok_or("a topic's address looks like kafka://127.0.0.1:9092/TOPIC")?;
        let consists_of = |text: &str, others: &str| {
            !text.is_empty()
                && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
        };
        let has_good_port = |broker: &str| {
            let port = broker.rsplit_once(':').filter(|_| !broker.ends_with(']'));
            port.is_none_or(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
        };
        if !brokers.split(',').all(|it| consists_of(it, ".-_:[]%") && has_good_port(it)) {
            return Err(
                "a broker is HOST:PORT, and a user and a password belong in the properties",
            );
        }
        if !consists_of(name, ".-_") || name.len() > MAX_NAME_LEN || [".", ".."].contains(&name) {
            return Err(
                "a topic's name has up to 249 letters, digits, dots, hyphens and underscores",
            );
        }
        Ok(Self { brokers: brokers.into(), name: name.into() })
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.brokers, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_brokers_and_one_plain_name() {
        let topic: Topic = "KAFKA://a:1,[::1]:2,b,[::2]/topic.Ode_x-1/".parse().unwrap();
        assert_eq!((&*topic.brokers, topic.name()), ("a:1,[::1]:2,b,[::2]", "topic.Ode_x-1"));
        for bad in ["a:1/t", "kafka://a:1", "kafka://a:1/", "kafka:///t", "kafka://a:x/t", "é"] {
            assert!(bad.parse::<Topic>().is_err(), "{bad}");
        }
        for bad in ["u:p@a:1/t", "a:1/^t.*", "a:1/t/u", "a:1/..", "a:1,/t", "a:70000/t"] {
            assert!(format!("kafka://{bad}").parse::<Topic>().is_err(), "{bad}");
        }
    }
}
