use serde_json::{Value, json};

use crate::support::{BINARY, SMALL_GUARD, Sandbox};

const SETTINGS: &str = "home/.claude/settings.json";

#[test]
fn install_merges_once_and_remove_restores() {
    let sandbox = Sandbox::new();
    let settings = || serde_json::from_str::<Value>(&sandbox.read(SETTINGS)).unwrap();
    let theirs = json!({"theme": "dark", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard-eval hook | tee log"}]}], "Stop": []}});
    sandbox.write(SETTINGS, theirs.to_string());
    sandbox
        .run("hook install --dry-run")
        .exits(0)
        .says("Would install")
        .says("PowerShell");
    assert_eq!(sandbox.read(SETTINGS), theirs.to_string());

    sandbox.run("hook install").exits(0);
    sandbox.run("hook install").exits(0).says("already");
    sandbox.write(
        "my guard.toml",
        format!("{SMALL_GUARD}[hook]\nmatcher = \"*\"\n"),
    );
    sandbox.run("hook install --guard 'my guard.toml'").exits(0);
    sandbox
        .run("hook install")
        .exits(0)
        .says("already")
        .says("left as it is");
    let hooks = settings()["hooks"].take();
    assert_eq!(
        (
            hooks["PreToolUse"].as_array().unwrap().len(),
            &hooks["PreToolUse"][1]["matcher"]
        ),
        (2, &json!("*"))
    );
    let command = shlex::split(
        hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    assert_eq!(
        command,
        [
            BINARY,
            "hook",
            "--guard",
            sandbox
                .path("my guard.toml")
                .canonicalize()
                .unwrap()
                .to_str()
                .unwrap()
        ]
    );

    sandbox.run("hook install --remove").exits(0);
    assert_eq!(settings(), theirs);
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
    ] {
        assert_eq!(
            Sandbox::new().run(&format!("hook {words}")).exits(2).stdout,
            ""
        );
    }
}
