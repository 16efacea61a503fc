//! What was stored in any format opens, whole, in this version.

use std::fs;
use std::path::Path;

use gtdmc::Report;
use lanes::{Isa, LANES};
use sampler::{Sampler, Streams};
use serde_json::Value;

use crate::harness::*;
use crate::kernels::mdp;

fn stored() -> Folder {
    fixtures("format-1")
}

fn fixtures(name: &str) -> Folder {
    let folder = Folder::new();
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product").join(name);
    for file in fs::read_dir(files).unwrap().map(Result::unwrap) {
        folder.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    folder
}

/// Checks every stored field. A report may gain fields, and another CPU rounds otherwise.
#[track_caller]
fn assert_keeps(found: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => {
            for (key, field) in fields.iter().filter(|(key, _)| *key != "version") {
                assert_keeps(found.get(key).unwrap_or_else(|| panic!("`{key}` is gone")), field);
            }
        }
        Value::Array(entries) => {
            assert_eq!(list(found).len(), entries.len());
            list(found).iter().zip(entries).for_each(|(found, entry)| assert_keeps(found, entry));
        }
        Value::Number(_) => {
            let off = (number(found) - number(stored)).abs();
            assert!(off <= 1e-9 * number(stored).abs() + 1e-12, "{found} was {stored}");
        }
        _ => assert_eq!(found, stored),
    }
}

#[test]
fn an_experiment_its_report_and_its_shards_give_that_report() {
    let folder = stored();
    for command in ["run experiment.toml", "run report.json", "merge shard-0.json shard-1.json"] {
        assert_keeps(&folder.json(&format!("{command} -o -")), &folder.report("report.json"));
    }
    let opened = Report::from_file(folder.path("report.json")).unwrap().to_json();
    assert_keeps(&untimed(opened.as_bytes()), &folder.report("report.json"));
    folder.exits(0, "plot report.json -o page.html");
}

#[test]
fn a_run_that_stopped_within_its_trajectories_resumes() {
    let folder = stored();
    let horizons = &folder.report("stopped.json")["cases"][0]["horizons"];
    assert_eq!([&horizons[0]["trajectories"], &horizons[1]["trajectories"]], [21, 0]);
    assert_says(&folder.exits(0, "run experiment.toml -o stopped.json").1, &["resuming"]);
    assert_keeps(&folder.report("stopped.json"), &folder.report("report.json"));
}

#[test]
fn format_2_gives_its_report_from_its_shards_and_from_a_stopped_run() {
    let folder = fixtures("format-2");
    assert_keeps(
        &folder.json("merge shard-0.json shard-1.json -o -"),
        &folder.report("report.json"),
    );
    assert_says(&folder.exits(0, "run experiment.toml -o stopped.json").1, &["resuming"]);
    assert_keeps(&folder.report("stopped.json"), &folder.report("report.json"));
}

#[test]
fn format_1_is_judged_again_whether_stopped_or_merged() {
    let (folder, other) =
        (stored(), "run experiment.toml --set run.deltas=[0.2] --set 'run.bounds=[\"paper\"]' -o");
    folder.exits(0, "merge shard-0.json shard-1.json -o merged.json");
    for (name, limit) in [("stopped.json", ""), ("merged.json", "--time-limit 0")] {
        assert_says(&folder.exits(0, &format!("{other} {name} {limit}")).1, &["resuming"]);
        let [found, fresh] = [folder.report(name), folder.json(&format!("{other} -"))];
        for pointer in
            ["/cases/0/horizons/1/quantiles", "/cases/0/slopes", "/cases/1/horizons/1/rmspbe"]
        {
            assert_keeps(found.pointer(pointer).unwrap(), fresh.pointer(pointer).unwrap());
        }
    }
}

#[test]
fn an_old_report_gets_the_curves_that_a_new_one_has() {
    let folder = stored();
    let opened =
        untimed(Report::from_file(folder.path("report.json")).unwrap().to_json().as_bytes());
    let bounds = &folder.json("run experiment.toml -o -")["cases"][0]["bounds"];
    assert_eq!(list(&bounds["sample"]["curves"]["tails"]).len(), 2);
    assert_keeps(&opened["cases"][0]["bounds"], bounds);
}

/// The first release put this model's x* a hundred times too far out, and its default radius too.
#[test]
fn a_run_whose_default_has_since_been_mended_opens_and_goes_on() {
    let folder = fixtures("format-1-radius");
    folder.exits(0, "plot report.json -o page.html");
    folder.refuses(
        "run experiment.toml -o report.json",
        &["`algorithm.radius_x` is 16384.0 there and 128.0 here"],
    );
    assert_says(
        &folder.exits(0, "run report.json -o report.json --set run.trajectories=16").1,
        &["50.0% done"],
    );
}

/// A seed in a paper must give the same samples for good.
#[test]
fn the_first_samples_of_seed_1_never_change() {
    let mdp = mdp(serde_json::from_slice(&stored().read("model.json")).unwrap());
    let kinds = crate::sampling::KINDS.map(|sampling| {
        let (sampler, mut samples) =
            (Sampler::new(&mdp.process, sampling, Isa::best()), [[0; LANES]; 20]);
        sampler.draw(&mut sampler.start(&mut Streams::new(1, 0)), &mut samples);
        [0, 7].map(|lane| String::from_iter(samples.map(|step| step[lane].to_string()))).join(" ")
    });
    assert_eq!(
        kinds,
        [
            "22020221334133334142 21342133334134221340",
            "22021443014203013342 43122132024302203140",
            "22001444000200014332 43111232222200003330",
            "20002000002113431244 20211330044220202222"
        ]
    );
}

#[test]
fn a_built_in_model_never_changes() {
    let hash =
        |keys: &str| solve(keys)["cases"][0]["model_sha256"].as_str().unwrap()[..16].to_owned();
    let models = ["name = 'garnet'\noff_policy = 0.5", "name = 'metropolis'\nstates = 9"];
    assert_eq!(models.map(hash), ["e969d9e4d89ef80c", "82153151495b2833"]);
}
