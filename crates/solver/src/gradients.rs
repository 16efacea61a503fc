//! An objective's gradients at eight points at once.

use lanes::{Simd, Vector, Wide, each};
use linalg::Matrix;
use sampler::Samples;

use crate::kernel::plain::{add_scaled, dot};
use crate::{Metric, Objective};

/// g and G of a saddle problem, with room for their work.
pub struct LaneGradients<'a> {
    objective: &'a Objective,
    jacobian: Matrix,
    /// An MDP's φ and ψ.
    rows: [Vec<Wide>; 2],
    /// One lane's point and gradient.
    lane: [Vec<f64>; 2],
}

impl<'a> LaneGradients<'a> {
    /// The gradients of an objective, with room for their work.
    pub fn new(objective: &'a Objective) -> Self {
        let rows = [(); 2].map(|()| vec![Wide::ZERO; objective.primal()]);
        let lane = [(); 2].map(|()| objective.solution.clone());
        Self { objective, jacobian: objective.mean.jacobian(), rows, lane }
    }

    /// g(z) = Jz − (0, b).
    #[inline(always)]
    pub fn mean<S: Simd>(&self, simd: S, z: &[Wide], g: &mut [Wide]) {
        let b = &self.objective.mean.b;
        let primal = self.objective.primal();
        for (i, g) in g.iter_mut().enumerate() {
            let mut sum = simd.splat(if i < primal { 0.0 } else { -b[i - primal] });
            for (&entry, z) in self.jacobian.row(i).iter().zip(z) {
                sum = sum + simd.splat(entry) * simd.load(z);
            }
            *g = sum.store();
        }
    }

    /// G(z, ξ), for each lane's own ξ.
    #[inline(always)]
    pub fn of_samples<S: Simd>(&mut self, simd: S, z: &[Wide], samples: &Samples, g: &mut [Wide]) {
        let Some(mdp) = self.objective.mdp() else { return self.lane_by_lane(z, samples, g) };
        let [phi, psi] = &mut self.rows;
        let steps = each(|lane| &mdp.steps[samples[lane] as usize]);
        for (lane, step) in steps.into_iter().enumerate() {
            let rows = mdp.phi(step).iter().zip(mdp.psi(step));
            for ((phi, psi), own) in phi.iter_mut().zip(psi.iter_mut()).zip(rows) {
                phi.0[lane] = *own.0;
                psi.0[lane] = own.1;
            }
        }
        let minus_rho = simd.load(&Wide(each(|lane| -steps[lane].rho)));
        let reward = simd.load(&Wide(each(|lane| steps[lane].reward)));
        let (x, y) = z.split_at(phi.len());
        let h = dot(simd, phi, y);
        let delta = reward - dot(simd, psi, x);
        for (g, psi) in g.iter_mut().zip(&*psi) {
            *g = (minus_rho * h * simd.load(psi)).store();
        }
        let gy = &mut g[phi.len()..];
        for (g, phi) in gy.iter_mut().zip(&*phi) {
            *g = (minus_rho * delta * simd.load(phi)).store();
        }
        match self.objective.metric {
            Metric::Identity => add_scaled(simd, gy, simd.splat(1.0), y),
            Metric::Covariance => add_scaled(simd, gy, h, phi),
        }
    }

    fn lane_by_lane(&mut self, z: &[Wide], samples: &Samples, g: &mut [Wide]) {
        let [point, gradient] = &mut self.lane;
        for (lane, &sample) in samples.iter().enumerate() {
            point.iter_mut().zip(z).for_each(|(own, z)| *own = z.0[lane]);
            self.objective.gradient(point, sample as usize, gradient);
            g.iter_mut().zip(&*gradient).for_each(|(g, own)| g.0[lane] = *own);
        }
    }
}
