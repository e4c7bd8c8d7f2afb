//! All that the compiler may know of classes.
//!
//! The view is read-only, and every answer is plain data, so a record of the questions is both a
//! method's dependencies and enough to compile it again. Instructions are named by method and
//! bytecode offset; the view has already resolved them and checked access.
//!
//! The bytecode is verified or trusted. A value declared as a class has that class, but a declared
//! interface type proves nothing.

use alloc::vec::Vec;
use ibrik_classfile::{Code, Kind};
use ibrik_image::class::ClassTraits;
use ibrik_image::kernel::Service;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

pub trait View {
    fn method(&self, method: MethodId) -> MethodInfo<'_>;
    fn class(&self, class: ClassId) -> ClassInfo<'_>;
    fn helper(&self, helper: Helper) -> MethodId;

    /// False if the program can never start a second thread.
    fn has_threads(&self) -> bool;

    /// False if it can neither start a thread, nor wait, notify or ask whether it holds a lock.
    fn observes_locks(&self) -> bool;

    /// What the method did in a recorded run, when it was reached through these calls. Each is a
    /// method and an offset, the outermost first. `None` if it never ran, or there is no such run.
    fn profile(&self, callers: &[(MethodId, u32)], method: MethodId) -> Option<Profile>;

    /// False if the instruction never runs. An edge that leads to it is never taken, and nothing
    /// else may be asked about it. That includes falling through, and a method's first instruction.
    fn is_live(&self, method: MethodId, pc: u32) -> bool;

    /// The operand of an `ldc`.
    fn constant(&self, method: MethodId, pc: u32) -> Result<Constant, Failure>;

    /// The class that a `new`, `checkcast` or `instanceof` names, or the array class that a
    /// `newarray`, `anewarray` or `multianewarray` makes. A cast or test of null does not fail.
    fn class_operand(&self, method: MethodId, pc: u32) -> Result<ClassOperand, Failure>;

    /// What the entry of the exception table at `index` catches.
    fn catches(&self, method: MethodId, index: usize) -> Catch;

    fn field_access(&self, method: MethodId, pc: u32) -> Result<FieldAccess, Failure>;

    /// Any of the five invocations. An `invokedynamic` is a direct call of a static method.
    fn call(&self, method: MethodId, pc: u32) -> Result<Call, Failure>;

    fn selector(&self, selector: SelectorId) -> SelectorInfo<'_>;

    /// What a receiver of this very class selects, if the view can tell. It is asked only where the
    /// receivers are not all listed.
    fn select(&self, selector: SelectorId, class: ClassId) -> Option<MethodId>;

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool;

    /// Every class of which a value of this type can be an instance. `None` if they cannot be
    /// listed, as for any type that arrays or proxies have.
    fn concrete_subtypes(&self, class: ClassId) -> Option<&[ClassId]>;

    /// The class of the arrays whose elements are of this primitive kind, or of `Object[]`.
    fn array_class(&self, element: Kind) -> ClassId;

    /// The `java.lang.Class` of a class that has instances, or static synchronized methods. `None`
    /// if it can move, and so must be read from the class's record.
    fn mirror(&self, class: ClassId) -> Option<ObjectRef>;

    fn class_of(&self, object: ObjectRef) -> ClassId;

    /// The value of a field, if it is the same whenever code can read it. Without an object,
    /// as for a static, it must be the same in all of them.
    fn fixed_field(&self, object: Option<ObjectRef>, field: FieldId) -> Option<Constant>;

    /// `None` if the object is no array.
    fn array_length(&self, array: ObjectRef) -> Option<u32>;

    /// The value of an element that exists and never changes.
    fn fixed_element(&self, array: ObjectRef, index: u32) -> Option<Constant>;
}

/// Floating-point values are raw bits. An object is one of the heap snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
    Object(ObjectRef),
    /// An object that can move, in a static that never changes. With its class and any length.
    Held(FieldId, ClassId, Option<u32>),
}

