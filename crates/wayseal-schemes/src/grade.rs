//! How the schemes' verdicts count in a run.

use wayseal_pairing::Verdict;
use wayseal_verify::Grade;

pub(crate) fn grade_of(verdict: Verdict) -> Grade {
    Grade::of(verdict == Verdict::Valid, verdict.is_failure())
}
