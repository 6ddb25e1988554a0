//! A source-level debugger for the listing of Khronos's disassembler. It shares no code with the
//! compiler: it interprets the unsigned arithmetic of one invocation, and reads the debug
//! instructions as the NonSemantic.Shader.DebugInfo.100 specification defines them.

use std::collections::{BTreeMap, HashMap};

/// An instruction. An `OpExtInst` has the name and the operands of its extended instruction.
pub struct Instruction {
    pub result: String,
    pub op: String,
    pub operands: Vec<String>,
}

pub struct Listing {
    pub instructions: Vec<Instruction>,
    definitions: HashMap<String, usize>,
}

/// The state before the first executable instruction of a line.
#[derive(Debug)]
pub struct Stop {
    /// `file:line`.
    pub location: String,
    /// The function names, outermost first.
    pub call_stack: Vec<String>,
    /// The declaration line and the formatted value of each visible variable, by name.
    pub variables: BTreeMap<String, (u32, String)>,
}

#[derive(Clone, Debug)]
enum Value {
    Scalar(u32),
    Composite(Vec<Value>),
    /// The index of a memory object, and the indices of an element in it.
    Pointer(usize, Vec<usize>),
}

/// Splits `text` into the tokens of each instruction. A string may have several lines.
fn tokenize(text: &str) -> Vec<Vec<String>> {
    let (mut lines, mut tokens, mut token) = (Vec::new(), Vec::new(), String::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character == '"' {
            let mut string = String::new();
            while let Some(character) = characters.next().filter(|&character| character != '"') {
                string.push(if character == '\\' { characters.next().unwrap() } else { character });
            }
            tokens.push(string);
        } else if !character.is_whitespace() {
            token.push(character);
        } else {
            tokens.extend((!token.is_empty()).then(|| std::mem::take(&mut token)));
            if character == '\n' && !tokens.is_empty() {
                lines.push(std::mem::take(&mut tokens));
            }
        }
    }
    lines
}

impl Listing {
    pub fn parse(text: &str) -> Self {
        let parse_instruction = |mut tokens: Vec<String>| {
            let has_result = tokens.get(1).is_some_and(|token| token == "=");
            let result = if has_result { tokens.drain(..2).next().unwrap() } else { String::new() };
            if tokens[0] == "OpExtInst" {
                tokens.drain(..3);
            }
            Instruction { result, op: tokens.remove(0), operands: tokens }
        };
        let instructions: Vec<_> = tokenize(text).into_iter().map(parse_instruction).collect();
        let results = instructions.iter().map(|instruction| instruction.result.clone());
        Self { definitions: results.zip(0..).collect(), instructions }
    }

    pub fn get_definition(&self, id: &str) -> &Instruction {
        &self.instructions[self.definitions[id]]
    }

    pub fn get_string(&self, id: &str) -> &str {
        &self.get_definition(id).operands[0]
    }

    pub fn get_number(&self, id: &str) -> u32 {
        self.get_definition(id).operands[1].parse().unwrap()
    }

    pub fn find_all(&self, op: &str) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    /// `scope` and its ancestors, up to the function.
    fn list_scopes<'a>(&'a self, scope: &'a str) -> Vec<&'a str> {
        let get_parent = |id: &&str| {
            let scope = self.get_definition(id);
            (scope.op == "DebugLexicalBlock").then(|| &*scope.operands[3])
        };
        std::iter::successors(Some(scope), get_parent).collect()
    }

    /// The functions of a scope and of the calls that it is inlined at, outermost first.
    fn list_functions(&self, scope_operands: &[String]) -> Vec<String> {
        let inlined_at = scope_operands.get(1).map(|id| &self.get_definition(id).operands[1..]);
        let mut names = inlined_at.map_or(Vec::new(), |operands| self.list_functions(operands));
        let function = self.get_definition(self.list_scopes(&scope_operands[0]).pop().unwrap());
        names.push(self.get_string(&function.operands[0]).into());
        names
    }

    /// Runs the entry point, with zero for each input.
    pub fn trace_entry_point(&self) -> Vec<Stop> {
        let mut debugger = Debugger {
            listing: self,
            values: HashMap::new(),
            memory: Vec::new(),
            stops: Vec::new(),
        };
        let globals = self.instructions.iter().take_while(|global| global.op != "OpFunction");
        for global in globals {
            if global.op.starts_with("OpConstant") || global.op == "OpVariable" {
                debugger.execute_instruction(global);
            }
        }
        let entry_point = self.find_all("OpEntryPoint").next().unwrap();
        debugger.call_function(&entry_point.operands[1], Vec::new(), &[]);
        debugger.stops
    }
}

