use wayseal_pairing::ibe::bf;
use wayseal_pairing::plate::{Authority, Plate, VehicleKey};
use wayseal_pairing::{Bls12381, Curve, Decode, Encode, EpochLength, Error, ReplayCache, Result};

use crate::{NOW, SECOND, by_curve, flipped, rng};

on_both_curves!(warnings, a_forwarded_warning_is_refused, times_and_epochs, channels);

fn plate(text: &str) -> Plate {
    text.parse().unwrap()
}

fn authority<C: Curve>() -> Authority<C> {
    Authority::generate(EpochLength::WEEK, &mut rng())
}

fn vehicles<C: Curve>(epochs: u32) -> [VehicleKey<C>; 3] {
    ["DE:B-AB 12", "DE:M-XY 99", "DE:MX-Y 99"]
        .map(|it| authority().issue(&plate(it), NOW, epochs).unwrap())
}

fn receive<C: Curve>(key: &VehicleKey<C>, warning: &[u8], now: u64) -> Result<Vec<u8>> {
    key.receive(warning, now, &mut ReplayCache::new(8)).map(|it| it.payload)
}

#[test]
fn plates_match_however_they_are_written() {
    for same in
        ["de:b ab-12", " DE : B \u{2013} AB\u{a0}12\r\n", "\u{feff}De:b.ab_12", "DE:-B--AB:12-"]
    {
        assert_eq!(plate(same).to_string(), "DE:B-AB-12");
    }
    assert_eq!(plate("DE:tu\u{308}-a 1"), plate("DE:T\u{dc} A 1"));
    for other in ["DE:BA-B 12", "DE:BAB12", "AT:B-AB 12", "DE-B:AB 12"] {
        assert_ne!(plate(other), plate("DE:B-AB 12"));
    }
    let error = |bad: &str| bad.parse::<Plate>().err();
    let form = "a plate is a jurisdiction, a colon and a number, such as DE:B-AB 12";
    for bad in ["B-AB 12", "DE:", ":X", "DE:--"] {
        assert_eq!(error(bad), Some(Error::Invalid(form)), "{bad}");
    }
    assert_eq!(error("DE:<b>"), Some(Error::PlateCharacter('<')));
    assert_eq!(error("DE:\u{1b}[0m"), Some(Error::PlateCharacter('\u{1b}')));
    let too_long = Error::TooLong { what: "a plate", len: 240, limit: 239 };
    assert_eq!(error(&format!("DE:{}", "X".repeat(238))), Some(too_long));
    let longest =
        authority::<Bls12381>().issue(&plate(&format!("DE:{}", "X".repeat(237))), NOW, 1).unwrap();
    assert!(receive(&longest, &longest.send(None, b"", NOW, &mut rng()).unwrap(), NOW).is_ok());
}

fn warnings<C: Curve>() {
    let [a, b, near] = vehicles::<C>(1);
    let rng = &mut rng();
    let addressed = a.send(Some(&plate("de:m xy 99")), b"ice", NOW, rng).unwrap();
    let broadcast = a.send(None, b"ice", NOW, rng).unwrap();
    let repeating =
        |payload| a.send(Some(b.plate()), payload, NOW, &mut crate::rng()).unwrap()[..33].to_vec();
    assert_ne!(repeating(b"one"), repeating(b"two"));
    let identity_len = 16 + "DEB-AB-12".len();
    assert_eq!(
        [addressed.len(), broadcast.len()].map(|len| len - identity_len - 3),
        by_curve::<C, _>([202, 106], [154, 74])
    );
    assert_eq!(receive(&near, &addressed, NOW), Err(Error::Undecryptable));
    assert_eq!(receive(&near, &broadcast, NOW).unwrap(), b"ice");

    let seen = &mut ReplayCache::new(8);
    for (bytes, is_broadcast) in [(&addressed, false), (&broadcast, true)] {
        for at in (0..bytes.len()).step_by(13).chain([bytes.len() - 1]) {
            assert!(
                b.receive(&flipped(bytes, at), NOW, seen).is_err()
                    && b.receive(&bytes[..at], NOW, seen).is_err()
            );
        }
        let warning = b.receive(bytes, NOW, seen).unwrap();
        assert_eq!(
            (&warning.sender, &warning.payload[..], warning.is_broadcast),
            (a.plate(), &b"ice"[..], is_broadcast)
        );
        assert_eq!(b.receive(bytes, NOW + SECOND, seen), Err(Error::Replay));
    }
    let foreign =
        Authority::<C>::generate(EpochLength::WEEK, rng).issue(a.plate(), NOW, 1).unwrap();
    assert_eq!(
        receive(&b, &foreign.send(None, b"ice", NOW, rng).unwrap(), NOW),
        Err(Error::BadSignature)
    );
}

