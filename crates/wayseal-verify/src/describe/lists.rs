//! Revocation lists and trust lists as JSON values.

use serde_json::{Value, json};
use wayseal::linkage::LinkageSeed;
use wayseal::psid;
use wayseal::wire::{
    Certificate, Crl, CrlKind, Revocation, SignedData, TrustCommand, TrustEntry, TrustList,
};

pub(super) fn revocation_list(signed: &SignedData) -> Option<Value> {
    let psid = signed.header.psid;
    // One vendor labels its lists as security management.
    let is_list = [psid::CRL, psid::ETSI_CRL, psid::SECURITY_MANAGEMENT].contains(&psid);
    let crl = Crl::parse(psid, signed.payload.data().filter(|_| is_list)?).ok()?;
    let (craca, series, period) = match crl.kind {
        CrlKind::Hash { craca, series, .. } => (Some(craca), Some(series), None),
        CrlKind::Linkage { craca, series, i, .. } => (Some(craca), Some(series), Some(i)),
        _ => (None, None, None),
    };
    let mut revoked = Vec::new();
    crl.for_each(|entry| revoked.push(revocation(entry)));
    Some(json!({
        "issued": crl.issued.to_string(),
        "next": crl.next.to_string(),
        "entries": crl.entries,
        "delta": crl.is_delta,
        "craca": craca.map(|id| id.to_string()),
        "series": series,
        "i": period,
        "revoked": revoked,
    }))
}

fn revocation(entry: Revocation) -> Value {
    let both = |seeds: [LinkageSeed; 2]| {
        seeds.map(|it| json!({ "authority": format!("{:04x}", it.authority), "seed": hex::encode(it.value) }))
    };
    match entry {
        Revocation::Certificate(id) => json!({ "hashed_id8": id.to_string() }),
        Revocation::Vehicle { seeds, last_i, last_j } => {
            json!({ "vehicle": both(seeds), "last_i": last_i, "last_j": last_j })
        }
        Revocation::Group { seeds, last_i } => json!({ "group": both(seeds), "last_i": last_i }),
        _ => Value::Null,
    }
}

pub(super) fn trust_list_in<'a>(signed: &SignedData<'a>) -> Option<TrustList<'a>> {
    TrustList::parse(signed.payload.data().filter(|_| signed.header.psid == psid::TRUST_LIST)?).ok()
}

pub(super) fn trust_list(list: &TrustList, describe: impl Fn(&Certificate) -> Value) -> Value {
    let entry = |entry: TrustEntry| {
        let (kind, deleted) = match entry.command {
            TrustCommand::AddRoot(_) => ("root", None),
            TrustCommand::AddEnrolmentAuthority(_) => ("enrolment authority", None),
            TrustCommand::AddAuthorisationAuthority(_) => ("authorisation authority", None),
            TrustCommand::AddManager(_) => ("trust list manager", None),
            TrustCommand::Delete(id) => ("certificate", Some(id)),
            _ => ("distribution centre", None),
        };
        json!({
            if entry.is_deletion { "delete" } else { "add" }: kind,
            "hashed_id8": deleted.map(|id| id.to_string()),
            "address": entry.address.map(String::from_utf8_lossy),
            "station_address": entry.station_address.map(String::from_utf8_lossy),
            "serves": entry.serves.map(|roots| roots.iter().map(|id| id.to_string()).collect::<Value>()),
            "certificate": entry.command.certificate().as_ref().map(&describe),
        })
    };
    json!({
        "from": if list.is_from_manager { "trust list manager" } else { "root" },
        "next_update": list.next_update.to_string(),
        "delta": !list.is_full,
        "sequence": list.sequence,
        "entries": list.entries.iter().map(entry).collect::<Value>(),
    })
}
