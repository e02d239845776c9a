//! The reader beside decoders and encoders that others wrote.

use std::collections::BTreeSet;

use c_its_parser::{EncodingRules, Headers};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use wayseal_payload::ssp::Permissions;
use wayseal_payload::{Contents, MessageType, read};
use wayseal_testkit::payload::{Bsm, frame, pack, packet};
use wayseal_testkit::seeded;

/// Messages that `c-its-parser` has made from random bits, each with its fields.
/// Few bits are set, since most ranges and extension bits forbid many.
fn decodable(id: u8, tries: usize, shape: fn(&mut [u8], usize)) -> Vec<(Vec<u8>, Value)> {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[id; 32]);
    let attempt = |number: usize| {
        let mut sparse = || (0..2 + number % 2).fold(0xff, |byte, _| byte & rng.next_u32() as u8);
        let mut message: Vec<u8> = [2, id].into_iter().chain((0..600).map(|_| sparse())).collect();
        shape(&mut message[6..], number);
        let decoded = c_its_parser::de::decode(&message, Headers::None).ok()?;
        // It misreads what follows an extension that it does not know, so its own encoding counts.
        let message = decoded.clone().encode(EncodingRules::UPER).ok()?;
        let fields = serde_json::from_slice(&decoded.encode(EncodingRules::JER).ok()?).ok()?;
        Some((message, fields))
    };
    (0..tries).filter_map(attempt).collect()
}

fn position_in(point: &Value, names: [&str; 2]) -> Option<(i64, i64)> {
    let [latitude, longitude] = names.map(|name| point[name].as_i64());
    latitude.zip(longitude).filter(|&(north, east)| north < 900_000_001 && east < 1_800_000_001)
}

fn position_of(contents: &Contents) -> Option<(i64, i64)> {
    contents.position.map(|it| (it.latitude.into(), it.longitude.into()))
}

/// The SSP that a CAM needs, from the table of EN 302 637-2.
fn ssp_of(cam: &Value) -> [u8; 3] {
    const KINDS: [(&str, &str); 7] = [
        ("publicTransport", "publicTransportContainer"),
        ("specialTransport", "specialTransportContainer"),
        ("dangerousGoods", "dangerousGoodsContainer"),
        ("roadWork", "roadWorksContainerBasic"),
        ("rescue", "rescueContainer"),
        ("emergency", "emergencyContainer"),
        ("safetyCar", "safetyCarContainer"),
    ];
    let role = &cam["lowFrequencyContainer"]["basicVehicleContainerLowFrequency"]["vehicleRole"];
    let special = &cam["specialVehicleContainer"];
    let zones = &cam["highFrequencyContainer"]["rsuContainerHighFrequency"]["protectedCommunicationZonesRSU"];
    let kinds = KINDS.map(|(name, container)| role == name || !special[container].is_null());
    let priority = special["emergencyContainer"]["emergencyPriority"].as_str().unwrap_or("0");
    let priority = u8::from_str_radix(priority, 16).unwrap();
    let safety_car = &special["safetyCarContainer"];
    let details = [
        !special["roadWorksContainerBasic"]["closedLanes"].is_null(),
        priority & 0x80 != 0,
        priority & 0x40 != 0,
        safety_car["trafficRule"] == "noPassing",
        safety_car["trafficRule"] == "noPassingForTrucks",
        !safety_car["speedLimit"].is_null(),
    ];
    let byte =
        |bits: &[bool]| (0..8).zip(bits).map(|(at, &is_set)| u8::from(is_set) << 7 >> at).sum();
    [1, byte(&[&[!zones.is_null()][..], &kinds].concat()), byte(&details)]
}

