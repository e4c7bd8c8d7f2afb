//! Every question of the view, and every type that a question, an answer or the result holds.
//!
//! A new question is one more line, and a new field or variant one more word. Whatever is missing
//! here is a compile error. Any change makes a new [`fingerprint`], so old files are never misread.

use super::codec::{Decode, Decoder, Encode, Encoder, Space};
use super::codec::{convert, enumerations, ids, structures};
use super::replay::Answers;
use super::{Recorder, questions};
use ibrik_classfile::{Code, ConstantPool, Handler, Instruction, InvokeKind, Kind, Line};
use ibrik_compiler::backend::output::*;
use ibrik_compiler::view::*;
use ibrik_compiler::*;
use ibrik_image::class::ClassTraits;
use ibrik_image::frames::PointTraits;
use ibrik_image::kernel::{ABI_HASH, Service, Stub};
use ibrik_image::object::ObjectRef;
use ibrik_image::{Address, Isa};
use ibrik_runtime_core::intrinsic::{Intrinsic, MemoryOrder};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

questions! {
    method(method: MethodId) -> MethodInfo<'_>;
    class(class: ClassId) -> ClassInfo<'_>;
    helper(helper: Helper) -> MethodId;
    has_threads() -> bool;
    observes_locks() -> bool;
    profile(callers: &[(MethodId, u32)], method: MethodId) -> Option<Profile>;
    is_live(method: MethodId, pc: u32) -> bool;
    constant(method: MethodId, pc: u32) -> Result<Constant, Failure>;
    class_operand(method: MethodId, pc: u32) -> Result<ClassOperand, Failure>;
    catches(method: MethodId, index: usize) -> Catch;
    field_access(method: MethodId, pc: u32) -> Result<FieldAccess, Failure>;
    call(method: MethodId, pc: u32) -> Result<Call, Failure>;
    selector(selector: SelectorId) -> SelectorInfo<'_>;
    select(selector: SelectorId, class: ClassId) -> Option<MethodId>;
    is_subtype(class: ClassId, of: ClassId) -> bool;
    concrete_subtypes(class: ClassId) -> Option<&[ClassId]>;
    array_class(element: Kind) -> ClassId;
    mirror(class: ClassId) -> Option<ObjectRef>;
    class_of(object: ObjectRef) -> ClassId;
    fixed_field(object: Option<ObjectRef>, field: FieldId) -> Option<Constant>;
    array_length(array: ObjectRef) -> Option<u32>;
    fixed_element(array: ObjectRef, index: u32) -> Option<Constant>;
}

structures! {
    Options { isa dispatch goal verify }

    MethodInfo<'a> { class name parameters result code intrinsic service traits callers }
    ValueType { kind class is_exact is_non_null }
    ClassInfo<'a> { name traits size depth interface_id component is_leaf }
    ClassOperand { class initialize }
    Failure { thrower message }
    FieldAccess { field value_type offset is_volatile is_final is_unread initialize }
    Call { method result selector interface initialize }
    Profile { calls work work_everywhere hot_count edges classes }
    SelectorInfo<'a> { receivers has_array_receivers table coverage }
    Assumption { selector class method }

    CompiledMethod { code frame_bytes points positions guards lines calls statements homes }
    Guard { offset word assumption }
    Relocation { offset kind symbol addend }
    Point { offset frame_bytes traits reference_registers reference_slots position handler cache }
    Position { method pc caller }
    CallCounts { inlined direct cached vtable imt }
    Home { slot is_reference }
}

