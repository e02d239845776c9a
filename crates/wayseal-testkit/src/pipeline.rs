//! What a traffic centre gets from its roadside units, as the JSON of the US DOT's pipeline.

use rayon::prelude::*;

use crate::traffic::bsm;
use crate::{NOW, Pki, SECOND, unix_micros};

/// A message as one unit heard it, and the verdict that it must get.
#[derive(Clone)]
pub struct Heard {
    pub time: u64,
    pub unit: u8,
    pub spdu: Vec<u8>,
    pub verdict: &'static str,
}

impl Heard {
    /// `serial` comes back as `metadata.serialId.recordId`.
    pub fn json(&self, serial: usize) -> String {
        let time = jiff::Timestamp::from_microsecond(unix_micros(self.time) as i64).unwrap();
        let hex = hex::encode_upper(&self.spdu);
        let unit = self.unit;
        // The first time on the line is not that of arrival.
        format!(
            r#"{{"metadata":{{"recordGeneratedAt":"2020-01-01T00:00:00Z","recordType":"bsmTx","securityResultCode":"success","payloadType":"us.dot.its.jpo.ode.model.OdeAsn1Payload","serialId":{{"bundleSize":1,"bundleId":0,"recordId":{serial},"serialNumber":0}},"odeReceivedAt":"{time}","schemaVersion":8,"originIp":"192.0.2.{unit}","asn1":"{hex}"}},"payload":{{"dataType":"us.dot.its.jpo.ode.model.OdeHexByteArray","data":{{"bytes":"{hex}"}}}}}}"#
        )
    }
}

/// Ten BSMs a second from each vehicle, in the order of their arrival, with copies, replays and
/// forgeries among them. Vehicles change their pseudonym in turns, and begin each with digests.
pub fn mixed_traffic(pki: &Pki, vehicles: usize, seconds: usize) -> Vec<Heard> {
    const PSEUDONYM_TICKS: usize = 200;
    let ticks = 10 * seconds;
    let of_vehicle = |vehicle: usize| {
        let mut all = Vec::new();
        let mut start = 0;
        while start < ticks {
            let len = if start == 0 { 5 + vehicle * 7 % PSEUDONYM_TICKS } else { PSEUDONYM_TICKS };
            let end = if start + len + 5 > ticks { ticks } else { start + len };
            let number = start * vehicles + vehicle;
            let pseudonym = pki.vehicle(number);
            for tick in start..end {
                let time =
                    NOW + (tick * vehicles + vehicle) as u64 * SECOND / (10 * vehicles as u64);
                let message = pseudonym.message(32, time).payload(&bsm(number, tick).frame());
                let message = if (tick - start) % 5 == 3 { message } else { message.by_digest() };
                let kind = (tick + vehicle) % 40;
                let spdu = if kind == 0 { message.sign_badly() } else { message.sign() };
                let hearings: &[_] = match kind {
                    0 => &[(0, 1, "bad_signature")],
                    1..=4 => &[(0, 1, "valid"), (30, 2, "copy")],
                    5 => &[(0, 1, "valid"), (3000, 1, "replay")],
                    6 => &[(0, 2, "valid"), (30, 1, "copy"), (4000, 1, "replay")],
                    _ => &[(0, 1, "valid")],
                };
                all.extend(hearings.iter().map(|&(millis, unit, verdict)| Heard {
                    time: time + millis * 1000,
                    unit,
                    spdu: spdu.clone(),
                    verdict,
                }));
            }
            start = end;
        }
        all
    };
    let mut all: Vec<_> = (0..vehicles).into_par_iter().flat_map_iter(of_vehicle).collect();
    all.sort_by_key(|it| it.time);
    all
}
