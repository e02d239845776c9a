//! The chart of speed against senders.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 140, 100)];

/// One back end on one form of `r`.
pub(super) struct Line {
    pub(super) label: String,
    pub(super) colour: usize,
    pub(super) is_dashed: bool,
    /// The senders, and the speed as a multiple of OpenSSL's.
    pub(super) points: Vec<(f64, f64)>,
}

pub(super) fn draw(path: &Path, lines: &[Line]) -> Result<()> {
    let area = SVGBackend::new(path, (820, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let points = || lines.iter().flat_map(|line| &line.points);
    let most_senders = points().map(|point| point.0).fold(0.0, f64::max);
    let fastest = points().map(|point| point.1).fold(0.0, f64::max);
    let font = ("sans-serif", 16);
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .margin_right(190)
        .x_label_area_size(44)
        .y_label_area_size(50)
        .build_cartesian_2d((100.0..most_senders).log_scale(), 0.0..1.1 * fastest)?;
    (chart.configure_mesh().max_light_lines(0).label_style(font))
        .x_label_formatter(&|senders| format!("{senders:.0}"))
        .y_label_formatter(&|ratio| format!("{ratio:.0}"))
        .x_desc("senders")
        .y_desc("times OpenSSL, on one thread")
        .draw()?;
    for (row, line) in (0..).zip(lines) {
        let style = COLOURS[line.colour].stroke_width(2);
        let gap = if line.is_dashed { 5 } else { 0 };
        chart.draw_series(DashedLineSeries::new(line.points.clone(), 6, gap, style))?;
        chart
            .draw_series(line.points.iter().map(|&point| Circle::new(point, 3, style.filled())))?;
        let y = 30 + 24 * row;
        let key = [(645, y), (675, y)];
        area.draw(&plotters::element::DashedPathElement::new(key, 6, gap, style))?;
        area.draw(&Text::new(line.label.clone(), (682, y - 6), font))?;
    }
    Ok(area.present()?)
}
