//! The IR printer: a text form of a checked or lowered module, for golden files and debugging.
//!
//! Values are numbered within their function, so an edit changes only that function's lines.

use crate::{
    AddressSpace, ArraySize, ConstId, Constant, ConstructTree, EntryPoint, FunctionId, Global,
    GlobalId, Id, IndexVec, InstId, InstructionArena, Io, Marker, MeshOutput, Module, Name, Op,
    StageAttributes, Swizzle, Type, TypeId, Value, ValueKind,
};
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Write};

impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(self);
        let mut sections = vec![printer.format_overrides(), printer.format_globals()];
        sections.extend(self.functions.ids().map(|function| printer.format_function(function)));
        // These two sections list only the constants and types that the others reference.
        sections.insert(0, printer.format_aggregates());
        sections.insert(0, printer.format_structs());
        sections.retain(|section| !section.is_empty());
        f.write_str(&sections.join("\n"))
    }
}

impl Module {
    /// Formats `inst`, followed by the types of its operands.
    pub(crate) fn display_inst(&self, function: FunctionId, inst: InstId) -> String {
        let mut printer = Printer::new(self);
        printer.number_values(function);
        let operands = self.code.operands(inst).iter();
        let types =
            join_with_commas(operands.map(|&operand| self.display_type(self.type_of(operand))));
        format!("{} ({types})", printer.format_inst(&self.code, inst, inst.into()))
    }
}

struct Printer<'a> {
    module: &'a Module,
    global_names: IndexVec<GlobalId, String>,
    function_names: IndexVec<FunctionId, String>,
    value_numbers: HashMap<InstId, usize>,
    /// Array and structure constants, which are printed once and referenced by index.
    aggregates: Vec<ConstId>,
    aggregate_indices: HashMap<ConstId, usize>,
    referenced_types: BTreeSet<TypeId>,
}

