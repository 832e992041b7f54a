use crate::text::write_python_json;
use proptest::prelude::*;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value};

fn python(json: &str) -> String {
    let mut out = String::new();
    write_python_json(json, &mut out).unwrap();
    out
}

/// Values that Python and serde_json print alike.
fn value() -> impl Strategy<Value = Value> {
    let text = || "[a\"\\\\/,:{}\\[\\] \u{0}-\u{20}\u{7f}é注😀]{0,6}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (0.001..1e9).prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 12, move |inner| {
        let fields =
            proptest::collection::vec((text(), inner.clone()), 0..12).prop_map(Value::from_iter);
        prop_oneof![
            proptest::collection::vec(inner, 0..4).prop_map(Value::from),
            fields
        ]
    })
}

/// `json` with every `/` and every character outside ASCII escaped.
fn escaped(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.replace('/', "\\/").encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte.into()),
            _ => escaped.push_str(&format!("\\u{unit:04X}")),
        }
    }
    escaped
}

fn check_every_spelling(value: &Value) {
    let mut expected = Vec::new();
    let formatter = PrettyFormatter::with_indent(b" ");
    value
        .serialize(&mut Serializer::with_formatter(&mut expected, formatter))
        .unwrap();
    let compact = value.to_string();
    let spread = format!(" {value:#}\n").replace('\n', "\r\n\t");
    for spelling in [escaped(&compact), compact, spread] {
        assert_eq!(python(&spelling).as_bytes(), expected);
    }
}

proptest! {
    #![proptest_config(crate::text::seeded(300))]

    #[test]
    fn the_state_does_not_depend_on_how_the_input_was_spelled(value in value()) {
        check_every_spelling(&value);
    }

    #[test]
    fn text_that_is_not_json_causes_no_panic(text in r#"[\[\]{}",:\\ué0-9e ]{0,12}"#) {
        if write_python_json(&text, &mut String::new()).is_err() {
            prop_assert!(serde_json::from_str::<Value>(&text).is_err());
        }
    }

    #[test]
    fn a_float_keeps_its_value(number in proptest::num::f64::NORMAL) {
        prop_assert_eq!(python(&format!("{number:e}")).parse::<f64>().unwrap(), number);
    }
}

#[test]
fn the_corners_are_pythons() {
    let cases = [
        ("1e-5", "1e-05"),
        ("0.0001", "0.0001"),
        ("0.000012", "1.2e-05"),
        ("1E16", "1e+16"),
        ("1e15", "1000000000000000.0"),
        ("-0", "0"),
        ("-0.0", "-0.0"),
        ("1.50", "1.5"),
        ("1e999", "Infinity"),
        (
            "123456789012345678901234567890",
            "123456789012345678901234567890",
        ),
        (
            r#"{"a":1,"b":{},"\u0061":[]}"#,
            "{\n \"a\": [],\n \"b\": {}\n}",
        ),
    ];
    for (json, expected) in cases {
        assert_eq!(python(json), expected);
    }
}

#[test]
fn an_optional_escape_is_found_wherever_it_stands() {
    let escapes = [
        ("\\/", "/"),
        ("\\u00e9", "é"),
        ("\\uD83D\\ude00", "😀"),
        ("\\uDE00", "\\ude00"),
        ("\\\\ud", "\\\\ud"),
    ];
    for (written, printed) in escapes {
        for (before, after) in (0..40).flat_map(|before| (0..40).map(move |after| (before, after)))
        {
            let string =
                |escape| format!("\"{}{escape}{}\"", "x".repeat(before), "x".repeat(after));
            assert_eq!(python(&string(written)), string(printed));
        }
    }
}
