//! The polygons of a TopoJSON file.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, from_value};

/// Rings of longitudes and latitudes. A ring that crosses the date line runs on past 180°.
pub(super) type Polygon = Vec<Vec<[f64; 2]>>;

pub(super) struct Shape {
    pub(super) code: Option<u16>,
    pub(super) name: String,
    pub(super) polygons: Vec<Polygon>,
}

pub(super) fn read(file: &Path, collection: &str) -> Result<Vec<Shape>> {
    let bytes = std::fs::read(file).with_context(|| file.display().to_string())?;
    let mut topology: Value = serde_json::from_slice(&bytes)?;
    let scale: [f64; 2] = from_value(topology["transform"]["scale"].take())?;
    let origin: [f64; 2] = from_value(topology["transform"]["translate"].take())?;
    let mut arcs: Vec<Vec<[f64; 2]>> = from_value(topology["arcs"].take())?;
    for arc in &mut arcs {
        let mut point = origin;
        for step in arc {
            point = [0, 1].map(|axis| point[axis] + step[axis] * scale[axis]);
            *step = point;
        }
    }
    let shape = |mut geometry: Value| {
        let indices: Vec<Vec<Vec<isize>>> = match geometry["type"].as_str() {
            Some("Polygon") => vec![from_value(geometry["arcs"].take())?],
            _ => from_value(geometry["arcs"].take())?,
        };
        let polygon = |rings: &Vec<Vec<isize>>| rings.iter().map(|it| ring(&arcs, it)).collect();
        Ok(Shape {
            code: geometry["id"].as_str().and_then(|id| id.parse().ok()),
            name: from_value(geometry["properties"]["name"].take())?,
            polygons: indices.iter().map(polygon).collect(),
        })
    };
    let geometries: Vec<Value> = from_value(topology["objects"][collection]["geometries"].take())?;
    geometries.into_iter().map(shape).collect()
}

/// A negative index names an arc that runs backwards.
fn ring(arcs: &[Vec<[f64; 2]>], indices: &[isize]) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for &index in indices {
        match usize::try_from(index) {
            Ok(index) => points.extend(&arcs[index]),
            Err(_) => points.extend(arcs[!index as usize].iter().rev()),
        }
    }
    let mut last = points.first().map_or(0.0, |&[x, _]: &[f64; 2]| x);
    for [x, _] in &mut points {
        *x += ((last - *x) / 360.0).round() * 360.0;
        last = *x;
    }
    points
}
