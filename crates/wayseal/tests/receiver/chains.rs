use wayseal::CertificateFault::*;
use wayseal::wire::Certificate;
use wayseal::{HashedId8, Reason, SignatureStatus, Verdict};
use wayseal_testkit::asn::{
    self, BitmapSsp, BitmapSspRange, Duration, ServiceSpecificPermissions, SspRange,
};
use wayseal_testkit::{
    Credential, Curve, Draft, NOW, Pki, RForm, encode, end_entity_type, group, permission,
};

use crate::{at, fault_of, outcome, receiver, receiver_with, small, verdict};

fn unit(psids: &[u32]) -> Draft {
    Draft::end_entity("unit", psids)
}

#[test]
fn the_same_bytes_verify_once_the_issuer_is_added() {
    let pki = Pki::default();
    for (sender, signature) in [
        (pki.vehicle(0), SignatureStatus::Unchecked),
        (pki.ca.issue(unit(&[32])), SignatureStatus::Valid),
    ] {
        let mut receiver = receiver_with(small(), &[&pki.root]);
        let message = sender.message(32, NOW).sign();
        let report = receiver.verify(at(NOW, &message));
        assert_eq!(
            report.verified().err(),
            Some(Reason::UnknownIssuer { id: HashedId8(pki.ca.id()) })
        );
        assert_eq!(report.signature(), signature);
        receiver.add_certificate(&pki.ca.bytes).unwrap();
        assert_eq!(outcome(&mut receiver, &message), Ok(()));
    }
}

#[test]
fn intermediates_are_not_trusted_for_being_known() {
    let pki = Pki::default();
    let other = Draft::authority("other").self_signed();
    let mut receiver = receiver_with(small(), &[&other, &pki.ca]);
    let message = pki.vehicle(0).message(32, NOW).sign();
    let root = HashedId8(pki.root.id());
    assert_eq!(receiver.verify(at(NOW, &message)).signature(), SignatureStatus::Valid);
    assert_eq!(outcome(&mut receiver, &message), Err(Reason::UnknownIssuer { id: root }));
    receiver.add_certificate(&pki.root.bytes).unwrap();
    assert_eq!(outcome(&mut receiver, &message), Err(Reason::UntrustedRoot { id: root }));
    receiver.add_anchor(&pki.root.bytes).unwrap();
    assert_eq!(outcome(&mut receiver, &message), Ok(()));
}

#[test]
fn any_certificate_can_be_an_anchor() {
    let pki = Pki::default();
    assert_eq!(fault_of(&[&pki.ca, &pki.vehicle(0)], 32), None);
    let sender = pki.ca.issue(unit(&[32]));
    assert_eq!(
        outcome(
            &mut receiver_with(small(), &[&sender]),
            &sender.message(32, NOW).by_digest().sign()
        ),
        Ok(())
    );
}

#[test]
fn a_new_anchor_undoes_a_cached_rejection() {
    let root = Draft::authority("root").issuing(vec![group(None, 3, 0)]).self_signed();
    let ca = root.issue(Draft::authority("ca"));
    let mut receiver = receiver_with(small(), &[&root, &ca]);
    let message = ca.issue(unit(&[32])).message(32, NOW).sign();
    assert_eq!(verdict(&mut receiver, &message), Verdict::BadCertificate);
    receiver.add_anchor(&ca.bytes).unwrap();
    assert_eq!(outcome(&mut receiver, &message), Ok(()));
}

