//! Constants, fields, arrays, allocation, casts and monitors.

use super::{Flow, Result, Translator};
use crate::ir::*;
use crate::view::{ClassOperand, Constant, Failure, FieldAccess, Helper};
use ibrik_classfile::{FieldOp, Instruction};
use ibrik_runtime_core::ClassId;

impl Const {
    /// `None` if it must be loaded.
    pub(crate) fn of(constant: Constant) -> Option<Const> {
        Some(match constant {
            Constant::Int(int) => Const::Int(int),
            Constant::Long(long) => Const::Long(long),
            Constant::Float(bits) => Const::Float(bits),
            Constant::Double(bits) => Const::Double(bits),
            Constant::Null => Const::Null,
            Constant::Object(object) => Const::Symbol(Symbol::Object(object)),
            Constant::Held(..) => return None,
        })
    }
}

impl Translator<'_> {
    pub(super) fn object_instruction(&mut self, instruction: Instruction) -> Result<Flow> {
        use Instruction as I;
        match instruction {
            I::Ldc(_) => match self.view.constant(self.method, self.pc) {
                Ok(constant) => self.push_fixed(constant),
                Err(failure) => return Ok(self.fail(failure)),
            },
            I::Field(op, _) => match self.view.field_access(self.method, self.pc) {
                Ok(field) => self.access_field(op, field)?,
                Err(failure) => return Ok(self.fail(failure)),
            },
            I::ArrayLoad(kind) => {
                let address = self.pop_array()?;
                self.check_index(address);
                self.stack.push(self.b.load(Access::element(kind), &address));
            }
            I::ArrayStore(kind) => self.store_element(kind)?,
            I::ArrayLength => {
                let array = self.pop()?;
                let length = self.length(array);
                self.stack.push(length);
            }
            I::MonitorEnter | I::MonitorExit => {
                let object = self.pop()?;
                let enters = instruction == I::MonitorEnter;
                let op = if enters { JavaOp::MonitorEnter } else { JavaOp::MonitorExit };
                self.b.effect(Op::NullCheck, &[object]);
                self.b.effect(Op::Java(op), &[object]);
            }
            _ => match self.view.class_operand(self.method, self.pc) {
                Ok(operand) => self.class_instruction(instruction, operand)?,
                Err(failure) => return self.fail_unless_null(instruction, failure),
            },
        }
        Ok(Flow::Continues)
    }

    fn push_fixed(&mut self, constant: Constant) {
        self.stack.extend(Const::of(constant).map(|it| self.b.f.constant(it)));
        if let Constant::Held(word, class, _) = constant {
            let word = self.b.symbol(Symbol::Static(word));
            let object = self.b.load(Access::plain(Kind::Reference, 0, Alias::Immutable), &[word]);
            self.b.f[object].fact = Fact::exactly(class);
            self.stack.push(object);
        }
    }

    pub(super) fn fail(&mut self, failure: Failure) -> Flow {
        let message = self.b.symbol(Symbol::Object(failure.message));
        self.b.call(self.view, failure.thrower, &[message]);
        Flow::Ends
    }

    /// A cast or a test of null resolves nothing.
    fn fail_unless_null(&mut self, instruction: Instruction, failure: Failure) -> Result<Flow> {
        let result = match instruction {
            Instruction::CheckCast(_) => Const::Null,
            Instruction::InstanceOf(_) => Const::Int(0),
            _ => return Ok(self.fail(failure)),
        };
        let operands = [self.pop()?, self.b.zero(Type::Reference)];
        let [is_null, is_object] = self.b.branch(Condition::Eq, operands);
        self.b.block = is_object;
        self.fail(failure);
        self.b.block = is_null;
        self.push_constant(result);
        Ok(Flow::Continues)
    }

    pub(super) fn initialize(&mut self, class: Option<ClassId>) {
        if let Some(class) = class {
            self.b.effect(Op::Java(JavaOp::Initialize(class)), &[]);
        }
    }

    fn access_field(&mut self, op: FieldOp, field: FieldAccess) -> Result<()> {
        let kind = field.value_type.kind;
        let stored = op.is_put().then(|| self.pop()).transpose()?;
        self.initialize(field.initialize);
        let (base, offset) = match field.offset {
            Some(offset) => {
                let object = self.pop()?;
                self.b.effect(Op::NullCheck, &[object]);
                (object, offset as i32)
            }
            None => (self.b.symbol(Symbol::Static(field.field)), 0),
        };
        let is_final = field.is_final && !op.is_static();
        let alias = if is_final { Alias::Final(field.field) } else { Alias::Field(field.field) };
        let order = if field.is_volatile { MemoryOrder::Volatile } else { MemoryOrder::Plain };
        let access = Access { order, ..Access::plain(kind, offset, alias) };
        match stored {
            Some(_) if field.is_unread => {}
            Some(value) => {
                let value = if kind == Kind::Boolean { self.narrow(value, kind) } else { value };
                self.b.effect(Op::Store(access), &[base, value]);
            }
            None if !field.is_volatile
                && let Some(fixed) = self.view.fixed_field(None, field.field) =>
            {
                self.push_fixed(fixed)
            }
            None => {
                let value = self.b.load(access, &[base]);
                self.b.f[value].fact = Fact::declared(self.view, field.value_type);
                self.stack.push(value);
            }
        }
        Ok(())
    }

    fn length(&mut self, array: Value) -> Value {
        self.b.effect(Op::NullCheck, &[array]);
        let length = self.b.load(Access::LENGTH, &[array]);
        self.b.f[length].fact = Fact::NATURAL;
        length
    }

    fn check_index(&mut self, [array, index]: [Value; 2]) {
        let length = self.length(array);
        self.b.effect(Op::BoundsCheck, &[index, length]);
    }

    fn store_element(&mut self, kind: Kind) -> Result<()> {
        let [array, index, mut value] = self.pop_array()?;
        self.check_index([array, index]);
        if kind == Kind::Reference {
            self.b.effect(Op::Java(JavaOp::CheckStore), &[array, value]);
        } else if kind == Kind::Byte {
            // `bastore` also serves `boolean[]`. The test folds once the array's class is known.
            let bytes = self.b.class(self.view.array_class(Kind::Byte));
            let class = self.b.load(Access::CLASS, &[array]);
            let bit = self.narrow(value, Kind::Boolean);
            value = self.b.select(Condition::Eq, [class, bytes], [value, bit]);
        }
        self.b.effect(Op::Store(Access::element(kind)), &[array, index, value]);
        Ok(())
    }

    fn class_instruction(&mut self, instruction: Instruction, operand: ClassOperand) -> Result<()> {
        let class = operand.class;
        let result = match instruction {
            Instruction::New(_) => {
                self.initialize(operand.initialize.then_some(class));
                let op = Op::NewObject { bytes: self.view.class(class).size };
                let record = self.b.class(class);
                self.b.emit(op, &[record], Some(Type::Reference))
            }
            Instruction::CheckCast(_) => {
                let object = self.pop()?;
                self.note_class(object);
                self.b.effect(Op::Java(JavaOp::CheckCast(class)), &[object]);
                object
            }
            Instruction::InstanceOf(_) => {
                let object = self.pop()?;
                self.note_class(object);
                self.b.emit(Op::Java(JavaOp::InstanceOf(class)), &[object], Some(Type::Int))
            }
            Instruction::NewMultiArray(_, dimensions) => self.new_multi_array(class, dimensions)?,
            _ => {
                let length = self.pop()?;
                self.new_array(class, length)
            }
        };
        self.stack.push(result);
        Ok(())
    }

    fn new_array(&mut self, class: ClassId, length: Value) -> Value {
        let op = Op::NewArray { shift: self.view.class(class).size as u8 };
        let record = self.b.class(class);
        self.b.emit(op, &[record, length], Some(Type::Reference))
    }

    fn new_multi_array(&mut self, class: ClassId, dimensions: u8) -> Result<Value> {
        let count = self.b.int(dimensions.into());
        let lengths = self.new_array(self.view.array_class(Kind::Int), count);
        for (index, length) in (0..).zip(self.pop_many(dimensions.into())?) {
            let index = self.b.int(index);
            self.b.effect(Op::Store(Access::element(Kind::Int)), &[lengths, index, length]);
        }
        let record = self.b.class(class);
        let array = self.call_helper(Helper::NewMultiArray, &[record, lengths]);
        let array = array.ok_or_else(|| self.malformed("the helper makes no array"))?;
        self.b.f[array].fact = Fact::exactly(class);
        Ok(array)
    }
}
