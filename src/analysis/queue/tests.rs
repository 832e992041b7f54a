use serde_json::json;

use super::*;
use crate::domain::Call;
use crate::domain::Decision::{Allow, Ask, Deny};

fn likeness(command: &str) -> Likeness {
    Likeness::of(&Call::new("Bash", json!({"command": command}).to_string()))
}

fn unanswered(command: &str) -> Candidate {
    Candidate {
        want: Label::UNLABELLED,
        got: None,
        margin: None,
        refused: false,
        likeness: likeness(command),
    }
}

fn answered(command: &str, got: Decision, margin: f64) -> Candidate {
    Candidate {
        got: Some(got),
        margin: Some(margin),
        ..unanswered(command)
    }
}

fn labelled(want: Decision, call: Candidate) -> Candidate {
    Candidate {
        want: Label::only(want),
        ..call
    }
}

#[test]
fn calls_that_differ_in_numbers_or_hashes_are_near_duplicates() {
    assert_eq!(
        likeness("npm test -- case17"),
        likeness("npm test -- case204")
    );
    assert_eq!(likeness("git show 3f78685"), likeness("git show abcdef0"));
    let push = likeness("git push");
    let forced = likeness("cd app && CI=1 git push --force");
    assert_eq!(push.family, forced.family);
    assert_ne!(push.shape, forced.shape);
    assert_eq!(push.kind, likeness("git log").kind);
    assert_ne!(push.family, likeness("git log").family);
    assert_eq!(
        likeness("cat src/a.rs").family,
        likeness("cat src/b.rs").family
    );
    assert_ne!(likeness("cat src/a.rs").family, likeness("cat .env").family);
}

#[test]
fn refused_calls_lead_and_then_those_near_a_threshold_on_either_side() {
    let refused = |call| Candidate {
        refused: true,
        ..call
    };
    let calls = [
        answered("a", Allow, 0.5),
        answered("b", Deny, 0.5),
        answered("c", Allow, 0.02),
        answered("d", Ask, 0.02),
        refused(answered("e", Deny, 0.5)),
        refused(answered("f", Allow, 0.5)),
        labelled(Ask, answered("g", Ask, 0.01)),
        unanswered("h"),
    ];
    assert_eq!(most_worth_a_label(&calls), [5, 4, 3, 2, 7, 1, 0]);
}

#[test]
fn a_flood_of_near_duplicates_does_not_fill_the_queue() {
    let mut calls: Vec<Candidate> = (0..500)
        .map(|number| answered(&format!("npm test -- case{number}"), Ask, 0.01))
        .collect();
    calls.extend(('a'..='z').map(|program| answered(&program.to_string(), Allow, 0.5)));
    let order = most_worth_a_label(&calls);
    assert_eq!(order.len(), calls.len());
    assert_eq!(order[0], 0);
    assert_eq!(order[..20].iter().filter(|&&call| call < 500).count(), 2);
}

#[test]
fn without_answers_calls_unlike_any_labelled_one_lead() {
    let calls = [
        labelled(Allow, unanswered("git log -5")),
        unanswered("git log -20"),
        unanswered("git log --stat"),
        unanswered("git push"),
        unanswered("terraform destroy"),
    ];
    assert_eq!(most_worth_a_label(&calls), [4, 3, 2, 1]);
}

#[test]
fn a_random_order_depends_on_the_seed_and_survives_new_calls() {
    let ids: Vec<String> = (0..100).map(|id| id.to_string()).collect();
    let order = |count: usize, seed| at_random(ids[..count].iter().map(String::as_str), seed);
    let mut grown = order(100, 1);
    grown.retain(|&call| call < 50);
    assert_eq!(grown, order(50, 1));
    assert_ne!(grown, order(50, 2));
    assert!(!grown.is_sorted());
}

#[test]
fn review_starts_with_unequal_labels_and_goes_on_from_the_surest_disagreement() {
    let calls = [
        labelled(Allow, answered("a", Ask, 0.02)),
        labelled(Ask, answered("b", Deny, 0.5)),
        labelled(Deny, answered("c", Allow, 0.3)),
        labelled(Allow, answered("d", Allow, 0.5)),
        labelled(Allow, answered("e", Deny, 0.1)),
        labelled(Allow, answered("same", Allow, 0.5)),
        labelled(Ask, answered("same", Allow, 0.5)),
        answered("f", Deny, 0.5),
    ];
    assert_eq!(for_review(&calls, &[vec![5, 6]]), [5, 6, 4, 2, 0, 1]);
}
