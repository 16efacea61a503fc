//! What a report holds for one model, algorithm and sampling.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::{
    Assumption, Bound, Claim, Curves, Distribution, Horizon, Iterate, Kind, LeapCheck, Measure,
    Method, Problem, Reach, Reading, Real, Series, Slope, Stability, Verdict, Watch, json_types,
};

json_types! {
    /// One model, algorithm and sampling.
    #[derive(Default)]
    pub struct Case {
        /// The swept keys and their values here.
        pub settings: Map<String, Value>,
        /// The value of each quantity of `run.exponents`.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub against: IndexMap<String, f64>,
        /// The name of the update rule.
        pub algorithm: String,
        /// The text of that rule, if it was typed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rule: Option<Rule>,
        /// The lines that run after each step, if there are any.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub watch: Option<Watch>,
        /// The measures that were typed.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub measures: IndexMap<String, Measure>,
        /// The step sizes of x.
        pub step: StepSizes,
        /// Where a formula names T, the steps of each horizon's own run. `step` and `problem` are then
        /// those of the last.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub steps: Vec<StepSizes>,
        /// y's step sizes, if it has its own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dual_step: Option<StepSizes>,
        /// How the iterates are averaged, unless it is with the steps as weights.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub average: Option<Average>,
        /// A hash of the model's contents.
        pub model_sha256: String,
        /// What is known exactly of the model and its solution.
        pub problem: Problem,
        /// Whether the mean square stays bounded, if the rule is affine and every step is the same.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stability: Option<Stability>,
        /// The paper's seven assumptions, on this problem.
        pub assumptions: Vec<Assumption>,
        /// Each bound that applies, and where it begins to say something.
        pub bounds: IndexMap<String, Reach>,
        /// The user's own bounds.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub claims: IndexMap<String, Claim>,
        /// Each bound or measure that is missing or null, and why.
        pub left_out: IndexMap<String, String>,
        /// The leaps' check of themselves, or one for each leapt horizon that has a run of its own.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub leap_checks: Vec<LeapCheck>,
        /// The results at each T. The module `json` writes them.
        #[serde(skip)]
        pub horizons: Vec<Horizon>,
        /// For each series, the mean height of a trajectory's learning curve. `json` writes these too.
        #[serde(skip)]
        pub areas: Vec<Distribution>,
        /// Measured slopes, beside the bounds' own.
        pub slopes: Vec<Slope>,
    }

    /// A rule that a user has typed, with even spacing and no comments.
    pub struct Rule {
        /// The built-in rule whose A, b and x* it has.
        pub solves: String,
        /// Each name that it remembers besides x and y, with its first value.
        pub start: Vec<Line>,
        /// The lines that each step runs.
        pub update: Vec<Line>,
    }

    /// A formula, or a line of a rule.
    pub struct Line {
        /// As it is typed.
        pub text: String,
        /// As mathematics, without the dollars.
        pub latex: String,
    }

    /// The size of each step.
    #[serde(untagged, expecting = "expected a step's scale, power and offset, or its formula")]
    pub enum StepSizes {
        /// A power of t, however it was typed.
        Power(StepSize),
        /// Any other formula of t.
        Formula(Line),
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
        /// Every iterate has the same weight.
        Uniform,
        /// Only this share of the iterates, the last ones, has weight.
        Tail(f64),
    }
}

/// One bound or claim, beside the one estimate that it is about.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    /// The name of the bound or the claim.
    pub name: &'a str,
    /// The case in which the two are compared.
    pub case: &'a Case,
    /// The horizon at which they are compared.
    pub horizon: &'a Horizon,
    /// The measure and the iterate that the estimate is of.
    pub series: &'a Series,
    /// The quantile or the mean of that.
    pub reading: &'a Reading,
    /// What was claimed, and the verdict.
    pub bound: &'a Bound,
}

impl Default for StepSizes {
    fn default() -> Self {
        Self::Power(StepSize::default())
    }
}

impl StepSizes {
    /// The power of t that it is, if it is one.
    pub fn power_law(&self) -> Option<StepSize> {
        if let Self::Power(step) = self { Some(*step) } else { None }
    }
}

