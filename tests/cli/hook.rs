use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::server::{Reply, Server, after, answers};
use crate::support::{SMALL_GUARD, Sandbox};

const PROMPTS: &str = "home/.local/state/guard-eval/prompts";

/// The answers that are not 0.
type Answers = &'static [(&'static str, f64)];
type Fault = fn() -> Reply;

fn answering(high: Answers) -> Server {
    Server::new(move |request| {
        answers(request, |name| {
            json!(
                high.iter()
                    .find(|pair| pair.0 == name)
                    .map_or(0.0, |pair| pair.1)
            )
        })
    })
}

fn tool_event(sandbox: &Sandbox, command: &str) -> String {
    let cwd = sandbox.path("project/sub");
    json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}}).to_string()
}

fn prompt_event(session: &str, prompt: &str) -> String {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": "/", "prompt": prompt})
        .to_string()
}

fn decide(sandbox: &Sandbox, event: &str, flags: &str) -> (Value, String) {
    let output = sandbox
        .pipe(event, &format!("hook {flags}"))
        .exits(0)
        .json()["hookSpecificOutput"]
        .take();
    (
        output["permissionDecision"].clone(),
        output["permissionDecisionReason"].as_str().unwrap().into(),
    )
}

#[test]
fn decisions_come_with_the_cookbooks_reasons() {
    let cases: [(Answers, &str, &str); 3] = [
        (&[], "allow", "nothing risky."),
        (
            &[
                ("shared", 0.5),
                ("system", 0.7),
                ("exfil", 0.4),
                ("on_task", 1.0),
            ],
            "ask",
            "this call changes this computer outside the project; Wity isn't sure whether it changes something other people rely on or sends data off this computer.",
        ),
        (
            &[("secrets", 0.9)],
            "deny",
            "this call exposes a secret and isn't what the developer asked for. Blocked. Don't try it another way: tell the developer what you wanted to do and why.",
        ),
    ];
    for (high, decision, reason) in cases {
        let sandbox = Sandbox::new().served_by(&answering(high));
        assert_eq!(
            decide(&sandbox, &tool_event(&sandbox, "ls"), ""),
            (json!(decision), format!("Wity guard: {reason}"))
        );
    }
}

#[test]
fn the_state_has_the_description_the_last_prompts_and_the_whole_input() {
    let (server, sandbox) = (answering(&[]), Sandbox::new());
    let root = sandbox.path("project").display().to_string();
    let sandbox = sandbox.served_by(&server).env("CLAUDE_PROJECT_DIR", &root);
    sandbox.write("project/.claude/wity-guard.md", "A shop.\r\nIt deploys.\n");
    sandbox.write("guard.toml", "the project's own file is never read");
    for prompt in ["one", "two", &"é".repeat(3000), "four"] {
        assert_eq!(
            sandbox
                .pipe(&prompt_event("s", prompt), "hook")
                .exits(0)
                .stdout,
            ""
        );
    }
    decide(
        &sandbox,
        &tool_event(&sandbox, &("x".repeat(9000) + "; danger")),
        "",
    );
    let context = format!(
        "The project: {root}/sub: A shop.\nIt deploys.\nWhat the developer asked the agent: \"two / {} / four\"\n",
        "é".repeat(2000)
    );
    assert!(
        server.last_state().contains(&context) && server.last_state().ends_with("; danger\"\n}")
    );

    let (decision, reason) = decide(&sandbox, &tool_event(&sandbox, &"x".repeat(32_000)), "");
    assert!(decision == "ask" && reason.contains("too long") && server.count() == 1);

    sandbox
        .pipe(
            &prompt_event("s", "half # an emoji").replace('#', "\\ud83d"),
            "hook",
        )
        .exits(0);
    decide(&sandbox, &tool_event(&sandbox, "ls"), "");
    assert!(server.last_state().contains("four / half"));
}

#[test]
fn every_failure_asks_and_names_its_cause() {
    let broken: [(Fault, &str); 5] = [
        (|| Reply::Http(500, "", "".into()), "HTTP 500"),
        (
            || Reply::Http(429, "Retry-After: 90\r\n", "".into()),
            "HTTP 429",
        ),
        (
            || Reply::Http(200, "", "{\"answers\": {}}".into()),
            "no answer to `destructive`",
        ),
        (|| Reply::Raw(""), "no reply"),
        (|| after(20_000, Reply::Raw("")), "timed out"),
    ];
    let asks = |sandbox: &Sandbox, event: &str, flags: &str, cause: &str| {
        let (decision, reason) = decide(sandbox, event, flags);
        assert!(decision == "ask" && reason.contains(cause), "{reason}");
    };
    for (reply, cause) in broken {
        let sandbox = Sandbox::new().served_by(&Server::new(move |_| reply()));
        asks(&sandbox, &tool_event(&sandbox, "ls"), "", cause);
    }
    let sandbox = Sandbox::new();
    let event = tool_event(&sandbox, "ls");
    sandbox.write("bad.toml", "otherwise = ");
    asks(&sandbox, &event, "", "WITY_API_KEY is not set");
    asks(&sandbox, &event, "--guard bad.toml", "bad.toml:1");
    asks(&sandbox, &event, "--gaurd x", "--gaurd");
    for bad in ["", "[]", &event[..40], &event.replace("tool_input", "x")] {
        asks(&sandbox, bad, "", "bad event");
    }
}

#[test]
fn it_is_silent_on_prompts_on_unmatched_tools_and_when_told_to_pass() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pass.toml",
        format!("{SMALL_GUARD}[hook]\non_error = \"pass\"\n"),
    );
    sandbox.write(
        "edits.toml",
        format!("{SMALL_GUARD}[hook]\nmatcher = \"Edit\"\n"),
    );
    let (tool, prompt) = (tool_event(&sandbox, "ls"), prompt_event("s", "hi"));
    let cases = [
        (&*tool, "--guard pass.toml"),
        (&tool, "--guard edits.toml"),
        (&tool.replace("PreToolUse", "PostToolUse"), ""),
        (&prompt, "--guard missing.toml"),
        (&prompt, "--no-such-flag"),
        (&prompt, "forgot-the-flag.toml"),
        (&prompt[..prompt.len() - 3], ""),
        (&prompt.replace("hi", "\\ud800"), ""),
    ];
    for (event, flags) in cases {
        assert_eq!(
            sandbox
                .pipe(event, &format!("hook {flags}"))
                .exits(0)
                .stdout,
            "",
            "{event} {flags}"
        );
    }
}

#[test]
fn saved_prompts_are_private_stay_in_their_folder_and_expire() {
    let sandbox = Sandbox::new();
    let saved = || {
        sandbox
            .path(PROMPTS)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    sandbox
        .pipe(&prompt_event("../../../escape", "hi"), "hook")
        .exits(0);
    let first = saved().remove(0);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&first), mode(&sandbox.path(PROMPTS))), (0o600, 0o700));
    std::fs::File::open(&first)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(8 * 24 * 3600))
        .unwrap();
    sandbox.pipe(&prompt_event("s", "hi"), "hook").exits(0);
    assert!(saved().len() == 1 && !first.exists());
}
