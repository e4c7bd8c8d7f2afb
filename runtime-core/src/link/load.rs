//! Creating classes (JVMS 5.3), and preparing them for initialization (JVMS 5.4.1).

use super::ErrorClass::{ClassCircularity, ClassFormat, IncompatibleClassChange, NoClassDefFound};
use super::{Class, ErrorClass, Field, InstanceLayout, LinkError, Loader, Method, Shape, Universe};
use crate::intrinsic::Intrinsic;
use crate::{ClassId, Map, MethodId, SignatureId};
use alloc::{boxed::Box, format, sync::Arc, vec::Vec};
use ibrik_classfile::{ClassFile, ClassFlags, Kind, MethodFlags, Name, OBJECT, descriptor};
use ibrik_image::kernel::{SERVICE_CLASS, Service};

/// How many supertypes may lie between a class and `Object`. Real hierarchies stay below 20.
pub const MAX_HIERARCHY_DEPTH: usize = 1000;

/// Where class files come from.
pub trait ClassSource: Send + Sync {
    /// The class with this internal name, which is no array's.
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError>;

    /// False if `find` is sure to find nothing.
    fn has(&self, _name: &str) -> bool {
        true
    }

    /// Whether its classes have passed every check before, as those of an image have.
    fn is_linked(&self) -> bool {
        false
    }
}

pub struct Definition {
    pub file: ClassFile,
    pub loader: Loader,
    /// False for the platform's internals, which the application may not name.
    pub exported: bool,
}

impl Universe {
    pub fn new(source: Box<dyn ClassSource>) -> Result<Universe, LinkError> {
        let mut universe = Universe {
            source,
            classes: Vec::new(),
            methods: Vec::new(),
            fields: Vec::new(),
            signatures: Map::default(),
            by_name: Map::default(),
            loaders: Default::default(),
            recycling: Default::default(),
            loading: Vec::new(),
            primitives: Vec::new(),
            prepared: Map::default(),
            links: Map::default(),
            constants: Map::default(),
        };
        universe.load(OBJECT)?;
        for kind in Kind::PRIMITIVES.map(Some).into_iter().chain([None]) {
            let flags = ClassFlags::PUBLIC | ClassFlags::FINAL | ClassFlags::ABSTRACT;
            let file = ClassFile::new(flags, kind.map_or("void", Kind::name).into(), None);
            let definition = Definition { file, loader: Loader::Platform, exported: true };
            let id = universe.add(definition, Shape::Primitive(kind), None, Vec::new());
            universe.primitives.push(id);
        }
        Ok(universe)
    }

    /// `None` is `void`.
    pub fn primitive(&self, kind: Option<Kind>) -> ClassId {
        self.primitives[kind.unwrap_or(Kind::Reference) as usize]
    }

    /// The class or array class with this internal name.
    pub fn load(&mut self, name: &str) -> Result<ClassId, LinkError> {
        if let Some(known) = self.by_name.get(name) {
            return known.clone();
        }
        if let Some(component) = name.strip_prefix('[') {
            let component = self.load_type(component)?;
            return self.array_of(component);
        }
        if self.loading.iter().any(|outer| &**outer == name) {
            return Err(ClassCircularity.with(name));
        }
        if self.loading.len() > MAX_HIERARCHY_DEPTH {
            return Err(too_deep(&self.loading[0]));
        }
        let name = Name::from(name);
        self.loading.push(name.clone());
        let result = self.find(&name).and_then(|found| self.define(found, None));
        self.loading.pop();
        self.by_name.insert(name, result.clone());
        result
    }

    /// The class that a field or return descriptor stands for.
    pub fn load_type(&mut self, descriptor: &str) -> Result<ClassId, LinkError> {
        match descriptor::class_name(descriptor) {
            Some(name) => self.load(name),
            None => Ok(self.primitive(Kind::of_result(descriptor))),
        }
    }

    fn find(&mut self, name: &str) -> Result<Definition, LinkError> {
        let found = self.source.find(name)?.ok_or_else(|| NoClassDefFound.with(name))?;
        if &*found.file.name != name {
            return Err(NoClassDefFound.with(format!("{name} (wrong name: {})", found.file.name)));
        }
        Ok(found)
    }

    /// Adds a class that ibrik made up on behalf of `host`. Its name must be new.
    pub fn define_synthetic(
        &mut self,
        file: ClassFile,
        host: ClassId,
    ) -> Result<ClassId, LinkError> {
        let loader = self[host].loader;
        let id = self.define(Definition { file, loader, exported: true }, Some(host))?;
        self.enter(loader, id);
        Ok(id)
    }

    /// A name that starts with that of `host`, and that no class has yet.
    pub fn synthetic_name(&mut self, host: ClassId, purpose: &str) -> Name {
        loop {
            let class = &mut self.classes[host.index()];
            class.synthetic_classes += 1;
            let name = format!("{}$${purpose}${}", class.name, class.synthetic_classes);
            let is_taken = self.loaded_by(self[host].loader, &name).is_some();
            if !is_taken && !self.by_name.contains_key(&*name) {
                return name.into();
            }
        }
    }

