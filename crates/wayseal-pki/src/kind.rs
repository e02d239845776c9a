//! The kinds of certificate that stations get.

pub(crate) const PSEUDONYMS_PER_WEEK: u8 = 20;

/// A kind of certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// For a vehicle: 20 a week that cannot be linked.
    Pseudonym,
    /// For a roadside unit: one a week, with an encryption key.
    Application,
}

impl Kind {
    /// Who has such certificates.
    pub(crate) fn holder(self) -> &'static str {
        match self {
            Self::Pseudonym => "a vehicle",
            Self::Application => "a roadside unit",
        }
    }

    /// Its number in stores.
    pub(crate) fn code(self) -> u8 {
        self as u8
    }

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        [Self::Pseudonym, Self::Application].into_iter().find(|kind| kind.code() == code)
    }

    pub(crate) fn usual_count(self) -> u8 {
        if self == Self::Pseudonym { PSEUDONYMS_PER_WEEK } else { 1 }
    }
}
