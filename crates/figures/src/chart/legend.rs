//! The legend. It stands under the panels, where it can cover no data.

use super::canvas::{Canvas, Lettering};
use super::style::{INK, VACUOUS_FILL};
use super::{Chart, Role, Style, font};

const LABEL: Lettering = Lettering { size: 10, color: INK, anchor: "start", is_turned: false };
const SAMPLE: f64 = 22.0;
const BEFORE_LABEL: f64 = SAMPLE + 4.0;
const BETWEEN: f64 = 9.0;

struct Entry<'a> {
    label: &'a str,
    /// None for the vacuous region.
    style: Option<Style>,
}

/// Draws it from `top` down, centred between `sides`, and gives the y at which it ends.
pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, sides: [f64; 2], mut top: f64) -> f64 {
    let entries = entries(chart);
    let room = sides[1] - sides[0];
    let (rows, widths) = columns(&entries, room);
    let left = sides[0] + (room + BETWEEN - widths.iter().sum::<f64>()).max(0.0) / 2.0;
    for row in 0..rows {
        let mut x = left;
        let y = top + LABEL.line_height() / 2.0;
        let mut bottom = top;
        for (entry, width) in entries.iter().skip(row).step_by(rows).zip(&widths) {
            match entry.style {
                Some(style) => {
                    canvas.line(&[(x, y), (x + SAMPLE, y)], style);
                    canvas.marker((x + SAMPLE / 2.0, y), style);
                }
                None => {
                    canvas.rectangle((x, y - 4.0), (x + SAMPLE, y + 4.0), VACUOUS_FILL);
                    canvas.line(&[(x, y + 4.0), (x + SAMPLE, y + 4.0)], Style::TRIVIAL);
                }
            }
            let lines = font::wrap(entry.label, LABEL.size, room - BEFORE_LABEL);
            bottom = bottom.max(canvas.lines((x + BEFORE_LABEL, top), &lines, LABEL));
            x += width;
        }
        top = bottom + 1.0;
    }
    top
}

fn entries(chart: &Chart) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    for series in chart.series().filter(|series| !series.label.is_empty()) {
        // A bound that takes the colour of each line that it is set beside is listed once.
        let style = match series.style.marker.filter(|_| series.role == Role::Context) {
            Some(_) => Style { color: INK, marker: None, ..series.style },
            None => series.style,
        };
        let is_listed = |entry: &Entry| {
            entry.label == series.label && entry.style.is_some_and(|own| own.color == style.color)
        };
        if !entries.iter().any(is_listed) {
            entries.push(Entry { label: &series.label, style: Some(style) });
        }
    }
    if chart.panels.iter().any(|panel| panel.vacuous.is_some()) {
        entries.push(Entry { label: "vacuous", style: None });
    }
    entries
}

/// The fewest rows with which the columns fit, and each column's width.
fn columns(entries: &[Entry], room: f64) -> (usize, Vec<f64>) {
    let width = |entry: &Entry| BEFORE_LABEL + font::width(entry.label, LABEL.size) + BETWEEN;
    let widths = |rows| {
        Vec::from_iter(
            entries.chunks(rows).map(|column| column.iter().map(width).fold(0.0, f64::max)),
        )
    };
    let fits = |&rows: &usize| widths(rows).iter().sum::<f64>() <= room + BETWEEN;
    let rows = (1..entries.len()).find(fits).unwrap_or(entries.len());
    (rows, widths(rows.max(1)))
}
