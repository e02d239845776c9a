//! The exit status.

use std::io;
use std::path::Path;

use wayseal_verify::{Error, Grade};

use crate::advice;
use crate::output::complain;

/// How a command ended. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed = 0,
    Failed = 1,
    Unusable = 2,
}

impl Status {
    pub(crate) fn passed_if(all_is_well: bool) -> Self {
        if all_is_well { Self::Passed } else { Self::Failed }
    }

    /// The one rule for a run of verdicts: it passes if its inputs were read to their ends,
    /// something was valid, nothing failed, and nothing was dropped unverified.
    pub(crate) fn of_run(reading: Self, grade: Grade, dropped: u64) -> Self {
        reading.max(Self::passed_if(grade == Grade::Valid && dropped == 0))
    }

    /// The same for a run whose summary does not say when there was nothing to verify.
    pub(crate) fn of_quiet_run(reading: Self, grade: Grade, dropped: u64) -> Self {
        if reading == Self::Passed && grade == Grade::Neutral {
            complain("there is no signed message to verify");
        }
        Self::of_run(reading, grade, dropped)
    }

    /// Reports what stopped the reading of `path`. Only a failure to write is passed on.
    pub(crate) fn after_reading(
        path: &Path,
        result: Result<(), impl Into<Error>>,
    ) -> io::Result<Self> {
        match result.map_err(Into::into) {
            Ok(()) => Ok(Self::Passed),
            Err(Error::Output(error)) => Err(error),
            Err(Error::Input(error)) => {
                complain(format_args!("{}: {error}", path.display()));
                Ok(if error.is_damage() { Self::Failed } else { Self::Unusable })
            }
        }
    }

    /// Reports the error that ended a command.
    pub(crate) fn after_failure(error: &anyhow::Error) -> Self {
        // Whoever closed the pipe has seen enough, but the rest was not checked.
        if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe)
        {
            return Self::Failed;
        }
        complain(format_args!("{error:#}{}", advice::on_error(error)));
        let is_refusal = error.downcast_ref().is_some_and(wayseal_pki::Error::is_refusal)
            || error.downcast_ref().is_some_and(wayseal_enrol::Error::is_refusal)
            || error.downcast_ref().is_some_and(wayseal_schemes::Error::is_refusal)
            || error.downcast_ref().is_some_and(wayseal_pairing::Error::is_refusal);
        if is_refusal { Self::Failed } else { Self::Unusable }
    }
}
