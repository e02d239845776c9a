//! What a `Reader` finds in captures, text and logs, and what an `Annotator` makes of them.

mod annotate;
mod build;
mod links;
mod logs;
mod text;

use wayseal::Time;
use wayseal::wire::Spdu;
use wayseal_capture::{Body, Frame, Reader};
use wayseal_testkit::{NOW, Pki};

/// A whole message in hex, or else what the frame is.
fn content(frame: &Frame) -> String {
    match &frame.body {
        Body::Spdu { bytes, .. } => {
            Spdu::parse(bytes).map_or(DAMAGED.into(), |it| hex::encode(it.bytes))
        }
        Body::Certificate(bytes) => hex::encode(bytes),
        Body::Skipped(why) => format!("{}: {why}", why.verdict().name()),
        other => panic!("{other:?}"),
    }
}

const DAMAGED: &str = "a damaged SPDU";

fn each<T>(file: impl AsRef<[u8]>, see: impl Fn(&Frame) -> T) -> Vec<T> {
    let mut reader = Reader::new(file.as_ref()).unwrap();
    std::iter::from_fn(|| reader.next_frame().unwrap().as_ref().map(&see)).collect()
}

fn contents(file: impl AsRef<[u8]>) -> Vec<String> {
    each(file, content)
}

fn times(file: impl AsRef<[u8]>) -> Vec<Option<Time>> {
    each(file, |frame| frame.time)
}

/// A signed BSM with this payload.
fn signed(payload: &[u8]) -> Vec<u8> {
    static PKI: std::sync::LazyLock<Pki> = std::sync::LazyLock::new(Pki::default);
    PKI.vehicle(0).message(32, NOW).by_digest().payload(payload).sign()
}

fn messages() -> [Vec<u8>; 3] {
    [1, 2, 3].map(|number| signed(&[number; 40]))
}