/// It may be wrong in any way, so it can only choose among code that is right.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub calls: u64,
    /// The calls and branches in it and in all that it called: here, and through any callers.
    pub work: u64,
    pub work_everywhere: u64,
    /// Code that ran this often is hot.
    pub hot_count: u64,
    /// `(from, to, count)` for the branches and switches, ascending. What is not listed is zero.
    pub edges: Vec<(u32, u32, u64)>,
    /// `(offset, class, count)` for what was a receiver, was cast or was tested. `None` is null, an
    /// array, or a class that is gone.
    pub classes: Vec<(u32, Option<ClassId>, u64)>,
}

/// An instruction that cannot be linked. It becomes the static call `thrower(message)`, which
/// never returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    pub thrower: MethodId,
    pub message: ObjectRef,
}

#[derive(Clone, Copy)]
pub struct MethodInfo<'a> {
    pub class: ClassId,
    pub name: &'a str,
    /// The receiver, if there is one, comes first.
    pub parameters: &'a [ValueType],
    pub result: Option<ValueType>,
    /// `None` only for a service, or an intrinsic that every back end must implement.
    pub code: Option<&'a Code>,
    pub intrinsic: Option<Intrinsic>,
    pub service: Option<Service>,
    pub traits: MethodTraits,
    /// How many live instructions in the whole program can call it.
    pub callers: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MethodTraits: u16 {
        const STATIC = 1 << 0;
        const SYNCHRONIZED = 1 << 1;
        const ALWAYS_INLINE = 1 << 2;
        const NEVER_INLINE = 1 << 3;
        /// Seldom runs, like a slow path or a class initializer: a call to it is cold too.
        const COLD = 1 << 4;
        const NEVER_RETURNS = 1 << 5;
        /// Belongs to the JDK or the overlay, not to the user's class path.
        const PLATFORM = 1 << 6;
        /// Probably called many times.
        const HOT = 1 << 7;
        /// Counts what it does, for a profile.
        const COUNTED = 1 << 8;
        /// A `valueOf` that gives a box, new or cached, whose one field holds the argument.
        const BOXES = 1 << 9;
        /// A poll in a loop of its own may end its thread, and one in an inlined library's may not.
        const STOPPABLE = 1 << 10;
        /// A debugger can stop at each of its lines, and read and write its locals.
        const DEBUGGABLE = 1 << 15;
    }
}

/// The type of a parameter, a result or a field: as declared, or as the whole program proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    pub kind: Kind,
    /// A class that every such reference is an instance of. Never one that only a declaration of
    /// an interface, or of an array of them, vouches for.
    pub class: Option<ClassId>,
    /// `class` is the very class of every such reference, not a superclass.
    pub is_exact: bool,
    pub is_non_null: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassInfo<'a> {
    pub name: &'a str,
    /// This and the next three are what the class record will hold.
    pub traits: ClassTraits,
    pub size: u32,
    pub depth: u32,
    /// Zero for an interface whose id only the board will know.
    pub interface_id: u32,
    /// For an array: its elements' kind, and their class, which may be an interface.
    pub component: Option<(Kind, ClassId)>,
    /// No other class is a subtype, so a cast to it is one comparison.
    pub is_leaf: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassOperand {
    pub class: ClassId,
    /// For `new`: the class may not be initialized yet.
    pub initialize: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Catch {
    Everything,
    Class(ClassId),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldAccess {
    pub field: FieldId,
    pub value_type: ValueType,
    /// `None` for a static, which has a symbol of its own.
    pub offset: Option<u32>,
    pub is_volatile: bool,
    /// Written only by the constructors or the initializer of its class.
    pub is_final: bool,
    /// Nothing ever reads the field, not even the collector: a store need only make its checks.
    pub is_unread: bool,
    /// A class that may not be initialized yet, and must be first.
    pub initialize: Option<ClassId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// What the instruction resolves to. It gives the signature, and may be abstract.
    pub method: MethodId,
    /// What this call gives, which may be narrower than what `method` declares.
    pub result: Option<ValueType>,
    /// `None` if `method` itself is what runs.
    pub selector: Option<SelectorId>,
    /// The interface that the receiver must implement, however the call is bound. Inline caches
    /// and dispatch stubs test it themselves.
    pub interface: Option<ClassId>,
    /// A class that may not be initialized yet, and must be first.
    pub initialize: Option<ClassId>,
}

ibrik_runtime_core::id!(
    /// A method together with the class or interface through which it is called.
    SelectorId, "selector"
);

#[derive(Clone, Copy, Debug)]
pub struct SelectorInfo<'a> {
    /// Each class that a receiver can have, with the method it selects. If there is none, the
    /// receiver is null or lacks the interface.
    pub receivers: &'a [(ClassId, MethodId)],
    /// Classes that are made on the board can be receivers too. Each selects what a listed class
    /// does whose subtypes cannot be listed: for an array, `Object`.
    pub has_array_receivers: bool,
    /// `None` if all receivers select the same method: the call must then be made direct.
    pub table: Option<TableSlot>,
    pub coverage: Coverage,
}

/// How much a selector's list of receivers says. Unless it is complete, the selector has a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Complete,
    /// It lacks only the subtypes of this, the class that the call names, that are yet to be loaded.
    SoFar(ClassId),
    /// It has those that the call is likely to meet.
    Sample,
}

