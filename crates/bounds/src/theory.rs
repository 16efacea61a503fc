//! The built-in bounds, and those of one case as plain numbers.

use indexmap::IndexMap;
use report::{Reach, Real, Series};
use solver::{Schedule, Stepping};

use crate::bound::{Bound, OrWhyNot};
use crate::poisson::{self, Poisson};
use crate::setup::Setup;
use crate::theorem1::{self, Theorem1};
use crate::theorem2::{Conditioning, ValueBound};

type Build = fn(&Setup) -> OrWhyNot<Box<dyn Bound>>;

/// Each built-in bound: its name, how to make it for a case, and what it is.
pub const BUILT_IN: [(&str, Build, &str); 4] = [
    ("paper", theorem1::paper, "Theorem 1 of Wang et al. (NIPS 2017), with the paper's constants"),
    ("sample", theorem1::sample, "the same theorem, with the largest constants of any one sample"),
    (
        "poisson",
        poisson::new,
        "a bound from the chain's Poisson equation, which needs no mixing time",
    ),
    (
        "lemma9",
        theorem1::lemma9,
        "Theorem 1 with Lemma 9's constants as printed: unsound, and only on request",
    ),
];

/// One number to set beside one estimate.
#[derive(Clone, Debug)]
pub struct Check {
    /// The bound's name.
    pub name: String,
    /// What the number is.
    pub role: Role,
    /// What it is set beside.
    pub series: Series,
    /// Which quantile of that, or with none its mean.
    pub delta: Option<f64>,
    /// The number and its terms.
    pub bound: report::Bound,
}

/// What the number of a check is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A bound, which gets a verdict.
    Bound,
    /// A rate with no constant, of which only the slope counts.
    Rate,
}

/// The bounds that apply to a case, and why the others do not.
pub struct Theory {
    bounds: Vec<(&'static str, Box<dyn Bound>)>,
    theorem2: Option<(ValueBound, Conditioning)>,
    stepping: Stepping,
    /// What does not apply, and why.
    pub left_out: IndexMap<String, String>,
}

impl Theory {
    /// With the built-in bounds of these names.
    pub fn new(setup: &Setup, wanted: &[String]) -> Self {
        let (mut bounds, mut left_out) = (Vec::new(), IndexMap::new());
        for &(name, build, _) in
            wanted.iter().flat_map(|name| BUILT_IN.iter().find(|b| b.0 == name))
        {
            match build(setup) {
                Ok(bound) => bounds.push((name, bound)),
                Err(why) => drop(left_out.insert(name.into(), why)),
            }
        }
        let theorem2 = setup.mdp().and_then(|(game, errors, extremes)| {
            bounds.first().ok_or("there is no bound on the gap")?;
            let bound = ValueBound::new(&game.objective, errors, game.domain)?;
            Ok((bound, Conditioning::new(&game.objective, errors, *extremes, &bound)))
        });
        left_out.extend(theorem2.err().map(|why| ("theorem2".into(), why.into())));
        Self { bounds, theorem2: theorem2.ok(), stepping: setup.stepping, left_out }
    }

    /// What a user should know of them.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unproven = self.bounds.iter().filter(|bound| !bound.1.is_proven()).map(|(name, _)| {
            format!(
                "`{name}` is no proven bound here: its constants are below those of some samples"
            )
        });
        unproven.chain(self.bounds.iter().filter_map(|bound| bound.1.warning()))
    }

    /// Every check at a horizon. A bound on the gap carries over to the error in value.
    pub fn checks(&self, horizon: u64, deltas: &[f64]) -> Vec<Check> {
        let mut checks = Vec::new();
        for delta in deltas.iter().copied().map(Some).chain([None]) {
            let mut add = |name: &str, role, series, bound| {
                checks.push(Check { name: name.into(), role, series, delta, bound });
            };
            let number = |value| report::Bound { value: Real(value), ..Default::default() };
            for (name, bound) in &self.bounds {
                let Some(at) = bound.at(horizon, delta) else { continue };
                if let Some((in_value, sizes)) = self.theorem2.filter(|_| bound.series().is_gap()) {
                    add(name, Role::Bound, Series::value_error(), number(in_value.at(at.value.0)));
                    let (sums, tau) = (
                        self.stepping.to(horizon).sums(horizon),
                        at.tau.filter(|_| *name == "sample"),
                    );
                    for (name, rate) in
                        tau.into_iter().flat_map(|tau| sizes.rates(sums, tau, delta))
                    {
                        add(name, Role::Rate, Series::value_error(), number(rate));
                    }
                }
                add(name, Role::Bound, bound.series(), at);
            }
        }
        checks
    }

    /// Adds to a case's description the constants, and where each bound begins to say something.
    pub fn describe(
        &self,
        case: &mut report::Case,
        horizons: &[u64],
        deltas: &[f64],
        trajectories: u64,
    ) {
        case.problem.theorem2 = self.theorem2.map(|(bound, _)| {
            let [floor, kappa, c, trivial_bound] =
                [bound.floor, bound.kappa, bound.c, bound.trivial].map(Real);
            report::ValueConstants { floor, kappa, c, trivial_bound }
        });
        for (name, bound) in &self.bounds {
            bound.describe(name, case);
            let trivial = case.trivial_bound(&bound.series()).unwrap_or(f64::NAN);
            let levels = deltas.iter().copied().map(Some).chain([None]);
            let first_informative =
                Vec::from_iter(levels.map(|delta| bound.first_below(delta, trivial)));
            let rarest = deltas.iter().copied().reduce(f64::min);
            let level = first_informative.iter().find(|level| level.delta == rarest);
            let curves =
                level.map(|level| bound.curves(*level, horizons, rarest_seen(trajectories)));
            case.bounds.insert(
                (*name).into(),
                Reach { proven: bound.is_proven(), first_informative, curves },
            );
        }
        if horizons[0] == 1 && case.problem.mixing.is_some() {
            case.left_out.insert("Theorem 1 at T = 1".into(), "no tau is from 1 to T/2".into());
        }
    }
}

fn rarest_seen(trajectories: u64) -> f64 {
    1.0 / trajectories.max(10) as f64
}

/// Gives the bounds of a stored case their curves at a δ, from the constants that it holds. Its η is
/// thinned, so on a slow chain they may lie a little high.
pub fn trace(case: &mut report::Case, delta: f64, trajectories: u64) {
    let (problem, report::StepSize { scale, power, offset, tuned }) = (&case.problem, case.step);
    let stepping = Stepping::new(Schedule { scale, power, offset }, tuned);
    let horizons = Vec::from_iter(case.horizons.iter().map(|horizon| horizon.t));
    for (name, reach) in &mut case.bounds {
        let (theorem, diameter) =
            (Theorem1::described(name, problem, stepping), problem.diameter.0);
        let poisson = problem.poisson.map(|constants| Poisson { stepping, diameter, constants });
        let bound: Box<dyn Bound> = match (theorem, poisson.filter(|_| name == "poisson")) {
            _ if reach.curves.as_ref().is_some_and(|at| at.level.delta == Some(delta)) => continue,
            (Some(theorem), _) => Box::new(theorem),
            (_, Some(poisson)) => Box::new(poisson),
            _ => continue,
        };
        let level = bound.first_below(Some(delta), problem.trivial_bound.0);
        reach.curves = Some(bound.curves(level, &horizons, rarest_seen(trajectories)));
    }
}
