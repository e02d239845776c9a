//! CAN, CAN FD and CAN XL: candump and Vector ASC logs, captures, and DBC files.

mod asc;
mod candump;
mod database;
mod foreign;
mod frame;
mod reader;
mod socketcan;
mod text;

pub use database::{BitRates, Message, read_database};
pub use frame::{EXTENDED, Frame, FrameType, format_id, parse_id};
pub use reader::{Entry, Line, LogReader};
