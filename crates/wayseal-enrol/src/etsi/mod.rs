//! ETSI TS 102 941.

mod authorization;
mod client;
mod codes;
mod enrolment;
mod lists;
pub(crate) mod messages;
mod server;

pub(crate) use client::fetch;
pub(crate) use server::Server;
