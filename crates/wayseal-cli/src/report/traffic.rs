//! The report of `wayseal verify`. Its size and its memory do not grow with the number of frames.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use minijinja::{Value, context};
use wayseal::wire::Certificate;
use wayseal::{SignatureStatus, Time, Verdict};
use wayseal_capture::{Row, Setup, certificates};

use super::charts::COLOURS;
use super::senders::Senders;
use super::timeline::Timeline;
use crate::output::printable;
use crate::output::summary::Summary;

/// For each verdict.
const SHOWN_FAILURES: usize = 200;
const GREYS: [u32; 3] = [0xc4c9cf, 0x9aa1a9, 0x727a83];

pub(crate) struct Traffic {
    path: PathBuf,
    by_time: Timeline,
    by_number: Timeline,
    frames: i64,
    /// Stands in for a frame that has no trustworthy time.
    latest: Option<Time>,
    failures: BTreeMap<Verdict, Vec<Value>>,
    senders: Senders,
}

fn advice(verdict: Verdict) -> Option<&'static str> {
    Some(match verdict {
        Verdict::Malformed => {
            "Look at the frames with `wayseal inspect`, and check the capture's snap length and the sender's encoder."
        }
        Verdict::Unsupported => {
            "These use a version, a curve or a size that Wayseal does not. The reasons say which."
        }
        Verdict::UnknownSigner => {
            "Their certificates were never heard. Capture for longer, or pass them with --certs."
        }
        Verdict::BadSignature => {
            "They were changed after signing, or signed with another key. If one sender has them all, check its key and its hashing."
        }
        Verdict::UnknownIssuer => {
            "Their chains reach no trust anchor. Pass the missing certificates with --trust and --certs."
        }
        Verdict::BadCertificate => {
            "A certificate is forged, or grants more than its issuer may. Take it to the issuing authority."
        }
        Verdict::Revoked => "These senders are on a revocation list. Take them out of service.",
        Verdict::OutsideValidity => {
            "Check the senders' clocks, and whether they have run out of current certificates."
        }
        Verdict::NotPermitted => {
            "The certificate lacks the message's PSID, or the WSMP header names another. The reasons say which."
        }
        Verdict::OutsideRegion => {
            "Check the senders' positions against their certificates' regions."
        }
        Verdict::Stale | Verdict::Future => {
            "Compare the clock offsets below. One offset for all senders points to the capturing machine."
        }
        Verdict::Replay => {
            "The same message came twice on one interface. Look for a repeater, a merged capture, or an attack."
        }
        _ => return None,
    })
}

impl Traffic {
    pub(crate) fn new(path: &Path, setup: &Setup, inputs: &[PathBuf]) -> Result<Self> {
        let files = [&setup.trust, &setup.certs, &setup.crl].into_iter().flatten();
        files.chain(&setup.policy).chain(inputs).for_each(|path| _ = crate::input::note(path));
        super::check_place(path)?;
        let mut senders = Senders::default();
        // Loading the receiver has remarked on these files already.
        for bytes in [&setup.trust, &setup.certs]
            .into_iter()
            .flat_map(|paths| certificates(paths, &drop))
            .flatten()
        {
            senders.authorities.learn(&Certificate::parse(&bytes)?);
        }
        let (by_time, by_number, failures) = Default::default();
        Ok(Self {
            path: path.into(),
            by_time,
            by_number,
            frames: 0,
            latest: None,
            failures,
            senders,
        })
    }

    pub(crate) fn add(&mut self, file: &str, row: &Row) {
        let (verdict, claims) = (row.verdict(), row.claims());
        let signed =
            claims.and_then(|it| it.time).filter(|_| row.signature() == SignatureStatus::Valid);
        self.latest = row.captured.or(signed).or(self.latest);
        self.frames += 1;
        self.by_number.add(self.frames, verdict);
        self.latest
            .iter()
            .for_each(|time| self.by_time.add(time.to_unix_micros() / 100_000, verdict));
        claims.iter().for_each(|claims| self.senders.add(row, claims));
        if let Some(reason) = row.reason().filter(|_| verdict.is_failure())
            && let shown = self.failures.entry(verdict).or_default()
            && shown.len() < SHOWN_FAILURES
        {
            shown.push(context! {
                item => row.item,
                file => printable(file).to_string(),
                signer => claims.and_then(|it| it.signer).map_or(String::new(), |id| id.to_string()),
                reason => reason.to_string(),
            });
        }
    }

    pub(crate) fn write(
        self,
        summary: &Summary,
        inputs: &[PathBuf],
        is_incomplete: bool,
    ) -> Result<()> {
        let counts = summary.verdicts();
        let (mut strong, mut greys) = (COLOURS[1..].iter().cycle(), GREYS.iter().cycle());
        let mut colour = |verdict: Verdict| match verdict {
            Verdict::Valid => COLOURS.first(),
            _ if verdict.is_failure() => strong.next(),
            _ => greys.next(),
        };
        let colours: Vec<_> = counts
            .iter()
            .map(|&(verdict, _)| (verdict, colour(verdict).copied().unwrap_or(0)))
            .collect();
        let verdicts = counts.iter().zip(&colours).map(|(&(verdict, count), (_, colour))| {
            context! {
                name => verdict.name(),
                count,
                share => format!("{:.1}%", 100.0 * count as f64 / self.frames as f64),
                colour => format!("#{colour:06x}"),
                failures => self.failures.get(&verdict),
            }
        });
        let total = |is_counted: fn(Verdict) -> bool| {
            counts.iter().filter(|it| is_counted(it.0)).map(|it| it.1).sum::<u64>()
        };
        let general = counts
            .iter()
            .filter_map(|&(verdict, _)| Some(format!("{verdict}: {}", advice(verdict)?)));
        let is_by_time = !self.by_time.is_empty();
        let values = context! {
            inputs => inputs.iter().map(|it| printable(&it.to_string_lossy()).to_string()).collect::<Value>(),
            frames => self.frames,
            valid => total(|it| it == Verdict::Valid),
            failed => total(Verdict::is_failure),
            dropped => summary.dropped,
            is_incomplete,
            advice => summary.hints().into_iter().chain(general).collect::<Value>(),
            verdicts => verdicts.collect::<Value>(),
            timeline => if is_by_time { &self.by_time } else { &self.by_number }.draw(&colours, is_by_time)?,
            ..self.senders.describe()?
        };
        super::write(&self.path, include_str!("traffic.html"), values)
    }
}
