//! Parses the directives in the leading comments of a `.wgsl` test file.
//!
//! | Directive | Meaning |
//! | --- | --- |
//! | `// expect: compiles` | The default. The output must be valid SPIR-V |
//! | `// expect: error` | The compiler must report an error, and not an internal one |
//! | `// expect: 1 2 3` | The leading `u32` words of binding 0 (256 zeroed bytes) after one workgroup |
//! | `// flags: ...` | Command-line flags, separated by spaces |
//! | `// listing has: REGEX`, `// listing lacks: REGEX` | Matches, or does not, in the `spirv-dis` listing |
//! | `// message has: REGEX`, `// reflection has: REGEX` | Matches in standard error, or in the reflection JSON |
//!
//! In a `REGEX`, `.` also matches a newline. A comment that resembles a directive and is not one of
//! these is an error.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::{Regex, RegexBuilder};

use super::Dispatch;
use crate::spirv_names;

#[derive(Debug, Default)]
pub struct Header {
    pub expected: ExpectedResult,
    pub flags: Vec<String>,
    pub assertions: Vec<Assertion>,
}

#[derive(Debug, Default)]
pub enum ExpectedResult {
    #[default]
    Compiles,
    Error,
    Dispatch(Dispatch),
}

/// A regular expression that must match, or must not match, in one output of the compiler.
#[derive(Debug)]
pub struct Assertion {
    pub subject: Subject,
    pub regex: Regex,
    pub is_match_expected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Listing,
    Message,
    Reflection,
}

/// Matches a comment that starts with one or two lower-case words and a colon, or with a directive
/// that has the wrong case or no colon.
static DIRECTIVE_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let any_key = r"[a-z_-]+( +[a-z_-]+)? *:([^/]|$)";
    let known_key = r"(?i:(expect|flags) *:|(listing|message|reflection) +(has|lacks)\b)";
    Regex::new(&format!(r"^({any_key}|{known_key}|expect (error|compiles|\d)|flags -)"))
        .expect("the regular expression is valid")
});

impl Header {
    pub fn parse(source: &str) -> Result<Self> {
        let mut header = Self::default();
        let mut expected = None;
        let lines = source.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        let comments = lines.map_while(|(line, number)| Some((line.strip_prefix("//")?, number)));
        for (comment, line_number) in comments {
            let comment = comment.trim_start();
            if DIRECTIVE_PREFIX.is_match(comment) {
                (header.add_directive(comment, &mut expected))
                    .with_context(|| format!("invalid header line {line_number}, `{comment}`"))?;
            }
        }
        header.expected = expected.unwrap_or_default();
        Ok(header)
    }

    fn add_directive(&mut self, text: &str, expected: &mut Option<ExpectedResult>) -> Result<()> {
        let (key, value) = text.split_once(':').context("missing `:`")?;
        let value = value.trim();
        let (subject, is_match_expected) = match key {
            "expect" => {
                let previous = expected.replace(parse_expected_result(value)?);
                ensure!(previous.is_none(), "duplicate `expect` directive");
                return Ok(());
            }
            "flags" => {
                self.flags.extend(value.split_whitespace().map(str::to_owned));
                return Ok(());
            }
            "listing has" => (Subject::Listing, true),
            "listing lacks" => (Subject::Listing, false),
            "message has" => (Subject::Message, true),
            "reflection has" => (Subject::Reflection, true),
            _ => bail!("unknown directive `{key}`"),
        };
        ensure!(!value.is_empty(), "empty regular expression");
        if !is_match_expected {
            check_spirv_names(value)?;
        }
        let regex = RegexBuilder::new(value).dot_matches_new_line(true).build()?;
        self.assertions.push(Assertion { subject, regex, is_match_expected });
        Ok(())
    }
}

fn parse_expected_result(value: &str) -> Result<ExpectedResult> {
    Ok(match value {
        "compiles" => ExpectedResult::Compiles,
        "error" => ExpectedResult::Error,
        _ => {
            let words: Result<Vec<u32>, _> = value.split_whitespace().map(str::parse).collect();
            let words = words.context("expected `compiles`, `error` or u32 values")?;
            ExpectedResult::Dispatch(Dispatch::from_leading_words(&words)?)
        }
    })
}

/// Rejects a capitalized word in `pattern` that is not part of any SPIR-V name. Ids, strings and
/// escape sequences are exempt.
fn check_spirv_names(pattern: &str) -> Result<()> {
    for token in Regex::new(r#"\\.|%\w+|"[^"]*"|\[[^\]]*\]|\w+"#)?.find_iter(pattern) {
        let word = token.as_str();
        let is_capitalized = word.starts_with(|character: char| character.is_ascii_uppercase());
        let is_exempt = !is_capitalized || word.starts_with("SPV_");
        ensure!(is_exempt || spirv_names::is_name_substring(word), "unknown SPIR-V name `{word}`");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_are_separated_from_prose() {
        let source = "// Note: prose.\n// https://example.com\n// expect: error\n// flags: -O  -g\n
            // listing lacks: OpVariable \\S+ Function|%Name\n// message has: a.b
            const a = 1;\n// note: after the header";
        let Header { expected, flags, assertions } = Header::parse(source).unwrap();
        assert!(matches!(expected, ExpectedResult::Error));
        assert_eq!(flags, ["-O", "-g"]);
        let [listing, message] = &assertions[..] else { panic!("{assertions:?}") };
        assert_eq!((listing.subject, listing.is_match_expected), (Subject::Listing, false));
        assert_eq!((message.subject, message.is_match_expected), (Subject::Message, true));
        assert!(message.regex.is_match("a\nb"));
    }

    #[test]
    fn malformed_directives_are_errors() {
        for (source, message) in [
            ("// expct: 1 2", "unknown directive `expct`"),
            ("// Expect: error", "unknown directive `Expect`"),
            ("// Prose.\n//listing hass:OpKill", "line 2, `listing hass:OpKill`: unknown"),
            ("// message lacks: help", "unknown directive `message lacks`"),
            ("// listing has OpKill", "missing `:`"),
            ("// expect error", "missing `:`"),
            ("// expect: errors", "expected `compiles`, `error` or u32 values"),
            ("// expect:", "has no checks"),
            ("// expect: error\n// expect: compiles", "duplicate"),
            ("// message has:", "empty regular expression"),
            ("// message has: (", "group"),
            ("// listing lacks: SAbss", "unknown SPIR-V name `SAbss`"),
            ("// listing lacks: OpVariable \\S+ Fnuction", "unknown SPIR-V name `Fnuction`"),
        ] {
            let error = format!("{:#}", Header::parse(source).unwrap_err());
            assert!(error.contains(message), "{source}: {error}");
        }
    }
}
