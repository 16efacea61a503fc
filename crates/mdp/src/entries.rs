//! Checks of a table's entries.

use crate::{Result, limits, require};

/// Refuses an entry that is missing, infinite or absurdly large.
pub(crate) fn finite(value: f64, place: impl Fn() -> String) -> Result<f64> {
    require!(!value.is_nan(), "{} is missing or NaN; it must be a number", place());
    require!(
        value.abs() <= limits::MAGNITUDE,
        "{} is {value:e}; it must be finite, and at most {:e} in size",
        place(),
        limits::MAGNITUDE
    );
    Ok(value)
}

/// Refuses an entry that is not an index below `count`.
pub(crate) fn index(value: f64, count: usize, place: impl Fn() -> String) -> Result<usize> {
    require!(
        value >= 0.0 && value < count as f64 && value.fract() == 0.0,
        "{} is {value}; it must be a whole number from 0 to {}",
        place(),
        count - 1
    );
    Ok(value as usize)
}
