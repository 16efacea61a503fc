//! Sparse models with too many states for dense matrices.

use serde_json::{Value, json};

use crate::harness::*;

/// A walk on a grid that takes each move to a neighbour with probability ¼, or less on its way up or
/// right. So π(i, j) is in proportion to 0.99^(i + j), and with the reward 1 every value is 1/(1 − γ).
#[test]
fn a_slow_grid_has_its_closed_forms() {
    const SIDE: usize = 91;
    let mut list = Vec::new();
    for (i, j) in (0..SIDE * SIDE).map(|s| (s / SIDE, s % SIDE)) {
        let ups = [(i + 1, j), (i, j + 1)].map(|to| (to, 0.25 * 0.99));
        let downs = [(i.wrapping_sub(1), j), (i, j.wrapping_sub(1))].map(|to| (to, 0.25));
        let moves =
            Vec::from_iter(ups.into_iter().chain(downs).filter(|(to, _)| to.0.max(to.1) < SIDE));
        let stay = ((i, j), 1.0 - moves.iter().map(|one| one.1).sum::<f64>());
        list.extend(
            moves
                .into_iter()
                .chain([stay])
                .map(|((k, l), p)| json!([i * SIDE + j, 0, k * SIDE + l, p, 1])),
        );
    }
    let features = json!({ "kind": "aggregation", "groups": 2 });
    let report = outline(
        &json!({ "model": { "gamma": 0.9999, "transition_list": list, "features": features } }),
    );
    let problem = &report["cases"][0]["problem"];
    let line: f64 = (1.0 - 0.99f64.powi(SIDE as i32)) / 0.01;
    let pi = (0..SIDE * SIDE).map(|s| 0.99f64.powi((s / SIDE + s % SIDE) as i32) / (line * line));
    assert_close(&numbers(&problem["stationary"]), &Vec::from_iter(pi), 1e-11);
    assert_close(&numbers(&problem["value"]), &vec![1e4; SIDE * SIDE], 1e-10);
    assert_close(&numbers(&problem["x_star"]), &[1e4; 2], 1e-9);
}

#[test]
fn what_cannot_be_proven_at_that_size_is_left_out_with_the_reason() {
    let folder = Folder::with(
        "model = { name = 'garnet', states = 9000, off_policy = 0.3 }
        run = { trajectories = 64, horizons = [10, 100], deltas = [0.5] }",
    );
    let case = |options: &str| -> Value {
        folder.json(&format!("run e.toml -o - {options}"))["cases"][0].clone()
    };
    let markov = case("");
    assert!(number(&markov["horizons"][1]["gap"]["mean"]) > 0.0);
    for bound in ["paper", "sample", "poisson"] {
        assert_says(&markov["left_out"][bound], &["over 8000 states"]);
    }
    assert_eq!(case("--set sampling.kind=iid")["bounds"].as_object().unwrap().len(), 3);
    assert_eq!(case("--set run.splitting.island=64")["horizons"][0]["method"], "split");

    // An emphasis that decays at once changes next to nothing.
    let x_star = |name: &str| {
        numbers(
            &case(&format!("--set model.off_policy=0 --set algorithm.name={name}"))["problem"]["x_star"],
        )
    };
    assert_close(
        &x_star("etd --set algorithm.decay=1e-9 --set algorithm.lambda=0.5"),
        &x_star("td --set algorithm.lambda=0.5"),
        1e-7,
    );

    folder.refuses("run e.toml --set run.simulate_to=10", &["run.simulate_to", "over 8000 states"]);
    for word in ["eta(1)", "trace(Sigma_long)"] {
        let claim = format!("--set claims.c.measure=gap --set 'claims.c.bound={word}'");
        folder.refuses(&format!("run e.toml {claim}"), &["over 8000 states"]);
    }
}
