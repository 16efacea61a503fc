//! Bad input gets status 2, and a message that names the place, what was found and what is right.

use crate::harness::*;

#[test]
fn bad_settings() {
    let folder = Folder::with("model.name = 'garnet'");
    let cases: &[(&str, &[&str])] = &[
        ("run.trajectorys=5", &["run", "`trajectorys`", "did you mean `trajectories`"]),
        ("algoritm.name=gtd", &["did you mean `algorithm`"]),
        ("algorithm.name=gtd3", &["algorithm.name", "`gtd3`"]),
        ("algorithm.name=gda", &["the model is an MDP"]),
        ("model.name=garnit", &["did you mean `garnet`"]),
        ("model.gama=0.5", &["did you mean `gamma`"]),
        ("model.gamma=1.5", &["model.gamma", "1.5", "from 0 to 1"]),
        ("model.gamma=1", &["gamma is 1", "never end"]),
        ("model.gamma=nan", &["model.gamma"]),
        ("model.file=missing.json", &["missing.json"]),
        ("algorithm.step.power=-0.5", &["algorithm.step.power", "-0.5", "may not increase"]),
        ("algorithm.step.scale=0", &["algorithm.step.scale", "positive"]),
        ("algorithm.step.offset=-1", &["algorithm.step.offset", "above -1"]),
        ("algorithm.step=true", &["algorithm.step", "scale = 0.1"]),
        ("algorithm.step=[0.1,0.3,0.5]", &["algorithm.step", "it is a list", "scale = 0.1"]),
        (
            "algorithm.dual_step=[0.1,0.3,0.5]",
            &["algorithm.dual_step", "it is a list", "scale = 0.1"],
        ),
        ("run.horizons=true", &["run.horizons", "a list such as [100, 1000]"]),
        ("algorithm.step=-0.1", &["algorithm.step", "positive"]),
        ("algorithm.step.scal=1", &["algorithm.step", "did you mean `scale`"]),
        ("algorithm={x0=[3,0,4,0],radius_x=2}", &["algorithm.x0", "length is 5", "radius 2"]),
        ("algorithm.x0=[1]", &["algorithm.x0", "1 entries", "needs 4"]),
        ("algorithm.radius_y=-1", &["algorithm.radius_y", "positive"]),
        ("run.deltas=[0.1,1]", &["run.deltas", "1.0", "under 1"]),
        ("run.deltas=[0]", &["run.deltas", "above 0"]),
        ("run.horizons=[0]", &["run.horizons", "from 1"]),
        ("run.horizons=[]", &["run.horizons", "empty"]),
        ("run.trajectories=2.5", &["run.trajectories", "2.5", "whole number"]),
        ("run.seed=9007199254740992", &["run.seed", "9007199254740991"]),
        ("run.bounds=[\"papr\"]", &["did you mean `paper`"]),
        ("sampling.stay=0.5", &["sampling.stay", "kind = \"sticky\""]),
        ("sampling={kind=\"sticky\",stay=1}", &["sampling.stay", "under 1"]),
        ("sampling.kind=replay", &["buffer = 1000"]),
        ("sweep.run.seed=[1,2]", &["`run.seed`", "can be swept"]),
        ("sweep.algorithm.step.scale=[0.1,-1]", &["with algorithm.step.scale = -1", "positive"]),
    ];
    for (setting, words) in cases {
        folder.refuses(&format!("run e.toml --set '{setting}'"), &[*words, &["e.toml"]].concat());
    }
}

