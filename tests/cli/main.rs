//! Tests of the `ibrik` command, as a user meets it: real builds, and real boots under QEMU.

mod bad_input;
mod class_files;
mod debugging;
mod faults;
mod files;
mod firmware;
mod flashing;
mod formats;
mod hardware;
mod harness;
mod includes;
mod junit;
mod keeping;
mod lifetime;
mod looking;
mod microcontrollers;
mod optimizer;
mod own_boards;
mod profiles;
mod projects;
mod rebuilding;
mod reflection;
mod running;
mod sandbox;
mod signing;
mod threads;
