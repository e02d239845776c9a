//! What may be shown of a file.

use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use super::{Kind, MAGIC, Stored, VERSION, split};
use crate::group::{self, Group, Pin, linkable};
use crate::ring::SecurityModule;
use crate::{Curve, CurveId, Encode, Result, bls, on_curve, plate, ring, update};

/// A value that is no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fact {
    Text(String),
    Number(u64),
    Time(u64),
    Bytes(Vec<u8>),
}

/// Facts by name.
pub type Facts = Vec<(&'static str, Fact)>;

impl Fact {
    pub(crate) fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    pub(crate) fn bytes(value: impl Encode) -> Self {
        Self::Bytes(value.to_bytes())
    }
}

/// The public facts of a file or a plate warning, starting with `kind` and `curve`. Anything else
/// gives `None`.
pub fn describe(bytes: &[u8]) -> Result<Option<Facts>> {
    let heading =
        |kind: &str, curve: CurveId| [("kind", Fact::text(kind)), ("curve", Fact::text(curve))];
    if !bytes.starts_with(&MAGIC) {
        return Ok([CurveId::Bls12381, CurveId::Bn254].into_iter().find_map(|curve| {
            let facts = on_curve!(curve, C => plate::describe::<C>(bytes))?;
            Some([&heading("plate_warning", curve)[..], &facts].concat())
        }));
    }
    let (kind, curve, _) = split(bytes, "one that it does")?;
    let (version, facts) = (
        ("format_version", Fact::Number(VERSION.into())),
        on_curve!(curve, C => facts::<C>(kind, bytes))?,
    );
    Ok(Some([&heading(kind.name(), curve)[..], &[version], &facts].concat()))
}

fn pinned(Pin { issuer, epoch }: Pin) -> Facts {
    vec![("issuer", Fact::bytes(issuer)), ("epoch", Fact::Number(epoch.into()))]
}

fn invited<C: Curve>(invitation: &group::Invitation<C>) -> Facts {
    vec![("member", Fact::text(&invitation.member)), ("identity", Fact::bytes(invitation.identity))]
}

fn offered<C: Curve>(offer: &ring::Offer<C>) -> Facts {
    vec![
        ("name", Fact::text(&offer.name)),
        ("epoch_seconds", Fact::Number(offer.epoch_length.0.get().into())),
    ]
}

fn facts<C: Curve>(kind: Kind, bytes: &[u8]) -> Result<Facts> {
    Ok(match kind {
        Kind::BlsSecretKey => {
            vec![("public_key", Fact::bytes(bls::SecretKey::<C>::from_file(bytes)?.public_key()))]
        }
        Kind::BlsPublicKey => {
            vec![("public_key", Fact::bytes(bls::PublicKey::<C>::from_file(bytes)?))]
        }
        Kind::PlateAuthority => {
            let authority = plate::Authority::<C>::from_file(bytes)?;
            vec![
                ("public_key", Fact::bytes(authority.verification_key())),
                ("epoch_seconds", Fact::Number(authority.epoch_length.0.get().into())),
            ]
        }
        Kind::PlateKey => {
            let key = plate::VehicleKey::<C>::from_file(bytes)?;
            vec![
                ("plate", Fact::text(key.plate())),
                ("expires", Fact::Time(key.expires())),
                ("authority", Fact::bytes(&key.verification)),
            ]
        }
        Kind::Group => {
            let group = Group::<C>::from_file(bytes)?;
            let own = vec![
                ("name", Fact::text(group.name())),
                ("scheme", Fact::text(group.scheme().name())),
                ("expires", Fact::Time(group.expires())),
            ];
            [own, pinned(group.pin())].concat()
        }
        Kind::GroupManager => pinned(group::Manager::<C>::from_file(bytes)?.pin()),
        Kind::GroupMember => pinned(group::Member::<C>::from_file(bytes)?.pin),
        Kind::Invitation => invited(&group::Invitation::<C>::from_file(bytes)?),
        Kind::JoinSecret => linkable::JoinSecret::<C>::from_file(bytes).map(|_| Vec::new())?,
        Kind::JoinRequest => invited(linkable::JoinRequest::<C>::from_file(bytes)?.invitation()),
        Kind::Grant => {
            vec![("epoch", Fact::Number(linkable::Grant::<C>::from_file(bytes)?.epoch.into()))]
        }
        Kind::Evidence => {
            invited(linkable::Evidence::<C>::from_file(bytes)?.entry.request.invitation())
        }
        Kind::RingOffer => offered(&ring::Offer::<C>::from_file(bytes)?),
        Kind::RingParameters => {
            let parameters = ring::Parameters::<C>::from_file(bytes)?;
            [offered(&parameters.trc), vec![("digest", Fact::bytes(parameters.digest))]].concat()
        }
        Kind::RingVehicle => {
            // The pids themselves would link the vehicle to its messages.
            let keys = ring::VehicleKeys::<C>::from_file(bytes)?;
            let last = keys.pseudonyms().map(|it| it.epoch).max().unwrap_or(0);
            vec![
                ("pseudonyms", Fact::Number(keys.pseudonyms().count() as u64)),
                ("expires", Fact::Time(keys.parameters().epoch_length().end_of(last))),
            ]
        }
        Kind::RingRoadside => {
            let keys = ring::RoadsideKeys::<C>::from_file(bytes)?;
            vec![
                ("name", Fact::text(&keys.name)),
                ("first_epoch", Fact::Number(keys.first_epoch.into())),
                ("epochs", Fact::Number(keys.keys.0.len() as u64)),
            ]
        }
        Kind::RingRequest => {
            vec![("epoch", Fact::Number(ring::Request::<C>::from_file(bytes)?.epoch.into()))]
        }
        Kind::RingAnswer => ring::Answer::<C>::from_file(bytes).map(|_| Vec::new())?,
        Kind::RingRevocations => {
            let list = ring::SignedList::<C>::from_file(bytes)?.content;
            vec![
                ("number", Fact::Number(list.number)),
                ("issued", Fact::Time(list.issued)),
                ("expires", Fact::Time(list.expires())),
                ("pseudonyms", Fact::Number(list.pids.0.len() as u64)),
            ]
        }
        Kind::RingShare => {
            vec![("message_digest", Fact::bytes(ring::Share::<C>::from_file(bytes)?.context))]
        }
        Kind::IbsPublic | Kind::BfPublic | Kind::Bb1Public => {
            vec![("public_key", Fact::bytes(super::body::<C>(bytes, kind)?))]
        }
        Kind::IbsMaster | Kind::BfMaster | Kind::Bb1Master => Vec::new(),
        Kind::IbsIdentity | Kind::BfIdentity | Kind::Bb1Identity => Vec::new(),
        Kind::Update => {
            let update::Update { manifest, signature } = update::Update::<C>::from_file(bytes)?;
            let own = vec![
                ("target", Fact::text(manifest.target)),
                ("version", Fact::Number(manifest.version)),
                ("expires", Fact::Time(manifest.expires)),
                ("image_sha256", Fact::bytes(manifest.image.hash)),
                ("image_size", Fact::Number(manifest.image.size)),
                ("scheme", Fact::text(signature.scheme().name())),
            ];
            [own, pinned(Pin { issuer: signature.issuer, epoch: signature.epoch })].concat()
        }
    })
}
