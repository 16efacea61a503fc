//! The names of states or actions, and how a label finds its own.

use std::collections::{HashMap, HashSet};

use table::Cell;
use unicode_normalization::UnicodeNormalization;

use crate::entries::index;
use crate::{Error, Result, require, unknown};

/// A model's states or actions: how many there are, and their names unless they count from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    /// "state" or "action".
    pub(crate) noun: &'static str,
    pub(crate) count: usize,
    names: Vec<String>,
    places: HashMap<String, usize>,
    /// A gist that two names share finds neither.
    gists: HashMap<String, Option<usize>>,
    /// Whether a bare number is a name. If not, it is a position.
    pub(crate) by_number: bool,
}

impl Names {
    pub(crate) fn counted(noun: &'static str, count: usize) -> Self {
        Self { noun, count, ..Self::default() }
    }

    /// The distinct labels, in the order that they come.
    pub(crate) fn new(noun: &'static str, labels: &[impl AsRef<str>]) -> Self {
        let mut this = Self::counted(noun, 0);
        for name in labels.iter().map(|label| name(label.as_ref())) {
            if !this.places.contains_key(&name) {
                let place = Some(this.count);
                this.gists.entry(gist(&name)).and_modify(|twin| *twin = None).or_insert(place);
                this.places.insert(name.clone(), this.count);
                this.names.push(name);
                this.count += 1;
            }
        }
        this
    }

    /// Those of the pairs of a state and an action.
    pub(crate) fn of_pairs(states: &Self, actions: &Self) -> Self {
        let label =
            |own: &Self, place: usize| own.names.get(place).cloned().unwrap_or(place.to_string());
        let pairs = (0..states.count)
            .flat_map(|state| (0..actions.count).map(move |action| (state, action)));
        let names = pairs.map(|(state, action)| {
            format!("({}, {})", label(states, state), label(actions, action))
        });
        Self { names: names.collect(), ..Self::counted("pair", states.count * actions.count) }
    }

    /// Names that are numbers go in their order, and 0, 1, 2, … are no names at all.
    pub(crate) fn sorted(self) -> Self {
        let Some(numbers) = self.numbers() else { return self };
        let mut sorted = Vec::from_iter(numbers.into_iter().zip(&self.names));
        linalg::sort_by_number(&mut sorted, |name| name.0);
        match sorted.iter().enumerate().all(|(place, at)| at.0 == place as f64) {
            true => Self::counted(self.noun, self.count),
            false => Self::new(self.noun, &Vec::from_iter(sorted.iter().map(|at| at.1))),
        }
    }

