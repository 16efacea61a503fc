//! The order of the states and actions that a list mentions, and whether its numbers are names or positions.

use std::collections::BTreeSet;

use crate::names::whole;
use crate::tables::check_count;
use crate::{Names, Result, Table, Tables, limits};

/// A list's states. Numbers are positions if `terminal` has all that they leave out.
pub(super) fn states(labels: &[String], tables: &Tables) -> Result<Names> {
    let terminal =
        BTreeSet::from_iter(tables.terminal_numbers().iter().map(|&state| state as usize));
    names(Names::new("state", labels), limits::STATES, |gap, _| terminal.contains(&gap))
}

/// A list's actions. Numbers are positions if `behavior` has room for those that they leave out.
pub(super) fn actions(labels: &[String], tables: &Tables) -> Result<Names> {
    let names = Names::new("action", labels);
    let behavior = tables.get("behavior");
    let has_zero = names.find("0").is_some();
    let fits = |table: &Table, count| {
        has_zero || table.numbers("", |a| a.shape.get(1) == Some(&count)).is_ok()
    };
    self::names(names, limits::ACTIONS, |_, count| behavior.is_some_and(|table| fits(table, count)))
}

/// Names in their order. `is_spare` says whether a number that they lack is one of so many anyway.
fn names(names: Names, limit: usize, is_spare: impl Fn(usize, usize) -> bool) -> Result<Names> {
    check_count(names.count, &format!("{}s", names.noun), limit)?;
    let numbers: Option<BTreeSet<usize>> = names.names().iter().map(|name| whole(name)).collect();
    if let Some(numbers) = numbers.filter(|numbers| numbers.len() == names.count)
        && let Some(count) = numbers.last().map(|last| last + 1).filter(|count| *count <= limit)
        && (0..count).all(|number| numbers.contains(&number) || is_spare(number, count))
    {
        return Ok(Names::counted(names.noun, count));
    }
    let mut names = names.sorted();
    names.by_number = names.names().iter().any(|name| whole(name).is_some());
    Ok(names)
}
