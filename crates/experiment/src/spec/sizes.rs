//! The steps and the radii as numbers. Each may be a formula of the others, and of T.

use std::sync::Arc;

use bounds::{Definitions, Formula, FormulaContext, Place, Quantities};
use linalg::norm;
use mdp::{Error, Result, require};
use solver::{Schedule, Stepping};

use super::CaseSpec;
use super::algorithm::{AlgorithmSpec, ScheduleSpec};
use crate::settings::{Number, positive};

/// A part of the algorithm that a formula can give.
#[derive(Clone, Copy, PartialEq)]
enum Size {
    Step,
    DualStep,
    RadiusX,
    RadiusY,
}

impl Size {
    const ALL: [Self; 4] = [Self::Step, Self::DualStep, Self::RadiusX, Self::RadiusY];

    /// The words of the vocabulary that need it.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Step => &["alpha", "step_sum", "step_square_sum"],
            Self::DualStep => &["dual_alpha"],
            Self::RadiusX => &["radius_x", "D", "L1"],
            Self::RadiusY => &["radius_y", "D", "L1"],
        }
    }
}

/// The steps and the radii that are formulas, parsed.
pub(crate) struct SizeFormulas {
    definitions: Arc<Definitions>,
    /// Each with what it is a part of, and its key in `[algorithm]`.
    formulas: Vec<(Size, &'static str, Formula)>,
    is_tuned: bool,
}

impl SizeFormulas {
    pub(super) fn new(algorithm: &AlgorithmSpec, definitions: &Arc<Definitions>) -> Result<Self> {
        let step = &algorithm.step.schedule;
        let dual = algorithm.dual_step.as_ref();
        let domain = algorithm.domain.as_ref();
        let numbers = [
            (Size::Step, "step.scale", Some(&step.scale)),
            (Size::Step, "step.offset", Some(&step.offset)),
            (Size::RadiusX, "radius_x", domain.map(|domain| &domain.radius_x)),
            (Size::RadiusY, "radius_y", domain.and_then(|domain| domain.radius_y.as_ref())),
            (Size::DualStep, "dual_step.scale", dual.map(|dual| &dual.scale)),
            (Size::DualStep, "dual_step.offset", dual.map(|dual| &dual.offset)),
        ];
        let mut formulas = Vec::new();
        for (size, key, number) in numbers {
            let Some(Number::Formula(text)) = number else { continue };
            let formula = definitions.parse(text).map_err(|why| in_key(key, why))?;
            formulas.push((size, key, formula));
        }
        Ok(Self { definitions: definitions.clone(), formulas, is_tuned: algorithm.step.tuned })
    }

    /// Whether any of them uses a name, directly or through definitions.
    pub fn reach(&self, name: &str) -> bool {
        self.formulas.iter().any(|(_, _, formula)| self.definitions.reaches(formula, name))
    }

    /// Whether any of them changes with T.
    pub fn depend_on_horizon(&self) -> bool {
        let depends = |formula| self.definitions.depends_on_horizon(formula, self.is_tuned);
        self.formulas.iter().any(|(_, _, formula)| depends(formula))
    }

    /// The sizes, each after those that it needs. Of a circle one comes too soon, and is refused then.
    fn order(&self) -> Vec<Size> {
        let mut waiting = Vec::from(Size::ALL);
        let mut order = Vec::new();
        while !waiting.is_empty() {
            let is_ready = |&size: &Size| !waiting.iter().any(|&other| self.needs(size, other));
            order.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
        }
        order
    }

