//! Checks that the program can start, which unlike other link errors stops the build.

use crate::BuildError;
use crate::classpath::ClassPath;
use crate::source::MAIN_DESCRIPTOR;
use ibrik_classfile::{ClassFile, MethodFlags, descriptor};
use ibrik_runtime_core::link::{ErrorClass, LinkError, Loader, Universe};

/// The classes of `class_path` that declare a `main` method, by their full names.
pub fn main_classes(class_path: &ClassPath) -> Result<Vec<String>, BuildError> {
    let mut found = Vec::new();
    for name in class_path.class_names()? {
        let file = class_path.read_class(&name)?.and_then(|it| ClassFile::parse(&it.bytes).ok());
        let main = file.as_ref().and_then(|file| file.method("main", MAIN_DESCRIPTOR));
        if main.is_some_and(|it| it.flags.contains(MethodFlags::PUBLIC | MethodFlags::STATIC)) {
            found.push(descriptor::binary_name(&name));
        }
    }
    Ok(found)
}

pub fn check(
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
    let mut declared = universe
        .ancestry(class)
        .filter_map(|it| universe.declared_method(it, "main", MAIN_DESCRIPTOR));
    let has_main = declared
        .next()
        .is_some_and(|main| universe[main].is_public() && universe[main].is_static());
    if has_main && universe[class].loader == Loader::Application {
        Ok(())
    } else {
        Err(BuildError::NoMainMethod { name, origin })
    }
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
