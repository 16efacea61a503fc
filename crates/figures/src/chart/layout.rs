//! Where everything goes. Sizes are in pixels, 96 to the inch, at the size that a paper prints.

use super::canvas::{Canvas, Lettering};
use super::marks::{Frame, OVERHANG};
use super::scale::{Scale, Values};
use super::style::{FAINT_INK, INK};
use super::ticks::{Direction, TICK_SIZE};
use super::{Chart, Role, Spacing, Vacuous, font, legend};

/// A column of a two-column paper, 3⅜ inches. Several panels take both columns.
const COLUMN: f64 = 324.0;
const MARGIN: f64 = 4.0;
const BETWEEN_PANELS: f64 = 2.0 * OVERHANG;

const LABEL: Lettering = Lettering { size: 11, color: INK, anchor: "middle", is_turned: false };
const PANEL_TITLE: Lettering = Lettering { size: 10, ..LABEL };
const NOTE: Lettering = Lettering { size: 9, color: FAINT_INK, anchor: "start", ..LABEL };

/// A panel with a shorter side than this shows nothing.
const LEAST_SIDE: f64 = 36.0;

/// The measures of a figure.
struct Plan {
    columns: usize,
    width: f64,
    /// Where the first panel begins.
    left: f64,
    x: Scale,
    y: Scale,
    y_label: Vec<String>,
}

impl Chart {
    /// The figure as SVG.
    pub fn to_svg(&self) -> String {
        let plan = self.plan();
        let (canvas, height) = self.draw(&plan);
        canvas.into_svg(plan.width, self.size.map_or(height.ceil(), |size| size[1]))
    }

    /// The title and the notes, as sentences.
    pub fn caption(&self) -> String {
        let Plan { x, y, .. } = self.plan();
        let title = Some(self.title.trim_end_matches('.')).filter(|title| !title.is_empty());
        let title = title.map(|title| format!("{title}. ")).unwrap_or_default();
        (title + &self.all_notes([&x, &y])).replace('\u{a0}', " ")
    }

    /// Whether the size that was asked for leaves the panels no room.
    pub(super) fn is_cramped(&self) -> bool {
        self.size.is_some_and(|[_, height]| {
            let plan = self.plan();
            plan.x.length.min(plan.y.length) <= LEAST_SIDE || self.draw(&plan).1 > height + MARGIN
        })
    }

    fn plan(&self) -> Plan {
        let (columns, width, panel_height) = match self.panels.len() {
            ..=1 => (1, COLUMN, 190.0),
            2 | 4 => (2, 2.0 * COLUMN, 170.0),
            3 | 5 | 6 | 9 => (3, 2.0 * COLUMN, 150.0),
            _ => (4, 2.0 * COLUMN, 98.0),
        };
        let Some([width, height]) = self.size else {
            return self.plan_with(columns, width, panel_height);
        };
        // The panels take the height that the words leave, and the words wrap to suit the panels.
        (0..3).fold(self.plan_with(columns, width, panel_height), |plan, _| {
            let spare = (height - self.draw(&plan).1) / self.panels.len().div_ceil(columns) as f64;
            self.plan_with(columns, width, (plan.y.length + spare).max(LEAST_SIDE))
        })
    }

    fn plan_with(&self, columns: usize, width: f64, panel_height: f64) -> Plan {
        let [across, up] = self.values();
        let y = Scale::new(&self.y, &up, panel_height, Direction::Up);
        let rows = self.panels.len().div_ceil(columns);
        let y_label = font::wrap(&self.y.label, LABEL.size, rows as f64 * panel_height + 10.0);
        let tick_widths = y.ticks.iter().map(|tick| font::width(&tick.label, TICK_SIZE));
        let left = MARGIN
            + y_label.len() as f64 * LABEL.line_height()
            + tick_widths.fold(0.0, f64::max)
            + 8.0;
        let pitch = (width - OVERHANG - left + BETWEEN_PANELS) / columns as f64;
        let panel_width = (pitch - BETWEEN_PANELS).max(LEAST_SIDE);
        let x = Scale::new(&self.x, &across, panel_width, Direction::Across);
        Plan { columns, width, left, x, y, y_label }
    }

