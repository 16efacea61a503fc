//! What the model alone shows of the ways in which a run could mislead. The judge turns these
//! hazards into doubts, once it knows how many trajectories were run.

mod draws;
mod felt_step;
mod moments;
mod rare;

use std::cell::OnceCell;
use std::sync::Arc;

use bounds::{Memo, Setup};
use formula::Recurrence;
use linalg::{largest, norm};
use mdp::{Cut, Process, Step, Trace};
use report::{Hazard, Iterate};
use sampler::{Dependence, Sampling};
use solver::SampleSizes;

use self::felt_step::TypedRule;
use self::rare::Carriers;

/// Noise is too lumpy for a Gaussian where the lumps give the iterate this excess kurtosis.
const LUMPY: f64 = 0.1;

/// Finds the hazards of one case.
pub(crate) struct Examiner<'a> {
    setup: &'a Setup,
    /// The rule's step with all that watches it, unless the problem is a user's own.
    step: Option<&'a Recurrence>,
    memos: &'a Memos,
    /// What tries a typed rule's steps out, once one is asked for.
    typed: OnceCell<Option<TypedRule>>,
}

/// The part of that work that the cases on one model share.
#[derive(Default)]
pub(crate) struct Memos {
    sizes: Memo<Option<Trace>, Arc<SampleSizes>>,
    carriers: Memo<CarriersKey, Arc<[Carriers]>>,
    /// By the trace and the order of the moment.
    heavy_traces: Memo<(Trace, f64), Option<Hazard>>,
}

/// The trace, the sampling, the power, and the first steps that are looked at, if not all.
type CarriersKey = (Option<Trace>, Sampling, f64, Option<u64>);

impl<'a> Examiner<'a> {
    pub fn new(setup: &'a Setup, watched: Option<&'a Recurrence>, memos: &'a Memos) -> Self {
        Self { setup, step: watched.or(setup.recurrence.as_ref()), memos, typed: OnceCell::new() }
    }

    /// For each of some horizons, what could make a plain run's mean of a measure too low, when the
    /// measure is taken to any of some powers.
    pub fn of_means(
        &self,
        powers: impl Iterator<Item = f64>,
        horizons: &[u64],
    ) -> Vec<Vec<Hazard>> {
        let powers = ascending(powers);
        // A standard error needs the square, even of a lower power.
        let orders = ascending(powers.iter().map(|power| power.max(2.0)));
        let heavy = orders.iter().find_map(|&order| self.heavy_trace(order));
        let at = |(&t, growing): (&u64, Option<Hazard>)| {
            let rare = orders.iter().flat_map(|&order| self.rare_in_mean(order, t));
            let others = [growing, self.amplifying(t), self.rare_draw(t)].into_iter().flatten();
            heavy.iter().cloned().chain(rare).chain(others).collect()
        };
        horizons.iter().zip(self.growing_moments(&powers, horizons)).map(at).collect()
    }

    /// For each of some horizons, the iterates that remember too few large samples to be Gaussian.
    pub fn lumpy_noise(&self, horizons: &[u64]) -> Vec<Vec<Hazard>> {
        let sizes = self.sample_sizes();
        let unit = largest(sizes.noise.iter().copied());
        let moment = |order: i32| {
            let weighted = self.process().weights().zip(&sizes.noise);
            weighted.map(|(weight, noise)| weight * (noise / unit).powi(order)).sum::<f64>()
        };
        let lumpiness = moment(4) / moment(2).powi(2) - 1.0;
        let steps_per_draw = self.steps_per_draw().unwrap_or(1.0);
        let at = |&t: &u64| {
            let lumpy = Iterate::ALL.into_iter().filter_map(|iterate| {
                let kurtosis = lumpiness * steps_per_draw / self.remembered_steps(iterate, t);
                (kurtosis > LUMPY).then_some(Hazard::LumpyNoise { iterate, kurtosis })
            });
            lumpy.collect()
        };
        horizons.iter().map(at).collect()
    }

