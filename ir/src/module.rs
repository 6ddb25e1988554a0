//! The module: its declarations, and the arenas that they index.

use crate::{
    Access, AddressSpace, Constants, Extension, Features, IndexVec, InstId, InstRange,
    InstructionArena, Io, Lazy, LazyVec, List, Name, Names, Op, OverrideExprId, Pool, Span, Stage,
    StageAttributes, TypeId, Types, Value, ValueKind, define_id,
};

use smallvec::SmallVec;

define_id!(pub GlobalId);
define_id!(pub OverrideId);
define_id!(pub FunctionId);

/// A checked or a lowered module. Lowering starts from a clone of the names, types and constants,
/// so their ids are valid in both.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub names: Names,
    pub types: Types,
    pub constants: Constants,
    pub globals: IndexVec<GlobalId, Global>,
    /// Checked: callees come before their callers. Lowered: in any order.
    pub functions: IndexVec<FunctionId, Function>,
    /// The bodies of all functions.
    pub code: InstructionArena,
    /// In source order.
    pub entry_points: Vec<EntryPoint>,

    /// Lowered: the specialization constants, each with an id and a constant default.
    pub overrides: Lazy<IndexVec<OverrideId, Override>>,
    /// A DAG of pure operations on constants and overrides, in topological order and evaluated on
    /// demand. Each override has one node. Lowered: each node is a scalar, and is an override, or
    /// an operator or `select` on integers and bools.
    pub override_exprs: Lazy<InstructionArena<OverrideExprId>>,

    // The remaining fields are empty in a lowered module.
    /// The module-scope `const` declarations, for reflection.
    pub declared_constants: Vec<DeclaredConstant>,
    pub uses: Pool<Use>,
    pub pipeline_checks: Lazy<Pool<PipelineCheck>>,
    /// The resource uses of removed unreachable code, which are still static uses. Sorted by
    /// function.
    pub unreachable_resource_uses: LazyVec<(FunctionId, crate::ResourceUse)>,
    /// The `AccessDynamic`s on a binding array whose index is not proven uniform. Sorted.
    pub non_uniform_accesses: LazyVec<InstId>,
    /// Whether uniformity analysis reported a failure that is not an error.
    pub has_non_uniform_calls: bool,
    /// The extensions of the `enable` directives.
    pub enabled_extensions: LazyVec<Extension>,
    /// The features that were available when the module was checked.
    pub features: Features,
}

/// The binding point of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Binding {
    /// The bind group, or descriptor set.
    pub group: u32,
    /// The binding number within the group.
    pub binding: u32,
}

/// A module-scope variable. Lowered: a host-shareable variable has a structure type that no other
/// type contains, and shares no aggregate type with a variable that forbids an explicit layout.
// VUID-StandaloneSpirv-None-10684
#[derive(Clone, Copy, Debug)]
pub struct Global {
    pub name: Name,
    pub span: Span,
    pub space: AddressSpace,
    pub access: Access,
    /// The store type.
    pub ty: TypeId,
    pub binding: Option<Binding>,
    /// A constant or an override-expression. `None` means zero if checked, and undefined if
    /// lowered.
    pub initializer: Option<Value>,
    /// Lowered only: set for inputs and outputs. The back end emits these decorations unchanged.
    pub io: Option<Io>,
    pub memory: MemoryAttributes,
    pub uses: List<Use>,
}

bitflags::bitflags! {
    /// The `@coherent` and `@volatile` attributes of a variable, and the facts about its accesses.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemoryAttributes: u8 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
        /// Some function of the module writes the variable, by name or through a pointer.
        const WRITTEN = 1 << 2;
        /// Lowered only: the invocations of a workgroup communicate through this resource.
        const WORKGROUP_COHERENT = 1 << 3;
    }
}

impl Global {
    /// The type of the variable as an operand.
    #[inline]
    pub fn pointer_type(&self) -> TypeId {
        TypeId::pointer(self.space, self.access, self.ty)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Override {
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    /// From `@id`.
    pub id: Option<u16>,
    /// A constant or an override-expression.
    pub default: Option<Value>,
    pub uses: List<Use>,
}

/// A module-scope `const` declaration.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredConstant {
    pub name: Name,
    pub span: Span,
    /// May be abstract.
    pub ty: TypeId,
    pub value: DeclaredValue,
}

/// The value of a [`DeclaredConstant`]. A scalar is not interned, since most are folded away.
#[derive(Clone, Copy, Debug)]
pub enum DeclaredValue {
    Scalar(crate::ScalarValue),
    Composite(crate::ConstId),
}

/// A declaration that another one statically accesses, including in dead code and in types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    Global(GlobalId),
    Override(OverrideId),
    Function(FunctionId),
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    /// [`TypeId::VOID`] if it returns nothing.
    pub return_type: TypeId,
    /// Starts with a `Param` for each parameter.
    pub body: InstRange,
    pub flags: FunctionFlags,
    /// Has no duplicates.
    pub uses: List<Use>,
    pub pipeline_checks: List<PipelineCheck>,
}

