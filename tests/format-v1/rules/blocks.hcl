rule "disk-settings" {
  message = "Version 2 reshapes acme_server"

  resource "acme_server" {
    move "disk_size" { to = "disk.size" }

    move "unencrypted" {
      to    = "encrypted"
      value = VALUE == null ? null : !VALUE
      read  = !VALUE
    }
  }

  test {
    before = <<-HCL
      resource "acme_server" "web" {
        unencrypted = false
        disk_size   = 20 # gigabytes

        lifecycle {
          ignore_changes = [disk_size]
        }
      }

      output "exposed" {
        value = acme_server.web.unencrypted
      }
    HCL

    after = <<-HCL
      resource "acme_server" "web" {
        encrypted = true

        disk {
          size = 20 # gigabytes
        }

        lifecycle {
          ignore_changes = [disk[0].size]
        }
      }

      output "exposed" {
        value = !acme_server.web.encrypted
      }
    HCL
  }
}

rule "listener-blocks" {
  message = "Version 2 gives each port a block"

  resource "acme_balancer" {
    move "ports" {
      to       = "listener"
      for_each = VALUE == null ? [] : VALUE

      content {
        port = ELEMENT
      }
    }

    toggle "logging.enabled" {
      block = "logging"
      value = VALUE
    }

    remove "tier" { where = VALUE == "basic" }
    report "tier" { advice = "only the basic tier is left" }
  }

  test {
    before = <<-HCL
      resource "acme_balancer" "web" {
        tier  = "basic"
        ports = [80]

        logging {
          enabled = terraform.workspace == "prod"
          bucket  = "logs"
        }
      }
    HCL

    after = <<-HCL
      resource "acme_balancer" "web" {
        listener {
          port = 80
        }

        dynamic "logging" {
          for_each = terraform.workspace == "prod" ? [1] : []

          content {
            bucket = "logs"
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "acme_balancer" "web" {
        tier = "gold"
      }
    HCL

    findings = 1
  }
}

rule "targets" {
  message = "Version 2 renames things"

  provider "acme" {
    raise = "2.0"

    remove "legacy" "older" { advice = "version 2 has one API" }
  }

  data "acme_image" "acme_snapshot*" {
    set "latest" { value = true }
  }

  module "acme/app/acme" {
    move "title" { to = "name" }
  }

  test {
    before = <<-HCL
      terraform {
        required_providers {
          acme = {
            source  = "acme/acme"
            version = "~> 1.0"
          }
        }
      }

      provider "acme" {
        region = "north"
        legacy = true
      }

      data "acme_snapshot_set" "base" {
        family = "base"
      }

      module "app" {
        source = "acme/app/acme"
        title  = "shop"
      }
    HCL

    after = <<-HCL
      terraform {
        required_providers {
          acme = {
            source  = "acme/acme"
            version = "~> 2.0"
          }
        }
      }

      provider "acme" {
        region = "north"
      }

      data "acme_snapshot_set" "base" {
        family = "base"
        latest = true
      }

      module "app" {
        source = "acme/app/acme"
        name   = "shop"
      }
    HCL
  }
}

rule "values" {
  message = "Version 2 changes values"

  resource "acme_queue" {
    move "space_name" {
      to      = "space_id"
      from    = ["acme_space.name"]
      value   = SOURCE.id
      absorbs = ["space_group"]

      also {
        scope = "space"
      }
    }

    move "routes" {
      to       = "route"
      for_each = VALUE
      where    = is_collection(VALUE)

      content {
        order  = KEY
        target = ELEMENT
      }
    }

    move "retry" {
      to    = "retries"
      value = VALUE.times
      where = has(VALUE.times)
    }

    convert "durable" {
      where = VALUE == 1
      value = true
      until = "2.0"
    }

    remove "address" { computed = true }
  }

  test {
    before = <<-HCL
      terraform {
        required_providers {
          acme = { source = "acme/acme", version = "~> 1.0" }
        }
      }

      resource "acme_space" "main" {}

      resource "acme_queue" "jobs" {
        space_name  = acme_space.main.name
        space_group = "core"
      }

      resource "acme_queue" "mail" {
        durable = 1
        address = "mail"
        routes  = ["a"]
      }

      resource "acme_queue" "logs" {
        retry {
          times = 3
        }
      }
    HCL

    after = <<-HCL
      terraform {
        required_providers {
          acme = { source = "acme/acme", version = "~> 1.0" }
        }
      }

      resource "acme_space" "main" {}

      resource "acme_queue" "jobs" {
        space_id = acme_space.main.id
        scope    = "space"
      }

      resource "acme_queue" "mail" {
        durable = true

        route {
          order  = 0
          target = "a"
        }
      }

      resource "acme_queue" "logs" {
        retries = 3
      }
    HCL
  }
}

rule "readers" {
  message = "Version 2 changes attributes"

  resource "acme_cluster" {
    export "id" {
      to    = "name"
      until = "2.0"
    }

    export "size" { read = tostring(VALUE) }
    reshape "network" { to = "list" }

    reshape "zones" {
      to    = "set"
      until = "2.0"
    }
  }

  test {
    before = <<-HCL
      terraform {
        required_providers {
          acme = { source = "acme/acme", version = "~> 1.0" }
        }
      }

      resource "acme_cluster" "main" {}

      output "id" { value = acme_cluster.main.id }
      output "size" { value = acme_cluster.main.size }
      output "range" { value = acme_cluster.main.network.range }
      output "zone" { value = acme_cluster.main.zones[0] }
    HCL

    after = <<-HCL
      terraform {
        required_providers {
          acme = { source = "acme/acme", version = "~> 1.0" }
        }
      }

      resource "acme_cluster" "main" {}

      output "id" { value = acme_cluster.main.name }
      output "size" { value = tostring(acme_cluster.main.size) }
      output "range" { value = acme_cluster.main.network[0].range }
      output "zone" { value = tolist(acme_cluster.main.zones)[0] }
    HCL
  }
}

rule "reports" {
  message = "Version 2 needs a decision"

  resource "acme_bucket" {
    report "encrypted" {
      absent = true
      advice = "the default changes"
    }

    report "class" {
      where  = takes(VALUE, ["cold"]) && has(BLOCK.filter) && !surely(BLOCK.filter[*].name == ["all"])
      advice = "cold storage has no filters"
    }

    report "a" "b" "c" "d" "e" "f" "g" {
      where  = is_known(VALUE) && (is_null(VALUE) || is_string(VALUE) || is_number(VALUE) || is_bool(VALUE) || is_list(VALUE) || is_set(VALUE) || is_map(VALUE))
      advice = "this is gone"
    }
  }

  resource "acme_tape" {
    report { advice = "the type is gone" }
  }

  test {
    findings = 4
    before   = <<-HCL
      resource "acme_bucket" "logs" {
        class = "cold"
        a     = "text"

        filter {
          name = "old"
        }
      }

      resource "acme_tape" "archive" {}
    HCL
  }
}
