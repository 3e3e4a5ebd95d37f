# Web apps, APIs, bots and content delivery.

rule "azurerm-4-api-management" {
  message = "azurerm 4 changes azurerm_api_management"

  resource "azurerm_api_management" {
    report "policy" { advice = "declare an azurerm_api_management_policy for this service" }
  }

  test {
    before = <<-HCL
      variable "policy" {}

      resource "azurerm_api_management" "this" {
        policy {
          xml_content = var.policy
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-api-management-api" {
  message = "azurerm 4 changes azurerm_api_management_api"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_api_management_api" {
    remove "soap_pass_through" { where = VALUE == null || VALUE == false }

    move "soap_pass_through" {
      to    = "api_type"
      value = coalesce(VALUE, false) ? "soap" : null
      read  = VALUE == "soap"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_api_management_api" "this" {
        soap_pass_through = false
      }
    HCL

    after = <<-HCL
      resource "azurerm_api_management_api" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_api_management_api" "this" {
        soap_pass_through = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_api_management_api" "this" {
        api_type = "soap"
      }
    HCL
  }
}

rule "azurerm-4-api-management-api-tag" {
  message = "azurerm 4 changes azurerm_api_management_api_tag"

  resource "azurerm_api_management_api_tag" {
    report { advice = "the tag's ID now holds the API's revision, so the upgrade creates it anew" }
  }

  test {
    before = <<-HCL
      resource "azurerm_api_management_api_tag" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-bot-channel-web-chat" {
  message = "azurerm 4 changes azurerm_bot_channel_web_chat"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_bot_channel_web_chat" {
    move "site_names" {
      to       = "site"
      for_each = VALUE == null ? [] : VALUE
      read     = toset(VALUE[*].name)

      content {
        name = ELEMENT
      }
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_bot_channel_web_chat" "this" {
        site_names = ["help", "shop"]
      }
    HCL

    after = <<-HCL
      resource "azurerm_bot_channel_web_chat" "this" {
        site {
          name = "help"
        }

        site {
          name = "shop"
        }
      }
    HCL
  }
}

rule "azurerm-4-bot-channels-registration" {
  message = "azurerm 4 changes azurerm_bot_channels_registration"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_bot_channels_registration" {
    move "isolated_network_enabled" {
      to    = "public_network_access_enabled"
      value = VALUE == null ? null : !VALUE
      read  = VALUE == null ? null : !VALUE
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_bot_channels_registration" "this" {
        isolated_network_enabled = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_bot_channels_registration" "this" {
        public_network_access_enabled = false
      }
    HCL
  }
}

rule "azurerm-4-bot-connection" {
  message = "azurerm 4 changes azurerm_bot_connection"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_bot_connection" {
    remove "tags" { advice = "the service never stored them" }
  }

  test {
    before = <<-HCL
      variable "tags" {}

      resource "azurerm_bot_connection" "this" {
        tags = var.tags
      }
    HCL

    after = <<-HCL
      variable "tags" {}

      resource "azurerm_bot_connection" "this" {
      }
    HCL
  }
}

