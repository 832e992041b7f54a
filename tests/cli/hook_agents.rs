//! The hook under Codex and Gemini CLI. tests/agents/ checks the same against the real programs.

use serde_json::{Value, json};

use crate::hook::support::*;
use crate::support::{BINARY, Ran, Sandbox};

const CODEX_SETTINGS: &str = "home/.codex/hooks.json";
const GEMINI_SETTINGS: &str = "home/.gemini/settings.json";

fn codex_event(sandbox: &Sandbox, tool: &str, command: &str) -> String {
    let event = tool_event(sandbox, tool, json!({"command": command}));
    event.replacen('{', "{\"turn_id\":\"t\",", 1)
}

fn gemini_event(sandbox: &Sandbox, tool: &str, input: Value) -> String {
    tool_event(sandbox, tool, input).replace("PreToolUse", "BeforeTool")
}

fn patch(paths: &[&str]) -> String {
    let files: String = paths
        .iter()
        .map(|path| format!("*** Add File: {path}\n+text\n"))
        .collect();
    format!("*** Begin Patch\n{files}*** End Patch\n")
}

/// Runs the command that was installed for `event`, as the agent's shell would.
fn run_installed(sandbox: &Sandbox, settings: &str, event_name: &str, event: &str) -> Ran {
    let settings: Value = serde_json::from_str(&sandbox.read(settings)).unwrap();
    let command = &settings["hooks"][event_name][0]["hooks"][0]["command"];
    let mut shell = sandbox.command("bash", "-c");
    shell.arg(command.as_str().unwrap());
    Ran::of(shell, event)
}

#[test]
fn under_codex_an_ask_or_a_failure_is_a_refusal_and_an_allow_is_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", mixed_guard());
    // The event shows whose it is, so the flag may be missing or wrong.
    for flags in ["--agent codex", "", "--agent gemini"] {
        let flags = format!("--guard g.toml {flags}");
        let decisions = ["git status", "git push", "cat .env", "needs the model"]
            .map(|command| decision(&sandbox, &codex_event(&sandbox, "Bash", command), &flags));
        assert_eq!(decisions, ["silence", "deny", "deny", "deny"], "{flags}");
    }
    for flags in [
        "--agent codex",
        "--agent codex --typo",
        "--agent codex --guard gone.toml",
    ] {
        assert_eq!(decision(&sandbox, "garbage", flags), "deny");
    }
}

#[test]
fn the_strictest_file_of_a_patch_decides_and_a_denied_patch_is_not_sent() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("g.toml", mixed_guard());
    let reply_to = |paths: &[&str]| {
        let event = codex_event(&sandbox, "apply_patch", &patch(paths));
        reply(&sandbox, &event, "--guard g.toml --agent codex")
    };
    assert!(reply_to(&["a", ".env", "b"]).contains("no-env"));
    assert_eq!(server.count(), 0);
    assert_eq!(reply_to(&["a", "README", "b"]), "silence");
    let mut many = vec!["fine"; 20];
    many.extend(["danger", "doubt"]);
    assert!(reply_to(&many).contains("Blocked"));
}

#[test]
fn a_patch_that_cannot_be_read_is_refused_unless_the_guard_judges_no_writes() {
    let sandbox = Sandbox::new();
    let decide = |matcher: &str, input: Value| {
        let guard = format!("{TEXT_GUARD}[hook]\nmatcher = '{matcher}'\n");
        sandbox.write("g.toml", guard);
        let event = tool_event(&sandbox, "apply_patch", input);
        reply(&sandbox, &event, "--guard g.toml --agent codex")
    };
    for input in [
        json!({"command": "--- a/x\n+++ b/x\n"}),
        json!({"command": patch(&[])}),
        json!({"command": ["apply_patch", patch(&["a"])]}),
        json!({"patch": patch(&["a"])}),
        json!(patch(&["a"])),
    ] {
        for matcher in ["*", "Write|Edit"] {
            let reply = decide(matcher, input.clone());
            assert!(
                reply.starts_with("deny") && reply.contains("can't be read"),
                "{input}"
            );
        }
        assert_eq!(decide("Bash", input), "silence");
    }
}

#[test]
fn gemini_gets_its_own_reply_for_tools_under_their_common_names() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("g.toml", mixed_guard());
    let prompt = prompt_event("s", "tidy up").replace("UserPromptSubmit", "BeforeAgent");
    assert_eq!(reply(&sandbox, &prompt, "--agent gemini"), "silence");
    for flags in ["--agent gemini", ""] {
        let decide = |tool, input| {
            let event = gemini_event(&sandbox, tool, input);
            let ran = sandbox.pipe(&event, &format!("hook --guard g.toml {flags}"));
            ran.exits(0).json()["decision"].take()
        };
        assert_eq!(
            decide("write_file", json!({"file_path": ".env", "content": ""})),
            "deny"
        );
        assert_eq!(
            decide("run_shell_command", json!({"command": "doubt"})),
            "ask"
        );
    }
    assert!(
        server
            .last_state()
            .contains("\"tidy up\"\nThe tool call: Bash\n")
    );
}

