//! Clamping of `frag_depth` to the viewport's depth range, outside which Vulkan makes it poison.
//!
//! The range may be in push constants. An entry point can use only one such block
//! (VUID-StandaloneSpirv-OpEntryPoint-06674), so its `var<immediate>` becomes member 0 of a block
//! whose other members are the range.

use crate::DepthRange;
use crate::builder::{Builder, create_global};
use crate::function::FunctionLowering;
use crate::memory::{Memory, PathId};
use crate::small_map::LazyMap;
use wgslc_ir::{
    AddressSpace, BuiltinValue, Diagnostic, EntryPoint, FunctionId, Global, GlobalId, Io, Member,
    Module, Span, StaticUse, TypeId, Value,
};

#[derive(Clone, Copy)]
pub enum DepthClamp {
    None,
    Unit,
    /// The paths of the minimum and the maximum depth.
    PushConstants([PathId; 2]),
}

impl DepthClamp {
    pub fn clamp_depth(self, b: &mut Builder, memory: &mut Memory, depth: Value) -> Value {
        match self {
            Self::None => depth,
            Self::Unit => b.emit_clamp_imm(depth, 0.0, 1.0),
            Self::PushConstants(bounds) => {
                let [min, max] = bounds.map(|path| memory.load_value(b, path));
                b.emit_clamp(depth, min, max)
            }
        }
    }
}

pub struct DepthRanges {
    option: DepthRange,
    by_immediate: LazyMap<Option<GlobalId>, DepthClamp>,
    by_entry_point: LazyMap<FunctionId, DepthClamp>,
}

impl DepthRanges {
    pub fn new(option: DepthRange) -> Self {
        Self { option, by_immediate: LazyMap::default(), by_entry_point: LazyMap::default() }
    }

    pub(super) fn get_clamp(&self, entry: FunctionId) -> DepthClamp {
        match self.option {
            DepthRange::Unit => DepthClamp::Unit,
            DepthRange::Unclamped => DepthClamp::None,
            DepthRange::PushConstants { .. } => {
                self.by_entry_point.get(&entry).unwrap_or(DepthClamp::None)
            }
        }
    }

    /// Must be called for every entry point before any is lowered, since they may share an immediate.
    pub fn declare_range(
        &mut self,
        lowering: &mut FunctionLowering,
        entry: &EntryPoint,
        uses: &mut StaticUse,
    ) -> Result<(), Diagnostic> {
        let DepthRange::PushConstants { offset } = self.option else { return Ok(()) };
        let source = lowering.source;
        let members = source.types.members(source.functions[entry.function].return_type);
        let mut outputs = members.iter().map(|member| member.io).chain([entry.result_io]);
        if !outputs.any(|io| matches!(io, Some(Io::Builtin { value: BuiltinValue::FragDepth, .. })))
        {
            return Ok(());
        }
        uses.collect(source, entry.function);
        let immediate =
            uses.globals().find(|&id| source.globals[id].space == AddressSpace::Immediate);
        let clamp = match self.by_immediate.get(&immediate) {
            Some(clamp) => clamp,
            None => {
                check_offset(source, immediate.map(|id| &source.globals[id]), offset)?;
                declare_push_constants(lowering, immediate, offset)
            }
        };
        self.by_immediate.insert(immediate, clamp);
        self.by_entry_point.insert(entry.function, clamp);
        Ok(())
    }
}

fn check_offset(
    source: &Module,
    immediate: Option<&Global>,
    offset: u32,
) -> Result<(), Diagnostic> {
    if !offset.is_multiple_of(4) || offset > i32::MAX as u32 {
        let message = format!("the depth range cannot be at offset {offset} of the push constants");
        return Err(
            Diagnostic::error(None, message).with_note("it must be a multiple of 4, below 2^31")
        );
    }
    let Some(global) = immediate else { return Ok(()) };
    let (name, size) = (&source.names[global.name], source.types.layout(global.ty).size);
    if offset < size {
        let message =
            format!("the depth range at offset {offset} overlaps `{name}`, which has {size} bytes");
        return Err(Diagnostic::error(global.span, message));
    }
    Ok(())
}

fn declare_push_constants(
    lowering: &mut FunctionLowering,
    immediate: Option<GlobalId>,
    offset: u32,
) -> DepthClamp {
    let FunctionLowering { source, b, memory, operands, .. } = lowering;
    let global = immediate.map(|id| &source.globals[id]);
    let word_array = global
        .and_then(|global| operands.globals.intern_word_array(b, &mut operands.overrides, global));
    let module = &mut b.module;
    let mut members =
        Vec::from_iter(global.map(|global| {
            module.types.create_member(global.name, word_array.unwrap_or(global.ty))
        }));
    let min_index = members.len() as u32;
    for name in ["min_depth", "max_depth"] {
        members.push(Member {
            offset,
            ..module.types.create_member(module.names.add(name), TypeId::F32)
        });
    }
    let name = module.names.add("push_constants");
    let ty = module.types.add_struct(name, Span::NONE, members);
    let block =
        operands.globals.declare_block(b, memory, create_global(name, AddressSpace::Immediate, ty));
    if let Some((id, global)) = immediate.zip(global) {
        let mut path = memory.access_constant(b, block, 0);
        if word_array.is_some() {
            path = memory.reinterpret_words(b, path, global.ty);
        }
        operands.globals.set_path(id, path);
    }
    DepthClamp::PushConstants(
        [min_index, min_index + 1].map(|index| memory.access_constant(b, block, index)),
    )
}
