//! Policies: a probability for each state and action, or an action for each state.

use linalg::Matrix;

use crate::array::index;
use crate::probability::Rows;
use crate::{Array, Result, Table, require};

/// The probability of each action in each state. The rows of terminal states are zero.
pub(crate) fn policy(
    table: &Table,
    terminal: &[bool],
    actions: usize,
    warnings: &mut Vec<String>,
) -> Result<Matrix> {
    let states = terminal.len();
    let is_table = |array: &Array| table.epsilon.is_none() && array.shape == [states, actions];
    let wanted = match table.epsilon {
        Some(_) => format!("an action for each of the {states} states"),
        None => format!("[s][a] = [{states}, {actions}], or an action for each state"),
    };
    let array = table.reading(&wanted, |array| is_table(array) || array.is_list_of(states))?;
    let epsilon = table.epsilon.unwrap_or(0.0);
    require!((0.0..=1.0).contains(&epsilon), "epsilon is {epsilon}; it must be from 0 to 1");

    let (mut policy, mut rows) = (Matrix::zeros(states, actions), Rows::default());
    for state in (0..states).filter(|&state| !terminal[state]) {
        let row = policy.row_mut(state);
        if is_table(array) {
            row.copy_from_slice(
                &rows.rescale(array.row(state), || format!("the row of state {state}"))?,
            );
        } else {
            let action =
                index(array.values[state], actions, || format!("the action of state {state}"))?;
            row.fill(epsilon / actions as f64);
            row[action] += 1.0 - epsilon;
        }
    }
    rows.warn(table, warnings);
    Ok(policy)
}
