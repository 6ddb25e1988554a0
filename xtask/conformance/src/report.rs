//! Prints the report of a run: a round-robin sample of the failures in full, then histograms of the
//! failures by test and by normalized message.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use testkit::suite::Case;

use crate::Arguments;
use crate::case_runner::{CaseResult, Failure};

/// Prints the report and returns the number of failures.
pub fn print_report(cases: &[Case], results: &[CaseResult], arguments: &Arguments) -> usize {
    let failures: Vec<_> = (cases.iter().zip(results))
        .filter_map(|(case, result)| Some((case, result.as_ref().err()?)))
        .collect();

    let by_test = group_by_key(&failures, |(case, _)| get_test_name(&case.id).to_owned());
    // The first failure of every test comes before the second of any.
    let max_group_size = by_test.first().map_or(0, |(_, members)| members.len());
    let round_robin = (0..max_group_size)
        .flat_map(|index| by_test.iter().filter_map(move |(_, members)| members.get(index)));
    for (case, failure) in round_robin.take(arguments.show) {
        print_failure(case, failure, arguments.source);
    }

    let max_rows = arguments.rows;
    let by_cause = group_by_key(&failures, |(_, failure)| normalize_message(&failure.cause));
    print_table("failures by cause", &by_cause, max_rows, true);
    print_table("failures by test", &by_test, max_rows, false);
    println!("{} passed, {} failed", cases.len() - failures.len(), failures.len());
    failures.len()
}

/// Prints the number of `cases` in each dialect, which the compiler does not have.
pub fn print_unsupported_dialects(cases: &[Case]) {
    let dialects: Vec<_> = cases.iter().filter_map(|case| case.dialect.as_deref()).collect();
    for (dialect, members) in group_by_key(&dialects, |&dialect| dialect.to_owned()) {
        println!("not run: {} cases in the unsupported dialect `{dialect}`", members.len());
    }
}

fn print_failure(case: &Case, failure: &Failure, with_source: bool) {
    println!("FAILED {}", case.id);
    println!("  expected: {}", case.expectation.as_str());
    println!("  actual: {}", failure.cause);
    if !case.overrides.is_empty() {
        println!("  overrides: {:?}", case.overrides);
    }
    let is_repeated =
        failure.detail.lines().next().is_some_and(|line| failure.cause.ends_with(line));
    for line in failure.detail.lines().skip(is_repeated.into()) {
        println!("    {line}");
    }
    if with_source {
        for (line, number) in case.wgsl.lines().zip(1..) {
            if !line.trim().is_empty() {
                println!("  {number:4} | {line}");
            }
        }
    }
    println!();
}

type Group<T> = (String, Vec<T>);

/// Groups `items` by `get_key`, largest group first.
fn group_by_key<T: Copy>(items: &[T], get_key: impl Fn(&T) -> String) -> Vec<Group<T>> {
    let mut groups = BTreeMap::<String, Vec<T>>::new();
    for item in items {
        groups.entry(get_key(item)).or_default().push(*item);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups
}

fn print_table<T>(title: &str, groups: &[Group<(&Case, T)>], max_rows: usize, with_examples: bool) {
    if groups.is_empty() {
        return;
    }
    println!("{title}:");
    for (key, members) in groups.iter().take(max_rows) {
        println!("{:8}  {key}", members.len());
        if with_examples {
            println!("{:12}e.g. {}", "", members[0].0.id);
        }
    }
    if groups.len() > max_rows {
        println!("{:8}  and {} more rows (--rows shows them)", "", groups.len() - max_rows);
    }
    println!();
}

/// Returns the `file:test` prefix of a `file:test:parameters` id, or the directory of a path.
fn get_test_name(id: &str) -> &str {
    let end = id.match_indices(':').nth(1).map(|(colon, _)| colon).or_else(|| id.rfind('/'));
    &id[..end.unwrap_or(id.len())]
}

/// Replaces quoted text with `_` and numbers with `#`, except in the source location of a panic.
fn normalize_message(message: &str) -> String {
    let (location, message) = match message.split_once(".rs:") {
        Some((_, suffix)) => {
            message.split_at(message.len() - suffix.len() + suffix.find(' ').unwrap_or(0))
        }
        None => ("", message),
    };
    let mut normalized = location.to_owned();
    let mut quote = None;
    let mut previous = ' ';
    for character in message.chars() {
        let starts_word = !previous.is_alphanumeric();
        match (quote, character) {
            (Some(delimiter), _) if character == delimiter => quote = None,
            (Some(_), _) => {}
            (None, '`' | '\'') if starts_word => {
                quote = Some(character);
                normalized.push('_');
            }
            (None, '0'..='9') if normalized.ends_with('#') => {}
            (None, '0'..='9') if starts_word => normalized.push('#'),
            (None, _) => normalized.push(character),
        }
        previous = character;
    }
    normalized
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_grouped_by_test() {
        assert_eq!(get_test_name("decl/var:stage:a=1/2;b=x:y"), "decl/var:stage");
        assert_eq!(get_test_name("builtins/abs/3d0f7e"), "builtins/abs");
        assert_eq!(get_test_name("alone"), "alone");
    }

    #[test]
    fn normalization_removes_quoted_text_and_numbers() {
        assert_eq!(normalize_message("`a` isn't an i32 below 256"), "_ isn't an i32 below #");
        assert_eq!(normalize_message("at a.rs:12:3: id '7' is 8"), "at a.rs:12:3: id _ is #");
    }
}
