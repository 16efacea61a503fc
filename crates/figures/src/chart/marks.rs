//! One panel: its frame, its ticks, and the marks inside.

use super::canvas::{Canvas, Lettering, Pixel};
use super::scale::{GAP, SLOT, Scale};
use super::style::{INK, VACUOUS_FILL};
use super::ticks::{Direction, TICK_SIZE, Tick};
use super::{Panel, Point, Series, Style, Vacuous, font};

/// How far a label may reach past the side of its panel.
pub(super) const OVERHANG: f64 = 11.0;
const FRAME: Style = Style::solid(INK, 0.7);
const GRID: Style = Style::solid("#dcdcdc", 0.4);
/// On a line with more points than this, the markers keep their distance.
const CROWD: usize = 13;
const MARKER_SPACING: f64 = 30.0;
const ARROW: f64 = 11.0;
/// The narrowest column in which a name is wrapped.
const LEAST_WRAP: f64 = 55.0;
const TICK_LABEL: Lettering =
    Lettering { size: TICK_SIZE, color: INK, anchor: "end", is_turned: false };
const TURNED_LABEL: Lettering = Lettering { is_turned: true, ..TICK_LABEL };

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

    fn holds(&self, (x, y): Pixel) -> bool {
        let is_on = |scale: &Scale, at: f64| (-0.5..scale.length + 0.5).contains(&at);
        is_on(self.x, x - self.left) && is_on(self.y, self.bottom - y)
    }

    pub fn draw(&self, canvas: &mut Canvas, panel: &Panel) {
        let width = self.x.length;
        let height = self.y.length;
        let lines = Vec::from_iter((0..panel.series.len()).map(|n| self.pixels(panel, n)));
        if self.x.is_limited || self.y.is_limited {
            let mut inner = Canvas::default();
            self.draw_inside(&mut inner, panel, &lines);
            canvas.clipped(inner, self.pixel(0.0, height), [width, height]);
        } else {
            self.draw_inside(canvas, panel, &lines);
        }
        let corners = [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height), (0.0, 0.0)];
        canvas.line(&corners.map(|(across, up)| self.pixel(across, up)), FRAME);
        draw_axis(canvas, self.x, height, |along, off| self.pixel(along, off));
        draw_axis(canvas, self.y, width, |along, off| self.pixel(off, along));
        for (n, (series, pixels)) in panel.series.iter().zip(lines).enumerate() {
            if series.style.marker.is_some() {
                self.draw_markers(canvas, series, pixels, n);
            }
        }
    }

    /// The vacuous region, the grid, the intervals and the lines.
    fn draw_inside(&self, canvas: &mut Canvas, panel: &Panel, lines: &[Vec<Pixel>]) {
        let width = self.x.length;
        let height = self.y.length;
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
        for (series, pixels) in panel.series.iter().zip(lines) {
            let end = series.simulated();
            self.draw_line(canvas, &pixels[..end], series.style);
            if end < pixels.len() {
                self.draw_line(canvas, &pixels[end.saturating_sub(1)..], series.style.leapt());
            }
        }
    }

    /// The points of the nth line. Lines at 0 or at ∞ move apart, so that none hides another.
    fn pixels(&self, panel: &Panel, n: usize) -> Vec<Pixel> {
        let shifts = [0.0, f64::INFINITY].map(|slot| {
            let is_there = |series: &&Series| series.points.iter().any(|point| point.y == slot);
            let [before, all] = [n, panel.series.len()]
                .map(|end| panel.series[..end].iter().filter(is_there).count() as f64);
            (
                slot,
                if self.y.is_limited { 0.0 } else { SLOT * ((before + 1.0) / (all + 1.0) - 0.5) },
            )
        });
        let pixel = |point: &Point| {
            let (x, y) = self.point(point.x, point.y);
            (x, y + shifts.iter().find(|shift| shift.0 == point.y).map_or(0.0, |shift| shift.1))
        };
        panel.series[n].points.iter().map(pixel).collect()
    }

    /// A point that stands alone, and has no marker, becomes a dash.
    fn draw_line(&self, canvas: &mut Canvas, pixels: &[Pixel], style: Style) {
        if pixels.len() > 1 && !self.has_names {
            canvas.line(pixels, style);
        } else if style.marker.is_none() {
            let half = (0.35 * self.x.length / pixels.len() as f64).min(20.0);
            pixels.iter().for_each(|&(x, y)| canvas.line(&[(x - half, y), (x + half, y)], style));
        }
    }

    /// A band along a line, and a bar through a point that stands alone.
    fn draw_ranges(&self, canvas: &mut Canvas, series: &Series) {
        let column = |point: &Point| {
            let range = point.range?;
            let is_open = point.open_ends();
            let ends = [0, 1].map(|side| if is_open[side] { point.y } else { range[side] });
            Some((self.point(point.x, point.y).0, ends.map(|end| self.point(point.x, end).1)))
        };
        for run in series.points.split(|point| point.y.is_infinite()) {
            let columns = Vec::from_iter(run.iter().filter_map(column));
            for piece in columns.chunks(if self.has_names { 1 } else { usize::MAX }) {
                if let [(x, ends)] = *piece {
                    let caps = ends.map(|y| [(x - 3.5, y), (x + 3.5, y)]);
                    let strokes = caps.into_iter().chain([ends.map(|y| (x, y))]);
                    strokes.for_each(|stroke| canvas.line(&stroke, series.style.thin()));
                } else {
                    canvas.band(piece, series.style.color, 0.25);
                }
            }
        }
    }

    /// The markers of the nth line, and the arrows of its open intervals.
    fn draw_markers(&self, canvas: &mut Canvas, series: &Series, pixels: Vec<Pixel>, n: usize) {
        for (side, way) in [1.0, -1.0].into_iter().enumerate() {
            let open = series.points.iter().filter(|point| point.open_ends()[side]);
            for (x, y) in self.spaced(open.map(|point| self.point(point.x, point.y)).collect(), n) {
                let tip = (y + way * ARROW).clamp(self.bottom - self.y.length, self.bottom);
                let barb = tip - way * 3.0;
                canvas.line(&[(x, y), (x, tip)], series.style.thin());
                canvas.line(&[(x - 2.0, barb), (x, tip), (x + 2.0, barb)], series.style.thin());
            }
        }
        let leapt = pixels[series.simulated()..].to_vec();
        for pixel in self.spaced(pixels, n) {
            let style = if leapt.contains(&pixel) { series.style.leapt() } else { series.style };
            canvas.marker(pixel, style);
        }
    }

    /// The points within the frame, or some of them on a crowded line. Each line starts at another.
    fn spaced(&self, mut pixels: Vec<Pixel>, n: usize) -> Vec<Pixel> {
        pixels.retain(|&pixel| self.holds(pixel));
        if pixels.len() > CROWD && !self.has_names {
            let mut last = pixels[0];
            let mut due = MARKER_SPACING * (n as f64 * 0.37).fract();
            pixels.retain(|&(x, y)| {
                due -= (x - last.0).hypot(y - last.1);
                last = (x, y);
                let is_due = due <= 0.0;
                due = if is_due { MARKER_SPACING } else { due };
                is_due
            });
            pixels.extend(pixels.is_empty().then_some(last));
        }
        pixels
    }

    pub fn label_y(&self, canvas: &mut Canvas) {
        for tick in labelled(self.y) {
            canvas.text(self.pixel(-5.0, tick.at), &tick.label, TICK_LABEL);
        }
    }

    /// Names are wrapped, or turned if they stand too close. Gives the y at which they end.
    pub fn label_x(&self, canvas: &mut Canvas) -> f64 {
        let level = Lettering { anchor: "middle", ..TICK_LABEL };
        let top = self.bottom + 4.0;
        let pitch = 0.9 * self.x.length / self.x.ticks.len() as f64;
        let room = |tick: &Tick| Direction::Across.room(&tick.label);
        let widest = labelled(self.x).map(room).fold(0.0, f64::max);
        let label = |tick: &Tick| {
            let x = self.left + tick.at;
            let to_side = tick.at.min(self.x.length - tick.at);
            match self.has_names {
                true if pitch < widest.min(LEAST_WRAP) => {
                    canvas.text((x, top + 1.0), &tick.label, TURNED_LABEL);
                    top + widest
                }
                true => canvas.lines((x, top), &font::wrap(&tick.label, TICK_SIZE, pitch), level),
                false if room(tick) / 2.0 > to_side + OVERHANG => top,
                false => canvas.lines((x, top), std::slice::from_ref(&tick.label), level),
            }
        };
        labelled(self.x).map(label).fold(top, f64::max)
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
