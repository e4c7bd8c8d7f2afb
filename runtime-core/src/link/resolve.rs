//! Resolution (JVMS 5.4.3), with the further linking exceptions of each instruction (JVMS 6.5).

use super::ErrorClass::{self, AbstractMethod, IllegalAccess, IncompatibleClassChange, Verify};
use super::access::Member;
use super::{LinkError, Shape, Universe};
use crate::{ClassId, FieldId, MethodId, SignatureId};
use alloc::{format, string::String};
use ibrik_classfile::{
    CONSTRUCTOR, ClassFlags, Code, FieldOp, INITIALIZER, Instruction, InvokeKind, MemberRef,
    MethodFlags, descriptor,
};

/// What an instruction's symbolic operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// For an instruction that makes an array, the array's class.
    Class(ClassId),
    Field(FieldId),
    Call(CallLink),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallLink {
    pub method: MethodId,
    /// A supertype of every receiver, unless it is an interface: then the call must test that.
    pub named: ClassId,
    /// Whether the receiver's class selects what runs. If not, `method` does.
    pub is_virtual: bool,
    /// An `invokeinterface`.
    pub through_interface: bool,
}

impl Universe {
    /// Links the instruction at `pc`, which must have a class, a field or a method as its operand.
    pub fn link(&mut self, method: MethodId, pc: u32) -> Result<Link, LinkError> {
        if let Some(known) = self.linked(method, pc) {
            return known.clone();
        }
        let result = match self[method].code.clone() {
            Some(code) => self.link_instruction(method, &code, pc),
            None => Err(malformed()),
        };
        if self.loaders.wanted.is_none() {
            self.links.insert((method, pc), result.clone());
        }
        result
    }

    /// The outcome of an earlier [`Universe::link`].
    pub fn linked(&self, method: MethodId, pc: u32) -> Option<&Result<Link, LinkError>> {
        self.links.get(&(method, pc))
    }

    fn link_instruction(
        &mut self,
        method: MethodId,
        code: &Code,
        pc: u32,
    ) -> Result<Link, LinkError> {
        let (from, pool) = (self[method].class, &code.pool);
        let class_name = |index| pool.class(index).ok_or_else(malformed);
        Ok(match code.decode(pc).map_err(|_| malformed())?.0 {
            Instruction::Ldc(index)
            | Instruction::CheckCast(index)
            | Instruction::InstanceOf(index)
            | Instruction::NewMultiArray(index, _) => {
                Link::Class(self.resolve_class(from, class_name(index)?)?)
            }
            Instruction::New(index) => Link::Class(self.link_new(from, class_name(index)?)?),
            Instruction::NewArray(kind) => Link::Class(self.array_of(self.primitive(Some(kind)))?),
            Instruction::NewReferenceArray(index) => {
                let element = self.resolve_class(from, class_name(index)?)?;
                Link::Class(self.array_of(element)?)
            }
            Instruction::Field(op, index) => Link::Field(self.link_field(
                method,
                op,
                pool.field(index).ok_or_else(malformed)?,
            )?),
            Instruction::Invoke(InvokeKind::Dynamic, index) => {
                Link::Call(self.link_call_site(from, pool, index)?)
            }
            Instruction::Invoke(InvokeKind::Constant, index) => {
                Link::Call(self.link_constant(from, pool, index)?)
            }
            Instruction::Invoke(kind, index) => {
                let reference = pool.method(index).ok_or_else(malformed)?;
                if let Some(call) = self.link_polymorphic(from, kind, reference)? {
                    return Ok(Link::Call(call));
                }
                let call =
                    self.link_call(from, kind, reference, pool.is_interface_method(index))?;
                Link::Call(self.with_finalization(method, call, reference)?)
            }
            _ => return Err(malformed()),
        })
    }

    /// JVMS 5.4.3.1.
    pub fn resolve_class(&mut self, from: ClassId, name: &str) -> Result<ClassId, LinkError> {
        let class = self.load_for(from, name)?;
        self.check_class_access(from, class)?;
        Ok(class)
    }

    fn link_new(&mut self, from: ClassId, name: &str) -> Result<ClassId, LinkError> {
        let id = self.resolve_class(from, name)?;
        let class = &self[id];
        if class.shape != Shape::Instance || class.file.flags.contains(ClassFlags::ABSTRACT) {
            return Err(ErrorClass::Instantiation.with(class.binary_name()));
        }
        self.prepare(id)?;
        Ok(id)
    }

    pub(super) fn link_field(
        &mut self,
        method: MethodId,
        op: FieldOp,
        reference: &MemberRef,
    ) -> Result<FieldId, LinkError> {
        let from = self[method].class;
        let named = self.resolve_class(from, &reference.class)?;
        let id = (self.look_up_field(named, reference))
            .ok_or_else(|| ErrorClass::NoSuchField.with(&*reference.name))?;
        let (declaring, flags) =
            (self[id].class, MethodFlags::from_bits_retain(self[id].flags.bits()));
        let describe = |universe: &Universe| format!("field {}", universe.display_field(id));
        self.check_member_access(from, Member { named, declaring, flags }, describe)?;
        self.constrain([from, declaring], &reference.descriptor)?;
        if self[id].is_static() != op.is_static() {
            let wanted = if op.is_static() { "static" } else { "non-static" };
            return Err(
                IncompatibleClassChange.with(format!("Expected {wanted} {}", describe(self)))
            );
        }
        if op.is_put() && self[id].is_final() && !self.may_write_final(method, id) {
            let (field, method) = (describe(self), self.display_method(method));
            return Err(
                IllegalAccess.with(format!("Update to final {field} attempted from {method}"))
            );
        }
        if op.is_static() {
            self.prepare(declaring)?;
        }
        Ok(id)
    }

