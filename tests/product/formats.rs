//! One model, saved in each way that users save theirs, is one model.

use std::io::{Cursor, Write};

use npyz::WriterBuilder;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::harness::*;

const RUN: &str = "run = { trajectories = 20, horizons = [2], deltas = [0.5] }";
const CHAIN: &str = "transitions = [[0.5, 0.25, 0.25], [0, 0.125, 0.875], [1, 0, 0]]\nrewards = 0";
const CHAIN_IN_FILE: &str = "transitions = 'p.csv'\nrewards = 0";

/// [s][a][s'] and [s][a], with three states and two actions.
const P: [[[f64; 3]; 2]; 3] = [
    [[0.5, 0.5, 0.0], [0.0, 0.25, 0.75]],
    [[1.0, 0.0, 0.0], [0.125, 0.0, 0.875]],
    [[0.0, 1.0, 0.0], [0.5, 0.25, 0.25]],
];
const R: [[f64; 2]; 3] = [[1.0, -2.0], [0.0, 3.0], [5.0, 4.0]];

/// The hash of the model with these keys, which is of its contents alone.
#[track_caller]
fn hash(folder: &Folder, keys: &str) -> Value {
    folder.write("e.toml", format!("{RUN}\n[model]\ngamma = 0.5\n{keys}"));
    folder.json("run e.toml -o -")["cases"][0]["model_sha256"].clone()
}

#[track_caller]
fn refuses(folder: &Folder, keys: &str, words: &[&str]) {
    folder.write("e.toml", format!("{RUN}\n[model]\ngamma = 0.5\n{keys}"));
    folder.refuses("run e.toml", words);
}

fn inline() -> String {
    format!("transitions = {P:?}\nrewards = {R:?}")
}

/// The bytes of a `.npy` file, by the format's own description.
pub fn npy(
    dtype: &str,
    is_fortran: bool,
    shape: &[usize],
    at: impl Fn(&[usize]) -> f64,
) -> Vec<u8> {
    let order = ["False", "True"][usize::from(is_fortran)];
    let lengths = shape.iter();
    let lengths = String::from_iter(lengths.map(|length| format!("{length},")));
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({lengths})}}\n");
    let mut bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
            .concat();
    for k in 0..shape.iter().product() {
        let faster = |axis: usize| if is_fortran { &shape[..axis] } else { &shape[axis + 1..] };
        let index = |axis: usize| k / faster(axis).iter().product::<usize>() % shape[axis];
        let value = at(&Vec::from_iter((0..shape.len()).map(index)));
        match dtype {
            "<f8" => bytes.extend(value.to_le_bytes()),
            ">f8" => bytes.extend(value.to_be_bytes()),
            "<f4" => bytes.extend((value as f32).to_le_bytes()),
            "<i4" => bytes.extend((value as i32).to_le_bytes()),
            _ => bytes.extend((value as i64).to_le_bytes()),
        }
    }
    bytes
}

