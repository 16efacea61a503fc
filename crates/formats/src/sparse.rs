//! SciPy's sparse arrays, which are stored as their non-zeros.

use table::{Array, Content, ENTRIES, Result, Sparse, refuse, require};

use crate::numpy::Archive;

impl Archive {
    /// Whether `scipy.sparse.save_npz` wrote it.
    pub(crate) fn is_sparse(&self) -> bool {
        ["format", "shape", "data"].iter().all(|name| self.has(name))
    }

    /// Its sparse array, with the zeros unless it is a square too large for them. Entries at one place
    /// add up, as they do in SciPy.
    pub(crate) fn sparse(&mut self) -> Result<Content> {
        let shape = self.indices("shape")?;
        let data = self.array("data")?.values;
        let axes = match self.word("format")?.as_str() {
            "coo" if self.has("coords") => {
                self.indices("coords")?.chunks(data.len().max(1)).map(Vec::from).collect()
            }
            "coo" => vec![self.indices("row")?, self.indices("col")?],
            "csr" if shape.len() == 1 => vec![self.indices("indices")?],
            "csr" => vec![self.runs(data.len())?, self.indices("indices")?],
            "csc" => vec![self.indices("indices")?, self.runs(data.len())?],
            format => refuse!("its sparse format is {format}; save it with .tocsr()"),
        };
        let fits = |(axis, length): (&Vec<usize>, &usize)| {
            axis.len() == data.len() && axis.iter().all(|index| index < length)
        };
        require!(
            !shape.contains(&0)
                && (data.is_empty() || axes.len() == shape.len())
                && axes.iter().zip(&shape).all(fits),
            "it is damaged: its indices do not match its data or its shape"
        );
        if let [order, width] = shape[..]
            && order == width
            && order.saturating_mul(order) > ENTRIES
        {
            let entries = (0..data.len()).map(|k| (axes[0][k], axes[1][k], data[k])).collect();
            return Ok(Content::Sparse(Sparse { order, entries }));
        }
        let mut values = vec![0.0; Array::check_shape(&shape)?];
        for (k, value) in data.iter().enumerate() {
            let place = axes.iter().zip(&shape).fold(0, |place, (axis, n)| place * n + axis[k]);
            values[place] += value;
        }
        Ok(Content::Numbers(Array::new(&shape, values)))
    }

    fn indices(&mut self, name: &str) -> Result<Vec<usize>> {
        let values = self.array(name)?.values;
        let is_index = |value: &f64| *value >= 0.0 && value.fract() == 0.0;
        require!(values.iter().all(is_index), "it is damaged: `{name}` does not hold indices");
        Ok(values.into_iter().map(|value| value as usize).collect())
    }

    /// For each of so many entries, which run of `indptr` it is in.
    fn runs(&mut self, count: usize) -> Result<Vec<usize>> {
        let starts = self.indices("indptr")?;
        require!(
            starts.is_sorted() && starts.first() == Some(&0) && starts.last() == Some(&count),
            "it is damaged: `indptr` does not run over its data"
        );
        Ok((0..count).map(|k| starts.partition_point(|&start| start <= k) - 1).collect())
    }
}
