//! Structure-aware mutation of a shader's tokens, expressions, statements and declarations.

use std::collections::HashSet;

use fastrand::Rng;
use wgslc::{Features, Module};

use super::grammar::{self, Expander};
use super::options;
use super::tokens::{TokenRange, Tokens};

/// The maximum number of mutations tried in search of a valid shader.
const MAX_ATTEMPTS: usize = 8;

/// Applies one mutation to `input`, biased towards valid results, since only those reach lowering
/// and the back end. Fragments may be copied from `donor`. Deterministic for a given `seed`.
pub fn mutate_shader(input: &str, donor: &str, seed: u64) -> String {
    let mut mutator = Mutator::new(input, donor, seed);
    let allows_invalid = mutator.rng.u8(..32) == 0;
    let is_acceptable = |text: &String| {
        allows_invalid
            || Module::parse_with(text, &Features::ALL.with_dialect(options::detect_dialect(text)))
                .err()
                .is_none_or(|error| error.kind() == wgslc::ErrorKind::Internal)
    };
    match (0..MAX_ATTEMPTS).map(|_| mutator.apply_random_mutation()).find(is_acceptable) {
        Some(mutated) if mutator.rng.bool() => mutated,
        mutated => {
            options::randomize_options(mutated.as_deref().unwrap_or(input), &mut mutator.rng)
        }
    }
}

/// Applies one token-level mutation to `input`, regardless of validity.
pub fn mutate_tokens(input: &str, donor: &str, seed: u64) -> String {
    Mutator::new(input, donor, seed).mutate_token().unwrap_or_else(|| input.to_owned())
}

struct Mutator<'a> {
    shader: Tokens<'a>,
    donor: Tokens<'a>,
    rng: Rng,
}

impl<'a> Mutator<'a> {
    fn new(input: &'a str, donor: &'a str, seed: u64) -> Self {
        Self { shader: Tokens::new(input), donor: Tokens::new(donor), rng: Rng::with_seed(seed) }
    }

    fn apply_random_mutation(&mut self) -> String {
        let mutated = match self.rng.u8(..32) {
            0..3 => self.mutate_token(),
            3..6 => self.replace_token(),
            6..8 => self.replace_everywhere(),
            8..11 => self.mutate_expression(),
            11..15 => self.mutate_statement(),
            15 => self.mutate_declaration(),
            16 => self.merge_donor(),
            17..23 => self
                .choose_expression()
                .map(|range| self.replace_with_expansion(range, "expression_replacement")),
            23..31 => self
                .choose_statements()
                .map(|range| self.replace_with_expansion(range, "statements_replacement")),
            _ => None,
        };
        let end = self.shader.len();
        let mut text =
            mutated.unwrap_or_else(|| self.replace_with_expansion(end..end, "declaration"));
        grammar::add_library_declarations(&mut text);
        enable_extensions(text)
    }

    fn replace_tokens(&self, range: &TokenRange, replacement: &str) -> String {
        let mut text = self.shader.text.to_owned();
        text.replace_range(self.shader.get_byte_range(range), replacement);
        text
    }

    /// Returns `None` if the ranges overlap.
    fn swap_ranges(&self, mut ranges: [TokenRange; 2]) -> Option<String> {
        ranges.sort_by_key(|range| range.start);
        let [first, second] = ranges;
        let mut text = self.replace_tokens(&second, self.shader.slice(&first));
        (first.end <= second.start).then(|| {
            text.replace_range(self.shader.get_byte_range(&first), self.shader.slice(&second));
            text
        })
    }

    fn choose_token_index(&mut self) -> Option<usize> {
        self.rng.choice(0..self.shader.len())
    }

    fn choose_expression(&mut self) -> Option<TokenRange> {
        self.rng.choice(&self.shader.expressions).cloned()
    }

    /// Chooses consecutive statements, or the empty range at the start of a block.
    fn choose_statements(&mut self) -> Option<TokenRange> {
        let statements = &self.shader.statements;
        let Some(mut range) = self.rng.choice(statements).cloned().filter(|_| self.rng.u8(..8) > 0)
        else {
            let blocks =
                (0..self.shader.len()).filter(|&index| self.shader.get_token(index) == "{");
            return self.rng.choice(blocks.collect::<Vec<_>>()).map(|index| index + 1..index + 1);
        };
        while let Some(next) =
            statements.iter().find(|statement| statement.start == range.end && self.rng.bool())
        {
            range.end = next.end;
        }
        Some(range)
    }

