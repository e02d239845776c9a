//! The cooperative awareness message (ETSI EN 302 637-2), up to its special vehicle container.
//!
//! Version 1 has a wider curvature, and some sequences that cannot be extended.

use crate::bits::Bits;
use crate::contents::{ETSI_WEST, scaled};
use crate::ssp::{self, Permissions};
use crate::{Contents, Position};

/// The confidence ellipse and the altitude.
pub(crate) const AFTER_POSITION: u32 = 36 + 24;
const POSITION: u32 = 31 + 32;
const CONFIDENCE: u32 = 7;
const ZONE_ID: u32 = 27;
const LIGHT_BAR: u32 = 2;

const NO_HEADING: u32 = 3601;
const NO_SPEED: u32 = 16_383;
const NO_ACCELERATION: u32 = 321;

/// `None` if it cannot be of this version.
pub(crate) fn read(bits: &mut Bits, is_first_version: bool, contents: &mut Contents) -> Option<()> {
    // The time.
    bits.skip(16);
    let [_, has_low_frequency, has_special, is_basic_extended] = bits.flags();
    contents.station_type = Some(bits.take(8) as u8);
    contents.position = Position::read(bits, ETSI_WEST);
    bits.skip(AFTER_POSITION);
    bits.skip_extensions(is_basic_extended);

    let mut cam = Cam { bits, is_first_version, needs: Permissions::NONE };
    if cam.bits.flag() {
        cam.bits.skip_alternative();
    } else if cam.bits.flag() {
        cam.read_roadside();
    } else {
        cam.read_vehicle(contents);
    }
    if has_low_frequency {
        cam.read_low_frequency(has_special);
    }
    if has_special {
        // With its extension bit in front, the index of a container from a later edition is above 7.
        match cam.bits.take(4) + 1 {
            role @ ..=ssp::SAFETY_CAR => cam.read_special(role),
            _ if is_first_version => return None,
            _ => {}
        }
    }
    contents.needs = cam.needs;
    Some(())
}

struct Cam<'b, 'a> {
    bits: &'b mut Bits<'a>,
    is_first_version: bool,
    needs: Permissions,
}

impl Cam<'_, '_> {
    /// The extension bit of a sequence that has one only since version 2.
    fn is_extended(&mut self) -> bool {
        !self.is_first_version && self.bits.flag()
    }

    fn read_vehicle(&mut self, contents: &mut Contents) {
        /// The widths of the optional fields before the tolling zone.
        const OPTIONS: [u8; 6] = [7, 4, 17, 16, 16, 3];
        let bits = &mut *self.bits;
        let mut presence = *bits;
        bits.skip(7);
        contents.heading = scaled(bits.take(12), NO_HEADING, 8);
        bits.skip(CONFIDENCE);
        contents.speed = scaled(bits.take(14), NO_SPEED, 1);
        bits.skip(CONFIDENCE);
        contents.is_reversing = bits.take(2) == 1;
        // The length and the width.
        bits.skip(13 + 6);
        contents.acceleration =
            scaled(bits.take(9), NO_ACCELERATION, 10).map(|it| it as i16 - 1600);
        let curvature = if self.is_first_version { 16 } else { 11 };
        bits.skip(CONFIDENCE + curvature + 3);
        // How the curvature was found, and then the yaw rate.
        if bits.flag() {
            bits.skip_index()
        } else {
            bits.skip(2)
        }
        bits.skip(16 + 4);
        OPTIONS.iter().for_each(|&width| bits.skip_if(presence.flag(), width.into()));
        if presence.flag() {
            let is_extended = self.is_extended();
            let has_id = self.bits.flag();
            self.bits.skip(POSITION);
            self.bits.skip_if(has_id, ZONE_ID);
            self.bits.skip_extensions(is_extended);
        }
    }

    fn read_roadside(&mut self) {
        let [is_extended, has_zones] = self.bits.flags();
        self.needs.add_if(has_zones, ssp::PROTECTED_ZONES);
        for _ in 0..if has_zones { self.bits.take(4) + 1 } else { 0 } {
            let is_zone_extended = self.is_extended();
            let bits = &mut *self.bits;
            let [has_expiry, has_radius, has_id, is_of_later_type] = bits.flags();
            if is_of_later_type {
                bits.skip_index();
            }
            bits.skip_if(has_expiry, 42);
            bits.skip(POSITION);
            skip_extensible_number(bits, has_radius, 8);
            bits.skip_if(has_id, ZONE_ID);
            bits.skip_extensions(is_zone_extended);
        }
        self.bits.skip_extensions(is_extended);
    }

    /// The path is walked only if something lies behind it.
    fn read_low_frequency(&mut self, is_followed: bool) {
        let bits = &mut *self.bits;
        if bits.flag() {
            return bits.skip_alternative();
        }
        // The roles from 1 to 7 are those of the special containers, and share their bits.
        let role = bits.take(4);
        self.needs.add_if((1..=7).contains(&role), role);
        // The lights.
        bits.skip(8);
        for _ in 0..if is_followed { bits.take(6) } else { 0 } {
            let has_time = bits.flag();
            bits.skip(18 + 18 + 15);
            skip_extensible_number(bits, has_time, 16);
        }
    }

    fn read_special(&mut self, role: u32) {
        self.needs.add_if(true, role);
        match role {
            ssp::ROADWORK => {
                let [_, has_closed_lanes] = self.bits.flags();
                self.needs.add_if(has_closed_lanes, ssp::CLOSED_LANES);
            }
            ssp::EMERGENCY => {
                let [has_cause, has_priority] = self.bits.flags();
                self.skip_light_bar_and_cause(has_cause);
                if has_priority {
                    self.needs.add_if(self.bits.flag(), ssp::RIGHT_OF_WAY);
                    self.needs.add_if(self.bits.flag(), ssp::FREE_CROSSING);
                }
            }
            ssp::SAFETY_CAR => {
                let [has_cause, has_rule, has_speed_limit] = self.bits.flags();
                self.skip_light_bar_and_cause(has_cause);
                if has_rule && !self.bits.flag() {
                    // Only the first two rules, which forbid passing, have bits.
                    let rule = self.bits.take(2);
                    self.needs.add_if(rule < 2, ssp::NO_PASSING + rule);
                }
                self.needs.add_if(has_speed_limit, ssp::SPEED_LIMIT);
            }
            _ => {}
        }
    }

    fn skip_light_bar_and_cause(&mut self, has_cause: bool) {
        self.bits.skip(LIGHT_BAR);
        if has_cause {
            let is_extended = self.is_extended();
            self.bits.skip(16);
            self.bits.skip_extensions(is_extended);
        }
    }
}

fn skip_extensible_number(bits: &mut Bits, is_present: bool, width: u32) {
    if is_present {
        if bits.flag() { bits.skip_wrapped() } else { bits.skip(width) }
    }
}
