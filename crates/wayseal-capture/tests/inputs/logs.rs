//! On-board-unit logs with bad records.

use crate::{contents, messages, signed};

fn record(payload: &[u8]) -> Vec<u8> {
    let time = [&1_700_000_000u32.to_le_bytes()[..], &250u16.to_le_bytes()].concat();
    [&[0x20; 17][..], &time, &[0], &(payload.len() as u16).to_le_bytes(), payload].concat()
}

#[test]
fn a_log_recovers_after_a_bad_record_in_any_place() {
    let payloads = [messages(), messages()].concat();
    let damages: [fn(&mut Vec<u8>); 4] = [
        |record| record.drain(..1).for_each(drop),
        |record| record[25] += 1,
        |record| record[25] = 0xff,
        |record| record.fill(0),
    ];
    for separator in [&b""[..], b"\n"] {
        for (kind, damage) in damages.iter().enumerate() {
            for bad in 0..4 {
                let mut records: Vec<_> = payloads.iter().map(|it| record(it)).collect();
                damage(&mut records[bad]);
                let mut found = contents(
                    records.iter().flat_map(|it| [it, separator].concat()).collect::<Vec<_>>(),
                );
                let len = records[bad].len() + separator.len();
                assert_eq!(
                    found.remove(bad),
                    format!("malformed: {len} bytes of the log that are no whole record"),
                    "{kind} in {bad}"
                );
                let good = payloads.iter().enumerate().filter(|&(number, _)| number != bad);
                assert_eq!(
                    found,
                    good.map(|(_, it)| hex::encode(it)).collect::<Vec<_>>(),
                    "{kind} in {bad}"
                );
            }
        }
    }
}

#[test]
fn a_record_inside_a_damaged_message_is_not_read() {
    let [a, b, c] = messages();
    let mut outer = signed(&record(&b));
    outer[3] = 0xff;
    let log = [record(&a), record(&outer), record(&c)].concat();
    assert_eq!(contents(log), [&hex::encode(a), crate::DAMAGED, &hex::encode(c)]);
}
