//! The payload, judged against the certificate.

use wayseal::payload::MessageType;
use wayseal::{HashedId8, Objection, Reason, Verdict, Warning};
use wayseal_testkit::asn::{BitmapSsp, ServiceSpecificPermissions};
use wayseal_testkit::payload::{Bsm, Cam, denm, frame, packet, spat};
use wayseal_testkit::{Credential, Draft, NOW, Pki, SECOND, permission, place};

use crate::regions::{circle, named};
use crate::{at, outcome, receiver, receiver_with, small};

fn holder(pki: &Pki, psid: u32, ssp: Option<&[u8]>) -> Credential {
    let ssp = ssp.map(|it| ServiceSpecificPermissions::BitmapSsp(BitmapSsp(it.to_vec().into())));
    pki.ca.issue(Draft::end_entity("unit", &[]).permitting(vec![permission(psid, ssp)]))
}

fn judged(psid: u32, ssp: Option<&[u8]>, payload: &[u8]) -> Result<(), Reason> {
    let pki = Pki::default();
    outcome(
        &mut receiver(&pki),
        &holder(&pki, psid, ssp).message(psid, NOW).payload(payload).sign(),
    )
}

#[test]
fn a_psid_carries_only_its_own_messages() {
    let bsm = Bsm::at(1, 42.0, -83.0).frame();
    let map = frame(18, &[0, 0]);
    let to_the_denm_port = packet(2002, &Cam::CAR.packet()[40..]);
    for (psid, payload, foreign) in [
        (32, spat(1), Some(MessageType::Spat)),
        (32, [spat(1), vec![0xff]].concat(), Some(MessageType::Spat)),
        (32, [&[0x80][..], &spat(1)[1..]].concat(), Some(MessageType::Spat)),
        (32, frame(22, &[0; 9]), Some(MessageType::Eva)),
        (32, Cam::CAR.packet(), Some(MessageType::Cam)),
        (131, bsm.clone(), Some(MessageType::Bsm)),
        (36, denm(1), Some(MessageType::Denm)),
        (36, to_the_denm_port, Some(MessageType::Denm)),
        (141, Cam::CAR.packet(), Some(MessageType::Cam)),
        (32, bsm.clone(), None),
        (130, map, None),
        (4242, bsm, None),
        (32, spat(1)[..8].to_vec(), None),
        (32, b"hello".to_vec(), None),
    ] {
        let expected = foreign.map_or(Ok(()), |kind| Err(Reason::ForeignMessage { kind, psid }));
        assert_eq!(judged(psid, None, &payload), expected, "{payload:02x?}");
    }
}

#[test]
fn content_needs_its_ssp_bit() {
    let ambulance = Cam { has_emergency_container: true, ..Cam::CAR }.packet();
    let by_role = Cam { role: Some(6), ..Cam::CAR }.packet();
    let taxi = Cam { role: Some(12), ..Cam::CAR }.packet();
    for (psid, ssp, payload, lacking) in [
        (36, None, Cam::CAR.packet(), None),
        (36, None, taxi, None),
        (36, Some(&[1, 0x02, 0][..]), ambulance.clone(), None),
        (36, Some(&[1, 0xfd, 0xff]), ambulance.clone(), Some("`emergency`")),
        (36, None, ambulance, Some("`emergency`")),
        (36, Some(&[1, 0, 0]), by_role, Some("`emergency`")),
        (37, Some(&[1, 0, 0, 0x20]), denm(94), None),
        (37, Some(&[1, 0, 0, 0x20]), denm(95), Some("`emergency vehicle approaching` (cause 95)")),
        (37, Some(&[1, 0xff, 0xff, 0xff]), denm(7), Some("`aquaplaning` (cause 7)")),
        (37, Some(&[2, 0, 0, 0, 0x40]), denm(7), None),
    ] {
        let ours = judged(psid, ssp, &payload).err().map(|it| (it.verdict(), it.to_string()));
        let text = |name| format!("the certificate's SSP lacks the bit for {name}");
        assert_eq!(ours, lacking.map(|name| (Verdict::NotPermitted, text(name))));
    }
}

#[test]
fn no_version_number_hides_a_special_container() {
    for (version, last_byte) in
        [0, 1, 3].into_iter().flat_map(|it| (0..=255).map(move |last| (it, last)))
    {
        let mut ambulance = Cam { has_emergency_container: true, ..Cam::CAR }.packet();
        ambulance[40] = version;
        *ambulance.last_mut().unwrap() |= last_byte & 0x3f;
        ambulance.push(last_byte);
        let contents = wayseal::payload::read(&ambulance).unwrap();
        assert!(contents.lacking_in(&[1, 0, 0]).is_some(), "{ambulance:02x?}");
    }
}

