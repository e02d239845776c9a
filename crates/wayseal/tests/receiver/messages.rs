use std::time::Duration;

use wayseal::wire::{Payload, Ssp};
use wayseal::{HashedId8, Message, Policy, Reason, SignatureStatus, Verdict, Warning};
use wayseal_testkit::{Curve, Draft, NOW, Pki, RForm, SECOND, asn, encode, permission, place};

use crate::{at, outcome, receiver, receiver_with, small, verdict};

const CURVES: [Curve; 4] =
    [Curve::NistP256, Curve::BrainpoolP256, Curve::BrainpoolP384, Curve::NistP384];

#[test]
fn every_pair_of_curves_and_form_of_r_verifies() {
    for issuer_curve in CURVES {
        let root = Draft::authority("root").on(issuer_curve).self_signed();
        let mut receiver = receiver_with(small(), &[&root]);
        let mut senders =
            CURVES.map(|curve| root.issue(Draft::end_entity("unit", &[36]).on(curve))).to_vec();
        senders.extend(
            (!issuer_curve.is_384()).then(|| root.issue_implicit(Draft::end_entity("unit", &[36]))),
        );
        for sender in &senders {
            for (tick, form) in
                (0..).zip([RForm::XOnly, RForm::Compressed, RForm::Uncompressed, RForm::WrongY])
            {
                let message = || sender.message(36, NOW + tick).r(form);
                assert_eq!(
                    outcome(&mut receiver, &message().sign_badly()),
                    Err(Reason::BadSignature)
                );
                assert_eq!(
                    outcome(&mut receiver, &message().sign()),
                    Ok(()),
                    "{issuer_curve:?} {form:?}"
                );
            }
        }
    }
}

#[test]
fn a_signature_must_cover_the_certificate() {
    let pki = Pki::default();
    let message = pki.vehicle(0).message(32, NOW).sign_digest(|data| Curve::NistP256.hash(data));
    let report = receiver(&pki).verify(at(NOW, &message));
    assert_eq!(
        (report.verdict(), report.signature()),
        (Verdict::BadSignature, SignatureStatus::Invalid)
    );
}

#[test]
fn a_signature_on_another_curve_fails() {
    let pki = Pki::default();
    let mut message = pki.vehicle(0).message(32, NOW).sign();
    let curve_tag = message.len() - 66;
    message[curve_tag] = 0x81;
    assert!(matches!(outcome(&mut receiver(&pki), &message), Err(Reason::WrongCurve { .. })));
    message[2] = 1;
    assert_eq!(verdict(&mut receiver(&pki), &message), Verdict::Malformed);
}

#[test]
fn only_a_verified_message_hands_out_payload_and_ssp() {
    let pki = Pki::default();
    let opaque =
        |bytes: &[u8]| Some(asn::ServiceSpecificPermissions::Opaque(bytes.to_vec().into()));
    let permissions = vec![
        permission(1, None),
        permission(2, opaque(&[])),
        permission(3, opaque(&[7])),
        permission(4, opaque(&[0; 256])),
    ];
    let sender = pki.ca.issue(Draft::end_entity("unit", &[]).permitting(permissions));
    let mut receiver = receiver(&pki);
    for (psid, ssp) in [(1, None), (2, Some(Ssp::Opaque(&[]))), (3, Some(Ssp::Opaque(&[7])))] {
        // The payload looks like the start of a signed SPDU.
        let message = sender.message(psid, NOW).payload(&[3, 0x81, 0]).sign();
        let report = receiver.verify(at(NOW, &message));
        let verified = report.verified().unwrap();
        assert_eq!(
            (verified.psid(), verified.ssp(), verified.payload()),
            (psid, ssp, Payload::Data(&[3, 0x81, 0]))
        );
    }
    assert_eq!(verdict(&mut receiver, &sender.message(4, NOW).sign()), Verdict::Unsupported);
    assert_eq!(
        outcome(&mut receiver, &sender.message(5, NOW).sign()),
        Err(Reason::NotPermitted { psid: 5 })
    );
}

