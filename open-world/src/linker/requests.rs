//! What `ibrik.vm.Linker` asks, and the replies. Both sides name a class by its record, and a loader
//! by its word, which is null for the built-in ones.
//!
//! A reply is words: its length, a [`Status`], and what that or the [`Request`] says. A text is its
//! length and then a word for each `char`. A list is its length and then its items.

use super::{Linker, Outcome, Space, Stop, add_roots, left_out, require_room};
use crate::catalog::class_traits::{EXPOSED, EXTENSIBLE};
use alloc::{format, string::String, vec::Vec};
use ibrik_classfile::{ClassFile, ClassFlags, Constant, JavaString, Name, descriptor};
use ibrik_image::object::{LENGTH_OFFSET, REFERENCE_BYTES, elements_offset};
use ibrik_image::{Address, Span};
use ibrik_runtime_core::ClassId;
use ibrik_runtime_core::link::{ErrorClass, LinkError, Loader, Wanted};

/// A class file takes at most about this many times its size to parse and to verify.
const EXPANSION: u64 = 32;

/// Loading may take at least this much of the kernel's heap between two collections.
const SMALLEST_ALLOWANCE: u64 = 4 << 20;

/// The operands are `(a, b, data)`. The data is a `byte[]` unless it is a loader; names are UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[repr(u32)]
pub enum Request {
    /// `(, , loader)` -> its word.
    NewLoader,
    /// `(loader, whether it has just collected, class file)` -> a token, and the class's name.
    Parse,
    /// `(loader, token)`.
    Define,
    /// `(loader, token)`.
    Discard,
    /// `(loader, , name)` -> the class or null, and a text that explains its absence.
    Find,
    /// `(loader, class)`, after [`Status::NeedsClass`].
    Initiate,
    /// `(referrer, error class, name and message with a semicolon between)`, likewise.
    FailToLoad,
    /// `(id, class)`, after [`Status::NeedsArrayClass`].
    SetArrayClass,
    /// `(class)` -> what [`Linker::describe`] says.
    Describe,
    /// `(class)`: verifies it.
    Prepare,
    /// `(site)`.
    Link,
    /// `(cell)`: fails, unless its method can be run by now.
    Translate,
    /// `(loader, bytes)` -> zeroed memory.
    Allocate,
    /// `(loader, word)`.
    AddRoot,
    /// `(class)` -> its nest host.
    NestHost,
    /// `(class, index)` -> the field's offset or address.
    PlaceOfField,
    /// `(class, twice the method's index, plus 1 to bypass dispatch)` -> code for reflection.
    Invoker,
    /// `(loader)`, before any of its code runs.
    AllowRedefinition,
    /// `(loader, , an int[] of tokens)`: gives the classes that those files name their code.
    Redefine,
    /// `(class, a class of the nest)`.
    JoinNest,
    /// `(class, a method's index, plus an offset times 65,536)` -> the class that stands for that
    /// instruction.
    GeneratedFor,
    /// `(loader, , the code section of its app image)`.
    Attach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[repr(u32)]
pub enum Status {
    Done,
    /// An [`ErrorClass`], and the message.
    Failed,
    OutOfMemory,
    /// The loader, the id of the referrer or all ones, and the name.
    NeedsClass,
    /// The class.
    NeedsMirror,
    /// An id for the array class, and its component or that primitive type's letter.
    NeedsArrayClass,
    /// The word to store the interned string in, and its text.
    NeedsString,
    NeedsCollection,
}

/// The bits that [`Linker::describe`] gives.
pub mod quality {
    pub const INTERFACE: u32 = 1 << 0;
    pub const LOCAL_OR_ANONYMOUS: u32 = 1 << 1;
    pub const RECORD: u32 = 1 << 2;
    pub const GENERATED: u32 = 1 << 3;
    pub const COMPARABLE_TO_ITSELF: u32 = 1 << 4;
}

fn loader_at(word: u32) -> Loader {
    if word == 0 { Loader::Application } else { Loader::Custom(word) }
}

fn word_of(loader: Loader) -> u32 {
    if let Loader::Custom(word) = loader { word } else { 0 }
}

fn bytes_of(space: &dyn Space, array: Address) -> &[u8] {
    space.bytes(Span::new(array + elements_offset(0), space.read(array + LENGTH_OFFSET)))
}

fn push_text(reply: &mut Vec<u32>, text: impl Into<JavaString>) {
    let text = text.into();
    reply.push(text.len() as u32);
    reply.extend(text.units().map(u32::from));
}

impl Linker {
    /// The reply lasts until the next request.
    pub fn serve(&mut self, space: &mut dyn Space, request: Request, operands: [u32; 3]) -> &[u32] {
        let mut reply = alloc::vec![0, Status::Done as u32];
        let outcome = self.attempt(space, request, operands, &mut reply);
        let wanted = self.universe.take_wanted();
        let mut instead = |status: Status, words: &[u32], text: Option<JavaString>| {
            reply.truncate(1);
            reply.extend([status as u32].iter().chain(words));
            text.into_iter().for_each(|text| push_text(&mut reply, text));
        };
        match (wanted, outcome) {
            (Some(Wanted { loader, name, referrer }), _) => {
                let words = [word_of(loader), referrer.map_or(u32::MAX, |class| class.0)];
                instead(Status::NeedsClass, &words, Some(name.into()));
            }
            (_, Ok(())) => {}
            (_, Err(Stop::Failed(LinkError { class, message }))) => {
                instead(Status::Failed, &[class as u32], Some(message.into()));
            }
            (_, Err(Stop::OutOfMemory)) => instead(Status::OutOfMemory, &[], None),
            (_, Err(Stop::NeedsMirror(class))) => instead(Status::NeedsMirror, &[class.0], None),
            (_, Err(Stop::NeedsArrayClass { array, component })) => {
                instead(Status::NeedsArrayClass, &[array.0, component], None);
            }
            (_, Err(Stop::NeedsString { word, text })) => {
                instead(Status::NeedsString, &[word.0], Some(text));
            }
            (_, Err(Stop::NeedsCollection)) => instead(Status::NeedsCollection, &[], None),
        }
        reply[0] = reply.len() as u32;
        self.reply = reply;
        &self.reply
    }

