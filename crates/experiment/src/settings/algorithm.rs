//! `[algorithm]`, as it was typed.

use std::fmt;

use mdp::Goal;
use serde::{Deserialize, Serialize};
use solver::Rule;

use super::values::{Average, Number, OrFormula, Start};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table, [algorithm]")]
pub(crate) struct AlgorithmSettings {
    /// A built-in rule, or one under [rules]. The default is gtd2, or gda for a saddle problem, or lsa for a model with A and no M.
    pub name: Option<String>,
    /// The step at t: a number, a formula of t, or a table for scale / (t + offset)^power.
    #[serde(default)]
    pub step: OrFormula<StepSettings>,
    /// y's own step. A key that its table lacks is as in `step`, and it is tuned if that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dual_step: Option<OrFormula<DualStepSettings>>,
    /// The weights of the averaged iterate. The default is "weighted", by x's step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average: Option<Average>,
    /// The radius of x's ball, or "inf" for no projection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_x: Option<Number>,
    /// The radius of y's ball.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_y: Option<Number>,
    /// The first x. "saddle" starts both x and y at the solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x0: Option<Start>,
    /// The first y. The default is zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y0: Option<Start>,
    /// y's step over x's. The bounds need the default, 1.
    pub dual_ratio: Option<f64>,
    /// The weight of tdrc's regulariser. The default is 1.
    pub beta: Option<f64>,
    /// The decay of the eligibility trace, from 0 to 1. The default is 0, which is no trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lambda: Option<f64>,
    /// What abtd takes in lambda's place, from 0 to 1. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zeta: Option<f64>,
    /// The decay of etd's emphasis, from 0 to 1. The default is gamma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decay: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum AlgorithmName {
    Gtd,
    Gtd2,
    Gda,
    Td,
    Tdc,
    Tdrc,
    Htd,
    #[serde(rename = "gtd2-mp")]
    Gtd2Mp,
    Etd,
    Tb,
    Vtrace,
    Abtd,
    Lsa,
    Q,
    #[serde(rename = "average-td")]
    AverageTd,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct StepSettings {
    /// The default is 0.3, or unless it is tuned a benchmark's usual step.
    pub scale: Option<Number>,
    /// 0 is a constant step. The default is 0.5. A benchmark's usual step is constant, so a scale there needs its power.
    pub power: Option<f64>,
    /// The default is 0.
    pub offset: Option<Number>,
    /// Whether each horizon T has a run of its own, with the constant step scale / sqrt(T).
    #[serde(default)]
    pub tuned: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct DualStepSettings {
    pub scale: Option<Number>,
    pub power: Option<f64>,
    pub offset: Option<Number>,
}

impl fmt::Display for AlgorithmName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl AlgorithmName {
    #[rustfmt::skip]
    pub const ALL: [Self; 15] = [
        Self::Gtd, Self::Gtd2, Self::Gtd2Mp, Self::Td, Self::Tdc, Self::Tdrc, Self::Htd, Self::Etd, Self::Tb,
        Self::Vtrace, Self::Abtd, Self::Q, Self::AverageTd, Self::Gda, Self::Lsa,
    ];

    /// The built-in rule of this name, if there is one.
    pub fn of(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.to_string() == name)
    }

    /// Whether it is descent and ascent on a saddle problem, which is what has a gap.
    pub fn solves_saddle(self) -> bool {
        matches!(self, Self::Gtd | Self::Gtd2 | Self::Gtd2Mp | Self::Gda)
    }

    /// The TD rule that it is with no trace, no emphasis and no trial step, if it is one.
    pub fn rule(self, beta: f64) -> Option<Rule> {
        match self {
            Self::Gtd => Some(Rule::Gtd),
            Self::Gtd2 | Self::Gtd2Mp => Some(Rule::Gtd2),
            Self::Td | Self::Etd | Self::Tb | Self::Vtrace | Self::Abtd => Some(Rule::Td),
            Self::Tdc => Some(Rule::Tdc),
            Self::Tdrc => Some(Rule::Tdrc { beta }),
            Self::Htd => Some(Rule::Htd),
            Self::Q | Self::AverageTd | Self::Gda | Self::Lsa => None,
        }
    }

    pub fn is_for_mdps(self) -> bool {
        !matches!(self, Self::Gda | Self::Lsa)
    }

    /// Whether `algorithm.lambda` gives it a trace.
    pub fn can_have_trace(self) -> bool {
        self.is_for_mdps() && self != Self::Q
    }

    /// What it learns from an MDP.
    pub fn goal(self) -> Goal {
        match self {
            Self::Q => Goal::OptimalValue,
            Self::AverageTd => Goal::DifferentialValue,
            _ => Goal::Value,
        }
    }
}

impl AlgorithmSettings {
    /// All that decides the tables of a rule that is interpreted, and the A and b of its trace. A built-in
    /// rule that surely has no trace needs none.
    pub fn table_keys(&self) -> Option<String> {
        let Self { name, lambda, zeta, decay, .. } = self;
        let built_in = name.as_deref().map_or(Some(AlgorithmName::Gtd2), AlgorithmName::of);
        let is_plain = !matches!(built_in, None | Some(AlgorithmName::Etd | AlgorithmName::Gtd2Mp));
        (lambda.or(*zeta).is_some() || !is_plain)
            .then(|| format!("{name:?} {lambda:?} {zeta:?} {decay:?}"))
    }
}
