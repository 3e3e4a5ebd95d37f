# tfmod-ignore-file: legacy-splat, suspicious -- generated

# tfmod-ignore: invalid-for-each -- covers the block that opens on the next line with code

resource "terraform_data" "block" {
  for_each = ["a"]
}

locals {
  rows     = [{ id = "a" }]
  own_line = local.rows.0 # tfmod-ignore: legacy-index
  group    = local.rows.0 # tfmod-ignore: modernize -- a reason
  several  = lookup(local.rows.0, "id") # tfmod-ignore: lookup-without-default, legacy-index
  all      = local.rows.0 # tfmod-ignore
  reason   = local.rows.0 # tfmod-ignore -- a reason
  bracket = [             # tfmod-ignore: legacy-index
    local.rows.0,
  ]
  by_file  = local.rows.*.id
  by_group = contains(["a"], ["a"])
  reported = local.rows.0
  unused   = local.rows[0] # tfmod-ignore: legacy-index
}
