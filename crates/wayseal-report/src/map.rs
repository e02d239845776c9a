//! Maps of tracks and faults. They have a scale and no background, so they need no network.

use minijinja::{Value, context};
use wayseal_verify::survey::Places;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 480.0;
const MARGIN: f64 = 40.0;
const METRES_PER_DEGREE: f64 = 111_195.0;
/// Places within this many degrees of an area's first place are drawn on its map.
const AREA_DEGREES: f64 = 0.5;
const SHOWN_AREAS: usize = 6;
/// A map is at least this many metres high, so that a parked unit's jitter looks small.
const LEAST_METRES: f64 = 100.0;

type Place = (f64, f64);

/// The metres north and east of `origin`.
fn offset(origin: Place, (latitude, longitude): Place) -> [f64; 2] {
    let east = (longitude - origin.1 + 540.0).rem_euclid(360.0) - 180.0;
    [latitude - origin.0, east * origin.0.to_radians().cos()].map(|it| it * METRES_PER_DEGREE)
}

/// The places around one, and the box that holds them.
struct Area {
    origin: Place,
    places: usize,
    least: [f64; 2],
    most: [f64; 2],
}

impl Area {
    fn is_near(&self, place: Place) -> bool {
        offset(self.origin, place).iter().all(|it| it.abs() <= AREA_DEGREES * METRES_PER_DEGREE)
    }

    fn add(&mut self, place: Place) {
        let offset = offset(self.origin, place);
        self.least = [0, 1].map(|axis| self.least[axis].min(offset[axis]));
        self.most = [0, 1].map(|axis| self.most[axis].max(offset[axis]));
        self.places += 1;
    }

    fn metres_per_pixel(&self) -> f64 {
        let [high, wide] = [0, 1].map(|axis| self.most[axis] - self.least[axis]);
        (high.max(LEAST_METRES) / (HEIGHT - 2.0 * MARGIN)).max(wide / (WIDTH - 2.0 * MARGIN))
    }

    /// `None` for a place that is off this map.
    fn pixel(&self, place: Place) -> Option<[i32; 2]> {
        let offset = offset(self.origin, place);
        let [north, east] = [0, 1].map(|axis| {
            (offset[axis] - (self.least[axis] + self.most[axis]) / 2.0) / self.metres_per_pixel()
        });
        (north.abs() < HEIGHT / 2.0 && east.abs() < WIDTH / 2.0)
            .then(|| [WIDTH / 2.0 + east, HEIGHT / 2.0 - north].map(|it| it.round() as i32))
    }

    fn values(&self, places: &Places) -> Value {
        let tracks = places.tracks().iter().filter_map(|track| {
            let mut pixels: Vec<_> = track.points().filter_map(|it| self.pixel(it)).collect();
            pixels.dedup();
            let &[x, y] = pixels.last()?;
            let points: Vec<_> = pixels.iter().map(|[x, y]| format!("{x},{y}")).collect();
            let sender = track.sender.to_string();
            Some(context! { sender, is_valid => track.is_vouched_for, points => points.join(" "), x, y })
        });
        let marks = places.marks().iter().filter_map(|mark| {
            let [x, y] = self.pixel(mark.place)?;
            Some(context! { x, y, item => mark.item, fault => mark.fault })
        });
        // The bar is a power of ten, or five times one, and at most 200 pixels long.
        let longest = 200.0 * self.metres_per_pixel();
        let power = 10f64.powf(longest.log10().floor());
        let bar = if 5.0 * power <= longest { 5.0 * power } else { power };
        context! {
            near => format!("{:.4}, {:.4}", self.origin.0, self.origin.1),
            tracks => tracks.collect::<Value>(),
            marks => marks.collect::<Value>(),
            bar_pixels => (bar / self.metres_per_pixel()).round() as i32,
            bar => if bar < 1000.0 { format!("{bar} m") } else { format!("{} km", bar / 1000.0) },
        }
    }
}

pub(crate) fn values(places: &Places) -> Value {
    let mut areas: Vec<Area> = Vec::new();
    let on_tracks = places.tracks().iter().flat_map(|track| track.points());
    for place in on_tracks.chain(places.marks().iter().map(|mark| mark.place)) {
        match areas.iter_mut().find(|area| area.is_near(place)) {
            Some(area) => area.add(place),
            None => areas.push(Area { origin: place, places: 1, least: [0.0; 2], most: [0.0; 2] }),
        }
    }
    areas.sort_by_key(|area| std::cmp::Reverse(area.places));
    context! {
        areas => areas.iter().take(SHOWN_AREAS).map(|area| area.values(places)).collect::<Value>(),
        is_partial => places.has_more() || areas.len() > SHOWN_AREAS,
    }
}
