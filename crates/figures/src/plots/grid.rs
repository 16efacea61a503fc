//! Cases into panels, and into lines within a panel.

use report::Case;

use crate::chart::{Axis, Chart, Panel, Style};
use crate::{Selection, names};

/// More panels than this would not fit a page.
const PANELS: usize = 24;
/// More lines than this could not be told apart, so each gets a panel instead.
const LINES: usize = 10;

/// The cases of each panel.
pub(super) struct Grid<'a> {
    selection: &'a Selection<'a>,
    /// The swept keys that tell panels apart.
    keys: Vec<&'a str>,
    /// The swept key that tells a panel's lines apart.
    line_key: Option<&'a str>,
    groups: Vec<Vec<&'a Case>>,
    /// How many cases were asked for.
    asked: usize,
}

/// The cases along one line.
pub(super) struct Line<'a> {
    pub label: String,
    pub style: Style,
    pub cases: Vec<&'a Case>,
}

impl<'a> Grid<'a> {
    /// A panel for each case of `selection`, which is what can be drawn of all that was `asked`.
    pub fn of_cases(selection: &'a Selection<'a>, asked: &Selection) -> Self {
        Self::new(selection, asked, selection.varied_keys(), None)
    }

    /// A line for each named case or algorithm, or else for each value of the last swept key, and a panel for
    /// each combination of the other keys. `along` is the key on the x axis, if one is.
    pub fn of_lines(selection: &'a Selection<'a>, asked: &Selection, along: Option<&str>) -> Self {
        let mut keys = selection.free_keys();
        keys.retain(|key| Some(*key) != along);
        let algorithm = keys
            .iter()
            .position(|key| matches!(*key, report::CASE_KEY | "algorithm.name" | "algorithm"));
        let last = keys.iter().rposition(|key| selection.values(key).len() <= LINES);
        let line_key = algorithm.or(last).map(|n| keys.remove(n));
        Self::new(selection, asked, keys, line_key)
    }

    fn new(
        selection: &'a Selection<'a>,
        asked: &Selection,
        keys: Vec<&'a str>,
        line_key: Option<&'a str>,
    ) -> Self {
        let mut groups = selection.groups(&keys);
        groups.truncate(PANELS);
        Self { selection, keys, line_key, groups, asked: asked.cases.len() }
    }

    /// The cases that are drawn.
    pub fn cases(&self) -> Vec<&'a Case> {
        self.groups.concat()
    }

    /// Whether a panel has a line for each of several cases.
    pub fn has_lines(&self) -> bool {
        self.line_key.is_some()
    }

    /// A panel's lines. A value has the same style in every panel.
    pub fn lines(&self, cases: &[&'a Case]) -> Vec<Line<'a>> {
        // A line says which value was picked for it, if all along it one was.
        let label = |cases: &[&'a Case]| {
            let is_named = |key: &&str| {
                self.selection.is_picked(key)
                    && self.groups.len() == 1
                    && names::shared(cases.iter().map(|case| case.settings.get(*key))).is_some()
            };
            let picked = self.selection.keys().into_iter().filter(is_named);
            self.selection
                .settings(cases[0], &Vec::from_iter(self.line_key.into_iter().chain(picked)))
        };
        let Some(key) = self.line_key else {
            return vec![Line { label: label(cases), style: Style::nth(0), cases: cases.into() }];
        };
        let line = |(n, value)| {
            let cases = cases.iter().copied().filter(|case| case.settings.get(key) == Some(value));
            let cases = Vec::from_iter(cases);
            (!cases.is_empty()).then(|| Line { label: label(&cases), style: Style::nth(n), cases })
        };
        self.selection.values(key).into_iter().enumerate().filter_map(line).collect()
    }

    /// The figure, with each panel drawn from its cases, of which there is at least one.
    pub fn chart(
        &self,
        [x, y]: [Axis; 2],
        mut notes: Vec<String>,
        panel: &dyn Fn(&[&'a Case]) -> Panel,
    ) -> Chart {
        let selection = self.selection;
        let cases = self.cases();
        if cases.len() < self.asked {
            let is_cut = cases.len() < selection.cases.len();
            let rest = if is_cut { "" } else { "; the others lack what is drawn" };
            notes.push(format!("This shows {} of {} cases{rest}.", cases.len(), self.asked));
        }
        notes.extend(selection.remarks.iter().cloned());
        let title = selection.subject(&cases);
        let titled = |cases: &Vec<&'a Case>| Panel {
            title: selection.settings(cases[0], &self.keys),
            ..panel(cases)
        };
        let panels = self.groups.iter().map(titled).collect();
        let remarks = selection.remarks.clone();
        Chart { title, x, y, panels, notes, remarks, is_bare: false, size: None }
    }
}
