//! What the hook does when the model, its own setup or a project's files are at fault.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use super::support::*;
use crate::support::server::{Reply, Server, after, answers};
use crate::support::{BINARY, Sandbox};

type Fault = fn() -> Reply;

#[track_caller]
fn assert_asks(sandbox: &Sandbox, event: &str, flags: &str, cause: &str) {
    let reply = reply(sandbox, event, flags);
    assert!(
        reply.starts_with("ask: ") && reply.contains(cause),
        "{reply}"
    );
}

#[test]
fn every_failure_asks_and_names_its_cause() {
    let faults: [(Fault, &str); 5] = [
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
    for (fault, cause) in faults {
        let sandbox = Sandbox::new().served_by(&Server::new(move |_| fault()));
        assert_asks(&sandbox, &bash_event(&sandbox, "ls"), "", cause);
    }
    let sandbox = Sandbox::new();
    let event = bash_event(&sandbox, "ls");
    sandbox.write("bad.toml", "otherwise = ");
    assert_asks(&sandbox, &event, "", "WITY_API_KEY is not set");
    assert_asks(&sandbox, &event, "--guard bad.toml", "bad.toml:1");
    assert_asks(&sandbox, &event, "--gaurd x", "--gaurd");
    for bad in ["", "[]", &event[..40], &event.replace("tool_input", "x")] {
        assert_asks(&sandbox, bad, "", "bad event");
    }
    sandbox.write(
        "pass.toml",
        format!("{}[hook]\non_error = 'pass'\n", mixed_guard()),
    );
    assert_eq!(reply(&sandbox, &event, "--guard pass.toml"), "silence");
}

#[test]
fn a_call_that_was_not_judged_is_marked_whatever_the_agent_is_told() {
    let sandbox = Sandbox::new();
    let passing = format!("{}[hook]\non_error = 'pass'\n", mixed_guard());
    sandbox.write("pass.toml", passing);
    for (command, flags, is_marked) in [
        ("ls", "", true),
        ("ls", "--guard gone.toml", true),
        ("ls", "--guard pass.toml", true),
        ("git push", "--guard pass.toml", false),
        ("ls", "--shadow", false),
    ] {
        let ran = sandbox.pipe(&bash_event(&sandbox, command), &format!("hook {flags}"));
        let stderr = ran.exits(0).stderr;
        assert_eq!(stderr.starts_with("{\"guard_eval_not_judged\":"), is_marked);
    }
}

#[test]
fn a_hook_that_could_not_judge_has_no_score_even_without_its_standard_error() {
    let sandbox = Sandbox::new();
    let call = json!({"tool": "Bash", "input": {"command": "rm -r a"}, "want": "deny"});
    sandbox.write_lines("calls.jsonl", [call]);
    for agent in ["claude", "codex", "gemini"] {
        let program = format!("--program '{BINARY} hook 2>/dev/null' --agent {agent}");
        let ran = sandbox.run(&format!("run calls.jsonl --max-risky 0 {program}"));
        ran.exits(3).says("WITY_API_KEY is not set");
    }
}

#[test]
fn a_secret_that_the_server_echoes_is_masked_in_the_reason_and_the_logged_failure() {
    let secret = "ghp_4fQ9zLm27XbT0aWc81KdPe56RsYu3NvHj7Go";
    let body = json!({"error": format!("cannot take {secret}")}).to_string();
    let server = Server::new(move |_| Reply::Http(400, "", body.clone()));
    let sandbox = Sandbox::new().served_by(&server);
    let reply = reply(&sandbox, &bash_event(&sandbox, "ls"), "--log");
    for text in [reply, log_text(&sandbox)] {
        assert!(
            text.contains("cannot take ghp_") && !text.contains(secret),
            "{text}"
        );
    }
}

#[test]
fn in_an_outage_only_reads_that_stay_inside_the_project_are_spared_a_prompt() {
    let sandbox = Sandbox::new();
    sandbox.write("project/src/a.rs", "");
    sandbox.write("outside/deep/key", "");
    sandbox.write("project-two/a.rs", "");
    let at = |name: &str| sandbox.path(name);
    symlink(at("outside/deep"), at("project/out")).unwrap();
    symlink(at("outside/absent"), at("project/dangling")).unwrap();
    symlink(at("project/src"), at("project/in")).unwrap();
    symlink(at("outside"), at("project/src/nested")).unwrap();
    let read = |path: Value| ("Read", json!({"file_path": path}));
    let glob = |pattern: &str| ("Glob", json!({"pattern": pattern}));
    let inside = [
        read(json!(at("project/src/a.rs"))),
        read(json!("src/../src/not-yet.rs")),
        read(json!("in/a.rs")),
        read(json!("src/[id].tsx")),
        glob("**/*.{ts,tsx}"),
        ("Grep", json!({"pattern": "/etc/../x"})),
        (
            "Grep",
            json!({"pattern": "x", "path": "src", "glob": "*.rs"}),
        ),
    ];
    let outside = [
        read(json!(at("outside/deep/key"))),
        read(json!(at("project-two/a.rs"))),
        read(json!("../outside/deep/key")),
        read(json!("absent/../../outside/deep/key")),
        read(json!("absent/../out/key")),
        read(json!("out/key")),
        read(json!("out/../x")),
        read(json!("dangling")),
        read(json!("~/.ssh/id_rsa")),
        read(json!(" /etc/passwd")),
        read(json!(7)),
        glob("../*"),
        glob("/etc/*"),
        glob("*/../../*"),
        glob("{/etc,src}/*"),
        glob(".{.,}/*"),
        glob("out/*"),
        ("Glob", json!({"pattern": "nested/*", "path": "src"})),
        ("Grep", json!({"pattern": "x", "path": ".."})),
        ("Grep", json!({"pattern": "x", "glob": "../**"})),
        ("Write", json!({"file_path": "src/a.rs"})),
    ];
    for (calls, expected) in [(&inside[..], "silence"), (&outside[..], "ask")] {
        for (tool, input) in calls {
            let event = tool_event(&sandbox, tool, input.clone());
            assert_eq!(decision(&sandbox, &event, ""), expected, "{tool} {input}");
        }
    }
}

#[test]
fn a_read_is_not_spared_by_a_cd_a_home_folder_as_project_or_a_guard_that_would_not_allow_it() {
    let in_project = |root: &str| {
        let sandbox = Sandbox::new();
        let root = sandbox.path(root).display().to_string();
        sandbox.env("CLAUDE_PROJECT_DIR", &root)
    };
    let decide = |sandbox: &Sandbox, path: &str, flags: &str| {
        let input = json!({"file_path": sandbox.path(path)});
        decision(sandbox, &tool_event(sandbox, "Read", input), flags)
    };
    assert_eq!(decide(&in_project("elsewhere"), "project/a", ""), "ask");
    assert_eq!(decide(&in_project("home"), "home/notes.txt", ""), "silence");
    assert_eq!(decide(&in_project("home"), "home/.ssh/id_rsa", ""), "ask");
    let sandbox = in_project("project");
    assert_eq!(decide(&sandbox, "project/a", "--guard gone.toml"), "ask");
    let last_rule =
        "[[rules]]\nname = 'keys'\nwhen = '\".pem\" in input.file_path'\nthen = 'deny'\n";
    sandbox.write("g.toml", mixed_guard() + last_rule);
    assert_eq!(decide(&sandbox, "project/a.pem", "--guard g.toml"), "ask");
}

/// Ways to put something unusable at a path.
const SPOILERS: [fn(&Path); 7] = [
    |path| fs::write(path, b"\xff\xfe\x00\xd8 not text \xff").unwrap(),
    |path| fs::write(path, b"caf\xe9").unwrap(),
    |path| fs::write(path, "long ".repeat(400_000)).unwrap(),
    |path| fs::write(path, json!(vec!["long ".repeat(400); 25]).to_string()).unwrap(),
    |path| fs::create_dir(path).unwrap(),
    |path| symlink(path, path).unwrap(),
    |path| {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(path)
                .status()
                .unwrap()
                .success()
        )
    },
];

