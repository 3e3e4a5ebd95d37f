//! What the generator can write. A hole is `@` and a name.
//!
//! | Hole | Is filled with |
//! | --- | --- |
//! | `@B` `@N` `@S` `@P` `@A` | A bool, number, string, any of those, or anything |
//! | `@T` | The sort being written; `@l` `@z` `@c` `@m` `@r` are a sequence, set, either, map or record of it |
//! | `@E` | An element of that sort; `@L` `@Z` `@C` `@M` are collections of those |
//! | `@U` | One other sort; `@X` `@Y` `@W` are a sequence, any collection or map of it |
//! | `@V` | Nothing, but from here on `k` and `v` are in scope, and `v` has that other sort |
//! | `@H` | A heredoc marker |
//! | `@word` | A line of [`words`] |

#[rustfmt::skip]
pub const ANY_SORT: &[&str] = &[
    "(@B ? @T : @T)", "(@B ? @T : @T)", "(@B ? @T : @A)", "(@B ? null : @T)", "(@B ? @T : @l[9])", "@l[@index]",
    "@m[@key]", "@m.a", "@r.a", "(@l.0)", "try(@T, @T)", "try(@m.b, @l[1], @T)", "coalesce(@T, @T)",
    "coalesce(@null, @T, @T)", "element(@l, @integer)", "lookup(@m, @key, @T)", "lookup(@m, @key)",
    "lookup(@r, @key, @A)", "one(@c)", "one([@T])", "\"${@T}\"", "jsondecode(jsonencode(@T))",
    "yamldecode(yamlencode(@T))", "@T[*][0]", "(@T[*])[0]", "[@r, @r].*.a[0]", "core::one([@T])",
];

#[rustfmt::skip]
pub const BOOL: &[&str] = &[
    "(@U == @U)", "(@U != @U)", "(@A == @A)", "(@U == null)", "(@N < @N)", "(@N >= @N)", "(@N > @N || @N <= @N)",
    "(@B && @B)", "(@B || @B)", "(@B || @B && !@B)", "(!@B)", "can(@A)", "can(@W.a)", "contains(@X, @U)",
    "contains(@Y, @U)", "alltrue(@c)", "anytrue(@c)", "tobool(@P)", "startswith(@S, @S)", "endswith(@S, @S)",
    "strcontains(@S, @S)", "can(regex(@pattern, @S))",
];

#[rustfmt::skip]
pub const NUMBER: &[&str] = &[
    "(@N + @N)", "(@N - @N * @N)", "(@N * @N)", "(@N / @N)", "(@N % @N)", "(-@N)", "(@N - @N - @N)", "abs(@N)",
    "ceil(@N)", "floor(@N)", "signum(@N)", "max(@N, @N)", "min(@c...)", "pow(@N, @integer)", "log(@N, 2)", "sum(@c)",
    "length(@Y)", "length(@S)", "length(@A)", "index(@X, @U)", "tonumber(@P)", "tonumber(@numeral)",
    "parseint(@numeral, @base)", "parseint(@S, @N)",
];

#[rustfmt::skip]
pub const TEXT: &[&str] = &[
    "\"a${@P}\"", "\"${@P}-${@P}\"", "\" ${~@S~} $${x} %%{y} \\u00e9\"", "\"%{if @B}a%{else}${@P}%{endif}\"",
    "\"%{if @B}${@A}%{endif}\"", "\"%{for k, v in @Y}@V${k}=${@P},%{endfor}\"", "\"a %{~if @B~} b %{~endif~} c\"",
    "(<<@H\n a ${@P}\n\\n \"b\"\n@H\n)", "(<<-@H\n    a\n      ${@P}\n\n    b\n  @H\n)",
    "(<<-@H\n@indent@line\n@indent@line\n@indent@line\n@H\n)", "(<<@H\n@indent@line\n@indent@line\n@H\n)",
    "(<<-@H\n  %{for k, v in @Y~}@V\n  - ${k}\n  %{endfor~}\n  @H\n)", "tostring(@P)", "lower(@S)", "upper(@S)",
    "title(@S)", "chomp(@S)", "trimspace(@S)", "strrev(@S)", "trim(@S, @S)", "trimprefix(@S, @S)",
    "trimsuffix(@S, @S)", "substr(@S, @integer, @integer)", "indent(@spaces, @S)", "replace(@S, @S, @S)",
    "replace(@S, \"/@regex/\", @replacement)", "regex(@pattern, @S)", "join(@S, @c)", "join(\",\", @X, @c)",
    "format(\"@verb\", @P)", "format(\"@verb\", @N)", "format(\"%s-@verb\", @S, @A)", "format(\"%[2]v%[1]v%%\", @A, @A)",
    "format(\"%v %v\", @X...)", "format(@S)", "jsonencode(@A)", "yamlencode(@A)", "base64encode(@S)",
    "base64decode(base64encode(@S))", "base64decode(@S)", "urlencode(@S)", "basename(@path)", "dirname(@path)",
    "cidrhost(@prefix, @N)", "cidrnetmask(@prefix)", "cidrsubnet(@prefix, @integer, @N)", "md5(@S)",
];

