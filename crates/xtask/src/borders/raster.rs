//! Sets of the cells of a grid over the earth.

use std::collections::BTreeMap;

use super::topology::Polygon;

const CELLS_PER_DEGREE: f64 = 10.0;
const COLUMNS: i32 = 3600;
const ROWS: i32 = 1800;
/// The least height of a cell.
const CELL_KM: f64 = 11.05;
/// An outline is followed in steps of at most this part of a cell.
const STEP: f64 = 0.05;

/// For each row that has any, whether each column is in the set.
#[derive(Clone, Default)]
pub(super) struct Cells(BTreeMap<i32, Vec<bool>>);

impl Cells {
    /// Every cell that a polygon touches.
    pub(super) fn of<'a>(polygons: impl Iterator<Item = &'a Polygon>) -> Self {
        let mut cells = Self::default();
        polygons.for_each(|polygon| cells.fill(polygon));
        cells
    }

    fn fill(&mut self, polygon: &Polygon) {
        let on_grid =
            |[x, y]: [f64; 2]| [(x + 180.0) * CELLS_PER_DEGREE, (y + 90.0) * CELLS_PER_DEGREE];
        // Where the outline crosses the middle of each row.
        let mut crossings = BTreeMap::<i32, Vec<f64>>::new();
        for edge in polygon.iter().flat_map(|ring| ring.windows(2)) {
            let [[ax, ay], [bx, by]] = [edge[0], edge[1]].map(on_grid);
            let steps = ((bx - ax).hypot(by - ay) / STEP).ceil().max(1.0);
            for part in (0..=steps as u32).map(|step| f64::from(step) / steps) {
                let column = (ax + part * (bx - ax)).floor() as i32;
                self.set((ay + part * (by - ay)).floor() as i32, column, column);
            }
            for row in (ay.min(by) - 0.5).ceil() as i32..(ay.max(by) - 0.5).ceil() as i32 {
                let part = (f64::from(row) + 0.5 - ay) / (by - ay);
                crossings.entry(row).or_default().push(ax + part * (bx - ax));
            }
        }
        for (row, mut columns) in crossings {
            columns.sort_by(f64::total_cmp);
            for [first, last] in columns.as_chunks().0 {
                self.set(row, first.floor() as i32, last.floor() as i32);
            }
        }
    }

    /// Columns wrap round the earth.
    fn set(&mut self, row: i32, first: i32, last: i32) {
        let row =
            self.0.entry(row.clamp(0, ROWS - 1)).or_insert_with(|| vec![false; COLUMNS as usize]);
        for column in (first..=last).take(COLUMNS as usize) {
            row[column.rem_euclid(COLUMNS) as usize] = true;
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        for [row, first, last] in other.runs() {
            self.set(row.into(), first.into(), last.into());
        }
    }

    pub(super) fn without(mut self, other: &Self) -> Self {
        for (row, columns) in &mut self.0 {
            let removed = other.0.get(row).into_iter().flatten();
            columns.iter_mut().zip(removed).for_each(|(own, is_removed)| *own &= !is_removed);
        }
        self
    }

    /// With every cell that has a point within `km` of one of these.
    pub(super) fn widened(&self, km: f64) -> Self {
        let mut widened = Self::default();
        let rows = (km / CELL_KM).ceil() as i32;
        for [row, first, last] in self.runs().map(|run| run.map(i32::from)) {
            for other in row - rows..=row + rows {
                let apart = f64::from((other.abs_diff(row)).saturating_sub(1)) * CELL_KM;
                let from_equator = [row, other].map(|it| (it - ROWS / 2).abs() + 1);
                let latitude = f64::from(from_equator[0].max(from_equator[1])) / CELLS_PER_DEGREE;
                let width = CELL_KM * latitude.to_radians().cos().max(1e-3);
                let columns = ((km * km - apart * apart).sqrt() / width).ceil() as i32;
                widened.set(other, first - columns, last + columns);
            }
        }
        widened
    }

    /// Each row with the first and the last column of a stretch of it, in order.
    pub(super) fn runs(&self) -> impl Iterator<Item = [u16; 3]> {
        self.0.iter().flat_map(|(&row, columns)| {
            let mut next = 0;
            columns.chunk_by(PartialEq::eq).filter_map(move |stretch| {
                let first = next;
                next += stretch.len() as u16;
                stretch[0].then_some([row as u16, first, next - 1])
            })
        })
    }
}
