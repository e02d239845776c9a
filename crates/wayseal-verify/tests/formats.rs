//! Every file format and link layer, whole and damaged.

use std::io::{Read, Write};

use proptest::prelude::*;
use wayseal::{Capacity, Receiver, Time, Verdict};
use wayseal_capture::{Body, Error, MAX_RECORD_LEN, Reader};
use wayseal_testkit::framing::*;
use wayseal_testkit::{NOW, Pki, SECOND, seeded, unix_micros};
use wayseal_verify::{Clock, LOOK_AHEAD_FRAMES, Verifier};

/// Hands out a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let len = out.len().min(1 + self.0.len() / 3);
        self.0.read(&mut out[..len])
    }
}

fn verify(file: &[u8], clock: Clock) -> (Vec<Verdict>, Result<(), Error>) {
    static PKI: std::sync::LazyLock<Pki> = std::sync::LazyLock::new(Pki::default);
    let mut capacity = Capacity::default();
    capacity.senders = 12;
    capacity.histories = 8;
    capacity.sender_tables = 0;
    capacity.issuer_tables = 0;
    let mut receiver = Receiver::new(capacity).unwrap();
    receiver.add_anchor(&PKI.ca.bytes).unwrap();
    let mut verdicts = Vec::new();
    let ending = Reader::new(Trickle(file)).and_then(|mut reader| {
        let ending = Verifier::new(receiver, clock).verify(&mut reader, |rows| {
            for row in rows {
                verdicts.push(row.verdict());
                assert_eq!(row.item, verdicts.len() as u64);
            }
            Ok(())
        });
        ending.map_err(|error| match error {
            wayseal_verify::Error::Input(error) => error,
            other => panic!("{other}"),
        })
    });
    (verdicts, ending)
}

fn verdicts(file: &[u8]) -> Vec<Verdict> {
    let (verdicts, ending) = verify(file, Clock::Capture);
    ending.unwrap();
    verdicts
}

fn first_time(file: &[u8]) -> Option<Time> {
    Reader::new(file).unwrap().next_frame().unwrap().unwrap().time
}

fn bsms() -> [Vec<u8>; 3] {
    let vehicle = Pki::default().vehicle(0);
    [
        vehicle.message(32, NOW).by_digest().sign(),
        vehicle.message(32, NOW + 1).sign(),
        vehicle.message(32, NOW + 2).by_digest().sign(),
    ]
}

fn pcap(link_type: u32, frames: &[Vec<u8>]) -> Vec<u8> {
    [pcap_header(link_type), frames.iter().flat_map(|frame| pcap_record(NOW, frame)).collect()]
        .concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn udp(payload: &[u8]) -> Vec<u8> {
    [&[9, 9, 9, 9][..], &(8 + payload.len() as u16).to_be_bytes(), &[0, 0], payload].concat()
}

fn ipv4(payload: &[u8]) -> Vec<u8> {
    [
        &[0x45, 0][..],
        &(28 + payload.len() as u16).to_be_bytes(),
        &[0, 0, 0, 0, 64, 17, 0, 0],
        &[127, 0, 0, 1].repeat(2),
        &udp(payload),
    ]
    .concat()
}

fn ipv6(payload: &[u8]) -> Vec<u8> {
    [
        &[0x60, 0, 0, 0][..],
        &(8 + payload.len() as u16).to_be_bytes(),
        &[17, 64],
        &[0; 32],
        &udp(payload),
    ]
    .concat()
}

#[test]
fn every_link_layer_carries_every_network_layer() {
    const SNAP: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];
    let wlan = |kind: u8, len: usize| [&[kind][..], &vec![0; len - 1]].concat();
    let radiotap = [&[0, 0, 13, 0][..], &[0x55; 9]].concat();
    let links = [
        (1, vec![0xff; 12]),
        (1, [&[0xff; 12][..], &[0x88, 0xa8, 0, 1, 0x81, 0, 0, 2]].concat()),
        (105, [&wlan(0x08, 24)[..], &SNAP].concat()),
        (105, [&wlan(0x88, 26)[..], &SNAP].concat()),
        (105, wlan(0x88, 26)),
        (127, [&radiotap[..], &wlan(0x88, 26), &SNAP].concat()),
        (127, [&radiotap[..], &wlan(0x88, 28), &SNAP].concat()),
        (113, vec![0; 14]),
        (276, vec![]),
    ];
    let with_extensions =
        |spdu: &[u8]| [&[0x0b, 2, 15, 1, 172, 16, 1, 12][..], &wsmp(32, spdu)[1..]].concat();
    type Wrap<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;
    let networks: [([u8; 2], Wrap); 7] = [
        (WSMP, &|spdu| wsmp(32, spdu)),
        (WSMP, &with_extensions),
        (GEONETWORKING, &geonetworking),
        ([8, 0], &ipv4),
        ([8, 0], &|spdu| ipv4(&with_extensions(spdu))),
        ([8, 0], &|spdu| ipv4(&geonetworking(spdu))),
        ([0x86, 0xdd], &|spdu| ipv6(&wsmp(32, spdu))),
    ];
    let bsms = bsms();
    for (link_type, header) in &links {
        for (number, (ether_type, network)) in networks.iter().enumerate() {
            let after_type = if *link_type == 276 { vec![0; 18] } else { vec![] };
            let frames = bsms.each_ref().map(|spdu| {
                [header, &ether_type[..], &after_type, &network(spdu), &[0xde; 4]].concat()
            });
            assert_eq!(
                verdicts(&pcap(*link_type, &frames)),
                [Verdict::Valid; 3],
                "link {link_type}, network {number}"
            );
        }
    }
}

