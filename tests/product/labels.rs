//! Tables are joined by their labels, and what could be misread is refused or warned of.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::*;

const RUN: &str = "run = { trajectories = 20, horizons = [2], deltas = [0.5] }";
const CHAIN: &str = "transitions = [[0.5, 0.25, 0.25], [0, 0.125, 0.875], [1, 0, 0]]";
const NAMED: &str = ",sun,fog,ice\nsun,0.5,0.25,0.25\nfog,0,0.125,0.875\nice,1,0,0";
const REPAIR: &str = "state,action,next_state,probability\nok,run,ok,0.75\nok,run,worn,0.25\n\
    worn,run,worn,1\nworn,mend,ok,1";

/// A folder whose experiment has these keys, with `text` in `t.csv` and `t.json`.
fn folder(keys: &str, text: &str) -> Folder {
    let folder = Folder::with(&format!("{RUN}\n[model]\ngamma = 0.5\n{keys}"));
    let files = [("t.csv", text), ("t.json", text), ("named.csv", NAMED), ("repair.csv", REPAIR)];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[track_caller]
fn report(keys: &str, text: &str) -> Value {
    folder(keys, text).json("run e.toml -o -")
}

/// Checks that each text gives the model that `plain` does.
#[track_caller]
fn same(plain: &str, keys: &str, texts: &[&str]) {
    let hash = |keys, text| report(keys, text)["cases"][0]["model_sha256"].take();
    let wanted = hash(plain, "");
    texts.iter().for_each(|text| assert_eq!(hash(keys, text), wanted, "{text}"));
}

#[track_caller]
fn refuses(keys: &str, text: &str, words: &[&str]) {
    folder(keys, text).refuses("run e.toml", words);
}

#[test]
fn a_matrix_is_the_same_however_it_is_labelled() {
    let texts = [
        ",ice,sun,fog\nsun,0.25,0.5,0.25\nfog,0.875,0,0.125\nice,0,1,0",
        ",To_b,To_a,To_c\nFrom_a,0.25,0.5,0.25\nFrom_b,0.125,0,0.875\nFrom_c,0,1,0",
        ",New,X30.days,X60.days\nNew,50%,25%,25%\n30 days,0%,12.5%,87.5%\n60 days,100%,0%,0%",
        ",2,0,1\n1,0.875,0,0.125\n2,0,1,0\n0,0.25,0.5,0.25",
        ",1,2,3\n0,0.5,0.25,0.25\n1,0,0.125,0.875\n2,1,0,0",
        "source,middle,target\n0.5,0.25,0.25\n0,0.125,0.875\n1,0,0",
        "Weather,,,\nYear,1999,,\n,a,b,c\n,%,%,%\na,0.5,0.25,0.25\nb,0,0.125,0.875\nc,1,0,0\nBy: me,,,",
        ",P(c),P(a),P(b)\na,0.25,0.5,0.25\nb,0.875,0,0.125\nc,0,1,0",
        ",To_age_3,To_age_1,To_age_2\nage_1,0.25,0.5,0.25\nage_2,0.875,0,0.125\nage_3,0,1,0",
        ",c.x,a.x,b.y\na-x,0.25,0.5,0.25\nb-y,0.875,0,0.125\nc-x,0,1,0",
        ",c,a,b\nstate,%,%,%\na,25%,50%,25%\nb,87.5%,0,12.5%\nc,0,100%,0",
        "to,c,a,b\nfrom,,,\na,0.25,0.5,0.25\nb,0.875,0,0.125\nc,0,1,0",
        ",to do,to fix,to see\nto do,0.5,0.25,0.25\nto fix,0,0.125,0.875\nto see,1,0,0",
        ",c (t+1),a (t+1),b (t+1)\na (t),0.25,0.5,0.25\nb (t),0.875,0,0.125\nc (t),0,1,0",
        ",ToIce,ToSun,ToFog\nSun,0.25,0.5,0.25\nFog,0.875,0,0.125\nIce,0,1,0",
        "10 20 30\n10 0.5 0.25 0.25\n20 0 0.125 0.875\n30 1 0 0",
        "From,To,Prob\nb,b,0.5\nb,c,0.25\nb,a,0.25\nc,a,0.875\nc,c,0.125\na,b,1\na,a,-1e-17",
    ];
    same(CHAIN, "file = 't.csv'", &texts);
    let texts = [
        "[[0.5, 0.25, 0.25], [0, 0.125, 0.875], [1, 0, 0]]",
        r#"{"a": {"a": 0.5, "b": 0.25, "c": 0.25}, "b": {"b": 0.125, "c": 0.875}, "c": {"a": 1}}"#,
        r#"{"a": {"a": 0.5, "b": 0, "c": 1}, "b": {"a": 0.25, "b": 0.125}, "c": {"a": 0.25, "b": 0.875}}"#,
    ];
    same(CHAIN, "file = 't.json'", &texts);
}

#[test]
fn two_rows_on_two_states_are_data_though_the_first_counts_upwards() {
    let chain = "transitions = [[0.5, 0.5], [0.25, 0.75]]";
    let plain = format!("{chain}\nfeatures = [[0, 1], [1, 1]]");
    same(&plain, &format!("{chain}\nfeatures = 't.csv'"), &["0,1\n1,1"]);
}

#[test]
fn counts_and_logs_need_normalize() {
    let texts = [
        ",a,b,c,All\na,2,1,1,4\nb,0,1,7,8\nc,3,0,0,3\nAll,5,2,8,15",
        ",Total:,a,b,c\nTotal:,15,5,2,8\na,4,2,1,1\nb,8,0,1,7\nc,3,3,0,0",
        ",a,b,c,総計\na,2,1,1,4\nb,0,1,7,8\nc,3,0,0,3\n総計,5,2,8,15",
        "s,s',count\n5,5,2\n5,6,1\n5,9,1\n6,6,1\n6,9,3\n9,5,1\n6,9,4",
    ];
    same(CHAIN, "file = 't.csv'\nnormalize = true", &texts);
    texts.iter().for_each(|text| refuses("file = 't.csv'", text, &["normalize = true"]));
    let pivot = "Row Labels,a,b,c,Grand Total\na,2,1,1,4\nb,,1,7,8\nc,3,,,3\nGrand Total,5,2,8,15";
    same(CHAIN, "file = 't.csv'\nnormalize = true", &[pivot]);
    let log = "episode,s,a,r,s'\n1,2,1,5,1\n1,1,1,1,1\n1,1,1,1,1\n2,1,1,3,2\n2,1,1,2,1";
    let list = "[[0, 0, 0, 0.5, 1], [0, 0, 0, 0.25, 2], [0, 0, 1, 0.25, 3], [1, 0, 0, 1, 5]]";
    same(&format!("transition_list = {list}"), "file = 't.csv'\nnormalize = true", &[log]);
    let turned = report("transitions = [[0.5, 1], [0.5, 0]]\nnormalize = true", "");
    assert_says(&turned["warnings"], &["transposed"]);
}

#[test]
fn labels_that_cast_doubt_on_a_matrix_are_heeded() {
    let keys = "file = 't.csv'\nnormalize = true";
    refuses(keys, ",from_a,from_b\nto_a,9,2\nto_b,1,8", &["transposed"]);
    refuses(keys, ",a,b\n1,2,8\n0,9,1", &["out of order"]);
    refuses(keys, "n,s,sp\n0,a,a\n1,a,b\n2,b,a\n0,b,b", &["`step` or `count`"]);
    for (text, words) in [
        ("to\\from,a,b\na,9,2\nb,1,8", "its corner says"),
        (",wet,dry\nsec,9,1\nmouille,2,8", "share no label"),
    ] {
        assert_says(&report(keys, text)["warnings"], &[words]);
    }
}

#[test]
fn rewards_by_next_state_or_action_may_be_wide_or_long() {
    let texts = [
        "ice,sun,fog\n9,7,8\n3,1,2\n6,4,5",
        ",to_ice,to_sun,to_fog\n1,9,7,8\n2,3,1,2\n3,6,4,5",
        "state,to_ice,to_sun,to_fog\nsun,3,1,2\nfog,6,4,5\nice,9,7,8",
        "from,to,r\nice,sun,7\nsun,sun,1\nsun,fog,2\nsun,ice,3\nfog,fog,5\nfog,ice,6",
    ];
    let plain = format!("{CHAIN}\nrewards = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]");
    same(&plain, "file = 'named.csv'\nrewards = 't.csv'", &texts);
    let keys = "file = 'repair.csv'\nrewards = 't.csv'";
    let long = "state,action,reward\nworn,mend,-3\nok,run,2";
    same(
        "file = 'repair.csv'\nrewards = [[2, 0], [1, -3]]",
        keys,
        &[&format!("{long}\nworn,run,1")],
    );
    refuses(keys, long, &["state `worn`, action `run`", "missing"]);
    refuses(keys, &format!("{long}\nok,run,1"), &["twice"]);
    refuses(
        keys,
        "state,action,next_state,reward\nok,run,worn,1\nworn,run,worn,1\nworn,mend,ok,1",
        &["list of transitions"],
    );
    refuses(keys, "state,action,p\nok,run,1\nworn,run,1\nworn,mend,1", &["must have", "`reward`"]);
    assert_says(&report(keys, "1,50\n1,25")["warnings"], &["commas may mark decimals"]);
    refuses(keys, "1,05\n1,25", &["decimal = "]);
}

#[test]
fn other_tables_go_by_name() {
    let texts = [
        "state,reward\nice,3\nsun,1\nfog,2",
        "ICE,Sun,fog\n3,1,2",
        ",reward,weather\n0,3,ice\n1,1,sun\n2,2,fog",
        ",0\n0,1\n1,2\n2,3",
    ];
    same(&format!("{CHAIN}\nrewards = [1, 2, 3]"), "file = 'named.csv'\nrewards = 't.csv'", &texts);
    same(
        &format!("{CHAIN}\nstart = 2"),
        "file = 'named.csv'\nstart = 't.csv'",
        &["state,p\nice,1"],
    );
    let keys = "file = 'named.csv'\nrewards = 't.csv'";
    refuses(keys, "state,r\nice,3\nsunn,1\nfog,2", &["t.csv", "`sunn`", "did you mean `sun`"]);
    refuses(keys, "state,r\nice,3\nice,1\nfog,2", &["state `ice` twice"]);
    refuses(keys, "state,r\nice,3\nsun,1", &["state `fog`", "missing"]);
    refuses(keys, "state,r\nice,3,5\nsun,1,5\nfog,2,5", &["commas", "semicolons"]);
    let unnamed = report(&format!("{CHAIN}\nrewards = 't.csv'"), texts[0]);
    assert_says(&unnamed["warnings"], &["`ice`", "in their order"]);
}

#[test]
fn a_column_of_ids_is_no_feature() {
    let texts = [
        "x,id,y\n3,2,0.5\n1.5,0,1200\n-2,1,4",
        ",Unnamed: 0,x,y\n0,0,1.5,1200\n1,1,-2,4\n2,2,3,0.5",
        "state;x;y\n;m;kg\n1;1,5;1.200\n2;-2;4\n3;3;0,5\nTotal;2,5;1 204,5",
        "Sizes\n\nx,y\n1.5,\"1,200\"\n-2,4\n3,0.5",
    ];
    let plain = "features = [[1.5, 1200], [-2, 4], [3, 0.5]]";
    let keys = "features = 't.csv'";
    same(&format!("{CHAIN}\n{plain}"), &format!("{CHAIN}\n{keys}"), &texts);
    let unsure = report(&format!("{CHAIN}\n{keys}"), "no,x\n2,3\n0,1.5\n1,-2");
    assert_says(&unsure["warnings"], &["column 1 numbers the rows"]);
    let late = report(&format!("{CHAIN}\n{keys}"), "bias,state\n1,0\n1,1\n1,2");
    assert_says(&late["warnings"], &["`state` was taken for labels", "index = false"]);
}

#[test]
fn what_is_ambiguous_names_the_key_that_settles_it() {
    for (text, key, wanted) in [
        ("r\n0,5\n1,25\n2,75", "decimal = ','", "[0.5, 1.25, 2.75]"),
        ("0,5\n1,25\n2,75", "decimal = '.'", "[5, 25, 75]"),
        ("r\n\"1,200\"\n3\n4", "decimal = '.'", "[1200, 3, 4]"),
        ("0\n1\n2\n\"\"", "header = false", "[0, 1, 2]"),
    ] {
        let name = key.split(' ').next().unwrap();
        refuses(&format!("{CHAIN}\nrewards = 't.csv'"), text, &["t.csv", &format!("{name} = ")]);
        let keys = format!("{CHAIN}\nrewards = {{ file = 't.csv', {key} }}");
        same(&format!("{CHAIN}\nrewards = {wanted}"), &keys, &[text]);
    }
    let cycle = r#"{"a": {"a": 0, "b": 1}, "b": {"c": 1}, "c": {"a": 1}}"#;
    refuses("file = 't.json'", cycle, &["orient = "]);
    let keys = "transitions = { file = 't.json', orient = 'index' }";
    same("transitions = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]", keys, &[cycle]);
}

/// V(mid) = 1 + V(top) / 4, and V(top) = V(mid) / 2.
#[test]
fn a_state_with_no_row_comes_last_and_may_pay_on_arrival() {
    let table = "from,<end>,mid,top\ntop,0,1,0\nmid,0.5,0,0.5";
    refuses("file = 't.csv'", table, &["state `<end>`", "`terminal`"]);
    let keys = "file = 't.csv'\nterminal = ['<end>']\nstart = 'top'\nrewards = [0, 0, 2]";
    assert_says(&report(keys, table)["warnings"], &["state `<end>`", "reward_on"]);
    let folder = folder(&format!("{keys}\nreward_on = 'arrival'"), table);
    let problem = &folder.json("run e.toml -o -")["cases"][0]["problem"];
    assert_eq!(problem["states"], json!(["top", "mid", "<end>"]));
    assert_close(&numbers(&problem["value"]), &[4.0 / 7.0, 8.0 / 7.0, 0.0], 1e-14);
    assert_says(&folder.exits(0, "inspect e.toml").0, &["(top, mid, <end>)"]);
    folder.refuses("run e.toml --set model.start=tip", &["model.start", "did you mean `top`"]);
}

#[test]
fn terminal_states_are_those_that_a_table_names_or_flags() {
    let texts = [
        "state,reward\nice,1",
        "state,terminal\nsun,no\nfog,0.0\nice,TRUE",
        ",state,why\n0,ice,thaw",
    ];
    let plain = format!("{CHAIN}\nstart = 0\nterminal = [2]");
    same(&plain, "file = 'named.csv'\nstart = 0\nterminal = 't.csv'", &texts);
    same(&plain, &format!("{CHAIN}\nstart = 0\nterminal = 't.csv'"), &["state,reward\n2,1"]);
    let signed = report("file = 't.csv'", "from,to,p\nx_-1,x_1,1\nx_1,x_-1,1");
    assert!(!signed["warnings"].to_string().contains("two states"));
}

#[test]
fn a_name_stays_text_in_a_page() {
    let folder = folder("file = 't.csv'", "from,to,p\n<script>x,b,1\nb,b,1");
    folder.exits(0, "run e.toml -o r.json");
    folder.exits(0, "plot r.json -o a.html");
    let page = String::from_utf8(folder.read("a.html")).unwrap();
    assert!(page.contains("&lt;script&gt;x") && !page.contains("<script>x"));
}

#[test]
fn bare_numbers_are_a_lists_own_and_a_matrixs_positions() {
    let plain = format!("{CHAIN}\nterminal = [2]\nstart = 1");
    let list = "from,to,p\n2,2,0.125\n2,3,0.875\n1,1,0.5\n1,2,0.25\n1,3,0.25";
    let matrix = ",1,2,3\n1,0.5,0.25,0.25\n2,0,0.125,0.875\n3,1,0,0";
    same(&plain, "file = 't.csv'\nterminal = [3]\nstart = 2", &[list, matrix]);
    same(&plain, "file = 't.csv'\nterminal = ['3']\nstart = '2'", &[list, matrix]);
    let positions = "file = 't.csv'\nterminal = [2]\nstart = 1";
    same(&plain, positions, &[matrix]);
    assert_says(&report(positions, matrix)["warnings"], &["position from 0", "state `3`"]);
}

#[test]
fn policies_name_their_actions_and_keep_to_the_feasible_ones() {
    let dense = "transitions = [[[0.75, 0.25], [1, 0]], [[0, 1], [1, 0]]]";
    let plain = format!("{dense}\nbehavior = [[1, 0], [0.5, 0.5]]");
    same(&plain, "file = 'repair.csv'", &[""]);
    same(&plain, &format!("{dense}\nrewards = [[0, -inf], [0, 0]]"), &[""]);
    same(
        &plain,
        "file = 'repair.csv'\nbehavior = { actions = ['run', 'run'], epsilon = 1 }",
        &[""],
    );
    let texts = [
        "state,mend,run\nworn,1,0\nok,,1",
        "state,action\nworn,mend\nok,run",
        "run\nmend",
        "worn,ok\nmend,run",
        "# mend run\n0.0 1.0\n1.0 0.0",
        "state,action,probability\nworn,mend,1\nok,run,1",
    ];
    let keys = "file = 'repair.csv'\ntarget = 't.csv'";
    same(&format!("{plain}\ntarget = [0, 1]"), keys, &texts);
    same(&format!("{plain}\ntarget = [0, 0]"), keys, &["state,run\nok,1\nworn,1"]);
    refuses(keys, "state,action\nworn,mend\nokk,run", &["unknown state `okk`"]);
    refuses(keys, "state,target,behavior\nok,run,run\nworn,mend,run", &["2 columns of actions"]);
    let numbered = "state,action,next_state,p\n0,go,1,1\n0,stay,0,1\n1,go,0,1\n1,stay,1,1";
    let folder = folder("file = 't.csv'\ntarget = 'p.csv'", numbered);
    folder.write("p.csv", ",state,action\n0,1,go\n1,0,stay");
    let wanted = report("file = 't.csv'\ntarget = ['stay', 'go']", numbered);
    assert_eq!(folder.json("run e.toml -o -")["cases"], wanted["cases"]);
    refuses(keys, "mend\nmend", &["state `ok`", "action `mend`", "no transitions"]);
    refuses(keys, "state,fix,run\nworn,1,0\nok,0,1", &["unknown action `fix`"]);
}

/// The least that the format asks for. Each sheet is its name and the XML of its rows.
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
    let sheets = sheets.iter().map(|(name, rows)| {
        (
            format!("xl/worksheets/{name}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        )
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
    folder.write("m.xlsx", workbook(&[("far", far), ("near", cell("A1", 1.0))]));
    folder.refuses("run e.toml", &["far, near", "sheet = "]);
    folder.refuses("run e.toml --set model.sheet=fra", &["unknown sheet `fra`"]);
    let wanted = report("transitions = [[0.25, 0.75], [1, 0]]\nrewards = [1, 2]", "");
    assert_eq!(folder.json("run e.toml -o - --set model.sheet=far")["cases"], wanted["cases"]);
    let row = format!("<row>{}</row>", "<c><v>1</v></c>".repeat(3000));
    folder.write("m.xlsx", workbook(&[("wide", row + &"<row><c><v>1</v></c></row>".repeat(3000))]));
    folder.refuses("run e.toml", &["m.xlsx", "limit"]);
}
