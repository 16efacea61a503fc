//! What the model alone shows, before any run, of the ways in which an estimate could mislead.

use crate::{Iterate, json_types};

json_types! {
    /// A fact about a case at one T that can put an estimate in doubt.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Hazard {
        /// A few rare samples carry over a tenth of the noise, so they can decide a mean.
        RareInMean {
            /// The iterate whose mean they can decide.
            iterate: Iterate,
            /// The power of the noise that they carry so much of. It is at least 2.
            power: f64,
            /// The largest of them.
            sample: String,
            /// The chance that one trajectory meets any of them while that still matters at T.
            chance: f64,
        },
        /// A sample and all rarer ones are together likely enough to decide a far quantile.
        #[cfg_attr(feature = "schema", schemars(skip))]
        RareInTail {
            /// The delta of that quantile.
            delta: f64,
            /// Which sample it is.
            sample: String,
            /// How often one trajectory is expected to meet it afresh.
            chance: f64,
        },
        /// A typed rule or a watch compares a random number with a fixed one, and one outcome is rare.
        RareDraw {
            /// The line of it that does so.
            line: usize,
            /// About the chance that one trajectory meets that outcome while it still matters at T.
            chance: f64,
        },
        /// The trace or the emphasis lacks a moment.
        HeavyTrace {
            /// The order of that moment, which is at least 2.
            power: f64,
            /// The key of `[algorithm]` that sets how long it remembers.
            key: String,
            /// Whether that is known. On a very large chain it may only be possible.
            is_certain: bool,
        },
        /// Runs of bad samples make a moment of the error grow.
        GrowingMoment {
            /// The order of that moment.
            order: f64,
        },
        /// A single sample can enlarge the error, and the error may fall to rounding.
        Amplifying {
            /// The size under which a measure is only rounding.
            rounding: f64,
        },
        /// Bad samples can double the error more often than splitting would otherwise stop.
        Bursts {
            /// The stops that it takes to see each doubling. It is null where a trace has no limit.
            needed_stops: Option<f64>,
            /// The most that a run makes.
            affordable_stops: f64,
        },
        /// The steps are still large where the leaps begin.
        RoughSteps {
            /// The share of itself by which one step can change the error.
            change: f64,
        },
        /// The noise of a leap grows with the error.
        ErrorDrivenNoise {
            /// The iterate that it is of.
            iterate: Iterate,
            /// The share of its covariance that the error's own spread causes.
            share: f64,
        },
        /// The noise of a leap comes in too few lumps to add up to a Gaussian.
        LumpyNoise {
            /// The iterate that it is of.
            iterate: Iterate,
            /// About the excess kurtosis that the lumps give it.
            kurtosis: f64,
        },
        /// The version that ran the shards looked for no hazards, and the model was not at hand.
        Unexamined,
    }
}