    pub fn array_of(&mut self, component: ClassId) -> Result<ClassId, LinkError> {
        if let Some(array) = self[component].array {
            return Ok(array);
        }
        let (kind, name) = match self[component].shape {
            Shape::Primitive(None) => return Err(NoClassDefFound.with("[V")),
            Shape::Primitive(Some(kind)) => (kind, format!("[{}", kind.descriptor())),
            _ => (Kind::Reference, descriptor::array_of(&self[component].name)),
        };
        if descriptor::dimensions(&name) > descriptor::MAX_DIMENSIONS {
            return Err(NoClassDefFound.with(name));
        }
        let parent = match self[component].display[..] {
            [.., above, _] => self.array_of(above)?,
            _ => Universe::OBJECT,
        };
        let interfaces = [self.load("java/lang/Cloneable")?, self.load("java/io/Serializable")?];
        let Class { loader, exported, ref file, .. } = self[component];
        let flags = file.flags & ClassFlags::PUBLIC | ClassFlags::FINAL | ClassFlags::ABSTRACT;
        let file = ClassFile::new(flags, name.into(), Some(OBJECT.into()));
        let shape = Shape::Array(kind, component);
        let id =
            self.add(Definition { file, loader, exported }, shape, Some(parent), interfaces.into());
        self.classes[id.index()].superclass = Some(Universe::OBJECT);
        self.classes[component.index()].array = Some(id);
        self.enter(loader, id);
        Ok(id)
    }

    /// JVMS 5.3.5. Like HotSpot, it loads the interfaces before the superclass.
    pub(super) fn define(
        &mut self,
        found: Definition,
        host: Option<ClassId>,
    ) -> Result<ClassId, LinkError> {
        let (file, loader) = (&found.file, found.loader);
        let name = descriptor::binary_name(&file.name);
        let mut interfaces = Vec::with_capacity(file.interfaces.len());
        for interface in &file.interfaces {
            let interface = self.load_supertype(loader, interface, host)?;
            if !self[interface].is_interface() {
                let other = self[interface].binary_name();
                return Err(IncompatibleClassChange.with(format!(
                    "class {name} can not implement {other}, because it is not an interface"
                )));
            }
            interfaces.push(interface);
        }
        let superclass = file
            .super_name
            .as_ref()
            .map(|name| self.load_supertype(loader, name, host))
            .transpose()?;
        if let Some(parent) = superclass.map(|id| &self[id]) {
            let other = parent.binary_name();
            if parent.is_interface() {
                return Err(IncompatibleClassChange
                    .with(format!("class {name} has interface {other} as super class")));
            }
            if parent.is_final() {
                return Err(IncompatibleClassChange
                    .with(format!("class {name} cannot inherit from final class {other}")));
            }
            if parent.display.len() > MAX_HIERARCHY_DEPTH {
                return Err(too_deep(&name));
            }
        }
        if !self.is_linked(loader) && host.is_none() {
            for &supertype in superclass.iter().chain(&interfaces) {
                self.check_supertype(&found, supertype)?;
            }
            self.check_final_methods(&found, superclass)?;
        }
        let shape = if file.is_interface() { Shape::Interface } else { Shape::Instance };
        let id = self.add(found, shape, superclass, interfaces);
        self.classes[id.index()].host = host;
        Ok(id)
    }

    /// Whether the classes of `loader` need no checks.
    fn is_linked(&self, loader: Loader) -> bool {
        loader == Loader::Platform || loader == Loader::Application && self.source.is_linked()
    }

    fn check_supertype(&self, found: &Definition, supertype: ClassId) -> Result<(), LinkError> {
        let Definition { ref file, loader, .. } = *found;
        let supertype = &self[supertype];
        let (name, other) = (descriptor::binary_name(&file.name), supertype.binary_name());
        let same_package = supertype.is_in_package_of(loader, &file.name);
        if let Some(permitted) = &supertype.file.permitted_subclasses
            && !(supertype.loader == loader
                && (same_package || file.flags.contains(ClassFlags::PUBLIC))
                && permitted.contains(&file.name))
        {
            return Err(IncompatibleClassChange
                .with(format!("class {name} cannot inherit from sealed type {other}")));
        }
        if !same_package && !supertype.is_visible_everywhere() {
            return Err(ErrorClass::IllegalAccess
                .with(format!("class {name} cannot access its supertype {other}")));
        }
        Ok(())
    }

    fn check_final_methods(
        &self,
        &Definition { ref file, loader, .. }: &Definition,
        parent: Option<ClassId>,
    ) -> Result<(), LinkError> {
        let is_virtual =
            |flags: MethodFlags| !flags.intersects(MethodFlags::STATIC | MethodFlags::PRIVATE);
        let ancestors = parent.into_iter().flat_map(|parent| self.ancestry(parent));
        for id in ancestors.flat_map(|ancestor| self[ancestor].methods()) {
            let Method { class, name, descriptor, flags, .. } = &self[id];
            if flags.contains(MethodFlags::FINAL)
                && is_virtual(*flags)
                && file.method(name, descriptor).is_some_and(|own| is_virtual(own.flags))
                && (flags.intersects(MethodFlags::PUBLIC | MethodFlags::PROTECTED)
                    || self[*class].is_in_package_of(loader, &file.name))
            {
                return Err(IncompatibleClassChange.with(format!(
                    "class {} overrides final method {}",
                    descriptor::binary_name(&file.name),
                    self.display_method(id)
                )));
            }
        }
        Ok(())
    }