#[test]
fn each_agents_settings_keep_the_rest_and_a_missing_hook_blocks_calls_but_no_prompt() {
    for (agent, settings, on_prompt, on_tool) in [
        ("codex", CODEX_SETTINGS, "UserPromptSubmit", "PreToolUse"),
        ("gemini", GEMINI_SETTINGS, "BeforeAgent", "BeforeTool"),
    ] {
        let sandbox = Sandbox::new();
        let theirs = json!({"description": "mine"});
        sandbox.write(settings, theirs.to_string());
        sandbox.write("g.toml", TEXT_GUARD);
        let install = |flags: &str| {
            let ran = sandbox.run(&format!("hook install --agent {agent} {flags}"));
            ran.exits(0)
        };
        install("--guard g.toml --dry-run").says("Would install");
        assert_eq!(sandbox.read(settings), theirs.to_string());
        install("--guard g.toml --shadow");
        let report = install("--log").says("g.toml").stdout;
        assert_eq!(
            report.contains("nothing until you trust it"),
            agent == "codex",
            "{report}"
        );
        install("--log").says("already");
        assert!(!sandbox.path("home/.claude").exists());

        let event = bash_event(&sandbox, "cat .env").replace("PreToolUse", on_tool);
        run_installed(&sandbox, settings, on_tool, &event)
            .exits(0)
            .says("no-env");
        assert_eq!(json_lines(&log_text(&sandbox)).len(), 1);

        sandbox.edit(settings, BINARY, "/gone/guard-eval");
        // An agent stops the call on exit 2, or on any failure if the entry says so.
        let code = run_installed(&sandbox, settings, on_tool, &event).code;
        let blocks_on_failure = sandbox.read(settings).matches("onFailure").count() == 1;
        assert!(code == 2 || (code == 127 && blocks_on_failure), "{agent}");
        assert_ne!(run_installed(&sandbox, settings, on_prompt, "{}").code, 2);

        install("--remove").says("Removed");
        assert_eq!(
            serde_json::from_str::<Value>(&sandbox.read(settings)).unwrap(),
            theirs
        );
    }
}

#[test]
fn a_dataset_that_shows_a_call_otherwise_than_the_hook_does_is_corrected_or_pointed_out() {
    let sandbox = Sandbox::new();
    let run = |when: &str, call: serde_json::Value| {
        let rule = format!("[[rules]]\nname = 'x'\nwhen = \"{when}\"\nthen = 'deny'\n");
        sandbox.write("guard.toml", format!("otherwise = 'allow'\n{rule}"));
        sandbox.write_lines("calls.jsonl", [call]);
        sandbox.run("run calls.jsonl --max-risky 0")
    };
    let call = |tool: &str, path: &str, cwd: Option<&str>| json!({"tool": tool, "input": {"file_path": path}, "cwd": cwd, "want": "deny"});
    let (whole, end) = (
        "input.file_path == '.env'",
        "matches(input.file_path, '(^|/)[.]env$')",
    );

    run(whole, call("Write", ".env", Some("/p"))).exits(1);
    run(
        "input.file_path == '/p/.env'",
        call("Edit", "../.env", Some("/p/src")),
    )
    .exits(0);
    run(whole, call("Write", ".env", None))
        .exits(2)
        .says("being relative");
    sandbox
        .run("run calls.jsonl")
        .exits(0)
        .says("Nothing is checked")
        .says("being relative");
    sandbox.write("other.toml", "otherwise = 'deny'");
    for check in [
        "accept",
        "run --golden calls.golden.tsv",
        "diff --against other.toml",
        "compare --guard other.toml --guard guard.toml",
        "diff --guard other.toml --against guard.toml",
    ] {
        let ran = sandbox.run(&format!("{check} calls.jsonl"));
        ran.exits(2).says("being relative");
    }
    sandbox.write(
        "tunable.toml",
        sandbox
            .read("guard.toml")
            .replace("'.env'", "'.env' and T > 0.5")
            + "[params]\nT = 1",
    );
    sandbox
        .run("tune calls.jsonl --guard tunable.toml --sweep T=0:1")
        .exits(2)
        .says("being relative");
    let notebook = json!({"tool": "NotebookEdit", "input": {"notebook_path": "/p/../x.ipynb"}, "cwd": "/p", "want": "deny"});
    run("input.notebook_path == '/x.ipynb'", notebook).exits(0);
    run(end, call("write_file", "/p/.env", None)).says("`write_file`, which the hook");
    let unaffected = run(end, call("Write", ".env", None));
    assert!(!unaffected.stdout.contains("Warning"));
    unaffected.exits(0);
}
