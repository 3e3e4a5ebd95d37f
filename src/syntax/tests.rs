//! Forms on which hcl-edit by itself disagrees with the engine.

use super::tree::{Body, Expr, ExprKind};
use super::{Native, SyntaxError};
use crate::source::FileId;

fn parse(text: &str) -> Result<Body, SyntaxError> {
    Native::parse(text)
        .and_then(|native| native.lowered(text, FileId::DETACHED))
        .map(|(body, _)| body)
        .map_err(|failure| failure.locate(FileId::DETACHED, text))
}

/// Each attribute's name and nodes, parents first, without their places.
fn meaning(text: &str) -> Vec<String> {
    let body = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let mut nodes = Vec::new();
    for attribute in &body.attributes {
        nodes.push(format!("{} =", attribute.key.name));
        attribute.value.walk(&mut |expr| nodes.push(node(expr)));
    }
    nodes
}

fn node(expr: &Expr) -> String {
    let mut children = 0;
    expr.each_child(&mut |_| children += 1);
    let detail = match &expr.kind {
        ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Name(_) => format!("{:?}", expr.kind),
        ExprKind::Attr(_, name, _) => format!(".{}", name),
        ExprKind::Call(call) => call.name().to_owned(),
        ExprKind::Unary(op, _) => format!("{op:?}"),
        ExprKind::Binary(op, _) => format!("{op:?}"),
        other => format!("{:?}", std::mem::discriminant(other)),
    };
    format!("{detail}/{children}")
}

#[test]
fn unusual_forms_mean_what_their_plain_forms_do() {
    let cases = [
        ("\u{feff}port = 80\n", "port = 80\n"),
        ("# two returns\r\r\nport = 80\n", "port = 80\n"),
        ("# not\rport = 1\nport = 80\n", "port = 80\n"),
        ("port = ports.007\n", "port = ports[7]\n"),
        ("size = 2.e3\n", "size = 2000\n"),
        ("off = (\n  !\n  on\n)\n", "off = (!on)\n"),
        ("ids = [for\r\n  node in nodes : node.id]\r\n", "ids = [for node in nodes : node.id]\n"),
        ("ids = [for node in pool\n  .nodes : node]\n", "ids = [for node in pool.nodes : node]\n"),
        ("ids = [for id in on ?\n  new : old : id]\n", "ids = [for id in on ? new : old : id]\n"),
        (
            "up = { for n in nodes : n\n  .id => n.up ||\n  forced }\n",
            "up = { for n in nodes : n.id => n.up || forced }\n",
        ),
        ("up = { for n in nodes : n => on\n  ? 8 : 9 }\n", "up = { for n in nodes : n => on ? 8 : 9 }\n"),
        ("note = \"%{ if on ||\n  forced }up%{ endif }\"\n", "note = \"%{ if on || forced }up%{ endif }\"\n"),
        ("steps = {\n  up = max(4)\n  -3 = 5\n}\n", "steps = { up = max(4), -3 = 5 }\n"),
        ("tags = {\n  tier = on ? gold : tin\n  (team) = 5\n}\n", "tags = { tier = on ? gold : tin, (team) = 5 }\n"),
        ("text = <<END\nEND of it\nEND\n", "text = \"END of it\\n\"\n"),
        ("text = <<-END\n    one\n  \n    two\n  END\n", "text = \"one\\n  \\ntwo\\n\"\n"),
        ("text = <<-END\r\n    one\r\n    END\r\n", "text = \"one\\r\\n\"\n"),
        ("none = <<END\nEND\nport = 80\nsome = <<END\none\nEND\n", "none = \"\"\nport = 80\nsome = \"one\\n\"\n"),
    ];
    for (unusual, plain) in cases {
        assert_eq!(meaning(unusual), meaning(plain), "{unusual:?}");
    }
}

#[test]
fn a_repeated_key_keeps_both_items_and_the_last_one_wins() {
    for text in ["o = { tier = 4, tier = 5 }", "o = { \"tier\" = 4, \"tier\" = 5 }", "o = { (f()) = 4, (f()) = 5 }"] {
        let body = parse(text).unwrap();
        let object = body.value("o").unwrap();
        let values: Vec<_> = object.as_object().unwrap().iter().map(|item| item.value.as_number()).collect();
        assert_eq!(values, [Some(4.0), Some(5.0)], "{text}");
        assert!(object.item("tier").is_none_or(|item| item.value.as_number() == Some(5.0)), "{text}");
    }
}

#[test]
fn short_entries_keep_their_places_among_the_others() {
    let text = "a = 1\nb = f()\nc = { d = [], e = -1, f = { g = x.y }, null = true }\nh {\n  i = {}\n}\nj = null\n";
    let body = parse(text).unwrap();
    let mut written = Vec::new();
    body.walk(&mut |expr| written.push(&text[expr.span.range()]));
    let object = "{ d = [], e = -1, f = { g = x.y }, null = true }";
    let within = ["d", "[]", "e", "-1", "1", "f", "{ g = x.y }", "g", "x.y", "x", "null", "true"];
    assert_eq!(written, [&["1", "f()", object][..], &within, &["null", "{}"]].concat());
    assert_eq!(body.value("c").unwrap().item("null").unwrap().value.as_bool(), Some(true));
}