#[test]
fn sizes_past_the_limits() {
    let folder = Folder::with("model.name = 'garnet'");
    let sweep = format!("sweep.model.seed={:?}", Vec::from_iter(0..2001));
    for (setting, limit) in [
        ("model.states=1e9", "to 1000000"),
        ("model.features=1e9", "2048"),
        ("run.trajectories=1e15", "1000000000000"),
        ("run.horizons={from=1,to=1e18,every=1}", "1000 horizons"),
        ("sampling={kind=\"replay\",buffer=1e12}", "1000000"),
        ("model.transition_list=[[0,0,4e9,1]]", "999999"),
        (&sweep, "2000 cases"),
    ] {
        folder.refuses(&format!("run e.toml --set '{setting}'"), &[limit]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn experiments_past_the_limit_on_memory_do_not_take_it() {
    let folder = Folder::with("model = { name = 'garnet', states = 200, actions = 200 }");
    let stays = Vec::from_iter((0..1000).map(|k| f64::from(k) / 1000.0));
    for (settings, cause) in [
        ("model.states=8000 --set model.actions=800".into(), "25600000 transitions"),
        ("model.states=8000 --set model.actions=4096".into(), "states × actions × branching"),
        (format!("'sweep.model.seed={:?}'", Vec::from_iter(0..100)), "split a sweep"),
        (format!("sampling.kind=sticky --set 'sweep.sampling.stay={stays:?}'"), "split a sweep"),
    ] {
        folder.refuses_within(500, &format!("run e.toml --set {settings}"), &["3.5 GB", cause]);
    }
}

#[test]
fn bad_models() {
    let folder = Folder::with("model = { file = 'm.json', gamma = 0.5 }");
    let chain = |more: &str| format!(r#"{{"transitions": [[0.5, 0.5], [0.5, 0.5]], {more}}}"#);
    let unpaid = |more: &str| chain(&format!(r#""rewards": 0, {more}"#));
    let deep = format!(r#"{{"transitions": {}"#, "[".repeat(100_000));
    let cases: &[(&str, &[&str])] = &[
        (r#"{"transitions": [[1.5, -0.5], [0, 1]]}"#, &["entry 1", "state 0", "-0.5", "negative"]),
        (r#"{"transitions": [[0.5, 0.5], [1]]}"#, &["transitions", "[1] has 1 entries"]),
        (r#"{"transitions": [[0.5, 0.5, 0], [0, 1, 0]]}"#, &["[2, 3]", "[s][s']"]),
        (r#"{"transitions": []}"#, &["transitions"]),
        (&chain(r#""rewards": [1, 2, 3]"#), &["rewards", "[3]", "2 states"]),
        (&chain(r#""rewards": [1, null]"#), &["reward of state 1", "missing"]),
        (&chain(r#""rewards": [1, "2"]"#), &["rewards", "a number"]),
        (&chain(r#""rewards": [1, 1e300]"#), &["1e300", "at most 1e30"]),
        (&unpaid(r#""features": [[1], [2], [3]]"#), &["features", "[3, 1]", "2 states"]),
        (&chain(r#""reward": [1, 2]"#), &["did you mean `rewards`"]),
        (&chain(r#""start": 0, "start": 1"#), &["`start` is given twice"]),
        (&unpaid(r#""terminal": [1]"#), &["needs a `start`"]),
        (&unpaid(r#""terminal": [2], "start": 0"#), &["terminal", "is 2", "0 to 1"]),
        (&unpaid(r#""terminal": [1], "start": 1"#), &["start", "state 1 is terminal"]),
        (r#"{"transitions": [[1]]"#, &["line 1"]),
        ("", &["line 1"]),
        (&deep, &[]),
    ];
    for (model, words) in cases {
        folder.write("m.json", model);
        folder.refuses("run e.toml", &[*words, &["m.json"]].concat());
    }
}

#[test]
fn saddle_problems_that_are_not_convex_and_concave() {
    let folder = Folder::with("[model]\ntransitions = [[1]]\nA = [[[1], [2]]]\nb = [[0, 1]]");
    folder.refuses("run e.toml", &["needs `M`"]);
    folder.refuses("run e.toml --set model.M=[[[1,2],[0,1]]]", &["model.M", "symmetric"]);
    folder.refuses("run e.toml --set model.M=[[[1,0],[0,-1]]]", &["-1", "semidefinite"]);
}

#[test]
fn bad_files_and_arguments() {
    let folder = Folder::with("[model]\nname = garnet");
    folder.refuses("run e.toml", &["e.toml", "line 2"]);
    folder.refuses("run missing.toml", &["missing.toml"]);
    folder.refuses("run --threads 0", &["threads"]);
    folder.refuses("run --kernel avx3", &["`avx3`"]);
    folder.refuses("run --shard 3/3 -o r.json", &["I/N"]);
    folder.refuses("run --time-limit soon", &["8h"]);
    folder.refuses("run --set algorithm.name=td --gaps g.npy", &["no gaps to write"]);
    folder.refuses("audit --set algorithm.name=td", &["no proof to audit"]);
}
