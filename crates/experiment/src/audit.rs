//! The audit of an experiment: its proof, checked on its own trajectories.

use bounds::audit::{Inequality, Path, Proof, ValueLemmas, constant_lemmas};
use bounds::{Bound, Game, Theorem1};
use indexmap::IndexMap;
use lanes::{Isa, LANES};
use mdp::{refuse, require};
use montecarlo::{chance_of_exceedances, rank};
use parallel::on_pool;
use report::{Audit, AuditCase, Check, Form, Real};
use sampler::Streams;

use crate::case::Case;
use crate::error::Result;
use crate::input::Experiment;
use crate::judge::FALSE_ALARM;
use crate::options::{Machine, Options};
use crate::settings::Run;
use crate::study::Study;

/// A step of the audit costs some ten of a run's, so by default it takes on less.
const USUAL_HORIZON: u64 = 100_000;
const USUAL_TRAJECTORIES: u64 = 1000;
const TRAJECTORIES: u64 = 1_000_000;
/// Lemma 3 keeps the last τ iterates of a path: at most this many numbers.
const REMEMBERED: u64 = 1 << 22;

/// What to audit. The defaults suit most experiments.
#[derive(Clone, Copy, Debug, Default)]
pub struct AuditOptions {
    /// The number of steps, T. The default is the experiment's last horizon, up to 100,000.
    pub horizon: Option<u64>,
    /// τ. The default is the `sample` bound's best, at the smallest δ.
    pub tau: Option<u64>,
    /// The number of paths.
    pub trajectories: Option<u64>,
}

impl Experiment {
    /// Audits each case that Theorem 1 covers.
    pub fn audit(&self, options: &Options, audit: AuditOptions) -> Result<Audit> {
        let machine = options.machine()?;
        on_pool(&options.pool()?, || {
            let (study, run) = self.audited_study(machine, audit)?;
            let level = FALSE_ALARM / (study.cases.len() * (run.deltas.len() + 1)) as f64;
            let why_not = |case: &Case| case.last().theory.left_out.get("sample").cloned();
            let mut warnings = study.warnings(&[]);
            let mut cases = Vec::new();
            for case in &study.cases {
                if let Some(why) = why_not(case) {
                    let label = report::label(&case.spec.swept);
                    warnings.push(format!("not audited with {label}: {why}"));
                } else {
                    cases.push(audit_case(case, &run, audit.tau, level, machine.isa)?);
                }
            }
            require!(
                !cases.is_empty(),
                "{}: Theorem 1 does not apply, so there is no proof to audit: {}",
                self.name,
                why_not(&study.cases[0]).unwrap_or_default()
            );
            let version = env!("CARGO_PKG_VERSION").into();
            Ok(Audit {
                format: report::FORMAT,
                version,
                experiment: study.experiment,
                warnings,
                cases,
            })
        })
    }

