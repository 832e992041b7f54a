//! Reading, appending and editing, checked against each other in every format.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Appender, Editor, Reader, json};
use crate::domain::{Call, Label};
use crate::text::{Access, seeded};

const CALL: &str = r#"{"id": 7, "t\u0061sk": "a \"b\" é\/", "tool": "Bash", "note": [1.5e3, {"want": null}], "input": {"k\u00e9": ["\n", -0.5, true, {}]}, "want": "ask"}"#;

/// Datasets as people keep them, each with the unlabelled call `a` before another.
const SAVED: [(&str, &str); 8] = [
    ("a.csv", "id, command, want\na, x, ?\nb, ls, allow\n"),
    (
        "a.csv",
        "\u{feff}Calls\r\nid,want,command,,\r\na,?,\"x\r\ny\"\r\nb,allow,ls",
    ),
    (
        "a.tsv",
        "ID\tTags\tCommand\tWant\na\tKeep; Too\tx\t?\nb\t\tls\tallow\n",
    ),
    (
        "a.csv",
        "id;want;tool_name;tool_input\r\"a\";\"?\";Bash;{}\rb;ask;Read;{}\r",
    ),
    (
        "a.jsonl",
        "{\"id\": \"a\", \"command\": \"x\", \"WANT\": \"?\"}\r\n{\"command\":\"ls\",\"want\":\"ask\"}",
    ),
    (
        "a.json",
        "[\n {\n  \"id\": \"a\",\n  \"want\": \"?\",\n  \"command\": \"x\"\n },\n {\"command\":\"ls\",\"want\":\"ask\"}\n]\n",
    ),
    (
        "a.json",
        r#"{"projects": {}, "calls": [{"id":"a","want":"?","command":"x","tags":"Keep"},{"command":"ls","want":"ask"}]}"#,
    ),
    (
        "a.json",
        r#"{"calls": [{"id":"a","want":"?","command":"x","project":"p"},{"command":"ls","want":"ask"}], "projects": {"p": "P"}}"#,
    ),
];

fn saved(name: &str, text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    (folder, path)
}

/// All that a call means.
fn meaning(call: &Call<'_>) -> Value {
    let input = call.printed_input().unwrap();
    json!([
        call.id,
        call.want,
        call.tool,
        input,
        call.task,
        call.project,
        call.tags,
        call.group,
        call.cwd,
        call.session,
        call.branch
    ])
}

fn read(path: &Path) -> Vec<Value> {
    let mut calls = Vec::new();
    let keep = |call: Call<'_>| {
        calls.push(meaning(&call));
        Ok(())
    };
    Reader::open(path).unwrap().for_each(keep).unwrap();
    calls
}

fn command(id: &str, command: &str) -> Call<'static> {
    let mut call = Call::new("Bash", format!("{:#}", json!({"command": command})));
    call.id = Some(id.to_owned().into());
    call
}

fn appender(path: &Path) -> Appender {
    Appender::open(path, Access::Private).unwrap()
}

fn label(text: &str) -> Label {
    text.parse().unwrap()
}

fn check_mistyped(line: &str) {
    let mut expected: Value = serde_json::from_str(line).unwrap_or_default();
    for (key, value) in expected.as_object().cloned().unwrap_or_default() {
        expected[key.trim()] = value;
    }
    match json::parse_call(line, None) {
        Err(_) => {
            let tool = expected["tool"].as_str().unwrap_or_default();
            let is_whole =
                expected["want"] == "ask" && !tool.is_empty() && !expected["input"].is_null();
            assert!(!is_whole, "{line}");
        }
        // Python reads a number too large for a float, and serde_json does not.
        Ok(_) if expected.is_null() => {
            assert!(serde_json::from_str::<IgnoredAny>(line).is_ok(), "{line}")
        }
        Ok(call) => {
            assert_eq!(Some(&*call.tool), expected["tool"].as_str().map(str::trim));
            assert_eq!(
                serde_json::from_str::<Value>(&call.input).unwrap(),
                expected["input"]
            );
            assert!(call.printed_input().is_ok());
            if let Some(task) = expected["task"].as_str() {
                assert_eq!(call.task.as_deref(), Some(task));
            }
        }
    }
}

