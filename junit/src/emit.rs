//! Java expressions as data, and the classes that evaluate them.
//!
//! An expression has no branches, so its bytecode needs no stack map. Each value knows its static
//! type, from which the descriptor of a call follows.

use crate::Error;
use crate::classes::{Classes, Member};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, ClassFile, ClassFlags, Constant, FieldOp, Instruction, InvokeKind,
    JavaString, Kind, MemberRef, Method, MethodFlags, Name, OBJECT, descriptor,
};
use std::collections::BTreeMap;

pub const CALL: &str = "ibrik/test/Call";
pub const STRING: &str = "java/lang/String";
const CLASS: &str = "java/lang/Class";
const INVOKE: &str = "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";

/// What the names of generated classes contain.
pub const GENERATED: &str = "$ibrik$";

#[derive(Clone)]
pub enum Value {
    /// Of this class.
    Null(&'static str),
    /// An `int`, or something narrower.
    Small(Kind, i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(JavaString),
    Class(Name),
    EnumConstant(&'static str, &'static str),
    /// A local variable, and the descriptor of its type.
    Local(u16, &'static str),
    /// The descriptor of the elements, which are references if there are any.
    Array(String, Vec<Value>),
    /// A member that takes these operands, its receiver first.
    Get(MemberRef, Vec<Value>),
    Invoke(InvokeKind, Constant, Vec<Value>),
    New(MemberRef, Vec<Value>),
    /// Checked to be of this class.
    Cast(Name, Box<Value>),
    /// Known to be of this class.
    As(&'static str, Box<Value>),
}

impl Value {
    pub fn int(value: usize) -> Value {
        Value::Small(Kind::Int, value as i32)
    }

    pub fn flag(value: bool) -> Value {
        Value::Small(Kind::Boolean, value.into())
    }

    pub fn text(text: &str) -> Value {
        Value::String(text.into())
    }

    pub fn texts(texts: &[String]) -> Value {
        Value::array(STRING, texts.iter().map(|it| Value::text(it)))
    }

    pub fn array(class: &str, elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Array(descriptor::of_class(class), elements.into_iter().collect())
    }

    /// The class literal of a descriptor, which may be primitive.
    pub fn class_of(type_descriptor: &str) -> Value {
        if let Some(class) = descriptor::class_name(type_descriptor) {
            return Value::Class(class.into());
        }
        let holder = Kind::of_result(type_descriptor).and_then(Kind::box_class);
        let holder = holder.unwrap_or("java/lang/Void");
        Value::Get(MemberRef::new(holder, "TYPE", descriptor::of_class(CLASS)), Vec::new())
    }

    pub fn new(class: &str, arguments: impl IntoIterator<Item = Value>) -> Value {
        let arguments: Vec<Value> = arguments.into_iter().collect();
        Value::New(MemberRef::new(class, CONSTRUCTOR, signature(&arguments, "V")), arguments)
    }

    /// Calls a static method of a class.
    pub fn call(
        class: &str,
        name: &str,
        result: &str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Value {
        let arguments: Vec<Value> = arguments.into_iter().collect();
        let method = MemberRef::new(class, name, signature(&arguments, result));
        Value::Invoke(InvokeKind::Static, Constant::Method(method), arguments)
    }

    /// Calls a method or a constructor of the user's. `operands` starts with any receiver.
    pub fn of_member(Member { class, method }: Member, operands: Vec<Value>) -> Value {
        let target =
            MemberRef::new(class.name.clone(), method.name.clone(), method.descriptor.clone());
        let (kind, constant) = match class.is_interface() {
            _ if &*method.name == CONSTRUCTOR => return Value::New(target, operands),
            true => (InvokeKind::Interface, Constant::InterfaceMethod(target)),
            false => (InvokeKind::Virtual, Constant::Method(target)),
        };
        Value::Invoke(
            if method.is_static() { InvokeKind::Static } else { kind },
            constant,
            operands,
        )
    }

    pub fn cast(self, class: &str) -> Value {
        Value::Cast(class.into(), self.into())
    }

    pub fn seen_as(self, class: &'static str) -> Value {
        Value::As(class, self.into())
    }

    pub fn boxed(self) -> Value {
        let class = Kind::of_descriptor(&self.descriptor()).box_class().expect("it is primitive");
        Value::call(class, "valueOf", &descriptor::of_class(class), [self])
    }

    pub fn unboxed(self, kind: Kind) -> Value {
        let class = kind.box_class().expect("it is primitive");
        let (name, result) = (format!("{}Value", kind.name()), format!("(){}", kind.descriptor()));
        let method = Constant::Method(MemberRef::new(class, name, result));
        Value::Invoke(InvokeKind::Virtual, method, vec![self.cast(class)])
    }

    fn descriptor(&self) -> String {
        match self {
            Value::Small(kind, _) => kind.descriptor().into(),
            Value::Long(_) => "J".into(),
            Value::Float(_) => "F".into(),
            Value::Double(_) => "D".into(),
            Value::String(_) => descriptor::of_class(STRING),
            Value::Class(_) => descriptor::of_class(CLASS),
            Value::Local(_, descriptor) => (*descriptor).into(),
            Value::Array(element, _) => format!("[{element}"),
            Value::Get(field, _) => field.descriptor.to_string(),
            Value::Invoke(_, Constant::Method(it) | Constant::InterfaceMethod(it), _) => {
                descriptor::result(&it.descriptor).into()
            }
            Value::Invoke(..) => unreachable!("only methods are invoked"),
            Value::New(MemberRef { class, .. }, _) | Value::Cast(class, _) => {
                descriptor::of_class(class)
            }
            Value::Null(class) | Value::EnumConstant(class, _) | Value::As(class, _) => {
                descriptor::of_class(class)
            }
        }
    }

    fn push<'c>(&self, code: &'c mut Assembler) -> &'c mut Assembler {
        let all = |values: &[Value], code| values.iter().fold(code, |code, it| it.push(code));
        match self {
            Value::Null(_) => code.emit(Instruction::NullConst),
            Value::Small(_, value) => code.int(*value),
            Value::Long(value) => code.with(Constant::Long(*value), Instruction::Ldc),
            Value::Float(value) => code.with(Constant::Float(*value), Instruction::Ldc),
            Value::Double(value) => code.with(Constant::Double(*value), Instruction::Ldc),
            Value::String(text) => code.string(text.clone()),
            Value::Class(class) => code.class(class.clone(), Instruction::Ldc),
            Value::EnumConstant(class, name) => {
                code.field(FieldOp::GetStatic, MemberRef::new(*class, *name, self.descriptor()))
            }
            Value::Local(index, _) => code.emit(Instruction::Load(Kind::Reference, *index)),
            Value::Array(element, values) => {
                code.int(values.len() as i32);
                match descriptor::class_name(element) {
                    Some(class) => code.class(class, Instruction::NewReferenceArray),
                    None => code.emit(Instruction::NewArray(Kind::of_descriptor(element))),
                };
                for (index, value) in values.iter().enumerate() {
                    value.push(code.emit(Instruction::Dup).int(index as i32));
                    code.emit(Instruction::ArrayStore(Kind::Reference));
                }
                code
            }
            Value::Get(field, holder) => {
                let op = if holder.is_empty() { FieldOp::GetStatic } else { FieldOp::GetField };
                all(holder, code).field(op, field.clone())
            }
            Value::Invoke(kind, method, operands) => {
                all(operands, code).with(method.clone(), |index| Instruction::Invoke(*kind, index))
            }
            Value::New(MemberRef { class, name, descriptor }, arguments) => {
                code.class(class.clone(), Instruction::New).emit(Instruction::Dup);
                all(arguments, code).invoke(InvokeKind::Special, class, name, descriptor)
            }
            Value::Cast(class, value) => {
                value.push(code).class(class.clone(), Instruction::CheckCast)
            }
            Value::As(_, value) => value.push(code),
        }
    }

    /// A method that returns this, or null if it is `void` and the method is not.
    pub fn into_method(self, flags: MethodFlags, name: &str, signature: &str) -> Option<Method> {
        let is_static = flags.contains(MethodFlags::STATIC);
        let mut code =
            if is_static { Assembler::for_static } else { Assembler::for_instance }(signature);
        let result = descriptor::result_kind(signature);
        match Kind::of_result(&self.descriptor()) {
            None if result.is_some() => self.push(&mut code).emit(Instruction::NullConst),
            None | Some(Kind::Reference) => self.push(&mut code),
            Some(_) => self.boxed().push(&mut code),
        }
        .emit(Instruction::Return(result));
        Some(Method::new(flags, name.into(), signature.into(), Some(code.finish().ok()?)))
    }
}

fn signature(arguments: &[Value], result: &str) -> String {
    format!("({}){result}", arguments.iter().map(Value::descriptor).collect::<String>())
}

/// The classes that are generated, and the changed copies of others.
pub struct Output<'a> {
    classes: &'a Classes,
    files: BTreeMap<Name, ClassFile>,
}

impl<'a> Output<'a> {
    /// The parameters of `Call.invoke`.
    pub const TARGET: Value = Value::Local(1, "Ljava/lang/Object;");
    pub const ARGUMENTS: Value = Value::Local(2, "[Ljava/lang/Object;");

    pub fn new(classes: &'a Classes) -> Output<'a> {
        Output { classes, files: BTreeMap::new() }
    }

    pub fn add(&mut self, file: ClassFile) {
        self.files.insert(file.name.clone(), file);
    }

    pub fn edit(&mut self, class: &ClassFile) -> &mut ClassFile {
        self.files.entry(class.name.clone()).or_insert_with(|| class.clone())
    }

    /// A new `Call` that evaluates `body`. It joins the nest of `beside`, and so may use all that
    /// `beside` may, private members too.
    pub fn call(&mut self, beside: &ClassFile, body: Value) -> Result<Value, Error> {
        let name: Name = format!("{}{GENERATED}{}", beside.name, self.files.len()).into();
        let flags = ClassFlags::PUBLIC | ClassFlags::FINAL | ClassFlags::SYNTHETIC;
        let mut file = ClassFile::new(flags, name.clone(), Some(CALL.into()));
        let inherited = Constant::Method(MemberRef::new(CALL, CONSTRUCTOR, "()V"));
        let this = Value::Local(0, "Ljava/lang/Object;");
        let constructor = Value::Invoke(InvokeKind::Special, inherited, vec![this]);
        for (body, name, signature) in [(constructor, CONSTRUCTOR, "()V"), (body, "invoke", INVOKE)]
        {
            let method = body.into_method(MethodFlags::PUBLIC, name, signature);
            file.methods.push(method.ok_or_else(|| too_large(&beside.name))?);
        }
        let classes = self.classes;
        let host = beside.nest_host.as_deref().and_then(|it| classes.get(it)).unwrap_or(beside);
        file.nest_host = Some(host.name.clone());
        self.edit(host).nest_members.push(name.clone());
        self.add(file);
        Ok(Value::new(&name, []).seen_as(CALL))
    }

    /// A class whose `main` evaluates `body`.
    pub fn main(&mut self, class: &str, body: Value) -> Result<(), Error> {
        let mut file = ClassFile::new(ClassFlags::PUBLIC, class.into(), Some(OBJECT.into()));
        let flags = MethodFlags::PUBLIC | MethodFlags::STATIC;
        let main = body.into_method(flags, "main", "([Ljava/lang/String;)V");
        file.methods.push(main.ok_or_else(|| too_large("the class path"))?);
        self.add(file);
        Ok(())
    }

    pub fn finish(self) -> Vec<ClassFile> {
        self.files.into_values().collect()
    }
}

pub fn too_large(class: &str) -> Error {
    Error::TooLarge(descriptor::binary_name(class))
}
