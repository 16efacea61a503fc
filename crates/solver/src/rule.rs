//! The rules that move x and y along φ and ψ alone, and at most shrink them besides. Such a rule is just
//! its coefficients, and runs on the tuned kernels.
//!
//! Those of the built-in rules with no trace are compiled in, with ψ = φ − γφ', δ = r − ψᵀx and h = φᵀy.
//! The tests hold them to the rules' text.

use std::marker::PhantomData;

use lanes::{Piece, Simd, Vector, Wide};

use crate::method::Steps;
use crate::stepping::Sizes;

/// A temporal-difference learning rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Gradient TD on the norm of the expected update.
    Gtd,
    /// Gradient TD on the projected Bellman error.
    Gtd2,
    /// Plain TD(0), which has no y.
    Td,
    /// TD with a gradient correction.
    Tdc,
    /// TDC with y regularised.
    Tdrc {
        /// The weight of the regulariser.
        beta: f64,
    },
    /// Hybrid TD, which is TD on policy.
    Htd,
}

/// What a kernel has worked out of one step.
#[derive(Clone, Copy)]
pub(crate) struct Seen<V> {
    /// The step's position among those that the mover was prepared for.
    pub position: usize,
    pub sizes: Sizes,
    pub rho: V,
    pub reward: V,
    /// For x and for y, the products with φ and with ψ.
    pub products: [[V; 2]; 2],
}

/// z ← kept · z + along, for x or for y.
#[derive(Clone, Copy)]
pub(crate) struct Move<V> {
    pub kept: Option<V>,
    pub along: Along<V>,
}

/// What tells a tuned kernel how to move x and y.
pub(crate) trait Mover {
    /// Gets ready for some steps.
    fn prepare(&mut self, _steps: &Steps) {}

    /// The moves of x and of y in one of those steps.
    fn moves<S: Simd>(&mut self, simd: S, steps: &Steps, seen: Seen<S::V>) -> [Move<S::V>; 2];

    /// The numbers that it remembers.
    fn memory(&self) -> &[Wide] {
        &[]
    }
}

/// A built-in rule that is known to be R, and so has kernels of its own that do only what R needs.
pub(crate) struct Tuned<R> {
    dual_ratio: f64,
    /// The rate at which y shrinks, for each unit of [`Sizes::dual`].
    decay: f64,
    coefficients: PhantomData<R>,
}

impl<R> Tuned<R> {
    pub fn new(rule: Rule, dual_ratio: f64) -> Self {
        let decay = match rule {
            // TDC is TDRC with no regulariser, and loses no speed on its kernels.
            Rule::Tdc => 0.0,
            Rule::Tdrc { beta } => dual_ratio * beta,
            _ => dual_ratio,
        };
        Self { dual_ratio, decay, coefficients: PhantomData }
    }
}

impl<R: Coefficients> Mover for Tuned<R> {
    #[inline(always)]
    fn moves<S: Simd>(&mut self, simd: S, _: &Steps, seen: Seen<S::V>) -> [Move<S::V>; 2] {
        let Seen { sizes, rho, reward, products: [[_, psi_x], [h, _]], .. } = seen;
        let [dx, dy] = R::directions(rho, reward - psi_x, h);
        let kept = if R::DECAYS { Some(simd.splat(1.0 - sizes.dual * self.decay)) } else { None };
        [
            Move { kept: None, along: dx.times(simd.splat(sizes.alpha)) },
            Move { kept, along: dy.times(simd.splat(sizes.dual * self.dual_ratio)) },
        ]
    }
}

/// A combination of φ and ψ. A term that a rule lacks is `None`, and costs nothing once inlined.
#[derive(Clone, Copy)]
pub(crate) struct Along<V> {
    pub(crate) phi: Option<V>,
    pub(crate) psi: Option<V>,
}

impl<V: Vector> Along<V> {
    pub(crate) const NOTHING: Self = Self { phi: None, psi: None };

    #[inline(always)]
    fn phi(phi: V) -> Self {
        Self { phi: Some(phi), psi: None }
    }

    #[inline(always)]
    fn psi(psi: V) -> Self {
        Self { phi: None, psi: Some(psi) }
    }

    #[inline(always)]
    fn both(phi: V, psi: V) -> Self {
        Self { phi: Some(phi), psi: Some(psi) }
    }

    #[inline(always)]
    pub(crate) fn is_nothing(self) -> bool {
        self.phi.is_none() && self.psi.is_none()
    }

    #[inline(always)]
    pub(crate) fn times(mut self, factor: V) -> Self {
        if let Some(phi) = &mut self.phi {
            *phi = *phi * factor;
        }
        if let Some(psi) = &mut self.psi {
            *psi = *psi * factor;
        }
        self
    }

    /// `room` less the sizes of the weights.
    #[inline(always)]
    pub(crate) fn take_from(self, mut room: V) -> V {
        if let Some(weight) = self.phi {
            room = room - weight.abs();
        }
        if let Some(weight) = self.psi {
            room = room - weight.abs();
        }
        room
    }

    /// `to` plus this combination of one coordinate of φ and of ψ.
    #[inline(always)]
    pub(crate) fn add_to(self, mut to: V, phi: V, psi: V) -> V {
        if let Some(weight) = self.phi {
            to = weight.mul_add(phi, to);
        }
        if let Some(weight) = self.psi {
            to = weight.mul_add(psi, to);
        }
        to
    }
}

impl<P: Piece> Along<P> {
    /// [`Self::add_to`], for pieces of vectors.
    #[inline(always)]
    pub(crate) fn add_to_piece(self, mut to: P, phi: P, psi: P) -> P {
        if let Some(weight) = self.phi {
            to = weight.times_plus(phi, to);
        }
        if let Some(weight) = self.psi {
            to = weight.times_plus(psi, to);
        }
        to
    }
}

/// A rule as a type, so that each gets a kernel of its own.
pub(crate) trait Coefficients: 'static {
    /// Whether y also shrinks.
    const DECAYS: bool = false;

    /// The directions of x and of y, for a step size of 1.
    fn directions<V: Vector>(rho: V, delta: V, h: V) -> [Along<V>; 2];
}

macro_rules! rule {
    ($name:ident $(decays $decays:literal)?: |$rho:ident, $delta:ident, $h:ident| $directions:expr) => {
        pub(crate) struct $name;

        impl Coefficients for $name {
            $(const DECAYS: bool = $decays;)?

            #[inline(always)]
            fn directions<V: Vector>($rho: V, $delta: V, $h: V) -> [Along<V>; 2] {
                $directions
            }
        }
    };
}

rule!(Gtd decays true: |rho, delta, h| [Along::psi(rho * h), Along::phi(rho * delta)]);
rule!(Gtd2: |rho, delta, h| [Along::psi(rho * h), Along::phi(rho * delta - h)]);
rule!(Td: |rho, delta, _h| [Along::phi(rho * delta), Along::NOTHING]);
rule!(Tdrc decays true: |rho, delta, h| {
    [Along::both(rho * (delta - h), rho * h), Along::phi(rho * delta - h)]
});
rule!(Htd: |rho, delta, h| {
    [Along::both(rho * delta, rho * h - h), Along::both(rho * delta, h - (h + h))]
});
