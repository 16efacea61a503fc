//! A user's own bound.

use std::sync::Arc;

use formula::Formula;
use report::{Real, Series, Statistic, Verdict};

use crate::bound::{Bound, OrWhyNot, Role};
use crate::setup::Setup;
use crate::vocabulary::{Definitions, Quantities};

/// The measures and words that need a solve with A or C, or with which a formula can make one.
const SOLVED: [&str; 11] = [
    "rmspbe",
    "distance",
    "value_distance",
    "A",
    "C",
    "M",
    "x_star",
    "leverage",
    "noise_max",
    "Sigma",
    "Sigma_long",
];
/// Past this condition number rounding may decide a rank, and so every digit of a pseudo-inverse.
const NEARLY_SINGULAR: f64 = 1e10;

/// A claim as it was made, whatever the case.
pub struct Statement {
    /// Its name.
    pub name: String,
    /// What a report says of it, but for what depends on the case.
    pub description: report::Claim,
    /// Its formula.
    pub bound: Formula,
    /// Its condition.
    pub when: Option<Formula>,
}

impl Statement {
    /// How far a case magnifies rounding in either side of it, unless that is too far to judge it.
    pub fn conditioning(&self, definitions: &Definitions, setup: &Setup) -> OrWhyNot<f64> {
        let uses = |name: &&str| {
            let mut formulas = [&self.bound].into_iter().chain(&self.when);
            self.description.measure == *name
                || formulas.any(|formula| definitions.reaches(formula, name))
        };
        match SOLVED.into_iter().find(uses).map(|name| (name, setup.conditioning())) {
            None => Ok(1.0),
            Some((_, conditioning)) if conditioning < NEARLY_SINGULAR => Ok(conditioning),
            Some((name, conditioning)) => Err(format!(
                "A or C is nearly singular: with a condition number of {conditioning:.0e}, rounding could decide a verdict that rests on `{name}`"
            )),
        }
    }
}

/// A statement, of one case.
pub struct Claimed {
    /// The statement.
    pub statement: Arc<Statement>,
    /// What its formulas mean here.
    pub quantities: Arc<Quantities>,
    /// The measure that no point of the domain exceeds.
    pub trivial: f64,
    /// What rounding may add to the measure.
    pub floor: f64,
}

impl Claimed {
    fn evaluate(&self, horizon: u64, delta: Option<f64>) -> OrWhyNot<report::Bound> {
        let Statement { name, description, bound, when } = &*self.statement;
        let within = |key| move |why| format!("claims.{name}.{key}: at T = {horizon}, {why}");
        let applies = when.as_ref().map(|when| self.quantities.truth(when, horizon, delta));
        let bound = match applies.unwrap_or(Ok(true)).map_err(within("when"))? {
            true => self.quantities.bound(bound, horizon, delta).map_err(within("bound"))?,
            false => report::Bound {
                value: Real::NULL,
                verdict: Some(Verdict::NotApplicable),
                ..Default::default()
            },
        };
        Ok(report::Bound {
            trivial_bound: Real(self.trivial.powf(description.power)).get(),
            ..bound
        })
    }
}

impl Bound for Claimed {
    fn at(&self, horizon: u64, delta: Option<f64>) -> Option<report::Bound> {
        self.try_at(horizon, delta).ok()?
    }

    fn try_at(&self, horizon: u64, delta: Option<f64>) -> OrWhyNot<Option<report::Bound>> {
        let is_claimed =
            delta.is_some() == (self.statement.description.statistic == Statistic::Quantile);
        is_claimed.then(|| self.evaluate(horizon, delta)).transpose()
    }

    fn series(&self) -> Series {
        self.statement.description.series()
    }

    fn role(&self) -> Role {
        Role::Claim
    }

    fn floor(&self) -> Option<f64> {
        Some(self.floor)
    }

    fn warning(&self) -> Option<String> {
        self.quantities.warnings().pop()
    }

    fn describe(&self, name: &str, case: &mut report::Case) {
        let Statement { description, bound, when, .. } = &*self.statement;
        let quantities = self.quantities.used(&Vec::from_iter([bound].into_iter().chain(when)));
        let claim = report::Claim { floor: self.floor, quantities, ..description.clone() };
        case.claims.insert(name.into(), claim);
    }
}