#[rustfmt::skip]
pub const SEQUENCE: &[&str] = &[
    "[@E]", "[@E, @E]", "[@E, @E, @E]", "[@E, @A]", "tolist(@C)", "tolist(@C)", "tolist([@E, @E])", "concat(@L, @L)",
    "concat(tolist(@C), tolist(@C))", "concat([@L, @L]...)", "flatten([@C, [@E]])", "flatten(@c)", "distinct(@C)",
    "reverse(@C)", "slice(@L, @index, @index)", "coalescelist(@L, @L)", "values(@M)", "matchkeys(@L, @X, @X)",
    "matchkeys([@E, @E], [@U, @U], @X)", "[for k, v in @Y : @V@E]", "[for k, v in @Y : @V@E if @B]",
    "[for k, v in @Y : @V[k, v]]", "[for v in @C : v]", "@C[*]", "@E[*]", "[@M, @M][*].a", "tolist([@M, @M]).*.a",
    "toset([@L, @L])[*][0]", "tolist([{ a = @L }])[*].a[0]", "[{ a = @L }].*.a.0", "@X[*].a", "@X[*].a[*].b",
    "chunklist(@C, @index)", "setproduct(@C, @X)", "setproduct(@L, @L, @Y)",
];

#[rustfmt::skip]
pub const TEXTS: &[&str] = &[
    "split(@S, @S)", "compact(@C)", "sort(@C)", "keys(@W)", "formatlist(\"@verb\", @X)",
    "formatlist(\"%s=%v\", @C, @A)", "regexall(@pattern, @S)", "cidrsubnets(@prefix, @integer, @integer, 4)",
    "csvdecode(\"@row\\n@row\\n@row\")", "jsondecode(@json)", "yamldecode(@yaml)", "yamldecode(\"a: @scalar\")",
];

pub const NUMBERS: &[&str] = &["range(@integer)", "range(@N, @N)", "range(@integer, @N, @N)"];

#[rustfmt::skip]
pub const SET: &[&str] = &[
    "toset(@C)", "toset([@E, @E])", "toset([@E, @E, @E])", "setunion(@C, @C)", "setunion(@Z, @Y)",
    "setintersection(@C, @C)", "setsubtract(@C, @C)",
];

#[rustfmt::skip]
pub const MAP: &[&str] = &[
    "{ a = @E }", "{ a = @E, b = @E }", "{ a = @E, c = @A }", "{ (@S) = @E, b = @E }", "{ \"${@P}\" = @E }",
    "tomap(@M)", "tomap({ a = @E, b = @E })", "merge(@M, @M)", "merge(@M, @null, @W)", "merge(@c...)",
    "merge(tomap(@M), tomap(@M))", "zipmap([@key, @key], [@E, @E])", "zipmap(@X, @L)", "zipmap(keys(@M), values(@M))",
    "{ for k, v in @Y : @Vk => @E }", "{ for k, v in @Y : @V@S => @E if @B }", "{ for k, v in @Y : @V@S => @E... }",
    "transpose({ a = [@S, @S], b = @X })", "transpose(@M)",
];

pub const RECORD: &[&str] = &["{ a = @E, b = @S }", "{ a = @E, b = @S, c = @A }", "merge(@T, { b = @P })"];

