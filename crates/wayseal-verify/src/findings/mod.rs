//! What is worth knowing beside the verdicts. A finding never changes one.
//!
//! A [`Finding`] is about one frame, and a [`Diagnosis`] about a whole run.

mod checks;
mod diagnosis;
mod finding;
mod watch;

pub(crate) use checks::of_frame;
pub use diagnosis::Diagnosis;
pub use finding::{Finding, Findings};
pub(crate) use watch::Watch;
