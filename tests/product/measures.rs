//! The distances and the residual, against closed forms.

use serde_json::{Value, json};
use solver::{Metric, Objective};

use crate::harness::*;

/// The case of one step, where the average is `x0`.
fn at(model: Value, x0: &[f64]) -> Value {
    let run = json!({ "trajectories": 1, "horizons": [1], "measures": ["gap", "distance", "value_distance", "residual"] });
    simulate(&json!({ "model": model, "algorithm": { "x0": x0 }, "run": run }))["cases"][0].clone()
}

#[track_caller]
fn assert_measures(case: &Value, wanted: &[(&str, f64)]) {
    for (name, wanted) in wanted {
        assert_close(&numbers(&case["horizons"][0][name]["average"]["max"]), &[*wanted], 1e-12);
    }
}

/// With γ = 0 and two states that are as likely, A = C = ΦᵀΦ / 2 and b = Φᵀr / 2.
fn regression(features: Value) -> Value {
    let transitions = [[0.5, 0.5]; 2];
    json!({ "gamma": 0, "transitions": transitions, "rewards": [1, 2], "features": features })
}

#[test]
fn an_invertible_a_whatever_the_units() {
    for unit in [2.0, 1e-9] {
        let case = at(regression(json!([[1, 0], [0, unit]])), &[4.0, 6.0 / unit]);
        let wanted = [
            ("distance", f64::hypot(3.0, 4.0 / unit)),
            ("value_distance", 12.5f64.sqrt()),
            ("residual", f64::hypot(1.5, 2.0 * unit)),
        ];
        assert_measures(&case, &wanted);
    }
}

/// The solutions are the x with uᵀx = 1.5, where u is each state's features.
#[test]
fn a_singular_a_is_measured_from_the_nearest_solution() {
    for u in [[3.0, 4.0, 0.0], [1.0, 2.0, -2.0], [1e-9, 1.0, 1.0], [1.0, 1e-9, 1e9]] {
        let case = at(regression(json!([u, u])), &[2.0, 1.0, 7.0]);
        let length = linalg::norm(&u);
        let miss = (linalg::dot(&u, &[2.0, 1.0, 7.0]) - 1.5).abs();
        let wanted =
            [("distance", miss / length), ("value_distance", miss), ("residual", miss * length)];
        assert_measures(&case, &wanted);
    }
}

#[test]
fn a_saddle_problem_has_those_that_mean_something() {
    let mut keys = json!({ "transitions": [[1]], "A": [[[3, 4]]], "b": [[5]], "M": [[[1]]] });
    let case = at(keys.clone(), &[1.0, 3.0]);
    assert_measures(&case, &[("distance", 2.0), ("residual", 10.0)]);
    assert_says(&case["left_out"]["value_distance"], &["not an MDP"]);
    let objective = Objective::new(model(keys.clone()), Metric::Covariance);
    let bounds =
        [objective.distance(), objective.residual()].map(|map| map.unwrap().trivial_bound(2.0));
    assert_close(&bounds, &[1.0 + 2.0, 5.0 + 2.0 * 5.0], 1e-12);

    // x* = (N + AᵀA)⁻¹Aᵀb = (0.3, 0.4).
    keys["N"] = json!([[[25, 0], [0, 25]]]);
    let case = at(keys, &[3.3, 4.4]);
    assert_measures(&case, &[("distance", 5.0)]);
    assert_says(&case["left_out"]["residual"], &["N is not 0"]);

    let keys =
        json!({ "transitions": [[1]], "A": [[[0]]], "b": [[1]], "M": [[[0]]], "N": [[[1]]] });
    assert_says(&at(keys, &[1.0])["left_out"]["distance"], &["no saddle point"]);
}
