//! How much one bad sample can enlarge the error: the largest ‖I + ΛB̂‖.

use linalg::{Matrix, add_scaled, dot, largest, norm};
use mdp::{Mdp, Step, Trace};

use crate::dynamics::Dynamics;
use crate::stepping::Sizes;

/// A bound on that norm for a step of any size. With ΛB̂ = αS, its square is at most
/// 1 + 2α λmax((S + Sᵀ)/2) + α²‖S‖².
pub struct Growth {
    samples: Vec<Rates>,
    /// y's step over x's, as S has it.
    dual_share: f64,
}

/// What that bound needs of one sample's S.
struct Rates {
    /// λmax((S + Sᵀ)/2), the fastest that S lengthens a vector.
    outward: f64,
    /// The spectral norm of S.
    norm: f64,
}

impl Growth {
    /// The most that a step of these sizes can multiply the error by. It is at least 1.
    pub fn of_step(&self, sizes: Sizes) -> f64 {
        let alpha = sizes.alpha.max(sizes.dual / self.dual_share);
        let square =
            |rates: &Rates| 1.0 + 2.0 * alpha * rates.outward + (alpha * rates.norm).powi(2);
        self.samples.iter().map(square).fold(1.0, f64::max).sqrt()
    }
}

impl Dynamics {
    /// How its errors can grow, given the sizes of its first step.
    pub fn growth(&self, first: Sizes) -> Growth {
        let dual_share = first.dual / first.alpha;
        let scales = self.steps(Sizes { alpha: 1.0, dual: dual_share, ..first });
        let samples = match self.objective.mdp().zip(self.objective.trace) {
            Some((mdp, trace)) => {
                // Both x and y can move along the trace, each by a product with x and one with y.
                let norm = 2.0 * largest(scales) * largest_traced_slope(mdp, &trace);
                vec![Rates { outward: norm / 2.0, norm }]
            }
            None => {
                let all = 0..self.objective.model.process().samples.len();
                all.map(|sample| self.rates(sample, &scales)).collect()
            }
        };
        Growth { samples, dual_share }
    }

    fn rates(&self, sample: usize, scales: &[f64]) -> Rates {
        let basis = self.moving_directions(sample);
        let images = Vec::from_iter(basis.iter().map(|direction| {
            let image = self.slope_along(sample, direction);
            Vec::from_iter(image.iter().zip(scales).map(|(entry, scale)| entry * scale))
        }));
        let s = Matrix::from_fn(basis.len(), basis.len(), |i, j| dot(&basis[i], &images[j]));
        Rates { outward: s.symmetric_part().eigen().max(), norm: s.norm() }
    }

    /// Orthonormal directions of z, outside which a sample enlarges nothing. In an MDP, x and y each
    /// move in the plane of φ and ψ.
    fn moving_directions(&self, sample: usize) -> Vec<Vec<f64>> {
        let n = self.centre().len();
        let Some(mdp) = self.objective.mdp() else {
            return Matrix::identity(n).rows().map(Vec::from).collect();
        };
        let step = &mdp.steps[sample];
        let along = unit(mdp.phi(step).to_vec());
        let mut across = Vec::from_iter(mdp.psi(step));
        let size = norm(&across);
        let overlap = dot(&across, &along);
        add_scaled(&mut across, -overlap, &along);
        // What is left of a ψ along φ is rounding, which points anywhere.
        let across = if norm(&across) > 1e-9 * size { unit(across) } else { vec![0.0; n / 2] };
        let zeros = vec![0.0; n / 2];
        let in_x = [&along, &across].map(|direction| [&direction[..], &zeros].concat());
        let in_y = [&along, &across].map(|direction| [&zeros[..], direction].concat());
        in_x.into_iter().chain(in_y).collect()
    }
}

/// A vector over its length, unless it is 0.
fn unit(mut v: Vec<f64>) -> Vec<f64> {
    let length = norm(&v).max(f64::MIN_POSITIVE);
    v.iter_mut().for_each(|entry| *entry /= length);
    v
}

/// A bound on ‖e‖ ‖ψ‖, which is infinite if a run of samples can lengthen the trace for ever.
fn largest_traced_slope(mdp: &Mdp, trace: &Trace) -> f64 {
    let over_steps = |size: &dyn Fn(&Step) -> f64| largest(mdp.steps.iter().map(size));
    let geometric_sum = |factor: &dyn Fn(&Step) -> f64| {
        let ratio = over_steps(&|step| step.next.map_or(0.0, |_| factor(step)));
        (1.0 - ratio).max(0.0).recip()
    };
    let emphasis =
        if trace.is_emphatic() { geometric_sum(&|step| trace.decay * step.rho) } else { 1.0 };
    let phi = over_steps(&|step| norm(mdp.phi(step)));
    let rho_psi = over_steps(&|step| step.rho * norm(&Vec::from_iter(mdp.psi(step))));
    emphasis * geometric_sum(&|step| mdp.gamma * trace.c(step)) * phi * rho_psi
}
