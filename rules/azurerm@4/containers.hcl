# Container apps, groups and registries, and look-ups of clusters.

preset "legacy-entra-id" {
  advice = "every cluster now uses the Entra ID integration that AKS manages"
}

rule "azurerm-4-data-kubernetes-cluster" {
  message = "azurerm 4 changes data.azurerm_kubernetes_cluster"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_kubernetes_cluster" {
    export "agent_pool_profile.enable_auto_scaling" { to = "agent_pool_profile.auto_scaling_enabled" }
    export "agent_pool_profile.enable_node_public_ip" { to = "agent_pool_profile.node_public_ip_enabled" }
    report "agent_pool_profile.enable_host_encryption" { advice = "the data source no longer reports it" }

    report "azure_active_directory_role_based_access_control.client_app_id" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.server_app_id" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.managed" { preset = "legacy-entra-id" }

    report "storage_profile.disk_driver_version" { advice = "the data source no longer reports it" }
  }

  test {
    before = <<-HCL
      data "azurerm_kubernetes_cluster" "this" {}

      output "read" {
        value = [
          data.azurerm_kubernetes_cluster.this.agent_pool_profile[0].enable_auto_scaling,
          data.azurerm_kubernetes_cluster.this.agent_pool_profile[0].enable_node_public_ip,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_kubernetes_cluster" "this" {}

      output "read" {
        value = [
          data.azurerm_kubernetes_cluster.this.agent_pool_profile[0].auto_scaling_enabled,
          data.azurerm_kubernetes_cluster.this.agent_pool_profile[0].node_public_ip_enabled,
        ]
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_kubernetes_cluster" "this" {}

      output "read" {
        value = [
          data.azurerm_kubernetes_cluster.this.agent_pool_profile[0].enable_host_encryption,
          data.azurerm_kubernetes_cluster.this.azure_active_directory_role_based_access_control[0].client_app_id,
          data.azurerm_kubernetes_cluster.this.azure_active_directory_role_based_access_control[0].server_app_id,
          data.azurerm_kubernetes_cluster.this.azure_active_directory_role_based_access_control[0].managed,
          data.azurerm_kubernetes_cluster.this.storage_profile[0].disk_driver_version,
        ]
      }
    HCL

    findings = 5
  }
}

rule "azurerm-4-data-kubernetes-cluster-node-pool" {
  message = "azurerm 4 changes data.azurerm_kubernetes_cluster_node_pool"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_kubernetes_cluster_node_pool" {
    export "enable_auto_scaling" { to = "auto_scaling_enabled" }
    export "enable_node_public_ip" { to = "node_public_ip_enabled" }
  }

  test {
    before = <<-HCL
      data "azurerm_kubernetes_cluster_node_pool" "this" {}

      output "read" {
        value = [
          data.azurerm_kubernetes_cluster_node_pool.this.enable_auto_scaling,
          data.azurerm_kubernetes_cluster_node_pool.this.enable_node_public_ip,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_kubernetes_cluster_node_pool" "this" {}

      output "read" {
        value = [
          data.azurerm_kubernetes_cluster_node_pool.this.auto_scaling_enabled,
          data.azurerm_kubernetes_cluster_node_pool.this.node_public_ip_enabled,
        ]
      }
    HCL
  }
}

rule "azurerm-4-kubernetes-fleet-manager" {
  message = "azurerm 4 changes azurerm_kubernetes_fleet_manager"

  resource "azurerm_kubernetes_fleet_manager" {
    report "hub_profile" {
      until  = "4.0"
      advice = "it is deprecated and no longer sent; check in the plan that dropping it does not replace the fleet"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_fleet_manager" "this" {
        hub_profile {
          dns_prefix = "fleet"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-container-app" {
  message = "azurerm 4 changes azurerm_container_app"

  resource "azurerm_container_app" {
    report "ingress.custom_domain" {
      where  = has(VALUE.name)
      advice = "declare an azurerm_container_app_custom_domain, and import the domain into it"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_container_app" "this" {
        ingress {
          custom_domain {
            name = "app.example.com"
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-container-app-job" {
  message = "azurerm 4 changes azurerm_container_app_job"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_container_app_job" {
    move "secrets" { to = "secret" }
    move "registries" { to = "registry" }
  }

  test {
    before = <<-HCL
      resource "azurerm_container_app_job" "this" {
        secrets {
          name = "token"
        }

        registries {
          server = "example.azurecr.io"
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_container_app_job" "this" {
        secret {
          name = "token"
        }

        registry {
          server = "example.azurecr.io"
        }
      }
    HCL
  }
}

rule "azurerm-4-container-group" {
  message = "azurerm 4 changes azurerm_container_group"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_container_group" {
    report "container.gpu" "container.gpu_limit" {
      advice = "Azure has retired GPU container instances; without it the container has no GPU"
    }

    convert "container.liveness_probe.http_get.scheme" "container.readiness_probe.http_get.scheme" {
      where = ever(VALUE != lower(VALUE))
      value = VALUE == null ? null : lower(VALUE)
    }

    report "network_profile_id" { advice = "it is deprecated and has no effect; `subnet_ids` takes its place" }
  }

  test {
    before = <<-HCL
      resource "azurerm_container_group" "this" {
        container {
          name = "app"

          liveness_probe {
            http_get {
              scheme = "Https"
            }
          }

          readiness_probe {
            http_get {
              scheme = "Https"
            }
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_container_group" "this" {
        container {
          name = "app"

          liveness_probe {
            http_get {
              scheme = "https"
            }
          }

          readiness_probe {
            http_get {
              scheme = "https"
            }
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "profile_id" {}

      resource "azurerm_container_group" "this" {
        network_profile_id = var.profile_id
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_container_group" "this" {
        container {
          gpu {
            count = 1
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-container-registry" {
  message = "azurerm 4 changes azurerm_container_registry"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_container_registry" {
    move "retention_policy" {
      to    = "retention_policy_in_days"
      value = coalesce(VALUE.enabled, false) ? coalesce(VALUE.days, 7) : null
    }

    export "retention_policy.days" { to = "retention_policy_in_days" }

    move "trust_policy" {
      to    = "trust_policy_enabled"
      value = VALUE.enabled
    }

    export "trust_policy.enabled" { to = "trust_policy_enabled" }

    toggle "encryption.enabled" {
      block = "encryption"
      value = coalesce(VALUE, false)
    }

    report "network_rule_set.virtual_network" {
      advice = "registries no longer take service endpoints; give the subnet a private endpoint"
    }
  }

  test {
    before = <<-HCL
      variable "key_id" {}

      resource "azurerm_container_registry" "this" {
        retention_policy {
          days    = 30
          enabled = true
        }

        trust_policy {
          enabled = true
        }

        encryption {
          key_vault_key_id = var.key_id
          enabled          = true
        }
      }

      output "read" {
        value = [
          azurerm_container_registry.this.retention_policy[0].days,
          azurerm_container_registry.this.trust_policy[0].enabled,
        ]
      }
    HCL

    after = <<-HCL
      variable "key_id" {}

      resource "azurerm_container_registry" "this" {
        retention_policy_in_days = 30

        trust_policy_enabled = true

        encryption {
          key_vault_key_id = var.key_id
        }
      }

      output "read" {
        value = [
          azurerm_container_registry.this.retention_policy_in_days,
          azurerm_container_registry.this.trust_policy_enabled,
        ]
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "subnet_id" {}

      resource "azurerm_container_registry" "this" {
        network_rule_set {
          virtual_network {
            subnet_id = var.subnet_id
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-container-registry-task" {
  message = "azurerm 4 changes azurerm_container_registry_task"

  resource "azurerm_container_registry_task" {
    report "agent_pool_name" {
      where  = has(BLOCK.agent_pool_name) && has(BLOCK.agent_setting)
      advice = "it can no longer be set beside `agent_setting`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_container_registry_task" "this" {
        agent_pool_name = "pool"

        agent_setting {
          cpu = 2
        }
      }
    HCL

    findings = 1
  }
}
