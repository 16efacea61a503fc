//! A part of gtdmc, with no stability promise of its own: the report's types. Their JSON is
//! promised, and their comments are the descriptions in its schema.

mod audit;
mod bound;
mod case;
mod claim;
mod exact;
mod exponent;
mod finding;
mod hazard;
mod horizon;
mod json;
mod measure;
mod method;
mod normal;
mod problem;
mod real;
mod series;
mod slope;

use indexmap::IndexSet;
use serde_json::{Map, Value};

pub use self::audit::{Audit, AuditCase, Check, Form};
pub use self::bound::{Bound, Estimate, Verdict};
pub use self::case::{Average, Case, Comparison, Line, Rule, StepSize, StepSizes, quotient};
pub use self::claim::{Claim, Fit, Statistic};
pub use self::exact::{EXACT_MEANS, Sampled, Stability};
pub use self::exponent::Exponent;
pub use self::finding::{Finding, Search, Space};
pub use self::hazard::Hazard;
pub use self::horizon::{Bounds, Distribution, Horizon, Moments, Reading, Tail, VectorMean};
pub use self::measure::{Kind, Measure, Watch};
pub use self::method::{Agreement, LeapCheck, LeapComparison, Method, Split};
pub use self::normal::{normal_quantile, normal_tail};
pub use self::problem::{
    Assumption, Constants, Curves, Decay, FirstInformative, Mixing, PoissonConstants, Problem,
    Reach, ValueConstants,
};
pub use self::real::Real;
pub use self::series::{Aspect, Iterate, Series};
pub use self::slope::{Axis, Slope, SweepSlope};

/// The format of the reports that this version writes.
pub const FORMAT: u32 = 1;
/// The key under which a case has its name among its swept settings, so that it is told apart as by those.
pub const CASE_KEY: &str = "case";
/// The bounds that are judged if an experiment names none.
pub const USUAL_BOUNDS: [&str; 3] = ["paper", "sample", "poisson"];

/// Gives each type its JSON and its schema.
macro_rules! json_types {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
            $item
        )*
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
        /// One for each named case and combination of the swept keys.
        #[serde(with = "json")]
        #[cfg_attr(feature = "schema", schemars(with = "Vec<json::Case>"))]
        pub cases: Vec<Case>,
        /// Slopes against the mixing time, across the cases of a sweep.
        pub sweep_slopes: Vec<SweepSlope>,
        /// The powers of the quantities of `run.exponents`, across the cases of a sweep.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub exponents: Vec<Exponent>,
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
        /// The number of threads that did the work.
        pub threads: usize,
        /// The instruction set that the kernel used, or `scalar`.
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
        /// The number of parts that the run has.
        pub count: u64,
        /// Its tallies, in the format of saved state, as base64. Empty until it is complete.
        pub state: String,
    }
}

impl Report {
    /// A report with no cases, as of a run that was stopped before they were solved.
    pub fn empty(experiment: Value) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, experiment, ..Self::default() }
    }

    /// The report as JSON.
    pub fn to_json(&self) -> String {
        to_json(self)
    }

    /// The number of trajectories that the experiment asks for.
    pub fn trajectories(&self) -> u64 {
        self.experiment["run"]["trajectories"].as_u64().unwrap_or(0)
    }

    /// The δ of the quantiles that the experiment asks for.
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

    /// The ways in which its estimates were made, each once.
    pub fn methods(&self) -> Vec<Method> {
        let horizons = self.cases.iter().flat_map(|case| &case.horizons);
        IndexSet::<Method>::from_iter(horizons.map(|horizon| horizon.method)).into_iter().collect()
    }

    /// Whether some horizon's estimates were made in this way.
    pub fn has(&self, method: Method) -> bool {
        self.cases.iter().flat_map(|case| &case.horizons).any(|horizon| horizon.method == method)
    }

    /// Whether it is of a run, however short, and not of `inspect`.
    pub fn was_run(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.horizons).any(|horizon| horizon.reached.is_some())
    }

    /// Every bound and claim in every case, at every horizon and δ.
    pub fn comparisons(&self) -> impl Iterator<Item = Comparison<'_>> {
        self.cases.iter().flat_map(Case::comparisons)
    }

    /// Whether any bound or claim was violated.
    pub fn is_violated(&self) -> bool {
        self.comparisons().any(|comparison| comparison.is(Verdict::Violated))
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
