use serde_json::{Value, json};

use crate::support::{Sandbox, call, column};

#[test]
fn it_names_what_no_call_tests() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "allow", 0.1)]);
    insta::assert_snapshot!(sandbox.run("coverage").exits(0).stdout, @r"
    The dataset notices 3 of 4 changes to the rules.
    Rules that can be deleted unnoticed: high

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 2 calls, 2 with no task
    answers  model m, 2 replayed (calls.answers.jsonl)
             source: imported (2)

      Rule    calls changed if dropped  changes noticed
      high                           0              1/2
      middle                         1              2/2

    Untested: no decision changes
      high: drop rule

    For each, add a call that only this part decides, or remove the part.
    ");
    let mutants = &sandbox.json("coverage")["mutants"];
    assert_eq!(
        column(mutants, "change"),
        ["drop rule", "force rule true"].repeat(2)
    );
    assert_eq!(column(mutants, "calls_changed"), ["0", "2", "1", "1"]);
}

/// The small guard below a text rule that denies the call `bad`, which has no answer.
fn with_text_rule() -> Sandbox {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "deny", 0.9)]);
    let rule = "name = 'listed'\nwhen = '\"bad\" in input.command'\nthen = 'deny'\n[[rules]]\n";
    sandbox.edit(
        "guard.toml",
        "name = \"high\"",
        &format!("{rule}name = \"high\""),
    );
    sandbox.write_lines(
        "calls.jsonl",
        [call("a", "ask"), call("b", "deny"), call("bad", "deny")],
    );
    sandbox
}

/// How many calls dropping the first rule changes, and how many it leaves without an answer.
fn dropping_the_first_rule(sandbox: &Sandbox) -> [Value; 2] {
    let report = sandbox.json("coverage");
    ["calls_changed", "calls_unanswered"].map(|field| report["mutants"][0][field].clone())
}

#[test]
fn a_mutant_that_would_need_a_missing_answer_is_unknown_until_it_is_recorded() {
    let sandbox = with_text_rule();
    insta::assert_snapshot!(sandbox.run("coverage").exits(0).stdout, @r"
    The dataset notices 4 of 6 changes to the rules. 1 more would need answers that
    are not recorded.

    guard    guard.toml, ASK=0.4, DENY=0.8
    dataset  calls.jsonl, 3 calls, 3 with no task
    answers  model m, 2 replayed (calls.answers.jsonl)
             source: imported (2)

      Rule    calls changed if dropped  changes noticed
      listed                    0 to 1              1/2
      high                           1              2/2
      middle                         1              1/2

    Untested: no decision changes
      middle: force rule true

    For each, add a call that only this part decides, or remove the part.

    Unknown: calls that their text settles now would need the model
      listed: drop rule (1 call)

    To find out, record answers for those calls too:
      guard-eval record --all-calls
    ");
    assert_eq!(dropping_the_first_rule(&sandbox), [0, 1]);
    sandbox.give(
        "",
        [json!({"id": "bad", "answers": {"risk": 0.1}})].into_iter(),
    );
    assert_eq!(dropping_the_first_rule(&sandbox), [1, 0]);
}

#[test]
fn a_text_rule_that_alone_denies_a_long_call_is_noticed() {
    let sandbox = with_text_rule();
    sandbox.edit(
        "calls.jsonl",
        "do bad",
        &format!("do bad {}", "x".repeat(33_000)),
    );
    assert_eq!(dropping_the_first_rule(&sandbox), [1, 0]);
}

#[test]
fn an_unanswered_call_makes_it_incomplete() {
    let sandbox = with_text_rule();
    sandbox.edit("calls.jsonl", "do a", "do something new");
    sandbox
        .run("coverage")
        .exits(3)
        .says("No answer for 1 of 3 calls");
}
