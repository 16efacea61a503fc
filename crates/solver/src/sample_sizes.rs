//! How large each sample is: the noise that it adds at the solution, and its slope.

use linalg::{Matrix, dot, norm};
use mdp::{Model, Quadratic, Step};

use crate::objective::Objective;

/// Noise under this share of the terms that cancel in it is rounding.
const ROUNDING: f64 = 1e-12;

/// Two sizes for each sample of a process.
#[derive(Clone, Debug)]
pub struct SampleSizes {
    /// ‖ε‖, the length of its step at the solution.
    pub noise: Vec<f64>,
    /// How fast its step changes with the iterate, which in an MDP is ‖Â‖.
    pub slope: Vec<f64>,
}

impl Objective {
    /// The sizes of its samples. Under a trace they are those of the newest sample alone.
    pub fn sample_sizes(&self) -> SampleSizes {
        let solution_size = norm(&self.solution);
        let mut gradient = vec![0.0; self.solution.len()];
        let mut sizes = SampleSizes { noise: Vec::new(), slope: Vec::new() };
        for (sample, norms) in self.sample_norms().into_iter().enumerate() {
            let slope = if self.mdp().is_some() { norms.a } else { norms.a + norms.m + norms.n };
            self.gradient(&self.solution, sample, &mut gradient);
            let noise = norm(&gradient);
            let is_rounding = noise <= ROUNDING * (norms.b + slope * solution_size);
            sizes.noise.push(if is_rounding { 0.0 } else { noise });
            sizes.slope.push(slope);
        }
        sizes
    }

    /// Each sample's vᵀÂv, where v is the unit direction in which one sample pulls hardest. Their mean is
    /// taken as ‖Av‖, since a mean step that turns the error also keeps it from growing.
    pub fn slopes_along(&self, pulling: usize) -> Vec<f64> {
        let (mean, v, slopes): (_, _, Vec<f64>) = match &self.model {
            Model::Mdp(mdp) => {
                let phi = mdp.phi(&mdp.steps[pulling]);
                let length = norm(phi).max(f64::MIN_POSITIVE);
                let v = Vec::from_iter(phi.iter().map(|entry| entry / length));
                let along = mdp.features.apply(&v);
                let slope = |step: &Step| {
                    let later = step.next.map_or(0.0, |next| mdp.gamma * along[next]);
                    step.rho * along[step.state] * (along[step.state] - later)
                };
                let slopes = mdp.steps.iter().map(slope).collect();
                (self.mean.a.clone(), v, slopes)
            }
            Model::Saddle(model) => {
                let own = self.slope_of(&model.samples[pulling]);
                let mut symmetric = own.transposed();
                symmetric.add_scaled(1.0, &own);
                let spectrum = symmetric.eigen();
                let end = if spectrum.max() >= -spectrum.min() { own.width() - 1 } else { 0 };
                let v = spectrum.vectors.row(end).to_vec();
                let slopes =
                    model.samples.iter().map(|at| dot(&v, &self.slope_of(at).apply(&v))).collect();
                (self.slope_of(&self.mean), v, slopes)
            }
        };
        let own_mean: f64 =
            self.model.process().weights().zip(&slopes).map(|(w, slope)| w * slope).sum();
        let pull = norm(&mean.apply(&v));
        slopes.iter().map(|slope| slope - own_mean + pull).collect()
    }

    /// The derivative in z of a saddle model's gradient.
    fn slope_of(&self, coefficients: &Quadratic) -> Matrix {
        if self.has_y() { coefficients.jacobian() } else { coefficients.a.clone() }
    }

    /// Whether a step of this size on a sample, taken again and again, enlarges some error.
    pub fn amplifies(&self, sample: usize, alpha: f64) -> bool {
        let factor = match &self.model {
            Model::Mdp(mdp) => {
                let step = &mdp.steps[sample];
                let eigenvalue = step.rho * dot(mdp.phi(step), &Vec::from_iter(mdp.psi(step)));
                (1.0 - alpha * eigenvalue).abs()
            }
            Model::Saddle(model) => {
                let slope = self.slope_of(&model.samples[sample]);
                let mut step = Matrix::identity(slope.width());
                step.add_scaled(-alpha, &slope);
                step.norm()
            }
        };
        factor > 1.0 + 1e-9
    }
}
