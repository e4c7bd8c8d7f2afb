//! The MIPS64 instructions that move the stack pointer or transfer control.

use super::Machine;
use super::frames::Effect;
use ibrik_image::Address;

const SP: u32 = 29;
const RA: u32 = 31;

pub const MACHINE: Machine = Machine {
    stack_pointer: SP as u16,
    return_address: RA as u16,
    arguments: [4, 5],
    program_counter: 37,
    has_delay_slots: true,
    decode: |code, start| super::decode_words(code, start, decode),
};

fn decode(word: u32, address: Address) -> Effect {
    let [s, t, d] = [21, 16, 11].map(|at| word >> at & 31);
    let (immediate, delay_slot) = (i32::from(word as i16), address.0.wrapping_add(4));
    let target = Address(delay_slot.wrapping_add_signed(4 * immediate));
    match (word >> 26, word & 63) {
        (0x19, _) if (s, t) == (SP, SP) => Effect::Move(immediate), // daddiu
        (0, 0x2d) if (s, d) == (SP, SP) => Effect::MoveByRegister,  // daddu
        (0x3f, _) if (s, t, immediate) == (SP, RA, 0) => Effect::SaveReturnAddress, // sd
        (0x02, _) => Effect::Jump(Address(delay_slot & 0xf000_0000 | (word & 0x03ff_ffff) << 2)),
        (0x04, _) if s == t => Effect::Jump(target), // b
        (0x01 | 0x04..=0x07, _) => Effect::Branch(target),
        (0x11, _) if s == 8 => Effect::Branch(target), // bc1f, bc1t
        (0x03, _) | (0, 0x09) => Effect::Call,
        (0, 0x08) if s == RA => Effect::Return,
        (0, 0x08) => Effect::JumpByRegister,
        (0, 0x0d) => Effect::Trap, // break
        _ => Effect::None,
    }
}
