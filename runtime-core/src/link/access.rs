//! Access control (JVMS 5.4.4).

use super::{Class, ErrorClass, LinkError, Loader, Shape, Universe};
use crate::ClassId;
use alloc::{format, string::String};
use ibrik_classfile::{ClassFlags, MethodFlags, descriptor};

impl Class {
    /// Whether it shares a run-time package with the class `name` of `loader`.
    pub fn is_in_package_of(&self, loader: Loader, name: &str) -> bool {
        self.loader == loader && descriptor::package(&self.name) == descriptor::package(name)
    }

    pub fn is_visible_everywhere(&self) -> bool {
        self.exported && self.file.flags.contains(ClassFlags::PUBLIC)
    }
}

/// A field or method as access control sees it.
pub(super) struct Member {
    /// The class that the reference names.
    pub named: ClassId,
    pub declaring: ClassId,
    /// Fields and methods encode visibility and `static` alike.
    pub flags: MethodFlags,
}

impl Universe {
    pub fn same_package(&self, one: ClassId, other: ClassId) -> bool {
        self[one].is_in_package_of(self[other].loader, &self[other].name)
    }

    /// The innermost element of an array class, or else the class itself.
    pub fn element_class(&self, mut class: ClassId) -> ClassId {
        while let Shape::Array(_, component) = self[class].shape {
            class = component;
        }
        class
    }

    /// A class whose claim to a nest does not hold is its own host.
    pub fn nest_host(&mut self, class: ClassId) -> ClassId {
        if let Some(host) = self[class].host {
            return self.nest_host(host);
        }
        let claimed =
            self[class].file.nest_host.clone().and_then(|name| self.load_for(class, &name).ok());
        let admits = |&host: &ClassId| {
            self.same_package(host, class)
                && self[host].file.nest_members.contains(&self[class].name)
        };
        claimed.filter(admits).unwrap_or(class)
    }

    pub(super) fn check_class_access(&self, from: ClassId, to: ClassId) -> Result<(), LinkError> {
        let to = self.element_class(to);
        if self[from].is_trusted()
            || self[to].is_visible_everywhere()
            || self.same_package(from, to)
        {
            return Ok(());
        }
        let (from, name) = (self[from].binary_name(), self[to].binary_name());
        let cause = if self[to].exported { "" } else { ", which is internal to the platform" };
        let message = format!("failed to access class {name}{cause} from class {from}");
        Err(ErrorClass::IllegalAccess.with(message))
    }

    pub(super) fn check_member_access(
        &mut self,
        from: ClassId,
        member: Member,
        describe: impl FnOnce(&Universe) -> String,
    ) -> Result<(), LinkError> {
        let Member { named, declaring, flags } = member;
        if self[from].is_trusted() || from == declaring || flags.contains(MethodFlags::PUBLIC) {
            return Ok(());
        }
        let (allowed, visibility) = if flags.contains(MethodFlags::PRIVATE) {
            (self.nest_host(from) == self.nest_host(declaring), "private ")
        } else if flags.contains(MethodFlags::PROTECTED) {
            let through_own_line = flags.contains(MethodFlags::STATIC)
                || self.is_subtype(named, from)
                || self.is_subtype(from, named);
            let inherited = self.is_subtype(from, declaring) && through_own_line;
            (inherited || self.same_package(from, declaring), "protected ")
        } else {
            (self.same_package(from, declaring), "")
        };
        if allowed {
            return Ok(());
        }
        let (from, member) = (self[from].binary_name(), describe(self));
        Err(ErrorClass::IllegalAccess
            .with(format!("class {from} tried to access {visibility}{member}")))
    }
}
