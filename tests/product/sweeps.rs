//! Sweeps, and what is measured across cases and horizons.

use serde_json::{Value, json};

use crate::harness::*;

const GARNET: &str = "model.name = 'garnet'\nrun = { trajectories = 100, horizons = [100, 400] }\n";

#[test]
fn each_case_of_a_sweep_is_its_own_run() {
    let swept = run(&format!(
        "{GARNET}[sweep]\n'model.seed' = [3, 4]\n'algorithm.step.power' = [0, 0.5, 1]"
    ));
    assert_eq!(list(&swept["cases"]).len(), 6);
    for (i, case) in list(&swept["cases"]).iter().enumerate() {
        let seed = 3 + i / 3;
        let power = [json!(0), json!(0.5), json!(1)][i % 3].clone();
        assert_eq!(case["settings"], json!({ "model.seed": seed, "algorithm.step.power": power }));
        let alone = run(&format!("{GARNET}model.seed = {seed}\nalgorithm.step.power = {power}"));
        assert_eq!(case["horizons"], alone["cases"][0]["horizons"]);
    }
}

#[test]
fn keys_that_overlap_take_effect_or_are_refused() {
    let steps = "'algorithm.step' = [{ power = 0 }, { power = 1 }]";
    let folder = Folder::with(&format!("{GARNET}[sweep]\n{steps}"));
    let ran = |options: &str| {
        let report = folder.json(&format!("run e.toml -o - {options}"));
        let step = |case: &Value| json!([case["step"]["scale"], case["step"]["power"]]);
        Vec::from_iter(list(&report["cases"]).iter().flat_map(|case| numbers(&step(case))))
    };
    assert_eq!(ran("--set algorithm.step.scale=5"), [5.0, 0.0, 5.0, 1.0]);
    folder.write("e.toml", format!("{GARNET}[sweep]\n'algorithm.step.scale' = [2, 3]\n{steps}"));
    assert_eq!(ran(""), [2.0, 0.0, 2.0, 1.0, 3.0, 0.0, 3.0, 1.0]);
    folder.refuses(
        "run e.toml --set sweep.algorithm.step.power=[0.5]",
        &["overlaps `algorithm.step`"],
    );
    let both = r#"--set 'sweep.model={ name = ["baird"], file = ["m.json"] }'"#;
    folder.refuses(&format!("run e.toml {both}"), &["overlaps `model.name`"]);
}

#[test]
fn a_tuned_step_is_a_constant_step_for_each_horizon() {
    let tuned = run(&format!("{GARNET}algorithm.step = {{ scale = 2, tuned = true }}"));
    for (i, scale) in [0.2, 0.1].into_iter().enumerate() {
        let constant = run(&format!("{GARNET}algorithm.step = {{ scale = {scale}, power = 0 }}"));
        assert_eq!(tuned["cases"][0]["horizons"][i], constant["cases"][0]["horizons"][i]);
    }
}

#[test]
fn other_horizons_change_nothing_at_this_one() {
    let at = |horizons: &str, i: usize| {
        run(&GARNET.replace("[100, 400]", horizons))["cases"][0]["horizons"][i].clone()
    };
    assert_eq!(at("[5000]", 0), at("[3, 4097, 5000, 9000]", 2));
}

#[test]
fn a_start_at_the_saddle_point_has_no_gap() {
    let report = run(&format!("{}algorithm.x0 = 'saddle'", GARNET.replace("[100, 400]", "[1, 2]")));
    let [first, second] = [0, 1].map(|i| number(&report["cases"][0]["horizons"][i]["gap"]["max"]));
    assert!(first < 1e-15 && second > 1e-6, "{first} {second}");
}

