//! Importing the hook's log.

use serde_json::json;

use crate::hook::support::*;
use crate::support::{Sandbox, column};

const SECRET: &str = "ghp_4fQ9zLm27XbT0aWc81KdPe56RsYu3NvHj7Go";

fn watch(sandbox: &Sandbox, commands: &[&str]) {
    for command in commands {
        reply(
            sandbox,
            &bash_event(sandbox, command),
            "--guard guard.toml --shadow",
        );
    }
}

fn import(sandbox: &Sandbox, output: &str) -> crate::support::Ran {
    sandbox.run(&format!("import {LOG} -o {output}")).exits(0)
}

/// The decisions that `run` replays, in the dataset's order.
fn replayed(sandbox: &Sandbox, dataset: &str) -> Vec<String> {
    let ran = sandbox
        .run(&format!("run {dataset} --offline --csv -"))
        .exits(0);
    let mut table = csv::Reader::from_reader(ran.stdout.as_bytes());
    let got = table
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "got");
    table
        .records()
        .map(|row| row.unwrap()[got.unwrap()].to_owned())
        .collect()
}

#[test]
fn the_log_replays_exactly_in_every_format_with_masked_calls_and_a_guards_own_state() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    let state = "state = '{{{tool}}} {input} for {task} in {project}'";
    sandbox.write("guard.toml", format!("{state}\n{}", mixed_guard()));
    sandbox.write("project/.claude/wity-guard.md", "A \"shop\",\nin two lines");
    reply(&sandbox, &prompt_event("s", "=tidy\r\nup, é"), "");
    let with_secret = format!("danger {SECRET}");
    watch(
        &sandbox,
        &["ls", "doubt\r\n", &with_secret, "cat .env", "ls"],
    );
    reply(&sandbox, &prompt_event("s", &format!("use {SECRET}")), "");
    watch(&sandbox, &["doubt"]);
    let asked = server.count();

    for name in ["a.jsonl", "b.json", "c.csv", "d.tsv"] {
        import(&sandbox, name)
            .says("Added 5 calls")
            .says("4 logged answers")
            .says("credentials in 2 calls");
        assert_eq!(
            replayed(&sandbox, name),
            ["allow", "ask", "deny", "deny", "ask"],
            "{name}"
        );
        assert!(!sandbox.read(name).contains(SECRET));
        sandbox.run(&format!("record {name}")).exits(0);
    }
    assert_eq!(server.count(), asked);
    let answers = json!(json_lines(&sandbox.read("a.answers.jsonl")));
    assert_eq!(
        column(&answers, "imported"),
        ["null", "null", "true", "true"]
    );
    let calls = json_lines(&sandbox.read("a.jsonl"));
    assert_eq!(calls[2]["tags"], json!(["masked"]));
    assert_eq!(calls[2]["session"], "s");
    assert_eq!(calls[2]["cwd"], sandbox.path("project").to_str().unwrap());
}

#[test]
fn the_report_says_what_the_guard_would_have_done() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", mixed_guard());
    let pushes = ["git push -f", "cd app && git push", "git push", "git push"];
    watch(&sandbox, &pushes);
    watch(
        &sandbox,
        &["git status", "git status", "cat .env", "needs the model"],
    );
    insta::assert_snapshot!(steady(&sandbox, &import(&sandbox, "calls.jsonl").stdout), @r"
    Added 6 calls from 1 log to calls.jsonl, labelled ?.

    kept     0 calls already there, labels and all
    dropped  2 duplicates
    masked   credentials in 0 calls (--tag masked)

    What the guard would have done on 8 logged calls, duplicates included
    62.5 prompts and 12.5 denials per 100 calls
    calls stopped: 6 of 8 (75.0%; 5 prompts, 1 denial)
    sessions with a stop: 1 of 1 (100.0%; at most 6 in one)
    latency: p50 N ms, p95 N ms, slowest N ms
    calls that the hook failed to judge: 1
      1 × WITY_API_KEY is not set

    What stops most, as a share of all stops
      66.7%  git push (4 prompts)
          Bash: git push -f
      16.7%  cat (1 denial)
          Bash: cat .env
      16.7%  needs (1 prompt)
          Bash: needs the model

    Masking can't be complete. Read the file before you commit it or send it to a
    model.

    Replay the calls, then label them:
      guard-eval run calls.jsonl --offline
      guard-eval label calls.jsonl
    ");
    assert!(!sandbox.path("calls.answers.jsonl").exists());
}

