//! Random rules, compiled and run on every instruction set, against their lines as they are written.

use lanes::Isa;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde_json::{Value, json};

use crate::harness::*;

/// The rules of one experiment. `FUZZ_ROUNDS` makes more experiments.
const RULES: usize = 40;

/// Writes formulas whose values stay small. A jump is never at a value that arithmetic can hit exactly, so
/// rounding decides none.
struct Writer {
    rng: Rng,
    /// The names that are numbers, vectors and matrices so far.
    names: [Vec<String>; 3],
}

const NUMBER: usize = 0;
const VECTOR: usize = 1;
const MATRIX: usize = 2;

/// In each form, `n`, `v` and `m` after a `$` stand for a number, a vector and a matrix.
#[rustfmt::skip]
const FORMS: [&[&str]; 3] = [
    &[
        "$n + $n", "$n - $n", "$n * $n", "$n / (2 + abs($n))", "-$n", "$v' * $v / d", "$v' * $m * $v / d", "norm($v) / d",
        "mean($v)", "sum($m) / d^2", "max($v)", "min($m)", "min($n, $n, 0.7)", "$v[0]", "$m[d - 1, 0]", "trace($m) / d",
        "exp(-abs($n))", "ln(2 + $n^2)", "($n > 0.123)", "if($n <= 0.234 or not done, $n, $n)", "mod(t, 3)", "0.9^t",
        "sign($n + 0.345)", "quantile($v, 0.4)", "alpha(t + 1)", "alpha(1 + abs($n))", "uniform()", "floor($n + 0.456)",
        "norm($v - $v) / d", "norm(x - x_star)^2 / d", "$n / (sqrt(0.4 * abs($n)) + 1)",
    ],
    &[
        "$v + $v", "$v - $v", "$n * $v", "$v * $n", "$v / (2 + $n^2)", "-$v", "$m * $v / d", "($v' * $m)' / d", "$v .* $v",
        "$v ./ (1 .+ $v .^ 2)", "sqrt(1 .+ abs($v))", "max($v, $n)", "project($v, 0.8)", "project($v, 0.1 + abs($n))",
        "if($v > 0.123, $v, $n)", "if(done, 0, $v)", "$v .- $n", "phi - gamma * phi_next", "normal(d)", "($v < 0.234) .* $v",
        "greedy($v + uniform(d))", "$v ./ (sqrt(abs($n) * abs($v)) .+ 0.5)", "$v ./ sqrt(0.3 .+ $v .^ 2)",
    ],
    &[
        "$m + $m", "$m - $m", "$n * $m", "$v * $v'", "$m * $m / d", "$m'", "$m .* $m", "$m .+ $v", "$v' .* $m", "$v .- $v'",
        "I - 0.1 * $m", "inv(3 * I + $m / (1 + norm($m)))", "min($m, 1)", "($m / d)^2",
    ],
];

/// Those of a rule that moves x and y along φ and φ' alone, with numbers for its only other memory.
#[rustfmt::skip]
const ALONG_ROWS: [&[&str]; 2] = [
    &["$n + $n", "$n * $n", "$n / (2 + abs($n))", "phi' * x", "phi_next' * y", "(phi - gamma * phi_next)' * x", "min($n, 1)"],
    &["$n * phi", "$n * phi_next", "$n * b_t", "A_t * x", "A_t' * y", "$v - $v"],
];