    /// The study with the `sample` bound alone, and the run that the audit makes of it.
    fn audited_study(&self, machine: Machine, audit: AuditOptions) -> Result<(Study, Run)> {
        let mut experiment = self.clone();
        experiment.set("run.bounds", r#"["sample"]"#)?;
        if let Some(run) = experiment.base["run"].as_object_mut() {
            run.shift_remove("measures");
            run.shift_remove("splitting");
        }
        let mut study = Study::new(&experiment, machine)?;
        let horizon = audit.horizon.unwrap_or(study.run.last_horizon().min(USUAL_HORIZON));
        require!(
            (2..=bounds::LAST_HORIZON).contains(&horizon),
            "the horizon is {horizon}; an audit needs one from 2 to 1e18"
        );
        let trajectories =
            audit.trajectories.unwrap_or(study.run.trajectories.clamp(1, USUAL_TRAJECTORIES));
        require!(
            (1..=TRAJECTORIES).contains(&trajectories),
            "trajectories is {trajectories}; an audit takes 1 to {TRAJECTORIES}"
        );
        // A step or a radius that is a formula of T needs its value at this horizon.
        if study.cases.iter().any(|case| case.spec.depends_on_horizon()) {
            experiment.set("run.horizons", &format!("[{horizon}]"))?;
            study.cases = Study::new(&experiment, machine)?.cases;
        }
        let run = Run { trajectories, horizons: vec![horizon], ..study.run.clone() };
        Ok((study, run))
    }
}

/// `level` is the chance at which a true lemma about a distribution is called broken.
fn audit_case(case: &Case, run: &Run, tau: Option<u64>, level: f64, isa: Isa) -> Result<AuditCase> {
    let setup = &case.last().setup;
    let horizon = run.horizons[0];
    let (Some(game), Ok(theorem)) =
        (setup.game(), &Theorem1::new(setup, Ok(setup.sample_constants())))
    else {
        refuse!("an audit needs an MDP or a quadratic saddle problem");
    };
    let Game { objective, domain, norms, mdp } = game;
    let best = theorem.at(horizon, Some(run.least_delta()));
    let tau = tau.or(best.and_then(|best| best.tau)).unwrap_or(1);
    let most = (horizon / 2).min(REMEMBERED / setup.start.len() as u64);
    require!(
        (1..=most).contains(&tau),
        "tau is {tau}; at T = {horizon} on this problem it must be from 1 to {most}"
    );

    let (value_lemmas, left_out) = value_lemmas(game);
    let proof = Proof {
        isa,
        objective,
        domain: *domain,
        start: &setup.start,
        schedule: setup.stepping.to(horizon).power_law().expect("the theorem needs a closed form"),
        horizon,
        tau,
        theorem,
        value_lemmas,
    };
    let mut streams = Streams::new(run.seed, 0);
    let walks: Vec<_> =
        (0..run.trajectories).step_by(LANES).map(|_| case.sampler.start(&mut streams)).collect();
    let batches = parallel::map(walks, |walk| proof.follow(&case.sampler, walk));
    let mut paths: Vec<Path> = batches.into_iter().flatten().collect();
    paths.truncate(run.trajectories as usize);

    let mut checks: Vec<Check> =
        (0..paths[0].claims.len()).map(|claim| on_every_path(&paths, claim)).collect();
    checks.extend(on_term_b(&paths, &proof, &run.deltas, level));
    let constants =
        mdp.iter().flat_map(|(_, extremes)| constant_lemmas(objective, norms, extremes, *domain));
    checks.extend(constants.map(check));
    // The bound on (e) has no number, and comes after the lemmas on the other terms.
    linalg::sort_by_number(&mut checks, |check| {
        check.lemma.parse().map_or(8.5, |lemma: u8| lemma.into())
    });

    let mean =
        |of: &dyn Fn(&Path) -> f64| Real(paths.iter().map(of).sum::<f64>() / paths.len() as f64);
    let miss = |path: &Path| {
        let size: f64 = path.terms.iter().map(|term| term.abs()).sum();
        (path.terms.iter().sum::<f64>() - path.total).abs() / size.max(f64::MIN_POSITIVE)
    };
    Ok(AuditCase {
        settings: case.spec.swept.clone(),
        t: horizon,
        tau,
        eta: Real(theorem.eta.at(tau)),
        trajectories: run.trajectories,
        constants: theorem.constants.into(),
        terms: ('a'..='e')
            .zip(0..)
            .map(|(name, term)| (name.into(), mean(&|path| path.terms[term])))
            .collect(),
        total: mean(&|path| path.total),
        weighted_gap: mean(&|path| path.weighted_gap),
        identity_error: Real(linalg::largest(paths.iter().map(miss))),
        least_slack: paths
            .iter()
            .map(|path| path.total - path.weighted_gap)
            .reduce(|least, next| if next < least || next.is_nan() { next } else { least })
            .into(),
        checks,
        left_out,
    })
}

/// Lemmas 11 and 12 where they apply, and the lemmas that do not, each with the reason.
fn value_lemmas(game: &Game) -> (Option<ValueLemmas<'_>>, IndexMap<String, String>) {
    let left_out = |lemmas: &str, why: &str| IndexMap::from([(lemmas.into(), why.into())]);
    let Some((mdp, (errors, extremes))) = game.objective.mdp().zip(game.mdp.as_ref()) else {
        return (None, left_out("Lemmas 9 to 12", "the problem is not an MDP"));
    };
    match ValueLemmas::new(&game.objective, errors, *extremes, game.domain) {
        Ok(lemmas) if mdp.is_on_policy() => (Some(lemmas), IndexMap::new()),
        Ok(lemmas) => (Some(lemmas), left_out("Lemma 11", "it is for the on-policy case")),
        Err(why) => (None, left_out("Lemmas 11 and 12", why)),
    }
}

fn check(claim: Inequality) -> Check {
    Check {
        lemma: claim.lemma.into(),
        of: claim.of.into(),
        form: claim.form,
        delta: None,
        measured: Real(claim.measured),
        bound: Real(claim.bound),
        share: Real(claim.measured / claim.bound),
        broken: claim.is_broken(),
        paths_above: None,
        first_path_above: None,
    }
}

/// A check, with the count of the paths that are above its bound.
fn counted(check: Check, above: impl Iterator<Item = bool>) -> Check {
    let above: Vec<u64> = (0..).zip(above).filter(|path| path.1).map(|path| path.0).collect();
    Check {
        paths_above: Some(above.len() as u64),
        first_path_above: above.first().copied(),
        ..check
    }
}

fn on_every_path(paths: &[Path], claim: usize) -> Check {
    let claims = paths.iter().map(|path| path.claims[claim]);
    let mut worst = paths[0].claims[claim];
    claims.clone().for_each(|claim| worst.worsen(claim));
    let check = counted(check(worst), claims.map(|claim| claim.is_broken()));
    Check { broken: check.first_path_above.is_some(), ..check }
}

/// Lemma 6 on each quantile of (b), and Lemma 8 on its mean.
fn on_term_b(paths: &[Path], proof: &Proof, deltas: &[f64], level: f64) -> Vec<Check> {
    let values = paths.iter().map(|path| path.terms[1]);
    let n = paths.len() as u64;
    let claim = |lemma, of, measured, delta| Inequality {
        lemma,
        of,
        form: Form::Sound,
        measured,
        bound: proof.bound_on_b(delta),
    };
    let mut sorted: Vec<f64> = values.clone().collect();
    linalg::sort(&mut sorted);
    let quantile = |&delta: &f64| {
        let claim =
            claim("6", "quantile of term (b)", sorted[rank(n, delta) as usize - 1], Some(delta));
        let check = counted(check(claim), values.clone().map(|b| b > claim.bound || b.is_nan()));
        let broken = chance_of_exceedances(n, delta, check.paths_above.unwrap_or(0)) < level;
        Check { delta: Some(delta), broken, ..check }
    };
    let mean = claim("8", "mean of term (b)", values.clone().sum::<f64>() / n as f64, None);
    let variance =
        values.clone().map(|b| (b - mean.measured).powi(2)).sum::<f64>() / (n * (n - 1)) as f64;
    let broken = mean.measured.is_nan()
        || mean.is_broken()
            && report::normal_tail((mean.measured - mean.bound) / variance.sqrt()) < level;
    deltas.iter().map(quantile).chain([Check { broken, ..check(mean) }]).collect()
}
