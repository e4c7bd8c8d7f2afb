//! Explains the link errors that come of compiling against a class library newer than Java 17's.

use crate::reach::Site;
use ibrik_classfile::{Instruction, Version, descriptor};
use ibrik_runtime_core::link::{ErrorClass, LinkError, Loader, Universe};

/// The lines to add to the warning of `error`, if it is such an error.
pub fn note(universe: &Universe, error: &LinkError, site: Site) -> Option<String> {
    let user = universe[site.method].class;
    let user = &universe[universe[user].host.unwrap_or(user)];
    let version = Some(user.file.version).filter(|&it| it > Version::JAVA_17)?;
    let code = universe[site.method].code.as_ref()?;
    let is_or_extends_library = |class: &str| {
        let mut above = universe.loaded(class).into_iter().flat_map(|it| {
            universe.ancestry(it).chain(universe[it].all_interfaces.iter().copied())
        });
        above.any(|it| it != Universe::OBJECT && universe[it].loader == Loader::Platform)
    };
    let (class, member) = match (error.class, code.decode(site.pc).ok()?.0) {
        (ErrorClass::NoClassDefFound, _) if error.message.starts_with("java/") => {
            (&*error.message, None)
        }
        (ErrorClass::NoSuchField, Instruction::Field(_, index)) => {
            code.pool.field(index).map(|it| (&*it.class, Some(&it.name)))?
        }
        (ErrorClass::NoSuchMethod, Instruction::Invoke(_, index)) => {
            code.pool.method(index).map(|it| (&*it.class, Some(&it.name)))?
        }
        _ => return None,
    };
    let api = match member {
        Some(name) if is_or_extends_library(class) => {
            format!("{}.{name}", descriptor::binary_name(class))
        }
        Some(_) => return None,
        None => descriptor::binary_name(class),
    };
    Some(format!(
        "\n  cause: {} was compiled for Java {}, and the class library of Java 17 has no {api}\n  \
         help: `javac --release 17` reports every use of a newer API",
        user.binary_name(),
        version.java_release()
    ))
}
