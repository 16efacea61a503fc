//! The error in value: a bound that can be judged, and Theorem 2's rates as printed.

use linalg::{Matrix, largest, norm};
use solver::{Domain, Metric, Objective, Sums, ValueErrors};

use crate::constants::Extremes;

/// RMSVE(x̄) ≤ floor + κ h(E), for any bound E on the gap.
#[derive(Clone, Copy, Debug)]
pub struct ValueBound {
    /// RMSVE(x*), the error that is left at the solution.
    pub floor: f64,
    /// κ, which turns the size of b − Ax into an error in value.
    pub kappa: f64,
    /// c = Ry √λmin(M).
    pub c: f64,
    /// No x in its ball has a larger RMSVE.
    pub trivial: f64,
    /// The least eigenvalue of AᵀM⁻¹A.
    nu: f64,
}

impl ValueBound {
    /// The bound of an MDP, or why it has none. It is that of the features that count: the others
    /// move neither Ax nor the RMSVE, and leaving them out of y only lowers the gap.
    pub fn new(
        objective: &Objective,
        errors: &ValueErrors,
        domain: Domain,
    ) -> Result<Self, &'static str> {
        let x_star = &objective.solution[..objective.primal()];
        let rmsve = |x: &[f64]| errors.rmsve(x).ok_or("the target policy has no value function");
        let floor = rmsve(x_star)?;
        let live = &errors.live;
        let c = &errors.c_roots;
        if objective.a_rank.min(c.rank) < live.len() {
            return Err("A or M is singular");
        }
        if norm(x_star) > domain.x {
            return Err("x* is outside its ball");
        }
        let all = Vec::from_iter(0..x_star.len());
        let units = errors.c.pick(live, live).units();
        let (m_root, m_min) = match objective.metric {
            Metric::Identity => (&objective.mean.m, 1.0),
            Metric::Covariance => (&c.root, c.min),
        };
        // A⁻¹M^½, with each equation over its unit, so that no unit chooses a pivot.
        let equations =
            |m: Matrix| Matrix::from_fn(m.height(), m.width(), |i, j| m[(i, j)] / units[i]);
        let a_inverse_m = equations(objective.mean.a.pick(live, live))
            .solve(&equations(m_root.pick(&all, live).transposed()));
        let kappa = c.root.pick(&all, live).times(&a_inverse_m).norm();
        if !(floor + kappa + m_min.recip()).is_finite() {
            return Err("its constants could not be computed");
        }
        Ok(Self {
            floor,
            kappa,
            c: domain.y * m_min.sqrt(),
            trivial: rmsve(&vec![0.0; x_star.len()])? + domain.x * c.max.sqrt(),
            nu: a_inverse_m.norm().powi(-2),
        })
    }

    /// The bound, given one on the gap.
    pub fn at(&self, gap: f64) -> f64 {
        self.floor + self.kappa * self.h(gap)
    }

    /// The most that ‖b − Ax‖ can be in M⁻¹'s norm, given the gap.
    pub(crate) fn h(&self, gap: f64) -> f64 {
        if gap <= self.c * self.c / 2.0 { (2.0 * gap).sqrt() } else { gap / self.c + self.c / 2.0 }
    }
}

/// The quantities that Theorem 2 and Lemmas 11 and 12 are stated in.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    pub(crate) extremes: Extremes,
    pub(crate) pi_max: f64,
    pub(crate) lambda_m: f64,
    pub(crate) lambda_c: f64,
    pub(crate) nu_c: f64,
    /// The least eigenvalue of AᵀM⁻¹A.
    pub(crate) nu: f64,
}

impl Conditioning {
    /// Those of an MDP that has a bound on its error in value.
    pub fn new(
        objective: &Objective,
        errors: &ValueErrors,
        extremes: Extremes,
        bound: &ValueBound,
    ) -> Self {
        Self {
            extremes,
            pi_max: largest(objective.model.process().chain.stationary.iter().copied()),
            lambda_m: objective.m.max(),
            lambda_c: errors.c_roots.max,
            nu_c: errors.c_roots.min,
            nu: bound.nu,
        }
    }

    /// Theorem 2's rates as printed, with constant 1: of a quantile, or with no δ of the mean.
    pub fn rates(
        &self,
        Sums { steps, squares: s }: Sums,
        tau: u64,
        delta: Option<f64>,
    ) -> [(&'static str, f64); 2] {
        let Self { extremes: Extremes { feature: l, d, .. }, pi_max, lambda_m, lambda_c, nu_c, nu } =
            *self;
        let tau = tau as f64;
        let o1 = s / steps;
        let o2 = s.sqrt() / steps;
        let l4 = l.powi(4);
        let (on, off) = match delta.map(|delta| tau.ln() - delta.ln()) {
            None => (
                l * (l4 * d.powi(3) * lambda_m * pi_max * (1.0 + tau) * pi_max * o1).sqrt() / nu_c,
                l * l * d * (2.0 * lambda_c * lambda_m * pi_max * (1.0 + tau) * o1).sqrt() / nu,
            ),
            Some(log) => (
                (l4 * d * d * lambda_m * pi_max).sqrt() / nu_c
                    * ((1.0 + tau) * l * l * d * o1 + log * o2).sqrt(),
                (2.0 * lambda_c * lambda_m * pi_max).sqrt() / nu
                    * (l4 * d * d * (1.0 + tau) * o1 + log * o2).sqrt(),
            ),
        };
        [("on_policy", on), ("off_policy", off)]
    }
}
