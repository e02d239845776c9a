//! Keys and signatures as files: `WSEAL`, a version, a kind and a curve, then the value's encoding.

mod describe;

use alloc::vec::Vec;

pub use describe::{Fact, Facts, describe};
use zeroize::Zeroizing;

use crate::error::require;
use crate::group::{self, linkable};
use crate::ibe::{bb1, bf};
use crate::{Curve, CurveId, Decode, Encode, Error, Result, bls, ibs, plate, ring, update};

const MAGIC: [u8; 5] = *b"WSEAL";
const VERSION: u8 = 1;

/// A value that is kept in a file of its own.
pub trait Stored<C: Curve>: Encode + Decode {
    /// What the file holds.
    const KIND: Kind;

    /// The file's content.
    fn to_file(&self) -> Zeroizing<Vec<u8>> {
        joined![header::<C>(Self::KIND), self].to_bytes().into()
    }

    /// Reads a file's content.
    fn from_file(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes(body::<C>(bytes, Self::KIND)?)
    }
}

macro_rules! kinds {
    ($($code:literal $kind:ident $(($value:ty))?, $name:literal, $is_secret:literal, $phrase:literal;)*) => {
        /// What a file holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("The file holds ", $phrase, ".")] $kind = $code),*
        }

        impl Kind {
            fn from_code(code: u8) -> Option<Self> {
                [$(Self::$kind),*].into_iter().find(|&kind| kind as u8 == code)
            }

            /// The name that `wayseal inspect` shows.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            fn phrase(self) -> &'static str {
                match self { $(Self::$kind => $phrase),* }
            }

            /// Whether only its owner should read it.
            pub fn is_secret(self) -> bool {
                match self { $(Self::$kind => $is_secret),* }
            }
        }

        $($(impl<C: Curve> Stored<C> for $value {
            const KIND: Kind = Kind::$kind;
        })?)*
    };
}

kinds! {
    1 BlsSecretKey(bls::SecretKey<C>), "bls_secret_key", true, "a BLS secret key";
    2 BlsPublicKey(bls::PublicKey<C>), "bls_public_key", false, "a BLS public key";
    3 PlateAuthority(plate::Authority<C>), "plate_authority", true, "a plate authority's key";
    4 PlateKey(plate::VehicleKey<C>), "plate_key", true, "a vehicle's plate key";
    5 Group, "group", false, "a group's public file";
    6 GroupManager(group::Manager<C>), "group_manager", true, "a group manager's keys";
    7 GroupMember(group::Member<C>), "group_member_key", true, "a group member's key";
    8 Invitation(group::Invitation<C>), "group_invitation", false, "an invitation to a group";
    9 JoinSecret(linkable::JoinSecret<C>), "group_join_secret", true, "a join secret";
    10 JoinRequest(linkable::JoinRequest<C>), "group_join_request", false, "a join request";
    11 Grant(linkable::Grant<C>), "group_grant", true, "a grant of membership";
    12 Evidence(linkable::Evidence<C>), "group_opening", false, "the proof of an opening";
    13 Update(update::Update<C>), "update_signature", false, "an update's signature";
    14 RingOffer(ring::Offer<C>), "ring_offer", false, "a regulation centre's offer";
    15 RingParameters(ring::Parameters<C>), "ring_parameters", false, "the ring scheme's parameters";
    16 RingVehicle(ring::VehicleKeys<C>), "ring_vehicle_keys", true, "a vehicle's ring keys";
    17 RingRoadside(ring::RoadsideKeys<C>), "ring_roadside_keys", true, "a roadside unit's keys";
    18 RingRequest(ring::Request<C>), "ring_request", false, "a request for a ring list";
    19 RingAnswer(ring::Answer<C>), "ring_answer", false, "an encrypted ring list";
    20 RingRevocations(ring::SignedList<C>), "ring_revocation_list", false, "a pseudonym revocation list";
    21 RingShare(ring::Share<C>), "ring_tracing_share", true, "a tracing share";
    22 IbsMaster(ibs::MasterKey<C>), "ibs_master_key", true, "a Cha–Cheon master key";
    23 IbsPublic(ibs::PublicKey<C>), "ibs_public_key", false, "a Cha–Cheon public key";
    24 IbsIdentity(ibs::IdentityKey<C>), "ibs_identity_key", true, "an identity's Cha–Cheon key";
    25 BfMaster(bf::MasterKey<C>), "bf_master_key", true, "a Boneh–Franklin master key";
    26 BfPublic(bf::PublicKey<C>), "bf_public_key", false, "a Boneh–Franklin public key";
    27 BfIdentity(bf::IdentityKey<C>), "bf_identity_key", true, "an identity's Boneh–Franklin key";
    28 Bb1Master(bb1::MasterKey<C>), "bb1_master_key", true, "a Boneh–Boyen master key";
    29 Bb1Public(bb1::PublicKey<C>), "bb1_public_key", false, "a Boneh–Boyen public key";
    30 Bb1Identity(bb1::IdentityKey<C>), "bb1_identity_key", true, "an identity's Boneh–Boyen key";
}

pub(crate) fn header<C: Curve>(kind: Kind) -> [u8; 8] {
    let [w, s, e, a, l] = MAGIC;
    [w, s, e, a, l, VERSION, kind as u8, C::ID as u8]
}

fn split<'a>(bytes: &'a [u8], expected: &'static str) -> Result<(Kind, CurveId, &'a [u8])> {
    let Some(&[version, kind, curve, ref body @ ..]) = bytes.strip_prefix(&MAGIC) else {
        let found = if bytes.is_empty() { "an empty file" } else { "another kind of file" };
        return Err(Error::WrongFile { found, expected });
    };
    require(version == VERSION, Error::Version(version))?;
    let curve = [CurveId::Bls12381, CurveId::Bn254].into_iter().find(|&id| id as u8 == curve);
    let known = Kind::from_code(kind).zip(curve).map(|(kind, curve)| (kind, curve, body));
    known.ok_or(Error::WrongFile { found: "a file that this release does not know", expected })
}

fn open(bytes: &[u8], expected: Kind) -> Result<(CurveId, &[u8])> {
    let (kind, curve, body) = split(bytes, expected.phrase())?;
    require(
        kind == expected,
        Error::WrongFile { found: kind.phrase(), expected: expected.phrase() },
    )?;
    Ok((curve, body))
}

/// What a file holds, and its curve, from its first 8 bytes.
pub fn identify(bytes: &[u8]) -> Result<(Kind, CurveId)> {
    split(bytes, "a file of the pairing schemes").map(|(kind, curve, _)| (kind, curve))
}

/// The curve of a file, if it is of this kind.
pub fn curve_of(bytes: &[u8], kind: Kind) -> Result<CurveId> {
    open(bytes, kind).map(|(curve, _)| curve)
}

pub(crate) fn body<C: Curve>(bytes: &[u8], kind: Kind) -> Result<&[u8]> {
    let (found, body) = open(bytes, kind)?;
    require(found == C::ID, Error::OtherCurve { found, expected: C::ID }).map(|()| body)
}
