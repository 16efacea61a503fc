//! What every bound is, and what follows from that for any of them.

use report::{FirstInformative, Series};

use crate::bisection::first_where;

/// A value that is within this share of a claim does not break it.
pub(crate) const ROUNDING: f64 = 1e-9;

/// The value of one bound at one T and δ, with the estimate that it is to be set beside.
#[derive(Clone, Debug)]
pub struct Check {
    /// The name of the bound or the claim.
    pub name: String,
    /// What the number is.
    pub role: Role,
    /// What it is set beside.
    pub series: Series,
    /// Which quantile of that, or with none its mean.
    pub delta: Option<f64>,
    /// The number and its terms.
    pub bound: report::Bound,
    /// What rounding may add to the measure. Only a claim can be tight enough to need it.
    pub floor: f64,
}

impl Check {
    /// The least and the most that the bound can be, but for its last digits.
    pub fn range(&self) -> [f64; 2] {
        let slack = if self.role == Role::Claim { 1.0 + ROUNDING } else { 1.0 };
        let uncertainty = self.bound.uncertainty.unwrap_or(0.0);
        [-uncertainty, uncertainty].map(|change| slack * (self.bound.value.0 + change))
    }

    /// The measure, to no power, above which the bound is surely broken.
    pub fn limit(&self) -> f64 {
        self.range()[1].powf(self.series.power.recip()) + self.floor
    }
}

/// What the number of a check is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A bound, which gets a verdict.
    Bound,
    /// A rate with no constant, of which only the slope counts.
    Rate,
    /// A user's own bound.
    Claim,
}

/// A bound on one case, with all its constants.
pub trait Bound: Send + Sync {
    /// Its named terms at T, on the 1 − δ quantile or with no δ on the mean, if it has any there.
    fn at(&self, horizon: u64, delta: Option<f64>) -> Option<report::Bound>;

    /// The same for a verdict: with how far it may be off, or the fault in it, if it can have either.
    fn try_at(&self, horizon: u64, delta: Option<f64>) -> Result<Option<report::Bound>, String> {
        Ok(self.at(horizon, delta))
    }

    /// Whether it is built in, or a user's claim.
    fn role(&self) -> Role {
        Role::Bound
    }

    /// The measure and the iterate that it bounds.
    fn series(&self) -> Series {
        Series::gap()
    }

    /// Whether the case meets all that its proof needs.
    fn is_proven(&self) -> bool {
        true
    }

    /// What rounding may add to its measure, if it allows for that.
    fn floor(&self) -> Option<f64> {
        None
    }

    /// What its user should know.
    fn warning(&self) -> Option<String> {
        None
    }

    /// Adds its constants to a case's part of the report.
    fn describe(&self, _name: &str, _case: &mut report::Case) {}
}

impl dyn Bound + '_ {
    /// The first T at which it is under `trivial`. No term grows with T, because the steps do not.
    pub(crate) fn first_below(&self, delta: Option<f64>, trivial: f64) -> FirstInformative {
        let is_below = |horizon| self.at(horizon, delta).is_some_and(|at| at.value.0 < trivial);
        FirstInformative { delta, t: first_where(is_below, 20) }
    }
}
