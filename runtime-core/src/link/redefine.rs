//! Gives the methods of a class new bodies, from a class file of the same shape.
//!
//! Each new body is a further method of the class, with an id and links of its own, so an old body
//! links as it always would have. Resolution and selection go on finding the first method with a
//! signature. Which of its versions a call runs is for whoever holds the code to say.
//!
//! Methods that no table has a slot for may come and go. One that goes stays for old bodies to call.

use super::ErrorClass::Linkage;
use super::{LinkError, Method, Universe};
use crate::{ClassId, MethodId};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use ibrik_classfile::descriptor::{binary_name, display_method, display_type, result};
use ibrik_classfile::{CONSTRUCTOR, ClassFile, Field, INITIALIZER, MethodFlags, Name};

/// A new body, and the method that calls of it resolve to: itself, if the class had no such method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    pub resolved: MethodId,
    pub version: MethodId,
}

impl Universe {
    /// Whether `file` can be given to [`Universe::redefine`]. The error names the first difference.
    pub fn check_redefinition(&mut self, id: ClassId, file: &ClassFile) -> Result<(), LinkError> {
        let old = &self[id].file;
        let difference = (difference_in_heading(old, file))
            .or_else(|| difference_in_fields(old, file))
            .or_else(|| self.difference_in_methods(id, file));
        if let Some(difference) = difference {
            let name = self[id].binary_name();
            return Err(Linkage.with(format!("the shape of {name} has changed: {difference}")));
        }
        self.prepare(id)?;
        self.verify_file(id, file)
    }

    /// `file` has passed the check. Gives a revision for each of its methods that has code.
    pub fn redefine(&mut self, id: ClassId, file: &ClassFile) -> Vec<Revision> {
        file.nest_members.iter().for_each(|member| self.admit_to_nest(id, member));
        // The new bodies may come with a class that the old ones have missed.
        self.loaders.failures.retain(|&(referrer, _), _| referrer != id);
        let with_code = file.methods.iter().filter(|method| method.code.is_some());
        with_code.map(|method| self.add_version(id, method)).collect()
    }

    /// Makes a class that has not linked any instruction yet a member of the nest of `mate`.
    pub fn join_nest(&mut self, class: ClassId, mate: ClassId) {
        let host = self.nest_host(mate);
        if self.loaders.wanted.is_none() {
            self.admit_to_nest(host, &self[class].name.clone());
            let name = self[host].name.clone();
            Arc::make_mut(&mut self.classes[class.index()].file).nest_host = Some(name);
        }
    }

    fn admit_to_nest(&mut self, host: ClassId, member: &Name) {
        let file = &mut self.classes[host.index()].file;
        if !file.nest_members.contains(member) {
            Arc::make_mut(file).nest_members.push(member.clone());
        }
    }

    fn add_version(&mut self, class: ClassId, declared: &ibrik_classfile::Method) -> Revision {
        let ibrik_classfile::Method { flags, name, descriptor, code, .. } = declared.clone();
        let (signature, first) = (self.signature(&name, &descriptor), self.methods.len() as u32);
        let (intrinsic, service) = (None, None);
        let method = Method { class, name, descriptor, signature, flags, code, intrinsic, service };
        self.methods.push(method);
        let version = MethodId(self.recycling.methods.fill(&mut self.methods, first).start);
        self.classes[class.index()].later_methods.push(version);
        Revision { resolved: self.method_with(class, signature).unwrap_or(version), version }
    }

    fn difference_in_methods(&self, id: ClassId, new: &ClassFile) -> Option<String> {
        let shown = |name: &str, descriptor: &str| match name {
            INITIALIZER => "the static initializer".into(),
            CONSTRUCTOR => {
                format!("the constructor {}", display_method(&new.name, name, descriptor))
            }
            _ => format!("the method {}", display_method(&new.name, name, descriptor)),
        };
        let mut old = self[id].all_methods().map(|it| &self[it]);
        let in_new = |method: &ibrik_classfile::Method| {
            let ibrik_classfile::Method { flags, name, descriptor, .. } = method;
            let change = match old.clone().find(|it| method.is(&it.name, &it.descriptor)) {
                Some(old) if old.flags == *flags => return None,
                Some(_) => "has other modifiers".into(),
                None if self.may_come_and_go(id, *flags, name, descriptor) => return None,
                None if old.clone().any(|it| it.name == *name && differ_in_result(it, method)) => {
                    format!("now returns {}", display_type(result(descriptor)))
                }
                None => "was added".into(),
            };
            Some(format!("{} {change}", shown(name, descriptor)))
        };
        new.methods.iter().find_map(in_new).or_else(|| {
            let gone = old.find(|Method { flags, name, descriptor, .. }| {
                new.method(name, descriptor).is_none()
                    && !self.may_come_and_go(id, *flags, name, descriptor)
            })?;
            Some(format!("{} was removed", shown(&gone.name, &gone.descriptor)))
        })
    }