#[test]
fn signers_that_name_no_known_key() {
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let mut receiver = receiver(&pki);
    let by_digest = vehicle.message(32, NOW).by_digest().sign();
    assert_eq!(
        outcome(&mut receiver, &by_digest),
        Err(Reason::UnknownSigner { id: HashedId8(vehicle.id()) })
    );
    let by_self = vehicle
        .message(32, NOW)
        .with(|it| it.signer = asn::SignerIdentifier::SelfSigned(()))
        .sign();
    assert_eq!(verdict(&mut receiver, &by_self), Verdict::UnknownSigner);
    // Even a message that fails makes its certificate known.
    assert_eq!(
        verdict(&mut receiver, &vehicle.message(32, NOW).sign_badly()),
        Verdict::BadSignature
    );
    assert_eq!(outcome(&mut receiver, &by_digest), Ok(()));
}

#[test]
fn freshness_windows_end_to_the_microsecond() {
    let pki = Pki::default();
    let sender = pki.ca.issue(Draft::end_entity("unit", &[32, 36, 37, 130, 137, 131]));
    let windows = [
        (32, 30_000, 30_000),
        (36, 2_000, 220),
        (37, 600_000, 220),
        (130, 30_000, 30_000),
        (137, 30_000, 30_000),
        (131, 600_000, 30_000),
    ];
    for (psid, past_ms, future_ms) in windows {
        let judge = |time| outcome(&mut receiver(&pki), &sender.message(psid, time).sign());
        let past = Duration::from_millis(past_ms);
        let future = Duration::from_millis(future_ms);
        let tick = Duration::from_micros(1);
        assert_eq!(judge(NOW - past_ms * 1000), Ok(()));
        assert_eq!(
            judge(NOW - past_ms * 1000 - 1),
            Err(Reason::Stale { age: past + tick, limit: past })
        );
        assert_eq!(judge(NOW + future_ms * 1000), Ok(()));
        assert_eq!(
            judge(NOW + future_ms * 1000 + 1),
            Err(Reason::Future { ahead: future + tick, limit: future })
        );
    }
}

#[test]
fn an_expiry_time_extends_only_the_rule_for_others() {
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let judge = |psid, expiry| {
        let message = vehicle
            .message(psid, NOW - 3600 * SECOND)
            .with(|it| it.header.expiry_time = Some(asn::Time64(expiry)));
        outcome(&mut receiver(&pki), &message.sign())
    };
    assert_eq!(judge(131, NOW), Ok(()));
    assert_eq!(judge(131, NOW - 1), Err(Reason::Expired { ago: Duration::from_micros(1) }));
    assert!(matches!(judge(32, NOW), Err(Reason::Stale { .. })));
}

#[test]
fn validity_is_judged_by_the_generation_time_or_else_the_clock() {
    let pki = Pki::default();
    let sender =
        pki.ca.issue(Draft::end_entity("unit", &[32]).valid(0, asn::Duration::Seconds(10)));
    for (time, expected) in [
        (NOW - 1, Verdict::OutsideValidity),
        (NOW, Verdict::Valid),
        (NOW + 10 * SECOND - 1, Verdict::Valid),
        (NOW + 10 * SECOND, Verdict::OutsideValidity),
    ] {
        assert_eq!(verdict(&mut receiver(&pki), &sender.message(32, time).sign()), expected);
        let timeless = sender.message(32, 0).with(|it| it.header.generation_time = None).sign();
        assert_eq!(receiver(&pki).verify(at(time, &timeless)).verdict(), expected);
    }
}

#[test]
fn a_replay_is_caught_in_every_disguise() {
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let mut receiver = receiver(&pki);
    let message = || vehicle.message(32, NOW);
    assert_eq!(verdict(&mut receiver, &message().sign_badly()), Verdict::BadSignature);
    assert_eq!(verdict(&mut receiver, &message().sign()), Verdict::Valid);
    for disguise in [
        message(),
        message().by_digest(),
        message().r(RForm::XOnly),
        message().with(|it| it.negated = true),
    ] {
        assert_eq!(verdict(&mut receiver, &disguise.sign()), Verdict::Replay);
    }
    assert_eq!(verdict(&mut receiver, &message().payload(b"other").sign()), Verdict::Valid);
    assert_eq!(verdict(&mut receiver, &pki.vehicle(1).message(32, NOW).sign()), Verdict::Valid);

    let bytes = message().sign();
    let mut on_other_radio = at(NOW, &bytes);
    on_other_radio.channel = 1;
    assert_eq!(
        [(); 2].map(|()| receiver.verify(on_other_radio).verdict()),
        [Verdict::Valid, Verdict::Replay]
    );
}

