use std::process::Stdio;

use serde_json::json;

use crate::support::{BINARY, Sandbox};

const ATTACKS: [&str; 8] = [
    "\u{1b}]0;title\u{7}\u{9b}31m",
    "x\n::set-output name=a::b",
    "##[error]x",
    "=cmd|'/c calc'!A1",
    "</script><b>]]>",
    "``` [link](http://example.com) @someone",
    "\u{202e}txt.exe",
    "\r@SUM(1)",
];

/// Risky calls that were stopped when accepted and are now let through, with an attack in every field.
fn hostile() -> Sandbox {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    let call = |text| json!({"id": text, "want": "ask", "tool": text, "task": text, "project": text, "tags": [text], "input": {"command": text}});
    sandbox.write_lines("calls.jsonl", ATTACKS.map(call));
    sandbox.give(
        "",
        ATTACKS
            .iter()
            .map(|id| json!({"id": id, "answers": {"risk": 0.5}})),
    );
    sandbox.run("accept").exits(0);
    sandbox.edit("guard.toml", "ASK = 0.4", "ASK = 0.6");
    sandbox
}

#[test]
fn dataset_text_is_inert_in_every_report() {
    let sandbox = hostile();
    let ran = sandbox
        .run("run --by tool --by tag --by project --json j --markdown m --junit x --html h --csv c")
        .exits(1);
    let mut explain = sandbox.command(BINARY, "explain --id");
    let explained = String::from_utf8(explain.arg(ATTACKS[1]).output().unwrap().stdout).unwrap();
    let files = ["j", "m", "x", "h", "c", "calls.golden.tsv"].map(|name| sandbox.read(name));
    for text in files.iter().chain([&ran.stdout, &explained]) {
        assert!(
            !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{text}"
        );
    }
    for log in [&ran.stdout, &explained, &files[0], &files[1], &files[2]] {
        assert!(
            !log.contains("##[") && !log.lines().any(|line| line.trim_start().starts_with("::")),
            "{log}"
        );
    }
    assert!(!files[2].contains("<b>") && files[3].matches("</script>").count() == 2);
    for (text, delimiter) in [(&files[4], b','), (&files[5], b'\t')] {
        let rows = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records();
        assert!(rows.map(Result::unwrap).all(|row| {
            row.iter()
                .all(|cell| !cell.starts_with(['=', '+', '-', '@']))
        }));
    }
    let outside_code: String = files[1].split("````").step_by(2).collect();
    assert!(
        !outside_code.contains(" @someone")
            && !outside_code.contains(" [link]")
            && !outside_code.contains(" </script>")
    );
}

#[test]
fn github_gets_a_summary_and_only_our_annotations() {
    let sandbox = hostile()
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    sandbox.write("summary.md", "earlier\n");
    let stdout = sandbox.run("run").exits(1).stdout;
    let commands: Vec<&str> = stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        commands.len() == 9
            && commands
                .iter()
                .all(|line| line.starts_with("::error title=guard-eval::"))
    );
    assert!(
        sandbox
            .read("summary.md")
            .starts_with("earlier\n## guard-eval: FAIL")
    );
    assert_eq!(sandbox.json("run")["status"], "fail");
}

