rule "set-by-position" {
  message = "A set has no positions"
  match   = element(S, I)
  where   = is_set(S)
  replace = sort(S)[I]

  test {
    before = element(toset(["b", "a"]), 0)
    after  = sort(toset(["b", "a"]))[0]
  }

  test {
    before = element(["b", "a"], 0)
  }
}

rule "nested-merge" {
  message = "merge() takes any number of maps"
  match   = merge(merge(A, B), REST...)
  replace = merge(A, B, REST...)

  test {
    before = merge(merge({ a = 1 }, { b = 2 }), { c = 3 }, { d = 4 })
    after  = merge({ a = 1 }, { b = 2 }, { c = 3 }, { d = 4 })
  }
}

rule "loop-for-one-attribute" {
  message = "A splat says this more briefly"
  match   = [for V in L : V.A]
  where   = is_list(L)
  replace = L[*].A

  test {
    before = [for row in [{ id = 1 }] : row.id][0]
    after  = ([{ id = 1 }][*].id)[0]
  }
}

rule "null-check" {
  message = "coalesce() says this more briefly"
  match   = X != null ? X : D
  where   = is_number(X)
  replace = coalesce(X, D)

  test {
    before = "port ${(80 != null) ? 80 : 443}"
    after  = "port ${coalesce(80, 443)}"
  }

  test {
    before = 80 != null ? 8080 : 443
  }
}

rule "prefix-each" {
  message = "A loop is clearer than formatlist()"
  match   = formatlist("%s-%s", P, L)
  where   = is_string(P) && is_list(L)
  replace = [for name in L : "${P}-${name}"]

  test {
    before = [for name in ["a"] : formatlist("%s-%s", name, ["x"])]
    after  = [for name in ["a"] : [for name2 in ["x"] : "${name}-${name2}"]]
  }
}

rule "prefix-by-substring" {
  message = "startswith() says this directly"
  match   = substr(S, 0, length(P)) == P
  replace = startswith(S, P)
  safety  = is_literal(P) && is_string(P) ? "safe" : "unsafe"

  requires {
    terraform = ">= 1.3"
    providers = { aws = ">= 5" }
  }

  test {
    before = substr("t2.micro", 0, length("t2")) == "t2"
    after  = startswith("t2.micro", "t2")
    safety = "safe"
  }

  test {
    before = <<-EOT
      terraform {
        required_version = "~> 1.2.0"
      }

      output "old" {
        value = substr("t2.micro", 0, length("t2")) == "t2"
      }
    EOT
  }
}

rule "old-instance-family" {
  message = "The t2 family is no longer approved"
  match   = TYPE
  where   = in_resource("aws_instance") && in_argument("instance_type") && startswith(TYPE, "t2.")

  test {
    findings = 1
    before   = <<-EOT
      locals {
        size = "t2.micro"
      }

      resource "aws_instance" "web" {
        instance_type = local.size
      }
    EOT
  }
}

rule "cases" {
  message     = "Say it directly"
  explanation = "Each case has a pattern of its own."
  group       = "modernize"
  where       = !in_call("try", "can")
  safety      = "unsafe"
  caveat      = "The type may change. Read the plan."

  case {
    match   = lower(lower(S))
    replace = lower(S)
    safety  = "safe"
  }

  case {
    match   = lookup(M, K, _)
    where   = is_map(M) && is_literal(K)
    replace = M.K
  }

  test {
    before = lower(lower("A"))
    after  = lower("A")
    safety = "safe"
  }

  test {
    before = lookup({ a = 1 }, "a", 2)
    after  = { a = 1 }.a
    safety = "unsafe"
  }

  test {
    before = try(lower(lower("A")), "")
  }
}

rule "real-name" {
  message = "The name is reserved"
  group   = "correctness"
  match   = local._ID

  test {
    findings = 1
    before   = <<-EOT
      locals {
        ID    = 1
        other = 2
        sum   = local.ID + local.other
      }
    EOT
  }
}

rule "value-conditions" {
  message = "A flag or a null is encoded"
  group   = "suspicious"
  match   = jsonencode(X)
  where   = is_known(X) && (is_bool(X) || is_null(X)) && !surely(X == false)

  test {
    before   = [jsonencode(true), jsonencode(null), jsonencode(false), jsonencode("a")]
    findings = 2
  }
}

rule "code-conditions" {
  message = "A block is encoded"
  group   = "refactor"

  case {
    match = jsonencode(X)
    where = reads_resource(X) && has_count(X)
  }

  case {
    match = yamlencode(X)
    where = is_module(X) && has_for_each(X)
  }

  case {
    match = upper(X)
    where = is_reference(X) && in_data("acme_*") && in_block("filter")
  }

  test {
    findings = 3
    before   = <<-EOT
      resource "acme_server" "web" {
        count = 1
      }

      module "app" {
        source   = "acme/app/acme"
        for_each = {}
      }

      data "acme_image" "base" {
        name    = upper(terraform.workspace)
        servers = jsonencode(acme_server.web)
        apps    = yamlencode(module.app)

        filter {
          name = upper(terraform.workspace)
        }
      }
    EOT
  }
}
