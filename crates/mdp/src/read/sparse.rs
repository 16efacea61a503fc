//! Arrays that are stored as their non-zeros: SciPy's, and QuantEcon's pairs of states and actions.

use super::Choices;
use super::numpy::Archive;
use super::sheet::{Row, Sheet};
use crate::array::index;
use crate::tables::{Content, check_count};
use crate::{Array, Result, limits, refuse, require};

impl Archive {
    /// Whether `scipy.sparse.save_npz` wrote it.
    pub fn is_sparse(&self) -> bool {
        ["format", "shape", "data"].iter().all(|name| self.has(name))
    }

    /// Its sparse array, with the zeros. Entries at one place add up. A square that is too large for
    /// that is a list of transitions.
    pub fn sparse(&mut self) -> Result<Content> {
        let lengths = self.array("shape")?.values;
        let length = |&length: &f64| index(length, usize::MAX, || "a length in `shape`".into());
        let shape: Vec<usize> = lengths.iter().map(length).collect::<Result<_>>()?;
        let data = self.array("data")?.values;
        let axes: Vec<Vec<f64>> = match self.word("format")?.as_str() {
            "coo" if self.has("coords") => {
                self.array("coords")?.values.chunks(data.len().max(1)).map(Vec::from).collect()
            }
            "coo" => vec![self.array("row")?.values, self.array("col")?.values],
            "csr" if shape.len() == 1 => vec![self.array("indices")?.values],
            "csr" => vec![self.runs(data.len())?, self.array("indices")?.values],
            "csc" => vec![self.array("indices")?.values, self.runs(data.len())?],
            format => refuse!("its sparse format is {format}; save it with .tocsr()"),
        };
        require!(
            !shape.contains(&0)
                && (data.is_empty() || axes.len() == shape.len())
                && axes.iter().all(|axis| axis.len() == data.len()),
            "it is damaged: its indices do not match its data"
        );
        if matches!(shape[..], [n, m] if n == m && n.saturating_mul(n) > limits::ENTRIES) {
            check_count(data.len(), "transitions", limits::LISTED)?;
            let header = Row { line: 0, cells: vec!["state", "next_state", "probability"].into() };
            let cells =
                |k: usize| [axes[0][k], axes[1][k], data[k]].map(|number| format!("{number:e}"));
            let rows =
                (0..data.len()).map(|k| Row { line: k + 1, cells: cells(k).iter().collect() });
            let sheet =
                Sheet::new([header].into_iter().chain(rows).collect(), &Choices::default(), false);
            return Ok(Content::Sheets(vec![sheet?]));
        }
        let mut values = vec![0.0; Array::check_shape(&shape)?];
        for (k, value) in data.iter().enumerate() {
            let mut place = 0;
            for (axis, &length) in axes.iter().zip(&shape) {
                place =
                    place * length + index(axis[k], length, || format!("an index of entry {k}"))?;
            }
            values[place] += value;
        }
        Ok(Content::Numbers(Array::new(&shape, values)))
    }

    /// For each of so many entries, which run of `indptr` it is in.
    fn runs(&mut self, count: usize) -> Result<Vec<f64>> {
        let starts = self.array("indptr")?.values;
        require!(
            starts.is_sorted()
                && starts.first() == Some(&0.0)
                && starts.last() == Some(&(count as f64)),
            "it is damaged: `indptr` does not run over its data"
        );
        Ok((0..count)
            .map(|k| (starts.partition_point(|&start| start <= k as f64) - 1) as f64)
            .collect())
    }

    /// QuantEcon's Q and R with a row for each pair of a state and an action, as a list of transitions.
    pub fn pairs(&mut self) -> Result<Array> {
        let q = self.array("Q")?;
        let r = self.array("R")?.values;
        let states = self.array("s_indices")?.values;
        let actions = self.array("a_indices")?.values;
        require!(
            q.shape.len() == 2 && [r.len(), states.len(), actions.len()] == [q.shape[0]; 3],
            "Q must have a row, and R, s_indices and a_indices an entry, for each pair of a state and an action"
        );
        let mut rows = Vec::new();
        for pair in 0..r.len() {
            for (next, &p) in q.row(pair).iter().enumerate().filter(|at| *at.1 != 0.0) {
                rows.extend([states[pair], actions[pair], next as f64, p, r[pair]]);
            }
            Array::check_shape(&[rows.len() / 5, 5])?;
        }
        Ok(Array::new(&[rows.len() / 5, 5], rows))
    }
}
