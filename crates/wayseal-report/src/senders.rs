//! The table of senders, and the charts of their lifetimes and clocks.

use anyhow::Result;
use minijinja::{Value, context};
use wayseal::{HashedId8, Time};
use wayseal_verify::survey::{Histogram, SenderActivity, Senders};
use wayseal_verify::text::printable;

use crate::charts::{self, COLOURS};

const SHOWN_SENDERS: usize = 500;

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

fn draw(histogram: &Histogram, across: &str, up: &str) -> Result<Value> {
    let label = |column: usize| {
        let edge = histogram.edges.get(column).filter(|&&it| it > f64::MIN);
        edge.map_or(String::new(), |&it| span(it))
    };
    charts::columns(&[(COLOURS[0], histogram.counts.clone())], &label, across, up)
}

pub(crate) fn values(senders: &Senders) -> Result<Value> {
    let all = senders.worst_first();
    let shown = all.iter().take(SHOWN_SENDERS).map(|&(id, it)| line(senders, id, it));
    let offsets = Some(senders.offsets()).filter(|it| !it.is_empty());
    Ok(context! {
        senders => shown.collect::<Value>(),
        sender_count => all.len(),
        has_more_senders => senders.is_full(),
        lifetimes => draw(&senders.lifetimes(), "lifetime", "senders")?,
        offsets => offsets.map(|it| draw(it, "offset", "messages")).transpose()?,
    })
}

fn line(senders: &Senders, id: HashedId8, sender: &SenderActivity) -> Value {
    let certificate = senders.certificate(id);
    let certificate = certificate.as_ref();
    let mut chain = certificate.and_then(|it| it.issuer).map_or(Vec::new(), |it| senders.chain(it));
    for link in &mut chain {
        link.name = link.name.as_deref().map(|name| printable(name).to_string());
    }
    let name = certificate.and_then(|it| it.name.as_deref()).unwrap_or_default();
    context! {
        id => id.to_string(),
        name => printable(name).to_string(),
        messages => sender.messages,
        failed => sender.failed,
        first => sender.in_use.map(|(first, _)| to_the_second(first)),
        lifetime => sender.lifetime().map(span),
        offset => sender.mean_offset().map_or(String::new(), span),
        validity => certificate.map(|it| [it.validity.start, it.validity.end].map(to_the_second)),
        chain,
    }
}
