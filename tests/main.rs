//! Tests of the command and the library as users meet them, linked as one binary so that builds stay quick.

mod engine;
mod fixtures;
mod fuzz;
mod limits;
mod reference;
mod rename;
mod state;
mod support;
