//! The packages of the library that classes name, and that their firmware must therefore open.

use super::Classes;
use crate::jdk::{Jdk, Modules};
use crate::source::API_PACKAGES;
use crate::{BuildError, OpenPackages};
use ibrik_classfile::{ClassFile, Constant, descriptor};

/// Adds them to `packages`, and gives those that were not there, with dots. A damaged file names none.
pub fn open_to(
    classes: &Classes,
    jdk: &Jdk,
    packages: &mut OpenPackages,
) -> Result<Vec<String>, BuildError> {
    let (modules, mut added) = (Modules::open(jdk)?, Vec::new());
    for file in classes.values().filter_map(|bytes| ClassFile::parse(bytes).ok()) {
        let own = file.fields.iter().map(|it| &it.descriptor);
        let own = own.chain(file.methods.iter().map(|it| &it.descriptor));
        let used = file.pool.constants.iter().filter_map(|constant| match constant {
            Constant::NameAndType { descriptor, .. } | Constant::MethodType(descriptor) => {
                Some(descriptor)
            }
            Constant::Class(array) if array.starts_with('[') => Some(array),
            _ => None,
        });
        let plain = (0..file.pool.constants.len() as u16).filter_map(|it| file.pool.class(it));
        let names = own.chain(used).flat_map(|it| classes_in(it)).chain(plain.map(|it| &**it));
        let named = names.filter(|&it| !classes.contains_key(it)).map(descriptor::package);
        let in_library =
            named.filter(|it| modules.module_of(it).is_some() || API_PACKAGES.contains(it));
        added.extend(in_library.filter(|it| packages.add(it)).map(descriptor::binary_name));
    }
    Ok(added)
}

fn classes_in(member: &str) -> impl Iterator<Item = &str> {
    let (parameters, last) = match member.starts_with('(') {
        true => (descriptor::parameters(member), descriptor::result(member)),
        false => (descriptor::parameters("()V"), member),
    };
    parameters.chain([last]).filter_map(|it| descriptor::class_name(it.trim_start_matches('[')))
}
