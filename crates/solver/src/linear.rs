//! The rules whose sample is a state's matrices, `gda` and `lsa`, over lanes.
//!
//! Each lane has matrices of its own. So a vector runs down a column, and only the product is
//! transposed, which has n entries to the matrix's n². The sums are added in the order of the scalar
//! reference, and so have its digits.

use std::sync::Arc;

use lanes::{Isa, LANES, Simd, Vector, Wide, each};
use linalg::Matrix;
use mdp::{Quadratic, SaddleModel};
use sampler::Samples;

use crate::kernel::plain::{LaneRule, Plain, add_scaled, project};
use crate::{Domain, Method, Sizes};

/// A model, laid out column by column.
pub struct Columns {
    a: ByState,
    minus_b: ByState,
    /// M, N and −Aᵀ, if there is a y.
    saddle: Option<[ByState; 3]>,
}

impl Columns {
    /// Lays it out.
    pub fn new(model: &SaddleModel) -> Self {
        let of = |transpose: fn(&Quadratic) -> Matrix, sign| {
            ByState::new(&model.samples, transpose, sign)
        };
        let saddle =
            || [of(|q| q.m.clone(), 1.0), of(|q| q.n.clone(), 1.0), of(|q| q.a.clone(), -1.0)];
        Self {
            a: of(|q| q.a.transposed(), 1.0),
            minus_b: of(|q| Matrix::new(q.b.len(), q.b.clone()), -1.0),
            saddle: model.has_y.then(saddle),
        }
    }
}

/// A matrix for each state, or one for all of them.
struct ByState {
    height: usize,
    /// From one state's matrix to the next one's.
    stride: usize,
    /// With room at the end to load a whole vector from any entry.
    entries: Vec<f64>,
}

/// For each lane, a vector of eight consecutive rows.
type Rows<S> = [<S as Simd>::V; LANES];

impl ByState {
    fn new(samples: &[Quadratic], transpose: fn(&Quadratic) -> Matrix, sign: f64) -> Self {
        let first = transpose(&samples[0]);
        let varies = samples.iter().any(|q| transpose(q).entries() != first.entries());
        let (size, count) = (first.entries().len(), if varies { samples.len() } else { 1 });
        let mut entries = Vec::with_capacity(count * size + LANES);
        for q in &samples[..count] {
            entries.extend(transpose(q).entries().iter().map(|entry| sign * entry));
        }
        entries.extend([0.0; LANES]);
        Self { height: first.width(), stride: size * usize::from(varies), entries }
    }

    /// `rows` plus those from `top` on of each lane's matrix times its v. Rows past the last are junk.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        (simd, samples, top): (S, &Samples, usize),
        v: &[Wide],
        mut rows: Rows<S>,
    ) -> Rows<S> {
        let length = (v.len() - 1) * self.height + LANES;
        let own = each(
            #[inline(always)]
            |lane| &self.entries[samples[lane] as usize * self.stride + top..][..length],
        );
        for (j, v) in v.iter().enumerate() {
            for lane in 0..LANES {
                let column = own[lane][j * self.height..].first_chunk().expect("there is room");
                rows[lane] = rows[lane] + simd.load(&Wide(*column)) * simd.splat(v.0[lane]);
            }
        }
        rows
    }
}

/// Writes rows as coordinates, four at a time while any of the `left` ones remain.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: Rows<S>, to: &mut [Wide; LANES], left: usize) {
    let rows = each(
        #[inline(always)]
        |lane| rows[lane].store(),
    );
    for (k, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
        if 4 * k < left {
            let [a, b, c, d] = simd.quads(each(|lane| &rows[lane].0.as_chunks().0[k]));
            *to = [a.store(), b.store(), c.store(), d.store()];
        }
    }
}

/// z ← Proj(z − αG), where G = (N̂x − Âᵀy, Âx + M̂y − b̂), or with no y Âx − b̂.
pub struct Linear {
    /// The model.
    pub columns: Arc<Columns>,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls to project on.
    pub domain: Domain,
}

impl Linear {
    /// The rule on its kernel, with these instructions.
    #[inline(never)]
    pub fn on(self, isa: Isa) -> Arc<dyn Method> {
        Arc::new(Plain(self, isa))
    }
}

impl LaneRule for Linear {
    #[inline(always)]
    fn steps<S: Simd>(
        &self,
        simd: S,
        [z, sum]: [&mut [Wide]; 2],
        samples: &[Samples],
        sizes: Sizes<&[f64]>,
    ) {
        let Columns { a, minus_b, saddle } = &*self.columns;
        let primal = saddle.as_ref().map_or(z.len(), |[_, n, _]| n.height);
        let [mut gx, mut gy] = [primal, z.len() - primal]
            .map(|length| vec![[Wide::ZERO; LANES]; length.div_ceil(LANES)]);
        let (zero, one) = ([simd.splat(0.0); LANES], [Wide::splat(1.0)]);
        for (samples, sizes) in samples.iter().zip(sizes.iter()) {
            add_scaled(simd, sum, simd.splat(sizes.weight), z);
            let (x, y) = z.split_at_mut(primal);
            for (top, gx) in (0..).step_by(LANES).zip(&mut gx) {
                let at = (simd, samples, top);
                let rows = match saddle {
                    Some([_, n, minus_a_t]) => minus_a_t.add(at, y, n.add(at, x, zero)),
                    None => minus_b.add(at, &one, a.add(at, x, zero)),
                };
                transpose(simd, rows, gx, x.len() - top);
            }
            if let Some([m, ..]) = saddle {
                for (top, gy) in (0..).step_by(LANES).zip(&mut gy) {
                    let at = (simd, samples, top);
                    let (a_x, m_y) = (a.add(at, x, zero), m.add(at, y, zero));
                    let both = each(
                        #[inline(always)]
                        |lane| a_x[lane] + m_y[lane],
                    );
                    transpose(simd, minus_b.add(at, &one, both), gy, y.len() - top);
                }
                add_scaled(simd, y, simd.splat(-sizes.dual * self.dual_ratio), gy.as_flattened());
                project(simd, y, self.domain.y);
            }
            add_scaled(simd, x, simd.splat(-sizes.alpha), gx.as_flattened());
            project(simd, x, self.domain.x);
        }
    }
}
