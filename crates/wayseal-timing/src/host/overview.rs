//! A benchmark's figures, laid out as tables.

use std::io::{self, Write};

use super::roles::CurveResults;
use super::table::{BYTES, MICROSECONDS};
use super::{Benchmark, Figure, Table};
use crate::DEADLINES;

impl Benchmark {
    /// Every figure, by subject and unit.
    pub fn tables(&self) -> Vec<Table> {
        let mut operations = Table::new("ECQV and ECDSA", MICROSECONDS);
        for results in &self.curves {
            for (name, timing) in results.times() {
                operations.set(name, &results.curve, timing.into());
            }
        }
        let mut tables = vec![operations];
        tables.extend(self.curves.iter().map(deadlines));
        let baseline = std::slice::from_ref(&self.ring_baseline);
        for (title, meters) in [
            ("Pairing schemes", &self.pairing[..]),
            ("Ring signatures", &self.ring),
            ("ECDSA beside rings", baseline),
        ] {
            let mut times = Table::new(title, MICROSECONDS);
            let mut sizes = Table::new(title, BYTES);
            for meter in meters {
                for (name, timing) in &meter.operations_us.0 {
                    times.set(name.replace('_', " "), &meter.curve, (*timing).into());
                }
                for (name, bytes) in &meter.bytes.0 {
                    sizes.set(name.replace('_', " "), &meter.curve, Figure::counted(*bytes));
                }
            }
            tables.extend([times, sizes]);
        }
        tables
    }

    /// Writes those tables as text.
    pub fn write_tables(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "On one core, with P-256 on the {} back end", self.backend)?;
        self.tables().iter().try_for_each(|table| table.write_text(out))?;
        writeln!(out, "\nThe NHTSA's high-priority safety applications at each deadline")?;
        for (milliseconds, applications) in DEADLINES {
            let lines: Vec<_> = applications.chunks(2).map(|names| names.join(", ")).collect();
            let names = if lines.is_empty() {
                "only applications of lower priority".into()
            } else {
                lines.join(",\n            ")
            };
            writeln!(out, "  {milliseconds:5} ms  {names}")?;
        }
        Ok(())
    }
}

fn deadlines(CurveResults { curve, deadlines, .. }: &CurveResults) -> Table {
    let mut table = Table::new(format!("Within a deadline, on {curve}"), "messages");
    for it in deadlines {
        for (role, count) in [
            ("full sender", it.full_sender),
            ("direct sender", it.direct_sender),
            ("receiver", it.receiver),
            ("cold", it.cold),
            ("warm", it.warm),
        ] {
            table.set(format!("{} ms", it.milliseconds), role, Figure::derived(count as f64));
        }
    }
    table
}
