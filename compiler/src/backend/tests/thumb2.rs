//! What is peculiar to Thumb-2: narrow forms and the flags, short branches, and data among the code.

use super::sequences::mnemonics;
use super::{CALLEE, block, compile};
use crate::backend::output::CompiledMethod;
use crate::ir::*;
use alloc::string::String;
use alloc::vec::Vec;
use ibrik_arch::thumb2::encode as t2;
use ibrik_image::Isa;

const ISA: Isa = Isa::Thumb2Double;
const OBJECT: Type = Type::Reference;

fn compiled(
    params: &[Type],
    build: impl Fn(&mut Builder<'_>, &[Value]) -> Option<Value>,
) -> CompiledMethod {
    compile(ISA, params, |b, params| {
        let result = build(b, params);
        b.end(Terminator::Return(result));
    })
}

fn text(params: &[Type], build: impl Fn(&mut Builder<'_>, &[Value]) -> Option<Value>) -> String {
    mnemonics(ISA, &compiled(params, build).code)
}

fn field(kind: Kind, offset: i32) -> Access {
    Access::plain(kind, offset, Alias::Runtime)
}

fn join(b: &mut Builder<'_>, words: &[Value]) -> Value {
    b.emit(Op::Split(Split::Join), words, Some(Type::Long))
}

fn rejoin(b: &mut Builder<'_>, long: Value) -> Value {
    let words = [Split::Low, Split::High].map(|it| b.emit(Op::Split(it), &[long], Some(Type::Int)));
    join(b, &words)
}

/// This many bytes of code that stays.
fn pad(b: &mut Builder<'_>, object: Value, bytes: u32) {
    (0..bytes / 2).for_each(|_| b.effect(Op::Store(field(Kind::Reference, 8)), &[object; 2]));
}

#[test]
fn a_constant_between_two_halves_of_a_sum_keeps_the_carry() {
    let sum = |b: &mut Builder<'_>, p: &[Value]| {
        let five = b.int(5);
        let (left, right) = (join(b, &p[..2]), join(b, &[p[2], five]));
        let whole = b.binary(Binary::Sub, right, left);
        Some(rejoin(b, whole))
    };
    assert!(text(&[Type::Int; 3], sum).starts_with("subs mov.w sbc"));
}

#[test]
fn a_long_is_loaded_by_one_instruction_that_checks_for_null() {
    let method = compiled(&[OBJECT], |b, p| {
        let long = b.load(Access { checks_null: true, ..field(Kind::Long, 8) }, p);
        Some(rejoin(b, long))
    });
    assert!(mnemonics(ISA, &method.code).starts_with("ldrd"));
    assert_eq!(
        Vec::from_iter(method.points.iter().map(|it| (it.offset, it.frame_bytes))),
        [(4, 8)]
    );
}

#[test]
fn words_that_may_be_unaligned_are_not_paired() {
    let load = |b: &mut Builder<'_>, p: &[Value]| {
        let access = Access {
            shift: Some(0),
            is_unaligned: true,
            alias: Alias::Any,
            ..field(Kind::Long, 0)
        };
        let long = b.load(access, p);
        Some(rejoin(b, long))
    };
    assert!(!text(&[OBJECT, Type::Int], load).contains("ldrd"));
}

#[test]
fn a_routine_needs_a_frame_but_no_poll_and_no_point() {
    let method =
        compiled(&[], |b, _| Some(b.emit(Op::Call(Callee::Routine(CALLEE)), &[], Some(Type::Int))));
    assert_eq!((&*mnemonics(ISA, &method.code), method.points.len()), ("str bl ldr", 0));
}

#[test]
fn a_branch_grows_with_its_distance() {
    for (bytes, expected) in [(100, "cbz str"), (200, "cmp beq str"), (300, "cmp beq.w str")] {
        let skip = |b: &mut Builder<'_>, p: &[Value]| {
            let (warm, cold, zero) = (block(b, 1.0), block(b, 0.001), b.int(0));
            b.end(Terminator::Branch(Condition::Eq, [p[1], zero], [cold, warm]));
            b.block = warm;
            pad(b, p[0], bytes);
            b.end(Terminator::Return(None));
            b.block = cold;
            None
        };
        assert!(text(&[OBJECT, Type::Int], skip).starts_with(expected), "{bytes}");
    }
}

#[test]
fn every_load_finds_its_literal() {
    let numbers = || (0..700).map(|at| 0x1234_5678 + at * 0x101);
    for gap in [0, 2, 90, 1100] {
        let method = compiled(&[OBJECT], |b, p| {
            for number in numbers() {
                let number = b.int(number);
                b.effect(Op::Store(field(Kind::Int, 8)), &[p[0], number]);
                pad(b, p[0], gap);
            }
            None
        });
        let code = &method.code.bytes;
        let half = |at: u32| u32::from(code[at as usize]) | u32::from(code[at as usize + 1]) << 8;
        let (mut at, mut loaded) = (0, Vec::new());
        while half(at) != t2::RETURN {
            let mut literal = |offset| {
                let place = ((at + 4) & !3) + offset;
                loaded.push((half(place + 2) << 16 | half(place)) as i32);
            };
            match half(at) {
                narrow @ 0x4800..0x5000 => literal(4 * (narrow & 0xff)),
                0xf8df => literal(half(at + 2) & 0xfff),
                _ => {}
            }
            let jump = t2::Branch::decode(half(at)).map(|(_, offset)| 4 + offset as u32);
            at += jump.unwrap_or(t2::length(half(at) as u16));
        }
        assert_eq!(loaded, Vec::from_iter(numbers()), "{gap}");
    }
}

#[test]
fn a_table_has_bytes_if_they_reach() {
    for (bytes, expected) in [(20, "cmp bhs tbb"), (200, "cmp bhs tbh")] {
        let switch = |b: &mut Builder<'_>, p: &[Value]| {
            let targets: Vec<_> = (0..6).map(|_| block(b, 0.2)).collect();
            let cases = (1..6).map(|target| (target as i32 - 1, target)).collect();
            b.end(Terminator::Switch { key: p[1], cases, targets: targets.clone() });
            for target in targets {
                b.block = target;
                pad(b, p[0], bytes);
                b.end(Terminator::Return(None));
            }
            None
        };
        assert!(text(&[OBJECT, Type::Int], switch).starts_with(expected), "{bytes}");
    }
}
