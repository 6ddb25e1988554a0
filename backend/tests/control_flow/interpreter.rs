//! An interpreter for the subset of SPIR-V that the generated programs use.

use crate::MAX_STORES;
use spirv::Op;

/// Only an infinite loop executes this many instructions without a store.
const MAX_STEPS_WITHOUT_STORE: usize = 3000;

/// Returns the values that the module's only function stores when its only load returns
/// `initial_state`.
pub fn execute_module(words: &[u32], initial_state: u32) -> Vec<u32> {
    let mut code = Vec::new();
    // The value of a label is its index in `code`.
    let mut values = vec![0; words[3] as usize];
    let mut remaining = &words[5..];
    while let Some(inst) =
        remaining.first().and_then(|first| remaining.split_off(..(first >> 16) as usize))
    {
        let op = Op::from_u32(inst[0] & 0xffff).unwrap();
        match (op, &inst[1..]) {
            (Op::Constant, &[_, id, value]) => values[id as usize] = value,
            (Op::Label, &[id]) => values[id as usize] = code.len() as u32,
            _ => {}
        }
        code.push((op, &inst[1..]));
    }

    let mut program_counter = code.iter().position(|&(op, _)| op == Op::Label).unwrap();
    let (mut stores, mut steps_since_store) = (Vec::new(), 0);
    // Every `OpPhi` reads the values as they were when its block was entered.
    let (mut block, mut previous, mut values_on_entry) = (0, 0, Vec::new());
    while stores.len() < MAX_STORES && steps_since_store < MAX_STEPS_WITHOUT_STORE {
        let (op, operands) = code[program_counter];
        let get_operand = |position: usize| values[operands[position] as usize];
        (program_counter, steps_since_store) = (program_counter + 1, steps_since_store + 1);
        let mut result = None;
        match op {
            Op::Label => (previous, block, values_on_entry) = (block, operands[0], values.clone()),
            Op::Phi => {
                let pair = operands[2..].chunks(2).find(|pair| pair[1] == previous).unwrap();
                result = Some(values_on_entry[pair[0] as usize]);
            }
            Op::Load => result = Some(initial_state),
            Op::IMul => result = Some(get_operand(2).wrapping_mul(get_operand(3))),
            Op::IAdd => result = Some(get_operand(2).wrapping_add(get_operand(3))),
            Op::BitwiseAnd => result = Some(get_operand(2) & get_operand(3)),
            Op::ShiftRightLogical => result = Some(get_operand(2) >> get_operand(3)),
            Op::INotEqual => result = Some((get_operand(2) != get_operand(3)).into()),
            Op::Store => {
                stores.push(get_operand(1));
                steps_since_store = 0;
            }
            Op::Branch => program_counter = get_operand(0) as usize,
            Op::BranchConditional => {
                program_counter = get_operand(if get_operand(0) != 0 { 1 } else { 2 }) as usize
            }
            Op::Switch => {
                let case = operands[2..].chunks(2).position(|case| case[0] == get_operand(0));
                program_counter = get_operand(case.map_or(1, |case| 3 + 2 * case)) as usize;
            }
            Op::SelectionMerge | Op::LoopMerge => {}
            Op::Return => break,
            _ => panic!("{op:?} was reached"),
        }
        if let Some(result) = result {
            values[operands[1] as usize] = result;
        }
    }
    stores
}
