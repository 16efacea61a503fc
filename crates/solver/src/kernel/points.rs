//! The words that the rules with traces are written in: points with a trajectory in each lane, and
//! the table of samples that they come from.
//!
//! A point is padded with zeros to groups of four coordinates. Up to 8 it is an array, which the
//! compiler keeps in registers, and beyond that it is on the heap.

use std::ops::{Mul, Neg};
use std::sync::Arc;

use lanes::{Simd, Vector, Wide, each};
use mdp::{Mdp, Trace};
use sampler::Samples;

use super::common::shrink;

/// An MDP, laid out for one trace.
pub struct TracedRows {
    pub(crate) d: usize,
    pub(crate) gamma: f64,
    pub(crate) width: Width,
}

pub(crate) enum Width {
    Four(Vec<Outcome<[f64; 4]>>),
    Eight(Vec<Outcome<[f64; 8]>>),
    Any(Vec<Outcome<Vec<f64>>>),
}

impl TracedRows {
    /// Lays it out.
    pub fn new(mdp: &Mdp, trace: &Trace) -> Self {
        let d = mdp.features.width();
        let width = match d {
            ..=4 => Width::Four(Outcome::table(mdp, trace)),
            5..=8 => Width::Eight(Outcome::table(mdp, trace)),
            _ => Width::Any(Outcome::table(mdp, trace)),
        };
        Self { d, gamma: mdp.gamma, width }
    }
}

/// One state's features, whose type says how to hold a point of that length.
pub(crate) trait Row: AsRef<[f64]> + AsMut<[f64]> {
    type Of<T: Copy>: AsRef<[T]> + AsMut<[T]>;

    /// Room for d coordinates and their padding.
    fn filled<T: Copy>(d: usize, with: T) -> Self::Of<T>;
}

impl<const D: usize> Row for [f64; D] {
    type Of<T: Copy> = [T; D];

    #[inline(always)]
    fn filled<T: Copy>(_: usize, with: T) -> [T; D] {
        [with; D]
    }
}

impl Row for Vec<f64> {
    type Of<T: Copy> = Vec<T>;

    fn filled<T: Copy>(d: usize, with: T) -> Vec<T> {
        vec![with; d.next_multiple_of(4)]
    }
}

/// No group of four straddles a cache line.
#[repr(align(32))]
struct Aligned<T>(T);

/// A sample. It points at its rows, since a pointer needs no bounds check.
pub(crate) struct Outcome<R> {
    seen: Aligned<[f64; 4]>,
    /// φ and φ'. The end of an episode has a row of zeros.
    rows: [Arc<Aligned<R>>; 2],
}

/// The numbers of each lane's sample.
pub(crate) struct Seen<V> {
    pub rho: V,
    pub reward: V,
    pub c: V,
    /// 0 if the episode ends, and else 1.
    pub goes_on: V,
}

impl<R: Row<Of<f64> = R>> Outcome<R> {
    fn table(mdp: &Mdp, trace: &Trace) -> Vec<Self> {
        let row = |features: &[f64]| {
            let mut row: R = R::filled(mdp.features.width(), 0.0);
            row.as_mut()[..features.len()].copy_from_slice(features);
            Arc::new(Aligned(row))
        };
        let rows = Vec::from_iter(mdp.features.rows().map(row));
        let ended = row(&[]);
        let outcome = |step: &mdp::Step| Self {
            seen: Aligned([step.rho, step.reward, trace.c(step), f64::from(step.next.is_some())]),
            rows: [&rows[step.state], step.next.map_or(&ended, |next| &rows[next])].map(Arc::clone),
        };
        mdp.steps.iter().map(outcome).collect()
    }
}

