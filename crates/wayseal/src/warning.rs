//! Remarks that leave a verdict alone, unless the policy is strict.

use core::fmt;

use crate::Verdict;

macro_rules! warnings {
    ($($variant:ident, $name:literal, $strict:ident, $text:literal;)*) => {
        /// A deviation from a message's profile, or a check that could not be made.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Warning {
            $(#[doc = concat!("`", $name, "`: ", $text, ".")] $variant,)*
        }

        impl Warning {
            /// Every warning, in the order of their strict verdicts.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in output rows.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The verdict that a strict policy gives instead.
            pub fn strict_verdict(self) -> Verdict {
                match self { $(Self::$variant => Verdict::$strict,)* }
            }
        }

        impl fmt::Display for Warning {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $text,)* })
            }
        }
    };
}

// In the order of their strict verdicts, so that the first warning decides.
warnings! {
    ProfileNeedsLocation, "profile_needs_location", Malformed, "the profile requires a generation location";
    ProfileNeedsCertificate, "profile_needs_certificate", Malformed, "the profile requires the certificate, not its digest";
    ProfileForbidsField, "profile_forbids_field", Malformed, "the header has a field that the profile forbids";
    CertificateNotCanonical, "certificate_not_canonical", Malformed, "a certificate of the chain writes out a default value";
    PayloadUnchecked, "payload_unchecked", Unsupported, "the payload is another SPDU or travels apart, and was not checked";
    CrlOverdue, "crl_overdue", Revoked, "a newer revocation list is due for this chain";
    CrlMissing, "crl_missing", Revoked, "a delta list for this chain follows a revocation list that was not given";
    RegionUnchecked, "region_unchecked", OutsideRegion, "the region was not checked: there is no location, or no map of the region";
    NoGenerationTime, "no_generation_time", Stale, "freshness was not checked: the message has no generation time";
    NoClock, "no_clock", Stale, "freshness was not checked: there is no clock to compare with";
    Repeat, "repeat", Replay, "the same message was accepted before, which is normal for its kind";
    ReplayUnchecked, "replay_unchecked", Replay, "it is older than its sender's history, so it may be a repeat, which is normal for its kind";
}

/// A set of warnings.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Warnings(u32);

impl Warnings {
    pub(crate) fn add_if(&mut self, applies: bool, warning: Warning) {
        self.0 |= u32::from(applies) << warning as u32;
    }

    /// Whether `warning` is in the set.
    pub fn contains(self, warning: Warning) -> bool {
        self.0 >> warning as u32 & 1 == 1
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each warning of the set.
    pub fn iter(self) -> impl Iterator<Item = Warning> {
        let candidates = if self.is_empty() { &[] } else { Warning::ALL };
        candidates.iter().copied().filter(move |&warning| self.contains(warning))
    }
}

impl fmt::Debug for Warnings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
