//! A stream that can be looked into before it is consumed.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use crate::{Error, MAX_RECORD_LEN};

const READ_LEN: usize = 128 << 10;
/// How much of an input without a magic number is looked at to tell its kind.
const SNIFF_LEN: usize = 64 << 10;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

pub(crate) type Input<'r> = Box<dyn Read + Send + 'r>;

pub(crate) struct Source<'r> {
    input: Input<'r>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    ended: bool,
    /// A failure is held back until the bytes before it have been used.
    failure: Option<io::Error>,
}

impl<'r> Source<'r> {
    pub(crate) fn new(input: Input<'r>) -> Self {
        Self { input, buffer: Vec::new(), start: 0, end: 0, offset: 0, ended: false, failure: None }
    }

    /// With gzip undone, if it was applied.
    pub(crate) fn unpacked(input: Input<'r>) -> Self {
        let mut source = Self::new(input);
        if source.peek(2).starts_with(GZIP_MAGIC) {
            return Self::new(Box::new(MultiGzDecoder::new(source)));
        }
        source
    }

    /// Always the same bytes, however the input happens to arrive.
    pub(crate) fn sniff(&mut self) -> &[u8] {
        let start = self.peek(SNIFF_LEN);
        &start[..start.len().min(SNIFF_LEN)]
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// All that is buffered: at least `len` bytes, unless the input ends first.
    #[inline]
    pub(crate) fn peek(&mut self, len: usize) -> &[u8] {
        if self.end - self.start < len && !self.ended {
            self.fill(len);
        }
        &self.buffer[self.start..self.end]
    }

    fn fill(&mut self, len: usize) {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        self.buffer.resize(self.buffer.len().max(len + READ_LEN), 0);
        while self.end < len && !self.ended {
            match self.input.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
        }
    }

    /// Consumes the next record, of `len` bytes.
    #[inline]
    pub(crate) fn record(&mut self, len: usize) -> Result<&[u8], Error> {
        self.peek_record(len)?;
        self.start += len;
        self.offset += len as u64;
        Ok(&self.buffer[self.start - len..self.start])
    }

    /// The first `len` bytes of the next record.
    #[inline]
    pub(crate) fn peek_record(&mut self, len: usize) -> Result<&[u8], Error> {
        if len > MAX_RECORD_LEN {
            return Err(Error::TooLong { offset: self.offset });
        }
        if self.peek(len).len() < len {
            return Err(self.cut_off());
        }
        Ok(&self.buffer[self.start..][..len])
    }

    /// The line that starts `start` bytes on, with its CR or LF, as far as it is within `limit`.
    pub(crate) fn peek_line(&mut self, start: usize, limit: usize) -> &[u8] {
        let mut end = start;
        while end < limit {
            let available = self.peek(end + 1);
            let fresh = &available[end..available.len().min(limit)];
            match memchr::memchr2(b'\n', b'\r', fresh) {
                Some(at) => return &self.peek(0)[start..=end + at],
                None if fresh.is_empty() => break,
                None => end += fresh.len(),
            }
        }
        &self.peek(0)[start..end]
    }

    /// Whether the input ended cleanly here.
    #[inline]
    pub(crate) fn is_finished(&mut self) -> Result<bool, Error> {
        if !self.peek(1).is_empty() {
            return Ok(false);
        }
        self.check_failure().map(|()| true)
    }

    /// Reports the failure that ended the input early, if one did.
    pub(crate) fn check_failure(&mut self) -> Result<(), Error> {
        if self.failure.is_some() { Err(self.cut_off()) } else { Ok(()) }
    }

    pub(crate) fn cut_off(&mut self) -> Error {
        match self.failure.take() {
            Some(error)
                if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::InvalidData) =>
            {
                self.damaged(error.to_string())
            }
            Some(error) if error.kind() != ErrorKind::UnexpectedEof => Error::Io(error),
            _ => Error::CutOff { offset: self.offset },
        }
    }

    pub(crate) fn damaged(&self, what: impl Into<String>) -> Error {
        Error::Damaged { offset: self.offset, what: what.into() }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1).read(out)?;
        self.start += count;
        match self.failure.take_if(|_| count == 0) {
            Some(error) => Err(error),
            None => Ok(count),
        }
    }
}
