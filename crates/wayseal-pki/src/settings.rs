//! How to found a PKI.

use wayseal::Time;

use crate::Profile;

/// How to found a PKI.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Its formats.
    pub profile: Profile,
    /// Its authorities are valid from a year before this.
    pub start: Time,
    /// The present, which dates its first revocation list. It is `start` at first.
    pub now: Time,
    /// Whether its generator is predictable. Its certificates then say that they are for tests only.
    pub is_seeded: bool,
    /// What a European PKI may grant besides ETSI's applications. One of the US may grant any.
    pub more_psids: Vec<u32>,
}

impl Settings {
    /// For keys from an unpredictable generator.
    pub fn new(profile: Profile, start: Time) -> Self {
        Self { profile, start, now: start, is_seeded: false, more_psids: Vec::new() }
    }
}
