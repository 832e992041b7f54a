//! Refuses a guard that names a tool in a way that the hook would never see.

use super::Guard;
use super::facts::{Fact, Text};
use crate::domain::Call;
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

/// Whether the fact tests the tool's name and nothing else, and holds for this one.
fn holds_for_tool(fact: &Fact, tool: &str) -> bool {
    let tests_only_tool = matches!(
        fact,
        Fact::Equal(Text::Tool, Text::Literal(_))
            | Fact::Equal(Text::Literal(_), Text::Tool)
            | Fact::Matches(Text::Tool, _)
    );
    tests_only_tool && fact.holds(&Call::new(tool.to_owned(), "{}".to_owned()))
}
