//! A validated module's disassembly, with assertions that match instruction patterns.
//!
//! A *pattern* is an opcode without its `Op`, or the name of an extended instruction, and then
//! operands that the instruction must have in that order: `Decorate %out Coherent`.
//!
//! A pattern that matches nothing is spell-checked, so that a negative assertion can fail.
//!
//! A *formula* is an expression tree of instructions: `UMin(u, 3)`. A constant is written as its
//! value, a splat as its component, and a variable, or a load from it with constant indices, as its
//! name. `_` matches any operand.

use std::fmt::{self, Display};

use testkit::spirv_names;
use wgslc::{Features, Module, Options};

pub struct Listing {
    source: String,
    text: String,
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    pub result: Option<String>,
    pub op: String,
    /// With the result's type first, if there is one.
    pub operands: Vec<String>,
}

impl Instruction {
    fn parse(line: &str) -> Self {
        let mut words: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
        let result = line.contains(" = ").then(|| words.drain(..2).next().unwrap());
        let mut op = words.remove(0)["Op".len()..].to_owned();
        if op == "ExtInst" {
            op = words.drain(1..3).next_back().unwrap();
        }
        Self { result, op, operands: words }
    }

    fn matches(&self, pattern: &str) -> bool {
        let (mut expected, mut operands) = (pattern.split_whitespace(), self.operands.iter());
        expected.next() == Some(&self.op)
            && expected.all(|word| operands.any(|operand| operand == word))
    }
}

impl Listing {
    #[track_caller]
    pub fn new(source: &str, options: &Options) -> Self {
        Self::with_features(source, &Features::ALL, options)
    }

    #[track_caller]
    pub fn with_features(source: &str, features: &Features, options: &Options) -> Self {
        let output =
            Module::parse_with(source, features).and_then(|module| module.compile(options));
        let words = output.unwrap_or_else(|error| panic!("{error}\n{source}")).words;
        let text = testkit::spirv::disassemble(&words).unwrap();
        let environment = testkit::spirv::get_min_environment(&words);
        let lines = text.lines().filter(|line| !line.starts_with(';'));
        let instructions = lines.map(Instruction::parse).collect();
        let listing = Self { source: source.to_owned(), text, instructions };
        if let Err(message) = testkit::spirv::validate_for(environment, &words) {
            panic!("invalid SPIR-V: {message}\n{listing}");
        }
        listing
    }

    /// Panics if `pattern` could match no instruction of any module compiled from this source.
    #[track_caller]
    fn check_spelling(&self, pattern: &str) {
        let mut words = pattern.split_whitespace();
        let opcode = words.next().unwrap_or_default();
        // `Instruction::parse` replaces `ExtInst` with the name of the extended instruction.
        let is_opcode = spirv_names::is_opcode(opcode) && opcode != "ExtInst";
        assert!(is_opcode, "unknown opcode `{opcode}` in pattern `{pattern}`");
        for operand in words {
            let is_known = match operand.strip_prefix('%') {
                // The operand of `OpName` may be a generated name that is expected to be absent.
                Some(name) => opcode == "Name" || self.is_possible_id(name),
                None => {
                    !operand.starts_with(char::is_alphabetic)
                        || operand.split('|').all(spirv_names::is_enumerant)
                        || spirv_names::is_opcode(operand)
                }
            };
            assert!(is_known, "unknown operand `{operand}` in pattern `{pattern}`");
        }
    }

    /// Whether `%name` is defined, is an identifier in the source, or is the name that `spirv-dis`
    /// gives to a scalar or vector type or to a scalar constant.
    fn is_possible_id(&self, name: &str) -> bool {
        let generated = r"^(v[234])?(bool|u?(int|long|short)|float|half|double)(_n?\d\w*)?$|^(true|false|void)$";
        let mut identifiers = self.source.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.find_definition(&format!("%{name}")).is_some()
            || identifiers.any(|identifier| identifier == name)
            || regex_lite::Regex::new(generated).unwrap().is_match(name)
    }

    #[track_caller]
    pub fn find_all(&self, pattern: &str) -> impl Iterator<Item = &Instruction> {
        if !self.instructions.iter().any(|instruction| instruction.matches(pattern)) {
            self.check_spelling(pattern);
        }
        self.instructions.iter().filter(move |instruction| instruction.matches(pattern))
    }

    #[track_caller]
    pub fn count(&self, pattern: &str) -> usize {
        self.find_all(pattern).count()
    }

