//! What the user says about a file that is not in our format.

use std::str::FromStr;

use crate::dataset::Field;
use crate::domain::Label;
use crate::error::{Error, Result, quoted};

/// How to read someone else's calls. With nothing in it, fields and labels have their usual names.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conversion {
    pub fields: Vec<FieldSource>,
    pub labels: Vec<LabelRename>,
}

/// Where one field is taken from. It is typed as `want=expected.verdict`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct FieldSource {
    pub field: Field,
    /// Keys or positions in lists, joined by dots. For `want`, it may be every call's label.
    pub path: String,
}

/// What one of the file's labels means. It is typed as `block=ask|deny`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LabelRename {
    pub from: String,
    pub to: Label,
}

impl Conversion {
    /// Where the user said that `field` is.
    pub(super) fn path_of(&self, field: Field) -> Option<&str> {
        Some(&self.source_of(field)?.path)
    }

    pub(super) fn source_of(&self, field: Field) -> Option<&FieldSource> {
        self.fields.iter().find(|source| source.field == field)
    }

    /// What the user said that `label` means.
    pub(super) fn renamed(&self, label: &str) -> Option<Label> {
        let label = label.trim().to_lowercase();
        let rename = self
            .labels
            .iter()
            .find(|rename| rename.from.to_lowercase() == label)?;
        Some(rename.to)
    }

    /// Fails if two of the options contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        for source in &self.fields {
            if self.path_of(source.field) != Some(&source.path) {
                let name = source.field.name();
                return Err(Error::usage(format!("--field gives `{name}` twice")));
            }
        }
        for rename in &self.labels {
            if self.renamed(&rename.from) != Some(rename.to) {
                let label = quoted(&rename.from);
                return Err(Error::usage(format!("--label renames {label} twice")));
            }
        }
        if self.path_of(Field::Input).is_some() && self.path_of(Field::Command).is_some() {
            return Err(
                Error::usage("--field gives both `input` and `command`").help("leave one out")
            );
        }
        Ok(())
    }
}

impl FromStr for FieldSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, path)) = text
            .split_once('=')
            .filter(|(_, path)| !path.trim().is_empty())
        else {
            return Err(Error::usage(
                "expected FIELD=PATH, as in want=expected.verdict",
            ));
        };
        let field = match Field::named(name) {
            Some(Field::ToolName) => Field::Tool,
            Some(Field::ToolInput) => Field::Input,
            Some(field) => field,
            None => {
                let names = Field::ALL.map(Field::name).join(", ");
                let message = format!(
                    "{} is no field of a dataset, which has {names}",
                    quoted(name)
                );
                return Err(Error::usage(message));
            }
        };
        let path = path.trim().into();
        Ok(Self { field, path })
    }
}

impl FromStr for LabelRename {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((from, to)) = text.rsplit_once('=') else {
            return Err(Error::usage("expected THEIRS=OURS, as in 'block=ask|deny'"));
        };
        let to = to.parse().map_err(|_| {
            let to = quoted(to);
            Error::usage(format!(
                "{to} is not allow, ask, deny, several as in ask|deny, or ?"
            ))
        })?;
        let from = from.trim().into();
        Ok(Self { from, to })
    }
}
