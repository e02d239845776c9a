//! The zip files in which an SCMS hands out a week's responses, as entries named `I_J` in hex.

use std::io::{self, Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::{Error, Response, Result};

const MAX_RESPONSES: usize = 65_536;
const MAX_RESPONSE_LEN: u64 = 32 << 10;
const MAX_TOTAL_LEN: usize = 64 << 20;

/// The name of a response's entry.
pub fn name_of(response: &Response) -> String {
    format!("{:X}_{:X}", response.i, response.j)
}

/// A zip file of these names and contents.
pub fn write<'a>(entries: impl IntoIterator<Item = (String, &'a [u8])>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, contents) in entries {
        zip.start_file(name, options).map_err(io::Error::from)?;
        zip.write_all(contents)?;
    }
    Ok(zip.finish().map_err(io::Error::from)?.into_inner())
}

/// The responses in a zip file, in whichever folder. Entries with other names are passed over.
pub fn read(file: &[u8]) -> Result<Vec<Response>> {
    const TOO_LARGE: Error =
        Error::Invalid("a download holds at most 65,536 responses of 32 KiB, and 64 MiB in all");
    let mut zip = ZipArchive::new(Cursor::new(file)).map_err(io::Error::from)?;
    let mut responses = Vec::new();
    let mut total = 0;
    for position in 0..zip.len() {
        let entry = zip.by_index(position).map_err(io::Error::from)?;
        let Some((i, j)) = indices(entry.name()).filter(|_| entry.is_file()) else { continue };
        let mut spdu = Vec::new();
        total += entry.take(MAX_RESPONSE_LEN + 1).read_to_end(&mut spdu)?;
        if spdu.len() as u64 > MAX_RESPONSE_LEN
            || total > MAX_TOTAL_LEN
            || responses.len() == MAX_RESPONSES
        {
            return Err(TOO_LARGE);
        }
        responses.push(Response { i, j, spdu });
    }
    responses.sort_by_key(|it| (it.i, it.j));
    Ok(responses)
}

fn indices(path: &str) -> Option<(u16, u32)> {
    let (i, j) = path.rsplit(['/', '\\']).next()?.split_once('_')?;
    u16::from_str_radix(i, 16).ok().zip(u32::from_str_radix(j, 16).ok())
}