#[test]
fn cams_agree_with_c_its_parser() {
    // Most get a special container. Every fourth has it right behind a roadside unit's few bits.
    let shape = |body: &mut [u8], number: usize| {
        body[2] |= if number.is_multiple_of(5) { 0 } else { 0x20 };
        if number.is_multiple_of(4) {
            body[2] &= 0x2f;
            body[18] &= 0xfe;
            body[19] = 0x80 | (number / 4 % 16) as u8;
            body[20] = (number / 64 * 37) as u8;
        }
    };
    let mut seen = [0; 3];
    let cams = decodable(2, 8000, shape);
    for (message, fields) in &cams {
        let ours = read(&packet(2001, message)).unwrap_or_else(|| panic!("{fields}"));
        let cam = &fields["cam"]["camParameters"];
        let basic = &cam["basicContainer"];
        let vehicle = &cam["highFrequencyContainer"]["basicVehicleContainerHighFrequency"];
        let known = |value: &Value, unavailable| value.as_i64().filter(|&it| it != unavailable);
        assert_eq!(ours.station.map(u64::from), fields["header"]["stationID"].as_u64());
        assert_eq!(ours.station_type.map(u64::from), basic["stationType"].as_u64());
        assert_eq!(
            position_of(&ours),
            position_in(&basic["referencePosition"], ["latitude", "longitude"])
        );
        assert_eq!(ours.speed.map(i64::from), known(&vehicle["speed"]["speedValue"], 16_383));
        assert_eq!(
            ours.heading.map(|it| i64::from(it) / 8),
            known(&vehicle["heading"]["headingValue"], 3601)
        );
        let acceleration = &vehicle["longitudinalAcceleration"]["longitudinalAccelerationValue"];
        assert_eq!(ours.acceleration.map(|it| i64::from(it) / 10), known(acceleration, 161));
        assert_eq!(ours.is_reversing, vehicle["driveDirection"] == "backward");
        let ssp = ssp_of(cam);
        assert_eq!(ours.needs, Permissions::of(&ssp), "{fields}");
        seen = [0, 1, 2].map(|at| seen[at] | ssp[at]);
    }
    assert_eq!(seen, [1, 0xff, 0xfc], "every bit occurs among {} CAMs", cams.len());
}

#[test]
fn denms_agree_with_c_its_parser() {
    /// The first three bytes of the SSP, as tshark has them.
    const CAUSES: [u8; 24] =
        [1, 2, 3, 6, 9, 10, 11, 12, 14, 15, 17, 18, 19, 26, 27, 91, 92, 93, 94, 95, 96, 97, 98, 99];
    let mut seen = BTreeSet::new();
    for (message, fields) in decodable(1, 4000, |body, _| body[0] = body[0] & 0x1f | 0x80) {
        let ours = read(&packet(2002, &message)).unwrap_or_else(|| panic!("{fields}"));
        let denm = &fields["denm"];
        assert_eq!(
            position_of(&ours),
            position_in(&denm["management"]["eventPosition"], ["latitude", "longitude"])
        );
        // The decoder names each cause with its number at the end.
        let name =
            denm["situation"]["eventType"]["ccAndScc"].as_object().unwrap().keys().next().unwrap();
        let cause: u8 = name.trim_start_matches(|it: char| !it.is_ascii_digit()).parse().unwrap();
        if let Some(bit) = CAUSES.iter().position(|&it| it == cause) {
            let ssp = (0x0100_0000_u32 | 0x80_0000 >> bit).to_be_bytes();
            assert_eq!(ours.needs, Permissions::of(&ssp), "{fields}");
            seen.insert(cause);
        }
    }
    assert!(seen.len() >= 12, "{seen:?}");
}

#[test]
fn intersections_agree_with_c_its_parser() {
    let signals = decodable(4, 3000, |_, _| {});
    for (message, fields) in &signals {
        let first = fields["spat"]["intersections"][0]["id"]["id"].as_u64();
        assert_eq!(read(&frame(19, &message[6..])).unwrap().station.map(u64::from), first);
    }
    // Few random MAPs decode unless everything behind the reference point is empty.
    let maps = decodable(5, 3000, |body, number| {
        body[0] = body[0] & 0x70 | 0x08;
        body[12 + number % 12..].fill(0);
    });
    for (message, fields) in &maps {
        let first = &fields["map"]["intersections"][0];
        let point = position_in(&first["refPoint"], ["lat", "long"]);
        assert_eq!(position_of(&read(&packet(2003, message)).unwrap()), point);
        // J2735 counts its longitudes from one unit further east.
        let ours = read(&frame(18, &message[6..])).unwrap();
        assert_eq!(position_of(&ours), point.map(|(north, east)| (north, east + 1)));
        assert_eq!(ours.station.map(u64::from), first["id"]["id"].as_u64());
    }
    assert!(signals.len() >= 50 && maps.len() >= 50, "{} and {}", signals.len(), maps.len());
}

