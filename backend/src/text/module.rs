//! Splits words into instructions and sections, and indexes the instructions that refer to each id.

use super::grammar::{GRAMMAR, ModuleSection, Signature};
use super::id_map::IdMap;
use super::literal::PackedString;
use spirv::{Decoration, Op, StorageClass, Word};

/// Why words are not a module.
pub(super) type ParseError = &'static str;

/// An index in [`Module::instructions`], or 0 for none.
type InstructionIndex = u32;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub signature: &'static Signature,
    /// 0 if there is none, as is `result_id`.
    pub result_type: Word,
    pub result_id: Word,
    /// The words that follow the result id. They are validated when they are decoded.
    pub operands: &'a [Word],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum StringRole {
    #[default]
    Other,
    FileName,
    GlslImport,
    DebugInfoImport,
}

#[derive(Clone, Copy, Default)]
pub(super) struct IdMetadata {
    pub definition: InstructionIndex,
    /// An `OpEntryPoint` or `OpName`.
    debug_name: InstructionIndex,
    first_decoration: InstructionIndex,
    /// An `OpEntryPoint` that lists the variable, and how many do.
    entry_point: InstructionIndex,
    entry_point_count: u8,
    pub has_offsets: bool,
    pub string_role: StringRole,
}

pub(super) struct Module<'a> {
    /// The major and minor version.
    pub version: [u8; 2],
    /// The first is an `OpNop` that is in no section, and stands for a missing instruction.
    pub instructions: Vec<Instruction<'a>>,
    /// The index of the first instruction of each section.
    section_starts: [usize; ModuleSection::Functions as usize + 1],
    /// The index of each `OpFunction`.
    function_starts: Vec<usize>,
    /// The id bound, limited to the number of words.
    pub dense_id_count: usize,
    pub metadata: IdMap<IdMetadata>,
    /// For each annotation, the next `OpDecorate` of the same id.
    next_decorations: Vec<InstructionIndex>,
}

/// The innermost construct that is open between two instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Module,
    Function,
    Block,
}

impl Scope {
    /// The scope after an instruction of the functions section.
    #[inline]
    fn advance(self, signature: &Signature) -> Result<Self, ParseError> {
        Ok(match (self, signature.op) {
            (Self::Block, _) if signature.is_terminator => Self::Function,
            (Self::Block, _) if !signature.is_structural => Self::Block,
            (Self::Block, _) => return Err("a block has no terminator"),
            (Self::Module, Op::Function) | (Self::Function, Op::FunctionParameter) => {
                Self::Function
            }
            (Self::Function, Op::Label) => Self::Block,
            (Self::Function, Op::FunctionEnd) => Self::Module,
            (_, Op::Line | Op::NoLine) | (Self::Module, Op::ExtInst) => self,
            _ => return Err("an instruction is outside of its function or block"),
        })
    }
}

/// The position of the parser in the logical layout.
struct LayoutState {
    section: ModuleSection,
    scope: Scope,
}

impl<'a> Module<'a> {
    pub fn parse(words: &'a [Word]) -> Result<Self, ParseError> {
        let &[magic_number, version, _, bound, _, ref body @ ..] = words else {
            return Err("the header is incomplete");
        };
        if magic_number != spirv::MAGIC_NUMBER {
            return Err("the magic number is incorrect");
        }
        if InstructionIndex::try_from(words.len()).is_err() {
            return Err("the word count exceeds 32 bits");
        }
        let [_, major, minor, _] = version.to_be_bytes();
        let dense_id_count = words.len().min(bound as usize);
        let mut module = Self {
            version: [major, minor],
            instructions: Vec::new(),
            section_starts: [1, 0, 0, 0, 0, 0],
            function_starts: Vec::new(),
            dense_id_count,
            metadata: IdMap::new(dense_id_count),
            next_decorations: Vec::new(),
        };
        module.split_instructions(body)?;
        module.index_names();
        module.index_annotations();
        Ok(module)
    }

