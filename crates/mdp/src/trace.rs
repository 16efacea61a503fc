//! Eligibility traces and emphasis, and the A and b that they lead to.
//!
//! With ⁻ for the step before, F ← 1 + decay ρ⁻F and g ← γc⁻g + mφ, where m = λ + (1 − λ)F. Both
//! return to 0 when an episode ends. The trace is e = ρg.

use linalg::{Matrix, add_scaled, largest};

use crate::mdp::rows;
use crate::stationary::{stationary, sum_until};
use crate::{Law, Mdp, Means, Result, Step, require};

/// What a rule keeps of its past samples. The default keeps nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// λ, or ABTD's ζ.
    pub lambda: f64,
    /// How that gives c.
    pub cut: Cut,
    /// The decay of the emphasis F. With 0 there is no emphasis, since m is 1.
    pub decay: f64,
}

/// The share c of the trace that outlives a step, before the discount.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cut {
    /// λρ.
    #[default]
    Ratio,
    /// λ · target.
    TreeBackup,
    /// λ · min(1, ρ).
    Vtrace,
    /// target · min(k, 1 / max(target, behavior)).
    Abtd {
        /// What ζ stands for, on this model.
        k: f64,
    },
}

impl Cut {
    /// ABTD's, for the steps that can occur.
    pub fn abtd(zeta: f64, steps: &[Step]) -> Self {
        let limits = || steps.iter().map(|step| step.target.max(step.behavior).recip());
        let (p, q) = (limits().fold(f64::INFINITY, f64::min), largest(limits()));
        Self::Abtd { k: 2.0 * zeta * p + (2.0 * zeta - 1.0).max(0.0) * (q - 2.0 * p) }
    }
}

impl Trace {
    /// A step's c, which is at most its ρ.
    pub fn c(&self, &Step { target, behavior, rho, .. }: &Step) -> f64 {
        match self.cut {
            Cut::Ratio => self.lambda * rho,
            Cut::TreeBackup => self.lambda * target,
            Cut::Vtrace => self.lambda * rho.min(1.0),
            Cut::Abtd { k } => target * k.min(target.max(behavior).recip()),
        }
    }

    /// Whether m can differ from 1.
    pub fn is_emphatic(&self) -> bool {
        self.decay > 0.0 && self.lambda < 1.0
    }
}

impl Mdp {
    /// The means of eψᵀ and of re, as A and b, and C. With Q the moves weighted by c, and Ψ and r̄ each
    /// state's means of ρψ and ρr, (A, b) = Φᵀ diag(w) (I − γQ)⁻¹ (Ψ, r̄).
    pub fn traced_means(&self, trace: &Trace) -> Result<Means> {
        let (states, d) = (self.features.height(), self.features.width());
        let (psi, rewards) = self.mean_steps();
        let moves = self.leaking(|step| self.gamma * trace.c(step));
        let own = |state: usize, j| match state < states {
            true => psi.row(state).get(j).copied().unwrap_or(rewards[state]),
            false => 0.0,
        };
        let sums = sum_until(&moves, states, d + 1, own);
        require!(
            sums.entries().iter().all(|sum| sum.is_finite()),
            "gamma and lambda are 1, and the target policy need not end an episode, so the trace has \
             no finite mean; lower one of them"
        );
        let mut means = Means { a: Matrix::zeros(d, d), b: vec![0.0; d], ..self.means() };
        for ((phi, sums), w) in self.features.rows().zip(sums.rows()).zip(self.emphases(trace)?) {
            means.a.add_outer(w, phi, &sums[..d]);
            add_scaled(&mut means.b, w * sums[d], phi);
        }
        Ok(means)
    }

    /// w = λπ + (1 − λ)(I − decay Tᵀ)⁻¹π, with T the target policy's moves.
    fn emphases(&self, trace: &Trace) -> Result<Vec<f64>> {
        let (chain, states) = (&self.process.chain, self.features.height());
        let pi = chain.spread(&chain.stationary, states);
        if !trace.is_emphatic() {
            return Ok(pi);
        }
        // The second term counts the visits of a chain between two leaks, if each leads back to π.
        let mut p = Matrix::zeros(states + 1, states + 1);
        p.row_mut(0)[1..].copy_from_slice(&pi);
        let moves = self.leaking(|step| trace.decay * step.rho);
        for (state, row) in moves[..states].iter().enumerate() {
            row.iter().for_each(|&(next, q)| p[(state + 1, (next + 1) % (states + 1))] = q);
        }
        let shares = stationary(p);
        let w = |(pi, share)| trace.lambda * pi + (1.0 - trace.lambda) * share / shares[0];
        let w: Vec<f64> = pi.iter().zip(&shares[1..]).map(w).collect();
        require!(
            w.iter().all(|w| w.is_finite()),
            "decay is 1, and the target policy need not end an episode, so the emphasis has no finite \
             mean; give a lower algorithm.decay"
        );
        Ok(w)
    }

    /// The moves, where a step passes on `kept` of its ρ and the rest leaks to one more state.
    fn leaking(&self, kept: impl Fn(&Step) -> f64) -> Vec<Law> {
        let end = self.features.height();
        let mut moves = rows(&self.steps, end + 1, |step, row| {
            row[step.next.unwrap_or(end)] += step.probability * kept(step);
            row[end] += step.probability * (step.rho - kept(step)).max(0.0);
        });
        moves.iter_mut().filter(|row| row.is_empty()).for_each(|row| row.push((end, 1.0)));
        moves
    }

    /// Whether a sum that each step multiplies by a `factor`, and that an episode's end clears, has a
    /// finite variance under π. It has if H, the moves weighted by the factor's square, has a spectral
    /// radius under 1, which is when (I − H)v = 1 has a positive solution.
    pub fn has_finite_variance(&self, factor: impl Fn(&Step) -> f64) -> bool {
        let n = self.process.chain.states.len();
        let mut h = Matrix::zeros(n, n);
        for (step, sample) in self.steps.iter().zip(&self.process.samples) {
            if step.next.is_some() && self.process.chain.stationary[sample.state] > 0.0 {
                h[(sample.state, sample.then)] += step.probability * factor(step).powi(2);
            }
        }
        if h.rows().all(|row| row.iter().sum::<f64>() < 1.0) {
            return true;
        }
        let rest = Matrix::from_fn(n, n, |i, j| f64::from(i == j) - h[(i, j)]);
        drop(h);
        rest.solve(&Matrix::new(1, vec![1.0; n]))
            .entries()
            .iter()
            .all(|v| v.is_finite() && *v > 0.0)
    }

    /// The same MDP, with the behavior policy as its target.
    pub fn on_policy(&self) -> Self {
        let mut mdp = self.clone();
        for step in mdp.steps.iter_mut().chain(&mut mdp.unreached) {
            (step.target, step.rho) = (step.behavior, 1.0);
        }
        mdp
    }
}
