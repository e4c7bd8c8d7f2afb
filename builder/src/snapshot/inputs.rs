//! The inputs of the build, as the overlay's `ibrik.platform.Inputs` reads them.
//!
//! Resources, locales, zones and services are chosen and decoded by Java code that runs here, much
//! of it the JDK's own. This module only hands it bytes and names, which are read-only from birth.

use super::transaction::HANDLER;
use super::world::Outcome;
use super::{Evaluator, Reason, Snapshot};
use crate::BuildError;
use crate::classpath::ClassPath;
use crate::jdk::{Jdk, Modules};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, ClassFile, ClassFlags, Instruction, InvokeKind, Kind, Method,
    MethodFlags, OBJECT, descriptor,
};
use ibrik_image::object::{ObjectRef, elements_offset};
use ibrik_image::{Isa, Span};
use ibrik_runtime_core::interpreter::{self, Abrupt, Value, World};
use ibrik_runtime_core::link::{Loader, Universe};
use ibrik_runtime_core::{ClassId, MethodId};
use std::sync::Arc;

pub(super) const CLASS: &str = "ibrik/platform/Inputs";
/// Its initializer acts on [`Includes`], and refuses what names nothing.
const OPTIONS: &str = "ibrik/platform/Options";
const BASE_MODULE: &str = "java.base";

/// Data to put into the image, beyond what the program's constants name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Includes {
    pub locales: Vec<String>,
    pub time_zones: Vec<String>,
    pub charsets: Vec<String>,
    pub resources: Vec<String>,
    /// Each `name=value` that the program will be started with.
    pub properties: Vec<String>,
}

pub struct Inputs {
    pub isa: Isa,
    pub jdk: Jdk,
    pub modules: Arc<Modules>,
    pub class_path: Arc<ClassPath>,
    pub includes: Includes,
}

impl Snapshot {
    pub fn set_inputs(&mut self, universe: &mut Universe, inputs: Inputs) {
        let has_options = inputs.includes != Includes::default();
        self.inputs = Some(Arc::new(inputs));
        if has_options {
            self.serve(universe, &format!("{OPTIONS}.apply"), &[]);
        }
    }

    /// Runs a static method of the overlay, named as `package/Class.method`, with the rights of
    /// an initializer of the JDK. If it fails, so does [`Snapshot::check_inputs`].
    pub fn serve(&mut self, universe: &mut Universe, name: &str, arguments: &[Value]) {
        let mut evaluator = Evaluator { snapshot: self, universe };
        let outcome = evaluator.in_transaction(true, |evaluator| evaluator.call(name, arguments));
        if let Err(reason) = outcome {
            self.failure.get_or_insert(BuildError::Library(format!("{name} failed: {reason}")));
        }
    }

    /// Gives the first failure to read an input, or to make sense of one.
    pub fn check_inputs(&mut self) -> Result<(), BuildError> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The index of the class's entry on the class path, or the complement of that of its module.
    pub(super) fn origin(&self, universe: &Universe, class: ClassId) -> Option<Value> {
        let Inputs { modules, class_path, .. } = &**self.inputs.as_ref()?;
        let class = &universe[universe.element_class(class)];
        if let Some(host) = class.host {
            return self.origin(universe, host);
        }
        Some(Value::Int(if class.loader == Loader::Platform {
            let module = modules.module_of(descriptor::package(&class.name)).unwrap_or(BASE_MODULE);
            !(modules.names().position(|name| name == module)? as i32)
        } else {
            class_path.entry_of_class(&class.name).unwrap_or(0) as i32
        }))
    }
}

