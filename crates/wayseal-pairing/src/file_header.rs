//! The first 8 bytes of every file: `WSEAL`, a version, a kind and a curve.

use crate::error::require;
use crate::{Curve, CurveId, Error, Result};

pub(crate) const MAGIC: [u8; 5] = *b"WSEAL";
pub(crate) const VERSION: u8 = 1;

macro_rules! kinds {
    ($($code:literal $kind:ident, $name:literal, $is_secret:literal, $phrase:literal;)*) => {
        /// What a file holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum FileKind {
            $(#[doc = concat!("The file holds ", $phrase, ".")] $kind = $code),*
        }

        impl FileKind {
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
    };
}

kinds! {
    1 BlsSecretKey, "bls_secret_key", true, "a BLS secret key";
    2 BlsPublicKey, "bls_public_key", false, "a BLS public key";
    3 PlateAuthority, "plate_authority", true, "a plate authority's key";
    4 PlateKey, "plate_key", true, "a vehicle's plate key";
    5 Group, "group", false, "a group's public file";
    6 GroupManager, "group_manager", true, "a group manager's keys";
    7 GroupMember, "group_member_key", true, "a group member's key";
    8 Invitation, "group_invitation", false, "an invitation to a group";
    9 JoinSecret, "group_join_secret", true, "a join secret";
    10 JoinRequest, "group_join_request", false, "a join request";
    11 Grant, "group_grant", true, "a grant of membership";
    12 Evidence, "group_opening", false, "the proof of an opening";
    13 Update, "update_signature", false, "an update's signature";
    14 RingOffer, "ring_offer", false, "a regulation centre's offer";
    15 RingParameters, "ring_parameters", false, "the ring scheme's parameters";
    16 RingVehicle, "ring_vehicle_keys", true, "a vehicle's ring keys";
    17 RingRoadside, "ring_roadside_keys", true, "a roadside unit's keys";
    18 RingRequest, "ring_request", false, "a request for a ring list";
    19 RingAnswer, "ring_answer", false, "an encrypted ring list";
    20 RingRevocations, "ring_revocation_list", false, "a pseudonym revocation list";
    21 RingShare, "ring_tracing_share", true, "a tracing share";
    22 IbsMaster, "ibs_master_key", true, "a Cha–Cheon master key";
    23 IbsPublic, "ibs_public_key", false, "a Cha–Cheon public key";
    24 IbsIdentity, "ibs_identity_key", true, "an identity's Cha–Cheon key";
    25 BfMaster, "bf_master_key", true, "a Boneh–Franklin master key";
    26 BfPublic, "bf_public_key", false, "a Boneh–Franklin public key";
    27 BfIdentity, "bf_identity_key", true, "an identity's Boneh–Franklin key";
    28 Bb1Master, "bb1_master_key", true, "a Boneh–Boyen master key";
    29 Bb1Public, "bb1_public_key", false, "a Boneh–Boyen public key";
    30 Bb1Identity, "bb1_identity_key", true, "an identity's Boneh–Boyen key";
}

pub(crate) fn header<C: Curve>(kind: FileKind) -> [u8; 8] {
    let [w, s, e, a, l] = MAGIC;
    [w, s, e, a, l, VERSION, kind as u8, C::ID as u8]
}

pub(crate) fn split<'a>(
    bytes: &'a [u8],
    expected: &'static str,
) -> Result<(FileKind, CurveId, &'a [u8])> {
    let Some(&[version, kind, curve, ref body @ ..]) = bytes.strip_prefix(&MAGIC) else {
        let found = if bytes.is_empty() { "an empty file" } else { "another kind of file" };
        return Err(Error::WrongFile { found, expected });
    };
    require(version == VERSION, Error::Version(version))?;
    let curve = [CurveId::Bls12381, CurveId::Bn254].into_iter().find(|&id| id as u8 == curve);
    let known = FileKind::from_code(kind).zip(curve).map(|(kind, curve)| (kind, curve, body));
    known.ok_or(Error::WrongFile { found: "a file that this release does not know", expected })
}

fn open(bytes: &[u8], expected: FileKind) -> Result<(CurveId, &[u8])> {
    let (kind, curve, body) = split(bytes, expected.phrase())?;
    require(
        kind == expected,
        Error::WrongFile { found: kind.phrase(), expected: expected.phrase() },
    )?;
    Ok((curve, body))
}

/// What a file holds, and its curve, from its first 8 bytes.
pub fn identify(bytes: &[u8]) -> Result<(FileKind, CurveId)> {
    split(bytes, "a file of the pairing schemes").map(|(kind, curve, _)| (kind, curve))
}

/// The curve of a file, if it is of this kind.
pub fn curve_of(bytes: &[u8], kind: FileKind) -> Result<CurveId> {
    open(bytes, kind).map(|(curve, _)| curve)
}

pub(crate) fn body<C: Curve>(bytes: &[u8], kind: FileKind) -> Result<&[u8]> {
    let (found, body) = open(bytes, kind)?;
    require(found == C::ID, Error::OtherCurve { found, expected: C::ID }).map(|()| body)
}
