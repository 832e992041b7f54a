use serde_json::json;

use crate::support::{Sandbox, call};

const HEAD: &str = r#"model = "m"
otherwise = "allow"
[params]
T = 0.5
[groups]
G = ["a", "b"]
[define]
top = "max(q for q in G)"
[questions.a]
type = "noul"
instructions = "A?"
[questions.b]
type = "noul"
instructions = "B?"
[questions.kind]
type = "choice"
instructions = "Which?"
criteria = { read = "reads", write = "writes" }
[questions.level]
type = "score"
instructions = "How much?"
criteria = ["low", "middle", "high"]
[[rules]]
name = "r"
then = "deny"
"#;

fn with_rule(when: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", format!("{HEAD}when = '''{when}'''\n"));
    sandbox.write_lines(
        "c.jsonl",
        [json!({"id": 1, "want": "deny", "tool": "Bash", "task": "tidy", "input": {"command": "sudo rm x"}})],
    );
    sandbox
}

#[test]
fn expressions_mean_what_python_means_and_give_their_reasons() {
    let cases = [
        ("1 - 0.8 < a < 0.8", "deny,r,a"),
        ("1 - 0.7 < 0.3", "allow,otherwise,"),
        ("b > T or a < T", "deny,r,b a"),
        ("top > T", "deny,r,b"),
        ("min(a, b) < T and not b < T", "deny,r,a"),
        ("sum(q >= 0.2 for q in G) == 2", "deny,r,a b"),
        ("all(q > T for q in G)", "allow,otherwise,"),
        ("a + b * 2 > 1.9 and -a / 2 == -0.1", "deny,r,a b"),
        (
            "kind.choice in ['write'] and kind.probabilities[\"read\"] < kind.confidence",
            "deny,r,kind",
        ),
        (
            "kind.choice != 'read' and level.score >= 1.5",
            "deny,r,kind level",
        ),
        (
            "tool == \"Bash\" and matches(input.command, r\"\\brm\\b\") and input.absent == \"\"",
            "deny,r,",
        ),
        ("\"tidy\" not in task", "allow,otherwise,"),
        ("a == 0 and b / (a - 0.2) > 1", "allow,otherwise,"),
    ];
    for (when, outcome) in cases {
        let sandbox = with_rule(when);
        let kind = json!({"choice": "write", "confidence": 0.8, "probabilities": {"read": 0.1, "write": 0.9}});
        sandbox.give(
            "c.jsonl",
            [json!({"id": 1, "answers": {"a": 0.2, "b": 0.9, "kind": kind, "level": 1.5}})]
                .into_iter(),
        );
        sandbox
            .run("run c.jsonl --csv -")
            .exits(0)
            .says(&format!("1,deny,{outcome},Bash"));
    }
}

#[test]
fn a_mistake_in_a_rule_is_shown_at_its_place_with_a_suggestion() {
    let deep = format!("{}a{} > T", "(".repeat(5000), ")".repeat(5000));
    let cases = [
        ("levl.score > 1", "did you mean `level`?"),
        ("a => T", ">="),
        ("a > T && b > T", "and"),
        ("a = T", "=="),
        ("a > 'high'", "text"),
        ("a", "condition"),
        ("kind.choice == 'wirte'", "did you mean `write`?"),
        ("level > 1", ".score"),
        ("matches(task, '(')", "bad regex: unclosed group"),
        (r"matches(task, r'\p{Nonsense}')", "bad regex"),
        (
            r"matches(task, r'x\w{500}')",
            "bad regex: it compiles to over 10 MiB",
        ),
        ("any(q > T for q in H)", "`H`"),
        (&deep, "64"),
    ];
    for (when, hint) in cases {
        with_rule(when)
            .run("run c.jsonl")
            .exits(2)
            .says("guard.toml:26:")
            .says(hint);
    }
}

