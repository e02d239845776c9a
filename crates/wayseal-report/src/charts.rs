//! Bar charts as SVG. Only our own labels go into them.

use anyhow::Result;
use minijinja::Value;
use plotters::prelude::*;

use crate::Bar;
use crate::page::grouped;

const WIDTH: u32 = 960;
const FONT: (&str, u32) = ("sans-serif", 15);
const GRID: RGBColor = RGBColor(228, 231, 235);

/// Okabe and Ito's colours, which stay apart for colour-blind readers, and more for rare cases.
pub(crate) const COLOURS: [u32; 14] = [
    0x0072b2, 0xd55e00, 0xe69f00, 0xcc79a7, 0x009e73, 0x56b4e9, 0x222222, 0xf0e442, 0x882255,
    0x999933, 0x332288, 0x8c510a, 0xff8c94, 0x44aa99,
];

fn rgb(colour: u32) -> RGBColor {
    let [_, red, green, blue] = colour.to_be_bytes();
    RGBColor(red, green, blue)
}

fn draw(
    height: u32,
    paint: impl FnOnce(&DrawingArea<SVGBackend, plotters::coord::Shift>) -> Result<()>,
) -> Result<Value> {
    let mut svg = String::new();
    paint(&SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area())?;
    Ok(Value::from_safe_string(svg))
}

/// A colour, and a count for each column.
pub(crate) type Series = (u32, Vec<u64>);

/// Stacked columns. `label` names the left edge of each.
pub(crate) fn columns(
    series: &[Series],
    label: &dyn Fn(usize) -> String,
    across: &str,
    up: &str,
) -> Result<Value> {
    let count = series.first().map_or(0, |(_, counts)| counts.len());
    let total = |column: usize, layers: usize| {
        series[..layers].iter().map(|(_, counts)| counts[column]).sum::<u64>()
    };
    let top = (0..count).map(|column| total(column, series.len())).max().unwrap_or(0);
    draw(280, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin_top(12).margin_right(40).x_label_area_size(48).y_label_area_size(76);
        let mut chart = builder.build_cartesian_2d(0..count.max(1), 0..top + top / 20 + 1)?;
        let below = |&column: &usize| label(column);
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(across)
            .y_desc(up);
        mesh.x_labels(if count <= 14 { 15 } else { 8 }).x_label_formatter(&below);
        mesh.y_labels(6).y_label_formatter(&|&it| grouped(it)).draw()?;
        for (layer, (colour, counts)) in series.iter().enumerate() {
            chart.draw_series((0..count).filter(|&column| counts[column] > 0).map(|column| {
                let corners =
                    [(column, total(column, layer)), (column + 1, total(column, layer + 1))];
                let mut bar = Rectangle::new(corners, rgb(*colour).filled());
                bar.set_margin(0, 0, 1, 0);
                bar
            }))?;
        }
        Ok(())
    })
}

/// Where a value lies along a bar chart.
#[derive(Clone, Copy)]
enum Scale {
    Linear,
    /// It starts at this power of ten.
    Logarithmic(f64),
}

impl Scale {
    /// On a linear scale, a bar under a three-hundredth of the longest could not be seen.
    fn for_values(values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().filter(|&it| it > 0.0).fold(f64::INFINITY, f64::min);
        if values.fold(0.0, f64::max) > 300.0 * least {
            Self::Logarithmic(least.log10().ceil() - 1.0)
        } else {
            Self::Linear
        }
    }

    fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Logarithmic(start) => (value.log10() - start).max(0.0),
        }
    }

    fn label(self, place: f64) -> String {
        let value = match self {
            Self::Linear => place,
            Self::Logarithmic(start) if place.fract() == 0.0 => 10f64.powf(place + start),
            Self::Logarithmic(_) => return String::new(),
        };
        if value >= 1000.0 { grouped(value.round() as u64) } else { (value as f32).to_string() }
    }
}

/// A group of horizontal bars for each row. A bar's colour is that of its column.
pub(crate) fn bars(rows: &[(&str, Vec<Option<Bar>>)], unit: &str) -> Result<Value> {
    let all = rows.iter().flat_map(|(_, bars)| bars).flatten();
    let scale = Scale::for_values(all.clone().map(|bar| bar.value));
    let end_of = |bar: &Bar| scale.place(bar.spread.map_or(bar.value, |(_, upper)| upper));
    let widest = all.clone().map(end_of).fold(f64::MIN_POSITIVE, f64::max);
    let lines = rows.len() + all.count();
    let axis = match scale {
        Scale::Linear => unit.to_owned(),
        Scale::Logarithmic(_) => format!("{unit}, on a logarithmic scale"),
    };
    draw(60 + 13 * lines as u32, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin_left(310).margin_right(30).x_label_area_size(48);
        let mut chart = builder.build_cartesian_2d(0.0..widest * 1.15, 0..lines)?;
        let label = |&place: &f64| scale.label(place);
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(axis);
        mesh.x_labels(10).x_label_formatter(&label).draw()?;
        let mut top = lines;
        for (name, bars) in rows {
            top -= 1;
            let (_, y) = chart.backend_coord(&(0.0, top));
            let middle = y + 6 * bars.iter().flatten().count() as i32 - 6;
            area.draw(&Text::new(name.to_string(), (0, middle), FONT))?;
            for (bar, &colour) in bars.iter().zip(COLOURS.iter().cycle()) {
                let Some(bar) = bar else { continue };
                let fill = rgb(colour).mix(if bar.is_published { 0.45 } else { 1.0 }).filled();
                let corners = [(0.0, top), (scale.place(bar.value), top - 1)];
                chart.draw_series([Rectangle::new(corners, fill)])?;
                let (end, y) = chart.backend_coord(&(end_of(bar), top));
                if let Some((lower, _)) = bar.spread {
                    let (start, _) = chart.backend_coord(&(scale.place(lower), top));
                    area.draw(&PathElement::new(
                        [(start, y + 6), (end, y + 6)],
                        BLACK.stroke_width(2),
                    ))?;
                }
                let label = format!("{}{}", bar.label, if bar.is_published { " *" } else { "" });
                area.draw(&Text::new(label, (end + 5, y + 2), ("sans-serif", 13)))?;
                top -= 1;
            }
        }
        Ok(())
    })
}
