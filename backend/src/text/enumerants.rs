//! The names and parameters of enumerants, masks and extended instructions. rspirv formats and
//! allocates them on each request, so those of small values are in tables.

use super::buffer::TextBuffer;
use super::fragment::Keyword;
use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{LogicalOperand, OperandKind};
use spirv::{GlslStd450Op, NonsemanticShaderDebuginfo100Op, Word};
use std::fmt::Debug;
use std::sync::{LazyLock, OnceLock};

pub(super) struct Enumerant {
    pub name: Keyword,
    /// The operands that follow it.
    pub parameters: Vec<LogicalOperand>,
}

impl Enumerant {
    /// Returns `None` if `kind` has no such `value`.
    #[cold]
    pub fn new(kind: OperandKind, value: Word) -> Option<Self> {
        let name = Keyword::concatenate(&[format_name(kind, value)?.as_bytes()]);
        Some(Self { name, parameters: list_parameters(kind, value) })
    }

    /// Returns `None` if `value` is invalid, or large, or of an infrequent `kind`.
    #[inline]
    pub fn find_in_table(kind: OperandKind, value: Word) -> Option<&'static Self> {
        /// Covers the storage classes, decorations and built-in values of SPIR-V 1.0.
        const VALUE_COUNT: usize = 48;
        type Table = Box<[Option<Enumerant>; VALUE_COUNT]>;
        static TABLES: [OnceLock<Table>; 13] = [const { OnceLock::new() }; _];
        let table_index = match kind {
            OperandKind::AddressingModel => 0,
            OperandKind::BuiltIn => 1,
            OperandKind::Capability => 2,
            OperandKind::Decoration => 3,
            OperandKind::Dim => 4,
            OperandKind::ExecutionMode => 5,
            OperandKind::ExecutionModel => 6,
            OperandKind::FunctionControl => 7,
            OperandKind::ImageFormat => 8,
            OperandKind::LoopControl => 9,
            OperandKind::MemoryModel => 10,
            OperandKind::SelectionControl => 11,
            OperandKind::StorageClass => 12,
            _ => return None,
        };
        let build_table = || Box::new(std::array::from_fn(|value| Self::new(kind, value as Word)));
        TABLES[table_index].get_or_init(build_table).get(value as usize)?.as_ref()
    }
}

/// Writes the name of the enumerant or mask `value`, unless `kind` has no such value.
pub(super) fn write_enumerant(text: &mut TextBuffer, kind: OperandKind, value: Word) {
    if let Some(enumerant) = Enumerant::find_in_table(kind, value) {
        text.push_keyword(&enumerant.name);
    } else if let Some(name) = format_name(kind, value) {
        text.push(name);
    }
}

/// The name of each instruction of an extended set, by its number.
type OpcodeNames = LazyLock<Vec<Option<Keyword>>>;

pub(super) static GLSL_NAMES: OpcodeNames = LazyLock::new(|| list_names(GlslStd450Op::from_u32));
pub(super) static DEBUG_INFO_NAMES: OpcodeNames =
    LazyLock::new(|| list_names(NonsemanticShaderDebuginfo100Op::from_u32));

fn list_names<T: Debug>(find_opcode: fn(Word) -> Option<T>) -> Vec<Option<Keyword>> {
    /// Exceeds every number of both sets.
    const NUMBER_COUNT: Word = 128;
    let format_opcode = |opcode| Keyword::concatenate(&[format!("{opcode:?}").as_bytes()]);
    (0..NUMBER_COUNT).map(|number| find_opcode(number).map(format_opcode)).collect()
}

fn list_parameters(kind: OperandKind, value: Word) -> Vec<LogicalOperand> {
    macro_rules! match_kind {
        ($($kind:ident::$constructor:ident)*) => {
            match kind {
                $(OperandKind::$kind => spirv::$kind::$constructor(value).map(Operand::from),)*
                _ => None,
            }
        };
    }
    let operand = match_kind! {
        Decoration::from_u32 ExecutionMode::from_u32 ImageOperands::from_bits LoopControl::from_bits
        MemoryAccess::from_bits TensorAddressingOperands::from_bits TensorOperands::from_bits
    };
    operand.map_or(Vec::new(), |operand| operand.additional_operands())
}

#[cold]
fn format_name(kind: OperandKind, value: Word) -> Option<String> {
    macro_rules! match_kind {
        (enums: [$($enum:ident)*], masks: [$($mask:ident)*]) => {
            match kind {
                // An identifier cannot start with a digit, so these variants have a prefix.
                OperandKind::Dim => {
                    Some(format!("{:?}", spirv::Dim::from_u32(value)?).split_off("Dim".len()))
                }
                $(OperandKind::$enum => Some(format!("{:?}", spirv::$enum::from_u32(value)?)),)*
                $(OperandKind::$mask)|* if value == 0 => Some("None".into()),
                $(OperandKind::$mask => Some(spirv::$mask::from_bits(value)?.disassemble()),)*
                _ => None,
            }
        };
    }
    match_kind! {
        enums: [
            AccessQualifier AddressingModel BuiltIn Capability ComponentType CooperativeMatrixLayout
            CooperativeMatrixUse CooperativeVectorMatrixLayout Decoration ExecutionMode
            ExecutionModel FPDenormMode FPEncoding FPOperationMode FPRoundingMode
            FunctionParameterAttribute GroupOperation HostAccessQualifier ImageChannelDataType
            ImageChannelOrder ImageFormat InitializationModeQualifier KernelEnqueueFlags LinkageType
            LoadCacheControl MemoryModel NamedMaximumNumberOfRegisters OverflowModes
            PackedVectorFormat QuantizationModes RayQueryCandidateIntersectionType
            RayQueryCommittedIntersectionType RayQueryIntersection SamplerAddressingMode
            SamplerFilterMode Scope SourceLanguage StorageClass StoreCacheControl TensorClampMode
        ],
        masks: [
            CooperativeMatrixOperands CooperativeMatrixReduce FPFastMathMode FragmentShadingRate
            FunctionControl ImageOperands KernelProfilingInfo LoopControl
            MatrixMultiplyAccumulateOperands MemoryAccess MemorySemantics RawAccessChainOperands
            RayFlags SelectionControl TensorAddressingOperands TensorOperands
        ]
    }
}
