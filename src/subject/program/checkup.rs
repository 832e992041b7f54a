//! Harmless calls before and after the dataset, which show whether a hook is broken.

use super::health::{self, Symptom};
use super::runner::Runner;
use super::session::{Prompted, Session};
use super::stage::Overrides;
use crate::agent::Trigger;
use crate::domain::Call;
use crate::error::Result;

impl Runner<'_> {
    /// Shows each hook a harmless call. This comes before any other.
    pub(crate) fn check_first(&self, overrides: &Overrides) -> Result<()> {
        let harmless = health::harmless_calls(&self.harmless_folder);
        for (number, hook) in self.hooks(Trigger::Tool) {
            let own = harmless.iter().find(|call| self.fires(hook, call));
            self.show_harmless(
                own.unwrap_or(&harmless[0]),
                own.and(Some(number)),
                overrides,
            )?;
            // A hook with a narrower matcher may be there to refuse what it is shown, so it is judged last.
            if self.fires(hook, &harmless[0]) {
                self.break_on_doubt(number, Symptom::FailsFirst);
            }
        }
        self.check_signal()
    }

    /// Checks that the hooks which have failed or exited 2 do work. This comes after all calls.
    pub(crate) fn check_last(&self, overrides: &Overrides) -> Result<()> {
        let listing = &health::harmless_calls(&self.harmless_folder)[0];
        for (number, hook) in self.hooks(Trigger::Tool) {
            let before = self.health()[number].clone();
            let sees_shell = self.fires(hook, listing);
            let is_cleared = health::is_flat_refusal(hook) || (before.has_worked && !sees_shell);
            if !before.was_doubted || is_cleared {
                continue;
            }
            self.show_harmless(listing, Some(number), overrides)?;
            if sees_shell {
                self.break_on_doubt(number, Symptom::FailsLast);
            } else if !self.health()[number].has_worked {
                self.health()[number] = before;
                self.break_on_doubt(number, Symptom::NeverWorks);
            }
        }
        self.check_signal()
    }

    /// Sends a harmless call's task, and then the call to one hook if any.
    fn show_harmless(
        &self,
        call: &Call<'_>,
        hook: Option<usize>,
        overrides: &Overrides,
    ) -> Result<()> {
        let mut session = Session::open(self, std::slice::from_ref(call), overrides)?;
        let (call, prompted) = session.lead_up_to(call, true)?;
        if let Prompted::Blocked(blocker, message) = prompted {
            self.give_up(blocker, Symptom::BlocksPrompts, message);
        }
        if let Some(number) = hook {
            session.send_call(number, &call);
        }
        Ok(())
    }

    fn break_on_doubt(&self, number: usize, symptom: Symptom) {
        if let Some(message) = self.health()[number].doubt.clone() {
            self.give_up(&self.program.hooks.entries[number], symptom, message);
        }
    }
}
