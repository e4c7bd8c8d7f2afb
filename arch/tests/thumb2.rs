//! The Thumb-2 encoders against an independent disassembler.

use capstone::arch::arm::{ArchExtraMode, ArchMode};
use capstone::prelude::*;
use ibrik_arch::calls::Monomorphic;
use ibrik_arch::thumb2::calls::trampoline;
use ibrik_arch::thumb2::encode::*;
use ibrik_image::{Address, Isa};

/// The address at which every instruction is disassembled.
const ADDRESS: u32 = 0x100_0000;

fn disassembler() -> Capstone {
    let profile = [ArchExtraMode::MClass, ArchExtraMode::V8].into_iter();
    Capstone::new().arm().mode(ArchMode::Thumb).extra_mode(profile).build().unwrap()
}

fn text(disassembler: &Capstone, words: &[u32]) -> String {
    let halves =
        words.iter().flat_map(|&word| [word >> 16, word].into_iter().skip(!is_wide(word) as _));
    let bytes: Vec<u8> = halves.flat_map(|half| (half as u16).to_le_bytes()).collect();
    text_of_bytes(disassembler, &bytes)
}

fn text_of_bytes(disassembler: &Capstone, bytes: &[u8]) -> String {
    let decoded = disassembler.disasm_all(bytes, ADDRESS.into()).unwrap();
    let line = |one: &capstone::Insn| {
        format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap()).trim_end().to_owned()
    };
    decoded.iter().map(line).collect::<Vec<_>>().join("; ")
}

fn check(cases: &[(u32, &str)]) {
    let disassembler = disassembler();
    let actual = cases.iter().map(|&(word, expected)| (text(&disassembler, &[word]), expected));
    let wrong: Vec<_> = actual.filter(|(actual, expected)| actual != expected).collect();
    assert!(wrong.is_empty(), "(actual, expected): {wrong:#?}");
}

#[test]
fn integer_instructions() {
    let (d, n, m, a) = (Reg(1), Reg(8), Reg(6), Reg(3));
    let with = |op, flags, number| alu_number(op, flags, d, n, number).unwrap();
    #[rustfmt::skip]
    check(&[
        (alu(Alu::Eor, d, n, m, (Shift::Ror, 7)), "eor.w r1, r8, r6, ror #7"),
        (alu(Alu::Sbc, d, n, m, (Shift::Asr, 31)) | SETS_FLAGS, "sbcs.w r1, r8, r6, asr #31"),
        (alu(Alu::Orn, d, NONE, m, UNSHIFTED), "mvn.w r1, r6"),
        (with(Alu::Add, 0, 4095), "addw r1, r8, #0xfff"),
        (with(Alu::Add, 0, -4093i32 as u32), "subw r1, r8, #0xffd"),
        (with(Alu::Sub, SETS_FLAGS, -5i32 as u32), "adds.w r1, r8, #5"),
        (with(Alu::And, 0, !0xff0), "bic r1, r8, #0xff0"),
        (with(Alu::Rsb, 0, 0x00ab_00ab), "rsb.w r1, r8, #0xab00ab"),
        (mov_number(d, 0xbeef).unwrap(), "movw r1, #0xbeef"),
        (mov_number(d, !1).unwrap(), "mvn r1, #1"),
        (compare_any(SP, SCRATCH_A), "cmp sp, ip"),
        (shift(Shift::Asr, d, n, m), "asr.w r1, r8, r6"),
        (extend(Extend::Sxtb, d, n), "sxtb.w r1, r8"),
        (one_source(OneSource::Clz, d, n), "clz r1, r8"),
        (one_source(OneSource::Rbit, d, n), "rbit r1, r8"),
        (extract(true, d, n, 13, 9), "sbfx r1, r8, #0xd, #9"),
        (extract(false, d, n, 2, 30), "ubfx r1, r8, #2, #0x1e"),
        (multiply(true, d, n, m, a), "mls r1, r8, r6, r3"),
        (multiply(false, d, n, m, NONE), "mul r1, r8, r6"),
        (multiply_long(MultiplyLong::Umull, [d, a], n, m), "umull r1, r3, r8, r6"),
        (multiply_long(MultiplyLong::Smlal, [d, a], n, m), "smlal r1, r3, r8, r6"),
        (divide(true, d, n, m), "sdiv r1, r8, r6"),
        (divide(false, d, n, m), "udiv r1, r8, r6"),
        (memory(Access::Ldrsh, d, n, 4094), "ldrsh.w r1, [r8, #0xffe]"),
        (memory(Access::Strb, d, n, -255), "strb r1, [r8, #-0xff]"),
        (memory_indexed(Access::Ldr, d, n, m, 2), "ldr.w r1, [r8, r6, lsl #2]"),
        (push_over(LR, 24), "str lr, [sp, #-0x18]!"),
        (pop_over(PC, 24), "ldr pc, [sp], #0x18"),
        (memory_pair(false, [m, d], n, 1020), "strd r6, r1, [r8, #0x3fc]"),
        (load_next_pair([d, m], n), "ldrd r1, r6, [r8], #8"),
        (load_exclusive(d, n, 4), "ldrex r1, [r8, #4]"),
        (store_exclusive(d, m, n, 4), "strex r1, r6, [r8, #4]"),
        (table_branch(2, n), "tbh [pc, r8, lsl #1]"),
        (blx(n), "blx r8"),
        (RETURN, "bx lr"),
    ]);
    let guarded = [if_then(Cond::Lt, &[false, true]), NOP, NOP, NOP];
    assert_eq!(text(&disassembler(), &guarded), "itet lt; noplt; nopge; noplt");
    assert_eq!(if_then_of(guarded[0]), Some((Cond::Lt, 3)));
}

