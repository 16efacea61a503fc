//! A built-in rule on every kernel that can run it, with no experiment around it.

use std::sync::{Arc, Mutex};

use formula::{Cache, Moment, Program, Recurrence, Scope, Shape, Value, Word, World};
use indexmap::IndexMap;
use lanes::{Isa, Wide};
use mdp::{Mdp, Model};
use sampler::Samples;
use solver::{
    Compiled, Domain, Drawn, Interpreted, Kernel, Method, Packed, Rule, SAMPLE_WORDS, ScalarRule,
    Schedule, Sizes, Standing, StepSizes, Steps, Succession, Surroundings, Turn, Vectorised,
    sample_word,
};

/// A built-in rule's name, and what the words of its text stand for.
#[derive(Clone)]
pub struct Setting {
    pub name: &'static str,
    pub mdp: Arc<Mdp>,
    /// λ, which is also ζ.
    pub lambda: f64,
    pub beta: f64,
    pub decay: f64,
    pub dual_ratio: f64,
    pub domain: Domain,
    /// The samples that `largest` runs over.
    pub possible: Vec<usize>,
    /// What the kernels may assume of the samples. They are also run with no assumption.
    pub succession: Succession,
}

impl World for Setting {
    fn inputs(&self) -> [u64; 2] {
        [0; 2]
    }

    fn word(&self, name: &str, _: Option<f64>) -> Result<(Value, [bool; 2]), String> {
        let number = match name {
            "gamma" => self.mdp.gamma,
            "d" => self.mdp.features.width() as f64,
            "lambda" | "zeta" => self.lambda,
            "beta" => self.beta,
            "decay" => self.decay,
            _ => 1.0,
        };
        Ok((number.into(), [false; 2]))
    }

    fn samples(&self) -> Vec<(usize, f64)> {
        self.possible.iter().map(|&sample| (sample, 0.0)).collect()
    }

    fn sample_word(&self, name: &str, sample: usize) -> Result<Value, String> {
        Ok(sample_word(&Model::Mdp(self.mdp.clone()), name, sample)?)
    }
}

impl Setting {
    /// With no trace and no projection.
    pub fn new(name: &'static str, mdp: &Arc<Mdp>) -> Self {
        Self {
            name,
            mdp: mdp.clone(),
            lambda: 0.0,
            beta: 1.0,
            decay: 0.0,
            dual_ratio: 1.0,
            domain: Domain { x: f64::INFINITY, y: f64::INFINITY },
            possible: Vec::new(),
            succession: Succession::Any,
        }
    }

    fn program(&self) -> Program {
        let file: toml::Table = experiment::built_in_rule(self.name).unwrap().parse().unwrap();
        let rule = &file["rules"][self.name];
        let text = |value: &toml::Value| value.as_str().map_or(value.to_string(), Into::into);
        let start = rule["start"].as_table().unwrap().iter();
        let start = start.map(|(name, first)| (name.clone(), text(first))).collect();
        let numbers =
            ["gamma", "d", "lambda", "zeta", "beta", "decay"].map(|name| Word::new(name, 0, ""));
        let steps = ["alpha", "dual_alpha"].map(|name| Word::new(name, 1, ""));
        let scope = Scope::new(numbers.into_iter().chain(steps).chain(SAMPLE_WORDS), |_| false);
        Program::parse(scope.into(), &["x", "y"], &start, &text(&rule["update"])).unwrap()
    }

    /// The rule's text as it is written, then that text compiled, and then any tuned kernels.
    pub fn methods(&self) -> Vec<Box<dyn Method>> {
        let Self { dual_ratio, domain, .. } = *self;
        let program = self.program();
        let recurrence = program.recurrence(self, &[self.mdp.features.width(); 2]).unwrap();
        let packed = Arc::new(Packed::new(&self.mdp));
        let unused = StepSizes::Power(Schedule { scale: 1.0, power: 0.0, offset: 0.0 });
        let surroundings =
            Surroundings { seed: 0, step_sizes: [unused.clone(), unused], dual_ratio };
        let mut methods: Vec<Box<dyn Method>> = Vec::new();
        let compiled = [None, Some(packed.clone())].map(|tuned| {
            let model = Model::Mdp(self.mdp.clone());
            Arc::new(Compiled::new(&recurrence, &model, domain, || tuned).unwrap())
        });
        let mut successions = vec![Succession::Any, self.succession];
        successions.dedup();
        for isa in Isa::available() {
            for &succession in &successions {
                for compiled in compiled.clone() {
                    let surroundings = surroundings.clone();
                    methods.push(Box::new(Interpreted { compiled, surroundings, isa, succession }));
                }
                if let Some(rule) = self.tuned() {
                    let packed = packed.clone();
                    methods.push(Box::new(Vectorised {
                        packed,
                        rule,
                        dual_ratio,
                        domain,
                        isa,
                        succession,
                    }));
                }
            }
        }
        let memory = methods[0].memory().to_vec();
        let setting = self.clone();
        methods.insert(
            0,
            Box::new(AsWritten { setting, program, recurrence, memory, cache: Mutex::default() }),
        );
        methods
    }

    fn tuned(&self) -> Option<Rule> {
        let rules = [
            ("gtd", Rule::Gtd),
            ("gtd2", Rule::Gtd2),
            ("td", Rule::Td),
            ("tdc", Rule::Tdc),
            ("tdrc", Rule::Tdrc { beta: self.beta }),
            ("htd", Rule::Htd),
        ];
        rules
            .into_iter()
            .find(|(name, _)| *name == self.name && self.lambda == 0.0)
            .map(|rule| rule.1)
    }
}

struct AsWritten {
    setting: Setting,
    program: Program,
    recurrence: Recurrence,
    memory: Vec<f64>,
    cache: Mutex<Cache>,
}

impl ScalarRule for AsWritten {
    fn step(&self, z: &mut [f64], Turn { t, sample, sizes, .. }: Turn, _: &mut [f64]) {
        let remembered = &self.recurrence.remembered;
        let mut values = IndexMap::from_iter(self.recurrence.idle.iter().cloned());
        let mut entries = z.iter();
        for own in remembered {
            values.insert(
                own.name.clone(),
                Value::from_fn(own.start.shape(), |_| *entries.next().unwrap()),
            );
        }
        let step_sizes = [sizes.alpha, sizes.dual * self.setting.dual_ratio];
        let draw = |_, _, _: Shape| unreachable!();
        let moment = Moment { t, sample, step_sizes, draw: &draw };
        self.program.step(&self.setting, &mut self.cache.lock().unwrap(), &moment, &mut values);
        z.copy_from_slice(&Vec::from_iter(
            remembered.iter().flat_map(|own| values[&own.name].entries()).copied(),
        ));
        let (x, rest) = z.split_at_mut(self.setting.mdp.features.width());
        self.setting.domain.project(x, &mut rest[..x.len()]);
    }

    fn memory(&self) -> &[f64] {
        &self.memory
    }
}

/// A method's kernel for one batch, which stands at some iterates with its first memory.
pub fn kernel_at<'a>(method: &'a dyn Method, z: &[Wide]) -> Box<dyn Kernel + 'a> {
    let z =
        Vec::from_iter(z.iter().copied().chain(method.memory().iter().copied().map(Wide::splat)));
    method.kernel(&[Standing { first: 0, z: &z }])
}

/// Takes such a kernel through some samples.
pub fn advance(kernel: &mut dyn Kernel, samples: &[Samples], sizes: Sizes<&[f64]>) {
    kernel.advance(Steps { done: 0, drawn: Drawn::new(&[samples]), sizes });
}
