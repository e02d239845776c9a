//! The decentralised environmental notification message (ETSI EN 302 637-3), up to its cause.

use crate::bits::Bits;
use crate::cam::AFTER_POSITION;
use crate::contents::ETSI_WEST;
use crate::{Contents, Position, ssp};

/// The widths of the relevant distance and direction, the validity and the interval.
const OPTIONS: [u8; 4] = [3, 2, 17, 14];

pub(crate) fn read(bits: &mut Bits, is_first_version: bool, contents: &mut Contents) {
    let [has_situation, _, _, is_extended, has_termination] = bits.flags();
    let mut presence = *bits;
    // Those flags, the action's id, and the times of detection and reference.
    bits.skip(4 + 48 + 42 + 42);
    bits.skip_if(has_termination, 1);
    contents.position = Position::read(bits, ETSI_WEST);
    bits.skip(AFTER_POSITION);
    OPTIONS.iter().for_each(|&width| bits.skip_if(presence.flag(), width.into()));
    // The type of station.
    bits.skip(8);
    bits.skip_extensions(is_extended);
    if has_situation {
        // The flags and the quality. Since version 2, a cause starts with an extension bit.
        bits.skip(3 + 3 + u32::from(!is_first_version));
        let cause = bits.take(8) as u8;
        if let Some(bit) = ssp::CAUSES.iter().position(|&it| it == cause) {
            contents.needs.add_if(true, bit as u32);
        }
    }
}