/// Every subtype of `class` that can be a receiver selects `method`. Whoever loads one that does
/// not must first patch the guards that stand for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assumption {
    pub selector: SelectorId,
    pub class: ClassId,
    pub method: MethodId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableSlot {
    Vtable(u32),
    /// `conflicts` is false if no receiver's IMT has a conflict table in this slot.
    Imt {
        interface: ClassId,
        slot: u32,
        key: u32,
        conflicts: bool,
    },
}

ibrik_image::java_methods! {
    /// Static methods that compiled code calls or inlines. An `int` in the place of a class is the
    /// address of its record.
    pub enum Helper {
        ThrowNullPointer = "throwNullPointer" "()V",
        /// `(index, length)`.
        ThrowIndexOutOfBounds = "throwIndexOutOfBounds" "(II)V",
        ThrowDivideByZero = "throwDivideByZero" "()V",
        /// `(object, class)`.
        ThrowClassCast = "throwClassCast" "(Ljava/lang/Object;I)V",
        /// `(receiver, interface)`.
        ThrowIncompatibleReceiver = "throwIncompatibleReceiver" "(Ljava/lang/Object;I)V",
        /// `(array, value)`: throws unless the array, which is not null, can hold the value.
        CheckStore = "checkStore" "([Ljava/lang/Object;Ljava/lang/Object;)V",
        /// `(class, supertype)`, for what neither display nor interface table can answer.
        IsSubtype = "isSubtype" "(II)Z",
        /// These two take an object that is not null.
        MonitorEnter = "monitorEnter" "(Ljava/lang/Object;)V",
        MonitorExit = "monitorExit" "(Ljava/lang/Object;)V",
        /// `(class, lengths)`.
        NewMultiArray = "newMultiArray" "(I[I)Ljava/lang/Object;",
        /// `(method, sites, edges)` and `(site, object)`: see [`crate::profile`].
        CountCall = "countCall" "(III)I",
        CountClass = "countClass" "(ILjava/lang/Object;)V",

        // From here on they stand in for instructions. Floating point is passed as its bits.
        Divide = "divide" "(JJ)J",
        Remainder = "remainder" "(JJ)J",
        AddDoubles = "addDoubles" "(JJ)J",
        MultiplyDoubles = "multiplyDoubles" "(JJ)J",
        DivideDoubles = "divideDoubles" "(JJ)J",
        SquareRoot = "squareRoot" "(J)J",
        /// Its sign is the answer, and a NaN counts as greater.
        CompareDoubles = "compareDoubles" "(JJ)I",
        LongToDouble = "longToDouble" "(J)J",
        LongToFloat = "longToFloat" "(J)I",
        DoubleToLong = "doubleToLong" "(J)J",
        DoubleToInt = "doubleToInt" "(J)I",
        FloatToDouble = "floatToDouble" "(I)J",
        DoubleToFloat = "doubleToFloat" "(J)I",
    }
}

/// The class that declares the helpers from [`Helper::Divide`] on. The others are among the hooks.
pub const ARITHMETIC_CLASS: &str = "ibrik/vm/Arithmetic";
