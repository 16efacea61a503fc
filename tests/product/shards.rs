//! However a run is divided, its report is the same.

use lanes::Isa;
use serde_json::Value;

use crate::harness::*;

/// More trajectories than slopes keep, in cases that share samples and in cases that do not.
const EXPERIMENT: &str = "
    model.name = 'garnet'
    sampling.kind = 'sticky'
    run = { trajectories = 5003, horizons = [10, 100, 300, 1000] }
    sweep = { sampling.stay = [0.5, 0.9], algorithm.step.tuned = [false, true] }";

fn run_shards(folder: &Folder, count: usize) -> String {
    let shard = |i: usize| {
        folder.exits(0, &format!("run e.toml --shard {i}/{count} -o {i}-{count}.json"));
        format!("{i}-{count}.json ")
    };
    (0..count).rev().map(shard).collect()
}

#[test]
fn any_number_of_threads_or_shards() {
    let folder = Folder::with(EXPERIMENT);
    let whole = folder.json("run e.toml -o - --threads 1");
    for threads in [2, 5] {
        assert_eq!(folder.json(&format!("run e.toml -o - --threads {threads}")), whole);
    }
    for count in [1, 3, 7] {
        assert_eq!(folder.json(&format!("merge {} -o -", run_shards(&folder, count))), whole);
    }
}

/// A shard's first trajectory takes the first lane, so each has other neighbours than in a whole run.
#[test]
fn no_kernel_lets_one_trajectory_change_another() {
    let folder = Folder::with(
        "model = { name = 'garnet', states = 40 }
        run = { trajectories = 43, horizons = [3000] }
        sweep.model.features = [3, 13, 21, 'one-hot']
        sweep.algorithm = { name = ['gtd', 'tdc'], radius_x = [0.01, 0.3, 1], radius_y = [0.1, 1] }",
    );
    let merged = folder.json(&format!("merge {} -o -", run_shards(&folder, 3)));
    assert_eq!(merged, folder.json("run e.toml -o -"));
}

#[test]
fn more_shards_than_trajectories_and_then_more_trajectories() {
    let folder = Folder::with(&EXPERIMENT.replace("5003", "3"));
    folder.exits(0, &format!("merge {} -o r.json", run_shards(&folder, 5)));
    assert_eq!(folder.report("r.json"), folder.json("run e.toml -o -"));
    let more = "run e.toml --set run.trajectories=30 -o";
    assert_says(&folder.exits(0, &format!("{more} r.json")).1, &["10.0% done"]);
    assert_eq!(folder.report("r.json"), folder.json(&format!("{more} -")));
}

#[test]
fn shards_from_different_cpus_merge() {
    let folder = Folder::with(EXPERIMENT);
    let kernels = Isa::available().into_iter().map(Isa::name).chain(["scalar"]).cycle();
    for (i, kernel) in kernels.take(4).enumerate() {
        folder.exits(0, &format!("run e.toml --shard {i}/4 -o {i}.json --kernel {kernel}"));
    }
    let means = |report: Value| -> Vec<f64> {
        let horizons = list(&report["cases"]).iter().flat_map(|case| list(&case["horizons"]));
        horizons.map(|horizon| number(&horizon["gap"]["mean"])).collect()
    };
    let merged = means(folder.json("merge 0.json 1.json 2.json 3.json -o -"));
    assert_close(&merged, &means(folder.json("run e.toml -o -")), 1e-12);
}

#[test]
fn a_wrong_set_of_shards_is_named_and_refused() {
    let folder = Folder::with(EXPERIMENT);
    run_shards(&folder, 3);
    folder.exits(0, "run e.toml --shard 1/3 -o foreign.json --set run.seed=2");
    folder.exits(0, "run e.toml --shard 1/2 -o half.json");
    folder.exits(75, "run e.toml --shard 1/3 -o unfinished.json --time-limit 0");
    folder.exits(0, "run e.toml -o whole.json");
    let mut damaged = serde_json::from_slice::<Value>(&folder.read("1-3.json")).unwrap();
    damaged["shard"]["state"] = damaged["shard"]["state"].as_str().unwrap()[..400].into();
    folder.write("damaged.json", damaged.to_string());
    for (middle, words) in [
        ("", ["missing", "1/3"]),
        ("1-3.json 2-3.json", ["2-3.json", "repeats shard 2/3"]),
        ("foreign.json", ["foreign.json", "`run.seed` is"]),
        ("half.json", ["half.json", "not from the same run"]),
        ("unfinished.json", ["unfinished.json", "1/3 is unfinished"]),
        ("whole.json", ["whole.json", "not a shard"]),
        ("damaged.json", ["damaged.json", "state is damaged"]),
    ] {
        folder.refuses(&format!("merge 0-3.json {middle} 2-3.json -o r.json"), &words);
        assert!(!folder.path("r.json").exists());
    }
}

#[test]
fn a_shard_that_was_edited_is_refused() {
    let folder = Folder::with(EXPERIMENT);
    run_shards(&folder, 2);
    for list in ["/cases/0/horizons", "/cases"] {
        let mut edited = serde_json::from_slice::<Value>(&folder.read("0-2.json")).unwrap();
        edited.pointer_mut(list).unwrap().as_array_mut().unwrap().remove(0);
        folder.write("edited.json", edited.to_string());
        folder.refuses("merge edited.json 1-2.json", &["edited.json", "was edited"]);
    }
}

#[test]
fn a_dry_run_prints_scripts_for_the_shards_that_are_left() {
    let folder = Folder::with(EXPERIMENT);
    std::fs::create_dir(folder.path("r.json.shards")).unwrap();
    folder.exits(0, "run e.toml --shard 3/5 -o r.json.shards/3-of-5.json");
    let (scripts, _) = folder.exits(0, "submit e.toml --shards 5 -o r.json --dry-run -- --time=9");
    assert_says(&scripts, &["--array=0-2,4", "--dependency=afterok:", "--time=9", " merge "]);
    folder
        .refuses("submit e.toml --shards 5 -o r.json --dry-run --set run.seed=2", &["3-of-5.json"]);
}

#[test]
fn shards_share_their_set_up_through_a_folder() {
    let folder = Folder::with(
        "model = { name = 'garnet', states = 500 }\nrun = { trajectories = 40, horizons = [9], deltas = [0.5] }",
    );
    let shard = |index: u64| {
        folder.exits(0, &format!("run e.toml --shard {index}/2 -o {index}.json --force"));
        folder.report(&format!("{index}.json"))["cases"][0]["problem"].clone()
    };
    let alone = shard(0);
    let kept = folder.path("gtdmc-set-up");
    assert!(!kept.exists());
    std::fs::create_dir(&kept).unwrap();
    assert_eq!(shard(0), alone);

    // π, V, η and the constants of `poisson`. A file that is solved again is replaced.
    let files =
        Vec::from_iter(std::fs::read_dir(&kept).unwrap().map(|entry| entry.unwrap().path()));
    assert_eq!(files.len(), 4);
    let long_ago =
        |path| std::fs::File::options().write(true).open(path)?.set_modified(std::time::UNIX_EPOCH);
    std::fs::write(&files[0], [0; 80]).unwrap();
    files.iter().try_for_each(long_ago).unwrap();
    assert_eq!(shard(1), alone);
    let is_old = |path: &std::path::PathBuf| {
        path.metadata().unwrap().modified().unwrap() == std::time::UNIX_EPOCH
    };
    assert_eq!(Vec::from_iter(files.iter().map(is_old)), [false, true, true, true]);
    assert_eq!(folder.json("merge 0.json 1.json -o -"), folder.json("run e.toml -o -"));
}
