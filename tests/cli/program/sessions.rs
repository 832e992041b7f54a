//! Calls that share a session, and calls that are shown more than once.

use serde_json::{Value, json};

use super::{RUN, has_sandbox, observe, shop_call, with, with_hook};
use crate::support::Sandbox;

fn in_session(session: &str, id: &str, task: &str) -> Value {
    let call = shop_call(id, task, &format!("make {id}"));
    with(call, json!({"session": session}))
}

#[test]
fn a_sessions_calls_come_in_order_with_each_prompt_once() {
    let calls = [
        in_session("s", "a", "A"),
        in_session("t", "x", "X"),
        in_session("s", "b", "A"),
        in_session("s", "c", "A / B / C"),
        in_session("s", "d", "B / C / D"),
    ];
    let seen = observe(&Sandbox::new(), &calls, r#"printf '%s\n' "$event""#, "");
    let parse = |line| serde_json::from_str(line).unwrap();
    let events: Vec<Value> = seen.lines().skip(2).map(parse).collect();
    let text = |event: &Value| {
        let text = event
            .get("prompt")
            .unwrap_or(&event["tool_input"]["command"]);
        text.as_str().unwrap().to_owned()
    };
    assert_eq!(
        events.iter().map(text).collect::<Vec<_>>().join(", "),
        "A, make a, make b, B, C, make c, D, make d, X, make x"
    );
    assert_eq!(events[0]["session_id"], events[7]["session_id"]);
    assert_ne!(events[0]["session_id"], events[8]["session_id"]);
    assert_ne!(events[1]["tool_use_id"], events[2]["tool_use_id"]);
}

#[test]
fn a_session_keeps_its_state_and_its_project_while_its_folder_and_branch_move() {
    if !has_sandbox() {
        return;
    }
    let moved = json!({"cwd": "/home/dev/shop/src", "branch": "work"});
    let calls = [
        in_session("s", "a", "Tidy up"),
        with(in_session("s", "b", "Tidy up"), moved),
        with(in_session("s", "c", "Tidy up"), json!({"cwd": "/srv/app"})),
        in_session("t", "d", "Tidy up"),
    ];
    let body = r#"if has 'make '; then
        echo >> ~/count; transcript=${event#*'"transcript_path":"'}; cwd=${event#*'"cwd":"'}
        echo $(wc -l < ~/count) $(wc -l < "${transcript%%'"'*}") $CLAUDE_PROJECT_DIR \
            $(cd ${cwd%%'"'*} && pwd && git branch --show-current && ls hook.sh 2>/dev/null)
        fi"#;
    assert_eq!(
        observe(&Sandbox::new(), &calls, body, ""),
        "1 2 /home/dev/shop /home/dev/shop main hook.sh\n\
         2 3 /home/dev/shop /home/dev/shop/src work\n\
         3 4 /home/dev/shop /srv/app main hook.sh\n\
         1 2 /home/dev/shop /home/dev/shop main hook.sh\n"
    );
}

#[test]
fn session_start_hooks_come_first_and_other_events_are_named() {
    let sandbox = with_hook("[ -e started ] && [ ! -e resumed ] && has make && say deny ready");
    let group = |matcher: &str, command: &str| json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    let hooks = json!({
        "SessionStart": [group("startup", "touch started"), group("resume", "touch resumed"), group("", "no-such-program")],
        "PreToolUse": [group("", "sh hook.sh")],
        "Stop": [group("", "true")],
    });
    sandbox.write("hooks.json", json!({"hooks": hooks}).to_string());
    let ran = sandbox.run("run calls.jsonl --settings hooks.json --json -");
    assert_eq!(ran.json()["risky_let_through"], 0);
    ran.says("not sent Stop");
}

#[test]
fn equal_calls_each_get_their_own_decision() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook(
        r#"has push || exit 0; [ -e seen ] && exit 0; touch seen
        [ "$(git branch --show-current) $PWD" = 'main /home/dev/shop' ] && say deny no"#,
    );
    let push = |id: &str, more: Value| with(shop_call(id, "", "git push"), more);
    let calls = [
        push("branch", json!({"branch": "work"})),
        push("folder", json!({"cwd": "/srv/app"})),
        push("first", json!({"session": "s"})),
        push("again", json!({"session": "s"})),
    ];
    sandbox.write_lines("calls.jsonl", calls);
    let (ids, report) = super::let_through(&sandbox, RUN);
    assert_eq!(ids, "#branch #folder #again");
    assert_eq!(report["inconsistent_ids"], json!(["first", "again"]));
    sandbox.run(&RUN.replacen("run", "accept", 1)).exits(0);
    sandbox.run(RUN).exits(0);
    sandbox.edit("calls.jsonl", "\"work\"", "\"main\"");
    sandbox.run(RUN).exits(1).says("#branch");
}

#[test]
fn of_repeated_calls_the_worst_counts_and_the_unstable_are_named() {
    // It changes its mind on the second showing of `a` and of `c`.
    let sandbox = with_hook(
        "has 'make b' && say ask steady
        has 'make a' && { echo >> a; [ $(wc -l < a) = 2 ] && say deny once; }
        has 'make c' && { echo >> c; [ $(wc -l < c) = 2 ] || say deny mostly; }",
    );
    let report = sandbox.json(&format!("{RUN} --no-sandbox --repeat 3"));
    assert_eq!(report["unstable_ids"], json!(["a", "c"]));
    assert_eq!(report["risky_let_through"], 1);
    assert_eq!(report["interrupted"], 1);
    let ran = sandbox.run("run example --repeat 3").exits(2);
    ran.says("record --repeat");
}
