# Resources that cannot be updated, and no longer take a time limit for that.

rule "azurerm-4-update-timeout" {
  message = "azurerm 4 changes time limits"
  caveat  = "The result is written for azurerm 4."

  resource {
    names = [
      "azurerm_active_directory_domain_service_replica_set",
      "azurerm_api_management_gateway_api",
      "azurerm_api_management_group_user",
      "azurerm_api_management_product_api",
      "azurerm_api_management_product_group",
      "azurerm_api_management_product_tag",
      "azurerm_app_service_custom_hostname_binding",
      "azurerm_app_service_public_certificate",
      "azurerm_application_insights_api_key",
      "azurerm_automation_job_schedule",
      "azurerm_backup_container_storage_account",
      "azurerm_cdn_frontdoor_rule_set",
      "azurerm_data_protection_backup_policy_blob_storage",
      "azurerm_data_protection_backup_policy_disk",
      "azurerm_data_protection_backup_policy_postgresql",
      "azurerm_express_route_circuit_authorization",
      "azurerm_express_route_port_authorization",
      "azurerm_iothub_consumer_group",
      "azurerm_kusto_cluster_principal_assignment",
      "azurerm_log_analytics_saved_search",
      "azurerm_machine_learning_inference_cluster",
      "azurerm_management_lock",
      "azurerm_marketplace_agreement",
      "azurerm_monitor_private_link_scoped_service",
      "azurerm_mssql_outbound_firewall_rule",
      "azurerm_mysql_flexible_database",
      "azurerm_netapp_snapshot",
      "azurerm_network_interface_application_gateway_backend_address_pool_association",
      "azurerm_network_interface_application_security_group_association",
      "azurerm_network_interface_backend_address_pool_association",
      "azurerm_network_interface_nat_rule_association",
      "azurerm_network_interface_security_group_association",
      "azurerm_network_packet_capture",
      "azurerm_postgresql_configuration",
      "azurerm_postgresql_database",
      "azurerm_postgresql_firewall_rule",
      "azurerm_postgresql_flexible_server_active_directory_administrator",
      "azurerm_redis_linked_server",
      "azurerm_role_assignment",
      "azurerm_site_recovery_fabric",
      "azurerm_site_recovery_network_mapping",
      "azurerm_site_recovery_protection_container",
      "azurerm_static_site_custom_domain",
      "azurerm_subnet_nat_gateway_association",
      "azurerm_subnet_network_security_group_association",
      "azurerm_subnet_route_table_association",
      "azurerm_virtual_desktop_workspace_application_group_association",
      "azurerm_virtual_hub_bgp_connection",
    ]

    remove "timeouts.update" {}
  }

  test {
    before = <<-HCL
      resource "azurerm_active_directory_domain_service_replica_set" "this" {
        timeouts {
          create = "30m"
          update = "30m"
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_active_directory_domain_service_replica_set" "this" {
        timeouts {
          create = "30m"
        }
      }
    HCL
  }
}
