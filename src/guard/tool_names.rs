//! Refuses a guard that names a tool in a way that the hook would never see.

use indexmap::IndexSet;

use super::Guard;
use super::expr::{Expr, Kind};
use super::facts::{Fact, Text};
use super::matcher::wrong_letter_case;
use crate::domain::tool;
use crate::error::{Error, Result, quoted};

impl Guard {
    /// `renamed` pairs each of the agent's own tool names with a name that the hook gives that tool.
    pub(crate) fn check_for_install(&self, renamed: &[(&str, &str)]) -> Result<()> {
        for &(own, common) in renamed {
            let is_named_in_matcher = self.judges(own) && self.matcher.leaves_out(common);
            let is_in_a_rule = |tool| self.facts.iter().any(|fact| holds_for_tool(fact, tool));
            let is_named_in_rule = is_in_a_rule(own) && !is_in_a_rule(common);
            if is_named_in_matcher || is_named_in_rule {
                let part = if is_named_in_matcher {
                    "the matcher"
                } else {
                    "a rule"
                };
                let message = format!("{part} names {}, which a guard never sees", quoted(own));
                return Err(Error::input(message).at(&self.name).help(format!(
                    "guards use one set of tool names for every agent: write {}",
                    quoted(common)
                )));
            }
        }
        self.matcher
            .check_names()
            .map_err(|error| error.at(&self.name))
    }
}

/// Refuses a rule that names a known tool only in another letter case. `facts` are the guard's.
pub(super) fn check_letter_case(when: &Expr, facts: &IndexSet<Fact>) -> Result<()> {
    let mut tests = Vec::new();
    for node in when.walk() {
        if let Kind::Fact(fact) = node.kind {
            tests.push(&facts[fact]);
        }
    }
    for known in tool::known() {
        let is_meant = |fact: &&Fact| match fact {
            Fact::Equal(Text::Tool, Text::Literal(name))
            | Fact::Equal(Text::Literal(name), Text::Tool) => name.eq_ignore_ascii_case(known),
            // A regex such as `write` may well be meant for the tools of MCP servers.
            Fact::Matches(Text::Tool, pattern) => {
                let name = known.to_lowercase();
                pattern.is_match(&name) && !pattern.is_match(&format!("mcp__server__{name}"))
            }
            _ => false,
        };
        if tests.iter().any(is_meant) && !tests.iter().any(|fact| holds_for_tool(fact, known)) {
            return Err(wrong_letter_case("this rule", known));
        }
    }
    Ok(())
}

/// Whether the fact tests the tool's name and nothing else, and holds for this one.
fn holds_for_tool(fact: &Fact, tool: &str) -> bool {
    match fact {
        Fact::Equal(Text::Tool, Text::Literal(name))
        | Fact::Equal(Text::Literal(name), Text::Tool) => name == tool,
        Fact::Matches(Text::Tool, pattern) => pattern.is_match(tool),
        _ => false,
    }
}
