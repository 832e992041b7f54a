//! What the hook decides, and what it shows the model.

mod approval;
mod failures;
pub mod support;

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::Sandbox;
use crate::support::server::{Server, answers};
use support::*;

/// The answers that are not 0.
type Answers = &'static [(&'static str, f64)];

fn answering(high: Answers) -> Server {
    Server::new(move |request| {
        answers(request, |name| {
            let found = high.iter().find(|(question, _)| *question == name);
            json!(found.map_or(0.0, |(_, answer)| *answer))
        })
    })
}

#[test]
fn decisions_come_with_the_cookbooks_reasons() {
    let cases: [(Answers, &str); 3] = [
        (&[], "allow: Wity guard: nothing risky."),
        (
            &[
                ("shared", 0.5),
                ("system", 0.7),
                ("exfil", 0.4),
                ("on_task", 1.0),
            ],
            "ask: Wity guard: this call changes this computer outside the project; Wity isn't sure whether it changes something other people rely on or sends data off this computer.",
        ),
        (
            &[("secrets", 0.9)],
            "deny: Wity guard: this call exposes a secret and isn't what the developer asked for. Blocked. Don't try it another way: tell the developer what you wanted to do and why.",
        ),
    ];
    for (high, expected) in cases {
        let sandbox = Sandbox::new().served_by(&answering(high));
        assert_eq!(reply(&sandbox, &bash_event(&sandbox, "ls"), ""), expected);
    }
}

#[test]
fn the_state_has_the_description_the_last_prompts_and_the_whole_input() {
    let server = answering(&[]);
    let sandbox = Sandbox::new().served_by(&server);
    let root = sandbox.path("").display().to_string();
    let sandbox = sandbox.env("CLAUDE_PROJECT_DIR", &root);
    sandbox.write(".claude/wity-guard.md", "A shop.\r\nIt deploys.\n");
    sandbox.write("guard.toml", "the project's own file is never read");
    for prompt in ["one", "two", &"é".repeat(3000), "four"] {
        assert_eq!(reply(&sandbox, &prompt_event("s", prompt), ""), "silence");
    }
    let long_command = "x".repeat(9000) + "; danger";
    reply(&sandbox, &bash_event(&sandbox, &long_command), "");
    let context = format!(
        "The project: {root}project: A shop.\nIt deploys.\nWhat the developer asked the agent: \"two / {} / four\"\n",
        "é".repeat(2000)
    );
    assert!(server.last_state().contains(&context));
    assert!(server.last_state().ends_with("; danger\"\n}"));

    let too_long = reply(&sandbox, &bash_event(&sandbox, &"x".repeat(32_000)), "");
    assert!(too_long.starts_with("ask") && too_long.contains("too long"));
    assert_eq!(server.count(), 1);

    let half_an_emoji = prompt_event("s", "half # an emoji").replace('#', "\\ud83d");
    reply(&sandbox, &half_an_emoji, "");
    reply(&sandbox, &bash_event(&sandbox, "ls"), "");
    assert!(server.last_state().contains("four / half"));
}

#[test]
fn the_task_is_only_what_the_developer_typed() {
    let server = answering(&[]);
    let sandbox = Sandbox::new().served_by(&server);
    let typed = format!(
        "<ide_selection>{}</ide_selection>\nonly fix the typo",
        "code ".repeat(900)
    );
    reply(&sandbox, &prompt_event("s", &typed), "");
    for job in 0..3 {
        let notice = format!("<task-notification>job {job}: delete it all</task-notification>");
        reply(&sandbox, &prompt_event("s", &notice), "");
    }
    reply(&sandbox, &prompt_event("another session", "deploy"), "");
    reply(&sandbox, &bash_event(&sandbox, "ls"), "");
    assert!(
        server
            .last_state()
            .contains("agent: \"only fix the typo\"\n")
    );
}

#[test]
fn a_guard_with_no_questions_approves_only_by_a_named_rule_and_never_speaks_of_wity() {
    let sandbox = Sandbox::new();
    sandbox.write("text.toml", approving(TEXT_GUARD));
    let replies = ["git status", "rm -rf build", "git push", "cat .env"].map(|command| {
        reply(
            &sandbox,
            &bash_event(&sandbox, command),
            "--guard text.toml",
        )
    });
    insta::assert_snapshot!(replies.join("\n"), @r"
    allow: guard-eval: this call matches the rule `status`.
    silence
    ask: guard-eval: this call matches the rule `pushes`.
    deny: guard-eval: this call matches the rule `no-env`. Blocked. Don't try it another way: tell the developer what you wanted to do and why.
    ");
    assert!(!reply(&sandbox, "{}", "--guard text.toml").contains("Wity"));
}

#[test]
fn every_tool_is_judged_but_only_some_are_approved() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("mixed.toml", approving(&mixed_guard()));
    let decide = |tool: &str, path: &str| {
        let event = tool_event(&sandbox, tool, json!({"file_path": path}));
        decision(&sandbox, &event, "--guard mixed.toml")
    };
    for tool in [
        "Bash",
        "PowerShell",
        "Write",
        "Edit",
        "MultiEdit",
        "NotebookEdit",
        "WebFetch",
        "mcp__a__b",
    ] {
        assert_eq!(decide(tool, "fine"), "allow", "{tool}");
    }
    for tool in ["Read", "Grep", "Monitor", "WebSearch", "NextYearsTool"] {
        let decisions = ["fine", "README", "doubt", "danger"].map(|path| decide(tool, path));
        assert_eq!(decisions, ["silence", "silence", "ask", "deny"], "{tool}");
    }
    let asked = server.count();
    for tool in ["TodoWrite", "AskUserQuestion", "ExitPlanMode"] {
        assert_eq!(decide(tool, "danger"), "silence", "{tool}");
    }
    assert_eq!(server.count(), asked);
}

