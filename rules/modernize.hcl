# The modernize rules that the rule language can say. The others are in src/rules/modernize.
# The first test of each rule is the example that `tfmod explain` shows.

rule "interpolation-only" {
  group       = "modernize"
  message     = "A string holds nothing but one interpolation"
  explanation = <<-EOT
    Such a string gives the inner value unchanged, whatever its type, so the quotes only make a list
    or a number look like text. Terraform 0.11 needed them.
  EOT
  caveat      = "The fix is safe unless the module allows Terraform 0.11."
  safety      = "safe"

  requires {
    terraform = ">= 0.12"
  }

  match   = "${X}"
  replace = X

  test {
    before = <<-EOT
      locals {
        zones = ["a", "b"]
        count = "${length(local.zones)}"
      }
    EOT
    after  = <<-EOT
      locals {
        zones = ["a", "b"]
        count = length(local.zones)
      }
    EOT
    safety = "safe"
  }

  test {
    before = { "${path.module}" = "${1 + 2}" * 3 }
    after  = { (path.module) = (1 + 2) * 3 }
  }

  test {
    before = ["$${text}", "${1}${2}", " ${1}", "%{if true}${1}%{endif}"]
  }
}

rule "lookup-without-default" {
  group       = "modernize"
  message     = "lookup() has no default, so it is an index"
  explanation = <<-EOT
    The two-argument form is deprecated. It fails on a missing key just as an index does, while its
    name suggests that it would not.
  EOT
  caveat      = <<-EOT
    An index also reads lists, so try() or can() may no longer see an error here, and it may drop the mark of a
    sensitive key. The fix is safe where the key is not sensitive: outside these two functions, and where the
    collection is a map or the key cannot be a number.
  EOT
  safety      = !is_sensitive(K) && (!in_call("try", "can") || (is_literal(K) && !can(tonumber(K))) || is_map(M)) ? "safe" : "unsafe"

  requires {
    terraform = ">= 0.12"
  }

  case {
    match   = lookup(M, K)
    where   = !(reads_resource(M) || is_module(M)) || has_for_each(M)
    replace = M[K]
  }

  # The engine checks a path into a resource or module before it evaluates it: it refuses brackets around an
  # attribute's name, and a missing attribute fails even within try().
  case {
    match   = lookup(M, K)
    where   = !has_for_each(M) && !in_call("try", "can")
    replace = M.K
  }

  test {
    before = <<-EOT
      locals {
        sizes = { north = { web = "small" } }
        size  = lookup(lookup(local.sizes, "north"), "web")
      }
    EOT
    after  = <<-EOT
      locals {
        sizes = { north = { web = "small" } }
        size  = local.sizes["north"]["web"]
      }
    EOT
    safety = "safe"
  }

  test {
    before = lookup(true ? { a = 1 } : { a = 2 }, "a")
    after  = (true ? { a = 1 } : { a = 2 })["a"]
  }

  test {
    before = can(lookup(jsondecode(timestamp()), "0"))
    after  = can(jsondecode(timestamp())["0"])
    safety = "unsafe"
  }

  test {
    before = [lookup({ a = 1 }, "b", 2), lookup([{ a = 1 }, "b", 2]...)]
  }
}

rule "nested-lookup" {
  group       = "modernize"
  message     = "Nested lookup() calls read one path with one default"
  explanation = "try() shows the path in reading order, and needs no empty map at each level."
  caveat      = <<-EOT
    try() also hides other errors, such as a null map, and does not convert the default to the type of
    the map's elements. The fix is always unsafe.
  EOT

  requires {
    terraform = ">= 0.12.20"
  }

  # A missing attribute of a resource or module fails even in try(), and an outer try() must still see its errors.
  where = !reads_resource(M) && !is_module(M) && !in_call("try", "can")

  # Each case leaves a default alone that lookup() is known to turn into a string.
  case {
    match   = lookup(lookup(lookup(lookup(M, A, {}), B, {}), C, {}), K, D)
    where   = !surely(!is_string(D) && is_string(M[A][B][C][K]))
    replace = try(M[A][B][C][K], D)
  }

  case {
    match   = lookup(lookup(lookup(M, A, {}), B, {}), K, D)
    where   = !surely(!is_string(D) && is_string(M[A][B][K]))
    replace = try(M[A][B][K], D)
  }

  case {
    match   = lookup(lookup(M, A, {}), K, D)
    where   = !surely(!is_string(D) && is_string(M[A][K]))
    replace = try(M[A][K], D)
  }

  test {
    before = <<-EOT
      locals {
        sizes = { north = { web = "small" } }
        size  = lookup(lookup(local.sizes, "south", {}), "web", "medium")
      }
    EOT
    after  = <<-EOT
      locals {
        sizes = { north = { web = "small" } }
        size  = try(local.sizes["south"]["web"], "medium")
      }
    EOT
    safety = "unsafe"
  }

  test {
    before   = lookup(lookup(lookup({ a = {} }, "a", {}), "b", {}), "c", 1)
    after    = try({ a = {} }["a"]["b"]["c"], 1)
    findings = 1
  }

  test {
    before = lookup(lookup({ a = {} }, "b", { c = 1 }), "c", 2)
  }
}