pub fn npz(method: CompressionMethod, arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn numpy_arrays_of_any_type_order_and_layout() {
    let folder = Folder::new();
    let wanted = hash(&folder, &inline());
    for (real, whole) in [("<f8", "<i8"), ("<f4", "<i4"), (">f8", "<f8")] {
        for is_fortran in [false, true] {
            let r = npy(whole, is_fortran, &[3, 2], |i| R[i[0]][i[1]]);
            folder.write("r.npy", &r);
            folder.write("p.npy", npy(real, is_fortran, &[3, 2, 3], |i| P[i[0]][i[1]][i[2]]));
            assert_eq!(hash(&folder, "transitions = 'p.npy'\nrewards = 'r.npy'"), wanted);

            let p = npy(real, is_fortran, &[2, 3, 3], |i| P[i[1]][i[0]][i[2]]);
            folder.write("m.npz", npz(CompressionMethod::Stored, &[("P", &p), ("R", &r)]));
            assert_eq!(hash(&folder, "file = 'm.npz'"), wanted);

            let r = npy(whole, is_fortran, &[2, 3, 3], |i| R[i[1]][i[0]]);
            folder.write("m.npz", npz(CompressionMethod::Deflated, &[("tx", &p), ("pay", &r)]));
            let keys = "transitions = { file = 'm.npz', array = 'tx' }
                rewards = { file = 'm.npz', array = 'pay' }";
            assert_eq!(hash(&folder, keys), wanted);
        }
    }
}

#[test]
fn a_cube_needs_its_layout_said() {
    let folder = Folder::new();
    let cube = [[[0.5, 0.5], [0.0, 1.0]], [[1.0, 0.0], [0.25, 0.75]]];
    folder.write("p.npy", npy("<f8", false, &[2, 2, 2], |i| cube[i[1]][i[0]][i[2]]));
    refuses(&folder, "transitions = 'p.npy'", &["layout", "action-first", "state-first"]);
    let wanted = hash(&folder, &format!("transitions = {cube:?}\nrewards = 0"));
    assert_eq!(
        hash(&folder, "transitions = 'p.npy'\nlayout = 'action-first'\nrewards = 0"),
        wanted
    );
    assert_ne!(hash(&folder, "transitions = 'p.npy'\nlayout = 'state-first'\nrewards = 0"), wanted);
}

#[test]
fn each_dtype_is_read_as_another_library_writes_it() {
    fn check<T: npyz::Serialize + Copy>(kind: &str, numbers: [T; 3], wanted: [f64; 3]) {
        for order in if size_of::<T>() == 1 { &["|"][..] } else { &["<", ">"] } {
            let mut bytes = Vec::new();
            let dtype = npyz::DType::Plain(format!("{order}{kind}").parse().unwrap());
            let options = npyz::WriteOptions::new().dtype(dtype).shape(&[3]);
            let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
            writer.extend(numbers).unwrap();
            writer.finish().unwrap();
            assert_eq!(numbers_in(&bytes), wanted, "{order}{kind}");
        }
    }
    check("f8", [0.1, -2.0, 1e300], [0.1, -2.0, 1e300]);
    check("f4", [0.5_f32, -2.0, 3.25], [0.5, -2.0, 3.25]);
    check("i8", [1_i64, -2, 1 << 40], [1.0, -2.0, 1_099_511_627_776.0]);
    check("i4", [1, -2, i32::MIN], [1.0, -2.0, -2_147_483_648.0]);
    check("i2", [1, -2, i16::MIN], [1.0, -2.0, -32_768.0]);
    check("i1", [1, -2, i8::MIN], [1.0, -2.0, -128.0]);
    check("u8", [1_u64, 2, 1 << 63], [1.0, 2.0, 9_223_372_036_854_775_808.0]);
    check("u4", [1, 2, u32::MAX], [1.0, 2.0, 4_294_967_295.0]);
    check("u2", [1, 2, u16::MAX], [1.0, 2.0, 65_535.0]);
    check("u1", [1, 2, u8::MAX], [1.0, 2.0, 255.0]);
    check("b1", [true, false, true], [1.0, 0.0, 1.0]);
}

fn numbers_in(npy: &[u8]) -> Vec<f64> {
    match formats::bytes(npy).unwrap() {
        mdp::Content::Numbers(array) => array.values,
        _ => panic!("an array has no labels"),
    }
}

/// The bytes 1 and 2, after a header in one of the format's versions.
fn with_header(version: u8, header: &str) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), &[1, 2]].concat()
}

#[test]
fn a_header_may_be_laid_out_as_any_writer_likes() {
    for header in [
        "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }     \n",
        "{'descr': '<u1', 'fortran_order': True, 'shape': (2, 1, ), }\n",
        "{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 2L), }\n",
        r#"{ "shape":( 1 , 2 ),"fortran_order":False,"descr":"|u1" }"#,
    ] {
        for version in 1..=3 {
            assert_eq!(numbers_in(&with_header(version, header)), [1.0, 2.0], "{header}");
        }
    }
}

#[test]
fn a_header_that_is_nested_or_incomplete_is_refused() {
    let folder = Folder::new();
    let nested = format!("{}1{}", "{".repeat(5000), "}".repeat(5000));
    for (descr, shape, cause) in [
        (&*nested, "(2,)", "damaged"),
        ("'|u1'", "(-2,)", "damaged"),
        ("'|u1'", "(99999999999999999999,)", "damaged"),
        ("'|u1'", "True", "damaged"),
        ("[('a', '|u1')]", "(2,)", "named fields"),
        ("'|O'", "(2,)", "astype(float)"),
    ] {
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
        folder.write("p.npy", with_header(1, &header));
        refuses(&folder, "transitions = 'p.npy'", &["p.npy", cause]);
    }
}

