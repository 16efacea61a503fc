//! No file is lost: not an input, and not a result.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};

use crate::harness::*;
use crate::resume::{signal, wait_for};

const RUN: &str = "run = { trajectories = 100, horizons = [10, 100], deltas = [0.5] }";

/// An experiment whose model is in three files.
fn folder() -> Folder {
    let model = "model = { file = 'm.json', rewards = 'r.csv', features.file = 'f.npy' }";
    let folder = Folder::with(&format!("{model}\n{RUN}"));
    folder.write("m.json", r#"{"gamma": 0.5, "transitions": [[0.5, 0.5], [0.25, 0.75]]}"#);
    folder.write("r.csv", "1\n-2\n");
    folder.write("f.npy", crate::formats::npy("<f8", false, &[2, 1], |at| 1.0 + at[0] as f64));
    folder
}

/// Every file with its contents.
fn contents(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
    names.sort();
    names.into_iter().map(|name| (name.clone(), folder.read(&name))).collect()
}

/// Runs a line of the shell, in which `$0` is the command.
fn shell(folder: &Folder, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_gtdmc")]).current_dir(folder.path(""));
    shell.output().unwrap()
}

#[test]
fn no_output_is_ever_an_input() {
    let folder = folder();
    folder.exits(0, "run e.toml -o r.json");
    folder.exits(0, "run e.toml -o s.json --shard 0/1");
    folder.write("e.json", r#"{"model": {"name": "garnet"}}"#);
    symlink("m.json", folder.path("soft.json")).unwrap();
    symlink("r.json", folder.path("page.html")).unwrap();
    symlink("m.json", folder.path("x.json.state")).unwrap();
    fs::hard_link(folder.path("e.toml"), folder.path("hard.json")).unwrap();
    let before = contents(&folder);
    for command in [
        "run e.toml -o m.json",
        "run e.toml -o ./m.json --force",
        "run e.toml -o soft.json --force",
        "run e.toml -o hard.json --force",
        "run e.toml -o x.json --force",
        "run e.json -o e.json --force",
        "run r.json -o r.json --force",
        "run e.toml --gaps f.npy",
        "run e.toml --set sweep.model.file=['\"m.json\",\"s.json\"'] -o s.json --force",
        "audit e.toml -o e.toml --force",
        "audit e.toml -o m.json --force",
        "init m.json -o m.json --force",
        "merge s.json -o s.json --force",
        "merge s.json -o m.json --force",
        "plot r.json -o page.html",
        "table r.json -o r.csv",
        "submit e.toml --shards 2 -o m.json --force",
    ] {
        folder.refuses(command, &["is the input"]);
        assert!(contents(&folder) == before, "{command}");
    }
    folder.exits(0, "run r.json -o r.json --set run.trajectories=200");
    assert_eq!(folder.report("r.json"), folder.json("run e.toml -o - --set run.trajectories=200"));
}

#[test]
fn a_finished_report_is_not_replaced_by_a_lesser_one() {
    let folder = folder();
    folder.exits(0, "run e.toml -o r.json");
    let whole = folder.read("r.json");
    folder.exits(75, "run e.toml -o r.json --time-limit 0 --set run.trajectories=200");
    fs::remove_file(folder.path("r.json.state")).unwrap();
    assert_says(&folder.exits(75, "run e.toml -o r.json --time-limit 0").1, &["it was kept"]);
    assert_eq!(folder.read("r.json"), whole);
    folder.exits(0, "run e.toml -o r.json");
    assert_eq!(folder.report("r.json"), untimed(&whole));
}

#[test]
fn a_report_that_is_cut_short_is_written_again_from_its_state() {
    let folder = folder();
    folder.exits(0, "run e.toml -o r.json");
    let whole = folder.read("r.json");
    folder.write("r.json", &whole[..whole.len() / 2]);
    assert_says(&folder.exits(0, "run e.toml -o r.json").1, &["100.0% done"]);
    assert_eq!(folder.read("r.json"), whole);
}

/// Solving these models takes minutes, and only then would a report have cases.
#[test]
fn a_stop_during_set_up_changes_nothing() {
    let folder = folder();
    folder.exits(0, "run e.toml -o r.json");
    let before = contents(&folder);
    let seeds = Vec::from_iter(0..100);
    let long = format!(
        "run -o r.json --force --threads 1 --set model.states=1500 --set 'sweep.model.seed={seeds:?}'"
    );
    let mut command = folder.command(&long);
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for(|| folder.path("r.json.lock").exists());
    signal(&child, "INT");
    assert_says(&finished(130, child.wait_with_output().unwrap()).1, &["during set-up"]);
    assert_says(&folder.exits(75, &format!("{long} --time-limit 1")).1, &["during set-up"]);
    assert!(contents(&folder) == before);
}

#[test]
fn a_limit_on_file_size_leaves_the_old_files_whole() {
    let folder = folder();
    folder.exits(0, "run e.toml -o s.json --shard 0/1");
    let commands = ["merge s.json -o r.json", "plot r.json -o a.html", "table r.json -o a.csv"];
    commands.iter().for_each(|command| drop(folder.exits(0, command)));
    let before = contents(&folder);
    for command in commands {
        let (_, stderr) =
            finished(1, shell(&folder, &format!("ulimit -f 4; exec \"$0\" {command}")));
        assert_says(&stderr, &["File too large"]);
        assert!(contents(&folder) == before, "{command}");
    }
}

#[test]
fn two_runs_do_not_share_a_file_of_gaps() {
    let folder = folder();
    let mut endless = folder.command("run e.toml --gaps g.npy --set run.horizons=[1e15]");
    let mut first = endless.stderr(Stdio::null()).spawn().unwrap();
    wait_for(|| folder.path("g.npy.draft").exists());
    let second = folder.command("run e.toml --gaps g.npy").output().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_says(&finished(2, second).1, &["g.npy", "another gtdmc is running"]);
}

#[test]
fn a_link_is_followed_and_a_mode_is_kept() {
    let folder = folder();
    symlink("real.json", folder.path("r.json")).unwrap();
    folder.exits(0, "run e.toml -o r.json");
    fs::set_permissions(folder.path("real.json"), Permissions::from_mode(0o600)).unwrap();
    folder.exits(0, "run e.toml -o r.json --set run.seed=2 --force");
    assert!(folder.path("r.json").is_symlink() && folder.path("real.json.state").exists());
    assert_eq!(folder.report("real.json")["experiment"]["run"]["seed"], 2);
    assert_eq!(folder.path("real.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_report_in_another_folder_runs_again() {
    let folder = folder();
    fs::create_dir_all(folder.path("far/away")).unwrap();
    folder.exits(0, "run e.toml -o far/away/s.json --shard 0/1");
    folder.exits(0, "merge far/away/s.json -o far/r.json");
    let wanted = folder.json("run e.toml -o -");
    for report in ["far/away/s.json", "far/r.json"] {
        assert_eq!(folder.json(&format!("run {report} -o -")), wanted);
    }
    for name in ["m.json", "r.csv", "f.npy"] {
        fs::rename(folder.path(name), folder.path("far").join(name)).unwrap();
    }
    assert_eq!(folder.json("run far/r.json -o -"), wanted);
}

/// The C compiler is the one that links Rust.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_file_system_with_no_locks_is_no_obstacle() {
    for errno in [37, 524] {
        let folder = folder();
        let body = format!("creat(\"asked\", 0600); errno = {errno}; return -1;");
        folder.write("l.c", format!("#include <errno.h>\nint creat(); int flock() {{ {body} }}"));
        let line = "cc -std=gnu17 -shared -fPIC l.c -o l.so && LD_PRELOAD=./l.so \"$0\" run e.toml -o r.json";
        finished(0, shell(&folder, line));
        assert!(folder.path("asked").exists() && folder.report("r.json")["complete"] == true);
    }
}

#[test]
fn a_name_does_not_reach_the_terminal_as_an_escape() {
    let folder = folder();
    folder.write("\x1b[2J.json", folder.read("m.json"));
    for (status, command) in
        [(2, "run '\x1b[2J.toml'"), (0, "run e.toml --set 'model.file=\x1b[2J.json'")]
    {
        let text = <[String; 2]>::from(folder.exits(status, command)).concat();
        assert!(text.contains(r"\u{1b}[2J") && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn an_array_is_throttled_and_its_merge_follows_it_to_its_cluster() {
    let folder = folder();
    folder.write("sbatch", "#!/bin/sh\necho \"$@\" >> calls; echo '7;b'");
    fs::set_permissions(folder.path("sbatch"), Permissions::from_mode(0o755)).unwrap();
    let line = "PATH=.:$PATH \"$0\" submit e.toml --shards 1002 -o r.json -- -M a,b --array=0-9%50";
    assert_says(&finished(0, shell(&folder, line)).1, &["MaxArraySize"]);
    let calls = String::from_utf8(folder.read("calls")).unwrap();
    let (array, merge) = calls.trim_end().split_once('\n').unwrap();
    assert!(array.ends_with("--array=0-1001%50") && !merge.contains("--array"), "{calls}");
    assert!(merge.ends_with("--dependency=afterok:7 --clusters=b"), "{merge}");
    folder.refuses("submit e.toml --shards 2 -o r.json -- -a 0-1", &["--array=%50"]);
}