#[test]
fn the_senders_position_lies_in_every_region_of_its_chain() {
    let root = Draft::authority("root").within(named(840, None)).self_signed();
    let unit = |region| root.issue(Draft::end_entity("unit", &[32]).within(region));
    let [in_colorado, near_paris] = [named(840, Some(&[8])), circle(48.86, 2.35, 5000)].map(unit);
    for (sender, (latitude, longitude), outside) in [
        (&in_colorado, (39.74, -104.99), None),
        (&in_colorado, (41.05, -104.8), None),
        (&in_colorado, (42.85, -106.3), Some(&in_colorado)),
        (&near_paris, (48.96, 2.35), Some(&near_paris)),
        (&near_paris, (48.86, 2.35), Some(&root)),
    ] {
        let spdu = sender.message(32, NOW).payload(&Bsm::at(1, latitude, longitude).frame()).sign();
        let report = receiver_with(small(), &[&root]).verify(at(NOW, &spdu));
        let expected = outside.map(|it| Reason::SenderOutsideRegion { id: HashedId8(it.id()) });
        assert_eq!(report.verified().err(), expected);
        assert!(report.warnings().is_empty());
    }
}

#[test]
fn an_application_that_is_not_known_may_pass_on_the_position_of_another() {
    let pki = Pki::default();
    let relay = pki.ca.issue(Draft::end_entity("relay", &[4242]).within(named(840, None)));
    let spdu = relay.message(4242, NOW).payload(&Bsm::at(1, 48.86, 2.35).frame()).sign();
    let report = receiver(&pki).verify(at(NOW, &spdu));
    assert_eq!(report.verdict(), Verdict::Valid);
    assert!(report.warnings().contains(Warning::RegionUnchecked));
}

#[test]
fn an_area_holds_its_countries_and_an_event_is_no_sender() {
    let root = Draft::authority("root").self_signed();
    let unit = |code| root.issue(Draft::end_entity("unit", &[36]).within(named(code, None)));
    let verdict = |code| {
        let spdu = unit(code).message(36, NOW).payload(&Cam::CAR.packet()).sign();
        receiver_with(small(), &[&root]).verify(at(NOW, &spdu)).verdict()
    };
    assert_eq!(
        [276, 150, 154].map(verdict),
        [Verdict::Valid, Verdict::Valid, Verdict::OutsideRegion]
    );

    let in_france = root.issue(Draft::end_entity("unit", &[37]).within(named(250, None)));
    let about_munich = in_france.message(37, NOW).payload(&denm(0));
    let spdu = about_munich.clone().at(place(48.86, 2.35)).sign();
    assert_eq!(outcome(&mut receiver_with(small(), &[&root]), &spdu), Ok(()));
    let spdu = about_munich.sign();
    let report = receiver_with(small(), &[&root]).verify(at(NOW, &spdu));
    assert!(report.warnings().contains(Warning::RegionUnchecked));
}

#[test]
fn a_refused_payload_is_not_remembered_as_accepted() {
    let pki = Pki::default();
    let spdu = pki.vehicle(0).message(32, NOW).payload(&spat(1)).sign();
    let mut receiver = receiver(&pki);
    for _ in 0..2 {
        let objections: Vec<_> = receiver.verify(at(NOW, &spdu)).objections().iter().collect();
        assert_eq!(objections, [Objection::ForeignMessage]);
    }
}

#[test]
fn every_objection_is_raised_whatever_the_verdict() {
    let pki = Pki::default();
    let elsewhere = Draft::authority("elsewhere").self_signed();
    let stranger = elsewhere.issue(Draft::end_entity("unit", &[32]).within(named(840, None)));
    let in_paris = Bsm::at(1, 48.86, 2.35).frame();
    let spdu = stranger.message(131, SECOND).payload(&in_paris).at(place(48.86, 2.35)).sign();
    let mut receiver = receiver(&pki);
    let report = receiver.verify(at(NOW, &spdu));
    assert_eq!(report.verdict(), Verdict::UnknownIssuer);
    assert_eq!(report.claims().unwrap().issuer, Some(HashedId8(elsewhere.id())));
    use Objection::*;
    assert_eq!(
        report.objections().iter().collect::<Vec<_>>(),
        [
            OutsideValidity,
            PsidNotPermitted,
            ForeignMessage,
            HeaderOutsideRegion,
            SenderOutsideRegion,
            Stale
        ]
    );

    let accepted = pki.vehicle(0).message(32, NOW).sign();
    assert_eq!(outcome(&mut receiver, &accepted), Ok(()));
    let late_copy = receiver.verify(at(NOW + 60 * SECOND, &accepted));
    assert_eq!(late_copy.objections().iter().collect::<Vec<_>>(), [Stale, Replay]);
}
