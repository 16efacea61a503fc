//! The eigenvalues of a matrix that need not be symmetric.
//!
//! They can be very sensitive: a triangular matrix whose diagonal repeats loses most digits of them to
//! one rotation. So the matrix is first permuted and balanced, as LAPACK does.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};
use faer::{Par, Spec};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{Matrix, norm};

/// The share of a block's largest entry by which each entry is moved, to see what rounding may do.
const NUDGE: f64 = 4.0 * f64::EPSILON;

/// The real part of an eigenvalue.
#[derive(Clone, Copy, Debug)]
pub struct RealPart {
    /// As it was found.
    pub value: f64,
    /// How far it moves when the entries are moved by their rounding.
    pub change: f64,
}

impl Matrix {
    /// The least and the greatest real part of a square matrix's eigenvalues, if they converge.
    pub fn extreme_real_parts(&self) -> Option<[RealPart; 2]> {
        let mut found = Vec::new();
        let mut moved = Vec::new();
        for members in self.irreducible_blocks() {
            let block = self.pick(&members, &members);
            let zeros = block.width() - block.rank();
            if block == block.transposed() {
                let parts = real_parts(block.eigen().values.into_iter().map(|re| [re, 0.0]), zeros);
                found.extend(&parts);
                moved.extend(parts);
            } else {
                let block = block.evened();
                found.extend(real_parts(block.eigenvalues()?, zeros));
                moved.extend(real_parts(block.nudged().eigenvalues()?, zeros));
            }
        }
        let extreme = |pick: fn(f64, f64) -> f64| {
            let [value, other] =
                [&found, &moved].map(|parts| parts.iter().copied().fold(f64::NAN, pick));
            RealPart { value, change: (other - value).abs() }
        };
        found.iter().all(|part| part.is_finite()).then(|| [extreme(f64::min), extreme(f64::max)])
    }

    /// The indices of each diagonal block, once rows and columns are put in block triangular order.
    fn irreducible_blocks(&self) -> Vec<Vec<usize>> {
        let n = self.width();
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = Vec::from_iter((0..n).map(|_| graph.add_node(())));
        for (i, row) in self.rows().enumerate() {
            let linked = (0..n).filter(|&j| row[j] != 0.0);
            graph.extend_with_edges(linked.map(|j| (nodes[i], nodes[j])));
        }
        let indices =
            |block: Vec<_>| block.into_iter().map(petgraph::graph::NodeIndex::index).collect();
        kosaraju_scc(&graph).into_iter().map(indices).collect()
    }

    /// An irreducible matrix, scaled by powers of two so that each row is about as long as its column.
    fn evened(mut self) -> Self {
        let n = self.width();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for i in 0..n {
                let others = || (0..n).filter(move |&j| j != i);
                let row: f64 = others().map(|j| self[(i, j)].abs()).sum();
                let column: f64 = others().map(|j| self[(j, i)].abs()).sum();
                let factor = (0.5 * (row.log2() - column.log2())).round().exp2();
                if column * factor + row / factor < 0.95 * (column + row) {
                    for j in others() {
                        self[(i, j)] /= factor;
                        self[(j, i)] *= factor;
                    }
                    has_changed = true;
                }
            }
        }
        self
    }

    /// The matrix with each entry moved a little, in no pattern.
    fn nudged(&self) -> Self {
        let size = NUDGE * self.largest_entry();
        let mut phase = 0.0;
        let mut turn = 0.0;
        Self::from_fn(self.height(), self.width(), |i, j| {
            turn = (turn + std::f64::consts::GOLDEN_RATIO).fract();
            phase = (phase + turn).fract();
            self[(i, j)] + size * (2.0 * phase - 1.0)
        })
    }

    /// Each eigenvalue's real and imaginary part.
    fn eigenvalues(&self) -> Option<Vec<[f64; 2]>> {
        let n = self.width();
        let (unit, scale) = self.scaled();
        let mut real = Diag::zeros(n);
        let mut imaginary = Diag::zeros(n);
        let no = ComputeEigenvectors::No;
        let mut room = MemBuffer::new(evd_scratch::<f64>(n, no, no, Par::Seq, Spec::default()));
        let room = MemStack::new(&mut room);
        let re = real.as_mut();
        let im = imaginary.as_mut();
        evd_real(unit.as_ref(), re, im, None, None, Par::Seq, room, Spec::default()).ok()?;
        Some((0..n).map(|k| [real[k] * scale, imaginary[k] * scale]).collect())
    }
}

/// The real parts of some eigenvalues, the smallest `zeros` of which the rank makes exactly 0.
fn real_parts(eigenvalues: impl IntoIterator<Item = [f64; 2]>, zeros: usize) -> Vec<f64> {
    let mut eigenvalues = Vec::from_iter(eigenvalues);
    crate::sort_by_number(&mut eigenvalues, |eigenvalue| norm(eigenvalue));
    eigenvalues[..zeros].fill([0.0; 2]);
    eigenvalues.into_iter().map(|[real, _]| real).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A triangular matrix has its diagonal as its eigenvalues, in any order of its rows and columns.
    #[test]
    fn a_shuffled_triangular_matrix_keeps_its_diagonal() {
        let n = 101;
        let entry = |i: usize, j: usize| match i.checked_sub(j) {
            Some(0) => 1.0 + (i % 3) as f64,
            Some(1 | 2) => -0.9,
            _ => 0.0,
        };
        let order = Vec::from_iter((0..n).map(|k| 37 * k % n));
        let [least, greatest] =
            Matrix::from_fn(n, n, entry).pick(&order, &order).extreme_real_parts().unwrap();
        assert_eq!([least.value, greatest.value], [1.0, 3.0]);
    }

    /// A cycle of 5 has the roots of unity, whatever the units of its coordinates.
    #[test]
    fn the_units_of_the_coordinates_do_not_matter() {
        let unit = |i: usize| 1e30f64.powi(i as i32);
        let cycle = Matrix::from_fn(5, 5, |i, j| f64::from(j == (i + 1) % 5) * unit(i) / unit(j));
        let [least, greatest] = cycle.extreme_real_parts().unwrap();
        assert!((least.value - (0.8 * std::f64::consts::PI).cos()).abs() < 1e-13);
        assert!((greatest.value - 1.0).abs() < 1e-13 && greatest.change < 1e-13);
    }
}
