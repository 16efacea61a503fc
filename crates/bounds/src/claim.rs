//! A user's own bound.

use std::sync::Arc;

use formula::Formula;
use report::{Real, Series, Statistic, Verdict};

use crate::bound::{Bound, OrWhyNot, Role};
use crate::vocabulary::Quantities;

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
