//! Makes the table of `wayseal-borders`, from the TopoJSON of the npm packages `world-atlas` 2.0.2
//! (`countries-10m.json`) and `us-atlas` 3.0.1 (`states-10m.json`).

mod raster;
mod topology;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use raster::Cells;

const TABLE: &str = "crates/wayseal-borders/src/cells.bin";
const LAND_MARGIN_KM: f64 = 10.0;
const SEA_MARGIN_KM: f64 = 100.0;
const UNITED_STATES: u16 = 840;
/// A state's code is this plus its FIPS code.
const STATES: u16 = 1000;

/// Places without a code in the source, and the countries whose units drive there.
const UNCODED: &[(&str, &[u16])] = &[
    ("Akrotiri", &[196, 826]),
    ("Baikonur", &[398, 643]),
    ("Cyprus U.N. Buffer Zone", &[196]),
    ("Dhekelia", &[196, 826]),
    ("Indian Ocean Ter.", &[36, 162, 166]),
    ("Kosovo", &[688]),
    ("N. Cyprus", &[196]),
    ("Siachen Glacier", &[356, 586]),
    ("Somaliland", &[706]),
    ("USNB Guantanamo Bay", &[192, 840]),
];

/// Territories that the source draws as part of another: the code, that other code, and a latitude
/// and a longitude that all the corners of its outlines lie near.
const PARTS: &[(u16, u16, f64, f64)] = &[
    (74, 578, -54.4, 3.4),
    (175, 250, -12.8, 45.2),
    (254, 250, 4.0, -53.0),
    (312, 250, 16.2, -61.5),
    (474, 250, 14.6, -61.0),
    (535, 528, 15.0, -65.5),
    (638, 250, -21.1, 55.5),
    (744, 578, 78.0, 18.0),
    (772, 554, -9.0, -172.0),
    (804, 643, 45.3, 34.3),
];

/// A country's certificates hold in these too. That takes no side in any dispute.
const DEPENDENCIES: &[(u16, &[u16])] = &[
    (36, &[334, 574]),
    (156, &[344, 446]),
    (208, &[234, 304]),
    (246, &[248]),
    (250, &[258, 260, 540, 652, 663, 666, 876]),
    (376, &[275]),
    (504, &[732]),
    (528, &[531, 533, 534]),
    (554, &[184, 570]),
    (826, &[60, 92, 136, 238, 292, 500, 654, 660, 796, 831, 832, 833]),
    (UNITED_STATES, &[16, 316, 580, 581, 630, 850]),
];

pub(crate) fn write(countries: &Path, states: &Path) -> Result<()> {
    let countries = countries_in(countries)?;
    let mut shapes = topology::read(states, "states")?.into_iter();
    let states: BTreeMap<_, _> = shapes.try_fold(BTreeMap::new(), |mut all, shape| {
        let code = STATES + shape.code.context("a state without a code")?;
        all.insert(code, Cells::of(shape.polygons.iter()));
        anyhow::Ok(all)
    })?;

    // A state's lakes count as sea, and the country's outline takes them in.
    let mut land = Cells::default();
    let abroad = countries.iter().filter(|(code, _)| **code != UNITED_STATES);
    abroad.chain(&states).for_each(|(_, cells)| land.add(cells));
    let with_margins = |(&code, cells): (&u16, &Cells)| {
        let mut widened = cells.widened(SEA_MARGIN_KM).without(&land);
        widened.add(&cells.widened(LAND_MARGIN_KM));
        (code, widened)
    };
    let territories: Vec<_> = countries.iter().chain(&states).map(with_margins).collect();
    Ok(std::fs::write(TABLE, encode(&territories))?)
}

fn countries_in(file: &Path) -> Result<BTreeMap<u16, Cells>> {
    let mut countries = BTreeMap::<u16, Cells>::new();
    for shape in topology::read(file, "countries")? {
        let cells = Cells::of(shape.polygons.iter());
        let uncoded = UNCODED.iter().filter(|(name, _)| *name == shape.name);
        for &code in uncoded.flat_map(|(_, codes)| *codes).chain(&shape.code) {
            countries.entry(code).or_default().add(&cells);
        }
        for &(code, _, latitude, longitude) in PARTS.iter().filter(|it| Some(it.1) == shape.code) {
            let is_near = |&[x, y]: &[f64; 2]| {
                (y - latitude).abs() < 4.0 && (x - longitude).abs() < 4.0 / y.to_radians().cos()
            };
            let near = shape.polygons.iter().filter(|it| it.iter().flatten().all(is_near));
            countries.entry(code).or_default().add(&Cells::of(near));
        }
    }
    for &(code, dependencies) in DEPENDENCIES {
        for dependency in dependencies {
            let cells =
                countries.get(dependency).with_context(|| format!("no {dependency}"))?.clone();
            countries.entry(code).or_default().add(&cells);
        }
    }
    // A territory without a map is not checked, and an empty one would hold nobody.
    countries.retain(|_, cells| cells.runs().next().is_some());
    Ok(countries)
}

/// `wayseal-borders` describes the format.
fn encode(territories: &[(u16, Cells)]) -> Vec<u8> {
    let mut entries = vec![[1, territories.len() as u16, 0]];
    let mut runs = Vec::new();
    for (code, cells) in territories.iter().chain([&(u16::MAX, Cells::default())]) {
        entries.push([*code, (runs.len() >> 16) as u16, runs.len() as u16]);
        runs.extend(cells.runs());
    }
    entries.iter().chain(&runs).flatten().flat_map(|it| it.to_le_bytes()).collect()
}
