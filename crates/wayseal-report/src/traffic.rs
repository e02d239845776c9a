//! The report on verified traffic. Its size does not grow with the number of frames.

use std::io;

use anyhow::Result;
use minijinja::{Value, context};
use wayseal::Verdict;
use wayseal_verify::Summary;
use wayseal_verify::survey::{Failure, Survey};
use wayseal_verify::text::printable;

use crate::charts::COLOURS;
use crate::problems::{self, Remedy};
use crate::{map, page, senders, timeline};

const GREYS: [u32; 3] = [0xc4c9cf, 0x9aa1a9, 0x727a83];

/// All that a report on one run shows.
pub struct TrafficReport<'a> {
    /// The names of the inputs.
    pub inputs: &'a [String],
    /// The run in sum.
    pub summary: &'a Summary,
    /// The same records by time, failure and sender.
    pub survey: &'a Survey,
    /// What the reader should do next, one item each.
    pub advice: &'a [String],
    /// The same for a sender's frames with one verdict.
    pub remedy: Remedy,
    /// Whether an input could not be read to its end.
    pub is_incomplete: bool,
}

impl TrafficReport<'_> {
    /// The HTML page.
    pub fn page(&self) -> io::Result<String> {
        page::render(include_str!("traffic.html"), self.values())
    }

    fn values(&self) -> Result<Value> {
        let counts = self.summary.verdicts();
        let total = |is_counted: fn(Verdict) -> bool| {
            counts.iter().filter(|it| is_counted(it.0)).map(|it| it.1).sum::<u64>()
        };
        let frames = total(|_| true);
        let colours = colours_of(counts.iter().map(|&(verdict, _)| verdict));
        let verdicts = counts.iter().zip(&colours).map(|(&(verdict, count), (_, colour))| {
            context! {
                name => verdict.name(),
                count,
                share => format!("{:.1}%", 100.0 * count as f64 / frames as f64),
                colour => format!("#{colour:06x}"),
                failures => self.survey.failures(verdict).iter().map(line).collect::<Value>(),
            }
        });
        let worst_first = self.survey.senders().worst_first();
        Ok(context! {
            inputs => self.inputs.iter().map(|it| printable(it).to_string()).collect::<Value>(),
            frames,
            valid => total(|it| it == Verdict::Valid),
            failed => total(Verdict::is_failure),
            dropped => self.summary.dropped,
            is_incomplete => self.is_incomplete,
            advice => self.advice,
            verdicts => verdicts.collect::<Value>(),
            timeline => timeline::draw(self.survey.timeline(), &colours)?,
            problems => problems::values(&worst_first, self.remedy),
            map => map::values(self.survey.places()),
            ..senders::values(self.survey.senders(), &worst_first)?
        })
    }
}

/// Failures get strong colours, and frames with nothing to verify get greys.
fn colours_of(verdicts: impl Iterator<Item = Verdict>) -> Vec<(Verdict, u32)> {
    let mut strong = COLOURS[1..].iter().cycle();
    let mut greys = GREYS.iter().cycle();
    let mut colour = |verdict: Verdict| match verdict {
        Verdict::Valid => COLOURS.first(),
        _ if verdict.is_failure() => strong.next(),
        _ => greys.next(),
    };
    verdicts.map(|verdict| (verdict, colour(verdict).copied().unwrap_or(0))).collect()
}

fn line(failure: &Failure) -> Value {
    context! {
        item => failure.item,
        file => printable(&failure.file).to_string(),
        time => failure.time.map(|time| format!("{time:.3}").trim_end_matches('Z').replace('T', " ")),
        sender => failure.sender.map(|id| id.to_string()),
        reason => failure.reason,
    }
}
