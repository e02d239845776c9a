//! File formats. Each turns a stream into frames.

pub(crate) mod binary;
pub(crate) mod capture;
pub(crate) mod obu_log;
pub(crate) mod pcap;
pub(crate) mod pcapng;
pub(crate) mod record;
pub(crate) mod text;
