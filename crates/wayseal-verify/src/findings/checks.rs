//! The findings that follow from one frame and the receiver's report on it.

use wayseal::payload::{Contents, MessageType};
use wayseal::{Objection, Reason, Report, Warning, psid};

use super::finding::{Finding, Findings};

/// The limits of ETSI TS 103 759, in centimetres and seconds.
const CAR_SPEED: u16 = 14_000;
const HEAVY_VEHICLE_SPEED: u16 = 8500;
const OTHER_SPEED: u16 = 3000;
const REVERSING_SPEED: u16 = 3000;
const CAM_ACCELERATION: i16 = 900;
/// SAE J3287 objects to a raw value above 4002, which lies past the field's range.
const BSM_ACCELERATION: i16 = 2002;

pub(crate) fn of_frame(report: Option<&Report>, contents: Option<&Contents>) -> Findings {
    let mut findings = Findings::default();
    if let Some(report) = report {
        report.objections().iter().filter_map(finding_of).for_each(|it| findings.add_if(true, it));
        // A message can also be stale for being older than its sender's history.
        findings
            .add_if(matches!(report.verified(), Err(Reason::BehindHistory { .. })), Finding::Stale);
        findings.add_if(breaks_profile(report), Finding::WrongHeader);
    }
    if let Some(contents) = contents {
        findings.add_if(contents.speed > Some(speed_limit(contents)), Finding::SpeedTooHigh);
        let limit =
            if contents.kind == MessageType::Cam { CAM_ACCELERATION } else { BSM_ACCELERATION };
        findings.add_if(contents.acceleration > Some(limit), Finding::AccelerationTooHigh);
    }
    findings
}

fn finding_of(objection: Objection) -> Option<Finding> {
    Some(match objection {
        Objection::OutsideValidity => Finding::OutsideValidity,
        Objection::PsidNotPermitted => Finding::PsidNotInCertificate,
        Objection::PsidMismatch => Finding::WrongWsmpPsid,
        Objection::ForeignMessage => Finding::WrongMessageType,
        Objection::ContentNotPermitted => Finding::ExceedsSsp,
        Objection::HeaderOutsideRegion => Finding::LocationOutsideRegion,
        Objection::SenderOutsideRegion => Finding::PositionOutsideRegion,
        Objection::Stale => Finding::Stale,
        Objection::Future => Finding::Future,
        Objection::Replay => Finding::Replay,
        _ => return None,
    })
}

fn breaks_profile(report: &Report) -> bool {
    let has_profile =
        || report.claims().is_some_and(|it| [psid::BSM, psid::CAM, psid::DENM].contains(&it.psid));
    report.warnings().iter().any(|warning| match warning {
        Warning::ProfileNeedsLocation
        | Warning::ProfileNeedsCertificate
        | Warning::ProfileForbidsField => true,
        Warning::NoGenerationTime => has_profile(),
        _ => false,
    })
}

/// A message without a station type is allowed as much as a car.
fn speed_limit(contents: &Contents) -> u16 {
    let forwards = match contents.station_type {
        None | Some(5) => CAR_SPEED,
        // Motorcycles, buses, light and heavy trucks, and trailers.
        Some(4 | 6..=9) => HEAVY_VEHICLE_SPEED,
        // A roadside unit.
        Some(15) => 0,
        Some(_) => OTHER_SPEED,
    };
    if contents.is_reversing { forwards.min(REVERSING_SPEED) } else { forwards }
}
