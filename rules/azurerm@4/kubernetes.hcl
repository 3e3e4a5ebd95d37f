# Kubernetes clusters and their node pools.

preset "legacy-entra-id" {
  advice = "only the Entra ID integration that AKS manages is left; upgrade the cluster to it, then drop this"
}

preset "unused-legacy-entra-id" {
  where = VALUE == null || BLOCK.managed == true
}

preset "preview" {
  advice = "the provider no longer offers this preview feature; drop it, or set it through the AzAPI provider"
}

rule "azurerm-4-kubernetes-cluster" {
  message = "azurerm 4 changes azurerm_kubernetes_cluster"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_kubernetes_cluster" {
    move "automatic_channel_upgrade" { to = "automatic_upgrade_channel" }
    move "node_os_channel_upgrade" { to = "node_os_upgrade_channel" }

    move "api_server_authorized_ip_ranges" {
      to    = "api_server_access_profile.authorized_ip_ranges"
      where = has(BLOCK.api_server_access_profile) || VALUE != null
    }

    move "api_server_authorized_ip_ranges" {
      to       = "api_server_access_profile"
      for_each = VALUE == null ? [] : [VALUE]

      content {
        authorized_ip_ranges = ELEMENT
      }
    }

    export "api_server_authorized_ip_ranges" { to = "api_server_access_profile.authorized_ip_ranges" }

    move "api_server_access_profile.vnet_integration_enabled" {
      to     = "api_server_access_profile.virtual_network_integration_enabled"
      advice = "early 4.x releases lack the new argument"
    }

    remove "enable_pod_security_policy" { advice = "Kubernetes no longer has pod security policies" }
    remove "public_network_access_enabled" { advice = "it had no effect" }
    move "network_profile.ebpf_data_plane" { to = "network_profile.network_data_plane" }
    remove "network_profile.docker_bridge_cidr" { advice = "nodes no longer run Docker" }
    remove "storage_profile.disk_driver_version" { where = VALUE == null || VALUE == "v1" }

    report "storage_profile.disk_driver_version" {
      preset = "preview"
    }

    move "web_app_routing.dns_zone_id" {
      to    = "web_app_routing.dns_zone_ids"
      where = takes(VALUE, [""])
      value = compact([VALUE])
      read  = one(VALUE)
    }

    move "web_app_routing.dns_zone_id" {
      to    = "web_app_routing.dns_zone_ids"
      value = VALUE == null ? [] : [VALUE]
      read  = one(VALUE)
    }

    report "workload_autoscaler_profile.vertical_pod_autoscaler_update_mode" { advice = "AKS no longer reports it" }

    report "workload_autoscaler_profile.vertical_pod_autoscaler_controlled_values" {
      advice = "AKS no longer reports it"
    }

    default "node_os_upgrade_channel" {
      now    = "NodeImage"
      advice = "that replaces node images weekly; \"None\" turns it off"
    }

    default "image_cleaner_interval_hours" {
      was   = 48
      now   = null
      where = takes(BLOCK.image_cleaner_enabled, [true])
    }

    report "service_mesh_profile.revisions" {
      absent = true
      advice = "it is now required; list the Istio revision that the cluster runs"
    }

    default "auto_scaler_profile.skip_nodes_with_local_storage" {
      was = true
      now = false
    }

    report "windows_profile.admin_password" {
      absent = true
      advice = "it is now required"
    }

    convert "network_profile.network_plugin_mode" {
      where = ever(VALUE != lower(VALUE))
      value = VALUE == null ? null : lower(VALUE)
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_dns_zone" "apps" {}

      resource "azurerm_kubernetes_cluster" "this" {
        automatic_channel_upgrade     = "stable"
        node_os_channel_upgrade       = "None"
        enable_pod_security_policy    = false
        public_network_access_enabled = true

        network_profile {
          ebpf_data_plane    = "cilium"
          docker_bridge_cidr = "172.17.0.1/16"
        }

        storage_profile {
          disk_driver_enabled = true
          disk_driver_version = "v1"
        }

        web_app_routing {
          dns_zone_id = azurerm_dns_zone.apps.id
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_dns_zone" "apps" {}

      resource "azurerm_kubernetes_cluster" "this" {
        automatic_upgrade_channel = "stable"
        node_os_upgrade_channel   = "None"

        network_profile {
          network_data_plane = "cilium"
        }

        storage_profile {
          disk_driver_enabled = true
        }

        web_app_routing {
          dns_zone_ids = [azurerm_dns_zone.apps.id]
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "ranges" {}
      variable "subnet_id" {}

      resource "azurerm_kubernetes_cluster" "this" {
        api_server_authorized_ip_ranges = var.ranges

        api_server_access_profile {
          subnet_id                = var.subnet_id
          vnet_integration_enabled = true
        }

        web_app_routing {
          dns_zone_id = ""
        }
      }
    HCL

    after = <<-HCL
      variable "ranges" {}
      variable "subnet_id" {}

      resource "azurerm_kubernetes_cluster" "this" {
        api_server_access_profile {
          subnet_id                           = var.subnet_id
          virtual_network_integration_enabled = true
          authorized_ip_ranges                = var.ranges
        }

        web_app_routing {
          dns_zone_ids = []
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "ranges" {}

      resource "azurerm_kubernetes_cluster" "this" {
        api_server_authorized_ip_ranges = var.ranges
      }

      output "read" {
        value = azurerm_kubernetes_cluster.this.api_server_authorized_ip_ranges
      }
    HCL

    after = <<-HCL
      variable "ranges" {}

      resource "azurerm_kubernetes_cluster" "this" {
        dynamic "api_server_access_profile" {
          for_each = var.ranges == null ? [] : [var.ranges]

          content {
            authorized_ip_ranges = api_server_access_profile.value
          }
        }
      }

      output "read" {
        value = azurerm_kubernetes_cluster.this.api_server_access_profile[0].authorized_ip_ranges
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        storage_profile {
          disk_driver_version = "v2"
        }
      }

      output "read" {
        value = [
          azurerm_kubernetes_cluster.this.workload_autoscaler_profile[0].vertical_pod_autoscaler_update_mode,
          azurerm_kubernetes_cluster.this.workload_autoscaler_profile[0].vertical_pod_autoscaler_controlled_values,
        ]
      }
    HCL

    findings = 4
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        image_cleaner_enabled = true

        service_mesh_profile {}
      }
    HCL

    findings = 3
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        node_os_upgrade_channel = "None"

        auto_scaler_profile {
          expander = "random"
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        node_os_upgrade_channel = "None"

        windows_profile {
          admin_username = "admin"
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        network_profile {
          network_plugin_mode = "Overlay"
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        network_profile {
          network_plugin_mode = "overlay"
        }
      }
    HCL
  }
}

rule "azurerm-4-kubernetes-cluster-entra-id" {
  message = "azurerm 4 changes azurerm_kubernetes_cluster"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_kubernetes_cluster" {
    remove "azure_active_directory_role_based_access_control.managed" { where = VALUE == true }

    remove "azure_active_directory_role_based_access_control.client_app_id" { preset = "unused-legacy-entra-id" }

    remove "azure_active_directory_role_based_access_control.server_app_id" { preset = "unused-legacy-entra-id" }

    remove "azure_active_directory_role_based_access_control.server_app_secret" { preset = "unused-legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.managed" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.client_app_id" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.server_app_id" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.server_app_secret" { preset = "legacy-entra-id" }

    report "azure_active_directory_role_based_access_control.tenant_id" {
      absent = true
      where  = !has(BLOCK.admin_group_object_ids)
      advice = "the block now needs this or `admin_group_object_ids`; the provider's own tenant was used"
    }
  }

  test {
    before = <<-HCL
      variable "client_app_id" {}
      variable "server_app_id" {}
      variable "server_app_secret" {}

      resource "azurerm_kubernetes_cluster" "this" {
        azure_active_directory_role_based_access_control {
          azure_rbac_enabled = true
          managed            = true
          client_app_id      = var.client_app_id
          server_app_id      = var.server_app_id
          server_app_secret  = var.server_app_secret
        }
      }
    HCL

    after = <<-HCL
      variable "client_app_id" {}
      variable "server_app_id" {}
      variable "server_app_secret" {}

      resource "azurerm_kubernetes_cluster" "this" {
        azure_active_directory_role_based_access_control {
          azure_rbac_enabled = true
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "client_app_id" {}
      variable "server_app_id" {}
      variable "server_app_secret" {}

      resource "azurerm_kubernetes_cluster" "this" {
        azure_active_directory_role_based_access_control {
          managed           = false
          client_app_id     = var.client_app_id
          server_app_id     = var.server_app_id
          server_app_secret = var.server_app_secret
        }
      }
    HCL

    findings = 5
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        azure_active_directory_role_based_access_control {
          azure_rbac_enabled = true
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-kubernetes-cluster-default-pool" {
  message = "azurerm 4 changes azurerm_kubernetes_cluster"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_kubernetes_cluster" {
    move "default_node_pool.enable_auto_scaling" { to = "default_node_pool.auto_scaling_enabled" }
    move "default_node_pool.enable_host_encryption" { to = "default_node_pool.host_encryption_enabled" }
    move "default_node_pool.enable_node_public_ip" { to = "default_node_pool.node_public_ip_enabled" }
    remove "default_node_pool.custom_ca_trust_enabled" { where = VALUE == null || VALUE == false }

    report "default_node_pool.custom_ca_trust_enabled" "default_node_pool.message_of_the_day" {
      preset = "preview"
    }

    report "default_node_pool.workload_runtime" {
      where  = takes(VALUE, ["KataMshvVmIsolation"])
      preset = "preview"
    }

    remove "default_node_pool.node_taints" {
      advice = "the default pool never took taints; see `only_critical_addons_enabled`"
    }

    report "default_node_pool.type" {
      where  = takes(VALUE, ["AvailabilitySet"])
      advice = "availability sets are no longer offered; the cluster must move to scale sets"
    }

    default "default_node_pool.kubelet_config.cpu_cfs_quota_enabled" {
      was = false
      now = true
    }

    report "default_node_pool.os_sku" {
      where  = takes(VALUE, ["CBLMariner", "Mariner"])
      advice = "it is now called \"AzureLinux\"; check in the plan that the pool is not replaced"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        default_node_pool {
          enable_auto_scaling     = true
          enable_host_encryption  = true
          enable_node_public_ip   = true
          custom_ca_trust_enabled = false
          node_taints             = []
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        default_node_pool {
          auto_scaling_enabled    = true
          host_encryption_enabled = true
          node_public_ip_enabled  = true
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        default_node_pool {
          custom_ca_trust_enabled = true
          message_of_the_day      = "hello"
          workload_runtime        = "KataMshvVmIsolation"
          type                    = "AvailabilitySet"
        }
      }
    HCL

    findings = 4
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        default_node_pool {
          kubelet_config {
            pod_max_pid = 100
          }
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster" "this" {
        default_node_pool {
          os_sku = "Mariner"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-kubernetes-cluster-node-pool" {
  message = "azurerm 4 changes azurerm_kubernetes_cluster_node_pool"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_kubernetes_cluster_node_pool" {
    move "enable_auto_scaling" { to = "auto_scaling_enabled" }
    move "enable_host_encryption" { to = "host_encryption_enabled" }
    move "enable_node_public_ip" { to = "node_public_ip_enabled" }
    remove "custom_ca_trust_enabled" { where = VALUE == null || VALUE == false }

    report "custom_ca_trust_enabled" "message_of_the_day" {
      preset = "preview"
    }

    report "workload_runtime" {
      where  = takes(VALUE, ["KataMshvVmIsolation"])
      preset = "preview"
    }

    default "kubelet_config.cpu_cfs_quota_enabled" {
      was = false
      now = true
    }

    report "os_sku" {
      where  = takes(VALUE, ["CBLMariner", "Mariner"])
      advice = "it is now called \"AzureLinux\"; check in the plan that the pool is not replaced"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster_node_pool" "this" {
        enable_auto_scaling     = true
        enable_host_encryption  = true
        enable_node_public_ip   = true
        custom_ca_trust_enabled = false
      }
    HCL

    after = <<-HCL
      resource "azurerm_kubernetes_cluster_node_pool" "this" {
        auto_scaling_enabled    = true
        host_encryption_enabled = true
        node_public_ip_enabled  = true
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster_node_pool" "this" {
        custom_ca_trust_enabled = true
        message_of_the_day      = "hello"
        workload_runtime        = "KataMshvVmIsolation"
      }
    HCL

    findings = 3
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster_node_pool" "this" {
        kubelet_config {
          pod_max_pid = 100
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_kubernetes_cluster_node_pool" "this" {
        os_sku = "Mariner"
      }
    HCL

    findings = 1
  }
}
