//! Replaces each [`JavaOp`] with loads, tests and calls. Only `Seldom` is left for the end.

use crate::ir::*;
use crate::profile::classes_at;
use crate::view::{Helper, SelectorId, TableSlot, View};
use crate::{CompileError, Dispatch};
use alloc::format;
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_classfile::NanOrder;
use ibrik_image::class::{
    ClassRecord, ClassTraits, DISPLAY_MINIMUM, InitRecord, display_offset, init_state,
    vtable_offset,
};
use ibrik_image::kernel::Service;
use ibrik_runtime_core::ClassId;

struct Expander<'a> {
    b: Builder<'a>,
    view: &'a dyn View,
    /// Where the code after the operation is.
    next: Block,
}

/// Returns whether there was anything to expand.
pub fn expand(f: &mut Function, view: &dyn View, dispatch: Dispatch) -> Result<bool, CompileError> {
    let is_wanted = |&(block, index, value): &(Block, usize, Value)| match f[value].op {
        Op::Java(op) => op != JavaOp::Seldom,
        Op::CompareAndSet(_) => !view.has_threads(),
        op => op == Op::Call(Callee::Service(Service::Throw)) && f.has_landing_pad(block, index),
    };
    let sites: Vec<_> = f.sites().filter(is_wanted).collect();
    let mut changed = false;
    for (block, index, value) in sites.into_iter().rev() {
        // A cache that has met two classes only adds a step on the way to the table.
        let is_call = matches!(f[value].op, Op::Java(JavaOp::Invoke(..)));
        let is_megamorphic = is_call && classes_at(f, view, f[value].position).len() > 1;
        let dispatch = if is_megamorphic { Dispatch::Tables } else { dispatch };
        if let Op::Java(JavaOp::Invoke(selector, interface)) = f[value].op
            && let Some(callee) = self_checking_callee(view, dispatch, selector, interface)
        {
            f[value].op = Op::Call(callee);
            continue;
        }
        let Node { op, args, ty, .. } = f[value].clone();
        let (b, next) = Builder::replacing(f, block, index);
        let mut expander = Expander { b, view, next };
        match op {
            Op::Java(op) => expander.expand(op, &args, ty, dispatch)?,
            Op::CompareAndSet(access) => expander.compare_and_set_alone(access, &args),
            _ => expander.throw_locally(args[0]),
        }
        changed = true;
    }
    Ok(changed)
}

/// What to call, if that makes all of the call's tests itself.
fn self_checking_callee(
    view: &dyn View,
    dispatch: Dispatch,
    selector: SelectorId,
    interface: Option<ClassId>,
) -> Option<Callee> {
    match (view.selector(selector).table?, dispatch) {
        (TableSlot::Imt { .. }, Dispatch::Tables) => Some(Callee::Stub(selector)),
        (TableSlot::Imt { .. }, Dispatch::Caches) => Some(Callee::Cache(selector)),
        (TableSlot::Vtable(_), Dispatch::Caches) if interface.is_none() => {
            Some(Callee::Cache(selector))
        }
        (TableSlot::Vtable(_), _) => None,
    }
}

