//! The table of senders, and the charts of their lifetimes and clocks.

use anyhow::Result;
use minijinja::{Value, context};
use wayseal::Time;
use wayseal_verify::survey::{Histogram, SenderActivity, Senders};
use wayseal_verify::text::{printable, rounded_span};

use crate::charts::{self, COLOURS};

const SHOWN_SENDERS: usize = 500;

fn to_the_second(time: Time) -> String {
    format!("{time:.0}").trim_end_matches('Z').replace('T', " ")
}

fn draw(histogram: &Histogram, across: &str, up: &str) -> Result<Value> {
    let label = |column: usize| {
        let edge = histogram.edges.get(column).filter(|&&it| it > f64::MIN);
        edge.map_or(String::new(), |&it| rounded_span(it))
    };
    charts::columns(&[(COLOURS[0], histogram.counts.clone())], &label, across, up)
}

pub(crate) fn values(senders: &Senders, worst_first: &[&SenderActivity]) -> Result<Value> {
    let shown = worst_first.iter().take(SHOWN_SENDERS).map(|it| line(senders, it));
    let chart = |histogram: &Histogram, across, up| {
        (!histogram.is_empty()).then(|| draw(histogram, across, up)).transpose()
    };
    Ok(context! {
        senders => shown.collect::<Value>(),
        sender_count => worst_first.len(),
        has_more_senders => senders.has_more(),
        lifetimes => chart(&senders.lifetimes(), "lifetime", "senders")?,
        offsets => chart(senders.offsets(), "offset", "messages")?,
    })
}

fn line(senders: &Senders, sender: &SenderActivity) -> Value {
    let certificate = sender.certificate.as_ref();
    let mut chain = sender.issuer.map_or(Vec::new(), |it| senders.chain(it));
    for link in &mut chain {
        link.name = link.name.as_deref().map(|name| printable(name).to_string());
    }
    let name = certificate.and_then(|it| it.name.as_deref()).unwrap_or_default();
    context! {
        id => sender.id.to_string(),
        is_signed => sender.id.certificate().is_some(),
        name => printable(name).to_string(),
        kinds => sender.kinds().collect::<Value>(),
        messages => sender.messages,
        failed => sender.failed,
        first => sender.in_use.map(|(first, _)| to_the_second(first)),
        lifetime => sender.lifetime().map(rounded_span),
        offset => sender.clock_offset().map(rounded_span),
        validity => certificate.map(|it| [it.validity.start, it.validity.end].map(to_the_second)),
        chain,
    }
}