bitflags::bitflags! {
    /// The operations that a checked function contains, so that passes can skip functions.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u8 {
        const DISCARD = 1;
        /// A derivative, or a texture sample that implies one.
        const DERIVATIVE = 1 << 1;
        /// A barrier, or `workgroupUniformLoad`.
        const BARRIER = 1 << 2;
        /// A subgroup or quad operation.
        const SUBGROUP = 1 << 3;
        /// A `return` inside an `if`, `switch` or loop.
        const NESTED_RETURN = 1 << 4;
        /// A subgroup matrix operation, or a value or variable that contains such a matrix.
        const SUBGROUP_MATRIX = 1 << 5;
        /// A barrier that orders accesses to storage buffers.
        const STORAGE_BARRIER = 1 << 6;
        /// A barrier that orders accesses to storage textures.
        const TEXTURE_BARRIER = 1 << 7;

        /// The collective operations, which require uniform control flow.
        const COLLECTIVE = Self::DERIVATIVE.bits() | Self::BARRIER.bits() | Self::SUBGROUP.bits()
            | Self::SUBGROUP_MATRIX.bits();
        /// The flags that propagate from a callee to its callers.
        const INHERITED = Self::DISCARD.bits() | Self::COLLECTIVE.bits()
            | Self::STORAGE_BARRIER.bits() | Self::TEXTURE_BARRIER.bits();
    }
}

/// A check that is deferred to pipeline creation, when the overrides have values.
#[derive(Clone, Debug)]
pub enum PipelineCheck {
    /// A maximal override-expression, which must evaluate even if its value is unused.
    Evaluate(OverrideExprId),
    /// A runtime operation that an override operand may make invalid, as in `x / o` or `a[o]`.
    Operands {
        op: Op,
        result: TypeId,
        /// Each operand's type, and its value if that is a constant or an override-expression.
        operands: Vec<(TypeId, Option<Value>)>,
        span: Span,
    },
    /// A view or a call that involves a runtime-sized buffer parameter.
    Buffer(crate::BufferConstraint),
}

/// Lowered: its function has no parameters and no result.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub function: FunctionId,
    pub stage: Stage,
    pub attributes: StageAttributes,
    /// Set if the stage has workgroups. Integer constants or override-expressions; lowered, they are `u32`.
    pub workgroup_size: Option<[Value; 3]>,
    /// Checked only: the required subgroup size, which the host passes to Vulkan.
    pub subgroup_size: Option<Value>,
    /// Checked only: the attributes of each parameter. A structure has them on its members.
    pub parameter_io: SmallVec<[Option<Io>; 4]>,
    pub result_io: Option<Io>,
    /// Lowered only: its inputs and outputs, and from SPIR-V 1.4 every other variable that it uses.
    pub interface: Interface,
}

/// The variables that an `OpEntryPoint` lists.
pub type Interface = SmallVec<[GlobalId; 12]>;

impl Module {
    /// Creates a module that has these tables and no declarations. It allocates nothing.
    #[inline(always)]
    pub fn from_tables(names: Names, types: Types, constants: Constants) -> Self {
        Self {
            names,
            types,
            constants,
            globals: IndexVec::default(),
            functions: IndexVec::default(),
            code: InstructionArena::default(),
            entry_points: Vec::new(),
            overrides: Lazy::default(),
            override_exprs: Lazy::default(),
            declared_constants: Vec::new(),
            uses: Pool::default(),
            pipeline_checks: Lazy::default(),
            unreachable_resource_uses: LazyVec::default(),
            non_uniform_accesses: LazyVec::default(),
            has_non_uniform_calls: false,
            enabled_extensions: LazyVec::default(),
            features: Features::default(),
        }
    }

    #[inline(always)]
    pub fn type_of(&self, value: Value) -> TypeId {
        value.as_inst().map_or_else(|| self.type_of_any(value), |id| self.code[id].ty)
    }

    /// Out of line, because most operands are instructions and `type_of` has many callers.
    #[cold]
    #[inline(never)]
    fn type_of_any(&self, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Inst(id) => self.code[id].ty,
            ValueKind::Const(id) => self.constants.type_of(id),
            ValueKind::Global(id) => self.globals[id].pointer_type(),
            ValueKind::Override(id) => self.override_exprs[id].ty,
        }
    }

    /// Lowered only: finds an entry point whose workgroup size has a specialization constant, and
    /// one with a different size. A module has only one `WorkgroupSize` constant.
    #[inline]
    pub fn find_workgroup_size_conflict(&self) -> Option<[FunctionId; 2]> {
        if self.overrides.is_empty() {
            return None;
        }
        let entry_points = self.entry_points.iter();
        let mut sizes =
            entry_points.filter_map(|entry_point| Some((entry_point.workgroup_size?, entry_point)));
        let (size, first) = sizes
            .clone()
            .find(|(size, _)| size.iter().any(|extent| extent.as_const().is_none()))?;
        let (_, second) = sizes.find(|&(other_size, _)| other_size != size)?;
        Some([first.function, second.function])
    }

    /// Checked only: whether `access` indexes a binding array with a possibly non-uniform value.
    pub fn is_non_uniform_access(&self, access: InstId) -> bool {
        self.non_uniform_accesses.binary_search(&access).is_ok()
    }

    /// The `Param` instructions of a function.
    pub fn parameters(&self, function: FunctionId) -> impl Iterator<Item = InstId> + Clone + '_ {
        let body = self.functions[function].body;
        body.ids().take_while(|&id| matches!(self.code[id].op, Op::Param(_)))
    }
}
