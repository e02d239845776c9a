use wayseal::issue::crl::{self, Header};
use wayseal::{HashedId8, ListError, Verdict, Warning};
use wayseal_testkit::{Credential, Draft, NOW, Pki, SECOND, asn, permission};

use crate::{at, receiver, receiver_with, small, verdict};

const TODAY: u32 = (NOW / SECOND) as u32;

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
        (draft.fields.craca_id, draft.fields.crl_series) =
            (asn::HashedId3(craca.id3().into()), asn::CrlSeries(series));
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
    let (mut receiver, good, message) =
        (receiver(&pki), signer(&pki, 3), listed.message(131, NOW).sign());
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
    assert_eq!(receiver.add_crl(&list(&good, 256, TODAY - 1, &[])), Err(ListError::Older));
    assert_eq!(verdict(&mut receiver, &message), Verdict::Revoked);
    assert_eq!(verdict(&mut receiver, &other_series.message(131, NOW).sign()), Verdict::Valid);
    receiver.add_crl(&list(&good, 256, TODAY + 1, &[])).unwrap();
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
fn a_trust_lists_roots_are_anchors_only_while_it_counts() {
    let (pki, manager) = (Pki::default(), Draft::end_entity("manager", &[624]).self_signed());
    let list = |signer: &Credential, sequence: u8, roots: &[&Credential]| {
        let commands: Vec<u8> =
            roots.iter().flat_map(|root| [&[0x80, 0x80, 0][..], &root.bytes].concat()).collect();
        let payload = [
            &[1, 0x85, 0, 1, 1][..],
            &(TODAY + 5).to_be_bytes(),
            &[0xff, sequence, 1, roots.len() as u8],
            &commands,
        ]
        .concat();
        signer.message(624, NOW).payload(&payload).sign()
    };
    let unpermitted = Draft::end_entity("other", &[36]).self_signed();
    let mut receiver = receiver_with(small(), &[&unpermitted, &pki.ca, &manager]);
    let message = pki.vehicle(0).message(131, NOW).sign();
    assert!(matches!(
        receiver.add_trust_list(&list(&manager, 2, &[&pki.root])),
        Err(ListError::Unverified(_))
    ));
    assert!(matches!(
        receiver.add_trust_list(&list(&unpermitted, 2, &[&pki.root])),
        Err(ListError::NotAuthorised { .. })
    ));
    assert_eq!(verdict(&mut receiver, &message), Verdict::UnknownIssuer);

    receiver.add_anchor(&manager.bytes).unwrap();
    receiver.add_trust_list(&list(&manager, 2, &[&pki.root])).unwrap();
    assert_eq!(
        [5, 6].map(|seconds| receiver.verify(at(NOW + seconds * SECOND, &message)).verdict()),
        [Verdict::Valid, Verdict::UnknownIssuer]
    );
    receiver.add_trust_list(&list(&manager, 3, &[])).unwrap();
    assert_eq!(receiver.add_trust_list(&list(&manager, 2, &[&pki.root])), Err(ListError::Older));
    assert_eq!(verdict(&mut receiver, &message), Verdict::UnknownIssuer);
}

#[test]
fn real_lists_load() {
    let Some(corpus) = wayseal_testkit::reference_data("real lists").map(|it| it.join("corpus"))
    else {
        return;
    };
    let (mut receiver, read) =
        (receiver(&Pki::default()), |name| std::fs::read(corpus.join(name)).unwrap());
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

#[test]
fn one_vehicle_among_a_hundred_thousand_is_revoked_for_its_weeks() {
    let pki = Pki::default();
    let craca = HashedId8(pki.root.id());
    let entries: Vec<_> =
        (0..100_000u128).map(|number| (11, [number, !number].map(u128::to_be_bytes))).collect();
    let vehicles = crl::Vehicles { authorities: [1, 2], i: 10, per_period: 20, entries: &entries };
    let payload = Header { craca, series: 1, issued: TODAY, next: TODAY + 5, is_delta: false }
        .by_linkage(0, &vehicles);
    let mut receiver = receiver(&pki);
    receiver.add_crl(&signer(&pki, 1).message(256, NOW).payload(&payload).sign()).unwrap();
    for (number, i, j, expected) in [
        (77_777u128, 11, 19, Verdict::Revoked),
        (77_777, 12, 0, Verdict::Valid),
        (100_000, 11, 0, Verdict::Valid),
    ] {
        let seed = |authority, value: u128| wayseal::linkage::LinkageSeed {
            authority,
            value: value.to_be_bytes(),
        };
        let value = wayseal::linkage::combine(
            [seed(1, number), seed(2, !number)].map(|seed| seed.advanced(i - 10).shares()(j)),
        );
        let mut draft = Draft::end_entity("unit", &[32]);
        (draft.fields.craca_id, draft.fields.crl_series) =
            (asn::HashedId3(craca.id3().into()), asn::CrlSeries(1));
        let (i_cert, linkage_value) = (asn::IValue(i), asn::LinkageValue(value.into()));
        draft.fields.id = asn::CertificateId::LinkageData(asn::LinkageData {
            i_cert,
            linkage_value,
            group_linkage_value: None,
        });
        assert_eq!(
            verdict(&mut receiver, &pki.ca.issue_implicit(draft).message(32, NOW).sign()),
            expected
        );
    }
}
