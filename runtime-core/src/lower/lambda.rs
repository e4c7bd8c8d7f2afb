//! `LambdaMetafactory`: lambdas and method references.
//!
//! The site's class implements the functional interface, keeps the captured values in final
//! fields, and forwards to the implementation. A site that captures nothing has one instance.

use alloc::{format, string::String, vec, vec::Vec};

use ibrik_classfile::Instruction::{ArrayStore, Dup, IfNull, Ldc, Load, New, Pop, Pop2, Return};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, Condition, Constant, Field, FieldFlags, FieldOp, HandleKind,
    INITIALIZER, Instruction, InvokeKind, Kind, MemberRef, MethodFlags, MethodHandle, Name, OBJECT,
    descriptor,
};

use super::convert::{cast, convert};
use super::{OBJECT_TYPE, Result, Site, malformed, parameter_loads};

const FLAG_SERIALIZABLE: i32 = 1;
const FLAG_MARKERS: i32 = 2;
const FLAG_BRIDGES: i32 = 4;

const THIS: Instruction = Load(Kind::Reference, 0);
const RETURN_REFERENCE: Instruction = Return(Some(Kind::Reference));

/// `metafactory`
pub(super) fn plain(site: &mut Site) -> Result<Assembler> {
    let lambda = Lambda::new(site)?;
    site.arguments.end()?;
    lambda.define(site)
}

/// `altMetafactory`
pub(super) fn with_options(site: &mut Site) -> Result<Assembler> {
    let lambda = Lambda::new(site)?;
    let flags = site.arguments.int()?;
    // It comes first, since `LoadedDescription` has no class file to find it in.
    if flags & FLAG_SERIALIZABLE != 0 {
        lambda.add_write_replace(site)?;
    }
    let count =
        |site: &mut Site, flag| if flags & flag == 0 { Ok(0) } else { site.arguments.int() };
    for _ in 0..count(site, FLAG_MARKERS)? {
        let marker = site.arguments.class()?;
        implement(site, marker)?;
    }
    for _ in 0..count(site, FLAG_BRIDGES)? {
        let bridge = site.arguments.method_type()?;
        lambda.add_forwarder(site, bridge, MethodFlags::PUBLIC | MethodFlags::BRIDGE)?;
    }
    site.arguments.end()?;
    if flags & FLAG_SERIALIZABLE != 0 {
        implement(site, "java/io/Serializable")?;
    }
    lambda.define(site)
}

fn implement(site: &mut Site, interface: &str) -> Result<()> {
    if interface.starts_with('[') {
        return malformed("a lambda cannot be an array");
    }
    if !site.class.interfaces.iter().any(|known| &**known == interface) {
        site.class.interfaces.push(interface.into());
    }
    Ok(())
}

struct Lambda<'a> {
    interface: &'a str,
    /// The interface method's descriptor, as declared.
    erased: &'a str,
    /// The same with the type arguments filled in. Every call is checked against it.
    instantiated: &'a str,
    target: &'a MethodHandle,
    /// The fields that hold the captured values.
    captures: Vec<MemberRef>,
}

impl<'a> Lambda<'a> {
    fn new(site: &mut Site<'a>) -> Result<Self> {
        let Some(interface) = descriptor::class_name(descriptor::result(site.descriptor)) else {
            return malformed("a lambda's type must be an interface");
        };
        if site.name.starts_with('<') {
            return malformed(format!("a lambda cannot implement {}", site.name));
        }
        implement(site, interface)?;
        let field = |(index, captured)| {
            MemberRef::new(site.class.name.clone(), format!("captured{index}"), captured)
        };
        Ok(Lambda {
            interface,
            captures: descriptor::parameters(site.descriptor).enumerate().map(field).collect(),
            erased: site.arguments.method_type()?,
            target: site.arguments.handle()?,
            instantiated: site.arguments.method_type()?,
        })
    }