    /// It must not hide a method that calls have been linked to, or would be without it.
    fn may_come_and_go(
        &self,
        id: ClassId,
        flags: MethodFlags,
        name: &str,
        descriptor: &str,
    ) -> bool {
        let supertypes = self.ancestry(id).skip(1).chain(self[id].all_interfaces.iter().copied());
        let mut inherited = supertypes.flat_map(|it| self[it].all_methods()).map(|it| &self[it]);
        let is_hidden =
            |it: &Method| &*it.name == name && &*it.descriptor == descriptor && !it.is_private();
        name == CONSTRUCTOR
            || name != INITIALIZER
                && flags.intersects(MethodFlags::PRIVATE | MethodFlags::STATIC)
                && !flags.contains(MethodFlags::NATIVE)
                && !inherited.any(is_hidden)
    }
}

fn differ_in_result(old: &Method, new: &ibrik_classfile::Method) -> bool {
    let [old, new] = [&old.descriptor, &new.descriptor].map(|it| it.strip_suffix(result(it)));
    old == new
}

fn difference_in_heading(old: &ClassFile, new: &ClassFile) -> Option<String> {
    let nesting = |file: &ClassFile| {
        let own = file.inner_classes.iter().find(|entry| entry.inner == file.name);
        (file.flags, own.map(|entry| entry.flags))
    };
    let components = |file: &ClassFile| {
        let all = file.record_components.as_ref()?.iter();
        Some(Vec::from_iter(all.map(|it| (it.name.clone(), it.descriptor.clone()))))
    };
    let place = |file: &ClassFile| {
        let enclosing = file.enclosing_method.as_ref()?;
        Some((enclosing.class.clone(), enclosing.method.as_ref().map(|(name, _)| name.clone())))
    };
    let [permitted, now_permitted] =
        [old, new].map(|file| file.permitted_subclasses.as_deref().unwrap_or_default());
    let unless = |is_same: bool, difference: &str| (!is_same).then(|| difference.into());
    let superclass = binary_name(new.super_name.as_deref().unwrap_or_default());
    unless(old.super_name == new.super_name, &format!("it now extends {superclass}"))
        .or_else(|| difference_in_list("the interface", &old.interfaces, &new.interfaces))
        .or_else(|| unless(nesting(old) == nesting(new), "it has other modifiers"))
        .or_else(|| difference_in_list("the permitted subclass", permitted, now_permitted))
        .or_else(|| unless(components(old) == components(new), "it has other record components"))
        .or_else(|| unless(old.nest_host == new.nest_host, "it belongs to another nest"))
        .or_else(|| unless(place(old) == place(new), "it is declared in another method"))
        .or_else(|| unless(old.version == new.version, "it was compiled for another release"))
}

fn difference_in_list(what: &str, old: &[Name], new: &[Name]) -> Option<String> {
    let only_in = |one: &[Name], other: &[Name], change: &str| {
        let name = one.iter().find(|name| !other.contains(name))?;
        Some(format!("{what} {} was {change}", binary_name(name)))
    };
    only_in(new, old, "added").or_else(|| only_in(old, new, "removed"))
}

