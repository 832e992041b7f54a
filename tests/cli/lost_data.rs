//! No report replaces someone's work, and no earlier report outlives a run that failed.

use std::process::Stdio;

use crate::support::{BINARY, Sandbox, call};

const REPORT_FLAGS: [&str; 6] = [
    "--json",
    "--markdown",
    "--junit",
    "--html",
    "--csv",
    "--sweep-csv",
];

#[test]
fn no_report_replaces_stored_work_that_the_run_does_not_use() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.run("accept").exits(0);
    let utf16: Vec<u8> = "\u{feff}command\twant\r\nls\tallow\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let mut files = vec![
        ("excel.tsv", utf16),
        ("book.xlsx", b"PK\x03\x04\x14\0\xff\xfe".to_vec()),
        ("broken-utf16.csv", b"\xff\xfe\x00\xd8a".to_vec()),
    ];
    for (name, text) in [
        ("labelled.csv", "id,command,want\n1,ls,allow\n"),
        ("half-done.csv", "id;command;want\n1;ls;alow\n2;\"pwd"),
        ("expected.csv", "id,command,expected\n1,ls,allow\n"),
        ("theirs.csv", "cmd,verdict\nls,ok\n"),
        ("unlabelled.csv", "id,command\n1,ls\n"),
        ("answers.csv", "id,risk\n1,0.5\n"),
        ("commands", "ls\npwd\n"),
        ("theirs.jsonl", "{\"cmd\":\"ls\",\"label\":\"ok\"}\n"),
        ("draft.json", "{\"version\":1,\"status\":\"draft\"}"),
        ("README.md", "# Notes\n"),
        ("prose.md", "The dataset notices 3 changes to the rules.\n"),
        (
            "one.jsonl",
            "{\"id\":\"1\",\"command\":\"ls\",\"want\":\"ask\",\"was\":\"?\"}\n",
        ),
        (
            "grown.csv",
            "id,want,got,rule,reasons,tool,call,command,guard,model,source\n",
        ),
        (
            "noted.csv",
            "id,want,got,rule,reasons,tool,call,guard,model,source,note\n",
        ),
    ] {
        files.push((name, text.into()));
    }
    for (name, original) in [
        ("copy.jsonl", "calls.jsonl"),
        ("guard.bak", "guard.toml"),
        ("paid.jsonl", "calls.answers.jsonl"),
        ("release.tsv", "calls.golden.tsv"),
    ] {
        files.push((name, sandbox.read(original).into()));
    }
    for (name, content) in files {
        sandbox.write(name, &content);
        for flag in REPORT_FLAGS {
            sandbox
                .run(&format!("run --sweep ASK=0:1 {flag} {name}"))
                .exits(2)
                .says("this file is not a guard-eval report");
        }
        sandbox
            .run(&format!("compare --guard guard.toml --csv {name}"))
            .exits(2);
        assert_eq!(std::fs::read(sandbox.path(name)).unwrap(), content);
    }
}

#[test]
fn a_report_replaces_an_earlier_one_and_an_error_leaves_none() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    let names = ["r.json", "r.md", "r.xml", "r.html", "r.csv", "sweep.csv"];
    let flags: Vec<String> = REPORT_FLAGS
        .iter()
        .zip(names)
        .map(|(flag, name)| format!("{flag} {name}"))
        .collect();
    let reports = format!("--sweep ASK=0:1 {}", flags.join(" "));
    for mistake in [
        "--guard absent.toml",
        "absent.jsonl",
        "--max-risky many",
        "--no-such-flag",
        "--tag absent",
    ] {
        for _ in 0..2 {
            sandbox
                .run(&format!("run --max-risky 0 {reports}"))
                .exits(0);
        }
        sandbox.run(&format!("run {reports} --help")).exits(0);
        assert!(names.iter().all(|name| !sandbox.read(name).is_empty()));
        sandbox.run(&format!("run {mistake} {reports}")).exits(2);
        assert!(
            names.iter().all(|name| !sandbox.path(name).exists()),
            "{mistake}"
        );
    }
}

