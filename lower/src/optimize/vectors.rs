//! Shorter forms of vector construction: an insert, or superword-level parallelism (SLP), in which
//! equal operations on consecutive components become one operation on vectors.
//!
//! Each component keeps its operations and their order. A vector instruction replaces the last of
//! its scalar instructions, which all its operands dominate.

use super::peephole::Peephole;
use smallvec::SmallVec;
use wgslc_ir::{BinaryOp, InstId, Op, Swizzle, TypeId, Value};

/// Bounds the recursion, and the work for each `Construct`.
const MAX_PACKED_DEPTH: u32 = 6;

/// The SPIR-V words of an `OpCompositeExtract` and of an `OpTypeVector`.
const EXTRACT_WORDS: i32 = 5;
const VECTOR_TYPE_WORDS: i32 = 4;

type Components = SmallVec<[Value; 4]>;

/// How a sequence of scalars becomes one vector.
#[derive(Clone, Copy)]
enum Pack {
    Constant,
    /// They are all the components of this vector, in order.
    Whole(Value),
    /// They are components of this vector, and have no other use.
    Swizzle(Value, Swizzle),
    /// They are results of this operation in the current block, and have no other use.
    Operation(Op),
}

/// An operand of a vector operation.
enum PackedOperand {
    /// The same float factor for every component, as in `OpVectorTimesScalar`.
    Factor(Value),
    Components(Components),
}