    /// The names, or none if they count from 0.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The names as numbers, if there are names and each is one.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        self.names.first().and(self.names.iter().map(|name| number(name)).collect())
    }

    /// The position that a label names.
    pub(crate) fn find(&self, label: &str) -> Option<usize> {
        if self.names.is_empty() {
            return whole(label).filter(|&place| place < self.count);
        }
        self.places.get(&name(label)).copied().or_else(|| *self.gists.get(&gist(label))?)
    }

    /// The position that each label names, if need be without a start and an end that all share, as
    /// `To_` or `P(` and `)`.
    pub(crate) fn find_all(&self, labels: &[String]) -> Option<Vec<usize>> {
        // Only a whole set shows that `s1` and `s2` count from 0.
        let is_whole = !self.names.is_empty() || labels.len() == self.count;
        let mut spellings = stripped(labels).take(if is_whole { usize::MAX } else { 1 });
        spellings.find_map(|labels| labels.iter().map(|label| self.find(label)).collect())
    }

    /// The same, or a refusal by name. Words never go by position. Labels that only count do, if they are
    /// in order and cannot be names with a slip among them, as those of an index that `is_unnamed` cannot.
    pub(crate) fn places(&self, labels: &[String], is_unnamed: bool) -> Result<Vec<usize>> {
        if let Some(places) = self.find_all(labels) {
            return match repeated(&places) {
                Some(twice) => Err(Error(format!("it has {} twice", self.one(twice)))),
                None => Ok(places),
            };
        }
        let mut strangers = labels.iter().filter(|label| self.find(label).is_none()).peekable();
        let stranger = *strangers.peek().unwrap_or(&&labels[0]);
        let is_no_slip = is_unnamed || labels[0] == "0" || strangers.count() == labels.len();
        let order = match self.names.is_empty() {
            true => stripped(labels).find_map(|labels| count(&labels)),
            false => count(labels).filter(|order| order.is_sorted() && is_no_slip),
        };
        let refusal = || {
            match self.names.is_empty() && labels.len() == self.count {
            true => self.unknown(stranger).advising(format!(
                "To name them, list them in the order of the transitions as {}_names = […] in [model]",
                self.noun
            )),
            false => self.unknown(stranger),
        }
        };
        order.filter(|_| labels.len() == self.count).ok_or_else(refusal)
    }

    /// Whether a cell is one of the names, and no number.
    pub(crate) fn is_word_for_one(&self, cell: &Cell) -> bool {
        !self.names.is_empty()
            && !cell.is_empty()
            && cell.value().is_none()
            && self.find(&cell.to_string()).is_some()
    }

    /// Whether any name begins as a comment does.
    pub(crate) fn has_marked_names(&self) -> bool {
        self.names.iter().any(|name| name.starts_with('#'))
    }

    /// The same states or actions, which have no names yet, under those that a user has listed.
    pub(crate) fn renamed(&self, names: &[String]) -> Result<Self> {
        let Self { noun, count, .. } = *self;
        let by_number = names.iter().any(|name| whole(name).is_some());
        let renamed = Self { by_number, ..Self::new(noun, names) };
        require!(self.names.is_empty(), "the transitions name their {noun}s already; remove it");
        require!(
            names.len() == count && renamed.count == count,
            "it must be {count} different names, one for each {noun}"
        );
        Ok(renamed)
    }

    /// The position that one label names, or a refusal by name.
    pub(crate) fn place(&self, label: &str) -> Result<usize> {
        self.find(label).ok_or_else(|| self.unknown(label))
    }

    pub(crate) fn unknown(&self, label: &str) -> Error {
        let Self { noun, count, names, .. } = self;
        if names.is_empty() {
            let last = count - 1;
            return Error(format!(
                "unknown {noun} `{label}`; the transitions number their {noun}s from 0 to {last}"
            ));
        }
        unknown(noun, label, &Vec::from_iter(names.iter().map(String::as_str)))
    }

    /// The position that a bare number stands for. `what` is what a message calls the number.
    pub(crate) fn of_number(&self, number: f64, what: impl Fn() -> String) -> Result<usize> {
        match self.by_number {
            true => self.place(&number.to_string()).map_err(|error| error.within(what())),
            false => index(number, self.count, what),
        }
    }

    /// The pairs of names that differ only as a slip of typing would.
    pub(crate) fn twins(&self) -> Vec<[&String; 2]> {
        let mut firsts = HashMap::new();
        self.names
            .iter()
            .filter_map(|name| Some([firsts.insert(gist(name), name)?, name]))
            .collect()
    }

    /// One of them as a message has it: ``state `low` `` or `state 3`.
    pub fn one(&self, place: usize) -> String {
        format!("{} {}", self.noun, self.bare(place))
    }

    /// The first few of several, as `{1, 2, 3}`.
    pub(crate) fn set(&self, places: &[usize]) -> String {
        const SHOWN: usize = 8;
        let shown = Vec::from_iter(places.iter().take(SHOWN).map(|&place| self.bare(place)));
        let rest = places.len().saturating_sub(SHOWN);
        let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
        format!("{{{}{more}}}", shown.join(", "))
    }

    pub(crate) fn bare(&self, place: usize) -> String {
        self.names.get(place).map_or_else(|| place.to_string(), |name| format!("`{name}`"))
    }
}

/// A label's number, if it is small enough that no other label has the same.
pub(crate) fn number(label: &str) -> Option<f64> {
    label.parse().ok().filter(|number: &f64| number.abs() < 1e15).map(|number| number + 0.0)
}

/// A label's number, if it is 0, 1, 2, …
pub(crate) fn whole(label: &str) -> Option<usize> {
    number(label).filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as usize)
}

