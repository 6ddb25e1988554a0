//! Chooses the names in the linked file, where all modules share one scope.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::declaration::{Declaration, Edit, NamePriority};

pub(super) struct Names<'s> {
    /// By declaration index.
    pub globals: Vec<Cow<'s, str>>,
    /// The locals that would capture a name of the pipeline, by declaration index and name.
    pub locals: HashMap<(usize, &'s str), String>,
}

/// On failure, returns the index of a declaration whose name is both required and unavailable.
pub(super) fn assign_names<'s>(declarations: &[Declaration<'s>]) -> Result<Names<'s>, usize> {
    let mut generator = NameGenerator::default();
    // The predeclared names in use, and then the names that are assigned.
    let mut taken = HashSet::new();
    let mut is_captured = vec![false; declarations.len()];
    let mut capturing_locals = Vec::new();
    for (index, declaration) in declarations.iter().enumerate() {
        let locals = declaration.iter_edits().filter(|&(_, edit)| edit == Edit::Local);
        let locals: HashSet<&str> = locals.map(|(name, _)| name).collect();
        for (text, edit) in declaration.iter_edits() {
            match edit {
                Edit::Predeclared => _ = taken.insert(text),
                // A use that keeps its spelling is already outside the scope of such a local.
                Edit::Global(target) => match &declarations[target] {
                    Declaration { name, .. } if *name == text || !locals.contains(name) => {}
                    Declaration { name, priority: NamePriority::Pipeline, .. } => {
                        capturing_locals.push((index, *name));
                    }
                    _ => is_captured[target] = true,
                },
                Edit::Local | Edit::Remove => {}
            }
        }
        generator.source_names.extend(locals.into_iter().chain([declaration.name]));
    }

    let mut globals: Vec<Cow<str>> = declarations.iter().map(|item| item.name.into()).collect();
    let mut order: Vec<usize> = (0..declarations.len()).collect();
    order.sort_by_key(|&index| declarations[index].priority);
    for index in order {
        let Declaration { name, priority, .. } = declarations[index];
        let is_renamed = is_captured[index] || priority == NamePriority::Qualified;
        if !name.is_empty() && (is_renamed || !taken.insert(name)) {
            if priority == NamePriority::Pipeline {
                return Err(index);
            }
            globals[index] = generator.generate_name(name).into();
        }
    }
    let mut locals = HashMap::new();
    for key in capturing_locals {
        locals.entry(key).or_insert_with(|| generator.generate_name(key.1));
    }
    Ok(Names { globals, locals })
}

#[derive(Default)]
struct NameGenerator<'s> {
    source_names: HashSet<&'s str>,
    last_suffixes: HashMap<&'s str, usize>,
}

impl<'s> NameGenerator<'s> {
    /// Returns `{stem}_{number}`. No keyword, reserved word or predeclared name has that form.
    fn generate_name(&mut self, stem: &'s str) -> String {
        let suffix = self.last_suffixes.entry(stem).or_default();
        loop {
            *suffix += 1;
            let name = format!("{stem}_{suffix}");
            if !self.source_names.contains(name.as_str()) {
                return name;
            }
        }
    }
}