#[test]
fn frames_without_a_signed_message() {
    let dns = ipv4(&[0x03, 0x81, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, b'a', 0, 0, 1, 0, 1]);
    let (frames, expected): (Vec<_>, Vec<_>) = [
        (ethernet([8, 6], &[0; 28]), Verdict::NotV2x),
        (ethernet([8, 0], &dns), Verdict::NotV2x),
        (ethernet(WSMP, &wsmp(130, &[0, 0x13, 1, 0])), Verdict::Unsigned),
        (ethernet(WSMP, &wsmp(32, &bsms()[1])[..50]), Verdict::Malformed),
        (ethernet(WSMP, &[2, 32, 0x80, 0, 0]), Verdict::Unsupported),
        (ethernet(GEONETWORKING, &[0x11, 0, 0, 1, 0x20, 0x50]), Verdict::Unsigned),
        (ethernet(GEONETWORKING, &geonetworking(&[2, 0x10])), Verdict::Unsupported),
        (vec![0xff; 13], Verdict::Malformed),
    ]
    .into_iter()
    .unzip();
    assert_eq!(verdicts(&pcap(1, &frames)), expected);
    assert_eq!(verdicts(&pcap(227, &frames[..1])), [Verdict::Unsupported]);
}

#[test]
fn wsmp_psids_of_every_length() {
    for (encoded, psid) in [
        (&[0x20][..], 32),
        (&[0x80, 2], 130),
        (&[0xc0, 0, 1], 0x4081),
        (&[0xe0, 0, 0, 0x17], 2_113_687),
    ] {
        let file = pcap(1, &[ethernet(WSMP, &[&[3, 0], encoded, &[3, 3, 0x80, 0]].concat())]);
        let mut reader = Reader::new(&file[..]).unwrap();
        assert!(
            matches!(reader.next_frame().unwrap().unwrap().body, Body::Spdu { wsmp_psid, .. } if wsmp_psid == Some(psid))
        );
    }
}

/// Two interfaces, which count in nanoseconds and in 2^-20 s. `frames` name theirs.
fn pcapng(big_endian: bool, frames: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let word =
        |value: u32| if big_endian { value.to_be_bytes() } else { value.to_le_bytes() }.to_vec();
    let halves = |a: u32, b: u32| word(if big_endian { a << 16 | b } else { b << 16 | a });
    let block = |kind: u32, mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0);
        let len = word(body.len() as u32 + 12);
        [word(kind), len.clone(), body, len].concat()
    };
    let interface = |resolution| {
        block(1, [halves(1, 0), word(0), halves(9, 1), vec![resolution, 0, 0, 0], word(0)].concat())
    };
    let packet = |(interface, frame): &(u32, Vec<u8>)| {
        let ticks = unix_micros(NOW) / SECOND * [1_000_000_000, 1 << 20][*interface as usize];
        let fields = [
            *interface,
            (ticks >> 32) as u32,
            ticks as u32,
            frame.len() as u32,
            frame.len() as u32,
        ];
        block(6, [fields.map(word).concat(), frame.clone()].concat())
    };
    let section = block(0x0a0d_0d0a, [word(0x1a2b_3c4d), halves(1, 0), vec![0xff; 8]].concat());
    [
        section,
        interface(9),
        interface(0x94),
        frames.iter().flat_map(packet).collect(),
        block(5, vec![0; 12]),
    ]
    .concat()
}

