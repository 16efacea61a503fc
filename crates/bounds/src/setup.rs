//! All that is known of a case before it runs: what a bound may ask about.

use std::sync::Arc;

use sampler::{Dependence, Sampling};
use solver::{Domain, Norms, Objective, Stepping, ValueErrors};

use crate::bound::OrWhyNot;
use crate::constants::{Extremes, Lipschitz};
use crate::facts::Facts;

/// A case's checked settings, and its problem.
pub struct Setup {
    /// The model.
    pub facts: Arc<Facts>,
    /// What is known of its saddle problem.
    pub known: Known,
    /// Whether the rule is descent and ascent on that problem, which is what has a gap.
    pub solves_saddle: bool,
    /// Whether each of its steps follows a trial step.
    pub is_mirror_prox: bool,
    /// The step sizes.
    pub stepping: Stepping,
    /// y's step over x's.
    pub dual_ratio: f64,
    /// How one sample follows another.
    pub sampling: Sampling,
    /// The first iterate.
    pub start: Vec<f64>,
}

/// What is known of a saddle problem.
pub enum Known {
    /// Everything: it is a model's.
    Game(Game),
    /// What its user has said.
    Constants(solver::Constants),
}

/// The quadratic saddle problem of a model, on a domain.
pub struct Game {
    /// The function that x and y contend over.
    pub objective: Arc<Objective>,
    /// Their balls.
    pub domain: Domain,
    /// The norms of the samples that can occur.
    pub norms: Arc<[Norms]>,
    /// What only an MDP has.
    pub mdp: Option<(Arc<ValueErrors>, Extremes)>,
}

impl Game {
    /// An objective of the model on a domain, under a sampling.
    pub fn new(
        facts: &Facts,
        objective: Arc<Objective>,
        domain: Domain,
        sampling: Sampling,
    ) -> Self {
        let extremes =
            objective.mdp().map(|mdp| Extremes::new(mdp, &sampling.support(&mdp.process)));
        let norms = facts.norms(&objective, sampling);
        let errors = facts.errors(&objective);
        Self { norms, mdp: errors.zip(extremes), objective, domain }
    }
}

impl Setup {
    /// The problem, unless it is a user's own.
    pub fn game(&self) -> Option<&Game> {
        if let Known::Game(game) = &self.known { Some(game) } else { None }
    }

    /// The problem with its errors and extremes, if it is an MDP.
    pub fn mdp(&self) -> Result<(&Game, &ValueErrors, &Extremes), &'static str> {
        let parts = self.game().and_then(|game| Some((game, game.mdp.as_ref()?)));
        parts.map(|(game, (errors, extremes))| (game, &**errors, extremes)).ok_or(solver::NO_MDP)
    }

    /// The rule's trace or emphasis, if it has one.
    pub fn trace(&self) -> Option<mdp::Trace> {
        self.game()?.objective.trace
    }

    /// The domain's diameter D, which is infinite with no projection.
    pub fn diameter(&self) -> f64 {
        match &self.known {
            Known::Game(game) => game.domain.diameter(),
            Known::Constants(constants) => constants.diameter,
        }
    }

    /// The `sample` constants.
    pub fn sample_constants(&self) -> Lipschitz {
        match &self.known {
            Known::Game(game) => Lipschitz::sample(&game.norms, game.domain),
            Known::Constants(constants) => Lipschitz { l1: constants.l1, l2: constants.l2 },
        }
    }

    /// The trivial bound on the gap, or why there is no gap.
    pub fn trivial_bound(&self) -> Result<f64, &'static str> {
        match &self.known {
            Known::Constants(constants) => Ok(constants.trivial_bound),
            _ if !self.solves_saddle => {
                Err("the algorithm is not descent and ascent on a saddle problem")
            }
            Known::Game(game) if !game.domain.is_bounded() => {
                Err("there is no projection, so the domain is unbounded")
            }
            Known::Game(game) => Ok(game.objective.trivial_bound(game.domain)),
        }
    }

    /// The period of the samples, if they have one and so never mix.
    pub fn period(&self) -> Option<usize> {
        Some(self.facts.process().chain.period)
            .filter(|period| *period > 1 && self.sampling.walks())
    }

    /// How the samples depend on each other, if the iteration is the one that the paper analyses.
    pub(crate) fn as_in_the_paper(&self) -> OrWhyNot<Dependence> {
        self.trivial_bound()?;
        if self.trace().is_some() {
            return Err("no built-in bound covers traces".into());
        }
        if self.is_mirror_prox {
            return Err("no built-in bound covers mirror-prox".into());
        }
        if self.dual_ratio != 1.0 {
            return Err("dual_ratio is not 1".into());
        }
        if self.stepping.dual.is_some_and(|dual| dual != self.stepping.schedule) {
            return Err("y has a schedule of its own".into());
        }
        if !self.stepping.weights_follow_steps() {
            return Err("the average's weights are not in proportion to the steps".into());
        }
        let dependence = self.sampling.dependence();
        self.facts
            .within_reach(dependence.map_err(|kind| format!("no bound is claimed under {kind}"))?)
    }
}