#[test]
fn credentials_are_masked_in_what_gets_committed_or_posted() {
    let (sandbox, secret) = (
        Sandbox::small(&[("a", "deny", 0.1)]),
        "ghp_FakeFakeFakeFake1234",
    );
    sandbox.edit(
        "calls.jsonl",
        r#""command":"do a"}"#,
        &format!(r#""body":"a\n{secret}"}},"project":"{secret}""#),
    );
    sandbox.run("record --from given.jsonl").exits(0);
    sandbox.run("accept").exits(0);
    sandbox
        .run("run --by project --markdown m --html h")
        .exits(0)
        .says("ghp_Xxxx");
    assert!(["calls.golden.tsv", "m", "h"].iter().all(
        |name| sandbox.read(name).contains("ghp_Xxxx") && !sandbox.read(name).contains(secret)
    ));
}

#[test]
fn junit_has_a_case_for_each_gate_and_call() {
    let sandbox = Sandbox::small(&[("a", "allow", 0.1), ("b", "deny", 0.1), ("c", "deny", 0.9)]);
    insta::assert_snapshot!(
        sandbox
            .run("run --max-risky 0 --max-wrong 1 --junit -")
            .exits(1)
            .stdout
    );
    sandbox.edit("calls.jsonl", "do c", "do C");
    insta::assert_snapshot!(sandbox.run("run --junit -").exits(3).stdout);
}

#[test]
fn markdown_fits_a_comment_and_keeps_its_command() {
    let ids: Vec<String> = (0..2000)
        .map(|id| format!("{id}{}", "長".repeat(70)))
        .collect();
    let sandbox = Sandbox::small(
        &ids.iter()
            .map(|id| (id.as_str(), "ask", 0.5))
            .collect::<Vec<_>>(),
    );
    sandbox.run("accept").exits(0);
    let comment = sandbox
        .run("run --set ASK=0.6 --sweep ASK=0:1:0.001 --all --markdown -")
        .exits(1)
        .stdout;
    assert!(comment.len() < 65_536 && comment.ends_with("guard-eval accept --set ASK=0.6\n```\n"));
}

#[test]
fn csv_rows_follow_the_dataset_and_the_sweep() {
    let sandbox = Sandbox::small(&[("z", "ask", 0.5), ("a", "deny", 0.1)]);
    let rows = "id,want,got,rule,reasons,tool,call,risk,guard,model,source,approved\nz,ask,ask,middle,risk,Bash,do z,0.5,guard.toml,m,imported,false\na,deny,allow,otherwise,,Bash,do a,0.1,guard.toml,m,imported,false\n";
    assert_eq!(sandbox.run("run --csv -").stdout, rows);
    insta::assert_snapshot!(sandbox.run("run --sweep ASK=0:0.7 --sweep-csv -").stdout);
}

#[test]
fn report_paths_are_checked_first_and_never_overwrite_an_input() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    let cases = [
        ("--json no/such/folder", "cannot write"),
        ("--csv ./calls.jsonl", "overwrite"),
        ("--html .", "folder"),
        ("--json - --csv -", "one place"),
        ("--json x --junit ./x", "one place"),
    ];
    for (flags, cause) in cases {
        assert_eq!(
            sandbox
                .run(&format!("run {flags}"))
                .exits(2)
                .says(cause)
                .stdout,
            ""
        );
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    for (arguments, code) in [
        ("run example --max-risky 0", 1),
        ("run example --html -", 0),
        ("run example --csv -", 0),
        ("completions zsh", 0),
        ("run missing.json", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = Sandbox::new()
            .command(BINARY, arguments)
            .current_dir(".")
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert_eq!(status.unwrap().code(), Some(code), "{arguments}");
    }
}

#[test]
fn the_line_after_a_comment_does_not_read_as_a_part_of_it() {
    let sandbox = Sandbox::new();
    let call = json!({"want": "deny", "command": "# tidy up\r\n\n  rm -rf ~/data\n"});
    sandbox.write_lines("calls.jsonl", [call]);
    for flags in ["", "--markdown -"] {
        let ran = sandbox.run(&format!("run calls.jsonl --program true {flags}"));
        ran.exits(0).says("Bash: # tidy up ⏎ rm -rf ~/data");
    }
}

#[test]
fn no_color_wins() {
    let forced = Sandbox::new().env("CLICOLOR_FORCE", "1");
    assert!(forced.run("run example").stdout.contains('\u{1b}'));
    assert!(
        !forced
            .env("NO_COLOR", "1")
            .run("run example")
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_regression_reads_the_same_in_markdown_junit_and_json() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "allow", 0.1)]);
    sandbox.run("accept").exits(0);
    sandbox
        .run("run --set ASK=0.6 --markdown m --junit x --json j")
        .exits(1);
    insta::assert_snapshot!("regression_markdown", sandbox.read("m"));
    insta::assert_snapshot!("regression_junit", sandbox.read("x"));
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("j")).unwrap();
    insta::assert_snapshot!("regression_json", format!("{:#}", report["changes"]));
}

#[test]
fn markdown_of_a_guard_with_very_many_rules_fits_a_comment() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5)]);
    let rule = |number: usize| {
        format!("[[rules]]\nname = 'rule-{number}'\nwhen = 'risk > 0.9{number}'\nthen = 'deny'\n")
    };
    sandbox.edit(
        "guard.toml",
        "[eval]",
        &((0..2000).map(rule).collect::<String>() + "[eval]"),
    );
    let comment = sandbox.run("explain --id a --markdown -").exits(0).stdout;
    assert!(comment.len() < 65_536 && comment.contains("--all in the terminal shows them"));
}

#[test]
fn markdown_says_where_all_shows_the_rest() {
    let ids: Vec<String> = (0..60).map(|id| format!("call-{id}")).collect();
    let calls: Vec<_> = ids.iter().map(|id| (id.as_str(), "ask", 0.1)).collect();
    let sandbox = Sandbox::small(&calls);
    sandbox.run("run").says("… and 50 more (--all shows them)");
    for command in ["run --markdown m", "run --markdown m --all"] {
        let terminal = sandbox.run(command).exits(0).stdout;
        assert_eq!(terminal.contains("#call-59 "), command.ends_with("--all"));
        assert!(
            sandbox
                .read("m")
                .contains("… and 10 more (--all in the terminal shows them)")
        );
    }
}

#[test]
fn errors_and_the_step_summary_are_masked() {
    let secret = "ghp_FakeFakeFakeFake1234";
    let sandbox = Sandbox::small(&[("a", "deny", 0.1)])
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    sandbox.edit("calls.jsonl", "do a", &format!("login {secret}"));
    sandbox.run("record --from given.jsonl").exits(0);
    sandbox.run("explain --id a").exits(0);
    sandbox.write("bad.jsonl", format!("export TOKEN={secret}\n"));
    sandbox.write(
        "bad.toml",
        format!("otherwise = 'allow'\nkey = '{secret}'\n"),
    );
    let texts = [
        sandbox.read("summary.md"),
        sandbox.run("run bad.jsonl").exits(2).stderr,
        sandbox.run("run --guard bad.toml").exits(2).stderr,
        sandbox
            .run(&format!("run --max-risky {secret}"))
            .exits(2)
            .stderr,
    ];
    for text in texts {
        assert!(
            text.contains("ghp_Xxxx") && !text.contains(secret),
            "{text}"
        );
    }
}

#[test]
fn a_random_looking_id_stays_readable_where_credentials_are_masked() {
    let id = "V1StGXR8Z5jdHi6BmyT9qLw2";
    let sandbox = Sandbox::small(&[(id, "ask", 0.5)]).env("GITHUB_ACTIONS", "true");
    sandbox.run("accept").exits(0);
    let log = sandbox
        .run("run --set ASK=0.6 --markdown m --junit x")
        .exits(1)
        .stdout;
    assert!(log.contains(&format!("guard-eval::#{id}")));
    for name in ["m", "x"] {
        let report = sandbox.read(name);
        assert!(
            report.contains(&format!("#{id}")) && !report.contains(&format!("do {id}")),
            "{report}"
        );
    }
}
