//! The authorities that have certificates.

/// What an authority does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It certifies authorities. In Europe it also signs the lists.
    Root,
    /// In the US, it stands between the root and the other authorities.
    Intermediate,
    /// It enrols stations: the ECA of the US, or the EA of Europe.
    Enrolment,
    /// In the US, it takes the stations' requests.
    Registration,
    /// It issues the stations' certificates: the pseudonym CA of the US, or the AA of Europe.
    Issuer,
    /// It signs the revocation lists.
    CrlSigner,
    /// It vouches for the root: an elector in the US, or the trust list manager in Europe.
    Manager,
}

impl Role {
    /// The first of these that a store has plays the role.
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::Root => &["root"],
            Self::Intermediate => &["intermediate"],
            Self::Enrolment => &["ea", "eca", "intermediate"],
            Self::Registration => &["ra"],
            Self::Issuer => &["aa", "pca"],
            Self::CrlSigner => &["crl-signer", "root"],
            Self::Manager => &["tlm", "elector"],
        }
    }

    /// The SSP for PSID 35 that names this role in IEEE 1609.2.1: a choice, and version 2.
    pub fn ieee_ssp(self) -> [u8; 3] {
        let choice = match self {
            Self::Manager => 0,
            Self::Root => 1,
            Self::Intermediate => 3,
            Self::Enrolment => 4,
            Self::Issuer => 5,
            Self::CrlSigner => 6,
            Self::Registration => 11,
        };
        [0x80 | choice, 0, 2]
    }
}
