//! Draws reports. Each is one HTML page, without scripts or links to anything outside it.
//!
//! It counts nothing and writes no file: `wayseal_verify` does the first, and the caller the second.
#![forbid(unsafe_code)]

mod bench;
mod charts;
mod map;
mod page;
mod problems;
mod senders;
mod timeline;
mod traffic;

pub use bench::{Bar, BarChart, bench_page};
pub use problems::Remedy;
pub use traffic::TrafficReport;