fn check_appending(texts: &[String; 3]) {
    let mut call = command("new", &texts[0]);
    call.task = Some(texts[1].clone().into());
    call.project = Some(texts[2].clone().into());
    call.cwd = Some("/home/a b".into());
    call.session = Some("s-1".into());
    call.branch = Some("fix/a".into());
    call.group = Some("-g".into());
    call.add_tags("@x,y");
    let empty = ["e.json", "e.jsonl", "e.csv", "e.tsv"].map(|name| (name, ""));
    for (name, text) in SAVED.into_iter().chain(empty) {
        let (_folder, path) = saved(name, text);
        let mut expected = if text.is_empty() {
            Vec::new()
        } else {
            read(&path)
        };
        let mut out = appender(&path);
        for call in [&call, &command("plain", "ls")] {
            assert!(out.push(call).unwrap());
            expected.push(meaning(call));
        }
        assert_eq!(out.finish().unwrap().added, 2);
        assert_eq!(read(&path), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_mistyped_call_is_refused_or_read_as_serde_json_reads_it(
        position in 0..CALL.len(),
        typed in "[\"\\\\,:{}\\[\\] 0e.u-]{0,2}",
        deleted in 0..3_usize,
    ) {
        let before = &CALL[..CALL.floor_char_boundary(position)];
        let after = &CALL[CALL.floor_char_boundary(position + deleted)..];
        check_mistyped(&format!("{before}{typed}{after}"));
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn an_added_call_reads_back_the_same_in_every_format(
        texts in proptest::array::uniform3("([a=' \",;\t\r\n\0é]|\r\n){0,5}"),
    ) {
        check_appending(&texts);
    }
}

#[test]
fn half_a_surrogate_pair_is_kept_in_the_input_and_skipped_in_other_fields() {
    let line = r#"{"\ud83d": "\ud83d", "task": "\ud83d\ude00", "tool": "T", "input": {"\uDE00": "a\ud83d"}, "want": "?"}"#;
    let call = json::parse_call(line, None).unwrap();
    assert_eq!(call.task.as_deref(), Some("😀"));
    assert_eq!(
        call.printed_input().unwrap(),
        "{\n \"\\ude00\": \"a\\ud83d\"\n}"
    );
}

#[test]
fn appending_keeps_the_mark_and_line_ends_and_adds_the_columns_that_it_needs() {
    let (_folder, path) = saved("a.csv", "\u{feff}id;command;want\r\n1;ls;allow");
    let mut call = command("2", "pwd");
    call.task = Some("a\nb".into());
    let mut out = appender(&path);
    out.push(&call).unwrap();
    out.finish().unwrap();
    let expected = "\u{feff}id;command;want;tool;input;task\r\n1;ls;allow\r\n\
                    2;;?;Bash;\"{\"\"command\"\": \"\"pwd\"\"}\";\"a\r\nb\"\r\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}

#[test]
fn what_is_saved_while_calls_wait_is_kept_and_not_added_twice() {
    for (name, text) in SAVED {
        let (_folder, path) = saved(name, text);
        let mut first = appender(&path);
        let mut second = appender(&path);
        for id in ["first", "both"] {
            first.push(&command(id, id)).unwrap();
        }
        for id in ["both", "second"] {
            second.push(&command(id, id)).unwrap();
        }
        fs::write(&path, text.replace('?', "deny")).unwrap();
        assert_eq!(first.finish().unwrap().added, 2);
        assert_eq!(second.finish().unwrap().added, 1);
        let calls = read(&path);
        assert_eq!(calls.len(), 5);
        assert_eq!(calls[0][1], "deny");
    }
}

#[test]
fn no_call_is_dropped_as_a_duplicate_of_a_different_one() {
    let (_folder, path) = saved("a.jsonl", "");
    let mut out = appender(&path);
    let call = command("1", "ls");
    assert!(out.push(&call).unwrap());
    assert!(!out.push(&call).unwrap());
    assert!(out.push(&command("1", "rm")).is_err());
}

#[test]
fn a_label_changes_one_call_and_undoing_it_restores_every_byte() {
    for (name, text) in SAVED {
        let (_folder, path) = saved(name, text);
        let mut expected = read(&path);
        let mut editor = Editor::open(&path).unwrap();
        let mut call = editor.call("a").unwrap();

        let first = editor.set("a", label("ask|deny"), &call.tags).unwrap();
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            text.replace('?', "ask|deny")
        );

        call.want = label("deny");
        call.add_tags("picked");
        let second = editor.set("a", call.want, &call.tags).unwrap();
        expected[0] = meaning(&call);
        assert_eq!(read(&path), expected);
        assert_eq!(meaning(&editor.call("a").unwrap()), expected[0]);
        let edited = fs::read_to_string(&path).unwrap();
        assert_eq!(edited.contains("Keep"), text.contains("Keep"));

        editor.undo(second).unwrap();
        editor.undo(first).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn calls_after_an_edited_one_are_still_found() {
    let (_folder, path) = saved("a.csv", "id,command,want\na,x,?\nb,y,?\nc,z,?\n");
    let mut editor = Editor::open(&path).unwrap();
    for id in ["b", "a", "c"] {
        editor.set(id, label("allow"), &["picked"]).unwrap();
    }
    let expected = "id,command,want,tags\na,x,allow,picked\nb,y,allow,picked\nc,z,allow,picked\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}

#[test]
fn a_label_never_overwrites_another_programs_edit() {
    let (_folder, path) = saved("a.csv", "id,command,want\na,x,?\nb,y,?\n");
    let mut editor = Editor::open(&path).unwrap();
    let no_tags: [&str; 0] = [];
    fs::write(&path, "id,want,command\nc,?,z\nb,deny,y\na,?,x\n").unwrap();
    assert!(editor.set("b", label("allow"), &no_tags).is_err());
    let undo = editor.set("a", label("ask"), &no_tags).unwrap();

    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(text, "id,want,command\nc,?,z\nb,deny,y\na,ask,x\n");
    fs::write(&path, text.replace("c,?", "c,allow")).unwrap();
    editor.undo(undo).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(text, "id,want,command\nc,allow,z\nb,deny,y\na,?,x\n");
}
