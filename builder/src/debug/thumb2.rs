//! Where Thumb-2 code has its instructions, and those that move the stack pointer or transfer control.

use super::Machine;
use super::frames::Effect;
use ibrik_arch::thumb2::encode::{self as t2, Alu, Branch, Immediate, LR, PC, SP, register_at};
use ibrik_image::Address;
use std::collections::BTreeSet;

pub const MACHINE: Machine = Machine {
    stack_pointer: SP.0 as u16,
    return_address: LR.0 as u16,
    arguments: [0, 1],
    program_counter: PC.0 as u16,
    has_delay_slots: false,
    decode: |code, start| {
        let effect = |(offset, word)| (offset, decode(word, start + offset));
        instructions(code).into_iter().map(effect).collect()
    },
};

/// Each instruction of a compiled method, with its offset. The rest is data: a literal is loaded
/// before it is met, a table ends where its nearest entry leads, and padding is zero.
pub fn instructions(code: &[u8]) -> Vec<(u32, u32)> {
    let half = |at: u32| Some(u16::from_le_bytes(*code.get(at as usize..)?.first_chunk()?));
    let (mut found, mut literals, mut at) = (Vec::new(), BTreeSet::new(), 0);
    while let Some(first) = half(at) {
        if literals.contains(&at) || first == 0 {
            at += if literals.contains(&at) { 4 } else { 2 };
            continue;
        }
        let word = match t2::length(first) {
            4 => u32::from(first) << 16 | u32::from(half(at + 2).unwrap_or(0)),
            _ => first.into(),
        };
        found.push((at, word));
        let base = (at + 4) & !3;
        match word {
            0x4800..0x5000 => literals.extend([base + 4 * (word & 0xff)]),
            _ if word >> 16 == 0xf8df => literals.extend([base + (word & 0xfff)]),
            _ if word & 0xffff_0e00 == 0xed9f_0a00 => {
                literals.extend((0..=word >> 8 & 1).map(|half| base + 4 * ((word & 0xff) + half)));
            }
            _ => {}
        }
        at += t2::length(first);
        if is_table_branch(word) {
            let (start, width, mut end) = (at, 1 + (word >> 4 & 1), code.len() as u32);
            while at < end {
                let entry = if width == 1 { Some(code[at as usize].into()) } else { half(at) };
                end = end.min(start + 2 * u32::from(entry.unwrap_or(0)));
                at += width;
            }
        }
    }
    found
}

fn is_table_branch(word: u32) -> bool {
    word & !0x1f == t2::table_branch(1, t2::Reg(0))
}

fn decode(word: u32, address: Address) -> Effect {
    if let Some((branch, offset)) = Branch::decode(word) {
        let target = Address((address.0 + 4).wrapping_add_signed(offset));
        return match branch {
            Branch::Call => Effect::Call,
            Branch::Narrow(None) | Branch::Wide(None) => Effect::Jump(target),
            _ => Effect::Branch(target),
        };
    }
    let (byte, is_of_sp) =
        ((word & 0xff) as i32, [8, 16].map(|at| register_at(word, at)) == [SP; 2]);
    let twelve_bits = ((word >> 26 & 1) << 11 | (word >> 12 & 7) << 8) as i32 | byte;
    match (word, Alu::of(word)) {
        _ if word & !0xff == t2::push_over(LR, 0) => Effect::Push(-byte),
        _ if word & !0xff == t2::pop_over(LR, 0) => Effect::Move(byte),
        _ if word & !0xff == t2::pop_over(PC, 0) => Effect::PopAndReturn(byte),
        _ if word == t2::memory(t2::Access::Str, LR, SP, 0) => Effect::SaveReturnAddress,
        (0xb000..0xb080, _) => Effect::Move(4 * byte),
        (0xb080..0xb100, _) => Effect::Move(-4 * (byte & 0x7f)),
        (0x44e5, _) => Effect::MoveByRegister, // add sp, ip
        (_, Some(_)) if is_of_sp && word >> 28 == 0xe => Effect::MoveByRegister,
        (_, Some(Alu::Add)) if is_of_sp => Effect::Move(Immediate::number_in(word) as i32),
        (_, Some(Alu::Sub)) if is_of_sp => Effect::Move(-(Immediate::number_in(word) as i32)),
        _ if word & 0xfbff_8f00 == 0xf20d_0d00 => Effect::Move(twelve_bits), // addw
        _ if word & 0xfbff_8f00 == 0xf2ad_0d00 => Effect::Move(-twelve_bits), // subw
        _ if word & !0x78 == t2::blx(t2::Reg(0)) => Effect::Call,
        _ if is_table_branch(word) => Effect::JumpByRegister,
        (t2::RETURN, _) => Effect::Return,
        (t2::UNDEFINED, _) => Effect::Trap,
        _ => Effect::None,
    }
}
