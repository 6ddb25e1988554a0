//! A prepass over each outermost loop of the source, which summarizes the writes and calls
//! of it and of its nested loops.

use wgslc_ir::{
    BlockKind, BuiltinCategory, ConstructStack, InstId, InstRange, Marker, Module, Op, RootTracer,
    Value,
};

#[derive(Default)]
pub struct LoopSummaries {
    /// The outermost loop that `loops` and `writes` describe. Both are in instruction order.
    scanned: Option<InstRange>,
    loops: Vec<LoopSummary>,
    writes: Vec<Write>,
    /// The state of a loop is its index in `loops`.
    constructs: ConstructStack<Option<usize>>,
    roots: RootTracer,
}

/// A store, or a pointer that is passed to a function.
#[derive(Clone, Copy)]
pub struct Write {
    pub inst: InstId,
    /// The variable or parameter that is written.
    pub root: Value,
    /// The header of the loop that executes this exactly once in each complete iteration.
    pub unconditional_in: Option<InstId>,
}

#[derive(Clone, Copy)]
pub struct LoopSummary {
    pub range: InstRange,
    pub has_call: bool,
    /// During the scan: whether a `continue` may skip the current instruction.
    may_be_skipped: bool,
}

impl LoopSummaries {
    /// The summary of the loop at the start of `rest`.
    pub fn get_summary(&mut self, source: &Module, rest: InstRange) -> LoopSummary {
        if !self.scanned.is_some_and(|scanned| scanned.contains(rest.start)) {
            self.scan_outermost_loop(source, rest);
        }
        self.loops[self.loops.partition_point(|summary| summary.range.start < rest.start)]
    }

    pub fn get_writes(&self, range: InstRange) -> &[Write] {
        let find_index = |id| self.writes.partition_point(|write| write.inst < id);
        &self.writes[find_index(range.start)..find_index(range.end)]
    }

    fn scan_outermost_loop(&mut self, source: &Module, rest: InstRange) {
        self.writes.clear();
        self.loops.clear();
        for id in rest.ids() {
            let op = source.code[id].op;
            match op.as_marker() {
                Some(Marker::Header(kind)) => self.enter_construct(id, kind),
                Some(Marker::End) => {
                    self.exit_construct(id);
                    if self.constructs.is_empty() {
                        break;
                    }
                }
                Some(Marker::NextBlock(_)) | None => self.scan_inst(source, id, op),
            }
        }
        self.scanned = Some(self.loops[0].range);
    }

    fn enter_construct(&mut self, header: InstId, kind: BlockKind) {
        let loop_index = (kind == BlockKind::LoopBody).then_some(self.loops.len());
        self.constructs.push(kind, loop_index);
        if loop_index.is_some() {
            let range = InstRange { start: header, end: header };
            self.loops.push(LoopSummary { range, has_call: false, may_be_skipped: false });
        }
    }

    fn exit_construct(&mut self, end: InstId) {
        let Some(index) = self.constructs.pop() else { return };
        self.loops[index].range.end = end;
        if self.loops[index].has_call && !self.constructs.is_empty() {
            self.get_innermost_loop().has_call = true;
        }
    }

    fn get_innermost_loop(&mut self) -> &mut LoopSummary {
        let index = self.constructs.continue_target().and_then(|target| self.constructs[target]);
        &mut self.loops[index.expect("a loop is open")]
    }

    #[inline]
    fn scan_inst(&mut self, source: &Module, inst: InstId, op: Op) {
        match op {
            Op::Continue => self.get_innermost_loop().may_be_skipped = true,
            Op::Continuing => self.get_innermost_loop().may_be_skipped = false,
            Op::Store => {
                let parent =
                    self.constructs.innermost().copied().flatten().map(|index| self.loops[index]);
                let unconditional_in =
                    parent.filter(|parent| !parent.may_be_skipped).map(|parent| parent.range.start);
                let root = self.roots.find_root(source, source.code.operands(inst)[0]);
                self.writes.push(Write { inst, root, unconditional_in });
            }
            Op::Call(_) => {
                self.get_innermost_loop().has_call = true;
                for &argument in source.code.operands(inst) {
                    if source.type_of(argument).is_pointer() {
                        let root = self.roots.find_root(source, argument);
                        self.writes.push(Write { inst, root, unconditional_in: None });
                    }
                }
            }
            Op::Builtin(builtin)
                if builtin.category() == BuiltinCategory::Ray && builtin.writes_pointer() =>
            {
                let root = self.roots.find_root(source, source.code.operands(inst)[0]);
                self.writes.push(Write { inst, root, unconditional_in: None });
            }
            // Other builtins write only shared memory, which every loop invalidates.
            _ => {}
        }
    }
}
