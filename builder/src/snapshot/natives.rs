//! The methods that the builder answers for itself.
//!
//! On the board they read class records or enter the kernel, and at build time there is neither.
//! Any other method that does so sends its initializer to the board.

use super::world::Outcome;
use super::{Evaluator, Reason};
use ibrik_classfile::Kind;
use ibrik_image::kernel::Service;
use ibrik_image::object::{HEADER_BYTES, ObjectRef};
use ibrik_image::{Memory, Span};
use ibrik_runtime_core::interpreter::{Fault, Place, Value, World, element_offset};
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::link::{Field, Loader, Method, Shape, Universe};
use ibrik_runtime_core::{ClassId, MethodId, math};

#[derive(Clone, Copy, Debug)]
pub(super) enum Native {
    BoardOnly,
    Input,
    IsInitializingPlatform,
    IdentityHash,
    Duplicate,
    Length,
    ClassName,
    NewArray,
    NewArrayLike,
    CopyArray,
    CopyMemory,
    IsSubtype,
    IsInstance,
    EnsureInitialized,
    FindClass,
    Caller,
    Primitive,
    FieldOffset,
    FieldDeclarer,
    FieldModifiers,
    MayBeFloating,
    Intern,
    CaptureStack,
    Math(fn(f64, f64) -> f64),
}

