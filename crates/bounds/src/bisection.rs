//! The first horizon, or lag, from which on something holds.

/// No bound is asked about a later T.
pub const LAST_HORIZON: u64 = 10u64.pow(18);

/// The least of 1 to [`LAST_HORIZON`] from which on something holds, to within a share of 2^−`bits`.
pub(crate) fn first_where(holds: impl Fn(u64) -> bool, bits: u32) -> Option<u64> {
    if !holds(LAST_HORIZON) {
        return None;
    }
    let mut before = 0;
    let mut first = LAST_HORIZON;
    while first - before > 1 + (first >> bits) {
        // The geometric mean halves the decades, until a double no longer tells the ends apart.
        let are_near = first - before < first >> 24;
        let middle = if are_near {
            before.midpoint(first)
        } else {
            (before as f64 * first as f64).sqrt() as u64
        };
        let middle = middle.clamp(before + 1, first - 1);
        if holds(middle) {
            first = middle;
        } else {
            before = middle;
        }
    }
    Some(first)
}
