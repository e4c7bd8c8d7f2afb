//! The AArch64 instructions that move the stack pointer or transfer control.

use super::Machine;
use super::frames::Effect;
use ibrik_image::Address;

pub const MACHINE: Machine = Machine {
    stack_pointer: 31,
    return_address: 30,
    arguments: [0, 1],
    program_counter: 32,
    has_delay_slots: false,
    decode: |code, start| super::decode_words(code, start, decode),
};

fn decode(word: u32, address: Address) -> Effect {
    let is = |mask: u32, bits: u32| word & mask == bits;
    let signed = |from: u32, bits: u32| (word << (32 - from - bits)) as i32 >> (32 - bits);
    let target = |from, bits| Address(address.0.wrapping_add_signed(4 * signed(from, bits)));
    let immediate = ((word >> 10 & 0xfff) << (12 * (word >> 22 & 1))) as i32;
    match word {
        _ if is(0xffe0_0fff, 0xf800_0ffe) => Effect::Push(signed(12, 9)), // str x30, [sp, n]!
        _ if is(0xffc0_03ff, 0xa980_03fe) => Effect::Push(8 * signed(15, 7)), // stp x30, x, [sp, n]!
        _ if is(0xffe0_0fff, 0xf840_07fe) => Effect::Move(signed(12, 9)),     // ldr x30, [sp], n
        _ if is(0xffc0_03ff, 0xa8c0_03fe) => Effect::Move(8 * signed(15, 7)), // ldp x30, x, [sp], n
        _ if is(0xff80_03ff, 0x9100_03ff) => Effect::Move(immediate),         // add sp, sp, n
        _ if is(0xff80_03ff, 0xd100_03ff) => Effect::Move(-immediate),        // sub sp, sp, n
        _ if is(0xbfe0_03ff, 0x8b20_03ff) => Effect::MoveByRegister,
        0xf900_03fe => Effect::SaveReturnAddress, // str x30, [sp]
        _ if is(0xffff_83ff, 0xa900_03fe) => Effect::SaveReturnAddress, // stp x30, x, [sp]
        _ if is(0xfc00_0000, 0x1400_0000) => Effect::Jump(target(0, 26)),
        _ if is(0xff00_0000, 0x5400_0000) => Effect::Branch(target(5, 19)), // b.cond
        _ if is(0x7e00_0000, 0x3400_0000) => Effect::Branch(target(5, 19)), // cbz, cbnz
        _ if is(0x7e00_0000, 0x3600_0000) => Effect::Branch(target(5, 14)), // tbz, tbnz
        _ if is(0xfc00_0000, 0x9400_0000) || is(0xffff_fc1f, 0xd63f_0000) => Effect::Call,
        _ if is(0xffff_fc1f, 0xd61f_0000) => Effect::JumpByRegister,
        _ if is(0xffff_fc1f, 0xd65f_0000) => Effect::Return,
        _ if is(0xffe0_001f, 0xd420_0000) => Effect::Trap, // brk
        _ => Effect::None,
    }
}
