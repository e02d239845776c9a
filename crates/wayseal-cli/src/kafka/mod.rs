//! Kafka, or in a build without it, the refusal.

#[cfg(not(feature = "kafka"))]
mod absent;
#[cfg(feature = "kafka")]
mod present;

#[cfg(not(feature = "kafka"))]
pub(crate) use absent::Kafka;
#[cfg(feature = "kafka")]
pub(crate) use present::Kafka;

/// The options that say what to verify.
#[cfg_attr(not(feature = "kafka"), allow(dead_code))]
pub(crate) struct Job<'a> {
    pub(crate) input: &'a str,
    pub(crate) out: Option<&'a str>,
    pub(crate) forwards: bool,
    pub(crate) max_wait: Option<std::time::Duration>,
}

pub(crate) fn is_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("kafka"))
}
