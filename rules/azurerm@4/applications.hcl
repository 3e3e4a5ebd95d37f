# Functions, logic apps and other hosted applications.

rule "azurerm-4-health-check" {
  message = "azurerm 4 changes health checks"

  resource {
    names = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
      "azurerm_linux_function_app",
      "azurerm_windows_function_app",
    ]

    report "site_config.health_check_eviction_time_in_min" {
      absent = true
      where  = has(BLOCK.health_check_path)
      advice = "it must now be set with `health_check_path`; Azure waits 10 minutes unless told otherwise"
    }

    report "site_config.health_check_path" {
      absent = true
      where  = has(BLOCK.health_check_eviction_time_in_min)
      advice = "it must now be set with `health_check_eviction_time_in_min`, or both left out"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app" "this" {
        site_config {
          health_check_path = "/health"
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app_slot" "this" {
        site_config {
          health_check_eviction_time_in_min = 5
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_linux_web_app_slot" "this" {
        site_config {
          health_check_path = "/health"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-function-app" {
  message = "azurerm 4 changes azurerm_function_app"

  resource "azurerm_function_app" {
    report "site_config.elastic_instance_minimum" {
      where  = takes(VALUE, [0])
      advice = "0 is no longer allowed; drop the argument or raise it"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_function_app" "this" {
        site_config {
          elastic_instance_minimum = 0
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-logic-app-standard" {
  message = "azurerm 4 changes azurerm_logic_app_standard"

  resource "azurerm_logic_app_standard" {
    default "version" {
      was = "~3"
      now = "~4"
    }

    report "site_config.ip_restriction" "site_config.scm_ip_restriction" {
      where  = is_collection(VALUE)
      advice = "write each rule as a block of this name"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_logic_app_standard" "this" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_logic_app_standard" "this" {
        site_config {
          ip_restriction     = []
          scm_ip_restriction = []
        }
      }
    HCL

    findings = 3
  }
}

rule "azurerm-4-managed-application" {
  message = "azurerm 4 changes azurerm_managed_application"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_managed_application" {
    move "parameters" {
      to    = "parameter_values"
      value = VALUE == null ? null : jsonencode({ for name, given in VALUE : name => { value = tostring(given) } })
    }
  }

  test {
    before = <<-HCL
      variable "parameters" {}

      resource "azurerm_managed_application" "this" {
        parameters = var.parameters
      }
    HCL

    after = <<-HCL
      variable "parameters" {}

      resource "azurerm_managed_application" "this" {
        parameter_values = var.parameters == null ? null : jsonencode({ for name, given in var.parameters : name => { value = tostring(given) } })
      }
    HCL
  }
}

rule "azurerm-4-nginx-deployment" {
  message = "azurerm 4 changes azurerm_nginx_deployment"

  resource "azurerm_nginx_deployment" {
    report "configuration" { advice = "declare an azurerm_nginx_configuration for this deployment" }

    default "capacity" {
      was    = 20
      now    = null
      where  = !has(BLOCK.auto_scale_profile)
      advice = "set it, or add an `auto_scale_profile`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_nginx_deployment" "this" {
        configuration {
          root_file = "/etc/nginx/nginx.conf"
        }
      }
    HCL

    findings = 2
  }

  test {
    before = <<-HCL
      resource "azurerm_nginx_deployment" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-signalr-service" {
  message = "azurerm 4 changes azurerm_signalr_service"

  resource "azurerm_signalr_service" {
    report "live_trace_enabled" {
      until  = "4.0"
      advice = "it is deprecated and still works; the `live_trace` block is a separate setting of the service"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_signalr_service" "this" {
        live_trace_enabled = true
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-spring-cloud-gateway-route-config" {
  message = "azurerm 4 changes azurerm_spring_cloud_gateway_route_config"

  resource "azurerm_spring_cloud_gateway_route_config" {
    report "protocol" {
      absent = true
      advice = "it is now required; the default was \"HTTP\""
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_spring_cloud_gateway_route_config" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-dashboard-grafana" {
  message = "azurerm 4 changes azurerm_dashboard_grafana"

  resource "azurerm_dashboard_grafana" {
    report "grafana_major_version" {
      absent = true
      advice = "it is now required; the default was \"9\""
    }

    report "grafana_major_version" {
      where  = takes(VALUE, ["9", "10", 9, 10])
      advice = "later 4.x releases take only 11 and 12"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_dashboard_grafana" "this" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_dashboard_grafana" "this" {
        grafana_major_version = 10
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-maps-account" {
  message = "azurerm 4 changes azurerm_maps_account"

  resource "azurerm_maps_account" {
    report "location" {
      absent = true
      advice = "it is now required"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_maps_account" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-iothub" {
  message = "azurerm 4 changes azurerm_iothub"

  resource "azurerm_iothub" {
    default "fallback_route.enabled" { now = true }

    default "event_hub_partition_count" { now = 4 }

    default "min_tls_version" {
      was    = null
      now    = "1.2"
      advice = "later 4.x releases have this default, and the change replaces the hub"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_iothub" "this" {
        fallback_route {}
      }
    HCL

    findings = 3
  }

  test {
    before = <<-HCL
      resource "azurerm_iothub" "this" {
        event_hub_partition_count = 4
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-iotcentral-application" {
  message = "azurerm 4 changes azurerm_iotcentral_application"

  resource "azurerm_iotcentral_application" {
    default "template" {
      now    = "iotc-pnp-preview@1.0.0"
      advice = "a change replaces the application"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_iotcentral_application" "this" {}
    HCL

    findings = 1
  }
}
