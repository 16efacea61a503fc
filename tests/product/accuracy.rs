//! Models on which a decomposition or a solve can lose its digits, against closed forms.

use bounds::Eta;
use linalg::{Matrix, largest, norm};
use serde_json::{Value, json};

use crate::harness::*;

fn problem(experiment: Value) -> Value {
    outline(&experiment)["cases"][0]["problem"].clone()
}

/// With more features than states, Φx* = V, and x* = Φᵀ(ΦΦᵀ)⁻¹V needs no rank.
#[test]
fn twice_as_many_features_as_states_give_no_spurious_rank() {
    for (states, d) in [(64, 128), (100, 200)] {
        let model = json!({ "name": "garnet", "states": states, "features": d });
        let report = outline(&json!({ "model": model, "run": { "bounds": ["sample"] } }));
        assert_says(&report["warnings"], &[&format!("A is singular, with rank {states} of {d}")]);
        let garnet = mdp::builtin::Builtin::named("garnet").unwrap();
        let tables = garnet.tables(&[states as f64, 2.0, 4.0, d as f64, 0.0, 0.0]).unwrap();
        let Ok(mdp::Model::Mdp(mdp)) = mdp::Model::new(&tables, &mut Vec::new()) else { panic!() };
        let problem = &report["cases"][0]["problem"];
        let phi = &mdp.features;
        let weights =
            phi.times(&phi.transposed()).solve(&Matrix::new(1, numbers(&problem["value"])));
        assert_close(
            &numbers(&problem["x_star"]),
            &phi.transposed().apply(weights.entries()),
            1e-9,
        );
        assert_eq!(
            problem["radius_x"],
            (2.0 * norm(&numbers(&problem["x_star"]))).log2().ceil().exp2()
        );
    }
}

fn split(leave: f64) -> Value {
    json!({
        "gamma": 0, "transitions": [[1.0 - leave, leave], [leave, 1.0 - leave]],
        "rewards": [1, -1], "features": [[1], [1]],
    })
}

/// Δ is ±1 in y alone, so U is ±1/(2 leave). η is (1 − 2 leave)^(τ − 1).
#[test]
fn a_nearly_split_chain_has_its_true_constants() {
    for leave in [1e-3, 1e-12, 1e-17, 1e-20, 1e-100] {
        let problem = problem(json!({ "model": split(leave) }));
        let ratio = number(&problem["poisson"]["u"]) * 2.0 * leave;
        assert!((1.0..1.0 + 1e-12).contains(&ratio), "{leave}: {ratio}");
        for entry in list(&problem["mixing"]["eta"]["distances"]) {
            let wanted = (number(&entry[0]) * f64::ln_1p(-2.0 * leave)).exp();
            assert!((number(&entry[1]) - wanted).abs() < 1e-9, "{leave}: {entry}");
        }
    }
    let run = json!({ "trajectories": 200, "horizons": [1e6], "deltas": [0.1] });
    let report = simulate(&json!({ "model": split(1e-20), "run": run }));
    assert_eq!(report["cases"][0]["horizons"][0]["mean_bounds"]["poisson"]["verdict"], "vacuous");

    let case = &outline(&json!({ "model": split(1e-310) }))["cases"][0];
    assert_says(&case["left_out"]["poisson"], &["too close to splitting"]);
    assert!(case["bounds"]["poisson"].is_null());
}

/// Each of n states is left, with probability p, for a uniform one.
fn lazy(n: usize, p: f64) -> Value {
    let row = |s| Vec::from_iter((0..n).map(|t| p / n as f64 + (1.0 - p) * f64::from(s == t)));
    json!({ "gamma": 0, "transitions": Vec::from_iter((0..n).map(row)) })
}

/// η(τ) is 2(1 − 1/n)(1 − p)^(τ − 1). The table may lag that by 2% of τ, and never lead it.
#[test]
fn the_upper_bound_on_eta_is_above_it_and_near_it() {
    let n = 300;
    let p = 1e-3;
    let model = model(lazy(n, p));
    let mixing = model.process().chain.mixing();
    assert!(!mixing.exact);
    let eta = Eta::markov(model.process(), mixing);
    let exact = |k: f64| 2.0 * (1.0 - 1.0 / n as f64) * (1.0 - p).powf(k);
    for k in (0..20_000).step_by(7) {
        let found = eta.at(k + 1);
        let k = k as f64;
        assert!((exact(k) - 1e-13..exact(0.98 * k) + 1e-13).contains(&found), "{k}: {found}");
    }
}

/// With rewards ±1 and φ = 1, U is ±1/p, so u = 1/p and μ = 2/p − 1. Zeros make the model large.
#[test]
fn the_upper_bounds_on_the_poisson_constants_are_within_a_factor_of_2_1() {
    let n = 256;
    let p = 0.01;
    let mut model = lazy(n, p);
    model["rewards"] = json!([1, -1].repeat(n / 2));
    model["features"] = json!(vec![[&[1][..], &[0; 128]].concat(); n]);
    let algorithm = json!({ "radius_x": 1e-3, "radius_y": 1e-3 });
    let run = json!({ "bounds": ["poisson"] });
    let found = &problem(json!({ "model": model, "algorithm": algorithm, "run": run }))["poisson"];
    assert_eq!(found["exact"], false);
    for (name, exact) in [("sigma", 1.0), ("u", 1.0 / p), ("mu", 2.0 / p - 1.0)] {
        assert!((1.0..2.1).contains(&(number(&found[name]) / exact)), "{name}: {found}");
    }
}

