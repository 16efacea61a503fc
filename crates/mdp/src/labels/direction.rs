//! Labels that say which way a move goes.

use table::{Frame, heading};

use crate::{Result, require};

/// Whether a heading says that the labels below it are the states that moves enter.
pub(super) fn heads_next_states(heading: &str) -> bool {
    heading::is_any(heading, &["to", "tofrom", "next", "nextstate", "sp"])
}

/// Leaves out one word that stands beside all the rows and only names them, as `From` may.
pub(super) fn drop_side_title(frame: &mut Frame<'_>) -> Result<()> {
    let Some(&side) = frame.columns.first() else { return Ok(()) };
    let Some(title) = frame.cells(side).find(|cell| !cell.is_empty()) else { return Ok(()) };
    let is_alone = frame.cells(side).all(|cell| cell.is_empty() || cell == title);
    if title.is_word() && is_alone && frame.heading(side).is_empty() {
        require!(
            !heads_next_states(&title.to_string()),
            "its rows are called `{title}`, so a move goes from a column to a row; it must be transposed"
        );
        frame.drop_column(side);
    }
    Ok(())
}

/// pandas gives the name of the rows a row of its own, and then the corner names the columns. This puts
/// that name in the corner.
pub(super) fn take_name_of_rows(frame: &mut Frame<'_>) {
    let Some(index) = frame.index.filter(|_| !frame.header.is_empty()) else { return };
    let [first, _, ..] = frame.rows[..] else { return };
    let name = &first.cells[index];
    if heading::is_any(&name.to_string(), &["from", "s", "state"])
        && !frame.header[1..].contains(name)
        && first.filled().count() == 1
    {
        frame.header[index] = name.clone();
        frame.rows.remove(0);
    }
}

/// Refuses a table of moves whose labels say that it is the wrong way round. Where it `has_sums` to show
/// that, its corner is not heeded, as people also put the name of the columns there.
pub(super) fn check(frame: &Frame<'_>, has_sums: bool) -> Result<()> {
    let Some(index) = frame.index.filter(|_| !frame.header.is_empty()) else { return Ok(()) };
    let rows = frame.labels()?;
    let columns = frame.names()?;
    let begins = |label: &str, word: &str| matches!(&heading::words(label)[..], [first, _, ..] if first == word);
    let all_begin = |labels: &[String], word: &str| labels.iter().all(|label| begins(label, word));
    let only = |these, those, word| all_begin(these, word) && !all_begin(those, word);
    require!(
        !only(&columns, &rows, "from") && !only(&rows, &columns, "to"),
        "its labels say that a move goes from a column to a row; it must be transposed"
    );
    let corner = frame.heading(index);
    require!(
        has_sums || !heads_next_states(&corner),
        "its corner says `{corner}`, as if a move went from a column to a row; if so transpose it, and \
         if not write `from` there"
    );
    Ok(())
}