#[test]
fn blocks_keep_their_order_and_content_whatever_their_length() {
    let long = format!("f({})", ["g()"; 40].join(", "));
    let text =
        format!("a \"1\" {{\n  b {{ c = 1 }}\n  d {{\n    e = {long}\n  }}\n  b {{ c = 2 }}\n}}\na \"2\" {{\n}}\n");
    let body = parse(&text).unwrap();
    assert_eq!(body.blocks.iter().map(|block| block.label(0).unwrap()).collect::<Vec<_>>(), ["1", "2"]);
    let nested = &body.blocks[0].body.blocks;
    let values = nested.iter().map(|block| &text[block.body.attributes[0].value.span.range()]);
    assert_eq!(values.collect::<Vec<_>>(), ["1", &long, "2"]);
    assert_eq!(&text[nested[2].span.range()], "b { c = 2 }");
}

#[test]
fn code_of_one_shape_keeps_its_own_text_among_any_number_of_shapes() {
    let code = |n: usize| format!("f{}(var.v{n}, \"{n}\")", n % 3000);
    let text: String = (0..7000).map(|n| format!("a{n} = {}\n", code(n))).collect();
    for (n, attribute) in parse(&text).unwrap().attributes.iter().enumerate() {
        assert_eq!(text[attribute.value.span.range()], code(n));
        let [path, string] = attribute.value.args_of(&format!("f{}", n % 3000)).unwrap() else { panic!("{n}") };
        assert!(path.is_path("var", &format!("v{n}")) && string.as_str() == Some(&n.to_string()), "{n}");
    }
}

#[test]
fn a_brace_after_a_value_is_the_error() {
    for text in ["t = merge(var.t {\n  a = 1\n})\n", "t = map {\n  a = 1\n}\n"] {
        assert_eq!(parse(text).unwrap_err().span.start as usize, text.rfind('{').unwrap(), "{text}");
    }
    assert!(parse("t = { for k, v in { a = 1 } : k => v... if { b = true }.b }\n").is_ok());
}

#[test]
fn a_number_that_would_be_rounded_has_no_value() {
    for digits in ["36893488147419103233", "0.33333333333333333333333331", "7e500"] {
        let body = parse(&format!("n = {digits}\n")).unwrap();
        assert!(matches!(body.value("n").unwrap().kind, ExprKind::Number(None)), "{digits}");
    }
}

#[test]
fn what_the_engine_refuses_is_refused() {
    let cases = [
        ("id = node.\n  id\n", "after the dot"),
        ("ids = [for id innodes : id]\n", "a word of its own"),
        ("ids = [for id in nodes : id ifup]\n", "a word of its own"),
        ("ids = [for(nodes)]\n", "must start a loop"),
        ("ids = [\n  for,\n]\n", "must start a loop"),
        ("tags = {for=7}\n", "expected an expression"),
        ("text = trimspace(<<END\none\nEND)\n", "never closed"),
        ("text = <<END\none\nEND # done\n", "never closed"),
        ("cell = rows.2.3\n", "need brackets"),
        ("ports = [80,\r443]\n", "carriage return"),
        ("size = max(n) > 4\n  ? 8\n  : 9\n", "needs parentheses"),
        ("id = one(nodes)\n  .id\n", "needs parentheses"),
        ("size = max(n)\n  + 4\n", "needs parentheses"),
        ("size = max(n)\nport = 80\n  - 4\n", "needs parentheses"),
        ("size = max(n)\nport = 80\n  == 4\n", "needs parentheses"),
        ("size = max(n)\nport = 80\n  /* half */ / 2\n", "needs parentheses"),
        ("tags = { tier = max(4) 5 }\n", "a comma or a closing bracket"),
        ("ids = pools.*.nodes.*.id\n", "cannot hold another"),
        ("text = \"one\ntwo\"\n", "cannot span lines"),
        ("port = 80\nport = 81\n", "set twice"),
        ("port = max(80)\nport = 81\n", "set twice"),
        ("port = max(80)\nport = max(81)\n", "set twice"),
        ("tags = { tier = 4,, team = 5 }\n", "expected"),
        ("tags = { tier = 4\n, team = 5 }\n", "expected"),
        ("tags = { tier = \"\\q\" }\n", "invalid escape"),
        ("rule { port = 80\n}\n", "expected"),
        ("port = 80 81\n", "expected"),
    ];
    for (text, cause) in cases {
        let error = parse(text).err().unwrap_or_else(|| panic!("{text:?} is accepted"));
        assert!(error.message.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_word_that_only_starts_with_for_opens_no_loop() {
    for text in ["all = [format(\"x\")]\n", "all = [for-each, for_all]\n", "all = [(for)]\n"] {
        assert!(parse(text).unwrap().value("all").unwrap().as_tuple().is_some(), "{text}");
    }
}

#[test]
fn what_ends_in_plain_text_spans_all_of_it() {
    for code in ["\"\"", "\"a b\"", "!\"true\"", "-\"1\"", "on ? \"a\" : \"bc\"", "1 == \"one\"", "<<END\ntext\nEND"] {
        let text = format!("value = {code}\n");
        let body = parse(&text).unwrap();
        assert_eq!(&text[body.attributes[0].value.span.range()], code);
    }
}
