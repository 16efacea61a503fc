//! The documented JSON of a case's results, and the way to and from it.
//!
//! In memory every series has one shape. The JSON has a place of its own for the gap, for Theorem 2
//! and for claims, and only this module knows those places.

mod read;
mod write;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::bound::present;
use crate::{
    Bound, Bounds, Estimate, Hazard, Method, Real, Sampled, Split, Tail, VectorMean, json_types,
};

/// Each measure but the gap, by name. `rmspbe` and `rmsve` are null where a case lacks them.
type ByMeasure = IndexMap<String, Option<Errors>>;

json_types! {
    /// One model, algorithm and sampling, with its results.
    pub(crate) struct Case {
        /// Its name under `[cases]`, if it has one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(flatten)]
        description: crate::Case,
        /// Under splitting, the rarest sample that could decide each quantile, if one island may miss it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        rare_samples: Vec<RareSample>,
        /// The results at each T.
        horizons: Vec<Horizon>,
        /// The mean height of each trajectory's learning curves, by trapezoids between horizons.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        area_under_curve: Option<ByMeasure>,
    }

    /// A sample that with any rarer ones is likely enough to decide a quantile, but may be too rare for splitting to meet.
    struct RareSample {
        /// The sample, in words.
        sample: String,
        /// The horizon at which it can decide a quantile.
        #[serde(rename = "T")]
        t: u64,
        /// The delta of that quantile.
        delta: f64,
        /// How often one trajectory is expected to meet it afresh: once in a mixing time at most.
        chance: f64,
    }

    /// The results at one T.
    struct Horizon {
        /// The number of steps.
        #[serde(rename = "T")]
        t: u64,
        /// How its estimates were made.
        #[serde(default)]
        method: Method,
        /// What splitting found, besides the quantiles.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        split: Option<Split>,
        /// What was known before the run that could make an estimate mislead.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        hazards: Vec<Hazard>,
        /// What was simulated. `inspect` leaves it out.
        #[serde(flatten)]
        measured: Option<Measured>,
        /// The gap's quantiles and bounds.
        #[serde(flatten)]
        gap: Judged,
        /// The gap of the last iterate, where a claim is about it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        last_gap: Option<Spread>,
        /// The quantiles of the averaged iterate's RMSVE, with their bounds and printed rates.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        theorem2: Option<Judged>,
        /// Each of the user's own bounds, for the mean or for each delta.
        #[serde(default)]
        claims: Vec<ClaimResult>,
        /// The mean of the vector from the solution to x, where it was asked for.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<Vectors>,
        /// Each measure that was typed.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        measures: IndexMap<String, Typed>,
        /// Each other measure, such as `rmspbe` and `rmsve`, under its name.
        #[serde(flatten)]
        errors: ByMeasure,
    }

    /// The distributions at one T.
    struct Measured {
        /// How many trajectories reached T. They are the first, by index.
        trajectories: u64,
        /// The duality gap of the averaged iterate.
        gap: Option<Mean>,
        /// Points of the gap's tail, ascending: a value, and exactly how many gaps are above it.
        tail: Points,
        /// The same of each other series, under a name such as `distance.last`.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        tails: IndexMap<String, Points>,
    }

    /// Points of a tail.
    #[derive(Default)]
    #[serde(transparent)]
    #[cfg_attr(feature = "schema", schemars(inline))]
    struct Points(#[serde(serialize_with = "on_one_line")] Tail);

    /// A mean, with the other exact summaries of its distribution.
    struct Mean {
        #[serde(flatten)]
        moments: crate::Moments,
        /// The first reports had no interval for a mean.
        #[serde(flatten)]
        interval: Option<Interval>,
        /// Why an end of the interval is withheld, and what would settle it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        doubt: Option<String>,
    }

    /// The 95% interval of a mean.
    struct Interval {
        /// The lower end of the mean's 95% interval.
        lower: Real,
        /// The upper end of that interval.
        upper: Real,
    }

    /// An error, at both iterates. Splitting has only one of them.
    #[derive(Default)]
    struct Errors {
        /// At the averaged iterate.
        average: Option<Spread>,
        /// At the last iterate.
        last: Option<Spread>,
    }

    /// A vector, at both iterates.
    struct Vectors {
        /// At the averaged iterate.
        average: VectorMean,
        /// At the last iterate.
        last: VectorMean,
    }

    /// A measure that was typed, at both iterates.
    #[serde(untagged, expecting = "expected a measure's distribution or its mean vector, at each iterate")]
    enum Typed {
        /// One that is a number.
        Number(Errors),
        /// One that is a vector.
        Vector(Vectors),
    }

    /// A distribution, without the bounds on it.
    struct Spread {
        /// The mean over the trajectories, with the extremes.
        #[serde(flatten)]
        mean: Mean,
        /// The mean of the square with no sampling, where the rule is affine. It is null if it is infinite.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        exact_mean_square: Option<Real>,
        /// What the trajectories give for that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sampled_mean_square: Option<Sampled>,
        /// The quantile for each of the run's deltas.
        quantiles: Vec<Quantile>,
    }

    /// Quantiles with their bounds, and the bounds on the mean.
    #[derive(Default)]
    struct Judged {
        /// The bounds on the mean.
        mean_bounds: Bounds,
        /// Theorem 2's rates in expectation, as printed and with constant 1.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        mean_rates: IndexMap<String, Real>,
        /// The quantile for each of the run's deltas.
        quantiles: Vec<Quantile>,
    }

    /// The value that a share delta of the trajectories exceeds.
    #[derive(Default)]
    struct Quantile {
        /// The share of the trajectories that exceeds the value.
        delta: f64,
        /// The order statistic, with its distribution-free interval. `inspect` leaves it out.
        #[serde(flatten)]
        estimate: Option<Estimate>,
        /// Why the value or an end of its interval is withheld, and what would settle it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        doubt: Option<String>,
        /// The bounds on it.
        bounds: Bounds,
        /// Theorem 2's rates with high probability, as printed and with constant 1.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        rates: IndexMap<String, Real>,
    }

    /// A claim at one T and delta.
    struct ClaimResult {
        /// The name of the claim.
        name: String,
        /// The quantile's delta, or null for any other statistic.
        delta: Option<f64>,
        /// The statistic, with the claim's power. For an anytime claim it is the share that has crossed.
        measured: Real,
        /// The lower end of its 95% interval.
        lower: Real,
        /// The upper end of that interval.
        upper: Real,
        /// Whether the statistic is known exactly, so that those three are one number.
        #[serde(default)]
        exact: bool,
        /// The formula's value, its outermost summands, and what became of it.
        #[serde(flatten)]
        bound: Bound,
    }
}

/// Writes a report's cases.
pub(crate) fn serialize<S: Serializer>(cases: &[crate::Case], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(cases.iter().map(write::case))
}

/// Reads a report's cases.
pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<crate::Case>, D::Error> {
    Ok(Vec::<Case>::deserialize(from)?.into_iter().map(read::case).collect())
}

/// With four lines for each point, the tails would be most of a report.
fn on_one_line<S: Serializer>(points: &Tail, to: S) -> Result<S::Ok, S::Error> {
    let line: Box<RawValue> =
        serde_json::value::to_raw_value(points).map_err(serde::ser::Error::custom)?;
    line.serialize(to)
}