#[test]
fn fields_of_later_editions_are_passed_over() {
    // Three possible additions, of which the first and the last are present.
    let additions = [(2, 7), (0b101, 3), (1, 8), (0xff, 8), (2, 8), (0xffff, 16)];
    let basic = [(0x0202, 16), (7, 32), (0, 16), (0b0011, 4), (5, 8), (0, 63), (0, 60)];
    let high_frequency_of_a_later_kind = [(1, 1), (0, 7), (1, 8), (0xff, 8)];
    let rescue = [(4, 4), (0, 2)];
    let cam = pack(&[&basic[..], &additions, &high_frequency_of_a_later_kind, &rescue].concat());
    assert_eq!(read(&packet(2001, &cam)).unwrap().needs, Permissions::of(&[1, 0x04]));
}

#[test]
fn a_psm_gives_its_person() {
    for elevation in [&[(0, 0)], &[(0xffff, 16)]] {
        let opening =
            [(0, 19), (1, 4), (0xffff, 16), (127, 7), (9, 32), ((elevation[0].1 / 8) as u64, 3)];
        let place = [(900_000_005, 31), (1_799_999_993, 32)];
        let velocity = [(u32::MAX.into(), 32), (70, 13), (7200, 15)];
        let psm = read(&frame(32, &pack(&[&opening[..], &place, elevation, &velocity].concat())))
            .unwrap();
        assert_eq!((psm.station, position_of(&psm)), (Some(9), Some((5, -6))));
        assert_eq!((psm.metres_per_second(), psm.heading_degrees()), (Some(1.4), Some(90.0)));
    }
}

/// pycrate 0.8.1 encoded these, from the modules of 2014.
#[test]
fn the_first_version_has_its_own_layout() {
    let cam = "01020000004d000160aa4acfb80e461938000200400630d4be21384002690002788a500ba94f50003056b49d\
               202d693a404000000c0000e0000800058cf800217d7c05";
    let cam = read(&packet(2001, &hex::decode(cam).unwrap())).unwrap();
    assert_eq!(position_of(&cam), Some((481_400_000, 115_800_000)));
    assert_eq!(
        (cam.speed, cam.heading_degrees(), cam.acceleration),
        (Some(1234), Some(90.0), Some(-120))
    );
    assert_eq!(cam.needs, Permissions::of(&[1, 0x02, 0x20]));

    let denm = "01010000004e810000000280030000000000e000000000452567dc07230c9c0001002003186a5f001e0282bc04";
    let denm = read(&packet(2002, &hex::decode(denm).unwrap())).unwrap();
    assert_eq!(
        denm.lacking_in(&[1, 0xff, 0xff, 0xdf]).unwrap().to_string(),
        "`stationary vehicle` (cause 94)"
    );
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn bsms_agree_with_rasn(
        id: u32,
        latitude in prop_oneof![-900_000_000..=900_000_000, Just(900_000_001)],
        longitude in prop_oneof![-1_799_999_999..=1_800_000_000, Just(1_800_000_001)],
        speed in prop_oneof![0..8191_u16, Just(8191)],
        heading in prop_oneof![0..28_800_u16, Just(28_800)],
        acceleration in prop_oneof![-2000..=2000_i16, Just(2001)],
        noise: (u32, u16, u8),
        more in 0..300_usize,
    ) {
        let bsm = Bsm::at(id, 0.0, 0.0).with(|it| {
            it.latitude = latitude;
            it.longitude = longitude;
            it.speed = speed;
            it.heading = heading;
            it.acceleration = acceleration;
            (it.accuracy, it.millisecond, it.steering) = noise;
            it.more = (more > 0).then(|| vec![0xff; more].into());
        });
        let bytes = bsm.frame();
        let ours = read(&bytes).unwrap();
        let has_position = latitude <= 900_000_000 && longitude <= 1_800_000_000;
        prop_assert_eq!((ours.kind, ours.station), (MessageType::Bsm, Some(id)));
        prop_assert_eq!(position_of(&ours), has_position.then_some((latitude.into(), longitude.into())));
        prop_assert_eq!(ours.speed, (speed < 8191).then_some(2 * speed));
        prop_assert_eq!(ours.heading, (heading < 28_800).then_some(heading));
        prop_assert_eq!(ours.acceleration, (acceleration <= 2000).then_some(acceleration));
        prop_assert_eq!(read(&bytes[..bytes.len() - 1]), None);
    }
}
