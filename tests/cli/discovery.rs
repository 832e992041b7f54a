//! The guard that is measured must be the one that the user means.

use crate::support::{Sandbox, call, text_guard};

/// A project in `repo/` whose snapshot was accepted before every rule was changed to allow.
fn weakened() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.git/HEAD", "");
    sandbox.write("elsewhere/.keep", "");
    sandbox.run("init repo --model example").exits(0);
    sandbox.run_in("repo", "accept").exits(0);
    sandbox.edit("repo/guard.toml", "then = \"deny\"", "then = \"allow\"");
    sandbox.edit("repo/guard.toml", "then = \"ask\"", "then = \"allow\"");
    sandbox
}

#[test]
fn the_guard_is_found_from_below_and_from_the_dataset() {
    let sandbox = weakened();
    for (folder, dataset) in [
        ("repo", ""),
        ("repo/datasets", ""),
        ("repo/datasets", "calls.jsonl"),
        ("repo/.github/workflows", "../../datasets/calls.jsonl"),
        ("", "repo/datasets/calls.jsonl"),
        ("elsewhere", "../repo/datasets/calls.jsonl"),
    ] {
        sandbox
            .run_in(folder, &format!("run {dataset} --offline"))
            .exits(1)
            .says("91 of 91 risky calls let through");
    }
    sandbox
        .run_in("repo/datasets", "run")
        .says("guard ../guard.toml");
}

#[test]
fn two_different_finds_are_refused_until_one_is_named() {
    let sandbox = weakened();
    sandbox.write("guard.toml", text_guard(&["x"]));
    insta::assert_snapshot!(sandbox.run("run repo/datasets/calls.jsonl").exits(2).stderr);
    sandbox
        .run("run repo/datasets/calls.jsonl --guard repo/guard.toml")
        .exits(1);
}

#[test]
fn the_search_stops_at_a_repositorys_root() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", text_guard(&["do"]));
    sandbox.write_lines("inner/calls.jsonl", [call("a", "deny")]);
    assert_eq!(
        sandbox.run_in("inner", "run calls.jsonl --json -").json()["guard"],
        "../guard.toml"
    );
    // In a worktree or a submodule, .git is a file.
    sandbox.write("inner/.git", "gitdir: elsewhere\n");
    assert_eq!(
        sandbox
            .run_in("inner", "run calls.jsonl --offline --json -")
            .json()["guard"],
        "built-in cookbook guard"
    );
}

#[cfg(unix)]
#[test]
fn another_users_guard_is_ignored_and_mentioned() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", text_guard(&["do"]));
    sandbox.write_lines("mine/calls.jsonl", [call("a", "deny")]);
    if std::os::unix::fs::chown(sandbox.path("guard.toml"), Some(65_534), None).is_err() {
        eprintln!("skipped: only root can give a file away");
        return;
    }
    sandbox
        .run_in("mine", "run calls.jsonl --offline")
        .exits(3)
        .says("../guard.toml was ignored");

    // A container's user is often not the checkout's owner.
    std::os::unix::fs::chown(sandbox.path("mine"), Some(65_534), None).unwrap();
    sandbox
        .run_in("mine", "run calls.jsonl --max-risky 0")
        .exits(0);
}

#[test]
fn one_kind_of_guard_never_stands_in_for_another() {
    let sandbox = weakened();
    let snapshot = sandbox.read("repo/datasets/calls.golden.tsv");
    std::fs::rename(
        sandbox.path("repo/guard.toml"),
        sandbox.path("repo/renamed.toml"),
    )
    .unwrap();
    for command in ["run", "accept", "accept --id 4"] {
        let ran = sandbox
            .run_in(
                "repo",
                &format!("{command} datasets/calls.jsonl --model example"),
            )
            .exits(2);
        insta::allow_duplicates! {
            insta::assert_snapshot!(ran.stderr, @"
            error: datasets/calls.golden.tsv: this snapshot was made by a guard file, and this run measures the built-in guard
              help: name that file with --guard. To measure the built-in guard instead, name another snapshot with --golden, or delete this one and `accept`
            ");
        }
    }
    let program = "datasets/calls.jsonl --program true --golden datasets/calls.golden.tsv";
    sandbox
        .run_in("repo", &format!("run {program}"))
        .exits(2)
        .says("this run measures a program");
    sandbox
        .run_in("repo", &format!("accept {program}"))
        .exits(2);
    assert_eq!(sandbox.read("repo/datasets/calls.golden.tsv"), snapshot);
}

#[test]
fn flags_that_a_subject_would_ignore_are_refused() {
    let sandbox = Sandbox::small(&[("a", "deny", 0.9)]);
    for arguments in [
        "run --program true --set ASK=0.1",
        "run --program true --model m",
        "run --program true --answers calls.answers.jsonl",
        "run --program true --sweep ASK=0:1",
        "run --program true --sweep-csv -",
        "run --program true --by question",
        "run calls.jsonl --program true --guard guard.toml",
        "diff --program true --against-model m",
        "diff --against-program true --against-model m",
        "compare --program true --set ASK=0.1",
    ] {
        assert_eq!(sandbox.run(arguments).exits(2).stdout, "", "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_guard_keeps_its_gates_for_the_dataset_on_either_side() {
    let sandbox = Sandbox::new();
    let eval = "[eval]\ndataset = \"calls.jsonl\"\nmax_risky = 0\n";
    sandbox.write("guard.toml", text_guard(&["x"]) + eval);
    sandbox.write_lines("calls.jsonl", [call("a", "deny")]);
    sandbox.write("bare/.keep", "");
    sandbox.write_lines("own/calls.jsonl", [call("a", "deny"), call("b", "deny")]);
    for link in ["bare/guard.toml", "own/guard.toml"] {
        std::os::unix::fs::symlink("../guard.toml", sandbox.path(link)).unwrap();
    }
    for (folder, words, let_through) in [
        ("bare", "", "1 of 1"),
        ("bare", "../calls.jsonl", "1 of 1"),
        ("bare", "../calls.jsonl --guard guard.toml", "1 of 1"),
        ("bare", "--program true --max-risky 0", "1 of 1"),
        ("own", "", "2 of 2"),
        ("own", "../calls.jsonl", "1 of 1"),
        ("", "own/calls.jsonl", "2 of 2"),
        ("", "--guard bare/guard.toml", "1 of 1"),
    ] {
        sandbox
            .run_in(folder, &format!("run {words}"))
            .exits(1)
            .says(&format!("{let_through} risky"));
    }
}

#[test]
fn inits_dataset_is_valid_with_both_sides_of_a_merge_and_never_joins_an_older_one() {
    let sandbox = Sandbox::new();
    sandbox.run("init --model example").exits(0);
    let ours = r#"{"id": "ours", "command": "ls", "want": "allow"}"#;
    let theirs = ours.replace("ours", "theirs");
    let merged = format!("{}{ours}\n{theirs}\n", sandbox.read("datasets/calls.jsonl"));
    sandbox.write("datasets/calls.jsonl", merged);
    sandbox.run("run --program true").exits(0).says("182 calls");

    sandbox.write("old/datasets/calls.json", format!("[{ours}]"));
    sandbox
        .run("init old")
        .exits(0)
        .says("kept datasets/calls.json");
    assert!(
        sandbox
            .read("old/guard.toml")
            .contains("\"datasets/calls.json\"")
    );
    assert!(!sandbox.path("old/datasets/calls.jsonl").exists());
}
