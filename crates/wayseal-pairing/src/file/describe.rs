//! What may be shown of a file.

use alloc::vec;
use alloc::vec::Vec;

use super::{Fact, Facts, FileKind, Stored};
use crate::file_header::{MAGIC, VERSION, split};
use crate::group::{self, Group, Pin, linkable};
use crate::ring::SecurityModule;
use crate::{Curve, CurveId, Result, bls, on_curve, plate, ring, update};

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
    let version = ("format_version", Fact::Number(VERSION.into()));
    let facts = on_curve!(curve, C => facts::<C>(kind, bytes))?;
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

fn facts<C: Curve>(kind: FileKind, bytes: &[u8]) -> Result<Facts> {
    Ok(match kind {
        FileKind::BlsSecretKey => {
            vec![("public_key", Fact::bytes(bls::SecretKey::<C>::from_file(bytes)?.public_key()))]
        }
        FileKind::BlsPublicKey => {
            vec![("public_key", Fact::bytes(bls::PublicKey::<C>::from_file(bytes)?))]
        }
        FileKind::PlateAuthority => {
            let authority = plate::Authority::<C>::from_file(bytes)?;
            vec![
                ("public_key", Fact::bytes(authority.verification_key())),
                ("epoch_seconds", Fact::Number(authority.epoch_length.0.get().into())),
            ]
        }
        FileKind::PlateKey => {
            let key = plate::VehicleKey::<C>::from_file(bytes)?;
            vec![
                ("plate", Fact::text(key.plate())),
                ("expires", Fact::Time(key.expires())),
                ("authority", Fact::bytes(&key.verification)),
            ]
        }
        FileKind::Group => {
            let group = Group::<C>::from_file(bytes)?;
            let own = vec![
                ("name", Fact::text(group.name())),
                ("scheme", Fact::text(group.scheme().name())),
                ("expires", Fact::Time(group.expires())),
            ];
            [own, pinned(group.pin())].concat()
        }
        FileKind::GroupManager => pinned(group::Manager::<C>::from_file(bytes)?.pin()),
        FileKind::GroupMember => pinned(group::Member::<C>::from_file(bytes)?.pin),
        FileKind::Invitation => invited(&group::Invitation::<C>::from_file(bytes)?),
        FileKind::JoinSecret => linkable::JoinSecret::<C>::from_file(bytes).map(|_| Vec::new())?,
        FileKind::JoinRequest => {
            invited(linkable::JoinRequest::<C>::from_file(bytes)?.invitation())
        }
        FileKind::Grant => {
            vec![("epoch", Fact::Number(linkable::Grant::<C>::from_file(bytes)?.epoch.into()))]
        }
        FileKind::Evidence => {
            invited(linkable::Evidence::<C>::from_file(bytes)?.entry.request.invitation())
        }
        FileKind::RingOffer => offered(&ring::Offer::<C>::from_file(bytes)?),
        FileKind::RingParameters => {
            let parameters = ring::Parameters::<C>::from_file(bytes)?;
            [offered(&parameters.trc), vec![("digest", Fact::bytes(parameters.digest))]].concat()
        }
        FileKind::RingVehicle => {
            // The pids themselves would link the vehicle to its messages.
            let keys = ring::VehicleKeys::<C>::from_file(bytes)?;
            let last = keys.pseudonyms().map(|it| it.epoch).max().unwrap_or(0);
            vec![
                ("pseudonyms", Fact::Number(keys.pseudonyms().count() as u64)),
                ("expires", Fact::Time(keys.parameters().epoch_length().end_of(last))),
            ]
        }
        FileKind::RingRoadside => {
            let keys = ring::RoadsideKeys::<C>::from_file(bytes)?;
            vec![
                ("name", Fact::text(&keys.name)),
                ("first_epoch", Fact::Number(keys.first_epoch.into())),
                ("epochs", Fact::Number(keys.keys.0.len() as u64)),
            ]
        }
        FileKind::RingRequest => {
            vec![("epoch", Fact::Number(ring::Request::<C>::from_file(bytes)?.epoch.into()))]
        }
        FileKind::RingAnswer => ring::Answer::<C>::from_file(bytes).map(|_| Vec::new())?,
        FileKind::RingRevocations => {
            let list = ring::SignedList::<C>::from_file(bytes)?.content;
            vec![
                ("number", Fact::Number(list.number)),
                ("issued", Fact::Time(list.issued)),
                ("expires", Fact::Time(list.expires())),
                ("pseudonyms", Fact::Number(list.pids.0.len() as u64)),
            ]
        }
        FileKind::RingShare => {
            vec![("message_digest", Fact::bytes(ring::Share::<C>::from_file(bytes)?.context))]
        }
        FileKind::IbsPublic | FileKind::BfPublic | FileKind::Bb1Public => {
            vec![("public_key", Fact::bytes(super::body::<C>(bytes, kind)?))]
        }
        FileKind::IbsMaster | FileKind::BfMaster | FileKind::Bb1Master => Vec::new(),
        FileKind::IbsIdentity | FileKind::BfIdentity | FileKind::Bb1Identity => Vec::new(),
        FileKind::Update => {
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
