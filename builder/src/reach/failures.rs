//! Link errors never stop the analysis: each becomes code that throws it, if its path runs.

use super::{Analysis, Fact, Site, Why};
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Instruction, InvokeKind, Method, MethodFlags, OBJECT,
};
use ibrik_compiler::view::Failure;
use ibrik_image::kernel::HOOK_CLASS;
use ibrik_runtime_core::link::{CallLink, Link, LinkError, Loader};
use ibrik_runtime_core::{ClassId, MethodId};

impl Analysis<'_> {
    /// `None` if the instruction throws a `LinkageError`.
    pub(super) fn link(&mut self, site: Site) -> Option<Link> {
        let error = match self.universe.link(site.method, site.pc) {
            Ok(link) => return Some(link),
            Err(error) => error,
        };
        self.report(&error, self.universe[site.method].class, site);
        if !self.reach.failures.contains_key(&error) {
            let thrower = self.known.thrower(error.class);
            let message = self.snapshot.intern(&error.message.clone().into());
            self.keep_object(message, Why::Code(site));
            self.call(thrower, &[Fact::NonNull], Why::Code(site));
            self.reach.failures.insert(error, Failure { thrower, message });
        }
        None
    }

    /// The method that `link` runs on an instance of `class`, or one that throws in its place.
    pub(super) fn select(
        &mut self,
        link: CallLink,
        class: ClassId,
        site: Option<Site>,
    ) -> MethodId {
        self.universe.select(link, class).unwrap_or_else(|error| {
            site.into_iter().for_each(|site| self.report(&error, class, site));
            let key = (error, link.method);
            if let Some(&thrower) = self.throwers.get(&key) {
                return thrower;
            }
            let thrower = self.define_thrower(&key.0, link.method);
            self.throwers.insert(key, thrower);
            thrower
        })
    }

    fn report(&mut self, error: &LinkError, culprit: ClassId, site: Site) {
        if self.universe[culprit].loader == Loader::Application {
            self.reach.problems.entry(error.clone()).or_insert(site);
        }
    }

    /// A static method that takes what `resolved` takes, its receiver included, and throws.
    fn define_thrower(&mut self, error: &LinkError, resolved: MethodId) -> MethodId {
        let (resolved, hook) =
            (&self.universe[resolved], &self.universe[self.known.thrower(error.class)]);
        let descriptor = format!("(L{OBJECT};{}", &resolved.descriptor[1..]);
        let mut body = Assembler::for_static(&descriptor);
        body.string(error.message.clone());
        body.invoke(InvokeKind::Static, HOOK_CLASS, &hook.name, &hook.descriptor);
        body.emit(Instruction::NullConst).emit(Instruction::Throw);
        let code = body.finish().expect("four instructions fit in a method");
        let method =
            Method::new(MethodFlags::STATIC, resolved.name.clone(), descriptor.into(), Some(code));

        let host = hook.class;
        let name = self.universe.synthetic_name(host, "Thrower");
        let mut file =
            ClassFile::new(ClassFlags::FINAL | ClassFlags::SYNTHETIC, name, Some(OBJECT.into()));
        file.methods.push(method);
        let class = self.universe.define_synthetic(file, host).expect("it extends only Object");
        self.universe[class].methods().next().expect("it has just been given one")
    }
}
