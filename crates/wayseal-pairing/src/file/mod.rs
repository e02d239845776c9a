//! Keys and signatures as files: `WSEAL`, a version, a kind and a curve, then the value's encoding.

mod describe;

use alloc::vec::Vec;

pub use describe::describe;
use zeroize::Zeroizing;

pub use crate::fact::{Fact, Facts};
pub use crate::file_header::{FileKind, curve_of, identify};
use crate::file_header::{body, header};
use crate::group::{self, linkable};
use crate::ibe::{bb1, bf};
use crate::{Curve, Decode, Encode, Result, bls, ibs, plate, ring, update};

/// A value that is kept in a file of its own.
pub trait Stored<C: Curve>: Encode + Decode {
    /// What the file holds.
    const KIND: FileKind;

    /// The file's content.
    fn to_file(&self) -> Zeroizing<Vec<u8>> {
        joined![header::<C>(Self::KIND), self].to_bytes().into()
    }

    /// Reads a file's content.
    fn from_file(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes(body::<C>(bytes, Self::KIND)?)
    }
}

macro_rules! stored {
    ($($kind:ident: $value:ty;)*) => {
        $(impl<C: Curve> Stored<C> for $value {
            const KIND: FileKind = FileKind::$kind;
        })*
    };
}

stored! {
    BlsSecretKey: bls::SecretKey<C>;
    BlsPublicKey: bls::PublicKey<C>;
    PlateAuthority: plate::Authority<C>;
    PlateKey: plate::VehicleKey<C>;
    GroupManager: group::Manager<C>;
    GroupMember: group::Member<C>;
    Invitation: group::Invitation<C>;
    JoinSecret: linkable::JoinSecret<C>;
    JoinRequest: linkable::JoinRequest<C>;
    Grant: linkable::Grant<C>;
    Evidence: linkable::Evidence<C>;
    Update: update::Update<C>;
    RingOffer: ring::Offer<C>;
    RingParameters: ring::Parameters<C>;
    RingVehicle: ring::VehicleKeys<C>;
    RingRoadside: ring::RoadsideKeys<C>;
    RingRequest: ring::Request<C>;
    RingAnswer: ring::Answer<C>;
    RingRevocations: ring::SignedList<C>;
    RingShare: ring::Share<C>;
    IbsMaster: ibs::MasterKey<C>;
    IbsPublic: ibs::PublicKey<C>;
    IbsIdentity: ibs::IdentityKey<C>;
    BfMaster: bf::MasterKey<C>;
    BfPublic: bf::PublicKey<C>;
    BfIdentity: bf::IdentityKey<C>;
    Bb1Master: bb1::MasterKey<C>;
    Bb1Public: bb1::PublicKey<C>;
    Bb1Identity: bb1::IdentityKey<C>;
}
