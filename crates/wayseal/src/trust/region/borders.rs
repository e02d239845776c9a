//! Whether a place lies in a region that is given by names. `None` means that no map can tell.

use wayseal_borders::Territory;

use super::areas;
use crate::wire::{IdentifiedRegion, List, Position};

const UNITED_STATES: u16 = 840;

pub(super) fn contains(all: List<IdentifiedRegion>, place: Position) -> Option<bool> {
    in_any(all.iter().map(|entry| match entry {
        IdentifiedRegion::Country(code) => in_area(code, place),
        IdentifiedRegion::Regions(country, regions) => {
            in_any(regions.iter().map(|region| in_region(country, region, place)))
        }
        IdentifiedRegion::Subregions(country, regions) => {
            in_any(regions.iter().map(|it| in_some_part(in_region(country, it.region, place))))
        }
    }))
}

fn in_any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all_outside = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => all_outside = None,
        }
    }
    all_outside
}

/// For a part without a map of its own, only a place outside the whole is decided.
fn in_some_part(in_whole: Option<bool>) -> Option<bool> {
    in_whole.filter(|is_inside| !is_inside)
}

fn in_territory(territory: Territory, place: Position) -> Option<bool> {
    Some(territory.contains(place.latitude, place.longitude))
}

fn in_area(code: u16, place: Position) -> Option<bool> {
    if let Some(country) = Territory::country(code) {
        return in_territory(country, place);
    }
    let parts = Some(areas::parts(code)).filter(|parts| !parts.is_empty())?;
    in_any(parts.iter().map(|&part| in_area(part, place)))
}

/// IEEE 1609.2 gives codes only to the regions of the United States.
fn in_region(country: u16, region: u8, place: Position) -> Option<bool> {
    match Territory::us_state(region).filter(|_| country == UNITED_STATES) {
        Some(state) => in_territory(state, place),
        None => in_some_part(in_area(country, place)),
    }
}
