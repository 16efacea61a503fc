//! A part of gtdmc, with no stability promise of its own: dense matrices and their decompositions.
//!
//! This is the only crate that names faer, so its generic kernels are compiled once.

mod decompose;
mod eigenvalues;
mod lyapunov;
mod matrix;
mod rank;
mod sorting;

pub use decompose::{Eigen, RANK_TOLERANCE};
pub use eigenvalues::RealPart;
pub use lyapunov::LYAPUNOV_SYSTEM_ORDER;
pub use matrix::Matrix;
pub use rank::{LeastSquares, Roots};
pub use sorting::{sort, sort_by_number};

/// The inner product, uᵀv.
#[inline]
pub fn dot(u: &[f64], v: &[f64]) -> f64 {
    u.iter().zip(v).fold(0.0, |sum, (u, v)| sum + u * v)
}

/// The Euclidean norm.
#[inline]
pub fn norm(v: &[f64]) -> f64 {
    dot(v, v).sqrt()
}

/// `to += weight · v`.
#[inline]
pub fn add_scaled(to: &mut [f64], weight: f64, v: &[f64]) {
    for (to, v) in to.iter_mut().zip(v) {
        *to += weight * v;
    }
}

/// The vector u − v.
pub fn difference(u: &[f64], v: &[f64]) -> Vec<f64> {
    u.iter().zip(v).map(|(u, v)| u - v).collect()
}

/// The largest of some magnitudes, or 0 if there are none. It is NaN if any of them is.
pub fn largest(magnitudes: impl IntoIterator<Item = f64>) -> f64 {
    magnitudes
        .into_iter()
        .fold(0.0, |most, next| if next > most || next.is_nan() { next } else { most })
}
