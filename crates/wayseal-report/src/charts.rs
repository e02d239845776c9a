//! Bar charts as SVG. Only our own labels go into them.

use anyhow::Result;
use minijinja::Value;
use plotters::prelude::*;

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

/// A group of horizontal bars for each row, with a bar for each of its values.
pub(crate) fn bars(rows: &[(String, Vec<f64>)], unit: &str) -> Result<Value> {
    let pitch = rows.first().map_or(1, |(_, values)| values.len()) + 1;
    let widest = rows
        .iter()
        .flat_map(|(_, values)| values)
        .fold(f64::MIN_POSITIVE, |widest, &it| widest.max(it));
    let lines = rows.len() * pitch;
    draw(60 + 13 * lines as u32, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin_left(310).margin_right(20).x_label_area_size(48);
        let mut chart = builder.build_cartesian_2d(0.0..widest * 1.1, 0..lines)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(unit);
        mesh.x_label_formatter(&|&it| grouped(it as u64)).draw()?;
        for (row, (name, values)) in rows.iter().enumerate() {
            let top = lines - row * pitch - 1;
            let (_, y) = chart.backend_coord(&(0.0, top));
            area.draw(&Text::new(name.clone(), (0, y + 6 * values.len() as i32 - 6), FONT))?;
            for (index, &value) in values.iter().enumerate() {
                let figure = if value < 100.0 && value.fract() > 0.0 {
                    format!("{value:.1}")
                } else {
                    grouped(value.round() as u64)
                };
                chart.draw_series([Rectangle::new(
                    [(0.0, top - index), (value, top - index - 1)],
                    rgb(COLOURS[index % COLOURS.len()]).filled(),
                )])?;
                chart.draw_series([EmptyElement::at((value, top - index))
                    + Text::new(figure, (5, 2), ("sans-serif", 13))])?;
            }
        }
        Ok(())
    })
}
