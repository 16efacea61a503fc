//! The Lyapunov equation, AᵀQ + QA = I.

use crate::{Matrix, RANK_TOLERANCE};

/// The greatest order at which it is solved as one linear system, in the n² entries of Q.
pub const LYAPUNOV_SYSTEM_ORDER: usize = 48;
/// Newton's iteration takes some ten steps on any matrix that is not nearly singular.
const NEWTON_STEPS: usize = 100;

impl Matrix {
    /// The Q with AᵀQ + QA = I, if there is just one. Above [`LYAPUNOV_SYSTEM_ORDER`] it is found only
    /// if the real parts of A's eigenvalues have one sign, as they do wherever Q is definite.
    pub fn lyapunov(&self) -> Option<Self> {
        if self.rank() < self.width() {
            return None;
        }
        let q = self.lyapunov_by_sign().or_else(|| self.lyapunov_as_system())?;
        Some(q.symmetric_part())
    }

    /// Roberts' method. Newton's iteration A ← (A + A⁻¹)/2 tends to the sign of A. Taking W along from I
    /// keeps AᵀQ + QA = W true, so if that sign is ±I, then Q is ±W/2.
    fn lyapunov_by_sign(&self) -> Option<Self> {
        let identity = Self::identity(self.width());
        let mut a = self.clone();
        let mut w = identity.clone();
        for _ in 0..NEWTON_STEPS {
            let sign = a[(0, 0)].signum();
            if a.plus(-sign, &identity).frobenius() < 1e-14 * identity.frobenius() {
                return Some(w.scaled_by(sign / 2.0));
            }
            let inverse = a.clone().solve(&identity);
            // Scaling A to the size of its inverse saves most of the steps.
            let scale = (inverse.largest_entry() / a.largest_entry()).sqrt();
            let carried = inverse.transposed().times(&w).times(&inverse);
            w = w.scaled_by(scale / 2.0).plus(0.5 / scale, &carried);
            a = a.scaled_by(scale / 2.0).plus(0.5 / scale, &inverse);
        }
        None
    }

    fn lyapunov_as_system(&self) -> Option<Self> {
        let n = self.width();
        if n > LYAPUNOV_SYSTEM_ORDER {
            return None;
        }
        let mut system = Self::zeros(n * n, n * n);
        for i in 0..n {
            for j in 0..n {
                for k in 0..n {
                    system[(i * n + j, k * n + j)] += self[(k, i)];
                    system[(i * n + j, i * n + k)] += self[(k, j)];
                }
            }
        }
        let identity = Self::new(1, Self::identity(n).entries().into());
        let q = Self::new(n, system.solve(&identity).entries().into());
        // Two eigenvalues that add up to 0 leave the system singular but for rounding.
        (q.frobenius() * self.frobenius() < RANK_TOLERANCE.recip()).then_some(q)
    }
}