#[test]
fn the_area_is_the_mean_height_of_the_curve() {
    let case = &run(&GARNET.replace("[100, 400]", "[100, 200, 500]"))["cases"][0];
    let mean = |of: &Value| number(&of["rmspbe"]["last"]["mean"]);
    let [a, b, c] = [0, 1, 2].map(|i| mean(&case["horizons"][i]));
    let wanted = (100.0 * a.midpoint(b) + 300.0 * b.midpoint(c)) / 400.0;
    assert_close(&[mean(&case["area_under_curve"])], &[wanted], 1e-13);
}

#[test]
fn slopes_are_those_of_the_reported_points() {
    let report = run("model.name = 'garnet'
        sampling.kind = 'sticky'
        run = { trajectories = 1000, horizons = [100, 1000], deltas = [0.5, 0.1] }
        sweep.sampling.stay = [0.5, 0.95]");
    let slopes = list(&report["cases"][0]["slopes"]);
    let cases = &report["cases"];
    let quantile =
        |case: usize, t: usize, delta: usize| &cases[case]["horizons"][t]["quantiles"][delta];
    let time = |case: usize| number(&cases[case]["problem"]["mixing"]["time"]).ln();
    let against_delta = slopes.iter().find(|slope| slope["against"] == "delta").unwrap();
    let root = |delta: f64| (-delta.ln()).sqrt();
    let lines = [
        (&slopes[0], [quantile(0, 0, 0), quantile(0, 1, 0)], f64::ln as fn(f64) -> f64, 10f64.ln()),
        (
            &report["sweep_slopes"][0],
            [quantile(0, 1, 0), quantile(1, 1, 0)],
            f64::ln,
            time(1) - time(0),
        ),
        (against_delta, [quantile(0, 1, 0), quantile(0, 1, 1)], |y| y, root(0.1) - root(0.5)),
    ];
    for (slope, [from, to], scale, run) in lines {
        for (found, pointer) in
            [(&slope["value"], "/value"), (&slope["bounds"]["sample"], "/bounds/sample/value")]
        {
            let [from, to] = [from, to].map(|point| scale(number(point.pointer(pointer).unwrap())));
            assert_close(&numbers(found), &[(to - from) / run], 1e-12);
        }
        assert!(numbers(&json!([slope["lower"], slope["value"], slope["upper"]])).is_sorted());
    }
}

#[test]
fn different_problems_have_no_slope_in_the_mixing_time() {
    let report = run(&format!("{GARNET}sweep.model.branching = [2, 20]"));
    let time = |case: usize| &report["cases"][case]["problem"]["mixing"]["time"];
    assert!(time(0) != time(1) && list(&report["sweep_slopes"]).is_empty());
}

#[test]
fn a_key_that_no_case_reads_is_refused() {
    let folder = Folder::with(&format!("{GARNET}algorithm.beta = 2"));
    let sweep = |names: &str| format!("run e.toml --set \"sweep.algorithm.name={names}\"");
    folder.refuses(&sweep("['td', 'tdc']"), &["algorithm.beta", "no effect on td or tdc"]);
    folder.exits(0, &sweep("['td', 'tdrc']"));
}

/// η falls by the second eigenvalue at each step, in the end, and the problem stays the same.
#[test]
fn the_metropolis_chain_has_the_second_eigenvalue_asked_for() {
    let report = run("model = { name = 'metropolis', states = 3, dimension = 2 }
        run = { trajectories = 8, horizons = [2] }
        sweep.model.second_eigenvalue = [0.99, 0.999]");
    for (case, second) in list(&report["cases"]).iter().zip([0.99, 0.999]) {
        let table = numbers(&case["problem"]["mixing"]["eta"]["distances"]);
        let [.., k, before, later, after] = table[..table.len() - 8] else { unreachable!() };
        let rate = (after / before).powf((later - k).recip());
        assert_close(&[1.0 - rate], &[1.0 - second], 0.01);
        assert_close(
            &numbers(&case["problem"]["A"]),
            &numbers(&report["cases"][0]["problem"]["A"]),
            1e-12,
        );
    }
}