#[test]
fn a_forged_certificate_is_never_cached_as_good() {
    let pki = Pki::default();
    let forged_ca = pki.root.impostor().issue(Draft::authority("forged"));
    let mut receiver = receiver_with(small(), &[&pki.root, &pki.ca, &forged_ca]);
    for (sender, expected) in [
        (pki.ca.impostor().issue(unit(&[32])), Verdict::BadCertificate),
        (pki.ca.impostor().issue_implicit(unit(&[32])), Verdict::BadSignature),
        (forged_ca.issue(unit(&[32])), Verdict::BadCertificate),
        (forged_ca.issue_implicit(unit(&[32])), Verdict::BadCertificate),
    ] {
        // Enough messages for the sender to earn a table.
        for tick in 0..8 {
            assert_eq!(verdict(&mut receiver, &sender.message(32, NOW + tick).sign()), expected);
            assert_eq!(
                verdict(&mut receiver, &sender.message(32, NOW + tick).by_digest().sign()),
                expected
            );
        }
    }
}

/// With one hash for certificates and messages, V = −G/r makes (U, r) a signature without a key.
#[test]
fn the_forgery_that_needs_equal_hashes_fails() {
    let pki = Pki::default();
    let r = pki.ca.key.x_coordinate();
    let value = pki.ca.key.with_secret(&r).inverted().negated().point_256(RForm::Compressed);
    let forged = changed(&pki.vehicle(0), |it| {
        it.to_be_signed.verify_key_indicator =
            asn::VerificationKeyIndicator::ReconstructionValue(value)
    });
    let mut message =
        forged.message(32, NOW).payload(&encode(&forged.certificate.to_be_signed)).sign();
    let signature = [encode(&pki.ca.key.point_256(RForm::Compressed)), r].concat();
    message.splice(message.len() - signature.len().., signature);
    assert_eq!(outcome(&mut receiver(&pki), &message), Err(Reason::BadSignature));
}

/// An authority that picks U = −h·V to make a key the identity changes h by doing so.
#[test]
fn an_authority_cannot_choose_the_identity_for_a_key() {
    let draft = || Draft::end_entity("unit", &[32]);
    let first_try = Draft::authority("root").self_signed();
    let fields = first_try.issue_implicit(draft()).certificate.to_be_signed;
    let hash = Curve::NistP256.signed_digest(&encode(&fields), &first_try.bytes);
    let root =
        Draft { key: draft().key.times(&hash).negated(), ..Draft::authority("root") }.self_signed();
    // Under the identity, R = G with s = e verifies.
    let sender = root.issue_implicit(draft());
    let mut digest = Vec::new();
    let mut message = sender.message(32, NOW).sign_digest(|data| {
        digest = Curve::NistP256.signed_digest(data, &sender.bytes);
        digest.clone()
    });
    let one = root.key.times(&root.key.inverted().secret);
    let signature = [encode(&one.point_256(RForm::Compressed)), digest].concat();
    message.splice(message.len() - signature.len().., signature);
    assert_eq!(outcome(&mut receiver_with(small(), &[&root]), &message), Err(Reason::BadSignature));
}

#[test]
fn authorities_attached_to_a_message_are_learned_and_judged() {
    let pki = Pki::default();
    let mut receiver = receiver_with(small(), &[&pki.root]);
    let forged_ca = pki.root.impostor().issue(Draft::authority("forged"));
    let forged = forged_ca.issue(unit(&[32]));
    let vehicle = pki.vehicle(0);
    assert_eq!(
        verdict(&mut receiver, &forged.message(32, NOW).with_chain(&[&forged, &forged_ca]).sign()),
        Verdict::BadCertificate
    );
    assert_eq!(
        outcome(&mut receiver, &vehicle.message(32, NOW).with_chain(&[&vehicle, &pki.ca]).sign()),
        Ok(())
    );
    assert_eq!(outcome(&mut receiver, &pki.vehicle(1).message(32, NOW).sign()), Ok(()));
}

#[test]
fn chains_have_at_most_eight_certificates() {
    let mut chain = vec![Draft::authority("root").self_signed()];
    for depth in 1..12 {
        let sender = chain[depth - 1].issue_implicit(unit(&[32]));
        let mut receiver = receiver_with(small(), &chain.iter().collect::<Vec<_>>());
        let expected = if depth < 8 { Ok(()) } else { Err(Reason::ChainTooLong) };
        assert_eq!(outcome(&mut receiver, &sender.message(32, NOW).sign()), expected);
        let next = Draft::authority(&format!("level {depth}"));
        chain.push(if depth % 2 == 0 {
            chain[depth - 1].issue(next)
        } else {
            chain[depth - 1].issue_implicit(next)
        });
    }
}

