use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::hook::support::{TEXT_GUARD, bash_event, judging_by_words, mixed_guard, steady};
use crate::support::{BINARY, Ran, Sandbox};

const PIN: &str = "WITY_BASE_URL=http://127.0.0.1:9";
const SETTINGS: &str = "home/.claude/settings.json";

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(SETTINGS)).unwrap()
}

/// The last entry for an event.
fn entry(sandbox: &Sandbox, event: &str) -> Value {
    let groups = settings(sandbox)["hooks"][event].take();
    groups.as_array().unwrap().last().unwrap()["hooks"][0].clone()
}

fn words(sandbox: &Sandbox) -> Vec<String> {
    shlex::split(entry(sandbox, "PreToolUse")["command"].as_str().unwrap()).unwrap()
}

/// Shows the installed command a Bash call, with these variables set as well.
fn run_installed(sandbox: &Sandbox, command: &str, variables: &[(&str, &str)]) -> Ran {
    let installed = entry(sandbox, "PreToolUse")["command"].take();
    let mut shell = sandbox.command("sh", "-c");
    shell.arg(installed.as_str().unwrap());
    shell.envs(variables.iter().copied());
    Ran::of(shell, &bash_event(sandbox, command)).exits(0)
}

#[test]
fn install_merges_once_keeps_the_installed_guard_and_remove_restores() {
    let sandbox = Sandbox::new();
    let own_hook = json!({"type": "command", "command": "guard-eval hook | tee log"});
    let theirs = json!({"theme": "dark", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [own_hook]}], "Stop": []}});
    sandbox.write(SETTINGS, theirs.to_string());
    sandbox
        .run("hook install --dry-run")
        .exits(0)
        .says("Would install")
        .says("PreToolUse");
    assert_eq!(sandbox.read(SETTINGS), theirs.to_string());

    sandbox
        .run("hook install")
        .exits(0)
        .says("built-in cookbook guard");
    sandbox.run("hook install").exits(0).says("already");
    sandbox.write("my guard.toml", TEXT_GUARD);
    sandbox.run("hook install --guard 'my guard.toml'").exits(0);
    sandbox
        .run("hook install")
        .exits(0)
        .says("already")
        .says("my guard.toml")
        .says("left as it is");
    assert_eq!(
        settings(&sandbox)["hooks"]["PreToolUse"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let guard = sandbox.path("my guard.toml").canonicalize().unwrap();
    assert_eq!(
        words(&sandbox),
        [
            BINARY,
            "hook",
            "--guard",
            guard.to_str().unwrap(),
            "--pin",
            PIN
        ]
    );

    sandbox.run("hook install --remove").exits(0);
    assert_eq!(settings(&sandbox), theirs);
}

#[test]
fn install_says_what_it_installed_and_how_to_take_it_out() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.toml", mixed_guard());
    sandbox.write("text.toml", TEXT_GUARD);
    let report = |flags| steady(&sandbox, &sandbox.run(flags).exits(0).stdout);
    insta::assert_snapshot!(report("hook install --guard mixed.toml --shadow"), @r"
    Installed the hook in Claude Code.

      settings  /scratch/home/.claude/settings.json
      guard     /scratch/mixed.toml
      log       /scratch/home/.local/state/guard-eval/log

    It logs, and stops nothing. Install again without --shadow to enforce.

    In every project that these settings apply to, each call that no text rule
    settles is sent, unmasked and with your last prompts, to:

      http://127.0.0.1:9

    Claude Code needs WITY_API_KEY in its environment, if that server takes a key.
    Without it, calls that take the model's answers are logged with no answer.

    The log holds prompts and calls unmasked. To make a dataset of it:
      guard-eval import /scratch/home/.local/state/guard-eval/log -o calls.jsonl

    To remove it by hand, delete its two entries under `hooks` in the settings. Or:
      guard-eval hook install --remove
    ");
    insta::assert_snapshot!(report("hook install --guard text.toml"), @r"
    Installed the hook in Claude Code.

      settings  /scratch/home/.claude/settings.json
      guard     /scratch/text.toml

    It enforces the guard. If it goes missing or hangs, tool calls are blocked.
    A call that it allows is left to Claude Code's own permissions.
    It no longer logs; --log would keep that on.

    To remove it by hand, delete its two entries under `hooks` in the settings. Or:
      guard-eval hook install --remove
    ");
}

#[test]
fn a_failure_blocks_calls_and_never_prompts_unless_the_guard_passes_or_only_watches() {
    let sandbox = Sandbox::new();
    sandbox.write("ask.toml", TEXT_GUARD);
    sandbox.write(
        "pass.toml",
        format!("{TEXT_GUARD}[hook]\non_error = 'pass'\n"),
    );
    for (flags, on_failure, is_async) in [
        ("--guard ask.toml", json!("block"), Value::Null),
        ("--guard pass.toml", Value::Null, Value::Null),
        ("--guard ask.toml --shadow", Value::Null, json!(true)),
        ("--log", json!("block"), Value::Null),
    ] {
        sandbox.run(&format!("hook install {flags}")).exits(0);
        let on_tools = entry(&sandbox, "PreToolUse");
        assert_eq!(
            (&on_tools["onFailure"], &on_tools["async"]),
            (&on_failure, &is_async),
            "{flags}"
        );
        assert_eq!(
            entry(&sandbox, "UserPromptSubmit")["onFailure"],
            Value::Null
        );
    }
    assert_eq!(words(&sandbox)[6..], ["--log"]);
}

#[test]
fn the_first_releases_entries_are_upgraded_to_see_every_tool() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", format!("{TEXT_GUARD}[hook]\nmatcher = 'Bash'\n"));
    let guard = sandbox.path("g.toml").display().to_string();
    let command = format!("/opt/gone/0.1.0/guard-eval hook --guard {guard}");
    let hooks = json!([{"type": "command", "command": command, "timeout": 15}]);
    let old = json!({"hooks": {"UserPromptSubmit": [{"hooks": hooks}], "PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}});
    sandbox.write(SETTINGS, old.to_string());

    sandbox.run("hook install").exits(0).says("Installed");
    let groups = settings(&sandbox)["hooks"]["PreToolUse"].take();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    assert!(matches!(
        groups[0]["matcher"].as_str(),
        None | Some("" | "*")
    ));
    assert_eq!(
        words(&sandbox),
        [BINARY, "hook", "--guard", &guard, "--pin", PIN]
    );
    assert!(!sandbox.read(SETTINGS).contains("/opt/gone"));
}

#[test]
fn a_program_or_guard_behind_a_link_is_installed_by_the_links_path() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("").canonicalize().unwrap();
    sandbox.write("v1/g.toml", TEXT_GUARD);
    symlink("v1", root.join("current")).unwrap();
    fs::create_dir(root.join("bin")).unwrap();
    symlink(BINARY, root.join("bin/ge")).unwrap();
    let path = format!("{}:/usr/bin:/bin", root.join("bin").display());
    let sandbox = sandbox.env("PATH", &path);
    for typed in ["ge", "bin/ge", "v1/../bin/ge"] {
        let line = format!("-c '{typed} hook install --guard current/g.toml'");
        Ran::of(sandbox.command("sh", &line), "").exits(0);
        let words = words(&sandbox);
        assert_eq!(root.join("bin/ge"), words[0]);
        assert_eq!(root.join("current/g.toml"), words[3]);
    }
    run_installed(&sandbox, "cat .env", &[]).says("deny");
    sandbox
        .run("hook install --remove")
        .exits(0)
        .says("Removed");
}

#[test]
fn the_built_in_guard_is_not_installed_where_a_guard_file_is_measured() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", TEXT_GUARD);
    sandbox.write("deep/er/file", "");
    let mut from_below = sandbox.command(BINARY, "hook install");
    from_below.current_dir(sandbox.path("deep/er"));
    Ran::of(from_below, "").exits(2).says("--guard");
    sandbox
        .run("hook install --shadow")
        .exits(2)
        .says("--guard");
    assert!(!sandbox.path("home").exists());

    sandbox.run("hook install --remove").exits(0).says("not in");
    sandbox.run("hook install --guard guard.toml").exits(0);
    sandbox.run("hook install").exits(0).says("already");
}

#[test]
fn a_tools_name_that_the_hook_would_never_see_is_refused() {
    let sandbox = Sandbox::new();
    let rule = |when: &str| format!("[[rules]]\nname = 'x'\nwhen = \"{when}\"\nthen = 'deny'\n");
    let matcher = |text: &str| format!("[hook]\nmatcher = '{text}'\n");
    let cases = [
        ("claude", matcher("Bash|Wirte"), Some("Write")),
        ("claude", matcher("^(bash|Write)$"), Some("Bash")),
        ("codex", matcher("Bash|apply_patch"), Some("Write")),
        ("codex", matcher("Write|apply_patch"), Some("Edit")),
        ("gemini", matcher("run_shell_command|Write"), Some("Bash")),
        ("gemini", matcher("^(Bash|write_file)$"), Some("Write")),
        ("gemini", rule("tool == 'run_shell_command'"), Some("Bash")),
        ("gemini", rule("tool in ['Bash', 'replace']"), Some("Edit")),
        ("codex", rule("matches(tool, 'patch')"), Some("Write")),
        ("claude", matcher("Bash|FutureTool"), None),
        ("claude", matcher("^mcp__.*(read|write)"), None),
        ("gemini", matcher("Bash|run_shell_command"), None),
        ("gemini", rule("tool in ['Edit', 'replace']"), None),
    ];
    for (agent, ending, meant) in cases {
        sandbox.write("g.toml", format!("{TEXT_GUARD}{ending}"));
        let ran = sandbox.run(&format!("hook install --guard g.toml --agent {agent}"));
        match meant {
            Some(meant) => ran.exits(2).says(&format!("`{meant}`")),
            None => ran.exits(0).says("It enforces"),
        };
    }
}

#[test]
fn an_install_that_the_agent_would_not_run_is_no_success() {
    let bad_neighbour = json!({"type": "command", "command": "true", "timeout": "5"});
    let cases = [
        (
            "claude",
            json!({"disableAllHooks": true}),
            "disableAllHooks",
        ),
        (
            "claude",
            json!({"hooks": {"PreToolUse": [{"hooks": [bad_neighbour]}]}}),
            "timeout",
        ),
        ("codex", json!({"theme": "dark"}), "theme"),
        (
            "gemini",
            json!({"hooksConfig": {"enabled": false}}),
            "hooksConfig.enabled",
        ),
        (
            "gemini",
            json!({"hooksConfig": {"disabled": ["guard-eval"]}}),
            "hooksConfig.disabled",
        ),
    ];
    let sandbox = Sandbox::new();
    for (agent, settings, cause) in cases {
        sandbox.write("s.json", settings.to_string());
        let ran = sandbox.run(&format!("hook install --settings s.json --agent {agent}"));
        assert!(!ran.stdout.contains("It enforces"));
        ran.exits(3).says("guards nothing").says(cause);
    }
    let ran = sandbox.run("hook install --settings .gemini/settings.json");
    ran.exits(2).says("--agent gemini");
    assert!(!sandbox.path(".gemini").exists());
}

#[test]
fn a_guard_that_would_judge_nothing_or_cannot_be_read_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lower.toml",
        format!("{TEXT_GUARD}[hook]\nmatcher = 'bash'\n"),
    );
    sandbox.write("broken.toml", "otherwise = ");
    sandbox
        .run("hook install --guard lower.toml")
        .exits(2)
        .says("Bash");
    sandbox
        .run("hook install --guard broken.toml")
        .exits(2)
        .says("broken.toml");
    sandbox
        .run("hook install --guard /dev/stdin")
        .exits(2)
        .says("regular file");
    assert!(!sandbox.path(SETTINGS).exists());
}