#[test]
fn damaged_or_huge_arrays_are_refused() {
    let folder = Folder::new();
    let whole = npy("<f8", false, &[2, 2], |_| 0.5);
    folder.write("p.npy", &whole[..whole.len() - 3]);
    refuses(&folder, "transitions = 'p.npy'", &["p.npy", "cut short"]);
    folder.write("p.npy", npy("<c16", false, &[2, 2], |_| 0.0));
    refuses(&folder, "transitions = 'p.npy'", &["p.npy", "astype(float)"]);
    let empty =
        String::from_utf8_lossy(&npy("<f8", false, &[0, 1_000_000], |_| 0.0)[1..]).into_owned();
    folder.write(
        "p.npy",
        [b"\x93", empty.replace("(0,1000000,)", "(9999,99999)").as_bytes()].concat(),
    );
    refuses(&folder, "transitions = 'p.npy'", &["p.npy", "over the limit"]);
    folder.write("m.npz", &npz(CompressionMethod::Stored, &[("P", &whole)])[..60]);
    refuses(&folder, "file = 'm.npz'", &["m.npz", "no NumPy archive"]);
}

#[test]
fn text_tables_as_each_program_saves_them() {
    let folder = Folder::new();
    let wanted = hash(&folder, CHAIN);
    let plain = "0.5,0.25,0.25\n0,0.125,0.875\n1,0,0\n";
    let utf16 = format!("\u{feff}{}", plain.replace(',', "\t"));
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        plain,
        // pandas, with names, with its default labels, and with no index.
        ",a,b,c\na,0.5,0.25,0.25\nb,0.0,0.125,0.875\nc,1.0,0.0,0.0\n",
        ",0,1,2\n0,0.5,0.25,0.25\n1,0.0,0.125,0.875\n2,1.0,0.0,0.0\n",
        "0,1,2\n0.5,0.25,0.25\n0.0,0.125,0.875\n1.0,0.0,0.0\n",
        // numpy.savetxt.
        "# to a, b, c\n5.0e-01 2.5e-01 2.5e-01\n0.0e+00 1.25e-01 8.75e-01\n1.0e+00 0.0e+00 0.0e+00\n",
        // R's write.csv, write.table and write.csv2.
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,0.25,0.25\n\"2\",0,0.125,0.875\n\"3\",1,0,0\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0.5 0.25 0.25\n\"2\" 0 0.125 0.875\n\"3\" 1 0 0\n",
        "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";0,5;0,25;0,25\n\"2\";0;0,125;0,875\n\"3\";1;0;0\n",
        // Spreadsheets.
        "\u{feff}from,a,b,c,,\r\na,0.5,0.25,0.25,,\r\nb,0,0.125,0.875,,\r\nc,1,0,0,,\r\n,,,,,\r\n",
        "sep=;\r0,5;0,25;0,25\r0;0,125;0,875\r1;0;0",
    ];
    for text in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        folder.write("p.csv", text);
        assert_eq!(hash(&folder, CHAIN_IN_FILE), wanted, "{}", text.escape_ascii());
    }
}

#[test]
fn a_text_table_that_could_be_misread_is_refused() {
    let folder = Folder::new();
    for (text, words) in [
        ("0.5,0.25,0.25\n0,O.125,0.875\n1,0,0", &["line 2, column 2", "`O.125`"][..]),
        ("0.5,0.25,0.25\n0.125,0.875\n1,0,0", &["line 2 has 2 cells"]),
        ("0.5,0.25,0.25\n0,,0.875\n1,0,0", &["entry 1", "state 1", "missing"]),
        ("0.5,0.25,0.25\n#DIV/0!,0.125,0.875\n1,0,0", &["line 2, column 1", "`#DIV/0!`"]),
        (",a,b\na,0.5,0.5\na,1,0", &["two rows for state `a`"]),
    ] {
        folder.write("p.csv", text);
        refuses(&folder, "transitions = 'p.csv'", &[words, &["p.csv"]].concat());
    }
    folder.write("f.csv", "0,1.5\n1,2.5\n2,0.5");
    refuses(&folder, &format!("{CHAIN}\nfeatures = 'f.csv'"), &["labels or data", "index = true"]);
    assert_eq!(
        hash(&folder, &format!("{CHAIN}\nfeatures = {{ file = 'f.csv', index = true }}")),
        hash(&folder, &format!("{CHAIN}\nfeatures = [[1.5], [2.5], [0.5]]"))
    );
}