impl Native {
    fn of(class: &str, method: &Method) -> Option<Native> {
        use Intrinsic::{ClassRecord, NewReferenceArray, Peek, PeekConstant, Poke, ThreadRecord};
        if let Some(service) = method.service {
            return Some(match service {
                Service::CopyMemory | Service::CopyReferences => Native::CopyMemory,
                _ => math::function(service).map_or(Native::BoardOnly, Native::Math),
            });
        }
        if let Some(
            Peek(_) | PeekConstant(_) | Poke(_) | ClassRecord | ThreadRecord | NewReferenceArray,
        ) = method.intrinsic
        {
            return Some(Native::BoardOnly);
        }
        if class == super::inputs::CLASS && method.is_public() {
            return Some(Native::Input);
        }
        Some(match (class.strip_prefix("ibrik/vm/")?, &*method.name) {
            ("Build", "isInitializingPlatform") => Native::IsInitializingPlatform,
            ("Heap", "identityHash") => Native::IdentityHash,
            ("Heap", "duplicate") => Native::Duplicate,
            ("Heap", "length") => Native::Length,
            ("Heap", "className") => Native::ClassName,
            ("Heap", "newArrayLike") => Native::NewArrayLike,
            ("ArrayClasses", "newArray") => Native::NewArray,
            ("ArrayCopy", "copy") => Native::CopyArray,
            ("Classes", "isSubtype") => Native::IsSubtype,
            ("Classes", "isInstance") => Native::IsInstance,
            ("Classes", "ensureInitialized" | "initializeFound") => Native::EnsureInitialized,
            ("Classes", "find") => Native::FindClass,
            ("Callers", "ofAsker") => Native::Caller,
            ("reflect/Description", "of") => Native::BoardOnly,
            ("Classes", "primitive") => Native::Primitive,
            ("Classes", "fieldOffset") => Native::FieldOffset,
            ("NamedFields", "declarer") => Native::FieldDeclarer,
            ("NamedFields", "modifiers") => Native::FieldModifiers,
            ("NamedFields", "mayBeFloating") => Native::MayBeFloating,
            ("Interned", "intern") => Native::Intern,
            ("StackTraces", "capture") => Native::CaptureStack,
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    pub(super) fn native(&mut self, method: MethodId) -> Option<Native> {
        *self.snapshot.natives.entry(method).or_insert_with(|| {
            let method = &self.universe[method];
            let class = &self.universe[method.class];
            Native::of(&class.name, method).filter(|_| class.loader == Loader::Platform)
        })
    }

    pub(super) fn run_native(
        &mut self,
        native: Native,
        method: MethodId,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let is_platform = self.transaction().is_platform;
        Ok(Some(match native {
            // As on the board, one class of the JDK stands for all.
            Native::Caller if is_platform => self.mirror(Universe::OBJECT).into(),
            Native::BoardOnly | Native::Caller => {
                return Err(Reason::Asks(self.universe.display_method(method)).into());
            }
            Native::Input => return self.read_input(method, arguments),
            Native::IsInitializingPlatform => is_platform.into(),
            Native::IdentityHash => {
                let object = self.object(arguments[0])?;
                Value::Int(self.snapshot.heap.identity_hash(object) as i32)
            }
            Native::Duplicate => self.duplicate(arguments[0])?.into(),
            Native::Length => {
                self.object(arguments[0]).map(|array| Value::Int(self.length_of(array) as i32))?
            }
            Native::ClassName => {
                let class = self.object(arguments[0]).map(|object| self.class_of(object))?;
                self.snapshot.intern(&self.universe[class].binary_name().into()).into()
            }
            Native::NewArray => {
                let component = self.class(arguments[0])?;
                let class = self.universe.array_of(component).map_err(Reason::Link)?;
                self.checked_array(class, arguments[1].int())?
            }
            Native::NewArrayLike => {
                let model = self.object(arguments[0])?;
                self.checked_array(self.class_of(model), arguments[1].int())?
            }
            Native::CopyArray => return self.copy_array(arguments).map(|()| None),
            Native::CopyMemory => {
                let (from, to) = (self.object(arguments[0])?, self.object(arguments[2])?);
                let [from_offset, to_offset, bytes] =
                    [1, 3, 4].map(|at| arguments[at].int() as u32);
                return self.copy_memory(from, from_offset, to, to_offset, bytes).map(|()| None);
            }
            Native::IsSubtype => {
                let (class, supertype) = (self.class(arguments[0])?, self.class(arguments[1])?);
                self.universe.is_subtype(class, supertype).into()
            }
            Native::IsInstance => {
                let (object, class) = (self.object(arguments[0])?, self.class(arguments[1])?);
                self.universe.is_subtype(self.class_of(object), class).into()
            }
            Native::EnsureInitialized => {
                return self.class(arguments[0]).and_then(|it| self.initialize(it)).map(|()| None);
            }
            Native::FindClass => {
                let name = self.text(arguments[0])?;
                let found =
                    (!name.contains('/')).then(|| self.universe.load(&name.replace('.', "/")));
                Value::Reference(found.and_then(Result::ok).map(|class| self.mirror(class)))
            }
            Native::Primitive => {
                let name = self.text(arguments[0])?;
                let kind = Kind::PRIMITIVES.into_iter().find(|kind| kind.name() == name);
                self.mirror(self.universe.primitive(kind)).into()
            }
            Native::FieldOffset => Value::Int(self.named_field(arguments)?.offset as i32),
            Native::FieldModifiers => Value::Int(self.named_field(arguments)?.flags.bits().into()),
            Native::MayBeFloating => true.into(),
            Native::FieldDeclarer => {
                let declarer = self.named_field(arguments)?.class;
                self.mirror(declarer).into()
            }
            Native::Intern => {
                let text = self.object(arguments[0]).map(|it| self.snapshot.string_value(it))?;
                match is_platform {
                    true => self.snapshot.intern(&text).into(),
                    false => self.snapshot.strings.interned(&text).ok_or(Reason::Interns)?.into(),
                }
            }
            Native::CaptureStack if is_platform => Value::NULL,
            Native::CaptureStack => return Err(Reason::MakesException.into()),
            Native::Math(function) => {
                let operand =
                    |at| f64::from_bits(arguments.get(at).map_or(0, |it: &Value| it.bits()));
                Value::Double(function(operand(0), operand(1)))
            }
        }))
    }

    fn object(&mut self, value: Value) -> Outcome<ObjectRef> {
        value.object().ok_or_else(|| self.raise(Fault::NullPointer))
    }

    fn class(&mut self, mirror: Value) -> Outcome<ClassId> {
        let class = mirror.object().and_then(|mirror| self.snapshot.mirrored_class(mirror));
        class.ok_or_else(|| self.raise(Fault::NullPointer))
    }

    fn text(&mut self, string: Value) -> Outcome<String> {
        self.object(string).map(|string| self.snapshot.string_value(string).to_string())
    }

    fn checked_array(&mut self, class: ClassId, length: i32) -> Outcome<Value> {
        let length =
            u32::try_from(length).map_err(|_| self.raise(Fault::NegativeArraySize(length)))?;
        self.new_array(class, length).map(Value::from)
    }

    fn named_field(&mut self, arguments: &[Value]) -> Outcome<&Field> {
        let (class, name) = (self.class(arguments[0])?, self.text(arguments[1])?);
        let wanted = arguments[2].object().and_then(|mirror| self.snapshot.mirrored_class(mirror));
        let field = self.snapshot.named_field(self.universe, class, &name, wanted);
        let missing = || Reason::Throws(format!("java.lang.NoSuchFieldException: {name}"));
        Ok(&self.universe[field.ok_or_else(missing)?])
    }

    fn duplicate(&mut self, original: Value) -> Outcome<ObjectRef> {
        let original = self.object(original)?;
        let class = self.class_of(original);
        let copy = match self.universe[class].is_array() {
            true => self.new_array(class, self.length_of(original))?,
            false => self.new_object(class)?,
        };
        let bytes = self.snapshot.heap.size_of(self.universe, original) - HEADER_BYTES;
        self.copy_memory(original, HEADER_BYTES, copy, HEADER_BYTES, bytes).map(|()| copy)
    }

    /// A copy that would fail part of the way is left to the board.
    fn copy_array(&mut self, arguments: &[Value]) -> Outcome<()> {
        let (from, to) = (self.object(arguments[0])?, self.object(arguments[2])?);
        let [start, target, count] = [1, 3, 4].map(|at| arguments[at].int() as u32);
        let (source, destination) = (self.class_of(from), self.class_of(to));
        let (kind, component) = match self.universe[destination].shape {
            Shape::Array(kind, component) if self.element_kind(source) == Some(kind) => {
                (kind, component)
            }
            _ => return Err(self.raise(Fault::ArrayStore(source))),
        };
        for (array, index) in [(from, start), (to, target)] {
            let length = self.length_of(array);
            if index > length || count > length - index {
                return Err(self.raise(Fault::IndexOutOfBounds { index: index as i32, length }));
            }
        }
        if !self.universe.is_subtype(source, destination) {
            self.spend(count.into())?;
            for index in start..start + count {
                let element = self.read(Place::element(from, kind, index))?.object();
                if let Some(class) = element.map(|element| self.class_of(element))
                    && !self.universe.is_subtype(class, component)
                {
                    return Err(Reason::Throws("java.lang.ArrayStoreException".into()).into());
                }
            }
        }
        let offset = |index| element_offset(kind, index);
        self.copy_memory(from, offset(start), to, offset(target), count * kind.size())
    }

    fn copy_memory(
        &mut self,
        from: ObjectRef,
        from_offset: u32,
        to: ObjectRef,
        to_offset: u32,
        bytes: u32,
    ) -> Outcome<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.spend((bytes / 64).into())?;
        self.check_read(from, None)?;
        self.check_write(to, None)?;
        let source = Span::new(from.address() + from_offset, bytes);
        if self.snapshot.heap.tenure(to) == self.fresh() {
            self.snapshot.heap.arena.copy(source, to.address() + to_offset);
            return Ok(());
        }
        // Byte by byte, so that it can be undone.
        for (offset, byte) in (to_offset..).zip(self.snapshot.memory().bytes(source).to_vec()) {
            self.write(Place::Inside(to, offset, Kind::Byte), Value::Int(byte.into()))?;
        }
        Ok(())
    }
}