    #[inline(never)]
    fn split_instructions(&mut self, mut words: &'a [Word]) -> Result<(), ParseError> {
        let grammar = &*GRAMMAR;
        let find_signature = |opcode| grammar.find_signature(opcode).ok_or("an opcode is unknown");
        let signature = find_signature(Op::Nop as Word)?;
        let placeholder = Instruction { signature, result_type: 0, result_id: 0, operands: &[] };
        let mut instructions = Vec::with_capacity(words.len() / 3 + 1);
        instructions.push(placeholder);
        let mut state = LayoutState { section: ModuleSection::Preamble, scope: Scope::Module };
        let mut section_mask = state.section.get_mask();
        while let Some(&first_word) = words.first() {
            let Some([_, operands @ ..]) = words.split_off(..(first_word >> 16) as usize) else {
                return Err("the word count of an instruction is 0 or exceeds the module");
            };
            let signature = find_signature(first_word & 0xffff)?;
            let index = instructions.len();
            if signature.plain_sections & section_mask == 0 {
                section_mask = self.advance_layout(&mut state, signature, index)?;
            }
            let (result_type, result_id, operands) =
                match (signature.has_result, signature.has_result_type, operands) {
                    (false, ..) => (0, 0, operands),
                    (true, false, &[id @ 1..=Word::MAX, ref rest @ ..]) => (0, id, rest),
                    (true, true, &[ty @ 1..=Word::MAX, id @ 1..=Word::MAX, ref rest @ ..]) => {
                        (ty, id, rest)
                    }
                    (true, ..) => return Err("a result type or result id is missing"),
                };
            if result_id != 0 {
                let definition = &mut self.metadata[result_id].definition;
                if std::mem::replace(definition, index as InstructionIndex) != 0 {
                    return Err("an id is defined twice");
                }
            }
            instructions.push(Instruction { signature, result_type, result_id, operands });
        }
        self.instructions = instructions;
        // An empty section starts where the next one does.
        let mut next_start = self.instructions.len();
        for start in self.section_starts[1..].iter_mut().rev() {
            next_start = if *start == 0 { next_start } else { *start };
            *start = next_start;
        }
        if state.scope == Scope::Module { Ok(()) } else { Err("the last function has no end") }
    }

    /// Moves `state` past the instruction at `index`. Returns the mask for the next instruction's
    /// [`Signature::plain_sections`].
    #[inline]
    fn advance_layout(
        &mut self,
        LayoutState { section, scope }: &mut LayoutState,
        signature: &Signature,
        index: usize,
    ) -> Result<u8, ParseError> {
        if signature.section > *section {
            *section = signature.section;
            self.section_starts[*section as usize] = index;
        } else if signature.section < *section && !signature.is_valid_in_function {
            return Err("an instruction is outside of its section");
        }
        if *section != ModuleSection::Functions {
            return Ok(section.get_mask());
        }
        *scope = scope.advance(signature)?;
        if signature.op == Op::Function {
            self.function_starts.push(index);
        }
        Ok(if *scope == Scope::Block { section.get_mask() } else { 0 })
    }

    fn index_names(&mut self) {
        // An entry point's name takes precedence over `OpName`, so it is recorded last.
        for index in (1..self.get_section_start(ModuleSection::Processes)).rev() {
            let Instruction { signature, result_id, operands, .. } = self.instructions[index];
            let index = index as InstructionIndex;
            match (signature.op, operands) {
                (Op::Name, &[id, ..]) => self.metadata[id].debug_name = index,
                (Op::Source, &[_, _, file, ..]) => {
                    self.metadata[file].string_role = StringRole::FileName
                }
                (Op::EntryPoint, &[_, function, ref rest @ ..]) => {
                    self.metadata[function].debug_name = index;
                    let interface = PackedString::split(rest).map_or(&[][..], |(_, ids)| ids);
                    for &variable in interface {
                        let metadata = &mut self.metadata[variable];
                        metadata.entry_point = index;
                        metadata.entry_point_count = metadata.entry_point_count.saturating_add(1);
                    }
                }
                (Op::ExtInstImport, _) => {
                    self.metadata[result_id].string_role = match PackedString::parse(operands) {
                        Some(name) if name.equals("GLSL.std.450") => StringRole::GlslImport,
                        Some(name) if name.equals("NonSemantic.Shader.DebugInfo.100") => {
                            StringRole::DebugInfoImport
                        }
                        _ => StringRole::Other,
                    }
                }
                _ => {}
            }
        }
    }

