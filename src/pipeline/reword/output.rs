//! The file that `reword` writes, which is only ever added to.

use std::path::Path;

use foldhash::HashMap;

use crate::dataset::{Appender, Spelled};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{Access, PythonPrinter};

/// A call on its way to the file.
pub(super) struct Ready {
    id: String,
    spelled: Spelled,
    /// It is only worked out if the file has calls to compare it with.
    essence: Option<Essence>,
}

impl Ready {
    pub(super) fn of(
        call: &Call<'_>,
        is_compared: bool,
        printer: &mut PythonPrinter,
    ) -> Result<Self> {
        Ok(Self {
            id: call.id_or_derived()?,
            spelled: Spelled::of(call, printer)?,
            essence: is_compared.then(|| Essence::of(call)).transpose()?,
        })
    }
}

pub(super) struct Output<'a> {
    path: &'a Path,
    appender: Appender,
    /// The calls that were in the file, by id, until each is met again.
    earlier: HashMap<String, Essence>,
}

/// What must be the same for a call in the file to count as the one that would be written.
#[derive(Debug, PartialEq, Eq)]
struct Essence {
    fingerprint: u64,
    want: Label,
    group: Option<String>,
    tags: String,
}

impl Essence {
    fn of(call: &Call<'_>) -> Result<Self> {
        Ok(Self {
            fingerprint: call.own_fingerprint()?,
            want: call.want,
            group: call.group.as_deref().map(String::from),
            tags: call.tags.join(","),
        })
    }
}

impl<'a> Output<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self> {
        // The calls may come from private transcripts.
        let appender = Appender::open(path, Access::Private)?;
        let mut earlier = HashMap::default();
        appender.existing().for_each(|call| {
            earlier.insert(call.id_or_derived()?, Essence::of(&call)?);
            Ok(())
        })?;
        Ok(Self {
            path,
            appender,
            earlier,
        })
    }

    pub(super) fn has_calls(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub(super) fn add(&mut self, call: Ready) -> Result<()> {
        let id = &call.id;
        if let Some(new) = call.essence
            && let Some(earlier) = self.earlier.remove(id)
        {
            if earlier.want != new.want {
                return Err(self.refusal(id, &format!("is labelled {} there", earlier.want)));
            }
            if earlier != new {
                return Err(self.refusal(id, "is not the same there"));
            }
        } else if !self.appender.push_spelled(&call.spelled)? {
            return Err(
                Error::input(format!("two calls would have the id {}", quoted(id)))
                    .help("give each call its own id"),
            );
        }
        Ok(())
    }

    /// Saves the file, and returns how many calls it already had.
    pub(super) fn finish(self) -> Result<usize> {
        if let Some(id) = self.earlier.keys().min() {
            return Err(self.refusal(id, "is only there"));
        }
        Ok(self.appender.finish()?.kept)
    }

    fn refusal(&self, id: &str, difference: &str) -> Error {
        let call = quoted(id);
        Error::usage(format!(
            "it would be overwritten, and call {call} {difference}"
        ))
        .at(self.path.display())
        .help("name another file after -o, or delete this one first")
    }
}