rule "azurerm-4-cdn-endpoint-custom-domain" {
  message = "azurerm 4 changes azurerm_cdn_endpoint_custom_domain"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_cdn_endpoint_custom_domain" {
    move "user_managed_https.key_vault_certificate_id" {
      to    = "user_managed_https.key_vault_secret_id"
      from  = ["azurerm_key_vault_certificate.id"]
      value = SOURCE.secret_id
    }

    move "user_managed_https.key_vault_certificate_id" {
      to    = "user_managed_https.key_vault_secret_id"
      value = VALUE == null ? null : replace(VALUE, "/\\/certificates\\//", "/secrets/")
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_key_vault_certificate" "site" {}

      resource "azurerm_cdn_endpoint_custom_domain" "this" {
        user_managed_https {
          key_vault_certificate_id = azurerm_key_vault_certificate.site.id
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_key_vault_certificate" "site" {}

      resource "azurerm_cdn_endpoint_custom_domain" "this" {
        user_managed_https {
          key_vault_secret_id = azurerm_key_vault_certificate.site.secret_id
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "certificate_id" {}

      resource "azurerm_cdn_endpoint_custom_domain" "this" {
        user_managed_https {
          key_vault_certificate_id = var.certificate_id
        }
      }
    HCL

    after = <<-HCL
      variable "certificate_id" {}

      resource "azurerm_cdn_endpoint_custom_domain" "this" {
        user_managed_https {
          key_vault_secret_id = var.certificate_id == null ? null : replace(var.certificate_id, "/\\/certificates\\//", "/secrets/")
        }
      }
    HCL
  }
}

rule "azurerm-4-cdn-frontdoor-origin" {
  message = "azurerm 4 changes azurerm_cdn_frontdoor_origin"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_cdn_frontdoor_origin" {
    move "health_probes_enabled" { to = "enabled" }
  }

  test {
    before = <<-HCL
      resource "azurerm_cdn_frontdoor_origin" "this" {
        health_probes_enabled = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_cdn_frontdoor_origin" "this" {
        enabled = true
      }
    HCL
  }
}

rule "azurerm-4-web-app" {
  message = "azurerm 4 changes web apps"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_linux_web_app" "azurerm_linux_web_app_slot" "azurerm_windows_web_app" "azurerm_windows_web_app_slot" {
    toggle "site_config.auto_heal_enabled" {
      block = "site_config.auto_heal_setting"
      value = coalesce(VALUE, false)
    }

    move "site_config.auto_heal_setting.trigger.slow_request" {
      to    = "site_config.auto_heal_setting.trigger.slow_request_with_path"
      where = has(VALUE.path)
    }

    remove "site_config.auto_heal_setting.trigger.slow_request.path" { where = VALUE == null }

    move "site_config.auto_heal_setting.trigger.status_code.win32_status" {
      to = "site_config.auto_heal_setting.trigger.status_code.win32_status_code"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          auto_heal_enabled = true

          auto_heal_setting {
            trigger {
              slow_request {
                count = 10
                path  = "/api"
              }

              status_code {
                win32_status = "5"
              }
            }
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          auto_heal_setting {
            trigger {
              slow_request_with_path {
                count = 10
                path  = "/api"
              }

              status_code {
                win32_status_code = "5"
              }
            }
          }
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          auto_heal_setting {
            trigger {
              slow_request {
                count = 10
                path  = null
              }
            }
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          auto_heal_setting {
            trigger {
              slow_request {
                count = 10
              }
            }
          }
        }
      }
    HCL
  }
}

rule "azurerm-4-linux-web-app" {
  message = "azurerm 4 changes azurerm_linux_web_app"

  resource "azurerm_linux_web_app" "azurerm_linux_web_app_slot" {
    report "site_config.application_stack.docker_image" "site_config.application_stack.docker_image_tag" {
      advice = <<-EOT
        set `docker_image_name` to the image with its tag and `docker_registry_url` to its registry, and
        move any DOCKER_REGISTRY_SERVER_ app settings beside them
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          application_stack {
            docker_image     = "app"
            docker_image_tag = "app"
          }
        }
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-windows-web-app" {
  message = "azurerm 4 changes azurerm_windows_web_app"

  resource "azurerm_windows_web_app" "azurerm_windows_web_app_slot" {
    report "site_config.application_stack.docker_container_name" {
      advice = <<-EOT
        set `docker_image_name` to the image with its tag and `docker_registry_url` to its registry, and
        move any DOCKER_REGISTRY_SERVER_ app settings beside them
      EOT
    }

    report "site_config.application_stack.docker_container_registry" {
      advice = <<-EOT
        set `docker_image_name` to the image with its tag and `docker_registry_url` to its registry, and
        move any DOCKER_REGISTRY_SERVER_ app settings beside them
      EOT
    }

    report "site_config.application_stack.docker_container_tag" {
      advice = <<-EOT
        set `docker_image_name` to the image with its tag and `docker_registry_url` to its registry, and
        move any DOCKER_REGISTRY_SERVER_ app settings beside them
      EOT
    }

    report "site_config.application_stack.python_version" { advice = "set `python = true`" }
  }

  test {
    before = <<-HCL
      resource "azurerm_windows_web_app" "this" {
        site_config {
          application_stack {
            docker_container_name     = "app"
            docker_container_registry = "app"
            docker_container_tag      = "app"
            python_version            = "3.4.0"
          }
        }
      }
    HCL

    findings = 4
  }
}

rule "azurerm-4-data-web-app" {
  message = "azurerm 4 changes look-ups of web apps"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_linux_web_app" "azurerm_windows_web_app" {
    report "site_config.auto_heal_enabled" { advice = "test whether `auto_heal_setting` has an element" }
    report "site_config.auto_heal_setting.trigger.slow_request.path" { advice = "read `slow_request_with_path`" }

    export "site_config.auto_heal_setting.trigger.status_code.win32_status" {
      to = "site_config.auto_heal_setting.trigger.status_code.win32_status_code"
    }
  }

  test {
    before = <<-HCL
      data "azurerm_linux_web_app" "this" {}

      output "read" {
        value = [
          data.azurerm_linux_web_app.this.site_config[0].auto_heal_enabled,
          data.azurerm_linux_web_app.this.site_config[0].auto_heal_setting[0].trigger[0].slow_request[0].path,
        ]
      }
    HCL

    findings = 2
  }

  test {
    before = <<-HCL
      data "azurerm_linux_web_app" "this" {}

      output "read" {
        value = data.azurerm_linux_web_app.this.site_config[0].auto_heal_setting[0].trigger[0].status_code[0].win32_status
      }
    HCL

    after = <<-HCL
      data "azurerm_linux_web_app" "this" {}

      output "read" {
        value = data.azurerm_linux_web_app.this.site_config[0].auto_heal_setting[0].trigger[0].status_code[0].win32_status_code
      }
    HCL
  }
}

rule "azurerm-4-data-linux-web-app" {
  message = "azurerm 4 changes data.azurerm_linux_web_app"

  data "azurerm_linux_web_app" {
    report "site_config.application_stack.docker_image" "site_config.application_stack.docker_image_tag" {
      advice = "read `docker_image_name`, which has the tag too"
    }
  }

  test {
    before = <<-HCL
      data "azurerm_linux_web_app" "this" {}

      output "read" {
        value = [
          data.azurerm_linux_web_app.this.site_config[0].application_stack[0].docker_image,
          data.azurerm_linux_web_app.this.site_config[0].application_stack[0].docker_image_tag,
        ]
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-data-windows-web-app" {
  message = "azurerm 4 changes data.azurerm_windows_web_app"

  data "azurerm_windows_web_app" {
    report "site_config.application_stack.docker_container_name" {
      advice = "read `docker_image_name` and `docker_registry_url`"
    }

    report "site_config.application_stack.docker_container_registry" {
      advice = "read `docker_image_name` and `docker_registry_url`"
    }

    report "site_config.application_stack.docker_container_tag" {
      advice = "read `docker_image_name` and `docker_registry_url`"
    }
  }

  test {
    before = <<-HCL
      data "azurerm_windows_web_app" "this" {}

      output "read" {
        value = [
          data.azurerm_windows_web_app.this.site_config[0].application_stack[0].docker_container_name,
          data.azurerm_windows_web_app.this.site_config[0].application_stack[0].docker_container_registry,
          data.azurerm_windows_web_app.this.site_config[0].application_stack[0].docker_container_tag,
        ]
      }
    HCL

    findings = 3
  }
}
