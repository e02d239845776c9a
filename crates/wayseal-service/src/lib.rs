//! What a verifier needs to run for months.
//!
//! - [`Reloader`] watches the files of certificates, lists and policy, and hands their changes to a
//!   verifier between two batches.
//! - [`Monitor`] counts what happens, and [`serve`] offers that to Prometheus.
//! - [`Output`] is where a transport puts rows that must be stored before it moves on.
//!
//! Nothing here prints or handles a signal. Remarks go to the caller's [`Notes`].

mod exposition;
mod figures;
mod heap;
mod http;
mod monitor;
mod output;
mod reloader;

pub use http::serve;
pub use monitor::Monitor;
pub use output::Output;
pub use reloader::Reloader;

/// Takes a remark for the operator, on any thread.
pub type Notes = std::sync::Arc<dyn Fn(String) + Send + Sync>;
