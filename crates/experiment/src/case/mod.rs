//! One model, algorithm and sampling: how to run it, and what is known of it beforehand.

mod assumptions;
mod describe;
mod loaded;
mod method;
mod scores;
mod sizes;
mod traces;
mod variant;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mdp::{Error, Result};
use sampler::Sampler;
use serde_json::{Map, Value};

pub(crate) use self::loaded::{Loaded, check_memory};
pub(crate) use self::variant::{Context, Variant};
use crate::estimator;
use crate::settings::{AlgorithmName, Number, Run, Settings};

pub(crate) struct Case {
    /// The swept keys and their values.
    pub swept: Map<String, Value>,
    /// Every setting, defaults filled in.
    pub settings: Settings,
    pub sha256: String,
    pub sampler: Arc<Sampler>,
    /// The definitions that its steps and radii rest on, which decide its trajectories too.
    pub definitions: Vec<String>,
    /// A hash of the policies, if its trace reads more of them than the model's hash covers.
    pub policies: Option<String>,
    /// One for all horizons or, if a step or a radius depends on T, one for each.
    pub variants: Vec<Variant>,
    pub depends_on_horizon: bool,
    /// Whether its step has a scale and no power, on a benchmark.
    pub lacks_power: bool,
    /// Whether the radius of x, and that of y, was left to its default.
    pub lacks_radius: [bool; 2],
    is_split: bool,
    warnings: Vec<String>,
}

impl Case {
    pub fn new(
        swept: Map<String, Value>,
        mut settings: Settings,
        context: Context,
    ) -> Result<Self> {
        let Context { loaded, run, machine, .. } = context;
        let known = &context.claims.definitions;
        settings.model = loaded.settings.clone();
        let sampling = settings.sampling.check(swept.contains_key("sampling.kind"))?;
        let name = settings.algorithm.name(loaded.facts.model())?;
        let name_is_swept = swept.contains_key("algorithm.name");
        settings.algorithm.check_trace(name, name_is_swept)?;
        let is_benchmark = loaded.builtin.is_some_and(|builtin| builtin.usual_step.is_some());
        let lacks_power = is_benchmark && settings.algorithm.lacks_power();
        let lacks_radius =
            [&settings.algorithm.radius_x, &settings.algorithm.radius_y].map(Option::is_none);

        let mut formulas = Vec::new();
        for (key, number) in settings.algorithm.numbers() {
            let Number::Formula(text) = number else { continue };
            formulas
                .push(known.parse(text).map_err(|why| Error(format!("algorithm.{key}: {why}")))?);
        }
        let used = settings
            .define
            .iter()
            .filter(|(name, _)| formulas.iter().any(|formula| known.reaches(formula, name)));
        let definitions = used.map(|(name, formula)| format!("{name} = {formula}")).collect();
        let is_tuned = settings.algorithm.is_tuned();
        let depends_on_horizon =
            formulas.iter().any(|formula| known.depends_on_horizon(formula, is_tuned));
        let horizons = if depends_on_horizon { &run.horizons[..] } else { &run.horizons[..1] };
        let variants =
            horizons.iter().map(|&t| Variant::new(&mut settings.algorithm, sampling, t, context));
        let mut variants: Vec<Variant> = variants.collect::<Result<_>>()?;
        // A claim that is left out at one horizon is left out at all.
        for (name, why) in
            IndexMap::<_, _>::from_iter(variants.iter().flat_map(|variant| variant.lacking.clone()))
        {
            for variant in &mut variants {
                variant.theory.bounds.shift_remove(&name);
                variant.lacking.insert(name.clone(), why.clone());
            }
        }
        for variant in &variants {
            estimator::at(run, run.last_horizon()).admit(variant, run)?;
        }
        let traced = variants[0]
            .setup
            .game()
            .and_then(|game| game.objective.mdp().zip(game.objective.trace));
        let policies = traced.and_then(|(mdp, trace)| traces::policies(mdp, trace));

        let build = || Sampler::new(loaded.facts.process(), sampling, machine.isa).into();
        let sampler = loaded.samplers.get(sampling, build);
        let sha256 = loaded.sha256.clone();
        Ok(Self {
            swept,
            settings,
            sha256,
            sampler,
            definitions,
            policies,
            variants,
            depends_on_horizon,
            lacks_power,
            lacks_radius,
            is_split: run.splitting.is_some(),
            warnings: loaded.warnings.clone(),
        })
    }

    /// The variant that runs to the horizon with this position.
    pub fn variant(&self, horizon: usize) -> &Variant {
        &self.variants[horizon.min(self.variants.len() - 1)]
    }

    /// The one that a report describes.
    pub fn last(&self) -> &Variant {
        self.variant(usize::MAX)
    }

    /// Whether each horizon has a run of its own.
    pub fn has_own_runs(&self) -> bool {
        self.is_split || self.depends_on_horizon || self.last().setup.stepping.tuned
    }

    /// Whether x is kept in a ball, and y if the rule moves one.
    pub fn is_projected(&self) -> [Option<bool>; 2] {
        let domain = self.last().setup.game().map(|game| game.domain);
        let moves_y = self.settings.algorithm.name.is_some_and(AlgorithmName::moves_y);
        [
            Some(domain.is_none_or(|domain| domain.x.is_finite())),
            domain.filter(|_| moves_y).map(|domain| domain.y.is_finite()),
        ]
    }

    /// Each pass along the trajectories, with the horizons at which it is scored.
    pub fn passes<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = (&'a Variant, &'a [u64])> {
        let each = if self.has_own_runs() { 1 } else { run.horizons.len() };
        run.horizons.chunks(each).enumerate().map(|(i, horizons)| (self.variant(i), horizons))
    }

    pub fn trace(&self) -> Option<mdp::Trace> {
        self.last().setup.trace()
    }

    pub fn warnings(&self) -> IndexSet<String> {
        let theories = self.variants.iter().flat_map(|variant| variant.theory.warnings());
        self.warnings
            .iter()
            .cloned()
            .chain(assumptions::warnings(&self.last().setup))
            .chain(theories)
            .collect()
    }
}