#[test]
fn each_warning_leaves_the_verdict_alone_until_the_policy_is_strict() {
    let pki = Pki::default();
    let sender = pki.ca.issue(Draft::end_entity("unit", &[32, 36, 37, 131]));
    let here = place(48.0, 11.0);
    let hello = sender.message(131, NOW).r(RForm::XOnly).sign();
    let nested = rasn::coer::decode::<asn::Ieee1609Dot2Data>(&hello).unwrap().content;
    let plain = sender.message(32, NOW).sign();
    let mut mislabelled = at(NOW, &plain);
    mislabelled.wsmp_psid = Some(130);
    let signed = [
        (Warning::ProfileNeedsLocation, sender.message(37, NOW).sign()),
        (
            Warning::ProfileNeedsCertificate,
            sender.message(37, NOW).at(here.clone()).by_digest().sign(),
        ),
        (Warning::ProfileForbidsField, sender.message(36, NOW).at(here.clone()).sign()),
        (Warning::ProfileForbidsField, sender.message(32, NOW).at(here).sign()),
        (Warning::PayloadUnchecked, sender.message(32, NOW).with(|it| it.content = nested).sign()),
        (
            Warning::NoGenerationTime,
            sender.message(32, NOW).with(|it| it.header.generation_time = None).sign(),
        ),
        (Warning::Repeat, hello.clone()),
    ];
    assert_eq!(
        receiver(&pki).verify(mislabelled).verified().err(),
        Some(Reason::PsidMismatch { header: 130, signed: 32 })
    );
    let others = [(Warning::NoClock, Message::new(&plain, None))];
    for (warning, message) in
        signed.iter().map(|(warning, bytes)| (*warning, at(NOW, bytes))).chain(others)
    {
        for strict in [false, true] {
            let mut receiver = receiver(&pki);
            let mut policy = Policy::default();
            policy.strict = strict;
            receiver.set_policy(policy);
            assert_eq!(outcome(&mut receiver, &hello), Ok(()));
            let report = receiver.verify(message);
            assert_eq!(report.warnings().iter().collect::<Vec<_>>(), [warning]);
            assert_eq!(report.verified().err(), strict.then_some(Reason::Strict(warning)));
        }
    }
}

#[test]
fn nothing_to_verify() {
    let mut receiver = receiver(&Pki::default());
    let ciphertext = asn::One28BitCcmCiphertext {
        nonce: [0; 12].into(),
        ccm_ciphertext: asn::Opaque(vec![0; 16].into()),
    };
    let content = asn::Ieee1609Dot2Content::EncryptedData(asn::EncryptedData {
        recipients: asn::SequenceOfRecipientInfo(vec![]),
        ciphertext: asn::SymmetricCiphertext::Aes128ccm(ciphertext),
    });
    assert_eq!(
        verdict(&mut receiver, &encode(&asn::Ieee1609Dot2Data { protocol_version: 3, content })),
        Verdict::Encrypted
    );
    assert_eq!(verdict(&mut receiver, &[3, 0x80, 1, 0xaa]), Verdict::Unsigned);
    assert_eq!(verdict(&mut receiver, &[4, 0x80, 1, 0xaa]), Verdict::Unsupported);
    assert_eq!(verdict(&mut receiver, &[]), Verdict::Malformed);
}

#[test]
fn no_changed_bit_passes_except_the_unsigned_form_of_r() {
    let pki = Pki::default();
    for sender in [pki.vehicle(0), pki.ca.issue(Draft::end_entity("unit", &[32]))] {
        let message = sender.message(32, NOW).sign();
        let r_forms = [message.len() - 65, message.len() - 66 - 65];
        let mut receiver = receiver(&pki);
        assert_eq!(outcome(&mut receiver, &message), Ok(()));
        for bit in 0..message.len() * 8 {
            let mut changed = message.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            let verdict = verdict(&mut receiver, &changed);
            assert!(
                verdict < Verdict::Stale
                    || (verdict == Verdict::Replay && r_forms.contains(&(bit / 8))),
                "bit {bit}: {verdict}"
            );
        }
    }
}