#[test]
fn an_error_removes_no_file_that_is_not_a_report() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "mine");
    sandbox.run("run absent.jsonl --markdown=notes.md").exits(2);
    assert_eq!(sandbox.read("notes.md"), "mine");
}

#[test]
fn a_report_that_is_named_as_an_input_is_left_as_it_is() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.run("run --csv r.csv").exits(0);
    let report = sandbox.read("r.csv");
    sandbox.write(
        "own.toml",
        sandbox.read("guard.toml").replace("calls.jsonl", "r.csv"),
    );
    for command in [
        "run r.csv --csv r.csv",
        "run ./r.csv --csv=r.csv --no-such-flag",
        "run --answers=r.csv --csv r.csv",
        "run --guard r.csv --csv r.csv",
        "run --guard own.toml --csv r.csv",
        "compare --snapshot r.csv --csv r.csv",
    ] {
        sandbox.run(command).exits(2);
        assert_eq!(sandbox.read("r.csv"), report, "{command}");
    }
}

/// Going over the limit on a file's size kills the process in the middle of its write.
#[cfg(unix)]
#[test]
fn drafts_that_killed_writes_leave_do_not_pile_up() {
    let sandbox = Sandbox::new();
    let calls = (0..200).map(|id| call(&id.to_string(), "?"));
    sandbox.write_lines("data/calls.jsonl", calls);
    let before = sandbox.read("data/calls.jsonl");
    let drafts = || {
        let files = sandbox.path("data").read_dir().unwrap().flatten();
        files
            .filter(|file| file.file_name().to_string_lossy().contains("draft"))
            .count()
    };
    let label = "guard-eval label data/calls.jsonl --id 7 --want ask";
    for _ in 0..3 {
        sandbox
            .shell(
                "",
                &format!("ulimit -c 0; ulimit -f 4; {label}; test $? -gt 128"),
            )
            .exits(0);
        assert_eq!(
            (drafts(), sandbox.read("data/calls.jsonl")),
            (1, before.clone())
        );
    }
    sandbox.shell("", label).exits(0);
    assert_eq!(sandbox.path("data").read_dir().unwrap().count(), 1);
}

#[test]
fn pruning_a_recording_that_another_dataset_could_share_takes_force() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "ask", 0.5)]);
    sandbox.write_lines("other.jsonl", [call("a", "ask")]);
    let guard = sandbox
        .read("guard.toml")
        .replace("calls.jsonl", "other.jsonl");
    sandbox.write("other.toml", guard + "answers = \"calls.answers.jsonl\"\n");
    let before = sandbox.read("calls.answers.jsonl");
    for target in [
        "other.jsonl --answers calls.answers.jsonl",
        "--guard other.toml",
    ] {
        sandbox.write("calls.answers.jsonl", &before);
        let prune = format!("record {target} --prune");
        sandbox
            .run(&prune)
            .exits(2)
            .says("would remove 1 answer")
            .says("--force");
        assert_eq!(sandbox.read("calls.answers.jsonl"), before);
        sandbox
            .run(&format!("{prune} --force"))
            .exits(0)
            .says("Pruned 1");
        sandbox.run(&prune).exits(0).says("Pruned 0");
    }
}