#[test]
fn replay_is_judged_for_each_interface() {
    let frame = ethernet(WSMP, &wsmp(32, &bsms()[1]));
    let frames = [1, 0, 1].map(|interface| (interface, frame.clone()));
    for big_endian in [false, true] {
        assert_eq!(
            verdicts(&pcapng(big_endian, &frames)),
            [Verdict::Valid, Verdict::Valid, Verdict::Replay]
        );
        assert_eq!(first_time(&pcapng(big_endian, &frames)), Some(Time::from_time64(NOW)));
    }
    let cooked = [7, 8, 7]
        .map(|device| [&WSMP[..], &[0, 0, 0, 0, 0, device], &[0; 12], &frame[14..]].concat());
    assert_eq!(verdicts(&pcap(276, &cooked)), [Verdict::Valid, Verdict::Valid, Verdict::Replay]);
}

#[test]
fn big_endian_pcap_with_nanoseconds() {
    let frame = ethernet(WSMP, &wsmp(32, &bsms()[1]));
    let len = frame.len() as u32;
    let words = [
        0xa1b2_3c4d,
        0x0002_0004,
        0,
        0,
        0xffff,
        1,
        (unix_micros(NOW) / SECOND) as u32,
        7_000,
        len,
        len,
    ];
    let file = [words.map(u32::to_be_bytes).concat(), frame].concat();
    assert_eq!(
        (verdicts(&file), first_time(&file)),
        (vec![Verdict::Valid], Some(Time::from_time64(NOW + 7)))
    );
}

/// `before` and `after` are the header's bytes around the time.
fn obu_log(before: &[u8], after: usize, separator: &[u8], payloads: &[Vec<u8>]) -> Vec<u8> {
    let time =
        [&((unix_micros(NOW) / SECOND) as u32).to_le_bytes()[..], &250u16.to_le_bytes()].concat();
    let record = |payload: &Vec<u8>| {
        [before, &time, &vec![0; after], &(payload.len() as u16).to_le_bytes(), payload, separator]
            .concat()
    };
    payloads.iter().flat_map(record).collect()
}

#[test]
fn on_board_unit_logs_of_every_record_type() {
    // These locations begin as a signed SPDU does, and with the separator.
    let received = [&[3, 0x81][..], &[0; 15]].concat();
    for (before, after) in [(&received[..], 1), (&[b'\n'; 16], 1), (&[0, 7, 0, 1], 2)] {
        for (separator, payloads) in
            [(&b""[..], bsms()), (b"\n", bsms().map(|spdu| wsmp(32, &spdu)))]
        {
            let log = obu_log(before, after, separator, &payloads);
            assert_eq!(verdicts(&log), [Verdict::Valid; 3]);
            assert_eq!(first_time(&log), Some(Time::from_time64(NOW + 250_000)));
            assert_eq!(
                verdicts(&obu_log(before, after, separator, &payloads[1..2])),
                [Verdict::Valid]
            );
        }
    }
    assert_eq!(verdicts(&obu_log(&[0; 17], 1, b"", &[vec![0, 0x14, 1, 0]])), [Verdict::Unsigned]);
    assert_eq!(
        verdicts(&obu_log(&[0; 16], 0, b"", &[b"ICW".to_vec(), b"FCW".to_vec()])),
        [Verdict::NotV2x; 2]
    );
}

