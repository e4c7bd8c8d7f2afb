//! The instructions that the ABI and the memory model depend on, as a disassembler reads them.

use super::{CALLEE, THROWER, block, compile};
use crate::backend::assembler::Assembler;
use crate::backend::output::{MachineCode, OutOfReach, Relocation, RelocationKind};
use crate::backend::target::InterfaceCall;
use crate::ir::*;
use crate::view::{Assumption, SelectorId};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use capstone::arch::{arm, arm64, mips};
use capstone::prelude::*;
use ibrik_arch::aarch64::encode as a64;
use ibrik_image::frames::PointTraits;
use ibrik_image::{Address, Isa};
use ibrik_runtime_core::ClassId;

const OBJECT: Type = Type::Reference;

/// The mnemonics, up to the first word that is none.
pub fn mnemonics(isa: Isa, code: &MachineCode) -> String {
    let disassembler = match isa {
        Isa::Aarch64 => Capstone::new().arm64().mode(arm64::ArchMode::Arm).build(),
        Isa::Mips64 => Capstone::new().mips().mode(mips::ArchMode::Mips64).build(),
        _ => Capstone::new().arm().mode(arm::ArchMode::Thumb).build(),
    };
    let disassembler = disassembler.unwrap();
    let decoded = disassembler.disasm_all(&code.bytes, 0).unwrap();
    let name = |one: &capstone::Insn<'_>| match one.mnemonic().unwrap() {
        "dmb" => format!("dmb.{}", one.op_str().unwrap()),
        name => name.into(),
    };
    decoded.iter().map(name).collect::<Vec<_>>().join(" ")
}

/// Checks how a function starts on each instruction set. It returns what `build` gives.
#[track_caller]
fn check(
    params: &[Type],
    build: impl Fn(&mut Builder<'_>, &[Value]) -> Option<Value>,
    expected: [&str; 2],
) {
    for (isa, expected) in Isa::ALL.into_iter().zip(expected) {
        let compiled = compile(isa, params, |b, params| {
            let result = build(b, params);
            b.end(Terminator::Return(result));
        });
        let actual = mnemonics(isa, &compiled.code);
        assert!(actual.starts_with(expected), "{isa:?}: {actual}");
    }
}

fn field(kind: Kind, offset: i32, order: MemoryOrder) -> Access {
    Access { order, ..Access::plain(kind, offset, Alias::Any) }
}

#[test]
fn a_guard_is_a_no_op_that_becomes_a_jump() {
    let assumption = Assumption { selector: SelectorId(0), class: ClassId(0), method: CALLEE };
    let expected = [
        ["nop dmb.ish ret ret", "b dmb.ish ret ret"],
        ["nop nop sync jr nop jr nop", "b nop sync jr nop jr nop"],
    ];
    for (isa, [before, after]) in Isa::ALL.into_iter().zip(expected) {
        let mut compiled = compile(isa, &[], |b, _| {
            let (warm, cold) = (block(b, 1.0), block(b, 0.001));
            let operands = [b.emit(Op::Guard(assumption), &[], Some(Type::Int)), b.int(0)];
            b.end(Terminator::Branch(Condition::Eq, operands, [warm, cold]));
            b.block = warm;
            b.effect(Op::Fence(MemoryOrder::Volatile), &[]);
            b.end(Terminator::Return(None));
            b.block = cold;
            b.end(Terminator::Return(None));
        });
        assert_eq!(mnemonics(isa, &compiled.code), before);
        let [guard] = compiled.guards[..] else { panic!("{:?}", compiled.guards) };
        compiled.code.bytes[guard.offset as usize..][..4]
            .copy_from_slice(&guard.word.to_le_bytes());
        assert_eq!(mnemonics(isa, &compiled.code), after);
    }
}

#[test]
fn volatile_accesses_are_ordered() {
    let volatile = field(Kind::Int, 8, MemoryOrder::Volatile);
    check(&[OBJECT], |b, p| Some(b.load(volatile, p)), ["add ldar ret", "lw sync jr"]);
    let store = |access| {
        move |b: &mut Builder<'_>, p: &[Value]| {
            b.effect(Op::Store(access), p);
            None
        }
    };
    check(&[OBJECT, Type::Int], store(volatile), ["add stlr ret", "sync sw sync jr"]);
    let release = field(Kind::Int, 8, MemoryOrder::Release);
    check(&[OBJECT, Type::Int], store(release), ["add stlr ret", "sync jr sw"]);
    check(
        &[OBJECT, Type::Int, Type::Int],
        |b, p| Some(b.emit(Op::CompareAndSet(volatile), p, Some(Type::Int))),
        [
            "add ldaxr cmp b.ne stlxr cbnz cset ret",
            "addiu sync ll bne move move sc beqz nop sync jr move",
        ],
    );
}