    /// Adds the members that every lambda has, and returns the body of the entry.
    fn define(&self, site: &mut Site) -> Result<Assembler> {
        self.add_forwarder(site, self.erased, MethodFlags::PUBLIC)?;
        let constructor = self.add_constructor(site)?;
        let (class, factory) = (site.class.name.clone(), site.descriptor);
        let instantiate = |code: &mut Assembler| {
            code.class(class.clone(), New).emit(Dup);
            for (_, load) in parameter_loads(factory, 0) {
                code.emit(load);
            }
            code.invoke(InvokeKind::Special, &class, CONSTRUCTOR, &constructor);
        };

        let mut entry = Assembler::for_static(factory);
        let done = entry.label();
        if self.captures.is_empty() {
            let instance = MemberRef::new(class.clone(), "INSTANCE", descriptor::of_class(&class));
            add_field(site, FieldFlags::STATIC, &instance);
            let mut initializer = Assembler::for_static("()V");
            instantiate(&mut initializer);
            initializer.field(FieldOp::PutStatic, instance.clone()).emit(Return(None));
            site.add_method(MethodFlags::STATIC, INITIALIZER, "()V", initializer)?;

            // The interface's initializer runs before this class's, and may come by this site.
            entry.field(FieldOp::GetStatic, instance).emit(Dup);
            entry.branch(done, |to| IfNull(Condition::Ne, to)).emit(Pop);
        }
        instantiate(&mut entry);
        entry.bind(done).emit(RETURN_REFERENCE);
        Ok(entry)
    }

    /// Returns its descriptor.
    fn add_constructor(&self, site: &mut Site) -> Result<String> {
        let parameters: String = descriptor::parameters(site.descriptor).collect();
        let descriptor = format!("({parameters})V");
        let mut code = Assembler::for_instance(&descriptor);
        code.emit(THIS).invoke(InvokeKind::Special, OBJECT, CONSTRUCTOR, "()V");
        for (field, (_, load)) in self.captures.iter().zip(parameter_loads(&descriptor, 1)) {
            add_field(site, FieldFlags::empty(), field);
            code.emit(THIS).emit(load).field(FieldOp::PutField, field.clone());
        }
        code.emit(Return(None));
        site.add_method(MethodFlags::PRIVATE, CONSTRUCTOR, &descriptor, code)?;
        Ok(descriptor)
    }

    /// Adds the interface method, or a bridge of it, with the descriptor `own`.
    fn add_forwarder(&self, site: &mut Site, own: &str, flags: MethodFlags) -> Result<()> {
        let call = Call::of(self.target, site.host)?;
        let arity = descriptor::parameters(own).count();
        if arity != descriptor::parameters(self.instantiated).count()
            || self.captures.len() + arity != call.parameters.len()
        {
            return malformed(format!("{} has the wrong number of parameters", call.name()));
        }
        let (captured, passed) = call.parameters.split_at(self.captures.len());

        let mut code = Assembler::for_instance(own);
        if self.target.kind == HandleKind::NewInvokeSpecial {
            code.class(self.target.member.class.clone(), New).emit(Dup);
        }
        for (field, wanted) in self.captures.iter().zip(captured) {
            if Kind::of_descriptor(&field.descriptor) != Kind::of_descriptor(wanted) {
                return malformed(format!("{} does not take the captured values", call.name()));
            }
            code.emit(THIS).field(FieldOp::GetField, field.clone());
            cast(&mut code, &field.descriptor, wanted);
        }
        let checked = descriptor::parameters(self.instantiated);
        for (((declared, load), checked), wanted) in
            parameter_loads(own, 1).zip(checked).zip(passed)
        {
            code.emit(load);
            convert(&mut code, declared, checked)?;
            convert(&mut code, checked, wanted)?;
        }
        call.emit(&mut code);

        let result = descriptor::result(own);
        match (Kind::of_result(&call.result), Kind::of_result(result)) {
            (None, None) => {}
            (None, Some(_)) => return malformed(format!("{} returns nothing", call.name())),
            (Some(unused), None) => {
                code.emit(if unused.slots() == 2 { Pop2 } else { Pop });
            }
            (Some(_), Some(_)) => convert(&mut code, &call.result, result)?,
        }
        code.emit(Return(Kind::of_result(result)));
        site.add_method(flags, site.name, own, code)
    }

