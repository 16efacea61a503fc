//! The bounds: against closed forms, and against runs on random models.

use gtdmc::Experiment;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::harness::*;

/// Only the reward is noisy: Δ = (0, ±1), so σ = 1. K² = 12.5, D² = 20 and D₁² = 5.
const TWO_STATES: &str = "
    algorithm = { step = { scale = 0.001, power = 0 }, radius_x = 2, radius_y = 1 }
    [model]
    gamma = 0.5
    transitions = [[0.5, 0.5], [0.5, 0.5]]
    rewards = [1.5, -0.5]
    features = [[1], [1]]
    [run]
    horizons = [1e5]
    deltas = [0.1]";

fn inspect(toml: &str) -> Value {
    untimed(Experiment::from_toml(toml).unwrap().inspect().unwrap().to_json().as_bytes())
}

#[test]
fn sticky_sampling_has_closed_forms_and_so_has_iid() {
    let alpha = 0.001;
    let gamma = 100.0;
    let s = 0.1f64;
    let k = 12.5f64.sqrt();
    let d = 20f64.sqrt();
    let delta = 0.1f64;
    let l2 = (1.0 + 2f64.sqrt()) / 2.0;
    for (sampling, stay) in [("kind = 'iid'", 0.0), ("kind = 'sticky', stay = 0.9", 0.9f64)] {
        let report = inspect(&format!("sampling = {{ {sampling} }}{TWO_STATES}"));
        let bounds = &report["cases"][0]["horizons"][0]["quantiles"][0]["bounds"];

        let u = stay / (1.0 - stay);
        let poisson = 5.0
            + 0.5 * (k * k + 1.0) * s
            + alpha * d * u
            + (k + 1.0) * u * s
            + d * (1.0 + 2.0 * u) * (2.0 * s * -delta.ln()).sqrt();
        assert_close(&numbers(&bounds["poisson"]["value"]), &[poisson / gamma], 1e-12);

        // Each of the four samples has probability ¼.
        let theorem1 = |tau: f64| {
            d * d
                + 2.5 * k * k * s
                + (6.0 * k * k + 2.0 * k * l2 * d) * tau * s
                + 2.0 * k * d * (1.5 * stay.powf(tau)) * gamma
                + 6.0 * k * d * alpha * tau
                + 8.0 * d * k * (2.0 * tau * (tau / delta).ln() * (s + tau * alpha)).sqrt()
        };
        let least = (1..=50_000).map(|tau| theorem1(tau.into())).fold(f64::INFINITY, f64::min);
        let ratio = number(&bounds["sample"]["value"]) / (least / gamma);
        assert!((1.0 - 1e-12..1.001).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_bound_is_vacuous_until_its_first_informative_horizon() {
    let decaying = TWO_STATES.replace("power = 0", "power = 0.5");
    let first = &inspect(&decaying)["cases"][0]["bounds"]["sample"]["first_informative"][0]["T"];
    let horizons = format!("[{}, {first}, 1e18]", (number(first) * 0.999).floor());
    let report = inspect(&decaying.replace("[1e5]", &horizons));
    let verdict = |horizon: &Value| horizon["quantiles"][0]["bounds"]["sample"]["verdict"].clone();
    let verdicts = Value::from_iter(list(&report["cases"][0]["horizons"]).iter().map(verdict));
    assert_eq!(verdicts, json!(["vacuous", null, null]));

    let never = inspect(&TWO_STATES.replace("0.001", "0.5"));
    assert!(never["cases"][0]["bounds"]["sample"]["first_informative"][0]["T"].is_null());
}

#[test]
fn a_bound_is_claimed_only_where_it_applies() {
    for (keys, reason) in [
        ("algorithm.name = 'tdc'", "not descent and ascent"),
        ("algorithm.radius_x = inf", "no projection"),
        ("algorithm.dual_ratio = 2", "dual_ratio"),
        ("sampling = { kind = 'replay', buffer = 5 }", "replay"),
    ] {
        let report = run(&format!("{keys}\nmodel.name = 'garnet'\nrun.horizons = [9]"));
        assert!(!report.to_string().contains("verdict"));
        for name in ["paper", "sample", "poisson"] {
            assert_says(&report["cases"][0]["left_out"][name], &[reason]);
        }
    }
}

#[test]
fn too_few_trajectories_leave_a_bound_undecided() {
    let report = run(&format!("{TWO_STATES}\ntrajectories = 16"));
    let quantile = &report["cases"][0]["horizons"][0]["quantiles"][0];
    assert!(quantile["upper"].is_null() && quantile["bounds"]["sample"]["verdict"] == "undecided");
    assert_says(&report["warnings"], &["too few for delta = 0.1, which needs 100"]);
}

/// True bounds fail each report with probability under 0.001, and in practice far less: they are loose.
#[test]
fn no_proven_bound_is_violated_on_random_models() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    let mut held = [0; 3];
    for round in 0..45 {
        let states = rng.random_range(1..6);
        let d = rng.random_range(1..4);
        let [x, y] = [(); 2].map(|()| 10f64.powf(rng.random_range(-2.0..0.7)));
        let samplings =
            [json!({}), json!({ "kind": "iid" }), json!({ "kind": "sticky", "stay": 0.8 })];
        let last = if round % 4 == 0 { 1e6 } else { 1e5 };
        let experiment = json!({
            "model": random_mdp(&mut rng, states, d),
            "sampling": samplings[round % 3],
            "algorithm": {
                "name": if rng.random() { "gtd" } else { "gtd2" },
                "step": { "scale": x.min(y) * rng.random_range(0.1..2.0), "tuned": round % 2 == 0 },
                "radius_x": x,
                "radius_y": y,
            },
            "run": { "trajectories": 64, "horizons": [2, 30, 1e3, last], "deltas": [0.5, 0.1] },
        });
        let report = Experiment::from_json(&experiment.to_string()).unwrap().run().unwrap();
        assert!(!report.is_violated(), "{experiment}");
        let last = &untimed(report.to_json().as_bytes())["cases"][0]["horizons"][3];
        let bounds =
            ["/mean_bounds/sample", "/mean_bounds/poisson", "/theorem2/mean_bounds/poisson"];
        for (held, bound) in held.iter_mut().zip(bounds) {
            *held += usize::from(last.pointer(bound).is_some_and(|b| b["verdict"] == "holds"));
        }
    }
    assert!(held.iter().all(|held| *held > 0), "some bound could never have failed: {held:?}");
}

/// Here A = ½ and C = M = 1, so κ = 2 and c = 1; V = (2, 0), and Φx* = 1.
#[test]
fn a_bound_on_the_gap_carries_over_to_the_value() {
    let horizon = &inspect(TWO_STATES)["cases"][0]["horizons"][0];
    for (name, is_small) in [("poisson", true), ("sample", false)] {
        let bound = |judged: &Value| number(&judged["quantiles"][0]["bounds"][name]["value"]);
        let e = bound(horizon);
        assert_eq!(e <= 0.5, is_small);
        let h = if is_small { (2.0 * e).sqrt() } else { e + 0.5 };
        assert_close(&[bound(&horizon["theorem2"])], &[1.0 + 2.0 * h], 1e-12);
    }
}

/// With π = (¼, ¾), φ = 3 times one-hot and γ = ½, C = 9 diag(π) and A = 9 (diag(π) − ½ ππᵀ).
#[test]
fn the_rates_of_theorem_2_have_closed_forms() {
    let model = TWO_STATES
        .replace("[[0.5, 0.5], [0.5, 0.5]]", "[[0.25, 0.75], [0.25, 0.75]]")
        .replace("[[1], [1]]", "[[3, 0], [0, 3]]");
    let l = 3f64;
    let d = 2f64;
    let pi = 0.75;
    let nu_c = 2.25;
    let lambda_c = 6.75;
    let o1 = 1e-3;
    let o2 = 1e-5f64.sqrt();
    // Under GTD ν is the square of A's least eigenvalue. Under GTD2, AᵀC⁻¹A = 9 (diag(π) − ¾ ππᵀ).
    let least = |k: f64| {
        let trace = 1.0 - 0.625 * k;
        let determinant = 0.1875 * (1.0 - k);
        4.5 * (trace - (trace * trace - 4.0 * determinant).sqrt())
    };
    for (name, lambda_m, nu) in [("gtd", 1.0, least(0.5).powi(2)), ("gtd2", 6.75, least(0.75))] {
        let report = inspect(&model.replace("{ step", &format!("{{ name = '{name}', step")));
        let horizon = &report["cases"][0]["horizons"][0];
        let both = |rates: &Value| [number(&rates["on_policy"]), number(&rates["off_policy"])];
        let off = (2.0f64 * lambda_c * lambda_m * pi).sqrt() / nu;

        let lag = (1.0 + number(&horizon["mean_bounds"]["sample"]["tau"])) * o1;
        let on = l.powi(3) * pi * (d.powi(3) * lambda_m * lag).sqrt() / nu_c;
        let wanted = [on, off * l * l * d * lag.sqrt()];
        assert_close(&both(&horizon["theorem2"]["mean_rates"]), &wanted, 1e-12);

        let tau = number(&horizon["quantiles"][0]["bounds"]["sample"]["tau"]);
        let root = |size: f64| (size * (1.0 + tau) * o1 + (tau / 0.1).ln() * o2).sqrt();
        let on = l * l * d * (lambda_m * pi).sqrt() / nu_c * root(l * l * d);
        let wanted = [on, off * root((l * l * d).powi(2))];
        assert_close(&both(&horizon["theorem2"]["quantiles"][0]["rates"]), &wanted, 1e-12);
    }
}
