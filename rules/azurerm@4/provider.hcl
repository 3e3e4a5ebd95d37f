# The provider itself, and the types that are gone. It cannot move a resource to another type.

rule "azurerm-4-version" {
  message = "the azurerm provider must be raised to version 4"
  caveat  = "The result is written for azurerm 4."

  provider "azurerm" {
    raise = "4.0"
  }

  test {
    before = <<-HCL
      terraform {
        required_providers {
          azurerm = {
            source  = "hashicorp/azurerm"
            version = ">= 3.100, < 4.0"
          }
        }
      }
    HCL

    after = <<-HCL
      terraform {
        required_providers {
          azurerm = {
            source  = "hashicorp/azurerm"
            version = ">= 4.0, < 5.0"
          }
        }
      }
    HCL
  }
}

rule "azurerm-4-provider" {
  message = "azurerm 4 changes the provider block"
  caveat  = "The result is written for azurerm 4."

  provider "azurerm" {
    move "skip_provider_registration" {
      to    = "resource_provider_registrations"
      value = VALUE == null ? null : VALUE ? "none" : "legacy"
    }

    report "subscription_id" {
      absent = true
      advice = <<-EOT
        version 4.0 does not fall back on the Azure CLI's subscription; set it here or in
        ARM_SUBSCRIPTION_ID
      EOT
    }

    default "features.log_analytics_workspace.permanently_delete_on_destroy" {
      was = true
      now = false
    }

    report "features.recovery_service.vm_backup_stop_protection_and_retain_data_on_destroy" {
      absent = true
      where  = !has(BLOCK.vm_backup_suspend_protection_and_retain_data_on_destroy)
      advice = "later 4.x releases need this or its `vm_backup_suspend_` twin in the block; it was false unless set"
    }
  }

  test {
    before = <<-HCL
      provider "azurerm" {
        skip_provider_registration = true
      }
    HCL

    after = <<-HCL
      provider "azurerm" {
        resource_provider_registrations = "none"
      }
    HCL
  }

  test {
    before = <<-HCL
      provider "azurerm" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      provider "azurerm" {
        subscription_id = "id"

        features {
          log_analytics_workspace {}
          recovery_service {}
        }
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-replaced-type" {
  message = "azurerm 4 no longer has this type"

  resource "azurerm_dashboard" {
    report {
      advice = <<-EOT
        declare an azurerm_portal_dashboard instead, import the object into it, and take the old one out of
        the state
      EOT
    }
  }

  resource "azurerm_data_factory_integration_runtime_managed" {
    report {
      advice = <<-EOT
        declare an azurerm_data_factory_integration_runtime_azure_ssis instead, import the object into it,
        and take the old one out of the state
      EOT
    }
  }

  resource "azurerm_graph_account" {
    report {
      advice = <<-EOT
        declare an azurerm_graph_services_account instead, import the object into it, and take the old one
        out of the state
      EOT
    }
  }

  resource "azurerm_monitor_action_rule_action_group" {
    report {
      advice = <<-EOT
        declare an azurerm_monitor_alert_processing_rule_action_group instead, import the object into it,
        and take the old one out of the state
      EOT
    }
  }

  resource "azurerm_monitor_action_rule_suppression" {
    report {
      advice = <<-EOT
        declare an azurerm_monitor_alert_processing_rule_suppression instead, import the object into it, and
        take the old one out of the state
      EOT
    }
  }

  resource "azurerm_security_center_server_vulnerability_assessment" {
    report {
      advice = <<-EOT
        declare an azurerm_security_center_server_vulnerability_assessment_virtual_machine instead, import
        the object into it, and take the old one out of the state
      EOT
    }
  }

  resource "azurerm_template_deployment" {
    report {
      advice = <<-EOT
        declare an azurerm_resource_group_template_deployment instead, import the object into it, and take
        the old one out of the state
      EOT
    }
  }

  resource "azurerm_sql_active_directory_administrator" {
    report {
      advice = <<-EOT
        set `azuread_administrator` on the azurerm_mssql_server instead, and take this resource out of the
        state
      EOT
    }
  }

  resource {
    names = [
      "azurerm_sql_database",
      "azurerm_sql_elasticpool",
      "azurerm_sql_failover_group",
      "azurerm_sql_firewall_rule",
      "azurerm_sql_managed_*",
      "azurerm_sql_server",
      "azurerm_sql_virtual_network_rule",
    ]

    report {
      advice = <<-EOT
        declare the azurerm_mssql_ type of the same name, import the object into it, and take the old one
        out of the state
      EOT
    }
  }

  resource "azurerm_cdn_frontdoor_route_disable_link_to_default_domain" {
    report {
      advice = <<-EOT
        set `link_to_default_domain` on the azurerm_cdn_frontdoor_route instead, and take this resource out
        of the state
      EOT
    }
  }

  resource "azurerm_servicebus_namespace_network_rule_set" {
    report {
      advice = <<-EOT
        set `network_rule_set` on the azurerm_servicebus_namespace instead, and take this resource out of
        the state
      EOT
    }
  }

  resource "azurerm_monitor_log_profile" {
    report { advice = "export the activity log with an azurerm_monitor_diagnostic_setting on the subscription" }
  }

  resource "azurerm_app_service_environment" {
    report { advice = "Azure has retired versions 1 and 2; move to azurerm_app_service_environment_v3" }
  }

  resource {
    names = [
      "azurerm_mariadb_*",
      "azurerm_mysql_active_directory_administrator",
      "azurerm_mysql_configuration",
      "azurerm_mysql_database",
      "azurerm_mysql_firewall_rule",
      "azurerm_mysql_server",
      "azurerm_mysql_server_key",
      "azurerm_mysql_virtual_network_rule",
    ]

    report {
      advice = <<-EOT
        Azure has retired these servers; move the data to a MySQL flexible server
        (azurerm_mysql_flexible_server)
      EOT
    }
  }

  data "azurerm_app_service_environment" {
    report { advice = "read azurerm_app_service_environment_v3 instead" }
  }

  data "azurerm_hybrid_compute_machine" {
    report { advice = "read azurerm_arc_machine instead" }
  }

  data "azurerm_mariadb_server" "azurerm_mysql_server" {
    report { advice = "read azurerm_mysql_flexible_server once the data has moved" }
  }

  data "azurerm_monitor_log_profile" {
    report { advice = "diagnostic settings take the place of log profiles" }
  }

  data "azurerm_sql_database" "azurerm_sql_managed_instance" "azurerm_sql_server" {
    report { advice = "read the azurerm_mssql_ data source of the same name" }
  }

  test {
    before = <<-HCL
      resource "azurerm_dashboard" "this" {}
      resource "azurerm_data_factory_integration_runtime_managed" "this" {}
      resource "azurerm_graph_account" "this" {}
      resource "azurerm_monitor_action_rule_action_group" "this" {}
      resource "azurerm_monitor_action_rule_suppression" "this" {}
      resource "azurerm_security_center_server_vulnerability_assessment" "this" {}
      resource "azurerm_template_deployment" "this" {}
      resource "azurerm_sql_active_directory_administrator" "this" {}
      resource "azurerm_sql_database" "this" {}
      resource "azurerm_cdn_frontdoor_route_disable_link_to_default_domain" "this" {}
      resource "azurerm_servicebus_namespace_network_rule_set" "this" {}
      resource "azurerm_monitor_log_profile" "this" {}
      resource "azurerm_app_service_environment" "this" {}
      resource "azurerm_mariadb_server" "this" {}
      resource "azurerm_mysql_firewall_rule" "this" {}
      data "azurerm_app_service_environment" "this" {}
      data "azurerm_hybrid_compute_machine" "this" {}
      data "azurerm_mariadb_server" "this" {}
      data "azurerm_monitor_log_profile" "this" {}
      data "azurerm_sql_database" "this" {}
    HCL

    findings = 20
  }
}

rule "azurerm-4-retired-type" {
  message = "azurerm 4 no longer has this type"

  resource {
    names = [
      "azurerm_cosmosdb_notebook_workspace",
      "azurerm_databox_edge_order",
      "azurerm_disk_pool*",
      "azurerm_integration_service_environment",
      "azurerm_iot_time_series_insights_*",
      "azurerm_lab_service_*",
      "azurerm_logz_*",
      "azurerm_video_analyzer",
      "azurerm_video_analyzer_edge_module",
      "azurerm_media_*",
      "azurerm_mobile_network*",
      "azurerm_spatial_anchors_account",
    ]

    report { advice = "Azure has retired the service; take the resource out of the state before upgrading" }
  }

  data "azurerm_spatial_anchors_account" "azurerm_mobile_network*" {
    report { advice = "Azure has retired the service" }
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_notebook_workspace" "this" {}
      resource "azurerm_integration_service_environment" "this" {}
      resource "azurerm_video_analyzer" "this" {}
      data "azurerm_spatial_anchors_account" "this" {}
    HCL

    findings = 4
  }
}
