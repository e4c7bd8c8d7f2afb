//! Where the linker's classes come from: the overlay, then the JDK, then the class path.
//!
//! A link error's message may end up in the image, so it never holds a path of this machine.

use crate::classpath::ClassPath;
use crate::jdk::{Jdk, Modules};
use crate::open::{self, OpenPackages, OpenWorld};
use crate::overlay::Overlay;
use crate::{BuildError, natives};
use ibrik_classfile::{
    Assembler, ClassFile, Instruction, InvokeKind, Kind, Method, MethodFlags, ParseError,
    descriptor,
};
use ibrik_image::kernel::HOOK_CLASS;
use ibrik_runtime_core::link::{ClassSource, Definition, LinkError, Loader};
use std::sync::{Arc, Mutex, PoisonError};

pub const MAIN_DESCRIPTOR: &str = "([Ljava/lang/String;)V";

/// The method that the main class is given, for the launcher to call. Calling `main` straight
/// away would not initialize a class that only inherits it.
pub const MAIN_ENTRY: &str = "main-entry";

/// The class that `main_class` makes to start the program, and its method.
pub const LAUNCHER: &str = "ibrik/vm/Launcher";
pub const LAUNCH: &str = "launch";

/// A class that a tool adds here is the platform's, and replaces the overlay's of that name.
const RUNTIME: &str = "ibrik/vm/";

/// Packages whose public classes the application may not name, and the exceptions among them.
const INTERNAL: [&str; 5] = [RUNTIME, "ibrik/patch/", "ibrik/platform/", "jdk/internal/", "sun/"];
const EXPORTED: [&str; 3] = ["sun/misc/", "sun/reflect/", natives::CALL_CLASS];

/// The overlay's packages that can be opened to loaded code, as the JDK's can.
pub(crate) const API_PACKAGES: [&str; 6] =
    ["ibrik", "ibrik/app", "ibrik/crash", "ibrik/hal", "ibrik/hal/provider", "ibrik/storage"];

pub struct Sources {
    overlay: Overlay,
    modules: Arc<Modules>,
    class_path: Arc<ClassPath>,
    /// An internal name.
    main_class: String,
    natives: String,
    is_open: bool,
    trouble: Trouble,
}

/// The first failure that is the build's and not the program's, such as an unreadable jar.
#[derive(Clone, Default)]
pub struct Trouble(Arc<Mutex<Option<BuildError>>>);

impl Trouble {
    pub fn check(&self) -> Result<(), BuildError> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

impl Sources {
    pub fn new(
        jdk: &Jdk,
        class_path: Arc<ClassPath>,
        main_class: &str,
    ) -> Result<Self, BuildError> {
        Ok(Sources {
            overlay: Overlay::embedded()?,
            modules: Modules::open(jdk)?.into(),
            class_path,
            main_class: main_class.replace('.', "/"),
            natives: String::new(),
            is_open: false,
            trouble: Trouble::default(),
        })
    }

    /// Gives the application the native methods that a board crate lists.
    pub fn with_natives(self, list: &str) -> Self {
        Sources { natives: list.into(), ..self }
    }

    pub fn modules(&self) -> Arc<Modules> {
        self.modules.clone()
    }

    /// Makes the library that of an open world.
    pub(crate) fn open(&mut self, packages: &OpenPackages) -> Result<OpenWorld, BuildError> {
        self.is_open = true;
        let own = self.overlay.own_class_names().map(|name| &**name);
        let mut library = self.modules.class_names();
        library.extend(own.filter(|name| API_PACKAGES.contains(&descriptor::package(name))));
        library.sort_unstable();
        OpenWorld::new(packages, &library, &self.class_path)
    }

    pub fn trouble(&self) -> Trouble {
        self.trouble.clone()
    }

    /// The outer error stops the build; the inner one is the program's.
    fn read(&self, name: &str) -> Result<Result<Option<Definition>, LinkError>, BuildError> {
        let added = self.class_path.generated(name).filter(|_| name.starts_with(RUNTIME)).cloned();
        let (file, loader) = if let Some(file) = added.or_else(|| self.overlay.own_class(name)) {
            (file, Loader::Platform)
        } else if self.modules.module_of(descriptor::package(name)).is_some() {
            let Some(bytes) = self.modules.read_class(name)? else { return Ok(Ok(None)) };
            let mut file = ClassFile::parse(&bytes)
                .map_err(|cause| BuildError::Library(format!("{name}.class: {cause}")))?;
            self.overlay.apply(&mut file)?;
            (file, Loader::Platform)
        } else if let Some(file) = self.class_path.generated(name) {
            (file.clone(), Loader::Application)
        } else {
            let Some(found) = self.class_path.read_class(name)? else { return Ok(Ok(None)) };
            match ClassFile::parse(&found.bytes) {
                Ok(mut file) => {
                    natives::bind(&self.natives, &mut file)?;
                    (file, Loader::Application)
                }
                Err(cause) => return Ok(Err(link_error(name, cause))),
            }
        };
        let starts_with =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let exported =
            loader == Loader::Application || !starts_with(&INTERNAL) || starts_with(&EXPORTED);
        Ok(Ok(Some(Definition { file: self.with_entry_point(file), loader, exported })))
    }

    /// Joins the overlay's start-up code to the program's `main`.
    fn with_entry_point(&self, mut file: ClassFile) -> ClassFile {
        let flags = MethodFlags::STATIC | MethodFlags::PRIVATE | MethodFlags::SYNTHETIC;
        if self.is_open {
            open::announce(&mut file);
        }
        if &*file.name == HOOK_CLASS {
            let mut body = Assembler::for_static(MAIN_DESCRIPTOR);
            for prelude in self.class_path.preludes() {
                body.invoke(InvokeKind::Static, prelude, "prepare", "()V");
            }
            body.emit(Instruction::Load(Kind::Reference, 0));
            body.invoke(InvokeKind::Static, LAUNCHER, LAUNCH, MAIN_DESCRIPTOR);
            body.emit(Instruction::Return(None));
            if let Some(method) = file.methods.iter_mut().find(|own| &*own.name == "runMain") {
                (method.flags, method.code) = (flags, body.finish().ok());
            }
        } else if *file.name == *self.main_class {
            let mut body = Assembler::for_static("()V");
            body.emit(Instruction::Return(None));
            let code = body.finish().ok();
            file.methods.push(Method::new(flags, MAIN_ENTRY.into(), "()V".into(), code));
        }
        file
    }
}

impl ClassSource for Sources {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        self.read(name).unwrap_or_else(|trouble| {
            self.trouble.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(trouble);
            Ok(None)
        })
    }
}

fn link_error(name: &str, cause: ParseError) -> LinkError {
    let LinkError { class, message } = cause.into();
    class.with(format!("{name}.class: {message}"))
}