    /// Returns the expressions and declared names that precede token `index`, which are the most
    /// likely to be in scope.
    fn collect_nearby_expressions(&self, index: usize) -> Vec<&'a str> {
        let shader = &self.shader;
        let expressions =
            shader.expressions.iter().rev().filter(|range| range.end <= index).take(12);
        let names = (0..index).rev().filter(|&index| shader.is_declared(index)).take(6);
        expressions
            .map(|range| shader.slice(range))
            .chain(names.map(|index| shader.get_token(index)))
            .collect()
    }

    fn replace_with_expansion(&mut self, range: TokenRange, rule: &str) -> String {
        let (original, nearby_expressions) =
            (self.shader.slice(&range), self.collect_nearby_expressions(range.start));
        let mut expander = Expander {
            rng: &mut self.rng,
            original,
            nearby_expressions,
            declarations: String::new(),
        };
        let expansion = expander.expand_rule(rule, 0);
        let declarations = expander.declarations;
        self.replace_tokens(&range, &format!("{expansion} ")) + &declarations
    }

    fn mutate_token(&mut self) -> Option<String> {
        let (index, other) = (self.choose_token_index()?, self.choose_token_index()?);
        let donor_token = self.donor.get_token(self.rng.usize(..=self.donor.len()));
        Some(match self.rng.u8(..5) {
            0 => self.replace_tokens(&(index..self.shader.len().min(index + 1 + other % 3)), " "),
            1 => self.replace_tokens(&(index..index), &format!("{donor_token} ")),
            2 => self.replace_tokens(&(index..index + 1), donor_token),
            3 => self.replace_with_expansion(index..index + other % 2, "token"),
            _ => self.swap_ranges([index..index + 1, other..other + 1])?,
        })
    }

    /// Chooses a token of the same class as the token at `index`.
    fn choose_replacement_token(&mut self, index: usize) -> Option<&'a str> {
        let token = if self.shader.is_number(index) { "1" } else { self.shader.get_token(index) };
        grammar::choose_similar_token(token, &mut self.rng).or_else(|| {
            let names =
                (0..self.shader.len()).filter(|&candidate| self.shader.is_declared(candidate));
            let name = self.rng.choice(names.collect::<Vec<_>>())?;
            self.shader.is_identifier(index).then(|| self.shader.get_token(name))
        })
    }

    fn replace_token(&mut self) -> Option<String> {
        let (index, token) = (0..8).find_map(|_| {
            let index = self.choose_token_index()?;
            Some((index, self.choose_replacement_token(index)?))
        })?;
        Some(self.replace_tokens(&(index..index + 1), token))
    }

    /// Replaces every occurrence of one token, which keeps a change of type consistent.
    fn replace_everywhere(&mut self) -> Option<String> {
        let (old, new) = (0..16).find_map(|_| {
            let index =
                self.choose_token_index().filter(|&index| self.shader.is_identifier(index))?;
            let old = self.shader.get_token(index);
            Some((old, grammar::choose_similar_token(old, &mut self.rng)?))
        })?;
        let whole_source = 0..self.shader.len();
        let renamed = rename_identifiers(&self.shader, &whole_source, |token| {
            (token == old).then(|| new.to_owned())
        });
        Some(self.replace_tokens(&whole_source, &renamed))
    }

    /// Returns `range` of the donor, with each name that is declared outside `range` replaced by an
    /// expression near token `index`.
    fn import_from_donor(&mut self, range: &TokenRange, index: usize) -> String {
        let (donor, nearby_expressions, rng) =
            (&self.donor, self.collect_nearby_expressions(index), &mut self.rng);
        let outside = (0..range.start).chain(range.end..donor.len());
        let declared =
            outside.filter(|&index| donor.is_declared(index)).map(|index| donor.get_token(index));
        let declared: HashSet<_> = declared.collect();
        rename_identifiers(donor, range, |token| {
            declared
                .contains(token)
                .then(|| rng.choice(&nearby_expressions))?
                .map(|expression| expression.to_string())
        })
    }

    fn mutate_expression(&mut self) -> Option<String> {
        let range = self.choose_expression()?;
        let replacement = match self.rng.u8(..4) {
            0 => {
                let other = self.choose_expression()?;
                return self.swap_ranges([range, other]);
            }
            1 => {
                let donor_range = self.rng.choice(&self.donor.expressions)?.clone();
                self.import_from_donor(&donor_range, range.start)
            }
            _ => self.rng.choice(self.collect_nearby_expressions(range.end))?.to_owned(),
        };
        Some(self.replace_tokens(&range, &replacement))
    }

    fn mutate_statement(&mut self) -> Option<String> {
        let (range, other) = (self.choose_statements()?, self.choose_statements()?);
        let replacement = match self.rng.u8(..5) {
            0 => return self.swap_ranges([range, other]),
            1 | 2 => return Some(self.replace_tokens(&range, "")),
            3 => self.shader.slice(&other).to_owned(),
            _ => {
                let donor_range = self.rng.choice(&self.donor.statements)?.clone();
                self.import_from_donor(&donor_range, range.start)
            }
        };
        Some(self.replace_tokens(&(range.start..range.start), &format!("{replacement}\n")))
    }

    fn mutate_declaration(&mut self) -> Option<String> {
        let range = self.rng.choice(&self.shader.declarations)?.clone();
        if self.rng.bool() {
            return Some(self.replace_tokens(&range, ""));
        }
        // Duplicates the declaration, so that two entry points can share functions and variables.
        let name = range.clone().find(|&index| self.shader.is_declared(index))?;
        let (old, suffix) = (self.shader.get_token(name), self.rng.u8(..));
        let copy = rename_identifiers(&self.shader, &range, |token| {
            (token == old).then(|| format!("{old}{suffix}"))
        });
        Some(format!("{}\n{copy}", self.shader.text))
    }

    /// Appends the donor, renaming each of its globals that conflicts with one of the shader's.
    fn merge_donor(&mut self) -> Option<String> {
        let (donor, suffix) = (&self.donor, self.rng.u8(..));
        let declared: HashSet<_> = self.shader.iter_global_names().collect();
        let conflicting: HashSet<_> =
            donor.iter_global_names().filter(|name| declared.contains(name)).collect();
        let is_directive = |range: &&TokenRange| {
            matches!(donor.get_token(range.start), "enable" | "requires" | "diagnostic")
        };
        let start = donor.declarations.iter().find(|range| !is_directive(range))?.start;
        let get_new_name =
            |token: &str| conflicting.contains(token).then(|| format!("{token}{suffix}"));
        Some(format!(
            "{}\n{}",
            self.shader.text,
            rename_identifiers(donor, &(start..donor.len()), get_new_name)
        ))
    }
}

