//! The command, as a newcomer meets it.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::harness::*;

#[test]
fn the_built_in_experiment_never_calls_a_vacuous_bound_confirmed() {
    let (summary, _) = Folder::new().exits(0, "run --full --set run.trajectories=1000");
    let summary = unwrapped(&summary);
    assert_says(&summary, &["No bound was violated.", "`paper` cannot fail", "largest term"]);
    let (summary, _) = Folder::new().exits(0, "run --set run.horizons=[100]");
    assert_says(&unwrapped(&summary), &["none could have been"]);
    assert!(!summary.contains("holds") && !summary.contains("borne out"), "{summary}");
}

#[test]
fn a_run_that_has_reached_no_horizon_concludes_nothing() {
    let (summary, _) = Folder::new().exits(75, "run --time-limit 0");
    assert_says(&summary, &["incomplete: 0 of 10,000"]);
    assert!(!summary.contains("violated") && !summary.contains("comparisons"), "{summary}");
}

#[test]
fn the_gaps_file_holds_what_the_report_sums_up() {
    let folder = Folder::with(
        "model.name = 'garnet'
        run = { trajectories = 1000, horizons = [10, 50, 300], deltas = [0.18] }
        sweep.algorithm.name = ['gtd', 'gtd2']",
    );
    let report = folder.json("run e.toml -o - --gaps g.npy");
    let bytes = folder.read("g.npy");
    let file = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(file.shape(), [2, 3, 1000]);
    let horizons = list(&report["cases"]).iter().flat_map(|case| list(&case["horizons"]));
    for (horizon, gaps) in horizons.zip(file.into_vec::<f64>().unwrap().chunks_mut(1000)) {
        gaps.sort_by(f64::total_cmp);
        let mean = gaps.iter().sum::<f64>() / 1000.0;
        let std_error = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / 999e3).sqrt();
        for (key, wanted) in
            [("mean", mean), ("std_error", std_error), ("min", gaps[0]), ("max", gaps[999])]
        {
            assert_close(&numbers(&horizon["gap"][key]), &[wanted], 1e-12);
        }
        assert_close(&numbers(&horizon["quantiles"][0]["value"]), &[gaps[819]], 0.002);
    }
}

#[test]
fn a_report_runs_again_to_itself() {
    let folder = Folder::with(
        "model.name = 'baird'
        run = { trajectories = 50, horizons = { from = 1, to = 100, per_decade = 2 } }
        algorithm.radius_x = 32
        sweep.algorithm.name = ['td', 'gtd2']",
    );
    folder.exits(0, "run e.toml -o r.json");
    assert_eq!(folder.json("run r.json -o -"), folder.report("r.json"));
}

#[test]
fn trajectories_that_diverge_are_counted() {
    let folder = Folder::with(
        "model.name = 'baird'
        algorithm = { name = 'td', step = { scale = 0.5, power = 0 } }
        run = { trajectories = 100, horizons = [10, 1e5] }",
    );
    assert_says(
        &folder.exits(0, "run e.toml -o r.json").0,
        &["100 of 100 trajectories had diverged"],
    );
    let report = folder.report("r.json");
    let [early, late] = [0, 1].map(|i| &report["cases"][0]["horizons"][i]["rmspbe"]["last"]);
    assert_eq!([&early["diverged"], &late["diverged"]], [0, 100]);
    assert!(late["mean"].is_null() && late["quantiles"][0]["value"].is_null());
}

#[test]
fn inspect_gives_the_bounds_of_a_run_and_its_cost() {
    let folder = Folder::with("model.name = 'garnet'\nrun.horizons = [50]");
    let ran = folder.json("run e.toml -o -");
    let inspected = folder.json("inspect e.toml --json");
    for pointer in ["/problem", "/assumptions", "/horizons/0/quantiles/2/bounds/paper/terms"] {
        assert_eq!(
            ran["cases"][0].pointer(pointer).unwrap(),
            inspected["cases"][0].pointer(pointer).unwrap()
        );
    }
    assert!(inspected["cases"][0]["horizons"][0].get("gap").is_none());
    let (text, _) =
        folder.exits(0, "inspect e.toml --set run.horizons=[1e18] --set run.deltas=[1e-4]");
    assert_says(&text, &["needs at least 100000", "uniform mixing", "A short sample puts it at"]);
}

#[test]
fn every_built_in_has_an_experiment_that_runs() {
    let folder = Folder::new();
    let (listing, _) = folder.exits(0, "models");
    for name in mdp::builtin::ALL.map(|builtin| builtin.name) {
        assert_says(&listing, &[name]);
        folder.exits(0, &format!("init {name}"));
        folder.refuses(&format!("init {name}"), &["exists", "--force"]);
        let small = "--set run.trajectories=8 --set run.bounds=[]";
        assert_eq!(folder.json(&format!("run {name}.toml -o - {small}"))["complete"], true);
    }
}

#[test]
fn every_example_measures_something_and_judges_its_claims() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("data")).unwrap();
    let folder = Folder::new();
    for path in examples
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "toml")
    {
        let mut command =
            folder.command("run -o - --set run.trajectories=40 --set run.horizons=[9]");
        let text = fs::read_to_string(&path).unwrap();
        let is_false = text.starts_with("# A false claim") || text.contains("(false as printed)");
        let status = if is_false { 3 } else { 0 };
        let report = untimed(finished(status, command.arg(&path).output().unwrap()).0.as_bytes());
        let claims = report["experiment"]["claims"].as_object().map_or(0, |claims| claims.len());
        for case in list(&report["cases"]) {
            let horizon = &case["horizons"][0];
            let places = [
                "/gap/mean",
                "/rmsve/last/mean",
                "/distance/last/mean",
                "/quantiles/0/value",
                "/measures/covered/last/mean",
                "/claims/0/measured",
                "/claims/0/upper",
                "/sup_error/last/mean",
                "/measures/squared_distance/last/mean",
            ];
            let is_measured = |place| horizon.pointer(place).and_then(Value::as_f64) > Some(0.0);
            assert!(places.into_iter().any(is_measured), "{path:?}: {horizon}");
            let judged = horizon["claims"].as_array().map_or(&[][..], Vec::as_slice);
            assert!(
                judged.len() >= claims && judged.iter().all(|claim| claim["verdict"].is_string())
            );
        }
    }
}

#[test]
fn the_command_prints_each_published_schema() {
    for (of, published) in [
        ("experiment", include_str!("../../docs/schema/experiment.json")),
        ("report", include_str!("../../docs/schema/report.json")),
    ] {
        let printed = Folder::new().json(&format!("schema {of}"));
        assert!(printed == published.parse::<Value>().unwrap(), "{of}");
    }
}
