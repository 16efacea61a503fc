//! The names that a user's formula may use, and their values on a case.

mod given;
mod noise;
mod words;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use formula::Formula;
use formula::{Cache, Evaluator, Mistake, Scope, Value, Word};
pub use given::Given;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value as Json, json};

use self::given::At;
use self::words::WORDS;

/// A matrix with more entries is listed by its shape.
const LISTED: usize = 64;

/// The vocabulary, and a user's additions to it.
#[derive(Debug)]
pub struct Definitions(Scope);

impl Default for Definitions {
    fn default() -> Self {
        Self(Scope::new(WORDS.iter().map(|row| row.0)))
    }
}

impl Definitions {
    /// `[define]`, in order. Each may use those above it, and none may hide a built-in name.
    pub fn new(texts: &IndexMap<String, String>) -> Result<Self, String> {
        let Self(mut scope) = Self::default();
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
    given: Given,
    /// One for each thread at work. A lock held through a parallel product could deadlock.
    caches: Mutex<Vec<Cache>>,
    warning: OnceLock<&'static str>,
}

impl Quantities {
    /// With nothing worked out yet.
    pub fn new(definitions: Arc<Definitions>, given: Given) -> Self {
        Self { definitions, given, caches: Mutex::default(), warning: OnceLock::new() }
    }

    fn at<T>(
        &self,
        horizon: Option<u64>,
        delta: Option<f64>,
        work: impl FnOnce(&Scope, &At, &mut Cache) -> Result<T, Mistake>,
    ) -> Result<T, String> {
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = caches().pop().unwrap_or_default();
        let at = At::new(&self.given, horizon, delta, &self.warning);
        let found = work(&self.definitions.0, &at, &mut cache);
        caches().push(cache);
        Ok(found?)
    }

    /// A number at T and δ. It is never NaN.
    pub fn number(
        &self,
        formula: &Formula,
        horizon: u64,
        delta: Option<f64>,
    ) -> Result<f64, String> {
        self.at(Some(horizon), delta, |scope, at, cache| {
            Evaluator::new(scope, at, cache).number(formula)
        })
    }

    /// Whether a condition holds there.
    pub fn truth(
        &self,
        formula: &Formula,
        horizon: u64,
        delta: Option<f64>,
    ) -> Result<bool, String> {
        self.at(Some(horizon), delta, |scope, at, cache| {
            Evaluator::new(scope, at, cache).truth(formula)
        })
    }

    /// A value that is not negative, and its outermost summands, each under its own text.
    pub fn bound(
        &self,
        formula: &Formula,
        horizon: u64,
        delta: Option<f64>,
    ) -> Result<report::Bound, String> {
        let terms = self.at(Some(horizon), delta, |scope, at, cache| {
            Evaluator::new(scope, at, cache).terms(formula)
        })?;
        Ok(report::Bound::of_terms(terms.iter().map(|(name, term)| (&**name, *term))))
    }

    /// The value at T of a part of a formula, if it has one by itself and with no δ.
    pub(crate) fn value(&self, part: &str, horizon: Option<u64>) -> Option<Value> {
        self.at(horizon, None, |scope, at, cache| {
            Evaluator::new(scope, at, cache).value(&scope.parse(part)?)
        })
        .ok()
    }

    /// Each quantity and definition that some formulas reach, in order of first use, if it can be
    /// worked out with no T and no δ.
    pub fn used(&self, formulas: &[&Formula]) -> IndexMap<String, Json> {
        let reached = formulas.iter().flat_map(|formula| self.definitions.0.reached(formula));
        let names = reached.filter(|name| name != "inf").collect::<IndexSet<_>>().into_iter();
        names
            .filter_map(|name| self.value(&name, None).map(|value| (name, listed(&value))))
            .collect()
    }

    /// What a user should know of the quantities used so far.
    pub fn warnings(&self) -> Vec<String> {
        self.warning.get().map(|warning| warning.to_string()).into_iter().collect()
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