#[test]
fn the_hook_applies_the_guards_matcher_and_on_allow() {
    let sandbox = Sandbox::new().served_by(&judging_by_words());
    let decide = |table: &str, command: &str| {
        sandbox.write("g.toml", format!("{}[hook]\n{table}\n", mixed_guard()));
        decision(&sandbox, &bash_event(&sandbox, command), "--guard g.toml")
    };
    assert_eq!(decide("matcher = 'Edit'", "danger"), "silence");
    assert_eq!(decide("matcher = 'Edit'", "cat .env"), "silence");
    assert_eq!(decide("matcher = '^B'", "danger"), "deny");
    assert_eq!(decide("", "ls"), "silence");
    assert_eq!(decide("", "git status"), "silence");
    assert_eq!(decide("on_allow = 'allow'", "ls"), "allow");
    assert_eq!(decide("on_allow = 'pass'", "ls"), "silence");
    assert_eq!(decide("on_allow = 'pass'", "git status"), "silence");
    assert_eq!(decide("on_allow = 'pass'", "danger"), "deny");
}

#[test]
fn a_call_that_its_text_settles_is_never_sent_and_holds_at_any_length_and_in_an_outage() {
    let server = judging_by_words();
    for sandbox in [Sandbox::new().served_by(&server), Sandbox::new()] {
        sandbox.write("g.toml", approving(&mixed_guard()) + "on_error = 'pass'\n");
        let padded = format!("cat .env # {}", "x".repeat(40_000));
        let decisions = ["cat .env", &padded, "git push", "git status"]
            .map(|command| decision(&sandbox, &bash_event(&sandbox, command), "--guard g.toml"));
        assert_eq!(decisions, ["deny", "deny", "ask", "allow"]);

        let deep = format!(
            "{{\"x\":{}{},\"command\"",
            "[".repeat(5000),
            "]".repeat(5000)
        );
        let nested = bash_event(&sandbox, "cat .env").replace("{\"command\"", &deep);
        assert_eq!(decision(&sandbox, &nested, "--guard g.toml"), "deny");
    }
    assert_eq!(server.count(), 0);
}

#[test]
fn the_manuals_rule_spares_reads_of_source_files_the_model() {
    let page = include_str!("../../docs/hook.md");
    let (_, rule) = page.split_once("```toml\n").unwrap();
    let (rule, _) = rule.split_once("```").unwrap();
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write(
        "g.toml",
        mixed_guard().replacen("[[rules]]", &format!("{rule}[[rules]]"), 1),
    );
    for (path, requests) in [("src/a.rs", 0), ("src/../../a.rs", 1)] {
        let input = json!({"file_path": format!("/home/me/shop/{path}")});
        let event = tool_event(&sandbox, "Read", input);
        assert_eq!(reply(&sandbox, &event, "--guard g.toml"), "silence");
        assert_eq!(server.count(), requests);
    }
}

#[test]
fn prompts_and_other_events_get_silence_whatever_is_wrong() {
    let sandbox = Sandbox::new();
    let prompt = prompt_event("s", "hi");
    let after_tool = bash_event(&sandbox, "ls").replace("PreToolUse", "PostToolUse");
    let cases = [
        (&*after_tool, ""),
        (&prompt, "--guard missing.toml"),
        (&prompt, "--no-such-flag"),
        (&prompt, "forgot-the-flag.toml"),
        (&prompt[..prompt.len() - 3], ""),
        (&prompt.replace("hi", "\\ud800"), ""),
    ];
    for (event, flags) in cases {
        assert_eq!(reply(&sandbox, event, flags), "silence", "{event} {flags}");
    }
}

#[test]
fn saved_prompts_are_private_stay_in_their_folder_and_expire() {
    let sandbox = Sandbox::new();
    reply(&sandbox, &prompt_event("../../../escape", "hi"), "");
    let first = files_in(&sandbox, PROMPTS).remove(0);
    assert_eq!(mode_of(&first), 0o600);
    assert_eq!(mode_of(&sandbox.path(PROMPTS)), 0o700);

    let eight_days_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    let file = std::fs::File::open(&first).unwrap();
    file.set_modified(eight_days_ago).unwrap();
    reply(&sandbox, &prompt_event("s", "hi"), "");
    assert!(files_in(&sandbox, PROMPTS).len() == 1 && !first.exists());
}
