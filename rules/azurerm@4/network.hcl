# Networks, subnets and routes.

rule "azurerm-4-route-table" {
  message = "azurerm 4 changes azurerm_route_table"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_route_table" {
    move "disable_bgp_route_propagation" {
      to    = "bgp_route_propagation_enabled"
      value = VALUE == null ? null : !VALUE
      read  = VALUE == null ? null : !VALUE
    }
  }

  test {
    before = <<-HCL
      variable "isolated" {}

      resource "azurerm_route_table" "this" {
        disable_bgp_route_propagation = var.isolated
      }

      output "read" {
        value = azurerm_route_table.this.disable_bgp_route_propagation
      }
    HCL

    after = <<-HCL
      variable "isolated" {}

      resource "azurerm_route_table" "this" {
        bgp_route_propagation_enabled = var.isolated == null ? null : !var.isolated
      }

      output "read" {
        value = azurerm_route_table.this.bgp_route_propagation_enabled == null ? null : !azurerm_route_table.this.bgp_route_propagation_enabled
      }
    HCL
  }
}

rule "azurerm-4-network-interface" {
  message = "azurerm 4 changes azurerm_network_interface"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_network_interface" {
    move "enable_accelerated_networking" { to = "accelerated_networking_enabled" }
    move "enable_ip_forwarding" { to = "ip_forwarding_enabled" }
  }

  test {
    before = <<-HCL
      resource "azurerm_network_interface" "this" {
        enable_accelerated_networking = true
        enable_ip_forwarding          = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_network_interface" "this" {
        accelerated_networking_enabled = true
        ip_forwarding_enabled          = true
      }
    HCL
  }
}

