//! The files that a registration authority hands to anyone: the chain, the trust list and the CRLs.

use std::collections::BTreeMap;

use wayseal::wire::{self, Certificate, Crl, CrlKind};
use wayseal::{HashAlgorithm, Time, psid};
use wayseal_pki::{Pki, Role};

use super::messages::{TRUST_SERIES, sign, write_pdu};
use crate::asn::convert::{fixed, time32};
use crate::asn::scms::*;
use crate::asn::{List, base, decode, encode};
use crate::envelope::each_spdu;
use crate::{Result, Rng};

/// The only type of trust list that the standard defines.
const FULL_LIST: u8 = 1;
/// A PKI keeps its root and its elector, so its first list is its last.
const SEQUENCE: u16 = 0;
pub(super) const CHAIN: [Role; 5] =
    [Role::Intermediate, Role::Enrolment, Role::Registration, Role::Issuer, Role::CrlSigner];

fn file(message: ManagementMessage) -> Result<Vec<u8>> {
    Ok(wire::unsecured(&write_pdu(Interface::Management(message))?))
}

pub(super) fn certificates(pki: &Pki, roles: &[Role]) -> Result<List<base::Certificate>> {
    roles.iter().map(|&role| decode(&pki.authority(role)?.certificate)).collect()
}

fn founded(pki: &Pki) -> Result<u32> {
    time32(Certificate::parse(&pki.authority(Role::Root)?.certificate)?.validity().start)
}

/// It approves the root, and the one elector that signs it.
pub(super) fn trust_list(pki: &Pki, rng: Rng) -> Result<Vec<u8>> {
    let hash_of = |role| Result::Ok(Certificate::parse(&pki.authority(role)?.certificate)?.hash());
    let series = TRUST_SERIES.into();
    let list = encode(&TrustList {
        kind: FULL_LIST,
        series,
        sequence: SEQUENCE,
        effective: founded(pki)?,
        electors: List(vec![fixed(hash_of(Role::Manager)?.as_bytes())]),
        removed_electors: List(Vec::new()),
        roots: List(vec![fixed(hash_of(Role::Root)?.as_bytes())]),
        removed_roots: List(Vec::new()),
        quorum: Some(1.into()),
    })?;
    let hash = fixed(HashAlgorithm::Sha384.digest(&list).as_bytes());
    let approval = ManagementMessage::ListSignature(ListSignature {
        series,
        kind: FULL_LIST,
        sequence: SEQUENCE,
        hash,
    });
    let approval = sign(Interface::Management(approval), &pki.authority(Role::Manager)?, rng)?;
    file(ManagementMessage::TrustList(MultiSignedList {
        kind: FULL_LIST,
        list: list.into(),
        certificates: encode(&certificates(pki, &[Role::Manager, Role::Root])?)?.into(),
        signatures: List(vec![decode(&approval)?]),
    }))
}

pub(super) fn chain_file(pki: &Pki, rng: Rng) -> Result<Vec<u8>> {
    let trust_list = decode(&trust_list(pki, rng)?)?;
    file(ManagementMessage::Chain(Chain { trust_list, certificates: certificates(pki, &CHAIN)? }))
}

/// The newest list of each series, which is a full one, and its date.
pub(super) fn newest_lists(all: &[u8]) -> BTreeMap<u16, (Time, &[u8])> {
    let lists = each_spdu(all).filter_map(|spdu| {
        let list = Crl::parse(psid::CRL, spdu.signed()?.payload.data()?).ok()?;
        let (CrlKind::Hash { series, .. } | CrlKind::Linkage { series, .. }) = list.kind else {
            return None;
        };
        Some((series, (list.issued, spdu.bytes)))
    });
    lists.collect()
}

pub(super) fn composite_crl(pki: &Pki, now: Time, rng: Rng) -> Result<Vec<u8>> {
    let all = pki.current_revocation_lists(now, rng)?;
    let lists =
        newest_lists(&all).into_values().map(|(_, bytes)| decode(bytes)).collect::<Result<_>>()?;
    file(ManagementMessage::CompositeCrl(CompositeCrl {
        lists,
        trust_list: decode(&trust_list(pki, rng)?)?,
    }))
}

/// When each of those files last changed.
pub(super) fn status(pki: &Pki, now: Time, rng: Rng) -> Result<Vec<u8>> {
    let all = pki.current_revocation_lists(now, rng)?;
    let craca = Certificate::parse(&pki.authority(Role::Root)?.certificate)?.id().0.into();
    let status_of =
        |(series, (issued, _))| Ok(RevocationStatus { craca, series, issued: time32(issued)? });
    let updated = founded(pki)?;
    let status = Status {
        revocation_lists: newest_lists(&all).into_iter().map(status_of).collect::<Result<_>>()?,
        trust_lists: List(vec![TrustStatus {
            series: TRUST_SERIES.into(),
            sequence: SEQUENCE,
            updated,
        }]),
        chain_file: updated,
        misbehaviour_authorities: List(Vec::new()),
        registration_authority: Some(updated),
    };
    sign(
        Interface::Management(ManagementMessage::Status(status)),
        &pki.authority(Role::Registration)?,
        rng,
    )
}
