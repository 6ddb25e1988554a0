//! The emitter: id allocation, limit checks, and concatenation of the sections into a module.

use crate::capabilities::RequiredCapability;
use crate::code::BodyState;
use crate::declarations::DeclarationCache;
use crate::id_table::{IdTable, UNASSIGNED_ID};
use crate::section::Section;
use crate::{Capabilities, Options, Spirv, debug_info};
use spirv::{AddressingModel, MemoryModel, Op, Word};
use wgslc_ir::{
    Diagnostic, FunctionId, GlobalId, Id, LazyBTreeMap, LazyVec, Module, Name, Span, SpirvVersion,
    limits,
};

pub(crate) struct Emitter<'a> {
    pub module: &'a Module,
    pub options: Options<'a>,
    pub capabilities: Capabilities,

    /// The format strings of `debugPrintf`, and the strings of debug symbols.
    pub strings: Section,
    pub names: Section,
    pub decorations: Section,
    /// Types, constants and global variables.
    pub declarations: Section,
    pub code: Section,

    next_id: Word,
    pub ids: IdTable,
    pub declaration_cache: DeclarationCache,
    /// The id of the `GLSL.std.450` import.
    pub glsl_import_id: Word,
    /// The id of the `NonSemantic.DebugPrintf` import.
    pub printf_import_id: Word,
    pub format_string_ids: LazyBTreeMap<Name, Word>,
    /// Whether a binding array type is declared, without which no access needs to be examined.
    pub has_binding_array: bool,
    /// Whether a task payload variable is declared.
    pub has_task_payload: bool,
    /// The ids that are decorated with `NonUniform`, in ascending order.
    pub non_uniform_ids: LazyVec<Word>,
    /// The variables that ray tracing entry points use, in ascending order.
    pub ray_interface: LazyVec<GlobalId>,
    /// The id of the function type with no parameters and a void result.
    pub void_function_type_id: Word,

    pub body: BodyState<'a>,
    pub debug: debug_info::DebugState,
    /// The span of the declaration that is being emitted, for diagnostics.
    pub current_span: Span,
    /// The first error. Emission continues after it, so that hot paths need not return a `Result`.
    error: Option<Diagnostic>,
}

impl<'a> Emitter<'a> {
    #[inline]
    pub fn new(module: &'a Module, options: Options<'a>) -> Self {
        let inst_count = module.code.insts.len();
        let (global_count, function_count) = (module.globals.len(), module.functions.len());
        let (member_count, constant_count) =
            (module.types.member_count(), module.constants.constant_count());
        let name_words = 16 + 7 * (global_count + function_count + member_count) + inst_count / 2;
        Self {
            module,
            options,
            capabilities: Capabilities::SHADER,
            strings: Section::default(),
            names: Section::with_capacity(if options.strip_names { 0 } else { name_words }),
            decorations: Section::with_capacity(16 + 10 * global_count + 6 * member_count),
            declarations: Section::with_capacity(
                16 + 12 * global_count + 3 * (member_count + constant_count),
            ),
            code: Section::with_capacity(function_count * 16 + inst_count * 5),
            next_id: (1 + global_count + function_count) as Word,
            ids: IdTable::new(module),
            declaration_cache: DeclarationCache::default(),
            glsl_import_id: UNASSIGNED_ID,
            printf_import_id: UNASSIGNED_ID,
            format_string_ids: LazyBTreeMap::default(),
            has_binding_array: false,
            has_task_payload: false,
            non_uniform_ids: LazyVec::default(),
            ray_interface: LazyVec::default(),
            void_function_type_id: UNASSIGNED_ID,
            body: BodyState::default(),
            debug: debug_info::DebugState::default(),
            current_span: Span::NONE,
            error: None,
        }
    }

    #[inline]
    pub fn allocate_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Functions take the ids that follow those of the globals.
    #[inline]
    pub fn get_function_id(&self, function: FunctionId) -> Word {
        (1 + self.module.globals.len() + function.index()) as Word
    }

    /// Records an error if `count` exceeds `limit`. `description` names the counted items.
    ///
    /// SPIR-V: Universal Limits
    #[inline]
    pub fn check_limit(&mut self, count: usize, limit: usize, description: &'static str) {
        if count > limit {
            self.report_limit_exceeded(limit, description);
        }
    }

