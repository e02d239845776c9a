//! Kafka, through librdkafka.
//!
//! - [`Subscription`] verifies a topic as one member of a consumer group.
//! - [`RowWriter`] writes rows to a topic.
//! - [`route`] copies a topic's records to another, keyed by signer, so that each sender's
//!   messages reach one verifier.
//!
//! Nothing here prints or handles a signal.

mod bookmark;
mod client;
mod error;
mod header;
mod intake;
mod link;
mod merge;
mod outbox;
mod properties;
mod route;
mod rows;
mod subscription;
mod topic;

pub use client::Clients;
pub use error::Error;
pub use properties::Properties;
pub use route::route;
pub use rows::RowWriter;
pub use subscription::Subscription;
pub use topic::Topic;
