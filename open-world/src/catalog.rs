//! What an open-world image says of its classes, so that the board can link against them.
//!
//! The catalog starts the image's section of texts, and lies wholly inside it. An entry is made
//! into a class file without code when the linker first needs it. The same linker then gives the
//! same layout as it gave the builder; what the builder chose freely, such as slots, is listed.

use alloc::{sync::Arc, vec, vec::Vec};
use bytemuck::Pod;
use ibrik_classfile::{
    ClassFile, ClassFlags, Code, Field, FieldFlags, Method, MethodFlags, Name, descriptor,
};
use ibrik_image::{Address, Span, record};
use ibrik_runtime_core::link::{ClassSource, Definition, LinkError, Loader};

/// The class that declares the [`Helper`]s.
pub const HELPER_CLASS: &str = "ibrik/vm/Interpreted";

ibrik_image::java_methods! {
    /// Static methods that the interpreter calls. An `int` in the place of a class is its record.
    pub enum Helper {
        /// `(site)`: returns once the site is linked.
        Link = "link" "(I)V",
        /// `(cell, mirror of its class)`: throws the reason why the method cannot be run.
        ThrowUnrunnable = "throwUnrunnable" "(ILjava/lang/Object;)V",
        /// `(init record)`.
        Initialize = "initialize" "(I)V",
        /// `(class)`, `(class, length)`, `(length)` and `(class, lengths)`.
        NewObject = "newObject" "(I)Ljava/lang/Object;",
        NewArray = "newArray" "(II)Ljava/lang/Object;",
        NewLengths = "newLengths" "(I)[I",
        NewMultiArray = "newMultiArray" "(I[I)Ljava/lang/Object;",
        MonitorEnter = "monitorEnter" "(Ljava/lang/Object;)V",
        ThrowNotOwner = "throwNotOwner" "()V",
        ThrowNullPointer = "throwNullPointer" "()V",
        ThrowDivideByZero = "throwDivideByZero" "()V",
        /// `(index, length)`, `(value)`, `(object, class)` and `(receiver, interface)`.
        ThrowIndexOutOfBounds = "throwIndexOutOfBounds" "(II)V",
        ThrowArrayStore = "throwArrayStore" "(Ljava/lang/Object;)V",
        ThrowClassCast = "throwClassCast" "(Ljava/lang/Object;I)V",
        ThrowIncompatibleReceiver = "throwIncompatibleReceiver" "(Ljava/lang/Object;I)V",
        /// The kernel calls it at a poll in loaded code, for a thread that has to end.
        ThrowIfInApp = "throwIfInApp" "()V",
    }
}

record! {
    pub struct Header {
        /// Of the sources that laid out all the rest. It stays the first word in every version.
        pub revision: u32,
        /// [`ClassEntry`]s, sorted by name: every class of the image but arrays and generated ones.
        pub classes: Span,
        /// The addresses of texts: the JDK's packages that were not kept, sorted.
        pub packages_left_out: Span,
        /// The highest that the image uses.
        pub last_interface_id: u32,
        pub last_key: u32,
        /// Code addresses, indexed by [`Helper`].
        pub helpers: [Address; Helper::COUNT],
        /// What the board's compiler is told.
        pub digest: Address,
    }
}

/// The bits of [`ClassEntry::traits`].
pub mod class_traits {
    pub const APPLICATION: u32 = 1 << 0;
    /// Other loaders may name it, if it is public.
    pub const EXPORTED: u32 = 1 << 1;
    pub const SEALED: u32 = 1 << 2;
    /// Its members are listed, and those that another loader may use are there.
    pub const EXPOSED: u32 = 1 << 3;
    /// The image assumes nothing of its subtypes.
    pub const EXTENSIBLE: u32 = 1 << 4;
    pub const HAS_FINALIZER: u32 = 1 << 5;
}

record! {
    /// Names are the addresses of texts, and are internal ones.
    pub struct ClassEntry {
        pub name: Address,
        pub record: Address,
        pub flags: u32,
        pub traits: u32,
        /// Null for `Object`.
        pub super_name: Address,
        pub interfaces: Span,
        /// [`MemberEntry`]s, in the order of the class file.
        pub fields: Span,
        pub methods: Span,
        /// [`SelectorEntry`]s: the calls that name this class and go through a table.
        pub selectors: Span,
    }
}