#[test]
fn neighbours_are_paired_but_not_across_a_fence() {
    let sum = |fence: bool| {
        move |b: &mut Builder<'_>, p: &[Value]| {
            let first = b.load(field(Kind::Int, 8, MemoryOrder::Plain), p);
            let square = b.binary(Binary::Xor, first, first);
            if fence {
                b.effect(Op::Fence(MemoryOrder::Acquire), &[]);
            }
            let second = b.load(field(Kind::Int, 12, MemoryOrder::Plain), p);
            Some(b.binary(Binary::Add, square, second))
        }
    };
    check(&[OBJECT], sum(false), ["ldp eor add ret", "lw xor lw jr addu"]);
    check(&[OBJECT], sum(true), ["ldr eor dmb.ishld ldr add ret", "lw xor sync lw jr addu"]);
}

#[test]
fn a_card_mark_follows_its_store() {
    let store = |b: &mut Builder<'_>, p: &[Value]| {
        b.effect(Op::Store(Access::element(Kind::Reference)), p);
        b.effect(Op::MarkCard(Access::element(Kind::Reference)), &p[..2]);
        None
    };
    let expected = ["add str lsr strb ret", "sll addu sw addiu srl daddu jr sb"];
    check(&[OBJECT, Type::Int, OBJECT], store, expected);
}

#[test]
fn a_null_check_is_a_point_and_stays_out_of_the_delay_slot() {
    let compiled = compile(Isa::Mips64, &[OBJECT], |b, p| {
        let length = b.load(Access { checks_null: true, ..Access::LENGTH }, p);
        b.end(Terminator::Return(Some(length)));
    });
    assert_eq!(mnemonics(Isa::Mips64, &compiled.code), "lw jr nop");
    let [point] = &compiled.points[..] else { panic!("{:?}", compiled.points) };
    assert_eq!((point.offset, point.traits), (4, PointTraits::NULL_CHECK | PointTraits::FRAMELESS));
}

#[test]
fn a_cold_call_costs_the_warm_path_no_frame_and_no_store() {
    let guarded = |b: &mut Builder<'_>, p: &[Value]| {
        let (warm, join, cold) = (block(b, 1.0), block(b, 1.0), block(b, 0.001));
        let zero = b.int(0);
        b.end(Terminator::Branch(Condition::Eq, [p[1], zero], [cold, warm]));
        b.block = cold;
        b.effect(Op::Call(Callee::Method(CALLEE)), &[]);
        for from in [warm, cold] {
            b.f[from].terminator = Terminator::Jump(join, Args::new());
        }
        b.block = join;
        Some(b.load(Access::LENGTH, &p[..1]))
    };
    let expected = ["cbz ldr ret stp ldr cmp b.ls bl ldp b", "beqz nop jr lw daddiu sd sd"];
    check(&[OBJECT, Type::Int], guarded, expected);
}

#[test]
fn a_late_frame_adds_no_safepoint_after_an_allocation() {
    // The store needs no card mark only while the new object cannot have moved.
    let fill = |b: &mut Builder<'_>, p: &[Value]| {
        let (class, zero) = (b.class(ClassId(0)), b.int(0));
        let object = b.emit(Op::NewObject { bytes: 16 }, &[class], Some(OBJECT));
        let (calling, leaving) = (block(b, 0.5), block(b, 0.5));
        b.end(Terminator::Branch(Condition::Eq, [p[1], zero], [leaving, calling]));
        b.block = calling;
        b.effect(Op::Store(field(Kind::Byte, 8, MemoryOrder::Plain)), &[object, p[1]]);
        b.effect(Op::Call(Callee::Method(CALLEE)), &[object]);
        b.end(Terminator::Return(None));
        b.block = leaving;
        b.end(Terminator::Return(None));
    };
    let compiled = compile(Isa::Aarch64, &[OBJECT, Type::Int], fill);
    let actual = mnemonics(Isa::Aarch64, &compiled.code);
    assert!(actual.contains("cbz str strb ldr cmp b.ls bl"), "{actual}");
    assert_eq!(compiled.points.last().map(|poll| poll.reference_registers), Some(1));
}

#[test]
fn a_branch_that_does_not_reach_goes_over_a_jump() {
    let far = |b: &mut Builder<'_>, p: &[Value]| {
        let (warm, cold, zero) = (block(b, 1.0), block(b, 0.001), b.int(0));
        b.end(Terminator::Branch(Condition::Lt, [p[1], zero], [cold, warm]));
        b.block = warm;
        (0..40_000).for_each(|_| b.effect(Op::Fence(MemoryOrder::Volatile), &[]));
        b.end(Terminator::Return(None));
        b.block = cold;
        None
    };
    check(&[OBJECT, Type::Int], far, ["tbz b dmb.ish", "bgez nop j nop sync"]);
}

