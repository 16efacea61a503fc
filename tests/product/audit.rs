//! The proof, term by term.

use bounds::audit::Inequality;
use report::Form;
use serde_json::Value;

use crate::harness::*;

/// Whether each check of a lemma, taken in one form, is broken.
fn broken(case: &Value, lemma: &str, form: &str) -> Vec<bool> {
    let checks = list(&case["checks"]).iter();
    let checks = checks.filter(|check| check["lemma"] == lemma && check["form"] == form);
    checks.map(|check| check["broken"] == true).collect()
}

#[test]
fn the_terms_add_up_and_only_the_slips_break() {
    let mdp =
        "model = { name = 'garnet', off_policy = 0.5 }\nsweep.algorithm.name = ['gtd', 'gtd2']";
    let saddle = "model = { name = 'metropolis', states = 12, dimension = 3 }";
    for model in [mdp, saddle] {
        let folder = Folder::with(&format!(
            "{model}
            sweep.algorithm.radius_y = [0.05, 3]
            sweep.sampling.kind = ['markov', 'iid']
            algorithm.step = {{ scale = 0.05, power = 0 }}"
        ));
        for tau in [1, 7] {
            let options = format!("--horizon 600 --trajectories 21 --tau {tau}");
            let audit = folder.json(&format!("audit e.toml --json {options}"));
            assert!(list(&audit["cases"]).len() >= 4);
            for case in list(&audit["cases"]) {
                assert!(number(&case["identity_error"]) < 1e-9);
                assert!(number(&case["least_slack"]) >= -1e-9);
                let terms = case["terms"].as_object().unwrap().values().map(number);
                assert_close(&[terms.sum()], &[number(&case["total"])], 1e-9);
                for lemma in ["4", "5", "6", "7", "8", "(e)"] {
                    let broken = broken(case, lemma, "sound");
                    assert!(!broken.is_empty() && !broken.contains(&true), "{lemma}");
                }
                assert_eq!(
                    [broken(case, "3", "printed"), broken(case, "3", "corrected")],
                    [[true], [false]]
                );
            }
        }
    }
}

#[test]
fn the_audit_follows_the_paths_of_a_run() {
    let folder = Folder::with(
        "model.name = 'garnet'
        algorithm.step = { scale = 0.05, power = 0 }
        run = { trajectories = 21, horizons = [600] }",
    );
    let gap = &folder.json("run e.toml -o -")["cases"][0]["horizons"][0]["gap"]["mean"];
    let weighted = &folder.json("audit e.toml --json")["cases"][0]["weighted_gap"];
    assert_close(&[number(weighted)], &[0.05 * 600.0 * number(gap)], 1e-9);

    folder.exits(0, "run e.toml -o r.json");
    folder.refuses("audit e.toml -o r.json", &["r.json", "not an audit", "--force"]);
    folder.exits(0, "audit e.toml -o a.json");
    assert_says(&folder.exits(0, "audit e.toml -o a.json").0, &["term (a)", "term (e)", "drift"]);
}

/// With 100 equally likely states and φ = 1, RMSVE = √(2 Err) at y = 0: ten times Lemma 11's value.
#[test]
fn lemma_11_is_ten_times_too_small_on_a_hundred_states() {
    let folder = Folder::with(&format!(
        "model = {{ gamma = 0, transitions = {:?}, rewards = {1:?}, features = {1:?} }}
        algorithm = {{ step = {{ scale = 1e-9, power = 0 }}, x0 = [0.5] }}",
        [[0.01; 100]; 100], [1; 100]
    ));
    let case = &folder.json("audit e.toml --json --horizon 10 --trajectories 8")["cases"][0];
    assert_eq!([broken(case, "11", "printed"), broken(case, "11", "corrected")], [[true], [false]]);
    let checks = list(&case["checks"]).iter().filter(|check| check["lemma"] == "11");
    assert_close(&Vec::from_iter(checks.map(|check| number(&check["share"]))), &[10.0, 1.0], 1e-6);
}

/// The rewards are 3, −1 and then 1 for good, and G = (−y, x + y − r). Steps of ½ take z through
/// (0, 0), (0, 1.5), (0.75, 0.25) and (0.875, 0.25), and v through 0, (0, −1) and 0.
#[test]
fn four_steps_worked_on_paper_give_each_side_of_each_lemma() {
    let folder = Folder::with(
        "algorithm = { step = { scale = 0.5, power = 0 }, radius_x = 4, radius_y = 4 }
        run.deltas = [0.5]
        [model]
        gamma = 0
        transitions = [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
        rewards = [3, -1, 1]
        features = [1, 1, 1]
        start = 0",
    );
    let case = &folder.json("audit e.toml --json --horizon 4 --tau 1 --trajectories 8")["cases"][0];
    let d = 128f64.sqrt();
    let l1 = 137f64.sqrt();
    let l2 = 0.5 + 1.25f64.sqrt();
    let root2 = 2f64.sqrt();
    for (lemma, form, sides) in [
        ("3", "corrected", &[0.75, 0.25 * l1][..]),
        ("4", "sound", &[6.28125, 64.0 + 0.375 * 137.0]),
        ("5", "sound", &[1.0, 64.0 + 1.5 * 137.0]),
        ("6", "sound", &[0.0, 8.0 * l1 * d * (1.0 + (3.0 * 2f64.ln()).sqrt())]),
        ("7", "sound", &[-2.5, l1 * (d * l2 + 3.0 * l1) + 2.5 * d * l1]),
        ("8", "sound", &[0.0, 6.0 * l1 * d]),
        ("(e)", "sound", &[0.65625, 0.5 * d * l1]),
        ("9", "printed", &[l1, root2 * (3.0 * d + 1.0), l2, 3.0 * root2]),
        ("9", "corrected", &[l1, root2 * (3.0 * d + 3.0), l2, 3.0 * root2]),
        ("10", "sound", &[1.0, 1.0]),
        ("10", "printed", &[3.0, 3.0]),
        // At z[1] the RMSVE is 1 and the gap ½.
        ("12", "printed", &[1.0, 0.5 * root2]),
    ] {
        let checks = list(&case["checks"]).iter();
        let checks = checks.filter(|check| check["lemma"] == lemma && check["form"] == form);
        let found = checks.flat_map(|check| [number(&check["measured"]), number(&check["bound"])]);
        assert_close(&Vec::from_iter(found), sides, 1e-13);
    }
}

#[test]
fn a_nan_breaks_a_claim_and_no_later_path_hides_it() {
    let claim =
        |measured, bound| Inequality { lemma: "4", of: "", form: Form::Sound, measured, bound };
    for nan in [claim(f64::NAN, 1.0), claim(0.0, f64::NAN)] {
        let mut worst = claim(0.1, 1.0);
        [nan, claim(0.5, 1.0)].into_iter().for_each(|next| worst.worsen(next));
        assert!(worst.is_broken());
    }
}
