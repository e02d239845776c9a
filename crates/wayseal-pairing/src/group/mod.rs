//! Group signatures: a verifier learns that some member signed, and only the manager learns which.
//!
//! [`bbs04`] and [`linkable`] are the schemes, with a type for each role's key. [`Manager`],
//! [`Group`] and [`Member`] run either one through its epochs.
//!
//! Each revocation starts an epoch, and publishes a working key for the epoch before. So verifiers
//! accept the current epoch alone, group files expire, and a [`Pin`] never goes back.

pub mod bbs04;
pub mod linkable;
mod manager;
mod member;
mod published;

pub use manager::{Manager, Opening, Record};
pub use member::Member;
pub use published::{Group, Pin};
use zeroize::Zeroizing;

use crate::curve::Scalar;
use crate::{Curve, Decode, Encode, Error, Name, Result, bls};

const BAD_GENERATORS: Error = Error::BadProof("the group's choice of generators");
const BAD_ENTRY: Error = Error::BadProof("a revocation entry");
const OTHER_SCHEME: Error = Error::Malformed("it belongs to the other scheme");
const NOT_LINKABLE: Error = Error::Invalid("this needs a group of the scheme `linkable`");

/// A scheme of group signatures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// See [`bbs04`].
    #[default]
    Bbs04,
    /// See [`linkable`].
    Linkable,
}

impl Scheme {
    /// `bbs04` or `linkable`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bbs04 => "bbs04",
            Self::Linkable => "linkable",
        }
    }
}

impl core::str::FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut schemes = [Self::Bbs04, Self::Linkable].into_iter();
        let found = schemes.find(|scheme| scheme.name().eq_ignore_ascii_case(name));
        found.ok_or(Error::Invalid("the schemes are bbs04 and linkable"))
    }
}

encoded_choice! {
    #[allow(clippy::large_enum_variant)]
    enum PublicKey<C> { Bbs04(bbs04::PublicKey<C>) = 1, Linkable(linkable::PublicKey<C>) = 2 }
}

encoded_choice! {
    enum AnySignature<C> { Bbs04(bbs04::Signature<C>) = 1, Linkable(linkable::Signature<C>) = 2 }
}

encoded! {
    /// A signature of either scheme, with the group and the epoch that it was made for.
    pub struct Signature<C> { pub(crate) issuer: [u8; 32], pub(crate) epoch: u32, inner: AnySignature<C> }
}

encoded! {
    /// The issuer's nonce for one future member.
    #[derive(PartialEq, Eq)]
    pub struct Invitation<C> {
        /// Who is invited.
        pub member: Name,
        nonce: [u8; 32],
        /// The member's long-term key, which must sign the request.
        pub identity: bls::PublicKey<C>,
    }
}

impl<C: Curve> PublicKey<C> {
    fn heading(&self) -> (Scheme, &Name, u32) {
        match self {
            Self::Bbs04(key) => (Scheme::Bbs04, &key.name, key.epoch),
            Self::Linkable(key) => (Scheme::Linkable, &key.name, key.epoch),
        }
    }

    fn linkable(&self) -> Result<&linkable::PublicKey<C>> {
        if let Self::Linkable(key) = self { Ok(key) } else { Err(NOT_LINKABLE) }
    }
}

impl<C: Curve> Signature<C> {
    pub(crate) fn scheme(&self) -> Scheme {
        self.linkable().map_or(Scheme::Bbs04, |_| Scheme::Linkable)
    }

    fn linkable(&self) -> Result<&linkable::Signature<C>> {
        if let AnySignature::Linkable(it) = &self.inner { Ok(it) } else { Err(NOT_LINKABLE) }
    }
}

fn next_epoch(epoch: u32) -> Result<u32> {
    epoch.checked_add(1).ok_or(Error::Invalid("the group has run out of epochs"))
}

#[derive(Clone)]
struct Responses<C: Curve, const N: usize>([Scalar<C>; N]);

fn respond<C: Curve, const N: usize>(
    nonces: &[Scalar<C>; N],
    challenge: Scalar<C>,
    witnesses: Zeroizing<[Scalar<C>; N]>,
) -> Responses<C, N> {
    Responses(core::array::from_fn(|i| nonces[i] + challenge * witnesses[i]))
}

impl<C: Curve, const N: usize> Encode for Responses<C, N> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        self.0.iter().for_each(|response| response.encode(out));
    }
}

impl<C: Curve, const N: usize> Decode for Responses<C, N> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let mut responses = [Scalar::default(); N];
        responses.iter_mut().try_for_each(|it| Scalar::decode(input).map(|read| *it = read))?;
        Ok(Self(responses))
    }
}
