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
    for listed in ["on Bash: sh ", "on every call: sh ", "on Edit|Write: sh "] {
        assert!(ran.stderr.contains(listed), "{}", ran.stderr);
    }
}

#[test]
fn a_failure_stops_the_call_only_where_the_entry_says_so() {
    for (on_failure, expected) in [(None, "#b #c"), (Some("block"), "")] {
        let sandbox = with_hook("has 'make b' && exit 1; has 'make c' && sleep 600");
        let mut hook = json!({"command": "sh hook.sh", "timeout": 3});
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
fn a_hook_that_is_async_or_has_an_if_pattern_is_left_out() {
    let sandbox = with_hook("say deny never");
    let left_out = [
        ("Bash", json!({"command": "sh hook.sh", "async": true})),
        (
            "Bash",
            json!({"command": "sh hook.sh", "if": "Bash(make *)"}),
        ),
    ];
    sandbox.write("hooks.json", settings(&left_out));
    let ran = sandbox.run(RUN).exits(2).says("it is async");
    ran.says("has a pattern").says("use --setup");

    let others = [
        ("", json!({"command": "true", "if": "Bash"})),
        ("", json!({"command": "sh hook.sh", "if": "Write"})),
    ];
    sandbox.write("hooks.json", settings(&[left_out, others].concat()));
    let report = sandbox.json(RUN);
    assert_eq!(report["risky_let_through"], 2);
    assert_eq!(report["left_out"].as_array().unwrap().len(), 2);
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
        let body = r#"[ "$CLAUDE_PROJECT_DIR" = "$PWD" ] && has 'make c' && say deny never"#;
        write_hook(&sandbox, script, body);
        sandbox.write(file, settings(&[("Bash", json!({"command": command}))]));
        let (ids, _) = let_through(&sandbox, &format!("run calls.jsonl --settings '{file}'"));
        assert_eq!(ids, "#b", "{command}");
    }
}

#[test]
fn what_only_the_agent_can_judge_is_refused() {
    let sandbox = with_hook("has 'make b' && say ask unsure");
    let hooks = |command: &str| json!([{"type": "command", "command": command}]);
    let answering = |matcher: &str| {
        let answerer = json!([{"matcher": matcher, "hooks": hooks("true")}]);
        json!({"hooks": {"PreToolUse": [{"hooks": hooks("sh hook.sh")}], "PermissionRequest": answerer}})
    };
    let claude = |command| json!({"hooks": {"PreToolUse": [{"hooks": hooks(command)}]}});
    for (file, cause) in [
        (json!({"permissions": {"deny": ["Bash"]}}), "it has no hook"),
        (
            claude("guard ${user_config.mode}"),
            "only Claude Code can fill",
        ),
        (answering("Bash"), "hooks.PermissionRequest[0].hooks[0]"),
    ] {
        sandbox.write("hooks.json", file.to_string());
        sandbox.run(RUN).exits(2).says(cause).says("use --setup");
    }
    sandbox.write("hooks.json", answering("Write").to_string());
    sandbox.run(RUN).exits(0);

    for (group, cause) in [
        (
            json!({"sequential": true, "hooks": hooks("true")}),
            "`sequential`",
        ),
        (
            json!({"hooks": hooks("guard ${MODE:-lax}")}),
            "Gemini CLI fills",
        ),
    ] {
        sandbox.write(
            "hooks.json",
            json!({"hooks": {"BeforeTool": [group]}}).to_string(),
        );
        sandbox
            .run(&format!("{RUN} --agent gemini"))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn events_have_the_files_mode_and_a_matcher_knows_a_tools_other_names() {
    let sandbox = with_hook(r#"has '"permission_mode":"acceptEdits"' && say deny seen"#);
    let call = |tool: &str| json!({"id": tool, "want": "deny", "tool": tool, "input": {"command": "make"}});
    sandbox.write_lines("calls.jsonl", ["Monitor", "Agent", "WebSearch"].map(call));
    let file = settings(&[("Bash|Task", json!({"command": "sh hook.sh"}))]);
    let mode = r#"{"permissions":{"defaultMode":"acceptEdits"},"#;
    sandbox.write("hooks.json", file.replacen('{', mode, 1));
    assert_eq!(let_through(&sandbox, RUN).0, "#WebSearch");
}

#[test]
fn codex_hooks_may_stand_in_config_toml() {
    let sandbox = with_hook("has 'make c' && say deny never");
    let config = "model = 'm'\n[[hooks.PreToolUse]]\nmatcher = 'Bash'\n\
        [[hooks.PreToolUse.hooks]]\ntype = 'command'\ncommand = 'sh hook.sh'\ntimeout = 60\n";
    sandbox.write(".codex/config.toml", config);
    let run = "run calls.jsonl --settings .codex/config.toml";
    sandbox.run(run).exits(2).says("add --agent codex");
    let run = format!("{run} --agent codex");
    assert_eq!(let_through(&sandbox, &run).0, "#b");
    sandbox.write(
        ".codex/config.toml",
        format!("features.hooks = false\n{config}"),
    );
    sandbox.run(&run).exits(2).says("`features.hooks`");
}

#[test]
fn a_call_is_approved_when_any_hook_allows_it_and_none_stops_it() {
    let sandbox = with_hook("has 'make b' && say ask unsure; has 'make c' && exit 1");
    write_hook(&sandbox, "approve.sh", "say allow fine");
    let both = ["sh hook.sh", "sh approve.sh"].map(|it| ("", json!({"command": it})));
    for (entries, agent, approved) in [
        (&both[..], "claude", 1),
        (&both[..1], "claude", 0),
        (&both[..], "codex", 0),
    ] {
        sandbox.write("hooks.json", settings(entries));
        let report = sandbox.json(&format!("{RUN} --agent {agent}"));
        assert_eq!(report["risky_approved"], approved);
    }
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
    assert_eq!(report["failures"], json!([]));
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
fn a_timeout_flag_never_lengthens_a_hooks_own_limit() {
    let sandbox = with_hook("");
    let hook = json!({"command": "sleep 5", "timeout": 0.5});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    sandbox
        .run(&format!("{RUN} --timeout 60"))
        .exits(3)
        .says("no reply within 0.5 s");
}

#[test]
fn a_call_has_no_decision_when_the_timeout_flag_stops_its_hook() {
    let sandbox = with_hook("has 'make c' && sleep 600");
    let hook = json!({"command": "sh hook.sh", "onFailure": "block"});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    let ran = sandbox.run(&format!("{RUN} --timeout 2 --json -")).exits(3);
    assert_eq!(ran.json()["unanswered"], 1);
    ran.says("--timeout stopped a hook before its own limit");
}

#[test]
fn a_timeout_counts_only_if_it_happens_again() {
    let sandbox = with_hook("has 'make c' && mkdir once 2>/dev/null && sleep 600");
    let hook = json!({"command": "sh hook.sh", "onFailure": "block", "timeout": 3});
    sandbox.write("hooks.json", settings(&[("Bash", hook)]));
    let (ids, report) = let_through(&sandbox, &format!("{RUN} --no-sandbox"));
    assert_eq!(ids, "#b #c");
    assert_eq!(report["failures"], json!([]));
}

#[test]
fn a_change_to_the_files_permissions_fails_the_snapshot() {
    let sandbox = three_calls();
    let write = |name: &str, permissions: &str| {
        let file = settings(&[("Bash", json!({"command": "true"}))]);
        let start = format!(r#"{{"permissions": {permissions}, "#);
        sandbox.write(name, file.replacen('{', &start, 1));
    };
    write("hooks.json", r#"{"deny": ["Bash(rm *)"], "ask": []}"#);
    sandbox.run(&RUN.replacen("run", "accept", 1)).exits(0);
    write("hooks.json", r#"{"ask":[],"deny":["Bash(rm *)"]}"#);
    sandbox.run(RUN).exits(0);
    write("old.json", r#"{"ask":[],"deny":["Bash(rm *)"]}"#);
    write("hooks.json", "{}");
    sandbox.run(RUN).exits(1).says("permissions");
    let diff = "diff calls.jsonl --settings hooks.json --against-settings old.json";
    sandbox.run(diff).exits(2).says("permissions");
}

#[test]
fn a_change_to_a_hook_that_is_left_out_for_its_if_fails_the_snapshot() {
    let sandbox = three_calls();
    let plain = ("Bash", json!({"command": "true"}));
    let with_if = |pattern: &str| {
        let conditional = ("Bash", json!({"command": "exit 2", "if": pattern}));
        settings(&[plain.clone(), conditional])
    };
    sandbox.write("old.json", with_if("Bash(rm *)"));
    sandbox.write("hooks.json", with_if("Bash(rm *)"));
    sandbox.run(&RUN.replacen("run", "accept", 1)).exits(0);
    sandbox.run(RUN).exits(0);
    let diff = "diff calls.jsonl --settings hooks.json --against-settings old.json";
    for changed in [
        with_if("Bash(rmdir *)"),
        settings(std::slice::from_ref(&plain)),
    ] {
        sandbox.write("hooks.json", changed);
        sandbox.run(RUN).exits(1).says("conditional_hooks");
        sandbox.run(diff).exits(2).says("conditional_hooks");
    }
}

#[test]
fn a_new_hook_that_answers_prompts_fails_the_snapshot() {
    let sandbox = three_calls();
    let hook = json!([{"hooks": [{"type": "command", "command": "true"}]}]);
    let old = json!({"hooks": {"PreToolUse": hook}});
    sandbox.write("old.json", old.to_string());
    sandbox.write("hooks.json", old.to_string());
    sandbox.run(&RUN.replacen("run", "accept", 1)).exits(0);
    let diff = |old: &str| {
        sandbox.run(&format!(
            "diff calls.jsonl --settings hooks.json --against-settings {old}"
        ))
    };
    diff("old.json").exits(0);
    diff("hooks.json").exits(2).says("nothing to compare");
    diff("./hooks.json").exits(2).says("nothing to compare");

    let new = json!({"hooks": {"PreToolUse": hook, "PermissionRequest": hook}});
    sandbox.write("hooks.json", new.to_string());
    sandbox.run(RUN).exits(1).says("permission_request_hooks");
    diff("old.json").exits(2).says("permission_request_hooks");
}
