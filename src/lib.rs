//! tfmod
#![allow(dead_code, unused_imports)]
mod eval;
mod project;
mod source;
mod syntax;
mod value;
