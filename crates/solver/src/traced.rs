//! The rules with traces, and mirror-prox, as on paper.
//!
//! Those that differ only in how the trace is cut are one rule here, since each sample's c is looked
//! up in a table: `tb`, `vtrace` and `abtd` are `td`, and so is `etd` but for its m.

use std::sync::Arc;

use lanes::{Isa, Simd, Vector, Wide};
use mdp::Trace;
use sampler::Samples;

use crate::kernel::plain::{LaneRule, Plain, add_scaled};
use crate::kernel::points::{Outcome, Row, Seen, Term, TracedRows, Width};
use crate::kernel::points::{add, load, project, scale, store};
use crate::{Method, Rule, Sizes, Update};

/// The numbers that one step leaves the next: what is kept of g, of u, and of F.
const CARRIED: usize = 3;

/// A rule with a trace.
pub struct Traced {
    /// The model, laid out for that trace.
    pub rows: Arc<TracedRows>,
    /// The rule that it is at λ = 0.
    pub update: Update,
    /// The trace.
    pub trace: Trace,
    /// Whether each step takes the directions that it finds after a trial step. Only `Gtd2` may.
    pub is_mirror_prox: bool,
}

/// What the directions are made of, apart from x and y.
#[derive(Clone, Copy)]
struct Sample<'a, V> {
    reward: V,
    phi: Term<'a, V>,
    /// γφ'.
    next: Term<'a, V>,
    e: Term<'a, V>,
    u: Term<'a, V>,
    rho: V,
}

impl<V: Vector> Sample<'_, V> {
    /// δ, h = φᵀy and eᵀy.
    #[inline(always)]
    fn products(self, x: &[V], y: &[V]) -> [V; 3] {
        [self.reward + self.next.dot(x) - self.phi.dot(x), self.phi.dot(y), self.e.dot(y)]
    }
}

impl Traced {
    /// The rule on its kernel, with these instructions.
    #[inline(never)]
    pub fn on(self, isa: Isa) -> Arc<dyn Method> {
        Arc::new(Plain(self, isa))
    }

