//! Opening the files that arguments name.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wayseal::wire::Spdu;
pub(crate) use wayseal_capture::files::{open, start_and_rest, text, whole};
use wayseal_capture::{Body, Error, Reader};

use crate::{Status, output};

/// Reports what stopped the reading of `path`. Only a failure to write is passed on.
pub(crate) fn status_of(path: &Path, result: Result<(), Error>) -> io::Result<Status> {
    match result {
        Ok(()) => Ok(Status::Passed),
        Err(Error::Output(error)) => Err(error),
        Err(error) => {
            output::complain(format_args!("{}: {error}", path.display()));
            Ok(if error.is_damage() { Status::Failed } else { Status::Unusable })
        }
    }
}

/// The SPDU of the frame `item`, or of a file's only frame.
pub(crate) fn one_spdu(path: &Path, item: Option<u64>) -> Result<Vec<u8>> {
    let read = || {
        let (mut reader, mut found) = (Reader::new(open(path)?)?, None);
        while let Some(frame) = reader.next_frame()? {
            ensure!(
                item.is_some() || frame.item == 1,
                "there is more than one frame; `pki revoke` takes --item to choose"
            );
            if let (true, Body::Spdu { bytes, .. }) =
                (item.is_none_or(|item| item == frame.item), frame.body)
            {
                found = Some(Spdu::parse(bytes)?.bytes.to_vec());
            }
        }
        found.context("there is no such message")
    };
    read().with_context(|| path.display().to_string())
}
