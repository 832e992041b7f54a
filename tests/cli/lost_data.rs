//! No report replaces someone's work, and no earlier report outlives a run that failed.

use std::process::Stdio;

use crate::support::{BINARY, Sandbox};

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
    let files = [
        (
            "labelled.csv",
            b"id,command,want\n1,ls,allow\n".to_vec(),
            "a dataset",
        ),
        (
            "half-done.csv",
            b"id;command;want\n1;ls;alow\n2;\"pwd".to_vec(),
            "a dataset",
        ),
        ("excel.tsv", utf16, "a dataset"),
        (
            "list.json",
            format!("[{}]", sandbox.read("calls.jsonl")).into(),
            "a dataset",
        ),
        (
            "copy.jsonl",
            sandbox.read("calls.jsonl").into(),
            "a dataset",
        ),
        (
            "old.toml",
            sandbox.read("guard.toml").into(),
            "a guard file",
        ),
        (
            "guard.bak",
            sandbox.read("guard.toml").into(),
            "a guard file",
        ),
        (
            "paid.jsonl",
            sandbox.read("calls.answers.jsonl").into(),
            "a recording",
        ),
        (
            "release.tsv",
            sandbox.read("calls.golden.tsv").into(),
            "a snapshot",
        ),
    ];
    for (name, content, kind) in files {
        sandbox.write(name, &content);
        for flag in REPORT_FLAGS {
            sandbox
                .run(&format!("run --sweep ASK=0:1 {flag} {name}"))
                .exits(2)
                .says(&format!("this is {kind}"));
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