    #[inline]
    pub fn check_word_count(&mut self, word_count: usize) {
        self.check_limit(
            word_count,
            limits::spirv::MAX_INSTRUCTION_WORDS,
            "words in one instruction",
        );
    }

    #[cold]
    fn report_limit_exceeded(&mut self, limit: usize, description: &str) {
        let span = Some(self.current_span).filter(|&span| span != Span::NONE);
        self.error.get_or_insert_with(|| {
            Diagnostic::error(
                span,
                format!("too many {description} for SPIR-V, which allows {limit}"),
            )
        });
    }

    /// Records an internal error for an item that lowered IR must not contain.
    #[cold]
    pub fn report_unlowered(&mut self, description: impl std::fmt::Debug) {
        let current_span = self.current_span;
        self.error.get_or_insert_with(|| {
            Diagnostic::internal(
                current_span,
                format_args!("`{description:?}` has no form in SPIR-V"),
            )
        });
    }

    pub fn finish(&mut self) -> Result<Spirv, Diagnostic> {
        if self.options.vulkan_memory_model {
            self.capabilities.add(RequiredCapability::VulkanMemoryModel);
        }
        let mut extensions = self.capabilities.collect_extensions(self.options.version);
        let is_non_semantic = [self.printf_import_id, self.debug.import_id] != [UNASSIGNED_ID; 2];
        if is_non_semantic && self.options.version < SpirvVersion::V1_6 {
            extensions.push("SPV_KHR_non_semantic_info");
        }
        let mut stages = self.module.entry_points.iter().map(|entry_point| entry_point.stage);
        let reconvergence_mode = stages.find_map(|stage| self.select_reconvergence_mode(stage));
        extensions.extend(reconvergence_mode.map(|(_, extension)| extension));
        let section_words =
            self.get_sections().iter().map(|section| section.position()).sum::<usize>();
        let entry_point_words =
            self.module.entry_points.iter().map(|entry_point| 24 + 4 * entry_point.interface.len());
        let mut output =
            Section::with_capacity(64 + entry_point_words.sum::<usize>() + section_words);
        self.emit_preamble(&mut output, &extensions);
        self.emit_entry_points(&mut output);
        for section in self.get_sections() {
            output.words.extend_from_slice(&section.words);
        }
        self.current_span = Span::NONE;
        self.check_limit(self.next_id as usize, limits::spirv::MAX_ID_BOUND, "ids");
        match self.error.take() {
            Some(error) => Err(error),
            None => Ok(Spirv { words: output.words, capabilities: self.capabilities, extensions }),
        }
    }

    fn get_sections(&self) -> [&Section; 5] {
        [&self.strings, &self.names, &self.decorations, &self.declarations, &self.code]
    }

    /// Emits the header and the sections that precede the entry points.
    ///
    /// SPIR-V: Logical Layout of a Module
    fn emit_preamble(&self, output: &mut Section, extensions: &[&str]) {
        /// The generator magic number of a tool that is not registered with Khronos.
        const GENERATOR: Word = 0;
        let minor = self.options.version.minor();
        output.words.extend([
            spirv::MAGIC_NUMBER,
            1 << 16 | minor << 8,
            GENERATOR,
            self.next_id,
            0,
        ]);
        for capability in self.capabilities.iter() {
            output.write(Op::Capability, [capability as Word]);
        }
        for extension in extensions {
            output.write_with_string(Op::Extension, [], extension);
        }
        let imports = [
            (self.glsl_import_id, "GLSL.std.450"),
            (self.printf_import_id, "NonSemantic.DebugPrintf"),
            (self.debug.import_id, "NonSemantic.Shader.DebugInfo.100"),
        ];
        for (id, name) in imports.into_iter().filter(|&(id, _)| id != UNASSIGNED_ID) {
            output.write_with_string(Op::ExtInstImport, [id], name);
        }
        let memory_model = if self.options.vulkan_memory_model {
            MemoryModel::Vulkan
        } else {
            MemoryModel::GLSL450
        };
        output.write(Op::MemoryModel, [AddressingModel::Logical as Word, memory_model as Word]);
    }
}
