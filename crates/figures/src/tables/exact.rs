//! The mean squares that are known exactly.

use report::{Horizon, Iterate, Series};

use crate::document::{Cell, Table};
use crate::number::size;
use crate::{Selection, names};

pub(crate) const ABOUT: &str = "The exact mean square of each error, which no sampling enters.";

impl Selection<'_> {
    /// The chosen squares of errors whose means are known exactly in some case.
    pub(crate) fn exact_squares(&self) -> Vec<Series> {
        let squares = |measure| Iterate::ALL.map(|own| Series::new(measure, own).to_power(2.0));
        let is_known = |square: &Series| {
            let mut horizons = self.cases.iter().flat_map(|case| &case.horizons);
            self.fits(square) && horizons.any(|horizon| horizon.exact(square).is_some())
        };
        self.errors().into_iter().flat_map(squares).filter(is_known).collect()
    }
}

/// Those at each chosen horizon, unless quantiles were asked for.
pub(super) fn mean_squares(selection: &Selection) -> Option<Table> {
    let squares = Some(selection.exact_squares()).filter(|_| selection.keeps_level(None))?;
    selection.table_by_horizon(ABOUT, header(&squares), &|at| Vec::from_iter(cells(at, &squares)))
}

pub(crate) fn header(squares: &[Series]) -> Vec<String> {
    let head = |own: &Series| format!("{}², {}", names::measure(&own.measure), own.iterate.name());
    squares.iter().map(head).collect()
}

/// The mean of each of some squares, if any is known at this horizon.
pub(crate) fn cells(horizon: &Horizon, squares: &[Series]) -> Option<Vec<Cell>> {
    let cell = |square| horizon.exact(square).map_or(Cell::missing(), |x| Cell::Number(size(x)));
    let is_known = squares.iter().any(|square| horizon.exact(square).is_some());
    is_known.then(|| squares.iter().map(cell).collect())
}