#[test]
fn hex_as_people_paste_it() {
    let [a, b, c] = bsms();
    let items = [a, wsmp(32, &b), geonetworking(&c)];
    let text = |byte: fn(u8) -> String, between: &str, line: fn(String) -> String| -> String {
        items
            .iter()
            .map(|item| line(item.iter().map(|&it| byte(it)).collect::<Vec<_>>().join(between)))
            .collect()
    };
    let lower = |byte| format!("{byte:02x}");
    let plain = text(lower, "", |line| line + "\n");
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let variants = [
        plain.trim_end().to_string(),
        format!("\u{feff}# a comment\r\n\r\n{}", plain.to_uppercase().replace('\n', " \r\n\r\n")),
        format!("\n\r\r\n{}", plain.replace('\n', "\r")),
        text(lower, " ", |line| format!("\t{line}  # heard at the depot\n")),
        text(lower, ":", |line| format!("\"{line}\",\n")),
        text(lower, "", |line| format!("0x{line}\n")),
        text(|byte| format!("{byte:#x}"), ", ", |line| format!("{{ {line} }}, // from C\n")),
        text(|byte| format!("\\x{byte:02X}"), "", |line| line + "\n"),
    ];
    for variant in
        variants.iter().map(String::as_bytes).chain([&utf16[..], &gzip(plain.as_bytes())])
    {
        assert_eq!(verdicts(variant), [Verdict::Valid; 3], "{}", String::from_utf8_lossy(variant));
    }

    let damaged = format!("\r\n038\r\n03 81 zz\r\nffffff\r\n{plain}");
    let mut reader = Reader::new(damaged.as_bytes()).unwrap();
    for expected in ["line 2 has an odd number", "line 3 has 'z'", "line 4 starts with no SPDU"] {
        let Body::Skipped(skipped) = reader.next_frame().unwrap().unwrap().body else { panic!() };
        assert!(
            skipped.verdict() == Verdict::Malformed && skipped.to_string().starts_with(expected),
            "{skipped}"
        );
    }
}

#[test]
fn a_dump_with_offsets_is_read_and_its_gaps_are_noticed() {
    let row = |(number, row): (usize, &[u8])| {
        let bytes: String = row.iter().map(|byte| format!(" {byte:02x}")).collect();
        format!("{:04x}  {bytes}\n", 16 * number)
    };
    let dump: String = bsms()[1].chunks(16).enumerate().map(row).collect();
    assert_eq!(verdicts(dump.as_bytes()), [Verdict::Valid]);
    assert_eq!(verdicts(b"0000   03 81 00 40 03 80\n0010   00 14\n"), [Verdict::Malformed]);
}

#[test]
fn a_bad_spdu_among_others_does_not_take_them_along() {
    let [a, b, c] = bsms();
    assert_eq!(verdicts(&[&a[..], &b, &c].concat()), [Verdict::Valid; 3]);
    let broken = [&a[..3], &[0xff], &a[4..]].concat();
    assert_eq!(
        verdicts(&[&b[..], &broken, &c].concat()),
        [Verdict::Valid, Verdict::Malformed, Verdict::Valid]
    );
    assert_eq!(verdicts(&[&broken[..], &b].concat()), [Verdict::Malformed, Verdict::Valid]);
    let holds_a_message = Pki::default().vehicle(1).message(32, NOW).payload(&b).sign();
    assert_eq!(verdicts(&holds_a_message), [Verdict::Valid]);
}

#[test]
fn a_frame_cut_at_any_length_is_malformed_and_the_next_is_read() {
    let spdu = &bsms()[1];
    let frames: Vec<_> =
        (0..=spdu.len()).map(|len| ethernet(GEONETWORKING, &geonetworking(&spdu[..len]))).collect();
    assert_eq!(
        verdicts(&pcap(1, &frames)),
        [vec![Verdict::Malformed; spdu.len()], vec![Verdict::Valid]].concat()
    );
}

