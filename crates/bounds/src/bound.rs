//! What every bound is, and what follows from that for any of them.

use report::{Curves, FirstInformative, Real, Series};

/// No bound is asked about a later T.
pub const LAST_HORIZON: u64 = 10u64.pow(18);
/// The points along a curve against T, and along one against δ.
const POINTS: [u32; 2] = [48, 12];

/// A value, or the reason that a case has none.
pub(crate) type OrWhyNot<T> = Result<T, String>;

/// A bound on one case, with all its constants.
pub trait Bound: Send + Sync {
    /// Its named terms at T, on the 1 − δ quantile or with no δ on the mean, if it has any there.
    fn at(&self, horizon: u64, delta: Option<f64>) -> Option<report::Bound>;

    /// What it bounds.
    fn series(&self) -> Series {
        Series::gap()
    }

    /// Whether the case meets all that its proof needs.
    fn is_proven(&self) -> bool {
        true
    }

    /// What its user should know.
    fn warning(&self) -> Option<String> {
        None
    }

    /// Adds its constants to a case's part of the report.
    fn describe(&self, _name: &str, _case: &mut report::Case) {}
}

/// The least of 1 to [`LAST_HORIZON`] from which on something holds, to within a share of 2^−`bits`.
pub(crate) fn first_where(holds: impl Fn(u64) -> bool, bits: u32) -> Option<u64> {
    let (mut before, mut first) = (0, Some(LAST_HORIZON).filter(|&last| holds(last))?);
    while first - before > 1 + (first >> bits) {
        // A double no longer tells neighbours apart.
        let near = first - before < first >> 24;
        let middle = if near {
            before.midpoint(first)
        } else {
            (before as f64 * first as f64).sqrt() as u64
        };
        let middle = middle.clamp(before + 1, first - 1);
        *if holds(middle) { &mut first } else { &mut before } = middle;
    }
    Some(first)
}

impl dyn Bound {
    /// The first T at which it is under `trivial`. No term grows with T, because the steps do not.
    pub(crate) fn first_below(&self, delta: Option<f64>, trivial: f64) -> FirstInformative {
        let is_below = |horizon| self.at(horizon, delta).is_some_and(|at| at.value.0 < trivial);
        FirstInformative { delta, t: first_where(is_below, 20) }
    }

    /// Its terms on to well past `level`, and its tail at each horizon down to the `rarest` δ.
    pub(crate) fn curves(&self, level: FirstInformative, horizons: &[u64], rarest: f64) -> Curves {
        let last = level.t.unwrap_or(LAST_HORIZON).max(*horizons.last().unwrap_or(&1));
        let [first, last] = [*horizons.first().unwrap_or(&1).max(&2), last.saturating_mul(30)];
        let along = |from: f64, to: f64, points: u32| {
            (0..=points).map(move |k| from * (to / from).powf(f64::from(k) / f64::from(points)))
        };
        let deltas = Vec::from_iter(along(1.0, rarest, POINTS[1]));
        let value = |t, delta| self.at(t, Some(delta)).map_or(Real::NULL, |at| at.value);
        let tails = horizons.iter().map(|&t| deltas.iter().map(|&delta| value(t, delta)).collect());
        let (tails, horizons, terms) = (tails.collect(), Vec::new(), Default::default());
        let mut curves = Curves { level, horizons, terms, deltas, tails };
        for t in along(first as f64, last.min(LAST_HORIZON) as f64, POINTS[0]) {
            let Some(at) = self.at(t.round() as u64, level.delta) else { continue };
            curves.horizons.push(t.round() as u64);
            at.terms
                .into_iter()
                .for_each(|(name, term)| curves.terms.entry(name).or_default().push(term));
        }
        curves
    }
}
