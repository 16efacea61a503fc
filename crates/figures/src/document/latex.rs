//! A document as LaTeX, with the rules of booktabs.

use super::{Cell, Sentence, Span, Table, Writer, unicode};
use crate::number::MISSING;

/// A float cannot break across pages, so a longer table is split.
const ROWS: usize = 32;
/// LaTeX holds only so many floats that it has not placed.
const FLOATS: usize = 16;
/// Sets a table as large as its column allows.
const FIT: &str = r"\sbox0{\footnotesize\gtdmctable}%
\ifdefined\resizebox
  \ifdim\wd0>\linewidth \resizebox{\linewidth}{!}{\footnotesize\gtdmctable}\else\usebox0\fi
\else
  \ifdim\wd0>\linewidth \sbox0{\scriptsize\gtdmctable}\fi
  \ifdim\wd0>\linewidth \sbox0{\tiny\gtdmctable}\fi
  \usebox0
\fi";

pub(super) struct Latex {
    /// Each table has the label `tab:name`, and from the second on its number after that.
    name: String,
    /// The floats so far.
    floats: usize,
}

impl Latex {
    pub fn new(name: &str) -> Self {
        Self { name: name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"), floats: 0 }
    }
}

impl Writer for Latex {
    fn heading(&mut self, text: &str) -> String {
        format!("\\paragraph{{{}}}\n", escaped(text))
    }

    fn paragraphs(&mut self, sentences: &[Sentence]) -> String {
        Vec::from_iter(sentences.iter().map(|sentence| spans(sentence) + "\n")).join("\n")
    }

    fn table(&mut self, table: &Table) -> String {
        let floats = table.rows.chunks(ROWS).enumerate().map(|(part, rows)| {
            let is_full = self.floats > 0 && self.floats.is_multiple_of(FLOATS);
            self.floats += 1;
            let number = if self.floats > 1 { format!("-{}", self.floats) } else { String::new() };
            let float = float(table, part, rows, &(self.name.clone() + &number));
            if is_full { format!("\\clearpage\n\n{float}") } else { float }
        });
        Vec::from_iter(floats).join("\n")
    }

    fn listing(&mut self, text: &str) -> String {
        text.lines().map(|line| format!("\\noindent\\texttt{{{}}}\\par\n", escaped(line))).collect()
    }

    fn whole(&mut self, _title: &str, body: String) -> String {
        format!(
            "% These tables need \\usepackage{{booktabs}}. One that is too wide for its column takes smaller type,\n\
             % or with \\usepackage{{graphicx}} is scaled to fit.\n\n{body}"
        )
    }
}

fn spans(sentence: &Sentence) -> String {
    sentence.written(|span| match span {
        Span::Words(words) => escaped(words),
        Span::Code(code) => format!(r"\texttt{{{}}}", escaped(code)),
        Span::Formula { latex, .. } => format!("${latex}$"),
    })
}

/// Some rows of a table, which are its first part or a later one.
fn float(table: &Table, part: usize, rows: &[Vec<Cell>], label: &str) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let cell = |cell: &Cell| match cell {
        Cell::Text(text) | Cell::Alarm(text) => match text.strip_prefix("predicted_to_") {
            Some(rest) => format!(r"\shortstack[l]{{predicted\\to {}}}", escaped(rest)),
            None => escaped(text),
        },
        Cell::Number(word) if word == "mean" => word.clone(),
        Cell::Number(number) => format!("${}$", mathematics(number)),
        Cell::Interval([lower, upper]) => {
            format!("$[{{}}^{{{}}}_{{{}}}]$", mathematics(upper), mathematics(lower))
        }
    };
    // A head of several words takes two lines, so that it widens no column.
    let head = |name: &String| match name.rsplit_once(' ') {
        Some((first, last)) => format!(r"\shortstack{{{}\\{}}}", escaped(first), escaped(last)),
        None => escaped(name),
    };
    let align = |column| if table.is_numeric(column) { 'r' } else { 'l' };
    format!(
        r"\begin{{table}}[htbp]
\centering
\caption{{{}{}}}
\label{{tab:{label}}}
\def\gtdmctable{{\setlength{{\tabcolsep}}{{0.4em}}\renewcommand{{\arraystretch}}{{1.25}}%
\begin{{tabular}}{{@{{}}{}@{{}}}}
\toprule
{}\midrule
{}\bottomrule
\end{{tabular}}}}
{FIT}
\end{{table}}
",
        Vec::from_iter(table.caption.iter().map(spans)).join(" "),
        if part > 0 { " (Continued.)" } else { "" },
        String::from_iter((0..table.header.len()).map(align)),
        line(table.header.iter().map(head).collect()),
        String::from_iter(rows.iter().map(|row| line(row.iter().map(cell).collect()))),
    )
}

/// One of our numbers, or two with a sign between them.
fn mathematics(numbers: &str) -> String {
    let piece = |number: &str| match number.split_once('e') {
        Some(("1", exponent)) => format!("10^{{{exponent}}}"),
        Some((lead, exponent)) => format!("{lead}{{\\times}}10^{{{exponent}}}"),
        None if number == MISSING => r"\mbox{--}".into(),
        None => number.replace(',', "{,}").replace('±', r"\pm").replace('∞', r"\infty"),
    };
    Vec::from_iter(numbers.split(' ').map(piece)).join(" ")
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
        '\u{a0}' => "~".into(),
        _ if letter.is_control() => " ".into(),
        _ if letter.is_ascii() => letter.to_string(),
        _ => unicode::command(letter),
    };
    text.chars().map(letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_typeset() {
        assert_eq!(mathematics("1.20e-7"), r"1.20{\times}10^{-7}");
        assert_eq!(mathematics("-"), r"\mbox{--}");
        assert_eq!(mathematics("0.5 ± 1e-4"), r"0.5 \pm 10^{-4}");
        assert_eq!(mathematics("100,000"), "100{,}000");
    }
}
