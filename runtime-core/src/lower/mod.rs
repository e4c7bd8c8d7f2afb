//! Lowers `invokedynamic`, computed constants and signature polymorphic calls to plain classes.
//!
//! Each call site becomes one synthetic class with a static method, [`ENTRY`], whose descriptor is
//! the site's. The linker makes the instruction a static call of it, and hides the class's frames.
//! What the JDK's bootstrap methods would make is written out here; any other runs on the board.
//!
//! The class reaches into its host, so it is linked without access checks, and it has no stack
//! maps. It is type safe all the same, whatever the site's arguments are: what cannot be seen to
//! fit from the descriptors alone is cast or refused. Lowering looks at no other class.

mod bootstrap;
mod concat;
mod convert;
mod finalizer;
mod handle;
mod lambda;
mod record;
mod switch;
mod var_handle;

pub use bootstrap::dynamic_constant;
pub use finalizer::finalizable_construction;
pub use handle::{METHOD_HANDLE, Target, handle_constant, invocation, lookup, type_constant};
pub use var_handle::{Access, VAR_HANDLE, var_handle_site};

use alloc::{format, string::String, sync::Arc};
use core::slice;

use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Constant, ConstantPool, DynamicRef, Field, FieldFlags,
    FieldOp, HandleKind, INITIALIZER, Instruction, JavaString, Kind, MemberRef, Method,
    MethodFlags, MethodHandle, Name, OBJECT, TooLarge, descriptor,
};

/// The static method that stands for the call site. No Java method can have this name.
pub const ENTRY: &str = "call-site";

const OBJECT_TYPE: &str = Kind::Reference.descriptor();
const STRING: &str = "java/lang/String";

/// Why a call site cannot be linked. Running it throws `BootstrapMethodError`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LowerError {
    #[error("malformed invokedynamic: {0}")]
    Malformed(String),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

type Result<T> = core::result::Result<T, LowerError>;

fn malformed<T>(cause: impl Into<String>) -> Result<T> {
    Err(LowerError::Malformed(cause.into()))
}

/// Makes the class `class_name` for the `InvokeDynamic` constant at `index`, which a method of
/// `host` uses.
pub fn call_site(
    host: &str,
    pool: &Arc<ConstantPool>,
    index: u16,
    class_name: Name,
) -> core::result::Result<ClassFile, LowerError> {
    let Some(dynamic) = pool.invoke_dynamic(index) else {
        return malformed(format!("constant #{index} is not a call site"));
    };
    let mut site = Site::new(host, pool, dynamic, class_name)?;
    let MethodHandle { kind, member: method, .. } = site.bootstrap;
    let lower = match (&*method.class, &*method.name) {
        _ if *kind != HandleKind::InvokeStatic => bootstrap::call_site,
        ("java/lang/invoke/LambdaMetafactory", "metafactory") => lambda::plain,
        ("java/lang/invoke/LambdaMetafactory", "altMetafactory") => lambda::with_options,
        ("java/lang/invoke/StringConcatFactory", "makeConcat") => concat::plain,
        ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants") => concat::with_recipe,
        ("java/lang/runtime/ObjectMethods", "bootstrap") => record::method,
        ("java/lang/runtime/SwitchBootstraps", "typeSwitch") => switch::on_type,
        ("java/lang/runtime/SwitchBootstraps", "enumSwitch") => switch::on_enum,
        _ => bootstrap::call_site,
    };
    let entry = lower(&mut site)?;
    with_entry(site.class, site.descriptor, entry)
}

/// A call site or a dynamic constant, and the class that it is becoming.
struct Site<'a> {
    host: &'a str,
    name: &'a str,
    descriptor: &'a str,
    bootstrap: &'a MethodHandle,
    arguments: Arguments<'a>,
    class: ClassFile,
}

impl<'a> Site<'a> {
    fn new(
        host: &'a str,
        pool: &'a Arc<ConstantPool>,
        dynamic: &'a DynamicRef,
        class_name: Name,
    ) -> Result<Self> {
        let Some(bootstrap) = pool.bootstrap_method(dynamic) else {
            return malformed("it has no bootstrap method");
        };
        Ok(Site {
            host,
            name: &dynamic.name,
            descriptor: &dynamic.descriptor,
            bootstrap: &bootstrap.method,
            arguments: Arguments { pool, indices: bootstrap.arguments.iter() },
            class: empty_class(class_name),
        })
    }

