//! The readers on seeded random files. `FUZZ_ROUNDS` makes them run longer.

use std::fs;
use std::path::Path;

use ::formats::{Choices, Contents};
use mdp::{Model, Result, Tables};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde_json::json;
use tempfile::TempDir;

fn rounds(usual: usize) -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// The model of some files, each under its key.
fn model(folder: &Path, files: &[(&str, &str, &str)], normalize: bool) -> Result<Model> {
    let mut tables = Tables::default();
    for &(key, extension, text) in files {
        let path = folder.join(key).with_extension(extension);
        // Writing over a file makes some file systems flush it.
        fs::remove_file(&path).ok();
        fs::write(&path, text).unwrap();
        let choices = Choices::default();
        if key != "file" {
            tables.set(key, ::formats::table(&path, &choices)?.into())?;
            continue;
        }
        tables = match ::formats::contents(&path, &choices)? {
            Contents::Table(table) => Tables::of_transitions(table.into()),
            Contents::KeyedRows(rows) => Tables::of_gymnasium(rows),
            Contents::Members(mut members) => {
                Tables::of_members(&members.names(), false, |name| members.table(name, &choices))
            }
        }?;
    }
    tables.set("gamma", ::formats::inline(&json!(0.5))?.into())?;
    if !tables.has("rewards") {
        tables.set("rewards", ::formats::inline(&json!(0))?.into())?;
    }
    tables.normalize = normalize;
    Model::new(&tables, &mut Vec::new())
}

/// A table as some spreadsheet might save it.
fn saved(rng: &mut Rng, mut rows: Vec<Vec<String>>) -> String {
    let delimiter = *[",", ";", "\t"].choose(rng).unwrap();
    let width = rows[0].len();
    let has_commas = rng.random();
    for cell in
        rows[1..].iter_mut().flatten().filter(|cell| has_commas && cell.parse::<f64>().is_ok())
    {
        *cell = cell.replace('.', ",");
    }
    let padded = |first: &str, rest: &str| {
        Vec::from_iter((0..width).map(|j| if j == 0 { first } else { rest }.to_owned()))
    };
    let places =
        [(1, "", "(units)"), (rng.random_range(1..rows.len()), "", ""), (0, "A title", "")];
    for (at, first, rest) in places.into_iter().filter(|_| rng.random()).collect::<Vec<_>>() {
        rows.insert(at, padded(first, rest));
    }
    if rng.random() {
        rows.push(padded("Source: a guess", ""));
    }
    let margin = delimiter.repeat(rng.random_range(0..2));
    let is_quoted = rng.random();
    let line = |row: &Vec<String>| {
        let cell = |cell: &String| match is_quoted || cell.contains(delimiter) {
            true => format!("\"{cell}\""),
            false => cell.clone(),
        };
        format!("{margin}{}{margin}", Vec::from_iter(row.iter().map(cell)).join(delimiter))
    };
    Vec::from_iter(rows.iter().map(line)).join(["\n", "\r\n", "\r"].choose(rng).unwrap())
}

/// The reference is the same numbers as nested lists, which have no labels to get wrong.
#[test]
fn a_table_is_the_same_in_any_order_and_dress() {
    const NAMES: [[&str; 4]; 5] = [
        ["wet", "dry", "icy", "très froid"],
        ["0", "1", "2", "3"],
        ["1", "2", "3", "4"],
        ["Current", "30 days", "60 days", "90+"],
        ["A+", "A", "A-", "a"],
    ];
    let folder = TempDir::new().unwrap();
    let rng = &mut Rng::seed_from_u64(1);
    for _ in 0..rounds(1000) {
        let names = NAMES.choose(rng).unwrap();
        let n = rng.random_range(2..=4);
        let mut draw = |width: usize| -> Vec<Vec<f64>> {
            let mut entry = || f64::from(2 * rng.random_range(0..5000) + 1) / 4.0;
            (0..n).map(|_| (0..width).map(|_| entry()).collect()).collect()
        };
        let counts = draw(n);
        let rewards = draw(1);
        let features = draw(2);
        let plain = json!({ "transitions": counts, "rewards": rewards, "features": features });
        let wanted = model(folder.path(), &[("file", "json", &plain.to_string())], true).unwrap();

        let mut order = Vec::from_iter(0..n);
        let row = |label: &str, cells: Vec<String>| [vec![label.to_owned()], cells].concat();
        order.shuffle(rng);
        let mut transitions = Vec::new();
        if rng.random() {
            transitions.push(row("from", order.iter().map(|&j| names[j].into()).collect()));
            let cells = |s: usize| order.iter().map(|&j| counts[s][j].to_string()).collect();
            transitions.extend((0..n).map(|s| row(names[s], cells(s))));
        } else {
            transitions.push(row("From", vec!["To".into(), "Count".into()]));
            for (s, &j) in (0..n).flat_map(|s| order.iter().map(move |j| (s, j))) {
                transitions.push(row(names[s], vec![names[j].into(), counts[s][j].to_string()]));
            }
        }
        let mut by_state = |table: &[Vec<f64>]| {
            order.shuffle(rng);
            let corner = ["", "state"].choose(rng).unwrap();
            let header = row(
                corner,
                ["size", "age"][..table[0].len()].iter().map(|&name| name.into()).collect(),
            );
            let rows =
                order.iter().map(|&s| row(names[s], table[s].iter().map(f64::to_string).collect()));
            saved(rng, [header].into_iter().chain(rows).collect())
        };
        let rewards = by_state(&rewards);
        let features = by_state(&features);
        let transitions = saved(rng, transitions);
        let files = [
            ("file", "csv", &*transitions),
            ("rewards", "csv", &rewards),
            ("features", "csv", &features),
        ];
        let found = model(folder.path(), &files, true).map(|model| model.sha256());
        assert_eq!(found, Ok(wanted.sha256()), "{files:#?}");
    }
}

