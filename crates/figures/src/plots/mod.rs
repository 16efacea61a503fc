//! The figures: which numbers of a report each one shows.

mod along;
mod comparison;
mod curves;
mod grid;
mod notes;
mod quantiles;
mod sweep;
mod tail;
mod terms;

use report::{Iterate, Series};

use crate::chart::Chart;
use crate::{Result, Selection};

/// A kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// The gap's quantiles against T, with the bounds.
    Quantiles,
    /// P(Err > ε) against ε, with a bound's curve.
    Tail,
    /// A bound's terms against T, continued past the run.
    Terms,
    /// A measure against a swept key.
    Sweep,
    /// An error against T.
    Curves,
}

/// A figure, and how to draw it. What is left out is chosen to suit the report.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// Which figure.
    pub figure: Option<Figure>,
    /// What a sweep or the curves show.
    pub measure: Option<String>,
    /// The iterate at which an error is measured.
    pub iterate: Option<Iterate>,
    /// Whether a sweep shows the area under the learning curve.
    pub area: bool,
    /// What a sweep runs along: a swept key, or the mixing time.
    pub against: Option<String>,
}

impl Request {
    /// The figure, or why the report cannot give it.
    pub fn chart(&self, selection: &Selection) -> Result<Chart> {
        let figure = self.figure.unwrap_or_else(|| self.usual_figure(selection));
        self.refuse_strays(figure)?;
        if figure != Figure::Terms {
            selection.require_deltas()?;
        }
        let chart = match figure {
            Figure::Quantiles => quantiles::chart(selection, &self.judged(selection)?),
            Figure::Tail => tail::chart(selection, &self.judged(selection)?),
            Figure::Terms => terms::chart(selection, &self.judged(selection)?),
            Figure::Sweep => sweep::chart(selection, self),
            Figure::Curves => curves::chart(selection, self),
        }?;
        if chart.is_empty() {
            return Err(
                "there is nothing to draw, since no trajectory has reached these horizons; \
                        `gtdmc run` simulates an experiment, or resumes it"
                    .into(),
            );
        }
        Ok(chart)
    }

    fn usual_figure(&self, selection: &Selection) -> Figure {
        let has_gap = selection.all_have("gap") || selection.judged() != [Series::gap()];
        let is_one_point = selection.horizons().len() == 1 && !selection.varied_keys().is_empty();
        match () {
            () if self.area || self.against.is_some() => Figure::Sweep,
            () if has_gap && self.measure.is_none() && self.iterate.is_none() => Figure::Quantiles,
            () if is_one_point => Figure::Sweep,
            () => Figure::Curves,
        }
    }

    fn refuse_strays(&self, figure: Figure) -> Result<()> {
        if figure != Figure::Sweep && (self.area || self.against.is_some()) {
            return Err("--area and --against are for --figure sweep".into());
        }
        Ok(())
    }

    /// What the first claim among the chosen bounds is about, or else the gap. A measure or an
    /// iterate that was asked for narrows the choice.
    fn judged(&self, selection: &Selection) -> Result<Series> {
        let fits = |series: &Series| {
            self.measure.as_ref().is_none_or(|measure| *measure == series.measure)
                && self.iterate.is_none_or(|iterate| iterate == series.iterate)
        };
        let series = selection.judged().into_iter().find(fits).ok_or(
            "--measure and --iterate are for --figure sweep or curves; the other figures show the gap, or what a claim is about",
        )?;
        let mut chosen = selection.filter.bounds.iter();
        match chosen.find(|name| selection.series_of(name) != series) {
            Some(name) => Err(format!(
                "--bound {name} is about another measure than this figure; draw it alone"
            )),
            None => Ok(series),
        }
    }

    /// What was asked for, with the gap or else the report's first error if no measure was.
    fn series(&self, selection: &Selection, wants_error: bool) -> Result<Series> {
        let usual = selection.errors().first().copied().filter(|_| wants_error).unwrap_or("gap");
        match (self.measure.as_deref().unwrap_or(usual), self.iterate) {
            ("gap", Some(Iterate::Last)) => Err("the gap is of the averaged iterate; for \
                 --iterate last, choose --measure rmspbe or rmsve"
                .into()),
            ("gap", _) => Ok(Series::gap()),
            (error, iterate) => Ok(Series::new(error, iterate.unwrap_or(Iterate::Last))),
        }
    }
}

/// The one value that a figure takes of an option, if any was given.
fn at_most_one<T: Clone>(option: &str, given: &[T]) -> Result<Option<T>> {
    match given {
        [_, _, ..] => {
            Err(format!("this figure takes one {option}, and {} were given", given.len()))
        }
        _ => Ok(given.first().cloned()),
    }
}