/// Each step pays 1 and ends the episode with the same probability, so V is 1 over that.
#[test]
fn an_episode_that_almost_never_ends_has_its_value() {
    for end in [1e-10, 1e-16, 1e-25] {
        let problem = problem(json!({ "model": {
            "gamma": 1, "transitions": [[0.3, 0.7 - end, end], [0.6, 0.4 - end, end], [0, 0, 1]],
            "rewards": [1, 1, 0], "features": [1, 1, 0], "terminal": [2], "start": 0,
        }}));
        assert_close(&numbers(&problem["value"]), &[1.0 / end, 1.0 / end, 0.0], 1e-13);
        assert_close(&numbers(&problem["x_star"]), &[1.0 / end], 1e-13);
    }
}

/// The features span every function of three states and γ = 0, so at x = 0 the RMSPBE is ‖r‖π. In a
/// ball that holds its maximiser, GTD2's gap there is half of that squared.
#[test]
fn a_feature_in_tiny_units_still_counts() {
    for (unit, place) in [1e-7, 1e-13, 1e-20].into_iter().flat_map(|u| [(u, 0), (u, 1), (u, 2)]) {
        let mut features = [[1.0, 1.0, 0.5], [1.0, -1.0, 0.25], [0.5, 2.0, 1.5]];
        features.iter_mut().for_each(|row| row[place] *= unit);
        let report = simulate(&json!({
            "model": {
                "gamma": 0, "transitions": vec![[0.5, 0.25, 0.25]; 3], "rewards": [1, 2, -4],
                "features": features,
            },
            "run": { "trajectories": 20, "horizons": [1], "deltas": [0.5] },
            "algorithm": { "radius_y": 1e30 },
        }));
        let case = &report["cases"][0];
        assert_close(&numbers(&case["problem"]["initial_rmspbe"]), &[5.5f64.sqrt()], 1e-12);
        assert_close(&numbers(&case["problem"]["theorem2"]["kappa"]), &[1.0], 1e-12);
        // The gap needs M's own eigenvectors, which end at the limit that the method's page states.
        if unit > 1e-15 {
            assert_close(&numbers(&case["horizons"][0]["gap"]["mean"]), &[2.75], 1e-9);
        }
        assert_eq!(report["warnings"], json!([]));
    }
}

/// π falls ninefold from each state to the next, to 1e-95. With one-hot features x* is V.
#[test]
fn the_feature_of_a_rare_state_has_its_weight() {
    let moves = |s: usize| [(s, 0, s.saturating_sub(1), 0.9, 1), (s, 0, (s + 1).min(99), 0.1, 1)];
    let list = Vec::from_iter((0..100).flat_map(moves));
    let model = json!({ "gamma": 0.9, "transition_list": list });
    let problem = problem(json!({ "model": model, "run": { "bounds": ["sample"] } }));
    assert_close(&numbers(&problem["x_star"]), &[10.0; 100], 1e-12);
}

/// State 1 is terminal, 3 is never visited and 4 is transient. On states 0 and 2, with γ = 0,
/// A = C = diag(⅔, ⅓): so κ² is 1 and c² is ⅓ under GTD2, and 3 and 1 under GTD.
#[test]
fn features_with_no_weight_make_nothing_singular() {
    let model = json!({
        "gamma": 0, "terminal": [1], "start": [0.5, 0, 0, 0, 0.5], "rewards": [1, 0, 2, 3, 4],
        "transitions": [[0.5, 0, 0.5, 0, 0], [0, 1, 0, 0, 0], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [1, 0, 0, 0, 0]],
    });
    for (name, kappa, c) in [("gtd2", 1.0, 1.0 / 3.0), ("gtd", 3.0, 1.0)] {
        let report =
            outline(&json!({ "model": model, "algorithm": { "name": name, "radius_y": 1 } }));
        assert!(!report["warnings"].to_string().contains("singular"));
        let case = &report["cases"][0];
        assert_eq!(case["assumptions"][2]["holds"], true);
        assert_close(&numbers(&case["problem"]["x_star"]), &[1.0, 0.0, 2.0, 0.0, 0.0], 1e-14);
        let found = ["kappa", "c"].map(|key| number(&case["problem"]["theorem2"][key]).powi(2));
        assert_close(&found, &[kappa, c], 1e-13);
    }
}

#[test]
fn a_matrix_with_a_nan_has_no_small_norm() {
    let broken = Matrix::new(2, vec![1.0, f64::NAN, f64::NAN, 1.0]);
    assert!(broken.norm().is_nan() && broken.eigen().max().is_nan());
    assert!(broken.least_squares(&[1.0; 2], &[1.0; 2]).solution[0].is_nan());
    assert!(broken.roots().max.is_nan() && largest([1.0, broken.norm(), 2.0]).is_nan());
}

#[test]
fn roots_multiply_back_to_the_matrix_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        let q = Matrix::new(2, [2.0, 1.0, 1.0, 2.0].map(|entry| entry * scale).to_vec());
        let roots = q.roots();
        assert_close(roots.root.transposed().times(&roots.root).entries(), q.entries(), 1e-14);
        assert_close(&[roots.min, roots.max, q.norm()], &[scale, 3.0 * scale, 3.0 * scale], 1e-14);
    }
}
