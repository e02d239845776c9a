//! Headers that are known, unknown and damaged.

use std::net::UdpSocket;
use std::time::Duration;

use wayseal_capture::live::{Arrivals, Control, Live};
use wayseal_capture::{Address, Body, Frame, Frames, Reader};
use wayseal_testkit::framing::{GEONETWORKING, WSMP, ethernet, geonetworking, wsmp};

use crate::build::*;
use crate::{DAMAGED, content, contents, each, messages, signed};

const RAW_IP: u32 = 101;
const SEVERAL: &str = "unsupported: several messages in one frame";
const VENDOR: [u8; 9] = [0x77, 3, 0, 0, 0, 0x0b, 1, 0x12, 0x55];

fn psid(frame: &Frame) -> Option<u32> {
    if let Body::Spdu { wsmp_psid, .. } = frame.body { wsmp_psid } else { None }
}

fn source(frame: &Frame) -> String {
    frame.source.map(|it| it.to_string()).unwrap_or_default()
}

/// What a listener makes of each datagram, and the bytes that it offers for forwarding.
fn received(datagrams: &[Vec<u8>]) -> Vec<(String, Option<Vec<u8>>)> {
    let [socket, radio] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    for datagram in datagrams {
        radio.send_to(datagram, socket.local_addr().unwrap()).unwrap();
    }
    let control = Control::default();
    let live = Live::socket(socket, Duration::from_millis(1), &control).unwrap();
    let mut seen = Vec::new();
    for arrival in Arrivals::start(vec![live]) {
        for (position, frame) in arrival.frames.iter().enumerate() {
            let spdu = if let Body::Spdu { bytes, .. } = frame.body { Some(bytes) } else { None };
            seen.push((content(&frame), arrival.frames.datagram(position).or(spdu).map(Vec::from)));
        }
        if seen.len() == datagrams.len() {
            control.stop();
        }
    }
    seen
}

#[test]
fn a_message_is_found_behind_any_header_with_its_psid_and_sender() {
    let spdu = signed(b"here");
    let wsm = wsmp(131, &spdu);
    let air = wlan(0, &[&LLC[..], &WSMP, &wsm].concat());
    let subframe = [&[0xff; 12][..], &(8 + wsm.len() as u16).to_be_bytes(), &air[26..]].concat();
    let cooked_monitor = [&[0, 3, 3, 0x23][..], &[0; 12], &[0, 0, 8, 0, 0, 0, 0, 0]].concat();
    let wired = ethernet(GEONETWORKING, &geonetworking(&spdu));
    for (link_type, frame, wsmp_psid, sender) in [
        (1, ethernet(WSMP, &wsm), Some(131), "02:00:00:00:00:01"),
        (1, ethernet([8, 0], &udp(&wsm)), Some(131), "192.0.2.1:4000"),
        (RAW_IP, udp(&[&[1], &wsm[..]].concat()), Some(131), "192.0.2.1:4000"),
        (RAW_IP, udp(&[&VENDOR, &wsm[..], &[9; 20]].concat()), Some(131), "192.0.2.1:4000"),
        (RAW_IP, udp(&[&VENDOR[..5], &spdu].concat()), None, "192.0.2.1:4000"),
        (RAW_IP, udp(&wired), None, "02:00:00:00:00:01"),
        (RAW_IP, udp(&[&[1, 0, 0, 18, 1], &air[..]].concat()), Some(131), "02:00:00:00:00:07"),
        (RAW_IP, ipv4(6, &[&[0x50; 20], &spdu[..]].concat()), None, ""),
        (105, wlan(0, &air), Some(131), "02:00:00:00:00:07"),
        (105, wlan(0x80, &subframe), Some(131), "02:00:00:00:00:07"),
        (113, [cooked_monitor, air.clone()].concat(), Some(131), "02:00:00:00:00:07"),
        (158, [&[0x44; 32], &wired[..]].concat(), None, "02:00:00:00:00:01"),
    ] {
        let found = each(pcap(link_type, std::slice::from_ref(&frame)), |it| {
            (content(it), psid(it), source(it))
        });
        assert_eq!(
            found,
            [(hex::encode(&spdu), wsmp_psid, sender.into())],
            "{}",
            hex::encode(frame)
        );
    }
}