#[test]
fn a_damaged_file_is_read_or_refused_but_never_a_panic() {
    const LIST: &str = "s,a,sp,p,r\nup,go,down,1,2\nup,stay,up,1,0\ndown,go,up,1,1\n";
    const SEEDS: [(&str, &str, &str); 16] = [
        ("file", "csv", LIST),
        ("file", "csv", "Title\n,a,b,Total\na,1,3,4\nb,2,2,4\nTotal,3,5,8\n"),
        ("file", "csv", "0;1\n0,5;0,5\n25%;75%\n"),
        ("file", "txt", "# a b\n\"1\" \"2\"\n\"1\" 0.5 0.5\n\"2\" 1 0\n"),
        ("transition_list", "csv", "0,1,2,3\n1,1,2,1\n2,1,1,1\n"),
        ("file", "json", r#"{"a":{"a":0.5,"b":1},"b":{"a":0.5}}"#),
        ("file", "json", r#"{"columns":["a","b"],"index":["a","b"],"data":[[0,1],[1,0]]}"#),
        ("file", "json", r#"[{"from":1,"to":2,"p":1},{"from":2,"to":1,"p":1}]"#),
        ("file", "json", r#"{"Q":[[[1,0],[0,1]],[[1,0],[0,1]]],"R":[[1,"-inf"],[0,1]],"start":0}"#),
        ("rewards", "csv", "state,go,stay\ndown,1,\nup,\"1,200.5\",3\n"),
        ("rewards", "json", r#"{"up":1,"down":2}"#),
        ("features", "csv", ",id,x\n0,1,5\n1,0,25\n"),
        ("behavior", "csv", "state,action\nup,stay\ndown,go\n"),
        ("target", "csv", "0,1\n1,0\n1,0\n"),
        ("start", "csv", "up,down\n1,0\n"),
        ("terminal", "csv", "state\ndown\n"),
    ];
    const PIECES: [&str; 30] = [
        ",", ";", "\t", " ", "\n", "\n,\n", "\"", "#", "%", ".", "-", "0", "1", "2", "1e99", "NA",
        "é", "up", "go", "state", "total", "[", "]", "{", "}", ":", "null", "[]", "{}", "\"data\"",
    ];
    let folder = TempDir::new().unwrap();
    let rng = &mut Rng::seed_from_u64(2);
    let rounds = rounds(10_000);
    let mut read = 0;
    for _ in 0..rounds {
        let &(key, extension, seed) = SEEDS.choose(rng).unwrap();
        let mut pieces = Vec::from_iter(seed.split_inclusive(|_| true));
        for _ in 0..rng.random_range(1..5) {
            let at = rng.random_range(0..=pieces.len());
            let end = pieces.len().min(at + [0, 1, 1, 4, 12].choose(rng).unwrap());
            pieces.splice(at..end, PIECES.choose(rng).copied().filter(|_| rng.random()));
        }
        let text = pieces.concat();
        let normalize = rng.random();
        let files = [("file", "csv", LIST), (key, extension, &text)];
        let outcome = std::panic::catch_unwind(|| model(folder.path(), &files, normalize).is_ok());
        read += usize::from(outcome.unwrap_or_else(|_| panic!("{key}: {text:?}")));
    }
    assert!(read > rounds / 50 && read < rounds / 2, "{read} of {rounds} were read");
}
