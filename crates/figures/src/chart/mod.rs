//! What a figure shows, apart from how it is drawn.

mod canvas;
#[cfg(feature = "png-pdf")]
mod files;
mod font;
mod layout;
mod legend;
mod look;
mod marks;
mod scale;
mod style;
mod ticks;

pub use self::look::Look;
pub(crate) use self::style::Style;

/// A figure: panels that share their axes and a legend, between a title and some notes.
pub struct Chart {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) panels: Vec<Panel>,
    pub(crate) notes: Vec<String>,
    /// Those of the notes that say how its cases were chosen, and why that may mislead.
    pub remarks: Vec<String>,
    /// Whether the title and the notes are left to a caption.
    pub(crate) is_bare: bool,
    /// The width and the height in pixels, unless they follow from what it holds.
    pub(crate) size: Option<[f64; 2]>,
}

pub(crate) struct Axis {
    pub label: String,
    pub spacing: Spacing,
    /// Measurements above this are of a run that is blowing up, and are drawn with those at ∞.
    pub ceiling: f64,
    /// Its ends, unless they follow from the values.
    pub limits: Option<[f64; 2]>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Spacing {
    Log,
    Linear,
    /// A name for each of 0, 1, 2, …
    Names(Vec<String>),
}

#[derive(Default)]
pub(crate) struct Panel {
    pub title: String,
    pub series: Vec<Series>,
    pub vacuous: Option<Vacuous>,
}

/// The side of the trivial bound on which a bound says nothing.
#[derive(Clone, Copy)]
pub(crate) enum Vacuous {
    Above(f64),
    RightOf(f64),
}

pub(crate) struct Series {
    pub label: String,
    pub style: Style,
    pub role: Role,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// What the figure is about. The axes give it most of their length.
    Subject,
    /// What it is compared with, which may be far away.
    Context,
}

/// Either coordinate may be 0 or infinite.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// The interval of y. An end that is NaN is unbounded.
    pub range: Option<[f64; 2]>,
    /// Whether it is a prediction. In a series, those come last.
    pub is_leapt: bool,
}

impl Axis {
    pub fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self { label: label.into(), spacing, ceiling: f64::INFINITY, limits: None }
    }
}

impl Series {
    /// A point that is NaN was not measured, and is left out.
    pub fn new(
        label: impl Into<String>,
        style: Style,
        role: Role,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points = points.into_iter().filter(|point| !point.x.is_nan() && !point.y.is_nan());
        Self { label: label.into(), style, role, points: points.collect() }
    }

    /// How many points come before the first that was leapt to.
    fn simulated(&self) -> usize {
        self.points.iter().take_while(|point| !point.is_leapt).count()
    }
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, range: None, is_leapt: false }
    }

    /// Whether its range runs off a logarithmic axis, below and above.
    fn open_ends(&self) -> [bool; 2] {
        let is_open = |end: f64| self.y.is_finite() && (end.is_nan() || end == 0.0 && self.y > 0.0);
        self.range.map_or([false; 2], |ends| ends.map(is_open))
    }
}

impl Chart {
    fn series(&self) -> impl Iterator<Item = &Series> {
        self.panels.iter().flat_map(|panel| &panel.series).filter(|one| !one.points.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.series().next().is_none()
    }
}