/// A label in one spelling, with single spaces and composed accents. 2.0 is 2, but 01 stays.
fn name(label: &str) -> String {
    let is_padded = matches!(label.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match number(label) {
        Some(number) if !is_padded => number.to_string(),
        _ => Vec::from_iter(label.split_whitespace()).join(" ").nfc().collect(),
    }
}

/// What is left of a label when programs have had their way with its case and its spaces.
fn gist(label: &str) -> String {
    let label = String::from_iter(label.nfkc()).to_lowercase().replace('’', "'");
    // R puts an X or a V before a column's name that begins with a digit.
    let bare = label.strip_prefix(['x', 'v']).filter(|rest| rest.starts_with(char::is_numeric));
    let label = bare.unwrap_or(&label);
    // It also makes a point of a hyphen, unless that is a sign, as in `(0,-1)` or the rating `A-`.
    let is_compound = |word: &str| {
        word.split('-').all(|part| !part.is_empty() && part.chars().all(char::is_alphanumeric))
    };
    let words = label.split([' ', '_', '.']).filter(|word| !word.is_empty());
    let words = words.flat_map(|word| word.split(if is_compound(word) { '-' } else { ' ' }));
    number(label).map_or_else(|| Vec::from_iter(words).join(" "), |number| number.to_string())
}

/// Labels as they are, and then without each start and end that all share. No word or number is cut.
pub(crate) fn stripped(labels: &[String]) -> impl Iterator<Item = Vec<String>> {
    let first = labels.first().map_or("", String::as_str);
    let is_within = |a: char, b: char| {
        a.is_numeric() && b.is_numeric()
            || a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || !b.is_uppercase())
    };
    let pairs = first.chars().zip(first.char_indices().skip(1)).filter(|_| number(first).is_none());
    let inner = pairs.filter(|&(a, (_, b))| !is_within(a, b)).map(|at| at.1.0);
    let cuts = Vec::from_iter([0].into_iter().chain(inner.take(16)).chain([first.len()]));
    let ends = |&i: &usize| {
        cuts.iter().rev().filter(move |&&j| j > i).map(move |&j| (&first[..i], &first[j..]))
    };
    Vec::from_iter(cuts.iter().flat_map(ends)).into_iter().filter_map(|(start, end)| {
        labels
            .iter()
            .map(|label| Some(label.strip_prefix(start)?.strip_suffix(end)?.trim().into()))
            .collect()
    })
}

/// Labels without a first word that they all have, such as `To_`.
pub(crate) fn unprefixed(labels: &[String]) -> Vec<String> {
    const BREAKS: [char; 4] = [' ', '_', '.', ':'];
    let prefix = labels.first().and_then(|label| label.split(BREAKS).next()).unwrap_or_default();
    let rest = |label: &String| {
        let (word, rest) = label.split_once(BREAKS)?;
        (word == prefix && word.starts_with(char::is_alphabetic)).then(|| rest.trim().into())
    };
    labels.iter().map(rest).collect::<Option<_>>().unwrap_or_else(|| labels.to_vec())
}

/// A position that comes twice, if one does.
pub(crate) fn repeated(places: &[usize]) -> Option<usize> {
    let mut seen = HashSet::new();
    places.iter().copied().find(|&place| !seen.insert(place))
}

/// If labels are 0, 1, 2, … or 1, 2, 3, … in some order, the position of each.
pub(crate) fn count(labels: &[String]) -> Option<Vec<usize>> {
    let numbers: Vec<usize> = labels
        .iter()
        .map(|label| whole(label).or_else(|| whole(&gist(label))))
        .collect::<Option<_>>()?;
    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    let first = sorted.first().copied().filter(|first| *first <= 1)?;
    let counts = sorted.into_iter().eq(first..first + labels.len());
    counts.then(|| numbers.iter().map(|number| number - first).collect())
}

/// Whether labels are 0, 1, 2, … or 1, 2, 3, …, in that order.
pub(crate) fn only_count(labels: &[String]) -> bool {
    count(labels).is_some_and(|order| order.is_sorted())
}
