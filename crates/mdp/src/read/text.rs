//! Text into cells, as pandas, `numpy.savetxt`, R and spreadsheets save it.

use super::sheet::{Row, Sheet};
use super::{Choices, Decimal, cause, list};
use crate::{Result, require};

/// What to tell someone whose one column of numbers may be two.
pub(super) const SPLIT: &str = "its commas may mark decimals or separate cells; say which, with \
    { file = \"…\", decimal = \",\" } for decimal commas, or decimal = \".\" for cells";

pub(super) fn sheet(text: &str, choices: &Choices) -> Result<Sheet> {
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r'])).filter(|(_, line)| !line.trim().is_empty());
    let (comments, lines): (Vec<(usize, &str)>, Vec<_>) =
        lines.filter(|at| !at.1.starts_with("sep=")).partition(|at| is_comment(at.1));
    let filled = lines.iter().map(|at| at.1.trim());
    let filled = Vec::from_iter(filled.filter(|line| line.contains(|c| !" \t,;".contains(c))));
    let delimiter = delimiter(&filled, choices.decimal);

    // Under a header of one cell, or among whole numbers, 0,5 is hardly two cells.
    let is_open = delimiter == b',' && choices.decimal.is_none() && choices.index.is_none();
    let top = filled.iter().take_while(|line| !is_digits(line) && !line.contains(',')).count();
    let may_be_split = is_open && filled[top..].iter().all(|line| is_digits(line));
    require!(!may_be_split || filled.iter().all(|line| line.contains(',')), "{SPLIT}");
    require!(
        !is_open || !outgrows_header(&filled),
        "its rows have more cells than its header, as if commas both separated cells and marked \
         decimals; save it with semicolons, or if they only separate, say {{ file = \"…\", decimal = \".\" }}"
    );

    let mut rows = split(&lines, delimiter)?;
    let above = comments.iter().rfind(|at| rows.first().is_some_and(|row| at.0 < row.line));
    let comment = above.map_or("", |at| at.1.trim_start().trim_start_matches('#'));
    let words =
        Vec::from_iter(comment.split([',', ';', '\t', ' ']).filter(|word| !word.is_empty()));
    if rows.first().is_some_and(|first| is_header(comment, &words, first, delimiter))
        && choices.header != Some(true)
    {
        let header = Row { line: 0, cells: words.into() };
        rows.insert(0, header);
        let choices = Choices { header: None, ..choices.clone() };
        return Sheet::new(rows, &choices, delimiter == b';');
    }
    let comment = words.into_iter().map(String::from).collect();
    Ok(Sheet { may_be_split, comment, ..Sheet::new(rows, choices, delimiter == b';')? })
}

/// Whether a line is a comment. A spreadsheet's errors, such as `#DIV/0!`, begin as one does.
fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    let rest = line.trim_start().strip_prefix('#');
    rest.is_some_and(|rest| !ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// Whether a line is a whole number, or two with a comma between them.
fn is_digits(line: &str) -> bool {
    let is_whole = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
    line.trim_start_matches(['-', '−']).trim_end_matches('%').splitn(2, ',').all(is_whole)
}

/// Whether rows with no point and no quotes have more commas than the header above them.
fn outgrows_header(lines: &[&str]) -> bool {
    let top = lines.iter().take_while(|line| !line.split(',').any(is_digits)).count();
    let commas = |line: &&str| line.trim_end_matches(',').matches(',').count();
    let header = lines[..top].iter().map(commas).max().unwrap_or(0);
    header > 0
        && lines[top..].iter().all(|line| !line.contains(['.', '"']))
        && lines[top..].iter().any(|line| commas(line) > header)
}

/// What separates the cells of the last line, unless the two before it show it to be a footnote.
fn delimiter(lines: &[&str], decimal: Option<Decimal>) -> u8 {
    let marks: &[u8] = if decimal == Some(Decimal::Comma) { b";\t" } else { b";\t," };
    let of = |line: &&str| {
        let unquoted: String = line.split('"').step_by(2).collect();
        // Beside quoted cells a comma separates, whatever it does within them.
        let marks = if line.contains('"') { b";\t," } else { marks };
        marks.iter().copied().find(|&mark| unquoted.contains(mark as char)).unwrap_or(b' ')
    };
    match Vec::from_iter(lines.iter().rev().take(3).map(of))[..] {
        [b' ', second, third] if second == third => second,
        [last, ..] => last,
        [] => b' ',
    }
}

fn split(lines: &[(usize, &str)], delimiter: u8) -> Result<Vec<Row>> {
    let body = Vec::from_iter(lines.iter().map(|at| at.1)).join("\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(body.as_bytes()).into_records() {
        let mut cells = record.map_err(cause)?;
        let line = lines[cells.position().map_or(0, |at| at.line() as usize - 1)].0;
        if delimiter == b' ' {
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        rows.push(Row { line, cells });
    }
    Ok(rows)
}

/// `numpy.savetxt` writes its header as a comment: a word for each number of the first row.
fn is_header(comment: &str, words: &[&str], first: &Row, delimiter: u8) -> bool {
    let is_parted = delimiter != b' ' && comment.split(delimiter as char).count() == words.len();
    words.len() == first.cells.len()
        && first.cells.iter().all(|cell| cell.parse::<f64>().is_ok())
        && words.iter().all(|word| word.starts_with(char::is_alphabetic))
        && (is_parted || list::is_header(words.iter().copied()))
}
