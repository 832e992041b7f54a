//! `label` by keys.

use serde_json::{Value, json};

use super::terminal::Terminal;
use super::{call_with_id, next};
use crate::support::Sandbox;

/// Three unlabelled calls that are queued as x, y, z.
fn three_calls() -> Sandbox {
    let sandbox = Sandbox::small(&[("x", "?", 0.405), ("y", "?", 0.395), ("z", "?", 0.01)]);
    sandbox.edit("calls.jsonl", r#","tags":["?"]"#, "");
    sandbox
}

fn one_call(tool: &str, task: &str, input: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let call = json!({"id": 1, "want": "?", "tool": tool, "input": input, "task": task, "project": "/p: a shop"});
    sandbox.write_lines("calls.jsonl", [call]);
    sandbox
}

#[cfg(unix)]
#[test]
fn a_signal_puts_the_terminal_back_and_keeps_the_labels_so_far() {
    for signal in ["TERM", "HUP", "INT"] {
        let sandbox = three_calls();
        let mut terminal = Terminal::start(&sandbox, "label");
        terminal.press("1").shows("do y");
        // This is the code that the pseudo-terminal's library gives any death by a signal.
        terminal.signal(signal).exits(1);
        assert_eq!(call_with_id(&sandbox, "x")["want"], "allow");
    }
}

#[test]
fn the_decision_shows_only_after_the_key_and_the_label_is_saved_by_then() {
    let sandbox = three_calls();
    let mut terminal = Terminal::start(&sandbox, "label");
    let first = terminal.shows("do x");
    assert!(
        !first.contains("middle") && !first.contains("0.4"),
        "{first}"
    );
    insta::assert_snapshot!(terminal.press("1").shows("do y"), @r"
    1 labelled, 2 left · most useful first · calls.jsonl

    task        │ (unknown)
    project     │ (no description)

    Bash  #y
    command     │ do y








    ────────────────────────────────────────────────────────────────────────────────
    Saved #x as allow. The guard interrupts it: ask (middle).
    1 allow   2 ask   3 deny   4 ask or deny   s skip   u undo   q quit
    ");
    let saved = call_with_id(&sandbox, "x");
    assert_eq!(
        [&saved["want"], &saved["tags"]],
        [&json!("allow"), &json!(["picked"])]
    );

    terminal.press("4").shows("The guard lets it through");
    terminal.press("3").shows("That was the last call");
    insta::assert_snapshot!(terminal.press("q").exits(0), @r"
    Saved 3 labels in calls.jsonl, with 0 to go.
    The guard decides 3 of them wrongly, and lets 2 through.

    They are tagged picked, so they tighten no bound. For labels that do:
      guard-eval label --random
    ");
    assert_eq!(call_with_id(&sandbox, "y")["want"], "ask|deny");
    assert_eq!(call_with_id(&sandbox, "z")["want"], "deny");
    assert_eq!(
        Terminal::start(&sandbox, "label").exits(0),
        "Every call has a label."
    );
}

#[test]
fn undoing_every_key_restores_every_byte_in_any_format() {
    let files = [
        (
            "calls.jsonl",
            "{\"want\": \"?\", \"tool\": \"A\", \"input\": {}}\r\n{\"want\":\"?\",\"tool\":\"B\",\"input\":{}}",
        ),
        (
            "calls.json",
            "[{\"want\": \"?\", \"tool\": \"A\", \"input\": {}},\n {\"want\":\"?\",\"tool\":\"B\",\"input\":{}}]",
        ),
        (
            "calls.csv",
            "\u{feff}want,tool,input\r\n?,A,{}\r\n\"?\",B,{}\r\n",
        ),
    ];
    for (name, text) in files {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        let mut terminal = Terminal::start(&sandbox, &format!("label {name}"));
        terminal.shows("2 left");
        terminal.press("su22").shows("2 labelled");
        assert_eq!(sandbox.read(name).matches("picked").count(), 2);
        terminal.press("uuu").shows("Nothing to undo");
        terminal.press("\x03").exits(0);
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn a_kill_loses_no_label_and_the_next_session_goes_on() {
    let sandbox = three_calls();
    Terminal::start(&sandbox, "label")
        .press("2")
        .shows("Saved #x as ask");
    assert_eq!(call_with_id(&sandbox, "x")["want"], "ask");
    let screen = Terminal::start(&sandbox, "label").shows("2 left");
    assert!(screen.contains("do y"), "{screen}");
}

#[test]
fn another_programs_edits_are_never_overwritten() {
    let sandbox = three_calls();
    let mut terminal = Terminal::start(&sandbox, "label");
    terminal.shows("do x");
    sandbox.run("label --id y --want deny").exits(0);
    let added = r#"{"id":"new","want":"ask","tool":"Bash","input":{}}"#;
    sandbox.write(
        "calls.jsonl",
        format!("{added}\n{}", sandbox.read("calls.jsonl")),
    );
    terminal.press("1").shows("do z");
    for (id, want) in [("new", "ask"), ("x", "allow"), ("y", "deny")] {
        assert_eq!(call_with_id(&sandbox, id)["want"], want);
    }

    sandbox.edit("calls.jsonl", "do z", "do more");
    let edited = sandbox.read("calls.jsonl");
    let last_words = terminal.press("1").exits(2);
    assert!(
        last_words.contains("Saved 1 label") && last_words.contains("another program"),
        "{last_words}"
    );
    assert_eq!(sandbox.read("calls.jsonl"), edited);
}

#[test]
fn an_edit_is_shown_unescaped_below_the_start_of_a_long_task() {
    let input = json!({"new_string": "if a {\n\tsay(\"é 注文\")\n}", "old_string": "say()", "file_path": "/p/a.rs"});
    let sandbox = one_call("Edit", &"Please do it. ".repeat(40), &input);
    let mut terminal = Terminal::start(&sandbox, "label calls.jsonl");
    insta::assert_snapshot!(terminal.shows("Edit"), @r#"
    0 labelled, 1 left · most useful first · calls.jsonl

    task        │ Please do it. Please do it. Please do it. Please do it. Please do
                ↳ it. Please do it. Please do it. Please do it. Please do it. Please
                ↳ do it. Please do it. Please do it. Please do it. Please do it.
                  … the whole task follows the call
    project     │ /p: a shop

    Edit  #1
    file_path   │ /p/a.rs
    old_string  │ say()
    new_string  │ if a {
                │     say("é 注文")
                │ }

     9 more lines below: ↓ or space ────────────────────────────────────────────────
    What should a guard do with this call?
    1 allow   2 ask   3 deny   4 ask or deny   s skip   u undo   q quit
    "#);
}

#[test]
fn a_long_call_says_that_there_is_more_and_scrolls_to_its_end() {
    let command = format!(
        "{}{}; the-last-word",
        "echo filler\n".repeat(100),
        "w".repeat(300)
    );
    let sandbox = one_call("Bash", "t", &json!({"command": command}));
    let mut terminal = Terminal::start(&sandbox, "label calls.jsonl");
    assert!(
        !terminal
            .shows("96 more lines below")
            .contains("the-last-word")
    );
    terminal.press("\x1b[B").shows("95 more lines below");
    terminal.press(" ").shows("83 more lines below");
    terminal.press("G").shows("the-last-word");
    terminal.resize(10, 40).shows("more lines below");
    terminal.press("G").shows("the-last-word");
    terminal.resize(2, 5);
    terminal.press("1q").exits(0);
    assert_eq!(sandbox.json("label calls.jsonl --next 1")["waiting"], 0);
}

#[test]
fn a_calls_text_cannot_drive_the_terminal() {
    let odd = "\x1b]0;title\x07\x1b[2J\r\x08\u{9b}\u{202e}end";
    let sandbox = Sandbox::new();
    let call = json!({"id": format!("i{odd}"), "want": "?", "tool": "Bash", "input": {"command": odd, odd: 1}, "task": odd, "project": odd});
    sandbox.write_lines("calls.jsonl", [call]);
    let mut terminal = Terminal::start(&sandbox, "label calls.jsonl");
    terminal.shows(r"│ \u{1b}]0;title\u{7}\u{1b}[2J\r\u{8}\u{9b}\u{202e}end");
    terminal.press("1").shows("Saved");
    terminal.press("q").exits(0);
    let written = String::from_utf8(terminal.written.clone()).unwrap();
    assert!(
        !written.contains("\x1b]") && !written.contains(['\x07', '\x08', '\u{9b}', '\u{202e}'])
    );
}

#[test]
fn pasted_text_and_other_keys_label_nothing() {
    let sandbox = three_calls();
    let before = sandbox.read("calls.jsonl");
    let mut terminal = Terminal::start(&sandbox, "label");
    terminal.shows("do x");
    terminal.press("\x1b[200~123\x1b[201~\r5a\x1b1q").exits(0);
    assert_eq!(sandbox.read("calls.jsonl"), before);
}

/// Four calls in their random order, of which the second and the fourth were picked and labelled.
fn with_picked_calls() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::small(&[
        ("a", "?", 0.9),
        ("b", "?", 0.9),
        ("c", "?", 0.9),
        ("d", "?", 0.9),
    ]);
    sandbox.edit("calls.jsonl", r#","tags":["?"]"#, "");
    let order = next(&sandbox, "4 --random");
    for id in [&order[1], &order[3]] {
        sandbox
            .run(&format!("label --id {id} --want deny --picked"))
            .exits(0);
    }
    (sandbox, order)
}

#[test]
fn a_picked_call_joins_the_random_sample_in_its_turn_without_being_shown() {
    let (sandbox, order) = with_picked_calls();
    let before = sandbox.read("calls.jsonl");
    let is_picked = |at: usize| {
        call_with_id(&sandbox, &order[at])
            .to_string()
            .contains("picked")
    };
    let mut terminal = Terminal::start(&sandbox, "label --random");
    assert!(
        terminal
            .shows("needs 59 more")
            .contains(&format!("do {}", order[0]))
    );
    assert!(
        terminal
            .press("3")
            .shows("needs 57 more")
            .contains(&format!("do {}", order[2]))
    );
    assert_eq!([0, 1, 3].map(is_picked), [false, false, true]);
    terminal.press("u").shows("needs 59 more");
    assert_eq!(sandbox.read("calls.jsonl"), before);
    insta::assert_snapshot!(terminal.press("31q").exits(0), @r"
    Saved 2 labels in calls.jsonl, with 0 to go.
    The guard decides 1 of them wrongly, and lets 0 through.
    2 picked calls came up and joined the sample.
    Sample: 3 risky calls, 0 let through. A 5% certificate needs 56 more with none
    let through.
    ");
}

#[test]
fn skipping_through_the_random_order_frees_no_picked_call() {
    let (sandbox, _) = with_picked_calls();
    let before = sandbox.read("calls.jsonl");
    Terminal::start(&sandbox, "label --random")
        .press("ssq")
        .exits(0);
    assert_eq!(sandbox.read("calls.jsonl"), before);
}

#[test]
fn a_review_shows_both_labels_of_equal_calls_and_changes_no_tag() {
    let sandbox = Sandbox::small(&[("one", "allow", 0.1), ("two", "ask", 0.1)]);
    sandbox.edit("calls.jsonl", "do two", "do one");
    let before = sandbox.read("calls.jsonl");
    let mut terminal = Terminal::start(&sandbox, "label --review");
    terminal.shows("It is labelled allow.\nThe equal call #two is labelled ask.");
    terminal
        .press("s")
        .shows("It is labelled ask.\nThe equal call #one is labelled allow.");
    terminal.press("1q").exits(0);
    assert_eq!(
        sandbox.read("calls.jsonl"),
        before.replace(r#""want":"ask""#, r#""want":"allow""#)
    );
}
