//! The plotting library, behind a surface measured in pixels from the top left.

use kuva::prelude::{
    BandPlot, Layout, LinePlot, LineStyle, MarkerShape, Plot, ScatterPlot, SvgBackend,
    render_multiple,
};
use kuva::render::render::Primitive;
pub(super) use kuva::render::render::TextAnchor as Anchor;

use super::{Style, font};

pub(super) type Pixel = (f64, f64);

#[derive(Default)]
pub(super) struct Canvas {
    plots: Vec<Plot>,
    texts: Vec<Primitive>,
}

#[derive(Clone, Copy)]
pub(super) struct Lettering {
    pub size: u32,
    pub color: &'static str,
    pub anchor: Anchor,
    /// Whether it reads upwards.
    pub is_turned: bool,
}

impl Lettering {
    pub fn line_height(self) -> f64 {
        1.25 * f64::from(self.size)
    }
}

/// The library's y points up.
fn flipped(&(x, y): &Pixel) -> Pixel {
    (x, -y)
}

impl Canvas {
    pub fn line(&mut self, points: &[Pixel], style: Style) {
        let dashes =
            style.dashes.map_or(LineStyle::Solid, |dashes| LineStyle::Custom(dashes.into()));
        let line = LinePlot::new().with_data(points.iter().map(flipped)).with_color(style.color);
        self.plots.push(line.with_stroke_width(style.width).with_line_style(dashes).into());
    }

    pub fn markers(&mut self, points: &[Pixel], shape: MarkerShape, color: &str) {
        let size = match shape {
            MarkerShape::Square => 2.1,
            MarkerShape::Circle | MarkerShape::Diamond => 2.4,
            _ => 3.0,
        };
        let scatter = ScatterPlot::new().with_data(points.iter().map(flipped));
        self.plots.push(scatter.with_marker(shape).with_size(size).with_color(color).into());
    }

    /// Fills between two heights at each x.
    pub fn band(&mut self, columns: &[(f64, [f64; 2])], color: &str, opacity: f64) {
        let edge = |side: usize| columns.iter().map(move |column| -column.1[side]);
        let band = BandPlot::new(columns.iter().map(|column| column.0), edge(0), edge(1));
        self.plots.push(band.with_color(color).with_opacity(opacity).into());
    }

    pub fn rectangle(&mut self, (left, top): Pixel, (right, bottom): Pixel, color: &str) {
        self.band(&[(left, [top, bottom]), (right, [top, bottom])], color, 1.0);
    }

    /// Writes text, with the middle of its capitals' height at the point.
    pub fn text(&mut self, (x, y): Pixel, text: &str, lettering: Lettering) {
        let Lettering { size, color, anchor, is_turned } = lettering;
        let to_baseline = 0.36 * f64::from(size);
        let (x, y) = if is_turned { (x + to_baseline, y) } else { (x, y + to_baseline) };
        // The library reads $…$ as mathematics, and XML has no place for these characters.
        let is_illegal =
            |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
        let content = text.replace('$', "\\$").replace(is_illegal, "\u{fffd}");
        let (rotate, color) = (is_turned.then_some(-90.0), Some(color.into()));
        self.texts.push(Primitive::Text {
            x,
            y,
            content,
            size,
            anchor,
            rotate,
            bold: false,
            color,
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

    pub fn into_svg(self, width: f64, height: f64) -> String {
        let layout = Layout::new((0.0, width), (-height, 0.0))
            .with_x_axis_min(0.0)
            .with_x_axis_max(width)
            .with_y_axis_min(-height)
            .with_y_axis_max(0.0)
            .with_width(width)
            .with_height(height)
            .with_force_margins(0.0, 0.0)
            .with_force_margins_y(0.0, 0.0)
            .with_font_family(font::FAMILY);
        let mut scene = render_multiple(self.plots, layout);
        // The library's own axes cannot break, so only what it draws inside them is kept. Its clip
        // goes too: nothing needs one, and its name differs from call to call.
        let inside = (scene.elements.into_iter())
            .skip_while(|element| !matches!(element, Primitive::ClipStart { .. }))
            .skip(1)
            .take_while(|element| !matches!(element, Primitive::ClipEnd));
        (scene.elements, scene.defs) = (inside.chain(self.texts).collect(), Vec::new());
        // Without a viewBox, a browser crops a picture instead of scaling it.
        let opening = format!("<svg viewBox=\"0 0 {width} {height}\" ");
        SvgBackend::new().render_scene(&scene).replacen("<svg ", &opening, 1)
    }
}
