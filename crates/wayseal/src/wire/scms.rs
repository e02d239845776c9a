//! The files that an SCMS hands out: those of CAMP's design, and those of IEEE 1609.2.1.

use super::reader::Reader;
use super::{Certificate, DecodeError};

/// Such a file may come as the unsecured data of an SPDU. Whatever follows that is kept.
pub(super) fn unwrapped(file: &[u8]) -> &[u8] {
    let [3, 0x80, rest @ ..] = file else { return file };
    let mut reader = Reader::new(rest);
    reader.length().map_or(file, |_| &rest[reader.offset()..])
}

/// If `file` is a certificate chain file, global or local: each certificate in it, or the offset of
/// one that does not parse, with its fault.
///
/// The certificates lie among endorsements and trust lists, whose form differs from one edition to
/// the next. None of that is trusted here, so they are found by their own canonical encoding.
pub fn chain_file(
    file: &[u8],
) -> Option<impl Iterator<Item = Result<Certificate<'_>, (usize, DecodeError)>>> {
    let ([1, 0x80, 0x80 | 0x81, 0 | 0x80, ..] | [2, 0x84, 0x81, 0 | 0x80, ..]) = unwrapped(file)
    else {
        return None;
    };
    let mut offset = 0;
    Some(core::iter::from_fn(move || {
        // An authority's certificate is signed and explicit, and names its issuer or itself.
        let opens = |it: &[u8]| matches!(it, [0x80, 3, 0, 0x80..=0x82]);
        let start = offset + file.get(offset..)?.windows(4).position(opens)?;
        let certificate = Certificate::parse(&file[start..]);
        offset = start + certificate.map_or(1, |it| it.as_bytes().len());
        Some(certificate.map_err(|error| (start, error)))
    }))
}
