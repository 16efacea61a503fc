//! A part of gtdmc, with no stability promise of its own: the report's types. Their JSON is
//! promised, and their comments are the descriptions in its schema.

mod audit;
mod bound;
mod claim;
mod finding;
mod horizon;
mod method;
mod problem;
mod reading;
mod real;
mod series;

use indexmap::IndexMap;
use serde_json::{Map, Value};

pub use self::audit::{Audit, AuditCase, Check, Form};
pub use self::bound::{Bound, Estimate, Verdict};
pub use self::claim::{Claim, ClaimResult, Fit, Statistic};
pub use self::finding::{Comparison, Finding, Search, Space, quotient};
pub use self::horizon::{
    Bounds, ByMeasure, Errors, Horizon, Judged, Measured, Moments, Quantile, Spread,
};
pub use self::method::{Agreement, LeapCheck, LeapComparison, Method, RareSample, Split};
pub use self::problem::{
    Assumption, Constants, Curves, Decay, FirstInformative, Mixing, PoissonConstants, Problem,
    Reach, ValueConstants,
};
pub use self::reading::{Distribution, Reading};
pub use self::real::Real;
pub use self::series::{Iterate, Series};

/// The format of the reports that this version writes.
pub const FORMAT: u32 = 1;
/// The bounds that are judged if an experiment names none.
pub const USUAL_BOUNDS: [&str; 3] = ["paper", "sample", "poisson"];

/// Gives each type its JSON and its schema.
macro_rules! json_types {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $item)*
    };
}
pub(crate) use json_types;

json_types! {
    /// What a run of gtdmc found. Outside `timing` it depends on the experiment alone.
    #[derive(Default)]
    pub struct Report {
        /// The number of this format.
        pub format: u32,
        /// The version of gtdmc that wrote it.
        pub version: String,
        /// Whether every trajectory reached every horizon.
        pub complete: bool,
        /// A hash of the models and of every setting but the number of trajectories.
        pub fingerprint: String,
        /// Every setting, defaults filled in. It can be run again.
        pub experiment: Value,
        /// All that is about the machine.
        pub timing: Timing,
        /// What is odd about the experiment, though it runs.
        pub warnings: Vec<String>,
        /// One for each combination of the swept keys.
        pub cases: Vec<Case>,
        /// Slopes against the mixing time, across the cases of a sweep.
        pub sweep_slopes: Vec<SweepSlope>,
        /// Present if this is one part of a run, which gives no verdicts.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub shard: Option<Shard>,
    }

    /// What a run cost, or for `inspect` what it would cost.
    #[derive(Default)]
    pub struct Timing {
        /// Seconds of simulation, added up over interruptions and shards.
        pub seconds: Real,
        /// Updates made, over all cases and trajectories.
        pub steps: Real,
        /// The threads used.
        pub threads: usize,
        /// The kernel used.
        pub kernel: String,
        /// For `inspect`, an estimate of the memory that the simulation adds to the model's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub memory_bytes: Option<u64>,
        /// Where the experiment's paths start, from the report's own folder, if that is another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub experiment_folder: Option<String>,
    }

    /// One part of a run.
    pub struct Shard {
        /// Which part, from 0.
        pub index: u64,
        /// Of how many.
        pub count: u64,
        /// Its tallies, in the format of saved state, as base64. Empty until it is complete.
        pub state: String,
    }

    /// One model, algorithm and sampling.
    #[derive(Default)]
    pub struct Case {
        /// The swept keys and their values here.
        pub settings: Map<String, Value>,
        /// The algorithm's name.
        pub algorithm: String,
        /// Its step sizes.
        pub step: StepSize,
        /// Where a formula names T, the steps of each horizon's own run. `step` and `problem` are then
        /// those of the last.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub steps: Vec<StepSize>,
        /// y's step sizes, if it has its own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dual_step: Option<StepSize>,
        /// How the iterates are averaged, unless it is with the steps as weights.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub average: Option<Average>,
        /// A hash of the model's contents.
        pub model_sha256: String,
        /// The exact quantities.
        pub problem: Problem,
        /// The paper's seven assumptions, on this problem.
        pub assumptions: Vec<Assumption>,
        /// Each bound that applies, and where it begins to say something.
        pub bounds: IndexMap<String, Reach>,
        /// The user's own bounds.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub claims: IndexMap<String, Claim>,
        /// Each bound or measure that is missing or null, and why.
        pub left_out: IndexMap<String, String>,
        /// Under splitting, the rarest sample that could decide each quantile, if one island may miss it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub rare_samples: Vec<RareSample>,
        /// The leaps' check of themselves, or one for each leapt horizon that has a run of its own.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub leap_checks: Vec<LeapCheck>,
        /// The results at each T.
        pub horizons: Vec<Horizon>,
        /// The mean height of each trajectory's learning curves, by trapezoids between horizons.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub area_under_curve: Option<ByMeasure>,
        /// Measured slopes, beside the bounds' own.
        pub slopes: Vec<Slope>,
    }

    /// The step at t is scale / (t + offset)^power, or if tuned the constant scale / sqrt(T).
    #[derive(Copy, Default)]
    #[expect(missing_docs, reason = "the formula above names them")]
    pub struct StepSize {
        pub scale: f64,
        pub power: f64,
        pub offset: f64,
        pub tuned: bool,
    }

    /// An average whose weights are equal.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Average {
        /// Of every iterate.
        Uniform,
        /// Of this share of the iterates, the last ones.
        Tail(f64),
    }

    /// A least-squares slope through several estimates.
    pub struct Slope {
        /// The measure.
        pub of: String,
        /// Its iterate, unless that is the average.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub iterate: Option<Iterate>,
        /// What it is set against.
        pub against: Axis,
        /// The quantile's delta. It is null for the mean, and against delta.
        pub delta: Option<f64>,
        /// The first and the last horizon that it takes in.
        pub horizons: [u64; 2],
        /// The slope, with a 95% interval that allows for shared trajectories.
        #[serde(flatten)]
        pub estimate: Estimate,
        /// The slope through the same points of each bound, or each printed rate.
        pub bounds: IndexMap<String, Real>,
    }

    /// A slope across cases that differ in one swept key.
    pub struct SweepSlope {
        /// The key.
        pub key: String,
        /// The positions of the cases.
        pub cases: Vec<usize>,
        /// The slope.
        #[serde(flatten)]
        pub slope: Slope,
    }

    /// What a slope is against.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Axis {
        /// The logarithm against log T.
        #[serde(rename = "T")]
        Horizon,
        /// The logarithm against the log of the mixing time.
        Tau,
        /// The quantile against sqrt(ln(1/delta)).
        Delta,
    }
}

