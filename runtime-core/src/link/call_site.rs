//! Links `invokedynamic` (JVMS 5.4.3.6), computed constants and signature polymorphic calls, each as
//! a static call into the class that it is lowered to.
//!
//! That class is trusted. So whatever the site names is first resolved as its host sees it, and
//! lowering gives the host no access that it lacks.

use super::ErrorClass::{AbstractMethod, BootstrapMethod, IllegalAccess, UnsatisfiedLink};
use super::resolve::malformed;
use super::{CallLink, LinkError, Universe};
use crate::lower::{self, LowerError, Target};
use crate::{ClassId, MethodId};
use alloc::{format, string::ToString, sync::Arc};
use ibrik_classfile::{
    ClassFile, Constant, ConstantPool, FieldOp, HandleKind, InvokeKind, MemberRef, MethodFlags,
    MethodHandle, descriptor,
};

impl Universe {
    pub(super) fn link_call_site(
        &mut self,
        host: ClassId,
        pool: &Arc<ConstantPool>,
        index: u16,
    ) -> Result<CallLink, LinkError> {
        if !self[host].is_trusted() {
            self.resolve_site_operands(host, pool, index)?;
        }
        let name = self.synthetic_name(host, "Lambda");
        self.link_synthetic(lower::call_site(&self[host].name, pool, index, name), host)
    }

    /// Every instruction that loads one entry of a pool gets the same link, and so the same value.
    pub(super) fn link_constant(
        &mut self,
        user: ClassId,
        pool: &Arc<ConstantPool>,
        index: u16,
    ) -> Result<CallLink, LinkError> {
        let host = self[user].host.unwrap_or(user);
        let key = (host, Arc::as_ptr(pool).addr(), index);
        if let Some(&known) = self.constants.get(&key) {
            return Ok(known);
        }
        let name = self.synthetic_name(host, "Constant");
        let file = match pool.get(index) {
            Some(Constant::MethodType(method)) => {
                self.resolve_types(host, method)?;
                lower::type_constant(method, name)
            }
            Some(Constant::MethodHandle(handle)) => {
                lower::handle_constant(handle, &self.resolve_handle(host, handle)?, name)
            }
            Some(Constant::Dynamic(constant)) => {
                self.resolve_types(host, &constant.descriptor)?;
                self.resolve_class_arguments(host, pool, constant.bootstrap)?;
                lower::dynamic_constant(&self[host].name, pool, constant, name)
            }
            _ => return Err(malformed()),
        };
        let link = self.link_synthetic(file, host)?;
        self.constants.insert(key, link);
        Ok(link)
    }

    /// Links a call that depends on its caller or on the descriptor that the caller chose. `None`
    /// for any other. A receiver becomes the first argument.
    pub(super) fn link_polymorphic(
        &mut self,
        host: ClassId,
        kind: InvokeKind,
        MemberRef { class, name, descriptor: site }: &MemberRef,
    ) -> Result<Option<CallLink>, LinkError> {
        let is_trusted = self[host].is_trusted();
        let file = match (kind, &**class, &**name) {
            (InvokeKind::Virtual, lower::VAR_HANDLE, _) => {
                let Some(access) = lower::Access::named(name) else { return Ok(None) };
                if !is_trusted {
                    self.resolve_types(host, site)?;
                }
                let name = self.synthetic_name(host, "VarHandle");
                lower::var_handle_site(access, site, is_trusted, name)
            }
            (InvokeKind::Virtual, lower::METHOD_HANDLE, name @ ("invoke" | "invokeExact")) => {
                self.resolve_types(host, site)?;
                lower::invocation(name == "invokeExact", site, self.synthetic_name(host, "Invoker"))
            }
            (InvokeKind::Static, "java/lang/invoke/MethodHandles", "lookup")
                if &**site == "()Ljava/lang/invoke/MethodHandles$Lookup;" =>
            {
                let caller = self[host].host.unwrap_or(host);
                let name = self.synthetic_name(caller, "Lookup");
                lower::lookup(&self[caller].name, name)
            }
            _ => return Ok(None),
        };
        self.link_synthetic(file, host).map(Some)
    }

    /// If `call` is the one by which a constructor makes its object finalizable, what stands for it.
    pub(super) fn with_finalization(
        &mut self,
        caller: MethodId,
        call: CallLink,
        reference: &MemberRef,
    ) -> Result<CallLink, LinkError> {
        let host = self[caller].class;
        let has_finalizer = |class: ClassId| self.has_finalizer(class);
        if self[host].is_trusted()
            || !(self[caller].is_constructor() && self[call.method].is_constructor())
            || self[host].superclass != Some(call.named)
            || !has_finalizer(host)
            || self
                .ancestry(call.named)
                .any(|above| !self[above].is_trusted() && has_finalizer(above))
        {
            return Ok(call);
        }
        let name = self.synthetic_name(host, "Finalizable");
        let file = lower::finalizable_construction(&self[host].name, reference, name);
        self.link_synthetic(Ok(file.ok_or_else(malformed)?), host)
    }

