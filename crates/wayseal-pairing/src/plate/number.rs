//! Plates, however they are written, and the identities made of them.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::GeneralSecurityProfile;

use crate::encoding::{take, text};
use crate::error::{limit, require};
use crate::{Decode, Encode, Error, Result};

/// An identity has at most 255 bytes, 16 of which are lengths and the epoch.
const MAX_LEN: usize = 239;

/// A jurisdiction and a plate, written `DE:B-AB 12`. Case does not matter, and any run of
/// separators counts as one hyphen, so `B-AB 12` and `BA-B 12` stay distinct. Capitals that look
/// the same in different scripts are the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plate {
    jurisdiction: String,
    number: String,
}

fn is_separator(c: char) -> bool {
    let is_dash = matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{ff0d}');
    is_dash || c.is_whitespace() || "._/:,\u{b7}\u{2022}\u{30fb}".contains(c)
}

/// Marks that editors and web pages leave in text, and nobody sees.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn normalise(part: &str) -> Result<String> {
    let visible = part.chars().filter(|&c| !is_invisible(c));
    let upper: String = visible.nfd().flat_map(char::to_uppercase).nfc().collect();
    let is_allowed = |c: char| c.is_alphanumeric() || is_combining_mark(c) || is_separator(c);
    if let Some(other) = upper.chars().find(|&c| !is_allowed(c)) {
        return Err(Error::PlateCharacter(other));
    }
    Ok(upper.split(is_separator).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-"))
}

/// The one character that stands for all that look like `c` (Unicode's UTS 39), if there is one.
fn prototype(c: char) -> Option<char> {
    let mut room = [0; 4];
    let mut skeleton = unicode_security::skeleton(c.encode_utf8(&mut room));
    // The standard's name for every upright stroke is `l`.
    skeleton.next().filter(|_| skeleton.next().is_none()).map(|it| if it == 'l' { 'I' } else { it })
}

/// One capital or digit for all capitals that look the same.
fn look_alike(c: char) -> char {
    let is_usual =
        |it: &char| (it.is_uppercase() || it.is_ascii_digit()) && it.identifier_allowed();
    prototype(c).filter(|it| c.is_uppercase() && !c.is_ascii() && is_usual(it)).unwrap_or(c)
}

/// Whether a digit or a letter without case passes for one in ASCII, or for a dash. Folding those
/// would merge plates that differ in their own scripts.
fn passes_for_ascii(c: char) -> bool {
    let is_like = |it: char| it.is_ascii() || Some(it) == prototype('\u{30fc}');
    !c.is_ascii() && !c.is_uppercase() && prototype(c).is_some_and(is_like)
}

/// As [`normalise`], with one spelling for all that look the same.
fn normalise_distinct(part: &str) -> Result<String> {
    let plain = normalise(&normalise(part)?.nfkc().collect::<String>())?;
    let folded: String = plain.nfd().map(look_alike).nfc().collect();
    let has_ascii = folded.contains(|c: char| c.is_ascii_alphanumeric());
    let is_refused =
        |&c: &char| (c != '-' && !c.identifier_allowed()) || (has_ascii && passes_for_ascii(c));
    folded.chars().find(is_refused).map_or(Ok(()), |c| Err(Error::PlateCharacter(c)))?;
    Ok(folded)
}

impl Plate {
    fn read(written: &str, normalise: fn(&str) -> Result<String>) -> Result<Self> {
        limit("a plate", written.len(), 4 * MAX_LEN)?;
        let (jurisdiction, number) = written.split_once(':').unwrap_or(("", written));
        let plate = Self { jurisdiction: normalise(jurisdiction)?, number: normalise(number)? };
        let hint =
            Error::Invalid("a plate is a jurisdiction, a colon and a number, such as DE:B-AB 12");
        require(!plate.jurisdiction.is_empty() && !plate.number.is_empty(), hint)?;
        limit("a plate", plate.jurisdiction.len() + plate.number.len(), MAX_LEN)?;
        Ok(plate)
    }

    /// Whether it cannot pass for another. A stored key may have a plate that can.
    pub(super) fn is_distinct(&self) -> bool {
        [&self.jurisdiction, &self.number]
            .iter()
            .all(|part| normalise_distinct(part).as_ref() == Ok(part))
    }
}

impl FromStr for Plate {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        Self::read(written, normalise_distinct)
    }
}

impl fmt::Display for Plate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.jurisdiction, self.number)
    }
}

/// A plate in one epoch. It is encoded behind a length byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) plate: Plate,
    pub(crate) epoch: u32,
}

impl Identity {
    /// ⟨jurisdiction, plate, epoch⟩, as the schemes take it.
    pub(super) fn bytes(&self) -> Vec<u8> {
        framed![self.plate.jurisdiction.as_str(), self.plate.number.as_str(), self.epoch].to_bytes()
    }
}

impl Encode for Identity {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        let bytes = self.bytes();
        joined![bytes.len() as u8, &bytes[..]].encode(out);
    }
}

impl Decode for Identity {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let len = u8::decode(input)?;
        let bytes = take(input, len.into())?;
        let rest = &mut &*bytes;
        let mut field = || u32::decode(rest).and_then(|len| take(rest, len as usize));
        let written = [text(field()?)?, text(field()?)?].join(":");
        let identity =
            Self { plate: Plate::read(&written, normalise)?, epoch: u32::from_bytes(field()?)? };
        let is_normal = identity.bytes() == bytes;
        require(is_normal, Error::Malformed("its plate is not in normal form")).map(|()| identity)
    }
}

#[test]
fn every_plate_that_can_be_issued_can_send() {
    let plates = ('\0'..='\u{ffff}').filter_map(|c| alloc::format!("X:{c}").parse::<Plate>().ok());
    let refused: Vec<_> = plates.filter(|plate| !plate.is_distinct()).collect();
    assert_eq!(refused, []);
}
