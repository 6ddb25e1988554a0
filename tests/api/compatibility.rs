//! Checks that files written by earlier releases can still be read.

use serde_json::Value;

/// Asserts that `actual` has every key and value of `expected`. It may have additional keys.
#[track_caller]
fn assert_contains(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, expected) in expected {
                let path = format!("{path}.{key}");
                let actual = actual.get(key).unwrap_or_else(|| panic!("{path} was dropped"));
                assert_contains(actual, expected, &path);
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_contains(actual, expected, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}

/// Never regenerate the fixture. Commit d8aa585 wrote it from `reflection-v1.wgsl`, with
/// `--specialization-constants --depth-range push-constants=16 --device demote-to-helper
/// --binding 0:1=2:0`.
#[test]
fn reflection_json_version_1_deserializes_without_loss() {
    let json = include_str!("fixtures/reflection-v1.json");
    let reflection: wgslc::Reflection = serde_json::from_str(json).unwrap();
    let mut expected: Value = serde_json::from_str(json).unwrap();
    assert_eq!(expected.as_object_mut().unwrap().remove("version"), Some(1.into()));
    assert_contains(&serde_json::to_value(reflection).unwrap(), &expected, "reflection");
}
