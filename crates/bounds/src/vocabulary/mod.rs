//! The names that a user's formula may use, and their values on a case.

mod context;
mod noise;
mod words;

use std::sync::{Arc, Mutex, PoisonError};

pub use context::FormulaContext;
pub use formula::Formula;
use formula::{Cache, Mistake, Scope, Value, Word};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value as Json, json};

use self::context::CaseAt;
use self::words::{NEW_WORDS, WORDS};

/// A matrix with more entries is listed by its shape.
const LISTED: usize = 64;
/// The shaken evaluations that measure how far a value may be off.
const TRIALS: usize = 3;
/// A value that those move by more than this share of itself is not known.
pub(crate) const KNOWN_SHARE: f64 = 0.01;

/// Where a formula is worked out.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub(crate) horizon: Option<u64>,
    pub(crate) delta: Option<f64>,
    /// 0 for its value. Any other trial moves all that is not known exactly.
    pub(crate) trial: usize,
}

impl Place {
    /// At a T, and for a claim on quantiles a δ.
    pub fn at(horizon: u64, delta: Option<f64>) -> Self {
        Self { horizon: Some(horizon), delta, trial: 0 }
    }
}

/// The furthest from a value that any trial lands. It is infinite if one of them has no value.
pub(crate) fn largest_change(value: f64, shaken: impl Fn(usize) -> f64) -> f64 {
    let change = |other: f64| if other == value { 0.0 } else { (other - value).abs() };
    let largest = linalg::largest((1..=TRIALS).map(shaken).map(change));
    if largest.is_nan() { f64::INFINITY } else { largest }
}

/// The vocabulary, and a user's additions to it.
#[derive(Debug)]
pub struct Definitions(Scope);

impl Default for Definitions {
    fn default() -> Self {
        Self(Scope::new(WORDS.iter().map(|row| row.0)))
    }
}

impl Definitions {
    /// `[define]`, in order. Each may use those above it. None may hide a built-in name, but for the
    /// new ones, which an experiment may have had first.
    pub fn new(texts: &IndexMap<String, String>) -> Result<Self, String> {
        let is_hidden =
            |word: &Word| NEW_WORDS.contains(&word.name) && texts.contains_key(word.name);
        let mut scope = Scope::new(WORDS.iter().map(|row| row.0).filter(|word| !is_hidden(word)));
        texts.iter().try_for_each(|(name, text)| scope.define(name, text))?;
        Ok(Self(scope))
    }

    /// Every built-in quantity and function.
    pub fn words(&self) -> &[Word] {
        self.0.words()
    }

    /// Parses, and checks every name and every call's arity, with no model.
    pub fn parse(&self, text: &str) -> Result<Formula, String> {
        Ok(self.0.parse(text)?)
    }

    /// Whether a formula reaches a name, directly or through definitions.
    pub fn reaches(&self, formula: &Formula, name: &str) -> bool {
        self.0.reached(formula).contains(name)
    }

    /// The parts of a condition, all of which must hold.
    pub fn conditions(&self, formula: &Formula) -> Vec<Formula> {
        self.0.conditions(formula)
    }

    /// The calls in it that mind a nearly singular matrix, and their arguments.
    pub(crate) fn inverted(&self, formula: &Formula) -> Vec<(&'static str, String)> {
        self.0.inverted(formula)
    }

    /// Whether it reaches T, a sum up to T, or a step that is tuned to T.
    pub fn depends_on_horizon(&self, formula: &Formula, is_tuned: bool) -> bool {
        self.0.reached(formula).iter().any(|name| match &**name {
            "T" | "step_sum" | "step_square_sum" => true,
            "alpha" | "dual_alpha" => is_tuned,
            _ => false,
        })
    }
}

/// The values of formulas on one case.
pub struct Quantities {
    definitions: Arc<Definitions>,
    context: FormulaContext,
    /// For each trial, one for each thread at work. A lock held through a parallel product could deadlock.
    caches: [Mutex<Vec<Cache>>; TRIALS + 1],
}

impl Quantities {
    /// The formulas of a case, of which none has been worked out yet.
    pub fn new(definitions: Arc<Definitions>, context: FormulaContext) -> Self {
        Self { definitions, context, caches: Default::default() }
    }

    pub(crate) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    fn evaluate<T>(
        &self,
        place: Place,
        work: impl FnOnce(&Scope, &CaseAt, &mut Cache) -> Result<T, Mistake>,
    ) -> Result<T, String> {
        let caches = || self.caches[place.trial].lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = caches().pop().unwrap_or_default();
        let found = work(&self.definitions.0, &CaseAt::new(&self.context, place), &mut cache);
        caches().push(cache);
        Ok(found?)
    }

    /// A number. It is never NaN.
    pub fn number(&self, formula: &Formula, place: Place) -> Result<f64, String> {
        self.evaluate(place, |scope, at, cache| at.evaluator(scope, cache).number(formula))
    }

    /// Whether a condition holds.
    pub fn truth(&self, formula: &Formula, place: Place) -> Result<bool, String> {
        self.evaluate(place, |scope, at, cache| at.evaluator(scope, cache).truth(formula))
    }

    /// A value that is not negative, and its outermost summands, each under its own text.
    pub fn bound(&self, formula: &Formula, place: Place) -> Result<report::Bound, String> {
        let terms =
            self.evaluate(place, |scope, at, cache| at.evaluator(scope, cache).terms(formula))?;
        Ok(report::Bound::of_terms(terms.iter().map(|(name, term)| (&**name, *term))))
    }

    /// The value of a part of a formula, if it has one by itself.
    pub(crate) fn value(&self, part: &str, place: Place) -> Option<Value> {
        self.evaluate(place, |scope, at, cache| {
            at.evaluator(scope, cache).value(&scope.parse(part)?)
        })
        .ok()
    }

    /// Whether a trial other than 0 could give a formula another value.
    pub(crate) fn can_be_shaken(&self, formula: &Formula) -> bool {
        self.definitions.0.can_be_shaken(formula) || self.definitions.reaches(formula, "eta")
    }

    /// Each quantity and definition that some formulas reach, in order of first use, if it can be
    /// worked out with no T and no δ. A number that is not known to two digits is null.
    pub fn used(&self, formulas: &[&Formula]) -> IndexMap<String, Json> {
        let reached = formulas.iter().flat_map(|formula| self.definitions.0.reached(formula));
        let names = reached.filter(|name| name != "inf").collect::<IndexSet<_>>().into_iter();
        let listing = |name: String| {
            let value = self.value(&name, Place::default())?;
            let shaken = |trial| match self.value(&name, Place { trial, ..Place::default() }) {
                Some(Value::Number(number)) => number,
                _ => f64::NAN,
            };
            let listing = match value {
                Value::Number(x) if largest_change(x, shaken) > KNOWN_SHARE * x.abs() + 1e-12 => {
                    Json::Null
                }
                value => listed(&value),
            };
            Some((name, listing))
        };
        names.filter_map(listing).collect()
    }
}

fn listed(value: &Value) -> Json {
    let number = |x: &f64| if x.is_finite() { json!(x) } else { json!(x.to_string()) };
    let list = |row: &[f64]| Json::from_iter(row.iter().map(number));
    match value {
        Value::Number(x) => number(x),
        Value::Truth(holds) => json!(holds),
        Value::Matrix(m) if m.entries().len() > LISTED => json!(value.shape()),
        Value::Matrix(m) if m.width() == 1 => list(m.entries()),
        Value::Matrix(m) => m.rows().map(list).collect(),
    }
}
