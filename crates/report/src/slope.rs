//! Measured slopes.

use indexmap::IndexMap;

use crate::{Estimate, Iterate, Real, Series, json_types};

json_types! {
    /// A least-squares slope through several estimates.
    pub struct Slope {
        /// The measure that the slope is of.
        pub of: String,
        /// Its iterate, unless that is the average.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub iterate: Option<Iterate>,
        /// What it is set against.
        pub against: Axis,
        /// The quantile's delta. It is null for the mean, and against delta.
        pub delta: Option<f64>,
        /// The first and the last horizon that it takes in.
        pub horizons: [u64; 2],
        /// The slope, with a 95% interval that allows for shared trajectories.
        #[serde(flatten)]
        pub estimate: Estimate,
        /// Why the slope is withheld, if it is: one of its estimates is in doubt.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub doubt: Option<String>,
        /// The slope through the same points of each bound, or each printed rate.
        pub bounds: IndexMap<String, Real>,
    }

    /// A slope across cases that differ in one swept key.
    pub struct SweepSlope {
        /// The swept key that the cases differ in.
        pub key: String,
        /// The positions of the cases.
        pub cases: Vec<usize>,
        /// The slope against the mixing time, across those cases.
        #[serde(flatten)]
        pub slope: Slope,
    }

    /// What a slope is against.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Axis {
        /// The logarithm against log T.
        #[serde(rename = "T")]
        Horizon,
        /// The logarithm against the log of the mixing time.
        Tau,
        /// The quantile against sqrt(ln(1/delta)).
        Delta,
    }
}

impl Slope {
    /// The series that it is a slope of.
    pub fn series(&self) -> Series {
        Series::new(&self.of, self.iterate.unwrap_or(Iterate::Average))
    }
}
