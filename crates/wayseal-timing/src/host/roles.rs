//! What each role costs on one curve, and how many messages fit each deadline.

use serde::Serialize;
use wayseal::ec::Curve;

use super::elliptic::Timings;
use super::stopwatch::Timing;
use crate::DEADLINES;

#[derive(Serialize)]
pub(super) struct CurveResults {
    pub(super) curve: String,
    pub(super) operations_us: Timings,
    pub(super) roles_us: Roles,
    pub(super) deadlines: Vec<Deadline>,
}

#[derive(Serialize)]
pub(super) struct Roles {
    pub(super) full_sender: Timing,
    pub(super) direct_sender: Timing,
    pub(super) receiver: Timing,
}

/// How many messages fit.
#[derive(Serialize)]
pub(super) struct Deadline {
    pub(super) milliseconds: u32,
    applications: &'static [&'static str],
    pub(super) full_sender: u64,
    pub(super) direct_sender: u64,
    pub(super) receiver: u64,
    pub(super) cold: u64,
    pub(super) warm: u64,
}

impl CurveResults {
    pub(super) fn new(curve: Curve, times: Timings) -> Self {
        let roles = Roles {
            full_sender: times.request + times.validate + times.sign,
            direct_sender: times.sign,
            receiver: times.extract + times.verify,
        };
        let deadline = |&(milliseconds, applications)| {
            let fit = |each: Timing| (f64::from(milliseconds) * 1000.0 / each.median) as u64;
            Deadline {
                milliseconds,
                applications,
                full_sender: fit(roles.full_sender),
                direct_sender: fit(roles.direct_sender),
                receiver: fit(roles.receiver),
                cold: fit(times.verify_cold),
                warm: fit(times.verify_warm),
            }
        };
        Self {
            curve: curve.to_string(),
            deadlines: DEADLINES.iter().map(deadline).collect(),
            operations_us: times,
            roles_us: roles,
        }
    }

    pub(super) fn times(&self) -> [(&'static str, Timing); 12] {
        let times = &self.operations_us;
        let roles = &self.roles_us;
        [
            ("key generation", times.key_generation),
            ("request", times.request),
            ("issue", times.issue),
            ("validate", times.validate),
            ("extract", times.extract),
            ("sign", times.sign),
            ("verify", times.verify),
            ("cold: verify a new sender, 64 a call", times.verify_cold),
            ("warm: verify a known sender, 64 a call", times.verify_warm),
            ("full sender: request, validate, sign", roles.full_sender),
            ("direct sender: sign", roles.direct_sender),
            ("receiver: extract, verify", roles.receiver),
        ]
    }
}
