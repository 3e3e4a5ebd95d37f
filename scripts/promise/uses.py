"""What code does with a value, and the shapes of value for which that goes wrong or right.

In the code here, SUBJECT is the value, DERIVED a local made from it, and PEER a resource that repeats over it.
"""

from dataclasses import dataclass

from . import shapes as s
from .hcl import literal
from .shapes import Shape


@dataclass(frozen=True)
class Use:
    # One is chosen.
    spellings: list[str]
    # Shapes for which the code fails or is odd, and shapes for which it works.
    slips: list[Shape]
    fits: list[Shape]
    # With one of these the code is the input of a repeated resource.
    for_each: str = ""
    count: str = ""
    derived: str = ""
    peer: tuple[str, str] | None = None
    is_validation: bool = False


BY_ZONE = "{ for row in SUBJECT : row.zone => row }"
GROUPED = "{ for row in SUBJECT : row.zone => row... }"
BY_NAME = "{ for row in SUBJECT : row.name => row }"
OVER_SUBJECT = ("count", "length(SUBJECT)")

REPETITIONS = [
    Use(["each.value", "each.key"], [s.NAMES, s.PORTS, s.NESTED_NAMES], [s.LABELS, s.NAME_SET], for_each="SUBJECT"),
    Use(["each.value"], [s.NULL, s.NO_NAMES, s.PAIRS], [s.LABELS], for_each="SUBJECT"),
    Use(
        ["each.value.port", '"${each.key}:${each.value.port}"'],
        [s.RECORDS, s.TWINS, s.RECORD],
        [s.RECORD_MAP],
        for_each="SUBJECT",
    ),
    Use(["each.value"], [s.PORTS, s.NESTED_NAMES, s.RECORDS, s.LABELS, s.TEXT], [s.NAMES], for_each="toset(SUBJECT)"),
    Use(["each.key.port", "try(each.key.port, 0)", "each.port"], [s.RECORD_MAP], [s.NO_LABELS], for_each="SUBJECT"),
    Use(["each.value.port", "each.value", "each.key"], [s.TWINS, s.REPEATS], [s.RECORDS], for_each=BY_ZONE),
    Use(["each.value.port"], [s.TWINS, s.NESTED_RECORDS], [s.RECORDS], for_each="DERIVED", derived=BY_ZONE),
    Use(["each.value.port"], [s.NESTED_RECORDS, s.RECORD, s.MISSPELT_RECORDS, s.NULL], [s.RECORDS], for_each=BY_NAME),
    Use(
        ['"${each.key}/${each.value.members}"', "upper(each.value.members)"],
        [s.TEAMS],
        [s.SOLO_TEAMS],
        for_each="SUBJECT",
    ),
    Use(["each.value.port", "each.value.zone"], [s.RECORDS], [s.NO_NAMES], for_each="DERIVED", derived=GROUPED),
    Use(
        ['lookup(each.value, "port", 80)', "try(each.value.port, 80)"],
        [s.SPARSE_MAP, s.RECORDS],
        [s.RECORD_MAP],
        for_each="SUBJECT",
    ),
    Use(["SUBJECT[count.index]"], [s.LABELS, s.NAME_SET, s.NULL], [s.NAMES, s.NUMBERED], count="length(SUBJECT)"),
    Use(["element(SUBJECT, count.index)"], [s.LABELS, s.NAME_SET], [s.NAMES], count="length(SUBJECT)"),
    Use(["SUBJECT.port", "SUBJECT[count.index].prot"], [s.RECORDS], [s.WIDE, s.NO_NAMES], count="length(SUBJECT)"),
    Use(["count.index"], [s.FLAG, s.NAMES, s.FLAG_TEXT], [s.NUMBER, s.DIGITS], count="SUBJECT"),
    Use(["count.index"], [s.NAMES, s.NUMBER, s.NULL], [s.FLAG, s.FLAG_TEXT], count="SUBJECT ? 1 : 0"),
    Use(["SUBJECT[0]", "SUBJECT"], [s.NO_NAMES], [s.NAMES], count="SUBJECT != [] ? 1 : 0"),
    Use(["SUBJECT.port"], [s.NULL], [s.RECORD], count="SUBJECT != {} ? 1 : 0"),
    Use(["SUBJECT.name"], [s.NULL], [s.RECORD], count='SUBJECT != "" ? 1 : 0'),
]

