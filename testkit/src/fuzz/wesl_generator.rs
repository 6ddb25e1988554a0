//! Generates valid WESL programs whose modules reuse a few names, under random conditions.
//!
//! Every constant has a distinct value, and a `const_assert` follows each reference, so a program
//! compiles only if its imports and conditions are resolved correctly.

use fastrand::Rng;

use super::wesl::{MODULE_PATHS, MODULE_SEPARATOR, TRUE_FLAGS};

/// `max` shadows a builtin that other modules call, and `x_1` is what `x` would be renamed to.
const CONSTANT_NAMES: [&str; 5] = ["x", "y", "x_1", "max", "local"];

/// Returns an input for [`check_wesl_input`](super::check_wesl_input) that must compile.
pub fn generate_wesl(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let modules = (0..MODULE_PATHS.len())
        .map(|module| ModuleGenerator::new(module, rng.fork()).generate_module());
    modules.collect::<Vec<_>>().join(MODULE_SEPARATOR)
}

fn get_value(module: usize, constant: usize) -> usize {
    1 + module * CONSTANT_NAMES.len() + constant
}

/// Odd modules leave `max` to the builtin.
fn has_constant(module: usize, constant: usize) -> bool {
    CONSTANT_NAMES[constant] != "max" || module.is_multiple_of(2)
}

struct ModuleGenerator {
    module: usize,
    rng: Rng,
    imports: Vec<String>,
}

impl ModuleGenerator {
    fn new(module: usize, rng: Rng) -> Self {
        Self { module, rng, imports: Vec::new() }
    }

    fn generate_module(mut self) -> String {
        let module = self.module;
        let mut declarations = vec![self.generate_function()];
        for (constant, name) in CONSTANT_NAMES.iter().enumerate() {
            if has_constant(module, constant) {
                let active = format!("const {name} = {}u;", get_value(module, constant));
                declarations.push(self.generate_chain(&active, &format!("const {name} = 0u;")));
            }
        }
        let visibility = ["", "public "][self.rng.usize(..2)];
        declarations.push(format!("{visibility}const unique{module} = {module}u;"));
        let member = self.generate_chain("first: u32,", "first: missing::Type,");
        let size = self.generate_constant().0;
        declarations.push(format!("struct Data {{ {member} second: array<u32, {size}> }}"));
        declarations.push("var<private> state: Data;".into());
        if module == 0 {
            declarations.push("@group(0) @binding(0) var<storage, read_write> io: u32;".into());
            declarations.push("@compute @workgroup_size(1) fn main() { io = run(io); }".into());
        }
        self.rng.shuffle(&mut declarations);
        [self.imports, declarations].concat().join("\n")
    }

    /// Calls only later modules, since recursion is an error. Constants form import cycles.
    fn generate_function(&mut self) -> String {
        let parameter = self.generate_chain("input: u32,", "input: f32,");
        let mut statements = vec!["var local = input + state.first;".to_owned()];
        for _ in 0..self.rng.usize(1..5) {
            let (path, value) = self.generate_constant();
            let active = match self.rng.u8(..3) {
                0 => format!("{{ local += {path}; local *= 3; }}"),
                1 => format!("if true {{ let y = local; local = y ^ ({path}); }}"),
                _ => {
                    let clause =
                        self.generate_chain(&format!("case {path} {{ local++; }}"), "default {}");
                    format!("switch local {{ {clause} default {{}} }}")
                }
            };
            statements.push(self.generate_chain(&active, "local = missing::value;"));
            statements.push(format!("const_assert {path} == {value};"));
        }
        let owner = self.rng.usize(..MODULE_PATHS.len());
        statements.push(format!("local += {}.second[0];", self.generate_path(owner, "state")));
        for callee in self.module + 1..MODULE_PATHS.len() {
            if self.rng.bool() {
                statements.push(format!("local = {}(local);", self.generate_path(callee, "run")));
            }
        }
        let result = if self.module.is_multiple_of(2) { "local" } else { "max(local, 1u)" };
        statements.push(self.generate_chain(&format!("return {result};"), "return;"));
        format!("fn run({parameter}) -> u32 {{\n{}\n}}", statements.join("\n"))
    }

