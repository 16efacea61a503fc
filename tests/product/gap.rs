//! Properties of the duality gap, on random problems.

use lanes::Wide;
use linalg::{dot, norm};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;
use solver::{Domain, Metric, Objective};

use crate::harness::*;

/// Problems whose x and y have two entries: of GTD, of GTD2, and saddle problems whose M is singular.
fn problems(rng: &mut Xoshiro256PlusPlus) -> Vec<Objective> {
    let mut problems = Vec::new();
    for _ in 0..15 {
        let mdp = model(random_mdp(rng, 4, 2));
        problems
            .extend([Metric::Identity, Metric::Covariance].map(|m| Objective::new(mdp.clone(), m)));
        let [a, v] = [2, 3].map(|height| random_rows(rng, height, 2, 1.0));
        let m = &v[0];
        let n = &v[1];
        let saddle = json!({
            "transitions": [[1]], "A": [a], "b": [v[2]],
            "M": [[[m[0] * m[0], m[0] * m[1]], [m[0] * m[1], m[1] * m[1]]]],
            "N": [[[n[0].abs(), 0], [0, n[1].abs()]]],
        });
        problems.push(Objective::new(model(saddle), Metric::Identity));
    }
    problems
}

fn gap(problem: &Objective, z: &[f64], domain: Domain) -> f64 {
    problem.gap(&Vec::from_iter(z.iter().copied().map(Wide::splat)), domain).0[0]
}

/// The maximum of a concave function on a disc, by a ternary search over x of one over y.
fn search(radius: f64, f: impl Fn(&[f64]) -> f64) -> f64 {
    let line = |reach: f64, f: &dyn Fn(f64) -> f64| {
        let mut low = -reach;
        let mut high = reach;
        for _ in 0..70 {
            let left = (2.0 * low + high) / 3.0;
            let right = (low + 2.0 * high) / 3.0;
            if f(left) < f(right) { low = left } else { high = right }
        }
        f(low)
    };
    line(radius, &|x| line((radius * radius - x * x).max(0.0).sqrt(), &|y| f(&[x, y])))
}

#[test]
fn it_matches_a_search_and_lies_between_zero_and_the_trivial_bound() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for problem in problems(&mut rng) {
        let [x, y] = [(); 2].map(|()| 10f64.powf(rng.random_range(-1.5..1.0)));
        let domain = Domain { x, y };
        let q = &problem.mean;
        let f = |x: &[f64], y: &[f64]| {
            dot(&q.b, y) - dot(&q.a.apply(x), y) - 0.5 * dot(y, &q.m.apply(y))
                + 0.5 * dot(x, &q.n.apply(x))
        };
        let trivial = problem.trivial_bound(domain);
        for point in 0..200 {
            let [mut x, mut y] = [x, y].map(|size| random_rows(&mut rng, 1, 2, size).concat());
            domain.project(&mut x, &mut y);
            let found = gap(&problem, &[&x[..], &y].concat(), domain);
            assert!(found > 0.0 && found <= trivial * (1.0 + 1e-12), "{found} against {trivial}");
            if point < 2 {
                let wanted = search(domain.y, |y| f(&x, y)) + search(domain.x, |x| -f(x, &y));
                assert!((found - wanted).abs() < 1e-8 * trivial, "{found} against {wanted}");
            }
        }
    }
}

#[test]
fn it_is_zero_at_a_saddle_point_inside_the_balls() {
    for problem in problems(&mut Xoshiro256PlusPlus::seed_from_u64(5)) {
        let radius = 1.0 + 2.0 * norm(&problem.solution);
        let domain = Domain { x: radius, y: radius };
        let found = gap(&problem, &problem.solution, domain);
        assert!((0.0..1e-13 * problem.trivial_bound(domain)).contains(&found), "{found}");
    }
}