struct Debugger<'a> {
    listing: &'a Listing,
    values: HashMap<&'a str, Value>,
    memory: Vec<Value>,
    stops: Vec<Stop>,
}

impl Value {
    fn as_scalar(&self) -> u32 {
        let Self::Scalar(value) = self else { panic!("{self:?} is not a scalar") };
        *value
    }

    fn get_element(&mut self, index: usize) -> &mut Self {
        let Self::Composite(elements) = self else { panic!("{self:?} is not a composite") };
        &mut elements[index]
    }
}

impl<'a> Debugger<'a> {
    fn create_zero(&self, ty: &str) -> Value {
        let Instruction { op, operands, .. } = self.listing.get_definition(ty);
        match &**op {
            "OpTypePointer" => self.create_zero(&operands[1]),
            "OpTypeStruct" => {
                Value::Composite(operands.iter().map(|ty| self.create_zero(ty)).collect())
            }
            "OpTypeArray" => {
                let count = self.listing.get_number(&operands[1]) as usize;
                Value::Composite(vec![self.create_zero(&operands[0]); count])
            }
            _ => Value::Scalar(0),
        }
    }

    fn dereference(&mut self, pointer: Value) -> &mut Value {
        let Value::Pointer(object, indices) = pointer else { panic!("{pointer:?} is no pointer") };
        indices.into_iter().fold(&mut self.memory[object], Value::get_element)
    }

    fn get_value(&self, id: &str) -> Value {
        self.values[id].clone()
    }

    fn execute_instruction(&mut self, Instruction { result, op, operands }: &'a Instruction) {
        let get_scalar = |index: usize| self.get_value(&operands[index]).as_scalar();
        let value = match &**op {
            "OpConstant" => Value::Scalar(operands[1].parse().unwrap()),
            "OpConstantTrue" => Value::Scalar(1),
            "OpConstantNull" | "OpConstantFalse" => self.create_zero(&operands[0]),
            "OpConstantComposite" | "OpCompositeConstruct" => {
                Value::Composite(operands[1..].iter().map(|id| self.get_value(id)).collect())
            }
            "OpVariable" => {
                let initializer = operands.get(2).map(|id| self.get_value(id));
                self.memory.push(initializer.unwrap_or_else(|| self.create_zero(&operands[0])));
                Value::Pointer(self.memory.len() - 1, Vec::new())
            }
            "OpAccessChain" => {
                let Value::Pointer(object, mut indices) = self.get_value(&operands[1]) else {
                    panic!("the base of {result} is no pointer")
                };
                indices.extend((2..operands.len()).map(|index| get_scalar(index) as usize));
                Value::Pointer(object, indices)
            }
            "OpLoad" => self.dereference(self.get_value(&operands[1])).clone(),
            "OpStore" => {
                *self.dereference(self.get_value(&operands[0])) = self.get_value(&operands[1]);
                return;
            }
            "OpCompositeExtract" => {
                self.get_value(&operands[1]).get_element(operands[2].parse().unwrap()).clone()
            }
            "OpCopyObject" => self.get_value(&operands[1]),
            "OpIAdd" => Value::Scalar(get_scalar(1).wrapping_add(get_scalar(2))),
            "OpISub" => Value::Scalar(get_scalar(1).wrapping_sub(get_scalar(2))),
            "OpIMul" => Value::Scalar(get_scalar(1).wrapping_mul(get_scalar(2))),
            "OpIEqual" => Value::Scalar((get_scalar(1) == get_scalar(2)).into()),
            "OpULessThan" => Value::Scalar((get_scalar(1) < get_scalar(2)).into()),
            "UMin" => Value::Scalar(get_scalar(0).min(get_scalar(1))),
            _ => panic!("the reader does not implement {op}"),
        };
        self.values.insert(result, value);
    }