impl Peephole<'_> {
    #[inline]
    pub(super) fn shrink_vector_construct(&mut self, id: InstId) {
        let code = &self.b.module.code;
        let (mut has_selection, mut first_packable) = (false, None);
        let mut previous = None;
        for (index, operand) in code.operands(id).iter().enumerate() {
            let op = operand.as_inst().map(|id| code[id].op);
            let is_single_use = self.get_single_use(*operand).is_some();
            has_selection |= is_single_use && matches!(op, Some(Op::Extract(_) | Op::Swizzle(_)));
            let is_pair = match (previous, op) {
                (Some(Op::Extract(_)), Some(Op::Extract(_))) => true,
                (_, Some(Op::Binary(_) | Op::Convert | Op::Bitcast)) => {
                    is_single_use && previous == op
                }
                _ => false,
            };
            if is_pair {
                first_packable.get_or_insert(index - 1);
            }
            previous = op;
        }
        if !(has_selection && self.try_replace_by_insert(id))
            && let Some(start) = first_packable
        {
            self.pack_operands(id, start);
        }
    }

    /// Rewrites a `construct` that differs from a vector in one component, as in `vec4(v.rgb, a)`.
    #[inline(never)]
    fn try_replace_by_insert(&mut self, construct: InstId) -> bool {
        let ty = self.b.module.code[construct].ty;
        let operands = Components::from_slice(self.b.module.code.operands(construct));
        let (mut source, mut inserted, mut offset) = (None, None, 0);
        let mut selections = Components::new();
        for &operand in &operands {
            let width = self.b.count_components(operand);
            let vector = match self.b.get_definition(operand) {
                Some((Op::Extract(index), &[vector])) if index == offset => Some(vector),
                Some((Op::Swizzle(Swizzle(indices)), &[vector]))
                    if (offset..offset + width).zip(indices).all(|(a, b)| a == b.into()) =>
                {
                    Some(vector)
                }
                _ => None,
            };
            let vector = vector.filter(|&vector| self.b.type_of(vector) == ty);
            if vector.is_some_and(|vector| *source.get_or_insert(vector) == vector) {
                selections.push(operand);
            } else if width > 1 || inserted.replace((offset, operand)).is_some() {
                return false;
            }
            offset += width;
        }
        let (Some(source), Some((index, component))) = (source, inserted) else { return false };
        if selections.iter().all(|&selection| self.get_single_use(selection).is_none()) {
            return false;
        }
        selections.iter().for_each(|&selection| self.remove_use(selection));
        self.replace_inst(construct, Op::Insert(index), ty, &[source, component]);
        true
    }

    /// Packs the longest sequence of operands of `construct` from `start` that takes fewer words.
    #[inline(never)]
    fn pack_operands(&mut self, construct: InstId, start: usize) {
        let ty = self.b.module.code[construct].ty;
        let mut operands = Components::from_slice(self.b.module.code.operands(construct));
        for end in (start + 2..=operands.len()).rev() {
            let scalars = &operands[start..end];
            let Some(saved_words) = self.count_saved_words(scalars, MAX_PACKED_DEPTH) else {
                continue;
            };
            let count = scalars.len() as i32;
            match self.classify_pack(scalars) {
                Some(Pack::Operation(op)) if Some(count as u32) == ty.component_count() => {
                    if saved_words + 3 + count > 0 {
                        return self.pack_operation(op, scalars, construct);
                    }
                }
                _ if scalars.len() == operands.len() => {}
                Some(Pack::Operation(_) | Pack::Swizzle(..))
                    if saved_words + count - 1 <= VECTOR_TYPE_WORDS => {}
                _ => {
                    operands[start] = self.pack_scalars(scalars);
                    operands.drain(start + 1..end);
                    return self.b.set_operands(construct, &operands);
                }
            }
        }
    }

    fn classify_pack(&self, scalars: &[Value]) -> Option<Pack> {
        let b = &*self.b;
        if !scalars.iter().all(|&scalar| b.type_of(scalar).is_scalar()) {
            return None;
        }
        if scalars.iter().all(|scalar| scalar.as_const().is_some()) {
            return Some(Pack::Constant);
        }
        let (op, operands) = b.get_definition(scalars[0])?;
        let are_single_use = scalars.iter().all(|&scalar| self.get_single_use(scalar).is_some());
        match (op, operands) {
            (Op::Extract(_), &[vector]) if b.type_of(vector).is_vector() => {
                let mut indices = [0; 4];
                for (index, &scalar) in indices.iter_mut().zip(scalars) {
                    *index = match b.get_definition(scalar)? {
                        (Op::Extract(index), &[source]) if source == vector => index as u8,
                        _ => return None,
                    };
                }
                let count = b.count_components(vector) as usize;
                match indices[..scalars.len()] == [0, 1, 2, 3][..count] {
                    true => Some(Pack::Whole(vector)),
                    false => are_single_use.then_some(Pack::Swizzle(vector, Swizzle(indices))),
                }
            }
            // A driver workaround may have replaced the vector form of a comparison or a builtin.
            (Op::Binary(op), _) if op.is_comparison() => None,
            (Op::Binary(_) | Op::Convert | Op::Bitcast, _) if are_single_use => {
                let is_equal = |id: InstId| {
                    let mut pairs = b.module.code.operands(id).iter().zip(operands);
                    id >= self.block_start
                        && b.module.code[id].op == op
                        && pairs.all(|(&own, &first)| b.type_of(own) == b.type_of(first))
                };
                let mut ids = scalars.iter().filter_map(|scalar| scalar.as_inst());
                ids.all(is_equal).then_some(Pack::Operation(op))
            }
            _ => None,
        }
    }

    /// The number of operands of the operation that defines each of `scalars`.
    fn count_operands(&self, scalars: &[Value]) -> usize {
        self.b.get_definition(scalars[0]).map_or(0, |(_, operands)| operands.len())
    }

    /// The operand at `index` of the vector form of `op`, which defines each of `scalars`.
    fn transpose_operand(&self, op: Op, scalars: &[Value], index: usize) -> PackedOperand {
        let mut components = [scalars[0]; 4];
        let mut is_splat = true;
        for (position, &scalar) in scalars.iter().enumerate() {
            let (_, operands) = self.b.get_definition(scalar).expect("`op` defines it");
            components[position] = operands[index];
            is_splat &= components[position] == components[0];
        }
        let allows_factor =
            matches!(op, Op::Binary(BinaryOp::Multiply)) && self.b.scalar_of(scalars[0]).is_float();
        match is_splat && allows_factor {
            true => PackedOperand::Factor(components[0]),
            false => {
                PackedOperand::Components(Components::from_buf_and_len(components, scalars.len()))
            }
        }
    }

    /// A lower bound on the words that packing `scalars` saves, or `None` if it is impossible.
    fn count_saved_words(&self, scalars: &[Value], depth: u32) -> Option<i32> {
        let count = scalars.len() as i32;
        Some(match self.classify_pack(scalars)? {
            Pack::Constant => -(3 + count),
            Pack::Whole(_) => {
                let removed = scalars.iter().filter_map(|&scalar| self.get_single_use(scalar));
                removed.count() as i32 * EXTRACT_WORDS
            }
            Pack::Swizzle(..) => count * EXTRACT_WORDS - (5 + count),
            Pack::Operation(op) => {
                let operand_count = self.count_operands(scalars);
                let mut saved_words = (count - 1) * (3 + operand_count as i32);
                if !matches!(op, Op::Binary(_)) {
                    saved_words -= VECTOR_TYPE_WORDS;
                }
                let mut has_vector = false;
                for index in 0..operand_count {
                    if let PackedOperand::Components(components) =
                        self.transpose_operand(op, scalars, index)
                    {
                        saved_words +=
                            self.count_saved_words(&components, depth.checked_sub(1)?)?;
                        has_vector = true;
                    }
                }
                has_vector.then_some(saved_words)?
            }
        })
    }

    /// Returns the vector of `scalars`, for which `count_saved_words` has succeeded.
    fn pack_scalars(&mut self, scalars: &[Value]) -> Value {
        let ty = self.get_packed_type(scalars);
        let last = scalars.iter().filter_map(|scalar| scalar.as_inst()).max();
        match (self.classify_pack(scalars).expect("`scalars` can be packed"), last) {
            (Pack::Whole(vector), _) => {
                scalars.iter().for_each(|&scalar| self.remove_use(scalar));
                vector
            }
            (Pack::Swizzle(vector, swizzle), Some(last)) => {
                self.replace_scalars(scalars, last, Op::Swizzle(swizzle), &[vector]);
                last.into()
            }
            (Pack::Operation(op), Some(last)) => {
                self.pack_operation(op, scalars, last);
                last.into()
            }
            (Pack::Constant, _) | (_, None) => {
                let constants: SmallVec<[_; 4]> =
                    scalars.iter().filter_map(|scalar| scalar.as_const()).collect();
                self.b.module.constants.intern_composite(ty, &constants).into()
            }
        }
    }

    /// Replaces `target` by the vector form of `op`, which defines each of `scalars`.
    fn pack_operation(&mut self, op: Op, scalars: &[Value], target: InstId) {
        let mut operands = Components::new();
        for index in 0..self.count_operands(scalars) {
            operands.push(match self.transpose_operand(op, scalars, index) {
                PackedOperand::Factor(factor) => factor,
                PackedOperand::Components(components) => self.pack_scalars(&components),
            });
        }
        self.replace_scalars(scalars, target, op, &operands);
    }

    /// Removes `scalars`, and makes `target` the instruction that computes their vector.
    fn replace_scalars(&mut self, scalars: &[Value], target: InstId, op: Op, operands: &[Value]) {
        let ty = self.get_packed_type(scalars);
        scalars.iter().filter_map(|scalar| scalar.as_inst()).for_each(|id| self.b.remove_inst(id));
        self.replace_inst(target, op, ty, operands);
    }

    fn get_packed_type(&self, scalars: &[Value]) -> TypeId {
        TypeId::vector(self.b.scalar_of(scalars[0]), scalars.len() as u32)
    }
}
