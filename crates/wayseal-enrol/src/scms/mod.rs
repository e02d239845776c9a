//! IEEE 1609.2.1.

mod client;
mod codes;
mod lists;
pub(crate) mod messages;
mod orders;
mod server;

pub(crate) use client::fetch;
pub(crate) use server::Server;
