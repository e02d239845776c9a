//! The WAVE Short Message Protocol, version 3 (IEEE 1609.3).

use wayseal::Verdict;

use super::content::is_spdu;
use crate::{Body, Frame, RING_PSID, Skipped};

pub(crate) const ETHER_TYPE: u16 = 0x88dc;
const VERSION: u8 = 3;
const HAS_EXTENSIONS: u8 = 0x08;
/// The first PSID that takes one, two, three and four bytes.
const PSID_BASES: [u32; 4] = [0, 0x80, 0x4080, 0x20_4080];

pub(super) struct Wsm<'a> {
    psid: Option<u32>,
    /// What the header says, which `data` may fall short of or exceed.
    pub(super) len: usize,
    pub(super) data: &'a [u8],
}

pub(super) fn may_begin(bytes: &[u8]) -> bool {
    matches!(bytes, [0x03, 0..=3, ..] | [0x0b, ..])
}

pub(super) fn body(packet: &[u8]) -> Frame<'_> {
    let wsm = match parse(packet) {
        Ok(wsm) => wsm,
        Err(skipped) => return Frame::of(Body::Skipped(skipped)),
    };
    match wsm.data.get(..wsm.len) {
        Some(bytes) if is_spdu(bytes) || bytes.starts_with(&[3]) => Frame::spdu(bytes, wsm.psid),
        Some(bytes) if wsm.psid == Some(RING_PSID) => Frame::of(Body::Ring(bytes)),
        Some(bytes) => Frame::without_spdu(bytes, "a WSM without an SPDU"),
        None => Frame::skipped(
            Verdict::Malformed,
            format!("a WSM of {} bytes is cut short at {}", wsm.len, wsm.data.len()),
        ),
    }
}

pub(super) fn parse(mut rest: &[u8]) -> Result<Wsm<'_>, Skipped> {
    let malformed = || Skipped::new(Verdict::Malformed, "a bad or short WSMP header");
    let first = *rest.split_off_first().ok_or_else(malformed)?;
    if first & !HAS_EXTENSIONS != VERSION {
        return Err(Skipped::new(
            Verdict::Unsupported,
            format!("WSMP version {}, subtype {}", first & 7, first >> 4),
        ));
    }
    skip_extensions(&mut rest, first & HAS_EXTENSIONS != 0).ok_or_else(malformed)?;
    let transport = *rest.split_off_first().ok_or_else(malformed)?;
    let psid = match transport {
        0 | 1 => Some(psid(&mut rest).ok_or_else(malformed)?),
        // Two port numbers stand in for the PSID.
        2 | 3 => rest.split_off(..4).map(|_| None).ok_or_else(malformed)?,
        _ => return Err(Skipped::new(Verdict::Unsupported, format!("WSMP transport {transport}"))),
    };
    skip_extensions(&mut rest, transport & 1 == 1).ok_or_else(malformed)?;
    let len = count(&mut rest).ok_or_else(malformed)?;
    Ok(Wsm { psid, len, data: rest })
}

/// One byte, or two with the top bit set.
pub(super) fn count(rest: &mut &[u8]) -> Option<usize> {
    match usize::from(*rest.split_off_first()?) {
        short @ ..0x80 => Some(short),
        high => Some((high & 0x7f) << 8 | usize::from(*rest.split_off_first()?)),
    }
}

fn skip_extensions(rest: &mut &[u8], present: bool) -> Option<()> {
    for _ in 0..if present { count(rest)? } else { 0 } {
        let _id = rest.split_off_first()?;
        let len = count(rest)?;
        rest.split_off(..len)?;
    }
    Some(())
}

/// The leading ones of the first byte count the bytes that follow.
fn psid(rest: &mut &[u8]) -> Option<u32> {
    let first = *rest.split_off_first()?;
    let following = first.leading_ones() as usize;
    let base = PSID_BASES.get(following)?;
    let top = u32::from(first & 0x7f >> following);
    Some(
        base + rest
            .split_off(..following)?
            .iter()
            .fold(top, |value, &byte| value << 8 | u32::from(byte)),
    )
}

/// The header for `len` bytes, fewer than 2^14. `None` if the PSID has no encoding.
pub(crate) fn header(psid: u32, len: u16) -> Option<Vec<u8>> {
    let following = PSID_BASES.iter().rposition(|&base| psid >= base)?;
    let offset =
        Some(psid - PSID_BASES[following]).filter(|offset| offset >> (7 * (following + 1)) == 0)?;
    let mut psid = offset.to_be_bytes()[3 - following..].to_vec();
    psid[0] |= !(0xff >> following);
    let len = if len < 0x80 { vec![len as u8] } else { (0x8000 | len).to_be_bytes().to_vec() };
    Some([vec![VERSION, 0], psid, len].concat())
}