fn a_forwarded_warning_is_refused<C: Curve>() {
    use aes_gcm::aead::{Aead, Payload};
    use aes_gcm::{Aes256Gcm, KeyInit};

    let [a, b, third] = vehicles::<C>(1);
    let rng = &mut rng();
    let master = bf::MasterKey::<C>::from_bytes(&authority::<C>().to_bytes()[36..]).unwrap();
    let identity = |number: &str| {
        let epoch = EpochLength::WEEK.epoch_at(NOW).to_be_bytes();
        [&b"\0\0\0\x02DE\0\0\0\x07"[..], number.as_bytes(), &[0, 0, 0, 4], &epoch].concat()
    };
    let warning = a.send(Some(b.plate()), b"ice", NOW, rng).unwrap();
    let (aad, msg) = warning.split_at(by_curve::<C, _>(81, 65));
    let public = master.public_key();
    let own = identity("M-XY-99");
    let key = master
        .extract(&own)
        .decapsulate(&public, &own, &Decode::from_bytes(&aad[1..]).unwrap())
        .unwrap();
    let inner =
        Aes256Gcm::new(&(*key).into()).decrypt(&[0; 12].into(), Payload { msg, aad }).unwrap();
    let mut seal = |to: &str| {
        let (key, ciphertext) = public.encapsulate(&identity(to), rng);
        let aad = &[&[1], &ciphertext.to_bytes()[..]].concat()[..];
        let sealed =
            Aes256Gcm::new(&(*key).into()).encrypt(&[0; 12].into(), Payload { msg: &inner, aad });
        [aad, &sealed.unwrap()].concat()
    };
    assert_eq!(receive(&third, &seal("MX-Y-99"), NOW), Err(Error::BadSignature));
    assert_eq!(receive(&third, &[&[2], &inner[..]].concat(), NOW), Err(Error::BadSignature));
    // Sealed again for the same vehicle, it is the same warning.
    let seen = &mut ReplayCache::new(8);
    assert!(b.receive(&seal("M-XY-99"), NOW, seen).is_ok());
    assert_eq!(b.receive(&warning, NOW, seen), Err(Error::Replay));
}

fn times_and_epochs<C: Curve>() {
    let [a, b, _] = vehicles::<C>(2);
    let rng = &mut rng();
    let mut send = |time| a.send(Some(b.plate()), b"", time, rng);
    let warning = send(NOW).unwrap();
    assert!(
        receive(&b, &warning, NOW + 30 * SECOND).is_ok()
            && receive(&b, &warning, NOW - 30 * SECOND).is_ok()
    );
    assert_eq!(receive(&b, &warning, NOW + 31 * SECOND), Err(Error::Stale { age: 31 * SECOND }));
    assert_eq!(receive(&b, &warning, NOW - 31 * SECOND), Err(Error::Future { ahead: 31 * SECOND }));

    let turn = EpochLength::WEEK.end_of(EpochLength::WEEK.epoch_at(NOW));
    assert!(receive(&b, &send(turn - 1).unwrap(), turn + SECOND).is_ok());
    assert!(receive(&b, &send(turn).unwrap(), turn - SECOND).is_ok());
    assert!(send(a.expires() - 1).is_ok() && matches!(send(a.expires()), Err(Error::NoKey { .. })));

    // A cache that is full forgets nothing that could then be replayed.
    let seen = &mut ReplayCache::new(1);
    let all = [NOW, NOW + 1].map(|time| send(time).unwrap());
    assert!(b.receive(&all[0], NOW, seen).is_ok());
    assert_eq!(b.receive(&send(NOW + 30 * SECOND).unwrap(), NOW, seen), Err(Error::Forgotten));
    assert!(b.receive(&all[1], NOW + 1, seen).is_ok());
    let seen = &mut ReplayCache::from_bytes(&seen.to_bytes()).unwrap();
    assert_eq!(
        all.map(|it| b.receive(&it, NOW, seen)),
        [Err(Error::Forgotten), Err(Error::Replay)]
    );

    // An expired key that claims epochs of another length signs the present time with its old identity.
    let later = a.expires() + SECOND;
    let stretched = (later / SECOND / u64::from(EpochLength::WEEK.epoch_at(NOW))) as u32;
    let expired =
        VehicleKey::<C>::from_bytes(&crate::with(&a.to_bytes(), 0, |_: u32| stretched)).unwrap();
    let warning = expired.send(None, b"", later, &mut crate::rng()).unwrap();
    assert!(matches!(receive(&b, &warning, later), Err(Error::OutsideEpoch { .. })));
}

fn channels<C: Curve>() {
    let [a, b, third] = vehicles::<C>(1);
    let rng = &mut rng();
    let call = a.call(b.plate(), NOW, rng).unwrap();
    assert_eq!(third.answer(call.message(), NOW, rng).err(), Some(Error::BadSignature));
    assert!(matches!(b.answer(call.message(), NOW + 31 * SECOND, rng), Err(Error::Stale { .. })));
    let swapped_share = crate::with(call.message(), 1, |it: C::G1| -it);
    assert_eq!(b.answer(&swapped_share, NOW, rng).err(), Some(Error::BadSignature));

    let (mut far, answer) = b.answer(call.message(), NOW + 1, rng).unwrap();
    let other_call = a.call(b.plate(), NOW, rng).unwrap();
    assert_eq!(other_call.finish(&a, &answer, NOW).err(), Some(Error::BadSignature));
    let mut near = call.finish(&a, &answer, NOW).unwrap();
    assert_eq!((near.peer(), far.peer()), (b.plate(), a.plate()));

    let [first, second] = [b"1", b"2"].map(|it| near.seal(it).unwrap());
    assert_eq!(near.open(&first), Err(Error::Undecryptable));
    assert_eq!(far.open(&flipped(&first, 0)), Err(Error::Undecryptable));
    assert_eq!(far.open(&second).unwrap(), b"2");
    assert_eq!([far.open(&second), far.open(&first)], [Err(Error::Replay), Err(Error::Replay)]);
    assert_eq!(near.open(&far.seal(b"3").unwrap()).unwrap(), b"3");
}
