//! Finds the 16-bit form of a 32-bit instruction.
//!
//! Most narrow forms take only `r0` to `r7`. Those that compute set the flags, except in an `it` block,
//! where they never do.

use super::{Access, Alu, Extend, Immediate, OneSource, PC, SETS_FLAGS, SP};
use super::{Reg, compare_any, register_at};

/// What may happen to the flags at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    /// Nothing reads them before they are set again.
    Dead,
    Live,
    /// The instruction is in an `it` block.
    Guarding,
}

const NONE: u32 = PC.0 as u32;
const STACK: u32 = SP.0 as u32;

/// The fields of a wide instruction.
struct Wide {
    bits: u32,
    d: u32,
    n: u32,
    m: u32,
    sets_flags: bool,
    /// Whether the usual narrow form would do to the flags what is wanted.
    may_compute: bool,
}

/// A narrow instruction that does what `wide` does, if there is one.
pub fn narrow(wide: u32, flags: Flags) -> Option<u32> {
    let [d, n, m] = [8, 16, 0].map(|bit| register_at(wide, bit).0.into());
    let op = Alu::of(wide);
    let is_shift = wide & 0xff80_f0f0 == 0xfa00_f000;
    let sets_flags = (op.is_some() || is_shift) && wide & SETS_FLAGS != 0;
    let may_compute = match flags {
        Flags::Dead => true,
        Flags::Live => sets_flags,
        Flags::Guarding => !sets_flags,
    };
    let it = Wide { bits: wide, d, n, m, sets_flags, may_compute };
    match op {
        Some(op) if wide >> 28 == 0xe => it.with_register(op),
        Some(op) => it.with_number(op, Immediate::number_in(wide)),
        None if is_shift => it.in_place([2, 3, 4, 7][(wide >> 21 & 3) as usize], false),
        None if wide & 0xfff0_f0f0 == 0xfb00_f000 => it.in_place(13, true),
        None if wide >> 25 == Access::Strb as u32 >> 25 => it.access(),
        None => it.one_operand(),
    }
}

fn low<const N: usize>(numbers: [u32; N]) -> bool {
    numbers.iter().all(|&number| number < 8)
}

impl Wide {
    /// `d = d op m`, by the operation's number among the sixteen that have this form.
    fn in_place(&self, number: u32, is_commutative: bool) -> Option<u32> {
        let &Wide { d, n, m, .. } = self;
        let other = if d == n { m } else { (d == m && is_commutative).then_some(n)? };
        (self.may_compute && low([d, other])).then_some(0x4000 | number << 6 | other << 3 | d)
    }

    fn with_register(&self, op: Alu) -> Option<u32> {
        let &Wide { bits, d, n, m, sets_flags, may_compute } = self;
        let (shift, count) = (bits >> 4 & 3, (bits >> 12 & 7) << 2 | bits >> 6 & 3);
        let is_shifted = shift | count != 0;
        let of_any = |opcode: u32, m: u32| opcode | (d & 8) << 4 | m << 3 | d & 7;
        Some(match op {
            Alu::Orr if n == NONE && !is_shifted && !sets_flags => of_any(0x4600, m),
            Alu::Orr if n == NONE && shift < 3 && count != 0 && may_compute && low([d, m]) => {
                shift << 11 | count << 6 | m << 3 | d
            }
            _ if is_shifted => return None,
            Alu::And if d == NONE && low([n, m]) => 0x4200 | m << 3 | n,
            Alu::Sub if d == NONE && low([n, m]) => 0x4280 | m << 3 | n,
            Alu::Add if d == NONE && low([n, m]) => 0x42c0 | m << 3 | n,
            Alu::Sub if d == NONE => compare_any(Reg(n as u8), Reg(m as u8)),
            Alu::Add if may_compute && low([d, n, m]) => 0x1800 | m << 6 | n << 3 | d,
            Alu::Sub if may_compute && low([d, n, m]) => 0x1a00 | m << 6 | n << 3 | d,
            Alu::Add if !sets_flags && d == n => of_any(0x4400, m),
            Alu::Add if !sets_flags && d == m => of_any(0x4400, n),
            Alu::Orn if n == NONE && may_compute && low([d, m]) => 0x43c0 | m << 3 | d,
            Alu::And => self.in_place(0, true)?,
            Alu::Eor => self.in_place(1, true)?,
            Alu::Adc => self.in_place(5, true)?,
            Alu::Sbc => self.in_place(6, false)?,
            Alu::Orr => self.in_place(12, true)?,
            Alu::Bic => self.in_place(14, false)?,
            _ => return None,
        })
    }