    #[track_caller]
    pub fn assert_contains(&self, pattern: &str) -> &Self {
        assert!(self.count(pattern) > 0, "no instruction matches `{pattern}` in\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_absent(&self, pattern: &str) -> &Self {
        self.assert_count(0, pattern)
    }

    #[track_caller]
    pub fn assert_count(&self, count: usize, pattern: &str) -> &Self {
        assert_eq!(self.count(pattern), count, "the number of `{pattern}` in\n{self}");
        self
    }

    /// Asserts that instructions match `patterns` in this order, with any others between.
    #[track_caller]
    pub fn assert_in_order(&self, patterns: &[&str]) -> &Self {
        let mut rest = self.instructions.iter();
        for pattern in patterns {
            let is_found = rest.any(|instruction| instruction.matches(pattern));
            assert!(is_found, "`{pattern}` of {patterns:?} is missing or out of order in\n{self}");
        }
        self
    }

    /// Asserts that some instruction has this formula.
    #[track_caller]
    pub fn assert_computes(&self, formula: &str) -> &Self {
        let op = formula.split('(').next().unwrap();
        let candidates: Vec<_> =
            self.find_all(op).map(|instruction| self.format_formula(instruction)).collect();
        let is_found = candidates.iter().any(|candidate| matches_formula(formula, candidate));
        assert!(is_found, "`{formula}` is not among {candidates:#?} in\n{self}");
        self
    }

    /// Whether the first instruction that matches `pattern` runs only on one side of a branch.
    pub fn is_conditional(&self, pattern: &str) -> bool {
        let mut merges = Vec::new();
        for instruction in &self.instructions {
            if instruction.matches(pattern) {
                return !merges.is_empty();
            } else if instruction.op == "SelectionMerge" {
                merges.push(&instruction.operands[0]);
            }
            merges.retain(|&merge| Some(merge) != instruction.result.as_ref());
        }
        panic!("no instruction matches `{pattern}` in\n{self}");
    }

    pub fn find_definition(&self, id: &str) -> Option<&Instruction> {
        self.instructions.iter().find(|instruction| instruction.result.as_deref() == Some(id))
    }

    fn format_formula(&self, instruction: &Instruction) -> String {
        let operands = &instruction.operands[usize::from(instruction.result.is_some())..];
        let formatted: Vec<_> =
            operands.iter().map(|operand| self.format_operand(operand)).collect();
        format!("{}({})", instruction.op, formatted.join(", "))
    }

    fn format_operand(&self, operand: &str) -> String {
        let Some(definition) = self.find_definition(operand) else { return operand.to_owned() };
        let is_constant = |id: &String| {
            self.find_definition(id).is_some_and(|inst| inst.op.starts_with("Constant"))
        };
        match (definition.op.as_str(), definition.operands.get(1..).unwrap_or_default()) {
            ("Constant", [value]) => {
                value.parse::<f64>().map_or(value.clone(), |number| number.to_string())
            }
            ("ConstantNull", _) => "0".to_owned(),
            ("ConstantTrue" | "ConstantFalse", _) => definition.op["Constant".len()..].to_owned(),
            ("ConstantComposite" | "CompositeConstruct", [first, rest @ ..])
                if rest.iter().all(|component| component == first) =>
            {
                self.format_operand(first)
            }
            ("Load", [pointer]) => self.format_operand(pointer),
            ("AccessChain", [variable, path @ ..]) if path.iter().all(is_constant) => {
                self.format_operand(variable)
            }
            ("Variable" | "FunctionParameter" | "Function" | "Label" | "Phi", _) => {
                operand[1..].to_owned()
            }
            _ => self.format_formula(definition),
        }
    }
}

/// Whether `text` matches `formula`, in which each `_` matches one operand.
fn matches_formula(formula: &str, text: &str) -> bool {
    let wildcard = ["(_", " _"].iter().filter_map(|start| formula.find(start)).min();
    let Some(offset) = wildcard.map(|offset| offset + 1) else { return formula == text };
    let Some(rest) = text.strip_prefix(&formula[..offset]) else { return false };
    let mut depth = 0;
    let end = rest.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth < 0 || depth == 0 && character == ','
    });
    end.is_some_and(|end| matches_formula(&formula[offset + 1..], &rest[end..]))
}

impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let test_source = self.source.split("@group(3)").next().unwrap_or_default();
        write!(f, "{test_source}\n{}", self.text)
    }
}

#[test]
fn negative_assertions_reject_misspelt_patterns() {
    let source = "var<private> unused: u32; @compute @workgroup_size(1) fn main() {}";
    let listing = Listing::new(source, &Options::default());
    listing
        .assert_absent("UMin %uint_36")
        .assert_absent("Load %unused")
        .assert_absent("ImageFetch Lod|ConstOffset");
    for (pattern, message) in [
        ("Umin", "unknown opcode `Umin`"),
        ("OpKill", "unknown opcode `OpKill`"),
        ("ExtInst", "unknown opcode `ExtInst`"),
        ("", "unknown opcode ``"),
        ("Decorate NoContracton", "unknown operand `NoContracton`"),
        ("Load %unusde", "unknown operand `%unusde`"),
    ] {
        let panic = std::panic::catch_unwind(|| _ = listing.assert_absent(pattern)).unwrap_err();
        let actual = panic.downcast::<String>().unwrap();
        assert!(actual.starts_with(message), "{actual}");
    }
}
