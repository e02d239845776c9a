//! The types of message, and the applications that carry each.

use core::fmt;

macro_rules! message_types {
    ($($variant:ident, $name:literal, $text:literal;)*) => {
        /// A type of message. It displays as its usual short name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum MessageType {
            $(#[doc = concat!($name, ": ", $text, ".")] $variant,)*
        }

        impl MessageType {
            /// The name in output rows, such as `SPaT`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

message_types! {
    Map, "MAP", "the layout of an intersection";
    Spat, "SPaT", "signal phase and timing";
    Bsm, "BSM", "basic safety message";
    Csr, "CSR", "common safety request";
    Eva, "EVA", "emergency vehicle alert";
    Ica, "ICA", "intersection collision alert";
    Nmea, "NMEA", "positioning corrections in NMEA's form";
    Pdm, "PDM", "probe data management";
    Pvd, "PVD", "probe vehicle data";
    Rsa, "RSA", "roadside alert";
    Rtcm, "RTCM", "positioning corrections in RTCM's form";
    Srm, "SRM", "signal request";
    Ssm, "SSM", "signal status";
    Tim, "TIM", "traveller information";
    Psm, "PSM", "personal safety message";
    Rsm, "RSM", "road safety message";
    Sdsm, "SDSM", "sensor data sharing";
    Denm, "DENM", "decentralised environmental notification";
    Cam, "CAM", "cooperative awareness";
    Poim, "POIM", "point of interest";
    Spatem, "SPATEM", "signal phase and timing, in Europe";
    Mapem, "MAPEM", "the layout of an intersection, in Europe";
    Ivim, "IVIM", "in-vehicle information";
    Srem, "SREM", "signal request, in Europe";
    Ssem, "SSEM", "signal status, in Europe";
    Evcsn, "EVCSN", "charging spot notification";
    Saem, "SAEM", "service announcement";
    Rtcmem, "RTCMEM", "positioning corrections, in Europe";
    Cpm, "CPM", "collective perception";
    Imzm, "IMZM", "interference management zone";
    Vam, "VAM", "vulnerable road user awareness";
}

use MessageType::*;

/// The types of J2735's MessageFrame, from the id 18 on.
const FROM_ID_18: [MessageType; 16] =
    [Map, Spat, Bsm, Csr, Eva, Ica, Nmea, Pdm, Pvd, Rsa, Rtcm, Srm, Ssm, Tim, Psm, Rsm];

/// Each ETSI type, with its message id and the number of its BTP port above 2000.
const ETSI: [(MessageType, u8, u8); 14] = [
    (Cam, 2, 1),
    (Denm, 1, 2),
    (Mapem, 5, 3),
    (Spatem, 4, 4),
    (Saem, 12, 5),
    (Ivim, 6, 6),
    (Srem, 9, 7),
    (Ssem, 10, 8),
    (Cpm, 14, 9),
    (Poim, 3, 10),
    (Evcsn, 11, 10),
    (Rtcmem, 13, 13),
    (Vam, 16, 18),
    (Imzm, 15, 19),
];

/// The PSIDs whose messages are known, each with the set of those.
const CARRIED: [(u32, u32); 22] = [
    (32, set(&[Bsm])),
    (36, set(&[Cam])),
    (37, set(&[Denm])),
    (39, set(&[Psm])),
    (128, set(&[Rtcm, Nmea])),
    (129, set(&[Rtcm, Nmea])),
    // Older roadside units send MAP under the PSID of SPaT.
    (130, set(&[Spat, Map])),
    (131, set(&[Tim, Rsa, Rsm])),
    (137, set(&[Spatem])),
    (138, set(&[Mapem])),
    (139, set(&[Ivim])),
    // The first edition of TS 103 301 has one PSID for a request and its answer.
    (140, set(&[Srem, Ssem])),
    // GeoNetworking's own packets hold no message.
    (141, set(&[])),
    (144, set(&[Sdsm])),
    (637, set(&[Ssem])),
    (638, set(&[Vam])),
    (639, set(&[Cpm])),
    (540_801, set(&[Saem])),
    (540_802, set(&[Rtcmem])),
    (0x20_4095, set(&[Ssm])),
    (0x20_4096, set(&[Srm])),
    (0x20_4097, set(&[Map])),
];

const fn set(types: &[MessageType]) -> u32 {
    match types {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | set(rest),
    }
}

impl MessageType {
    pub(crate) fn of_frame_id(id: u8) -> Option<Self> {
        if id == 41 {
            Some(Sdsm)
        } else {
            FROM_ID_18.get(usize::from(id.checked_sub(18)?)).copied()
        }
    }

    /// The type of an ETSI message id, and the type that `port` delivers it as.
    pub(crate) fn of_etsi_id(id: u8, port: u16) -> Option<(Self, Self)> {
        let named = ETSI.iter().find(|entry| entry.1 == id)?;
        let has_port = |entry: &&(Self, u8, u8)| 2000 + u16::from(entry.2) == port;
        let delivered = if has_port(&named) { None } else { ETSI.iter().find(has_port) };
        Some((named.0, delivered.unwrap_or(named).0))
    }

    /// The PSID that it is usually sent under.
    pub fn usual_psid(self) -> Option<u32> {
        let carriers = CARRIED.iter().filter(|(_, types)| types >> self as u32 & 1 == 1);
        carriers.min_by_key(|(_, types)| types.count_ones()).map(|&(psid, _)| psid)
    }

    /// Whether the application `psid` is known not to carry it. Of a private one, nothing is known.
    pub fn is_foreign_to(self, psid: u32) -> bool {
        carried_by(psid).is_some_and(|types| types >> self as u32 & 1 == 0)
    }
}

pub(crate) fn carried_by(psid: u32) -> Option<u32> {
    CARRIED.iter().find(|(known, _)| *known == psid).map(|(_, types)| *types)
}

impl fmt::Display for MessageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
