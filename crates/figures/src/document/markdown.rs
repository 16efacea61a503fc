//! A document as GitHub's Markdown.

use super::{Cell, Sentence, Span, Table, Writer};

pub(super) struct Markdown;

impl Writer for Markdown {
    fn heading(&mut self, text: &str) -> String {
        format!("## {}\n", escaped(text))
    }

    fn paragraphs(&mut self, sentences: &[Sentence]) -> String {
        let span = |span: &Span| match span {
            Span::Words(text) | Span::Code(text) | Span::Formula { plain: text, .. } => {
                escaped(text)
            }
        };
        Vec::from_iter(sentences.iter().map(|sentence| sentence.written(span) + "\n")).join("\n")
    }

    fn table(&mut self, table: &Table) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = |column| if table.is_numeric(column) { "--:" } else { ":--" }.into();
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) | Cell::Alarm(text) => escaped(text),
            numbers => numbers.plain(),
        };
        let mut text = self.paragraphs(&table.caption) + "\n";
        text += &line(table.header.iter().map(|name| escaped(name)).collect());
        text += &line((0..table.header.len()).map(rule).collect());
        text.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
        text
    }

    fn listing(&mut self, text: &str) -> String {
        textwrap::indent(text, "    ")
    }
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
