# Storage accounts and their content.

preset "table-reference" {
  to      = "storage_table_id"
  from    = ["azurerm_storage_table.name"]
  value   = SOURCE.id
  absorbs = ["storage_account_name"]
}

preset "table-url" {
  to      = "storage_table_id"
  where   = has(BLOCK.storage_account_name)
  value   = "https://${BLOCK.storage_account_name}.table.core.windows.net/Tables('${VALUE}')"
  absorbs = ["storage_account_name"]
  advice  = "the URL is that of the public cloud; a sovereign cloud has another domain"
}

rule "azurerm-4-storage-account" {
  message = "azurerm 4 changes azurerm_storage_account"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_storage_account" {
    move "enable_https_traffic_only" { to = "https_traffic_only_enabled" }

    default "cross_tenant_replication_enabled" {
      was = true
      now = false
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_account" "this" {
        enable_https_traffic_only = true
      }

      output "read" {
        value = azurerm_storage_account.this.enable_https_traffic_only
      }
    HCL

    after = <<-HCL
      resource "azurerm_storage_account" "this" {
        https_traffic_only_enabled = true
      }

      output "read" {
        value = azurerm_storage_account.this.https_traffic_only_enabled
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_account" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-storage-account" {
  message = "azurerm 4 changes data.azurerm_storage_account"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_storage_account" {
    export "enable_https_traffic_only" { to = "https_traffic_only_enabled" }
  }

  test {
    before = <<-HCL
      data "azurerm_storage_account" "this" {}

      output "read" {
        value = data.azurerm_storage_account.this.enable_https_traffic_only
      }
    HCL

    after = <<-HCL
      data "azurerm_storage_account" "this" {}

      output "read" {
        value = data.azurerm_storage_account.this.https_traffic_only_enabled
      }
    HCL
  }
}

rule "azurerm-4-storage-share-directory" {
  message = "azurerm 4 changes azurerm_storage_share_directory"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_storage_share_directory" {
    move "share_name" {
      to      = "storage_share_id"
      from    = ["azurerm_storage_share.name"]
      value   = SOURCE.url
      absorbs = ["storage_account_name"]
    }

    move "share_name" {
      to      = "storage_share_id"
      where   = has(BLOCK.storage_account_name)
      value   = "https://${BLOCK.storage_account_name}.file.core.windows.net/${VALUE}"
      absorbs = ["storage_account_name"]
      advice  = "the URL is that of the public cloud; a sovereign cloud has another domain"
    }

    report "share_name" "storage_account_name" { advice = "`storage_share_id` now names it" }
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_share" "main" {}

      resource "azurerm_storage_share_directory" "this" {
        storage_account_name = "logs"
        share_name           = azurerm_storage_share.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_storage_share" "main" {}

      resource "azurerm_storage_share_directory" "this" {
        storage_share_id = azurerm_storage_share.main.url
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "name" {}

      resource "azurerm_storage_share_directory" "this" {
        storage_account_name = "logs"
        share_name           = var.name
      }
    HCL

    after = <<-HCL
      variable "name" {}

      resource "azurerm_storage_share_directory" "this" {
        storage_share_id = "https://logs.file.core.windows.net/${var.name}"
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_share_directory" "this" {}

      output "read" {
        value = [
          azurerm_storage_share_directory.this.share_name,
          azurerm_storage_share_directory.this.storage_account_name,
        ]
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-storage-table-entity" {
  message = "azurerm 4 changes azurerm_storage_table_entity"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_storage_table_entity" {
    move "table_name" { preset = "table-reference" }

    move "table_name" { preset = "table-url" }

    report "table_name" "storage_account_name" { advice = "`storage_table_id` now names it" }
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_table" "main" {}

      resource "azurerm_storage_table_entity" "this" {
        storage_account_name = "logs"
        table_name           = azurerm_storage_table.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_storage_table" "main" {}

      resource "azurerm_storage_table_entity" "this" {
        storage_table_id = azurerm_storage_table.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "name" {}

      resource "azurerm_storage_table_entity" "this" {
        storage_account_name = "logs"
        table_name           = var.name
      }
    HCL

    after = <<-HCL
      variable "name" {}

      resource "azurerm_storage_table_entity" "this" {
        storage_table_id = "https://logs.table.core.windows.net/Tables('${var.name}')"
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_table_entity" "this" {}

      output "read" {
        value = [
          azurerm_storage_table_entity.this.table_name,
          azurerm_storage_table_entity.this.storage_account_name,
        ]
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-data-storage-table-entity" {
  message = "azurerm 4 changes data.azurerm_storage_table_entity"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_storage_table_entity" "azurerm_storage_table_entities" {
    move "table_name" { preset = "table-reference" }

    move "table_name" { preset = "table-url" }

    report "table_name" "storage_account_name" { advice = "`storage_table_id` now names it" }
  }

  test {
    before = <<-HCL
      resource "azurerm_storage_table" "main" {}

      data "azurerm_storage_table_entity" "this" {
        storage_account_name = "logs"
        table_name           = azurerm_storage_table.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_storage_table" "main" {}

      data "azurerm_storage_table_entity" "this" {
        storage_table_id = azurerm_storage_table.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "name" {}

      data "azurerm_storage_table_entity" "this" {
        storage_account_name = "logs"
        table_name           = var.name
      }
    HCL

    after = <<-HCL
      variable "name" {}

      data "azurerm_storage_table_entity" "this" {
        storage_table_id = "https://logs.table.core.windows.net/Tables('${var.name}')"
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_storage_table_entity" "this" {}

      output "read" {
        value = [
          data.azurerm_storage_table_entity.this.table_name,
          data.azurerm_storage_table_entity.this.storage_account_name,
        ]
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-data-protection-backup-policy-blob-storage" {
  message = "azurerm 4 changes azurerm_data_protection_backup_policy_blob_storage"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_data_protection_backup_policy_blob_storage" {
    move "retention_duration" { to = "operational_default_retention_duration" }
  }

  test {
    before = <<-HCL
      resource "azurerm_data_protection_backup_policy_blob_storage" "this" {
        retention_duration = "P30D"
      }
    HCL

    after = <<-HCL
      resource "azurerm_data_protection_backup_policy_blob_storage" "this" {
        operational_default_retention_duration = "P30D"
      }
    HCL
  }
}

rule "azurerm-4-netapp-volume" {
  message = "azurerm 4 changes azurerm_netapp_volume"

  resource "azurerm_netapp_volume" {
    default "network_features" { now = "Basic" }

    default "snapshot_directory_visible" {
      was = false
      now = true
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_netapp_volume" "this" {}
    HCL

    findings = 2
  }

  test {
    before = <<-HCL
      resource "azurerm_netapp_volume" "this" {
        network_features = "Basic"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-netapp-pool" {
  message = "azurerm 4 changes azurerm_netapp_pool"

  resource "azurerm_netapp_pool" {
    default "qos_type" { now = "Auto" }
  }

  test {
    before = <<-HCL
      resource "azurerm_netapp_pool" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-managed-hsm-role" {
  message = "azurerm 4 changes managed HSM roles"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_key_vault_managed_hardware_security_module_role_assignment" "azurerm_key_vault_managed_hardware_security_module_role_definition" {
    move "vault_base_url" {
      to    = "managed_hsm_id"
      from  = ["azurerm_key_vault_managed_hardware_security_module.hsm_uri"]
      value = SOURCE.id
    }

    report "vault_base_url" { advice = "set `managed_hsm_id` to the module's resource ID" }
  }

  test {
    before = <<-HCL
      resource "azurerm_key_vault_managed_hardware_security_module" "main" {}

      resource "azurerm_key_vault_managed_hardware_security_module_role_assignment" "this" {
        vault_base_url = azurerm_key_vault_managed_hardware_security_module.main.hsm_uri
      }
    HCL

    after = <<-HCL
      resource "azurerm_key_vault_managed_hardware_security_module" "main" {}

      resource "azurerm_key_vault_managed_hardware_security_module_role_assignment" "this" {
        managed_hsm_id = azurerm_key_vault_managed_hardware_security_module.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "url" {}

      resource "azurerm_key_vault_managed_hardware_security_module_role_assignment" "this" {
        vault_base_url = var.url
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-protection-backup-vault" {
  message = "azurerm 4 changes azurerm_data_protection_backup_vault"

  resource "azurerm_data_protection_backup_vault" {
    report "datastore_type" {
      where  = takes(VALUE, ["SnapshotStore"])
      advice = "it is now \"OperationalStore\"; check in the plan that the vault is not replaced"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_data_protection_backup_vault" "this" {
        datastore_type = "SnapshotStore"
      }
    HCL

    findings = 1
  }
}