    fn needs(&self, size: Size, other: Size) -> bool {
        let uses_other = |formula: &Formula| {
            other.words().iter().any(|word| self.definitions.reaches(formula, word))
        };
        let follows_step = size == Size::DualStep && other == Size::Step;
        follows_step
            || self.formulas.iter().any(|(of, _, formula)| *of == size && uses_other(formula))
    }
}

fn in_key(key: &str, why: String) -> Error {
    Error(format!("algorithm.{key}: {why}"))
}

impl CaseSpec {
    /// The steps of a run to a horizon, and all that a formula may ask of that run.
    pub fn sizes_at(&self, horizon: u64) -> Result<(Stepping, FormulaContext)> {
        let algorithm = &self.algorithm;
        let tuned = algorithm.step.tuned;
        let mut context = FormulaContext {
            model: self.model.solved.clone(),
            objective: algorithm.objective.clone(),
            sampling: self.sampling,
            start: algorithm.start.clone(),
            radii: [None; 2],
            steps: [None; 2],
        };
        for size in self.formulas.order() {
            let known = Known { spec: self, context: &context, horizon };
            match size {
                Size::Step => {
                    let schedule = known.schedule("step", &algorithm.step.schedule)?;
                    context.steps[0] = Some(Stepping::new(schedule, tuned));
                }
                Size::DualStep => context.steps[1] = Some(Stepping::new(known.dual_step()?, tuned)),
                Size::RadiusX => context.radii[0] = known.radius(0)?,
                Size::RadiusY => context.radii[1] = known.radius(1)?,
            }
        }
        let [schedule, dual] = context.steps.map(|steps| steps.expect("both are known").schedule);
        let dual = algorithm.dual_step.as_ref().map(|_| dual);
        Ok((Stepping { schedule, dual, tuned, average: algorithm.average.0 }, context))
    }
}

/// What is known of a run while its sizes are being worked out.
struct Known<'a> {
    spec: &'a CaseSpec,
    context: &'a FormulaContext,
    horizon: u64,
}

impl Known<'_> {
    fn number(&self, key: &str, number: &Number) -> Result<f64> {
        if let Number::Plain(number) = number {
            return Ok(*number);
        }
        let SizeFormulas { definitions, formulas, .. } = &self.spec.formulas;
        let (_, _, formula) = formulas.iter().find(|own| own.1 == key).expect("each was parsed");
        let quantities = Quantities::new(definitions.clone(), self.context.clone());
        quantities.number(formula, Place::at(self.horizon, None)).map_err(|why| in_key(key, why))
    }

    fn schedule(&self, key: &str, spec: &ScheduleSpec) -> Result<Schedule> {
        let scale = self.number(&format!("{key}.scale"), &spec.scale)?;
        let offset = self.number(&format!("{key}.offset"), &spec.offset)?;
        let power = spec.power;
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
            !self.spec.algorithm.step.tuned || power == 0.0 && offset == 0.0,
            "algorithm.{key}: it has power {power} and offset {offset}, but a tuned step is constant; both must be 0"
        );
        let schedule = Schedule { scale, power, offset };
        positive(&format!("algorithm.{key}: the first step"), schedule.alpha(1))?;
        Ok(schedule)
    }

    /// y's own schedule, or else x's times the ratio.
    fn dual_step(&self) -> Result<Schedule> {
        let algorithm = &self.spec.algorithm;
        if let Some(own) = &algorithm.dual_step {
            return self.schedule("dual_step", own);
        }
        let primal = self.context.steps[0].expect("x's step comes first").schedule;
        Ok(Schedule { scale: algorithm.dual_ratio * primal.scale, ..primal })
    }

    /// The radius of x's ball, for side 0, or of y's. A user's own problem has neither.
    fn radius(&self, side: usize) -> Result<Option<f64>> {
        let AlgorithmSpec { domain: Some(domain), objective: Some(objective), start, .. } =
            &self.spec.algorithm
        else {
            return Ok(None);
        };
        let (x0, y0) = start.split_at(objective.primal());
        let (name, radius, start) = match (side, &domain.radius_y) {
            (0, _) => ("x", &domain.radius_x, x0),
            (_, Some(radius)) => ("y", radius, y0),
            (_, None) => return Ok(Some(0.0)),
        };
        let radius = self.number(&format!("radius_{name}"), radius)?;
        if radius != f64::INFINITY {
            positive(&format!("algorithm.radius_{name}"), radius)?;
        }
        require!(
            norm(start) <= radius * (1.0 + 1e-12),
            "algorithm.{name}0: its length is {}, outside the ball of radius {radius}; start inside it, or raise radius_{name}",
            norm(start) as f32
        );
        Ok(Some(radius))
    }
}
