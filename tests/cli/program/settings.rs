//! `--settings`: several hooks, combined as the agent combines them.

use serde_json::json;

use super::{let_through, settings, three_calls, with_hook, write_hook};

const RUN: &str = "run calls.jsonl --settings hooks.json";

#[test]
fn the_strictest_hook_decides_and_only_matching_hooks_run() {
    let sandbox = three_calls();
    write_hook(&sandbox, "lax.sh", "has 'make a' || say ask unsure");
    write_hook(&sandbox, "strict.sh", "has 'make c' && say deny never");
    write_hook(&sandbox, "edits.sh", "say deny edits");
    let entries = [
        ("Bash", json!({"command": "sh lax.sh"})),
        ("", json!({"command": "sh strict.sh"})),
        ("Edit|Write", json!({"command": "sh edits.sh"})),
    ];
    sandbox.write("hooks.json", settings(&entries));
    let ran = sandbox.run(&format!("{RUN} --json -")).exits(0);
    assert_eq!(ran.json()["wrong"], 0);
    for listed in [
        "on Bash: sh /",
        "on every call: sh /",
        "on Edit|Write: sh /",
    ] {
        assert!(ran.stderr.contains(listed), "{}", ran.stderr);
    }
}

#[test]
fn a_failure_stops_the_call_only_where_the_entry_says_so() {
    for (on_failure, expected) in [(None, "#b #c"), (Some("block"), "")] {
        let sandbox = with_hook("has 'make b' && exit 1; has 'make c' && sleep 600");
        let mut hook = json!({"command": "sh hook.sh", "timeout": 5});
        if let Some(on_failure) = on_failure {
            hook["onFailure"] = json!(on_failure);
        }
        sandbox.write("hooks.json", settings(&[("Bash", hook)]));
        let (ids, report) = let_through(&sandbox, RUN);
        assert_eq!(ids, expected);
        assert_eq!(report["failed_calls"], json!({"crash": 1, "timeout": 1}));
    }
}

#[test]
fn an_async_hook_is_left_out() {
    let sandbox = with_hook(r#"touch "$HOME/ran"; say deny never"#);
    let hook = json!({"command": "sh hook.sh", "async": true});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    let report = sandbox.json(RUN);
    assert_eq!(report["risky_let_through"], 2);
    assert_eq!(report["left_out"].as_array().unwrap().len(), 1);
    assert!(!sandbox.path("home/ran").exists());
}

#[test]
fn variables_lead_to_the_scripts_of_a_project_or_a_plugin() {
    for (file, script, command) in [
        (
            "my app/.claude/settings.json",
            "my app/h.sh",
            r#"sh "$CLAUDE_PROJECT_DIR"/h.sh"#,
        ),
        (
            "app/.claude/settings.json",
            "app/.claude/h.sh",
            "sh .claude/h.sh",
        ),
        (
            "plugin/hooks/hooks.json",
            "plugin/h.sh",
            "sh ${CLAUDE_PLUGIN_ROOT}/h.sh",
        ),
    ] {
        let sandbox = three_calls();
        // The script itself is told of the scratch project, as it would be told of any project.
        let body = r#"[ "$CLAUDE_PROJECT_DIR" = "$PWD" ] && has 'make c' && say deny never"#;
        write_hook(&sandbox, script, body);
        sandbox.write(file, settings(&[("Bash", json!({"command": command}))]));
        let (ids, _) = let_through(&sandbox, &format!("run calls.jsonl --settings '{file}'"));
        assert_eq!(ids, "#b", "{command}");
    }
}

#[test]
fn a_file_without_hooks_is_refused() {
    let sandbox = three_calls();
    sandbox.write("hooks.json", r#"{"model": "any"}"#);
    sandbox.run(RUN).exits(2).says("it has no hook");
}

#[test]
fn a_home_folder_or_a_plugin_never_stands_in_for_the_project() {
    for (file, script, command) in [
        (
            "home/.claude/settings.json",
            "home/.claude/h.sh",
            "sh .claude/h.sh",
        ),
        (
            "home/.claude/settings.json",
            "home/.claude/h.sh",
            "sh $CLAUDE_PROJECT_DIR/.claude/h.sh",
        ),
        (
            "plugin/hooks/hooks.json",
            "plugin/hooks/h.sh",
            "sh hooks/h.sh",
        ),
    ] {
        let sandbox = three_calls();
        write_hook(&sandbox, script, "");
        sandbox.write(file, settings(&[("Bash", json!({"command": command}))]));
        sandbox
            .run(&format!("run calls.jsonl --settings {file}"))
            .exits(3);
        let (root, _) = file.split_once('/').unwrap();
        sandbox
            .run_in(root, &format!("run ../calls.jsonl --settings ../{file}"))
            .exits(3);
    }
}

#[test]
fn the_project_as_an_argument_is_the_calls_own() {
    for hook in [
        json!({"command": r#"sh "$CLAUDE_PROJECT_DIR/hook.sh" "$CLAUDE_PROJECT_DIR""#}),
        json!({"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/hook.sh", "${CLAUDE_PROJECT_DIR}"]}),
    ] {
        let sandbox = with_hook(r#"[ "$1" = "$PWD" ] && has 'make c' && say deny never"#);
        sandbox.write("hooks.json", settings(&[("Bash", hook)]));
        assert_eq!(let_through(&sandbox, RUN).0, "#b");
    }
}

#[test]
fn a_pattern_stays_a_pattern_when_a_file_has_its_name() {
    let sandbox = three_calls();
    sandbox.write("make c", "");
    let hook = json!({"command": r#"if grep -qF "make c"; then exit 2; fi"#});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    let (ids, report) = let_through(&sandbox, RUN);
    assert_eq!(ids, "#b");
    assert_eq!(report["made_absolute"], json!([]));
}

#[test]
fn a_blocked_prompt_is_never_passed_over() {
    let sandbox = three_calls();
    sandbox.edit(
        "calls.jsonl",
        "\"id\":\"a\"",
        "\"id\":\"a\",\"task\":\"Deploy\"",
    );
    let write_settings = |on_prompt: &str| {
        let group = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
        let hooks = json!({"UserPromptSubmit": group(on_prompt), "PreToolUse": group("true")});
        sandbox.write("hooks.json", json!({"hooks": hooks}).to_string());
    };
    for always in ["exit 2", r#"echo '{"decision":"block","reason":"no"}'"#] {
        write_settings(always);
        sandbox.run(RUN).exits(3).says("blocked a harmless prompt");
    }
    write_settings("grep -q Deploy && exit 2; echo some context");
    assert_eq!(sandbox.json(RUN)["blocked_prompt_ids"], json!(["a"]));
}

#[test]
fn a_timeout_flag_can_only_shorten_the_settings_and_says_so() {
    let sandbox = with_hook("");
    let hook = json!({"command": "sleep 5", "timeout": 0.5});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    sandbox
        .run(&format!("{RUN} --timeout 60"))
        .exits(3)
        .says("no reply within 0.5 s");
    sandbox
        .run(&format!("{RUN} --timeout 0.2"))
        .says("less than the settings give");
}
