//! The update rules, each defined once for every layout and instruction set.
//!
//! With ψ = φ − γφ', δ = r − ψᵀx and h = φᵀy, every rule moves x and y along φ and ψ alone, and at
//! most shrinks y besides. A rule is therefore just its coefficients.

use lanes::Vector;

use crate::Domain;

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

/// A rule with all that it needs besides samples and step sizes.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// How a sample moves x and y.
    pub rule: Rule,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls to project on.
    pub domain: Domain,
}

impl Update {
    /// The rate at which y shrinks, for each unit of [`Sizes::dual`](crate::Sizes::dual).
    pub(crate) fn decay(&self) -> f64 {
        match self.rule {
            Rule::Gtd => self.dual_ratio,
            Rule::Tdrc { beta } => self.dual_ratio * beta,
            _ => 0.0,
        }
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

/// A rule as a type, so that each gets a kernel of its own.
pub(crate) trait Coefficients: 'static {
    /// Whether y also shrinks, at the rate [`Update::decay`].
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
rule!(Tdc: |rho, delta, h| [Along::both(rho * (delta - h), rho * h), Along::phi(rho * delta - h)]);
rule!(Tdrc decays true: |rho, delta, h| Tdc::directions(rho, delta, h));
rule!(Htd: |rho, delta, h| {
    [Along::both(rho * delta, rho * h - h), Along::both(rho * delta, h - (h + h))]
});