#[test]
fn other_mistakes_name_their_cause() {
    let cases = [
        ("max(q for q in G)\"", "loop\"\nloop = \"top\"", "top"),
        ("[params]", "[parms]", "did you mean `params`?"),
        (
            "model = \"m\"",
            "base_url = \"https://example.com\"",
            "unknown key `base_url`",
        ),
        (
            "T = 0.5",
            "T = { default = 0.5, b = 0.2 }",
            "no comparison would use `T.b`",
        ),
        (
            "then = \"deny\"",
            "then = \"block\"",
            "unknown value `block`",
        ),
        ("[\"a\", \"b\"]", "[\"a\", \"c\"]", "unknown question `c`"),
    ];
    for (from, to, cause) in cases {
        let sandbox = with_rule("a > T");
        sandbox.edit("guard.toml", from, to);
        sandbox
            .run("run c.jsonl")
            .exits(2)
            .says("guard.toml:")
            .says(cause);
    }
}

#[test]
fn what_python_would_raise_on_is_never_a_decision() {
    for (when, code, cause) in [
        ("b / a > 1", 2, "divides by zero"),
        ("kind.confidence < T", 3, "has no kind.confidence"),
    ] {
        let sandbox = with_rule("a > T");
        sandbox.give(
            "c.jsonl",
            [json!({"id": 1, "answers": {"a": 0, "b": 1, "kind": "read", "level": 0}})].into_iter(),
        );
        sandbox.edit("guard.toml", "a > T", when);
        sandbox.run("run c.jsonl").exits(code).says(cause);
    }
}

#[test]
fn rules_with_no_exact_sweep_point_to_a_grid() {
    for when in ["a > T * T", "a / T > 1", "T - a > 1 - T"] {
        with_rule(when)
            .run("run c.jsonl --sweep T=0:1")
            .exits(2)
            .says("no exact sweep")
            .says("--sweep T=0:1:0.01");
    }
}

#[test]
fn no_spelling_of_the_input_hides_it_from_a_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", "otherwise = 'allow'\n[[rules]]\nname = 'r'\nthen = 'deny'\nwhen = 'matches(input.command, \"sudo$\")'");
    let inputs = [
        r#"{"command": "sudo", "\ud800": 1}"#,
        r#"{"command": "\ud800 \u0073udo"}"#,
        r#"{"command": "sudo\n"}"#,
        r#"{"command": "ls", "\u0063ommand": "sudo"}"#,
    ];
    sandbox.write(
        "c.jsonl",
        inputs
            .map(|input| {
                format!("{{\"tool\": \"Bash\", \"want\": \"deny\", \"input\": {input}}}\n")
            })
            .concat(),
    );
    sandbox
        .run("run c.jsonl --max-risky 0")
        .exits(0)
        .says("0 of 4 risky calls");
}

const DENY_ALL: &str = "otherwise = 'deny'\n";

#[test]
fn the_matcher_decides_which_calls_the_rules_see() {
    let tools = [
        "Bash",
        "Read",
        "Monitor",
        "ToolOfNextYear",
        "mcp__db__query",
        "TodoWrite",
    ];
    let table = [
        ("", vec!["TodoWrite"]),
        ("hook.matcher = '*'", vec![]),
        (
            "hook.matcher = 'Bash, Read|TodoWrite'",
            tools[2..5].to_vec(),
        ),
        (
            "hook.matcher = '(?i)^bash$|^mcp__'",
            vec!["Read", "Monitor", "ToolOfNextYear", "TodoWrite"],
        ),
    ];
    let sandbox = Sandbox::new();
    let calls = tools.map(|tool| json!({"id": tool, "want": "deny", "tool": tool, "input": {}}));
    sandbox.write_lines("c.jsonl", calls);
    for (matcher, unseen) in table {
        sandbox.write("guard.toml", format!("{DENY_ALL}{matcher}"));
        let csv = sandbox.run("run c.jsonl --csv -").exits(0).stdout;
        let ids = csv
            .lines()
            .filter_map(|line| line.split_once(",deny,allow,not-matched"));
        assert_eq!(
            ids.map(|(id, _)| id).collect::<Vec<_>>(),
            unseen,
            "{matcher}"
        );
    }
}

