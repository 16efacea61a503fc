//! Where a split run stops, and what it expects of each trajectory from there.

use lanes::{LANES, Wide};
use linalg::{Matrix, dot};
use report::Iterate;
use solver::{Affine, Domain, Dynamics, Iterates, Snapshot, Stepping, Stretch};

/// The stops, each after an equal part of the final x's variance.
const STOPS: f64 = 50.0;
/// A block of steps that are taken as equal is at most this share of the way from either end.
const BLOCK_SHARE: u64 = 16;
/// It is also at most this share of the run.
const RUN_SHARE: u64 = 200;

/// The forecasts of one iterate at one horizon.
pub struct Forecasts {
    /// The trajectories in an island.
    pub(crate) island: usize,
    /// The probability under which no more trajectories are spent.
    pub(crate) floor: f64,
    /// Ascending.
    pub(crate) stops: Vec<Stop>,
    domain: Domain,
    primal: usize,
    /// What the sum so far counts for in the final iterate.
    sum_share: f64,
}

pub(crate) struct Stop {
    pub(crate) t: u64,
    /// From z to the final iterate, by mean steps, but for the sum so far.
    map: Affine,
}

impl Forecasts {
    /// For islands of a size, and probabilities down to `floor`.
    pub fn new(
        dynamics: &Dynamics,
        stepping: &Stepping,
        (iterate, horizon): (Iterate, u64),
        (island, floor): (usize, f64),
    ) -> Self {
        let (mean, centre, primal) =
            (dynamics.mean_step(), dynamics.centre(), dynamics.objective.primal());
        let (n, total) = (centre.len(), stepping.weight_until(horizon, horizon));
        let (first_row, share) =
            if iterate == Iterate::Last { (0, 1.0) } else { (n, total.recip()) };
        let sum_share = if iterate == Iterate::Last { 0.0 } else { share };
        let to_final = |rest: &Stretch| {
            let map = rest.map();
            Matrix::from_fn(n, n + 1, |i, j| share * map[(first_row + i, j)])
        };
        // Each block's end, sizes and length, with the map from there on, from the last to the first.
        let backwards = || {
            let (mut t, mut rest, skipped) =
                (horizon, Stretch::none(n), stepping.average.skipped(horizon));
            let mean = &mean;
            std::iter::from_fn(move || {
                let edge = if t > skipped { skipped } else { 0 };
                let longest = (t.min(horizon - t) / BLOCK_SHARE).min(horizon / RUN_SHARE).max(1);
                let (end, length) = (t, 1 << longest.min(t - edge).checked_ilog2()?);
                let (sizes, map) = (stepping.at(t - length / 2, horizon), to_final(&rest));
                (t, rest) = (t - length, mean.of(sizes).repeated(length).then(&rest));
                Some((end, sizes, length, map))
            })
        };

        // Step t supplies tr(FΛ N ΛFᵀ). With no noise at the solution, any direction may matter.
        let noise = Some(dynamics.covariance()).filter(|noise| noise.frobenius().is_normal());
        let noise = noise.unwrap_or_else(|| Matrix::identity(n));
        let supplied = backwards().map(|(_, sizes, length, map)| {
            let steps = dynamics.steps(sizes);
            let moved = Matrix::from_fn(primal, n, |i, j| map[(i, j)] * steps[j]);
            [dot(moved.times(&noise).entries(), moved.entries()).max(0.0), 1.0]
                .map(|each| each * length as f64)
        });
        let supplied = Vec::from_iter(supplied);
        // Where that overflows or is 0, the stops are evenly spaced.
        let sum = |kind: usize| supplied.iter().map(|block| block[kind]).sum::<f64>();
        let kind = usize::from(!sum(0).is_normal());
        let (whole, mut later, mut due, mut stops) = (sum(kind), 0.0, 1.0, Vec::new());
        for ((t, .., map), block) in backwards().zip(&supplied) {
            if STOPS * later >= due * whole && due < STOPS {
                let linear = Matrix::from_fn(n, n, |i, j| map[(i, j)]);
                let kept = 1.0 - sum_share * stepping.weight_until(t, horizon);
                let offset = |i: usize| dot(linear.row(i), centre) - map[(i, n)] - kept * centre[i];
                let map = Affine::residual(&linear, &Vec::from_iter((0..n).map(offset)));
                stops.push(Stop { t, map });
                due = (STOPS * later / whole).floor() + 1.0;
            }
            later += block[kind];
        }
        stops.reverse();
        Self { island, floor, stops, domain: dynamics.domain, primal, sum_share }
    }

    /// The final iterates that eight trajectories are heading for, projected.
    pub(crate) fn of(&self, stop: &Stop, Iterates { z, sum }: &Iterates) -> Snapshot {
        let with_sum = |(rest, &sum): (Wide, _)| rest + Wide::splat(self.sum_share) * sum;
        let mut last = Vec::from_iter(stop.map.apply(z).zip(sum).map(with_sum));
        let (x, y) = last.split_at_mut(self.primal);
        for (half, radius) in [(x, self.domain.x), (y, self.domain.y)] {
            let squares = half.iter().fold(Wide::ZERO, |sum, &entry| sum + entry * entry).0;
            let shrink: [f64; LANES] = squares.map(|square| (radius / square.sqrt()).min(1.0));
            half.iter_mut().for_each(|entry| *entry = *entry * Wide(shrink));
        }
        Snapshot { average: last.clone(), last }
    }
}
