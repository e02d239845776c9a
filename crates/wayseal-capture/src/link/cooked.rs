//! The header that Linux makes up in place of a device's own.

use crate::Address;

pub(crate) const VERSION_1: u16 = 113;
pub(crate) const VERSION_2: u16 = 276;
pub(super) const WLAN_HARDWARE: u16 = 801;
pub(super) const RADIOTAP_HARDWARE: u16 = 803;

pub(crate) struct Cooked<'a> {
    pub(crate) hardware: u16,
    pub(crate) protocol: u16,
    /// The kernel's index of the interface. Version 1 has none, and gives 0.
    pub(crate) device: u32,
    pub(crate) sender: Option<Address>,
    pub(crate) payload: &'a [u8],
}

impl<'a> Cooked<'a> {
    /// `None` if the header is cut short, or the link type is another.
    pub(crate) fn parse(link_type: u16, data: &'a [u8]) -> Option<Self> {
        let number = |at: usize| u16::from_be_bytes([data[at], data[at + 1]]);
        let sender = |at: usize| Address::mac_at(data, at).filter(|_| data[at - 1] == 6);
        Some(match link_type {
            VERSION_1 => Self {
                payload: data.get(16..)?,
                hardware: number(2),
                protocol: number(14),
                device: 0,
                sender: sender(6),
            },
            VERSION_2 => Self {
                payload: data.get(20..)?,
                hardware: number(8),
                protocol: number(0),
                device: u32::from(number(4)) << 16 | u32::from(number(6)),
                sender: sender(12),
            },
            _ => return None,
        })
    }
}