    /// The figure, and its height.
    fn draw(&self, plan: &Plan) -> (Canvas, f64) {
        let &Plan { columns, width, left, .. } = plan;
        let Plan { x, y, y_label, .. } = plan;
        let mut canvas = Canvas::default();
        let words = |text: &str, size| match self.is_bare {
            true => Vec::new(),
            false => font::wrap(text, size, width - 2.0 * MARGIN),
        };
        let top = canvas.lines((width / 2.0, MARGIN), &words(&self.title, LABEL.size), LABEL);
        let [floor, below] = self.draw_panels(&mut canvas, columns, (left, top), [x, y]);
        for (n, line) in y_label.iter().enumerate() {
            let at = (MARGIN + (n as f64 + 0.5) * LABEL.line_height(), top.midpoint(floor) + 3.0);
            canvas.text(at, line, Lettering { is_turned: true, ..LABEL });
        }
        let x_label = font::wrap(&self.x.label, LABEL.size, width - left);
        let below = canvas.lines((left.midpoint(width - OVERHANG), below), &x_label, LABEL);
        let below = legend::draw(&mut canvas, self, [MARGIN, width - MARGIN], below + 4.0);
        let notes = words(&self.all_notes([x, y]), NOTE.size);
        let below = canvas.lines((MARGIN, below + 3.0), &notes, NOTE);
        (canvas, below + MARGIN)
    }

    /// Gives the y at which the last frame ends, and that at which its labels do.
    fn draw_panels(
        &self,
        canvas: &mut Canvas,
        columns: usize,
        (left, top): (f64, f64),
        [x, y]: [&Scale; 2],
    ) -> [f64; 2] {
        let has_names = matches!(self.x.spacing, Spacing::Names(_));
        let mut ends = [top; 2];
        let pitch = x.length + BETWEEN_PANELS;
        for (row, panels) in self.panels.chunks(columns).enumerate() {
            let titles = Vec::from_iter(
                panels.iter().map(|panel| font::wrap(&panel.title, PANEL_TITLE.size, x.length)),
            );
            let tall = |title: &Vec<String>| title.len() as f64 * PANEL_TITLE.line_height();
            let ceiling = ends[1] + 6.0 + titles.iter().map(tall).fold(0.0, f64::max);
            ends = [ceiling + y.length; 2];
            for (column, (panel, title)) in panels.iter().zip(&titles).enumerate() {
                let left = left + column as f64 * pitch;
                let frame = Frame { left, bottom: ends[0], x, y, has_names };
                let middle = left + x.length / 2.0;
                canvas.lines((middle, ceiling - tall(title) - 2.0), title, PANEL_TITLE);
                frame.draw(canvas, panel);
                if column == 0 {
                    frame.label_y(canvas);
                }
                if (row + 1) * columns + column >= self.panels.len() {
                    ends[1] = frame.label_x(canvas);
                }
            }
        }
        ends
    }

    /// What x must hold, and what y must.
    fn values(&self) -> [Values; 2] {
        let [mut across, mut up] = [Values::default(), Values::default()];
        // A bound may be squeezed only along the axis that it bounds.
        let bounds_x = self.panels.iter().any(|p| matches!(p.vacuous, Some(Vacuous::RightOf(_))));
        for series in self.series() {
            let (xs, ys) = match series.role {
                Role::Subject => (&mut across.subject, &mut up.subject),
                Role::Context if bounds_x => (&mut across.context, &mut up.subject),
                Role::Context => (&mut across.subject, &mut up.context),
            };
            for point in &series.points {
                xs.push(point.x);
                // A range that reaches 0 gets an arrow, and earns no slot for 0.
                let ends = point.range.into_iter().flatten().filter(|end| *end > 0.0);
                ys.extend(ends.chain([point.y]));
            }
        }
        for vacuous in self.panels.iter().filter_map(|panel| panel.vacuous) {
            match vacuous {
                Vacuous::Above(y) => up.context.push(y),
                Vacuous::RightOf(x) => across.context.push(x),
            }
        }
        [across, up]
    }

    /// The figure's own notes, and then what its unusual marks mean.
    fn all_notes(&self, scales: [&Scale; 2]) -> String {
        let points = || self.series().flat_map(|series| &series.points);
        let marks = [
            (
                self.panels.iter().any(|panel| panel.vacuous.is_some()),
                "The grey region is past the trivial bound.",
            ),
            (scales[1].has_slot_for_zero(), "All marks in the strip at 0 are exactly 0."),
            (
                self.y.limits.is_some() && points().any(|point| point.y.is_infinite()),
                "A mark on the top edge is infinite.",
            ),
            (scales.iter().any(|scale| scale.is_squeezed()), "The scale changes at the break."),
            (
                points().any(|point| point.open_ends() != [false; 2]),
                "An arrow marks an interval that has no end on the axis.",
            ),
        ];
        let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1);
        Vec::from_iter(self.notes.iter().map(String::as_str).chain(marks)).join(" ")
    }
}
