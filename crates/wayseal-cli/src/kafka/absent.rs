//! The same names in a build without Kafka.

use std::path::Path;

use anyhow::{Result, bail};
use wayseal_capture::live::Control;
use wayseal_service::{Monitor, Output, Reloader};
use wayseal_verify::Verifier;

use super::Job;

/// It has no values.
pub(crate) enum Kafka {}

impl Kafka {
    pub(crate) fn new(_: Option<&Path>, _: Option<&str>, _: &Control, _: &Monitor) -> Result<Self> {
        bail!("this build has no Kafka; build it again without --no-default-features")
    }

    pub(crate) fn row_writer(&self, _: &str, _: bool) -> Result<Box<dyn Output>> {
        match *self {}
    }

    pub(crate) fn verify(
        &self,
        _: Job,
        _: &mut Verifier<'static>,
        _: &Reloader,
        _: &mut impl Output,
    ) -> Result<()> {
        match *self {}
    }

    pub(crate) fn route(&self, _: &str, _: &str) -> Result<()> {
        match *self {}
    }
}