    /// Formats `value` by the debug type `ty` alone.
    fn format_value(&mut self, mut value: Value, ty: &str) -> String {
        let listing = self.listing;
        let Instruction { op, operands, .. } = listing.get_definition(ty);
        match &**op {
            "DebugTypeBasic" => value.as_scalar().to_string(),
            "DebugTypePointer" => {
                let pointee = self.dereference(value).clone();
                self.format_value(pointee, &operands[0])
            }
            "DebugTypeArray" => {
                let elements = (0..listing.get_number(&operands[1]) as usize)
                    .map(|index| self.format_value(value.get_element(index).clone(), &operands[0]));
                format!("[{}]", elements.collect::<Vec<_>>().join(", "))
            }
            "DebugTypeComposite" => {
                let members = operands[9..].iter().enumerate().map(|(index, member)| {
                    let member = &listing.get_definition(member).operands;
                    let value = self.format_value(value.get_element(index).clone(), &member[1]);
                    format!("{}: {value}", listing.get_string(&member[0]))
                });
                let members = members.collect::<Vec<_>>().join(", ");
                format!("{}({members})", listing.get_string(&operands[0]))
            }
            _ => panic!("the reader does not implement {op}"),
        }
    }

    fn collect_variables(
        &mut self,
        scope: &str,
        bindings: &HashMap<&str, (&str, Value)>,
    ) -> BTreeMap<String, (u32, String)> {
        let (listing, mut variables) = (self.listing, BTreeMap::new());
        // An inner declaration shadows an outer one.
        for scope in listing.list_scopes(scope).into_iter().rev() {
            for (variable, (op, value)) in bindings {
                let variable = &listing.get_definition(variable).operands;
                if variable[5] == scope {
                    let value = match *op {
                        "DebugDeclare" => self.dereference(value.clone()).clone(),
                        _ => value.clone(),
                    };
                    let entry =
                        (listing.get_number(&variable[3]), self.format_value(value, &variable[1]));
                    variables.insert(listing.get_string(&variable[0]).into(), entry);
                }
            }
        }
        variables
    }

    fn call_function(
        &mut self,
        id: &str,
        arguments: Vec<Value>,
        callers: &[String],
    ) -> Option<Value> {
        let (listing, mut arguments) = (self.listing, arguments.into_iter());
        let (mut position, mut labels) = (listing.definitions[id], ["", ""]);
        let (mut scope, mut location, mut bindings) = (None::<&[String]>, None, HashMap::new());
        let mut phi_inputs = HashMap::new();
        loop {
            position += 1;
            let instruction @ Instruction { result, op, operands } =
                &listing.instructions[position];
            let functions = scope.map_or(Vec::new(), |scope| listing.list_functions(scope));
            let call_stack = [callers, &functions].concat();
            if let Some((scope, location)) = scope.zip(location.clone())
                && !op.starts_with("Debug")
                && self.stops.last().is_none_or(|stop| stop.location != location)
            {
                let variables = self.collect_variables(&scope[0], &bindings);
                self.stops.push(Stop { location, call_stack: call_stack.clone(), variables });
            }
            match &**op {
                "DebugScope" => scope = Some(operands),
                "DebugLine" => {
                    let file =
                        listing.get_string(&listing.get_definition(&operands[0]).operands[0]);
                    location = Some(format!("{file}:{}", listing.get_number(&operands[1])));
                }
                "DebugNoLine" => location = None,
                "DebugValue" | "DebugDeclare" => {
                    bindings.insert(&*operands[0], (&**op, self.get_value(&operands[1])));
                }
                "DebugFunctionDefinition" => assert_eq!(operands[1], id),
                "OpFunctionParameter" => _ = self.values.insert(result, arguments.next().unwrap()),
                "OpLabel" => (labels, phi_inputs) = ([labels[1], result], self.values.clone()),
                "OpPhi" => {
                    let edge = operands[1..].chunks(2).find(|edge| edge[1] == labels[0]).unwrap();
                    self.values.insert(result, phi_inputs[&*edge[0]].clone());
                }
                "OpSelectionMerge" | "OpLoopMerge" => {}
                "OpBranch" | "OpBranchConditional" => {
                    let target = match operands.len() {
                        1 => 0,
                        _ => 2 - self.get_value(&operands[0]).as_scalar() as usize,
                    };
                    position = listing.definitions[&operands[target]] - 1;
                    (scope, location) = (None, None);
                }
                "OpFunctionCall" => {
                    let arguments = operands[2..].iter().map(|id| self.get_value(id)).collect();
                    let value = self.call_function(&operands[1], arguments, &call_stack);
                    self.values.extend(value.map(|value| (&**result, value)));
                }
                "OpReturn" | "OpReturnValue" => {
                    return operands.first().map(|id| self.get_value(id));
                }
                _ => self.execute_instruction(instruction),
            }
        }
    }
}
