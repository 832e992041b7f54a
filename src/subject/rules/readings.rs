//! What a guard takes from each call's text. It is settled once, so that sweeps need no text.

use foldhash::HashSet;

use crate::agent::{Agent, hook_approves};
use crate::dataset::{Dataset, Filter, Reader};
use crate::domain::{Call, tool};
use crate::error::Result;
use crate::guard::{Guard, Triages};
use crate::model::{StateDigest, state_digest};

#[derive(Debug, Default)]
pub(crate) struct Readings {
    pub states: Vec<StateDigest>,
    pub triages: Triages,
    pub approvals: Vec<bool>,
    /// The tools' names that start in lower case, as other agents' own names do. MCP tools are left out.
    lower_case_tools: HashSet<String>,
    /// The state of the call that is being read. It is kept only so that its memory is used again.
    state: String,
}

impl Readings {
    /// Loads a dataset and reads its calls in one pass.
    pub(crate) fn load(reader: Reader, filter: &Filter, guard: &Guard) -> Result<(Dataset, Self)> {
        let mut whole = Self::default();
        let dataset = Dataset::load_observed(
            reader,
            filter,
            |part: &mut Self, call, input| part.add(guard, call, input),
            |part| whole.append(part),
        )?;
        Ok((dataset, whole))
    }

    /// Reads the calls of a dataset that is loaded already.
    pub(crate) fn of(dataset: &Dataset, guard: &Guard) -> Result<Self> {
        let mut whole = Self::default();
        dataset.observe(
            |part: &mut Self, call, input| part.add(guard, call, input),
            |part| whole.append(part),
        )?;
        Ok(whole)
    }

    fn add(&mut self, guard: &Guard, call: &Call<'_>, input: &str) {
        guard.template.fill(call, input, &mut self.state);
        self.states.push(state_digest(&self.state));
        self.triages.push(guard, call, &self.state);
        let triage = self.triages.get(self.approvals.len());
        self.approvals.push(hook_approves(guard, call, triage));
        if call.tool.starts_with(char::is_lowercase) && !tool::is_mcp(&call.tool) {
            self.lower_case_tools.insert(call.tool.to_string());
        }
    }

    fn append(&mut self, part: Self) {
        self.states.extend(part.states);
        self.triages.append(part.triages);
        self.approvals.extend(part.approvals);
        self.lower_case_tools.extend(part.lower_case_tools);
    }

    /// Warns of calls that the hook would show the guard in another form than the dataset does.
    pub(crate) fn unlike_the_hook(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.triages.relative_paths > 0 {
            warnings.push(format!(
                "Warning: in {} of the calls, a rule's result depends on `file_path` being \
                 relative. Agents show a hook absolute paths, so give those calls a `cwd`.",
                self.triages.relative_paths
            ));
        }
        for agent in Agent::ALL {
            let mut renamed = agent.renamed_tools().into_iter();
            if let Some((own, common)) =
                renamed.find(|(own, _)| self.lower_case_tools.contains(*own))
            {
                warnings.push(format!(
                    "Warning: calls name the tool `{own}`, which the hook in {} shows a guard as \
                     `{common}`. These figures may not hold there; `import` gives the hook's names.",
                    agent.title()
                ));
            }
        }
        warnings
    }
}