    /// That the emphasis or the trace has no moment of an order, if it may have none.
    fn heavy_trace(&self, power: f64) -> Option<Hazard> {
        let objective = &self.setup.game()?.objective;
        let (mdp, trace) = objective.mdp().zip(objective.trace)?;
        let hazard = |key: &str, factor: &dyn Fn(&Step) -> f64| {
            let has_moment = mdp.has_finite_variance(|step| factor(step).powf(power / 2.0));
            let is_certain = has_moment.is_some();
            let hazard = Hazard::HeavyTrace { power, key: key.into(), is_certain };
            (has_moment != Some(true)).then_some(hazard)
        };
        let of_emphasis =
            || trace.is_emphatic().then(|| hazard("decay", &|step| trace.decay * step.rho))?;
        let key = if let Cut::Abtd { .. } = trace.cut { "zeta" } else { "lambda" };
        let of_trace = || hazard(key, &|step| mdp.gamma * trace.c(step));
        self.memos.heavy_traces.get((trace, power), || of_emphasis().or_else(of_trace))
    }

    /// The rarest event that the rule or the watch draws for itself, if there is one.
    fn rare_draw(&self, t: u64) -> Option<Hazard> {
        let (chance, line) = draws::rarest_draw(self.step?)?;
        let chance = (chance * self.remembered_steps(Iterate::Last, t)).min(1.0);
        Some(Hazard::RareDraw { line, chance })
    }

    /// With no noise at the solution, most errors can fall to rounding while a rare one grows.
    fn amplifying(&self, t: u64) -> Option<Hazard> {
        let objective = &self.setup.game()?.objective;
        if self.sample_sizes().noise.iter().any(|noise| *noise > 0.0) {
            return None;
        }
        let alpha = self.felt_step(1, t);
        let samples = self.setup.sampling.support(self.process());
        let amplifies = |&sample: &usize| objective.amplifies(sample, alpha);
        let can_grow = samples.len() > 1 && samples.iter().any(amplifies);
        can_grow.then(|| Hazard::Amplifying { rounding: 1e-12 * norm(&objective.solution) })
    }

    fn process(&self) -> &Process {
        self.setup.model.process()
    }

    fn sample_sizes(&self) -> Arc<SampleSizes> {
        self.memos.sizes.get(self.setup.trace(), || self.setup.sample_sizes().into())
    }

    /// The steps for which an independent draw lasts, unless the samples follow the chain.
    fn steps_per_draw(&self) -> Option<f64> {
        match self.setup.sampling.dependence() {
            Ok(Dependence::Repeats(stay)) => Some((1.0 - stay).recip()),
            _ if self.setup.team.sweep.is_some() => Some(1.0),
            _ => None,
        }
    }

    /// About how many of the steps up to T an iterate rests on. It errs on the low side, since the fastest
    /// direction is taken to forget for all.
    fn remembered_steps(&self, iterate: Iterate, t: u64) -> f64 {
        let setup = self.setup;
        let schedule = setup.stepping.to(t);
        let rate = setup
            .game()
            .map_or_else(|| setup.sample_constants().l2, |game| game.objective.about_a_norm());
        let rate = rate * setup.team.samples_each() as f64;
        let relaxation = (self.felt_step(t, t) * rate).recip();
        let averaged = match iterate {
            Iterate::Last => 0,
            _ => t - setup.stepping.average.skipped(t),
        };
        // Steps that fall fast leave most of the work to the first few.
        let sums = schedule.sums(t);
        let effective = sums.steps.powi(2) / sums.squares;
        (relaxation + averaged as f64).min(effective).clamp(1.0, t as f64)
    }
}

fn ascending(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers = Vec::from_iter(numbers);
    linalg::sort(&mut numbers);
    numbers.dedup();
    numbers
}

/// What a user should hear of a hazard before the run, since no number of trajectories will mend it.
pub(crate) fn warning(hazard: &Hazard) -> Option<String> {
    match hazard {
        Hazard::HeavyTrace { power: 2.0, key, is_certain } => Some(format!(
            "the {} {} infinite variance, so no mean gets an upper end; read the quantiles, or lower algorithm.{key}",
            if key == "decay" { "emphasis" } else { "trace" },
            if *is_certain { "has" } else { "may have" }
        )),
        Hazard::RoughSteps { .. } => Some(
            "a step can change the error by over a tenth of itself where the leaps begin, so their verdicts will be undecided; raise run.simulate_to, or take smaller steps".into(),
        ),
        _ => None,
    }
}
