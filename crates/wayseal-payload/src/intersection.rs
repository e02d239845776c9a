//! The first intersection of a SPaT or a MAP. Both families encode these alike.

use crate::Position;
use crate::bits::Bits;

const MINUTE_OF_THE_YEAR: u32 = 20;
const COUNT_OF_INTERSECTIONS: u32 = 5;
const REVISION: u32 = 7;

/// Returns the intersection's id.
pub(crate) fn read_spat(bits: &mut Bits) -> u32 {
    let [_, has_time, has_name, _] = bits.flags();
    bits.skip_if(has_time, MINUTE_OF_THE_YEAR);
    skip_name(bits, has_name);
    read_first_id(bits, 5)
}

/// Returns the intersection's id, and sets its reference point. A MAP of road segments has neither.
pub(crate) fn read_map(bits: &mut Bits, west: i32, point: &mut Option<Position>) -> Option<u32> {
    let [_, has_time, has_layer_type, has_layer, has_intersections] = bits.flags();
    bits.skip(4);
    bits.skip_if(has_time, MINUTE_OF_THE_YEAR);
    bits.skip(REVISION);
    if has_layer_type {
        if bits.flag() { bits.skip_index() } else { bits.skip(3) }
    }
    bits.skip_if(has_layer, 7);
    has_intersections.then(|| {
        let id = read_first_id(bits, 4);
        // Then come the flags of the point.
        bits.skip(REVISION + 3);
        *point = Position::read(bits, west);
        id
    })
}

/// An intersection has `other_flags` after that of its name.
fn read_first_id(bits: &mut Bits, other_flags: u32) -> u32 {
    bits.skip(COUNT_OF_INTERSECTIONS);
    let [_, has_name] = bits.flags();
    bits.skip(other_flags);
    skip_name(bits, has_name);
    let has_region = bits.flag();
    bits.skip_if(has_region, 16);
    bits.take(16)
}

fn skip_name(bits: &mut Bits, is_present: bool) {
    if is_present {
        let len = bits.take(6) + 1;
        bits.skip(7 * len);
    }
}
