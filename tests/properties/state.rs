use guard_eval::text::write_python_json;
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

proptest! {
    #![proptest_config(crate::config(300))]

    #[test]
    fn the_state_does_not_depend_on_how_the_input_was_spelled(value in value()) {
        let mut expected = Vec::new();
        value.serialize(&mut Serializer::with_formatter(&mut expected, PrettyFormatter::with_indent(b" "))).unwrap();
        let escape = |unit: u16| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04X}") };
        let escaped: String = value.to_string().replace('/', "\\/").encode_utf16().map(escape).collect();
        for spelling in [value.to_string(), format!("{value:#}").replace('\n', "\r\n\t"), escaped] {
            prop_assert_eq!(python(&spelling).into_bytes(), &expected[..]);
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
    cases
        .into_iter()
        .for_each(|(json, expected)| assert_eq!(python(json), expected));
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
        for (before, after) in (0..70).flat_map(|before| (0..70).map(move |after| (before, after)))
        {
            let string =
                |escape| format!("\"{}{escape}{}\"", "x".repeat(before), "x".repeat(after));
            assert_eq!(python(&string(written)), string(printed));
        }
    }
}
