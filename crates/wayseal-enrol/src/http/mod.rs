//! Both sides over HTTP, with or without TLS.

mod client;
mod rate;
mod server;

pub use client::Connection;
pub use server::{Options, Tls, serve};

const AUTHORIZATION_HEADER: &str = "ieee-1609.2.1-authorization";
const ERROR_HEADER: &str = "ieee-1609.2.1-error";