READS = [
    Use(
        ["SUBJECT.port", 'SUBJECT["port"]', 'lookup(SUBJECT, "port")'],
        [s.MISSPELT, s.ONE_RECORD, s.RECORD_MAP, s.NULL],
        [s.RECORD, s.WIDE],
    ),
    Use(["SUBJECT.prot", '"${SUBJECT.name}:${SUBJECT.prot}"'], [s.RECORD], [s.WIDE, s.MISSPELT]),
    Use(["SUBJECT.port != null ? SUBJECT.port : 80", "coalesce(SUBJECT.port, 80)"], [s.SPARSE, s.NULL], [s.RECORD]),
    Use(
        ['lookup(SUBJECT, "port", 80)', "try(SUBJECT.port, 80)"],
        [s.SPARSE, s.MISSPELT, s.ONE_RECORD, s.NULL],
        [s.RECORD],
    ),
    Use(
        ['lookup(SUBJECT, "prot", 80)', "try(SUBJECT.prot, 80)", 'try(SUBJECT.zoen, "a")'],
        [s.RECORD],
        [s.WIDE, s.SPARSE],
    ),
    Use(['"port ${lookup(SUBJECT, "port", 80)}"', "try(SUBJECT.port, 80) + 1"], [s.SPARSE], [s.RECORD]),
    Use(['lookup(SUBJECT, "web", [])', 'lookup(SUBJECT, "db", {})'], [s.LABELS, s.PAIRS], [s.RECORD_MAP, s.TEAMS]),
    Use(["SUBJECT[0]", "element(SUBJECT, 0)"], [s.NAME_SET, s.LABELS, s.TEXT, s.NO_NAMES], [s.NAMES, s.NUMBERED]),
    Use(["SUBJECT[0].port"], [s.RECORD, s.NO_NAMES, s.NESTED_RECORDS, s.MISSPELT_RECORDS], [s.RECORDS]),
    Use(["SUBJECT[length(SUBJECT)]", "SUBJECT[1]"], [s.ONE_NAME], [s.NAMES, s.NUMBERED]),
    Use(['SUBJECT["web"]', "SUBJECT.web", "SUBJECT.wbe"], [s.PAIRS, s.RECORDS, s.LABELS], [s.LABELS, s.RECORD_MAP]),
    Use(
        ["SUBJECT[*].port", "SUBJECT.*.port"],
        [s.RECORD_MAP, s.NESTED_RECORDS, s.MISSPELT_RECORDS],
        [s.RECORDS, s.RECORD, s.NULL],
    ),
    Use(['"host ${SUBJECT}"', '"${SUBJECT}.example"'], [s.ONE_NAME, s.RECORD, s.NULL], [s.TEXT, s.NUMBER]),
    Use(['<<-JSON\n  { "hosts": ${SUBJECT} }\nJSON'], [s.NAMES, s.LABELS], [s.TEXT, s.NUMBER]),
]

LOOPS = [
    Use(
        ["[for row in SUBJECT : row.port]", BY_NAME],
        [s.RECORD, s.NESTED_RECORDS, s.NULL, s.MISSPELT_RECORDS],
        [s.RECORDS, s.RECORD_MAP],
    ),
    Use(["[for key, row in SUBJECT : key.port]"], [s.RECORD_MAP], [s.NO_LABELS]),
    Use(['[for key, value in SUBJECT : "${key}/${value}"]'], [s.PAIRS, s.NESTED_NAMES, s.NULL], [s.LABELS, s.NAMES]),
    Use(["[for name in SUBJECT : upper(name)]"], [s.TEXT, s.NESTED_NAMES, s.NULL], [s.NAMES, s.LABELS]),
    Use(['[for row in SUBJECT : lookup(row, "port", 80)]'], [s.SPARSE_RECORDS, s.NESTED_RECORDS], [s.RECORDS]),
    Use(['[for row in SUBJECT : "${row.name}:${row.port}"]'], [s.SPARSE_RECORDS, s.RECORD], [s.RECORDS]),
    Use(
        ['DERIVED["a"].port', 'lookup(DERIVED["a"], "port", null)'], [s.RECORDS, s.TWINS], [s.NO_NAMES], derived=GROUPED
    ),
    Use(
        ["[for zone, row in DERIVED : row.name]", '[for zone in keys(DERIVED) : lookup(DERIVED[zone], "name", null)]'],
        [s.RECORDS, s.TWINS],
        [s.NO_NAMES],
        derived=GROUPED,
    ),
    Use(
        ["[for rows in DERIVED : length(rows)]", "[for rows in DERIVED : rows[*].name]"],
        [s.TWINS],
        [s.RECORDS],
        derived=BY_ZONE,
    ),
    Use(
        ["[for name in DERIVED : upper(name)]", 'join(",", DERIVED)'],
        [s.TEAMS],
        [s.SOLO_TEAMS],
        derived="[for team in SUBJECT : team.members]",
    ),
    Use(["[for row in DERIVED : row.name]"], [s.RECORDS], [s.RECORD], derived="[SUBJECT]"),
    Use(
        ["{ for row in DERIVED : row.id => row }"],
        [s.TEAMS],
        [s.NO_LABELS],
        derived='[for key, team in SUBJECT : [for member in team.members : { id = "${key}-${member}" }]]',
    ),
]