#[test]
fn floating_point_instructions() {
    use Precision::*;
    let (d, n, m) = (Reg(1), Reg(15), Reg(6));
    #[rustfmt::skip]
    check(&[
        (float_binary(FloatBinary::Vsub, Single, d, n, m), "vsub.f32 s2, s30, s12"),
        (float_binary(FloatBinary::Vdiv, Double, d, n, m), "vdiv.f64 d1, d15, d6"),
        (float_unary(FloatUnary::Vabs, Double, d, m), "vabs.f64 d1, d6"),
        (float_unary(FloatUnary::Vsqrt, Single, d, m), "vsqrt.f32 s2, s12"),
        (float_unary(FloatUnary::Vcmp, Double, d, m), "vcmp.f64 d1, d6"),
        (float_unary(FloatUnary::ToOtherPrecision, Single, d, m), "vcvt.f64.f32 d1, s12"),
        (float_unary(FloatUnary::FromInt, Double, d, m), "vcvt.f64.s32 d1, s12"),
        (float_unary(FloatUnary::ToInt, Double, d, m), "vcvt.s32.f64 s2, d6"),
        (float_unary(FloatUnary::Vrintm, Double, d, m), "vrintm.f64 d1, d6"),
        (float_unary(FloatUnary::Vrintn, Double, d, m), "vrintn.f64 d1, d6"),
        (float_compare_zero(Single, d), "vcmp.f32 s2, #0"),
        (FLOAT_FLAGS, "vmrs apsr_nzcv, fpscr"),
        (float_immediate(Double, d, (-0.125f64).to_bits()).unwrap(), "vmov.f64 d1, #-1.250000e-01"),
        (float_immediate(Single, d, 31f32.to_bits().into()).unwrap(), "vmov.f32 s2, #3.100000e+01"),
        (float_of_bits(n, m), "vmov s30, r6"),
        (double_of_bits(n, [d, m]), "vmov d15, r1, r6"),
        (bits_of_float(d, m, true), "vmov r1, s13"),
        (float_memory(true, Double, d, m, -1020), "vldr d1, [r6, #-0x3fc]"),
        (float_memory(false, Single, d, SP, 8), "vstr s2, [sp, #8]"),
    ]);
    for number in [0.0, 0.1, 32.0, 0.0625, f64::NAN] {
        assert_eq!(float_immediate(Double, d, number.to_bits()), None, "{number}");
    }
}

#[test]
fn immediates_hold_their_numbers() {
    let disassembler = disassembler();
    let repeated = [0x0001_0001, 0x0100_0100, 0x0101_0101].into_iter();
    for factor in repeated.chain((0..=24).map(|count| 1 << count)) {
        for number in (10..256u32).map(|byte| byte * factor) {
            let word = alu_immediate(Alu::Eor, Reg(0), Reg(0), Immediate::new(number).unwrap());
            assert_eq!(Immediate::number_in(word), number);
            assert_eq!(text(&disassembler, &[word]), format!("eor r0, r0, #{number:#x}"));
        }
    }
    assert_eq!([0x101, 0x8000_0001, 0xffff].map(Immediate::new), [None; 3]);
}

#[test]
fn branches_reach_as_far_as_they_say() {
    let disassembler = disassembler();
    let kinds = [
        (Branch::Zero(true, Reg(5)), "cbnz r5,", 0, 126),
        (Branch::Narrow(Some(Cond::Hi)), "bhi", -256, 254),
        (Branch::Narrow(None), "b", -2048, 2046),
        (Branch::Wide(Some(Cond::Le)), "ble.w", -1 << 20, (1 << 20) - 2),
        (Branch::Wide(None), "b.w", -1 << 24, (1 << 24) - 2),
        (Branch::Call, "bl", -1 << 24, (1 << 24) - 2),
    ];
    for (branch, name, least, most) in kinds {
        assert!(!branch.reaches(least - 2) && !branch.reaches(most + 2));
        for offset in [least + 12, least / 3, 0, most / 3, most].map(|offset| offset & !1) {
            let (word, target) = (branch.encode(offset), (ADDRESS + 4).wrapping_add_signed(offset));
            assert!(branch.reaches(offset));
            assert_eq!(text(&disassembler, &[word]), format!("{name} #{target:#x}"));
            assert_eq!(Branch::decode(word), Some((branch, offset)));
        }
    }
}

