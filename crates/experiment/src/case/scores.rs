//! The series that a case can be scored on.

use std::sync::Arc;

use bounds::{Known, Setup};
use indexmap::IndexMap;
use lanes::Wide;
use montecarlo::Score;
use report::{Iterate, Series};
use solver::{Affine, MEASURES, NO_MDP};

/// A measure of eight points.
pub(super) type Gauge = Arc<dyn Fn(&[Wide]) -> Wide + Send + Sync>;

/// A measure, with its Lx − c unless it is the gap.
type Taken = (Gauge, Option<Arc<Affine>>);

/// Each measure that a case has, or why the case lacks it.
pub(crate) struct Scores(IndexMap<&'static str, Result<Taken, &'static str>>);

impl Scores {
    pub(super) fn new(setup: &Setup, gap: Gauge) -> Self {
        let errors = setup.mdp().ok().map(|mdp| mdp.1);
        let others = MEASURES.iter().map(|measure| {
            let residual =
                setup.game().ok_or(NO_MDP).and_then(|game| (measure.on)(&game.objective, errors));
            let gauge =
                |residual: Arc<Affine>| Arc::new(move |z: &[Wide]| residual.norm(z)) as Gauge;
            (measure.name, residual.map(|residual| (gauge(residual.clone()), Some(residual))))
        });
        Self(
            [("gap", setup.trivial_bound().map(|_| (gap, None)))]
                .into_iter()
                .chain(others)
                .collect(),
        )
    }

    /// Every series, whether the case has it or not.
    pub fn series(&self) -> impl Iterator<Item = Series> {
        self.0.keys().flat_map(|measure| Iterate::ALL.map(|iterate| Series::new(measure, iterate)))
    }

    pub fn of(&self, series: &Series) -> Result<Score, &'static str> {
        let (gauge, _) = self.0.get(&*series.measure).ok_or("there is no such measure")?.clone()?;
        let is_last = series.iterate == Iterate::Last;
        Ok(Arc::new(move |z| gauge(if is_last { &z.last } else { &z.average })))
    }

    /// The most that a measure can be on the domain, and its size at the start or, if larger, at 0.
    pub fn scale(&self, measure: &str, setup: &Setup) -> Result<[f64; 2], &'static str> {
        let (gauge, residual) = self.0[measure].clone()?;
        let at = |share: f64| {
            gauge(&Vec::from_iter(setup.start.iter().map(|z| Wide::splat(share * z)))).0[0]
        };
        Ok(match (&setup.known, residual) {
            (Known::Game(game), Some(_)) if game.domain.x.is_infinite() => {
                [f64::INFINITY, at(1.0).max(at(0.0))]
            }
            (Known::Game(game), Some(residual)) => {
                [residual.trivial_bound(game.domain.x), at(1.0).max(at(0.0))]
            }
            (Known::Game(_), None) => [setup.trivial_bound()?, at(1.0).max(at(0.0))],
            // A user's domain need not hold 0.
            (Known::Constants(constants), _) => [constants.trivial_bound, at(1.0).max(0.0)],
        })
    }
}
