//! SAE J2735's MessageFrame, and the two messages in it that describe their senders.

use crate::bits::Bits;
use crate::contents::{J2735_WEST, scaled};
use crate::{Contents, MessageType, Position, intersection};

const NO_SPEED: u32 = 8191;
const NO_HEADING: u32 = 28_800;
const NO_ACCELERATION: i16 = 2001;
/// No message has a body of less.
const MIN_BODY_LEN: usize = 2;

/// The first byte holds only the extension bit. Whatever follows the body is passed over, as other
/// decoders pass over it.
pub(crate) fn read(frame: &[u8]) -> Option<Contents> {
    let (id, len, rest) = match *frame {
        [_, id, len @ ..0x80, ref rest @ ..] => (id, len.into(), rest),
        [_, id, high @ ..0xc0, low, ref rest @ ..] => {
            (id, u16::from_be_bytes([high & 0x3f, low]).into(), rest)
        }
        _ => return None,
    };
    let mut contents = Contents::new(MessageType::of_frame_id(id)?);
    let bits = &mut Bits::new(rest.get(..len).filter(|_| len >= MIN_BODY_LEN)?);
    match contents.kind {
        MessageType::Bsm => read_bsm(bits, &mut contents),
        MessageType::Psm => read_psm(bits, &mut contents),
        MessageType::Spat => contents.station = Some(intersection::read_spat(bits)),
        MessageType::Map => {
            contents.station = intersection::read_map(bits, J2735_WEST, &mut contents.position);
        }
        _ => {}
    }
    bits.is_whole().then_some(contents)
}

fn read_bsm(bits: &mut Bits, contents: &mut Contents) {
    // The flags and the message count.
    bits.skip(3 + 7);
    contents.station = Some(bits.take(32));
    // The time.
    bits.skip(16);
    contents.position = Position::read(bits, J2735_WEST);
    // The elevation, the accuracy and the gear.
    bits.skip(16 + 32 + 3);
    read_velocity(bits, contents);
    // The steering angle.
    bits.skip(8);
    contents.acceleration = Some(bits.take(12) as i16 - 2000).filter(|&it| it != NO_ACCELERATION);
    // The other accelerations, the brakes and the size.
    bits.skip(36 + 15 + 22);
}

fn read_psm(bits: &mut Bits, contents: &mut Contents) {
    // The flags, and then the kind of person.
    bits.skip(19);
    if bits.flag() {
        bits.skip_index()
    } else {
        bits.skip(3)
    }
    // The time and the message count.
    bits.skip(16 + 7);
    contents.station = Some(bits.take(32));
    let [is_extended, has_elevation, has_regional] = bits.flags();
    contents.position = Position::read(bits, J2735_WEST);
    bits.skip_if(has_elevation, 16);
    for _ in 0..if has_regional { bits.take(2) + 1 } else { 0 } {
        bits.skip(8);
        bits.skip_wrapped();
    }
    bits.skip_extensions(is_extended);
    // The accuracy.
    bits.skip(32);
    read_velocity(bits, contents);
}

fn read_velocity(bits: &mut Bits, contents: &mut Contents) {
    contents.speed = scaled(bits.take(13), NO_SPEED, 2);
    contents.heading = scaled(bits.take(15), NO_HEADING, 1);
}
