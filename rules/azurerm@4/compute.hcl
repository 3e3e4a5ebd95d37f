# Virtual machines and disks.

rule "azurerm-4-virtual-machine-scale-set" {
  message = "azurerm 4 changes scale sets"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_linux_virtual_machine_scale_set" "azurerm_windows_virtual_machine_scale_set" {
    move "gallery_applications" { to = "gallery_application" }
    move "gallery_application.package_reference_id" { to = "gallery_application.version_id" }
    move "gallery_application.configuration_reference_blob_uri" { to = "gallery_application.configuration_blob_uri" }
    move "terminate_notification" { to = "termination_notification" }

    move "scale_in_policy" {
      to    = "scale_in.rule"
      where = has(BLOCK.scale_in) || VALUE != null
    }

    move "scale_in_policy" {
      to       = "scale_in"
      for_each = VALUE == null ? [] : [VALUE]

      content {
        rule = ELEMENT
      }
    }

    export "scale_in_policy" { to = "scale_in.rule" }

    default "extension_operations_enabled" {
      was    = false
      now    = true
      where  = takes(BLOCK.provision_vm_agent, [false])
      advice = "the change replaces the scale set"
    }
  }

  test {
    before = <<-HCL
      variable "version_id" {}
      variable "uri" {}

      resource "azurerm_linux_virtual_machine_scale_set" "this" {
        scale_in_policy = "OldestVM"

        gallery_applications {
          package_reference_id             = var.version_id
          configuration_reference_blob_uri = var.uri
        }

        terminate_notification {
          enabled = true
        }
      }
    HCL

    after = <<-HCL
      variable "version_id" {}
      variable "uri" {}

      resource "azurerm_linux_virtual_machine_scale_set" "this" {
        scale_in {
          rule = "OldestVM"
        }

        gallery_application {
          version_id             = var.version_id
          configuration_blob_uri = var.uri
        }

        termination_notification {
          enabled = true
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "policy" {}

      resource "azurerm_linux_virtual_machine_scale_set" "this" {
        scale_in_policy = var.policy
      }

      output "read" {
        value = azurerm_linux_virtual_machine_scale_set.this.scale_in_policy
      }
    HCL

    after = <<-HCL
      variable "policy" {}

      resource "azurerm_linux_virtual_machine_scale_set" "this" {
        dynamic "scale_in" {
          for_each = var.policy == null ? [] : [var.policy]

          content {
            rule = scale_in.value
          }
        }
      }

      output "read" {
        value = azurerm_linux_virtual_machine_scale_set.this.scale_in[0].rule
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_virtual_machine_scale_set" "this" {
        provision_vm_agent = false
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-disk-encryption" {
  message = "azurerm 4 changes disks and snapshots"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_managed_disk" "azurerm_snapshot" {
    toggle "encryption_settings.enabled" {
      block = "encryption_settings"
      value = coalesce(VALUE, true)
    }
  }

  test {
    before = <<-HCL
      variable "encrypted" {}
      variable "secret_url" {}

      resource "azurerm_managed_disk" "this" {
        encryption_settings {
          enabled = var.encrypted

          disk_encryption_key {
            secret_url = var.secret_url
          }
        }
      }
    HCL

    after = <<-HCL
      variable "encrypted" {}
      variable "secret_url" {}

      resource "azurerm_managed_disk" "this" {
        dynamic "encryption_settings" {
          for_each = coalesce(var.encrypted, true) ? [1] : []

          content {
            disk_encryption_key {
              secret_url = var.secret_url
            }
          }
        }
      }
    HCL
  }
}

rule "azurerm-4-image" {
  message = "azurerm 4 changes azurerm_image"

  resource "azurerm_image" {
    report "os_disk.storage_type" "data_disk.storage_type" {
      absent = true
      advice = "it is now required"
    }

    report "source_virtual_machine_id" {
      where  = has(BLOCK.source_virtual_machine_id) && has(BLOCK.data_disk)
      advice = "it can no longer be set beside `data_disk`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_image" "this" {
        os_disk {}

        data_disk {}
      }
    HCL

    findings = 2
  }

  test {
    before = <<-HCL
      resource "azurerm_image" "this" {
        source_virtual_machine_id = "id"

        data_disk {
          storage_type = "Standard_LRS"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-dev-test-lab" {
  message = "azurerm 4 changes azurerm_dev_test_lab"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_dev_test_lab" {
    remove "storage_type" { advice = "the service ignores it" }
  }

  test {
    before = <<-HCL
      resource "azurerm_dev_test_lab" "this" {
        storage_type = "Premium"
      }
    HCL

    after = <<-HCL
      resource "azurerm_dev_test_lab" "this" {
      }
    HCL
  }
}