/// Returns the text of `range`, with `get_new_name` applied to each token other than a member or
/// attribute name.
fn rename_identifiers(
    tokens: &Tokens,
    range: &TokenRange,
    mut get_new_name: impl FnMut(&str) -> Option<String>,
) -> String {
    let (mut text, start) = (tokens.slice(range).to_owned(), tokens.get_byte_range(range).start);
    for index in range
        .clone()
        .rev()
        .filter(|&index| !matches!(tokens.get_token(index.wrapping_sub(1)), "." | "@"))
    {
        if let Some(token) = get_new_name(tokens.get_token(index)) {
            let bytes = tokens.get_byte_range(&(index..index + 1));
            text.replace_range(bytes.start - start..bytes.end - start, &token);
        }
    }
    text
}

/// Inserts the `enable` directives that `text` appears to need.
fn enable_extensions(mut text: String) -> String {
    const HINTS: [(&str, &[&str]); 20] = [
        ("enable f16;", &["f16", "2h", "3h", "4h"]),
        ("enable subgroups;", &["subgroup", "quad"]),
        ("enable subgroup_size_control;", &["@subgroup_size"]),
        ("enable clip_distances;", &["clip_distances"]),
        ("enable dual_source_blending;", &["blend_src"]),
        ("enable primitive_index;", &["primitive_index"]),
        ("enable draw_index;", &["draw_index"]),
        ("enable wgpu_binding_array;", &["binding_array"]),
        ("enable chromium_experimental_subgroup_matrix;", &["subgroup_matrix_", "subgroupMatrix"]),
        ("enable wgpu_cooperative_matrix;", &["coop_mat", "coopLoad", "coopStore"]),
        ("enable wgpu_debug_printf;", &["debugPrintf"]),
        ("enable wgpu_f64;", &["f64"]),
        ("enable wgpu_int16;", &["i16", "u16"]),
        ("enable wgpu_mesh_shader;", &["@mesh", "@task", "@per_primitive", "task_payload"]),
        ("enable wgpu_per_vertex;", &["per_vertex"]),
        ("enable wgpu_ray_query;", &["ray_query", "acceleration_structure"]),
        ("enable wgpu_ray_query_vertex_return;", &["vertex_return"]),
        ("enable wgpu_ray_tracing_pipeline;", &["ray_payload", "@ray_generation"]),
        ("enable wgpu_ray_tracing_invocation_reorder;", &["hit_object", "reorderThread"]),
        // These have no directive, so a comment selects their dialect.
        (
            "/* wgpu */",
            &[
                "i64",
                "u64",
                "atomic<f32>",
                "atomic>",
                "@early",
                "@coherent",
                "@volatile",
                "barycentric",
                "view_index",
                "draw_index",
                "subgroupBarrier",
            ],
        ),
    ];
    for (directive, hints) in HINTS {
        if hints.iter().any(|hint| text.contains(hint)) && !text.contains(directive) {
            text.insert_str(text.len() - options::split_option_comment(&text).1.len(), directive);
        }
    }
    text
}
