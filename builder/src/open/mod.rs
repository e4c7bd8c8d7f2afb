//! `--open-world`: which classes a build offers to those that the board will load.

pub(crate) mod digest;

use crate::BuildError;
use crate::classpath::ClassPath;
use ibrik_classfile::{Assembler, ClassFile, Instruction, Kind, descriptor};
use std::collections::BTreeSet;
use std::str::FromStr;

/// What `default` stands for.
const DEFAULT_PACKAGES: [&str; 17] = [
    "java/io",
    "java/lang",
    "java/lang/annotation",
    "java/lang/invoke",
    "java/lang/ref",
    "java/lang/reflect",
    "java/lang/runtime",
    "java/math",
    "java/nio",
    "java/nio/charset",
    "java/util",
    "java/util/concurrent",
    "java/util/concurrent/atomic",
    "java/util/concurrent/locks",
    "java/util/function",
    "java/util/regex",
    "java/util/stream",
];

/// No class can do without it.
const ALWAYS_OPEN: &str = "java/lang";

/// Ends a package that stands for those below it too.
const AND_BELOW: &str = "/**";

/// The library's packages that loaded code may use, as internal names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenPackages(Vec<String>);

impl OpenPackages {
    /// Whether it is new.
    pub(crate) fn add(&mut self, package: &str) -> bool {
        let is_new = package != ALWAYS_OPEN && !self.0.iter().any(|it| matches(it, package));
        self.0.extend(is_new.then(|| package.into()));
        is_new
    }
}

impl Default for OpenPackages {
    fn default() -> OpenPackages {
        OpenPackages(DEFAULT_PACKAGES.map(String::from).into())
    }
}

impl FromStr for OpenPackages {
    type Err = String;

    fn from_str(list: &str) -> Result<OpenPackages, String> {
        let mut packages = Vec::new();
        for item in list.split(',').map(str::trim) {
            let package = item.replace('.', "/");
            let name = package.strip_suffix(AND_BELOW).unwrap_or(&package);
            match item {
                "default" => packages.extend(OpenPackages::default().0),
                _ if descriptor::is_class_name(name) && !name.contains(['*', '[']) => {
                    packages.push(package);
                }
                _ => {
                    return Err(format!(
                        "`{item}` is neither `default` nor like java.time or java.time.**"
                    ));
                }
            }
        }
        Ok(OpenPackages(packages))
    }
}

fn matches(pattern: &str, package: &str) -> bool {
    match pattern.strip_suffix(AND_BELOW) {
        Some(top) => {
            package.strip_prefix(top).is_some_and(|it| it.is_empty() || it.starts_with('/'))
        }
        None => pattern == package,
    }
}

/// The classes that are offered, by their internal names.
pub struct OpenWorld {
    /// Those of the open packages, public or not.
    pub library: Vec<String>,
    pub application: BTreeSet<String>,
    pub packages_left_out: BTreeSet<String>,
}

impl OpenWorld {
    /// `jdk_classes` are sorted.
    pub fn new(
        OpenPackages(patterns): &OpenPackages,
        jdk_classes: &[&str],
        class_path: &ClassPath,
    ) -> Result<OpenWorld, BuildError> {
        let mut packages: BTreeSet<&str> =
            jdk_classes.iter().map(|it| descriptor::package(it)).collect();
        if let Some(unknown) =
            patterns.iter().find(|it| !packages.iter().any(|known| matches(it, known)))
        {
            return Err(BuildError::UnknownPackage(descriptor::binary_name(unknown)));
        }
        packages.retain(|&it| it != ALWAYS_OPEN && !patterns.iter().any(|open| matches(open, it)));
        let library = jdk_classes.iter().filter(|it| !packages.contains(descriptor::package(it)));
        Ok(OpenWorld {
            library: library.map(|&name| name.into()).collect(),
            application: class_path.class_names()?,
            packages_left_out: packages.into_iter().map(String::from).collect(),
        })
    }
}

/// Makes `Build.isOpenWorld()` true, if `file` is that class.
pub fn announce(file: &mut ClassFile) {
    if &*file.name == "ibrik/vm/Build"
        && let Some(method) = file.methods.iter_mut().find(|it| it.is("isOpenWorld", "()Z"))
    {
        let mut body = Assembler::for_static("()Z");
        body.int(1).emit(Instruction::Return(Some(Kind::Int)));
        method.code = body.finish().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JDK: [&str; 5] = [
        "java/lang/Object",
        "java/time/Clock",
        "java/time/zone/Ser",
        "java/timer/T",
        "java/util/Map",
    ];

    fn library(list: &str) -> Result<Vec<String>, String> {
        let world = OpenWorld::new(&list.parse()?, &JDK, &ClassPath::open([]).unwrap());
        world.map(|world| world.library).map_err(|error| error.to_string())
    }

    #[test]
    fn a_package_is_opened_alone_or_with_those_below_it() {
        assert_eq!(library("java.time").unwrap(), JDK[..2]);
        assert_eq!(library("java.time.**").unwrap(), JDK[..3]);
    }

    #[test]
    fn what_is_no_package_of_the_jdk_is_refused() {
        for list in ["", "java.time,", "java.*", "java.tim", "[I"] {
            assert!(library(list).is_err(), "{list}");
        }
    }
}
