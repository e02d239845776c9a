//! Copies inputs into one pcapng file, with a comment on each frame.

mod blocks;
mod exported;

use std::io::{self, Read, Write};

use crate::format::capture::Capture;
use crate::packet::{ByteOrder, Packet, Record};
use crate::{Error, Reader};
use blocks::Blocks;

/// A pcapng file being written, in which each input has sections of its own.
///
/// A capture keeps its bytes, link types, interfaces, times, original lengths and comments. The
/// items of any other input become frames that Wireshark can dissect.
///
/// ```no_run
/// # use std::{fs::File, io::BufWriter};
/// # fn main() -> std::io::Result<()> {
/// let mut annotator = wayseal_capture::Annotator::new(BufWriter::new(File::create("out.pcapng")?));
/// annotator.begin(File::open("drive.pcap")?)?;
/// annotator.annotate("wayseal: valid")?;
/// annotator.finish()?;
/// # Ok(())
/// # }
/// ```
pub struct Annotator<W: Write> {
    blocks: Blocks<W>,
    /// The current input, or why it cannot be read.
    input: Result<Reader<'static>, String>,
    /// This section's interface for frames that are not copies.
    exported_interface: Option<u32>,
}

impl<W: Write> Annotator<W> {
    /// It writes each block at once, so a file should be buffered.
    pub fn new(out: W) -> Self {
        Self {
            blocks: Blocks::new(out),
            input: Err("no input has begun".into()),
            exported_interface: None,
        }
    }

    /// Turns to the next input. Frames of the one before that have no comment yet are left out.
    ///
    /// It fails only if writing does. An input that cannot be read has no frame to annotate.
    pub fn begin(&mut self, input: impl Read + Send + 'static) -> io::Result<()> {
        self.end_input()?;
        self.input = Reader::new(input).map_err(|error| error.to_string());
        let Ok(reader) = &mut self.input else { return Ok(()) };
        match reader.capture() {
            Some((Capture::Pcapng(_), _)) => Ok(()),
            Some((Capture::Pcap(pcap), _)) => {
                self.exported_interface = None;
                // Linux's own headers, such as CAN's, follow the byte order of the file.
                self.blocks.section(pcap.order)?;
                self.blocks.interface(pcap.link_type, pcap.snap_len, pcap.time_digits).map(drop)
            }
            None => {
                self.exported_interface = None;
                self.blocks.section(ByteOrder::Little)
            }
        }
    }

    /// Copies the input's next frame, as a [`Reader`] counts them, and adds `comment` to it.
    ///
    /// A pcapng block that is no packet, such as a journal entry, is copied without the comment.
    pub fn annotate(&mut self, comment: &str) -> io::Result<()> {
        self.copy_metadata()?.map_err(io::Error::other)?;
        let reader = self.input.as_mut().map_err(|why| io::Error::other(why.clone()))?;
        let ended =
            || io::Error::new(io::ErrorKind::UnexpectedEof, "the input has no further frame");
        let Some((capture, source)) = reader.capture() else {
            let frame = reader.next_frame().map_err(io::Error::other)?.ok_or_else(ended)?;
            let micros = frame.time.and_then(|time| time.to_unix_micros().try_into().ok());
            let pdu = exported::pdu(&frame);
            return self.export(&pdu, micros.unwrap_or(0), comment);
        };
        match capture.next(source).map_err(io::Error::other)?.ok_or_else(ended)? {
            Record::Packet(packet) => {
                self.blocks.packet(self.blocks.number_of(packet.interface_number), &packet, comment)
            }
            Record::Other(block) => self.blocks.copy(block, capture.order()).map(drop),
            // Wireshark would stop at a copy, so an empty frame keeps its number.
            Record::Unreadable(_) => self.export(&exported::empty(), 0, comment),
        }
    }

    /// Ends the file, flushes it, and gives back what it wrote to.
    pub fn finish(mut self) -> io::Result<W> {
        self.end_input()?;
        if self.blocks.is_empty() {
            self.blocks.section(ByteOrder::Little)?;
        }
        self.blocks.out.flush()?;
        Ok(self.blocks.out)
    }

    /// Statistics follow the last frame. Damage there is for the first reading to report.
    fn end_input(&mut self) -> io::Result<()> {
        self.copy_metadata().map(drop)
    }

    /// Copies a pcapng's blocks up to its next frame. The inner result is that of reading.
    fn copy_metadata(&mut self) -> io::Result<Result<(), Error>> {
        let capture = self.input.as_mut().ok().and_then(Reader::capture);
        let Some((Capture::Pcapng(pcapng), source)) = capture else { return Ok(Ok(())) };
        loop {
            match pcapng.next_metadata(source) {
                Ok(Some(block)) if self.blocks.copy(block, pcapng.order)? => {
                    self.exported_interface = None
                }
                Ok(Some(_)) => {}
                ending => return Ok(ending.map(drop)),
            }
        }
    }

    fn export(&mut self, pdu: &[u8], micros: u64, comment: &str) -> io::Result<()> {
        let interface = match self.exported_interface {
            Some(interface) => interface,
            None => self.blocks.interface(exported::LINK_TYPE, exported::SNAP_LEN, 6)?,
        };
        self.exported_interface = Some(interface);
        let data = &pdu[..pdu.len().min(exported::SNAP_LEN as usize)];
        let packet =
            Packet { data, original_len: pdu.len() as u32, ticks: micros, ..Packet::default() };
        self.blocks.packet(interface, &packet, comment)
    }
}
