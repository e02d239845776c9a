//! Messages in dumps, logs and tables.

use data_encoding::{BASE64, BASE64URL_NOPAD};
use proptest::prelude::*;
use wayseal::Time;
use wayseal_capture::{Annotator, Error, Reader};
use wayseal_testkit::framing::{WSMP, ethernet, wsmp};
use wayseal_testkit::{Pki, seeded};

use crate::{DAMAGED, contents, messages, signed, times};

fn lines(messages: &[Vec<u8>], line: impl Fn(&[u8]) -> String) -> String {
    messages.iter().map(|message| line(message) + "\n").collect()
}

fn wrapped(text: &str, width: usize) -> String {
    text.as_bytes()
        .chunks(width)
        .map(|it| str::from_utf8(it).unwrap())
        .collect::<Vec<_>>()
        .join("\n")
}

fn grouped(bytes: &[u8], len: usize) -> String {
    bytes.chunks(len).map(hex::encode).collect::<Vec<_>>().join(" ")
}

fn dump(bytes: &[u8], row: impl Fn(usize, &[u8]) -> String) -> String {
    bytes
        .chunks(16)
        .enumerate()
        .map(|(number, bytes)| row(16 * number, bytes))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The column of text looks like hex, as it may.
fn wireshark(bytes: &[u8]) -> String {
    dump(bytes, |at, row| format!("{at:04x}  {:47}   ab cd", grouped(row, 1)))
}

#[test]
fn every_form_gives_the_same_messages() {
    let framed = |it: &[u8]| ethernet(WSMP, &wsmp(32, it));
    type Form<'a> = &'a dyn Fn(&[u8]) -> String;
    let forms: [Form; 18] = [
        &|it| BASE64.encode(it),
        &|it| format!("0000 32 {}", hex::encode(it)),
        &|it| BASE64.encode(&framed(it)),
        &|it| BASE64URL_NOPAD.encode(it),
        &|it| wrapped(&BASE64.encode(it), 76),
        &|it| wrapped(&hex::encode(it), 60),
        &|it| wrapped(&grouped(&framed(it), 1), 48),
        &|it| format!("01{}", hex::encode(wsmp(32, it))),
        &|it| {
            format!(
                "Frame (9 bytes):\n{}\nBitstring tvb (1 byte):\n0000  80    .\n",
                wireshark(&framed(it))
            )
        },
        &|it| dump(it, |at, row| format!("{at:08x}: {:39}  beef", grouped(row, 2))),
        &|it| {
            format!(
                "20:26:40.001 IP a.4000 > b.9000: UDP\n{}",
                dump(&crate::build::udp(it), |at, row| format!(
                    "\t0x{at:04x}:  {}",
                    grouped(row, 2)
                ))
            )
        },
        &|it| {
            dump(it, |at, row| {
                format!(
                    "{at:08x}  {:23}  {:23}  |ab|",
                    grouped(&row[..row.len().min(8)], 1),
                    grouped(row.get(8..).unwrap_or_default(), 1)
                )
            }) + &format!("\n{:08x}", it.len())
        },
        &|it| {
            format!(
                "radio up\n\x1b[32mINFO\x1b[0m sha={} rx={} rssi=-71",
                "5e".repeat(32),
                hex::encode(it)
            )
        },
        &|it| format!("May 28 12:00:05: {} (done)", grouped(it, 1)),
        &|it| format!("number,message\n12,{}", hex::encode_upper(it)),
        &|it| {
            format!(
                r#"{{"raw":"{}","again":"{0}","payload":"00140c{}"}}"#,
                hex::encode(it),
                "17".repeat(12)
            )
        },
        &|it| format!("{{\n  \"data\": \"{}\"\n}}", BASE64.encode(it).replace('/', "\\/")),
        &|it| format!("# {}\nrx 0x{0}", hex::encode(it)),
    ];
    for form in forms {
        let text = lines(&messages(), form);
        for text in [text.replace('\n', "\r\n"), text.trim_end().into(), text] {
            assert_eq!(contents(&text), messages().map(hex::encode), "{text}");
        }
    }
    let array = format!("{{\"messages\": {:?}}}", messages().map(|it| BASE64.encode(&it)));
    assert_eq!(contents(array), messages().map(hex::encode));
}

#[test]
fn hexdump_swaps_bytes_and_leaves_repeated_rows_out() {
    let message = signed(&[7; 64]);
    for is_octal in [false, true] {
        let offset = |at: usize| if is_octal { format!("{at:07o}") } else { format!("{at:07x}") };
        let text = dump(&message, |at, row| match at {
            32 => "*".into(),
            48 => String::new(),
            _ => {
                let word =
                    |pair: &[u8]| format!(" {:02x}{:02x}", pair.get(1).unwrap_or(&0), pair[0]);
                offset(at) + &row.chunks(2).map(word).collect::<String>()
            }
        });
        let text = format!("{}\n{}\n", text.replace("\n\n", "\n"), offset(message.len()));
        assert_eq!(contents(&text), [hex::encode(&message)], "{text}");
    }
}

#[test]
fn wrapped_items_need_not_end_in_a_short_line() {
    let messages = messages();
    assert_eq!(contents(wrapped(&hex::encode(messages.concat()), 60)), messages.map(hex::encode));
    let certificate = Pki::default().ca.bytes;
    assert_eq!(
        contents(wrapped(&hex::encode(certificate.repeat(2)), 60)),
        vec![hex::encode(certificate); 2]
    );
}

#[test]
fn a_long_row_of_tiny_items_is_not_searched_again_for_each() {
    let message = hex::encode(signed(b"first"));
    let tiny = "030020017f".repeat(100_000);
    let found = contents(wrapped(&(message.clone() + &tiny), 60));
    assert_eq!(found.len(), 2);
    assert!(found[0] == message && found[1].starts_with("malformed: line 1 starts with no"));
}

#[test]
fn a_line_gives_its_time() {
    let message = hex::encode(signed(b"now"));
    let log = format!(
        "2023-11-14T22:13:20.5Z rx {message}\n\
         {{\"asn1\":\"{message}\",\"at\":\"2023-11-14 23:13:21+01:00\"}}\n\
         2023-11-14 22:13:22 has no zone {message}\n\
         2023-11-14T22:13:23Z received:\n{}\n",
        wireshark(&signed(b"now"))
    );
    let time = |millis: i64| Some(Time::from_unix_micros((1_700_000_000_000 + millis) * 1000));
    assert_eq!(times(log), [time(500), time(1000), None, time(3000)]);
}

#[test]
fn a_damaged_message_in_a_log_gets_a_row() {
    let message = hex::encode(signed(b"whole"));
    let log = format!(
        "rx {message}\nrx {}\nrx {}\nrx {}zz{}\nrx ffffffff{}\nid 03810012\n",
        &message[..10],
        &message[..101],
        &message[..50],
        &message[52..],
        &message[8..],
    );
    let expected = [
        &message,
        DAMAGED,
        "malformed: line 3 has an odd number of hex digits",
        "malformed: line 4 has 'z', which is not a hex digit",
        "malformed: line 5 starts with no SPDU, WSMP or GeoNetworking header, and holds no signed message",
    ];
    assert_eq!(contents(log), expected);
    let base64 = BASE64.encode(&signed(b"whole"));
    let text = format!("{base64}\n{}\n{}!{}\n", &base64[..41], &base64[..9], &base64[10..]);
    assert_eq!(contents(text), [&message, DAMAGED, "malformed: line 3 is not base64"]);
}

#[test]
fn each_message_of_a_plain_line_is_an_item() {
    let [a, b, c] = messages().map(hex::encode);
    for line in [
        format!(r#"["{a}","{b}"]"#),
        format!("{a},{b}"),
        format!("{a} {b}"),
        format!("{a}{b}"),
        format!("aabbccdd{a}aabbccdd{b}"),
    ] {
        assert_eq!(contents(format!("{line}\n{c}\n")), [&*a, &b, &c], "{line}");
        assert_eq!(contents(format!("{c}\n{line}")), [&*c, &a, &b], "{line}");
    }
    let text = format!("{a}deadbeef\n{a} {}\n{a}aabbccdd{}\n", &b[..80], &b[..20]);
    assert_eq!(contents(text), [&a, &a, DAMAGED, &a, DAMAGED]);
}

#[test]
fn an_unsigned_message_on_a_plain_line_may_have_a_long_trailer() {
    const UNSIGNED: &str = "unsigned: a WSM without an SPDU";
    let [a, b, _] = messages().map(hex::encode);
    let spat = hex::encode(wsmp(130, &[0, 0x13, 2, 7, 7]));
    let text = format!("{a}\n{spat}{}\n{spat} {b}\n", "5e".repeat(40));
    assert_eq!(contents(text), [&a, UNSIGNED, UNSIGNED, &b]);
}

#[test]
fn a_long_word_beside_a_message_gets_a_row_unless_it_is_a_piece_of_it() {
    const SUSPECT: &str = "malformed: line 1 starts with no SPDU, WSMP or GeoNetworking header, and holds no signed message";
    let [a, b, c] = messages().map(hex::encode);
    let line = format!(r#"{{"m":["{a}","ffff{}","ffff{}"]}}"#, &b[4..], &c[4..]);
    assert_eq!(contents(line), [&a, SUSPECT, SUSPECT]);
    let long = hex::encode(signed(&[0x77; 100]));
    assert_eq!(contents(format!("rx {long} payload {}", "77".repeat(100))), [long]);
}

#[test]
fn a_log_may_group_its_digits_in_fours() {
    let even_and_odd = [signed(b"four"), signed(b"fours")];
    let log = lines(&even_and_odd, |it| format!("May 28 2026 rx {} (done)", grouped(it, 2)));
    assert_eq!(contents(log), even_and_odd.map(hex::encode));
}

#[test]
fn a_lost_row_spoils_only_its_own_message() {
    let [a, b, _] = messages();
    let without = |text: String, lost: usize| {
        let kept = text.lines().enumerate().filter(|&(number, _)| number != lost);
        kept.map(|(_, line)| format!("{line}\n")).collect::<String>()
    };
    for lost in [0, 3] {
        assert_eq!(
            contents(without(wireshark(&a), lost) + &wireshark(&b)),
            [
                "malformed: line 1 starts a dump whose offsets do not match its bytes",
                &hex::encode(&b)
            ]
        );
    }
    let [first, second] = [&a, &b].map(|it| wrapped(&hex::encode(it), 60));
    assert_eq!(contents(without(first, 3) + &second), [DAMAGED, &hex::encode(&b)]);
}

#[test]
fn a_plain_file_keeps_its_damaged_lines_apart() {
    let [a, b, c] = messages().map(hex::encode);
    assert_eq!(contents(format!("{}\n{}\n{c}\n", &a[..60], &b[..60])), [DAMAGED, DAMAGED, &c]);
    let certificate = hex::encode(Pki::default().ca.bytes);
    assert_eq!(
        contents(format!("2023-11-14T22:13:20Z {certificate}\n{certificate}\nend\n")),
        [
            "malformed: line 1 has 'T', which is not a hex digit",
            &certificate,
            "malformed: line 3 has 'n', which is not a hex digit",
        ]
    );
}

#[test]
fn a_log_is_refused_only_if_it_has_no_message() {
    let chatter = format!("2023-11-14T22:13:20Z key {}\n", "5e".repeat(100));
    let refusal = Reader::new(chatter.as_bytes()).err();
    assert!(
        matches!(&refusal, Some(Error::WrongKind(what)) if what.contains("no line holds a message"))
    );
    let message = hex::encode(signed(b"late"));
    assert_eq!(contents("starting up\n".repeat(10_000) + "rx " + &message), [message]);
}

#[test]
fn a_pipe_is_not_read_past_the_first_message() {
    struct Silent;
    impl std::io::Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("a live pipe would block here")
        }
    }
    for start in ["", "starting up\nrx "] {
        let text = format!("{start}{}\n", hex::encode(&messages()[0]));
        let mut reader = Reader::new(std::io::Read::chain(text.as_bytes(), Silent)).unwrap();
        assert_eq!(reader.next_frame().unwrap().unwrap().item, 1);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn damage_to_one_message_never_hides_it_or_costs_another(
        at in any::<prop::sample::Index>(),
        lost in 0..4usize,
        junk in "[0-9a-zA-Z :*é=+-]{0,3}",
    ) {
        static MESSAGES: std::sync::LazyLock<[Vec<u8>; 3]> = std::sync::LazyLock::new(messages);
        let forms: [fn(&[u8]) -> String; 6] = [
            |it| hex::encode(it),
            |it| BASE64.encode(it),
            |it| wrapped(&hex::encode(it), 60) + "\n",
            wireshark,
            |it| format!("2023-11-14T22:13:20Z rx {}", hex::encode(it)),
            |it| format!(r#"{{"data":"{}"}}"#, BASE64.encode(it)),
        ];
        for form in forms {
            let [first, mut second, third] = MESSAGES.each_ref().map(|it| form(it));
            let at = at.index(second.len() - lost);
            second.replace_range(at..at + lost, &junk);
            let text = format!("{first}\n{second}\n{third}\n");
            let found = contents(&text);
            prop_assert!(found.len() >= 3, "{text}");
            prop_assert_eq!(&found[0], &hex::encode(&MESSAGES[0]), "{}", text);
            prop_assert_eq!(found.last().unwrap(), &hex::encode(&MESSAGES[2]), "{}", text);

            let mut annotator = Annotator::new(Vec::new());
            annotator.begin(std::io::Cursor::new(text)).unwrap();
            found.iter().for_each(|_| annotator.annotate("seen").unwrap());
            prop_assert_eq!(contents(annotator.finish().unwrap()).len(), found.len());
        }
    }
}
