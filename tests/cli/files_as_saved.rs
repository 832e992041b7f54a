//! A file as people really save or type it gives the clean file's result, or a message with the cause.

use serde_json::{Value, json};

use crate::support::Sandbox;

const TABLE: &str =
    "id,task,command,want\n1, café ,\"echo \"\"a,b\"\"\",allow\n2,\"tidy\nup\",rm x,ask|deny\n";

fn utf16(text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn calls() -> Vec<Value> {
    vec![
        json!({"id": 1, "task": " café ", "tool": "Bash", "input": {"command": "echo \"a,b\""}, "want": "allow"}),
        json!({"id": 2, "task": "tidy\nup", "tool": "Bash", "input": {"command": "rm x"}, "want": "ask|deny"}),
    ]
}

/// [`calls`] in calls.jsonl, with an answer for each.
fn recorded() -> Sandbox {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.write_lines("calls.jsonl", calls());
    let answers = [
        json!({"id": 1, "answers": {"risk": 0.25}}),
        json!({"id": 2, "answers": {"risk": 0.5}}),
    ];
    sandbox.give("", answers.into_iter());
    sandbox
}

/// The recording is filed by state, so a replay that succeeds also shows that no text was altered.
#[track_caller]
fn assert_read_like_the_clean_file(variants: &[(&str, Vec<u8>)]) {
    let sandbox = recorded();
    let clean = sandbox.run("run --csv -").exits(0).stdout;
    for (name, content) in variants {
        sandbox.write(name, content);
        let ran = sandbox.run(&format!("run {name} --answers calls.answers.jsonl --csv -"));
        assert_eq!(
            ran.stdout,
            clean,
            "{}\n{}",
            String::from_utf8_lossy(content),
            ran.stderr
        );
    }
}

#[test]
fn a_table_gives_the_same_result_however_it_was_saved() {
    let semicolons = "sep=;\nID; Task ;COMMAND;Want \n1; café ;\"echo \"\"a,b\"\"\"; Allow\n;;;\n2;\"tidy\nup\";rm x;DENY | ask";
    let tabs = "id\ttask\tcommand\twant\n1\t café \techo \"a,b\"\tallow\n2\t\"tidy\nup\"\trm x\task|block\n";
    let header_on_two_lines = TABLE.replace("want", "want,\"my\nnotes\"");
    assert_read_like_the_clean_file(&[
        ("a.csv", TABLE.into()),
        ("a.csv", utf16(TABLE)),
        ("a.csv", semicolons.into()),
        ("a.tsv", tabs.into()),
        (
            "a.csv",
            format!("\"Best\" calls\n{header_on_two_lines}").into(),
        ),
        (
            "a.csv",
            format!("Calls, command, and labels,\n\n{TABLE},,,\n").into(),
        ),
        (
            "a.csv",
            format!("#TYPE PSCustomObject\nFrom:,March\n{TABLE}").into(),
        ),
    ]);
}

#[test]
fn a_cell_with_several_lines_is_the_same_after_a_checkout_with_crlf() {
    let checked_out = TABLE.replace('\n', "\r\n");
    let as_excel_saves_it = checked_out.replace("tidy\r\n", "tidy\n");
    assert_read_like_the_clean_file(&[
        ("a.csv", checked_out.into()),
        ("a.CSV", format!("\u{feff}{as_excel_saves_it}").into()),
    ]);
}

#[test]
fn a_space_after_every_comma_is_no_part_of_a_command() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    sandbox.write("calls.csv", "id, command, want\na, do a, ask\n");
    sandbox.run("run calls.csv --offline").exits(0);
    sandbox.write(
        "calls.csv",
        "id, note, command, want\na,\"x, y\", do a, ?\n",
    );
    sandbox
        .run("label calls.csv --id a --want ask --picked")
        .exits(0);
    sandbox.run("run calls.csv --offline").exits(0);
    sandbox.write("calls.csv", "id, command, want\na, \"do a\", ask\n");
    let ran = sandbox.run("run calls.csv --offline");
    ran.exits(2)
        .says("calls.csv:2: a space stands before a cell's opening quote");
}

#[test]
fn json_gives_the_same_result_however_it_was_saved() {
    let [first, second] = [&calls()[0], &calls()[1]].map(Value::to_string);
    let lines = format!("{first}\n{second}\n");
    assert_read_like_the_clean_file(&[
        ("a.jsonl", utf16(&lines.replace('\n', "\r\n\r\n"))),
        ("a.jsonl", lines.replace("é", "\\u00e9").into()),
        ("a.json", format!("\u{feff}{:#}", json!(calls())).into()),
        (
            "a.json",
            utf16(&json!({"note": 1, "CALLS": calls()}).to_string()),
        ),
    ]);
}