fn join_with_commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Appends a numeric suffix to each repeated name, since lowering may duplicate a declaration.
fn make_unique_names<I>(module: &Module, names: impl Iterator<Item = Name>) -> IndexVec<I, String> {
    let mut counts = HashMap::new();
    let numbered = names.map(|name| {
        let name = &module.names[name];
        match *counts.entry(name).and_modify(|count| *count += 1).or_insert(0) {
            0 => name.to_owned(),
            count => format!("{name}.{count}"),
        }
    });
    numbered.collect::<Vec<_>>().into()
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            global_names: make_unique_names(
                module,
                module.globals.iter().map(|(_, global)| global.name),
            ),
            function_names: make_unique_names(
                module,
                module.functions.iter().map(|(_, function)| function.name),
            ),
            value_numbers: HashMap::new(),
            aggregates: Vec::new(),
            aggregate_indices: HashMap::new(),
            referenced_types: BTreeSet::new(),
        }
    }

    fn format_type(&mut self, ty: TypeId) -> String {
        self.referenced_types.insert(ty.pointee());
        self.module.display_type(ty).to_string()
    }

    fn format_structs(&mut self) -> String {
        let module = self.module;
        let mut lines = Vec::new();
        // Element and member types have lower ids than the type that contains them.
        while let Some(ty) = self.referenced_types.pop_last() {
            if let Type::Array { element, .. } | Type::BindingArray { element, .. } =
                module.types.get(ty)
            {
                self.referenced_types.insert(element);
            } else if module.types.as_struct(ty).is_some() {
                let members = module.types.members(ty).iter().map(|member| {
                    let (name, ty) = (&module.names[member.name], self.format_type(member.ty));
                    format!("{}{name}: {ty} at {}", format_attributes(member.io), member.offset)
                });
                lines.push(format!(
                    "struct {} {{ {} }}\n",
                    module.display_type(ty),
                    join_with_commas(members)
                ));
            }
        }
        lines.into_iter().rev().collect()
    }

    fn format_aggregates(&mut self) -> String {
        let mut lines = Vec::new();
        while let Some(&constant) = self.aggregates.get(lines.len()) {
            lines.push(format!(
                "const ${} = {}\n",
                lines.len(),
                self.format_constant_inline(constant)
            ));
        }
        lines.concat()
    }

    fn format_constant(&mut self, constant: ConstId) -> String {
        let constants = &self.module.constants;
        if constants.type_of(constant).scalar().is_some() || constants.is_zero(constant) {
            return self.format_constant_inline(constant);
        }
        let index = self.aggregate_indices.entry(constant).or_insert_with(|| {
            self.aggregates.push(constant);
            self.aggregates.len() - 1
        });
        format!("${index}")
    }

    fn format_constant_inline(&mut self, constant: ConstId) -> String {
        let constants = &self.module.constants;
        let elements = match constants.get(constant) {
            Constant::Scalar(scalar) => return crate::eval::LiteralDisplay(scalar).to_string(),
            Constant::Zero => &[],
            Constant::Composite(elements) => elements,
        };
        let elements =
            join_with_commas(elements.iter().map(|&element| self.format_constant(element)));
        format!("{}({elements})", self.format_type(constants.type_of(constant)))
    }

    fn format_value(&mut self, value: Value) -> String {
        match value.kind() {
            ValueKind::Inst(id) => {
                self.value_numbers.get(&id).map_or("_".into(), |number| format!("%{number}"))
            }
            ValueKind::Const(id) => self.format_constant(id),
            ValueKind::Global(id) => format!("@{}", self.global_names[id]),
            ValueKind::Override(id) => format!("#{}", id.index()),
        }
    }

    fn format_values(&mut self, values: &[Value]) -> String {
        join_with_commas(values.iter().map(|&value| self.format_value(value)))
    }

    fn format_initializer(&mut self, value: Option<Value>) -> String {
        value.map_or(String::new(), |value| format!(" = {}", self.format_value(value)))
    }

    fn format_overrides(&mut self) -> String {
        let module = self.module;
        let mut lines = Vec::new();
        for (_, declaration) in module.overrides.iter() {
            let id = declaration.id.map_or(String::new(), |id| format!("@id({id}) "));
            let (ty, default) =
                (self.format_type(declaration.ty), self.format_initializer(declaration.default));
            lines
                .push(format!("{id}override {}: {ty}{default}\n", &module.names[declaration.name]));
        }
        for id in module.override_exprs.insts.ids() {
            lines.push(self.format_inst(&module.override_exprs, id, id.into()) + "\n");
        }
        lines.concat()
    }

    fn format_globals(&mut self) -> String {
        self.module.globals.iter().map(|(id, global)| self.format_global(id, global)).collect()
    }

    fn format_global(&mut self, id: GlobalId, global: &Global) -> String {
        let mut prefix = global.binding.map_or(format_attributes(global.io), |binding| {
            format!("@group({}) @binding({}) ", binding.group, binding.binding)
        });
        for (name, _) in (global.memory - crate::MemoryAttributes::WRITTEN).iter_names() {
            prefix += &format!("@{} ", name.to_lowercase());
        }
        let template_list = match global.space {
            AddressSpace::Storage => format!("storage, {}", global.access),
            space => space.to_string(),
        };
        let (ty, initializer) =
            (self.format_type(global.ty), self.format_initializer(global.initializer));
        format!("{prefix}var<{template_list}> {}: {ty}{initializer}\n", self.global_names[id])
    }

    fn number_values(&mut self, function: FunctionId) {
        let module = self.module;
        let ids = module.functions[function].body.ids();
        self.value_numbers =
            ids.filter(|&id| module.code[id].ty != TypeId::VOID).zip(0..).collect();
    }

    fn format_function(&mut self, id: FunctionId) -> String {
        let module = self.module;
        let function = &module.functions[id];
        self.number_values(id);
        let entry = module.entry_points.iter().find(|entry| entry.function == id);
        let mut text = entry.map_or(String::new(), |entry| self.format_entry_point(entry));
        text += &format!("fn {}", self.function_names[id]);
        if function.return_type != TypeId::VOID {
            let io = format_attributes(entry.and_then(|entry| entry.result_io));
            text += &format!(" -> {io}{}", self.format_type(function.return_type));
        }
        text += " {\n";
        let tree = ConstructTree::new(&module.code, function.body);
        for (index, inst) in function.body.ids().enumerate() {
            let op = module.code[inst].op;
            if op == Op::Nop {
                continue;
            }
            let ends_block = matches!(op.as_marker(), Some(Marker::NextBlock(_) | Marker::End));
            let depth = 1 + tree.get_depth(inst) - usize::from(ends_block);
            let io = format_attributes(entry.and_then(|entry| *entry.parameter_io.get(index)?));
            let line = self.format_inst(&module.code, inst, inst.into());
            let suffix = if module.is_non_uniform_access(inst) { " (non-uniform)" } else { "" };
            text += &format!("{}{io}{line}{suffix}\n", "  ".repeat(depth));
        }
        text + "}\n"
    }

    fn format_entry_point(&mut self, entry: &EntryPoint) -> String {
        let mut text = format!("@{}", entry.stage);
        if let Some(size) = entry.workgroup_size {
            text += &format!(" @workgroup_size({})", self.format_values(&size));
        }
        if let Some(size) = entry.subgroup_size {
            text += &format!(" @subgroup_size({})", self.format_value(size));
        }
        let StageAttributes { early_depth_test, payload, mesh } = entry.attributes;
        if let Some(mode) = early_depth_test {
            text += &format!(" @early_depth_test({mode})");
        }
        if let Some(id) = payload {
            text += &format!(" @payload({})", self.global_names[id]);
        }
        if let Some(MeshOutput { variable, topology, max_vertices, max_primitives }) = mesh {
            let counts = [max_vertices, max_primitives].map(|count| match count {
                ArraySize::Fixed(count) => count.to_string(),
                ArraySize::Override(id) => self.format_value(id.into()),
                ArraySize::Runtime => "_".into(),
            });
            let variable = variable.map(|id| self.global_names[id].clone());
            let arguments = variable.into_iter().chain([topology.to_string()]).chain(counts);
            text += &format!(" @output({})", join_with_commas(arguments));
        }
        if !entry.interface.is_empty() {
            text += &format!(
                " @uses({})",
                join_with_commas(entry.interface.iter().map(|&id| &self.global_names[id]))
            );
        }
        text + "\n"
    }

    fn format_inst<I: Id>(&mut self, code: &InstructionArena<I>, id: I, result: Value) -> String {
        let inst = &code[id];
        let text = format!(
            "{} {}",
            self.format_op(inst.op, inst.ty),
            self.format_values(code.operands(id))
        );
        match inst.ty {
            TypeId::VOID => text.trim_end().to_owned(),
            ty => format!(
                "{}: {} = {}",
                self.format_value(result),
                self.format_type(ty),
                text.trim_end()
            ),
        }
    }

    fn format_op(&self, op: Op, ty: TypeId) -> String {
        let module = self.module;
        match op {
            Op::Param(name) => format!("param[{}]", &module.names[name]),
            Op::Var(name) => format!("var[{}]", &module.names[name]),
            Op::Let(name) => format!("let[{}]", &module.names[name]),
            Op::Override(id) => format!("override[{}]", &module.names[module.overrides[id].name]),
            Op::AccessIndex(index) => format!("access_index[{index}]"),
            Op::CopyMemory => "copy_memory".into(),
            Op::ExtractNested => "extract_nested".into(),
            Op::BallotBit => "ballot_bit".into(),
            Op::ArrayLength(member) => format!("array_length[{member}]"),
            Op::Extract(index) => format!("extract[{index}]"),
            Op::Insert(index) => format!("insert[{index}]"),
            Op::Phi(index) => format!("phi[{index}]"),
            Op::Swizzle(Swizzle(components)) => {
                format!(
                    "swizzle[{}]",
                    join_with_commas(&components[..ty.component_count().unwrap_or(4) as usize])
                )
            }
            Op::Unary(op) => op.to_string(),
            Op::Binary(op) => op.to_string(),
            Op::Builtin(builtin) => builtin.to_string(),
            Op::SubgroupMatrix(op) => op.to_string(),
            Op::Image(op) => {
                let offset = if op.has_offset { ", offset" } else { "" };
                format!("image_{}[{}{offset}]", op.opcode, op.lod)
            }
            Op::Intrinsic(intrinsic) => format!("intrinsic[{intrinsic:?}]"),
            Op::NonUniform => "non_uniform".into(),
            Op::DebugValue(local) => format!("debug_value[{}]", local.index()),
            Op::DebugDeclare(local) => format!("debug_declare[{}]", local.index()),
            Op::DebugStep => "debug_step".into(),
            Op::DebugPrintf(format) => format!("debug_printf[{:?}]", &module.names[format]),
            Op::Call(callee) => format!("call[{}]", self.function_names[callee]),
            Op::ShortCircuit(op) => format!("short_circuit[{op}]"),
            Op::Case { is_default } => if is_default { "default" } else { "case" }.into(),
            Op::BreakIf { when } => if when { "break_if" } else { "break_unless" }.into(),
            Op::AccessChain => "access_chain".into(),
            Op::ExtractDynamic => "extract_dynamic".into(),
            Op::EndShortCircuit => "end_short_circuit".into(),
            Op::AccessDynamic => "access_dynamic".into(),
            Op::Nop => "nop".into(),
            Op::Load => "load".into(),
            Op::Store => "store".into(),
            Op::Construct => "construct".into(),
            Op::Splat => "splat".into(),
            Op::Convert => "convert".into(),
            Op::Bitcast => "bitcast".into(),
            Op::If => "if".into(),
            Op::Else => "else".into(),
            Op::Switch => "switch".into(),
            Op::Loop => "loop".into(),
            Op::Continuing => "continuing".into(),
            Op::End => "end".into(),
            Op::Yield => "yield".into(),
            Op::Break => "break".into(),
            Op::Continue => "continue".into(),
            Op::Return => "return".into(),
            Op::Discard => "discard".into(),
            Op::Kill => "kill".into(),
        }
    }
}

/// WGSL's attributes for `io`, each followed by a space. Defaults are omitted.
fn format_attributes(io: Option<Io>) -> String {
    let mut text = String::new();
    let mut add_attribute = |attribute: fmt::Arguments| _ = write!(text, "@{attribute} ");
    match io {
        None => {}
        Some(Io::PointSize) => add_attribute(format_args!("point_size")),
        Some(Io::Builtin { value, invariant, depth_mode }) => {
            match depth_mode {
                Some(mode) => add_attribute(format_args!("builtin({value}, {mode})")),
                None => add_attribute(format_args!("builtin({value})")),
            }
            if invariant {
                add_attribute(format_args!("invariant"));
            }
        }
        Some(Io::Location { location, blend_src, interpolation, sampling, per_primitive }) => {
            add_attribute(format_args!("location({location})"));
            if let Some(index) = blend_src {
                add_attribute(format_args!("blend_src({index})"));
            }
            if (interpolation, sampling) != Default::default() {
                add_attribute(format_args!("interpolate({interpolation}, {sampling})"));
            }
            if per_primitive {
                add_attribute(format_args!("per_primitive"));
            }
        }
    }
    text
}
