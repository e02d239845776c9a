//! The value of one field, and its form in each format.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, Write};

use serde::Serializer;
use serde_json::to_writer;
use wayseal::Time;
use wayseal_capture::Address;

use super::digits::{hex_pair, write_decimal, write_time};
use crate::text::{ascii_json, printable, spreadsheet_text};

type NameVisitor<'v> = &'v mut dyn FnMut(&'static str);

/// The value of one field of a [`Row`](super::Row). It displays as in a table.
pub enum Value<'a> {
    /// The field does not apply.
    Null,
    /// Yes or no.
    Flag(bool),
    /// A whole number.
    Integer(u64),
    /// Any other number.
    Real(f64),
    /// A whole number of units, and how many of its digits, from 1 to 9, lie behind the point.
    Decimal(i32, usize),
    /// Where a frame came from.
    Address(Address),
    /// One of Wayseal's own names, such as a verdict: ASCII letters, digits and underscores.
    Name(&'static str),
    /// Wayseal's own words, which hold no text from an input.
    Own(&'a dyn Display),
    /// Text from a file or an argument. Each format escapes what its reader would act on.
    Text(&'a str),
    /// Bytes, shown in hex.
    Hex(&'a [u8]),
    /// The same for bytes whose hex is often all digits. CSV puts `0x` in front, so it stays text.
    Bits(&'a [u8]),
    /// An instant, in RFC 3339 with six decimals, so that all have one width.
    Time(Time),
    /// Latitude and longitude, in degrees.
    Location((f64, f64)),
    /// A list of Wayseal's own names. The function hands each to its argument, so it needs no heap.
    Names(&'a dyn Fn(NameVisitor)),
    /// A list of other names, or of hex strings.
    Words(Vec<Cow<'static, str>>),
}

impl<'a> Value<'a> {
    /// [`Self::Own`], for any type that displays.
    pub fn own(words: &'a impl Display) -> Self {
        Self::Own(words)
    }

    #[inline(always)]
    pub(super) fn write_json(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        match *self {
            Self::Null => out.extend(b"null"),
            Self::Flag(flag) => to_writer(out, &flag)?,
            Self::Integer(number) => to_writer(out, &number)?,
            Self::Real(number) => to_writer(out, &number)?,
            Self::Name(name) => quote(out, name.as_bytes()),
            Self::Own(words) => serde_json::Serializer::new(out).collect_str(words)?,
            Self::Text(text) if text.bytes().fold(true, |all, it| all & is_plain(it)) => {
                quote(out, text.as_bytes())
            }
            Self::Text(text) => out.extend(ascii_json(&text.into()).as_bytes()),
            Self::Time(time) => {
                out.push(b'"');
                write_time(out, time)?;
                out.push(b'"');
            }
            Self::Decimal(units, places) => write_decimal(out, units, places),
            Self::Address(Address::Mac(bytes)) => {
                let mut text = [b':'; 17];
                for (byte, digits) in bytes.into_iter().zip(text.chunks_mut(3)) {
                    digits[..2].copy_from_slice(&hex_pair(byte));
                }
                quote(out, &text);
            }
            Self::Address(address) => write!(out, "\"{address}\"")?,
            Self::Names(for_each) => {
                out.push(b'[');
                let start = out.len();
                for_each(&mut |name| {
                    out.extend((out.len() > start).then_some(b','));
                    quote(out, name.as_bytes());
                });
                out.push(b']');
            }
            Self::Hex(bytes) | Self::Bits(bytes) => {
                out.push(b'"');
                out.extend(bytes.iter().flat_map(|&byte| hex_pair(byte)));
                out.push(b'"');
            }
            Self::Location((latitude, longitude)) => {
                out.write_all(b"{\"latitude\":")?;
                to_writer(&mut *out, &latitude)?;
                out.write_all(b",\"longitude\":")?;
                to_writer(&mut *out, &longitude)?;
                out.push(b'}');
            }
            Self::Words(ref words) => to_writer(out, words)?,
        }
        Ok(())
    }

    pub(super) fn csv_cell(&self) -> String {
        match self {
            Self::Text(text) => spreadsheet_text(text),
            Self::Bits(_) => format!("0x{self}"),
            _ => self.to_string(),
        }
    }
}

#[inline(always)]
fn quote(out: &mut Vec<u8>, plain: &[u8]) {
    out.push(b'"');
    out.extend_from_slice(plain);
    out.push(b'"');
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Null => Ok(()),
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => serde_json::Value::from(number).fmt(f),
            Self::Decimal(units, places) => {
                let mut text = Vec::new();
                write_decimal(&mut text, units, places);
                f.write_str(&String::from_utf8_lossy(&text))
            }
            Self::Address(address) => address.fmt(f),
            Self::Name(name) => f.write_str(name),
            Self::Own(words) => words.fmt(f),
            Self::Text(text) => printable(text).fmt(f),
            Self::Time(time) => write!(f, "{time:.6}"),
            Self::Hex(bytes) | Self::Bits(bytes) => f.write_str(&hex::encode(bytes)),
            // Compass letters, because a spreadsheet would read a leading minus sign as a formula.
            Self::Location((latitude, longitude)) => {
                let north = if latitude < 0.0 { 'S' } else { 'N' };
                let east = if longitude < 0.0 { 'W' } else { 'E' };
                write!(f, "{}{north} {}{east}", latitude.abs(), longitude.abs())
            }
            Self::Names(for_each) => {
                let mut names = Vec::new();
                for_each(&mut |name| names.push(name));
                f.write_str(&names.join(" "))
            }
            Self::Words(ref words) => f.write_str(&words.join(" ")),
        }
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<u64> for Value<'_> {
    fn from(number: u64) -> Self {
        Self::Integer(number)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl From<Time> for Value<'_> {
    fn from(time: Time) -> Self {
        Self::Time(time)
    }
}

impl From<&'static str> for Value<'_> {
    fn from(name: &'static str) -> Self {
        Self::Name(name)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
