# Monitoring, policy and Sentinel.

rule "azurerm-4-diagnostic-logs" {
  message = "azurerm 4 changes diagnostic settings"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_monitor_diagnostic_setting" "azurerm_monitor_aad_diagnostic_setting" {
    move "log" { to = "enabled_log" }

    toggle "enabled_log.enabled" {
      block = "enabled_log"
      value = coalesce(VALUE, true)
    }

    report "enabled_log.retention_policy" {
      advice = "it is deprecated; declare an azurerm_storage_management_policy on the storage account"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        log {
          category = "AuditEvent"
          enabled  = true
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        enabled_log {
          category = "AuditEvent"
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        enabled_log {
          category = "AuditEvent"
          enabled  = false
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        enabled_log {
          retention_policy {
            enabled = true
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-monitor-diagnostic-setting" {
  message = "azurerm 4 changes azurerm_monitor_diagnostic_setting"

  resource "azurerm_monitor_diagnostic_setting" {
    report "metric.retention_policy" {
      advice = "it is deprecated; declare an azurerm_storage_management_policy on the storage account"
    }

    report {
      where  = !has(BLOCK.log) && !has(BLOCK.enabled_log) && !has(BLOCK.metric) && !has(BLOCK.enabled_metric)
      advice = "it needs an `enabled_log` or a metric; delete a setting that collects nothing"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        metric {
          retention_policy {
            enabled = true
          }
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_diagnostic_setting" "this" {
        name = "empty"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-monitor-diagnostic-categories" {
  message = "azurerm 4 changes data.azurerm_monitor_diagnostic_categories"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_monitor_diagnostic_categories" {
    export "logs" { to = "log_category_types" }
  }

  test {
    before = <<-HCL
      data "azurerm_monitor_diagnostic_categories" "this" {}

      output "read" {
        value = data.azurerm_monitor_diagnostic_categories.this.logs
      }
    HCL

    after = <<-HCL
      data "azurerm_monitor_diagnostic_categories" "this" {}

      output "read" {
        value = data.azurerm_monitor_diagnostic_categories.this.log_category_types
      }
    HCL
  }
}

rule "azurerm-4-monitor-action-group" {
  message = "azurerm 4 changes azurerm_monitor_action_group"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_monitor_action_group" {
    move "event_hub_receiver.event_hub_id" {
      to    = "event_hub_receiver.event_hub_name"
      from  = ["azurerm_eventhub.id"]
      value = SOURCE.name

      also {
        event_hub_namespace = SOURCE.namespace_name
      }
    }

    move "event_hub_receiver.event_hub_id" {
      to    = "event_hub_receiver.event_hub_name"
      where = has(BLOCK.subscription_id)
      value = VALUE == null ? null : split("/", VALUE)[10]

      also {
        event_hub_namespace = VALUE == null ? null : split("/", VALUE)[8]
      }
    }

    move "event_hub_receiver.event_hub_id" {
      to    = "event_hub_receiver.event_hub_name"
      value = VALUE == null ? null : split("/", VALUE)[10]

      also {
        event_hub_namespace = VALUE == null ? null : split("/", VALUE)[8]
        subscription_id     = VALUE == null ? null : split("/", VALUE)[2]
      }
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_eventhub" "alerts" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          event_hub_id = azurerm_eventhub.alerts.id
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_eventhub" "alerts" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          event_hub_name      = azurerm_eventhub.alerts.name
          event_hub_namespace = azurerm_eventhub.alerts.namespace_name
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "subscription_id" {}
      variable "event_hub_id" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          subscription_id = var.subscription_id
          event_hub_id    = var.event_hub_id
        }
      }
    HCL

    after = <<-HCL
      variable "subscription_id" {}
      variable "event_hub_id" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          subscription_id     = var.subscription_id
          event_hub_name      = var.event_hub_id == null ? null : split("/", var.event_hub_id)[10]
          event_hub_namespace = var.event_hub_id == null ? null : split("/", var.event_hub_id)[8]
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "event_hub_id" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          event_hub_id = var.event_hub_id
        }
      }
    HCL

    after = <<-HCL
      variable "event_hub_id" {}

      resource "azurerm_monitor_action_group" "this" {
        event_hub_receiver {
          event_hub_name      = var.event_hub_id == null ? null : split("/", var.event_hub_id)[10]
          event_hub_namespace = var.event_hub_id == null ? null : split("/", var.event_hub_id)[8]
          subscription_id     = var.event_hub_id == null ? null : split("/", var.event_hub_id)[2]
        }
      }
    HCL
  }
}

rule "azurerm-4-data-monitor-action-group" {
  message = "azurerm 4 changes data.azurerm_monitor_action_group"

  data "azurerm_monitor_action_group" {
    report "event_hub_receiver.event_hub_id" { advice = "read `event_hub_name` and `event_hub_namespace`" }
  }

  test {
    before = <<-HCL
      data "azurerm_monitor_action_group" "this" {}

      output "read" {
        value = data.azurerm_monitor_action_group.this.event_hub_receiver[0].event_hub_id
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-monitor-activity-log-alert" {
  message = "azurerm 4 changes azurerm_monitor_activity_log_alert"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_monitor_activity_log_alert" {
    set "location" { value = "global" }
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_activity_log_alert" "this" {
        name = "deletions"
      }
    HCL

    after = <<-HCL
      resource "azurerm_monitor_activity_log_alert" "this" {
        name     = "deletions"
        location = "global"
      }
    HCL
  }
}

rule "azurerm-4-monitor-data-collection-rule" {
  message = "azurerm 4 changes azurerm_monitor_data_collection_rule"

  resource "azurerm_monitor_data_collection_rule" {
    report "data_sources.syslog.streams" {
      absent = true
      advice = "it is now required; the default was [\"Microsoft-Syslog\"]"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_data_collection_rule" "this" {
        data_sources {
          syslog {}
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-monitor-scheduled-query-rules-alert-v2" {
  message = "azurerm 4 changes azurerm_monitor_scheduled_query_rules_alert_v2"

  resource "azurerm_monitor_scheduled_query_rules_alert_v2" {
    report "evaluation_frequency" {
      absent = true
      advice = "it is now required"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_monitor_scheduled_query_rules_alert_v2" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-application-insights" {
  message = "azurerm 4 changes azurerm_application_insights"

  resource "azurerm_application_insights" {
    default "daily_data_cap_in_gb" { now = 100 }
  }

  test {
    before = <<-HCL
      resource "azurerm_application_insights" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-log-analytics-workspace" {
  message = "azurerm 4 changes azurerm_log_analytics_workspace"

  resource "azurerm_log_analytics_workspace" {
    report "sku" {
      where  = takes(VALUE, ["Free"])
      advice = "the \"Free\" tier is gone; \"PerGB2018\" is the usual choice"
    }

    report "retention_in_days" {
      where  = takes(VALUE, [7])
      advice = "the least is now 30"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_workspace" "this" {
        sku = "Free"
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_workspace" "this" {
        retention_in_days = 7
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-log-analytics-cluster" {
  message = "azurerm 4 changes azurerm_log_analytics_cluster"

  resource "azurerm_log_analytics_cluster" {
    default "size_gb" {
      was = 1000
      now = 100
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_cluster" "this" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_cluster" "this" {
        size_gb = 1000
      }
    HCL

    findings = 0
  }
}

rule "azurerm-4-log-analytics-linked-storage-account" {
  message = "azurerm 4 changes azurerm_log_analytics_linked_storage_account"

  resource "azurerm_log_analytics_linked_storage_account" {
    report "data_source_type" {
      where  = ever(!contains(["CustomLogs", "AzureWatson", "Query", "Alerts", "Ingestion"], VALUE))
      advice = "letter case now counts: \"CustomLogs\", \"AzureWatson\", \"Query\", \"Alerts\" or \"Ingestion\""
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_linked_storage_account" "this" {
        data_source_type = "customlogs"
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_linked_storage_account" "this" {
        data_source_type = "Query"
      }
    HCL

    findings = 0
  }
}