enumerations! {
    Isa { Aarch64, Mips64, Thumb2Single, Thumb2Double }
    Dispatch { Caches, Tables }
    Goal { Speed, Size }

    Kind { Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference }
    Constant { Int(a), Long(a), Float(a), Double(a), Null, Object(a), Held(a b c) }
    Coverage { Complete, SoFar(a), Sample }
    Catch { Everything, Class(a), Nothing }
    TableSlot { Vtable(a), Imt { interface slot key conflicts } }
    MemoryOrder { Plain, Acquire, Release, Volatile }
    Intrinsic {
        Get(a b), Put(a b), CompareAndSet(a), Peek(a), PeekConstant(a), Poke(a), Fence(a),
        ClassRecord, ThreadRecord, NewReferenceArray, IsBelow, GetClass, BitCast(a), Sqrt, Floor,
        Ceil, Rint, Abs(a), Min(a), Max(a), MultiplyHigh, LeadingZeros(a), TrailingZeros(a),
        BitCount(a), ReverseBytes(a), RotateLeft(a), RotateRight(a),
        GetUnaligned(a), PutUnaligned(a), MultiplyHighUnsigned, CallCode,
    }

    Symbol {
        Method(a), Class(a), Init(a), Object(a), Static(a), Service(a), Stub(a), DispatchStub(a),
        Own,
    }
    Stub { Poll, NewObject, NewArray, CacheMiss, StackOverflow }
    RelocationKind { Word, Branch26, Branch24, Jump26, Upper16, Lower16 }
}

convert! {
    Service as usize, |it| it as usize, |it| Service::ALL.get(it).copied();
    Helper as usize, |it| it as usize, |it| Helper::ALL.get(it).copied();
    MethodTraits as u16, |it| it.bits(), MethodTraits::from_bits;
    ClassTraits as u32, |it| it.bits(), ClassTraits::from_bits;
    PointTraits as u32, |it| it.bits(), PointTraits::from_bits;
}

ids! {
    ClassId: Class, |it| it.0, |it| Some(ClassId(it));
    MethodId: Method, |it| it.0, |it| Some(MethodId(it));
    FieldId: Field, |it| it.0, |it| Some(FieldId(it));
    SelectorId: Selector, |it| it.0, |it| Some(SelectorId(it));
    ObjectRef: Object, |it| it.address().0, |it| ObjectRef::at(Address(it));
}

/// Only what the compiler may read. It learns of the constant pool by asking, and of lines only
/// where they start, so an edit above a method does not change it.
impl Encode for Code {
    fn encode(&self, to: &mut Encoder) {
        to.blob(&self.bytes);
        to.put(&(self.max_stack, self.max_locals));
        to.put(&Vec::from_iter(self.handlers.iter().map(|it| (it.start, it.end, it.target))));
        to.put(&Vec::from_iter(self.lines.iter().map(|line| line.pc)));
        // An `ldc` of such a constant decodes as a call.
        let computed = self.instructions().flatten().filter_map(|(_, it)| match it {
            Instruction::Invoke(InvokeKind::Constant, index) => Some(index),
            _ => None,
        });
        to.put(&Vec::from_iter(computed));
    }
}

impl<'a> Decode<'a> for &'a Code {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        let (bytes, (max_stack, max_locals)) = (from.blob()?.into(), from.get()?);
        let handler = |(start, end, target)| Handler { start, end, target, catch_type: None };
        let handlers = from.get::<Vec<_>>()?.into_iter().map(handler).collect();
        let lines = from.get::<Vec<_>>()?.into_iter().map(|pc| Line { pc, line: 0 }).collect();
        let mut pool = ConstantPool::default();
        for index in from.get::<Vec<u16>>()?.into_iter().map(usize::from) {
            let length = pool.constants.len().max(index + 1);
            pool.constants.resize(length, ibrik_classfile::Constant::Unusable);
            pool.constants[index] = ibrik_classfile::Constant::MethodType("()V".into());
        }
        let pool = pool.into();
        let code = Code { bytes, max_stack, max_locals, handlers, lines, pool, ..Code::default() };
        Some(from.arena.alloc(code))
    }
}

impl Encode for MachineCode {
    fn encode(&self, to: &mut Encoder) {
        let MachineCode { bytes, relocations } = self;
        to.blob(bytes);
        to.put(relocations);
    }
}

impl Decode<'_> for MachineCode {
    fn decode(from: &mut Decoder) -> Option<Self> {
        Some(MachineCode { bytes: from.blob()?.into(), relocations: from.get()? })
    }
}

/// Tells this schema from others.
pub fn fingerprint() -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(ABI_HASH);
    hasher.update(include_bytes!("schema.rs"));
    Helper::ALL.iter().for_each(|helper| hasher.update(helper.java_name().as_bytes()));
    hasher.finalize()
}