record! {
    pub struct MemberEntry {
        pub name: Address,
        pub descriptor: Address,
        pub flags: u32,
        /// A static's address, a field's offset or a method's code. Null unless it is exposed.
        pub place: Address,
    }
}

record! {
    pub struct SelectorEntry {
        /// The method that the calls resolve to: the name of its class, and its index there.
        pub class: Address,
        pub method: u32,
        /// As in [`ibrik_image::dispatch::Selector`]. The key of a vtable's slot is zero.
        pub slot: u32,
        pub key: u32,
    }
}

impl ClassEntry {
    pub fn is(&self, class_trait: u32) -> bool {
        self.traits & class_trait != 0
    }
}

#[derive(Clone, Copy)]
pub struct Catalog {
    bytes: &'static [u8],
    start: Address,
    pub header: Header,
}

impl Catalog {
    /// `bytes` are the image's texts, which lie at `start`.
    pub fn new(start: Address, bytes: &'static [u8]) -> Catalog {
        let header = bytemuck::pod_read_unaligned(&bytes[..Header::BYTES as usize]);
        Catalog { bytes, start, header }
    }

    pub fn list<T: Pod>(&self, span: Span) -> &'static [T] {
        match span.bytes {
            0 => &[],
            bytes => bytemuck::cast_slice(&self.from(span.start)[..bytes as usize]),
        }
    }

    pub fn text(&self, address: Address) -> &'static str {
        str::from_utf8(self.text_bytes(address)).expect("the builder writes UTF-8")
    }

    pub fn class(&self, name: &str) -> Option<&'static ClassEntry> {
        let classes = self.list::<ClassEntry>(self.header.classes);
        let found =
            classes.binary_search_by(|class| self.text_bytes(class.name).cmp(name.as_bytes()));
        found.ok().map(|index| &classes[index])
    }

    /// Whether a class of this name would be the JDK's, from a package that was not kept.
    pub fn is_left_out(&self, name: &str) -> bool {
        let (packages, package) =
            (self.list(self.header.packages_left_out), descriptor::package(name));
        packages.binary_search_by(|&it| self.text_bytes(it).cmp(package.as_bytes())).is_ok()
    }

    fn from(&self, address: Address) -> &'static [u8] {
        &self.bytes[(address - self.start) as usize..]
    }

    fn text_bytes(&self, address: Address) -> &'static [u8] {
        let bytes = self.from(address);
        &bytes[2..][..u16::from_le_bytes([bytes[0], bytes[1]]).into()]
    }

    fn class_file(&self, entry: &ClassEntry) -> ClassFile {
        let name = |address| Name::from(self.text(address));
        let flags = ClassFlags::from_bits_retain(entry.flags as u16);
        let mut file =
            ClassFile::new(flags, name(entry.name), entry.super_name.non_null().map(name));
        file.interfaces = self.list(entry.interfaces).iter().copied().map(name).collect();
        file.permitted_subclasses = entry.is(class_traits::SEALED).then(Vec::new);
        file.fields.extend(self.list::<MemberEntry>(entry.fields).iter().map(|field| {
            let flags = FieldFlags::from_bits_retain(field.flags as u16);
            Field::new(flags, name(field.name), name(field.descriptor))
        }));
        file.methods.extend(self.list::<MemberEntry>(entry.methods).iter().map(|method| {
            let flags = MethodFlags::from_bits_retain(method.flags as u16);
            let mut method = Method::new(flags, name(method.name), name(method.descriptor), None);
            // The linker tells a finalizer that does something by its length.
            if entry.is(class_traits::HAS_FINALIZER) && method.is("finalize", "()V") {
                method.code = Some(Arc::new(Code { bytes: vec![0; 2], ..Code::default() }));
            }
            method
        }));
        file
    }
}

impl ClassSource for Catalog {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        Ok(self.class(name).map(|entry| Definition {
            file: self.class_file(entry),
            loader: match entry.is(class_traits::APPLICATION) {
                true => Loader::Application,
                false => Loader::Platform,
            },
            exported: entry.is(class_traits::EXPORTED),
        }))
    }

    fn has(&self, name: &str) -> bool {
        self.class(name).is_some()
    }

    fn is_linked(&self) -> bool {
        true
    }
}
