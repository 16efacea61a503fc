//! The least value of a function over a range of whole numbers.

/// A range with up to this many values is tried in full.
const EXACT: u64 = 1000;
/// How many dips of the coarse grid are looked into.
const DIPS: usize = 3;

/// The least of `f` over 0 to `last`. On a long range it may be missed, but `f` takes the value.
/// Each `trial` searches such a range on another grid.
pub(crate) fn least<E>(
    last: u64,
    trial: u64,
    mut f: impl FnMut(u64) -> Result<f64, E>,
) -> Result<f64, E> {
    // Every number at first, and then about 11 to each doubling.
    let next = |&k: &u64| {
        let stride = if last <= EXACT { 1 } else { (k / (16 + trial)).max(1) };
        (k < last).then(|| (k + stride).min(last))
    };
    let grid = Vec::from_iter(std::iter::successors(Some(0), next));
    let values = grid.iter().map(|&k| f(k)).collect::<Result<Vec<_>, _>>()?;
    let around = |i: usize| [i.saturating_sub(1), (i + 1).min(grid.len() - 1)];
    let is_dip = |&i: &usize| around(i).iter().all(|&j| values[i] <= values[j]);
    let mut dips = Vec::from_iter((0..grid.len()).filter(is_dip));
    linalg::sort_by_number(&mut dips, |&i| values[i]);
    let mut least = f64::INFINITY;
    for i in dips.into_iter().take(DIPS) {
        let [low, high] = around(i).map(|j| grid[j]);
        let mut best = (grid[i], values[i]);
        // Each round tries points on both sides of the best, four times as close as the last.
        let mut stride = (high - low).div_ceil(2);
        while stride > 1 {
            stride = stride.div_ceil(4);
            let first = best.0.saturating_sub(4 * stride);
            for k in (0..=8).map(|k| (first + k * stride).clamp(low, high)) {
                let value = f(k)?;
                best = if value < best.1 { (k, value) } else { best };
            }
        }
        least = least.min(best.1);
    }
    Ok(least)
}