#[test]
fn a_file_cut_in_its_last_record_gives_the_rows_before_and_the_offset() {
    let bsms = bsms();
    let frames = bsms.each_ref().map(|spdu| (0, ethernet(WSMP, &wsmp(32, spdu))));
    let formats: [&dyn Fn(usize) -> Vec<u8>; 4] = [
        &|count| pcap(1, &frames.clone().map(|(_, frame)| frame)[..count]),
        &|count| pcapng(false, &frames[..count]).split_last_chunk::<24>().unwrap().0.to_vec(),
        &|count| bsms[..count].concat(),
        &|count| obu_log(&[0; 17], 1, b"", &bsms[..count]),
    ];
    for file in formats {
        let boundary = file(2).len();
        let whole = file(3);
        for len in boundary + 1..whole.len() {
            let (verdicts, ending) = verify(&whole[..len], Clock::Capture);
            assert_eq!(verdicts, [Verdict::Valid; 2]);
            assert!(
                matches!(ending, Err(Error::CutOff { offset }) if offset == boundary as u64),
                "{ending:?}"
            );
        }
        let zipped = gzip(&whole);
        let (verdicts, ending) = verify(&zipped[..zipped.len() - 4], Clock::Capture);
        assert!(verdicts == [Verdict::Valid; 3] && matches!(ending, Err(Error::CutOff { .. })));
    }
}

#[test]
fn a_record_past_the_limit_is_refused_unread() {
    let mut file = pcap(1, &[vec![0; 20]]);
    file[32..36].copy_from_slice(&(MAX_RECORD_LEN as u32).to_le_bytes());
    assert!(matches!(verify(&file, Clock::Capture).1, Err(Error::TooLong { offset: 24 })));
    let mut endless_line = Reader::new(std::io::repeat(b'a')).unwrap();
    assert!(matches!(endless_line.next_frame(), Err(Error::TooLong { offset: 0 })));
}

#[test]
fn wrong_kinds_of_file_are_named() {
    for (file, name) in [
        (&b"PK\x03\x04\x14\0\0\0\0\0"[..], ".zip"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", ".png"),
        (b"Dear colleague,\nplease find the capture attached.\n", "not hex"),
        (b"-----BEGIN CERTIFICATE-----\nMIIB\n", "PEM"),
        (&[0; 4096], "unknown kind"),
        (&Pki::default().ca.bytes, "certificates"),
    ] {
        let ending = verify(file, Clock::Capture).1;
        assert!(
            matches!(&ending, Err(Error::WrongKind(what)) if what.contains(name)),
            "{name}: {ending:?}"
        );
    }
}

#[test]
fn a_digest_waits_just_so_long_for_its_certificate() {
    let [by_digest, with_certificate, _] = bsms().map(|spdu| ethernet(WSMP, &wsmp(32, &spdu)));
    let filler = |count: u64| vec![ethernet([8, 6], &[]); count as usize];
    for lead in [0, 1023] {
        for (distance, expected) in
            [(LOOK_AHEAD_FRAMES, Verdict::Valid), (LOOK_AHEAD_FRAMES + 1, Verdict::UnknownSigner)]
        {
            let frames = [
                filler(lead),
                vec![by_digest.clone()],
                filler(distance - 1),
                vec![with_certificate.clone()],
            ]
            .concat();
            assert_eq!(verdicts(&pcap(1, &frames))[lead as usize], expected);
        }
    }
}

#[test]
fn the_clock_decides_freshness() {
    let file = bsm_pcap(&[(NOW + 60 * SECOND, bsms()[1].clone())]);
    let fixed = |time| Clock::Fixed(Time::from_time64(time));
    let clocks = [Clock::Capture, Clock::Message, fixed(NOW), fixed(0)];
    assert_eq!(
        clocks.map(|clock| verify(&file, clock).0[0]),
        [Verdict::Stale, Verdict::Valid, Verdict::Valid, Verdict::Future]
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn damage_anywhere_ends_without_a_panic(changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 40)) {
        let bsms = bsms();
        let frames = bsms.each_ref().map(|spdu| (0, ethernet([8, 0], &ipv4(&wsmp(32, spdu)))));
        let pcap = pcap(1, &frames.clone().map(|(_, frame)| frame));
        for file in [pcapng(true, &frames), gzip(&pcap), pcap, bsms.concat(), obu_log(&[0; 17], 1, b"\n", &bsms)] {
            for changes in changes.chunks(2) {
                let mut file = file.clone();
                changes.iter().for_each(|(index, byte)| *index.get_mut(&mut file) = *byte);
                let Ok(mut reader) = Reader::new(&file[..]) else { continue };
                let frames = std::iter::from_fn(|| reader.next_frame().ok()?.map(drop)).take(file.len() + 1).count();
                prop_assert!(frames <= file.len());
            }
        }
    }
}