    fn may_write_final(&self, method: MethodId, field: FieldId) -> bool {
        let class = &self[self[method].class];
        // Before Java 9, any method of the class could.
        class.is_trusted()
            || self.initializes(method, field)
            || (self[method].class == self[field].class && class.file.version.major < 53)
    }

    /// Whether `method` is a constructor, or for a static the initializer, of the field's class.
    pub fn initializes(&self, method: MethodId, field: FieldId) -> bool {
        let name = if self[field].is_static() { INITIALIZER } else { CONSTRUCTOR };
        self[method].class == self[field].class && &*self[method].name == name
    }

    /// JVMS 5.4.3.2.
    fn look_up_field(&self, named: ClassId, reference: &MemberRef) -> Option<FieldId> {
        let declared = |class: ClassId| {
            self[class].fields().find(|&id| {
                self[id].name == reference.name && self[id].descriptor == reference.descriptor
            })
        };
        // Asking `all_interfaces` first keeps a lattice of interfaces from taking exponential time.
        let inherits = |class: ClassId| {
            declared(class).is_some()
                || self[class].all_interfaces.iter().any(|&above| declared(above).is_some())
        };
        let mut class = named;
        loop {
            if let Some(field) = declared(class) {
                return Some(field);
            }
            let interface = self[class].interfaces.iter().copied().find(|&above| inherits(above));
            class = interface.or(self[class].superclass)?;
        }
    }

    /// Links an invocation other than `invokedynamic`, as if it stood in the class `from`.
    pub fn link_call(
        &mut self,
        from: ClassId,
        kind: InvokeKind,
        reference: &MemberRef,
        names_interface: bool,
    ) -> Result<CallLink, LinkError> {
        let named = self.resolve_class(from, &reference.class)?;
        if self[named].is_interface() != names_interface {
            let (found, expected) =
                if names_interface { ("class", "interface") } else { ("interface", "class") };
            let name = self[named].binary_name();
            return Err(IncompatibleClassChange
                .with(format!("Found {found} {name}, but {expected} was expected")));
        }
        let signature = self.signature(&reference.name, &reference.descriptor);
        let mut method = (self.look_up_method(named, signature))
            .filter(|&method| !self[method].is_constructor() || self[method].class == named)
            .ok_or_else(|| ErrorClass::NoSuchMethod.with(quoted(reference)))?;

        let (declaring, mut flags) = (self[method].class, self[method].flags);
        if self[named].is_array() && &*reference.name == "clone" {
            flags = MethodFlags::PUBLIC; // JLS 10.7
        }
        let describe = |_: &Universe| format!("method {}", quoted(reference));
        self.check_member_access(from, Member { named, declaring, flags }, describe)?;
        self.constrain([from, declaring], &reference.descriptor)?;
        if self[method].is_static() == kind.has_receiver() {
            let wanted = if kind.has_receiver() { "non-static" } else { "static" };
            return Err(
                IncompatibleClassChange.with(format!("Expected {wanted} {}", describe(self)))
            );
        }
        match kind {
            InvokeKind::Static => self.prepare(declaring)?,
            InvokeKind::Special => method = self.select_special(from, named, method)?,
            _ => {}
        }
        let is_virtual = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface)
            && !self[method].flags.intersects(MethodFlags::PRIVATE | MethodFlags::FINAL)
            && !self[named].is_array();
        if !is_virtual {
            self.check_body(method)?;
        }
        Ok(CallLink { method, named, is_virtual, through_interface: kind == InvokeKind::Interface })
    }

    /// JVMS 5.4.3.3 and 5.4.3.4.
    fn look_up_method(&self, named: ClassId, signature: SignatureId) -> Option<MethodId> {
        let visible = |&method: &MethodId| {
            // An interface sees only the public instance methods of `Object`.
            !self[named].is_interface()
                || self[method].class == named
                || (self[method].is_public() && !self[method].is_static())
        };
        let declared = self.ancestry(named).find_map(|class| self.method_with(class, signature));
        declared.filter(visible).or_else(|| {
            let inherited = self.maximally_specific(named, signature);
            let with_body = inherited.iter().find(|&&method| !self[method].is_abstract());
            with_body.or(inherited.first()).copied()
        })
    }

    /// Fails if running `method` would.
    pub fn check_body(&self, method: MethodId) -> Result<(), LinkError> {
        let class = match &self[method] {
            method if method.is_abstract() => AbstractMethod,
            method if method.is_unsatisfied_native() => ErrorClass::UnsatisfiedLink,
            _ => return Ok(()),
        };
        Err(class.with(self.quoted_method(method)))
    }

    pub(super) fn quoted_method(&self, method: MethodId) -> String {
        let method = &self[method];
        let class = self[method.class].name.clone();
        quoted(&MemberRef::new(class, method.name.clone(), method.descriptor.clone()))
    }
}

/// A method as HotSpot's errors name it: `'int p.C.m(long)'`.
fn quoted(MemberRef { class, name, descriptor }: &MemberRef) -> String {
    let result = descriptor::display_type(descriptor::result(descriptor));
    format!("'{result} {}'", descriptor::display_method(class, name, descriptor))
}

pub(super) fn malformed() -> LinkError {
    Verify.with("an instruction has an operand of the wrong type")
}
