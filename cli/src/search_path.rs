//! Finding the host's programs.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

/// The first executable file of that name on `PATH`.
pub fn find(program: &str) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).map(|folder| folder.join(program)).find(is_program)
}