impl<R: Row> Outcome<R> {
    /// Each lane's sample, whose φ and φ' it writes.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        simd: S,
        table: &[Self],
        samples: &Samples,
        [phi, next]: [&mut [S::V]; 2],
    ) -> Seen<S::V> {
        let outcomes = each(
            #[inline(always)]
            |lane| &table[samples[lane] as usize],
        );
        transpose(simd, each(|lane| outcomes[lane].rows[0].0.as_ref()), phi);
        transpose(simd, each(|lane| outcomes[lane].rows[1].0.as_ref()), next);
        let [rho, reward, c, goes_on] = simd.quads(each(|lane| &outcomes[lane].seen.0));
        Seen { rho, reward, c, goes_on }
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: [&[f64]; 8], to: &mut [S::V]) {
    let to = to.as_chunks_mut().0;
    let rows = each(
        #[inline(always)]
        |lane| &rows[lane].as_chunks().0[..to.len()],
    );
    for k in 0..to.len() {
        to[k] = simd.quads(each(
            #[inline(always)]
            |lane| &rows[lane][k],
        ));
    }
}

/// A multiple of a point, which is not multiplied out until it is used.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a, V> {
    weight: V,
    point: &'a [V],
    zero: V,
}

impl<'a, V: Vector> Term<'a, V> {
    #[inline(always)]
    pub fn new(simd: impl Simd<V = V>, point: &'a [V]) -> Self {
        Self { weight: simd.splat(1.0), point, zero: simd.splat(0.0) }
    }

    /// The inner product, as two running sums, so that they overlap.
    #[inline(always)]
    pub fn dot(self, other: &[V]) -> V {
        let mut even = self.zero;
        let mut odd = self.zero;
        for (a, b) in self.point.as_chunks::<2>().0.iter().zip(other.as_chunks::<2>().0) {
            even = a[0].mul_add(b[0], even);
            odd = a[1].mul_add(b[1], odd);
        }
        self.weight * (even + odd)
    }

    /// `trace ← kept · trace + self`.
    #[inline(always)]
    pub fn add_to_faded(self, trace: &mut [V], kept: V) {
        for (trace, &own) in trace.iter_mut().zip(self.point) {
            *trace = kept.mul_add(*trace, self.weight * own);
        }
    }
}

impl<V: Vector> Mul<V> for Term<'_, V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self { weight: self.weight * factor, ..self }
    }
}

impl<V: Vector> Neg for Term<'_, V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { weight: self.zero - self.weight, ..self }
    }
}

/// `to += step · Σ terms`.
#[inline(always)]
pub(crate) fn add<V: Vector, const N: usize>(to: &mut [V], step: V, mut terms: [Term<V>; N]) {
    for term in &mut terms {
        *term = Term { point: &term.point[..to.len()], ..*term * step };
    }
    for (j, to) in to.iter_mut().enumerate() {
        for term in &terms {
            *to = term.weight.mul_add(term.point[j], *to);
        }
    }
}

#[inline(always)]
pub(crate) fn scale<V: Vector>(point: &mut [V], factor: V) {
    for entry in point {
        *entry = *entry * factor;
    }
}

/// Scales a point back onto its ball, if it has one.
#[inline(always)]
pub(crate) fn project<S: Simd>(simd: S, point: &mut [S::V], radius: f64) {
    if radius < f64::INFINITY
        && let Some(factor) = shrink(simd, Term::new(simd, point).dot(point), radius)
    {
        scale(point, factor);
    }
}

/// A point with d coordinates: those that are saved, and then zeros.
#[inline(always)]
pub(crate) fn load<S: Simd, R: Row>(simd: S, d: usize, saved: &[Wide]) -> R::Of<S::V> {
    let mut point = R::filled(d, simd.splat(0.0));
    for (j, entry) in point.as_mut().iter_mut().enumerate() {
        *entry = simd.load(saved.get(j).unwrap_or(&Wide::ZERO));
    }
    point
}

/// Saves as many coordinates as there is room for.
#[inline(always)]
pub(crate) fn store<V: Vector>(point: &[V], saved: &mut [Wide]) {
    for (j, entry) in point.iter().enumerate() {
        if let Some(saved) = saved.get_mut(j) {
            *saved = entry.store();
        }
    }
}
