//! The checks that a frame can fail, whatever its verdict.

use std::fmt;

macro_rules! findings {
    ($($variant:ident, $name:literal, $meaning:literal, $remedy:literal;)*) => {
        /// A check that a frame fails. It displays as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Finding {
            $(#[doc = concat!("`", $name, "`. ", $meaning)] $variant,)*
        }

        impl Finding {
            /// Every finding, in the order in which rows list them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in output rows.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What is wrong, as a sentence.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }

            /// What the sender's owner can do about it, as a sentence.
            pub const fn remedy(self) -> &'static str {
                match self { $(Self::$variant => $remedy,)* }
            }
        }
    };
}

findings! {
    OutsideValidity, "outside_validity", "The message is dated outside its certificate's validity.",
        "Check the unit's clock, and whether it has run out of current certificates.";
    NotPermitted, "not_permitted", "The sender may not send this message.",
        "Compare the message with the certificate's permissions.";
    OutsideRegion, "outside_region", "The sender is outside a region of its chain.",
        "Compare the unit's position with its certificates.";
    Stale, "stale", "The message is too old, or has expired.",
        "Compare the unit's clock with the receiver's. If both are right, the message was held back or sent again.";
    Future, "future", "The message is dated ahead of the receiver's clock.",
        "Compare the unit's clock with the receiver's.";
    Replay, "replay", "The same signed data was heard before by this unit or interface.",
        "Look for a repeater, a merged capture, or an attack.";
    WrongMessageType, "wrong_message_type", "The PSID does not carry this type of message.",
        "Sign the message under the PSID of its own application.";
    WrongWsmpPsid, "wrong_wsmp_psid", "The WSMP header names another PSID than the signed one.",
        "Give the radio the same PSID as the signer.";
    PsidNotInCertificate, "psid_not_in_certificate", "The certificate lacks the message's PSID.",
        "Request a certificate for that application.";
    ExceedsSsp, "exceeds_ssp", "The content needs an SSP bit that the certificate lacks.",
        "If the unit has that role, request the permission. Otherwise report it.";
    PositionOutsideRegion, "position_outside_region", "The position in the payload is outside a region of the chain.",
        "Check the unit's position fix, and the region that its certificates were issued for.";
    LocationOutsideRegion, "location_outside_region", "The location in the security header is outside a region of the chain.",
        "Check the location that the unit is set up with, and the region of its certificate.";
    WrongHeader, "wrong_header", "The security header breaks the profile of its application.",
        "Set the unit's security profile to that of the application. The row's warnings name the field.";
    SpeedTooHigh, "speed_too_high", "The speed is above the limit for this type of station.",
        "Check the unit's speed input, and the station type that it is set up with.";
    AccelerationTooHigh, "acceleration_too_high", "The acceleration is above the limit.",
        "Check the unit's acceleration input and its scale.";
    IdOutlivesPseudonym, "id_outlives_pseudonym", "The ID was used nearby under another certificate, so the unit can be tracked across the change.",
        "Have the unit change its ID together with its certificate.";
}

impl Finding {
    /// The finding that has a verdict's name, if this is one of its causes.
    pub fn general(self) -> Option<Self> {
        match self {
            Self::WrongMessageType
            | Self::WrongWsmpPsid
            | Self::PsidNotInCertificate
            | Self::ExceedsSsp => Some(Self::NotPermitted),
            Self::PositionOutsideRegion | Self::LocationOutsideRegion => Some(Self::OutsideRegion),
            _ => None,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of findings.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Findings(u32);

impl Findings {
    pub(crate) fn add_if(&mut self, applies: bool, finding: Finding) {
        for finding in [Some(finding), finding.general()].into_iter().flatten() {
            self.0 |= u32::from(applies) << finding as u32;
        }
    }

    pub(crate) fn remove(&mut self, finding: Finding) {
        self.0 &= !(1 << finding as u32);
    }

    /// Whether `finding` is in the set.
    pub fn contains(self, finding: Finding) -> bool {
        self.0 >> finding as u32 & 1 == 1
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each finding of the set.
    pub fn iter(self) -> impl Iterator<Item = Finding> {
        let candidates = if self.is_empty() { &[] } else { Finding::ALL };
        candidates.iter().copied().filter(move |&finding| self.contains(finding))
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
