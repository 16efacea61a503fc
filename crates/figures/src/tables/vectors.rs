//! The mean of a measure that is a vector, entry by entry.

use report::{Aspect, Case, Horizon, Iterate, Real, Series, VectorMean};

use crate::document::{Cell, Table};
use crate::number::{figures, interval, short};
use crate::{Selection, names};

/// The most entries that are shown.
const ENTRIES: usize = 8;

/// Its mean at each chosen horizon.
pub(super) fn of_vector(selection: &Selection, measure: &str) -> Option<Table> {
    let all = Iterate::ALL.map(|iterate| Series::new(measure, iterate));
    let chosen = Vec::from_iter(all.into_iter().filter(|series| selection.fits(series)));
    let about = format!(
        "The mean of {}, entry by entry, for at most {ENTRIES} entries.{}",
        subject(measure),
        if selection.is_exact_alone() { "" } else { " A standard error that is in doubt is `?`." }
    );
    let horizons = selection.cases.iter().flat_map(|case| &case.horizons);
    let columns = Columns::of(&Vec::from_iter(horizons.flat_map(|at| means(at, &chosen))));
    selection
        .table_by_horizon(&about, columns.header(&chosen), &|at| columns.rows(&means(at, &chosen)))
}

/// The same of one case, at the last horizon that was reached, with the length of the mean.
pub(crate) fn at_last_horizon(case: &Case, measure: &str) -> Option<Table> {
    let both = Iterate::ALL.map(|iterate| Series::new(measure, iterate));
    let horizon = case.horizons.iter().rfind(|horizon| !means(horizon, &both).is_empty())?;
    let means = means(horizon, &both);
    let columns = Columns::of(&means);
    let mut table = Table::new(columns.header(&both), columns.rows(&means));
    let mut about = format!("The mean of {} at T = {}.", subject(measure), names::horizon(horizon));
    for series in &both {
        let bias = horizon.bias(&Series { aspect: Aspect::Bias, ..series.clone() });
        let Some(bias) = bias.as_ref().and_then(|bias| bias.reading(None)) else { continue };
        let iterate = if series.iterate == Iterate::Last { "last iterate" } else { "average" };
        let value = short(Real(bias.value));
        about += &match bias.is_exact {
            true => format!(" For the {iterate} its length is exactly {value}."),
            false => {
                format!(" For the {iterate} its length is {value} {}.", interval(bias.estimate()))
            }
        };
    }
    let length = entries(&means);
    if length > ENTRIES {
        about += &format!(" The report has all {length} entries.");
    }
    table.caption.push(about.into());
    let doubt = means.iter().find_map(|own| own.doubt.as_ref());
    table
        .caption
        .extend(doubt.map(|doubt| format!("The standard errors are in doubt: {doubt}.").into()));
    Some(table)
}

fn subject(measure: &str) -> String {
    if measure == "error" { "x − x*".into() } else { format!("`{measure}`") }
}

fn means<'a>(horizon: &'a Horizon, chosen: &[Series]) -> Vec<&'a VectorMean> {
    horizon
        .vectors
        .iter()
        .filter(|(series, _)| chosen.contains(series))
        .map(|(_, own)| own)
        .collect()
}

fn entries(means: &[&VectorMean]) -> usize {
    let of = |own: &&VectorMean| own.exact_mean.as_ref().unwrap_or(&own.mean).len();
    means.first().map_or(0, of)
}

/// Which means a table has for each iterate.
#[derive(Clone, Copy)]
struct Columns {
    is_sampled: bool,
    is_exact: bool,
}

impl Columns {
    fn of(means: &[&VectorMean]) -> Self {
        Self {
            is_sampled: means.iter().any(|own| !own.mean.is_empty()),
            is_exact: means.iter().any(|own| own.exact_mean.is_some()),
        }
    }

    fn header(self, chosen: &[Series]) -> Vec<String> {
        let mut header = vec!["entry".to_string()];
        for name in chosen.iter().map(|series| series.iterate.name()) {
            if self.is_sampled {
                header.extend([name, "standard error"].map(String::from));
            }
            header.extend(self.is_exact.then(|| format!("{name}, exact")));
        }
        header
    }

    fn rows(self, means: &[&VectorMean]) -> Vec<Vec<Cell>> {
        let row = |k: usize| {
            let entry = |list: &[Real]| list.get(k).copied().unwrap_or(Real::NULL);
            let mut cells = vec![k.to_string()];
            for own in means {
                if self.is_sampled {
                    cells.push(short(entry(&own.mean)));
                    cells.push(if own.doubt.is_some() {
                        "?".into()
                    } else {
                        figures(entry(&own.std_error), 2)
                    });
                }
                let exact = own.exact_mean.as_deref().unwrap_or_default();
                cells.extend(self.is_exact.then(|| short(entry(exact))));
            }
            cells.into_iter().map(Cell::Number).collect()
        };
        (0..entries(means).min(ENTRIES)).map(row).collect()
    }
}
