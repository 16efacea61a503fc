//! Simulate once, and judge at any time.

use serde_json::Value;

use crate::harness::*;

const GARNET: &str = "model.name = 'garnet'
    run = { trajectories = 1003, horizons = [10, 300, 5000], bounds = [] }
    sweep.algorithm.step.tuned = [false, true]";
const MORE: &str = r#"--set run.deltas=[0.3,0.02] --set 'run.bounds=["poisson", "lemma9"]'"#;

/// A clock that has not moved shows that nothing was simulated.
#[track_caller]
fn assert_is_only_judged(folder: &Folder, command: &str) {
    let timing =
        || serde_json::from_slice::<Value>(&folder.read("r.json")).unwrap()["timing"].take();
    let before = timing();
    folder.exits(0, &format!("{command} -o r.json --time-limit 0"));
    assert_eq!([&timing()["seconds"], &timing()["steps"]], [&before["seconds"], &before["steps"]]);
    assert_eq!(folder.report("r.json"), folder.json(&format!("{command} -o -")));
}

#[test]
fn a_finished_run_and_a_merged_one_are_judged_again() {
    let folder = Folder::with(GARNET);
    folder.exits(0, "run e.toml -o r.json");
    assert_is_only_judged(&folder, &format!("run e.toml {MORE}"));
    assert_is_only_judged(&folder, "run r.json --set run.deltas=[0.2]");

    let folder = Folder::with(GARNET);
    (0..2).for_each(|i| drop(folder.exits(0, &format!("run e.toml --shard {i}/2 -o {i}.json"))));
    folder.exits(0, "merge 0.json 1.json -o r.json");
    assert_is_only_judged(&folder, &format!("run e.toml {MORE}"));
    (0..2).for_each(|i| {
        drop(folder.exits(0, &format!("run e.toml --shard {i}/2 -o {i}.json {MORE}")))
    });
    assert_eq!(folder.json("merge 0.json 1.json -o -"), folder.report("r.json"));
}

#[test]
fn a_stopped_run_goes_on_under_other_deltas() {
    let folder = Folder::with(&GARNET.replace("1003", "11").replace("5000", "2e7"));
    folder.exits(75, "run e.toml -o r.json --time-limit 30ms --checkpoint-every 0.005");
    assert_says(&folder.exits(0, &format!("run e.toml -o r.json {MORE}")).1, &["resuming"]);
    assert_eq!(folder.report("r.json"), folder.json(&format!("run e.toml -o - {MORE}")));
}

/// Here `lemma9` passes through the gaps as T grows, so at some T it cuts a bin.
#[test]
fn a_later_bound_has_the_counts_that_the_histogram_is_sure_of() {
    let folder = Folder::with(
        "model = { gamma = 0, transitions = [[0.5, 0.5], [0.5, 0.5]], rewards = [1000100, -999900], features = [[1], [1]] }
        algorithm = { step = { scale = 2e-5, power = 0 }, radius_x = 1, radius_y = 1 }
        run = { trajectories = 1000, horizons = { from = 54_000, to = 57_000, every = 50 }, deltas = [0.1] }",
    );
    let lemma9 = "run e.toml --set 'run.bounds=[\"lemma9\"]' -o";
    folder.exits(0, "run e.toml -o later.json");
    ["later.json", "known.json"]
        .iter()
        .for_each(|name| drop(folder.exits(3, &format!("{lemma9} {name}"))));
    let [later, known] = ["later.json", "known.json"].map(|name| folder.report(name));
    let mut bracketed = 0;
    for i in 0..61 {
        let [later, known] = [&later, &known]
            .map(|r| &r["cases"][0]["horizons"][i]["quantiles"][0]["bounds"]["lemma9"]);
        let most = later.get("exceedances_at_most").inspect(|_| bracketed += 1);
        let counts =
            [&later["exceedances"], &known["exceedances"], most.unwrap_or(&later["exceedances"])];
        assert!(counts.map(number).is_sorted() && known.get("exceedances_at_most").is_none());
    }
    assert!(bracketed > 0);
}

#[test]
fn a_refusal_names_the_keys_that_differ_and_no_others() {
    let folder = Folder::with(GARNET);
    folder.exits(0, "run e.toml -o r.json");
    let other = format!(
        "run e.toml -o r.json {MORE} --set algorithm.step.scale=0.1 --set run.horizons=[7]"
    );
    for file in ["r.json.state:", "r.json:"] {
        let (_, refusal) = folder.exits(2, &other);
        assert_says(
            &refusal,
            &[file, "`algorithm.step.scale` is 0.3 there and 0.1 here", "`run.horizons`"],
        );
        assert!(!refusal.contains("deltas") && !refusal.contains("bounds"), "{refusal}");
        let _ = std::fs::remove_file(folder.path("r.json.state"));
    }
}
