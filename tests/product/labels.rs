//! Tables are joined by their labels, and what could be misread is refused.

use serde_json::{Value, json};

use crate::harness::*;

const RUN: &str = "run = { trajectories = 20, horizons = [2], deltas = [0.5] }";
pub const CHAIN: &str = "transitions = [[0.5, 0.25, 0.25], [0, 0.125, 0.875], [1, 0, 0]]";
const NAMED: &str = ",sun,fog,ice\nsun,0.5,0.25,0.25\nfog,0,0.125,0.875\nice,1,0,0";
const REPAIR: &str = "state,action,next_state,probability\nok,run,ok,0.75\nok,run,worn,0.25\n\
    worn,run,worn,1\nworn,mend,ok,1";

/// A folder whose experiment has these keys, with `text` in `t.csv` and `t.json`. The rewards are 0 unless
/// the keys speak of them.
pub fn folder(keys: &str, text: &str) -> Folder {
    let rewards = if keys.contains("rewards") { "" } else { "rewards = 0" };
    let folder = Folder::with(&format!("{RUN}\n[model]\ngamma = 0.5\n{rewards}\n{keys}"));
    let files = [("t.csv", text), ("t.json", text), ("named.csv", NAMED), ("repair.csv", REPAIR)];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[track_caller]
pub fn report(keys: &str, text: &str) -> Value {
    folder(keys, text).json("run e.toml -o -")
}

/// Checks that each text gives the model that `plain` does.
#[track_caller]
pub fn same(plain: &str, keys: &str, texts: &[&str]) {
    let hash = |keys, text| report(keys, text)["cases"][0]["model_sha256"].take();
    let wanted = hash(plain, "");
    texts.iter().for_each(|text| assert_eq!(hash(keys, text), wanted, "{text}"));
}

#[track_caller]
pub fn refuses(keys: &str, text: &str, words: &[&str]) {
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
        ",0,1,2\nx,0.5,0.25,0.25\ny,0,0.125,0.875\nz,1,0,0",
        ",#3,#1,#2\n#1,0.25,0.5,0.25\n# checked\n#2,0.875,0,0.125\n#3,0,1,0",
        ",a,b,c\na,0.5,0.25,0.25\n#b,1,0,0\nb,0,0.125,0.875\nc,1,0,0",
        "t0,t1,p\n#1,#1,0.5\n#1,#2,0.25\n#1,#3,0.25\n#2,#2,0.125\n#2,#3,0.875\n#3,#1,1",
        "ToPage,FromPage,p\na,a,0.5\nb,a,0.25\nall,a,0.25\nb,b,0.125\nall,b,0.875\na,all,1",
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
    let keys = "file = 't.csv'\nnormalize = true # with its own rewards";
    same(&format!("transition_list = {list} # with its own rewards"), keys, &[log]);
}

#[test]
fn labels_that_cast_doubt_on_a_matrix_are_heeded() {
    let keys = "file = 't.csv'\nnormalize = true";
    refuses(keys, ",from_a,from_b\nto_a,9,2\nto_b,1,8", &["transposed"]);
    refuses(keys, ",a,b\n1,2,8\n0,9,1", &["share no label"]);
    refuses(keys, "n,s,sp\n0,a,a\n1,a,b\n2,b,a\n0,b,b", &["`step` or `count`"]);
    refuses(keys, "to\\from,a,b\na,9,2\nb,1,8", &["its corner says"]);
    refuses(keys, ",wet,dry\nsec,9,1\nmouille,2,8", &["share no label", "`sec`", "`wet`"]);
    refuses(keys, "from,1,2\n0,9,1\n1,2,8", &["state 2 has no row"]);
    refuses(keys, ",to_1,to_0\n0,9,1\n1,2,8", &["another order"]);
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
    refuses(keys, "1,50\n1,25", &["commas may mark decimals"]);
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
    let unnamed = format!("{CHAIN}\nrewards = 't.csv'");
    refuses(&unnamed, texts[0], &["`ice`", "state_names"]);
    let named = format!("{unnamed}\nstate_names = ['sun', 'fog', 'ice']");
    same(&format!("{CHAIN}\nrewards = [1, 2, 3]"), &named, &texts);
    same(&format!("{CHAIN}\nrewards = [1, 2, 3]"), &unnamed, &["state,r\ns3,3\ns1,1\ns2,2"]);
}

#[test]
fn a_column_of_ids_is_no_feature() {
    let texts = [
        "x,id,y\n3,2,0.5\n1.5,0,1200\n-2,1,4",
        ",Unnamed: 0,x,y\n0,0,1.5,1200\n1,1,-2,4\n2,2,3,0.5",
        "state;x;y\n;m;kg\n1;1,5;1.200\n2;-2;4\n3;3;0,5\nTotal;2,5;1 204,5",
        "#,x,y\n2,3,0.5\n0,1.5,1200\n1,-2,4",
        ",index,x,y\n0,2,3,0.5\n1,0,1.5,1200\n2,1,-2,4",
        "index,y\n1.5,1200\n-2,4\n3,0.5",
        "x,y,row_id\n-2,4,2\n1.5,1200,1\n3,0.5,3",
        "Sizes\n\nx,y\n1.5,\"1,200\"\n-2,4\n3,0.5",
    ];
    let plain = "features = [[1.5, 1200], [-2, 4], [3, 0.5]]";
    let keys = "features = 't.csv'";
    same(&format!("{CHAIN}\n{plain}"), &format!("{CHAIN}\n{keys}"), &texts);
    let keys = format!("{CHAIN}\n{keys}");
    refuses(&keys, "no,x\n2,3\n0,1.5\n1,-2", &["`no`", "index = true"]);
    refuses(&keys, "x,PatientID\n3,17\n1.5,25\n-2,40", &["`PatientID`", "`17`"]);
    let ids = format!("{keys}\nstate_names = [25, 40, 17]\nstart = 17");
    let plain = format!("{CHAIN}\nfeatures = [1.5, -2, 3]\nstart = 2");
    same(&plain, &ids, &["x,PatientID\n3,17\n1.5,25\n-2,40"]);
    refuses(&keys, "x,insured\n3,yes\n1.5,no\n-2,no", &["`insured`", "`yes`"]);
}

#[test]
fn what_is_ambiguous_names_the_key_that_settles_it() {
    for (text, key, wanted) in [
        ("r\n0,5\n1,25\n2,75", "decimal = ','", "[0.5, 1.25, 2.75]"),
        ("0,5\n1,25\n2,75", "decimal = '.'", "[5, 25, 75]"),
        ("r\n\"1,200\"\n3\n4", "decimal = '.'", "[1200, 3, 4]"),
        ("s;r\n0;950\n1;1,200\n2;3", "decimal = ','", "[950, 1.2, 3]"),
        ("s;r\n0;950\n1;1.200\n2;3", "decimal = ','", "[950, 1200, 3]"),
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
    refuses(keys, table, &["state `<end>`", "reward_on"]);
    let unpaid = report(&format!("{keys}\nreward_on = 'departure'"), table);
    assert_eq!(numbers(&unpaid["cases"][0]["problem"]["value"]), [0.0; 3]);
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
        "Terminal states\nice",
        "Winter\n\nice",
        ",0\n0,ice",
        "0\nice",
    ];
    let plain = format!("{CHAIN}\nstart = 0\nterminal = [2]");
    same(&plain, "file = 'named.csv'\nstart = 0\nterminal = 't.csv'", &texts);
    same(&plain, &format!("{CHAIN}\nstart = 0\nterminal = 't.csv'"), &["state,reward\n2,1"]);
    let keys = "file = 'named.csv'\nstart = 0\nterminal = 't.csv'";
    refuses(keys, "fgo\nice", &["line 1", "`fgo`", "header = true"]);
    refuses(keys, "state,terminal\nfog,maybe\nice,1", &["line 2", "`maybe`"]);
    let series = r#"{"index": [0], "data": [2]}"#;
    same(&plain, &format!("{CHAIN}\nstart = 0\nterminal = 't.json'"), &[series]);
    let signed = report("file = 't.csv'\nnormalize = true", "from,to\nx_-1,x_1\nx_1,x_-1");
    assert_eq!(signed["cases"][0]["problem"]["states"], json!(["x_-1", "x_1"]));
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
fn bare_numbers_are_names_or_positions_but_never_either() {
    let plain = format!("{CHAIN}\nterminal = [2]\nstart = 1");
    let list = "from,to,p\n2,2,0.125\n2,3,0.875\n1,1,0.5\n1,2,0.25\n1,3,0.25";
    let matrix = ",1,2,3\n1,0.5,0.25,0.25\n2,0,0.125,0.875\n3,1,0,0";
    same(&plain, "file = 't.csv'\nterminal = [3]\nstart = 2", &[list, matrix]);
    same(&plain, "file = 't.csv'\nterminal = ['3']\nstart = '2'", &[list, matrix]);
    refuses("file = 't.csv'\nterminal = [2]\nstart = 1", matrix, &["position from 0", "\"2\""]);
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
        ",0\nworn,mend\nok,run",
        "0,worn,mend\n1,ok,run",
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
    refuses(&format!("{dense}\ntarget = 't.csv'"), "state,action\n1,1", &["action of state 0"]);
    let by_words = "state,mend,run\n0,0,1\n1,1,0";
    refuses(&format!("{dense}\ntarget = 't.csv'"), by_words, &["`mend`", "action_names"]);
    let named = format!("{plain}\ntarget = 't.csv'\naction_names = ['run', 'mend']");
    same(&format!("{plain}\ntarget = [0, 1]"), &named, &[by_words]);
    refuses(keys, "state,fix,run\nworn,1,0\nok,0,1", &["unknown action `fix`"]);
}
