//! What can be measured of an iterate. Tallies, claims, reports, tables and figures all take their
//! measures from the one list here.

use std::sync::Arc;

use bounds::{NO_MDP, Setup, WideFunction};
use lanes::Wide;
use mdp::unknown;
use montecarlo::Score;
use report::Iterate;
use solver::Affine;

/// A function of an iterate that is 0 at the solution.
pub(crate) struct Measure {
    /// What an experiment and a report call the measure.
    pub name: &'static str,
    /// Whether a run takes it without being asked.
    pub is_usual: bool,
    /// The iterates that a run takes it of. A claim can ask for the other.
    pub iterates: &'static [Iterate],
    /// How it is worked out in a case, or why the case has no such measure.
    pub gauge: fn(&Setup) -> Result<Gauge, &'static str>,
}

/// Every built-in measure, in the order of a report.
pub(crate) const MEASURES: [Measure; 6] = [
    Measure {
        name: "gap",
        is_usual: true,
        iterates: &[Iterate::Average],
        gauge: |setup| Ok(Gauge::Function { of: setup.gap(), ceiling: setup.trivial_bound()? }),
    },
    Measure {
        name: "rmspbe",
        is_usual: true,
        iterates: &Iterate::ALL,
        gauge: |setup| Ok(Gauge::Length(setup.mdp()?.1.projected.clone())),
    },
    Measure {
        name: "rmsve",
        is_usual: true,
        iterates: &Iterate::ALL,
        gauge: |setup| setup.mdp()?.1.in_value.clone().map(Gauge::Length).ok_or(NO_VALUE),
    },
    Measure {
        name: "distance",
        is_usual: true,
        iterates: &Iterate::ALL,
        gauge: |setup| setup.game().ok_or(NO_MDP)?.objective.distance().map(Gauge::Length),
    },
    Measure {
        name: "value_distance",
        is_usual: true,
        iterates: &Iterate::ALL,
        gauge: |setup| {
            let (game, errors, _) = setup.mdp()?;
            Ok(Gauge::Length(errors.value_distance(&game.objective)))
        },
    },
    Measure {
        name: "residual",
        is_usual: false,
        iterates: &Iterate::ALL,
        gauge: |setup| setup.game().ok_or(NO_MDP)?.objective.residual().map(Gauge::Length),
    },
];

const NO_VALUE: &str = "V is not known: gamma is 1 and the target policy need not end an episode, or the model is too large to solve";

impl Measure {
    /// The measure of this name.
    pub fn named(name: &str) -> mdp::Result<&'static Self> {
        let found = MEASURES.iter().find(|measure| measure.name == name);
        found.ok_or_else(|| unknown("measure", name, &MEASURES.map(|measure| measure.name)))
    }

    /// Whether a run takes it, given any list of measures that the run has.
    pub fn is_asked(&self, asked: Option<&[String]>) -> bool {
        asked.map_or(self.is_usual, |asked| asked.iter().any(|name| name == self.name))
    }
}

/// A measure in one case.
#[derive(Clone)]
pub(crate) enum Gauge {
    /// The length of Lx − c.
    Length(Arc<Affine>),
    /// Any function of eight points, and a value that it exceeds nowhere in the domain.
    Function { of: WideFunction, ceiling: f64 },
}

impl Gauge {
    fn of(&self, z: &[Wide]) -> Wide {
        match self {
            Self::Length(map) => map.norm(z),
            Self::Function { of, .. } => of(z),
        }
    }

    /// What scores an iterate of eight trajectories.
    pub fn score(self, iterate: Iterate) -> Score {
        Arc::new(move |z| self.of(if iterate == Iterate::Last { &z.last } else { &z.average }))
    }

    /// A value that no point of the domain exceeds.
    pub fn ceiling(&self, setup: &Setup) -> f64 {
        match (self, setup.game()) {
            (Self::Function { ceiling, .. }, _) => *ceiling,
            (Self::Length(map), Some(game)) if game.domain.x.is_finite() => {
                map.trivial_bound(game.domain.x)
            }
            _ => f64::INFINITY,
        }
    }

    /// The size that its rounding is in proportion to: its value at the start or, if larger, at 0.
    pub fn size(&self, setup: &Setup) -> f64 {
        let start = Vec::from_iter(setup.start.iter().copied().map(Wide::splat));
        // The domain of a user's own problem need not hold 0.
        let at_zero = setup.game().map_or(0.0, |_| self.of(&vec![Wide::ZERO; start.len()]).0[0]);
        self.of(&start).0[0].max(at_zero)
    }
}
