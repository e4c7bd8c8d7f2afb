//! App images: what of a class path goes to a board whose firmware is already there.
//!
//! An app's loader asks the firmware's first. So the classes that the firmware has stay out, and
//! the class path may hold the interfaces that it offers.

mod code;
mod format;
mod resources;

pub use format::{App, AppError, File, MAGIC, VERSION, join_items, split_items};

use crate::BuildError;
use crate::classpath::ClassPath;
use crate::firmware::Firmware;
use crate::jdk::Jdk;
use crate::source::MAIN_DESCRIPTOR;
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Instruction, InvokeKind, Method, MethodFlags, OBJECT,
    descriptor,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Class files, by their internal names.
pub type Classes = BTreeMap<String, Vec<u8>>;

/// What names the program of a firmware that only waits for apps.
pub const SERVING_PROGRAM: &str = "ibrik.app.Apps";

pub struct Request<'a> {
    /// It is an open world.
    pub firmware: &'a Firmware,
    pub jdk: &'a Jdk,
    pub class_path: Arc<ClassPath>,
    /// An internal name.
    pub main_class: &'a str,
    pub name: &'a str,
    pub arguments: &'a [String],
    /// Each `-ea` and `-da`, in order.
    pub assertions: &'a [String],
    /// The patterns of `--resources`.
    pub resources: &'a [String],
    /// If not, its classes are only checked, and the board may redefine them.
    pub has_code: bool,
}

pub struct Packed {
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

pub fn classes_of(class_path: &ClassPath) -> Result<Classes, BuildError> {
    let mut classes = Classes::new();
    for name in class_path.class_names()? {
        let Some(found) = class_path.read_class(&name)? else { continue };
        // A folder on the class path often has the output of other builds below it.
        if ClassFile::parse(&found.bytes).ok().is_none_or(|file| *file.name == *name) {
            classes.insert(name, found.bytes);
        }
    }
    Ok(classes)
}

/// `classes` are those of the request's class path.
pub fn pack(request: &Request, mut classes: Classes) -> Result<Packed, BuildError> {
    let Request { firmware, class_path, .. } = request;
    let (main_class, board) =
        (descriptor::binary_name(request.main_class), code::Board::of(firmware));
    let is_in_firmware =
        |name: &str| board.as_ref().is_some_and(|it| it.catalog.class(name).is_some());
    if is_in_firmware(request.main_class) {
        return Err(BuildError::App(format!(
            "the firmware has a class {main_class} of its own, which would hide the app's\n  \
             help: give the app's main class another name, or a package"
        )));
    }
    classes.retain(|name, _| !is_in_firmware(name));
    let looks_up = classes.values().any(|file| resources::are_looked_up_by(file));
    let resources = resources::choose(class_path, request.resources, looks_up)?;
    let files = classes.iter().chain(resources.iter().map(|(name, bytes)| (name, bytes)));
    let bytes: usize = files.map(|(name, bytes)| name.len() + bytes.len()).sum();
    let too_large = |bytes: usize| BuildError::TooLarge(format!("it takes {} MiB", bytes >> 20));
    // The other half is for the lengths, and for the code.
    if bytes > format::MAX_BODY_BYTES / 2 {
        return Err(too_large(bytes));
    }
    let code::Compiled { code, warnings } = match &board {
        Some(board) => code::compile(request, &classes, board)?,
        None => code::Compiled::for_other_revision(),
    };
    if code.len() > format::MAX_BODY_BYTES / 4 {
        return Err(too_large(bytes + code.len()));
    }
    let app = App {
        build_id: firmware.header().identity.build_id,
        name: request.name.into(),
        board: firmware.header().identity.board.as_str().into(),
        main_class,
        arguments: request.arguments.into(),
        assertions: request.assertions.into(),
        classes: classes.into_iter().collect(),
        resources,
        code,
    };
    Ok(Packed { bytes: app.to_bytes(), warnings })
}

/// The main class of the [`SERVING_PROGRAM`].
pub fn server() -> ClassFile {
    let mut code = Assembler::for_static(MAIN_DESCRIPTOR);
    code.invoke(InvokeKind::Static, "ibrik/app/Apps", "serve", "()V");
    code.emit(Instruction::Return(None));
    let (flags, name) = (ClassFlags::FINAL | ClassFlags::SYNTHETIC, "ibrik/AppServer");
    let mut file = ClassFile::new(flags, name.into(), Some(OBJECT.into()));
    let (flags, code) = (MethodFlags::PUBLIC | MethodFlags::STATIC, code.finish().ok());
    file.methods.push(Method::new(flags, "main".into(), MAIN_DESCRIPTOR.into(), code));
    file
}