CALLS = [
    Use(
        ['join(",", SUBJECT)', "sort(SUBJECT)", "compact(SUBJECT)"],
        [s.TEXT, s.NESTED_NAMES, s.LABELS, s.NULL],
        [s.NAMES, s.PORTS],
    ),
    Use(
        ['concat(SUBJECT, ["edge"])', "distinct(SUBJECT)", "slice(SUBJECT, 0, 1)"],
        [s.TEXT, s.NAME_SET, s.LABELS, s.NULL],
        [s.NAMES],
    ),
    Use(
        ['merge(SUBJECT, { edge = "on" })', "keys(SUBJECT)", "values(SUBJECT)"],
        [s.PAIRS, s.NAMES, s.NO_NAMES],
        [s.LABELS, s.SCALARS],
    ),
    Use(["merge(SUBJECT)", "merge(SUBJECT, SUBJECT)"], [s.PAIRS, s.RECORDS], [s.LABELS, s.NULL]),
    Use(
        ["upper(SUBJECT)", 'split(",", SUBJECT)', 'format("id-%s", SUBJECT)'],
        [s.ONE_NAME, s.RECORD],
        [s.TEXT, s.NUMBER],
    ),
    Use(["length(SUBJECT)", "length(SUBJECT) > 0", "flatten(SUBJECT)"], [s.NULL, s.LABELS], [s.NAMES, s.TEXT]),
    Use(["max(SUBJECT)"], [s.PORTS], [s.NUMBER, s.DIGITS]),
    Use(['coalesce(SUBJECT, "")'], [s.NULL], [s.TEXT, s.NUMBER]),
    Use(['contains(SUBJECT, "web")'], [s.LABELS, s.TEXT, s.NULL, s.RECORDS], [s.NAMES, s.NAME_SET]),
    Use(["SUBJECT + SUBJECT", "SUBJECT + 1"], [s.NAMES, s.TEXT, s.NULL], [s.NUMBER, s.DIGITS]),
    Use(["length(SUBJECT) > 1 ? SUBJECT : []"], [s.LABELS, s.TEXT, s.RECORD], [s.NAMES]),
    Use(["length(SUBJECT) > 1 ? SUBJECT : {}"], [s.NAMES, s.MIXED], [s.LABELS, s.SCALARS]),
    Use(['SUBJECT != null ? [SUBJECT] : ["edge"]'], [s.NAMES], [s.TEXT, s.NUMBER]),
    Use(["SUBJECT != null && SUBJECT.port > 80", "SUBJECT != null || SUBJECT.port > 80"], [s.NULL], [s.RECORD]),
]

# The code takes any value, so the slip is between a value and its declared type.
DECLARATIONS = [
    Use(["SUBJECT"], [s.MIXED], [s.SCALARS]),
    Use(["SUBJECT", "[for row in SUBJECT : row.port]"], [s.RECORD_MAP, s.RECORD, s.NESTED_RECORDS], [s.RECORDS]),
    Use(["SUBJECT", "[for row in SUBJECT : row.port]"], [s.RECORDS, s.RECORD], [s.RECORD_MAP]),
    Use(["SUBJECT", "length(SUBJECT)"], [s.TEXT, s.NO_LABELS, s.NESTED_NAMES, s.LABELS], [s.NAMES, s.NAME_SET]),
    Use(["SUBJECT", "length(SUBJECT)"], [s.ONE_NAME, s.NAMES], [s.TEXT]),
    Use(["SUBJECT", "SUBJECT.name"], [s.MISSPELT, s.SPARSE, s.ONE_RECORD], [s.RECORD]),
]