#[test]
fn numbers_line_ends_and_links_of_the_settings_survive() {
    let sandbox = Sandbox::new();
    let numbers = ["123456789012345678901234567890", "1.10", "1e400"];
    let text = format!(
        "\u{feff}{{\r\n  \"kept\": [{}]\r\n}}\r\n",
        numbers.join(", ")
    );
    sandbox.write("dotfiles/settings.json", text);
    fs::create_dir_all(sandbox.path("home/.claude")).unwrap();
    symlink(
        sandbox.path("dotfiles/settings.json"),
        sandbox.path(SETTINGS),
    )
    .unwrap();
    for flags in ["", "--remove"] {
        sandbox.run(&format!("hook install {flags}")).exits(0);
        let saved = sandbox.read("dotfiles/settings.json");
        assert_eq!(saved.contains("PreToolUse"), flags.is_empty());
        assert!(
            numbers.iter().all(|number| saved.contains(number)),
            "{saved}"
        );
        assert_eq!(saved.matches('\n').count(), saved.matches("\r\n").count());
        assert!(saved.starts_with('\u{feff}') && sandbox.path(SETTINGS).is_symlink());
    }
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for text in ["{\"theme\": ", "[]", "{\"hooks\": {\"PreToolUse\": {}}}"] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        sandbox.run("hook install").exits(2).says("settings.json");
        assert_eq!(sandbox.read(SETTINGS), text);
    }
}

