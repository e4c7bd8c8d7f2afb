//! The encoders against an independent disassembler.

use capstone::arch::{arm64, mips};
use capstone::prelude::*;

/// The address at which every instruction is disassembled.
const ADDRESS: u64 = 0x1000;

fn disassemble(disassembler: &Capstone, word: u32) -> String {
    let decoded = disassembler.disasm_all(&word.to_le_bytes(), ADDRESS).unwrap();
    let Some(one) = decoded.first() else { return format!("undefined {word:#010x}") };
    format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap()).trim_end().to_owned()
}

fn check(disassembler: &Capstone, cases: &[(u32, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(word, expected)| (disassemble(disassembler, word), expected))
        .filter(|(actual, expected)| actual != expected)
        .collect();
    assert!(wrong.is_empty(), "(actual, expected): {wrong:#?}");
}

fn aarch64() -> Capstone {
    Capstone::new().arm64().mode(arm64::ArchMode::Arm).build().unwrap()
}

#[test]
fn aarch64_instructions() {
    use ibrik_arch::aarch64::encode::{Width::*, *};
    let (d, n, m, a) = (Reg(1), Reg(18), Reg(29), Reg(7));
    let mask = |width, value| Bitmask::new(width, value).unwrap();
    #[rustfmt::skip]
    check(&aarch64(), &[
        (arith_immediate(Arith::Add, W, d, n, 4095), "add w1, w18, #0xfff"),
        (arith_immediate(Arith::Sub, X, SP, SP, 0x3000), "sub sp, sp, #3, lsl #12"),
        (arith_immediate(Arith::Adds, W, ZR, n, 1), "cmn w18, #1"),
        (arith(Arith::Subs, X, d, n, m, (Shift::Asr, 63)), "subs x1, x18, x29, asr #63"),
        (arith_extended(Arith::Add, X, d, n, m, (Extend::Sxtw, 3)), "add x1, x18, w29, sxtw #3"),
        (logic(Logic::Eor, W, d, n, m, (Shift::Ror, 7)), "eor w1, w18, w29, ror #7"),
        (logic(Logic::Bic, X, d, n, m, UNSHIFTED), "bic x1, x18, x29"),
        (logic(Logic::Orn, W, d, ZR, m, UNSHIFTED), "mvn w1, w29"),
        (logic_immediate(Logic::Ands, W, ZR, n, mask(W, 0xff00)), "tst w18, #0xff00"),
        (mov(X, d, m), "mov x1, x29"),
        (move_wide(MoveWide::Movk, X, d, 0xbeef, 3), "movk x1, #0xbeef, lsl #48"),
        (adr(d, -3), "adr x1, #0xffd"),
        (adrp(d, 5), "adrp x1, #0x6000"),
        (bitfield(Bitfield::Ubfm, W, d, n, 8, 15), "ubfx w1, w18, #8, #8"),
        (bitfield(Bitfield::Sbfm, X, d, n, 0, 31), "sxtw x1, w18"),
        (shift_immediate(Shift::Lsl, X, d, n, 5), "lsl x1, x18, #5"),
        (shift_immediate(Shift::Lsr, W, d, n, 5), "lsr w1, w18, #5"),
        (shift_immediate(Shift::Asr, W, d, n, 5), "asr w1, w18, #5"),
        (shift_immediate(Shift::Ror, X, d, n, 9), "ror x1, x18, #9"),
        (one_source(OneSource::Rev, W, d, n), "rev w1, w18"),
        (one_source(OneSource::Rev, X, d, n), "rev x1, x18"),
        (one_source(OneSource::Rbit, W, d, n), "rbit w1, w18"),
        (one_source(OneSource::Clz, X, d, n), "clz x1, x18"),
        (two_source(TwoSource::Sdiv, W, d, n, m), "sdiv w1, w18, w29"),
        (two_source(TwoSource::Asrv, X, d, n, m), "asr x1, x18, x29"),
        (multiply(Multiply::Msub, W, d, n, m, a), "msub w1, w18, w29, w7"),
        (multiply(Multiply::Smaddl, X, d, n, m, a), "smaddl x1, w18, w29, x7"),
        (multiply(Multiply::Umaddl, X, d, n, m, ZR), "umull x1, w18, w29"),
        (multiply(Multiply::Smulh, X, d, n, m, ZR), "smulh x1, x18, x29"),
        (multiply(Multiply::Umulh, X, d, n, m, ZR), "umulh x1, x18, x29"),
        (select(Select::Csel, X, d, n, m, Cond::Hi), "csel x1, x18, x29, hi"),
        (select(Select::Csinc, W, d, ZR, ZR, Cond::Lt.inverse()), "cset w1, lt"),
        (select(Select::Csinv, W, d, n, m, Cond::Vs), "csinv w1, w18, w29, vs"),
        (select(Select::Csneg, W, d, n, m, Cond::Le), "csneg w1, w18, w29, le"),
        (memory(Access::LdrW, d, n, 16380), "ldr w1, [x18, #0x3ffc]"),
        (memory(Access::LdrX, d, n, -8), "ldur x1, [x18, #-8]"),
        (memory(Access::Ldrsb, d, n, 1), "ldrsb w1, [x18, #1]"),
        (memory(Access::Ldrsh, d, n, 2), "ldrsh w1, [x18, #2]"),
        (memory(Access::Ldrsw, d, n, 4), "ldrsw x1, [x18, #4]"),
        (memory(Access::StrD, d, SP, 8), "str d1, [sp, #8]"),
        (memory_writeback(Access::StrX, LR, SP, -8, Writeback::Before), "str x30, [sp, #-8]!"),
        (memory_writeback(Access::LdrS, d, n, 4, Writeback::After), "ldr s1, [x18], #4"),
        (memory_indexed(Access::Ldrh, d, n, m, Extend::Uxtw, true), "ldrh w1, [x18, w29, uxtw #1]"),
        (memory_indexed(Access::Strb, ZR, n, m, Extend::Uxtx, false), "strb wzr, [x18, x29]"),
        (memory_pair(Access::StrX, [d, LR], SP, -16, Writeback::Before), "stp x1, x30, [sp, #-0x10]!"),
        (memory_pair(Access::LdrW, [d, m], n, 4, Writeback::Never), "ldp w1, w29, [x18, #4]"),
        (memory_pair(Access::LdrD, [d, m], n, 8, Writeback::After), "ldp d1, d29, [x18], #8"),
        (load_literal(W, false, d, 8), "ldr w1, #0x1008"),
        (load_literal(X, true, d, -8), "ldr d1, #0xff8"),
        (load_acquire(1, d, n), "ldarh w1, [x18]"),
        (store_release(3, d, n), "stlr x1, [x18]"),
        (load_acquire_exclusive(2, d, n), "ldaxr w1, [x18]"),
        (store_release_exclusive(3, a, d, n), "stlxr w7, x1, [x18]"),
        (dmb(Barrier::Stores), "dmb ishst"),
        (dmb(Barrier::Loads), "dmb ishld"),
        (brk(1), "brk #1"),
        (b(-4), "b #0xffc"),
        (bl(0x100), "bl #0x1100"),
        (b_cond(Cond::Ls, -16), "b.ls #0xff0"),
        (cbz(true, W, d, 8), "cbnz w1, #0x1008"),
        (tbz(false, d, 63, -8), "tbz x1, #0x3f, #0xff8"),
        (br(n), "br x18"),
        (blr(n), "blr x18"),
        (RET, "ret"),
        (NOP, "nop"),
        (float_binary(FloatBinary::Fmin, X, d, n, m), "fmin d1, d18, d29"),
        (float_binary(FloatBinary::Fdiv, W, d, n, m), "fdiv s1, s18, s29"),
        (float_unary(FloatUnary::ToDouble, W, d, n), "fcvt d1, s18"),
        (float_unary(FloatUnary::Frintm, X, d, n), "frintm d1, d18"),
        (fcmp(X, n, Some(m)), "fcmp d18, d29"),
        (fcmp(W, n, None), "fcmp s18, #0.0"),
        (fcsel(X, d, n, m, Cond::Mi), "fcsel d1, d18, d29, mi"),
        (fmov_immediate(X, d, (-0.5f64).to_bits()).unwrap(), "fmov d1, #-0.50000000"),
        (fmov_immediate(W, d, 31f32.to_bits().into()).unwrap(), "fmov s1, #31.00000000"),
        (convert(Convert::Fcvtzs, W, X, d, n), "fcvtzs w1, d18"),
        (convert(Convert::Scvtf, X, W, d, n), "scvtf s1, x18"),
        (convert(Convert::FloatOfBits, X, X, d, n), "fmov d1, x18"),
        (convert(Convert::BitsOfFloat, W, W, d, n), "fmov w1, s18"),
        (count_byte_ones(d, n), "cnt v1.8b, v18.8b"),
        (sum_bytes(d, n), "addv b1, v18.8b"),
    ]);
    assert_eq!(bl_offset(bl(-1 << 27)), Some(-1 << 27));
    assert_eq!(bl_offset(b(8)), None);
    assert_eq!([0.0, 0.1, 32.0].map(|x: f64| fmov_immediate(X, d, x.to_bits())), [None; 3]);
}

#[test]
fn aarch64_vector_instructions() {
    use ibrik_arch::aarch64::{encode::Reg, vector::*};
    let (d, n, m) = (Reg(1), Reg(18), Reg(29));
    let named = |word, op: &dyn std::fmt::Debug, operands| {
        (word, format!("{op:?} {operands}").to_lowercase())
    };
    let mut cases = Vec::new();
    {
        use Integer::*;
        for op in [Cmgt, Cmge, Sshl, Smax, Smin, Add, Mul, Cmhi, Cmhs, Ushl, Sub, Cmeq] {
            cases.push(named(integer(op, 1, d, n, m), &op, "v1.8h, v18.8h, v29.8h"));
        }
    }
    for op in [Bitwise::And, Bitwise::Bic, Bitwise::Orr, Bitwise::Eor, Bitwise::Bsl] {
        cases.push(named(bitwise(op, d, n, m), &op, "v1.16b, v18.16b, v29.16b"));
    }
    {
        use {Float::*, FloatUnary::*};
        for op in [Fadd, Fcmeq, Fmax, Fmul, Fcmge, Fdiv, Fsub, Fmin, Fcmgt] {
            cases.push(named(float(op, 2, d, n, m), &op, "v1.4s, v18.4s, v29.4s"));
            cases.push(named(float(op, 3, d, n, m), &op, "v1.2d, v18.2d, v29.2d"));
        }
        for op in [Frintn, Frintm, Scvtf, Fabs, Frintp, Fcvtzs, Fneg, Fsqrt] {
            cases.push(named(float_unary(op, 2, d, n), &op, "v1.4s, v18.4s"));
            cases.push(named(float_unary(op, 3, d, n), &op, "v1.2d, v18.2d"));
        }
    }
    for op in [Shift::Sshr, Shift::Shl, Shift::Ushr] {
        cases.push(named(shift(op, 0, d, n, 7), &op, "v1.16b, v18.16b, #7"));
        cases.push(named(shift(op, 3, d, n, 1), &op, "v1.2d, v18.2d, #1"));
    }
    for op in [Across::Smaxv, Across::Sminv, Across::Addv] {
        cases.push(named(across(op, 2, d, n), &op, "s1, v18.4s"));
    }
    let cases: Vec<_> = cases.iter().map(|(word, text)| (*word, text.as_str())).collect();
    check(&aarch64(), &cases);
    #[rustfmt::skip]
    check(&aarch64(), &[
        (mov(d, n), "mov v1.16b, v18.16b"),
        (integer_unary(IntegerUnary::Abs, 3, d, n), "abs v1.2d, v18.2d"),
        (integer_unary(IntegerUnary::Neg, 2, d, n), "neg v1.4s, v18.4s"),
        (integer_unary(IntegerUnary::Not, 0, d, n), "mvn v1.16b, v18.16b"),
        (widen(true, false, 0, d, n), "sshll v1.8h, v18.8b, #0"),
        (widen(false, true, 2, d, n), "ushll2 v1.2d, v18.4s, #0"),
        (even_lanes(1, d, n, m), "uzp1 v1.8h, v18.8h, v29.8h"),
        (nibbles(d, n), "shrn v1.8b, v18.8h, #4"),
        (broadcast(0, d, n), "dup v1.16b, w18"),
        (broadcast(3, d, n), "dup v1.2d, x18"),
        (insert(2, d, 3, n), "mov v1.s[3], w18"),
        (extract(2, d, n, 2), "mov w1, v18.s[2]"),
        (extract(3, d, n, 1), "mov x1, v18.d[1]"),
        (stream(true, 2, d, n), "ldr h1, [x18], #2"),
        (stream(false, 8, d, n), "str d1, [x18], #8"),
        (stream(true, 16, d, n), "ld1 {v1.16b}, [x18], #16"),
        (stream(true, 32, d, n), "ld1 {v1.16b, v2.16b}, [x18], #32"),
        (stream(false, 64, d, n), "st1 {v1.16b, v2.16b, v3.16b, v4.16b}, [x18], #64"),
        (store_twice(d, n), "stp q1, q1, [x18], #0x20"),
    ]);
}

#[test]
fn aarch64_bitmasks_are_exactly_the_repeated_runs() {
    use ibrik_arch::aarch64::encode::*;
    let disassembler = aarch64();
    for period in [2, 4, 8, 16, 32, 64] {
        for (ones, rotation) in (1..period).flat_map(|o| (0..period).map(move |r| (o, r))) {
            let run = (1u64 << ones) - 1;
            let value = (0..64).step_by(period).fold(0, |all, at| all | run << at);
            let value = value.rotate_right(rotation as u32);
            let mask = Bitmask::new(Width::X, value).unwrap();
            let word = logic_immediate(Logic::And, Width::X, Reg(0), Reg(0), mask);
            let text = disassemble(&disassembler, word);
            let digits = text.rsplit(['#', 'x']).next().unwrap();
            assert_eq!(u64::from_str_radix(digits, 16), Ok(value), "{text}");
        }
    }
    for value in [0, u64::MAX, 5, 0x0101, 0x0001_0001_0001_0003, 0x1249_2492_4924_9249] {
        assert_eq!(Bitmask::new(Width::X, value), None, "{value:#x}");
    }
}

#[test]
fn aarch64_constants() {
    use ibrik_arch::aarch64::encode::*;
    let disassembler = aarch64();
    for (value, expected) in [
        (0, "mov w0, #0"),
        (0xffff_fffe, "mov w0, #-2"),
        (0x1234_5678, "mov w0, #0x5678; movk w0, #0x1234, lsl #16"),
        (0xffff_1234_ffff_0000, "mov x0, #-0x10000; movk x0, #0x1234, lsl #32"),
        (0x5555_5555_5555_5555, "mov x0, #0x5555555555555555"),
    ] {
        let mut text = Vec::new();
        load_constant(Reg(0), value, |word| text.push(disassemble(&disassembler, word)));
        assert_eq!(text.join("; "), expected);
    }
}

fn mips64() -> Capstone {
    let little = capstone::Endian::Little;
    Capstone::new().mips().mode(mips::ArchMode::Mips64).endian(little).build().unwrap()
}

#[test]
fn mips64_instructions() {
    use ibrik_arch::mips64::encode::*;
    let (d, s, t) = (Reg(2), Reg(17), Reg(25));
    #[rustfmt::skip]
    check(&mips64(), &[
        (alu(Alu::Addu, d, s, t), "addu $v0, $s1, $t9"),
        (alu(Alu::Dsubu, d, s, t), "dsubu $v0, $s1, $t9"),
        (alu(Alu::Sltu, d, s, t), "sltu $v0, $s1, $t9"),
        (alu(Alu::Movn, d, s, t), "movn $v0, $s1, $t9"),
        (alu(Alu::Mul, d, s, t), "mul $v0, $s1, $t9"),
        (mov(d, s), "move $v0, $s1"),
        (alu_immediate(AluImmediate::Daddiu, SP, SP, -16), "daddiu $sp, $sp, -0x10"),
        (alu_immediate(AluImmediate::Andi, d, s, 0xffff), "andi $v0, $s1, 0xffff"),
        (alu_immediate(AluImmediate::Sltiu, d, s, 5), "sltiu $v0, $s1, 5"),
        (lui(d, 0x8020), "lui $v0, 0x8020"),
        (shift_immediate(Shift::Sra, d, s, 31), "sra $v0, $s1, 0x1f"),
        (shift_immediate(Shift::Rotr, d, s, 3), "rotr $v0, $s1, 3"),
        (shift_immediate(Shift::Dsll, d, s, 3), "dsll $v0, $s1, 3"),
        (shift_immediate(Shift::Dsrl, d, s, 33), "dsrl32 $v0, $s1, 1"),
        (shift_immediate(Shift::Drotr, d, s, 40), "drotr32 $v0, $s1, 8"),
        (shift(Shift::Srl, d, s, t), "srlv $v0, $s1, $t9"),
        (shift(Shift::Dsra, d, s, t), "dsrav $v0, $s1, $t9"),
        (shift(Shift::Drotr, d, s, t), "drotrv $v0, $s1, $t9"),
        (hi_lo(HiLo::Div, s, t), "div $zero, $s1, $t9"),
        (hi_lo(HiLo::Dmultu, s, t), "dmultu $s1, $t9"),
        (mfhi(d), "mfhi $v0"),
        (mflo(d), "mflo $v0"),
        (unary(Unary::Seb, d, s), "seb $v0, $s1"),
        (unary(Unary::Seh, d, s), "seh $v0, $s1"),
        (unary(Unary::Wsbh, d, s), "wsbh $v0, $s1"),
        (unary(Unary::Dsbh, d, s), "dsbh $v0, $s1"),
        (unary(Unary::Dshd, d, s), "dshd $v0, $s1"),
        (unary(Unary::Dclz, d, s), "dclz $v0, $s1"),
        (ext(d, s, 3, 5), "ext $v0, $s1, 3, 5"),
        (dext(d, s, 0, 32), "dext $v0, $s1, 0, 0x20"),
        (dins(d, s, 4, 8), "dins $v0, $s1, 4, 8"),
        (memory(Access::Lw, d, s, -4), "lw $v0, -4($s1)"),
        (memory(Access::Lhu, d, s, 2), "lhu $v0, 2($s1)"),
        (memory(Access::Sd, RA, SP, 8), "sd $ra, 8($sp)"),
        (memory(Access::Lld, d, s, 0), "lld $v0, ($s1)"),
        (memory(Access::Sc, d, s, 0), "sc $v0, ($s1)"),
        (memory(Access::Sdc1, d, s, 8), "sdc1 $f2, 8($s1)"),
        (memory(Access::Ldl, d, s, 7), "ldl $v0, 7($s1)"),
        (memory(Access::Ldr, d, s, 1), "ldr $v0, 1($s1)"),
        (memory(Access::Lwl, d, s, 3), "lwl $v0, 3($s1)"),
        (memory(Access::Lwr, d, s, 1), "lwr $v0, 1($s1)"),
        (memory(Access::Sdl, d, s, 7), "sdl $v0, 7($s1)"),
        (memory(Access::Sdr, d, s, 1), "sdr $v0, 1($s1)"),
        (memory(Access::Swl, d, s, 3), "swl $v0, 3($s1)"),
        (memory(Access::Swr, d, s, 1), "swr $v0, 1($s1)"),
        (beq(s, t, -4), "beq $s1, $t9, 0xffc"),
        (bne(s, ZERO, 8), "bnez $s1, 0x1008"),
        (branch_sign(Sign::Bgez, s, 8), "bgez $s1, 0x1008"),
        (branch_sign(Sign::Blez, s, 8), "blez $s1, 0x1008"),
        (bc1(true, 12), "bc1t 0x100c"),
        (j(0x8020_0000), "j 0x200000"),
        (jal(0x40), "jal 0x40"),
        (jr(RA), "jr $ra"),
        (jalr(t), "jalr $t9"),
        (move_on_float(false, d, s), "movf $v0, $s1, $fcc0"),
        (float_binary(FloatBinary::Div, Format::D, d, s, t), "div.d $f2, $f17, $f25"),
        (float_binary(FloatBinary::Movn, Format::S, d, s, t), "movn.s $f2, $f17, $t9"),
        (float_unary(FloatUnary::TruncW, Format::D, d, s), "trunc.w.d $f2, $f17"),
        (float_unary(FloatUnary::FloorL, Format::D, d, s), "floor.l.d $f2, $f17"),
        (float_unary(FloatUnary::CvtD, Format::L, d, s), "cvt.d.l $f2, $f17"),
        (float_compare(FloatCompare::Ule, Format::S, s, t), "c.ule.s $f17, $f25"),
        (float_move_on_float(true, Format::D, d, s), "movt.d $f2, $f17, $fcc0"),
        (transfer(Transfer::Dmtc1, d, s), "dmtc1 $v0, $f17"),
        (transfer(Transfer::Mfc1, d, s), "mfc1 $v0, $f17"),
        (SYNC, "sync"),
        (BREAK, "break"),
    ]);
    assert_eq!(jal_target(jal(0x8123_4568), 0x8000_0000), Some(0x8123_4568));
    assert!(!jump_reaches(0x8fff_fffc, 0x8000_0000));
    assert_eq!(split(0x8020_8004), (0x8021, -0x7ffc));
}

#[test]
fn mips64_constants() {
    use ibrik_arch::mips64::encode::*;
    let disassembler = mips64();
    for (value, expected) in [
        (-1, "addiu $at, $zero, -1"),
        (0x8000, "ori $at, $zero, 0x8000"),
        (-0x7fff_ffff, "lui $at, 0x8000; ori $at, $at, 1"),
        (0xffff_ffff, "addiu $at, $zero, -1; dsrl32 $at, $at, 0"),
        (0x3ff0 << 48, "addiu $at, $zero, 0x3ff; dsll32 $at, $at, 0x14"),
        (0x8000_0001, "addiu $at, $zero, 1; dsll $at, $at, 0x1f; ori $at, $at, 1"),
    ] {
        let mut text = Vec::new();
        load_constant(AT, value, &mut |word| text.push(disassemble(&disassembler, word)));
        assert_eq!(text.join("; "), expected);
    }
}