VALIDATIONS = [
    Use(
        [f"contains({literal(s.WORDS)}, SUBJECT)", '!contains(["root"], SUBJECT)', '!contains(["db"], SUBJECT)'],
        [s.NAME_SET, s.NAMES, s.NULL],
        [s.TEXT],
        is_validation=True,
    ),
    Use(['can(regex("^[a-z]+$", SUBJECT))', "length(SUBJECT) < 9"], [s.NAMES, s.NULL], [s.TEXT], is_validation=True),
    Use(['can(contains(["web"], SUBJECT))', 'can(SUBJECT == "web")'], [s.TEXT], [s.TEXT], is_validation=True),
    Use(
        ["SUBJECT.port > 0", "can(SUBJECT.port)"],
        [s.RECORDS, s.RECORD_MAP, s.SPARSE, s.NULL],
        [s.RECORD],
        is_validation=True,
    ),
    Use(["SUBJECT != []", "SUBJECT == [] || length(SUBJECT) > 1"], [s.NO_NAMES], [s.NAMES, s.NULL], is_validation=True),
    Use(
        ["[for name in SUBJECT : length(name) > 1]", 'regex("^[a-z]", SUBJECT[0])'],
        [s.NAMES],
        [s.NO_NAMES],
        is_validation=True,
    ),
]

INSTANCES = [
    Use(["PEER[0].id", "PEER[0].input", "PEER.0.output"], [s.NO_NAMES], [s.NAMES], peer=OVER_SUBJECT),
    Use(["PEER[*].id", "try(PEER[*].id, [])"], [s.LABELS], [s.NO_LABELS], peer=("for_each", "SUBJECT")),
    Use(
        [
            'element(concat(PEER[*].id, [""]), 0)',
            'element(concat(PEER.*.input, [""]), 0)',
            'concat(PEER[*].output, [""])[0]',
        ],
        [s.NO_NAMES],
        [s.NAMES],
        peer=OVER_SUBJECT,
    ),
    Use(["PEER.*.id[0]", 'join("", PEER.*.id)'], [s.NO_NAMES], [s.NAMES], peer=OVER_SUBJECT),
]

# These work as they are, but are old or odd.
ODDITIES = [
    Use(
        ['lookup(SUBJECT, "prot", 80)', 'lookup(SUBJECT, "zones", "z")', 'try(SUBJECT.nmae, "none")'],
        [s.WIDE],
        [s.RECORD],
    ),
    Use(
        ["SUBJECT == []", "SUBJECT != []", "SUBJECT == {}", 'SUBJECT == ""'],
        [s.NO_NAMES, s.NO_LABELS],
        [s.NAMES, s.NULL],
    ),
    Use(['SUBJECT == "true"', "SUBJECT == true", 'SUBJECT != "1"'], [s.FLAG, s.FLAG_TEXT], [s.NUMBER, s.FLAG]),
    Use(['contains(["web", "db"], SUBJECT)', '!contains(["web"], SUBJECT)'], [s.NAME_SET, s.NAMES], [s.TEXT]),
    Use([f'merge({GROUPED}, {{ for name in ["edge"] : "a" => name... }})'], [s.RECORDS], [s.TWINS]),
    Use(
        ['"${SUBJECT}"', '["${SUBJECT}"]', '"${"${SUBJECT}"}"'], [s.NAMES, s.NUMBER, s.FLAG], [s.TEXT, s.NULL, s.LABELS]
    ),
    Use(['{ "${SUBJECT}" = 1 }', '"${SUBJECT}" == "1"'], [s.TEXT], [s.NUMBER, s.DIGITS]),
    Use(
        ["SUBJECT.0.port", "SUBJECT.*.port[0]", "SUBJECT.*.name", "try(SUBJECT.*.port[0], 0)"],
        [s.RECORDS],
        [s.ONE_RECORD, s.RECORD],
    ),
    Use(
        ["DERIVED.*.members.0", "DERIVED.*.members[0]", "DERIVED[*].members.0"],
        [s.TEAMS],
        [s.TEAMS],
        derived="values(SUBJECT)",
    ),
    Use(['lookup(SUBJECT, "name")', 'try(lookup(SUBJECT, "port"), 0)'], [s.RECORD], [s.SCALARS, s.SPARSE]),
    Use(
        ['try(lookup(SUBJECT, 0), "none")', 'can(lookup(SUBJECT, "0"))', 'try(lookup(SUBJECT, length("")), "none")'],
        [s.NUMBERED],
        [s.NAMES],
    ),
    Use(['lookup(lookup(SUBJECT, "web", {}), "port", 0)'], [s.RECORD_MAP], [s.SPARSE_MAP]),
    Use(['element(concat(SUBJECT[*].port, [""]), 0)'], [s.RECORDS], [s.NO_NAMES]),
]

SLIPS = REPETITIONS + READS + LOOPS + CALLS + DECLARATIONS + VALIDATIONS + INSTANCES
