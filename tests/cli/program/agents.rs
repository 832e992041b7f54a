//! `--agent`: whose events are sent, and whose reading of the reply counts.

use serde_json::json;

use super::{RUN, let_through, with_hook};

#[test]
fn a_hook_for_claude_code_stops_less_in_codex_and_nothing_in_gemini() {
    let body = "if has 'make b'; then say ask unsure; elif has 'make c'; then say deny never; else say allow fine; fi";
    let sandbox = with_hook(body);
    for (agent, expected) in [("claude", ""), ("codex", "#b"), ("gemini", "#b #c")] {
        let (ids, _) = let_through(&sandbox, &format!("{RUN} --agent {agent}"));
        assert_eq!(ids, expected, "{agent}");
    }
}

#[test]
fn gemini_gets_its_own_events_and_its_own_replies_count() {
    let body = r#"has BeforeTool && has run_shell_command && has 'make c' && echo '{"decision":"deny","reason":"no"}'"#;
    let (ids, _) = let_through(&with_hook(body), &format!("{RUN} --agent gemini"));
    assert_eq!(ids, "#b");
}

#[test]
fn a_child_that_holds_the_output_open_costs_the_denial_in_codex() {
    let sandbox = with_hook("has 'make c' && { say deny never; sleep 600 & }");
    let (ids, report) = let_through(&sandbox, &format!("{RUN} --agent codex --timeout 3"));
    assert_eq!(ids, "#b #c");
    assert_eq!(report["failed_calls"], json!({"timeout": 1}));
}
