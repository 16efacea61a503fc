//! Numbers as people write them: with a percent sign, thousands separators or a decimal comma.

use crate::{Result, refuse};

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    /// A cell's number. This mark decides only where the two would differ. A missing one is NaN.
    pub(crate) fn read(self, cell: &str) -> Option<f64> {
        let other = if self == Self::Point { Self::Comma } else { Self::Point };
        self.parse(cell).or_else(|| other.parse(cell)).or_else(|| {
            match cell.to_lowercase().as_str() {
                "" | "na" | "n/a" => Some(f64::NAN),
                "true" => Some(1.0),
                "false" => Some(0.0),
                _ => None,
            }
        })
    }

    fn parse(self, cell: &str) -> Option<f64> {
        if let (Self::Point, Ok(number)) = (self, cell.parse()) {
            return Some(number);
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let text = cell.strip_suffix('%').map_or(cell, str::trim_end).replace('−', "-");
        let (whole, rest) = text.split_at(text.find([mark, 'e', 'E']).unwrap_or(text.len()));
        let is_separator = |c: &char| [other, '\'', '’'].contains(c) || c.is_whitespace();
        let separator = whole.chars().find(is_separator).unwrap_or(other);
        let groups = Vec::from_iter(whole.trim_start_matches(['+', '-']).split(separator));
        let leads = matches!(groups[0].len(), 1..=3) && !groups[0].starts_with('0');
        if rest.contains(other) || groups[1..].iter().any(|group| !leads || group.len() != 3) {
            return None;
        }
        let plain = whole.replace(separator, "") + &rest.replace(mark, ".");
        let number: f64 = plain.parse().ok()?;
        // Moving the point gives 7% the very bits of 0.07, which dividing may not.
        let percent = || format!("{plain}e-2").parse().unwrap_or(number / 100.0);
        Some(if cell.ends_with('%') { percent() } else { number })
    }

    /// The mark that a table's cells show. It matters only to a cell such as 1,200 or 1.200.
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = (usize, &'a str)> + Clone,
        has_semicolons: bool,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        if !has_semicolons && !cells.clone().any(|(_, cell)| cell.contains(',')) {
            return Ok(Self::Point);
        }
        let mut points = false;
        let mut commas = false;
        let mut open = None;
        // A number with an exponent was written by a program, and shows nothing of typed ones.
        for (line, cell) in cells.filter(|at| at.1.contains(['.', ',']) && !at.1.contains('e')) {
            match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                (Some(_), None) => points = true,
                (None, Some(_)) => commas = true,
                (Some(_), Some(_)) if open.is_none() || cell.contains(',') => {
                    open = Some((line, cell));
                }
                _ => {}
            }
        }
        let Some((line, cell)) = open.filter(|_| points == commas) else {
            return Ok(if commas && !points { Self::Comma } else { Self::Point });
        };
        let doubt = format!(
            "line {line}: the comma or point in `{cell}` may mark decimals or thousands; say which \
             marks decimals, with {{ file = \"…\", decimal = \",\" }} or decimal = \".\""
        );
        match (points, cell.contains(','), has_semicolons) {
            (false, true, true) => return Ok(Self::Comma),
            (false, false, true) => notes.push(format!("{doubt}. It was taken for decimals")),
            (false, false, false) => {}
            _ => refuse!("{doubt}"),
        }
        Ok(Self::Point)
    }
}
