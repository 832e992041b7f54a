//! Going through a queue one call at a time. Each label is saved as it is given.

use std::borrow::Cow;

use super::{Order, Queue, Sample, open_editor};
use crate::dataset::{Editor, PICKED_TAG, REFUSED_TAG, Row, Undo};
use crate::domain::{Call, Decision, Label};
use crate::error::Result;
use crate::pipeline::Plan;

#[derive(Debug)]
pub(crate) struct Session {
    pub queue: Queue,
    editor: Editor,
    /// The dataset's rows, with the labels and tags that they have by now.
    rows: Vec<Row>,
    /// Where in the queue the call on show is.
    position: usize,
    /// The call on show. At the end of the queue there is none.
    current: Option<Call<'static>>,
    tally: Tally,
    steps: Vec<Step>,
}

/// What a session has done so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub labelled: usize,
    /// Of those, the calls that the guard decides wrongly, and of these, the ones it lets through.
    pub wrong: usize,
    pub let_through: usize,
    pub skipped: usize,
    /// Picked calls that came up at random, and so lost their tag.
    pub drawn: usize,
    /// The calls still to be shown, with the one on show.
    pub left: usize,
}

/// A label that was just saved, beside what the guard does with its call.
#[derive(Debug)]
pub(crate) struct Given {
    pub id: String,
    pub want: Label,
    /// The decision and its cause. A call that lacks an answer has none.
    pub got: Option<(Decision, String)>,
}

/// What one key did, and how things stood before it.
#[derive(Debug)]
struct Step {
    position: usize,
    tally: Tally,
    edits: Vec<Edit>,
}

#[derive(Debug)]
struct Edit {
    call: usize,
    before: Row,
    undo: Undo,
}

impl Session {
    pub(crate) fn start(plan: Plan, order: Order) -> Result<Self> {
        let queue = Queue::load(plan, order)?;
        let mut session = Self {
            editor: open_editor(&queue.replayed.scored.plan)?,
            rows: queue.dataset().rows.clone(),
            position: 0,
            current: None,
            tally: Tally {
                left: queue.waiting().count(),
                ..Tally::default()
            },
            steps: Vec::new(),
            queue,
        };
        session.find_next()?;
        Ok(session)
    }

    /// The call on show, and its id.
    pub(crate) fn current(&self) -> Option<(&str, &Call<'static>)> {
        let call = self.current.as_ref()?;
        Some((
            self.queue.dataset().id(self.queue.calls[self.position]),
            call,
        ))
    }

    pub(crate) fn was_refused(&self) -> bool {
        self.current
            .as_ref()
            .is_some_and(|call| call.has_tag(REFUSED_TAG))
    }

    /// In a review, the ids and present labels of the other calls that equal the one on show.
    pub(crate) fn equal_calls(&self) -> Vec<(&str, Label)> {
        let Some(&current) = self.queue.calls.get(self.position) else {
            return Vec::new();
        };
        let mut sets = self.queue.unequal_labels.iter();
        let set = sets.find(|set| set.contains(&current));
        let others = set.into_iter().flatten().filter(|&&call| call != current);
        others
            .map(|&call| (self.queue.dataset().id(call), self.rows[call].want))
            .collect()
    }

    pub(crate) fn tally(&self) -> Tally {
        self.tally
    }

    pub(crate) fn sample(&self) -> Option<Sample> {
        self.queue.sample_with(&self.rows)
    }

    /// Saves a label for the call on show, and goes on to the next.
    pub(crate) fn label(&mut self, want: Label) -> Result<Option<Given>> {
        let Some(mut shown) = self.current.clone() else {
            return Ok(None);
        };
        match self.queue.order {
            Order::Picked => shown.add_tags(PICKED_TAG),
            Order::Random { .. } => shown.tags.retain(|tag| tag != PICKED_TAG),
            Order::Review => {}
        }
        let call = self.queue.calls[self.position];
        self.begin_step();
        self.save(call, want, &shown.tags)?;

        let given = self.given(call, want);
        self.tally.labelled += 1;
        if let Some((got, _)) = given.got {
            self.tally.wrong += usize::from(want.is_wrong(got));
            self.tally.let_through += usize::from(want.is_let_through(got));
        }
        self.go_on()?;
        Ok(Some(given))
    }

    pub(crate) fn skip(&mut self) -> Result<()> {
        if self.current.is_none() {
            return Ok(());
        }
        self.begin_step();
        self.tally.skipped += 1;
        self.go_on()
    }

    /// Takes back the last label or skip, and shows its call again. Returns whether there was one.
    pub(crate) fn undo(&mut self) -> Result<bool> {
        let Some(step) = self.steps.pop() else {
            return Ok(false);
        };
        for edit in step.edits.into_iter().rev() {
            self.editor.undo(edit.undo)?;
            self.rows[edit.call] = edit.before;
        }
        self.position = step.position;
        self.tally = step.tally;
        self.find_next()?;
        Ok(true)
    }

    fn begin_step(&mut self) {
        self.steps.push(Step {
            position: self.position,
            tally: self.tally,
            edits: Vec::new(),
        });
    }

    fn given(&self, call: usize, want: Label) -> Given {
        let rules = &self.queue.replayed.rules;
        let got = rules.judgement(call).map(|judgement| {
            let cause = judgement.cause.name(rules.guard());
            (judgement.decision, cause.to_owned())
        });
        let id = self.queue.dataset().id(call).into();
        Given { id, want, got }
    }

    fn save(&mut self, call: usize, want: Label, tags: &[Cow<'_, str>]) -> Result<()> {
        let undo = self.editor.set(self.queue.dataset().id(call), want, tags)?;
        let before = self.rows[call];
        self.rows[call].want = want;
        self.rows[call].picked = tags.iter().any(|tag| tag == PICKED_TAG);
        if let Some(step) = self.steps.last_mut() {
            step.edits.push(Edit { call, before, undo });
        }
        Ok(())
    }

    fn go_on(&mut self) -> Result<()> {
        self.position += 1;
        self.tally.left -= 1;
        self.find_next()
    }

    /// Moves to the first call from the present position on that is to be shown.
    fn find_next(&mut self) -> Result<()> {
        self.current = None;
        while let Some(&call) = self.queue.calls.get(self.position) {
            if self.queue.is_shown(call) {
                let in_file = self.editor.call(self.queue.dataset().id(call))?;
                // Someone else may have labelled or edited the call since the queue was made.
                let fingerprint = in_file.own_fingerprint()?;
                let row = &self.rows[call];
                if in_file.want == row.want && fingerprint == row.fingerprint {
                    self.current = Some(in_file);
                    return Ok(());
                }
                self.tally.left -= 1;
            } else if self.rows[call].picked {
                self.draw_picked(call)?;
            }
            self.position += 1;
        }
        Ok(())
    }

    /// A picked call that comes up at random would have been labelled anyway, so it joins the sample.
    fn draw_picked(&mut self, call: usize) -> Result<()> {
        // Skipping through the whole order would otherwise turn every picked call into a drawn one.
        if self.tally.skipped > self.tally.labelled {
            return Ok(());
        }
        let mut in_file = self.editor.call(self.queue.dataset().id(call))?;
        in_file.tags.retain(|tag| tag != PICKED_TAG);
        self.save(call, in_file.want, &in_file.tags)?;
        self.tally.drawn += 1;
        Ok(())
    }
}