/// Their order is no part of the shape: each stays where it is.
fn difference_in_fields(old: &ClassFile, new: &ClassFile) -> Option<String> {
    let in_new = |field: &Field| {
        let change = match old.field(&field.name, &field.descriptor) {
            Some(old) if old.flags == field.flags => return None,
            Some(_) => "has other modifiers".into(),
            None if old.fields.iter().any(|it| it.name == field.name) => {
                format!("now has the type {}", display_type(&field.descriptor))
            }
            None => "was added".into(),
        };
        Some(format!("the field {} {change}", field.name))
    };
    new.fields.iter().find_map(in_new).or_else(|| {
        let gone = old.fields.iter().find(|it| new.field(&it.name, &it.descriptor).is_none())?;
        Some(format!("the field {} was removed", gone.name))
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::{declare, universe};
    use super::super::{Link, Loader};
    use super::*;
    use crate::Set;
    use alloc::string::ToString;
    use ibrik_classfile::{Assembler, Instruction, InvokeKind, OBJECT};

    const OLD: &str = "C < Base : I { x; static y; run(); private help(); static tool()";

    /// What is said against giving `C` the file that `line` declares.
    fn objection(line: &str) -> String {
        let base = "Base { static shared(); private own()";
        let mut universe = universe(&[OLD, base, "Other", "interface I", "interface J"]);
        let class = universe.load("C").unwrap();
        let outcome = universe.check_redefinition(class, &declare(line));
        let message = outcome.err().map(|error| error.message.to_string()).unwrap_or_default();
        message.trim_start_matches("the shape of C has changed: ").into()
    }

    #[test]
    fn a_change_of_shape_is_named() {
        for (from, to, expected) in [
            ("< Base", "< Other", "it now extends Other"),
            (": I", ": I J", "the interface J was added"),
            (": I", "", "the interface I was removed"),
            ("C <", "final C <", "it has other modifiers"),
            ("x;", "x; z;", "the field z was added"),
            ("x;", "", "the field x was removed"),
            ("static y", "y", "the field y has other modifiers"),
            ("run();", "run(); walk();", "the method C.walk() was added"),
            ("run();", "", "the method C.run() was removed"),
            ("private help", "help", "the method C.help() has other modifiers"),
            ("run();", "run(); static shared();", "the method C.shared() was added"),
            ("run();", "run(); static <clinit>();", "the static initializer was added"),
        ] {
            assert_eq!(objection(&OLD.replace(from, to)), expected);
        }
    }

    #[test]
    fn members_may_move_and_methods_without_a_slot_may_come_and_go() {
        assert_eq!(objection(OLD), "");
        assert_eq!(objection("C < Base : I { run(); static y; x"), "");
        assert_eq!(objection(&format!("{OLD}; private own(); static fresh()")), "");
    }

    /// The class that `line` declares, whose first method calls the static `callee`.
    fn calling(line: &str, callee: &str) -> ClassFile {
        let (mut file, mut body) = (declare(line), Assembler::for_static("()V"));
        body.invoke(InvokeKind::Static, "C", callee, "()V").emit(Instruction::Return(None));
        file.methods[0].code = body.finish().ok();
        file
    }

    #[test]
    fn code_that_does_not_verify_is_refused() {
        let (mut universe, mut file) = (universe(&["C { run()"]), declare("C { run()"));
        let mut body = Assembler::for_instance("()V");
        body.int(1).emit(Instruction::Throw);
        file.methods[0].code = body.finish().ok();
        let class = universe.load("C").unwrap();
        let error = universe.check_redefinition(class, &file).unwrap_err();
        assert_eq!(error.class.name(), "VerifyError");
    }

    #[test]
    fn each_version_links_its_own_body_and_goes_with_its_class() {
        let (mut universe, loader) = (universe(&[]), Loader::Custom(1));
        let (object, methods) = (universe.load(OBJECT).unwrap(), universe.method_count());
        universe.initiate(loader, object).unwrap();
        let old = calling("C { static run(); static gone()", "gone");
        let new = calling("C { static run(); static fresh()", "fresh");
        let class = universe.define_in(loader, old).unwrap();
        universe.check_redefinition(class, &new).unwrap();
        let [run, fresh] = universe.redefine(class, &new)[..] else { panic!("it has two") };

        let mut callee = |method| match universe.link(method, 0) {
            Ok(Link::Call(call)) => universe[call.method].name.to_string(),
            other => panic!("{other:?}"),
        };
        assert_eq!([run.resolved, run.version].map(&mut callee), ["gone", "fresh"]);
        assert_eq!(fresh.resolved, fresh.version);
        assert_eq!(universe.redefine(class, &new)[1].resolved, fresh.version);

        universe.unload(&Set::from_iter([loader]));
        assert_eq!(universe.method_count(), methods);
    }
}
