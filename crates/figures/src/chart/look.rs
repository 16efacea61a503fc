//! What a user changes of a figure, to print it.

use super::{Axis, Chart, Point, Role, Spacing};
use crate::Result;
use crate::names::{self, distinct};
use crate::number::typeset;

/// SVG's pixels to the inch.
pub(super) const DPI: f64 = 96.0;

/// How a figure looks. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// Whether to leave the title and the notes to a caption.
    pub bare: bool,
    /// A title in the place of the figure's own.
    pub title: Option<String>,
    /// Words to replace in the labels, each as `OLD=NEW`.
    pub labels: Vec<String>,
    /// The ends of x's axis, and of y's.
    pub limits: [Option<[f64; 2]>; 2],
    /// The width and the height, in inches.
    pub size: Option<[f64; 2]>,
}

impl Chart {
    pub(crate) fn with(mut self, look: &Look) -> Result<Self> {
        look.labels.iter().try_for_each(|change| self.relabel(change))?;
        self.title = look.title.clone().unwrap_or(self.title);
        [self.x.limits, self.y.limits] = look.limits;
        if self.x.limits.is_some() && matches!(self.x.spacing, Spacing::Names(_)) {
            return Err(
                "--xlim: this axis has names, not numbers; choose among them with --case".into()
            );
        }
        self.cut_off_blow_ups();
        self.is_bare = look.bare;
        self.size = look.size.map(|size| size.map(|side| (side * DPI).round()));
        if self.is_cramped() {
            return Err(
                "--size leaves the panels no room; give a larger one, fewer cases, or --bare"
                    .into(),
            );
        }
        Ok(self)
    }

    fn labels(&mut self) -> impl Iterator<Item = &mut String> {
        let names = match &mut self.x.spacing {
            Spacing::Names(names) => &mut names[..],
            _ => &mut [],
        };
        let in_panels = self.panels.iter_mut().flat_map(|panel| {
            panel.series.iter_mut().map(|series| &mut series.label).chain([&mut panel.title])
        });
        [&mut self.title, &mut self.x.label, &mut self.y.label]
            .into_iter()
            .chain(in_panels)
            .chain(names)
    }

    /// A label may hold `=` itself, so OLD is the longest start of the change that some label has. A
    /// swept key stands for its words.
    fn relabel(&mut self, change: &str) -> Result<()> {
        let cuts = change
            .rmatch_indices('=')
            .map(|(at, _)| (change[..at].trim(), change[at + 1..].trim()));
        let mut cuts = cuts.flat_map(|(old, new)| [(old.to_string(), new), (names::key(old), new)]);
        let Some((old, new)) =
            cuts.find(|(old, _)| self.labels().any(|label| replaced(label, old, "").is_some()))
        else {
            let labels = distinct(
                self.labels().filter(|label| !label.is_empty()).map(|label| format!("`{label}`")),
            );
            return Err(format!(
                "--label {change}: it must be OLD=NEW, with OLD a label or some words of one; the figure has {}",
                labels.join(", ")
            ));
        };
        let replace = |text: &mut String| *text = replaced(text, &old, new).unwrap_or(text.clone());
        self.labels().for_each(replace);
        self.notes.iter_mut().for_each(replace);
        Ok(())
    }

    /// Takes what is past an axis' ceiling to ∞, so that it stretches no axis.
    fn cut_off_blow_ups(&mut self) {
        let ceiling = |axis: &Axis| axis.limits.map_or(axis.ceiling, |_| f64::INFINITY);
        let right = ceiling(&self.x);
        let top = ceiling(&self.y);
        let mut passed = None;
        let all = self.panels.iter_mut().flat_map(|panel| &mut panel.series);
        let measured = all.filter(|series| series.role == Role::Subject);
        for Point { x, y, range, .. } in measured.flat_map(|series| &mut series.points) {
            for (value, ceiling) in [(x, right), (&mut *y, top)] {
                if *value > ceiling && value.is_finite() {
                    *value = f64::INFINITY;
                    passed = Some(ceiling);
                }
            }
            let open = |end: f64| if end > top { f64::NAN } else { end };
            *range = range.filter(|_| y.is_finite()).map(|ends| ends.map(open));
        }
        self.notes.extend(passed.map(|ceiling| {
            format!("What has grown past {} is marked at ∞.", typeset(&format!("{ceiling:e}")))
        }));
    }
}

/// A text with some whole words replaced, whatever their case, if it has them.
fn replaced(text: &str, old: &str, new: &str) -> Option<String> {
    let text = text.replace('\u{a0}', " ");
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '-';
    let mut result = String::new();
    let mut done = 0;
    for (start, found) in
        text.to_ascii_lowercase().match_indices(&old.replace('\u{a0}', " ").to_ascii_lowercase())
    {
        let end = start + found.len();
        if start < end
            && !text[..start].ends_with(is_in_word)
            && !text[end..].starts_with(is_in_word)
        {
            result.extend([&text[done..start], new]);
            done = end;
        }
    }
    (done > 0).then(|| result + &text[done..])
}
