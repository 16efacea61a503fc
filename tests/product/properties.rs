//! What must be true of any model, on seeded random ones that include the corners.

use linalg::{Matrix, difference, norm};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde_json::{Value, json};

use crate::harness::*;

fn random(rng: &mut Rng, height: usize, width: usize) -> Matrix {
    Matrix::new(width, random_rows(rng, height, width, 1.0).concat())
}

/// A model with a dependent feature in every third round, and a nearly split chain in every other.
fn corner(rng: &mut Rng, round: usize) -> (Value, usize, usize) {
    let states = rng.random_range(2..7);
    let d = rng.random_range(1..5);
    let mut model = random_mdp(rng, states, d);
    if round.is_multiple_of(3) {
        for row in model["features"].as_array_mut().unwrap() {
            row[d - 1] = json!(2.0 * number(&row[0]));
        }
    }
    if round.is_multiple_of(2) {
        let leak = 10f64.powf(rng.random_range(-25.0..-3.0));
        for (state, action) in (0..states).flat_map(|s| [(s, 0), (s, 1)]) {
            let row = &mut model["transitions"][state][action];
            let weight = |(next, p): (usize, f64)| if next % 2 == state % 2 { p } else { p * leak };
            let weights = Vec::from_iter(numbers(row).into_iter().enumerate().map(weight));
            *row = weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
        }
    }
    (model, states, d)
}

/// The model with each feature in a unit of its own, up to this many decades from 1.
fn in_units(rng: &mut Rng, model: &Value, decades: f64) -> Value {
    let d = list(&model["features"][0]).len();
    let mut model = model.clone();
    let units = Vec::from_iter((0..d).map(|_| 10f64.powf(rng.random_range(-decades..decades))));
    for row in model["features"].as_array_mut().unwrap() {
        *row = numbers(row).iter().zip(&units).map(|(entry, unit)| entry * unit).collect();
    }
    model
}

#[test]
fn the_pseudo_inverse_obeys_penrose() {
    let rng = &mut Rng::seed_from_u64(1);
    for (d, rank) in [(1, 1), (2, 1), (7, 3), (12, 11), (20, 20), (40, 10), (40, 20)] {
        let a = random(rng, d, rank).times(&random(rng, rank, d));
        let units = Vec::from_iter((0..d).map(|_| rng.random_range(0.1..10.0)));
        let column = |j| a.least_squares(Matrix::identity(d).row(j), &units).solution;
        let x = Matrix::new(d, (0..d).flat_map(column).collect()).transposed();
        let ax = a.times(&x);
        let xa = x.times(&a);
        assert_close(ax.times(&a).entries(), a.entries(), 1e-9);
        assert_close(xa.times(&x).entries(), x.entries(), 1e-9);
        assert_close_in_norm(ax.transposed().entries(), ax.entries(), 1e-9);
        assert_close_in_norm(xa.transposed().entries(), xa.entries(), 1e-9);
    }
}

/// A whole pseudo-inverse is slow at these sizes, so the identities are applied to random vectors.
#[test]
fn the_pseudo_inverse_obeys_penrose_up_to_300_features() {
    let rng = &mut Rng::seed_from_u64(2);
    for (d, share) in [128, 200, 300].into_iter().flat_map(|d| [(d, 1), (d, 2), (d, 4)]) {
        let rank = d / share;
        let left = random(rng, d, d / share);
        let a = left.times(&random(rng, rank, d));
        let c = left.times(&left.transposed());
        assert_eq!([a.least_squares(&vec![1.0; d], &c.units()).rank, c.roots().rank], [rank; 2]);
        let x = |v: &[f64]| a.least_squares(v, &c.units()).solution;
        let [u, v] = [(); 2].map(|()| random(rng, 1, d).entries().to_vec());
        let ax = |v: &[f64]| a.apply(&x(v));
        let xa = |v: &[f64]| x(&a.apply(v));
        let ax_v = ax(&v);
        let xa_v = xa(&v);
        assert_close(&a.apply(&xa_v), &a.apply(&v), 1e-9);
        assert_close(&x(&ax_v), &x(&v), 1e-9);
        for [pu, pv] in [[ax(&u), ax_v], [xa(&u), xa_v]] {
            assert!(
                (linalg::dot(&u, &pv) - linalg::dot(&pu, &v)).abs() < 1e-9 * norm(&u) * norm(&v)
            );
        }
    }
}

