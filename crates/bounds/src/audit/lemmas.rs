//! Lemmas 9 to 12, as printed and as corrected.

use linalg::{add_scaled, largest};
use solver::{Domain, Norms, Objective, ValueErrors};

use super::Inequality;
use crate::constants::{Extremes, Lipschitz};
use crate::theorem2::{Conditioning, ValueBound};
use report::Form::{Corrected, Printed, Sound};

/// Lemmas 9 and 10 on an MDP, given the norms of the samples that can occur.
///
/// An MDP's samples have rank one, so the `sample` constants are attained: they are the truth that
/// Lemma 9 must not fall below.
pub fn constant_lemmas(
    objective: &Objective,
    norms: &[Norms],
    extremes: &Extremes,
    domain: Domain,
) -> Vec<Inequality> {
    let most = |of: fn(&Norms) -> f64| largest(norms.iter().map(of));
    let a = most(|norms| norms.a);
    let b = most(|norms| norms.b);
    let m = most(|norms| norms.m);
    let truth = Lipschitz::sample(norms, domain);
    let printed = Lipschitz::lemma9(objective, domain);
    let corrected = Lipschitz::from_norms(a, b, m, domain);
    vec![
        Inequality::new("9", "L1", Printed, truth.l1, printed.l1),
        Inequality::new("9", "L1", Corrected, truth.l1, corrected.l1),
        Inequality::new("9", "L2", Printed, truth.l2, printed.l2),
        Inequality::new("9", "L2", Corrected, truth.l2, corrected.l2),
        Inequality::new("10", "norm of a sample's A", Sound, a, extremes.a_hat()),
        Inequality::new("10", "norm of a sample's b", Printed, b, extremes.b_hat()),
        Inequality::new(
            "10",
            "norm of a sample's b",
            Corrected,
            b,
            extremes.b_hat() * extremes.d.sqrt(),
        ),
    ]
}

/// Lemmas 11 and 12, which lead from the gap at a point to its error in value.
pub struct ValueLemmas<'a> {
    errors: &'a ValueErrors,
    bound: ValueBound,
    conditioning: Conditioning,
    /// ‖V − ΠV‖π, the least error in value that the features allow.
    approximation: f64,
    on_policy: bool,
}

impl<'a> ValueLemmas<'a> {
    /// The lemmas on an MDP, or why they say nothing of it.
    pub fn new(
        objective: &Objective,
        errors: &'a ValueErrors,
        extremes: Extremes,
        domain: Domain,
    ) -> Result<Self, &'static str> {
        let bound = ValueBound::new(objective, errors, domain)?;
        let mdp = objective.mdp().filter(|mdp| mdp.gamma < 1.0).ok_or("gamma is 1")?;
        let chain = &mdp.process.chain;
        let mut phi_v = vec![0.0; objective.primal()];
        for (&state, &pi) in chain.states.iter().zip(&chain.stationary) {
            add_scaled(&mut phi_v, pi * errors.value[state], mdp.features.row(state));
        }
        let best = errors.c.least_squares(&phi_v, &errors.c.units()).solution;
        let approximation = errors.rmsve(&best).unwrap_or(f64::NAN);
        let conditioning = Conditioning::new(objective, errors, extremes, &bound);
        Ok(Self { errors, bound, conditioning, approximation, on_policy: mdp.is_on_policy() })
    }

    /// What the lemmas claim of a point. Lemma 11 is for the on-policy case alone.
    pub(super) fn at(&self, x: &[f64], gap: f64) -> Vec<Inequality> {
        let Conditioning { extremes, pi_max, lambda_m, lambda_c, nu_c, nu } = self.conditioning;
        let Extremes { feature: l, rho, gamma, d, .. } = extremes;
        let rmsve = self.errors.rmsve(x).unwrap_or(f64::NAN);
        let h = self.bound.h(gap);
        let claim = |lemma, form, bound| Inequality::new(lemma, "RMSVE", form, rmsve, bound);

        let lemma11 = |residual: f64| {
            (self.approximation + l / nu_c * (d * lambda_m).sqrt() * residual) / (1.0 - gamma)
        };
        let on_policy = [
            claim("11", Printed, lemma11((2.0 * pi_max * gap).sqrt())),
            claim("11", Corrected, lemma11(h)),
        ];
        let floor = (1.0 + gamma * rho.sqrt()) / (1.0 - gamma) * self.approximation;
        let any_policy = [
            claim("12", Printed, floor + (2.0 * lambda_c * lambda_m * pi_max / nu).sqrt() * gap),
            claim("12", Corrected, self.bound.floor + (lambda_c / nu).sqrt() * h),
        ];
        on_policy.into_iter().filter(|_| self.on_policy).chain(any_policy).collect()
    }
}
