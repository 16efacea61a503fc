//! An SVG in the making, measured in pixels from the top left.

use maud::{Markup, html};

use super::style::Marker;
use super::{Style, font};

pub(super) type Pixel = (f64, f64);

#[derive(Default)]
pub(super) struct Canvas(Vec<Markup>);

#[derive(Clone, Copy)]
pub(super) struct Lettering {
    pub size: u32,
    pub color: &'static str,
    /// The part of the text that stands at its point: `start`, `middle` or `end`.
    pub anchor: &'static str,
    /// Whether it reads upwards.
    pub is_turned: bool,
}

impl Lettering {
    pub fn line_height(self) -> f64 {
        1.25 * f64::from(self.size)
    }
}

impl Canvas {
    pub fn line(&mut self, points: &[Pixel], Style { color, width, dashes, .. }: Style) {
        self.0.push(html! {
            path d=(path(points)) fill="none" stroke=(color) stroke-width=(width)
                stroke-dasharray=[dashes] {}
        });
    }

    pub fn marker(&mut self, (x, y): Pixel, Style { color, marker, is_hollow, .. }: Style) {
        self.0.extend(marker.map(|marker| match marker {
            Marker::Circle if is_hollow => html! {
                circle cx=(short(x)) cy=(short(y)) r="2.2" fill="white" stroke=(color) stroke-width="0.8" {}
            },
            Marker::Path(moves, _) if is_hollow => html! {
                path d={ (path(&[(x, y)])) (moves) } fill="white" stroke=(color) stroke-width="0.8" {}
            },
            Marker::Circle => html! { circle cx=(short(x)) cy=(short(y)) r="2.4" fill=(color) {} },
            Marker::Path(moves, width) => html! {
                path d={ (path(&[(x, y)])) (moves) } fill=(color) stroke=(color) stroke-width=(width) {}
            },
        }));
    }

    /// Fills between two heights at each x.
    pub fn band(&mut self, columns: &[(f64, [f64; 2])], color: &str, opacity: f64) {
        let edge = |side: usize| columns.iter().map(move |(x, ends)| (*x, ends[side]));
        let outline = Vec::from_iter(edge(0).chain(edge(1).rev()));
        self.0.push(html! { path d=(path(&outline)) fill=(color) fill-opacity=(opacity) {} });
    }

    pub fn rectangle(&mut self, (left, top): Pixel, (right, bottom): Pixel, color: &str) {
        self.band(&[(left, [top, bottom]), (right, [top, bottom])], color, 1.0);
    }

    /// Writes text, with the middle of its capitals' height at the point.
    pub fn text(&mut self, (x, y): Pixel, text: &str, lettering: Lettering) {
        let Lettering { size, color, anchor, is_turned } = lettering;
        let turn = is_turned.then(|| format!("rotate(-90 {} {})", short(x), short(y)));
        // XML has no place for these characters.
        let is_illegal = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        self.0.push(html! {
            text x=(short(x)) y=(short(y + 0.36 * f64::from(size))) transform=[turn] font-size=(size)
                text-anchor=(anchor) fill=(color) { (text.replace(is_illegal, "\u{fffd}")) }
        });
    }

    /// Writes lines downwards from `top`, and gives the y at which they end.
    pub fn lines(&mut self, (x, top): Pixel, lines: &[String], lettering: Lettering) -> f64 {
        let y = |line: f64| top + line * lettering.line_height();
        for (n, line) in lines.iter().enumerate() {
            self.text((x, y(n as f64 + 0.5)), line, lettering);
        }
        y(lines.len() as f64)
    }

    /// Adds what of another canvas lies in a rectangle. An inner SVG needs no id, which figures on one
    /// page would share.
    pub fn clipped(&mut self, inner: Self, (left, top): Pixel, [width, height]: [f64; 2]) {
        let [x, y, width, height] = [left, top, width, height].map(short);
        self.0.push(html! {
            svg x=(x) y=(y) width=(width) height=(height) viewBox={ (x) " " (y) " " (width) " " (height) } {
                @for element in inner.0 { (element) }
            }
        });
    }

    pub fn into_svg(self, width: f64, height: f64) -> String {
        // Without a viewBox, a browser crops a picture instead of scaling it.
        String::from(html! {
            svg viewBox={ "0 0 " (width) " " (height) } xmlns="http://www.w3.org/2000/svg"
                width=(width) height=(height) font-family=(font::FAMILY) {
                rect width="100%" height="100%" fill="white" {}
                @for element in self.0 { (element) }
            }
        })
    }
}

fn path(points: &[Pixel]) -> String {
    let points = points.iter().map(|&(x, y)| format!("{} {}", short(x), short(y)));
    format!("M{}", Vec::from_iter(points).join("L"))
}

/// No one can see less than a hundredth of a pixel.
fn short(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