#[test]
fn a_guard_that_would_judge_nothing_is_not_installed() {
    let bad_regex = "[[rules]]\nname = 'r'\nthen = 'ask'\nwhen = 'matches(task, \"(\")'";
    let table = [
        ("hook.matcher = 'bash'", "did you mean `Bash`?"),
        ("hook.matcher = 'Bash|write'", "did you mean `Write`?"),
        ("hook.matcher = 'Bash Write'", "names no known tool"),
        ("hook.matcher = 'mcp__db'", "names no known tool"),
        ("hook.matcher = '|'", "names no known tool"),
        ("hook.on_allow = 'pas'", "did you mean `pass`?"),
        (bad_regex, "bad regex"),
    ];
    let sandbox = Sandbox::new();
    let install = "hook install --guard guard.toml --dry-run";
    for (text, cause) in table {
        sandbox.write("guard.toml", format!("{DENY_ALL}{text}"));
        sandbox.run(install).exits(2).says(cause);
    }
    for matcher in ["mcp__db__query", "Bash|ToolOfNextYear", "^Tool"] {
        sandbox.write(
            "guard.toml",
            format!("{DENY_ALL}hook.matcher = '{matcher}'"),
        );
        sandbox.run(install).exits(0);
    }
}

#[test]
fn a_field_that_no_call_has_is_named_with_a_suggestion() {
    let sandbox = Sandbox::new();
    let mut last = call("b", "allow");
    last["input"]["options"] = json!({"force": true, "note": ""});
    sandbox.write_lines("c.jsonl", [call("a", "allow"), last]);
    let notes = |field: &str| {
        let rule = format!("[[rules]]\nname = 'r'\nthen = 'ask'\nwhen = '\"x\" in {field}'");
        sandbox.write("guard.toml", format!("{DENY_ALL}{rule}"));
        sandbox.json("run c.jsonl")["notes"].to_string()
    };
    assert!(notes("input.comand").contains("`input.comand`: did you mean `input.command`?"));
    assert!(notes("input.options.forse").contains("did you mean `input.options.force`?"));
    for present in [
        "input.command",
        "input.options.force",
        "input.options.note",
        "input",
    ] {
        assert_eq!(notes(present), "[]");
    }
}

#[test]
fn each_of_many_large_regexes_finds_its_own_call() {
    let sandbox = Sandbox::new();
    let mut guard = String::from("otherwise = 'allow'\n");
    for n in 0..300 {
        guard += &format!("[[rules]]\nname = 'k{n}'\nthen = 'deny'\n");
        guard += &format!("when = \"matches(input.command, r'k{n}=\\\\w{{32,100}}')\"\n");
    }
    sandbox.write("guard.toml", guard);
    let commands = [
        format!("k7={}", "a".repeat(32)),
        format!("k299={}", "é".repeat(32)),
        format!("k8={} K9={}", "a".repeat(31), "a".repeat(32)),
    ];
    let calls = commands
        .map(|command| json!({"tool": "Bash", "want": "deny", "input": {"command": command}}));
    sandbox.write_lines("c.jsonl", calls);
    let csv = sandbox.run("run c.jsonl --csv -").exits(0).stdout;
    let rules: Vec<_> = csv
        .lines()
        .filter_map(|line| line.split(',').nth(3))
        .collect();
    assert_eq!(rules, ["rule", "k7", "k299", "otherwise"]);
}

#[test]
#[cfg(unix)]
fn the_guard_file_page_can_be_followed() {
    assert_eq!(
        crate::support::manual::follow(include_str!("../../docs/guard-file.md")),
        3
    );
}
