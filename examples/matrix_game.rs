//! A problem of your own: rock, paper, scissors, where the weather changes what each win is worth.
//!
//! x and y are the players' mixed strategies, each on a simplex, and f(x, y) = yᵀAx is what x pays.
//!
//!     cargo run --release --example matrix_game

use gtdmc::{Constants, Experiment, Report, SaddleProblem};

type Matrix = [[f64; 3]; 3];

/// A in each kind of weather. The chain below spends half of its time in each.
const PAYOFFS: [Matrix; 2] = [
    [[0.0, -1.0, 2.0], [1.0, 0.0, -1.0], [-2.0, 1.0, 0.0]],
    [[0.0, -1.0, 1.0], [1.0, 0.0, -0.5], [-1.0, 0.5, 0.0]],
];

const EXPERIMENT: &str = "
    model.transitions = [[0.8, 0.2], [0.2, 0.8]]
    algorithm.step = { scale = 0.2, tuned = true }
    run = { horizons = [1e3, 1e4, 1e5], bounds = ['sample'] }";

struct Game;

impl SaddleProblem for Game {
    fn start(&self) -> Vec<f64> {
        vec![1.0 / 3.0; 6]
    }

    /// (Aᵀy, −Ax).
    fn gradient(&self, z: &[f64], weather: usize, gradient: &mut [f64]) {
        let (x, y) = z.split_at(3);
        let a = &PAYOFFS[weather];
        for k in 0..3 {
            gradient[k] = (0..3).map(|i| a[i][k] * y[i]).sum();
            gradient[3 + k] = -(0..3).map(|j| a[k][j] * x[j]).sum::<f64>();
        }
    }

    fn project(&self, z: &mut [f64]) {
        z.chunks_mut(3).for_each(project_on_simplex);
    }

    /// A best response is a pure strategy, so the gap is max Ax − min Aᵀy, with the mean A.
    fn gap(&self, z: &[f64]) -> f64 {
        let mut wet = [0.0; 6];
        let mut dry = [0.0; 6];
        self.gradient(z, 0, &mut wet);
        self.gradient(z, 1, &mut dry);
        let best = |first: usize| (first..first + 3).map(|k| -wet[k].midpoint(dry[k]));
        [0, 3].map(|player| best(player).fold(f64::MIN, f64::max)).iter().sum()
    }

    /// Each simplex is √2 across. No row or column of A is longer than √5, ‖A‖ is at most √6, and
    /// the entries of the mean A lie within ±1.5.
    fn constants(&self) -> Constants {
        Constants::new(2.0, 10f64.sqrt(), 6f64.sqrt(), 3.0)
    }
}

/// Lowers every entry by the same amount, but not below 0, so that they sum to 1.
fn project_on_simplex(p: &mut [f64]) {
    let mut sorted = [p[0], p[1], p[2]];
    sorted.sort_by(|a, b| b.total_cmp(a));
    let excess = |kept: usize| (sorted[..kept].iter().sum::<f64>() - 1.0) / kept as f64;
    let shift = (1..=3).map(excess).fold(f64::MIN, f64::max);
    p.iter_mut().for_each(|p| *p = (*p - shift).max(0.0));
}

fn play(trajectories: u64) -> gtdmc::Result<Report> {
    let mut experiment = Experiment::from_toml(EXPERIMENT)?;
    experiment.set("run.trajectories", &trajectories.to_string())?;
    experiment.set_problem(Game);
    experiment.run()
}

fn main() -> gtdmc::Result<()> {
    print!("{}", play(1000)?);
    Ok(())
}

#[test]
fn the_equilibrium_has_no_gap_and_theorem_1_holds() {
    let equilibrium = [3.0, 6.0, 4.0].map(|weight| weight / 13.0);
    assert!(Game.gap(&[equilibrium, equilibrium].concat()).abs() < 1e-15);
    let report = play(8).unwrap();
    assert!(!report.is_violated() && report.to_json().contains("\"verdict\": \"holds\""));
}
