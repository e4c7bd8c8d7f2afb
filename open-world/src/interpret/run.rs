//! The loop over one frame's operations.

use super::objects::Variable;
use super::{Frame, Host};
use crate::catalog::Helper;
use crate::code::{Op, Opcode, Site, transfer};
use bytemuck::Contiguous;
use core::cmp::Ordering::{self, Greater, Less};
use core::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use core::sync::atomic::fence;
use ibrik_image::Address;
use ibrik_image::object::{LENGTH_OFFSET, ObjectRef};
use ibrik_runtime_core::machine::Thrown;
use ibrik_runtime_core::math::{fmod, fmodf};

/// What a register can be given.
trait Value {
    fn store<H: Host>(self, frame: &mut Frame<H>, register: u32);
}

macro_rules! values {
    (words: $($word:ty),*; others: $($other:ty),*) => {
        $(impl Value for $word {
            #[inline(always)]
            fn store<H: Host>(self, frame: &mut Frame<H>, register: u32) {
                frame.set_word(register, self as u32);
            }
        })*
        $(impl Value for $other {
            #[inline(always)]
            fn store<H: Host>(self, frame: &mut Frame<H>, register: u32) {
                frame.set(register, self);
            }
        })*
    };
}
values!(words: bool, i8, u16, i16, i32, u32; others: i64, u64, f32, f64);

fn order<T: PartialOrd>(left: T, right: T, unordered: Ordering) -> i32 {
    left.partial_cmp(&right).unwrap_or(unordered) as i32
}

