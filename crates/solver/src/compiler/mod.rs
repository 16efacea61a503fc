//! A rule's text, compiled to vector instructions that an interpreter runs with a trajectory in each lane.
//!
//! | file | its job |
//! |---|---|
//! | [`lowering`], [`matrix_products`], [`terms`], [`joined_rows`], [`fusion`] | the rule's graph into a [`listing`] of instructions |
//! | [`code`], [`instruction`], [`records`], [`rows`] | registers for those, and tables of what depends on the sample alone |
//! | [`interpreter`], [`arithmetic`] | running them |
//! | [`whole`], [`coefficients`] | the two kernels: for any rule, and for one that the tuned kernels can carry |
//! | [`teamwork`] | steps that take several samples |

mod arithmetic;
mod code;
mod coefficients;
mod fusion;
mod instruction;
mod interpreter;
mod joined_rows;
mod listing;
mod lowering;
mod matrix_products;
mod records;
mod rows;
mod teamwork;
mod terms;
mod whole;

use std::sync::Arc;

use formula::Recurrence;
use lanes::Isa;
use mdp::Model;

use self::coefficients::Coefficients;
pub use self::interpreter::Surroundings;
use self::lowering::lower;
pub use self::teamwork::Teamwork;
use self::whole::Whole;
use crate::kernel::{Packed, Succession};
use crate::method::{CREW, Kernel, Method, Standing};
use crate::objective::Domain;

/// A rule on a model, ready to run.
pub struct Compiled {
    form: Form,
    domain: Domain,
    /// The entries of x and y together.
    iterates: usize,
    /// The first values of all that the rule remembers besides.
    memory: Vec<f64>,
}

enum Form {
    Whole(Whole),
    Coefficients(Coefficients, Arc<Packed>),
}

impl Compiled {
    /// Compiles a step that is followed by a projection. `packed` gives the model as the tuned kernels read
    /// it, if they may be used.
    pub fn new(
        recurrence: &Recurrence,
        model: &Model,
        domain: Domain,
        packed: impl FnOnce() -> Option<Arc<Packed>>,
    ) -> Result<Self, String> {
        let radii = &domain.radii(model)[..];
        let listing = |joins_rows| Whole::listing(recurrence, radii.len(), joins_rows);
        let lowered = lower(recurrence, model, listing(false));
        let coefficients = Coefficients::new(lowered.clone(), recurrence, model);
        let form = match coefficients.and_then(|own| Some((own, packed()?))) {
            Some((coefficients, packed)) => Form::Coefficients(coefficients, packed),
            None => {
                let mut whole = Whole::new(lowered, recurrence, model, radii)?;
                if matches!(model, Model::Mdp(mdp) if records::hold_features(mdp)) {
                    // A joined row pays only if it takes the place of another.
                    let joined = Whole::new(
                        lower(recurrence, model, listing(true)),
                        recurrence,
                        model,
                        radii,
                    )?;
                    if joined.code.records.width() <= whole.code.records.width() {
                        whole = joined;
                    }
                }
                Form::Whole(whole)
            }
        };
        let (iterates, others) = recurrence.remembered.split_at(radii.len());
        Ok(Self {
            form,
            domain,
            iterates: iterates.iter().map(|own| own.start.entries().len()).sum(),
            memory: others.iter().flat_map(|own| own.start.entries()).copied().collect(),
        })
    }
}

/// A compiled rule in one run.
pub struct Interpreted {
    /// The rule. The cases of a sweep may share it.
    pub compiled: Arc<Compiled>,
    /// What it needs of the run.
    pub surroundings: Surroundings,
    /// The instructions to use.
    pub isa: Isa,
    /// How its samples follow each other.
    pub succession: Succession,
}

impl Method for Interpreted {
    fn kernel(&self, batches: &[Standing]) -> Box<dyn Kernel + '_> {
        let Self { compiled, surroundings, isa, succession } = self;
        match &compiled.form {
            Form::Whole(whole) => match batches.len() {
                1 => Box::new(whole.running::<1>(surroundings, *isa, batches)),
                2 => Box::new(whole.running::<2>(surroundings, *isa, batches)),
                _ => Box::new(whole.running::<CREW>(surroundings, *isa, batches)),
            },
            Form::Coefficients(coefficients, packed) => {
                let mover = coefficients.mover(surroundings, batches[0]);
                let z = &batches[0].z[..compiled.iterates];
                packed.lazy(mover, *isa, compiled.domain, *succession, z)
            }
        }
    }

    fn crew(&self) -> usize {
        if let Form::Whole(whole) = &self.compiled.form { whole.crew(self.isa) } else { 1 }
    }

    fn memory(&self) -> &[f64] {
        &self.compiled.memory
    }
}
