//! The debug types. They have the structure of the emitted types, through which a debugger indexes.

use super::unit::flags;
use super::{DebugSymbols, Line};
use crate::declarations::get_storage_class;
use crate::emitter::Emitter;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Word};
use wgslc_ir::{ArraySize, ConstId, Scalar, ScalarKind, Span, Type, TypeId};

/// The values of "Composite Types".
const CLASS_TAG: u32 = 0;
const STRUCTURE_TAG: u32 = 1;

/// The value of "Base Type Attribute Encodings".
fn get_encoding(scalar: Scalar) -> u32 {
    match scalar.kind() {
        ScalarKind::Bool => 2,
        ScalarKind::Float => 3,
        ScalarKind::Signed => 4,
        ScalarKind::Unsigned => 6,
    }
}

impl Emitter<'_> {
    /// The recursion depth is bounded by the nesting depth of `ty`.
    pub(super) fn get_debug_type_id(&mut self, symbols: &DebugSymbols, ty: TypeId) -> Word {
        self.debug.type_ids.get(&ty).copied().unwrap_or_else(|| {
            let id = self.declare_debug_type(symbols, ty);
            self.debug.type_ids.insert(ty, id);
            id
        })
    }

    fn declare_debug_type(&mut self, symbols: &DebugSymbols, ty: TypeId) -> Word {
        match self.module.types.get(ty) {
            Type::Void | Type::Invalid => self.get_type_id(TypeId::VOID),
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                let name = self.get_string_id(scalar.name());
                let [size, encoding, flags] =
                    self.get_u32_constants([scalar.size() * 8, get_encoding(scalar), flags::NONE]);
                self.intern_debug(DebugOp::DebugTypeBasic, &[name, size, encoding, flags])
            }
            Type::Vector { scalar, component_count } => {
                let component = self.get_debug_type_id(symbols, TypeId::from_scalar(scalar));
                let count = self.get_u32_constant(component_count);
                self.intern_debug(DebugOp::DebugTypeVector, &[component, count])
            }
            Type::Matrix { scalar, columns, rows } => {
                let column = self.get_debug_type_id(symbols, TypeId::vector(scalar, rows));
                let count = self.get_u32_constant(columns);
                let is_column_major = self.get_constant_id(ConstId::TRUE);
                self.intern_debug(DebugOp::DebugTypeMatrix, &[column, count, is_column_major])
            }
            Type::Array { element, count, .. } | Type::BindingArray { element, count } => {
                let element = self.get_debug_type_id(symbols, element);
                let count = self.get_u32_constant(match count {
                    ArraySize::Fixed(count) => count,
                    ArraySize::Override(_) | ArraySize::Runtime => 0,
                });
                self.intern_debug(DebugOp::DebugTypeArray, &[element, count])
            }
            Type::Struct(_) => self.declare_debug_struct(symbols, ty),
            Type::Pointer { space, store, .. } => {
                let store = self.get_debug_type_id(symbols, store);
                let [class, flags] =
                    self.get_u32_constants([get_storage_class(space), flags::NONE]);
                self.intern_debug(DebugOp::DebugTypePointer, &[store, class, flags])
            }
            Type::Buffer(_)
            | Type::Sampler(_)
            | Type::Texture(_)
            | Type::AccelerationStructure { .. }
            | Type::RayQuery { .. }
            | Type::HitObject
            | Type::SubgroupMatrix(_) => self.declare_opaque_type(symbols, ty),
        }
    }

    fn declare_debug_struct(&mut self, symbols: &DebugSymbols, ty: TypeId) -> Word {
        let (types, names) = (&self.module.types, &self.module.names);
        let structure = types.as_struct(ty).expect("the type is a structure");
        let text = symbols.type_names.get(&structure.span).map(|name| name.text);
        let name = self.get_string_id(text.unwrap_or(&names[structure.name]));
        let [source, line, column] = self.locate_type(symbols, structure.span);
        let size = self.get_bit_count_id(types.layout(ty).size);
        let [tag, flags] = self.get_u32_constants([STRUCTURE_TAG, flags::PUBLIC]);
        let header = [name, tag, source, line, column, self.debug.unit_id, name, size, flags];
        let mut operands = Vec::with_capacity(header.len() + types.members(ty).len());
        operands.extend(header);
        for member in types.members(ty) {
            let name = self.get_string_id(&names[member.name]);
            let ty = self.get_debug_type_id(symbols, member.ty);
            let [source, line, column] = self.locate_type(symbols, member.span);
            let offset = self.get_bit_count_id(member.offset);
            let size = self.get_bit_count_id(types.layout(member.ty).size);
            let member = [name, ty, source, line, column, offset, size, flags];
            operands.push(self.intern_debug(DebugOp::DebugTypeMember, &member));
        }
        self.intern_debug(DebugOp::DebugTypeComposite, &operands)
    }

    /// An opaque type is a composite without members or a size, whose linkage name starts with `@`.
    fn declare_opaque_type(&mut self, symbols: &DebugSymbols, ty: TypeId) -> Word {
        let text = match self.module.types.get(ty) {
            // Its size may be an override-expression of the checked module.
            Type::Buffer(_) => "buffer".into(),
            _ => self.module.display_type(ty).to_string(),
        };
        let linkage_name = self.get_string_id(&format!("@{text}"));
        let name = self.get_string_id(&text);
        let [source, line, column] = self.locate_type(symbols, Span::NONE);
        let size = self.intern_debug(DebugOp::DebugInfoNone, &[]);
        let [tag, flags] = self.get_u32_constants([CLASS_TAG, flags::FORWARD_DECLARATION]);
        let operands =
            [name, tag, source, line, column, self.debug.unit_id, linkage_name, size, flags];
        self.intern_debug(DebugOp::DebugTypeComposite, &operands)
    }

    /// A type or a member that the source does not declare is at line 0.
    fn locate_type(&mut self, symbols: &DebugSymbols, span: Span) -> [Word; 3] {
        let unknown = Line { file: symbols.root_file, line: 0, column: 0 };
        self.get_location_ids(symbols.type_names.get(&span).map_or(unknown, |name| name.line))
    }

    fn get_bit_count_id(&mut self, byte_count: u32) -> Word {
        self.get_u32_constant(byte_count.saturating_mul(8))
    }
}