impl Case {
    /// Its name under `[cases]`, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.settings.get(crate::CASE_KEY)?.as_str()
    }

    /// The series that a summary leads with if there is no claim: the first typed measure that is a number,
    /// or else the chief one.
    pub fn headline(&self) -> Option<Series> {
        let iterate = if self.average.is_some() { Iterate::Average } else { Iterate::Last };
        let mut typed = self.measures.keys().map(|name| Series::new(name, iterate));
        let first = self.horizons.first()?;
        typed.find(|series| first.distribution(series).is_some()).or(self.chief())
    }

    /// The series that stands for its result: that of its first measure. Where both iterates have
    /// that measure it is of the last, unless the experiment chose how to average. With no trajectories
    /// it is the square, whose mean is known.
    pub fn chief(&self) -> Option<Series> {
        let horizon = self.horizons.first()?;
        let first = &horizon.distributions.first()?.series;
        if !first.is_of_values() {
            return Some(first.clone());
        }
        let of_last = Series { iterate: Iterate::Last, ..first.clone() };
        let prefers_last = !first.is_gap() && self.average.is_none();
        let has_last = horizon.distribution(&of_last).is_some();
        let chief = if prefers_last && has_last { of_last } else { first.clone() };
        Some(if horizon.method == Method::Exact { chief.to_power(2.0) } else { chief })
    }

    /// What the values of a measure are.
    pub fn kind_of(&self, measure: &str) -> Kind {
        self.measures.get(measure).map_or(Kind::of_built_in(measure), |typed| typed.kind)
    }

    /// The distribution of the mean height of a series' learning curve.
    pub fn area(&self, series: &Series) -> Option<&Distribution> {
        self.areas.iter().find(|area| area.series == *series)
    }

    /// Every bound and claim at every horizon and δ.
    pub fn comparisons(&self) -> Box<dyn Iterator<Item = Comparison<'_>> + '_> {
        // In a box, these four loops are compiled once and not in each caller.
        Box::new(self.horizons.iter().flat_map(move |horizon| {
            horizon.distributions.iter().flat_map(
                move |Distribution { series, readings, .. }| {
                    readings.iter().flat_map(move |reading| {
                        reading.bounds.iter().map(move |(name, bound)| Comparison {
                            name,
                            case: self,
                            horizon,
                            series,
                            reading,
                            bound,
                        })
                    })
                },
            )
        }))
    }

    /// The names of its built-in bounds, and then those of its claims.
    pub fn bound_names(&self) -> impl Iterator<Item = &str> {
        self.bounds.keys().chain(self.claims.keys()).map(String::as_str)
    }

    /// What the bound or claim of this name is about.
    pub fn series_of(&self, name: &str) -> Series {
        self.claims.get(name).map_or(Series::gap(), |claim| claim.series(name))
    }

    /// What the figures draw of the bound or claim of this name.
    pub fn curves(&self, name: &str) -> Option<&Curves> {
        match self.claims.get(name) {
            Some(claim) => claim.curves.as_ref(),
            None => self.bounds.get(name)?.curves.as_ref(),
        }
    }

    /// The value of a series that no point of the domain exceeds, where a bound is set beside it.
    pub fn trivial_bound(&self, series: &Series) -> Option<f64> {
        let built_in = match &*series.measure {
            _ if !series.is_of_values() => None,
            "gap" => Some(self.problem.trivial_bound),
            "rmsve" => self.problem.theorem2.map(|constants| constants.trivial_bound),
            _ => None,
        };
        let of_claims = || {
            let readings = &self.horizons.last()?.distribution(series)?.readings;
            let mut bounds = readings.iter().flat_map(|reading| reading.bounds.values());
            bounds.find_map(|bound| bound.trivial_bound)
        };
        built_in.and_then(Real::get).map(|bound| bound.powf(series.power)).or_else(of_claims)
    }
}

impl<'a> Comparison<'a> {
    /// The claim, unless this is a built-in bound.
    pub fn claim(&self) -> Option<&'a Claim> {
        self.case.claims.get(self.name)
    }

    /// Whether it has this verdict.
    pub fn is(&self, verdict: Verdict) -> bool {
        self.bound.verdict == Some(verdict)
    }

    /// Measured over claimed. Where the measured value is withheld, the least that it can be is used.
    pub fn quotient(&self) -> f64 {
        let Reading { value, interval: [least, _], .. } = *self.reading;
        let measured = if value.is_nan() { least } else { value };
        let rounding = self.claim().map_or(0.0, |claim| claim.floor.powf(claim.power));
        quotient(measured, self.bound.number(), rounding)
    }
}

/// Measured over claimed. It is 0 where what was measured is only `rounding`, or nothing is claimed.
pub fn quotient(measured: f64, claimed: f64, rounding: f64) -> f64 {
    if measured <= rounding || claimed.is_infinite() { 0.0 } else { measured / claimed.abs() }
}
