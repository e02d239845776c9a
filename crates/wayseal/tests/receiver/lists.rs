use std::ops::Range;

use wayseal::issue::crl::{self, Header};
use wayseal::linkage::{self, LinkageSeed};
use wayseal::{FullStore, HashedId8, ListError, Receiver, Verdict, Warning};
use wayseal_testkit::lists::{TODAY, list_signer, revocation_list};
use wayseal_testkit::{Credential, Draft, NOW, Pki, SECOND, asn, permission};

use crate::{at, outcome, receiver, receiver_with, small, verdict};

fn signer(pki: &Pki, series: u8) -> Credential {
    let ssp = asn::ServiceSpecificPermissions::Opaque(vec![0, 1, 1, 1, 1, 0, series].into());
    pki.root
        .issue(Draft::end_entity("CRL signer", &[]).permitting(vec![permission(256, Some(ssp))]))
}

#[test]
fn a_crl_needs_an_authorised_signer_and_applies_by_craca_and_series() {
    let pki = Pki::default();
    let craca = HashedId8(pki.root.id());
    let [listed, other_series] = [3, 4].map(|series| {
        let mut draft = Draft::end_entity("unit", &[131]);
        draft.fields.craca_id = asn::HashedId3(craca.id3().into());
        draft.fields.crl_series = asn::CrlSeries(series);
        pki.ca.issue(draft)
    });
    let entries = [&listed, &other_series]
        .map(|it| (*it.key.curve.hash(&it.bytes).last_chunk().unwrap(), u32::MAX));
    let list = |signer: &Credential, psid, issued, entries: &[_]| {
        signer
            .message(psid, NOW)
            .payload(
                &Header { craca, series: 3, issued, next: TODAY + 5, is_delta: false }
                    .by_hash(1, entries),
            )
            .sign()
    };
    let mut receiver = receiver(&pki);
    let good = signer(&pki, 3);
    let message = listed.message(131, NOW).sign();
    assert!(matches!(
        receiver.add_crl(&list(&signer(&pki, 9), 256, TODAY, &entries)),
        Err(ListError::NotAuthorised { .. })
    ));
    assert!(matches!(
        receiver.add_crl(&list(&pki.vehicle(0), 256, TODAY, &entries)),
        Err(ListError::NotAuthorised { .. })
    ));
    assert!(matches!(
        receiver.add_crl(&list(&good.impostor(), 256, TODAY, &entries)),
        Err(ListError::Unverified(_))
    ));
    assert_eq!(
        receiver.add_crl(&list(&good, 35, TODAY, &entries)),
        Err(ListError::WrongPsid { psid: 35 })
    );
    assert_eq!(verdict(&mut receiver, &message), Verdict::Valid);

    receiver.add_crl(&list(&good, 256, TODAY, &entries)).unwrap();
    // Revocation is final, so no list undoes another.
    for issued in [TODAY - 1, TODAY + 1] {
        receiver.add_crl(&list(&good, 256, issued, &[])).unwrap();
    }
    assert_eq!(verdict(&mut receiver, &message), Verdict::Revoked);
    assert_eq!(verdict(&mut receiver, &other_series.message(131, NOW).sign()), Verdict::Valid);
    let mut receiver = crate::receiver(&pki);
    receiver.add_crl(&list(&good, 256, TODAY, &[])).unwrap();
    let overdue = [5, 6].map(|seconds| receiver.verify(at(NOW + seconds * SECOND, &message)));
    assert_eq!(
        overdue.map(|it| (it.verdict(), it.warnings().contains(Warning::CrlOverdue))),
        [(Verdict::Valid, false), (Verdict::Valid, true)]
    );
}

#[test]
fn an_etsi_crl_revokes_everything_below_an_authority() {
    let root = Draft::authority("root").permitting(vec![permission(622, None)]).self_signed();
    let ca = root.issue(Draft::authority("ca"));
    let mut receiver = receiver_with(small(), &[&root, &ca]);
    receiver
        .add_crl(
            &root
                .message(622, NOW)
                .payload(&crl::etsi(TODAY, TODAY + 9, &[HashedId8(ca.id())]))
                .sign(),
        )
        .unwrap();
    let verdicts = [&ca, &root].map(|issuer| {
        verdict(
            &mut receiver,
            &issuer.issue(Draft::end_entity("unit", &[36])).message(36, NOW).sign(),
        )
    });
    assert_eq!(verdicts, [Verdict::Revoked, Verdict::Valid]);
}

#[test]
fn a_twin_shares_its_revocation_and_no_list_reaches_another_root() {
    let [root, rival] = ["root", "rival"].map(|name| list_signer(name, 0).self_signed());
    let ca = root.issue(Draft::authority("ca"));
    let unit = ca.issue(Draft::end_entity("unit", &[36]));
    let ca_twin = ca.twin(&root);
    let under_twin = ca_twin.issue(Draft::end_entity("other", &[36]));
    for (signer, named, sender, expected) in [
        (&root, &unit, &unit.twin(&ca), Verdict::Revoked),
        (&root, &ca, &under_twin, Verdict::Revoked),
        (&rival, &unit, &unit, Verdict::Valid),
        (&rival, &ca, &unit, Verdict::Valid),
    ] {
        let mut receiver = receiver_with(small(), &[&root, &ca, &ca_twin]);
        receiver.add_anchor(&rival.bytes).unwrap();
        receiver.add_crl(&revocation_list(signer, &[named.id()])).unwrap();
        assert_eq!(verdict(&mut receiver, &sender.message(36, NOW).sign()), expected);
    }
}

