//! One panel: its frame, its ticks, and the marks inside.

use super::canvas::{Anchor, Canvas, Lettering, Pixel};
use super::scale::{GAP, Scale, TICK_SIZE, Tick};
use super::style::{INK, VACUOUS_FILL};
use super::{Panel, Point, Role, Series, Style, Vacuous, font};

const FRAME: Style = Style::solid(INK, 0.7);
const GRID: Style = Style::solid("#dcdcdc", 0.4);
/// The least distance between markers on a line with many points.
const MARKER_SPACING: f64 = 30.0;
const ARROW: f64 = 13.0;
const TICK_LABEL: Lettering =
    Lettering { size: TICK_SIZE, color: INK, anchor: Anchor::End, is_turned: false };

pub(super) struct Frame<'a> {
    pub left: f64,
    pub bottom: f64,
    pub x: &'a Scale,
    pub y: &'a Scale,
    /// Whether x is names, between which no line should run.
    pub has_names: bool,
}

impl Frame<'_> {
    /// The pixel at these distances along the axes.
    fn pixel(&self, across: f64, up: f64) -> Pixel {
        (self.left + across, self.bottom - up)
    }

    fn point(&self, x: f64, y: f64) -> Pixel {
        self.pixel(self.x.place(x), self.y.place(y))
    }

    pub fn draw(&self, canvas: &mut Canvas, panel: &Panel) {
        let (width, height) = (self.x.length, self.y.length);
        let upright = |at: f64| [self.pixel(at, 0.0), self.pixel(at, height)];
        let level = |at: f64| [self.pixel(0.0, at), self.pixel(width, at)];
        let trivial = panel.vacuous.map(|vacuous| match vacuous {
            Vacuous::Above(y) => level(self.y.place(y)),
            Vacuous::RightOf(x) => upright(self.x.place(x)),
        });
        if let Some([corner, _]) = trivial {
            canvas.rectangle(corner, self.pixel(width, height), VACUOUS_FILL);
        }
        labelled(self.x).for_each(|tick| canvas.line(&upright(tick.at), GRID));
        labelled(self.y).for_each(|tick| canvas.line(&level(tick.at), GRID));
        trivial.iter().for_each(|edge| canvas.line(edge, Style::TRIVIAL));
        panel.series.iter().for_each(|series| self.draw_ranges(canvas, series));
        panel.series.iter().for_each(|series| self.draw_line(canvas, series));

        let corners = [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height), (0.0, 0.0)];
        canvas.line(&corners.map(|(across, up)| self.pixel(across, up)), FRAME);
        draw_axis(canvas, self.x, height, |along, off| self.pixel(along, off));
        draw_axis(canvas, self.y, width, |along, off| self.pixel(off, along));
        for (n, series) in panel.series.iter().enumerate() {
            self.draw_markers(canvas, series, n);
        }
    }

    fn pixels(&self, series: &Series) -> Vec<Pixel> {
        series.points.iter().map(|point| self.point(point.x, point.y)).collect()
    }

    /// Whether a series' points stand alone, with no line through them.
    fn is_scattered(&self, series: &Series) -> bool {
        self.has_names || series.points.len() == 1
    }

    fn draw_line(&self, canvas: &mut Canvas, series: &Series) {
        if !self.is_scattered(series) {
            canvas.line(&self.pixels(series), series.style);
        } else if series.style.marker.is_none() {
            let half = (0.35 * self.x.length / series.points.len() as f64).min(20.0);
            for (x, y) in self.pixels(series) {
                canvas.line(&[(x - half, y), (x + half, y)], series.style);
            }
        }
    }

    fn draw_ranges(&self, canvas: &mut Canvas, series: &Series) {
        let (color, thin) = (series.style.color, Style::solid(series.style.color, 0.7));
        let column = |point: &Point| {
            let ends = point.range?.map(|end| if end.is_nan() { point.y } else { end });
            Some((self.point(point.x, point.y).0, ends.map(|end| self.point(point.x, end).1)))
        };
        for run in series.points.split(|point| point.y.is_infinite()) {
            let columns = Vec::from_iter(run.iter().filter_map(column));
            if columns.len() > 1 && !self.has_names {
                canvas.band(
                    &columns,
                    color,
                    if series.role == Role::Subject { 0.25 } else { 0.12 },
                );
                continue;
            }
            for (x, ends) in columns {
                canvas.line(&ends.map(|y| (x, y)), thin);
                ends.iter().for_each(|&y| canvas.line(&[(x - 3.5, y), (x + 3.5, y)], thin));
            }
        }
        for point in &series.points {
            let (x, y) = self.point(point.x, point.y);
            for (_, way) in point.open_ends().into_iter().zip([1.0, -1.0]).filter(|end| end.0) {
                let (tip, barb) = (y + way * ARROW, y + way * (ARROW - 3.5));
                canvas.line(&[(x, y), (x, tip)], thin);
                canvas.line(&[(x - 2.2, barb), (x, tip), (x + 2.2, barb)], thin);
            }
        }
    }

    /// On a crowded line only some points get a marker, and each line starts at a different one.
    fn draw_markers(&self, canvas: &mut Canvas, series: &Series, n: usize) {
        let Some(shape) = series.style.marker else { return };
        let mut pixels = self.pixels(series);
        if pixels.len() > 13 && !self.has_names {
            let (mut last, mut due) = (pixels[0], MARKER_SPACING * (n as f64 * 0.37).fract());
            let end = pixels[pixels.len() - 1];
            pixels.retain(|&(x, y)| {
                due -= (x - last.0).hypot(y - last.1);
                last = (x, y);
                let is_due = due <= 0.0;
                due = if is_due { MARKER_SPACING } else { due };
                is_due
            });
            pixels.extend(pixels.is_empty().then_some(end));
        }
        canvas.markers(&pixels, shape, series.style.color);
    }

    pub fn label_y(&self, canvas: &mut Canvas) {
        for tick in labelled(self.y) {
            canvas.text(self.pixel(-5.0, tick.at), &tick.label, TICK_LABEL);
        }
    }

    /// Labels that would touch are turned. Gives the y at which they end.
    pub fn label_x(&self, canvas: &mut Canvas) -> f64 {
        let ticks = Vec::from_iter(labelled(self.x));
        let width = |tick: &Tick| font::width(&tick.label, TICK_SIZE);
        let fits = |tick: &&Tick| width(tick) < 2.0 * (tick.at.min(self.x.length - tick.at) + 9.0);
        let touch = |a: &Tick, b: &Tick| b.at - a.at < (width(a) + width(b)) / 2.0 + 3.0;
        let is_turned = self.has_names
            && (!ticks.iter().all(fits) || ticks.windows(2).any(|pair| touch(pair[0], pair[1])));
        if is_turned {
            let turned = Lettering { is_turned, ..TICK_LABEL };
            ticks
                .iter()
                .for_each(|tick| canvas.text(self.pixel(tick.at, -5.0), &tick.label, turned));
            return self.bottom + 6.0 + ticks.into_iter().map(width).fold(0.0, f64::max);
        }
        let (level, mut last) = (Lettering { anchor: Anchor::Middle, ..TICK_LABEL }, None);
        for tick in ticks.into_iter().filter(fits) {
            if last.is_none_or(|last| !touch(last, tick)) {
                canvas.text(self.pixel(tick.at, -11.0), &tick.label, level);
                last = Some(tick);
            }
        }
        self.bottom + 18.0
    }
}

fn labelled(scale: &Scale) -> impl Iterator<Item = &Tick> {
    scale.ticks.iter().filter(|tick| !tick.label.is_empty())
}

/// An axis' ticks, and its breaks, which cut right across a panel of this `breadth`.
fn draw_axis(canvas: &mut Canvas, scale: &Scale, breadth: f64, pixel: impl Fn(f64, f64) -> Pixel) {
    for tick in &scale.ticks {
        let length = if tick.label.is_empty() { 1.8 } else { 3.2 };
        canvas.line(&[pixel(tick.at, 0.0), pixel(tick.at, -length)], FRAME);
    }
    for at in &scale.breaks {
        let sides = [at - GAP / 2.0, at + GAP / 2.0];
        canvas.rectangle(pixel(sides[0], -1.0), pixel(sides[1], breadth + 1.0), "white");
        for side in sides {
            canvas.line(&[pixel(side, 0.0), pixel(side, breadth)], Style::solid("#b4b4b4", 0.4));
            for edge in [0.0, breadth] {
                canvas.line(&[pixel(side - 1.3, edge - 3.0), pixel(side + 1.3, edge + 3.0)], FRAME);
            }
        }
    }
}