#[test]
fn a_nested_message_is_never_found_in_place_of_the_outer_one() {
    let inner = signed(b"inner");
    let outer = signed(&inner);
    let unsecured = [&[3, 0x80, inner.len() as u8], &inner[..]].concat();
    let damaged = (0..7).map(|at| [&outer[..at], &[0xf7], &outer[at + 1..]].concat());
    for message in damaged.chain([outer[..outer.len() - 1].to_vec(), unsecured]) {
        for packet in [message.clone(), wsmp(32, &message), geonetworking(&message)] {
            for bytes in [packet.clone(), [&VENDOR, &packet[..]].concat()] {
                let line = format!("{}\n", hex::encode(&bytes));
                let log = format!("rx {}\nrx {line}", hex::encode(&outer));
                for file in [pcap(RAW_IP, &[udp(&bytes)]), line.clone().into(), log.into()] {
                    let found = contents(&file).pop().unwrap();
                    assert!(found != hex::encode(&inner) && found != hex::encode(&outer), "{line}");
                    assert!(!found.starts_with("not_v2x"), "{line}");
                }
            }
        }
    }
}

#[test]
fn other_traffic_is_not_v2x() {
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 56) as u8
    };
    let mut frames: Vec<_> = (0..2000).map(|_| udp(&[(); 500].map(|()| random()))).collect();
    frames.push(ipv4(1, &[&[3, 3, 0, 0, 0, 0, 0, 0], &udp(&signed(b"quoted"))[..]].concat()));
    frames.push(udp(&[3, 0x81, 0, 0x20, 0, 0].repeat(10_000)));
    for found in contents(pcap(RAW_IP, &frames)) {
        assert_eq!(found, "not_v2x: IP traffic without a V2X message");
    }
}

#[test]
fn messages_that_share_a_frame_or_span_two_are_not_lost_in_silence() {
    let [a, b, _] = messages();
    let subframe = |ether_type: [u8; 2], payload: &[u8]| {
        let len = (8 + payload.len() as u16).to_be_bytes();
        let mut bytes = [&[0xff; 12][..], &len, &LLC, &ether_type, payload].concat();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes
    };
    let [first, second] = [&a, &b].map(|spdu| subframe(WSMP, &wsmp(32, spdu)));
    let frames = [[first, second.clone()], [subframe([8, 6], &[0; 27]), second]]
        .map(|it| wlan(0x80, &it.concat()));
    assert_eq!(
        contents(pcap(105, &frames)),
        ["unsupported: an A-MSDU with 2 messages in one frame", &hex::encode(&b)]
    );
    let frames = [udp(&[&VENDOR, &a[..], &b].concat()), ipv4(6, &[&[0x50; 20], &a[..50]].concat())];
    assert_eq!(
        contents(pcap(RAW_IP, &frames)),
        [
            "unsupported: several messages in one frame",
            "unsupported: a message that is not whole in its TCP segment"
        ]
    );
}

#[test]
fn a_second_message_in_a_known_datagram_is_not_ignored() {
    let [a, b, _] = messages();
    let both = [&a[..], &b].concat();
    let datagrams = [
        [wsmp(32, &a), wsmp(32, &b)].concat(),
        wsmp(32, &both),
        geonetworking(&both),
        [&a[..], &b[..20]].concat(),
        both,
    ];
    assert_eq!(contents(pcap(RAW_IP, &datagrams.each_ref().map(|it| udp(it)))), [SEVERAL; 5]);
    assert_eq!(received(&datagrams), vec![(SEVERAL.into(), None); 5]);
    assert_eq!(contents(pcap(RAW_IP, &[udp(&[&a[..], &[9; 4]].concat())])), [hex::encode(a)]);
}

#[test]
fn a_datagram_is_kept_only_up_to_the_end_of_its_message() {
    let spdu = signed(b"live");
    let packets = [spdu.clone(), wsmp(32, &spdu), geonetworking(&spdu)];
    let padded = packets.each_ref().map(|packet| [&packet[..], b"unchecked"].concat());
    assert_eq!(received(&padded), packets.map(|packet| (hex::encode(&spdu), Some(packet))));
    // This header's length would be wrong after the cut.
    assert_eq!(received(&[wsmp(32, &padded[0])]), [(hex::encode(&spdu), Some(spdu))]);
}

#[test]
fn a_frame_that_was_cut_before_any_message_names_the_snap_length() {
    let frame = udp(&[&[0x78; 60], &signed(b"unseen")[..]].concat());
    let len = frame.len();
    let file = [section(), interface(RAW_IP, "eth0"), packet(0, &frame, len - 80, &[])];
    assert_eq!(
        contents(file.concat()),
        [format!(
            "not_v2x: IP traffic without a V2X message, but the capture's snap length cut the frame from {len} bytes to 80"
        )]
    );
}