    fn add_method(
        &mut self,
        flags: MethodFlags,
        name: &str,
        descriptor: &str,
        body: Assembler,
    ) -> Result<()> {
        add_method(&mut self.class, flags, name, descriptor, body)
    }
}

fn empty_class(name: Name) -> ClassFile {
    let flags = ClassFlags::FINAL | ClassFlags::SUPER | ClassFlags::SYNTHETIC;
    ClassFile::new(flags, name, Some(OBJECT.into()))
}

fn add_method(
    class: &mut ClassFile,
    flags: MethodFlags,
    name: &str,
    descriptor: &str,
    body: Assembler,
) -> Result<()> {
    if class.method(name, descriptor).is_some() {
        return malformed(format!("it needs the method {name}{descriptor} twice"));
    }
    let code = Some(body.finish()?);
    class.methods.push(Method::new(flags, name.into(), descriptor.into(), code));
    Ok(())
}

fn with_entry(mut class: ClassFile, descriptor: &str, body: Assembler) -> Result<ClassFile> {
    add_method(&mut class, MethodFlags::STATIC | MethodFlags::SYNTHETIC, ENTRY, descriptor, body)?;
    Ok(class)
}

/// Gives the class one static field, and an initializer that stores in it what `push` pushes.
fn add_static(
    class: &mut ClassFile,
    field_class: &str,
    push: impl FnOnce(&mut Assembler),
) -> Result<MemberRef> {
    let field = MemberRef::new(class.name.clone(), "VALUE", descriptor::of_class(field_class));
    let flags = FieldFlags::PRIVATE | FieldFlags::STATIC | FieldFlags::FINAL;
    class.fields.push(Field::new(flags, field.name.clone(), field.descriptor.clone()));
    let mut code = Assembler::for_static("()V");
    push(&mut code);
    code.field(FieldOp::PutStatic, field.clone()).emit(Instruction::Return(None));
    add_method(class, MethodFlags::STATIC, INITIALIZER, "()V", code)?;
    Ok(field)
}

/// The static arguments of the bootstrap method that are still to be read.
struct Arguments<'a> {
    pool: &'a Arc<ConstantPool>,
    indices: slice::Iter<'a, u16>,
}

impl<'a> Arguments<'a> {
    fn next<T>(&mut self, what: &str, pick: impl FnOnce(&'a Constant) -> Option<T>) -> Result<T> {
        let argument = self.indices.next().and_then(|&index| self.pool.get(index)).and_then(pick);
        argument.map_or_else(|| malformed(format!("the bootstrap method lacks {what}")), Ok)
    }

    fn int(&mut self) -> Result<i32> {
        self.next("an int", |it| if let Constant::Integer(it) = it { Some(*it) } else { None })
    }

    fn string(&mut self) -> Result<&'a JavaString> {
        self.next("a string", |it| if let Constant::String(it) = it { Some(it) } else { None })
    }

    fn class(&mut self) -> Result<&'a Name> {
        self.next("a class", |it| if let Constant::Class(it) = it { Some(it) } else { None })
    }

    fn method_type(&mut self) -> Result<&'a Name> {
        self.next("a type", |it| if let Constant::MethodType(it) = it { Some(it) } else { None })
    }

    fn handle(&mut self) -> Result<&'a MethodHandle> {
        self.next("a handle", |it| if let Constant::MethodHandle(h) = it { Some(h) } else { None })
    }

    fn is_empty(&self) -> bool {
        self.indices.len() == 0
    }

    fn end(&self) -> Result<()> {
        if self.is_empty() {
            Ok(())
        } else {
            malformed("the bootstrap method has too many arguments")
        }
    }
}

/// Each parameter's descriptor, with the instruction that loads it. `first` is the first's local.
fn parameter_loads(method: &str, first: u16) -> impl Iterator<Item = (&str, Instruction)> {
    descriptor::parameters(method).scan(first, |local, parameter| {
        let kind = Kind::of_descriptor(parameter);
        let load = Instruction::Load(kind.on_stack(), *local);
        *local = local.saturating_add(kind.slots());
        Some((parameter, load))
    })
}