    /// Returns a reference to a positive constant, and its value.
    fn generate_constant(&mut self) -> (String, usize) {
        let target = self.rng.usize(..MODULE_PATHS.len());
        let constant = self.rng.usize(..CONSTANT_NAMES.len());
        if has_constant(target, constant) {
            return (
                self.generate_path(target, CONSTANT_NAMES[constant]),
                get_value(target, constant),
            );
        }
        if !self.is_same_package(target) || target == self.module {
            return self.generate_constant();
        }
        let import = format!("import {}::*;", self.generate_module_path(target));
        if !self.imports.iter().any(|import| import.ends_with("*;")) {
            self.imports.push(import);
            return (format!("unique{target}"), target);
        }
        self.generate_constant()
    }

    /// Refers to `name` in the module `target`, with an inline path or through a new import.
    fn generate_path(&mut self, target: usize, name: &str) -> String {
        let module_path = self.generate_module_path(target);
        let alias = format!("imported{}", self.imports.len());
        let (import, path) = match self.rng.u8(..4) {
            0 => (format!("{module_path}::{name} as {alias}"), alias.clone()),
            1 => (format!("{module_path}::{{ {name} as {alias}, }}"), alias.clone()),
            2 if MODULE_PATHS[target].contains("::") && !module_path.ends_with("super") => {
                (format!("{module_path} as {alias}"), format!("{alias}::{name}"))
            }
            _ => return format!("{module_path}::{name}"),
        };
        let inactive = format!("import package::missing::{alias};");
        let import = self.generate_chain(&format!("import {import};"), &inactive);
        self.imports.push(import);
        path
    }

    fn is_same_package(&self, target: usize) -> bool {
        MODULE_PATHS[target].split("::").next() == MODULE_PATHS[self.module].split("::").next()
    }

    fn generate_module_path(&mut self, target: usize) -> String {
        if !self.is_same_package(target) {
            return MODULE_PATHS[target].into();
        }
        let depth = MODULE_PATHS[self.module].matches("::").count();
        let prefix =
            if depth > 0 && self.rng.bool() { vec!["super"; depth] } else { vec!["package"] };
        prefix
            .into_iter()
            .chain(MODULE_PATHS[target].split("::").skip(1))
            .collect::<Vec<_>>()
            .join("::")
    }

    /// Returns `active` among copies of `inactive`, with conditions that select only `active`.
    fn generate_chain(&mut self, active: &str, inactive: &str) -> String {
        let (yes, no) = (self.generate_condition(true, 2), self.generate_condition(false, 2));
        match self.rng.u8(..6) {
            0 => format!("@if({yes}) {active}"),
            1 => format!("@if({yes}) {active} @else {inactive}"),
            2 => format!("@if({no}) {inactive}\n@else {active}"),
            3 => format!("@if({no}) {inactive} @elif({yes}) {active} @elif({yes}) {inactive}"),
            _ => active.into(),
        }
    }

    fn generate_condition(&mut self, value: bool, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => value.to_string(),
            1 if value => TRUE_FLAGS[self.rng.usize(..TRUE_FLAGS.len())].into(),
            1 => "UNSET".into(),
            2 => format!("!({})", self.generate_condition(!value, depth - 1)),
            choice => {
                // The operator is either the one that `value` short-circuits, or its dual.
                let is_absorbing = choice == 3;
                let operator = if value == is_absorbing { "||" } else { "&&" };
                let other_value = if is_absorbing { self.rng.bool() } else { value };
                let left = self.generate_condition(other_value, depth - 1);
                format!("({left}) {operator} ({})", self.generate_condition(value, depth - 1))
            }
        }
    }
}