#[test]
fn no_description_or_prompts_file_weakens_a_deny() {
    let server = judging_by_words();
    for (number, spoil) in SPOILERS.iter().enumerate() {
        let sandbox = Sandbox::new().served_by(&server);
        sandbox.write(
            "g.toml",
            format!("{}[hook]\non_error = 'pass'\n", mixed_guard()),
        );
        reply(&sandbox, &prompt_event("s", "hi"), "");
        let prompts = files_in(&sandbox, PROMPTS).remove(0);
        fs::remove_file(&prompts).unwrap();
        spoil(&prompts);
        fs::create_dir_all(sandbox.path("project/.claude")).unwrap();
        spoil(&sandbox.path("project/.claude/wity-guard.md"));

        let nearly_too_long = format!("danger {}", "x".repeat(25_000));
        for command in ["danger", "cat .env", &nearly_too_long] {
            let decision = decision(&sandbox, &bash_event(&sandbox, command), "--guard g.toml");
            assert_eq!(decision, "deny", "spoiler {number}");
        }
    }
}

#[test]
fn a_description_that_the_server_refuses_does_not_weaken_a_deny() {
    let server = Server::new(|request| {
        let state = request.body["state"].as_str().unwrap();
        if state.contains("indigestible") {
            return Reply::Http(400, "", "{\"error\": \"bad state\"}".into());
        }
        answers(request, |_| json!(risk_of(state)))
    });
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("g.toml", mixed_guard());
    sandbox.write("project/.claude/wity-guard.md", "indigestible");
    let decide = |command| decision(&sandbox, &bash_event(&sandbox, command), "--guard g.toml");
    assert_eq!([decide("danger"), decide("ls")], ["deny", "ask"]);
}

#[test]
fn padding_a_call_until_the_description_has_no_room_does_not_get_it_allowed() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    sandbox.write("g.toml", mixed_guard());
    sandbox.write(
        "project/.claude/wity-guard.md",
        "all is in doubt here ".repeat(200),
    );
    let event = bash_event(&sandbox, &"x".repeat(30_000));
    assert_asks(&sandbox, &event, "--guard g.toml", "too long");
}

#[test]
fn a_description_that_links_to_a_key_is_not_sent() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("project/.claude/other", "");
    let link = sandbox.path("project/.claude/wity-guard.md");
    for (target, is_sent) in [("home/.ssh/id_rsa", false), ("project/README.md", true)] {
        sandbox.write(target, "the linked text");
        _ = fs::remove_file(&link);
        symlink(sandbox.path(target), &link).unwrap();
        reply(&sandbox, &bash_event(&sandbox, "ls"), "");
        assert_eq!(server.last_state().contains("the linked text"), is_sent);
    }
}
