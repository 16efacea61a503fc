//! Projected gradient descent and ascent on a quadratic saddle problem, over lanes.

use std::sync::Arc;

use lanes::{Isa, Simd, Vector, Wide, each};
use mdp::SaddleModel;
use sampler::Samples;

use crate::kernel::plain::{LaneRule, Plain, add_scaled, dot, gather, project};
use crate::{Domain, Method, Sizes};

/// z ← Proj(z − αG), where G = (N̂x − Âᵀy, Âx + M̂y − b̂).
pub struct Gda {
    /// The problem.
    pub model: Arc<SaddleModel>,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls to project on.
    pub domain: Domain,
}

impl Gda {
    /// The rule on its kernel, with these instructions.
    #[inline(never)]
    pub fn on(self, isa: Isa) -> Arc<dyn Method> {
        Arc::new(Plain(self, isa))
    }
}

impl LaneRule for Gda {
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut [Wide],
        samples: &Samples,
        sizes: Sizes,
        spare: &mut [Wide],
    ) {
        let q = each(|lane| &self.model.samples[samples[lane] as usize]);
        let ((gradient, row), n) = (spare.split_at_mut(z.len()), q[0].a.width());
        let ((x, y), (gx, gy)) = (z.split_at_mut(n), gradient.split_at_mut(n));
        for (j, gx) in gx.iter_mut().enumerate() {
            *gx = dot(simd, gather(simd, each(|lane| q[lane].n.row(j)), row), x).store();
        }
        for (i, gy) in gy.iter_mut().enumerate() {
            let m_y = dot(simd, gather(simd, each(|lane| q[lane].m.row(i)), row), y);
            let a = gather(simd, each(|lane| q[lane].a.row(i)), row);
            add_scaled(simd, gx, simd.splat(-1.0) * simd.load(&y[i]), a);
            *gy = (dot(simd, a, x) + m_y - simd.load(&Wide(each(|lane| q[lane].b[i])))).store();
        }
        add_scaled(simd, x, simd.splat(-sizes.alpha), gx);
        add_scaled(simd, y, simd.splat(-sizes.dual * self.dual_ratio), gy);
        project(simd, x, self.domain.x);
        project(simd, y, self.domain.y);
    }
}