#[test]
fn a_literal_that_is_out_of_reach_moves_next_to_its_load() {
    const NUMBER: i64 = 0x1234_5678_9abc_def1;
    let compiled = compile(Isa::Aarch64, &[OBJECT], |b, p| {
        let number = b.f.constant(Const::Long(NUMBER));
        b.effect(Op::Store(field(Kind::Long, 8, MemoryOrder::Plain)), &[p[0], number]);
        (0..1 << 18).for_each(|_| b.effect(Op::Fence(MemoryOrder::Volatile), &[]));
        b.end(Terminator::Return(None));
    });
    let word = |at: usize| u32::from_le_bytes(compiled.code.bytes[at..at + 4].try_into().unwrap());
    let load = a64::load_literal(a64::Width::X, false, a64::Reg(word(0) as u8 & 31), 8);
    assert_eq!([0, 4, 8, 12].map(word), [load, a64::b(12), NUMBER as u32, (NUMBER >> 32) as u32]);
}

#[test]
fn a_flag_is_added_in_one_instruction() {
    let count = |b: &mut Builder<'_>, p: &[Value]| {
        let arms = [b.int(1), b.int(0)];
        let flag = b.select(Condition::Below, [p[0], p[1]], arms);
        Some(b.binary(Binary::Add, p[2], flag))
    };
    check(&[Type::Int; 3], count, ["cmp cinc ret", "sltu jr addu"]);
}

#[test]
fn a_wide_multiply_add_never_follows_an_access() {
    let accumulate = |b: &mut Builder<'_>, p: &[Value]| {
        let factor = b.load(field(Kind::Long, 8, MemoryOrder::Plain), &p[..1]);
        let product = b.binary(Binary::Mul, factor, p[1]);
        Some(b.binary(Binary::Add, product, p[1]))
    };
    check(&[OBJECT, Type::Long], accumulate, ["ldr nop madd ret", "ld dmult mflo jr daddu"]);
}

#[test]
fn a_bounds_check_has_its_delay_slot_filled() {
    let element = |b: &mut Builder<'_>, p: &[Value]| {
        let length = b.load(Access::LENGTH, &p[..1]);
        b.effect(Op::BoundsCheck, &[p[1], length]);
        Some(b.load(Access::element(Kind::Int), p))
    };
    check(
        &[OBJECT, Type::Int],
        element,
        ["ldr cmp b.hs add ldr ret", "lw sltu beqz sll addu jr lw"],
    );
}

#[test]
fn dispatch_stubs_load_the_class_first_and_test_the_interface() {
    let stubs = |isa| {
        let target = crate::backend::target(isa);
        let finish = |emit: &dyn Fn(&mut Assembler)| {
            let mut asm = Assembler::new(target);
            emit(&mut asm);
            mnemonics(isa, &asm.finish().unwrap().code)
        };
        let call = InterfaceCall {
            interface: ClassId(0),
            id: 6,
            slot: 3,
            conflict_key: None,
            thrower: THROWER,
        };
        [
            finish(&|asm| target.vtable_stub(asm, 48)),
            finish(&|asm| target.interface_stub(asm, &call)),
        ]
    };
    let [vtable, interface] = stubs(Isa::Aarch64);
    assert_eq!(vtable, "ldr ldr br");
    assert!(interface.starts_with("ldr ldp and ldrh cmp b.ne ldr ldr br ldr b"), "{interface}");
    let [vtable, interface] = stubs(Isa::Mips64);
    assert_eq!(vtable, "lw lw jr nop");
    assert_eq!(interface, "lw lw lw andi addu lhu ori bne lw lw jr nop lui j addiu");
}

#[test]
fn a_call_out_of_reach_is_refused() {
    let apply = |kind, start: u32, target: u32| {
        let call = Relocation { offset: 0, kind, symbol: Symbol::Method(CALLEE), addend: 0 };
        call.apply(&mut [0; 4], Address(start), Address(target))
    };
    assert_eq!(apply(RelocationKind::Branch26, 0x4800_0000, 0x4000_0000), Ok(()));
    let refusal = OutOfReach { from: Address(0x4000_0000), to: Address(0x4800_0000) };
    assert_eq!(apply(RelocationKind::Branch26, 0x4000_0000, 0x4800_0000), Err(refusal));
    assert_eq!(apply(RelocationKind::Jump26, 0x8000_0000, 0x8fff_fffc), Ok(()));
    assert!(apply(RelocationKind::Jump26, 0x8fff_fff0, 0x9000_0000).is_err());
}
