//! A `LinkageError` that has not been thrown yet.

use alloc::{string::String, string::ToString, sync::Arc};
use core::fmt;
use ibrik_classfile::ParseError;

/// The subclasses of `LinkageError` that loading and linking raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ErrorClass {
    NoClassDefFound,
    ClassFormat,
    UnsupportedClassVersion,
    ClassCircularity,
    Verify,
    IncompatibleClassChange,
    NoSuchField,
    NoSuchMethod,
    IllegalAccess,
    Instantiation,
    AbstractMethod,
    UnsatisfiedLink,
    BootstrapMethod,
    /// `LinkageError` itself.
    Linkage,
}

impl ErrorClass {
    pub const ALL: [ErrorClass; 14] = {
        use ErrorClass::*;
        [
            NoClassDefFound,
            ClassFormat,
            UnsupportedClassVersion,
            ClassCircularity,
            Verify,
            IncompatibleClassChange,
            NoSuchField,
            NoSuchMethod,
            IllegalAccess,
            Instantiation,
            AbstractMethod,
            UnsatisfiedLink,
            BootstrapMethod,
            Linkage,
        ]
    };

    /// The simple name of the class in `java.lang`.
    pub const fn name(self) -> &'static str {
        match self {
            ErrorClass::NoClassDefFound => "NoClassDefFoundError",
            ErrorClass::ClassFormat => "ClassFormatError",
            ErrorClass::UnsupportedClassVersion => "UnsupportedClassVersionError",
            ErrorClass::ClassCircularity => "ClassCircularityError",
            ErrorClass::Verify => "VerifyError",
            ErrorClass::IncompatibleClassChange => "IncompatibleClassChangeError",
            ErrorClass::NoSuchField => "NoSuchFieldError",
            ErrorClass::NoSuchMethod => "NoSuchMethodError",
            ErrorClass::IllegalAccess => "IllegalAccessError",
            ErrorClass::Instantiation => "InstantiationError",
            ErrorClass::AbstractMethod => "AbstractMethodError",
            ErrorClass::UnsatisfiedLink => "UnsatisfiedLinkError",
            ErrorClass::BootstrapMethod => "BootstrapMethodError",
            ErrorClass::Linkage => "LinkageError",
        }
    }

    pub fn with(self, message: impl Into<String>) -> LinkError {
        LinkError { class: self, message: message.into().into() }
    }
}

/// Cheap to clone, since every instruction that meets a failure keeps it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkError {
    pub class: ErrorClass,
    pub message: Arc<str>,
}

impl From<ParseError> for LinkError {
    fn from(cause: ParseError) -> LinkError {
        let class = match cause {
            ParseError::UnsupportedVersion(_) => ErrorClass::UnsupportedClassVersion,
            ParseError::ModuleDescriptor => ErrorClass::NoClassDefFound,
            ParseError::Format(_) | ParseError::Truncated => ErrorClass::ClassFormat,
        };
        class.with(cause.to_string())
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.class.name(), self.message)
    }
}

impl core::error::Error for LinkError {}
