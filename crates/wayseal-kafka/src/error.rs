//! Why work with Kafka stopped.

use std::io;

use rdkafka::error::KafkaError;

/// Why work with Kafka stopped. A broker that is away is no error: it is waited for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An address or a property cannot be used.
    #[error("{0}")]
    Settings(String),
    /// The broker has refused something, and would do so again.
    #[error("{topic}: {reason}")]
    Refused {
        /// Its address.
        topic: String,
        /// In the client's words.
        reason: String,
    },
    /// A second router has started for the same two topics.
    #[error("another router for the same topics has taken over")]
    TakenOver,
    /// This many records were still on their way at the end.
    #[error("{1}: the broker has not confirmed {0} records")]
    Unconfirmed(u64, String),
    /// A file could not be read, or the output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub(crate) fn refused(topic: &crate::Topic, error: &KafkaError) -> Self {
        let reason = match (error, error.rdkafka_error_code()) {
            (KafkaError::Transaction(error), _) => error.string(),
            (_, Some(code)) => code.to_string(),
            (other, None) => other.to_string(),
        };
        Self::Refused { topic: topic.to_string(), reason }
    }
}