#[test]
fn a_child_may_not_outlast_its_issuer_by_a_second() {
    let root = Draft::authority("root").valid(-100, Duration::Seconds(200)).self_signed();
    let fault = |start, seconds| {
        fault_of(&[&root, &root.issue(unit(&[32]).valid(start, Duration::Seconds(seconds)))], 32)
    };
    assert_eq!(fault(-100, 200), None);
    assert!(matches!(fault(-100, 201), Some(ExceedsValidity { .. })));
    assert!(matches!(fault(-101, 200), Some(ExceedsValidity { .. })));
}

#[test]
fn an_end_entity_may_not_issue() {
    let pki = Pki::default();
    let holder = pki.ca.issue(Draft::end_entity("holder", &[32]));
    assert_eq!(
        fault_of(&[&pki.root, &pki.ca, &holder, &holder.issue(unit(&[32]))], 32),
        Some(IssuerMayNotIssue)
    );
}

fn opaque(bytes: &[u8]) -> Option<ServiceSpecificPermissions> {
    Some(ServiceSpecificPermissions::Opaque(bytes.to_vec().into()))
}

fn bitmap(bytes: &[u8]) -> Option<ServiceSpecificPermissions> {
    Some(ServiceSpecificPermissions::BitmapSsp(BitmapSsp(bytes.to_vec().into())))
}

fn opaque_range(values: &[&[u8]]) -> Option<SspRange> {
    Some(SspRange::Opaque(values.iter().map(|value| value.to_vec().into()).collect()))
}

fn bitmap_range(value: &[u8], mask: &[u8]) -> Option<SspRange> {
    Some(SspRange::BitmapSspRange(BitmapSspRange {
        ssp_value: value.to_vec().into(),
        ssp_bitmask: mask.to_vec().into(),
    }))
}

fn granting(name: &str, range: Option<SspRange>) -> Draft {
    Draft::authority(name).issuing(vec![group(Some(vec![(36, range)]), 1, -1)])
}

#[test]
fn a_listed_entry_takes_priority_over_all() {
    let narrow = group(Some(vec![(36, opaque_range(&[&[1]]))]), 1, -1);
    let root = Draft::authority("root").issuing(vec![group(None, 1, -1), narrow]).self_signed();
    // The CA between them leaves the narrow entry out, which must not widen it.
    let ca = root.issue(Draft::authority("ca"));
    for chain in [vec![&root], vec![&root, &ca]] {
        let fault = |psid, ssp| {
            let sender = chain[chain.len() - 1]
                .issue(unit(&[]).permitting(vec![permission(psid, opaque(&[ssp]))]));
            fault_of(&[&chain[..], &[&sender]].concat(), psid)
        };
        assert_eq!([fault(36, 1), fault(37, 2)], [None, None]);
        assert!(matches!(fault(36, 2), Some(SspNotGranted { psid: 36, .. })));
    }
}

#[test]
fn an_ssp_must_lie_in_the_issuers_range() {
    let masked = || bitmap_range(&[1, 0x80], &[0xff, 0xc0]);
    for (range, ssp, allowed) in [
        (None, opaque(&[9]), true),
        (None, None, true),
        (Some(SspRange::All(())), bitmap(&[9]), true),
        (opaque_range(&[&[1], &[2]]), opaque(&[2]), true),
        (opaque_range(&[&[1], &[2]]), opaque(&[3]), false),
        (opaque_range(&[&[1]]), bitmap(&[1]), false),
        (opaque_range(&[&[1]]), None, false),
        (opaque_range(&[&[1], &[]]), None, true),
        (masked(), bitmap(&[1, 0xbf]), true),
        (masked(), bitmap(&[1, 0xc0]), false),
        (masked(), bitmap(&[1]), false),
        (masked(), opaque(&[1, 0x80]), false),
        (masked(), None, false),
    ] {
        let root = granting("root", range.clone()).self_signed();
        let fault = fault_of(
            &[&root, &root.issue(unit(&[]).permitting(vec![permission(36, ssp.clone())]))],
            36,
        );
        assert_eq!(
            fault,
            (!allowed).then(|| SspNotGranted { psid: 36, authority: HashedId8(root.id()) }),
            "{range:?} {ssp:?}"
        );
    }
}