    /// A call of the entry of a class that stands for an instruction of `host`.
    fn link_synthetic(
        &mut self,
        file: Result<ClassFile, LowerError>,
        host: ClassId,
    ) -> Result<CallLink, LinkError> {
        let file = file.map_err(|error| BootstrapMethod.with(error.to_string()))?;
        let named = self.define_synthetic(file, host)?;
        let is_entry = |&id: &MethodId| &*self[id].name == lower::ENTRY && self[id].is_static();
        let method = self[named].methods().find(is_entry).ok_or_else(malformed)?;
        Ok(CallLink { method, named, is_virtual: false, through_interface: false })
    }

    fn resolve_site_operands(
        &mut self,
        host: ClassId,
        pool: &ConstantPool,
        index: u16,
    ) -> Result<(), LinkError> {
        let site = pool.invoke_dynamic(index).ok_or_else(malformed)?;
        self.resolve_types(host, &site.descriptor)?;
        self.resolve_class_arguments(host, pool, site.bootstrap)?;
        for &argument in &pool.bootstrap_method(site).ok_or_else(malformed)?.arguments {
            match pool.get(argument) {
                Some(Constant::MethodType(method)) => self.resolve_types(host, method)?,
                Some(Constant::MethodHandle(handle)) => drop(self.resolve_handle(host, handle)?),
                _ => {}
            }
        }
        Ok(())
    }

    fn resolve_class_arguments(
        &mut self,
        host: ClassId,
        pool: &ConstantPool,
        bootstrap: u16,
    ) -> Result<(), LinkError> {
        let bootstrap = pool.bootstrap_methods.get(usize::from(bootstrap)).ok_or_else(malformed)?;
        let mut classes = bootstrap.arguments.iter().filter_map(|&index| pool.class(index));
        classes.try_for_each(|name| self.resolve_class(host, name).map(drop))
    }

    /// Resolves each class in a field or method descriptor (JVMS 5.4.3.5).
    fn resolve_types(&mut self, host: ClassId, of: &str) -> Result<(), LinkError> {
        let (method, result) =
            if of.starts_with('(') { (of, descriptor::result(of)) } else { ("()V", of) };
        let mut classes =
            descriptor::parameters(method).chain([result]).filter_map(descriptor::class_name);
        classes.try_for_each(|name| self.resolve_class(host, name).map(drop))
    }

    /// JVMS 5.4.3.5.
    fn resolve_handle(
        &mut self,
        host: ClassId,
        handle: &MethodHandle,
    ) -> Result<Target, LinkError> {
        use HandleKind::*;
        let member = &handle.member;
        let named = self.resolve_class(host, &member.class)?;
        let (declaring, modifiers) = match handle.kind {
            GetField | PutField => self.resolve_handled_field(host, FieldOp::GetField, handle),
            GetStatic | PutStatic => self.resolve_handled_field(host, FieldOp::GetStatic, handle),
            InvokeVirtual => self.resolve_handled_method(host, InvokeKind::Virtual, handle),
            InvokeStatic => self.resolve_handled_method(host, InvokeKind::Static, handle),
            InvokeInterface => self.resolve_handled_method(host, InvokeKind::Interface, handle),
            InvokeSpecial | NewInvokeSpecial => {
                self.resolve_handled_method(host, InvokeKind::Special, handle)
            }
        }?;
        self.resolve_types(host, &member.descriptor)?;

        let is_foreign = modifiers & MethodFlags::PROTECTED.bits() != 0
            && !self.same_package(host, declaring)
            && !self[named].is_array();
        if handle.kind == NewInvokeSpecial && is_foreign && !self[host].is_trusted() {
            let (host, named) = (self[host].binary_name(), self[named].binary_name());
            let message =
                format!("class {host} tried to access a protected constructor of {named}");
            return Err(IllegalAccess.with(message));
        }
        let is_restricted = handle.kind == InvokeSpecial || is_foreign;
        let receiver = if is_restricted && self.is_subtype(host, named) { host } else { named };
        Ok(Target {
            declaring_class: self[declaring].name.clone(),
            is_in_interface: self[declaring].is_interface(),
            modifiers,
            receiver: self[receiver].name.clone(),
        })
    }

    /// Gives the class that declares the field, and its modifiers.
    fn resolve_handled_field(
        &mut self,
        host: ClassId,
        read: FieldOp,
        handle: &MethodHandle,
    ) -> Result<(ClassId, u16), LinkError> {
        // Every method of a class may read the same fields.
        let reader = self[host].methods().next().ok_or_else(malformed)?;
        let field = self.link_field(reader, read, &handle.member)?;
        let writes = matches!(handle.kind, HandleKind::PutField | HandleKind::PutStatic);
        if writes && self[field].is_final() {
            let field = self.display_field(field);
            return Err(IllegalAccess.with(format!("final field has no write access: {field}")));
        }
        Ok((self[field].class, self[field].flags.bits()))
    }

    /// Gives the class that declares the method, and its modifiers.
    fn resolve_handled_method(
        &mut self,
        host: ClassId,
        kind: InvokeKind,
        handle: &MethodHandle,
    ) -> Result<(ClassId, u16), LinkError> {
        match self.link_call(host, kind, &handle.member, handle.is_interface) {
            Ok(CallLink { method, .. }) => Ok((self[method].class, self[method].flags.bits())),
            // A missing body fails the call, not the handle.
            Err(error) if matches!(error.class, AbstractMethod | UnsatisfiedLink) => {
                Ok((self.load_for(host, &handle.member.class)?, MethodFlags::PUBLIC.bits()))
            }
            Err(error) => Err(error),
        }
    }
}
