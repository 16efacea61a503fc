//! Tables as LaTeX, with the rules of booktabs.

use super::{Cell, Table};
use crate::Selection;
use crate::number::MISSING;

/// A float cannot break across pages, so a longer table is split.
const ROWS: usize = 40;
/// LaTeX holds only so many floats that it has not placed.
const FLOATS: usize = 16;

/// The gap beside each bound in turn, since a page is too narrow for all at once, and the errors.
pub fn latex(selection: &Selection) -> String {
    let tables = Table::all(selection, 1);
    let floats = tables.iter().flat_map(|table| {
        table.rows.chunks(ROWS).enumerate().map(move |(part, rows)| float(table, part, rows))
    });
    let batches = Vec::from_iter(Vec::from_iter(floats).chunks(FLOATS).map(<[String]>::concat));
    format!("% These tables need \\usepackage{{booktabs}}.\n{}", batches.join("\\clearpage\n"))
}

fn float(table: &Table, part: usize, rows: &[Vec<Cell>]) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let cell = |cell: &Cell| match cell {
        Cell::Text(text) => escaped(text),
        Cell::Number(number) => mathematics(number),
    };
    let align = |column| if table.is_numeric(column) { 'r' } else { 'l' };
    format!(
        r"
\begin{{table}}[htbp]
\centering\footnotesize\setlength{{\tabcolsep}}{{4pt}}
\caption{{{}{}{}}}
\begin{{tabular}}{{{}}}
\toprule
{}\midrule
{}\bottomrule
\end{{tabular}}
\end{{table}}
",
        escaped(&table.caption),
        String::from_iter(
            table.claims.iter().map(|[words, _, latex]| format!(" {} ${latex}$.", escaped(words)))
        ),
        if part > 0 { " (Continued.)" } else { "" },
        String::from_iter((0..table.header.len()).map(align)),
        line(table.header.iter().map(|name| escaped(name)).collect()),
        String::from_iter(rows.iter().map(|row| line(row.iter().map(cell).collect()))),
    )
}

/// One of our numbers, or several between brackets and signs.
fn mathematics(numbers: &str) -> String {
    if numbers == "mean" {
        return numbers.into();
    }
    let piece = |piece: &str| {
        let number = piece.trim_matches(['[', ']', ',']);
        let typeset = match number.split_once('e') {
            Some(("1", exponent)) => format!("10^{{{exponent}}}"),
            Some((lead, exponent)) => format!("{lead}{{\\times}}10^{{{exponent}}}"),
            None if number == MISSING => r"\mbox{--}".into(),
            None => number.replace(',', "{,}").replace('±', r"\pm").replace('∞', r"\infty"),
        };
        piece.replacen(number, &typeset, 1)
    };
    format!("${}$", Vec::from_iter(numbers.split(' ').map(piece)).join(" "))
}

fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // Bare, these would be read as options of the last row's end, or form a ligature.
        '[' | ']' | '*' | '`' => format!("{{{letter}}}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => r"\texttt{\char34}".into(),
        'δ' => r"$\delta$".into(),
        '−' => "$-$".into(),
        '±' => r"$\pm$".into(),
        '…' => r"\ldots{}".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    text.chars().map(letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_typeset() {
        assert_eq!(mathematics("[1.20e-7, -]"), r"$[1.20{\times}10^{-7}, \mbox{--}]$");
        assert_eq!(mathematics("0.5 ± 1e-4"), r"$0.5 \pm 10^{-4}$");
        assert_eq!(mathematics("100,000"), "$100{,}000$");
    }
}
