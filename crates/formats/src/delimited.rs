//! Text into cells, as pandas, `numpy.savetxt`, R and spreadsheets save it.

use csv::StringRecord;
use table::{Cell, Hints, Result, Row, Sheet, require};

use crate::number::{CellReader, is_error};
use crate::{Choices, Decimal, cause};

/// A line of the file, after its number.
type Line<'a> = (usize, &'a str);

/// The cells of a text, whose extension says whether it `has_spaces` between them.
pub fn sheet(text: &str, has_spaces: bool, choices: &Choices) -> Result<Sheet> {
    let text = text.replace("\r\n", "\n");
    let is_kept = |(_, line): &Line<'_>| !line.trim().is_empty() && !line.starts_with("sep=");
    let mut lines = Vec::from_iter((1..).zip(text.split(['\n', '\r'])).filter(is_kept));
    let has_cells = |line: &&str| line.contains(|c| !" \t,;".contains(c)) && !is_comment(line);
    let filled = Vec::from_iter(lines.iter().map(|(_, line)| line.trim()).filter(has_cells));
    let all = Vec::from_iter(lines.iter().map(|(_, line)| line.trim()));
    let delimiter = match delimiter(if filled.is_empty() { &all } else { &filled }, choices.decimal)
    {
        // A column of names has spaces within its cells, and no tab to part them.
        b' ' if !has_spaces && !all.iter().any(|line| ends_as_a_row(line)) => b'\t',
        delimiter => delimiter,
    };
    let are_commas_open = delimiter == b',' && choices.decimal.is_none();
    let may_be_split = are_commas_open && check_commas(&filled, choices.hints.index.is_some())?;

    // A label may begin with # too, so a comment that has the shape of a row stays for now.
    let comment = lines.iter().take_while(|(_, line)| is_comment(line)).last().copied();
    let width = |line: &str| split(&[(0, line)], delimiter).map_or(0, |rows| rows[0].1.len());
    let usual = filled.last().or(all.last()).map_or(0, |line| width(line));
    let may_be_row = |line: &str| !line.trim_start().starts_with("# ") && width(line) >= usual;
    lines.retain(|(_, line)| !is_comment(line) || may_be_row(line));

    let records = split(&lines, delimiter)?;
    let is_marked = |record: &StringRecord| record.get(0).is_some_and(is_comment);
    let texts = records.iter().flat_map(|(line, record)| record.iter().map(|text| (*line, text)));
    let mut reader = CellReader::new(texts, choices.decimal, delimiter == b';')?;
    let is_quoted = |line: usize| {
        let at = lines.partition_point(|(number, _)| *number < line);
        !is_comment(lines[at].1)
    };
    let mut rows = Vec::from_iter(records.into_iter().map(|(line, record)| Row {
        line,
        cells: record.iter().map(|text| reader.cell(text)).collect(),
        may_be_comment: is_marked(&record) && !is_quoted(line),
    }));

    // `numpy.savetxt` writes its header as a comment: a word for each number of the first row.
    let (line, comment) = comment.unwrap_or_default();
    let comment = comment.trim_start().trim_start_matches('#');
    let words = comment.split([',', ';', '\t', ' ']).filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.map(|word| reader.cell(word)));
    let first = rows.iter().find(|row| row.line > line).map_or(&[][..], |row| &row.cells);
    let is_header = first.len() == words.len()
        && first.iter().all(Cell::is_number)
        && words.iter().all(Cell::is_word)
        && choices.hints.header != Some(true);
    // Between spaces, the words may as well be a sentence.
    if is_header && delimiter != b' ' && comment.split(char::from(delimiter)).count() == words.len()
    {
        rows.retain(|row| row.line > line);
        rows.insert(0, Row::new(line, words));
        return Sheet::new(rows, Hints { header: None, ..choices.hints.clone() });
    }
    let comment = if is_header { words } else { Vec::new() };
    Ok(Sheet { may_be_split, comment, ..Sheet::new(rows, choices.hints.clone())? })
}

/// Whether a line begins as a comment does. A heading `#` is none, nor is a spreadsheet's error.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') && !line[1..].starts_with([',', ';']) && !is_error(line)
}

/// Whether a line ends in a number or a quoted cell.
fn ends_as_a_row(line: &str) -> bool {
    line.ends_with(|c: char| c.is_ascii_digit() || "%\".".contains(c))
}

/// Refuses commas that cannot all separate cells, and says whether every one may mark decimals.
fn check_commas(lines: &[&str], has_index: bool) -> Result<bool> {
    let is_whole = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
    let is_number = |line: &str| {
        line.trim_start_matches(['-', '−']).trim_end_matches('%').splitn(2, ',').all(is_whole)
    };
    let top = lines.iter().take_while(|line| !line.split(',').any(is_number)).count();
    let (above, rows) = lines.split_at(top);
    let commas = |line: &&str| line.trim_end_matches(',').matches(',').count();
    let in_header = above.iter().map(|line| line.matches(',').count()).max().unwrap_or(0);
    require!(
        in_header == 0
            || rows.iter().any(|line| line.contains(['.', '"']))
            || rows.iter().all(|line| commas(line) <= in_header),
        "its rows have more cells than its header, as if commas both separated cells and marked \
         decimals; save it with semicolons, or if they only separate, say {{ file = \"…\", decimal = \".\" }}"
    );
    // Under a header of one cell, or among whole numbers, 0,5 is hardly two cells.
    let may_be_split = in_header == 0 && !has_index && rows.iter().all(|line| is_number(line));
    require!(!may_be_split || lines.iter().all(|line| line.contains(',')), "{}", Sheet::SPLIT);
    Ok(may_be_split)
}

/// What separates the cells of the last line, unless the two before it show it to be a footnote.
fn delimiter(lines: &[&str], decimal: Option<Decimal>) -> u8 {
    let marks: &[u8] = if decimal == Some(Decimal::Comma) { b";\t" } else { b";\t," };
    let of = |line: &&str| {
        let unquoted: String = line.split('"').step_by(2).collect();
        // Beside quoted cells a comma separates, whatever it does within them.
        let marks = if line.contains('"') { b";\t," } else { marks };
        marks.iter().copied().find(|&mark| unquoted.contains(char::from(mark))).unwrap_or(b' ')
    };
    match Vec::from_iter(lines.iter().rev().take(3).map(of))[..] {
        [b' ', second, third] if second == third => second,
        [last, ..] => last,
        [] => b' ',
    }
}

/// Each record, after the number of the line on which it begins.
fn split(lines: &[Line<'_>], delimiter: u8) -> Result<Vec<(usize, StringRecord)>> {
    let body = Vec::from_iter(lines.iter().map(|(_, line)| *line)).join("\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut records = Vec::new();
    for record in reader.from_reader(body.as_bytes()).into_records() {
        let mut record = record.map_err(cause)?;
        let (line, _) = lines[record.position().map_or(0, |at| at.line() as usize - 1)];
        if delimiter == b' ' {
            record = record.iter().filter(|text| !text.is_empty()).collect();
        }
        records.push((line, record));
    }
    Ok(records)
}
