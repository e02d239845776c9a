//! Provider service identifiers: the numbers that say which application a message is for.

/// Basic safety message.
pub const BSM: u32 = 32;
/// Cooperative awareness message.
pub const CAM: u32 = 36;
/// Decentralised environmental notification message.
pub const DENM: u32 = 37;
/// Signal phase and timing, in the US.
pub const SPAT: u32 = 130;
/// Certificates that one station sends another outside any signed message.
pub const CERTIFICATE_DISTRIBUTION: u32 = 136;
/// Signal phase and timing, in Europe.
pub const SPATEM: u32 = 137;
/// An IEEE 1609.2 revocation list.
pub const CRL: u32 = 256;
/// Requests to, and responses from, the authorities of an SCMS.
pub const SECURITY_MANAGEMENT: u32 = 35;
/// An ETSI revocation list.
pub const ETSI_CRL: u32 = 622;
/// Requests to, and responses from, the authorities of ETSI TS 102 941.
pub const CERTIFICATE_REQUEST: u32 = 623;
/// An ETSI certificate trust list.
pub const TRUST_LIST: u32 = 624;

/// The usual short name of a PSID's messages.
pub fn name(psid: u32) -> Option<&'static str> {
    Some(match psid {
        BSM => "BSM",
        SECURITY_MANAGEMENT => "security management",
        CAM => "CAM",
        DENM => "DENM",
        38 => "misbehaviour report",
        39 => "PSM",
        128 => "RTCM",
        SPAT => "SPaT",
        131 => "TIM",
        135 => "WSA",
        CERTIFICATE_DISTRIBUTION => "certificate distribution",
        SPATEM => "SPATEM",
        138 => "MAPEM",
        139 => "IVIM",
        140 => "SREM",
        141 => "GeoNetworking management",
        CRL => "CRL",
        ETSI_CRL => "ETSI CRL",
        CERTIFICATE_REQUEST => "certificate request",
        TRUST_LIST => "trust list",
        637 => "SSEM",
        638 => "VAM",
        639 => "CPM",
        2_113_685 => "SSM",
        2_113_686 => "SRM",
        2_113_687 => "MAP",
        _ => return None,
    })
}