#[test]
fn a_mistyped_command_in_a_script_is_no_success() {
    for words in [
        "instal",
        "uninstall",
        "remove",
        "--remove",
        "--dry-run",
        "install --remvoe",
        "install --agent cursor",
    ] {
        let ran = Sandbox::new().run(&format!("hook {words}")).exits(2);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn install_says_when_the_hook_approves_calls() {
    let sandbox = Sandbox::new();
    for (flags, approves) in [("", true), ("--shadow", false), ("--agent codex", false)] {
        let ran = sandbox.run(&format!("hook install {flags}")).exits(0);
        assert_eq!(ran.stdout.contains("approves calls"), approves, "{flags}");
    }
}

#[test]
fn no_variable_sends_a_call_elsewhere_than_at_install() {
    for (model, at_install, later) in [
        ("wity", "WITY_BASE_URL", "WITY_BASE_URL"),
        ("m", "SYSTEMONE_BASE_URL", "SYSTEMONE_BASE_URL"),
        ("m", "SYSTEMONE_BASE_URL", "SYSTEMONE_BASE_URL_M"),
        ("m", "SYSTEMONE_BASE_URL_M", "SYSTEMONE_BASE_URL_M"),
    ] {
        let (pinned, other) = (judging_by_words(), judging_by_words());
        let sandbox = Sandbox::new().env("WITY_API_KEY", "key");
        let sandbox = sandbox.env(at_install, &pinned.url);
        // The questions come later, as they may in an edit.
        sandbox.write("g.toml", format!("model = '{model}'\n{TEXT_GUARD}"));
        sandbox.run("hook install --guard g.toml").exits(0);
        sandbox.write("g.toml", format!("model = '{model}'\n{}", mixed_guard()));

        run_installed(&sandbox, "danger", &[(later, &other.url)])
            .says("\"ask\"")
            .says("`guard-eval hook install` again");
        assert_eq!((pinned.count(), other.count()), (0, 0));
        for same in [&pinned.url, &format!("{}/", pinned.url), ""] {
            run_installed(&sandbox, "danger", &[(at_install, same)]).says("\"deny\"");
        }

        let sandbox = sandbox.env(at_install, "");
        let ran = sandbox.run("hook install").exits(0);
        ran.says("already").says(&pinned.url);
        let sandbox = sandbox.env(later, &other.url);
        sandbox.run("hook install").exits(0).says(&other.url);
        run_installed(&sandbox, "danger", &[]).says("\"deny\"");
        assert_eq!((pinned.count(), other.count()), (3, 1));
    }
}

#[test]
fn an_address_that_was_not_pinned_for_the_model_gets_neither_call_nor_key() {
    let server = judging_by_words();
    let sandbox = Sandbox::new().served_by(&server);
    sandbox.write("g.toml", mixed_guard());
    sandbox.run("hook install --guard g.toml").exits(0);
    sandbox.write("g.toml", format!("model = 'm'\n{}", mixed_guard()));
    run_installed(&sandbox, "ls", &[("SYSTEMONE_API_KEY", "key")]).says("\"ask\"");

    sandbox.run("hook install").exits(0).says("has no address");
    run_installed(&sandbox, "ls", &[("SYSTEMONE_BASE_URL", &server.url)]).says("\"ask\"");
    assert_eq!(server.count(), 0);

    let sandbox = sandbox.env("SYSTEMONE_BASE_URL", "https://me:secret@127.0.0.1");
    sandbox.run("hook install").exits(2).says("credentials");
}

#[test]
fn entries_that_were_written_by_hand_are_shown_when_they_go() {
    let sandbox = Sandbox::new();
    sandbox.write("g.toml", TEXT_GUARD);
    type Edit = fn(&mut Value);
    let edits: [(Edit, &str); 3] = [
        (|groups| groups[0]["matcher"] = json!("Bash"), "matcher"),
        (|groups| groups[0]["hooks"][0]["timeout"] = json!(77), "77"),
        (
            |groups| {
                let second = groups[0].to_string().replace("g.toml", "team.toml");
                *groups = json!([groups[0], serde_json::from_str::<Value>(&second).unwrap()]);
            },
            "team.toml",
        ),
    ];
    for (edit, shown) in edits {
        for flags in ["--guard g.toml", "--remove"] {
            let ran = sandbox.run("hook install --guard g.toml --shadow").exits(0);
            assert!(!ran.stdout.contains("written by hand"));
            let mut edited = settings(&sandbox);
            edit(&mut edited["hooks"]["PreToolUse"]);
            sandbox.write(SETTINGS, edited.to_string());
            let ran = sandbox.run(&format!("hook install {flags}")).exits(0);
            ran.says("written by hand").says(shown);
        }
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("hook install").exits(0);
    let before = sandbox.read(SETTINGS);
    fs::set_permissions(sandbox.path(SETTINGS), fs::Permissions::from_mode(0o444)).unwrap();
    for (flags, code) in [
        ("--log", 2),
        ("--remove", 2),
        ("--log --dry-run", 0),
        ("", 0),
    ] {
        let ran = sandbox.run(&format!("hook install {flags}")).exits(code);
        assert_eq!(ran.stderr.contains("read-only"), code == 2);
        assert_eq!(sandbox.read(SETTINGS), before);
    }
}

#[test]
fn codexs_switch_in_another_file_makes_an_install_no_success() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.codex/config.toml", "[features]\nhooks = false\n");
    for flags in ["", "--settings shop/.codex/hooks.json"] {
        let ran = sandbox.run(&format!("hook install --agent codex {flags}"));
        ran.exits(3).says("config.toml sets `features.hooks`");
    }
    sandbox.write("home/.codex/config.toml", "features.hooks = true\n");
    sandbox.run("hook install --agent codex").exits(0);
}
