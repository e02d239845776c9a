//! What is wrong with each unit, and what to do about it.

use minijinja::{Value, context};
use wayseal::Verdict;
use wayseal_verify::findings::Finding;
use wayseal_verify::survey::SenderActivity;
use wayseal_verify::text::{clock_offset, printable};

const SHOWN_UNITS: usize = 50;

/// Says what to do about frames with a verdict.
pub type Remedy = fn(Verdict) -> Option<&'static str>;

pub(crate) fn values(senders: &[&SenderActivity], remedy: Remedy) -> Value {
    let with_problems: Vec<_> =
        senders.iter().filter(|it| !problems(it, remedy).is_empty()).collect();
    let unit = |sender: &SenderActivity| {
        let name = sender.certificate.as_ref().and_then(|it| it.name.as_deref());
        context! {
            id => sender.id.to_string(),
            name => name.map(|it| printable(it).to_string()),
            kinds => sender.kinds().collect::<Value>(),
            station => sender.id.certificate().and(sender.station),
            source => sender.source.map(|it| it.to_string()),
            messages => sender.messages,
            problems => problems(sender, remedy),
        }
    };
    context! {
        units => with_problems.iter().take(SHOWN_UNITS).map(|it| unit(it)).collect::<Value>(),
        unit_count => with_problems.len(),
    }
}

fn problems(sender: &SenderActivity, remedy: Remedy) -> Vec<Value> {
    let findings = sender.findings();
    let clock = sender.clock_error().map(|seconds| {
        context! {
            name => "clock",
            meaning => format!("Its messages are {}.", clock_offset(seconds)),
            remedy => "Check its time source. If other units have the same offset, check that of the capturing machine.",
        }
    });
    // A finding that has a cause of its own in the list would only repeat it.
    let has_cause = |general: Finding| findings.iter().any(|(it, _)| it.general() == Some(general));
    let found = findings.iter().filter(|(it, _)| !has_cause(*it)).map(|&(finding, count)| {
        context! { name => finding.name(), count, meaning => finding.meaning(), remedy => finding.remedy() }
    });
    // A missing issuer is no fault of the unit's, and the advice on the whole run names it.
    let is_own = |verdict: Verdict| {
        verdict.is_failure()
            && verdict != Verdict::UnknownIssuer
            && !findings.iter().any(|(it, _)| it.name() == verdict.name())
    };
    let failed = sender.verdicts().into_iter().filter(|(verdict, _)| is_own(*verdict));
    let failed = failed.map(
        |(verdict, count)| context! { name => verdict.name(), count, remedy => remedy(verdict) },
    );
    clock.into_iter().chain(failed).chain(found).collect()
}