    fn with_number(&self, op: Alu, number: u32) -> Option<u32> {
        let &Wide { d, n, sets_flags, may_compute, .. } = self;
        let subtracts = u32::from(op == Alu::Sub);
        Some(match (op, number) {
            (Alu::Sub, ..256) if d == NONE && low([n]) => 0x2800 | n << 8 | number,
            (Alu::Add | Alu::Sub, ..512) if [d, n] == [STACK; 2] && number.is_multiple_of(4) => {
                (!sets_flags).then_some(0xb000 | subtracts << 7 | (number / 4))?
            }
            (Alu::And, 0xff) if !sets_flags && low([d, n]) => 0xb2c0 | n << 3 | d,
            _ if !may_compute || !low([d]) => return None,
            (Alu::Orr, ..256) if n == NONE => 0x2000 | d << 8 | number,
            (Alu::Add | Alu::Sub, ..256) if d == n => 0x3000 | subtracts << 11 | d << 8 | number,
            (Alu::Add | Alu::Sub, ..8) if low([n]) => {
                0x1c00 | subtracts << 9 | number << 6 | n << 3 | d
            }
            (Alu::Rsb, 0) if low([n]) => 0x4240 | n << 3 | d,
            _ => return None,
        })
    }

    fn one_operand(&self) -> Option<u32> {
        let &Wide { bits, d, m, .. } = self;
        let forms = [
            (Extend::Sxth as u32, 0xb200),
            (Extend::Sxtb as u32, 0xb240),
            (Extend::Uxth as u32, 0xb280),
            (Extend::Uxtb as u32, 0xb2c0),
            (OneSource::Rev as u32 | m << 16, 0xba00),
        ];
        let (_, opcode) = forms.into_iter().find(|&(wide, _)| wide == bits & !0xf0f)?;
        low([d, m]).then_some(opcode | m << 3 | d)
    }

    fn access(&self) -> Option<u32> {
        use Access::*;
        let &Wide { bits, n, m, .. } = self;
        let (t, offset, size) = (bits >> 12 & 15, bits & 0xfff, bits >> 21 & 3);
        // In the order of their numbers as narrow instructions with an index.
        let mut all = (0..).zip([Str, Strh, Strb, Ldrsb, Ldr, Ldrh, Ldrb, Ldrsh]);
        let (number, op) = all.find(|&(_, op)| op as u32 == bits & 0xff70_0000)?;
        if bits & 1 << 23 == 0 {
            let is_plain = offset == m && low([t, n, m]);
            return is_plain.then_some(0x5000 | number << 9 | m << 6 | n << 3 | t);
        }
        let (steps, load) = (offset >> size, (bits >> 20 & 1) << 11);
        Some(match (op, n, steps) {
            _ if !low([t]) || steps << size != offset => return None,
            (Ldr, NONE, ..256) => 0x4800 | t << 8 | steps,
            (Ldr | Str, STACK, ..256) => 0x9000 | load | t << 8 | steps,
            (Ldrsb | Ldrsh, ..) => return None,
            (_, ..8, ..32) => {
                [0x7000, 0x8000, 0x6000][size as usize] | load | steps << 6 | n << 3 | t
            }
            _ => return None,
        })
    }
}