#[test]
fn units_change_no_rank_and_no_error() {
    let rng = &mut Rng::seed_from_u64(3);
    for round in 0..200 {
        let (model, states, d) = corner(rng, round);
        let [plain, scaled] = [model.clone(), in_units(rng, &model, 12.0)].map(|model| {
            let report = outline(&json!({ "model": model, "algorithm": { "name": "td" } }));
            let case = &report["cases"][0];
            let phi = Matrix::new(d, numbers(&model["features"]));
            let fit = phi.apply(&numbers(&case["problem"]["x_star"]));
            let pi = &case["problem"]["stationary"];
            let fit = Vec::from_iter((0..states).map(|s| number(&pi[s]).sqrt() * fit[s]));
            (case["assumptions"][2].clone(), number(&case["problem"]["initial_rmspbe"]), fit)
        });
        assert_eq!(plain.0, scaled.0, "{model}");
        assert_close(&[scaled.1], &[plain.1], 1e-7);
        assert!(
            norm(&difference(&scaled.2, &plain.2)) <= 1e-6 * norm(&plain.2),
            "{round}: {plain:?} {scaled:?}"
        );
    }
}

#[test]
fn renumbering_the_states_changes_nothing() {
    let rng = &mut Rng::seed_from_u64(4);
    for round in 0..60 {
        let (model, states, _) = corner(rng, round);
        let mut order = Vec::from_iter(0..states);
        let mut moved = model.clone();
        order.shuffle(rng);
        let reorder = |rows: &Value| Value::from_iter(order.iter().map(|&s| rows[s].clone()));
        for key in ["transitions", "target", "rewards", "features"] {
            moved[key] = reorder(&model[key]);
        }
        for (state, action) in (0..states).flat_map(|s| [(s, 0), (s, 1)]) {
            moved["transitions"][state][action] = reorder(&moved["transitions"][state][action]);
        }
        if model.get("start").is_some() {
            let place = |state| order.iter().position(|&s| s == state);
            moved["terminal"] = json!([place(states - 1)]);
            moved["start"] = json!(place(0));
        }
        let [before, after] = [model, moved].map(|model| {
            let algorithm = json!({ "radius_x": 4, "radius_y": 2 });
            outline(&json!({ "model": model, "algorithm": algorithm }))["cases"][0]["problem"]
                .clone()
        });
        for key in ["stationary", "value"] {
            assert_close(&numbers(&after[key]), &numbers(&reorder(&before[key])), 1e-12);
        }
        for key in
            ["/A", "/x_star", "/initial_rmspbe", "/trivial_bound", "/poisson/u", "/poisson/mu"]
        {
            let [after, before] = [&after, &before].map(|p| numbers(p.pointer(key).unwrap()));
            assert_close(&after, &before, 1e-6);
        }
    }
}

/// True bounds fail each report with probability under 0.001, and in practice far less.
#[test]
fn no_proven_bound_is_violated_in_the_corners() {
    let rng = &mut Rng::seed_from_u64(5);
    let mut held = 0;
    for round in 0..72 {
        let (mut model, ..) = corner(rng, round);
        match round % 5 {
            0 => drop(model.as_object_mut().unwrap().shift_remove("features")),
            1 | 2 => model = in_units(rng, &model, 8.0),
            _ => {}
        }
        let experiment = json!({
            "model": model,
            "algorithm": { "name": if rng.random() { "gtd" } else { "gtd2" }, "step": { "scale": 0.5 } },
            "run": { "trajectories": 64, "horizons": [2, 100, 1e5], "deltas": [0.5] },
        });
        let report = simulate(&experiment);
        let case = &report["cases"][0];
        for (name, _) in
            case["bounds"].as_object().unwrap().iter().filter(|b| b.1["proven"] == true)
        {
            for judged in list(&case["horizons"]).iter().flat_map(|h| [h, &h["theorem2"]]) {
                for bounds in [&judged["mean_bounds"], &judged["quantiles"][0]["bounds"]] {
                    assert_ne!(bounds[name]["verdict"], "violated", "{name}: {experiment}");
                    held += usize::from(bounds[name]["verdict"] == "holds");
                }
            }
        }
    }
    assert!(held > 0, "no bound could have failed");
}
