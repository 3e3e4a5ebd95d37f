# Addresses, load balancers, gateways and DNS.

rule "azurerm-4-public-ip" {
  message = "azurerm 4 changes azurerm_public_ip"

  resource "azurerm_public_ip" {
    default "sku" {
      was    = "Basic"
      now    = "Standard"
      advice = "the change replaces the address"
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
    default "sku" {
      was    = "Basic"
      now    = "Standard"
      advice = "the change replaces the load balancer"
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
    default "weight" { now = 1 }
  }

  test {
    before = <<-HCL
      resource "azurerm_traffic_manager_azure_endpoint" "this" {}
    HCL

    findings = 1
  }
}
