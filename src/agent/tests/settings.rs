use std::path::Path;
use std::time::Duration;

use crate::agent::{Agent, Edit, Install, Mode, Settings};
use crate::error::Result;

const MODES: [Mode; 3] = [Mode::BlockOnFailure, Mode::PassOnFailure, Mode::Shadow];

fn parse(agent: Agent, text: &str) -> Result<Settings> {
    Settings::parse(agent, Path::new("/p/settings.json"), text.into())
}

fn edit(agent: Agent, text: &str, mode: Option<Mode>) -> Result<Edit> {
    let install = mode.map(|mode| Install {
        command: "ours hook".into(),
        timeout: Duration::from_secs(10),
        mode,
    });
    parse(agent, text)?.edit(&|command| command == "ours hook", install.as_ref())
}

fn with_tool_groups(agent: Agent, groups: &str) -> String {
    format!(
        r#"{{"hooks": {{"{}": [{groups}]}}}}"#,
        agent.facts().tool_event
    )
}

#[test]
fn installing_in_any_modes_and_removing_gives_back_every_byte() {
    for agent in Agent::ALL {
        let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "theirs"}]}"#;
        let event = agent.facts().tool_event;
        let mut files = vec![
            "{}\n".to_owned(),
            "{\n \"id\":123456789012345678901234567890,\"x\":1e999,\n \"s\":\"\\u00e9 // no\"\n}"
                .into(),
            "{\r\n\t\"é\": [1,\r\n\t\t2]\r\n}".into(),
            format!("{{\n  \"hooks\": {{\n    \"{event}\": [\n      {theirs}\n    ]\n  }}\n}}"),
        ];
        if agent == Agent::Gemini {
            files.push("// é\n{\n  /* \"hooks\": 1, */ \"a\": \"http://x\" // last, }\n}\n".into());
            files.push("{\n  \"hooks\": {\n    // none yet\n  }\n}\n".into());
        }
        for original in files {
            let mut text = original.clone();
            for mode in MODES {
                text = edit(agent, &text, Some(mode)).unwrap().text;
                assert!(!edit(agent, &text, Some(mode)).unwrap().changed);
                let commands = parse(agent, &text).unwrap().commands();
                assert_eq!(
                    commands
                        .iter()
                        .filter(|&command| command == "ours hook")
                        .count(),
                    1
                );
            }
            assert_eq!(edit(agent, &text, None).unwrap().text, original, "{agent}");
            assert!(!edit(agent, &original, None).unwrap().changed);
        }
    }
}

#[test]
fn removing_leaves_the_other_hooks_of_a_shared_group() {
    let hook = |command| format!(r#"{{"type": "command", "command": "{command}"}}"#);
    let file = |commands: &[&'static str]| {
        let hooks: Vec<_> = commands.iter().map(|&command| hook(command)).collect();
        with_tool_groups(
            Agent::Claude,
            &format!(r#"{{"hooks": [{}]}}"#, hooks.join(",")),
        )
    };
    let shared = file(&["ours hook", "a", "ours hook", "b", "ours hook"]);
    assert_eq!(
        edit(Agent::Claude, &shared, None).unwrap().text,
        file(&["a", "b"])
    );
}

#[test]
fn a_misshapen_file_is_refused_with_its_cause() {
    for (text, cause) in [
        ("[]", "not a JSON object"),
        ("{\n\"a\": 1,\n}", "settings.json:3"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (
            r#"{"hooks": {"PreToolUse": {}}}"#,
            "`hooks.PreToolUse` is not a list",
        ),
        (r#"{"hooks": {}, "hooks": {}}"#, "given twice"),
    ] {
        let error = edit(Agent::Claude, text, Some(Mode::Shadow))
            .unwrap_err()
            .one_line();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_is_installed_reads_back_with_its_timeout_and_only_tools_block() {
    for agent in [Agent::Claude, Agent::Codex] {
        let text = edit(agent, "", Some(Mode::BlockOnFailure)).unwrap().text;
        let entries = parse(agent, &text).unwrap().hooks().unwrap().entries;
        let options: Vec<_> = entries
            .iter()
            .map(|entry| (entry.timeout.as_secs(), entry.blocks_on_failure))
            .collect();
        assert_eq!(options, [(10, false), (10, true)]);
        assert!(entries[1].fires_on(&agent.native_call("NextYearsTool", "{}")));
    }
    let text = edit(Agent::Gemini, "", Some(Mode::PassOnFailure))
        .unwrap()
        .text;
    let entries = parse(Agent::Gemini, &text)
        .unwrap()
        .hooks()
        .unwrap()
        .entries;
    assert_eq!(entries[1].timeout, Duration::from_secs(10));
}

#[test]
fn a_hook_that_cannot_be_reproduced_is_never_scored_in_silence() {
    let hooks = |agent, group: &str| parse(agent, &with_tool_groups(Agent::Claude, group))?.hooks();
    for group in [
        r#"{"hooks": [{"type": "prompt", "prompt": "Safe?"}]}"#,
        r#"{"hooks": [{"type": "command", "command": "x", "args": ["${user_config.mode}"]}]}"#,
        r#"{"hooks": [{"type": "command", "command": "x", "shell": "powershell"}]}"#,
        r#"{"hooks": [{"type": "command", "command": "x", "timeout": 1e300}]}"#,
        r#"{"hooks": [{"type": "command", "command": "x", "args": "y"}]}"#,
        r#"{"type": "command", "command": "x"}"#,
    ] {
        assert!(hooks(Agent::Claude, group).is_err(), "{group}");
    }
    for group in [
        r#"{"hooks": [{"type": "command", "command": "x", "async": true}]}"#,
        r#"{"hooks": [{"type": "command", "command": "x", "if": "Edit(*.ts)"}]}"#,
        r#"{"matcher": "(?i)bash", "hooks": [{"type": "command", "command": "x"}]}"#,
    ] {
        let hooks = hooks(Agent::Claude, group).unwrap();
        assert_eq!(
            (hooks.entries.len(), hooks.left_out.len()),
            (0, 1),
            "{group}"
        );
    }
    let sound = r#"{"hooks": [{"type": "command", "command": "x"}]}"#;
    assert!(
        hooks(Agent::Gemini, sound)
            .unwrap_err()
            .one_line()
            .contains("BeforeTool")
    );
}

#[test]
fn a_matcher_that_misnames_a_tool_is_pointed_out() {
    let notes = |agent, matcher: &str| {
        let group = format!(
            r#"{{"matcher": "{matcher}", "hooks": [{{"type": "command", "command": "x"}}]}}"#
        );
        parse(agent, &with_tool_groups(agent, &group))
            .unwrap()
            .hooks()
            .unwrap()
            .left_out
    };
    assert!(notes(Agent::Claude, "Edit|bash")[0].contains("that tool is `Bash`"));
    assert!(notes(Agent::Gemini, "Bash")[0].contains("that tool is `run_shell_command`"));
    assert!(notes(Agent::Codex, "Bash|Edit").is_empty());
    assert!(notes(Agent::Claude, "^(?!Read)").is_empty());
}
