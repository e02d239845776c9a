//! Long captures of BSMs or CAMs, for benchmarks and tests of memory.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::payload::{Bsm, Cam};
use crate::{Credential, Curve, Draft, NOW, Pki, RForm, SECOND, framing};

const RATE_HZ: usize = 10;
/// Every fifth BSM carries its certificate.
const CERTIFICATE_EVERY: usize = 5;
/// With these, a BSM has 94 bytes.
const SECOND_PART_LEN: usize = 53;

/// Vehicles drive north through Ann Arbor, side by side.
pub fn bsm(vehicle: usize, tick: usize) -> Bsm {
    let north = (tick % 10_000) as f64 * 9e-6;
    let east = (vehicle % 1000) as f64 * 2e-4;
    Bsm::at(1001 + vehicle as u32, 42.28 + north, -83.74 + east).with(|it| {
        it.count = (tick % 128) as u8;
        it.more = Some(vec![0; SECOND_PART_LEN].into());
    })
}

#[derive(Clone, Copy)]
pub struct Traffic {
    pub vehicles: usize,
    pub seconds: usize,
    /// Whether each message comes under a certificate that was never used before.
    pub every_sender_new: bool,
    pub every_signature_bad: bool,
    pub r_form: RForm,
    /// With a curve, they send CAMs under explicit tickets on it, and otherwise BSMs.
    pub tickets: Option<Curve>,
}

impl Traffic {
    /// Vehicles that keep their certificates, and send the whole R.
    pub fn steady(vehicles: usize, seconds: usize) -> Self {
        Self {
            vehicles,
            seconds,
            every_sender_new: false,
            every_signature_bad: false,
            r_form: RForm::Compressed,
            tickets: None,
        }
    }

    pub fn count(&self) -> usize {
        self.vehicles * self.seconds * RATE_HZ
    }

    /// Each message's Time64 and SPDU, a second's worth at a time.
    pub fn seconds<'a>(&'a self, pki: &'a Pki) -> impl Iterator<Item = Vec<(u64, Vec<u8>)>> + 'a {
        let fleet: Vec<Credential> =
            (0..self.vehicles).into_par_iter().map(|number| self.credential(pki, number)).collect();
        let per_second = self.vehicles * RATE_HZ;
        (0..self.seconds).map(move |second| {
            let indices = (second * per_second..(second + 1) * per_second).into_par_iter();
            indices.map(|index| self.message(pki, &fleet, index)).collect()
        })
    }

    fn credential(&self, pki: &Pki, number: usize) -> Credential {
        let ticket = |curve| Draft::end_entity(&format!("ticket {number}"), &[36]).on(curve);
        self.tickets.map_or_else(|| pki.vehicle(number), |curve| pki.ca.issue(ticket(curve)))
    }

    fn message(&self, pki: &Pki, fleet: &[Credential], index: usize) -> (u64, Vec<u8>) {
        let tick = index / self.vehicles;
        let vehicle = index % self.vehicles;
        let time = NOW + index as u64 * SECOND / (self.vehicles * RATE_HZ) as u64;
        let newcomer = self.every_sender_new.then(|| self.credential(pki, index));
        let id = if self.every_sender_new { index } else { vehicle };
        let (psid, payload) = match self.tickets {
            Some(_) => (36, Cam { station: id as u32, ..Cam::CAR }.packet()),
            None => (32, bsm(id, tick).frame()),
        };
        let mut message = newcomer
            .as_ref()
            .unwrap_or(&fleet[vehicle])
            .message(psid, time)
            .payload(&payload)
            .r(self.r_form);
        if newcomer.is_none() && tick > 0 && !(tick + vehicle).is_multiple_of(CERTIFICATE_EVERY) {
            message = message.by_digest();
        }
        (time, if self.every_signature_bad { message.sign_badly() } else { message.sign() })
    }

    pub fn write_pcap(&self, pki: &Pki, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&framing::pcap_header(framing::ETHERNET_LINK))?;
        self.seconds(pki).flatten().try_for_each(|(time, spdu)| {
            let packet =
                |_| framing::ethernet(framing::GEONETWORKING, &framing::geonetworking(&spdu));
            out.write_all(&match self.tickets.map(packet) {
                Some(frame) => framing::pcap_record(time, &frame),
                None => framing::bsm_record(time, &spdu),
            })
        })
    }
}
