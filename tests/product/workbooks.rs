//! Workbooks, with what only they have: sheets, merged cells, dates and formulas.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::labels::{folder, report};

fn data(rows: &str) -> String {
    format!("<sheetData>{rows}</sheetData>")
}

/// The XML of some rows. A cell is a number, a word, nothing, or XML of its own.
fn rows(rows: &[&[&str]]) -> String {
    let cell = |cell: &&str| match cell.parse::<f64>() {
        Ok(number) => format!("<c><v>{number}</v></c>"),
        _ if cell.starts_with('<') => cell.to_string(),
        _ => format!(r#"<c t="str"><v>{cell}</v></c>"#),
    };
    let row = |row: &&[&str]| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)));
    data(&String::from_iter(rows.iter().map(row)))
}

/// The least that the format asks for. Each sheet is its name and its XML.
fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const KIND: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{KIND}/{kind}" Target="{to}"/>"#)
    };
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let names = || sheets.iter().map(|sheet| sheet.0);
    let list =
        String::from_iter(names().map(|name| format!(r#"<sheet name="{name}" r:id="{name}"/>"#)));
    let parts = [
        ("_rels/.rels".into(), links(link("w", "officeDocument", "xl/workbook.xml"))),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{KIND}"><sheets>{list}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            links(
                names()
                    .map(|name| link(name, "worksheet", &format!("worksheets/{name}.xml")))
                    .collect(),
            ),
        ),
    ];
    let sheets = sheets.iter().map(|(name, xml)| {
        (format!("xl/worksheets/{name}.xml"), format!("<worksheet>{xml}</worksheet>"))
    });
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts.into_iter().chain(sheets) {
        zip.start_file::<String, ()>(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_workbooks_far_corner_takes_no_room_and_its_sheet_is_never_guessed() {
    let cell = |at: &str, value: f64| format!(r#"<row><c r="{at}"><v>{value}</v></c></row>"#);
    let cells = [("A1", 0.25), ("XFD1", 0.75), ("A1048576", 1.0), ("XFD1048576", 0.0)];
    let far = String::from_iter(cells.map(|(at, value)| cell(at, value)));
    let folder = folder("file = 'm.xlsx'\nrewards = [1, 2]", "");
    folder.write("m.xlsx", workbook(&[("far", data(&far)), ("near", data(&cell("A1", 1.0)))]));
    folder.refuses("run e.toml", &["far, near", "sheet = "]);
    folder.refuses("run e.toml --set model.sheet=fra", &["unknown sheet `fra`"]);
    let wanted = report("transitions = [[0.25, 0.75], [1, 0]]\nrewards = [1, 2]", "");
    assert_eq!(folder.json("run e.toml -o - --set model.sheet=far")["cases"], wanted["cases"]);
    let row = format!("<row>{}</row>", "<c><v>1</v></c>".repeat(3000));
    folder.write(
        "m.xlsx",
        workbook(&[("wide", data(&(row + &"<row><c><v>1</v></c></row>".repeat(3000))))]),
    );
    folder.refuses("run e.toml", &["m.xlsx", "limit"]);
}

#[test]
fn merged_cells_are_filled_but_a_merged_title_is_not() {
    let list = rows(&[
        &["Weather", "", ""],
        &["from", "to", "p"],
        &["a", "a", "0.5"],
        &["", "b", ""],
        &["b", "a", "1"],
    ]);
    let merged = ["A1:C1", "A3:A4", "C3:C4"].map(|range| format!(r#"<mergeCell ref="{range}"/>"#));
    let folder = folder("file = 'm.xlsx'\nrewards = [1, 2]", "");
    folder.write(
        "m.xlsx",
        workbook(&[("s", format!("{list}<mergeCells>{}</mergeCells>", merged.concat()))]),
    );
    let wanted = report("transitions = [[0.5, 0.5], [1, 0]]\nrewards = [1, 2]", "");
    let found = folder.json("run e.toml -o -");
    assert_eq!(found["cases"][0]["model_sha256"], wanted["cases"][0]["model_sha256"]);
}

#[test]
fn dates_are_no_labels_and_formulas_need_their_values() {
    let folder = folder("file = 'm.xlsx'\nnormalize = true", "");
    let write = |label: &str, count: &str| {
        let matrix = rows(&[&["from", label, "b"], &[label, "1", count], &["b", "1", "0"]]);
        folder.write("m.xlsx", workbook(&[("s", matrix)]));
    };
    write(r#"<c t="d"><v>2026-01-02</v></c>"#, "3");
    folder.refuses("run e.toml", &["m.xlsx", "2026-01-02 is a date"]);
    for unsaved in ["<c><f>1+2</f><v/></c>", "<c><f>1+2</f></c>", "<c><f>1+2</f><v>0</v></c>"] {
        write("a", unsaved);
        folder.refuses("run e.toml", &["m.xlsx", "line 2, column 3", "formula"]);
    }
    write("a", "<c><f>1+2</f><v>3</v></c>");
    let wanted = report("transitions = [[0.25, 0.75], [1, 0]]", "");
    let found = folder.json("run e.toml -o -");
    assert_eq!(found["cases"][0]["model_sha256"], wanted["cases"][0]["model_sha256"]);
}
