//! Describes every frame of an input.

use std::io;

use serde_json::{Map, Value, json};
use wayseal::wire::{Certificate, DecodeError, Spdu};
use wayseal::{Reason, Verdict};
use wayseal_capture::{Body, Frame, Frames};

use super::describer::Describer;
use super::items::{Items, carried_certificates};
use super::message::message;
use crate::{Error, Selection};

/// Frames are held back, up to these limits, so that a chain can use certificates that come later.
const HELD_FRAMES: usize = 4096;
const HELD_BYTES: usize = 16 << 20;

/// Describes what an SPDU holds, if that is a request to an authority or its response.
pub type Protocols = Box<dyn FnMut(&Describer, &Spdu) -> Option<Value> + Send>;

/// Describes the frames of inputs, and completes their chains from one another.
pub struct Inspector {
    describer: Describer,
    protocols: Option<Protocols>,
    has_unreadable: bool,
}

impl Inspector {
    /// `describer` brings the certificates that are known beforehand.
    pub fn new(describer: Describer) -> Self {
        Self { describer, protocols: None, has_unreadable: false }
    }

    /// What `protocols` gives for a frame becomes its field `enrolment`.
    pub fn with_protocols(self, protocols: Protocols) -> Self {
        Self { protocols: Some(protocols), ..self }
    }

    fn spdu(&mut self, spdu: &Spdu) -> Value {
        let mut fields = self.describer.spdu(spdu);
        if let Some(inner) = self.protocols.as_mut().and_then(|it| it(&self.describer, spdu)) {
            fields["enrolment"] = inner;
        }
        fields
    }

    /// Whether a frame so far was malformed or unsupported.
    pub fn has_unreadable(&self) -> bool {
        self.has_unreadable
    }

    /// Hands `output` the fields of each frame whose number is selected. If the input is damaged, the frames
    /// before the damage are handed over first.
    pub fn inspect(
        &mut self,
        items: &mut Items,
        selection: &Selection,
        mut output: impl FnMut(Map<String, Value>) -> io::Result<()>,
    ) -> Result<(), Error> {
        loop {
            let mut held = Frames::default();
            let has_more = self.hold(items, &mut held);
            let mut selected = held.iter().filter(|it| selection.takes_item(it.item));
            selected.try_for_each(|it| output(self.describe(&it))).map_err(Error::Output)?;
            if !has_more? {
                return Ok(());
            }
        }
    }

    /// Returns whether the input goes on.
    fn hold(
        &mut self,
        items: &mut Items,
        held: &mut Frames,
    ) -> Result<bool, wayseal_capture::Error> {
        while held.len() < HELD_FRAMES && held.byte_len() < HELD_BYTES {
            let Some(frame) = items.next_frame()? else { return Ok(false) };
            carried_certificates(&frame).iter().for_each(|it| self.describer.learn(it));
            held.push(frame);
        }
        Ok(true)
    }

    fn describe(&mut self, frame: &Frame) -> Map<String, Value> {
        let undecodable = |error: DecodeError| (Reason::Decode(error).verdict(), error.to_string());
        let described = match &frame.body {
            Body::Spdu { bytes, .. } => {
                Spdu::parse(bytes).map(|it| self.spdu(&it)).map_err(undecodable)
            }
            Body::Certificate(bytes) => Certificate::parse(bytes)
                .map(|it| self.describer.certificate(&it))
                .map_err(undecodable),
            Body::Ring(bytes) => {
                Err((Verdict::Unsigned, format!("{} bytes for `wayseal ring verify`", bytes.len())))
            }
            Body::Skipped(skipped) => Err((skipped.verdict(), skipped.to_string())),
            _ => Err((Verdict::Unsupported, "an unknown kind of item".into())),
        };
        let described = described.unwrap_or_else(|(verdict, reason)| {
            self.has_unreadable |= verdict.is_failure();
            json!({ "content": verdict.name(), "reason": reason, "message": message(frame.unsigned) })
        });
        let mut fields = Map::from_iter([("item".into(), frame.item.into())]);
        fields.insert("capture_time".into(), frame.time.map(|time| time.to_string()).into());
        fields.insert("source".into(), frame.source.map(|it| it.to_string()).into());
        if let Value::Object(described) = described {
            fields.extend(described);
        }
        fields
    }
}