/// Runs from `op` until the method returns or throws.
#[inline(never)]
pub(super) fn run<H: Host>(mut frame: Frame<H>, mut op: Address) -> Result<u64, Thrown> {
    let mut host = frame.host;

    // Each field is read where it is needed, which keeps the dispatch short.
    macro_rules! operand {
        ($field:ident) => {
            host.read::<Op>(op).$field
        };
        ($field:ident: $type:ty) => {
            frame.get::<$type>(operand!($field))
        };
    }
    macro_rules! result {
        ($value:expr) => {{
            let value = $value;
            value.store(&mut frame, operand!(a))
        }};
    }
    macro_rules! jump {
        ($target:expr) => {{
            op = $target;
            continue;
        }};
    }
    macro_rules! jump_if {
        ($condition:expr) => {
            if $condition {
                jump!(Address(operand!(c)))
            }
        };
    }
    /// Leaves the inner loop with the exception, if there is one.
    macro_rules! attempt {
        ($outcome:expr) => {
            match $outcome {
                Ok(value) => value,
                Err(thrown) => break thrown,
            }
        };
    }
    macro_rules! unary {
        ($type:ty, $compute:expr) => { result!($compute(operand!(b: $type))) };
        ($type:ty as $to:ty) => { result!(operand!(b: $type) as $to) };
    }
    macro_rules! binary {
        ($type:ty, $method:ident) => { result!(operand!(b: $type).$method(operand!(c: _))) };
        ($type:ty, $operator:tt) => { result!(operand!(b: $type) $operator operand!(c: $type)) };
    }
    macro_rules! divide {
        ($type:ty, $method:ident) => {
            match operand!(c: $type) {
                0 => break frame.raise(op, Helper::ThrowDivideByZero, [0, 0]),
                divisor => result!(operand!(b: $type).$method(divisor)),
            }
        };
    }
    macro_rules! compare {
        ($type:ty, $unordered:expr) => {
            result!(order(operand!(b: $type), operand!(c: $type), $unordered))
        };
    }
    /// Does `$access` to the field at `$address`.
    macro_rules! field {
        ($is_static:literal, |$address:ident| $access:expr) => {{
            let (place, object) = (operand!(c), if $is_static { 0 } else { operand!(b: u32) });
            if place != 0 && ($is_static || object != 0) {
                if $is_static {
                    fence(Acquire);
                }
                let $address = Address(object + place);
                $access
            } else {
                let Variable { address: $address, is_volatile } =
                    attempt!(frame.variable(op, $is_static));
                is_volatile.then(|| fence(SeqCst));
                $access;
                is_volatile.then(|| fence(SeqCst));
            }
        }};
    }
    macro_rules! get {
        ($is_static:literal, $type:ty) => {
            field!($is_static, |address| result!(host.read::<$type>(address)))
        };
    }
    macro_rules! put {
        ($is_static:literal, $type:ty) => {
            field!($is_static, |address| host.write(address, operand!(a: $type)))
        };
    }
    macro_rules! load {
        ($type:ty) => {
            result!(host.read::<$type>(attempt!(frame.element(op, size_of::<$type>().ilog2()))))
        };
    }
    macro_rules! store {
        ($type:ty) => {{
            let element = attempt!(frame.element(op, size_of::<$type>().ilog2()));
            host.write(element, operand!(a: $type))
        }};
    }

    loop {
        let Thrown(exception) = loop {
            use Opcode::*;
            match Opcode::from_integer(operand!(opcode)).expect("the translator wrote it") {
                Move => result!(operand!(b: u64)),
                Constant => result!(operand!(b)),
                WideConstant => result!(u64::from(operand!(c)) << 32 | u64::from(operand!(b))),
                Literal => result!(host.read::<u32>(attempt!(frame.link(op)).target)),

                Increment => result!(operand!(b: u32).wrapping_add(operand!(c))),
                AddInt => binary!(i32, wrapping_add),
                SubInt => binary!(i32, wrapping_sub),
                MulInt => binary!(i32, wrapping_mul),
                DivInt => divide!(i32, wrapping_div),
                RemInt => divide!(i32, wrapping_rem),
                ShlInt => binary!(i32, wrapping_shl),
                ShrInt => binary!(i32, wrapping_shr),
                UshrInt => binary!(u32, wrapping_shr),
                AndInt => binary!(i32, &),
                OrInt => binary!(i32, |),
                XorInt => binary!(i32, ^),
                AddLong => binary!(i64, wrapping_add),
                SubLong => binary!(i64, wrapping_sub),
                MulLong => binary!(i64, wrapping_mul),
                DivLong => divide!(i64, wrapping_div),
                RemLong => divide!(i64, wrapping_rem),
                ShlLong => binary!(i64, wrapping_shl),
                ShrLong => binary!(i64, wrapping_shr),
                UshrLong => binary!(u64, wrapping_shr),
                AndLong => binary!(i64, &),
                OrLong => binary!(i64, |),
                XorLong => binary!(i64, ^),
                AddFloat => binary!(f32, +),
                SubFloat => binary!(f32, -),
                MulFloat => binary!(f32, *),
                DivFloat => binary!(f32, /),
                RemFloat => result!(fmodf(operand!(b: f32), operand!(c: f32))),
                AddDouble => binary!(f64, +),
                SubDouble => binary!(f64, -),
                MulDouble => binary!(f64, *),
                DivDouble => binary!(f64, /),
                RemDouble => result!(fmod(operand!(b: f64), operand!(c: f64))),
                NegateInt => unary!(i32, i32::wrapping_neg),
                NegateLong => unary!(i64, i64::wrapping_neg),
                NegateFloat => result!(operand!(b: u32) ^ 1 << 31),
                NegateDouble => result!(operand!(b: u64) ^ 1 << 63),

                // Rust's casts round and saturate exactly as Java's do.
                IntToBoolean => result!(operand!(b: u32) & 1),
                IntToByte => unary!(i32 as i8),
                IntToChar => unary!(i32 as u16),
                IntToShort => unary!(i32 as i16),
                IntToLong => unary!(i32, i64::from),
                IntToFloat => unary!(i32 as f32),
                IntToDouble => unary!(i32, f64::from),
                LongToInt => unary!(i64 as i32),
                LongToFloat => unary!(i64 as f32),
                LongToDouble => unary!(i64 as f64),
                FloatToInt => unary!(f32 as i32),
                FloatToLong => unary!(f32 as i64),
                FloatToDouble => unary!(f32, f64::from),
                DoubleToInt => unary!(f64 as i32),
                DoubleToLong => unary!(f64 as i64),
                DoubleToFloat => unary!(f64 as f32),
                CompareLong => compare!(i64, Less),
                CompareFloatLess => compare!(f32, Less),
                CompareFloatGreater => compare!(f32, Greater),
                CompareDoubleLess => compare!(f64, Less),
                CompareDoubleGreater => compare!(f64, Greater),

                IfEq => jump_if!(operand!(a: i32) == operand!(b: i32)),
                IfNe => jump_if!(operand!(a: i32) != operand!(b: i32)),
                IfLt => jump_if!(operand!(a: i32) < operand!(b: i32)),
                IfGe => jump_if!(operand!(a: i32) >= operand!(b: i32)),
                IfGt => jump_if!(operand!(a: i32) > operand!(b: i32)),
                IfLe => jump_if!(operand!(a: i32) <= operand!(b: i32)),
                IfZero => jump_if!(operand!(a: i32) == 0),
                IfNotZero => jump_if!(operand!(a: i32) != 0),
                IfNegative => jump_if!(operand!(a: i32) < 0),
                IfNotNegative => jump_if!(operand!(a: i32) >= 0),
                IfPositive => jump_if!(operand!(a: i32) > 0),
                IfNotPositive => jump_if!(operand!(a: i32) <= 0),
                Goto => jump!(Address(operand!(c))),
                Subroutine => {
                    result!(operand!(b));
                    jump!(Address(operand!(c)))
                }
                EndSubroutine => jump!(operand!(a: Address)),
                TableSwitch => {
                    let index = operand!(a: u32).wrapping_sub(host.read::<Op>(op + Op::BYTES).a);
                    let case = if index < operand!(b) { index + 1 } else { 0 };
                    jump!(Address(host.read::<Op>(op + case * Op::BYTES).c))
                }
                LookupSwitch => jump!(look_up(host, op, operand!(a: i32))),
                Poll => {
                    if frame.must_poll() {
                        core::hint::cold_path();
                        frame.stop_at(operand!(site));
                        host.poll()?;
                    }
                    if frame.count_down(op.field(core::mem::offset_of!(Op, c))) {
                        core::hint::cold_path();
                        frame.stop_at(operand!(site));
                        if let Some(outcome) = frame.hand_over(Address(operand!(b)), Some(op)) {
                            return outcome;
                        }
                    }
                }
                Return => return Ok(operand!(a: u64)),
                Throw => match ObjectRef::at(operand!(a: Address)) {
                    Some(exception) => break Thrown(exception),
                    None => break frame.raise(op, Helper::ThrowNullPointer, [0, 0]),
                },
                Catch => jump_if!(attempt!(frame.is_instance(op, operand!(a))) == Some(true)),
                opcode @ (Invoke | InvokeFloat) => {
                    let place =
                        if opcode == Invoke { transfer::INTEGERS } else { transfer::FLOATS };
                    result!(attempt!(frame.invoke(op, place)));
                }

                GetByte => get!(false, i8),
                GetChar => get!(false, u16),
                GetShort => get!(false, i16),
                GetWord => get!(false, u32),
                GetWide => get!(false, u64),
                PutByte => put!(false, u8),
                PutShort => put!(false, u16),
                PutWord => put!(false, u32),
                PutWide => put!(false, u64),
                PutReference => {
                    put!(false, u32);
                    host.mark_card(operand!(b: Address));
                }
                GetStaticByte => get!(true, i8),
                GetStaticChar => get!(true, u16),
                GetStaticShort => get!(true, i16),
                GetStaticWord => get!(true, u32),
                GetStaticWide => get!(true, u64),
                PutStaticByte => put!(true, u8),
                PutStaticShort => put!(true, u16),
                PutStaticWord => put!(true, u32),
                PutStaticWide => put!(true, u64),
                LoadByte => load!(i8),
                LoadChar => load!(u16),
                LoadShort => load!(i16),
                LoadWord => load!(u32),
                LoadWide => load!(u64),
                StoreByte => attempt!(frame.store_byte(op)),
                StoreShort => store!(u16),
                StoreWord => store!(u32),
                StoreWide => store!(u64),
                StoreReference => attempt!(frame.store_reference(op)),

                New => result!(attempt!(frame.new_object(op))),
                NewArray => result!(attempt!(frame.new_array(op, operand!(b: u32)))),
                NewMultiArray => result!(attempt!(frame.new_multi_array(op))),
                ArrayLength => {
                    result!(
                        host.read::<u32>(attempt!(frame.object(op, operand!(b))) + LENGTH_OFFSET)
                    );
                }
                CheckCast => {
                    if attempt!(frame.is_instance(op, operand!(b))) == Some(false) {
                        break frame.failed_cast(op, operand!(b));
                    }
                }
                InstanceOf => result!(attempt!(frame.is_instance(op, operand!(b))) == Some(true)),
                MonitorEnter => attempt!(frame.enter_monitor(op, operand!(b))),
                MonitorExit => attempt!(frame.exit_monitor(op, operand!(b))),
                Publish => fence(Release),
            }
            op += Op::BYTES;
        };
        op = host.read::<Site>(operand!(site)).handler.non_null().ok_or(Thrown(exception))?;
        result!(exception.address().0);
    }
}

/// Where the switch at `op` leads for `key`.
fn look_up(host: impl Host, op: Address, key: i32) -> Address {
    let switch: Op = host.read(op);
    let cases = ibrik_image::Span::new(op + Op::BYTES, switch.b * Op::BYTES).table::<Op>();
    Address(cases.find(&host, key, |case| case.a as i32).unwrap_or(switch).c)
}
