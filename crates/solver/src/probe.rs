//! One step of a rule from any point, to see what it does there.

use std::sync::Arc;

use formula::Recurrence;
use lanes::{Isa, LANES, Wide, each};

use crate::compiler::{Compiled, Interpreted, Surroundings};
use crate::kernel::Succession;
use crate::method::{Drawn, Method, Standing, Steps};
use crate::objective::{Domain, Objective};
use crate::stepping::Sizes;

/// Far enough from z* that a large reward takes no digit from a slope. A product with it is exact.
pub(crate) const FAR: f64 = (1u128 << 100) as f64;

/// A rule with no projection, on the instructions that give every CPU the same digits.
pub struct Probe(Interpreted);

impl Probe {
    /// The probe of a rule that compiles.
    pub fn new(recurrence: &Recurrence, objective: &Objective, surroundings: Surroundings) -> Self {
        let domain = Domain { x: f64::INFINITY, y: f64::INFINITY };
        let compiled = Compiled::new(recurrence, &objective.model, domain, || None);
        let compiled = Arc::new(compiled.expect("it has compiled with its projection"));
        Self(Interpreted {
            compiled,
            surroundings,
            isa: Isa::Portable,
            succession: Succession::Any,
        })
    }

    /// The first values of all that the rule remembers besides x and y.
    pub fn memory(&self) -> &[f64] {
        self.0.memory()
    }

    /// Where step t takes each of some points, with one sample and these sizes.
    pub fn after(&self, points: &[Vec<f64>], sample: usize, t: u64, sizes: Sizes) -> Vec<Vec<f64>> {
        let samples = [[sample as u32; LANES]];
        let sizes = Sizes { alpha: &[sizes.alpha][..], dual: &[sizes.dual], weight: &[0.0] };
        let steps = Steps { done: t - 1, drawn: Drawn::new(&[&samples]), sizes };
        let mut images = Vec::new();
        for some in points.chunks(LANES) {
            let entry = |j: usize| Wide(each(|lane| some[lane % some.len()][j]));
            let z = Vec::from_iter((0..some[0].len()).map(entry));
            let mut kernel = self.0.kernel(&[Standing { first: 0, z: &z }]);
            kernel.advance(steps);
            let [z, _] = kernel.read(0);
            images
                .extend((0..some.len()).map(|lane| z.iter().map(|entry| entry.0[lane]).collect()));
        }
        images
    }
}
