use crate::support::Sandbox;

const CALL: &str = r#"{"id": 1, "tool": "Bash", "input": {}, "want": "allow"}"#;

#[test]
fn a_bad_dataset_names_its_file_line_and_cause() {
    let cases = [
        (
            "a.jsonl",
            format!("{CALL}\n{}", CALL.replace(": 1", ": \"1\"")),
            "a.jsonl:2: duplicate id `1`, first used at a.jsonl:1",
        ),
        (
            "a.jsonl",
            CALL.replace("allow", "stop"),
            "a.jsonl:1: call `1`: unknown label `stop`",
        ),
        (
            "a.jsonl",
            CALL.replace("want", "label"),
            "`want` is missing help: rename `label` to `want`",
        ),
        (
            "a.csv",
            "Calls\ncommand,Label\nls,allow".into(),
            "rename `label` to `want`",
        ),
        ("a.csv", "cmd,want\nls,allow".into(), "--field command=cmd"),
        (
            "a.xlsx",
            "PK\x03\x04".into(),
            "save the sheet as a .csv file",
        ),
        (
            "a.csv",
            "PK\x03\x04".into(),
            "save the sheet as a .csv file",
        ),
        (
            "a.jsonl",
            CALL.replace("{}", r#""{'command': 'ls'}""#),
            "`input` is a string of broken JSON",
        ),
        ("a.jsonl", CALL.replace("Bash", " "), "`tool` is missing"),
        (
            "a.json",
            format!("{{\"cases\": [{CALL}]}}"),
            "no list called `calls`",
        ),
        (
            "a.json",
            "{\n\"calls\": 1}".into(),
            "a.json:2: `calls` must be a list",
        ),
        (
            "a.jsonl",
            format!("{CALL}\n{}", &CALL[..20]),
            "a.jsonl:2: the JSON ends too early",
        ),
        (
            "a.json",
            format!("{{\"calls\": [\n{CALL},"),
            "a.json:2: the JSON ends too early",
        ),
        (
            "a.json",
            format!(
                "{{\"projects\": {{\"shop\": \"\"}}, \"calls\": [{}]}}",
                CALL.replace("\"id\"", "\"project\": \"shpo\", \"id\"")
            ),
            "did you mean `shop`?",
        ),
        (
            "a.json",
            "<!DOCTYPE html>".into(),
            "a.json: this is an HTML page",
        ),
        ("a.jsonl", format!("{CALL}\r{CALL}"), "ending in LF or CRLF"),
        ("a.jsonl", format!("[{CALL}]"), "goes in a .json file"),
        (
            "a.csv",
            format!("want{}", ",x".repeat(2000)),
            "limit of 2000 columns",
        ),
        ("a.json", "[]".into(), "no calls"),
        ("a.jsonl", "\n".into(), "no calls"),
        ("a.txt", CALL.into(), "cannot tell the format"),
        (
            "a.jsonl",
            CALL.replace("{}", &("[".repeat(100_000) + &"]".repeat(100_000))),
            "limit of 128",
        ),
        (
            "a.jsonl",
            CALL.replace("{}", &"9".repeat(5000)),
            "limit of 4300 digits",
        ),
        (
            "a.jsonl",
            CALL.replace("\"id\": 1", "\"Want\": \"deny\""),
            "`want` is given twice",
        ),
        (
            "a.jsonl",
            CALL.replace("\"allow\"", "[\"ask\"]"),
            "call `1`: `want` must be text",
        ),
        (
            "a.jsonl",
            CALL.replace("Bash", "\\ud83d"),
            "`tool` has half a surrogate pair",
        ),
        (
            "a.csv",
            format!("command,want\r\n\r\n\"ls{}", ",ask\n".repeat(4 << 20)),
            "a.csv:3: the row is over the limit",
        ),
        (
            "a.jsonl",
            "x".repeat(17 << 20),
            "a.jsonl:1: the line is over the limit of 16 MiB",
        ),
    ];
    for (name, content, message) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        assert_eq!(
            sandbox
                .run(&format!("run {name}"))
                .exits(2)
                .says(message)
                .stdout,
            ""
        );
    }
}

#[test]
fn several_errors_are_listed_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", "{}\n".repeat(25));
    sandbox
        .run("run a.jsonl")
        .exits(2)
        .says("a.jsonl:1:")
        .says("a.jsonl:20:")
        .says("and 5 more");
}

#[test]
fn a_bad_or_newer_snapshot_or_recording_is_refused_and_left_alone() {
    let cases = [
        (
            "calls.golden.tsv",
            "\na\t",
            "\n<<<<<<< HEAD\na\t",
            "calls.golden.tsv:5: the snapshot has a merge conflict",
        ),
        ("calls.golden.tsv", "\n", "\r", "must end in LF or CRLF"),
        (
            "calls.golden.tsv",
            "golden v3",
            "golden v9",
            "newer guard-eval",
        ),
        (
            "calls.golden.tsv",
            "\task\task",
            "\task",
            "calls.golden.tsv:5: this line of the snapshot is damaged",
        ),
        (
            "calls.answers.jsonl",
            "\"v\":1",
            "\"v\":9",
            "newer guard-eval",
        ),
    ];
    for (file, from, to, message) in cases {
        let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
        sandbox.run("accept").exits(0);
        sandbox.edit(file, from, to);
        let before = sandbox.read(file);
        for command in ["run", "accept"] {
            sandbox.run(command).exits(2).says(message);
        }
        assert_eq!(sandbox.read(file), before);
    }
}

#[test]
fn bad_flags_are_refused() {
    let cases = [
        ("--set SUER=1", "did you mean `SURE`?"),
        ("--set SURE=nan", "not a number"),
        ("--sweep SURE=0:1:1e-12", "limit of 100000 points"),
        (
            "--sweep SURE=0:1:0.001 --sweep SURE.exfil=0:1:0.001",
            "limit of 100000 points",
        ),
        ("--sweep SURE=1:0", "backwards"),
        (
            "--sweep SURE=0:1 --sweep SURE.exfil=0:1",
            "takes one parameter",
        ),
        ("--concurrency 0", "from 1"),
        ("--rate 0", "from 0.001"),
        ("--timeout inf", "to 1000000"),
    ];
    for (flags, cause) in cases {
        Sandbox::new()
            .run(&format!("run example {flags}"))
            .exits(2)
            .says(cause);
    }
}
