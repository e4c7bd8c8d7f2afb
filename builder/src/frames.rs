//! How a frame appears in a stack trace: as it would on `java`.
//!
//! A patched method has the file and the first line of the body that it replaced, and what only
//! serves ibrik is hidden. A debugger sees the true sources instead.

use ibrik_classfile::{Name, Replaced};
use ibrik_image::positions::MethodTraits;
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::link::{Loader, Universe};

const MARKS: [&str; 2] = ["ibrik/patch/Hidden", "jdk/internal/vm/annotation/Hidden"];

/// The package of the patches, and of the classes that help them.
const PATCHES: &str = "ibrik/jdk/";

/// How the overlay ends the name of a body from before its patch.
const ORIGINAL: &str = "$original";

pub fn traits(universe: &Universe, id: MethodId) -> MethodTraits {
    let (method, class) = (&universe[id], &universe[universe[id].class]);
    let (has_moved, replaced) =
        method.code.as_ref().map_or((false, None), |it| (it.source_file.is_some(), it.replaced));
    let is_plumbing = || {
        has_moved && replaced.is_none()
            || method.name.ends_with(ORIGINAL)
            || class.name.starts_with(PATCHES)
            || MARKS.iter().any(|mark| {
                universe.method_has_annotation(id, mark) || class.file.annotation(mark).is_some()
            })
    };
    let mut traits = MethodTraits::empty();
    let is_hidden = class.host.is_some() || class.loader == Loader::Platform && is_plumbing();
    traits.set(MethodTraits::HIDDEN, is_hidden);
    traits.set(MethodTraits::CONSTRUCTOR, method.is_constructor());
    traits.set(MethodTraits::NATIVE, replaced == Some(Replaced::Native));
    traits
}

pub fn file(universe: &Universe, method: MethodId) -> Option<&Name> {
    universe[universe[method].class].file.source_file.as_ref()
}

pub fn line(universe: &Universe, method: MethodId, pc: u32) -> Option<u16> {
    let code = universe[method].code.as_ref()?;
    match code.replaced {
        Some(Replaced::Bytecode(first)) => first,
        _ if code.source_file.is_some() => None,
        _ => code.line_at(pc),
    }
}
