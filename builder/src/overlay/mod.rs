//! The overlay: our own Java classes, and the patches that fit the JDK's classes to the board.
//!
//! A patch is an ordinary class marked `@Patch("its.Target")`. Loading the overlay reads each
//! member's rule ([`patch`]) and renames the patch's type to the target's everywhere ([`rename`]).
//! Applying it to a JDK class moves the members over ([`merge`]) and closes the fence ([`fence`]).
//!
//! A rule that matches nothing is an error, so a JDK update cannot silently switch one off.

mod fence;
mod files;
mod merge;
mod messages;
mod patch;
mod rename;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io, iter};

use ibrik_classfile::{ClassFile, Name, ParseError, descriptor};

pub use merge::{ADDED, declared_flags};

use fence::Fence;
use patch::Patch;

static PACK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/overlay.pack"));
const FENCE: &str = include_str!("../../../library/fence.txt");

#[derive(Debug, thiserror::Error)]
pub enum OverlayError {
    #[error("a class of the overlay is damaged: {0}")]
    Damaged(#[from] ParseError),
    /// The patch breaks the rules, whatever the JDK.
    #[error("in the overlay, {subject} {cause}")]
    Invalid { subject: String, cause: String },
    /// The patch was written for another build of the JDK.
    #[error(
        "the overlay does not fit this JDK: {subject} {cause}\n  \
         help: choose another build of OpenJDK 17 with --jdk"
    )]
    Mismatch { subject: String, cause: String },
}

type Result<T> = std::result::Result<T, OverlayError>;

pub struct Overlay {
    own: BTreeMap<Name, ClassFile>,
    /// By target. Several patches may share one.
    patches: BTreeMap<Name, Vec<Patch>>,
    fence: Fence,
}

impl Overlay {
    /// The overlay that was compiled from `library/` when this crate was built.
    ///
    /// A debug build takes it from the folder in `IBRIK_OVERLAY` if that is set, so that a change
    /// to a patch can be tried without compiling any Rust.
    pub fn embedded() -> Result<Overlay> {
        if let Some(folder) = env::var_os("IBRIK_OVERLAY").filter(|_| cfg!(debug_assertions)) {
            return Overlay::in_folder(Path::new(&folder));
        }
        let mut pack = PACK;
        let files = iter::from_fn(|| {
            let (length, rest) = pack.split_first_chunk()?;
            let file;
            (file, pack) = rest.split_at(u32::from_le_bytes(*length) as usize);
            Some(file)
        });
        let classes: std::result::Result<_, _> = files.map(ClassFile::parse).collect();
        Overlay::new(classes?, FENCE)
    }

    /// The class files below `folder`, with the `fence.txt` in it.
    fn in_folder(folder: &Path) -> Result<Overlay> {
        let unreadable = |cause: io::Error| OverlayError::Invalid {
            subject: folder.display().to_string(),
            cause: format!("cannot be read: {cause}"),
        };
        let mut classes = Vec::new();
        for file in files::below(folder, "class").map_err(unreadable)? {
            classes.push(ClassFile::parse(&fs::read(file).map_err(unreadable)?)?);
        }
        Overlay::new(classes, &fs::read_to_string(folder.join("fence.txt")).map_err(unreadable)?)
    }

    fn new(mut classes: Vec<ClassFile>, fence: &str) -> Result<Overlay> {
        let sources: Vec<Name> = classes.iter().map(|class| class.name.clone()).collect();
        rename::rename(&mut classes)?;
        let written = patch::written_fields(&classes);

        let (mut own, mut patches) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (class, source) in classes.into_iter().zip(sources) {
            let name = class.name.clone();
            if class.annotation(patch::PATCH).is_none() {
                own.insert(name, class);
            } else {
                patches.entry(name).or_default().push(Patch::new(source, class, &written)?);
            }
        }
        Ok(Overlay { own, patches, fence: Fence::parse(fence) })
    }

    /// One of the overlay's ordinary classes, such as `ibrik/vm/Hooks`. Patches are not among them.
    pub fn own_class(&self, name: &str) -> Option<ClassFile> {
        self.own.get(name).cloned()
    }

    pub fn own_class_names(&self) -> impl Iterator<Item = &Name> {
        self.own.keys()
    }

    /// The JDK classes that have a patch.
    pub fn targets(&self) -> impl Iterator<Item = &Name> {
        self.patches.keys()
    }

    /// Whether the JDK class `name` lies behind the fence.
    pub fn is_fenced(&self, name: &str) -> bool {
        self.fence.encloses(name)
    }

    /// Patches and fences a class of the JDK. After an error, the class is only partly patched.
    pub fn apply(&self, class: &mut ClassFile) -> Result<()> {
        let patches = self.patches.get(&class.name).map_or(&[][..], Vec::as_slice);
        messages::simplify(class);
        merge::merge(patches, class)?;
        if self.is_fenced(&class.name) {
            fence::close(class, |method| patches.iter().any(|patch| patch.provides(method)));
        }
        Ok(())
    }
}

/// A field or a method, for messages.
fn display_member(class: &str, name: &str, descriptor: &str) -> String {
    if descriptor.starts_with('(') {
        let result = descriptor::display_type(descriptor::result(descriptor));
        format!("`{result} {}`", descriptor::display_method(class, name, descriptor))
    } else {
        let (field_type, class) =
            (descriptor::display_type(descriptor), descriptor::display_class(class));
        format!("`{field_type} {class}.{name}`")
    }
}
