//! Reading files that a user names. `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use data_encoding::BASE64;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::MAX_RECORD_LEN;
use crate::source::Source;

/// A file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

fn naming(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The first 16 MiB and one byte more.
fn read_start(file: impl Read) -> io::Result<Vec<u8>> {
    // With room for a key from the start, growing leaves no copy of it behind.
    let mut bytes = Vec::with_capacity(64 << 10);
    file.take(MAX_RECORD_LEN as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of an input of at most 16 MiB.
pub fn read_whole(file: impl Read) -> io::Result<Vec<u8>> {
    let bytes = read_start(file)?;
    if bytes.len() > MAX_RECORD_LEN {
        let limit = MAX_RECORD_LEN >> 20;
        return Err(io::Error::other(format!("it is longer than the limit of {limit} MiB")));
    }
    Ok(bytes)
}

/// A file's first 16 MiB and one byte more, and the rest. Errors name the file.
pub fn start_and_rest(path: &Path) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let read = |mut file: Box<dyn Read + Send>| Ok((read_start(&mut file)?, file));
    open(path).and_then(read).map_err(|error| naming(path, error))
}

/// All of a file of at most 16 MiB. Errors name the file.
pub fn whole(path: &Path) -> io::Result<Vec<u8>> {
    open(path).and_then(read_whole).map_err(|error| naming(path, error))
}

/// A text file of at most 16 MiB, in UTF-8 or with a byte order mark.
pub fn text(path: &Path) -> io::Result<String> {
    as_text(&whole(path)?)
}

/// The same for a file that has been read.
pub fn as_text(file: &[u8]) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Parses a TOML file's text. An error is one line, and says where in the text it is.
pub fn from_toml<T: DeserializeOwned>(text: &str) -> io::Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let reason = error.message().replace('\n', "; ");
        io::Error::new(io::ErrorKind::InvalidData, format!("line {line}: {reason}"))
    })
}

/// The bytes that a whole file stands for: with gzip undone, and then hex or base64 if it is nothing
/// but that. Unlike a [`Reader`](crate::Reader), it passes over no byte.
pub fn decoded(file: &[u8]) -> io::Result<Vec<u8>> {
    let bytes = read_whole(Source::unpacked(Box::new(file)))?;
    let mut text = String::new();
    if DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(&bytes[..])
        .read_to_string(&mut text)
        .is_err()
    {
        return Ok(bytes);
    }
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let digits: String = lines.flat_map(str::split_whitespace).collect();
    let from_text =
        hex::decode(digits.replace(':', "")).or_else(|_| BASE64.decode(digits.as_bytes()));
    Ok(from_text.unwrap_or(bytes))
}
