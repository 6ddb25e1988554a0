//! Grammar-based generation of WGSL fragments. `grammar.txt` has the productions and their syntax.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use wgslc::reflection::{BuiltinValue, TexelFormat};
use wgslc_ir::Builtin;

/// From this depth on, a rule expands to a production without nonterminals, if it has one.
const MAX_DEPTH: u32 = 3;

static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let sections = include_str!("grammar.txt").split("\n== ").skip(1);
    let mut rules: HashMap<_, Vec<_>> = sections
        .map(|section| {
            let (name, body) = section.split_once('\n').expect("a rule has productions");
            (
                name,
                body.lines()
                    .flat_map(|line| line.split(" ¦ "))
                    .filter(|text| !text.is_empty())
                    .collect(),
            )
        })
        .collect();
    rules.insert("builtin", Builtin::ALL.iter().map(|builtin| builtin.name()).collect());
    rules.insert("builtin_value", BuiltinValue::ALL.iter().map(|builtin| builtin.name()).collect());
    rules.insert("format", TexelFormat::ALL.iter().map(|format| format.name()).collect());
    rules
});

/// Returns a random token from a token class that contains `token`.
pub(super) fn choose_similar_token(token: &str, rng: &mut Rng) -> Option<&'static str> {
    let token_classes = RULES["token_classes"].iter().map(|name| &RULES[name]);
    let token_classes: Vec<_> =
        token_classes.filter(|productions| productions.contains(&token)).collect();
    let tokens = rng.choice(token_classes)?.iter().filter(|production| !production.contains('$'));
    rng.choice(tokens.copied().collect::<Vec<_>>())
}

/// Appends each `library` declaration that `text` references and does not declare.
pub(super) fn add_library_declarations(text: &mut String) {
    for line in &RULES["library"] {
        let (name, declaration) =
            line.split_once(": ").expect("a library entry is `name: declaration`");
        if text.contains(name) && !is_declared(text, name) {
            *text += &format!("\n{declaration}");
        }
    }
}

fn is_declared(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(offset, _)| {
        let (before, after) = (text[..offset].trim_end(), &text[offset + name.len()..]);
        after.starts_with(':')
            || ["fn", "override", "struct", "<private>"]
                .iter()
                .any(|keyword| before.ends_with(keyword))
    })
}

/// Expands grammar rules for one position in a shader.
pub(super) struct Expander<'a> {
    pub rng: &'a mut Rng,
    /// The expansion of `$this`: the text being replaced.
    pub original: &'a str,
    /// The candidate expansions of `$near`.
    pub nearby_expressions: Vec<&'a str>,
    /// The module-scope declarations that the expansions require.
    pub declarations: String,
}

impl Expander<'_> {
    pub fn expand_rule(&mut self, rule: &str, depth: u32) -> String {
        let productions = match rule {
            "this" => return self.original.to_owned(),
            "near" => return self.rng.choice(&self.nearby_expressions).unwrap_or(&"1").to_string(),
            _ => RULES.get(rule).unwrap_or_else(|| panic!("the grammar has no rule `{rule}`")),
        };
        let is_allowed = |production: &&&str| depth < MAX_DEPTH || !production.contains('$');
        let allowed: Vec<_> = productions.iter().filter(is_allowed).collect();
        let production = self.rng.choice(allowed).or_else(|| self.rng.choice(productions));
        let production = production.expect("a rule has productions");
        let production = production.replace('#', &self.rng.u32(10..1000).to_string());
        let (local, global) = production.split_once(";;").unwrap_or((&production, ""));
        if !global.is_empty() {
            let global = self.expand_production(global, depth);
            self.declarations += &format!("\n{}", global.trim());
        }
        self.expand_production(local.trim(), depth)
    }

    fn expand_production(&mut self, production: &str, depth: u32) -> String {
        let mut segments = production.split('$');
        let mut text = segments.next().unwrap_or_default().to_owned();
        for segment in segments {
            let end = segment
                .find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
            let (rule, rest) = segment.split_at(end.unwrap_or(segment.len()));
            text += &(self.expand_rule(rule, depth + 1) + rest);
        }
        text
    }
}
