//! A claim that is made for every step up to T at once.
//!
//! Its formula becomes a table of limits, which the kernel sets each path beside. What is judged is then
//! the share of the paths that have crossed, and the bound on that is δ.

use std::sync::Arc;

use report::{Real, Series, Verdict};

use crate::OrWhyNot;
use crate::bound::{Bound, ROUNDING, Role};
use crate::claim::Claimed;
use crate::vocabulary::Place;

/// A path is set beside one limit, and not a range, so the formula must be known to this share of itself.
const KNOWN_SHARE: f64 = 1e-4;
/// The steps whose limits one thread works out at a time.
const CHUNK: u64 = 4096;

/// An anytime claim, of one case.
pub struct Anytime {
    claimed: Claimed,
    /// One for each δ of the run.
    pub levels: Vec<Level>,
}

/// An anytime claim at one δ.
pub struct Level {
    /// The share of the paths that may cross.
    pub delta: f64,
    /// The measure, to no power, above which a path has crossed at t = 1, 2, …. It is infinite where the
    /// claim does not apply. A single limit stands for all t.
    pub limits: Arc<[f64]>,
    /// The first t at which it applies, and the first at which a point of the domain could cross it.
    first_claimed: u64,
    first_informative: u64,
}

impl Anytime {
    /// The claim in a run through some ascending horizons, or the fault in its formulas.
    pub fn new(claimed: Claimed, horizons: &[u64], deltas: &[f64]) -> OrWhyNot<Self> {
        let has_horizon = claimed.statement.has_horizon(claimed.quantities.definitions());
        let last = if has_horizon { horizons[horizons.len() - 1] } else { 1 };
        let level = |&delta: &f64| {
            let slack = 1.0 + claimed.uncertain_share(horizons, delta)?;
            let root = claimed.statement.description.power.recip();
            let bounds = claimed.along(last, delta)?;
            let limit = |bound: &Option<f64>| match bound {
                Some(bound) if root == 1.0 => slack * bound + claimed.floor,
                Some(bound) => libm::pow(slack * bound, root) + claimed.floor,
                None => f64::INFINITY,
            };
            let limits: Arc<[f64]> = bounds.iter().map(limit).collect();
            let step = |position: Option<usize>| position.map_or(u64::MAX, |k| k as u64 + 1);
            Ok(Level {
                delta,
                first_claimed: step(bounds.iter().position(Option::is_some)),
                first_informative: step(limits.iter().position(|limit| *limit < claimed.trivial)),
                limits,
            })
        };
        let levels = deltas.iter().map(level).collect::<OrWhyNot<_>>()?;
        Ok(Self { claimed, levels })
    }
}

impl Claimed {
    /// Its formula's value at each t up to the last, where it applies.
    fn along(&self, last: u64, delta: f64) -> OrWhyNot<Vec<Option<f64>>> {
        let chunk = |k: u64| {
            let steps = k * CHUNK + 1..=last.min((k + 1) * CHUNK);
            self.quantities.bounds_along(&self.statement, steps, delta).map_err(|t| {
                let fault = self.evaluate(Place::at(t, Some(delta))).err();
                fault.expect("the same formula fails in the same place")
            })
        };
        let chunks = parallel::map(0..last.div_ceil(CHUNK), chunk);
        Ok(chunks.into_iter().collect::<OrWhyNot<Vec<_>>>()?.concat())
    }

    /// The share of itself by which its formula may be off, as the horizons show.
    fn uncertain_share(&self, horizons: &[u64], delta: f64) -> OrWhyNot<f64> {
        let mut largest = ROUNDING;
        for &horizon in horizons {
            let Some(bound) = self.try_at(horizon, Some(delta))? else { continue };
            let share = bound.uncertainty.map_or(0.0, |uncertainty| uncertainty / bound.value.0);
            if share.is_nan() || share > KNOWN_SHARE {
                return Err(format!(
                    "claims.{}.bound: at T = {horizon}, it is not known to four digits, which an anytime claim needs; write it in a form that is less sensitive to rounding",
                    self.statement.name
                ));
            }
            largest = largest.max(share);
        }
        Ok(largest)
    }
}

impl Bound for Anytime {
    fn at(&self, horizon: u64, delta: Option<f64>) -> Option<report::Bound> {
        let level = self.levels.iter().find(|level| Some(level.delta) == delta)?;
        if horizon < level.first_claimed {
            let verdict = Some(Verdict::NotApplicable);
            return Some(report::Bound { value: Real::NULL, verdict, ..Default::default() });
        }
        // While no path could have crossed, the share is 0, and any bound on it is vacuous.
        let trivial_bound = (horizon < level.first_informative).then_some(0.0);
        Some(report::Bound { value: Real(level.delta), trivial_bound, ..Default::default() })
    }

    fn series(&self) -> Series {
        self.claimed.series()
    }

    fn role(&self) -> Role {
        Role::Claim
    }

    /// The limits allow for rounding, so the share does not.
    fn describe(&self, name: &str, case: &mut report::Case) {
        self.claimed.describe(name, case);
        case.claims[name].floor = 0.0;
    }
}