rule "azurerm-4-data-network-interface" {
  message = "azurerm 4 changes data.azurerm_network_interface"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_network_interface" {
    export "enable_accelerated_networking" { to = "accelerated_networking_enabled" }
    export "enable_ip_forwarding" { to = "ip_forwarding_enabled" }
  }

  test {
    before = <<-HCL
      data "azurerm_network_interface" "this" {}

      output "read" {
        value = [
          data.azurerm_network_interface.this.enable_accelerated_networking,
          data.azurerm_network_interface.this.enable_ip_forwarding,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_network_interface" "this" {}

      output "read" {
        value = [
          data.azurerm_network_interface.this.accelerated_networking_enabled,
          data.azurerm_network_interface.this.ip_forwarding_enabled,
        ]
      }
    HCL
  }
}

rule "azurerm-4-subnet" {
  message = "azurerm 4 changes azurerm_subnet"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_subnet" {
    move "private_endpoint_network_policies_enabled" {
      to    = "private_endpoint_network_policies"
      value = VALUE == null ? null : VALUE ? "Enabled" : "Disabled"
      read  = VALUE == null ? null : VALUE == "Enabled"
    }

    # Despite their names, the two `enforce_` arguments turned the policies off.
    move "enforce_private_link_endpoint_network_policies" {
      to    = "private_endpoint_network_policies"
      value = VALUE == null ? null : VALUE ? "Disabled" : "Enabled"
      read  = VALUE == null ? null : VALUE == "Disabled"
    }

    move "enforce_private_link_service_network_policies" {
      to    = "private_link_service_network_policies_enabled"
      value = VALUE == null ? null : !VALUE
      read  = VALUE == null ? null : !VALUE
    }

    reshape "delegation.service_delegation.actions" {
      to    = "set"
      until = "4.0"
    }

    default "private_endpoint_network_policies" {
      was = "Enabled"
      now = "Disabled"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_subnet" "this" {
        private_endpoint_network_policies_enabled = true
      }

      output "read" {
        value = azurerm_subnet.this.delegation[0].service_delegation[0].actions[0]
      }
    HCL

    after = <<-HCL
      resource "azurerm_subnet" "this" {
        private_endpoint_network_policies = "Enabled"
      }

      output "read" {
        value = tolist(azurerm_subnet.this.delegation[0].service_delegation[0].actions)[0]
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_subnet" "this" {
        enforce_private_link_endpoint_network_policies = true
        enforce_private_link_service_network_policies  = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_subnet" "this" {
        private_endpoint_network_policies             = "Disabled"
        private_link_service_network_policies_enabled = false
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_subnet" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-subnet" {
  message = "azurerm 4 changes data.azurerm_subnet"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_subnet" {
    export "private_endpoint_network_policies_enabled" {
      to   = "private_endpoint_network_policies"
      read = VALUE == null ? null : VALUE == "Enabled"
    }

    export "enforce_private_link_endpoint_network_policies" {
      to   = "private_endpoint_network_policies"
      read = VALUE == null ? null : VALUE == "Disabled"
    }

    export "enforce_private_link_service_network_policies" {
      to   = "private_link_service_network_policies_enabled"
      read = VALUE == null ? null : !VALUE
    }
  }

  test {
    before = <<-HCL
      data "azurerm_subnet" "this" {}

      output "read" {
        value = [
          data.azurerm_subnet.this.private_endpoint_network_policies_enabled,
          data.azurerm_subnet.this.enforce_private_link_endpoint_network_policies,
          data.azurerm_subnet.this.enforce_private_link_service_network_policies,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_subnet" "this" {}

      output "read" {
        value = [
          data.azurerm_subnet.this.private_endpoint_network_policies == null ? null : data.azurerm_subnet.this.private_endpoint_network_policies == "Enabled",
          data.azurerm_subnet.this.private_endpoint_network_policies == null ? null : data.azurerm_subnet.this.private_endpoint_network_policies == "Disabled",
          data.azurerm_subnet.this.private_link_service_network_policies_enabled == null ? null : !data.azurerm_subnet.this.private_link_service_network_policies_enabled,
        ]
      }
    HCL
  }
}

rule "azurerm-4-virtual-network" {
  message = "azurerm 4 changes azurerm_virtual_network"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_virtual_network" {
    move "subnet.address_prefix" {
      to    = "subnet.address_prefixes"
      value = [VALUE]
      read  = VALUE[0]
    }

    reshape "address_space" {
      to    = "set"
      until = "4.0"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_virtual_network" "this" {
        subnet {
          address_prefix = "10.0.1.0/24"
        }
      }

      output "read" {
        value = azurerm_virtual_network.this.address_space[0]
      }
    HCL

    after = <<-HCL
      resource "azurerm_virtual_network" "this" {
        subnet {
          address_prefixes = ["10.0.1.0/24"]
        }
      }

      output "read" {
        value = tolist(azurerm_virtual_network.this.address_space)[0]
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.2.0.0/16", "10.1.0.0/16"]
      }

      output "read" {
        value = azurerm_virtual_network.this.address_space[0]
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.2.0.0/16", "10.1.0.0/16"]
      }

      output "read" {
        value = azurerm_virtual_network.this.address_space
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.1.0.0/16", "10.2.0.0/16"]
      }

      output "read" {
        value = azurerm_virtual_network.this.address_space[1]
      }
    HCL

    after = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.1.0.0/16", "10.2.0.0/16"]
      }

      output "read" {
        value = tolist(azurerm_virtual_network.this.address_space)[1]
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.1.0.0/16"]
      }

      output "read" {
        value = azurerm_virtual_network.this.address_space
      }
    HCL

    after = <<-HCL
      resource "azurerm_virtual_network" "this" {
        address_space = ["10.1.0.0/16"]
      }

      output "read" {
        value = tolist(azurerm_virtual_network.this.address_space)
      }
    HCL
  }
}

rule "azurerm-4-network-watcher-flow-log" {
  message = "azurerm 4 changes azurerm_network_watcher_flow_log"

  resource "azurerm_network_watcher_flow_log" {
    default "version" { now = 1 }
  }

  test {
    before = <<-HCL
      resource "azurerm_network_watcher_flow_log" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-network-security-rule" {
  message = "azurerm 4 changes azurerm_network_security_rule"

  resource "azurerm_network_security_rule" {
    report {
      where = (
        !has(BLOCK.source_address_prefix) && !has(BLOCK.source_address_prefixes) &&
        !has(BLOCK.source_application_security_group_ids)
      )
      advice = "it now needs one of `source_address_prefix`, its plural, and `source_application_security_group_ids`"
    }

    report "source_application_security_group_ids" {
      where = (
        ever(VALUE != null) &&
        (ever(BLOCK.source_address_prefix != null) || ever(BLOCK.source_address_prefixes != null))
      )
      until  = "4.0"
      advice = "it can no longer be set beside an address prefix, even if it is empty"
    }

    report {
      where = (
        !has(BLOCK.destination_address_prefix) && !has(BLOCK.destination_address_prefixes) &&
        !has(BLOCK.destination_application_security_group_ids)
      )
      advice = <<-EOT
        it now needs one of `destination_address_prefix`, its plural, and
        `destination_application_security_group_ids`
      EOT
    }

    report "destination_application_security_group_ids" {
      where = (
        ever(VALUE != null) &&
        (ever(BLOCK.destination_address_prefix != null) || ever(BLOCK.destination_address_prefixes != null))
      )
      until  = "4.0"
      advice = "it can no longer be set beside an address prefix, even if it is empty"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_network_security_rule" "this" {
        source_address_prefix = "*"
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_network_security_rule" "this" {
        source_address_prefix                 = "*"
        destination_address_prefix            = "*"
        source_application_security_group_ids = []
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_network_security_rule" "this" {
        source_address_prefix      = "*"
        destination_address_prefix = "*"
      }
    HCL

    findings = 0
  }
}

rule "azurerm-4-network-function-collector-policy" {
  message = "azurerm 4 changes azurerm_network_function_collector_policy"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_network_function_collector_policy" {
    reshape "ipfx_ingestion.source_resource_ids" {
      to    = "set"
      until = "4.0"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_network_function_collector_policy" "this" {
        ipfx_ingestion {
          source_resource_ids = ["b", "a"]
        }
      }

      output "first" {
        value = azurerm_network_function_collector_policy.this.ipfx_ingestion[0].source_resource_ids[0]
      }
    HCL

    findings = 1
  }
}
