//! A case's bounds, rebuilt from the constants in its report, to be asked about any T and δ.

use bounds::{Bound, Eta, Evaluation, Fluctuation, Lipschitz, Poisson, Schedule, Steps, Theorem1};
use report::Case;

pub(super) struct Rebuilt {
    bound: Bound,
    steps: Steps,
}

impl Rebuilt {
    /// The bound of this name, if it applies to the case.
    pub fn new(case: &Case, name: &str) -> Option<Self> {
        let (problem, report::Step { scale, power, offset, tuned }) = (&case.problem, case.step);
        let diameter = problem.diameter.get()?;
        let bound = if name == "poisson" {
            let report::PoissonConstants { d1, k, sigma, u, lambda, mu, exact } = problem.poisson?;
            let [reach, k, sigma, u, lambda, mu] = [d1, k, sigma, u, lambda, mu].map(|real| real.0);
            let fluctuation = Fluctuation { k, sigma, u, lambda, mu, exact };
            Bound::Poisson(Poisson { diameter, reach, fluctuation })
        } else {
            let report::Constants { l1, l2 } = problem.constants.get(name)?;
            let eta = match problem.mixing.as_ref()?.eta.clone() {
                report::Eta::Geometric { scale, ratio } => Eta::Geometric { scale, ratio },
                report::Eta::Table { distances, lookahead } => {
                    distances.first().filter(|first| first.0 == 0)?;
                    Eta::Table { distances, lookahead }
                }
            };
            let constants = Lipschitz { l1: l1.get()?, l2: l2.get()? };
            Bound::Theorem1(Theorem1 { diameter, constants, eta: eta.into() })
        };
        Some(Self { bound, steps: Steps { schedule: Schedule { scale, power, offset }, tuned } })
    }

    pub fn at(&self, horizon: u64, delta: f64) -> Option<Evaluation> {
        self.bound.at(&self.steps, horizon, Some(delta))
    }

    /// The first T at which it is under `level`.
    pub fn first_below(&self, delta: f64, level: f64) -> Option<u64> {
        self.bound.first_below(&self.steps, Some(delta), level)
    }
}
