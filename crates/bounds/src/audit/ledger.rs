//! The running sums of the proof, with a trajectory in each lane.

use lanes::{Simd, Task, Vector, Wide};
use linalg::norm;
use sampler::Samples;
use solver::plain::{add_scaled, dot, project};
use solver::{Domain, LaneGradients};

use super::{LEAST_BOUND, Proof};

/// Σ α (p[t] − z)ᵀ q[t], as a function of z.
#[derive(Clone)]
pub(super) struct Regret {
    at_zero: Wide,
    slope: Vec<Wide>,
}

impl Regret {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, alpha: f64, p: &[Wide], q: &[Wide]) {
        self.at_zero = (simd.load(&self.at_zero) + simd.splat(alpha) * dot(simd, p, q)).store();
        add_scaled(simd, &mut self.slope, simd.splat(-alpha), q);
    }

    fn slope(&self, lane: usize) -> Vec<f64> {
        self.slope.iter().map(|entry| entry.0[lane]).collect()
    }

    pub fn at(&self, lane: usize, z: &[f64]) -> f64 {
        self.at_zero.0[lane] + linalg::dot(&self.slope(lane), z)
    }

    pub fn maximiser(&self, lane: usize, primal: usize, domain: Domain) -> Vec<f64> {
        let on_sphere = |half: &[f64], radius: f64| {
            let length = norm(half).max(f64::MIN_POSITIVE);
            Vec::from_iter(half.iter().map(|entry| radius * (entry / length)))
        };
        let slope = self.slope(lane);
        [on_sphere(&slope[..primal], domain.x), on_sphere(&slope[primal..], domain.y)].concat()
    }
}

pub(super) struct Ledger<'a> {
    proof: &'a Proof<'a>,
    /// The steps so far.
    pub t: u64,
    z: Vec<Wide>,
    v: Vec<Wide>,
    weighted_z: Vec<Wide>,
    pub step_sum: f64,
    /// (a), (d), (e) and the whole.
    pub regrets: [Regret; 4],
    pub b: Wide,
    pub c: Wide,
    /// Rings of α and of z at the last τ steps, for Lemma 3.
    recent: (Vec<f64>, Vec<Wide>),
    /// Where that lemma, as printed and as corrected, came nearest to failing: its sides and their ratio.
    pub drift: [[Wide; 3]; 2],
}

impl<'a> Ledger<'a> {
    pub fn new(proof: &'a Proof<'a>) -> Self {
        let z = Vec::from_iter(proof.start.iter().copied().map(Wide::splat));
        let tau = proof.tau as usize;
        let zero = vec![Wide::ZERO; z.len()];
        Self {
            proof,
            t: 0,
            recent: (vec![0.0; tau], zero.repeat(tau)),
            v: z.clone(),
            z,
            regrets: std::array::from_fn(|_| Regret { at_zero: Wide::ZERO, slope: zero.clone() }),
            weighted_z: zero,
            step_sum: 0.0,
            b: Wide::ZERO,
            c: Wide::ZERO,
            drift: Default::default(),
        }
    }

    /// Takes a step for each ξ[t] of `now`, given each ξ[t+τ].
    pub fn advance(&mut self, now: &[Samples], later: &[Samples]) {
        self.proof.isa.run(Steps { ledger: self, now, later });
    }

    pub fn average(&self) -> Vec<Wide> {
        self.weighted_z.iter().map(|&z| z / Wide::splat(self.step_sum)).collect()
    }

    /// Lemma 3, over one step and over the τ steps that the proof uses it for, given α[t+1].
    #[inline(always)]
    fn check_drift<S: Simd>(&mut self, simd: S, alpha: f64) {
        let &Proof { tau, theorem, .. } = self.proof;
        let n = self.z.len();
        for lag in [0, self.t.min(tau) - 1] {
            let place = ((self.t - lag) % tau) as usize;
            let then = self.recent.0[place];
            let mut squares = simd.splat(0.0);
            for (old, z) in self.recent.1[place * n..].iter().zip(&self.z) {
                let change = simd.splat(then) * simd.load(old) - simd.splat(alpha) * simd.load(z);
                squares = squares + change * change;
            }
            let measured = squares.sqrt();
            for (worst, steps) in self.drift.iter_mut().zip([lag, lag + 1]) {
                let bound = theorem.diameter * (then - alpha)
                    + theorem.constants.l1 * steps as f64 * then * then;
                let strain = measured * simd.splat(bound.max(LEAST_BOUND).recip());
                let most = simd.load(&worst[2]);
                for (worst, new) in worst.iter_mut().zip([measured, simd.splat(bound), strain]) {
                    // A path that has become NaN stays so, and this keeps that.
                    *worst = most.if_above(strain, simd.load(worst), new).store();
                }
            }
        }
    }
}

struct Steps<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    now: &'a [Samples],
    later: &'a [Samples],
}

impl Task for Steps<'_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let ledger = self.ledger;
        let Proof { objective, domain, schedule, horizon, tau, .. } = *ledger.proof;
        let n = ledger.z.len();
        let primal = objective.primal();
        let [mut g, mut g_now, mut g_later, mut w, mut delta] =
            std::array::from_fn(|_| vec![Wide::ZERO; n]);
        let mut gradients = LaneGradients::new(objective);
        let mut alpha = schedule.alpha(ledger.t + 1);
        for (now, later) in self.now.iter().zip(self.later) {
            ledger.t += 1;
            let Ledger { t, z, v, regrets: [a, d, e, whole], b, c, .. } = ledger;
            gradients.mean(simd, z, &mut g);
            gradients.of_samples(simd, z, now, &mut g_now);
            whole.add(simd, alpha, z, &g);
            if *t <= horizon - tau {
                gradients.of_samples(simd, z, later, &mut g_later);
                difference(simd, &mut w, z, v);
                difference(simd, &mut delta, &g, &g_now);
                let mean = dot(simd, &w, &g);
                let sooner = dot(simd, &w, &g_now);
                let later = dot(simd, &w, &g_later);
                a.add(simd, alpha, z, &g_now);
                *b = (simd.load(b) + simd.splat(alpha) * (mean - later)).store();
                *c = (simd.load(c) + simd.splat(alpha) * (later - sooner)).store();
                d.add(simd, alpha, v, &delta);
                descend(simd, v, alpha, &delta, (primal, domain));
            } else {
                e.add(simd, alpha, z, &g);
            }
            let place = (*t % tau) as usize;
            ledger.step_sum += alpha;
            add_scaled(simd, &mut ledger.weighted_z, simd.splat(alpha), z);
            ledger.recent.0[place] = alpha;
            ledger.recent.1[place * n..][..n].copy_from_slice(z);
            descend(simd, z, alpha, &g_now, (primal, domain));
            alpha = schedule.alpha(*t + 1);
            ledger.check_drift(simd, alpha);
        }
    }
}

/// z ← Proj(z − α · gradient).
#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    z: &mut [Wide],
    alpha: f64,
    gradient: &[Wide],
    (primal, domain): (usize, Domain),
) {
    add_scaled(simd, z, simd.splat(-alpha), gradient);
    project(simd, &mut z[..primal], domain.x);
    project(simd, &mut z[primal..], domain.y);
}

#[inline(always)]
fn difference<S: Simd>(simd: S, to: &mut [Wide], a: &[Wide], b: &[Wide]) {
    for (to, (a, b)) in to.iter_mut().zip(a.iter().zip(b)) {
        *to = (simd.load(a) - simd.load(b)).store();
    }
}