rule "padded-splat" {
  group       = "modernize"
  message     = "A splat is padded with a default only to take its first element"
  explanation = <<-EOT
    Before try(), this was the way to read a resource whose count may be 0. try() says the same
    directly.
  EOT
  caveat      = <<-EOT
    try() also hides other errors, and is wholly unknown while any part of its result is. The fix is safe
    where the list is a resource with count and the default is a plain string.
  EOT
  safety      = reads_resource(X) && has_count(X) && is_literal(D) && is_string(D) ? "safe" : "unsafe"

  requires {
    terraform = ">= 0.12.20"
  }

  # A splat also takes a set or a single value, and an index does not.
  where = has_count(X) || is_list(X)

  case {
    match   = element(concat(X[*].A, [D]), 0)
    replace = try(X[0].A, D)
  }

  case {
    match   = concat(X[*].A, [D])[0]
    replace = try(X[0].A, D)
  }

  case {
    match   = element(concat(X[*].A, Y[*].B, [D]), 0)
    where   = reads_resource(Y) && has_count(Y)
    replace = try(X[0].A, Y[0].B, D)
  }

  case {
    match   = concat(X[*].A, Y[*].B, [D])[0]
    where   = reads_resource(Y) && has_count(Y)
    replace = try(X[0].A, Y[0].B, D)
  }

  test {
    before = <<-EOT
      resource "terraform_data" "spare" {
        count = 0
      }

      output "spare" {
        value = element(concat(terraform_data.spare[*].id, [""]), 0)
      }
    EOT
    after  = <<-EOT
      resource "terraform_data" "spare" {
        count = 0
      }

      output "spare" {
        value = try(terraform_data.spare[0].id, "")
      }
    EOT
    safety = "safe"
  }

  test {
    before = <<-EOT
      resource "terraform_data" "named" { count = 0 }
      resource "terraform_data" "prefixed" { count = 1 }

      locals {
        a = element(concat(terraform_data.named[*].id, terraform_data.prefixed[*].id, [""]), 0)
        b = concat(terraform_data.named[*].id, terraform_data.prefixed[*].id, [""])[0]
      }
    EOT
    after  = <<-EOT
      resource "terraform_data" "named" { count = 0 }
      resource "terraform_data" "prefixed" { count = 1 }

      locals {
        a = try(terraform_data.named[0].id, terraform_data.prefixed[0].id, "")
        b = try(terraform_data.named[0].id, terraform_data.prefixed[0].id, "")
      }
    EOT
    safety = "safe"
  }

  test {
    before = concat([{ id = 1 }][*].id, [0])[0]
    after  = try([{ id = 1 }][0].id, 0)
    safety = "unsafe"
  }

  test {
    before = [element(concat(toset([{ id = 1 }])[*].id, [0]), 0), element(concat({ id = 1 }[*].id, [0]), 0)]
  }

  test {
    before = element(concat([{ id = 1 }][*].id, [0]), 1)
  }
}

rule "bare-collection-type" {
  group       = "modernize"
  message     = "A collection type does not name its elements"
  explanation = <<-EOT
    A bare list or map is a shorthand for list(any) or map(any), kept for older code. Written out, it
    shows that the elements are not checked.
  EOT
  caveat      = "The fix is safe."
  safety      = "safe"

  where = in_block("variable") && in_argument("type")

  case {
    match   = list
    replace = list(any)
  }

  case {
    match   = map
    replace = map(any)
  }

  test {
    before = <<-EOT
      variable "zones" {
        type    = list
        default = ["a"]
      }
    EOT
    after  = <<-EOT
      variable "zones" {
        type    = list(any)
        default = ["a"]
      }
    EOT
    safety = "safe"
  }

  test {
    before = <<-EOT
      variable "options" {
        type = object({ list = bool, map = map(string) })
      }

      locals {
        type = [for map in [{}] : map]
      }
    EOT
  }
}
