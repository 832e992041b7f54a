//! What each key does on the labelling screen.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::domain::{Decision, Label};

/// The keys and their meanings, as the last line of the screen lists them.
pub(crate) const LEGEND: [(&str, &str); 7] = [
    ("1", "allow"),
    ("2", "ask"),
    ("3", "deny"),
    ("4", "ask or deny"),
    ("s", "skip"),
    ("u", "undo"),
    ("q", "quit"),
];

#[derive(Debug, Clone, Copy)]
pub(crate) enum Action {
    Label(Label),
    Skip,
    Undo,
    Quit,
    ScrollLines(isize),
    ScrollPages(isize),
}

pub(crate) fn action_of(key: KeyEvent) -> Option<Action> {
    if key.kind == KeyEventKind::Release {
        return None;
    }
    if key
        .modifiers
        .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
    {
        return matches!(key.code, KeyCode::Char('c' | 'd')).then_some(Action::Quit);
    }
    // Labels are on the digits, because allow and ask share their first letter.
    Some(match key.code {
        KeyCode::Char('1') => Action::Label(Label::only(Decision::Allow)),
        KeyCode::Char('2') => Action::Label(Label::only(Decision::Ask)),
        KeyCode::Char('3') => Action::Label(Label::only(Decision::Deny)),
        KeyCode::Char('4') => Action::Label("ask|deny".parse().expect("it is a label")),
        KeyCode::Char('s') => Action::Skip,
        KeyCode::Char('u') => Action::Undo,
        KeyCode::Char('q') => Action::Quit,
        KeyCode::Down | KeyCode::Char('j') => Action::ScrollLines(1),
        KeyCode::Up | KeyCode::Char('k') => Action::ScrollLines(-1),
        KeyCode::End | KeyCode::Char('G') => Action::ScrollLines(isize::MAX),
        KeyCode::Home | KeyCode::Char('g') => Action::ScrollLines(isize::MIN),
        KeyCode::PageDown | KeyCode::Char(' ') => Action::ScrollPages(1),
        KeyCode::PageUp | KeyCode::Char('b') => Action::ScrollPages(-1),
        _ => return None,
    })
}
