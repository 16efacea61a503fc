//! The largest of many sizes of affine maps, within a fixed amount of arithmetic.

use linalg::{Matrix, largest, norm};
use mdp::Quadratic;
use solver::{Domain, Norms};

use crate::constants::sup;

/// Matrix entries that may be visited to screen the candidates.
const SCREEN_BUDGET: f64 = 3e8;
/// How many candidates one thread screens at a time.
const TASK: usize = 16;
/// The cubes of the matrices' orders that may be spent on spectral norms.
const EXACT_BUDGET: f64 = 3e8;

/// A maximum, or a proven upper bound on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Maximum {
    pub(super) value: f64,
    pub(super) exact: bool,
}

impl Maximum {
    pub(super) fn at_most(value: f64) -> Self {
        Self { value, exact: false }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, exact: self.exact || factor == 0.0 }
    }
}

/// What is measured of the gradient of a quadratic.
#[derive(Clone, Copy)]
pub(super) enum Size {
    /// Its length, at most, on a domain.
    Sup(Domain),
    /// The norm of its Jacobian.
    Slope,
}

impl Size {
    pub(super) fn of(self, q: &Quadratic, matrix_norm: fn(&Matrix) -> f64) -> f64 {
        match self {
            Self::Slope => matrix_norm(&q.jacobian()),
            Self::Sup(domain) => {
                let [a, m, n] = [&q.a, &q.m, &q.n].map(matrix_norm);
                sup(&Norms { a, b: norm(&q.b), m, n }, domain)
            }
        }
    }

    /// The largest size of `count` candidates of a given order, or `ceiling` if that costs too much.
    ///
    /// Frobenius norms bound each candidate cheaply, so only the few that could be the largest need
    /// spectral norms.
    pub(super) fn largest(
        self,
        order: usize,
        count: usize,
        ceiling: f64,
        candidate: &(dyn Fn(usize) -> Quadratic + Sync),
    ) -> Maximum {
        // Small matrices cost more than their entries.
        let order = order as f64 + 12.0;
        if count as f64 * order.powi(2) > SCREEN_BUDGET {
            return Maximum::at_most(ceiling);
        }
        // With no sign, a NaN sorts first.
        let screen = |i| (self.of(&candidate(i), Matrix::frobenius).abs(), i);
        let screen_some = |first| Vec::from_iter((first..count).take(TASK).map(screen));
        let mut screened = parallel::map((0..count).step_by(TASK), screen_some).concat();
        linalg::sort_by_number(&mut screened, |(at_most, _)| -at_most);
        let mut value = 0.0;
        for (done, (at_most, i)) in screened.into_iter().enumerate() {
            if at_most <= value {
                break;
            }
            if (done + 1) as f64 * order.powi(3) > EXACT_BUDGET {
                return Maximum::at_most(at_most.min(ceiling));
            }
            value = largest([value, self.of(&candidate(i), Matrix::norm)]);
        }
        Maximum { value, exact: true }
    }
}