#[test]
fn a_child_range_must_lie_in_the_issuers() {
    let masked = || bitmap_range(&[0x80], &[0xc0]);
    let judge = |root: &Credential, child| {
        let child = root.issue(child);
        receiver_with(small(), &[root, &child]).check_chain(HashedId8(child.id())).is_ok()
    };
    for (outer, inner, allowed) in [
        (None, masked(), true),
        (masked(), None, false),
        (masked(), bitmap_range(&[0xa0], &[0xe0]), true),
        (masked(), bitmap_range(&[0x80], &[0x80]), false),
        (masked(), bitmap_range(&[0xc0], &[0xc0]), false),
        (opaque_range(&[&[1], &[2]]), opaque_range(&[&[2]]), true),
        (opaque_range(&[&[1]]), opaque_range(&[&[1], &[2]]), false),
    ] {
        assert_eq!(
            judge(&granting("root", outer.clone()).self_signed(), granting("ca", inner.clone())),
            allowed,
            "{outer:?} {inner:?}"
        );
    }
    assert!(!judge(&granting("root", None).self_signed(), Draft::authority("a CA for all PSIDs")));
}

#[test]
fn every_psid_is_covered_however_long_the_lists() {
    let psids: Vec<u32> = (1000..1200).collect();
    let root = Draft::authority("root")
        .issuing(vec![group(Some(psids.iter().map(|&psid| (psid, None)).collect()), 1, 0)])
        .self_signed();
    assert_eq!(fault_of(&[&root, &root.issue(unit(&psids))], 1199), None);
    let greedy = root.issue(unit(&[&psids[..], &[7]].concat()));
    assert!(matches!(fault_of(&[&root, &greedy], 1199), Some(PsidNotGranted { psid: 7, .. })));
}

#[test]
fn chain_lengths_and_end_entity_types_hold_for_each_psid() {
    let enrolment_only = asn::PsidGroupPermissions {
        ee_type: end_entity_type(0x40),
        ..group(Some(vec![(38, None)]), 1, -1)
    };
    let groups = vec![group(None, 2, 1), group(Some(vec![(35, None)]), 1, 0), enrolment_only];
    let mut chain = vec![Draft::authority("root").issuing(groups).self_signed()];
    for depth in 1..5 {
        for (psid, allowed) in [(32, depth == 2 || depth == 3), (35, depth == 1), (38, false)] {
            let sender = chain[depth - 1].issue(unit(&[psid]));
            let fault = fault_of(&chain.iter().chain([&sender]).collect::<Vec<_>>(), psid);
            let authority = HashedId8(chain[0].id());
            assert_eq!(
                fault,
                (!allowed).then_some(WrongDepth { psid, authority, depth: depth as u8 })
            );
        }
        chain.push(chain[depth - 1].issue(Draft::authority(&format!("level {depth}"))));
    }
}

fn changed(credential: &Credential, change: impl FnOnce(&mut asn::CertificateBase)) -> Credential {
    let mut certificate = credential.certificate.clone();
    change(&mut certificate);
    Credential::new(certificate, credential.key.clone())
}