impl Report {
    /// A report with no cases, as of a run that was stopped before they were solved.
    pub fn empty(experiment: Value) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, experiment, ..Self::default() }
    }

    /// The JSON.
    pub fn to_json(&self) -> String {
        to_json(self)
    }

    /// The JSON Schema of a report.
    pub fn schema() -> Value {
        schemars::schema_for!(Report).to_value()
    }

    /// The number of trajectories that the experiment asks for.
    pub fn trajectories(&self) -> u64 {
        self.experiment["run"]["trajectories"].as_u64().unwrap_or(0)
    }

    /// Its values of δ.
    pub fn deltas(&self) -> Vec<f64> {
        serde_json::from_value(self.experiment["run"]["deltas"].clone()).unwrap_or_default()
    }

    /// The built-in bounds that it asks for.
    pub fn asked_bounds(&self) -> Vec<String> {
        serde_json::from_value(self.experiment["run"]["bounds"].clone()).unwrap_or_default()
    }

    /// What a split run is of.
    pub fn split_series(&self) -> Option<Series> {
        let splitting = &self.experiment["run"]["splitting"];
        let iterate = serde_json::from_value(splitting["iterate"].clone()).ok()?;
        Some(Series::new(splitting["measure"].as_str()?, iterate))
    }

    /// Whether some horizon's estimates were made in this way.
    pub fn has(&self, method: Method) -> bool {
        self.cases.iter().flat_map(|case| &case.horizons).any(|horizon| horizon.method == method)
    }

    /// Whether it is of a run, however short, and not of `inspect`.
    pub fn was_run(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.horizons).any(|horizon| horizon.measured.is_some())
    }

    /// Whether any bound or claim was violated.
    pub fn is_violated(&self) -> bool {
        let mut all = self.cases.iter().flat_map(|case| &case.horizons).flat_map(|horizon| {
            let levels = horizon.judged().flat_map(|judged| judged.1.levels());
            levels
                .flat_map(|level| level.1.values())
                .chain(horizon.claims.iter().map(|at| &at.bound))
        });
        all.any(|bound| bound.verdict == Some(Verdict::Violated))
    }
}

/// The least probability that a plain run draws its tails down to.
pub fn rarest_among(trajectories: u64) -> f64 {
    1.0 / trajectories.max(10) as f64
}

/// The fewest trajectories that suit a δ: enough for ten to lie above its quantile.
pub fn trajectories_for(delta: f64) -> f64 {
    (10.0 / delta * (1.0 - 1e-12)).ceil()
}

/// A case's swept keys and values, as `key = value, key = value`.
pub fn label(settings: &Map<String, Value>) -> String {
    Vec::from_iter(settings.iter().map(|(key, value)| format!("{key} = {}", shown(value))))
        .join(", ")
}

/// What a warning about one case begins with: `with key = value: `, or nothing if there is no sweep.
pub fn within(settings: &Map<String, Value>) -> String {
    if settings.is_empty() { String::new() } else { format!("with {}: ", label(settings)) }
}

/// A setting's value, with no quotes around a string. It is cut short if it is a whole matrix.
pub fn shown(value: &Value) -> String {
    match (value.as_str(), value.to_string()) {
        (Some(text), _) => text.into(),
        (_, text) if text.len() > 80 => format!("{}…", &text[..text.floor_char_boundary(60)]),
        (_, text) => text,
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}