    /// Enters a class whose supertypes have passed every check.
    fn add(
        &mut self,
        Definition { file, loader, exported }: Definition,
        shape: Shape,
        superclass: Option<ClassId>,
        interfaces: Vec<ClassId>,
    ) -> ClassId {
        let id = ClassId(self.recycling.classes.take(1).unwrap_or(self.classes.len() as u32));
        let parent = superclass.map(|parent| &self[parent]);
        let mut layout = parent.map(|parent| parent.layout.clone()).unwrap_or_default();
        let mut display = parent.map(|parent| parent.display.clone()).unwrap_or_default();
        display.push(id);
        let mut all_interfaces = interfaces.clone();
        for &supertype in superclass.iter().chain(&interfaces) {
            all_interfaces.extend(&self[supertype].all_interfaces);
        }
        all_interfaces.sort_unstable();
        all_interfaces.dedup();

        let (first_method, first_field) = (self.methods.len() as u32, self.fields.len() as u32);
        self.add_methods(id, &file, loader);
        self.add_fields(id, &file, &mut layout);
        self.classes.push(Class {
            name: file.name.clone(),
            file: Arc::new(file),
            loader,
            shape,
            superclass,
            interfaces,
            all_interfaces,
            display,
            layout,
            array: None,
            host: None,
            exported,
            synthetic_classes: 0,
            method_ids: self.recycling.methods.fill(&mut self.methods, first_method),
            later_methods: Vec::new(),
            field_ids: self.recycling.fields.fill(&mut self.fields, first_field),
        });
        if id.index() + 1 != self.classes.len() {
            self.classes.swap_remove(id.index());
        }
        id
    }

    fn add_methods(&mut self, class: ClassId, file: &ClassFile, loader: Loader) {
        let is_platform = loader == Loader::Platform;
        let services: &[Service] =
            if is_platform && &*file.name == SERVICE_CLASS { &Service::ALL } else { &[] };
        for method in &file.methods {
            let (name, descriptor) = (method.name.clone(), method.descriptor.clone());
            let is_service =
                |service: &Service| method.is(service.java_name(), service.descriptor());
            let signature = self.signature(&name, &descriptor);
            self.methods.push(Method {
                class,
                signature,
                flags: method.flags,
                code: method.code.clone(),
                intrinsic: Intrinsic::of(&file.name, &name, &descriptor).filter(|_| is_platform),
                service: services.iter().copied().find(is_service),
                name,
                descriptor,
            });
        }
    }

    fn add_fields(&mut self, class: ClassId, file: &ClassFile, layout: &mut InstanceLayout) {
        let own = file.fields.iter().filter(|field| !field.is_static());
        let kinds: Vec<Kind> = own.map(|field| field.kind()).collect();
        let mut offsets = layout.extend(&kinds).into_iter();
        self.fields.extend(file.fields.iter().map(|field| Field {
            class,
            name: field.name.clone(),
            descriptor: field.descriptor.clone(),
            flags: field.flags,
            kind: field.kind(),
            offset: if field.is_static() { 0 } else { offsets.next().unwrap_or_default() },
        }));
    }

    pub(super) fn signature(&mut self, name: &Name, descriptor: &Name) -> SignatureId {
        *self.signatures.entry((name.clone(), descriptor.clone())).or_insert_with(|| {
            self.recycling.signatures_made += 1;
            SignatureId(self.recycling.signatures_made - 1)
        })
    }

    pub(super) fn method_with(&self, class: ClassId, signature: SignatureId) -> Option<MethodId> {
        self[class].all_methods().find(|&method| self[method].signature == signature)
    }

    /// Links `class` and its supertypes, which must precede its initialization.
    pub fn prepare(&mut self, class: ClassId) -> Result<(), LinkError> {
        if self.is_linked(self[class].loader) {
            return Ok(());
        }
        if let Some(known) = self.prepared.get(&class) {
            return known.clone();
        }
        let supertypes: Vec<ClassId> =
            self[class].superclass.iter().chain(&self[class].interfaces).copied().collect();
        let result = supertypes.into_iter().try_for_each(|supertype| self.prepare(supertype));
        let result = result.and_then(|()| self.verify(class));
        let result = result.and_then(|()| self.constrain_overrides(class));
        if self.loaders.wanted.is_none() {
            self.prepared.insert(class, result.clone());
        }
        result
    }

    pub fn is_prepared(&self, class: ClassId) -> bool {
        self.is_linked(self[class].loader) || matches!(self.prepared.get(&class), Some(Ok(())))
    }
}

fn too_deep(name: &str) -> LinkError {
    ClassFormat.with(format!("{name} lies more than {MAX_HIERARCHY_DEPTH} supertypes below Object"))
}