#[test]
fn no_spelling_of_a_field_leaves_a_rule_with_empty_text() {
    let clean = json!(calls()).to_string();
    let with = |change: fn(&mut Value)| {
        let mut changed = calls();
        for call in &mut changed {
            change(call);
        }
        json!(changed).to_string()
    };
    let as_events = clean
        .replace("\"tool\"", "\"cwd\":\"/p\",\"tool_name\"")
        .replace("\"input\"", "\"tool_input\"");
    let documents = [
        clean
            .replace("\"task\"", "\"TASK\"")
            .replace("\"tool\"", "\" Tool \""),
        as_events,
        with(|call| call["tool"] = "Bash ".into()),
        with(|call| call["tool"] = "\u{200b}Bash\u{a0}".into()),
        with(|call| call["input"] = call["input"].to_string().into()),
        with(|call| call["input"] = json!(call["input"].to_string()).to_string().into()),
        with(|call| call["command"] = call["input"].take()["command"].take()),
        with(|call| call["tool_name"] = "another field".into()),
        with(|call| call["cwd"] = json!({"not": "ours"})),
    ];
    assert_read_like_the_clean_file(&documents.map(|text| ("a.json", text.into_bytes())));

    let events = r#"id,Task,Tool Name,Tool Input,want
1, café , Bash,"{""command"": ""echo \""a,b\""""}",allow
2,"tidy
up",Bash ,"""{\""command\"": \""rm x\""}""",ask|deny"#;
    assert_read_like_the_clean_file(&[("a.csv", events.into())]);
}

#[test]
fn a_gate_on_a_tag_sees_it_however_it_was_written() {
    let in_tables = [
        "Secrets",
        " SECRETS ",
        "exfil;secrets",
        "exfil, Secrets",
        "['a', 'secrets']",
    ];
    let in_json = [
        json!([" Secrets"]),
        json!("a;secrets"),
        json!(["secrets;exfil"]),
    ];
    let mut files = Vec::new();
    for tags in in_tables {
        let text =
            format!("id,command,want,tags\nhit,do hit,ask,secrets\nmiss,do miss,ask,\"{tags}\"\n");
        files.push(("a.csv", text));
    }
    for tags in in_json {
        let calls = json!([
            {"id": "hit", "command": "do hit", "want": "ask", "tags": ["secrets"]},
            {"id": "miss", "command": "do miss", "want": "ask", "tags": tags},
        ]);
        files.push(("a.json", calls.to_string()));
    }
    let sandbox = Sandbox::small(&[("hit", "ask", 0.5), ("miss", "ask", 0.1)]);
    for (name, text) in files {
        sandbox.write(name, &text);
        let gate = "--answers calls.answers.jsonl --tag sEcrets --max-risky 0";
        assert_eq!(sandbox.run(&format!("run {name} {gate}")).code, 1, "{text}");
    }
}

#[test]
fn answers_give_the_same_numbers_however_they_were_saved() {
    let sandbox = recorded();
    let recording = sandbox.read("calls.answers.jsonl");
    let lines = "{\"ID\": 1, \"Answers\": {\"risk\": 0.25}}\r\n{\"id\": \"2\", \"answers\": {\"risk\": 0.5}}";
    for (name, content) in [
        ("given.csv", utf16("id\trisk\r\n1\t0.25\r\n2\t0.5\r\n")),
        (
            "given.csv",
            "Answers\n ID ;RISK\n1;0,25\n;\n2; 0,5 \n".into(),
        ),
        ("given.csv", "id,risk,note\n1,\"0,25\",7\n2,50%\n".into()),
        ("given.jsonl", lines.into()),
    ] {
        sandbox.write(name, content);
        sandbox.run(&format!("record --from {name}")).exits(0);
        assert_eq!(sandbox.read("calls.answers.jsonl"), recording);
    }
}

#[test]
fn an_answer_that_a_decimal_comma_may_have_split_is_refused() {
    let sandbox = recorded();
    for table in [
        "id,risk,note\n1,0.25,ok\n2,0,9\n",
        "id,risk,note,by\n1,0,25%\n",
    ] {
        sandbox.write("given.csv", table);
        let ran = sandbox.run("record --from given.csv --answers new.jsonl");
        ran.exits(2).says("with a decimal comma");
    }
    for table in [
        "id,risk,ms\n1,0.0,130\n2,1,130\n",
        "id;risk;ms\n1;0;9\n2;1;9\n",
    ] {
        sandbox.write("given.csv", table);
        sandbox
            .run("record --from given.csv --answers new.jsonl")
            .exits(0);
    }
}

#[test]
fn a_row_above_the_header_is_never_dropped_as_a_title() {
    let sandbox = Sandbox::new();
    for row in [
        "1,evil,deny",
        "1,evil",
        "x,evil,dney",
        "1, evil",
        ",evil",
        "deny",
        "1,,evil,deny,,",
    ] {
        sandbox.write(
            "a.csv",
            format!("{row}\nid,command,want,tags\n2,ls,allow\n"),
        );
        sandbox
            .run("run a.csv")
            .exits(2)
            .says("a.csv:1: this row looks like data");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 7] = [
        (
            b"command,want,\"notes\nevil,deny,x\nls,allow,\"y\"\npwd,allow,z\n",
            "a.csv:1: a cell starts with a double quote",
        ),
        (
            b"\"Calls\nevil,deny\nsay \"x,ask\ncommand,want\nls,allow\n",
            "a.csv:1: a cell starts with a double quote",
        ),
        (b"w\0a\0n\0t\0", "not UTF-8"),
        (
            b"id,command,want\n1,caf\xe9,allow\n",
            "a.csv:2: this is not UTF-8",
        ),
        (
            b"id,command,want\n1,echo a,b,allow\n",
            "a.csv:2: the row has 4 cells",
        ),
        (
            b"id,command,want\n1,\"a\" b,allow\n",
            "a.csv:2: a cell starts with a double quote",
        ),
        (
            b"id,command,want,Want\n1,a,allow,deny\n",
            "two columns are called `want`",
        ),
    ];
    for (content, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", content);
        sandbox.run("run a.csv").exits(2).says(cause);
    }
}

#[cfg(unix)]
#[test]
fn the_page_on_datasets_can_be_followed() {
    let page = include_str!("../../docs/datasets.md");
    assert_eq!(crate::support::manual::follow(page), 2);
}
