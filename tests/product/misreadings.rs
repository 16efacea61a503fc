//! Files that would run as another model than the one meant are read rightly, or refused.

use serde_json::json;
use zip::CompressionMethod;

use crate::formats::{npy, npz};
use crate::harness::*;
use crate::labels::{CHAIN, folder, refuses, report, same};

const LOG: &str = "file = 't.csv'\nnormalize = true # with its own rewards";

#[test]
fn a_typo_is_blamed_on_the_transitions() {
    let keys = "file = 't.csv'\nrewards = [1, 2]";
    refuses(keys, "from,to,p\ndry,dry,0.5\ndry,wte,0.5\nwet,dry,1", &["t.csv", "`wte` has no row"]);
    refuses(keys, "from,to,p\ndry,dry,0.5\ndyr,wet,0.5\nwet,dry,1", &["t.csv", "`dyr`"]);
    refuses(LOG, "s,sp,r\ndry,Dry,0\nDry,dry,1", &["`dry` and `Dry`"]);
    refuses(LOG, "s,a,sp,p,r\nUP,go,up,1,0\nup,stay,up,1,1", &["`UP` and `up`"]);
    let genes = report(LOG, "s,sp,r\nAA,Aa,0\nAa,AA,1");
    assert_eq!(genes["cases"][0]["problem"]["states"], json!(["AA", "Aa"]));
}

#[test]
fn rewards_must_be_given_if_only_as_zero() {
    refuses(&format!("{CHAIN} # no rewards"), "", &["no `rewards`", "rewards = 0"]);
    same(&format!("{CHAIN}\nrewards = [2, 2, 2]"), &format!("{CHAIN}\nrewards = 2"), &[""]);
}

