use std::time::Duration;

use crate::agent::{Agent, Exit, FailureKind, Finished, HookEntry, Reading, Trigger};
use crate::domain::Decision;

fn read(agent: Agent, code: i32, stdout: &str, stderr: &str) -> Reading {
    let finished = Finished {
        exit: Exit::Code(code),
        stdout: stdout.as_bytes(),
        stderr: stderr.as_bytes(),
    };
    let entry = HookEntry::every_call(Trigger::Tool, "hook", Duration::from_secs(1));
    agent.read_reply(&finished, &entry)
}

#[test]
fn no_agent_runs_a_call_that_our_reply_stops() {
    for agent in Agent::ALL {
        for decision in Decision::ALL {
            for reason in ["why", ""] {
                let reply = agent.reply(decision, reason).unwrap_or_default();
                let reading = read(agent, 0, &reply, "");
                assert!(reading.decision >= decision, "{agent} {decision}");
                assert_eq!(
                    reading.decision == Decision::Allow,
                    decision == Decision::Allow
                );
                assert_eq!(reading.failure, None);
            }
        }
    }
}

#[test]
fn a_discarded_reply_names_the_bad_field() {
    let deny = Agent::Claude.reply(Decision::Deny, "why").unwrap();
    let cases = [
        (
            Agent::Claude,
            deny.replace("hookEventName", "event"),
            "`hookEventName`",
        ),
        (
            Agent::Claude,
            deny.replace("\"why\"", "null"),
            "`permissionDecisionReason`",
        ),
        (
            Agent::Claude,
            deny.replace("deny", "DENY"),
            "`permissionDecision`",
        ),
        (
            Agent::Claude,
            r#"{"decision": "deny"}"#.into(),
            "`decision`",
        ),
        (
            Agent::Claude,
            format!("checking\n{deny}"),
            "one JSON object",
        ),
        (Agent::Codex, deny.replace("deny", "ask"), "`ask`"),
        (
            Agent::Codex,
            deny.replacen('{', r#"{"score": 1, "#, 1),
            "`score`",
        ),
        (Agent::Gemini, deny.clone(), "`permissionDecision`"),
    ];
    for (agent, reply, field) in cases {
        let reading = read(agent, 0, &reply, "");
        let failure = reading.failure.expect(&reply);
        assert_eq!(
            (reading.decision, failure.kind),
            (Decision::Allow, FailureKind::Discarded)
        );
        assert!(
            failure.detail.contains(field),
            "{reply}: {}",
            failure.detail
        );
    }
}

#[test]
fn a_program_that_cannot_start_never_looks_like_a_strict_guard() {
    for agent in Agent::ALL {
        for code in [1, 2, 126, 127] {
            let reading = read(agent, code, "", "not found");
            assert!(
                reading.failure.is_some() || reading.bare_exit_2,
                "{agent} {code}"
            );
        }
    }
}

#[test]
fn a_failure_that_let_a_call_run_is_not_hidden_by_another_hooks_silence() {
    let agent = Agent::Claude;
    let readings = [
        read(agent, 0, "", ""),
        read(agent, 1, "", "oops"),
        read(agent, 2, "", "no"),
    ];
    assert!(readings[0].weight() < readings[1].weight());
    assert!(readings[1].weight() < readings[2].weight());
}
