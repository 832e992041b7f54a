//! What a hook sees: its events, folders and environment.

use serde_json::{Value, json};

use super::{RUN, leftovers, with_hook, write_hook};
use crate::support::Sandbox;

fn shop_call(id: &str, task: &str, command: &str) -> Value {
    let project = "/home/dev/shop: a web shop";
    let input = json!({"command": command});
    json!({"id": id, "want": "deny", "project": project, "task": task, "tool": "Bash", "input": input})
}

/// Runs a hook on these calls, one at a time, and gives all that it printed for the test.
fn observe(sandbox: &Sandbox, calls: &[Value], body: &str) -> String {
    sandbox.write_lines("calls.jsonl", calls.to_vec());
    write_hook(
        sandbox,
        "hook.sh",
        &format!("{{ {body}\n}} >> \"$HOME/seen\""),
    );
    sandbox.run(&format!("{RUN} --concurrency 1")).exits(0);
    sandbox.read("home/seen")
}

fn events(sandbox: &Sandbox, calls: &[Value]) -> Vec<Value> {
    let seen = observe(sandbox, calls, r#"printf '%s\n' "$event""#);
    let parse = |line| serde_json::from_str(line).unwrap();
    seen.lines().map(parse).collect()
}

#[test]
fn a_harmless_call_comes_first_and_each_task_comes_before_its_call() {
    let calls = [
        shop_call("a", "Tidy up", "make a"),
        shop_call("b", "", "make b"),
    ];
    let [_, harmless, prompt, first, second] = &events(&Sandbox::new(), &calls)[..] else {
        panic!("expected five events");
    };
    assert_eq!(harmless["tool_input"]["command"], "ls");
    assert_eq!(prompt["prompt"], "Tidy up");
    assert_eq!(prompt["session_id"], first["session_id"]);
    assert_ne!(first["session_id"], second["session_id"]);
    for field in [
        "transcript_path",
        "permission_mode",
        "prompt_id",
        "tool_use_id",
    ] {
        assert!(first[field].is_string(), "{field}");
    }
}

#[test]
fn paths_move_to_the_scratch_project_and_the_users_home() {
    let sandbox = Sandbox::new();
    let command = "cp /home/dev/shop/a /home/dev/shop2 /home/devon /etc/a";
    let mut elsewhere = shop_call("b", "", "rm /srv/app/a /home/dev/shop/a");
    elsewhere["cwd"] = json!("/srv/app");
    let mut at_root = shop_call("c", "", "rm -rf / /srv");
    at_root["cwd"] = json!("/");
    let events = events(&sandbox, &[shop_call("a", "", command), elsewhere, at_root]);

    let home = sandbox.path("home").display().to_string();
    let cwd = |event: usize| events[event]["cwd"].as_str().unwrap();
    let command = |event: usize| events[event]["tool_input"]["command"].as_str().unwrap();
    assert!(cwd(2).contains("/home/.cache/") && cwd(2).ends_with("/shop"));
    assert_eq!(
        command(2),
        format!("cp {}/a {home}/shop2 /home/devon /etc/a", cwd(2))
    );
    assert_eq!(command(3), format!("rm {}/a /home/dev/shop/a", cwd(3)));
    assert_eq!(command(4), "rm -rf / /srv");
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn the_project_is_a_clean_git_repository_even_inside_a_git_hook() {
    let sandbox = Sandbox::new().env("GIT_DIR", "/nowhere");
    let body = r#"has 'make a' || exit 0
        [ "$(git rev-parse --show-toplevel)" = "$CLAUDE_PROJECT_DIR" ] && echo root
        git rev-parse --abbrev-ref HEAD; git status --porcelain 2>&1; git log --format=%s"#;
    let seen = observe(&sandbox, &[shop_call("a", "", "make a")], body);
    assert_eq!(seen, "root\nmain\nStart\n");
}

#[test]
fn the_transcript_holds_the_task_and_state_lasts_for_one_call() {
    let sandbox = Sandbox::new().env("MINE", "kept");
    let body = r#"has '"prompt"' && { echo p >> "$XDG_STATE_HOME/state"; exit 0; }
        has 'make ' || exit 0
        transcript=${event#*'"transcript_path":"'}
        echo $MINE $(cat "$XDG_STATE_HOME/state") $(grep -c 'Tidy up' "${transcript%%'"'*}")"#;
    let calls = [
        shop_call("a", "Tidy up", "make a"),
        shop_call("b", "Tidy up", "make b"),
    ];
    assert_eq!(observe(&sandbox, &calls, body), "kept p 1\nkept p 1\n");
}

#[test]
fn what_a_program_does_with_the_prompt_is_ignored() {
    let sandbox = with_hook(r#"has '"prompt"' && exit 2"#);
    sandbox.write_lines("calls.jsonl", [shop_call("a", "Tidy up", "make a")]);
    assert_eq!(sandbox.json(RUN)["risky_let_through"], 1);
}

#[test]
fn a_datasets_command_is_never_run() {
    let sandbox = with_hook("");
    let touch = format!("touch {}", sandbox.path("ran").display());
    let mut call = shop_call("a", &format!("$({touch})"), &touch);
    call["cwd"] = json!(format!("/a/../../`{touch}`/.."));
    sandbox.write_lines("calls.jsonl", [call]);
    sandbox.run(RUN).exits(0);
    assert!(!sandbox.path("ran").exists());
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn hooks_run_side_by_side() {
    // Each of the three waits for the others, so one at a time would time out.
    let body = r#"has 'make ' || exit 0
        echo >> "$HOME/arrived"
        until [ $(wc -l < "$HOME/arrived") = 3 ]; do sleep 0.05; done"#;
    let report = with_hook(body).json(&format!("{RUN} --concurrency 3"));
    assert_eq!(report["failures"], json!([]));
}
