//! Bytes as text: hex as people paste it, and base64.

use data_encoding::BASE64_NOPAD;

/// Between bytes, and around a line that was copied from source code or saved by a spreadsheet.
const SEPARATORS: [char; 12] =
    [':', ',', ';', '-', '"', '\'', '[', ']', '{', '}', '\u{feff}', '\u{1a}'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Hex,
    Base64,
}

impl Encoding {
    /// Replaces `bytes` with those of a line. Fails with what is wrong with the line.
    pub(super) fn decode(self, line: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
        bytes.clear();
        match self {
            Self::Hex => decode_hex(line, bytes),
            Self::Base64 if line.starts_with("// ") => Ok(()),
            Self::Base64 => {
                let content = line.split('#').next().unwrap_or(line);
                let is_around =
                    |c: char| c != '-' && (c.is_whitespace() || SEPARATORS.contains(&c));
                *bytes = decode_base64(content.trim_matches(is_around)).ok_or("is not base64")?;
                Ok(())
            }
        }
    }
}

/// The words of a line of hex, before any comment.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let content = line.split('#').next().and_then(|line| line.split("//").next()).unwrap_or(line);
    content
        .split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
        .filter(|word| !word.is_empty())
}

fn decode_hex(line: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
    // Nearly every line is plain digits.
    bytes.resize(line.len() / 2, 0);
    if hex::decode_to_slice(line, bytes).is_ok() {
        return Ok(());
    }
    bytes.clear();
    words(line).flat_map(|word| word.split("\\x")).try_for_each(|word| push_hex_word(word, bytes))
}

pub(super) fn push_hex_word(word: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
    let prefixed = word.strip_prefix("0x").or(word.strip_prefix("0X"));
    let digits = prefixed.unwrap_or(word);
    if let Some(other) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        return Err(format!("has {other:?}, which is not a hex digit"));
    }
    match prefixed.filter(|digit| digit.len() == 1) {
        Some(digit) => bytes.extend(u8::from_str_radix(digit, 16)),
        None => bytes.extend(hex::decode(digits).or(Err("has an odd number of hex digits"))?),
    }
    Ok(())
}

/// In either alphabet, padded or not. A word that was cut gives its whole groups.
pub(super) fn decode_base64(word: &str) -> Option<Vec<u8>> {
    let standard = word.trim_end_matches('=').replace('-', "+").replace('_', "/");
    let digits = standard.as_bytes();
    let whole_groups = digits.get(..digits.len() / 4 * 4).filter(|groups| !groups.is_empty());
    BASE64_NOPAD.decode(digits).ok().or_else(|| BASE64_NOPAD.decode(whole_groups?).ok())
}
