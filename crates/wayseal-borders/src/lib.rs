//! Whether a place lies in a country or a US state. It needs no heap and no time to start.
//!
//! The answer errs on the side of "inside": each territory reaches at least 10 km into its
//! neighbours and 100 km out to sea. It is then rounded outwards to a tenth of a degree.
//!
//! The countries are Natural Earth's, and the states the US Census Bureau's. Both are in the public
//! domain. `cargo xtask borders` makes `cells.bin` from them.
#![no_std]
#![forbid(unsafe_code)]

/// Little-endian 16-bit numbers, in threes. The first three are the format's version, the number of
/// territories, and 0. Each territory then has its code, and the high and low half of the position
/// of its first run. A last entry ends the runs. Each run is a row with a first and a last column.
static CELLS: &[u8] = include_bytes!("cells.bin");

/// The side of a cell, in tenths of a microdegree.
const CELL: u32 = 1_000_000;
const COLUMNS: u32 = 3600;
/// A state's code is this plus its FIPS code.
const STATES: u16 = 1000;

type Triple = [u8; 6];

fn numbers(&[a, b, c, d, e, f]: &Triple) -> [u16; 3] {
    [[a, b], [c, d], [e, f]].map(u16::from_le_bytes)
}

/// A country or a state that has a map.
#[derive(Clone, Copy)]
pub struct Territory(&'static [Triple]);

impl Territory {
    /// A country with its dependencies, by its UN M49 code, which is also its ISO 3166-1 number.
    pub fn country(code: u16) -> Option<Self> {
        Self::find(code).filter(|_| code < STATES)
    }

    /// A state or a territory of the United States, by its FIPS code.
    pub fn us_state(code: u8) -> Option<Self> {
        Self::find(STATES + u16::from(code))
    }

    fn find(code: u16) -> Option<Self> {
        let (header, rest) = CELLS.as_chunks().0.split_first()?;
        let (entries, runs) = rest.split_at_checked(usize::from(numbers(header)[1]) + 1)?;
        let index = entries.binary_search_by_key(&code, |entry| numbers(entry)[0]).ok()?;
        let start_of = |index: usize| {
            let [_, high, low] = numbers(entries.get(index)?);
            Some(usize::from(high) << 16 | usize::from(low))
        };
        runs.get(start_of(index)?..start_of(index + 1)?).map(Self)
    }

    /// Whether it holds the place, which is given in tenths of a microdegree.
    pub fn contains(self, latitude: i32, longitude: i32) -> bool {
        let row = (latitude.abs_diff(-900_000_000) / CELL) as u16;
        let column = (longitude.abs_diff(-1_800_000_000) / CELL % COLUMNS) as u16;
        let after = self.0.partition_point(|run| {
            let [own_row, first, _] = numbers(run);
            (own_row, first) <= (row, column)
        });
        let run = self.0[..after].last().map(numbers);
        run.is_some_and(|[own_row, _, last]| own_row == row && column <= last)
    }
}