impl Writer {
    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.rng.random_range(0..choices.len())]
    }

    fn formula(&mut self, forms: &[&[&str]], kind: usize, depth: u32) -> String {
        if depth == 0 || self.rng.random_bool(0.2) {
            let names = self.names[kind].clone();
            return self.pick(&names).clone();
        }
        let mut pieces = self.pick(forms[kind]).split('$');
        let mut text = pieces.next().unwrap().to_string();
        for piece in pieces {
            let inner = self.formula(forms, "nvm".find(&piece[..1]).unwrap(), depth - 1);
            text += &format!("({inner}){}", &piece[1..]);
        }
        text
    }

    fn rule(&mut self, is_along_rows: bool) -> Value {
        let forms: &[&[&str]] = if is_along_rows { &ALONG_ROWS } else { &FORMS };
        let vectors =
            if is_along_rows { "phi phi_next" } else { "x y u w phi phi_next b_t x_star" };
        let names =
            ["a c r rho done target gamma alpha(t) dual_alpha(t) 0 1 0.5", vectors, "P A_t A I"];
        self.names = names.map(|names| names.split(' ').map(String::from).collect());
        let remembered = [
            ("a", NUMBER),
            ("c", NUMBER),
            ("x", VECTOR),
            ("y", VECTOR),
            ("u", VECTOR),
            ("w", VECTOR),
            ("P", MATRIX),
        ];
        let mut update = String::new();
        for k in 0..self.rng.random_range(1..7) {
            let &(name, kind) = self.pick(&remembered[..if is_along_rows { 4 } else { 7 }]);
            let formula = self.formula(forms, kind, 3);
            update += &match self.rng.random_range(0..5) {
                0 | 1 => {
                    self.names[kind].push(format!("new{k}"));
                    format!("new{k} = {formula}\n")
                }
                2 if !is_along_rows => format!("{name} = {}\n", self.formula(forms, kind, 0)),
                3 => format!("{name} = 0.9 * {name} + 0.1 * ({formula})\n"),
                _ => format!("{name} = {name} + alpha(t) * ({formula})\n"),
            };
        }
        update += &format!("x = x + 0.1 * ({})", self.formula(forms, VECTOR, 3));
        json!({ "start": { "a": 0, "c": 0.3, "u": "zeros(d)", "w": "x0 / 2", "P": "I" }, "update": update })
    }
}

#[test]
fn a_random_rule_gives_what_its_lines_do() {
    let rounds: u64 = std::env::var("FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    // The features, and whether they are sparse.
    let widths = [(1, false), (2, false), (3, false), (5, false), (34, false), (18, true)];
    for (seed, (d, is_sparse)) in (0..6 * rounds).zip(widths.into_iter().cycle()) {
        let mut writer = Writer { rng: Rng::seed_from_u64(seed), names: Default::default() };
        let mut model = random_mdp(&mut writer.rng, if is_sparse { d } else { 6 }, d);
        if is_sparse {
            model["features"] = json!(Vec::from_iter(
                (0..d).map(|s| Vec::from_iter((0..d).map(|j| u8::from(s == j))))
            ));
        }
        let names = Vec::from_iter((0..RULES).map(|k| format!("rule{k}")));
        let rules = Value::from_iter(
            names.iter().enumerate().map(|(k, name)| (name, writer.rule(k % 3 == 0))),
        );
        let [x0, y0] = [0, 1].map(|_| random_rows(&mut writer.rng, 1, d, 1.0 / d as f64).remove(0));
        let experiment = json!({
            "model": model,
            "algorithm": { "step": "0.3 / (1 + ln(t))", "dual_ratio": 0.7, "x0": x0, "y0": y0, "radius_y": 1 },
            "rules": rules,
            "run": { "trajectories": 27, "horizons": [2, 5], "deltas": [0.5], "measures": ["residual"] },
            "sweep": { "algorithm.name": names, "algorithm.radius_x": [1, "inf"] },
        });
        let folder = Folder::new();
        folder.write("e.json", experiment.to_string());
        let iterates = |kernel: &str| {
            folder.exits(0, &format!("run e.json --iterates z.npy --threads 1 --kernel {kernel}"));
            folder.array("z.npy")
        };
        let wanted = iterates("scalar");
        for isa in Isa::available() {
            let found = iterates(isa.name());
            let agree = |(found, wanted): (&[f64], &[f64])| {
                let size = linalg::norm(wanted);
                // A trajectory that has run away has lost its digits.
                size.is_nan()
                    || size > 1e4
                    || linalg::norm(&linalg::difference(found, wanted)) <= 1e-9 * (1.0 + size)
            };
            let each_rule = found.len() / RULES;
            for (name, (found, wanted)) in
                names.iter().zip(found.chunks(each_rule).zip(wanted.chunks(each_rule)))
            {
                let text = rules[name]["update"].as_str().unwrap();
                assert!(
                    found.chunks(4 * d).zip(wanted.chunks(4 * d)).all(agree),
                    "seed {seed}, {isa:?}:\n{text}"
                );
            }
        }
        let are_small = wanted.iter().filter(|entry| entry.abs() < 100.0).count();
        assert!(are_small > wanted.len() * 9 / 10, "too few of them were compared");
    }
}