/// An instruction's operation, whether it sets the flags, and its three operands.
fn meaning(text: &str) -> (String, bool, Vec<&str>) {
    const PLAIN: [&str; 10] =
        ["cmp", "cmn", "tst", "rev", "sxt", "uxt", "ldr", "str", "mov", "mvn"];
    let (name, operands) = text.split_once(' ').unwrap();
    let (name, mut operands) = (name.trim_end_matches(".w"), Vec::from_iter(operands.split(", ")));
    let sets_flags = name.len() == 4 && name.ends_with('s');
    let name = &name[..name.len() - usize::from(sets_flags)];
    if operands.len() == 2 && !PLAIN.contains(&&name[..3]) {
        operands.insert(0, operands[0]);
    }
    if ["add", "adc", "and", "orr", "eor", "mul"].contains(&name) {
        operands[1..].sort_unstable();
    }
    (name.into(), sets_flags, operands)
}

#[test]
fn a_narrow_instruction_means_what_the_wide_one_does() {
    use {Access::*, Alu::*};
    let (disassembler, mut narrowed) = (disassembler(), 0);
    let regs = [0, 3, 7, 8].map(Reg);
    for (d, n, m) in (0..64).map(|at| (regs[at % 4], regs[at / 4 % 4], regs[at / 16])) {
        let mut wide = vec![multiply(false, d, n, m, NONE), one_source(OneSource::Rev, d, m)];
        wide.extend(
            [Extend::Sxtb, Extend::Sxth, Extend::Uxtb, Extend::Uxth].map(|op| extend(op, d, m)),
        );
        for op in [And, Bic, Orr, Orn, Eor, Add, Adc, Sbc, Sub, Rsb] {
            let with = |byte| alu_immediate(op, d, n, Immediate::byte(byte));
            let all = [alu(op, d, n, m, UNSHIFTED), with(0), with(7), with(8), with(254)];
            wide.extend(all.into_iter().flat_map(|word| [word, word | SETS_FLAGS]));
        }
        for by in [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror] {
            wide.extend([shift(by, d, n, m), alu(Orr, d, NONE, m, (by, 5))]);
        }
        wide.extend([And, Add, Sub].map(|op| alu(op, NONE, n, m, UNSHIFTED) | SETS_FLAGS));
        wide.extend([mov(d, m), alu(Orn, d, NONE, m, UNSHIFTED), mov_number(d, 200).unwrap()]);
        for op in [Strb, Ldrb, Strh, Ldrh, Str, Ldr, Ldrsb, Ldrsh] {
            wide.extend([0, 1].map(|shift| memory_indexed(op, d, n, m, shift)));
            for base in [n, SP] {
                wide.extend([-4, 2, 31, 62, 124, 128, 1020].map(|at| memory(op, d, base, at)));
            }
        }
        for (wide, flags) in wide.into_iter().flat_map(|it| [(it, Flags::Dead), (it, Flags::Live)])
        {
            let Some(short) = narrow(wide, flags) else { continue };
            let texts = [wide, short].map(|word| text(&disassembler, &[word]));
            let (before, mut after) = (meaning(&texts[0]), meaning(&texts[1]));
            after.1 &= before.1 || flags == Flags::Live;
            assert_eq!(before, after, "{texts:?} with {flags:?}");
            narrowed += 1;
        }
    }
    assert!(narrowed > 3000, "only {narrowed} were narrowed");
}

#[test]
fn a_cache_jumps_through_its_cell_to_a_stub_that_tests_the_class() {
    let [at, class, target, miss_handler, cell] =
        [0x2000_0000, 0x5000, 0x6001, 0x7001, 0x2000_1000].map(Address);
    let read = |code: &[u32]| {
        let bytes: Vec<u8> = code.iter().flat_map(|word| word.to_le_bytes()).collect();
        text_of_bytes(&disassembler(), &bytes)
    };
    let trampoline = trampoline(cell);
    assert_eq!(
        (&*read(&trampoline[..2]), trampoline[2]),
        ("ldr.w ip, [pc, #4]; ldr.w pc, [ip]", cell.0)
    );
    let stub =
        Monomorphic { at, class, target, target_word: 0, miss_handler }.encode(Isa::Thumb2Single);
    let (code, literals) = stub.as_slice().split_at(5);
    assert_eq!(
        read(code),
        "ldr.w ip, [r0]; ldr.w fp, [pc, #0xc]; cmp ip, fp; it eq; ldreq.w pc, [pc, #8]; ldr.w pc, [pc, #8]"
    );
    assert_eq!(literals, [class.0, target.0, miss_handler.0]);
}
