//! A CAN frame, and how logs write its ID and time.

use std::fmt;
use std::time::Duration;

/// Set in an ID of 29 bits.
pub const EXTENDED: u32 = 1 << 31;
/// In the ID of an error frame, as SocketCAN has it.
pub(super) const ERROR_FLAG: u32 = 1 << 29;
/// The data lengths of CAN FD beyond 8.
pub(super) const FD_LENGTHS: [usize; 7] = [12, 16, 20, 24, 32, 48, 64];

/// A frame. It displays as a line of a candump log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// Since 1970 in a candump log or a capture, and since the start of the measurement in an ASC log.
    pub time: Duration,
    /// The interface. Channel 1 of an ASC log is `can0`, as in can-utils.
    pub bus: String,
    /// With [`EXTENDED`] set if it has 29 bits. In CAN XL it is the priority.
    pub id: u32,
    /// What sort of frame it is.
    pub kind: FrameType,
    /// Its data.
    pub data: Vec<u8>,
}

/// A sort of frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameType {
    /// Up to 8 bytes of data.
    Classic,
    /// CAN FD, with SocketCAN's flags: 1 for the bit-rate switch, and 2 for the error state.
    Fd(u8),
    /// A request for this many bytes.
    Remote(u8),
    /// A controller's report of an error.
    Error,
    /// CAN XL, with up to 2,048 bytes of data.
    Xl {
        /// The virtual network.
        network: u8,
        /// SocketCAN's flags.
        flags: u8,
        /// The type of its data.
        data_type: u8,
        /// The acceptance field.
        acceptance: u32,
    },
}

/// What was read, or what is wrong with its line.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) const TOO_MANY_BYTES: &str = "has more bytes than its length says";

impl Frame {
    /// Whether it is a data frame of classic CAN or CAN FD, which are those that can be signed.
    pub fn has_payload(&self) -> bool {
        matches!(self.kind, FrameType::Classic | FrameType::Fd(_))
    }

    pub(super) fn checked(self) -> Parsed<Self> {
        // The name is signed, so it cannot be escaped when the log goes to a terminal.
        if self.bus.chars().any(|c| is_unprintable(c) || c.is_whitespace()) {
            return Err("has an interface name that is not printable");
        }
        let len = self.data.len();
        let fits = match self.kind {
            FrameType::Classic | FrameType::Error => len <= 8,
            FrameType::Fd(_) => len <= 8 || FD_LENGTHS.contains(&len),
            FrameType::Remote(_) => len == 0,
            FrameType::Xl { .. } => (1..=2048).contains(&len),
        };
        if fits { Ok(self) } else { Err("has a data length that its kind of frame cannot have") }
    }
}

pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || (!c.is_ascii() && c.escape_debug().len() > 1)
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = format_id(self.id);
        let data = hex::encode_upper(&self.data);
        write!(f, "({}.{:06}) {} ", self.time.as_secs(), self.time.subsec_micros(), self.bus)?;
        match self.kind {
            FrameType::Classic => write!(f, "{id}#{data}"),
            FrameType::Fd(flags) => write!(f, "{id}##{flags:X}{data}"),
            FrameType::Remote(0) => write!(f, "{id}#R"),
            FrameType::Remote(len) => write!(f, "{id}#R{len}"),
            FrameType::Error => write!(f, "{:08X}#{data}", self.id | ERROR_FLAG),
            FrameType::Xl { network, flags, data_type, acceptance } => {
                write!(f, "{network:02X}{id}#{flags:02X}:{data_type:02X}:{acceptance:08X}#{data}")
            }
        }
    }
}

/// An ID as candump writes it: 3 hex digits, or 8 if it is extended.
pub fn format_id(id: u32) -> String {
    if id & EXTENDED == 0 { format!("{id:03X}") } else { format!("{:08X}", id ^ EXTENDED) }
}

/// An ID in hex. It is extended if it has 8 digits, ends in `x`, or needs more than 11 bits.
pub fn parse_id(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let digits = text.strip_prefix("0x").filter(|it| !it.is_empty()).unwrap_or(&text);
    id_in_base(digits, 16).map(|id| if digits.len() == 8 { id | EXTENDED } else { id })
}

pub(super) fn id_in_base(text: &str, base: u32) -> Option<u32> {
    let digits = text.trim_end_matches(['x', 'X']);
    let id = u32::from_str_radix(digits, base).ok().filter(|&id| id < 1 << 29)?;
    Some(if digits != text || id > 0x7ff { id | EXTENDED } else { id })
}

/// Seconds with a decimal point, or with a comma as some locales write it.
pub(super) fn parse_seconds(text: &str) -> Option<Duration> {
    let (whole, fraction) = text.split_once(['.', ','])?;
    let nanos = format!("{fraction:0<9}").get(..9)?.parse().ok()?;
    Some(Duration::new(whole.parse().ok()?, nanos))
}