#[test]
fn a_column_of_remarks_is_left_out_and_other_words_are_refused() {
    let folder = Folder::new();
    folder.write("p.csv", "a,b,remark,c\n0.5,0.25,checked,0.25\n0,0.125,,0.875\n1,0,a guess,0");
    assert_eq!(hash(&folder, CHAIN), hash(&folder, CHAIN_IN_FILE));
    assert_says(&folder.exits(0, "run e.toml").1, &["p.csv", "`remark` was left out"]);
    folder.write("p.csv", "a,b,kind,c\n0.5,0.25,wet,0.25\n0,0.125,,0.875\n1,0,dry,0");
    refuses(&folder, CHAIN_IN_FILE, &["`kind`", "`wet`", "ignore = [\"kind\"]"]);
    assert_eq!(hash(&folder, CHAIN), hash(&folder, &format!("{CHAIN_IN_FILE}\nignore = ['kind']")));
    folder.write("l.csv", "state,next_state,probability,done\n0,0,1,maybe");
    refuses(&folder, "file = 'l.csv'", &["line 2, column 4", "`maybe`"]);
}

#[test]
fn lists_of_transitions_in_any_order() {
    let folder = Folder::new();
    let mut text = "Reward,State,Action,Next State,Probability\n".to_owned();
    let mut gymnasium = json!({});
    for (s, a) in (0..6).rev().map(|k| (k / 2, k % 2)) {
        let outcomes = (0..3).filter(|&next| P[s][a][next] > 0.0);
        let row = |next: usize| {
            format!("{},{s},{a},{next},{}\n", R[s][a], P[s][a][next]).replace('-', "−")
        };
        text.extend(outcomes.clone().map(row));
        gymnasium[s.to_string()][a.to_string()] =
            outcomes.map(|next| json!([P[s][a][next], next, R[s][a], false])).collect();
    }
    folder.write("list.csv", text);
    folder.write("P.json", gymnasium.to_string());
    let wanted = hash(&folder, &inline());
    for keys in ["transition_list = 'list.csv'", "file = 'list.csv'", "file = 'P.json'"] {
        assert_eq!(hash(&folder, keys), wanted);
    }
}

/// State 1 is entered both ways: V(0) = 1 + ¼ V(1), and V(1) = 6 + ½ V(0).
#[test]
fn done_belongs_to_the_transition() {
    let rows = "[[0, 0, 1, 0.5, 1, 1], [0, 0, 1, 0.5, 1, 0], [1, 0, 0, 1, 6, 0]]";
    let report = solve(&format!("gamma = 0.5\nstart = 0\ntransition_list = {rows}"));
    let problem = &report["cases"][0]["problem"];
    assert_close(&numbers(&problem["value"]), &[20.0 / 7.0, 52.0 / 7.0], 1e-14);
    assert_close(&numbers(&problem["stationary"]), &[2.0 / 3.0, 1.0 / 3.0], 1e-14);
}

#[test]
fn features_by_kind_and_policies_by_action() {
    let folder = Folder::new();
    let with = |keys: &str| hash(&folder, &format!("{}\n{keys}", inline()));
    for (short, long) in [
        ("features = 'one-hot'", "features = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]"),
        ("features = { kind = 'aggregation', groups = 2 }", "features = [[1, 0], [1, 0], [0, 1]]"),
        ("target = [1, 0, 1]", "target = [[0, 1], [1, 0], [0, 1]]"),
        (
            "behavior = { actions = [1, 0, 1], epsilon = 0.5 }",
            "behavior = [[0.25, 0.75], [0.75, 0.25], [0.25, 0.75]]",
        ),
    ] {
        assert_eq!(with(short), with(long), "{short}");
    }
    let random =
        |seed| with(&format!("features = {{ kind = 'random', dimension = 2, seed = {seed} }}"));
    assert!(random(1) == random(1) && random(1) != random(2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_header_that_claims_4_gib_takes_no_memory() {
    let folder = Folder::new();
    let bytes = b"\x93NUMPY\x02\x00\xff\xff\xff\xff{'descr'";
    folder.write("p.npy", bytes);
    folder.write("p.npz", npz(CompressionMethod::Deflated, &[("P", bytes)]));
    for file in ["p.npy", "p.npz"] {
        folder.write("e.toml", format!("model.file = '{file}'"));
        folder.refuses_within(500, "run e.toml", &[file, "header"]);
    }
}
