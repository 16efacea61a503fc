//! What splitting and leaps need of a case, and why they cannot take some.

use bounds::Setup;
use mdp::{Error, Result, require};
use report::RareSample;
use solver::{Dynamics, Rule};

use crate::settings::Run;

/// The most entries of x or y. A forecast takes thousands of products of matrices of twice that order.
const SPLIT_FEATURES: usize = 256;
/// A leap's noise has a term for each four entries of z, so its cost grows as their fourth power.
const LEAP_FEATURES: usize = 32;
/// A step is too rough for a Gaussian where it can change the error by this share of itself.
const ROUGH: f64 = 0.1;

/// The affine steps of a case, if its run needs them.
pub(super) fn dynamics(setup: &Setup, rule: Option<Rule>, run: &Run) -> Result<Option<Dynamics>> {
    let is_far = run.splitting.is_some() || run.leaps_from().is_some();
    is_far.then(|| affine_steps(setup, rule, run.splitting.is_none())).transpose()
}

pub(super) fn can_leap(setup: &Setup) -> bool {
    affine_steps(setup, None, true).is_ok()
}

fn affine_steps(setup: &Setup, rule: Option<Rule>, to_leap: bool) -> Result<Dynamics> {
    let (key, most) = if to_leap {
        ("run.simulate_to", LEAP_FEATURES)
    } else {
        ("run.splitting", SPLIT_FEATURES)
    };
    let refusal = |why: &str| Error(format!("{key}: {why}"));
    let game = setup
        .game()
        .ok_or_else(|| refusal("a problem of your own has no mean step to forecast with"))?;
    if to_leap {
        has_known_noise(setup).map_err(|why| {
            refusal(&format!(
                "{why}; simulate every horizon, or reach far quantiles by run.splitting"
            ))
        })?;
    }
    let dependence = setup.sampling.dependence().map_err(|kind| {
        refusal(&format!(
            "{kind} has no mean step to forecast with, since a step depends on many before it"
        ))
    })?;
    if to_leap {
        setup.facts.within_reach(dependence).map_err(|why| refusal(&why))?;
    }
    let size = game.objective.primal().max(setup.start.len() - game.objective.primal());
    require!(size <= most, "{key}: the model has {size} features, over its limit of {most}");
    let (objective, dual_ratio) = (game.objective.clone(), setup.dual_ratio);
    Ok(Dynamics { objective, rule, dual_ratio, domain: game.domain, dependence })
}

/// A leap needs the noise of a step, as an affine map of the iterate that one sample decides.
fn has_known_noise(setup: &Setup) -> std::result::Result<(), &'static str> {
    match setup.trace() {
        Some(trace) if trace.is_emphatic() => Err(
            "a leap needs the noise of a step, and with emphasis that depends on every earlier sample and may be infinite",
        ),
        Some(_) => Err(
            "a leap needs the noise of a step, and with traces that depends on every earlier sample and may be infinite",
        ),
        None if setup.is_mirror_prox => {
            Err("a leap needs a step that is linear in its size, and mirror-prox's is not")
        }
        None => Ok(()),
    }
}

/// A warning, if the steps on the way to a horizon are still large where the leaps begin.
pub(super) fn rough_steps(
    dynamics: &Dynamics,
    setup: &Setup,
    from: u64,
    horizon: u64,
) -> Option<String> {
    let step = linalg::largest(dynamics.steps(setup.stepping.at(from, horizon)));
    let change = step * dynamics.roughness();
    (change > ROUGH).then(|| {
        format!(
            "at T = {from} one step, with those that depend on it, can change the error by {change:.2} of itself, and a leap needs that to be small (under {ROUGH}); raise run.simulate_to, or take smaller steps"
        )
    })
}

/// For each horizon and δ, the sample with which the rarest ones together pass a chance of δ, if one
/// island is expected to meet it fewer than ten times. Splitting cannot steer towards a single sample.
pub(super) fn rare_samples(setup: &Setup, run: &Run) -> Vec<RareSample> {
    let (Some(splitting), Some(game)) = (&run.splitting, setup.game()) else { return Vec::new() };
    let process = setup.facts.process();
    let (chain, first) = (&process.chain, &process.laws[process.laws.len() - 1]);
    let expected = |sample: usize, draws: f64| {
        let mdp::Sample { state, probability, .. } = process.samples[sample];
        // A transient state is visited about once at most, and perhaps only as an unlikely start.
        let start = first.iter().find(|start| start.0 == state).map_or(1.0, |start| start.1);
        probability
            * if chain.stationary[state] > 0.0 { chain.stationary[state] * draws } else { start }
    };
    let mixing_time = setup.facts.mixing_time(setup.sampling).unwrap_or(1.0);
    let name = |sample: usize| match game.objective.mdp().map(|mdp| mdp.steps[sample]) {
        Some(mdp::Step { state, next, reward, .. }) => {
            let next = next.map_or("the episode's end".into(), |next| process.states.one(next));
            format!("the move from {} to {next} with reward {reward}", process.states.one(state))
        }
        None => process.states.one(chain.states[process.samples[sample].state]),
    };
    let (support, mut rare) = (setup.sampling.support(process), Vec::new());
    for &t in &run.horizons {
        // Visits come in clumps, so there is only about one fresh chance in each mixing time.
        let fresh_draws = 1.0 + (t - 1) as f64 / mixing_time;
        let chances = support.iter().map(|&sample| (sample, expected(sample, fresh_draws)));
        let mut chances =
            Vec::from_iter(chances.filter(|at| at.1 * (splitting.island as f64) < 10.0));
        chances.sort_by(|a, b| a.1.total_cmp(&b.1));
        for &delta in &run.deltas {
            let mut together = 0.0;
            let deciding = chances.iter().find(|at| {
                together += expected(at.0, t as f64);
                together > delta
            });
            rare.extend(deciding.map(|&(sample, chance)| RareSample {
                sample: name(sample),
                t,
                delta,
                chance,
            }));
        }
    }
    rare
}