impl Evaluator<'_> {
    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<(), Reason> {
        let (class, name) = name.rsplit_once('.').unwrap_or_default();
        let class = self.universe.load(&class.replace('.', "/")).map_err(Reason::Link)?;
        let method = self.universe[class].methods().find(|&it| &*self.universe[it].name == name);
        let method = method.ok_or_else(|| Reason::Throws("java.lang.NoSuchMethodError".into()))?;
        self.transaction().budget = HANDLER;
        self.require(class)?;
        interpreter::call(self, method, arguments).map(drop).map_err(|abrupt| match abrupt {
            Abrupt::Stop(reason) => reason,
            Abrupt::Throw(exception) => Reason::Throws(self.describe_exception(exception)),
        })
    }

    /// Answers for a public method of `Inputs`.
    pub(super) fn read_input(
        &mut self,
        method: MethodId,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let unanswered = Reason::Asks(self.universe.display_method(method));
        let Some(inputs) = self.snapshot.inputs.clone() else { return Err(unanswered.into()) };
        let answer = self.answer(&inputs, &self.universe[method].name.clone(), arguments);
        answer.map_err(|failure| {
            self.snapshot.failure.get_or_insert(failure);
            unanswered.into()
        })
    }

    fn answer(
        &mut self,
        Inputs { isa, jdk, modules, class_path, includes }: &Inputs,
        question: &str,
        arguments: &[Value],
    ) -> Result<Option<Value>, BuildError> {
        let text = |at: usize| {
            let string = arguments.get(at).and_then(|it| it.object());
            string.map(|it| self.snapshot.string_value(it).to_string()).unwrap_or_default()
        };
        let entry = || arguments[0].int() as usize;
        Ok(Some(match question {
            "locales" => self.texts(&includes.locales),
            "timeZones" => self.texts(&includes.time_zones),
            "charsets" => self.texts(&includes.charsets),
            "resources" => self.texts(&includes.resources),
            "properties" => self.texts(&includes.properties),
            "architecture" => self.snapshot.intern(&architecture(*isa).into()).into(),
            "size" => {
                let bytes = class_path.resource_bytes(entry(), &text(1));
                Value::Int(bytes.try_into().unwrap_or(i32::MAX))
            }
            "subclasses" => self.texts(class_path.subclasses(&text(0))?),
            "classPath" => self.texts(class_path.entry_names()),
            "files" => self.texts(class_path.resource_names(entry())?),
            "file" => self.bytes(class_path.read_resource(entry(), &text(1))?.map(|it| it.bytes)),
            "jdkVersion" => self.snapshot.intern(&jdk.version.clone().into()).into(),
            "jdkFile" => self.bytes(std::fs::read(jdk.home.join(text(0))).ok()),
            "jdkResource" => self.bytes(modules.read_resource(&text(0))?),
            "jdkResources" => self.texts(modules.names_starting_with(&text(0))),
            "modules" => self.texts(modules.names()),
            "requires" => self.texts(modules.descriptor(&text(0))?.requires),
            "exports" => self.texts(modules.descriptor(&text(0))?.exports),
            "opens" => self.texts(modules.descriptor(&text(0))?.opens),
            "uses" => self.texts(modules.descriptor(&text(0))?.uses),
            "provides" => self.texts(modules.descriptor(&text(0))?.provides),
            "packages" => self.texts(modules.descriptor(&text(0))?.packages),
            "findClass" => {
                let name = text(0).replace('.', "/");
                let class = descriptor::is_class_name(&name).then(|| self.universe.load(&name));
                Value::Reference(class.and_then(Result::ok).map(|class| self.mirror(class)))
            }
            "constructor" => {
                let class = arguments[0].object().and_then(|it| self.snapshot.mirrored_class(it));
                Value::Reference(class.and_then(|class| self.constructor_of(class)))
            }
            "freeze" => {
                self.freeze(arguments[0].object());
                arguments[0]
            }
            "refuse" => return Err(BuildError::Include(text(0))),
            _ => return Err(BuildError::Library(format!("{CLASS}.{question} has no answer"))),
        }))
    }

    fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
        let intern = |text: String| Some(self.snapshot.intern(&text.into()));
        let strings: Vec<_> = texts.into_iter().map(|it| it.as_ref().into()).map(intern).collect();
        let class = self.universe.array_of(self.snapshot.strings.class);
        let array = self.snapshot.new_reference_array(class.expect("it has one rank"), &strings);
        self.snapshot.heap.freeze(array);
        array.into()
    }

    fn bytes(&mut self, bytes: Option<Vec<u8>>) -> Value {
        let Some((bytes, class)) = bytes.zip(self.universe.loaded("[B")) else {
            return Value::NULL;
        };
        let heap = &mut self.snapshot.heap;
        let array = heap.new_array(class, Kind::Byte, bytes.len() as u32);
        let elements = Span::new(array.address() + elements_offset(0), bytes.len() as u32);
        heap.arena.bytes_mut(elements).copy_from_slice(&bytes);
        heap.freeze(array);
        array.into()
    }

    fn freeze(&mut self, root: Option<ObjectRef>) {
        let Snapshot { heap, strings, mirrors, .. } = &mut *self.snapshot;
        heap.trace(self.universe, root, |heap, part| {
            let class = heap.class_of(part);
            if heap.tenure(part) == super::Tenure::Frozen || class == mirrors.class {
                return false;
            }
            if class == strings.class {
                strings.freeze(heap, part)
            } else {
                heap.freeze(part)
            }
            true
        });
    }

    /// A `Supplier` whose `get` is `new` and the constructor without parameters, if there is one
    /// that is public, or the platform's. So a class is made by name with no reflection in the image.
    fn constructor_of(&mut self, class: ClassId) -> Option<ObjectRef> {
        let constructor = self.universe.declared_method(class, CONSTRUCTOR, "()V")?;
        if !(self.universe[constructor].is_public() || self.universe[class].is_trusted())
            || self.universe[class].file.flags.contains(ClassFlags::ABSTRACT)
        {
            return None;
        }
        let (made, signature) = (self.universe[class].name.clone(), "()Ljava/lang/Object;");
        let mut body = Assembler::for_instance(signature);
        body.class(made.clone(), Instruction::New).emit(Instruction::Dup);
        body.invoke(InvokeKind::Special, &made, CONSTRUCTOR, "()V");
        body.emit(Instruction::Return(Some(Kind::Reference)));
        let get =
            Method::new(MethodFlags::PUBLIC, "get".into(), signature.into(), body.finish().ok());

        let host = self.universe.loaded(CLASS)?;
        let name = self.universe.synthetic_name(host, "Constructor");
        let mut file =
            ClassFile::new(ClassFlags::FINAL | ClassFlags::SYNTHETIC, name, Some(OBJECT.into()));
        file.interfaces.push("java/util/function/Supplier".into());
        file.methods.push(get);
        let supplier = self.universe.define_synthetic(file, host).ok()?;
        self.initialize(supplier).and_then(|()| self.new_object(supplier)).ok()
    }
}

/// As OpenJDK's `os.arch` names it.
fn architecture(isa: Isa) -> &'static str {
    match isa {
        Isa::Aarch64 => "aarch64",
        Isa::Mips64 => "mips64el",
        Isa::Thumb2Single | Isa::Thumb2Double => "arm",
    }
}
