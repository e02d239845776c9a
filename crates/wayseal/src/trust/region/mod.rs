//! Whether a place, or a region, lies within a region.

mod areas;
#[cfg(feature = "borders")]
mod borders;
mod real;

use crate::wire::{IdentifiedRegion, List, Position, Rectangle, Region};
use real::{QUARTER_TURN, angle_towards, sin_cos, sqrt};

/// WGS 84.
const EQUATOR_METRES: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
/// A point this close to a curved border counts as inside.
const TOLERANCE_METRES: f64 = 0.5;
/// Points taken along each edge, and each quarter of a circle, where no exact test applies.
const STEPS: i32 = 16;
const FULL_TURN: i64 = 3_600_000_000;

type Vector = [f64; 3];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn blend(a: Vector, weight_a: f64, b: Vector, weight_b: f64) -> Vector {
    core::array::from_fn(|i| a[i] * weight_a + b[i] * weight_b)
}

/// The directions up, east and north at a place.
fn axes(position: Position) -> [Vector; 3] {
    let [(sin_lat, cos_lat), (sin_lon, cos_lon)] =
        [position.latitude, position.longitude].map(sin_cos);
    [
        [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat],
        [-sin_lon, cos_lon, 0.0],
        [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
    ]
}

fn up(position: Position) -> Vector {
    axes(position)[0]
}

fn position_under([x, y, z]: Vector) -> Position {
    Position { latitude: angle_towards(sqrt(x * x + y * y), z), longitude: angle_towards(x, y) }
}

/// The straight line through the ellipsoid, which is within 0.3 m of the way along it at 65 km.
fn distance_metres(a: Position, b: Position) -> f64 {
    let [a, b] = [a, b].map(up).map(|[x, y, z]| {
        let radius = EQUATOR_METRES / sqrt(1.0 - ECCENTRICITY_SQUARED * z * z);
        [radius * x, radius * y, radius * (1.0 - ECCENTRICITY_SQUARED) * z]
    });
    let between = blend(a, 1.0, b, -1.0);
    sqrt(dot(between, between))
}

/// An angle of less than two turns either way, brought into the first. A remainder would cost a
/// controller the code for 64-bit division.
fn within_a_turn(angle: i64) -> i64 {
    let angle = if angle < 0 { angle + 2 * FULL_TURN } else { angle };
    if angle < FULL_TURN { angle } else { angle - FULL_TURN }
}

fn eastward(from: i32, to: i64) -> i64 {
    within_a_turn(to - i64::from(from))
}

fn width(rectangle: &Rectangle) -> i64 {
    eastward(rectangle.north_west.longitude, rectangle.south_east.longitude.into())
}

fn in_rectangle(rectangle: &Rectangle, latitude: i32, longitude: i64) -> bool {
    (rectangle.south_east.latitude..=rectangle.north_west.latitude).contains(&latitude)
        && eastward(rectangle.north_west.longitude, longitude) <= width(rectangle)
}

fn edges<T: Copy>(
    corners: impl Iterator<Item = T> + Clone,
) -> impl Iterator<Item = (T, T)> + Clone {
    corners.clone().zip(corners.cycle().skip(1))
}

/// Edges are great circles. Seen from above `place`, each corner keeps its bearing, so the
/// crossing rule of the plane applies. The polygon must fit in a hemisphere.
fn in_polygon(corners: List<Position>, place: Position) -> bool {
    let [above, east, north] = axes(place);
    let seen = corners
        .iter()
        .map(up)
        .map(|corner| [dot(corner, east), dot(corner, north), dot(corner, above)]);
    let mut inside = false;
    let mut on_border = false;
    let mut height = 0.0;
    for ([ax, ay, az], [bx, by, _]) in edges(seen) {
        let dx = bx - ax;
        let dy = by - ay;
        inside ^= (ay > 0.0) != (by > 0.0) && ax - ay * dx / dy > 0.0;
        let along = (-(ax * dx + ay * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        let nearest = [ax + along * dx, ay + along * dy, 0.0];
        on_border |= sqrt(dot(nearest, nearest)) * EQUATOR_METRES <= TOLERANCE_METRES;
        height += az;
    }
    // The far side of the earth has the same bearings.
    (inside || on_border) && height > 0.0
}

/// Whether two edges cross. Seen from the middle of the earth, the ends of each then lie on both
/// sides of the other. Edges that only share a corner do not.
fn edges_cross((a, b): (Vector, Vector), (c, d): (Vector, Vector)) -> bool {
    // Differences keep the precision that corners a few metres apart need.
    let side = |from: Vector, to: Vector, point: Vector| {
        let [u, v] = [to, point].map(|it| blend(it, 1.0, from, -1.0));
        dot(from, [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]])
    };
    let turn = side(a, b, c);
    turn * side(a, b, d) < 0.0 && turn * side(c, d, a) < 0.0 && turn * side(c, d, b) > 0.0
}

/// The conditions that IEEE 1609.2 puts on CircularRegion, RectangularRegion and PolygonalRegion.
pub(crate) fn is_valid(region: &Region) -> bool {
    match *region {
        Region::Circle { centre, .. } => centre.is_known(),
        Region::Rectangles(all) => {
            let is_valid = |it: Rectangle| {
                it.north_west.is_known()
                    && it.south_east.is_known()
                    && it.north_west.latitude > it.south_east.latitude
                    && it.north_west.longitude != it.south_east.longitude
            };
            !all.is_empty() && all.iter().all(is_valid)
        }
        Region::Polygon(corners) => {
            let mut rest = edges(corners.iter().map(up));
            while let Some(edge) = rest.next() {
                if rest.clone().any(|later| edges_cross(edge, later)) {
                    return false;
                }
            }
            corners.iter().all(Position::is_known)
        }
        Region::Identified(all) => !all.is_empty(),
    }
}

/// `None` for a region that is given by names, where the answer needs a map that the build lacks.
pub(super) fn contains_place(region: &Region, place: Position) -> Option<bool> {
    Some(match *region {
        Region::Circle { centre, radius_metres } => {
            distance_metres(centre, place) <= f64::from(radius_metres) + TOLERANCE_METRES
        }
        Region::Rectangles(all) => {
            all.iter().any(|it| in_rectangle(&it, place.latitude, place.longitude.into()))
        }
        Region::Polygon(corners) => in_polygon(corners, place),
        #[cfg(feature = "borders")]
        Region::Identified(all) => return borders::contains(all, place),
        #[cfg(not(feature = "borders"))]
        Region::Identified(_) => return None,
    })
}

/// `None` if one is given by names and the other by coordinates.
///
/// It is exact for two regions of names, two circles, and two sets of rectangles. For other pairs,
/// points along the inner border are tested.
pub(super) fn contains_region(outer: &Region, inner: &Region) -> Option<bool> {
    let inside = |place| contains_place(outer, place) == Some(true);
    let fractions = || (0..STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    Some(match (*outer, *inner) {
        _ if outer == inner => true,
        (Region::Identified(outer), Region::Identified(inner)) => {
            inner.iter().all(|it| is_named_in(outer, it))
        }
        (Region::Identified(_), _) | (_, Region::Identified(_)) => return None,
        (
            Region::Circle { centre, radius_metres },
            Region::Circle { centre: other, radius_metres: inner_radius },
        ) => {
            distance_metres(centre, other) + f64::from(inner_radius)
                <= f64::from(radius_metres) + TOLERANCE_METRES
        }
        (Region::Rectangles(outer), Region::Rectangles(inner)) => {
            inner.iter().all(|it| is_covered(outer, &it))
        }
        (_, Region::Circle { centre, radius_metres }) => {
            let [above, east, north] = axes(centre);
            (-2 * STEPS..2 * STEPS).all(|step| {
                let (sin, cos) = sin_cos(step * (QUARTER_TURN / STEPS));
                let at =
                    |angle| position_under(blend(above, 1.0, blend(east, sin, north, cos), angle));
                // The earth's radius differs by bearing, so measure it with a first step.
                const PROBE: f64 = 0.01;
                inside(at(PROBE * f64::from(radius_metres) / distance_metres(centre, at(PROBE))))
            })
        }
        (_, Region::Polygon(corners)) => edges(corners.iter().map(up)).all(|(from, to)| {
            fractions().all(|part| inside(position_under(blend(from, 1.0 - part, to, part))))
        }),
        (_, Region::Rectangles(all)) => all.iter().all(|rectangle| {
            let Rectangle { north_west, south_east } = rectangle;
            let at = |down: f64, across: f64| Position {
                latitude: north_west.latitude
                    - (down * f64::from(north_west.latitude - south_east.latitude)) as i32,
                longitude: (within_a_turn(
                    i64::from(north_west.longitude)
                        + (across * width(&rectangle) as f64) as i64
                        + FULL_TURN / 2,
                ) - FULL_TURN / 2) as i32,
            };
            fractions().all(|t| {
                [at(0.0, t), at(t, 1.0), at(1.0, 1.0 - t), at(1.0 - t, 0.0)].into_iter().all(inside)
            })
        }),
    })
}

/// A gap in the cover has a north-west corner, which lies on the target's own border or just past
/// the southern and eastern sides of rectangles of the cover. So those points are enough to test.
fn is_covered(cover: List<Rectangle>, target: &Rectangle) -> bool {
    let mut latitudes =
        cover.iter().map(|it| it.south_east.latitude - 1).chain([target.north_west.latitude]);
    let longitudes = cover
        .iter()
        .map(|it| i64::from(it.south_east.longitude) + 1)
        .chain([target.north_west.longitude.into()]);
    latitudes.all(|latitude| {
        let mut in_target =
            longitudes.clone().filter(|&longitude| in_rectangle(target, latitude, longitude));
        in_target.all(|longitude| cover.iter().any(|it| in_rectangle(&it, latitude, longitude)))
    })
}

fn is_named_in(outer: List<IdentifiedRegion>, inner: IdentifiedRegion) -> bool {
    use IdentifiedRegion::{Country, Regions, Subregions};
    let named = |country: u16, region: Option<u8>, subregion: Option<u16>| {
        outer.iter().any(|entry| match entry {
            Country(own) => areas::contains(own, country),
            Regions(own, regions) => {
                own == country && regions.iter().any(|own| Some(own) == region)
            }
            Subregions(own, regions) => {
                let mut matching = regions.iter().filter(|own| Some(own.region) == region);
                own == country
                    && matching.any(|own| own.subregions.iter().any(|own| Some(own) == subregion))
            }
        })
    };
    match inner {
        Country(country) => named(country, None, None),
        Regions(country, regions) => {
            regions.iter().all(|region| named(country, Some(region), None))
        }
        Subregions(country, regions) => regions.iter().all(|it| {
            it.subregions.iter().all(|subregion| named(country, Some(it.region), Some(subregion)))
        }),
    }
}
