//! `[algorithm]`. Each method checks some keys, and fills in their defaults where it stands.

use linalg::norm;
use mdp::builtin::Builtin;
use mdp::{Cut, Mdp, Model, Result, Trace, limits, refuse, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use solver::{Objective, Rule, Schedule, Stepping};

use super::values::{Average, Number, Start, positive};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, [algorithm]")]
pub(crate) struct AlgorithmSettings {
    /// The default is gtd2, or gda for a saddle problem, or lsa for a model with A and no M.
    pub name: Option<AlgorithmName>,
    /// The step at t is scale / (t + offset)^power.
    #[serde(default)]
    step: StepSettings,
    /// y's own schedule. A key that it lacks is as in `step`, and it is tuned if that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dual_step: Option<DualStepSettings>,
    /// The weights of the averaged iterate. The default is "weighted", by x's step.
    #[serde(skip_serializing_if = "Option::is_none")]
    average: Option<Average>,
    /// The radius of x's ball, or "inf" for no projection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_x: Option<Number>,
    /// The radius of y's ball.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_y: Option<Number>,
    /// The first x. "saddle" starts both x and y at the solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x0: Option<Start>,
    /// The first y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y0: Option<Start>,
    /// y's step over x's. The bounds need the default, 1.
    dual_ratio: Option<f64>,
    /// The weight of tdrc's regulariser. The default is 1.
    beta: Option<f64>,
    /// The decay of the eligibility trace, from 0 to 1. The default is 0, which is no trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    lambda: Option<f64>,
    /// What abtd takes in lambda's place, from 0 to 1. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    zeta: Option<f64>,
    /// The decay of etd's emphasis, from 0 to 1. The default is gamma.
    #[serde(skip_serializing_if = "Option::is_none")]
    decay: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { scale = 0.1, power = 0 }")]
struct StepSettings {
    /// The default is 0.3, or unless it is tuned a benchmark's usual step.
    scale: Option<Number>,
    /// 0 is a constant step. The default is 0.5. A benchmark's usual step is constant, so a scale there needs its power.
    power: Option<f64>,
    /// The default is 0.
    offset: Option<Number>,
    /// Whether each horizon T has a run of its own, with the constant step scale / sqrt(T).
    #[serde(default)]
    tuned: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { scale = 0.5, power = 0.6 }")]
pub(crate) struct DualStepSettings {
    scale: Option<Number>,
    power: Option<f64>,
    offset: Option<Number>,
}

/// A key that only some rules read.
pub(crate) struct OptionalKey {
    pub name: &'static str,
    /// Whether it has another value than its default.
    pub is_changed: bool,
    /// Whether this rule reads it.
    pub is_read: bool,
}

/// Works out the number under a key of the table.
pub(crate) type Evaluate<'a> = &'a dyn Fn(&str, &Number) -> Result<f64>;

/// The schedule under a key, if it is a sound one.
fn checked(key: &str, schedule: Schedule, tuned: bool) -> Result<Schedule> {
    let Schedule { scale, power, offset } = schedule;
    positive(&format!("algorithm.{key}.scale"), scale)?;
    require!(
        (0.0..=8.0).contains(&power),
        "algorithm.{key}.power: it is {power:?}; it must be from 0 to 8, since a step may not increase"
    );
    require!(
        offset > -1.0 && offset <= 1e18,
        "algorithm.{key}.offset: it is {offset:?}; it must be above -1, and at most 1e18"
    );
    require!(
        !tuned || (power, offset) == (0.0, 0.0),
        "algorithm.{key}: it has power {power} and offset {offset}, but a tuned step is constant; both must be 0"
    );
    positive(&format!("algorithm.{key}: the first step"), schedule.alpha(1))?;
    Ok(schedule)
}

impl AlgorithmName {
    /// Whether it is descent and ascent on a saddle problem, which is what has a gap.
    pub fn solves_saddle(self) -> bool {
        matches!(self, Self::Gtd | Self::Gtd2 | Self::Gtd2Mp | Self::Gda)
    }

    pub fn as_string(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// The TD rule that it is with no trace, no emphasis and no trial step, if it is one.
    fn rule(self, beta: f64) -> Option<Rule> {
        match self {
            Self::Gtd => Some(Rule::Gtd),
            Self::Gtd2 | Self::Gtd2Mp => Some(Rule::Gtd2),
            Self::Td | Self::Etd | Self::Tb | Self::Vtrace | Self::Abtd => Some(Rule::Td),
            Self::Tdc => Some(Rule::Tdc),
            Self::Tdrc => Some(Rule::Tdrc { beta }),
            Self::Htd => Some(Rule::Htd),
            Self::Gda | Self::Lsa => None,
        }
    }

    fn is_for_mdps(self) -> bool {
        self.rule(0.0).is_some()
    }

    pub fn moves_y(self) -> bool {
        self != Self::Lsa && self.rule(0.0) != Some(Rule::Td)
    }
}

impl AlgorithmSettings {
    /// The name, which must suit the model, or with none a problem of the user's own.
    pub fn name(&mut self, model: Option<&Model>) -> Result<AlgorithmName> {
        let (usual, kind, choices) = match model {
            Some(Model::Mdp(_)) => (
                AlgorithmName::Gtd2,
                "an MDP",
                "gtd, gtd2, gtd2-mp, td, tdc, tdrc, htd, etd, tb, vtrace or abtd",
            ),
            Some(Model::Saddle(model)) if !model.has_y => {
                (AlgorithmName::Lsa, "a linear equation (a saddle problem needs `M`)", "lsa")
            }
            _ => (AlgorithmName::Gda, "a saddle problem", "gda"),
        };
        let name = *self.name.get_or_insert(usual);
        let advice =
            if name == AlgorithmName::Lsa { ", since lsa needs `A`, `b` and no `M`" } else { "" };
        require!(
            name == usual || name.is_for_mdps() && usual.is_for_mdps(),
            "algorithm.name: it is {}, but the model is {kind}; it must be {choices}{advice}",
            name.as_string()
        );
        Ok(name)
    }

    /// Checks `lambda`, `zeta` and `decay`. Where the name is swept, they may be for other rules.
    pub fn check_trace(&mut self, name: AlgorithmName, name_is_swept: bool) -> Result<()> {
        // The default is left unsaid, so that it has the fingerprint of a run with no such key.
        self.lambda.take_if(|lambda| *lambda == 0.0);
        let is_abtd = name == AlgorithmName::Abtd;
        let no_lambda = if is_abtd { "takes zeta in its place" } else { "has no trace" };
        let keys = [
            ("lambda", self.lambda, name.is_for_mdps() && !is_abtd, no_lambda),
            ("zeta", self.zeta, is_abtd, "has none; only abtd has"),
            ("decay", self.decay, name == AlgorithmName::Etd, "has no emphasis; only etd has"),
        ];
        for (key, value, is_read, why) in keys {
            let Some(value) = value else { continue };
            require!(
                (0.0..=1.0).contains(&value),
                "algorithm.{key}: it is {value:?}; it must be from 0 to 1"
            );
            require!(is_read || name_is_swept, "algorithm.{key}: {} {why}", name.as_string());
        }
        Ok(())
    }

    /// What the rule keeps of its past samples, if anything. In a sweep of names, abtd's ζ is the
    /// others' λ unless it is given.
    pub fn trace(&self, mdp: &Mdp) -> Option<Trace> {
        let mut trace = Trace { lambda: self.lambda.unwrap_or(0.0), ..Trace::default() };
        match self.name? {
            AlgorithmName::Etd => trace.decay = self.decay.unwrap_or(mdp.gamma),
            AlgorithmName::Tb => trace.cut = Cut::TreeBackup,
            AlgorithmName::Vtrace => trace.cut = Cut::Vtrace,
            AlgorithmName::Abtd => {
                trace.lambda = self.zeta.unwrap_or(trace.lambda);
                trace.cut = Cut::abtd(trace.lambda, &mdp.steps);
            }
            _ => {}
        }
        (trace.lambda > 0.0 || trace.decay > 0.0).then_some(trace)
    }

    /// All that decides the trace and the A and b that go with it, unless there is surely none.
    pub fn trace_keys(&self) -> Option<String> {
        let Self { name, lambda, zeta, decay, .. } = self;
        let has_one = lambda.or(*zeta).is_some() || *name == Some(AlgorithmName::Etd);
        has_one.then(|| format!("{name:?} {lambda:?} {zeta:?} {decay:?}"))
    }

    /// The TD rule, if the algorithm is one.
    pub fn rule(&mut self, name: AlgorithmName) -> Result<Option<Rule>> {
        let beta = *self.beta.get_or_insert(1.0);
        require!(
            (0.0..=limits::MAGNITUDE).contains(&beta),
            "algorithm.beta: it is {beta:?}; it must be from 0 to 1e30"
        );
        Ok(name.rule(beta))
    }

    /// The keys that only some rules read.
    pub fn optional_keys(&self) -> [OptionalKey; 6] {
        let is_changed = |value: Option<f64>| value.is_some_and(|value| value != 1.0);
        let is = |name| self.name == Some(name);
        let moves_y = self.name.is_some_and(AlgorithmName::moves_y);
        let reads_lambda = self.name.is_some_and(AlgorithmName::is_for_mdps)
            && !(is(AlgorithmName::Abtd) && self.zeta.is_some());
        [
            ("beta", is_changed(self.beta), is(AlgorithmName::Tdrc)),
            ("dual_ratio", is_changed(self.dual_ratio), moves_y),
            ("dual_step", self.dual_step.is_some(), moves_y),
            ("lambda", self.lambda.is_some(), reads_lambda),
            ("zeta", self.zeta.is_some(), is(AlgorithmName::Abtd)),
            ("decay", self.decay.is_some(), is(AlgorithmName::Etd)),
        ]
        .map(|(name, is_changed, is_read)| OptionalKey { name, is_changed, is_read })
    }

    pub fn dual_ratio(&mut self) -> Result<f64> {
        positive("algorithm.dual_ratio", *self.dual_ratio.get_or_insert(1.0))
    }

    /// The keys that may be formulas.
    pub fn numbers(&self) -> impl Iterator<Item = (&'static str, &Number)> {
        let dual = self.dual_step.iter().flat_map(|dual| {
            [("dual_step.scale", &dual.scale), ("dual_step.offset", &dual.offset)]
        });
        let own = [
            ("step.scale", &self.step.scale),
            ("step.offset", &self.step.offset),
            ("radius_x", &self.radius_x),
            ("radius_y", &self.radius_y),
        ];
        own.into_iter().chain(dual).filter_map(|(key, number)| Some((key, number.as_ref()?)))
    }

    /// Whether each horizon has a constant step of its own.
    pub fn is_tuned(&self) -> bool {
        self.step.tuned
    }

    /// Whether the step has a scale, but leaves its power to the model.
    pub fn lacks_power(&self) -> bool {
        self.step.scale.is_some() && self.step.power.is_none() && !self.step.tuned
    }

    /// x's steps.
    pub fn primal_steps(&mut self, builtin: Option<&Builtin>, value: Evaluate) -> Result<Stepping> {
        let step = &mut self.step;
        let usual = builtin.and_then(|builtin| builtin.usual_step).filter(|_| !step.tuned);
        let schedule = Schedule {
            scale: value("step.scale", step.scale.get_or_insert(usual.unwrap_or(0.3).into()))?,
            power: *step.power.get_or_insert(if step.tuned || usual.is_some() { 0.0 } else { 0.5 }),
            offset: value("step.offset", step.offset.get_or_insert(0.0.into()))?,
        };
        Ok(Stepping::new(checked("step", schedule, step.tuned)?, step.tuned))
    }

    /// Those, with y's steps and the average.
    pub fn stepping(
        &mut self,
        Stepping { schedule, tuned, .. }: Stepping,
        value: Evaluate,
    ) -> Result<Stepping> {
        let dual = self.dual_step.as_mut().map(|dual| {
            let own = |key, own: &mut Option<Number>, primal: &Option<Number>| {
                *own = own.take().or(primal.clone());
                value(key, own.as_ref().expect("x's steps are filled in"))
            };
            let dual = Schedule {
                scale: own("dual_step.scale", &mut dual.scale, &self.step.scale)?,
                power: *dual.power.get_or_insert(schedule.power),
                offset: own("dual_step.offset", &mut dual.offset, &self.step.offset)?,
            };
            checked("dual_step", dual, tuned)
        });
        let dual = dual.transpose()?;
        require!(
            dual.is_none() || self.dual_ratio()? == 1.0,
            "algorithm: dual_step and dual_ratio both set y's step; remove one"
        );
        // The default is left unsaid, so that it has the fingerprint of a run with no such key.
        self.average.take_if(|average| average.0 == solver::Average::Weighted);
        let average = self.average.map_or(solver::Average::Weighted, |average| average.0);
        Ok(Stepping { schedule, dual, tuned, average })
    }

    /// z[1].
    pub fn start(&mut self, objective: &Objective, builtin: Option<&Builtin>) -> Result<Vec<f64>> {
        let (x_star, y_star) = objective.solution.split_at(objective.primal());
        let usual = builtin.and_then(|builtin| builtin.x0).filter(|x0| x0.len() == x_star.len());
        let zeros = |like: &[f64]| Start::Point(vec![0.0; like.len()]);
        let x0 = self
            .x0
            .get_or_insert_with(|| usual.map_or(zeros(x_star), |x0| Start::Point(x0.into())));
        let y0 = self.y0.get_or_insert_with(|| {
            if let Start::Point(_) = x0 { zeros(y_star) } else { x0.clone() }
        });
        let half = |key: &str, start: &Start, solution: &[f64]| -> Result<Vec<f64>> {
            let Start::Point(point) = start else { return Ok(solution.into()) };
            require!(
                point.len() == solution.len(),
                "algorithm.{key}: it has {} entries; the model needs {}",
                point.len(),
                solution.len()
            );
            require!(
                norm(point) <= limits::MAGNITUDE,
                "algorithm.{key}: its length is {:e}; it must be at most 1e30",
                norm(point)
            );
            Ok(point.clone())
        };
        Ok([half("x0", x0, x_star)?, half("y0", y0, y_star)?].concat())
    }

    /// The radius of x's ball, half 0, or of y's.
    pub fn radius(
        &mut self,
        half: usize,
        objective: &Objective,
        start: &[f64],
        value: Evaluate,
    ) -> Result<f64> {
        if half == 1 && !objective.has_y() {
            require!(self.radius_y.is_none(), "algorithm.radius_y: lsa has no y");
            return Ok(0.0);
        }
        let (x0, y0) = start.split_at(objective.primal());
        let reach = [1.0, norm(&objective.solution[..x0.len()]), norm(x0), norm(y0)]
            .into_iter()
            .fold(0.0, f64::max);
        // The slack keeps rounding in x* from choosing a different power of two on another CPU.
        let default = if self.name.is_some_and(AlgorithmName::solves_saddle) {
            ((2.0 * reach).log2() - 1e-9).ceil().exp2()
        } else {
            f64::INFINITY
        };
        let (half, radius, start) =
            if half == 0 { ("x", &mut self.radius_x, x0) } else { ("y", &mut self.radius_y, y0) };
        let radius = value(&format!("radius_{half}"), radius.get_or_insert(default.into()))?;
        if radius != f64::INFINITY {
            positive(&format!("algorithm.radius_{half}"), radius)?;
        }
        if norm(start) > radius * (1.0 + 1e-12) {
            refuse!(
                "algorithm.{half}0: its length is {}, outside the ball of radius {radius}; start inside it, or raise radius_{half}",
                norm(start) as f32
            );
        }
        Ok(radius)
    }
}
