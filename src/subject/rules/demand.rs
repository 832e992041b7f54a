//! Which answers a command wants, and the requests that would get them.

use super::Answers;

/// Whether calls labelled `?` are sent. They may be private, so only `record` sends them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unlabelled {
    Send,
    Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Demand {
    pub unlabelled: Unlabelled,
    /// Whether the calls that their text settles get answers too.
    pub with_settled: bool,
    pub answers_each: usize,
}

impl Demand {
    /// What every command but `record` wants.
    pub(crate) const FOR_DECISIONS: Self = Self {
        unlabelled: Unlabelled::Keep,
        with_settled: false,
        answers_each: 1,
    };

    /// How many more answers the call should have.
    pub(super) fn shortfall(self, answers: &Answers, call: usize) -> usize {
        if answers.needs_answer(call) || (self.with_settled && answers.is_spared(call)) {
            self.answers_each
                .saturating_sub(answers.found(call).count())
        } else {
            0
        }
    }

    pub(super) fn may_send(self, answers: &Answers, call: usize) -> bool {
        self.unlabelled == Unlabelled::Send || answers.dataset.rows[call].want.is_labelled()
    }

    /// The call to send in each request. Calls with the same state share their requests.
    ///
    /// Every call is sent once before any is sent again, so a run that stops early is of most use.
    pub(crate) fn requests(self, answers: &Answers) -> Vec<usize> {
        let is_due =
            |&call: &usize| self.shortfall(answers, call) > 0 && self.may_send(answers, call);
        let calls = answers.distinct(answers.dataset.indices().filter(is_due));
        let mut requests = Vec::new();
        for round in 0..self.answers_each {
            let lacks_this_round = |call: &&usize| answers.found(**call).count() <= round;
            requests.extend(calls.iter().filter(lacks_this_round));
        }
        requests
    }
}
