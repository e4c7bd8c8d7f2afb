//! Finds `main` as `java` 25 does (JLS 12.1.4), and makes the class that calls it.
//!
//! A program that cannot start stops the build, unlike other link errors.

use crate::BuildError;
use crate::classpath::ClassPath;
use crate::source::{LAUNCH, LAUNCHER, MAIN_DESCRIPTOR, MAIN_ENTRY};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, ClassFile, ClassFlags, Constant, Instruction, InvokeKind, Kind,
    MemberRef, Method, MethodFlags, OBJECT, descriptor,
};
use ibrik_image::kernel::HOOK_CLASS;
use ibrik_runtime_core::link::{ErrorClass, LinkError, Loader, Universe};
use ibrik_runtime_core::{ClassId, MethodId};

/// In the order of preference.
const DESCRIPTORS: [&str; 2] = [MAIN_DESCRIPTOR, "()V"];

/// The classes of `class_path` that declare a `main` method, by their full names. Only if none has
/// the classic one do the other forms count.
pub fn main_classes(class_path: &ClassPath) -> Result<Vec<String>, BuildError> {
    let (mut classic, mut others) = (Vec::new(), Vec::new());
    for name in class_path.class_names()? {
        let file = class_path.read_class(&name)?.and_then(|it| ClassFile::parse(&it.bytes).ok());
        let flags = DESCRIPTORS.map(|it| Some(file.as_ref()?.method("main", it)?.flags));
        if flags[0].is_some_and(|it| it.contains(MethodFlags::PUBLIC | MethodFlags::STATIC)) {
            classic.push(descriptor::binary_name(&name));
        } else if flags.iter().flatten().any(|it| !it.contains(MethodFlags::PRIVATE)) {
            others.push(descriptor::binary_name(&name));
        }
    }
    Ok(if classic.is_empty() { others } else { classic })
}

/// Defines the [`LAUNCHER`] of `main_class`.
pub fn prepare(
    universe: &mut Universe,
    class_path: &ClassPath,
    main_class: &str,
) -> Result<(), BuildError> {
    let (internal, name) = (main_class.replace('.', "/"), descriptor::binary_name(main_class));
    let is_name = descriptor::is_class_name(&internal) && !internal.starts_with('[');
    let found = if is_name { class_path.read_class(&internal)? } else { None };
    let generated = class_path.generated(&internal).map(|_| "generated code".into());
    let Some(origin) = generated.or(found.map(|found| found.origin)) else {
        return Err(BuildError::MainClassMissing {
            name,
            class_path: class_path.to_string(),
            help:
                "give the class's full name, and with -cp the folder or jar that holds its package"
                    .into(),
        });
    };
    let loaded = universe.load(&internal).and_then(|class| universe.prepare(class).map(|()| class));
    let class = match loaded {
        Ok(class) => class,
        Err(error) => {
            let (cause, help) = (error.to_string(), remedy(&error).into());
            return Err(BuildError::MainClassBroken { name, origin, cause, help });
        }
    };
    let main = DESCRIPTORS.iter().find_map(|it| find_main(universe, class, it));
    let Some(main) = main.filter(|_| universe[class].loader == Loader::Application) else {
        return Err(BuildError::NoMainMethod { name, origin });
    };
    if !universe[main].is_static() && !can_instantiate(universe, class) {
        let cause = "its main method is not static, and the class is abstract or has no \
                     constructor without parameters that is not private";
        let help = "make main static, or add such a constructor";
        return Err(BuildError::MainClassBroken {
            name,
            origin,
            cause: cause.into(),
            help: help.into(),
        });
    }
    let launcher = launcher(universe, class, main);
    let defined = universe.load(HOOK_CLASS).and_then(|it| universe.define_synthetic(launcher, it));
    defined.map(drop).map_err(|error| BuildError::Library(error.to_string()))
}

/// The `main` that `class` declares or inherits, unless it is private.
fn find_main(universe: &Universe, class: ClassId, descriptor: &str) -> Option<MethodId> {
    let declared = |owner| universe.declared_method(owner, "main", descriptor);
    let is_default = |&it: &MethodId| universe[it].is_public() && !universe[it].is_static();
    let mut inherited = universe[class].all_interfaces.iter().filter_map(|&it| declared(it));
    let found = universe.ancestry(class).find_map(declared).or_else(|| inherited.find(is_default));
    found.filter(|&main| !universe[main].is_private())
}

fn can_instantiate(universe: &Universe, class: ClassId) -> bool {
    let constructor = universe.declared_method(class, CONSTRUCTOR, "()V");
    constructor.is_some_and(|it| !universe[it].is_private())
        && !universe[class].file.flags.contains(ClassFlags::ABSTRACT)
}

fn launcher(universe: &Universe, class: ClassId, main: MethodId) -> ClassFile {
    let (class, main) = (&universe[class], &universe[main]);
    let call = |code: &mut Assembler, kind, name: &str, descriptor: &str| {
        let constant =
            if class.is_interface() { Constant::InterfaceMethod } else { Constant::Method };
        let method = MemberRef::new(class.name.clone(), name, descriptor);
        code.with(constant(method), |index| Instruction::Invoke(kind, index));
    };
    let mut code = Assembler::for_static(MAIN_DESCRIPTOR);
    call(&mut code, InvokeKind::Static, MAIN_ENTRY, "()V");
    if !main.is_static() {
        code.class(class.name.clone(), Instruction::New).emit(Instruction::Dup);
        call(&mut code, InvokeKind::Special, CONSTRUCTOR, "()V");
    }
    if &*main.descriptor == MAIN_DESCRIPTOR {
        code.emit(Instruction::Load(Kind::Reference, 0));
    }
    let kind = if main.is_static() { InvokeKind::Static } else { InvokeKind::Virtual };
    call(&mut code, kind, "main", &main.descriptor);
    code.emit(Instruction::Return(None));

    let flags = ClassFlags::FINAL | ClassFlags::SYNTHETIC;
    let mut file = ClassFile::new(flags, LAUNCHER.into(), Some(OBJECT.into()));
    let code = code.finish().ok();
    file.methods.push(Method::new(
        MethodFlags::STATIC,
        LAUNCH.into(),
        MAIN_DESCRIPTOR.into(),
        code,
    ));
    file
}

fn remedy(error: &LinkError) -> &'static str {
    match error.class {
        ErrorClass::UnsupportedClassVersion => "compile it with `javac --release 17`",
        ErrorClass::NoClassDefFound if error.message.contains("wrong name") => {
            "give the class's full name, and with -cp the folder above its package"
        }
        ErrorClass::NoClassDefFound => "add the jar or folder that holds that class to -cp",
        _ => "compile it again, against the classes that it will run with",
    }
}
