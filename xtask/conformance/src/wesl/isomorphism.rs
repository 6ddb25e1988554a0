//! Compares two WGSL programs up to the order and the names of their module-scope declarations.
//! It shares no code with the compiler, and accepts programs that are not well-typed.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

const DECLARATION_KEYWORDS: [&str; 7] =
    ["alias", "const", "fn", "let", "override", "struct", "var"];

/// Its tokens. They include the comments inside braces, which tell empty functions apart.
type Declaration<'s> = Vec<&'s str>;

/// From the names in the actual program to those in the expected one.
type Renaming<'s> = HashMap<&'s str, &'s str>;

/// The names that `root_source` declares must not be renamed.
pub fn are_isomorphic(actual: &str, expected: &str, root_source: &str) -> bool {
    let [actual, expected] = [actual, expected].map(split_declarations);
    let names = [&actual, &expected].map(|declarations| collect_names(declarations));
    let root_names = collect_names(&split_declarations(root_source));
    let fixed = root_names.intersection(&names[1]).map(|&name| (name, name)).collect();
    actual.len() == expected.len() && match_declarations(&actual, &expected, &names, &fixed)
}

fn split_declarations(source: &str) -> Vec<Declaration<'_>> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.)*?\*/|\w+|\S").expect("the pattern is valid"));
    let (mut declarations, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    for token in TOKEN.find_iter(source).map(|token| token.as_str()) {
        if matches!(token, ")" | "}") && current.last() == Some(&",") {
            current.pop();
        }
        depth += i32::from(token == "{") - i32::from(token == "}");
        if depth > 0 || !(token.starts_with("//") || token.starts_with("/*")) {
            current.push(token);
        }
        if depth == 0 && matches!(token, ";" | "}") {
            declarations.push(std::mem::take(&mut current));
        }
    }
    declarations.push(current);
    declarations.retain(|tokens| !matches!(tokens[..], [] | [";"]));
    declarations
}

/// Yields the declared name, and then those of the local values and variables.
fn list_declared_names<'s>(tokens: &[&'s str]) -> impl Iterator<Item = &'s str> {
    let keywords = (0..tokens.len()).filter(|&index| DECLARATION_KEYWORDS.contains(&tokens[index]));
    keywords.filter_map(|index| match &tokens[index + 1..] {
        ["<", rest @ ..] => rest.iter().skip_while(|&&token| token != ">").nth(1).copied(),
        rest => rest.first().copied(),
    })
}

fn collect_names<'s>(declarations: &[Declaration<'s>]) -> HashSet<&'s str> {
    declarations.iter().filter_map(|tokens| list_declared_names(tokens).next()).collect()
}

/// A backtracking search. The programs have a few declarations each.
fn match_declarations<'s>(
    actual: &[Declaration<'s>],
    expected: &[Declaration<'s>],
    names: &[HashSet<&'s str>; 2],
    renaming: &Renaming<'s>,
) -> bool {
    let Some((first, remaining)) = actual.split_first() else { return true };
    (0..expected.len()).any(|index| {
        let (mut unmatched, mut renaming) = (expected.to_vec(), renaming.clone());
        match_tokens(first, &unmatched.swap_remove(index), names, &mut renaming)
            && match_declarations(remaining, &unmatched, names, &renaming)
    })
}

fn match_tokens<'s>(
    actual: &[&'s str],
    expected: &[&'s str],
    [actual_names, expected_names]: &[HashSet<&'s str>; 2],
    renaming: &mut Renaming<'s>,
) -> bool {
    let is_local = |name| list_declared_names(expected).skip(1).any(|local| local == name);
    actual.len() == expected.len()
        && actual.iter().zip(expected).all(|(&actual, &expected)| {
            match (actual_names.contains(actual), expected_names.contains(expected)) {
                (true, true) => {
                    let is_injective =
                        renaming.iter().all(|(&from, &to)| (from == actual) == (to == expected));
                    renaming.insert(actual, expected);
                    is_injective
                }
                (false, false) => actual == expected,
                (true, false) | (false, true) => actual == expected && is_local(actual),
            }
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOT: &str = "fn main() { lib::f(); } fn g() {}";
    const EXPECTED: &str = "fn main() { f(); } fn g() {} fn f() { g0(); } fn g0() {}";

    #[test]
    fn order_and_imported_names_are_ignored() {
        let actual = "fn b() {} fn a() { b(); } fn g() {} fn main() { a(); }";
        assert!(are_isomorphic(actual, EXPECTED, ROOT));
    }

    #[test]
    fn wrong_resolutions_are_detected() {
        for actual in [
            "fn main() { f(); } fn g() {} fn f() { g(); } fn g0() {}",
            "fn main() { f(); } fn g() {} fn f() { g0(); } fn other() {}",
            "fn main() { f(); } fn g() {} fn f() { g0(); }",
            "fn renamed() { f(); } fn g() {} fn f() { g0(); } fn g0() {}",
        ] {
            assert!(!are_isomorphic(actual, EXPECTED, ROOT), "{actual}");
        }
    }
}
