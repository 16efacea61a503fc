//! The complete description of a case. Every default is decided here, and nothing changes afterwards.

mod algorithm;
mod sizes;

use std::sync::Arc;

use bounds::Definitions;
use mdp::Result;
use sampler::Sampling;

pub(crate) use self::algorithm::AlgorithmSpec;
use self::sizes::SizeFormulas;
use crate::keys::Object;
use crate::model::LoadedModel;
use crate::settings::{SamplingSettings, Settings};

/// One model, algorithm and sampling.
pub(crate) struct CaseSpec {
    /// The swept keys and their values.
    pub swept: Object,
    pub model: Arc<LoadedModel>,
    pub algorithm: AlgorithmSpec,
    pub sampling: Sampling,
    /// `[sampling]` as it was typed. Where the kind is swept, it has the keys of other kinds too.
    pub sampling_settings: SamplingSettings,
    /// The steps and the radii that are formulas.
    pub formulas: SizeFormulas,
}

impl CaseSpec {
    pub fn new(
        swept: Object,
        settings: &Settings,
        model: Arc<LoadedModel>,
        definitions: &Arc<Definitions>,
    ) -> Result<Self> {
        let sampling = settings.sampling.check(swept.contains_key("sampling.kind"))?;
        let name_is_swept = swept.contains_key("algorithm.name");
        let algorithm = AlgorithmSpec::new(&settings.algorithm, &model, sampling, name_is_swept)?;
        let formulas = SizeFormulas::new(&algorithm, definitions)?;
        let sampling_settings = settings.sampling.clone();
        Ok(Self { swept, model, algorithm, sampling, sampling_settings, formulas })
    }
}