#[test]
fn logs_of_many_developers_import_together_and_again_add_only_what_is_new() {
    let server = judging_by_words();
    let team = Sandbox::new();
    team.write(
        "guard.toml",
        format!(
            "{}[eval]\ndataset = 'calls.jsonl'\nanswers = 'paid.jsonl'\n",
            mixed_guard()
        ),
    );
    let developers = [(); 2].map(|()| Sandbox::new().served_by(&server));
    let collect = |commands: &[&str]| {
        for (number, developer) in developers.iter().enumerate() {
            developer.write("guard.toml", mixed_guard());
            watch(developer, commands);
            team.write(&format!("logs/{number}/day.jsonl"), log_text(developer));
        }
        team.run("import logs logs/0/day.jsonl -o calls.jsonl")
            .exits(0)
    };
    collect(&["ls", "danger"])
        .says("Added 4 calls from 2 logs")
        .says("on 4 logged calls");
    team.edit("calls.jsonl", "\"?\"", "\"deny\"");
    let labelled = team.read("calls.jsonl");
    collect(&[]).says("Added 0 calls").says("0 logged answers");
    assert_eq!(team.read("calls.jsonl"), labelled);

    collect(&["ls", "doubt"])
        .says("Added 2 calls")
        .says("on 8 logged calls");
    assert!(team.read("calls.jsonl").starts_with(&labelled));
    assert_eq!(team.read("paid.jsonl").lines().count(), 6);
    assert_eq!(replayed(&team, "calls.jsonl").len(), 6);
}

#[test]
fn a_call_gets_its_own_answer_and_never_that_of_another_description() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", mixed_guard());
    watch(&sandbox, &["ls"]);
    import(&sandbox, "calls.jsonl").says("Added 1 call");

    let sandbox = sandbox.served_by(&judging_by_words());
    sandbox.write("project/.claude/wity-guard.md", "danger");
    watch(&sandbox, &["ls"]);
    std::fs::remove_dir_all(sandbox.path("project")).unwrap();
    watch(&sandbox, &["ls"]);
    import(&sandbox, "calls.jsonl")
        .says("Added 0 calls")
        .says("1 logged answer ");
    assert_eq!(replayed(&sandbox, "calls.jsonl"), ["allow"]);
}

#[test]
fn answers_that_run_would_not_use_or_that_would_go_into_the_dataset_are_pointed_out() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    sandbox.write("guard.toml", mixed_guard());
    watch(&sandbox, &["ls"]);
    assert!(!import(&sandbox, "a.jsonl").stdout.contains("--guard"));
    sandbox.edit("guard.toml", "Risky?", "Harmful?");
    import(&sandbox, "a.jsonl").says("name the hook's guard with --guard");
    let into_one = sandbox.run(&format!("import {LOG} -o b.jsonl --answers b.jsonl"));
    into_one.exits(2).says("a file of their own");
}

#[test]
fn a_log_from_a_later_release_is_refused_and_nothing_is_added() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", TEXT_GUARD);
    watch(&sandbox, &["ls"]);
    sandbox.write(
        "new.jsonl",
        log_text(&sandbox) + "{\"guard_eval_log\": 2}\n",
    );
    sandbox
        .run("import new.jsonl -o calls.jsonl")
        .exits(2)
        .says("version 2")
        .says("upgrade");
    assert!(!sandbox.path("calls.jsonl").exists());
}
