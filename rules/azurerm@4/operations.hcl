# Automation, recovery and machine learning.

rule "azurerm-4-automation-account" {
  message = "azurerm 4 changes azurerm_automation_account"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_automation_account" {
    remove "encryption.key_source" { advice = "it had no effect" }
  }

  test {
    before = <<-HCL
      variable "key_id" {}

      resource "azurerm_automation_account" "this" {
        encryption {
          key_vault_key_id = var.key_id
          key_source       = "Microsoft.Keyvault"
        }
      }
    HCL

    after = <<-HCL
      variable "key_id" {}

      resource "azurerm_automation_account" "this" {
        encryption {
          key_vault_key_id = var.key_id
        }
      }
    HCL
  }
}

rule "azurerm-4-automation-software-update" {
  message = "azurerm 4 changes software update configurations"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_automation_software_update_configuration" {
    move "linux.classification_included" {
      to    = "linux.classifications_included"
      read  = one(VALUE)
      value = VALUE == null ? null : [VALUE]
    }

    report "windows.classification_included" {
      advice = "3.117 does not send it; list in `classifications_included` what the schedule should install"
    }

    remove "operating_system" { where = has(BLOCK.linux) || has(BLOCK.windows) }
    report "operating_system" { advice = "add a `linux` or a `windows` block, which now tells the system" }
    export "error_meesage" { to = "error_message" }
  }

  test {
    before = <<-HCL
      resource "azurerm_automation_software_update_configuration" "this" {
        operating_system = "Linux"

        linux {
          classification_included = "Security"
        }
      }

      output "read" {
        value = azurerm_automation_software_update_configuration.this.error_meesage
      }
    HCL

    after = <<-HCL
      resource "azurerm_automation_software_update_configuration" "this" {
        linux {
          classifications_included = ["Security"]
        }
      }

      output "read" {
        value = azurerm_automation_software_update_configuration.this.error_message
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_automation_software_update_configuration" "this" {
        operating_system = "Linux"
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_automation_software_update_configuration" "this" {
        windows {
          classification_included = "Critical"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-attestation-provider" {
  message = "azurerm 4 changes azurerm_attestation_provider"

  resource "azurerm_attestation_provider" {
    report "policy" {
      advice = "give each policy's `data` to the argument for its environment, such as `tpm_policy_base64`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_attestation_provider" "this" {
        policy {
          environment_type = "Tpm"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-resource-guard-association" {
  message = "azurerm 4 changes resource guard associations"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_recovery_services_vault_resource_guard_association" {
    remove "name" { advice = "only one name was ever allowed" }
  }

  test {
    before = <<-HCL
      resource "azurerm_recovery_services_vault_resource_guard_association" "this" {
        name = "VaultProxy"
      }
    HCL

    after = <<-HCL
      resource "azurerm_recovery_services_vault_resource_guard_association" "this" {
      }
    HCL
  }
}

rule "azurerm-4-site-recovery-replicated-vm" {
  message = "azurerm 4 changes azurerm_site_recovery_replicated_vm"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_site_recovery_replicated_vm" {
    remove "network_interface.is_primary" { advice = "it had no effect" }
  }

  test {
    before = <<-HCL
      resource "azurerm_site_recovery_replicated_vm" "this" {
        network_interface {
          target_subnet_name = "app"
          is_primary         = true
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_site_recovery_replicated_vm" "this" {
        network_interface {
          target_subnet_name = "app"
        }
      }
    HCL
  }
}

rule "azurerm-4-site-recovery-replication-recovery-plan" {
  message = "azurerm 4 changes azurerm_site_recovery_replication_recovery_plan"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_site_recovery_replication_recovery_plan" {
    move "recovery_group" {
      to    = "boot_recovery_group"
      where = VALUE.type == "Boot"
    }

    remove "boot_recovery_group.type" {}

    move "recovery_group" {
      to    = "failover_recovery_group"
      where = VALUE.type == "Failover"
    }

    remove "failover_recovery_group.type" {}

    move "recovery_group" {
      to    = "shutdown_recovery_group"
      where = VALUE.type == "Shutdown"
    }

    remove "shutdown_recovery_group.type" {}

    report "recovery_group" {
      advice = <<-EOT
        by its `type`, write it as `shutdown_recovery_group`, `failover_recovery_group` or
        `boot_recovery_group`
      EOT
    }

    report "failover_recovery_group.replicated_protected_items" {
      advice = "only `boot_recovery_group` lists the machines"
    }

    report "shutdown_recovery_group.replicated_protected_items" {
      advice = "only `boot_recovery_group` lists the machines"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        recovery_group {
          type = "Boot"
          pre_action {
            name = "notify"
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        boot_recovery_group {
          pre_action {
            name = "notify"
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        recovery_group {
          type = "Failover"
          pre_action {
            name = "notify"
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        failover_recovery_group {
          pre_action {
            name = "notify"
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        recovery_group {
          type = "Shutdown"
          pre_action {
            name = "notify"
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        shutdown_recovery_group {
          pre_action {
            name = "notify"
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "stage" {}

      resource "azurerm_site_recovery_replication_recovery_plan" "this" {
        recovery_group {
          type = var.stage
        }

        failover_recovery_group {
          replicated_protected_items = []
        }

        shutdown_recovery_group {
          replicated_protected_items = []
        }
      }
    HCL

    findings = 3
  }
}

rule "azurerm-4-machine-learning-compute-instance" {
  message = "azurerm 4 changes azurerm_machine_learning_compute_instance"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_machine_learning_compute_instance" {
    remove "location" { advice = "an instance always lives in its workspace's location" }
  }

  test {
    before = <<-HCL
      resource "azurerm_machine_learning_compute_instance" "this" {
        location = "westeurope"
      }
    HCL

    after = <<-HCL
      resource "azurerm_machine_learning_compute_instance" "this" {
      }
    HCL
  }
}

rule "azurerm-4-machine-learning-compute-cluster" {
  message = "azurerm 4 changes azurerm_machine_learning_compute_cluster"

  resource "azurerm_machine_learning_compute_cluster" {
    default "ssh_public_access_enabled" { now = false }
  }

  test {
    before = <<-HCL
      resource "azurerm_machine_learning_compute_cluster" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-machine-learning-workspace" {
  message = "azurerm 4 changes azurerm_machine_learning_workspace"

  resource "azurerm_machine_learning_workspace" {
    report "public_access_behind_virtual_network_enabled" {
      advice = <<-EOT
        3.117 ignores it, so its value is no guide to `public_network_access_enabled`; drop it, and set that to
        what the workspace has
      EOT
    }

    default "public_network_access_enabled" {
      was    = false
      now    = true
      advice = "set it to false to keep the workspace private"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_machine_learning_workspace" "this" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_machine_learning_workspace" "this" {
        public_access_behind_virtual_network_enabled = true
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-cognitive-deployment" {
  message = "azurerm 4 changes azurerm_cognitive_deployment"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_cognitive_deployment" {
    move "scale" { to = "sku" }
    move "sku.type" { to = "sku.name" }
  }

  test {
    before = <<-HCL
      resource "azurerm_cognitive_deployment" "this" {
        scale {
          type     = "Standard"
          capacity = 10
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_cognitive_deployment" "this" {
        sku {
          name     = "Standard"
          capacity = 10
        }
      }
    HCL
  }
}

rule "azurerm-4-backup-protected-vm" {
  message = "azurerm 4 changes azurerm_backup_protected_vm"

  resource "azurerm_backup_protected_vm" {
    report "protection_state" {
      where  = takes(VALUE, ["Invalid", "IRPending", "ProtectionError", "ProtectionPaused"])
      advice = "only \"Protected\", \"BackupsSuspended\" and \"ProtectionStopped\" can now be set"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_backup_protected_vm" "this" {
        protection_state = "IRPending"
      }
    HCL

    findings = 1
  }
}