#[test]
fn real_lists_load() {
    let Some(corpus) = wayseal_testkit::reference_data("real lists").map(|it| it.join("corpus"))
    else {
        return;
    };
    let mut receiver = receiver(&Pki::default());
    let read = |name| std::fs::read(corpus.join(name)).unwrap();
    receiver.add_anchor(&read("us/certs/iss-production-root.oer")).unwrap();
    receiver.add_crl(&read("us/iss-production-root-crl.oer")).unwrap();
    receiver.add_anchor(&read("eu/certs/tlm-level2.oer")).unwrap();
    receiver.add_trust_list(&read("eu/ectl-level2-2025.oer")).unwrap();
    assert_eq!(
        [0x624e_2e81_b794_5c4f_u64, 0xb1fc_75cd_5a80_c630]
            .map(|id| receiver.check_chain(HashedId8(id.to_be_bytes()))),
        [Ok(()); 2]
    );
}

fn seeds(number: u128, weeks: u16) -> [LinkageSeed; 2] {
    [(1, number), (2, !number)].map(|(authority, value)| {
        LinkageSeed { authority, value: value.to_be_bytes() }.advanced(weeks)
    })
}

/// The vehicles with these numbers, from week `i` to week 40. Their seeds start in week 10.
fn linkage_list(pki: &Pki, i: u16, is_delta: bool, numbers: Range<u128>) -> Vec<u8> {
    let entries: Vec<_> =
        numbers.map(|it| (40, seeds(it, i - 10).map(|seed| seed.value))).collect();
    let vehicles = crl::Vehicles { authorities: [1, 2], i, per_period: 20, entries: &entries };
    let craca = HashedId8(pki.root.id());
    let header =
        Header { craca, series: 1, issued: TODAY + u32::from(i), next: TODAY + 99, is_delta };
    signer(pki, 1).message(256, NOW).payload(&header.by_linkage(0, &vehicles)).sign()
}

fn message_in_week(pki: &Pki, number: u128, i: u16, j: u32) -> Vec<u8> {
    let value = linkage::combine(seeds(number, i - 10).map(|seed| seed.shares()(j)));
    let mut draft = Draft::end_entity("unit", &[32]);
    draft.fields.craca_id = asn::HashedId3(HashedId8(pki.root.id()).id3().into());
    draft.fields.crl_series = asn::CrlSeries(1);
    draft.fields.id = asn::CertificateId::LinkageData(asn::LinkageData {
        i_cert: asn::IValue(i),
        linkage_value: asn::LinkageValue(value.into()),
        group_linkage_value: None,
    });
    pki.ca.issue_implicit(draft).message(32, NOW).sign()
}

#[test]
fn one_vehicle_among_a_hundred_thousand_is_revoked_for_its_weeks() {
    let pki = Pki::default();
    let mut receiver = receiver(&pki);
    receiver.add_crl(&linkage_list(&pki, 10, false, 0..100_000)).unwrap();
    // The weeks take turns, which must not cost a pass over the list each time.
    for j in 0..20 {
        for (number, i, expected) in [
            (77_777, 11, Verdict::Revoked),
            (77_777, 13, Verdict::Revoked),
            (77_777, 41, Verdict::Valid),
            (100_000, 10, Verdict::Valid),
        ] {
            assert_eq!(verdict(&mut receiver, &message_in_week(&pki, number, i, j)), expected);
        }
    }
}

#[test]
fn a_receiver_that_is_short_of_room_passes_nothing_that_it_dropped() {
    let pki = Pki::default();
    let mut capacity = small();
    capacity.crl_bytes = 800;
    let mut receiver = receiver_with(capacity, &[&pki.root, &pki.ca]);
    let add =
        |i: u16| receiver.add_crl(&linkage_list(&pki, i, i > 10, i.into()..u128::from(i) + 1));
    let results: Vec<_> = (10..30).map(add).collect();
    assert_eq!([results[0], results[19]], [Ok(()), Err(ListError::NoRoom)]);
    let judge = |receiver: &mut Receiver, number, i| {
        outcome(receiver, &message_in_week(&pki, number, i, 0))
            .map_err(|it| (it.verdict(), it.full_store()))
    };
    let revoked = Err((Verdict::Revoked, None));
    let dropped = Err((Verdict::Unsupported, Some(FullStore::Lists)));
    assert_eq!([29, 10, 99].map(|it| judge(&mut receiver, it, 30)), [revoked, dropped, dropped]);

    // A full list stands in for the dropped ones, from its own week on.
    receiver.add_crl(&linkage_list(&pki, 30, false, 10..30)).unwrap();
    assert_eq!([29, 10, 99].map(|it| judge(&mut receiver, it, 30)), [revoked, revoked, Ok(())]);
    assert_eq!(judge(&mut receiver, 10, 29), dropped);
}

#[test]
fn a_list_finds_its_signer_in_an_earlier_list_and_no_chain_does() {
    let pki = Pki::default();
    let signer =
        pki.root.issue(Draft::authority("signs lists").permitting(vec![permission(622, None)]));
    let below = signer.issue(Draft::end_entity("unit", &[32]));
    let list = revocation_list(&signer, &[]);
    let payload = wayseal::wire::Spdu::parse(&list).unwrap().signed().unwrap().payload.bytes();
    let [carrying, naming] = [signer.message(622, NOW), signer.message(622, NOW).by_digest()]
        .map(|it| it.payload(payload).sign());
    let mut receiver = receiver(&pki);
    let id = HashedId8(signer.id());
    let unknown = ListError::Unverified(wayseal::Reason::UnknownSigner { id });
    assert_eq!(receiver.add_crl(&naming), Err(unknown));
    assert_eq!(receiver.add_crl(&[carrying, naming].concat()), Ok(()));
    assert_eq!(verdict(&mut receiver, &below.message(32, NOW).sign()), Verdict::UnknownIssuer);
}
