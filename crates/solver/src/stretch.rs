//! Many mean steps as one affine map, with the covariance of their noise.
//!
//! A stretch takes u = (z − z*, 1) to the change in z and the weighted sum of z − z* along the way.
//! Keeping the change apart from the identity saves its digits.

use linalg::Matrix;

/// Some consecutive mean steps, as one affine map.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// E: a row for each entry of the change and then of the sum, and a column for each entry of u.
    pub change: Matrix,
    /// N: the covariance of the change and the sum, if it is followed.
    pub noise: Option<Matrix>,
}

impl Stretch {
    /// No step at all, on a z with n entries.
    pub fn none(n: usize) -> Self {
        Self { change: Matrix::zeros(2 * n, n + 1), noise: None }
    }

    /// These steps, and then those: (E, N) and (E′, N′) make (E + E′ + E′E, (I + E′) N (I + E′)ᵀ + N′).
    pub fn then(&self, next: &Self) -> Self {
        let n = self.change.width() - 1;
        let on_z = Matrix::from_fn(2 * n, n, |i, j| next.change[(i, j)]);
        let carried = |m: &Matrix| {
            let mut carried =
                on_z.times(&Matrix::new(m.width(), m.entries()[..n * m.width()].into()));
            carried.add_scaled(1.0, m);
            carried
        };
        let mut change = carried(&self.change);
        change.add_scaled(1.0, &next.change);
        let mut noise = self.noise.as_ref().map(|noise| carried(&carried(noise).transposed()));
        noise.iter_mut().zip(&next.noise).for_each(|(noise, more)| noise.add_scaled(1.0, more));
        Self { change, noise: noise.or(next.noise.clone()) }
    }

    /// These steps `count` times, by doubling.
    pub fn repeated(&self, count: u64) -> Self {
        let Some(top) = count.checked_ilog2() else { return Self::none(self.change.width() - 1) };
        (0..top).rev().fold(self.clone(), |so_far, bit| {
            let twice = so_far.then(&so_far);
            if count >> bit & 1 == 1 { twice.then(self) } else { twice }
        })
    }

    /// The mean of uuᵀ after these steps, from that before them.
    pub fn moments(&self, q: &Matrix) -> Matrix {
        let map = self.map();
        let n = q.width() - 1;
        let f = Matrix::from_fn(
            n + 1,
            n + 1,
            |i, j| if i < n { map[(i, j)] } else { f64::from(j == n) },
        );
        let mut after = f.times(q).times(&f.transposed());
        if let Some(noise) = &self.noise {
            (0..n).for_each(|i| linalg::add_scaled(after.row_mut(i), 1.0, &noise.row(i)[..n]));
        }
        after
    }

    /// The map from u to z − z* at the end, and then to the sum.
    pub fn map(&self) -> Matrix {
        let mut map = self.change.clone();
        (0..map.width() - 1).for_each(|i| map[(i, i)] += 1.0);
        map
    }
}
