//! Changes a call's tags in a file without respelling those that stay.

use std::borrow::Cow;

use super::value::Value;
use crate::domain::Call;
use crate::error::Result;

/// The tags `wanted`. Those that the field `old` has keep their spelling and their order.
pub(crate) fn respell(old: Option<Value<'_>>, wanted: &[Cow<'_, str>]) -> Result<Vec<String>> {
    let old_texts = match old {
        Some(old) => old.list("tags")?,
        None => Vec::new(),
    };
    let mut to_add: Vec<&str> = wanted.iter().map(Cow::as_ref).collect();
    let mut spelled = Vec::new();
    for written in old_texts
        .iter()
        .flat_map(|text| text.split(Call::TAG_SEPARATORS))
    {
        let Some(tag) = Call::split_tags(written).next() else {
            continue;
        };
        if to_add.contains(&&*tag) {
            to_add.retain(|other| *other != tag);
            spelled.push(written.trim().to_owned());
        }
    }
    spelled.extend(to_add.into_iter().map(String::from));
    Ok(spelled)
}
