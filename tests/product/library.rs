//! The Rust library, and a user's own problem.

use std::ops::ControlFlow;

use gtdmc::{Constants, Event, Experiment, Options, Report, SaddleProblem};
use serde_json::Value;

use crate::harness::*;

const RUN: &str = "
    model.transitions = [[0.9, 0.1], [0.1, 0.9]]
    run = { trajectories = 100, horizons = [10, 5000], bounds = ['sample'] }";

/// f(x, y) = (b − x) y on the square [−1, 1]², where b is the number held or 0 by the state.
struct Bilinear(f64);

impl SaddleProblem for Bilinear {
    fn start(&self) -> Vec<f64> {
        vec![0.0; 2]
    }

    fn gradient(&self, z: &[f64], state: usize, gradient: &mut [f64]) {
        gradient.copy_from_slice(&[-z[1], z[0] - [self.0, 0.0][state]]);
    }

    fn project(&self, z: &mut [f64]) {
        z.iter_mut().for_each(|z| *z = z.clamp(-1.0, 1.0));
    }

    fn gap(&self, z: &[f64]) -> f64 {
        (0.5 - z[0]).abs() + z[1].abs() - 0.5 * z[1]
    }

    fn constants(&self) -> Constants {
        Constants::new(8f64.sqrt(), 5f64.sqrt(), 1.0, 3.0)
    }
}

#[test]
fn a_problem_of_ones_own_gives_what_its_model_file_does() {
    let mut experiment = Experiment::from_toml(RUN).unwrap();
    experiment.set_problem(Bilinear(1.0));
    let own = untimed(experiment.run().unwrap().to_json().as_bytes());
    let filed = run(&format!(
        "{RUN}
        model.A = [[[1]], [[1]]]
        model.b = [[1], [0]]
        model.M = [[[0]], [[0]]]
        algorithm = {{ radius_x = 1, radius_y = 1 }}"
    ));
    for pointer in ["0/gap/mean", "1/gap/max", "1/quantiles/1/value", "1/mean_bounds/sample/value"]
    {
        let at = |report: &serde_json::Value| {
            numbers(report["cases"][0]["horizons"].pointer(&format!("/{pointer}")).unwrap())
        };
        assert_close(&at(&own), &at(&filed), 1e-9);
    }
}

#[test]
fn progress_on_a_problem_that_was_edited_is_refused() {
    let folder = Folder::new();
    let mut options = Options::default();
    options.output = Some(folder.path("r.json"));
    let run = |b: f64| {
        let mut experiment = Experiment::from_toml(RUN).unwrap();
        experiment.set_problem(Bilinear(b));
        experiment.run_with(&options, |_| ControlFlow::Continue(()))
    };
    assert_eq!(run(1.0).unwrap().to_json(), run(1.0).unwrap().to_json());
    assert_says(&run(0.999).unwrap_err(), &["another experiment"]);
}

#[test]
fn shards_merge_in_memory_and_a_watcher_can_stop_a_run() {
    let experiment = Experiment::from_toml("model.name = 'garnet'\nrun.horizons = [20]").unwrap();
    let shard = |index| {
        let mut options = Options::default();
        options.shard = Some((index, 2));
        let report = experiment.run_with(&options, |_| ControlFlow::Continue(())).unwrap();
        Report::from_json(&report.to_json()).unwrap()
    };
    let [merged, whole] =
        [Report::merge([shard(1), shard(0)]), experiment.run()].map(Result::unwrap);
    assert_eq!(untimed(merged.to_json().as_bytes()), untimed(whole.to_json().as_bytes()));
    assert!(Report::merge([shard(1)]).unwrap_err().is_bad_input());

    let stop = |event: Event| match event {
        Event::Progress { .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    assert!(!experiment.run_with(&Options::default(), stop).unwrap().is_complete());
}

#[test]
fn a_problem_of_ones_own_takes_any_average_but_one_schedule() {
    let own = |keys: &str| {
        let mut experiment = Experiment::from_toml(&format!("{RUN}\n{keys}")).unwrap();
        experiment.set_problem(Bilinear(1.0));
        experiment.run().map(|report| untimed(report.to_json().as_bytes()))
    };
    let filed = run(&format!(
        "{RUN}
        model.A = [[[1]], [[1]]]
        model.b = [[1], [0]]
        model.M = [[[0]], [[0]]]
        algorithm = {{ radius_x = 1, radius_y = 1, average.tail = 0.3 }}"
    ));
    let gap = |report: &Value| numbers(&report["cases"][0]["horizons"][1]["gap"]["max"]);
    assert_close(&gap(&own("algorithm.average.tail = 0.3").unwrap()), &gap(&filed), 1e-9);
    assert_says(&own("algorithm.dual_step.scale = 1").unwrap_err(), &["dual_step"]);
}