    /// Adds the method through which serialization turns the lambda into a `SerializedLambda`.
    fn add_write_replace(&self, site: &mut Site) -> Result<()> {
        const SERIALIZED: &str = "java/lang/invoke/SerializedLambda";
        const DESCRIPTOR: &str = "()Ljava/lang/Object;";
        let MemberRef { class, name, descriptor } = self.target.member.clone();
        let mut code = Assembler::for_instance(DESCRIPTOR);
        code.class(SERIALIZED, New).emit(Dup).class(site.host, Ldc);
        code.string(self.interface).string(site.name).string(self.erased);
        code.int(self.target.kind as i32).string(class).string(name).string(descriptor);
        code.string(self.instantiated);
        code.int(self.captures.len() as i32).class(OBJECT, Instruction::NewReferenceArray);
        for (index, field) in (0..).zip(&self.captures) {
            code.emit(Dup).int(index).emit(THIS).field(FieldOp::GetField, field.clone());
            convert(&mut code, &field.descriptor, OBJECT_TYPE)?;
            code.emit(ArrayStore(Kind::Reference));
        }
        let strings = |count| "Ljava/lang/String;".repeat(count);
        let constructor =
            format!("(Ljava/lang/Class;{}I{}[{OBJECT_TYPE})V", strings(3), strings(4));
        code.invoke(InvokeKind::Special, SERIALIZED, CONSTRUCTOR, &constructor);
        code.emit(RETURN_REFERENCE);
        site.add_method(MethodFlags::PRIVATE | MethodFlags::FINAL, "writeReplace", DESCRIPTOR, code)
    }
}

fn add_field(site: &mut Site, flags: FieldFlags, field: &MemberRef) {
    let flags = flags | FieldFlags::PRIVATE | FieldFlags::FINAL;
    site.class.fields.push(Field::new(flags, field.name.clone(), field.descriptor.clone()));
}

/// A method handle seen as a function (JVMS table 5.4.3.5-B).
struct Call<'a> {
    handle: &'a MethodHandle,
    kind: InvokeKind,
    /// With the receiver, if there is one.
    parameters: Vec<Name>,
    result: Name,
}

impl<'a> Call<'a> {
    fn of(handle: &'a MethodHandle, host: &str) -> Result<Self> {
        let method = &handle.member;
        let type_of = |class: &str| Name::from(descriptor::of_class(class));
        let mut result = descriptor::result(&method.descriptor).into();
        let (kind, mut parameters) = match handle.kind {
            _ if &*method.name == INITIALIZER => return malformed("it calls an initializer"),
            HandleKind::InvokeStatic => (InvokeKind::Static, vec![]),
            HandleKind::InvokeVirtual => (InvokeKind::Virtual, vec![type_of(&method.class)]),
            HandleKind::InvokeInterface => (InvokeKind::Interface, vec![type_of(&method.class)]),
            // Compilers move a call through `super` into a method of the host.
            HandleKind::InvokeSpecial if &*method.class != host => {
                return malformed("it bypasses dispatch to a method of another class");
            }
            HandleKind::InvokeSpecial => (InvokeKind::Special, vec![type_of(host)]),
            HandleKind::NewInvokeSpecial => {
                result = type_of(&method.class);
                (InvokeKind::Special, vec![])
            }
            _ => return malformed("a lambda's implementation must be a method"),
        };
        parameters.extend(descriptor::parameters(&method.descriptor).map(Name::from));
        Ok(Call { handle, kind, parameters, result })
    }

    fn emit(&self, code: &mut Assembler) {
        let constant =
            if self.handle.is_interface { Constant::InterfaceMethod } else { Constant::Method };
        code.with(constant(self.handle.member.clone()), |it| Instruction::Invoke(self.kind, it));
    }

    fn name(&self) -> String {
        let MemberRef { class, name, descriptor } = &self.handle.member;
        descriptor::display_method(class, name, descriptor)
    }
}