#[test]
fn forms_and_keys_that_no_certificate_may_have() {
    let pki = Pki::default();
    let fault = |sender: &Credential| fault_of(&[&pki.root, &pki.ca, sender], 32);
    let explicit = pki.ca.issue(unit(&[32]));
    assert_eq!(fault(&changed(&explicit, |it| it.signature = None)), Some(WrongForm));
    assert_eq!(
        fault(&changed(&explicit, |it| it.r#type = asn::CertificateType::Implicit)),
        Some(WrongForm)
    );
    assert_eq!(
        fault(&changed(&pki.vehicle(0), |it| it.signature = explicit.certificate.signature.clone())),
        Some(WrongForm)
    );
    let wrong_hash = asn::IssuerIdentifier::Sha384AndDigest(asn::HashedId8(pki.ca.id().into()));
    assert_eq!(fault(&changed(&explicit, |it| it.issuer = wrong_hash)), Some(WrongAlgorithm));

    let mut x_without_y = [0; 32];
    x_without_y[31] = 1;
    use asn::EccP256CurvePoint::CompressedY0;
    for point in [
        explicit.key.point_256(RForm::XOnly),
        CompressedY0(x_without_y.into()),
        CompressedY0([0xff; 32].into()),
    ] {
        let mut draft = unit(&[32]);
        draft.fields.verify_key_indicator = asn::VerificationKeyIndicator::VerificationKey(
            asn::PublicVerificationKey::EcdsaNistP256(point.clone()),
        );
        assert_eq!(fault(&pki.ca.issue(draft)), Some(InvalidKey));
        let value = asn::VerificationKeyIndicator::ReconstructionValue(point);
        assert_eq!(
            fault(&changed(&pki.vehicle(0), |it| it.to_be_signed.verify_key_indicator = value)),
            Some(InvalidKey)
        );
    }
}

#[test]
fn the_form_of_its_points_does_not_change_a_certificate() {
    for curve in [Curve::NistP256, Curve::BrainpoolP256, Curve::BrainpoolP384, Curve::NistP384] {
        let root = Draft::authority("root").on(curve).self_signed();
        let mut draft = unit(&[32]).on(curve);
        let encryption_key = |form| asn::PublicEncryptionKey {
            supported_symm_alg: asn::SymmAlgorithm::Aes128Ccm,
            public_key: asn::BasePublicEncryptionKey::EciesNistP256(unit(&[]).key.point_256(form)),
        };
        draft.fields.encryption_key = Some(encryption_key(RForm::Compressed));
        let sender = root.issue(draft);
        let digest = curve.signed_digest(&encode(&sender.certificate.to_be_signed), &root.bytes);
        for form in [RForm::Compressed, RForm::Uncompressed] {
            let variant = changed(&sender, |it| {
                it.to_be_signed.verify_key_indicator = sender.key.public(form);
                it.to_be_signed.encryption_key = Some(encryption_key(form));
                it.signature = Some(root.key.sign(&digest, form, false));
            });
            assert_ne!(variant.bytes, sender.bytes);
            assert_eq!(Certificate::parse(&variant.bytes).unwrap().id(), HashedId8(sender.id()));
            let message = sender.message(32, NOW).with_chain(&[&variant]).sign();
            assert_eq!(outcome(&mut receiver_with(small(), &[&root]), &message), Ok(()));
        }
    }
}

#[test]
fn a_copy_with_a_false_y_cannot_poison_the_real_certificate() {
    let pki = Pki::default();
    let sender = pki.ca.issue(unit(&[32]));
    let mut spoiled = changed(&sender, |it| {
        it.to_be_signed.verify_key_indicator = sender.key.public(RForm::Uncompressed)
    });
    let inside_y = spoiled.bytes.len() - 66 - 5;
    spoiled.bytes[inside_y] ^= 1;
    let mut receiver = receiver(&pki);
    assert_eq!(
        verdict(&mut receiver, &sender.message(32, NOW).with_chain(&[&spoiled]).sign()),
        Verdict::BadCertificate
    );
    assert_eq!(outcome(&mut receiver, &sender.message(32, NOW).sign()), Ok(()));
}