#[test]
fn parallel_accepts_keep_every_line() {
    let ids: Vec<String> = (0..24).map(|id| id.to_string()).collect();
    let calls: Vec<_> = ids.iter().map(|id| (id.as_str(), "ask", 0.5)).collect();
    let sandbox = Sandbox::small(&calls);
    let start = |id: &String| {
        sandbox
            .command(BINARY, &format!("accept --id {id}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let running: Vec<_> = ids.iter().map(start).collect();
    for mut accept in running {
        assert!(accept.wait().unwrap().success());
    }
    sandbox.run("run").exits(0).says("The snapshot matches");
}

#[test]
fn every_command_writes_over_a_blank_file_and_over_its_own_report() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "ask", 0.1), ("c", "allow", 0.5)]);
    let all_forms = "--json r1 --markdown r2 --junit r3 --html r4";
    for name in ["r1", "r2", "r3", "r4", "r5", "r6"] {
        sandbox.write(name, "\n");
    }
    for command in [
        format!("run --sweep ASK=0:1 --csv r5 --sweep-csv r6 {all_forms}"),
        format!("compare --guard guard.toml --csv r5 {all_forms}"),
        format!("diff --against guard.toml {all_forms}"),
        format!("tune --sweep ASK=0:1 {all_forms}"),
        format!("coverage {all_forms}"),
        format!("explain --id a {all_forms}"),
        format!("explain --id b {all_forms}"),
        format!("explain --id c {all_forms}"),
        format!("explain --id a --model other {all_forms}"),
        "label --next 2 --json r1".into(),
        "label --next 2 --random --json r1".into(),
        "label --next 2 --review --json r1".into(),
        "label --id a --want ask --json r1".into(),
    ] {
        for _ in 0..2 {
            let ran = sandbox.run(&command);
            assert_ne!(ran.code, 2, "{command}: {}", ran.stderr);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_report_is_appended_to_a_log_behind_a_descriptor() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.write("log", "earlier\n");
    sandbox
        .shell("", "guard-eval run --json /dev/fd/3 3>>log")
        .exits(0);
    assert!(sandbox.read("log").starts_with("earlier\n{\"version\""));
}

/// calls.csv, recorded and accepted under a guard that names no files.
fn with_a_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", crate::support::SMALL_GUARD);
    sandbox.write("calls.csv", "id,command,want\na,do a,ask\nb,do b,ask\n");
    sandbox.write("given.csv", "id,risk\na,0.5\nb,0.5\n");
    sandbox.run("record calls.csv --from given.csv").exits(0);
    sandbox.run("accept calls.csv").exits(0);
    sandbox
}

#[test]
fn a_dataset_drops_nothing_of_another_with_the_same_stem() {
    // The other call has an id of its own, or one that the table uses too.
    for id in ["x", "a"] {
        let sandbox = with_a_table();
        let mut other = call("x", "ask");
        other["id"] = id.into();
        sandbox.write_lines("calls.jsonl", [other]);
        sandbox.write("given.csv", format!("id,risk\n{id},0.5\n"));
        sandbox.run("record calls.jsonl --from given.csv").exits(0);
        let stored = || ["calls.answers.jsonl", "calls.golden.tsv"].map(|name| sandbox.read(name));
        let before = stored();
        for is_readable in [true, false] {
            if !is_readable {
                sandbox.edit("calls.csv", "do b,ask", "do b,aks");
            }
            for (command, flag) in [
                ("record calls.jsonl --prune", "--force"),
                ("record calls.jsonl --prune --dry-run", "--force"),
                (
                    "record calls.jsonl --prune --answers calls.answers.jsonl",
                    "--force",
                ),
                ("accept calls.jsonl", "--golden FILE"),
                ("accept calls.jsonl --id a", "--golden FILE"),
            ] {
                let ran = sandbox.run(command).exits(2);
                ran.says("calls.csv uses this file too").says(flag);
            }
        }
        assert_eq!(stored(), before);
        sandbox.run("accept calls.jsonl --golden own.tsv").exits(0);
        sandbox.run("record calls.jsonl --prune --force").exits(0);
        assert_eq!(sandbox.read("calls.answers.jsonl").lines().count(), 1);
    }
}

#[test]
fn a_converted_copy_or_a_report_with_the_same_stem_blocks_nothing() {
    let sandbox = with_a_table();
    sandbox.run("run calls.csv --json calls.json").exits(0);
    sandbox.edit("calls.csv", "b,do b,ask\n", "");
    sandbox.write_lines("calls.jsonl", [call("a", "ask|deny")]);
    sandbox.run("record calls.jsonl --prune").exits(0);
    assert_eq!(sandbox.read("calls.answers.jsonl").lines().count(), 1);
    sandbox.run("accept calls.jsonl").exits(0);
    sandbox
        .run("run calls.jsonl")
        .exits(0)
        .says("The snapshot matches");
}
