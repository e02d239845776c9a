//! The protocols by which a unit enrols and gets its certificates: ETSI TS 102 941 in Europe, and
//! IEEE 1609.2.1 in the US.
//!
//! [`Server`] answers for a [`Pki`](wayseal_pki::Pki), and [`Client`] fills a
//! [`Wallet`](wayseal_pki::Wallet). Neither has a clock or a socket: [`http`] gives them both.
#![forbid(unsafe_code)]

mod asn;
mod authorities;
mod client;
mod describe;
mod envelope;
mod error;
mod etsi;
mod exchange;
mod freshness;
#[cfg(feature = "http")]
pub mod http;
mod scms;
mod server;
mod session;
mod station;
#[cfg(test)]
mod tests;

pub use authorities::Authorities;
pub use client::{Client, Fetched};
pub use describe::{Inspector, Shown};
pub use error::{Error, Refusal};
pub use exchange::{Reply, Request, Transport};
pub use server::Server;

type Result<T> = std::result::Result<T, Error>;
type Rng<'a> = &'a mut dyn wayseal::ec::rand_core::CryptoRng;
