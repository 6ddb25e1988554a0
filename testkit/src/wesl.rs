//! Compares a WESL program with a linked copy of it in WGSL.

use serde_json::Value;
use wgslc::{Features, Module, Options, Reflection};

/// The fields of a reflection whose order follows that of the declarations.
const UNORDERED_FIELDS: [&str; 6] =
    ["entry_points", "resources", "overrides", "structs", "constants", "sampled_pairs"];

/// Checks that the WGSL that `module` emits compiles to the same reflection and stripped SPIR-V.
pub fn check_emitted_wgsl(
    module: &Module,
    features: &Features,
    options: &Options,
) -> Result<(), String> {
    let options = Options { strip: true, debug_info: false, debug_lines: false, ..options.clone() };
    let expected = module.compile(&options).map_err(|error| error.to_string())?;
    let wgsl = module.to_wgsl().map_err(|error| error.to_string())?;
    let actual = Module::parse_with(&wgsl, features).and_then(|linked| {
        let mut options = options.clone();
        // An override that is named by its path has another name in WGSL, at the same index.
        let overrides = module.reflection().overrides.iter().zip(&linked.reflection().overrides);
        for (original, renamed) in overrides.filter(|(original, _)| original.name.contains("::")) {
            let keys = options.overrides.iter_mut().filter(|(key, _)| *key == original.name);
            keys.for_each(|(key, _)| key.clone_from(&renamed.name));
        }
        linked.compile(&options)
    });
    let actual = actual.map_err(|error| format!("the emitted WGSL is rejected: {error}"))?;
    if actual.words != expected.words {
        return Err("the emitted WGSL compiles to different SPIR-V".into());
    }
    let is_same_name = |original: &str, linked: &str| {
        let stem = linked.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('_');
        original == linked || stem == Some(original)
    };
    compare_values(
        "reflection",
        &to_json(&expected.reflection),
        &to_json(&actual.reflection),
        &is_same_name,
    )
}

/// Checks `original` against the reflection of a copy from the `wesl` linker, which prefixes names
/// with their module paths, and drops the declarations that no entry point uses.
pub fn compare_with_mangled(original: &Reflection, mangled: &Reflection) -> Result<(), String> {
    let is_same_name = |original: &str, mangled: &str| {
        let prefix = mangled.strip_suffix(original).map(|prefix| {
            // A segment with underscores is preceded by their count.
            prefix.trim_end_matches(|c: char| c.is_ascii_digit())
        });
        original == mangled || prefix.is_some_and(|prefix| prefix.ends_with('_'))
    };
    let (mut original, mangled) = (to_json(original), to_json(mangled));
    for field in ["resources", "overrides", "structs", "constants"] {
        let (Value::Array(elements), Value::Array(used)) = (&mut original[field], &mangled[field])
        else {
            panic!("the reflection has no list `{field}`");
        };
        elements.retain(|element| {
            used.iter().any(|other| compare_values("", element, other, &is_same_name).is_ok())
        });
    }
    compare_values("reflection", &original, &mangled, &is_same_name)
}

fn strip_module_path(name: &str) -> &str {
    name.rsplit_once("::").map_or(name, |(_, last_segment)| last_segment)
}

fn to_json(reflection: &Reflection) -> Value {
    serde_json::to_value(reflection).expect("a reflection is serializable")
}

fn compare_values(
    path: &str,
    original: &Value,
    linked: &Value,
    is_same_name: &dyn Fn(&str, &str) -> bool,
) -> Result<(), String> {
    let compare = |original, linked| compare_values(path, original, linked, is_same_name);
    match (original, linked) {
        (Value::Object(original), Value::Object(linked)) if original.keys().eq(linked.keys()) => {
            original.iter().try_for_each(|(key, value)| {
                compare_values(&format!("{path}.{key}"), value, &linked[key], is_same_name)
            })
        }
        (Value::Array(original), Value::Array(linked)) if original.len() == linked.len() => {
            let mut unmatched: Vec<&Value> = linked.iter().collect();
            let is_ordered = !UNORDERED_FIELDS.iter().any(|field| path.ends_with(field));
            for element in original {
                let mut candidates = unmatched.iter().take(if is_ordered { 1 } else { usize::MAX });
                match candidates.position(|other| compare(element, other).is_ok()) {
                    Some(index) => drop(unmatched.remove(index)),
                    None => return compare(element, unmatched[0]),
                }
            }
            Ok(())
        }
        (Value::String(original), Value::String(linked))
            if is_same_name(strip_module_path(original), linked) =>
        {
            Ok(())
        }
        _ if original == linked => Ok(()),
        _ => {
            let [original, linked] = [original, linked].map(Value::to_string);
            Err(format!("{path} differs\nWESL: {original:.2000}\nWGSL: {linked:.2000}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reflect_buffer(name: &str, binding: u32, ty: &str) -> Reflection {
        let source = format!(
            "@group(0) @binding({binding}) var<uniform> {name}: {ty};
             @compute @workgroup_size(1) fn main() {{ _ = {name}; }}"
        );
        Module::parse(&source).unwrap().reflection().clone()
    }

    #[test]
    fn only_mangling_is_ignored() {
        let original = reflect_buffer("a_b", 0, "u32");
        let compare = |mangled| compare_with_mangled(&original, &mangled);
        assert_eq!(compare(reflect_buffer("lib_util__1a_b", 0, "u32")), Ok(()));
        assert!(compare(reflect_buffer("lib_util__1aa_b", 0, "u32")).is_err());
        assert!(compare(reflect_buffer("a_b", 1, "u32")).is_err());
        assert!(compare(reflect_buffer("a_b", 0, "f32")).is_err());
    }
}
