//! Formats `--depfile`: Make rules, in the subset that Ninja reads too.

use crate::failure::Failure;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The output files of one input, and the files that were read to produce them.
pub struct Rule<'a> {
    pub targets: Vec<&'a Path>,
    pub prerequisites: &'a [PathBuf],
}

pub fn format_rules(rules: &[Rule]) -> Result<Vec<u8>, Failure> {
    let mut text = Vec::new();
    for Rule { targets, prerequisites } in rules {
        for (index, target) in targets.iter().enumerate() {
            text.extend((index > 0).then_some(b' '));
            // An unescaped `%` would make this a pattern rule.
            push_escaped(&mut text, target, b"%")?;
        }
        text.push(b':');
        for (index, prerequisite) in prerequisites.iter().enumerate() {
            text.push(b' ');
            // An `=` in the first word would define a variable. Ninja does not read `\=`.
            push_escaped(&mut text, prerequisite, if index == 0 { b"=" } else { b"" })?;
        }
        text.push(b'\n');
    }
    // Without a rule of its own, a prerequisite that was deleted or renamed stops Make.
    let prerequisites: BTreeSet<_> = rules.iter().flat_map(|rule| rule.prerequisites).collect();
    for prerequisite in prerequisites {
        // Make and Ninja have no common spelling of these characters in a target.
        if !prerequisite.to_string_lossy().contains(['%', '=']) {
            text.push(b'\n');
            push_escaped(&mut text, prerequisite, b"")?;
            text.extend(b":\n");
        }
    }
    Ok(text)
}

fn push_escaped(text: &mut Vec<u8>, path: &Path, also_special: &[u8]) -> Result<(), Failure> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().any(|byte| b"\n\r\t;|".contains(byte)) || bytes.ends_with(b"\\") {
        let reason =
            "a Make rule cannot contain a path with a line break, a tab, `;`, `|` or a final `\\`";
        return Err(Failure::from_usage_error(format!(
            "cannot list {path:?} in the depfile: {reason}"
        )));
    }
    let mut backslash_count = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        let is_drive_colon = cfg!(windows) && index == 1 && byte == b':';
        if byte == b'$' {
            text.push(b'$');
        } else if (b" #:".contains(&byte) || also_special.contains(&byte)) && !is_drive_colon {
            // Backslashes are literal, except that those before a special character are halved.
            text.extend(std::iter::repeat_n(b'\\', backslash_count + 1));
        }
        text.push(byte);
        backslash_count = if byte == b'\\' { backslash_count + 1 } else { 0 };
    }
    Ok(())
}
