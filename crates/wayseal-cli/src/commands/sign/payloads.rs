//! What `wayseal sign` signs: files, or the messages of a capture.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use wayseal::wire::{Content, Location, Spdu};
use wayseal::{Time, payload};
use wayseal_capture::{Body, Frame, Reader};

use crate::input;

pub(super) struct Payload {
    pub(super) psid: u32,
    pub(super) data: Vec<u8>,
    pub(super) location: Option<Location>,
    /// How long after the first message it came, if that is known.
    pub(super) delay: Option<Duration>,
}

/// The payloads of a capture, in order.
pub(super) struct Capture<'a> {
    path: &'a Path,
    reader: Reader<'static>,
    /// Only messages of this PSID are taken, and those that name none get it.
    only: Option<u32>,
    first: Option<Time>,
    pub(super) left_out: u64,
}

/// A frame's data, and what else it says.
struct Contents<'a> {
    data: &'a [u8],
    psid: Option<u32>,
    location: Option<Location>,
    time: Option<Time>,
}

fn contents<'a>(frame: &Frame<'a>) -> Option<Contents<'a>> {
    let bare = Contents { data: frame.unsigned, psid: None, location: None, time: frame.time };
    let Body::Spdu { bytes, wsmp_psid } = frame.body else {
        return (!bare.data.is_empty()).then_some(bare);
    };
    match Spdu::parse(bytes).ok()?.content {
        Content::Unsecured(data) => Some(Contents { data, psid: wsmp_psid, ..bare }),
        Content::Signed(signed) => Some(Contents {
            data: signed.payload.data()?,
            psid: Some(signed.header.psid),
            location: signed.header.generation_location,
            time: frame.time.or(signed.header.generation_time),
        }),
        _ => None,
    }
}

impl<'a> Capture<'a> {
    pub(super) fn open(path: &'a Path, only: Option<u32>) -> Result<Self> {
        let reader = Reader::new(input::open(path)?).with_context(|| path.display().to_string())?;
        Ok(Self { path, reader, only, first: None, left_out: 0 })
    }

    pub(super) fn next_payload(&mut self) -> Result<Option<Payload>> {
        while let Some(frame) =
            self.reader.next_frame().with_context(|| self.path.display().to_string())?
        {
            let taken = contents(&frame).and_then(|Contents { data, psid, location, time }| {
                let psid = psid.or_else(|| payload::read(data)?.kind.usual_psid()).or(self.only)?;
                self.only.is_none_or(|only| only == psid).then(|| {
                    let delay = time.map(|time| time.since(*self.first.get_or_insert(time)));
                    Payload { psid, data: data.into(), location, delay }
                })
            });
            if taken.is_some() {
                return Ok(taken);
            }
            self.left_out += 1;
        }
        Ok(None)
    }
}
