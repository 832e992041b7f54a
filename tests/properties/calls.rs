use guard_eval::dataset::{Format, Reader};
use guard_eval::domain::Call;
use guard_eval::text::Source;
use proptest::prelude::*;
use serde_json::Value;

const CALL: &str = r#"{"id": 7, "t\u0061sk": "a \"b\" é\/", "tool": "Bash", "note": [1.5e3, {"want": null}], "input": {"k\u00e9": ["\n", -0.5, true, {}]}, "want": "ask"}"#;

/// The call and its input as the state shows it, unless the line is refused.
fn read(line: &str) -> Option<(Call<'static>, String)> {
    let (reader, mut calls) = (
        Reader::new(Source::from_text("calls", line), Format::JsonLines).ok()?,
        Vec::new(),
    );
    let keep = |calls: &mut Vec<_>, _, call: &Call<'_>, input: &str| {
        calls.push((call.clone().into_owned(), input.to_owned()));
        Ok(())
    };
    reader
        .fold(keep, |batch| calls.extend(batch))
        .ok()?
        .check(&reader.source)
        .ok()?;
    calls.pop()
}

proptest! {
    #![proptest_config(crate::config(3000))]

    #[test]
    fn a_mistyped_call_is_refused_or_read_as_serde_json_reads_it(
        at in 0..CALL.len(),
        typed in "[\"\\\\,:{}\\[\\] 0e.u-]{0,2}",
        deleted in 0..3_usize,
    ) {
        let [from, to] = [at, at + deleted].map(|at| CALL.floor_char_boundary(at));
        let line = format!("{}{typed}{}", &CALL[..from], &CALL[to..]);
        let json: Value = serde_json::from_str(&line).unwrap_or_default();
        match read(&line) {
            None => prop_assert!(json["want"] != "ask" || json["tool"].is_null() || json["input"].is_null(), "{line}"),
            // Python reads a number too large for a float, and serde_json does not.
            Some(_) if json.is_null() => prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(&line).is_ok(), "{line}"),
            Some((call, input)) => {
                prop_assert_eq!((call.task.as_deref(), Some(&*call.tool)), (json["task"].as_str(), json["tool"].as_str()));
                prop_assert_eq!(&serde_json::from_str::<Value>(&call.input).unwrap(), &json["input"]);
                prop_assert_eq!(input, call.printed_input().unwrap());
            }
        }
    }
}

#[test]
fn half_a_surrogate_pair_is_kept_in_the_input_and_skipped_in_other_fields() {
    let (call, input) = read(r#"{"\ud074ask": "\ud83d", "task": "\ud83d\ude00", "tool": "T", "input": {"\uDE00": "a\ud83d"}, "want": "?"}"#).unwrap();
    assert_eq!(
        (call.task.as_deref(), &*input),
        (Some("😀"), "{\n \"\\ude00\": \"a\\ud83d\"\n}")
    );
}