#[test]
fn an_array_that_nothing_uses_may_be_the_rewards_or_the_features() {
    let half = npy("<f8", false, &[2, 2], |_| 0.5);
    let list = npy("<f8", false, &[2], |i| i[0] as f64 + 1.0);
    let seed = npy("<i8", false, &[], |_| 7.0);
    let folder = folder("file = 'm.npz' # no rewards", "");
    folder.write(
        "m.npz",
        npz(CompressionMethod::Stored, &[("P", &half), ("pay", &list), ("seed", &seed)]),
    );
    folder.refuses("run e.toml", &["no `rewards`", "array = \"pay\""]);
    folder.refuses("run e.toml --set model.rewards=0", &["pay", "features = \"one-hot\""]);
    folder.exits(0, "run e.toml --set model.rewards=0 --set model.features=one-hot");
    let paid = folder.json(r#"run e.toml -o - --set 'model.rewards={file="m.npz",array="pay"}'"#);
    assert_close(&numbers(&paid["cases"][0]["problem"]["value"]), &[2.5, 3.5], 1e-14);
}

#[test]
fn pairs_of_indices_must_be_distinct_and_in_range() {
    let folder = folder("file = 'm.npz' # with its own rewards", "");
    let write = |states: [f64; 3], actions: [f64; 3]| {
        let q = npy("<f8", false, &[3, 2], |_| 0.5);
        let [r, s, a] =
            [[1.0; 3], states, actions].map(|list| npy("<f8", false, &[3], |i| list[i[0]]));
        let arrays = [("Q", &q[..]), ("R", &r), ("s_indices", &s), ("a_indices", &a)];
        folder.write("m.npz", npz(CompressionMethod::Stored, &arrays));
    };
    write([0.0, 0.0, 1.0], [0.0, 1.0, 0.0]);
    assert_close(
        &numbers(&folder.json("run e.toml -o -")["cases"][0]["problem"]["value"]),
        &[2.0; 2],
        1e-14,
    );
    write([0.0, 1.0, 1.0], [0.0, 1.0, 1.0]);
    folder.refuses("run e.toml --set model.normalize=true", &["state 1 with action 1 twice"]);
    write([1.0, 1.0, 2.0], [0.0, 1.0, 0.0]);
    folder.refuses("run e.toml", &["s_indices[2] is 2"]);
}

#[test]
fn counted_rows_give_the_behavior_policy() {
    let plain =
        |behavior: &str| format!("transitions = [[[1], [1]]]\nrewards = [[4, 8]]\n{behavior}");
    let texts = [
        "s,a,r,sp\n0,0,4,0\n0,1,8,0\n0,0,4,0\n0,0,4,0",
        "state_id,action_id,r,next_state_id,count\n0,0,4,0,30\n0,1,8,0,10",
    ];
    same(&plain("behavior = [[0.75, 0.25]]"), LOG, &texts);
    same(&plain(""), &format!("{LOG}\nbehavior = 'uniform'"), &texts);
    same(&plain("behavior = [1]"), &format!("{LOG}\nbehavior = [1]"), &texts);
    refuses(
        LOG,
        "s,a,prob,r,sp\n0,0,0.7,4,0\n0,1,0.3,8,0\n0,0,0.7,5,0",
        &["twice", "probabilities"],
    );
    refuses(LOG, "s,move,r,sp\n0,left,4,0\n0,right,8,0", &["`move`", "ignore = "]);
}

#[test]
fn a_truncated_step_is_an_ordinary_one() {
    let log = |next: u8, done: bool| {
        format!("s,sp,r,done,truncated\n0,1,1,0,0\n1,{next},2,{done},1\n0,1,1,0,0\n1,0,2,0,0")
    };
    same("transitions = [[0, 1], [0.5, 0.5]]\nrewards = [1, 2]", LOG, &[&log(1, false)]);
    refuses(LOG, &log(1, true), &["line 3", "both done and truncated"]);
    refuses(LOG, &log(0, false), &["line 3", "next episode", "ignore = [\"truncated\"]"]);
    let keys = format!("{LOG}\nignore = ['truncated']");
    same("transitions = [[0, 1], [1, 0]]\nrewards = [1, 2]", &keys, &[&log(0, false)]);
}

#[test]
fn a_missing_value_is_no_state() {
    for missing in ["NA", "NaN", "nan", "#N/A", "<NA>"] {
        refuses(LOG, &format!("s,sp,r\n{missing},a,0\na,a,1\na,{missing},0"), &["line 2", missing]);
        refuses(LOG, &format!(",a,{missing}\na,1,1\n{missing},1,0"), &[missing, "missing value"]);
    }
    let named = report(LOG, "s,sp,r\nNa,None,0\nNone,Na,1");
    assert_eq!(named["cases"][0]["problem"]["states"], json!(["Na", "None"]));
}

#[test]
fn another_axis_that_sums_to_one_is_refused_even_under_normalize() {
    let keys = "file = 't.csv'\nnormalize = true";
    for text in [
        ",a,b\na,0.9,0.4\nb,0.1,0.6",
        ",a,b,c\na,33,50,10\nb,33,50,10\nc,33,0,80",
        "from,to,p\na,a,0.9\nb,a,0.1\na,b,0.4\nb,b,0.6",
    ] {
        refuses(keys, text, &["t.csv", "transposed"]);
    }
    let action_last = "[[[0.9, 0.5], [0.1, 0.5]], [[0.3, 1], [0.7, 0]]]";
    refuses(&format!("transitions = {action_last}\nnormalize = true"), "", &["last axis"]);
    same("transitions = [[0.9, 0.1], [0.1, 0.9]]", keys, &["90,10\n10,90"]);
    same("transitions = [[0.5, 0.5], [0.5, 0.5]]", keys, &["1,1\n1,1"]);
}

#[test]
fn only_what_rounding_explains_is_rescaled() {
    let chain = |row: &str| [row; 3].join("\n");
    for row in ["0.33,0.33,0.33", "33.3%,33.3%,33.3%", "0.5,0.167,0.334", "0.667,0.333,0.000123"] {
        assert_says(&report("file = 't.csv'", &chain(row))["warnings"], &["rescaled"]);
    }
    for row in ["0.330,0.330,0.330", "0.9,0.05,0.042", "33.0%,33.0%,33.0%", "0.5,0.3,0.1"] {
        refuses("file = 't.csv'", &chain(row), &["state 0 sums to"]);
    }
    refuses(&format!("{CHAIN}\nstart = [0.5, 0.25, 0.245]"), "", &["model.start", "rounding"]);
}

#[test]
fn a_line_that_begins_with_a_name_is_data() {
    let plain = format!("{CHAIN}\nfeatures = [[1, 0], [0, 1], [1, 1]]");
    for [a, b, c] in [["#1", "#2", "#3"], ["phone", "mail", "all"], ["x", "total", "sum"]] {
        let keys = format!("{CHAIN}\nstate_names = {:?}\nfeatures = 't.csv'", [a, b, c]);
        same(&plain, &keys, &[&format!("state,f,g\n{a},1,0\n{b},0,1\n{c},1,1")]);
    }
}

#[test]
fn pythons_json_has_nan_and_infinity() {
    let model = r#"{"transitions": [[[0, 1], [NaN, NaN]], [[1, 0], [1, 0]]], "rewards": [[1, -Infinity], [2, 4]]}"#;
    let plain = "transitions = [[[0, 1], [0, 0]], [[1, 0], [1, 0]]]\nrewards = [[1, 0], [2, 4]]";
    same(plain, "file = 't.json' # with its own rewards", &[model]);
    let quoted =
        report("file = 't.json'", r#"[{"from": "a \" Infinity", "to": "a \" Infinity", "p": 1}]"#);
    assert_eq!(quoted["cases"][0]["problem"]["states"], json!(["a \" Infinity"]));
}

#[test]
fn text_that_is_not_utf_8_is_refused() {
    let folder = folder("file = 't.csv'", "");
    folder.write("t.csv", b"from,to,p\np\xeache,p\xe9che,1\np\xe9che,p\xeache,1");
    folder.refuses("run e.toml", &["t.csv", "line 2", "save the file as UTF-8"]);
}

#[test]
fn init_says_what_a_file_still_lacks() {
    let folder = Folder::new();
    folder.write("shop.csv", "from,to\ndoor,till\ndoor,door\ntill,\"out\nside\"");
    let (_, told) = folder.exits(0, "init shop.csv");
    let written = String::from_utf8(folder.read("shop.toml")).unwrap();
    for text in [&told, &written] {
        assert_says(
            text,
            &["missing", "normalize = true", "terminal", "`out side`", "gamma", "start", "rewards"],
        );
    }
    folder.refuses("run shop.toml", &["shop.csv", "normalize"]);
    folder.write("whole.json", r#"{"gamma": 0.5, "transitions": [[1]], "rewards": [1]}"#);
    assert!(!folder.exits(0, "init whole.json").1.contains("missing"));
    folder.exits(0, "inspect whole.toml");
}

#[test]
fn rewards_whose_labels_say_that_they_are_for_entering_are_not_paid_on_leaving() {
    let keys = "file = 'named.csv'\nrewards = 't.csv'";
    let entering = "next_state,reward\nsun,1\nfog,2\nice,3";
    refuses(keys, entering, &["`next_state`", "reward_on"]);
    let plain = format!("{CHAIN}\nrewards = {:?}", [[1, 2, 3]; 3]);
    same(&plain, &format!("{keys}\nreward_on = 'arrival'"), &[entering]);
    refuses(keys, "to\\from,sun,fog,ice\nsun,1,1,1\nfog,2,2,2\nice,3,3,3", &["its corner says"]);
}

#[test]
fn a_column_that_may_be_one_of_two_things_is_refused_with_both() {
    refuses(LOG, "step,s,sp,r,weight\n0,a,b,1,2\n1,b,a,0,0.5", &["importance weights", "`count`"]);
    let keys = "file = 't.csv'\nnormalize = true";
    let totals = "from,a,b,n\na,1,3,4\nb,2,2,4";
    refuses(keys, totals, &["`n`", "totals", "`terminal`"]);
    let plain = "transitions = [[0.25, 0.75], [0.5, 0.5]]";
    same(plain, &format!("{keys}\nignore = ['n']"), &[totals]);
    let edges = "source,target,weight,info\na,a,1,{}\na,b,3,{}\nb,a,2,{}\nb,b,2,{}";
    same(plain, keys, &[edges, ",,To,To\n,,a,b\nFrom,a,1,3\n,b,2,2"]);
    refuses(keys, "before,after,n\na,b,1\nb,a,1", &["must have `state` and `next_state`"]);
}