    fn attempt(
        &mut self,
        space: &mut dyn Space,
        request: Request,
        [a, b, data]: [u32; 3],
        reply: &mut Vec<u32>,
    ) -> Outcome<()> {
        let (loader, data) = (loader_at(a), Address(data));
        if !matches!(request, Request::Parse | Request::Discard) {
            require_room(space, 0)?;
        }
        match request {
            Request::NewLoader => reply.push(self.new_loader(space, data)?.0),
            Request::Parse => {
                self.make_room(space, bytes_of(space, data).len(), b != 0)?;
                let file = ClassFile::parse(bytes_of(space, data)).map_err(LinkError::from)?;
                self.last_token = self.last_token.checked_add(1).unwrap_or(1);
                let token = self.last_token;
                reply.push(token);
                push_text(reply, file.name.clone());
                self.property(loader).parsed.insert(token, file);
            }
            Request::Define => self.define(loader, b)?,
            Request::Discard => _ = self.property(loader).parsed.remove(&b),
            Request::Find => {
                let name = String::from_utf8_lossy(bytes_of(space, data)).into_owned();
                reply.push(self.find(space, loader, &name)?.0);
                let is_left_out = self.catalog.is_left_out(&name);
                push_text(reply, if is_left_out { left_out(&name) } else { String::new() });
            }
            Request::Initiate => {
                let class = self.class_at(space, Address(b))?;
                self.initiate(space, loader, class)?;
            }
            Request::FailToLoad => {
                let text = String::from_utf8_lossy(bytes_of(space, data));
                let (name, message) = text.split_once(';').unwrap_or_default();
                let error = ErrorClass::ALL[b as usize].with(message);
                self.universe.fail_to_load(ClassId(a), name.into(), error);
            }
            Request::SetArrayClass => _ = self.arrays.insert(ClassId(a), Address(b)),
            Request::Link => self.link_site(space, Address(a))?,
            Request::Translate => _ = self.translate(space, Address(a))?,
            Request::Allocate => {
                reply.push(self.place(space, loader, |arena| arena.allocate(b, 8))?.0);
            }
            Request::AddRoot => add_roots(space, loader, Span::new(Address(b), REFERENCE_BYTES))?,
            Request::AllowRedefinition => self.property(loader).is_redefinable = true,
            Request::Redefine => {
                let (first, count) = (data + elements_offset(2), space.read(data + LENGTH_OFFSET));
                let tokens = Vec::from_iter((0..count).map(|at: u32| space.read(first + 4 * at)));
                self.redefine(space, loader, &tokens)?;
            }
            Request::Attach => {
                let section = bytes_of(space, data);
                require_room(space, 2 * section.len() as u64)?;
                let section = section.to_vec();
                self.attach(space, loader, &section)?;
            }
            Request::GeneratedFor => {
                let class = self.class_at(space, Address(a))?;
                reply.push(self.generated_for(space, class, (b as u16 as usize, b >> 16))?.0);
            }
            Request::JoinNest => {
                let class = self.class_at(space, Address(a))?;
                let mate = self.class_at(space, Address(b))?;
                self.universe.join_nest(class, mate);
            }
            Request::Describe
            | Request::Prepare
            | Request::NestHost
            | Request::PlaceOfField
            | Request::Invoker => {
                let class = self.class_at(space, Address(a))?;
                self.ask_about(space, request, (class, b as usize), reply)?;
            }
        }
        Ok(())
    }

    fn ask_about(
        &mut self,
        space: &mut dyn Space,
        request: Request,
        (class, index): (ClassId, usize),
        reply: &mut Vec<u32>,
    ) -> Outcome<()> {
        match request {
            Request::Describe => self.describe(space, class, reply)?,
            Request::NestHost => {
                let host = self.universe.nest_host(class);
                reply.push(self.record_of(space, host)?.0);
            }
            Request::PlaceOfField => {
                let field = self.universe[class].fields().nth(index);
                reply.push(field.and_then(|field| self.place_of(field)).unwrap_or_default().0);
            }
            Request::Invoker => {
                let method =
                    self.universe[class].methods().nth(index / 2).expect("Java has listed it");
                // Of a generated class, Java can only guess that it has this.
                if self.universe[class].host.is_some()
                    && &*self.universe[method].name != "writeReplace"
                {
                    return Err(ErrorClass::Linkage
                        .with("the lambda was not made to be serialized")
                        .into());
                }
                reply.push(self.invoker(space, method, index % 2 != 0)?.0);
            }
            _ => self.universe.prepare(class)?,
        }
        Ok(())
    }