#[test]
fn damage_by_the_radio_or_the_snap_length_is_named_and_has_no_sender() {
    const MARKED: &str =
        "malformed: the receiver marked the frame as damaged: its checksum is wrong";
    let spdu = signed(b"heard");
    let air = wlan(0, &[&LLC[..], &WSMP, &wsmp(32, &spdu), &[0; 4]].concat());
    // Two words of presence bits, and a timer that is aligned to eight bytes.
    let radiotap = |flags: u8| {
        [&[0, 0, 25, 0, 3, 0, 0, 0x80][..], &[0; 8], &[0x40; 8], &[flags], &air].concat()
    };
    let len = radiotap(0).len();
    let file = [
        section(),
        interface(127, "ocb0"),
        packet(0, &radiotap(0x10), 0, &[]),
        packet(0, &radiotap(0x50), 0, &[]),
        packet(0, &radiotap(0x10), 0, &option(2, &[0, 0, 0, 1])),
        packet(0, &radiotap(0x10), 4, &[]),
        packet(0, &radiotap(0x10), 5, &[]),
    ];
    let cut = format!(
        "malformed: the capture's snap length cut the frame from {len} bytes to {}",
        len - 5
    );
    let whole = hex::encode(&spdu);
    assert_eq!(contents(file.concat()), [&whole, MARKED, MARKED, &whole, &cut]);
    assert_eq!(each(file.concat(), |it| it.source.is_some()), [true, false, false, true, false]);
    assert_eq!(contents(format!("{whole}\n{}", hex::encode(radiotap(0x50)))), [&whole, MARKED]);
    let broken = ethernet(GEONETWORKING, &geonetworking(&spdu[..50]));
    assert_eq!(contents(pcap(1, &[broken])), [DAMAGED]);
}

#[test]
fn a_batch_keeps_unsigned_bytes_sources_and_the_interfaces_of_each_section() {
    let spat = [0, 0x13, 2, 7, 7];
    let beacon = [&[0x20, 0x50, 0, 0, 0, 2, 1, 0][..], &[5; 30]].concat();
    let unsecured = ethernet(GEONETWORKING, &[&[0x11, 0, 5, 1], &beacon[..]].concat());
    let one_section = [
        section(),
        interface(1, "a"),
        interface(158, "b"),
        packet(0, &ethernet(WSMP, &[wsmp(130, &spat), vec![0; 9]].concat()), 0, &[]),
        packet(1, &[&VENDOR, &unsecured[..]].concat(), 0, &[]),
    ];
    let file = one_section.concat().repeat(2);
    let mut frames = Frames::default();
    frames.refill(&mut Reader::new(&file[..]).unwrap(), 10).unwrap();
    let seen: Vec<_> = frames.iter().map(|it| (it.interface_number(), it.unsigned)).collect();
    assert_eq!(seen, [(0, &spat[..]), (1, &beacon)].repeat(2));
    assert!(frames.iter().all(|it| it.source == Some(Address::Mac([2, 0, 0, 0, 0, 1]))));
    let keys: std::collections::HashSet<_> = frames.iter().map(|it| it.interface).collect();
    assert_eq!(keys.len(), 4);
}

#[test]
fn a_datagram_that_was_searched_keeps_only_its_spdu() {
    let spdu = signed(b"live");
    let [socket, radio] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    for datagram in [wsmp(32, &spdu), [&VENDOR, &spdu[..], b"unchecked"].concat()] {
        radio.send_to(&datagram, socket.local_addr().unwrap()).unwrap();
    }
    let control = Control::default();
    let live = Live::socket(socket, Duration::from_millis(1), &control).unwrap();
    let mut forwarded = Vec::new();
    for arrival in Arrivals::start(vec![live]) {
        for (position, frame) in arrival.frames.iter().enumerate() {
            let Body::Spdu { bytes, .. } = frame.body else { panic!("{frame:?}") };
            assert_eq!(frame.source, Some(Address::Ip(radio.local_addr().unwrap())));
            forwarded.push(arrival.frames.datagram(position).unwrap_or(bytes).to_vec());
        }
        if forwarded.len() == 2 {
            control.stop();
        }
    }
    assert_eq!(forwarded, [wsmp(32, &spdu), spdu]);
}