impl Expander<'_> {
    fn expand(
        &mut self,
        op: JavaOp,
        args: &[Value],
        ty: Option<Type>,
        dispatch: Dispatch,
    ) -> Result<(), CompileError> {
        let next = self.next;
        let result = match op {
            JavaOp::Compare(nan) => Some(self.three_way(nan, [args[0], args[1]])),
            JavaOp::InstanceOf(class) => {
                let [null, no, yes] = [self.b.zero(Type::Reference), self.b.int(0), self.b.int(1)];
                self.b.jump_if(Condition::Eq, [args[0], null], next, &[no]);
                self.jump_if_instance(args[0], class, next, &[yes]);
                Some(no)
            }
            JavaOp::CheckCast(class) => {
                let null = self.b.zero(Type::Reference);
                self.b.jump_if(Condition::Eq, [args[0], null], next, &[]);
                self.require_instance(args[0], class, Helper::ThrowClassCast);
                None
            }
            JavaOp::CheckInterface(interface) => {
                self.require_instance(args[0], interface, Helper::ThrowIncompatibleReceiver);
                None
            }
            JavaOp::CheckStore => self.call(Helper::CheckStore, args),
            JavaOp::MonitorEnter => self.call(Helper::MonitorEnter, args),
            JavaOp::MonitorExit => self.call(Helper::MonitorExit, args),
            JavaOp::Initialize(class) => {
                self.initialize(class);
                None
            }
            JavaOp::Invoke(selector, interface) => {
                let call = self.call_through_vtable(selector, interface, args, ty, dispatch)?;
                ty.map(|_| call)
            }
            JavaOp::Box(method) => self.b.call(self.view, method, args),
            JavaOp::Seldom => None,
        };
        self.b.jump(next, result.as_slice());
        Ok(())
    }

    fn call(&mut self, helper: Helper, args: &[Value]) -> Option<Value> {
        self.b.call(self.view, self.view.helper(helper), args)
    }

    /// The handler is in this very code, so there is nothing to unwind.
    fn throw_locally(&mut self, exception: Value) {
        self.b.effect(Op::Java(JavaOp::Seldom), &[]);
        self.b.jump(self.b.handler.expect("the throw has a landing pad"), &[exception]);
    }

    /// With only one thread, nothing can come between the comparison and the store.
    fn compare_and_set_alone(&mut self, access: Access, args: &[Value]) {
        let access = Access { order: MemoryOrder::Plain, ..access };
        let (address, operands) = args.split_at(access.address_args());
        let (held, [no, yes]) = (self.b.load(access, address), [self.b.int(0), self.b.int(1)]);
        self.b.jump_if(Condition::Ne, [held, operands[0]], self.next, &[no]);
        self.b.effect(Op::Store(access), &[address, &operands[1..]].concat());
        self.b.jump(self.next, &[yes]);
    }

    fn three_way(&mut self, nan: NanOrder, operands: [Value; 2]) -> Value {
        let [less, equal, greater] = [-1, 0, 1].map(|result| self.b.int(result));
        let (ordered, results) = match nan {
            NanOrder::Less => (Condition::Gt, [greater, less]),
            NanOrder::Greater => (Condition::Lt, [less, greater]),
        };
        let unequal = self.b.select(ordered, operands, results);
        self.b.select(Condition::Eq, operands, [equal, unequal])
    }

    fn initialize(&mut self, class: ClassId) {
        let record = self.b.symbol(Symbol::Init(class));
        let state = Access::plain(Kind::Int, offset_of!(InitRecord, state) as i32, Alias::Runtime);
        let state = self.b.load(Access { order: MemoryOrder::Acquire, ..state }, &[record]);
        let done = self.b.int(init_state::INITIALIZED as i32);
        self.b.jump_if(Condition::Eq, [state, done], self.next, &[]);
        self.b.effect(Op::Call(Callee::Service(Service::Initialize)), &[record]);
    }

    fn call_through_vtable(
        &mut self,
        selector: SelectorId,
        interface: Option<ClassId>,
        args: &[Value],
        ty: Option<Type>,
        dispatch: Dispatch,
    ) -> Result<Value, CompileError> {
        let Some(TableSlot::Vtable(slot)) = self.view.selector(selector).table else {
            return Err(CompileError::Internal(format!(
                "{selector:?} has neither one target nor a table"
            )));
        };
        self.b.effect(Op::NullCheck, &args[..1]);
        if let Some(interface) = interface {
            self.require_instance(args[0], interface, Helper::ThrowIncompatibleReceiver);
        }
        if dispatch == Dispatch::Caches {
            return Ok(self.b.emit(Op::Call(Callee::Cache(selector)), args, ty));
        }
        let class = self.b.load(Access::CLASS, &args[..1]);
        let mut args = Args::from_slice(args);
        args.push(self.record_word(class, vtable_offset(slot) as i32));
        Ok(self.b.emit(Op::Call(Callee::Indirect), &args, ty))
    }

    fn record_word(&mut self, record: Value, offset: i32) -> Value {
        self.b.load(Access::plain(Kind::Int, offset, Alias::Immutable), &[record])
    }

    fn require_instance(&mut self, object: Value, class: ClassId, thrower: Helper) {
        let passed = self.b.f.add_block();
        self.jump_if_instance(object, class, passed, &[]);
        let record = self.b.class(class);
        self.call(thrower, &[object, record]);
        self.b.block = passed;
    }

    /// Jumps if the object, which is not null, is an instance of `wanted`, and otherwise goes on.
    fn jump_if_instance(&mut self, object: Value, wanted: ClassId, target: Block, args: &[Value]) {
        let info = self.view.class(wanted);
        let class = self.b.load(Access::CLASS, &[object]);
        let in_display = info.traits.contains(ClassTraits::IN_DISPLAY);
        let leaf = [wanted];
        let few = match self.view.concrete_subtypes(wanted) {
            Some(classes) => (classes.len() <= if in_display { 1 } else { 2 }).then_some(classes),
            None => info.is_leaf.then_some(&leaf[..]),
        };
        if let Some(classes) = few {
            for &candidate in classes {
                let record = self.b.class(candidate);
                self.b.jump_if(Condition::Eq, [class, record], target, args);
            }
            return;
        }
        let failed = self.b.f.add_block();
        let operands = if info.traits.contains(ClassTraits::INTERFACE) {
            let id = match info.interface_id {
                0 => {
                    let record = self.b.class(wanted);
                    self.record_word(record, offset_of!(ClassRecord, interface_id) as i32)
                }
                id => self.b.int(id as i32),
            };
            let mask = self.record_word(class, offset_of!(ClassRecord, interface_mask) as i32);
            let table = self.record_word(class, offset_of!(ClassRecord, interfaces) as i32);
            let at = self.b.binary(Binary::And, mask, id);
            let entry = Access { shift: Some(0), ..Access::plain(Kind::Char, 0, Alias::Immutable) };
            [self.b.load(entry, &[table, at]), id]
        } else if !in_display {
            let record = self.b.class(wanted);
            let answer = self.call(Helper::IsSubtype, &[class, record]);
            [answer.expect("the helper has a result"), self.b.int(1)]
        } else if info.depth == 0 {
            [class, class]
        } else {
            if info.depth > DISPLAY_MINIMUM {
                let depth = self.record_word(class, offset_of!(ClassRecord, depth) as i32);
                let needed = self.b.int(info.depth as i32);
                self.b.jump_if(Condition::Lt, [depth, needed], failed, &[]);
            }
            [self.record_word(class, display_offset(info.depth)), self.b.class(wanted)]
        };
        self.b.jump_if(Condition::Eq, operands, target, args);
        self.b.jump(failed, &[]);
        self.b.block = failed;
    }
}
