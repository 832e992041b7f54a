//! A snapshot as a contender: the decisions that it stores, against today's labels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::dataset::Dataset;
use crate::domain::Decision;
use crate::error::Result;
use crate::snapshot::{Accepted, Snapshot, short_digest};
use crate::subject::{Account, Judged, Kind, Outcomes, Subject, Watcher, program, setup};
use crate::text::Source;

#[derive(Debug)]
pub(super) struct Stored {
    name: String,
    path: PathBuf,
    snapshot: Snapshot,
}

impl Stored {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let snapshot = Snapshot::read(Source::open(&path)?)?;
        // A mistake in it is found before an answer is paid for.
        snapshot.entries()?;
        Ok(Self {
            name: path.display().to_string(),
            path,
            snapshot,
        })
    }
}

impl Subject for Stored {
    /// Like a program or a setup, it has decisions and no rules.
    fn kind(&self) -> Kind {
        match self.snapshot.maker {
            Some(Kind::Setup) => Kind::Setup,
            _ => Kind::Program,
        }
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn files(&self) -> Vec<&Path> {
        vec![&self.path]
    }

    fn kind_of_cause(&self, cause: &str) -> String {
        match self.snapshot.maker {
            Some(Kind::Setup) => setup::kind_of_cause(cause),
            Some(Kind::Program) => program::without_particulars(cause),
            _ => cause.into(),
        }
    }

    fn measure(&self, dataset: &Arc<Dataset>, _watcher: &dyn Watcher) -> Result<Outcomes> {
        let entries = self.snapshot.entries()?;
        let by_id: HashMap<&str, &Accepted<'_>> =
            entries.iter().map(|entry| (&*entry.id, entry)).collect();
        let judged = dataset.rows.iter().enumerate().map(|(call, row)| {
            let entry = by_id.get(dataset.id(call));
            let Some(entry) =
                entry.filter(|entry| entry.standing.digest == short_digest(row.fingerprint))
            else {
                return Judged::Undecided("added or edited since the snapshot was accepted".into());
            };
            entry
                .standing
                .got
                .map_or(Judged::NotJudged, |decision| Judged::Decided {
                    decision,
                    approved: entry.standing.approved.unwrap_or(true),
                    cause: entry.cause.to_string(),
                })
        });
        let mut account = Account::default();
        account
            .facts
            .push(("guard", format!("the decisions stored in {}", self.name)));
        let mut standings = entries.iter().map(|entry| entry.standing);
        if standings.any(|one| one.got == Some(Decision::Allow) && one.approved.is_none()) {
            account.notes.push(format!(
                "{} is too old to say which calls were approved, so every allowed call counts as approved.",
                self.name
            ));
        }
        Ok(Outcomes::new(dataset, judged, account))
    }
}
