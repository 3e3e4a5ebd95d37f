# Networks, load balancers and gateways.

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
      to     = "private_endpoint_network_policies"
      value  = VALUE == null ? null : VALUE ? "Enabled" : "Disabled"
      read   = VALUE == null ? null : VALUE == "Enabled"
      advice = "null used to mean \"Enabled\" and now means \"Disabled\""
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

    reshape "delegation.service_delegation.actions" { to = "set" }

    report "private_endpoint_network_policies" {
      absent = true
      advice = "the default was \"Enabled\" and is now \"Disabled\"; set it to keep what you have"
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
      to     = "set"
      advice = "a set is sorted, so with several ranges a position may now give another one"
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
}

rule "azurerm-4-public-ip" {
  message = "azurerm 4 changes azurerm_public_ip"

  resource "azurerm_public_ip" {
    report "sku" {
      absent = true
      advice = <<-EOT
        the default was "Basic" and is now "Standard", which replaces the address; set it to keep what you
        have
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_public_ip" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-lb" {
  message = "azurerm 4 changes azurerm_lb"

  resource "azurerm_lb" {
    report "sku" {
      absent = true
      advice = <<-EOT
        the default was "Basic" and is now "Standard", which replaces the load balancer; set it to keep what
        you have
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_lb" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-dns-zone" {
  message = "azurerm 4 changes azurerm_dns_zone"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_dns_zone" {
    remove "soa_record.host_name" { computed = true }
  }

  test {
    before = <<-HCL
      resource "azurerm_dns_zone" "this" {
        soa_record {
          email     = "dns.example.com"
          host_name = "ns1-01.azure-dns.com."
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_dns_zone" "this" {
        soa_record {
          email = "dns.example.com"
        }
      }
    HCL
  }
}

rule "azurerm-4-vpn-gateway-nat-rule" {
  message = "azurerm 4 changes azurerm_vpn_gateway_nat_rule"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_vpn_gateway_nat_rule" {
    move "external_address_space_mappings" {
      to       = "external_mapping"
      for_each = VALUE == null ? [] : VALUE
      read     = VALUE[*].address_space

      content {
        address_space = ELEMENT
      }
    }

    move "internal_address_space_mappings" {
      to       = "internal_mapping"
      for_each = VALUE == null ? [] : VALUE
      read     = VALUE[*].address_space

      content {
        address_space = ELEMENT
      }
    }

    remove "resource_group_name" { advice = "`vpn_gateway_id` already names the group" }
  }

  test {
    before = <<-HCL
      variable "ranges" {}

      resource "azurerm_vpn_gateway_nat_rule" "this" {
        external_address_space_mappings = ["192.168.21.0/26"]
        internal_address_space_mappings = var.ranges
        resource_group_name             = "net"
      }
    HCL

    after = <<-HCL
      variable "ranges" {}

      resource "azurerm_vpn_gateway_nat_rule" "this" {
        dynamic "internal_mapping" {
          for_each = var.ranges == null ? [] : var.ranges

          content {
            address_space = internal_mapping.value
          }
        }

        external_mapping {
          address_space = "192.168.21.0/26"
        }
      }
    HCL
  }
}

rule "azurerm-4-web-application-firewall-policy" {
  message = "azurerm 4 changes azurerm_web_application_firewall_policy"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_web_application_firewall_policy" {
    move "managed_rules.managed_rule_set.rule_group_override.disabled_rules" {
      to       = "managed_rules.managed_rule_set.rule_group_override.rule"
      for_each = VALUE == null ? [] : VALUE
      read     = [for rule in VALUE : rule.id if !rule.enabled]

      content {
        id      = ELEMENT
        enabled = false
      }
    }

    report "managed_rules.managed_rule_set.rule_group_override.rule.enabled" {
      absent = true
      advice = "the default is now false, which turns the rule off; say which you mean"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_web_application_firewall_policy" "this" {
        managed_rules {
          managed_rule_set {
            rule_group_override {
              disabled_rules = ["920300", "920440"]
            }
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_web_application_firewall_policy" "this" {
        managed_rules {
          managed_rule_set {
            rule_group_override {
              rule {
                id      = "920300"
                enabled = false
              }

              rule {
                id      = "920440"
                enabled = false
              }
            }
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_web_application_firewall_policy" "this" {
        managed_rules {
          managed_rule_set {
            rule_group_override {
              rule {}
            }
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-traffic-manager-endpoint" {
  message = "azurerm 4 changes Traffic Manager endpoints"

  resource "azurerm_traffic_manager_azure_endpoint" "azurerm_traffic_manager_external_endpoint" "azurerm_traffic_manager_nested_endpoint" {
    report "weight" {
      absent = true
      advice = "Azure used to choose it, and the default is now 1; set it if yours differs"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_traffic_manager_azure_endpoint" "this" {}
    HCL

    findings = 1
  }
}