/// The choices for a lexical hole, parted by `¦`.
pub fn words(name: &str) -> &'static str {
    match name {
        "bool" => "true¦false",
        "number" => "0¦1¦1¦2¦2¦3¦4¦10¦(-1)¦(-3)¦0.5¦2.25¦0.1¦255¦1e3¦1234567¦12345678901",
        "text" => {
            r#""a"¦"a"¦"b"¦"c"¦""¦"1"¦"2"¦"true"¦"ab"¦"a,b"¦"Web-01"¦" a b "¦"a\nb\n"¦"x_y.z"¦"é"¦"e\u0301ß"¦"<\"\\>"¦"YQ==""#
        }
        "null" => {
            "null¦null¦null¦null¦tostring(null)¦tonumber(null)¦tolist(null)¦(true ? null : [1])¦(true ? null : { a = 1 })\
             ¦(true ? null : tolist([\"a\"]))¦(true ? null : tomap({ a = 1 }))¦(true ? null : toset([1]))"
        }
        "index" => "0¦0¦0¦0¦1¦1¦2¦\"0\"¦@N",
        "integer" => "0¦1¦1¦2¦2¦3¦8¦-1¦-2¦@N",
        // Never a computed number: the engine would allocate that many bytes.
        "spaces" => "0¦1¦2¦4¦-1¦0.5¦null",
        "key" => r#""a"¦"a"¦"a"¦"b"¦"c"¦1¦@S"#,
        "base" => "2¦10¦10¦16¦36¦62¦1",
        "numeral" => {
            r#""10"¦"-7"¦"+1"¦"fF"¦"1.50"¦".5"¦"1."¦"1e2"¦"0x10"¦"1_0"¦" 1"¦"-0"¦"007"¦"Inf"¦"NaN"¦"1p2"¦"1e""#
        }
        "indent" => "¦ ¦  ¦    ¦\t",
        "line" => "a¦b ¦¦${@P}¦${@P} a¦a ${~@S}¦${@S~}¦%{if @B}a%{endif}¦%{~if @B~} a %{~endif~}¦$${a}",
        "verb" => "%v¦%s¦%d¦%@flag@width@letter¦%@flag@width@letter¦%@flag@flag@width@letter",
        "flag" => "¦¦¦0¦-¦+¦ ¦#",
        "width" => "¦¦3¦6¦.1¦.0¦7.2¦[1]",
        "letter" => "v¦v¦s¦s¦d¦d¦f¦f¦q¦t¦x¦X¦o¦b¦e¦g¦z¦%",
        "pattern" => r#""@regex"¦"@regex"¦"^@regex$"¦"(@regex)(@regex)?"¦"(?P<a>@regex)"¦"(?i)@regex""#,
        "regex" => "@atom@repeat¦@atom@repeat¦@atom@repeat@atom@repeat¦@atom|@atom",
        "atom" => {
            r"a¦b¦.¦.¦.¦\\w¦\\W¦\\d¦\\s¦\\b¦\\.¦\\<¦[a-z]¦[^a]¦[\\w-.]¦[a&&b]¦[]a[]¦[[:upper:]]¦\\pL¦(@regex)¦(?:@regex)¦(?=a)¦(¦)¦[¦{¦^"
        }
        "repeat" => "¦¦¦¦*¦+¦?¦*?¦{2}¦{1,}¦{0,2}¦{,2}¦**",
        "replacement" => r#""x"¦""¦"$1"¦"[$0]"¦"$${1}x"¦"$1x"¦"$"¦@S"#,
        "path" => r#""a/b.txt"¦"/a/b/"¦"/"¦""¦"../a//b/../c"¦"/../a"¦"./a"¦@S"#,
        "prefix" => r#""10.0.0.0/16"¦"10.1.2.3/24"¦"192.168.0.0/30"¦"0.0.0.0/0"¦"255.255.255.0/24"¦"fd00::/56"¦@S"#,
        "row" => r#"a,b¦a,b¦1,2¦c, d¦,¦\"x,\"\"y\",z¦a¦¦a\"b,c¦a,a"#,
        "json" => {
            r#""[1, \"a\", null]"¦"{\"a\": {\"b\": []}}"¦"{\"a\": 1, \"a\": \"x\"}"¦" 1.50 "¦"1e40"¦"[1,]"¦"{} x"¦"[]]"¦"\"\\ud83d\""¦@S"#
        }
        "yaml" => {
            r#""- @scalar\n- [@scalar, b]"¦"@scalar: 1\nb: 2"¦"a: &x {b: 1, c: 2}\nd:\n  c: 3\n  <<: *x\n  b: 4\n"¦"a: |\n  x\n\n  y\nb: >-\n  x\n  y\n"¦"a: 1\na: x"¦"---\n@scalar"¦"a: 1\n---\nb: 2"¦"a: !!str 1"¦"a: [1"¦"a:\n\t- b"¦"{a:1, b: c:d}"¦@S"#
        }
        "scalar" => {
            "a¦a b¦¦~¦null¦nUll¦yes¦No¦y¦n¦oN¦off¦True¦1¦-2¦+3¦1.50¦1.¦.5¦010¦09¦0x1F¦0o7¦0b1¦1_000¦1e3¦1:30¦.inf¦1.2.3¦10.0.0.0/8¦2001-02-03¦5m¦'1'¦a #b¦=¦-a¦?a¦%a"
        }
        _ => panic!("the grammar has no hole `@{name}`"),
    }
}
