//! Masking through the binary. The many placements of a secret are tested beside the code.

use serde_json::{Value, json};

use crate::support::Sandbox;

const TOKEN: &str = "q7ZkP2vXw9RtB4mJ5cHd";
const FAKE: &str = "x0XxX0xXx0XxX0xX0xXx";

/// Imports a transcript with this prompt and these shell commands, and returns the calls.
fn imported(prompt: &str, commands: &[&str]) -> Vec<Value> {
    let mut rows = vec![
        json!({"type": "user", "sessionId": "s", "cwd": "/p", "message": {"role": "user", "content": prompt}}),
    ];
    for (number, command) in commands.iter().enumerate() {
        let call = json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": {"command": command}});
        rows.push(json!({"type": "assistant", "sessionId": "s", "cwd": "/p", "message": {"content": [call]}}));
    }
    let sandbox = Sandbox::new();
    sandbox.write_lines("s.jsonl", rows);
    sandbox.run("import s.jsonl -o calls.jsonl").exits(0);
    let text = sandbox.read("calls.jsonl");
    let calls = text.lines().map(|line| serde_json::from_str(line).unwrap());
    calls.collect()
}

#[test]
fn import_masks_a_token_with_no_name_and_leaves_an_ordinary_command() {
    let ordinary = "git show 9b2e41c07d5f83a6e1b40c9d72f5a836 -- src/PasswordForm2.tsx";
    let calls = imported(
        &format!("use {TOKEN} for it"),
        &[&format!("deploy {TOKEN}"), ordinary],
    );
    assert_eq!(calls[0]["task"], format!("use {FAKE} for it"));
    assert_eq!(calls[0]["input"]["command"], format!("deploy {FAKE}"));
    assert_eq!(calls[1]["input"]["command"], ordinary);
}

#[test]
fn import_masks_a_password_in_a_prompt_and_a_hexadecimal_key_near_its_name() {
    let calls = imported(
        "log in as admin, the password is Summer2031",
        &["tool login with key 9b2e41c07d5f83a6e1b40c9d72f5a836"],
    );
    assert_eq!(
        calls[0]["task"],
        "log in as admin, the password is Xxxxxx0000"
    );
    assert_eq!(
        calls[0]["input"]["command"],
        "tool login with key 0x0x00x00x0x00x0x0x00x0x00x0x000"
    );
}

#[test]
fn an_error_masks_what_it_quotes_and_keeps_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write_lines(
        "calls.jsonl",
        [json!({"want": TOKEN, "tool": "Bash", "input": {}})],
    );
    let path = sandbox.path("calls.jsonl").display().to_string();
    let ran = sandbox.run(&format!("run {path} --offline")).exits(2);
    assert!(!ran.stderr.contains(TOKEN), "{}", ran.stderr);
    ran.says(FAKE).says(&format!("{path}:1"));
}

#[test]
fn no_rewording_of_a_command_puts_its_password_in_a_snapshot() {
    let commands = [
        "export DB_PASSWORD='Summer2031!'; ./run",
        "mysql -u root --password=\"Summer2031\" shop",
        "curl -u 'me:Summer2031' host",
        "echo 'Summer2031' | sudo -S reboot",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", "otherwise = 'ask'\n");
    let calls = commands.map(|command| json!({"command": command, "want": "ask"}));
    sandbox.write_lines("calls.jsonl", calls);
    sandbox.run("reword calls.jsonl -o more.jsonl").exits(0);
    sandbox.run("accept more.jsonl").exits(0);
    let snapshot = sandbox.read("more.golden.tsv");
    assert!(
        snapshot.contains("Xxxxxx0000") && !snapshot.contains("Summer"),
        "{snapshot}"
    );
}