    /// Nothing else would collect for a program that only ever fills the kernel's heap.
    fn make_room(
        &mut self,
        space: &dyn Space,
        file_bytes: usize,
        has_collected: bool,
    ) -> Outcome<()> {
        let (used, room) = (space.used_bytes(), require_room(space, file_bytes as u64 * EXPANSION));
        if has_collected || self.next_collection == 0 {
            self.next_collection = used + SMALLEST_ALLOWANCE.max(used / 2);
        } else if room.is_err() || used > self.next_collection {
            return Err(Stop::NeedsCollection);
        }
        Ok(room?)
    }

    fn find(&mut self, space: &mut dyn Space, loader: Loader, name: &str) -> Outcome<Address> {
        if !loader.is_custom() {
            return Ok(self.catalog.class(name).map_or(Address::NULL, |entry| entry.record));
        }
        let class =
            self.universe.loaded_by(loader, name).filter(|&it| self.universe[it].host.is_none());
        class.map_or(Ok(Address::NULL), |class| self.record_of(space, class))
    }

    fn define(&mut self, loader: Loader, token: u32) -> Result<(), LinkError> {
        let file = &self.property(loader).parsed[&token];
        let name = file.name.clone();
        let supertypes: Vec<Name> =
            file.interfaces.iter().chain(&file.super_name).cloned().collect();
        for supertype in supertypes {
            let supertype = self.universe.load_through(loader, &supertype, None)?;
            self.check_extensible(&name, supertype)?;
        }
        let file = self.property(loader).parsed.remove(&token).expect("it was there above");
        let class = self.universe.define_in(loader, file)?;
        self.property(loader).tokens.insert(class, token);
        Ok(())
    }

    /// The image's code takes it for granted that most of its classes get no further subtypes.
    fn check_extensible(&self, name: &str, supertype: ClassId) -> Result<(), LinkError> {
        let (class, entry) = (&self.universe[supertype], self.built_in(supertype));
        // The JVMS has its own errors for these.
        let is_refused_anyway = class.is_final()
            || class.file.permitted_subclasses.is_some()
            || !(class.exported && class.file.flags.contains(ClassFlags::PUBLIC));
        let Some(entry) = entry.filter(|it| !it.is(EXTENSIBLE) && !is_refused_anyway) else {
            return Ok(());
        };
        let (name, other) = (descriptor::binary_name(name), class.binary_name());
        Err(match entry.is(EXPOSED) {
            true => ErrorClass::IllegalAccess.with(format!(
                "class {name} cannot access any constructor of its superclass {other}"
            )),
            false => ErrorClass::NoClassDefFound.with(format!(
                "{} {}",
                class.name,
                left_out(&class.name)
            )),
        })
    }

    /// What a mirror is made of: the loader, the token, [`quality`] bits, modifiers, the name, the simple name,
    /// the superclass, a list of interfaces, and a list of statics, each with its constant string.
    fn describe(
        &mut self,
        space: &mut dyn Space,
        id: ClassId,
        reply: &mut Vec<u32>,
    ) -> Outcome<()> {
        let class = &self.universe[id];
        let token = self.loaders[&class.loader].tokens.get(&id).copied().unwrap_or(0);
        let qualities = [
            (class.is_interface(), quality::INTERFACE),
            (class.file.enclosing_method.is_some(), quality::LOCAL_OR_ANONYMOUS),
            (class.file.record_components.is_some(), quality::RECORD),
            (class.host.is_some(), quality::GENERATED),
            (class.is_comparable_to_itself(), quality::COMPARABLE_TO_ITSELF),
        ];
        let qualities = qualities.iter().filter(|(holds, _)| *holds).map(|(_, bit)| bit).sum();
        reply.extend([word_of(class.loader), token, qualities, class.modifiers().bits().into()]);
        push_text(reply, class.binary_name());
        push_text(reply, class.simple_name());

        let (superclass, interfaces) = (class.superclass, class.interfaces.clone());
        reply.push(self.record_of(space, superclass.expect("only Object has none"))?.0);
        reply.push(interfaces.len() as u32);
        for interface in interfaces {
            reply.push(self.record_of(space, interface)?.0);
        }

        let constant = |field| match &self.universe.field_declaration(field).constant_value {
            Some(Constant::String(text)) => Some((self.place_of(field)?, text.clone())),
            _ => None,
        };
        let constants: Vec<_> = self.universe[id].fields().filter_map(constant).collect();
        reply.push(constants.len() as u32);
        for (word, text) in constants {
            reply.push(word.0);
            push_text(reply, text);
        }
        Ok(())
    }
}
