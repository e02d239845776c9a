//! Each sender's counts, certificate, lifetime and clock.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use minijinja::{Value, context};
use wayseal::wire::{Certificate, Content, SignedData, Signer, Spdu};
use wayseal::{Claims, HashedId8, SignatureStatus, Time};
use wayseal_capture::Row;

use super::charts::{self, COLOURS};
use crate::output::describe::{Describer, name};
use crate::output::printable;

const MAX_SENDERS: usize = 100_000;
const SHOWN_SENDERS: usize = 500;
/// The left edges of the columns, in seconds.
const LIFETIMES: [f64; 11] =
    [0.0, 1.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 86_400.0];
const OFFSETS: [f64; 14] =
    [f64::MIN, -3600.0, -30.0, -1.0, -0.1, -0.01, 0.0, 0.01, 0.1, 1.0, 5.0, 30.0, 600.0, 3600.0];

struct Details {
    name: Option<String>,
    issuer: Option<HashedId8>,
    validity: [Time; 2],
}

#[derive(Default)]
struct Sender {
    messages: u64,
    failed: u64,
    /// Its first and last authentic message: by arrival if known, since its own clock may jump.
    in_use: Option<(Time, Time)>,
    /// Their sum in seconds, and their count.
    offsets: (f64, u64),
    details: Option<Details>,
}

#[derive(Default)]
pub(super) struct Senders {
    pub(super) authorities: Describer,
    all: HashMap<HashedId8, Sender>,
    offsets: [u64; OFFSETS.len()],
}

fn column(edges: &[f64], value: f64) -> usize {
    edges.partition_point(|&edge| edge <= value).saturating_sub(1)
}

fn span(seconds: f64) -> String {
    let (value, unit) = match seconds.abs() {
        0.0 | 1.0..60.0 => (seconds, "s"),
        ..1.0 => (seconds * 1000.0, "ms"),
        60.0..3600.0 => (seconds / 60.0, "min"),
        3600.0..86_400.0 => (seconds / 3600.0, "h"),
        _ => (seconds / 86_400.0, "d"),
    };
    format!("{} {unit}", (value * 10.0).round() / 10.0)
}

fn to_the_second(time: Time) -> String {
    time.to_string().split('.').next().unwrap_or_default().replace('T', " ")
}

impl Senders {
    pub(super) fn add(&mut self, row: &Row, claims: &Claims) {
        let signed = claims.time.filter(|_| row.signature() == SignatureStatus::Valid);
        let offset = row
            .now
            .zip(signed)
            .map(|(now, time)| now.since(time).as_secs_f64() - time.since(now).as_secs_f64());
        offset.iter().for_each(|&offset| self.offsets[column(&OFFSETS, offset)] += 1);
        let Some(id) =
            claims.signer.filter(|id| self.all.len() < MAX_SENDERS || self.all.contains_key(id))
        else {
            return;
        };
        let sender = self.all.entry(id).or_default();
        sender.messages += 1;
        sender.failed += u64::from(row.verdict().is_failure());
        if let Some(time) = signed.map(|time| row.captured.unwrap_or(time)) {
            sender.in_use = Some(
                sender
                    .in_use
                    .map_or((time, time), |(first, last)| (first.min(time), last.max(time))),
            );
        }
        if let Some(offset) = offset {
            sender.offsets = (sender.offsets.0 + offset, sender.offsets.1 + 1);
        }
        if sender.details.is_none()
            && let Ok(Spdu {
                content: Content::Signed(SignedData { signer: Signer::Certificates(chain), .. }),
                ..
            }) = Spdu::parse(row.spdu)
        {
            sender.details = chain.iter().next().map(|it| Details::of(&it));
            chain.iter().skip(1).for_each(|it| self.authorities.learn(&it));
        }
    }

    pub(super) fn describe(&self) -> Result<Value> {
        let mut order: Vec<_> = self.all.iter().collect();
        order.sort_by_key(|(id, it)| (Reverse(it.failed), Reverse(it.messages), **id));
        let mut lifetimes = [0; LIFETIMES.len()];
        for (first, last) in self.all.values().filter_map(|it| it.in_use) {
            lifetimes[column(&LIFETIMES, last.since(first).as_secs_f64())] += 1;
        }
        let histogram = |edges: &[f64], counts: &[u64], across, up| {
            let label = |column: usize| {
                edges.get(column).filter(|&&it| it > f64::MIN).map_or(String::new(), |&it| span(it))
            };
            charts::columns(&[(COLOURS[0], counts.into())], &label, across, up)
        };
        let has_offsets = self.offsets.iter().any(|&count| count > 0);
        Ok(context! {
            senders => order.iter().take(SHOWN_SENDERS).map(|(id, it)| self.row(**id, it)).collect::<Value>(),
            sender_count => order.len(),
            has_more_senders => order.len() == MAX_SENDERS,
            lifetimes => histogram(&LIFETIMES, &lifetimes, "lifetime", "senders")?,
            offsets => has_offsets.then(|| histogram(&OFFSETS, &self.offsets, "offset", "messages")).transpose()?,
        })
    }

    fn row(&self, id: HashedId8, sender: &Sender) -> Value {
        let given = self.authorities.find(id).map(|it| Details::of(&it));
        let (details, (sum, count)) = (sender.details.as_ref().or(given.as_ref()), sender.offsets);
        let mut chain = details
            .and_then(|it| it.issuer)
            .map_or(Vec::new(), |issuer| self.authorities.chain(issuer));
        for link in &mut chain {
            link["name"] = link["name"].as_str().map(|name| printable(name).to_string()).into();
        }
        context! {
            id => id.to_string(),
            name => printable(details.and_then(|it| it.name.as_deref()).unwrap_or_default()).to_string(),
            messages => sender.messages,
            failed => sender.failed,
            first => sender.in_use.map(|(first, _)| to_the_second(first)),
            lifetime => sender.in_use.map(|(first, last)| span(last.since(first).as_secs_f64())),
            offset => if count > 0 { span(sum / count as f64) } else { String::new() },
            validity => details.map(|it| it.validity.map(to_the_second)),
            chain,
        }
    }
}

impl Details {
    fn of(certificate: &Certificate) -> Self {
        let (name, validity) = (name(certificate), certificate.validity());
        Self { name, issuer: certificate.issuer().id(), validity: [validity.start, validity.end] }
    }
}