    fn index_annotations(&mut self) {
        let start = self.get_section_start(ModuleSection::Annotations);
        self.next_decorations = vec![0; self.get_section(ModuleSection::Annotations).len()];
        for (offset, next) in self.next_decorations.iter_mut().enumerate().rev() {
            let Instruction { signature, operands, .. } = self.instructions[start + offset];
            match (signature.op, operands) {
                (Op::Decorate, &[id, ..]) => {
                    let index = (start + offset) as InstructionIndex;
                    *next = std::mem::replace(&mut self.metadata[id].first_decoration, index);
                }
                (Op::MemberDecorate, &[id, _, decoration, _]) => {
                    self.metadata[id].has_offsets |= decoration == Decoration::Offset as Word
                }
                _ => {}
            }
        }
    }

    pub fn get_section_start(&self, section: ModuleSection) -> usize {
        self.section_starts[section as usize]
    }

    pub fn get_section(&self, section: ModuleSection) -> &[Instruction<'a>] {
        let end = self.section_starts.get(section as usize + 1).copied();
        &self.instructions[self.get_section_start(section)..end.unwrap_or(self.instructions.len())]
    }

    /// The instructions of each function, from its `OpFunction` to the next.
    pub fn iter_functions(&self) -> impl Iterator<Item = &[Instruction<'a>]> + Clone {
        let ends = self.function_starts.iter().copied().skip(1).chain([self.instructions.len()]);
        self.function_starts.iter().zip(ends).map(|(&start, end)| &self.instructions[start..end])
    }

    /// An `OpNop` if `id` is undefined.
    #[inline]
    pub fn get_definition(&self, id: Word) -> &Instruction<'a> {
        &self.instructions[self.metadata[id].definition as usize]
    }

    #[inline]
    pub fn has_debug_name(&self, id: Word) -> bool {
        self.metadata[id].debug_name != 0
    }

    #[inline]
    pub fn get_debug_name(&self, id: Word) -> Option<PackedString<'a>> {
        self.get_name_operand(self.metadata[id].debug_name)
    }

    /// Whether `id` is an input or an output that exactly one entry point lists.
    #[inline]
    pub fn has_sole_entry_point(&self, id: Word) -> bool {
        const CLASSES: [Word; 2] = [StorageClass::Input as Word, StorageClass::Output as Word];
        self.metadata[id].entry_point_count == 1
            && self.get_definition(id).operands.first().is_some_and(|class| CLASSES.contains(class))
    }

    /// The name of an entry point that lists `id`.
    #[inline]
    pub fn get_entry_point_name(&self, id: Word) -> Option<PackedString<'a>> {
        self.get_name_operand(self.metadata[id].entry_point)
    }

    #[inline]
    fn get_name_operand(&self, index: InstructionIndex) -> Option<PackedString<'a>> {
        let instruction = &self.instructions[index as usize];
        let name_offset = if instruction.signature.op == Op::EntryPoint { 2 } else { 1 };
        PackedString::parse(instruction.operands.get(name_offset..)?)
    }

    /// The decoration and parameters of each `OpDecorate` of `id`.
    pub fn iter_decorations(&self, id: Word) -> impl Iterator<Item = &'a [Word]> {
        let start = self.get_section_start(ModuleSection::Annotations);
        let mut next = self.metadata[id].first_decoration as usize;
        std::iter::from_fn(move || {
            let operands = self.instructions[next].operands.get(1..)?;
            next = self.next_decorations[next - start] as usize;
            Some(operands)
        })
    }
}
