//! Which bounds apply to a case, and why the others do not.

use std::sync::Arc;

use bounds::{Bound, Conditioning, Eta, Lipschitz, Poisson, Theorem1, ValueBound};
use indexmap::IndexMap;
use linalg::norm;
use sampler::Sampling;

use super::{Loaded, Quadratic, Setup};
use crate::settings::BoundName;

pub(crate) struct Theory {
    /// The bounds that apply, each with whether it is proven.
    pub bounds: Vec<(BoundName, Bound, bool)>,
    /// η and whether it is exact, if Theorem 1 is among them.
    pub eta: Option<(Arc<Eta>, bool)>,
    pub theorem2: Option<(ValueBound, Conditioning)>,
    pub left_out: IndexMap<String, String>,
}

type OrWhyNot<T> = Result<T, String>;

impl Theory {
    pub(super) fn new(setup: &Setup, loaded: &Loaded, wanted: &[BoundName]) -> Self {
        let mut theory =
            Self { bounds: Vec::new(), eta: None, theorem2: None, left_out: IndexMap::new() };
        theory.left_out.extend(setup.trivial_bound().err().map(|why| ("gap".into(), why)));
        let sample = setup.sample_constants();
        for &name in wanted {
            match bound(name, setup, loaded, sample) {
                Ok(Bound::Theorem1(theorem)) => {
                    // The proof needs constants that hold for every sample.
                    let Lipschitz { l1, l2 } = theorem.constants;
                    let proven = l1.min(l2 / sample.l2 * sample.l1) >= sample.l1 * (1.0 - 1e-12);
                    theory.eta = Some(loaded.eta(setup.sampling));
                    theory.bounds.push((
                        name,
                        Bound::Theorem1(theorem),
                        proven || name == BoundName::Sample,
                    ));
                }
                Ok(poisson) => theory.bounds.push((name, poisson, true)),
                Err(why) => drop(theory.left_out.insert(name.as_string(), why)),
            }
        }
        match setup.quadratic() {
            Some(Quadratic { objective, domain, mdp: Some((errors, extremes)), .. }) => {
                if errors.rmsve(&setup.start[..objective.primal()]).is_none() {
                    theory.left_out.insert(
                        "rmsve".into(),
                        "gamma is 1, and the target policy need not end an episode".into(),
                    );
                }
                let on_gap = if theory.bounds.is_empty() {
                    Err("there is no bound on the gap")
                } else {
                    Ok(())
                };
                match on_gap.and_then(|()| ValueBound::new(objective, errors, *domain)) {
                    Ok(bound) => {
                        theory.theorem2 =
                            Some((bound, Conditioning::new(objective, errors, *extremes, &bound)))
                    }
                    Err(why) => drop(theory.left_out.insert("theorem2".into(), why.into())),
                }
            }
            _ => theory
                .left_out
                .extend(["rmspbe", "rmsve", "theorem2"].map(|key| (key.into(), NO_MDP.into()))),
        }
        theory
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, bound, proven) in &self.bounds {
            if !proven {
                let name = name.as_string();
                warnings.push(format!("`{name}` is no proven bound here: its constants are below those of some samples"));
            }
            if matches!(bound, Bound::Poisson(poisson) if !poisson.fluctuation.exact) {
                warnings.push("the model is large or its chain slow, so `poisson` uses proven upper bounds on some of its constants".into());
            }
        }
        if let Some((_, false)) = self.eta {
            warnings.push(
                "the chain is large or slow, so Theorem 1 uses a proven upper bound on eta".into(),
            );
        }
        warnings
    }
}

const NO_MDP: &str = "the problem is not an MDP";

fn bound(name: BoundName, setup: &Setup, loaded: &Loaded, sample: Lipschitz) -> OrWhyNot<Bound> {
    setup.trivial_bound()?;
    if setup.dual_ratio != 1.0 {
        return Err("dual_ratio is not 1".into());
    }
    if let Sampling::Replay { .. } = setup.sampling {
        return Err("no bound is claimed under replay".into());
    }
    let of_mdp = || {
        setup
            .quadratic()
            .and_then(|quadratic| Some((quadratic, &quadratic.mdp.as_ref()?.1)))
            .ok_or(NO_MDP)
    };
    let constants = match name {
        BoundName::Poisson => return poisson(setup, loaded, sample).map(Bound::Poisson),
        BoundName::Sample => sample,
        BoundName::Paper => {
            of_mdp().map(|(q, extremes)| Lipschitz::paper(&q.objective, extremes, q.domain))?
        }
        BoundName::Lemma9 => of_mdp().map(|(q, _)| Lipschitz::lemma9(&q.objective, q.domain))?,
    };
    if (constants.l1 + constants.l2).is_nan() {
        return Err("its constants could not be computed".into());
    }
    if !setup.mixes() {
        return Err(format!("the chain has period {}, so it never mixes", setup.period));
    }
    Ok(Bound::Theorem1(Theorem1 {
        diameter: setup.diameter(),
        constants,
        eta: loaded.eta(setup.sampling).0,
    }))
}

fn poisson(setup: &Setup, loaded: &Loaded, sample: Lipschitz) -> OrWhyNot<Poisson> {
    let Quadratic { objective, domain, .. } =
        setup.quadratic().ok_or("the gradient is not known to be affine")?;
    let (x, y) = setup.start.split_at(objective.primal());
    let fluctuation = loaded.fluctuation(objective, setup.sampling, *domain, sample);
    if !(fluctuation.k + fluctuation.u + fluctuation.lambda + fluctuation.mu).is_finite() {
        return Err(
            "its constants could not be computed: the chain may be too close to splitting".into()
        );
    }
    Ok(Poisson {
        diameter: domain.diameter(),
        reach: (norm(x) + domain.x).hypot(norm(y) + domain.y),
        fluctuation,
    })
}
