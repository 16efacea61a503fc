//! Tables as GitHub's Markdown.

use super::{Cell, Table};

pub(super) fn markdown(tables: &[Table]) -> String {
    Vec::from_iter(tables.iter().map(table)).join("\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column| if table.is_numeric(column) { "--:" } else { ":--" }.into();
    let cell = |cell: &Cell| match cell {
        Cell::Text(text) => escaped(text),
        numbers => numbers.text(),
    };
    let head =
        [
            format!("{}\n\n", escaped(&table.caption)),
            String::from_iter(table.formulas.iter().map(|[words, formula, _]| {
                format!("{} {}.\n\n", escaped(words), escaped(formula))
            })),
            line(table.header.iter().map(|name| escaped(name)).collect()),
            line((0..table.header.len()).map(rule).collect()),
        ];
    head.into_iter()
        .chain(table.rows.iter().map(|row| line(row.iter().map(cell).collect())))
        .collect()
}

fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{letter}"),
        '\u{a0}' => " ".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    text.chars().map(letter).collect()
}
