# Web apps and their slots.

preset "docker" {
  advice = <<-EOT
    set `docker_image_name` to the image with its tag and `docker_registry_url` to its registry, and
    move any DOCKER_REGISTRY_SERVER_ app settings beside them
  EOT
}

preset "docker-reader" {
  advice = "read `docker_image_name` and `docker_registry_url`"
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

    reshape "site_config.auto_heal_setting.trigger.status_code" {
      to    = "set"
      until = "4.0"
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
      preset = "docker"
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
    report "site_config.application_stack.docker_container_name" { preset = "docker" }

    report "site_config.application_stack.docker_container_registry" { preset = "docker" }

    report "site_config.application_stack.docker_container_tag" { preset = "docker" }

    report "site_config.application_stack.python_version" { advice = "set `python = true`" }

    report "site_config.application_stack.node_version" {
      where  = takes(VALUE, ["~12"])
      advice = "this version is no longer offered"
    }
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

  test {
    before = <<-HCL
      resource "azurerm_windows_web_app" "this" {
        site_config {
          application_stack {
            node_version = "~12"
          }
        }
      }
    HCL

    findings = 1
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
    report "site_config.application_stack.docker_container_name" { preset = "docker-reader" }

    report "site_config.application_stack.docker_container_registry" { preset = "docker-reader" }

    report "site_config.application_stack.docker_container_tag" { preset = "docker-reader" }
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
