//! Features with a row for each pair of a state and an action.

use table::{Content, Frame};

use super::columns::{Columns, is_idle};
use crate::{Array, Names, Result, Table, require};

impl Table {
    /// Its numbers as [s][a][d], if it is such an array, has a row for each pair in that order, or has the
    /// columns `state` and `action`. A pair that it leaves out has NaN.
    pub(crate) fn by_pair(&self, states: &Names, actions: &Names) -> Result<Option<Array>> {
        let pairs = states.count * actions.count;
        if let Content::Sheets(sheets) = &self.content
            && let Ok(mut frame) = sheets[0].frame(&|_| false)
            && let Some(array) = labelled(&mut frame, states, actions)?
        {
            return Ok(Some(array));
        }
        if let Some(cube) = self.array().filter(|array| array.shape.len() == 3) {
            require!(
                cube.shape[..2] == [states.count, actions.count],
                "its shape is {:?}; it must be [s][a][d], with {} states and {} action(s), or else [s][d]",
                cube.shape,
                states.count,
                actions.count
            );
            return Ok(Some(cube.clone()));
        }
        // Labels of another kind could put the rows in any order, so they must all be numbers.
        let has_words = matches!(&self.content, Content::Sheets(sheets)
            if sheets[0].rows.iter().skip(1).flat_map(|row| &row.cells).any(|cell| cell.value().is_none()));
        let fits = |array: &Array| matches!(array.shape[..], [rows] | [rows, _] if rows == pairs);
        let rows = self.numbers("", fits).ok().filter(|_| actions.count > 1 && !has_words);
        Ok(rows.map(std::borrow::Cow::into_owned))
    }
}

fn labelled(frame: &mut Frame<'_>, states: &Names, actions: &Names) -> Result<Option<Array>> {
    let columns = Columns::of_frame(frame, |_| false);
    let Some((state, action)) = columns.state.zip(columns.action) else { return Ok(None) };
    let is_feature = |&column: &usize| {
        let heading = frame.heading(column);
        ![state, action].contains(&column) && !heading.is_empty() && !is_idle(&heading)
    };
    let features = Vec::from_iter(frame.columns.iter().copied().filter(is_feature));
    require!(!features.is_empty(), "it has no column of features besides `state` and `action`");
    let shape = [states.count, actions.count, features.len()];
    let mut values = vec![f64::NAN; Array::check_shape(&shape)?];
    let mut is_given = vec![false; states.count * actions.count];
    for row in &frame.rows {
        let i = states.place(&row.label(state)?)?;
        let j = actions.place(&row.label(action)?)?;
        let pair = i * actions.count + j;
        let is_repeat = std::mem::replace(&mut is_given[pair], true);
        require!(!is_repeat, "it has {} with {} twice", states.one(i), actions.one(j));
        for (entry, &column) in values[pair * features.len()..].iter_mut().zip(&features) {
            *entry = row.number(column)?;
        }
    }
    Ok(Some(Array::new(&shape, values)))
}