    /// Moves x and y along the directions that have these products, and projects them.
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        (rule, sizes): (Rule, Sizes),
        Sample { phi, next, e, u, rho, .. }: Sample<S::V>,
        [delta, h, e_y]: [S::V; 3],
        [x, y]: [&mut [S::V]; 2],
    ) {
        let eta = sizes.dual * self.update.dual_ratio;
        let alpha = simd.splat(sizes.alpha);
        let alpha_y = simd.splat(eta);
        let correction = next * (simd.splat(self.trace.lambda - 1.0) * e_y);
        match rule {
            Rule::Td => add(x, alpha, [e * delta]),
            Rule::Gtd => {
                add(x, alpha, [phi * (rho * h), correction]);
                scale(y, simd.splat(1.0 - eta));
                add(y, alpha_y, [e * delta]);
            }
            Rule::Gtd2 => {
                add(x, alpha, [phi * (rho * h), correction]);
                add(y, alpha_y, [e * delta, -phi * h]);
            }
            Rule::Tdc | Rule::Tdrc { .. } => {
                add(x, alpha, [e * delta, correction]);
                if let Rule::Tdrc { beta } = rule {
                    scale(y, simd.splat(1.0 - eta * beta));
                }
                add(y, alpha_y, [e * delta, -phi * h]);
            }
            Rule::Htd => {
                let u_y = u.dot(y);
                add(x, alpha, [e * delta, phi * (e_y - u_y), -next * (e_y - u_y)]);
                add(y, alpha_y, [e * delta, -phi * u_y, next * u_y]);
            }
        }
        project(simd, x, self.update.domain.x);
        if rule != Rule::Td {
            project(simd, y, self.update.domain.y);
        }
    }

    /// The memory follows x and y: the [`CARRIED`] numbers, g, and for `Htd` u.
    #[inline(always)]
    fn steps_of<S: Simd, R: Row>(
        &self,
        simd: S,
        (rule, table): (Rule, &[Outcome<R>]),
        [z, sum]: [&mut [Wide]; 2],
        samples: &[Samples],
        sizes: Sizes<&[f64]>,
    ) {
        let d = self.rows.d;
        let gamma = self.rows.gamma;
        let Trace { lambda, decay, .. } = self.trace;
        let (z, memory) = z.split_at_mut(2 * d);
        let (carried, traces) = memory.split_first_chunk_mut::<CARRIED>().expect("it has memory");
        let z = z.split_at_mut(d);
        let sum = sum.split_at_mut(d);
        let traces = traces.split_at_mut(d);
        let mut x = load::<S, R>(simd, d, z.0);
        let mut y = load::<S, R>(simd, d, z.1);
        let mut sum_x = load::<S, R>(simd, d, sum.0);
        let mut sum_y = load::<S, R>(simd, d, sum.1);
        let mut g = load::<S, R>(simd, d, traces.0);
        let mut u = load::<S, R>(simd, d, traces.1);
        let zero = simd.splat(0.0);
        let mut phi = R::filled(d, zero);
        let mut next = R::filled(d, zero);
        let mut trial_x = R::filled(d, zero);
        let mut trial_y = R::filled(d, zero);
        let mut g_kept = simd.load(&carried[0]);
        let mut u_kept = simd.load(&carried[1]);
        let mut f_kept = simd.load(&carried[2]);
        let one = simd.splat(1.0);
        let has_y = rule != Rule::Td;

        for (samples, sizes) in samples.iter().zip(sizes.iter()) {
            let Seen { rho, reward, c, goes_on } =
                Outcome::look_up(simd, table, samples, [phi.as_mut(), next.as_mut()]);
            let x = x.as_mut();
            let y = y.as_mut();
            let g = g.as_mut();
            let u = u.as_mut();
            let phi = Term::new(simd, phi.as_ref());
            let next = Term::new(simd, next.as_ref());
            add(sum_x.as_mut(), simd.splat(sizes.weight), [Term::new(simd, x)]);
            if has_y {
                add(sum_y.as_mut(), simd.splat(sizes.weight), [Term::new(simd, y)]);
            }

            if !has_y && decay > 0.0 {
                let f = one + f_kept;
                (phi * (simd.splat(lambda) + simd.splat(1.0 - lambda) * f)).add_to_faded(g, g_kept);
                f_kept = goes_on * simd.splat(decay) * rho * f;
            } else {
                phi.add_to_faded(g, g_kept);
            }
            g_kept = goes_on * simd.splat(gamma) * c;
            if rule == Rule::Htd {
                phi.add_to_faded(u, u_kept);
                u_kept = goes_on * simd.splat(gamma * lambda);
            }

            let e = Term::new(simd, g) * rho;
            let u = Term::new(simd, u);
            let sample = Sample { reward, phi, next: next * simd.splat(gamma), e, u, rho };
            let mut products = sample.products(x, y);
            if has_y && self.is_mirror_prox {
                let trial_x = trial_x.as_mut();
                let trial_y = trial_y.as_mut();
                trial_x.copy_from_slice(x);
                trial_y.copy_from_slice(y);
                self.step(simd, (Rule::Gtd2, sizes), sample, products, [trial_x, trial_y]);
                products = sample.products(trial_x, trial_y);
            }
            self.step(simd, (rule, sizes), sample, products, [x, y]);
        }
        *carried = [g_kept.store(), u_kept.store(), f_kept.store()];
        store(x.as_ref(), z.0);
        store(sum_x.as_ref(), sum.0);
        store(g.as_ref(), traces.0);
        if has_y {
            store(y.as_ref(), z.1);
            store(sum_y.as_ref(), sum.1);
            store(u.as_ref(), traces.1);
        } else if z.1.iter().any(|y| y.0 != Wide::ZERO.0) {
            // A y that never moves is still averaged.
            for &weight in sizes.weight {
                add_scaled(simd, sum.1, simd.splat(weight), z.1);
            }
        }
    }

    /// With no y to move, all that a step needs fits in the registers, so that gets a loop of its own.
    #[inline(always)]
    fn steps_on<S: Simd, R: Row>(
        &self,
        simd: S,
        table: &[Outcome<R>],
        state: [&mut [Wide]; 2],
        samples: &[Samples],
        sizes: Sizes<&[f64]>,
    ) {
        match self.update.rule {
            Rule::Td => self.steps_of(simd, (Rule::Td, table), state, samples, sizes),
            rule => self.steps_of(simd, (rule, table), state, samples, sizes),
        }
    }
}

impl LaneRule for Traced {
    fn memory(&self) -> usize {
        CARRIED + self.rows.d * (1 + usize::from(self.update.rule == Rule::Htd))
    }

    #[inline(always)]
    fn steps<S: Simd>(
        &self,
        simd: S,
        state: [&mut [Wide]; 2],
        samples: &[Samples],
        sizes: Sizes<&[f64]>,
    ) {
        match &self.rows.width {
            Width::Four(table) => self.steps_on(simd, table, state, samples, sizes),
            Width::Eight(table) => self.steps_on(simd, table, state, samples, sizes),
            Width::Any(table) => self.steps_on(simd, table, state, samples, sizes),
        }
    }
}
