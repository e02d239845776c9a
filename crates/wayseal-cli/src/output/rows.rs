//! A line for each frame: JSON, CSV, or a table.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use wayseal::{HashedId8, Time, Warning, Warnings};
use wayseal_capture::Row;

use super::{ascii_json, printable, psid_label, spreadsheet_text};

/// Serialises as its `Display` text, without an allocation.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

#[derive(Serialize)]
struct Degrees {
    latitude: f64,
    longitude: f64,
}

/// The fields of a row. Their names are promised to users.
#[derive(Serialize)]
#[serde(bound = "")]
struct Fields<'a, R: Display> {
    item: u64,
    verdict: &'static str,
    signature: &'static str,
    /// With everything beyond ASCII escaped, since JSON too may reach a terminal.
    file: &'a RawValue,
    signer: Option<Text<HashedId8>>,
    psid: Option<u32>,
    ssp: Option<String>,
    time: Option<Text<Time>>,
    location: Option<Degrees>,
    reason: Option<Text<R>>,
    #[serde(serialize_with = "warning_names")]
    warnings: Warnings,
    /// The outer `None` leaves the field out.
    #[serde(skip_serializing_if = "Option::is_none")]
    payload: Option<Option<String>>,
}

fn warning_names<S: Serializer>(warnings: &Warnings, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(warnings.iter().map(Warning::name))
}

fn or_blank(value: Option<impl Display>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

fn joined(warnings: Warnings) -> String {
    warnings.iter().map(Warning::name).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Jsonl,
    Csv,
    Table,
}

#[derive(Clone, Copy)]
pub(crate) struct RowFormat {
    pub(crate) style: Style,
    pub(crate) with_payload: bool,
}

impl RowFormat {
    /// What comes before the rows of `file`.
    pub(crate) fn write_heading(
        self,
        out: &mut impl Write,
        file: &str,
        is_first: bool,
    ) -> io::Result<()> {
        match self.style {
            Style::Csv if is_first => {
                let payload = if self.with_payload { ",payload" } else { "" };
                writeln!(
                    out,
                    "item,verdict,signature,file,signer,psid,ssp,time,location,reason,warnings{payload}"
                )
            }
            Style::Table => {
                writeln!(out, "{}{}", if is_first { "" } else { "\n" }, printable(file))?;
                write_table_line(
                    out,
                    [
                        "item",
                        "verdict",
                        "signature",
                        "type",
                        "signer",
                        "time",
                        "reason and warnings",
                    ],
                )
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn render(self, file: &str, rows: &[Row]) -> io::Result<Vec<u8>> {
        let mut out = Vec::with_capacity(rows.len() * (256 + file.len()));
        let quoted = RawValue::from_string(ascii_json(&file.into()))?;
        let all = rows.iter().map(|row| self.fields(&quoted, row));
        match self.style {
            Style::Jsonl => {
                for fields in all {
                    serde_json::to_writer(&mut out, &fields)?;
                    out.push(b'\n');
                }
            }
            Style::Csv => {
                let mut writer = csv::Writer::from_writer(&mut out);
                let file = spreadsheet_text(file);
                for fields in all {
                    writer.write_record(csv_record(&file, fields))?;
                }
                writer.flush()?;
            }
            Style::Table => {
                all.into_iter().try_for_each(|fields| write_table_row(&mut out, fields))?
            }
        }
        Ok(out)
    }

    fn fields<'a>(self, file: &'a RawValue, row: &'a Row) -> Fields<'a, impl Display> {
        let claims = row.claims();
        let degrees = claims.and_then(|claims| claims.location?.position.degrees());
        Fields {
            item: row.item,
            verdict: row.verdict().name(),
            signature: row.signature().name(),
            file,
            signer: claims.and_then(|claims| claims.signer).map(Text),
            psid: claims.map(|claims| claims.psid),
            ssp: claims.and_then(|claims| claims.ssp()).map(|ssp| hex::encode(ssp.bytes())),
            time: claims.and_then(|claims| claims.time).map(Text),
            location: degrees.map(|(latitude, longitude)| Degrees { latitude, longitude }),
            reason: row.reason().map(Text),
            warnings: row.warnings(),
            payload: self
                .with_payload
                .then(|| claims.and_then(|claims| claims.payload.data()).map(hex::encode)),
        }
    }
}

fn csv_record(file: &str, fields: Fields<impl Display>) -> impl Iterator<Item = String> {
    // Compass letters, because a leading minus sign would read as a formula.
    let location = fields.location.map(|Degrees { latitude, longitude }| {
        let [north, east] =
            [if latitude < 0.0 { 'S' } else { 'N' }, if longitude < 0.0 { 'W' } else { 'E' }];
        format!("{}{north} {}{east}", latitude.abs(), longitude.abs())
    });
    let record = [
        fields.item.to_string(),
        fields.verdict.into(),
        fields.signature.into(),
        file.into(),
        or_blank(fields.signer.map(|it| it.0)),
        or_blank(fields.psid),
        or_blank(fields.ssp),
        or_blank(fields.time.map(|it| it.0)),
        or_blank(location),
        or_blank(fields.reason.map(|it| it.0)),
        joined(fields.warnings),
    ];
    record.into_iter().chain(fields.payload.map(or_blank))
}

fn write_table_row(out: &mut impl Write, fields: Fields<impl Display>) -> io::Result<()> {
    let warnings = (!fields.warnings.is_empty()).then(|| format!("[{}]", joined(fields.warnings)));
    let notes = [fields.reason.map(|it| it.0.to_string()), warnings, fields.payload.flatten()];
    write_table_line(
        out,
        [
            &fields.item.to_string(),
            fields.verdict,
            fields.signature,
            &or_blank(fields.psid.map(psid_label)),
            &or_blank(fields.signer.map(|it| it.0)),
            &or_blank(fields.time.map(|it| it.0)),
            &notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ],
    )
}

/// Widths are fixed, so that rows can be printed as they come.
fn write_table_line(out: &mut impl Write, cells: [&str; 7]) -> io::Result<()> {
    let [item, verdict, signature, kind, signer, time, notes] = cells;
    let line = format!(
        "{item:>7}  {verdict:16}  {signature:9}  {kind:6}  {signer:16}  {time:27}  {notes}"
    );
    writeln!(out, "{}", line.trim_end())
}
