//! Small models of the kinds that trip Markov-chain software, with their answers.
//!
//! The ranks of quantiles, values that are not finite and the generator's largest draw are tested
//! in the crates that handle them.

use serde_json::{Value, json};

use crate::harness::*;

const INSPECT: &str = "inspect e.toml --json";

/// A folder whose experiment names a model file with these keys, and γ = 0.5 unless they say.
fn folder(keys: Value) -> Folder {
    let folder = Folder::with("model.file = 'm.json'");
    let mut model = json!({ "gamma": 0.5 });
    model["rewards"] = json!(vec![0; list(&keys["transitions"]).len()]);
    model.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    folder.write("m.json", model.to_string());
    folder
}

#[track_caller]
fn assert_problem(report: &Value, key: &str, wanted: &[f64]) {
    assert_close(&numbers(&report["cases"][0]["problem"][key]), wanted, 1e-12);
}

#[test]
fn a_row_that_is_off_by_rounding_passes_without_a_word() {
    for row in [[0.7, 0.2, 0.1], [0.7 * (1.0 - 9e-7), 0.2 * (1.0 - 9e-7), 0.1 * (1.0 - 9e-7)]] {
        let report = folder(json!({ "transitions": [row, row, row] })).json(INSPECT);
        assert_problem(&report, "stationary", &[0.7, 0.2, 0.1]);
        assert_eq!(report["warnings"], json!([]));
    }
}

#[test]
fn a_row_that_was_rounded_is_rescaled_with_a_warning() {
    let report = folder(json!({ "transitions": vec![[0.333; 3]; 3] })).json(INSPECT);
    assert_problem(&report, "stationary", &[1.0 / 3.0; 3]);
    assert_says(&report["warnings"], &["m.json", "state 0 sums to 0.999", "rescaled"]);
}

#[test]
fn a_wrong_row_is_named_with_its_sum() {
    let rows = [[0.7, 0.2, 0.1], [0.7, 0.2, 0.3], [0.7, 0.2, 0.1]];
    folder(json!({ "transitions": rows }))
        .refuses("run e.toml", &["m.json", "state 1 sums to 1.2"]);
}

#[test]
fn columns_that_sum_to_one_are_pointed_out() {
    let folder = folder(json!({ "transitions": [[0.9, 0.4], [0.1, 0.6]] }));
    folder.refuses("run e.toml", &["columns sum to 1", "transposed"]);
}

#[test]
fn two_closed_classes_need_a_start_that_reaches_one() {
    let folder = folder(json!({ "transitions": [[0, 0.25, 0.75], [0, 1, 0], [0, 0, 1]] }));
    folder.refuses("run e.toml", &["closed classes", "{1} and {2}"]);
    let report = folder.json("run e.toml -o - --set model.start=[0,1,0] --set run.horizons=[9]");
    assert_problem(&report, "stationary", &[0.0, 1.0, 0.0]);
}

#[test]
fn transient_states_are_noted() {
    let folder = folder(json!({ "transitions": [[0.5, 0.5], [0, 1]] }));
    for start in ["", "--set model.start=0"] {
        let report = folder.json(&format!("{INSPECT} {start}"));
        assert_says(&report["warnings"], &["states {0} are transient"]);
    }
}

#[test]
fn a_periodic_chain_runs_without_theorem_1() {
    let folder = folder(json!({ "transitions": [[0, 1, 0], [0.25, 0, 0.75], [0, 1, 0]] }));
    let report = folder.json("run e.toml -o - --set run.horizons=[9]");
    assert_problem(&report, "stationary", &[0.125, 0.5, 0.375]);
    let case = &report["cases"][0];
    assert_says(&case["left_out"]["sample"], &["period 2"]);
    assert_eq!(Vec::from_iter(case["bounds"].as_object().unwrap().keys()), ["poisson"]);
    assert_eq!(case["assumptions"][6]["holds"], false);
}

#[test]
fn with_no_discount_episodes_must_end() {
    let model = |row: [f64; 2]| {
        folder(json!({
            "gamma": 1, "transitions": [row, [0, 1]], "rewards": [-1, 0],
            "terminal": [1], "start": [1, 0],
        }))
    };
    assert_problem(&model([0.75, 0.25]).json(INSPECT), "value", &[-4.0, 0.0]);
    model([1.0, 0.0]).refuses("run e.toml", &["gamma is 1", "never end"]);
}

#[test]
fn a_terminal_states_own_rows_are_ignored() {
    for (row, feature) in [(json!([1, 0]), json!(7)), (json!([-3, null]), json!(null))] {
        let report = folder(json!({
            "transitions": [[0, 1], row], "rewards": [1, 0], "features": [[1], [feature]],
            "terminal": [1], "start": [1, 0],
        }))
        .json(INSPECT);
        assert_problem(&report, "value", &[1.0, 0.0]);
        assert_problem(&report, "stationary", &[1.0, 0.0]);
        assert_problem(&report, "x_star", &[1.0]);
    }
}

#[test]
fn a_next_state_listed_twice_is_two_outcomes() {
    let folder = Folder::with("model = { file = 'P.json', gamma = 0.5, start = 0 }");
    let outcomes = json!([[0.25, 0, -1, false], [0.25, 0, -9, false], [0.5, 1, 0, true]]);
    let table = json!({ "0": { "0": outcomes }, "1": { "0": [[1.0, 1, 0, true]] } });
    folder.write("P.json", table.to_string());
    let report = folder.json(INSPECT);
    assert_problem(&report, "b", &[-2.5, 0.0]);
    assert_says(&report["cases"][0]["assumptions"][3]["detail"], &["Rmax = 9"]);
}

#[test]
fn the_behavior_policy_must_cover_the_target() {
    let model = |target: [f64; 2]| {
        folder(json!({
            "transitions": [[[1], [1]]], "rewards": [[1, 5]], "behavior": [[1, 0]], "target": [target],
        }))
    };
    model([0.5, 0.5]).refuses("run e.toml", &["state 0", "action 1", "never takes"]);
    assert_problem(&model([1.0, 0.0]).json(INSPECT), "value", &[2.0]);
}

#[test]
fn dependent_features_have_the_shortest_solution() {
    let report = folder(json!({
        "transitions": [[0.5, 0.5], [0.5, 0.5]], "rewards": [1, 1], "features": [[1, 2, 0], [1, 2, 0]],
    }))
    .json(INSPECT);
    assert_says(&report["warnings"], &["rank 1 of 2"]);
    assert_problem(&report, "x_star", &[0.4, 0.8, 0.0]);
    assert_problem(&report, "initial_rmspbe", &[1.0]);
}
