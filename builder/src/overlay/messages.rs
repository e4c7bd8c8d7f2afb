//! Keeps `Formatter` out of programs that only use streams.
//!
//! The streams call `String.format` for the messages of exceptions and for `toString`, with nothing
//! but `%s` and `%d`. That would reach all of `Formatter` and `DecimalFormat`, and their locales.

use ibrik_classfile::{ClassFile, Constant, MemberRef};
use std::sync::Arc;

const PACKAGE: &str = "java/util/stream/";
const FORMAT: &str = "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;";

/// Makes such calls go to `ibrik.vm.Messages`. It must come before any patch is merged.
pub(super) fn simplify(class: &mut ClassFile) {
    let general = MemberRef::new("java/lang/String", "format", FORMAT);
    let is_general =
        |constant: &Constant| matches!(constant, Constant::Method(it) if *it == general);
    let found =
        class.name.starts_with(PACKAGE).then(|| class.pool.constants.iter().position(is_general));
    if let Some(Some(index)) = found {
        let simple = MemberRef::new("ibrik/vm/Messages", "format", FORMAT);
        Arc::make_mut(&mut class.pool).constants[index] = Constant::Method(simple);
        for code in class.methods.iter_mut().filter_map(|method| method.code.as_mut()) {
            Arc::make_mut(code).pool = class.pool.clone();
        }
    }
}
