//! `[define]` and `[claims]`.

use std::sync::Arc;

use bounds::{BUILT_IN, Definitions, Statement};
use indexmap::IndexMap;
use mdp::{Error, Result, require};
use report::{Iterate, Statistic};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::values::{Number, as_formulas};
use crate::measures::{Measure, check_name};

const CLAIMS: usize = 64;
const DEFINITIONS: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table, [claims.NAME]")]
pub(crate) struct ClaimSettings {
    /// What it is about: gap, rmspbe, rmsve, distance, value_distance, residual, sup_error, error, or a name under [measures].
    measure: String,
    /// The iterate that the measure is taken of. The default is the average.
    iterate: Option<Iterate>,
    /// The power of the measure. The default is 1.
    power: Option<f64>,
    /// The default is quantile if a formula names delta or the claim is anytime, and else mean.
    statistic: Option<Statistic>,
    /// Whether it is claimed for every step up to T at once. T in its formulas then stands for the step.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    anytime: bool,
    /// The formula that it is at most.
    bound: Number,
    /// The condition under which that is claimed. The default is always.
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<String>,
    /// Whether it is claimed only up to a constant factor.
    #[serde(default)]
    up_to_constant: bool,
}

/// The formulas that every case shares.
pub(crate) struct Claims {
    /// `[define]`, as it was typed.
    pub define: IndexMap<String, Number>,
    /// `[claims]`, with the defaults filled in.
    pub settings: IndexMap<String, ClaimSettings>,
    /// `[define]`, with its formulas parsed.
    pub definitions: Arc<Definitions>,
    /// The claims, with their formulas parsed.
    pub statements: Vec<Arc<Statement>>,
}

impl Claims {
    /// Checks all that needs no model.
    pub fn new(Settings { define, claims, measures, .. }: &Settings) -> Result<Self> {
        let typed = Vec::from_iter(measures.keys().map(String::as_str));
        require!(
            define.len() <= DEFINITIONS,
            "define: it is over the limit of {DEFINITIONS} names"
        );
        require!(claims.len() <= CLAIMS, "claims: it is over the limit of {CLAIMS} claims");
        let definitions = Definitions::new(&as_formulas(define)).map_err(Error)?;
        let mut settings = IndexMap::new();
        let mut statements = Vec::new();
        for (name, claim) in claims {
            let statement = claim.statement(name, &definitions, &typed)?;
            let report::Claim { iterate, power, statistic, .. } = statement.description;
            let complete = ClaimSettings {
                iterate: Some(iterate),
                power: Some(power),
                statistic: Some(statistic),
                ..claim.clone()
            };
            settings.insert(name.clone(), complete);
            statements.push(statement.into());
        }
        Ok(Self { define: define.clone(), settings, definitions: definitions.into(), statements })
    }
}

/// A report lists what it left out by name, claims and measures among the rest, so the names must differ.
pub(super) fn is_part_of_report(name: &str) -> bool {
    let others = ["theorem2", "matrices", "area_under_curve", "on_policy", "off_policy"];
    Measure::named(name).is_some()
        || others.contains(&name)
        || BUILT_IN.iter().any(|bound| bound.0 == name)
}

impl ClaimSettings {
    /// `typed` has the names under `[measures]`.
    fn statement(
        &self,
        name: &str,
        definitions: &Definitions,
        typed: &[&str],
    ) -> Result<Statement> {
        let names_another_measure = typed.contains(&name) && name != self.measure;
        require!(
            !name.is_empty() && !is_part_of_report(name) && !names_another_measure,
            "claims: `{name}` already names a part of the report; call the claim something else"
        );
        let parse = |key: &str, text: &str| {
            definitions.parse(text).map_err(|why| Error(format!("claims.{name}.{key}: {why}")))
        };
        let bound = parse("bound", &self.bound.to_string())?;
        let when = self.when.as_ref().map(|when| parse("when", when)).transpose()?;
        let has_delta =
            [&bound].into_iter().chain(&when).any(|formula| definitions.reaches(formula, "delta"));
        let statistic =
            self.statistic(has_delta).map_err(|why| why.within(format!("claims.{name}")))?;
        let power = self.power.unwrap_or(1.0);
        require!(
            (0.01..=100.0).contains(&power),
            "claims.{name}.power: it is {power:?}; it must be from 0.01 to 100"
        );
        check_name(&self.measure, typed)
            .map_err(|why| why.within(format!("claims.{name}.measure")))?;
        let description = report::Claim {
            measure: self.measure.clone(),
            iterate: self.iterate.unwrap_or(Iterate::Average),
            power,
            statistic,
            anytime: self.anytime,
            bound: bound.to_string(),
            latex: bound.latex(),
            when: when.as_ref().map(ToString::to_string),
            up_to_constant: self.up_to_constant,
            floor: 0.0,
            quantities: IndexMap::new(),
            curves: None,
            fits: Vec::new(),
        };
        Ok(Statement { name: name.into(), description, bound, when })
    }

    /// What it bounds, given whether a formula of it names δ.
    fn statistic(&self, has_delta: bool) -> Result<Statistic> {
        let usual = if has_delta || self.anytime { Statistic::Quantile } else { Statistic::Mean };
        let statistic = self.statistic.unwrap_or(usual);
        require!(
            !has_delta || statistic == Statistic::Quantile,
            "it names delta, which only a claim on quantiles has; set statistic = \"quantile\""
        );
        require!(
            !self.anytime || statistic == Statistic::Quantile,
            "an anytime claim says what holds with probability 1 - delta, so its statistic is \"quantile\"; for the mean of the largest value along the path, use a watch"
        );
        require!(
            !self.anytime || !self.up_to_constant,
            "an anytime claim counts the paths that cross its bound, so it cannot be up to a constant; give the constant, and sweep it"
        );
        Ok(statistic)
    }
}
