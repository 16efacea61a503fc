//! The paper's seven assumptions on one problem, and what else is odd about it.

use linalg::norm;
use report::Assumption;
use sampler::Sampling;
use solver::Metric;

use super::{Case, Quadratic, Setup};

/// A number to four figures.
fn short(number: f64) -> String {
    format!("{:?}", format!("{number:.3e}").parse().unwrap_or(number))
}

impl Case {
    pub(super) fn assumptions(&self) -> Vec<Assumption> {
        let (setup, sample) = (&self.setup, self.setup.sample_constants());
        let (bounded, saddle) = (setup.diameter().is_finite(), setup.name.solves_saddle());
        let mdp = setup
            .quadratic()
            .and_then(|quadratic| Some((&quadratic.objective, quadratic.mdp.as_ref()?)));
        let not_mdp = || (None, "the problem is not an MDP".to_string());
        let no_gradient =
            || (None, format!("{} follows no saddle problem's gradient", setup.name.as_string()));
        let unbounded = || (Some(false), "there is no projection".to_string());
        let found = [
            (
                "bounded parameter space",
                if bounded {
                    (Some(true), format!("D = {}", short(setup.diameter())))
                } else {
                    unbounded()
                },
            ),
            (
                "steps that do not increase",
                match setup.steps.tuned {
                    true => (Some(true), "each horizon has a constant step".into()),
                    false => (
                        Some(true),
                        format!("the first step is {}", short(setup.steps.schedule.alpha(1))),
                    ),
                },
            ),
            (
                "A and C are not singular",
                mdp.map_or_else(not_mdp, |(objective, (errors, _))| {
                    let (a, c, d) = (objective.a_rank, errors.c_roots.rank, errors.live.len());
                    let mut detail = format!("A has rank {a} of {d}, and C has rank {c}");
                    if let idle @ 1.. = objective.primal() - d {
                        detail += &format!(", without {idle} feature(s) that π gives no weight");
                    }
                    (Some(a.min(c) == d), detail)
                }),
            ),
            (
                "bounded data",
                mdp.map_or_else(not_mdp, |(_, (_, extremes))| {
                    let [l, reward, rho] =
                        [extremes.feature, extremes.reward, extremes.rho].map(short);
                    (Some(true), format!("L = {l}, Rmax = {reward}, rho max = {rho}"))
                }),
            ),
            (
                "bounded gradients",
                match (saddle, bounded) {
                    (false, _) => no_gradient(),
                    (_, false) => unbounded(),
                    _ => (Some(true), format!("L1 = {} for every sample", short(sample.l1))),
                },
            ),
            (
                "Lipschitz gradients",
                if saddle {
                    (Some(true), format!("L2 = {} for every sample", short(sample.l2)))
                } else {
                    no_gradient()
                },
            ),
            ("uniform mixing", self.mixing()),
        ];
        let numbered = (1..).zip(found);
        numbered
            .map(|(number, (name, (holds, detail)))| Assumption {
                number,
                name: name.into(),
                holds,
                detail,
            })
            .collect()
    }

    fn mixing(&self) -> (Option<bool>, String) {
        let time = self.theory.eta.as_ref().and_then(|(eta, _)| eta.mixing_time());
        match (self.setup.sampling, time) {
            (Sampling::Replay { .. }, _) => (None, "it is not established under replay".into()),
            _ if !self.setup.mixes() => {
                (Some(false), format!("the chain has period {}", self.setup.period))
            }
            (_, Some(time)) => (Some(true), format!("eta is at most 1/2 from tau = {time}")),
            (_, None) => (Some(true), "the samples form a finite, aperiodic chain".into()),
        }
    }
}

impl Setup {
    /// Whether the samples' distribution settles.
    pub(super) fn mixes(&self) -> bool {
        self.period == 1 || matches!(self.sampling, Sampling::Iid | Sampling::Sticky { .. })
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.mixes() {
            warnings.push(format!(
                "the chain is periodic, with period {}, so Theorem 1 is left out",
                self.period
            ));
        }
        let Some(Quadratic { objective, domain, mdp, .. }) = self.quadratic() else {
            return warnings;
        };
        let (x, y) = objective.solution.split_at(objective.primal());
        let (a, d) =
            (objective.a_rank, mdp.as_ref().map_or(y.len(), |(errors, _)| errors.live.len()));
        if mdp.is_some() && a < d {
            warnings
                .push(format!("A is singular, with rank {a} of {d}; x* is the shortest best fit"));
            if !objective.is_solvable {
                warnings.push("Ax = b has no solution: Ax* differs from b".into());
            }
        }
        let m = match mdp {
            Some((errors, _)) if objective.metric == Metric::Covariance => errors.c_roots.rank,
            _ => objective.m.rank(),
        };
        if m < d {
            warnings.push(format!("M is singular, with rank {m} of {d}"));
        }
        for (half, solution, radius) in [("x", x, domain.x), ("y", y, domain.y)] {
            if norm(solution) > radius * (1.0 + 1e-9) {
                let length = short(norm(solution));
                warnings.push(format!("{half}* has length {length}, outside the ball of radius {radius}, so the iterates cannot reach it"));
            }
        }
        warnings
    }
}
