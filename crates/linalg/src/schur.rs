//! What rests on the Schur form of a matrix that need not be symmetric. faer's would add much to
//! the build, and does not give the form itself.

use faer::c64;

use crate::{Matrix, largest};

type Rows = Vec<Vec<c64>>;

/// A = scale · U T Uᴴ, with T upper triangular and U unitary.
struct Schur {
    t: Rows,
    /// Uᴴ.
    back: Rows,
    scale: f64,
}

impl Schur {
    /// By the shifted QR iteration, if it converges.
    fn new(a: &Matrix) -> Option<Self> {
        let n = a.width();
        let scale = largest(a.entries().iter().map(|x| x.abs())).max(f64::MIN_POSITIVE);
        let rows = |m: &Matrix, scale: f64| {
            m.rows().map(|row| row.iter().map(|x| c64::from(x / scale)).collect()).collect()
        };
        let mut form = Self { t: rows(a, scale), back: rows(&Matrix::identity(n), 1.0), scale };
        for j in 0..n {
            (j + 1..n - 1).rev().for_each(|i| form.clear_under(i, j));
        }
        for last in (1..n).rev() {
            for sweep in 1.. {
                let t = &mut form.t;
                let size = |i: usize| (t[i][i].norm() + t[i - 1][i - 1].norm()).max(f64::EPSILON);
                let splits = |&i: &usize| t[i][i - 1].norm() <= f64::EPSILON * size(i);
                let first = (1..=last).rev().find(splits).inspect(|&i| t[i][i - 1] = c64::ZERO);
                let first = first.unwrap_or(0);
                if first == last {
                    break;
                } else if sweep > 300 {
                    return None;
                }
                // The corner's eigenvalue nearer its last entry, and now and then a kick out of a cycle.
                let corner = t[last][last];
                let below = t[last][last - 1];
                let half = (t[last - 1][last - 1] - corner) / 2.0;
                let root = (half * half + below * t[last - 1][last]).sqrt();
                let near = if (half.conj() * root).re > 0.0 { half - root } else { half + root };
                let shift =
                    corner + if sweep % 10 == 0 { below * c64::new(0.7, 0.4) } else { near };
                let column = (t[first][first] - shift, t[first + 1][first]);
                form.rotate(first, column);
                (first + 1..last).for_each(|i| form.clear_under(i, i - 1));
            }
        }
        Some(form)
    }

    fn clear_under(&mut self, i: usize, j: usize) {
        self.rotate(i, (self.t[i][j], self.t[i + 1][j]));
        self.t[i + 1][j] = c64::ZERO;
    }

    /// Turns axes i and i + 1 so that the vector (a, b) lies along the first.
    fn rotate(&mut self, i: usize, (a, b): (c64, c64)) {
        if b == c64::ZERO {
            return;
        }
        let length = a.norm().hypot(b.norm());
        let c = a / length;
        let s = b / length;
        for rows in [&mut self.t, &mut self.back] {
            let (upper, lower) = rows.split_at_mut(i + 1);
            for (x, y) in upper[i].iter_mut().zip(&mut lower[0]) {
                (*x, *y) = (c.conj() * *x + s.conj() * *y, c * *y - s * *x);
            }
        }
        for row in &mut self.t {
            let x = row[i];
            let y = row[i + 1];
            row[i] = x * c + y * s;
            row[i + 1] = y * c.conj() - x * s.conj();
        }
    }
}

impl Matrix {
    /// The Q with AᵀQ + QA = I, if there is just one, by the method of Bartels and Stewart.
    pub fn lyapunov(&self) -> Option<Self> {
        let n = self.width();
        let Schur { t, back, scale } = Schur::new(self).filter(|_| self.rank() == n)?;
        let mut y = vec![vec![c64::ZERO; n]; n];
        for (i, j) in (0..n * n).map(|k| (k / n, k % n)) {
            let above: c64 = (0..i).map(|k| t[k][i].conj() * y[k][j]).sum();
            let before: c64 = (0..j).map(|k| y[i][k] * t[k][j]).sum();
            let pivot = t[i][i].conj() + t[j][j];
            if pivot.norm() <= crate::RANK_TOLERANCE * t[i][i].norm() {
                return None;
            }
            y[i][j] = (f64::from(i == j) - above - before) / pivot;
        }
        let half = |k: usize| (0..n).map(|j| y[k / n][j] * back[j][k % n]).sum::<c64>();
        let half = Vec::from_iter((0..n * n).map(half));
        let q = |i: usize, j: usize| {
            (0..n).map(|k| (back[k][i].conj() * half[k * n + j]).re).sum::<f64>()
        };
        Some(Self::from_fn(n, n, |i, j| q(i.min(j), i.max(j)) / scale))
    }
}
