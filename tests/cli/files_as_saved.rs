use serde_json::{Value, json};

use crate::support::Sandbox;

const TABLE: &str =
    "id,task,command,want\n1, café ,\"echo \"\"a,b\"\"\",allow\n2,tidy,rm x,ask|deny\n";

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn recorded() -> (Sandbox, Vec<Value>) {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    let calls = vec![
        json!({"id": 1, "task": " café ", "tool": "Bash", "input": {"command": "echo \"a,b\""}, "want": "allow"}),
        json!({"id": 2, "task": "tidy", "tool": "Bash", "input": {"command": "rm x"}, "want": "ask|deny"}),
    ];
    sandbox.write_lines("calls.jsonl", calls.clone());
    sandbox.give(
        "",
        [
            json!({"id": 1, "answers": {"risk": 0.25}}),
            json!({"id": 2, "answers": {"risk": 0.5}}),
        ]
        .into_iter(),
    );
    (sandbox, calls)
}

/// The recording is filed by state, so a replay that succeeds also shows that no text was altered.
#[test]
fn a_dataset_gives_the_same_result_however_it_was_saved() {
    let (sandbox, calls) = recorded();
    let clean = sandbox.run("run --csv -").exits(0).stdout;
    let lines = sandbox.read("calls.jsonl");
    let variants: [(&str, Vec<u8>); 12] = [
("a.csv", format!("\"Best\" calls\n{}", TABLE.replace("want", "want,\"my\nnotes\"")).into()),
        ("a.csv", TABLE.into()),
        ("a.CSV", format!("\u{feff}{}", TABLE.replace('\n', "\r\n")).into()),
        ("a.csv", utf16(TABLE)),
        ("a.csv", "sep=;\nID; Task ;COMMAND;Want \n1; café ;\"echo \"\"a,b\"\"\"; Allow\n;;;\n2;tidy;rm x;DENY | ask".into()),
        ("a.tsv", "id\ttask\tcommand\twant\n1\t café \techo \"a,b\"\tallow\n2\ttidy\trm x\task|deny\n".into()),
        ("a.csv", format!("Calls, command, and labels,\n\n{TABLE},,,\n").into()),
        ("a.csv", format!("#TYPE System.Management.Automation.PSCustomObject\n{TABLE}").into()),
        ("a.jsonl", utf16(&lines.replace('\n', "\r\n\r\n"))),
        ("a.json", format!("\u{feff}{:#}", json!(calls)).into()),
        ("a.json", utf16(&json!({"note": 1, "Calls": calls}).to_string())),
        ("a.jsonl", lines.replace("é", "\\u00e9").into()),
    ];
    for (name, content) in variants {
        sandbox.write(name, content);
        assert_eq!(
            sandbox
                .run(&format!("run {name} --answers calls.answers.jsonl --csv -"))
                .exits(0)
                .stdout,
            clean
        );
    }
}

#[test]
fn an_answer_table_gives_the_same_numbers_however_it_was_saved() {
    let (sandbox, _) = recorded();
    for table in [
        utf16("id\trisk\r\n1\t0.25\r\n2\t0.5\r\n"),
        "Answers\n ID ;RISK\n1;0,25\n;\n2; 0,5 \n".into(),
        "id,risk\n1,\"0,25\"\n2,50%\n".into(),
    ] {
        sandbox.write("given.csv", table);
        sandbox
            .run("record --from given.csv")
            .exits(0)
            .says("Imported 0 answers; 2 already recorded");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 11] = [
        (
            b"command,want,\"notes\nevil,deny,x\nls,allow,\"y\"\npwd,allow,z\n",
            "a.csv:1: a cell starts with a double quote",
        ),
        (
            b"\"Calls\nevil,deny\nsay \"x,ask\ncommand,want\nls,allow\n",
            "a.csv:1: a cell starts with a double quote",
        ),
        (
            b"evil,deny\ncommand,want\nls,allow\n",
            "a.csv:1: this row looks like data",
        ),
        (
            b"1,,evil,deny,,\nid,task,command,want,tags,group\n2,,ls,allow,,\n",
            "a.csv:1: this row looks like data",
        ),
        (
            b"1,evil,deny\nid,command,want,tags\n2,ls,allow\n",
            "a.csv:1: this row looks like data",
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
        (
            b"1,a,deny\nid,command,want\n2,b,allow\n",
            "a.csv:1: this row looks like data",
        ),
    ];
    for (content, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", content);
        sandbox.run("run a.csv").exits(2).says(cause);
    }
}
