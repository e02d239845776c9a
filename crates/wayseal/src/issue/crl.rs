//! The payloads of revocation lists. Sign them for [`psid::CRL`](crate::psid::CRL), or ETSI's for
//! [`psid::ETSI_CRL`](crate::psid::ETSI_CRL). Times are Time32.

use alloc::vec::Vec;

use crate::HashedId8;
use crate::wire::{ETSI_CRL_CONTENT, Sink, to_vec};

/// What every IEEE 1609.2 list starts with.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The authority that the list speaks for.
    pub craca: HashedId8,
    /// The series of the certificates that it covers.
    pub series: u16,
    /// When it was issued.
    pub issued: u32,
    /// When the next is due.
    pub next: u32,
    /// Whether it adds to the full list before it.
    pub is_delta: bool,
}

/// Revoked vehicles that share their linkage authorities.
#[derive(Clone, Copy, Debug)]
pub struct Vehicles<'a> {
    /// The ids of the two authorities.
    pub authorities: [u16; 2],
    /// The period of the seeds: the first that is revoked.
    pub i: u16,
    /// How many certificates a vehicle has in each period.
    pub per_period: u8,
    /// Each vehicle's last period and two seeds. Sorted by period, they take the least room.
    pub entries: &'a [(u16, [[u8; 16]; 2])],
}

impl Header {
    fn write(&self, kind: u8, rest: impl FnOnce(&mut dyn Sink)) -> Vec<u8> {
        to_vec(|sink| {
            sink.put(&[1]);
            sink.put(&self.series.to_be_bytes());
            sink.put(&self.craca.0);
            sink.put([self.issued, self.next].map(u32::to_be_bytes).as_flattened());
            sink.preamble(&[]);
            sink.choice(kind + u8::from(self.is_delta));
            rest(sink);
        })
    }

    /// A list of certificates, each as its HashedId10 and the time when it expires anyway.
    pub fn by_hash(&self, serial: u32, entries: &[([u8; 10], u32)]) -> Vec<u8> {
        self.write(0, |sink| {
            sink.preamble(&[]);
            sink.put(&serial.to_be_bytes());
            sink.list(entries, |sink, (id, expiry)| {
                sink.preamble(&[]);
                sink.put(id);
                sink.put(&expiry.to_be_bytes());
            });
        })
    }

    /// A list of vehicles.
    pub fn by_linkage(&self, index_within_i: u8, vehicles: &Vehicles) -> Vec<u8> {
        let runs: Vec<_> = vehicles.entries.chunk_by(|a, b| a.0 == b.0).collect();
        let write_run = |sink: &mut dyn Sink, run: &&[(u16, [[u8; 16]; 2])]| {
            sink.preamble(&[]);
            sink.put(&run[0].0.to_be_bytes());
            sink.list(run, |sink, (_, seeds)| {
                sink.preamble(&[]);
                sink.put(seeds.as_flattened());
            });
        };
        self.write(2, |sink| {
            sink.preamble(&[false, true]);
            sink.put(&vehicles.i.to_be_bytes());
            sink.put(&[index_within_i]);
            // One JMaxGroup with one LAGroup, or nothing at all.
            sink.list(&[()][..runs.len().min(1)], |sink, ()| {
                sink.put(&[0, vehicles.per_period]);
                sink.list(&[()], |sink, ()| {
                    sink.preamble(&[]);
                    sink.put(vehicles.authorities.map(u16::to_be_bytes).as_flattened());
                    sink.list(&runs, write_run);
                });
            });
        })
    }
}

/// An ETSI TS 102 941 list.
pub fn etsi(issued: u32, next: u32, entries: &[HashedId8]) -> Vec<u8> {
    to_vec(|sink| {
        sink.put(&[1]);
        sink.choice(ETSI_CRL_CONTENT);
        sink.preamble(&[]);
        sink.unsigned(1u8);
        sink.put([issued, next].map(u32::to_be_bytes).as_flattened());
        sink.list(entries, |sink, id| sink.put(&id.0));
    })
}
