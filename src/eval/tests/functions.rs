//! The built-in functions and the corners of the language, one line a case. No engine is needed.

use super::differential::declared_type;
use super::{evaluate, show};
use crate::eval::functions::{self, Host};
use crate::project::FileContent;
use crate::syntax::{Atom, parse_expr};
use crate::value::Value;

/// Each line is `expression => value : type`, or `expression => problem`. It is enough to give the start of either.
fn check(table: &str) {
    let declared = [
        ("any", "any"),
        ("text", "string"),
        ("names", "list(string)"),
        ("unique", "set(string)"),
        ("tags", "map(string)"),
        ("groups", "map(list(number))"),
        ("record", "object({ a = number, b = string })"),
    ];
    let mut names: Vec<(Atom, Value)> =
        declared.map(|(name, ty)| (name.into(), Value::unknown(declared_type(ty)))).into();
    names.push(("resource".into(), Value::partial(vec![("name".into(), Value::string("web"))])));
    let mut wrong = Vec::new();
    for (text, expected) in table.lines().filter_map(|line| line.trim().rsplit_once(" => ")) {
        let found = show(&evaluate(text, &names));
        if !found.starts_with(expected) {
            wrong.push(format!("{text} => {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn collections() {
    check(
        r#"
        concat(tolist([1]), tolist(["a"])) => ["1", "a"] : list(string)
        concat([1], tolist(["a"])) => [1, "a"] : tuple
        flatten([[1, [2]], toset([3]), { a = [4] }]) => [1, 2, 3, { a = [4] }]
        distinct([2, 1, 2]) => [2, 1] : list(number)
        chunklist([1, 2, 3], 2) => [[1, 2], [3]]
        compact(["a", "", null]) => ["a"]
        slice(reverse([1, 2, 3]), 1, 3) => [2, 1]
        sort([10, 9]) => ["10", "9"]
        matchkeys(["a", "b"], [1, 2], ["2"]) => ["b"]
        element(["a", "b"], 3) => "b"
        [index(["a", "b"], "b"), length("é"), one([])] => [1, 1, null]
        [contains([1], "1"), alltrue([]), anytrue([null])] => [false, true, false]
        coalesce(null, "", 1) => "1"
        coalescelist([], [1]) => [1]
        merge({ a = 1 }, null, { a = 2, b = 3 }) => { a = 2, b = 3 } : object
        lookup(tomap({ a = "x" }), "b", 1) => "1"
        lookup({ a = null }, "a", 1) => null
        values({ 10 = "b", 2 = "c", 1 = "a" }) => ["a", "b", "c"]
        zipmap(["a"], tolist([1])) => { a = 1 } : map(number)
        transpose({ a = ["x"], b = ["x"] }) => { x = ["a", "b"] }
        setunion([2], ["1"]) => ["1", "2"] : set(string)
        [setintersection([1, 2], [2]), setsubtract([1, 2], [2])] => [[2], [1]]
        setproduct([1, 2], ["a"]) => [[1, "a"], [2, "a"]] : list(tuple([number, string]))
        "#,
    );
}

#[test]
fn strings_and_numbers() {
    check(
        r#"
        format("%03d|%-3s|%.2f|%q|%v|%[1]x", 10, "a", 0.5, "b", [1]) => "010|a  |0.50|\"b\"|[1]|a"
        formatlist("%s=%d", "a", [1, 2]) => ["a=1", "a=2"]
        join("-", split(",", "a,b"), [1]) => "a-b-1"
        [title("a b-c"), upper("é"), substr("hello", -3, 2), trim("?a!", "!?")] => ["A B-C", "É", "ll", "a"]
        replace("a1b22", "/(\\d+)/", "<$1>") => "a<1>b<22>"
        regex("(?P<a>\\w+)-", "é1-") => { a = "1" }
        regexall("[a&&b]", "a&") => ["a", "&"]
        [dirname("a/b/../c/d"), basename("a/b/")] => ["a/c", "b"]
        [base64decode(base64encode("é")), urlencode("a b/"), urldecode("a+%2F")] => ["é", "a+b%2F", "a /"]
        [cidrsubnet("10.0.0.0/16", 8, 2), cidrhost("10.0.0.0/24", -1)] => ["10.0.2.0/24", "10.0.0.255"]
        cidrsubnets("10.0.0.0/16", 8, 4) => ["10.0.0.0/24", "10.0.16.0/20"]
        [max(1, 2), sum([1, "2"]), pow(2, 10), parseint("ff", 16), ceil(-0.5)] => [2, 3, 1024, 255, 0]
        range(3, 0) => [3, 2, 1]
        jsonencode({ b = "<", a = [null] }) => "{\"a\":[null],\"b\":\"\\u003c\"}"
        jsondecode("[0.1, 12345678901234567890]") => [0.1, (unknown)]
        yamlencode({ a = [{ b = 1 }] }) => "\"a\":\n- \"b\": 1\n"
        yamldecode("a: &x {b: no}\nc: {<<: *x, d: 010}") => { a = { b = false }, c = { b = false, d = (unknown) } }
        yamldecode("\"a\\/b\"") => (unknown)
        csvdecode("a,b\n1,\"x,y\"") => [{ a = "1", b = "x,y" }]
        "#,
    );
}

#[test]
fn refusals() {
    check(
        r#"
        list(1) => Call("list", Undefined)
        lookup({}) => Call("lookup", Arity { min: 2, max: Some(3) })
        concat([], unique) => Call("concat", Argument { index: 1
        merge({}, names) => Call("merge", Argument { index: 1
        join(",", text) => Call("join", Argument { index: 1
        join(",", [names]) => Call("join", Argument { index: 1
        lookup(names, "a", 1) => Call("lookup", Argument { index: 0
        length(null) => Call("length", Null { index: 0 })
        join(",", [text, null]) => Call("join", Null { index: 1 })
        lookup(record, "c") => Call("lookup", MissingKey("c"))
        lookup(groups, text, "") => Call("lookup", DefaultType)
        toset([text, names]) => Call("toset", Mixed)
        coalesce(null, "") => Call("coalesce", AllEmpty)
        element([], any) => Call("element", EmptyList)
        format("%s %s", any) => Call("format", Value
        regex("(?!a)", text) => Call("regex", Value
        "#,
    );
}

#[test]
fn unknown_values_keep_their_types() {
    check(
        r#"
        flatten(values(groups)) => (unknown) : list-or-tuple(number)
        concat(names, names) => (unknown) : list(string)
        concat(names, [text]) => (unknown) : list-or-tuple(string)
        toset(keys(any)) => (unknown) : set(string)
        merge(tags, tags) => (unknown) : map(string)
        merge(tags, { a = "x" }) => { a = "x", ... } : map-or-object(string)
        merge({ a = 1 }, resource) => { a = (unknown), name = "web", ... }
        [length([any, any]), keys({ a = any }), length(resource)] => [2, ["a"], (unknown)]
        [lookup(resource, "name", 1), lookup(resource, "id", 1)] => ["web", (unknown)]
        [element(names, 0), one(unique), coalesce(text, 1)] => [(unknown), (unknown), (unknown)] : tuple([string, string, string])
        zipmap(names, names) => (unknown) : map(string)
        setproduct(unique, [1]) => (unknown) : set(tuple([string, number]))
        [contains(["a", text], "a"), contains(["b", text], "a")] => [true, (unknown)]
        [md5("a"), timecmp(timestamp(), text)] => [(unknown), (unknown)] : tuple([string, number])
        "#,
    );
}

#[test]
fn hidden_errors() {
    check(
        r#"
        [true || [][0], [][0] || true, null && true] => [true, true, false]
        [][0] || false => OutOfRange
        true || "a" => WrongType(Bool)
        null || false => Null(Bool)
        true ? 1 : [][0] => 1 : number
        true ? 1 : "${[][0]}!" => "1" : string
        true ? 1 : record.b => (unknown)
        false ? tolist([]) : [[1], [2, 3]] => (unknown)
        false ? tolist([tomap({ a = 1 })]) : [{ a = 1, b = 1 }, { a = 1, b = "x" }] => (unknown)
        true ? [1] : {} => Inconsistent
        slice(tolist([{ a = 1 }]), 0, 0)[*].b => NoSuchKey("b")
        "#,
    );
}

#[test]
fn oversized_results_are_unknown() {
    check(
        r#"
        setproduct(range(1000), range(1000), range(1000)) => (unknown)
        range(1e9) => Call("range", Value
        format("%99999999999999999999999d", 1) => (unknown)
        indent(1e14, "a\nb") => (unknown)
        replace(format("%4000s", ""), "", format("%4000s", "")) => (unknown)
        replace(format("%4000s", ""), "/ /", format("%4000s", "")) => (unknown)
        regex("((a{1000}){1000}){1000}", "a") => (unknown)
        yamldecode(replace(format("%4000s", ""), " ", "- ")) => (unknown)
        jsondecode(format("%s%s", replace(format("%4000s", ""), " ", "["), replace(format("%4000s", ""), " ", "]"))) => (unknown)
        length(yamldecode(join("\n", ["- &a0 [1]"], [for i in range(60) : "- &a${i + 1} [*a${i}, *a${i}]"]))) => (unknown)
        "#,
    );
}

#[test]
fn elements_keep_their_origin() {
    let text = r#"sort(toset(concat(values({ a = "needle" }), [])))"#;
    let list = crate::eval::evaluate_standalone(&parse_expr(text).unwrap(), &[]).unwrap();
    let origin = list.members().next().unwrap().origin;
    assert_eq!(&text[origin.start as usize..origin.end as usize], "\"needle\"");
}

#[test]
fn a_template_variable_is_read_after_a_loop_that_hid_it() {
    let call = parse_expr(r#"templatestring(text, { x = "outer", all = ["a"] })"#).unwrap();
    let text = Value::string("%{ for x in all }${x}%{ endfor } ${x}");
    let rendered = crate::eval::evaluate_standalone(&call, &[("text".into(), text)]).unwrap();
    assert_eq!(rendered.as_str(), Some("a outer"));
}

#[test]
fn files_come_from_the_host() {
    struct OneFile;
    impl Host for OneFile {
        fn file(&mut self, path: &str) -> FileContent {
            if path == "here" { FileContent::Text("text".into()) } else { FileContent::Absent }
        }

        fn render(&mut self, template: &str, _: &Value) -> Result<Value, crate::eval::Refusal> {
            Ok(Value::string(template.to_uppercase()))
        }
    }
    let call = |name: &str, args: &[Value]| functions::call(name, args, &mut OneFile).unwrap().to_string();
    assert_eq!(call("file", &[Value::string("here")]), "\"text\"");
    assert_eq!(call("file", &[Value::string("gone")]), "(unknown)");
    assert_eq!(call("fileexists", &[Value::string("gone")]), "false");
    assert_eq!(call("templatefile", &[Value::string("here"), Value::object(Vec::new())]), "\"TEXT\"");
}
