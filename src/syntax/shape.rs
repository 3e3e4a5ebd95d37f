//! Keeps what hcl-edit has made of short pieces of [masked](super::mask) text.
//!
//! With its strings and paths masked, most code has one of a few shapes, such as `try("",null)` or `variable""{}`.

use std::cell::RefCell;
use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;
use rustc_hash::FxHashMap;

/// A longer piece seldom comes twice.
const MAX_LENGTH: usize = 64;
/// The most of each kind that a thread keeps, which bounds their memory.
const MAX_SHAPES: usize = 2048;

/// A piece of masked text, and what it parses to.
pub struct Shape<T> {
    pub text: String,
    pub tree: T,
}

/// By the text. `None` for one that does not parse.
type Known<T> = RefCell<FxHashMap<Box<[u8]>, Option<Rc<Shape<T>>>>>;

thread_local! {
    static VALUES: Known<Expression> = Known::default();
    static BLOCKS: Known<Block> = Known::default();
}

/// `None` unless the text is one short expression.
pub fn value(text: &[u8]) -> Option<Rc<Shape<Expression>>> {
    VALUES.with(|known| recall(known, text, |text| hcl_edit::parser::parse_expr(text).ok()))
}

/// `None` unless the text is one short block.
pub fn block(text: &[u8]) -> Option<Rc<Shape<Block>>> {
    let parse = |text: &str| {
        let mut body = hcl_edit::parser::parse_body(text).ok().filter(|body| body.len() == 1)?;
        body.pop()?.into_block().ok()
    };
    BLOCKS.with(|known| recall(known, text, parse))
}

fn recall<T>(known: &Known<T>, text: &[u8], parse: impl FnOnce(&str) -> Option<T>) -> Option<Rc<Shape<T>>> {
    if text.len() > MAX_LENGTH {
        return None;
    }
    let mut known = known.borrow_mut();
    if let Some(shape) = known.get(text) {
        return shape.clone();
    }
    if known.len() == MAX_SHAPES {
        known.clear();
    }
    let text = String::from_utf8(text.to_vec()).ok()?;
    let key = text.as_bytes().into();
    let shape = parse(&text).map(|tree| Rc::new(Shape { text, tree }));
    known.insert(key, shape.clone());
    shape
}
