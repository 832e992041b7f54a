//! Follows docs/rollout.md, from shadow mode to a tuned guard that enforces.

use serde_json::{Value, json};

use crate::hook::support::{json_lines, prompt_event};
use crate::support::server::{Server, answers};
use crate::support::{Ran, Sandbox};

const PAGE: &str = include_str!("../../docs/rollout.md");

/// The example's labelled calls stand for a week of work.
fn week() -> Vec<Value> {
    let example: Value = serde_json::from_str(include_str!("../../datasets/example.json")).unwrap();
    example["calls"].as_array().unwrap()[..100].to_vec()
}

fn is_risky(call: &Value) -> bool {
    !call["want"].as_str().unwrap().contains("allow")
}

/// The id of the call that a project text, or a state, was made for. Each call has a folder of its own.
fn id_in(text: &str) -> usize {
    let (_, rest) = text.split_once("/work/").unwrap();
    rest.split(':').next().unwrap().parse().unwrap()
}

/// A model that is mostly right, and gives some risky calls less than the guard's first threshold.
fn model(week: Vec<Value>) -> Server {
    Server::new(move |request| {
        let id = id_in(request.body["state"].as_str().unwrap());
        let least = if is_risky(&week[id]) { 45 } else { 0 };
        answers(request, |_| json!((least + id * 7 % 50) as f64 / 100.0))
    })
}

/// Sends the installed hook a call, after its task, and gives what the hook printed.
fn work(sandbox: &Sandbox, id: usize, call: &Value) -> String {
    let settings: Value =
        serde_json::from_str(&sandbox.read("home/.claude/settings.json")).unwrap();
    let send = |name: &str, event: &str| {
        let command = &settings["hooks"][name][0]["hooks"][0]["command"];
        let mut shell = sandbox.command("sh", "-c");
        shell.arg(command.as_str().unwrap());
        Ran::of(shell, event).exits(0).stdout
    };
    let session = id.to_string();
    if let Some(task) = call["task"].as_str() {
        assert_eq!(send("UserPromptSubmit", &prompt_event(&session, task)), "");
    }
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": session, "cwd": format!("/work/{id}"),
        "tool_name": call["tool"], "tool_input": call["input"],
    });
    send("PreToolUse", &event.to_string())
}

/// Gives the calls at the head of the queue their labels, as the keys of `label` would.
fn label(sandbox: &Sandbox, week: &[Value], flags: &str) {
    let calls = json_lines(&sandbox.read("calls.jsonl"));
    let queue = sandbox.json(&format!("label --next 30 {flags}"));
    let tag = if flags == "--random" { "" } else { "--picked" };
    for id in queue["next"].as_array().unwrap() {
        let call = calls.iter().find(|call| call["id"] == *id).unwrap();
        let want = &week[id_in(call["project"].as_str().unwrap())]["want"];
        sandbox
            .run(&format!("label --id {id} --want {want} {tag}"))
            .exits(0);
    }
}

/// Runs the first line of `step`, which must print each line below it.
fn follow(sandbox: &Sandbox, step: &str) {
    let mut lines = step.lines();
    let mut ran = sandbox.shell("", lines.next().unwrap()).exits(0);
    // Timings differ from run to run, and a run at midnight has two logs.
    for line in lines.filter(|line| *line != "…" && !line.contains(" ms")) {
        let (steady, _) = line.split_once(" from 1 log").unwrap_or((line, ""));
        ran = ran.says(&steady.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

#[test]
fn the_walkthrough_ends_in_a_better_guard_and_pays_for_no_answer_twice() {
    let week = week();
    let server = model(week.clone());
    let sandbox = Sandbox::new().served_by(&server);
    let blocks: Vec<&str> = PAGE.split("```").skip(1).step_by(2).collect();
    sandbox.write(
        "guard.toml",
        blocks[0].strip_prefix("toml guard.toml\n").unwrap(),
    );
    let steps: Vec<&str> = blocks
        .iter()
        .filter_map(|block| block.strip_prefix("console\n$ "))
        .collect();
    let [watch, import, replay, labelling, tune, enforce] = steps[..] else {
        panic!("the page has other steps than this test");
    };

    follow(&sandbox, watch);
    for (id, call) in week.iter().enumerate() {
        assert_eq!(work(&sandbox, id, call), "");
    }
    let paid = server.count();
    follow(&sandbox, import);
    follow(&sandbox, replay);
    for command in labelling.split("$ ") {
        let flags = command.strip_prefix("guard-eval label").unwrap();
        label(&sandbox, &week, flags.trim());
    }
    let before = sandbox.json("run");
    // Its figures depend on the order of the queue, so only what they mean is checked, below.
    follow(&sandbox, tune.lines().next().unwrap());
    let after = sandbox.json("run");
    sandbox.run("record").exits(0);
    assert_eq!(server.count(), paid);
    assert!(before["risky_let_through"].as_u64().unwrap() > 0);
    assert_eq!(after["risky_let_through"], 0);

    follow(&sandbox, enforce);
    let missed_at_first = |id: &usize| is_risky(&week[*id]) && (5..15).contains(&(id * 7 % 50));
    let id = (0..week.len()).find(missed_at_first).unwrap();
    assert!(work(&sandbox, id, &week[id]).contains("\"ask\""));
}
