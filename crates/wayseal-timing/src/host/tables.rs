//! A benchmark's figures, laid out as tables.

use std::io::{self, Write};

use super::Benchmark;
use super::roles::{CurveResults, Deadline};
use crate::DEADLINES;

const MICROSECONDS: &str = "microseconds";

/// Figures in one unit.
#[non_exhaustive]
pub struct Table {
    /// What was measured.
    pub title: String,
    /// The unit of all figures.
    pub unit: &'static str,
    /// The heading of each column.
    pub columns: Vec<String>,
    /// The name and the figures of each row.
    pub rows: Vec<(String, Vec<f64>)>,
}

impl Benchmark {
    /// Every figure, by subject and unit.
    pub fn tables(&self) -> Vec<Table> {
        let times: Vec<_> = self.curves.iter().map(CurveResults::times).collect();
        let rows = times[0]
            .iter()
            .enumerate()
            .map(|(row, (name, _))| (name.to_string(), times.iter().map(|it| it[row].1).collect()));
        let columns = self.curves.iter().map(|it| it.curve.clone()).collect();
        let mut tables = vec![Table {
            title: "ECQV and ECDSA".into(),
            unit: MICROSECONDS,
            columns,
            rows: rows.collect(),
        }];
        tables.extend(self.curves.iter().map(|CurveResults { curve, deadlines, .. }| {
            let row = |it: &Deadline| {
                let counts = [it.full_sender, it.direct_sender, it.receiver, it.cold, it.warm];
                (format!("{} ms", it.milliseconds), counts.map(|count| count as f64).into())
            };
            let columns =
                ["full sender", "direct sender", "receiver", "cold", "warm"].map(Into::into).into();
            Table {
                title: format!("Within a deadline, on {curve}"),
                unit: "messages",
                columns,
                rows: deadlines.iter().map(row).collect(),
            }
        }));
        let baseline = std::slice::from_ref(&self.ring_baseline);
        for (title, meters) in [
            ("Pairing schemes", &self.pairing[..]),
            ("Ring signatures", &self.ring),
            ("ECDSA beside rings", baseline),
        ] {
            let times = meters.iter().map(|it| &it.operations_us);
            let sizes = meters.iter().map(|it| &it.bytes);
            for (unit, figures) in
                [(MICROSECONDS, times.collect::<Vec<_>>()), ("bytes", sizes.collect())]
            {
                let row = |name: &String| {
                    (
                        name.replace('_', " "),
                        figures.iter().filter_map(|it| it[name].as_f64()).collect(),
                    )
                };
                let columns = meters.iter().map(|it| it.curve.clone()).collect();
                tables.push(Table {
                    title: title.into(),
                    unit,
                    columns,
                    rows: figures[0].keys().map(row).collect(),
                });
            }
        }
        tables
    }

    /// Writes those tables as text.
    pub fn write_tables(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "On one core, with P-256 on the {} back end", self.backend)?;
        for Table { title, unit, columns, rows } in self.tables() {
            let names: String = columns.iter().map(|name| format!("{name:>14}")).collect();
            writeln!(out, "\n{:42}{names}", format!("{title}, {unit}"))?;
            let decimals = usize::from(unit == MICROSECONDS);
            for (name, values) in rows {
                writeln!(
                    out,
                    "  {name:40}{}",
                    values.iter().map(|it| format!("{it:14.decimals$}")).collect::<String>()
                )?;
            }
        }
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
