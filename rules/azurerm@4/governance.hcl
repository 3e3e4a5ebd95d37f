# Budgets, policy and security.

rule "azurerm-4-consumption-budget" {
  message = "azurerm 4 changes budgets"

  resource "azurerm_consumption_budget_management_group" "azurerm_consumption_budget_resource_group" "azurerm_consumption_budget_subscription" {
    report "filter.not" {
      advice = <<-EOT
        exclusions are gone, and without this one the budget counts these costs too; list what it should count
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_consumption_budget_subscription" "this" {
        filter {
          not {
            tag {
              name = "team"
            }
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-policy-remediation" {
  message = "azurerm 4 changes policy remediations"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_resource_policy_remediation" "azurerm_resource_group_policy_remediation" "azurerm_subscription_policy_remediation" "azurerm_management_group_policy_remediation" {
    remove "policy_definition_id" {
      advice = "it was never sent; `policy_definition_reference_id` takes another kind of ID"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_subscription_policy_remediation" "this" {
        name                 = "r"
        policy_definition_id = "id"
      }
    HCL

    after = <<-HCL
      resource "azurerm_subscription_policy_remediation" "this" {
        name = "r"
      }
    HCL
  }
}

rule "azurerm-4-management-group-policy-remediation" {
  message = "azurerm 4 changes azurerm_management_group_policy_remediation"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_management_group_policy_remediation" {
    remove "resource_discovery_mode" { advice = "a management group has only one mode" }
  }

  test {
    before = <<-HCL
      resource "azurerm_management_group_policy_remediation" "this" {
        resource_discovery_mode = "ExistingNonCompliant"
      }
    HCL

    after = <<-HCL
      resource "azurerm_management_group_policy_remediation" "this" {
      }
    HCL
  }
}

rule "azurerm-4-security-center-contact" {
  message = "azurerm 4 changes azurerm_security_center_contact"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_security_center_contact" {
    set "name" { value = "default1" }
  }

  test {
    before = <<-HCL
      resource "azurerm_security_center_contact" "this" {
        email = "security@example.com"
      }
    HCL

    after = <<-HCL
      resource "azurerm_security_center_contact" "this" {
        email = "security@example.com"
        name  = "default1"
      }
    HCL
  }
}

rule "azurerm-4-sentinel-alert-rule-scheduled" {
  message = "azurerm 4 changes azurerm_sentinel_alert_rule_scheduled"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_sentinel_alert_rule_scheduled" {
    move "incident_configuration" { to = "incident" }
    move "incident.create_incident" { to = "incident.create_incident_enabled" }
    move "incident.grouping.group_by_entities" { to = "incident.grouping.by_entities" }
    move "incident.grouping.group_by_alert_details" { to = "incident.grouping.by_alert_details" }
    move "incident.grouping.group_by_custom_details" { to = "incident.grouping.by_custom_details" }
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_alert_rule_scheduled" "this" {
        incident_configuration {
          create_incident = true
          grouping {
            group_by_entities       = ["Host"]
            group_by_alert_details  = ["Severity"]
            group_by_custom_details = ["Team"]
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_sentinel_alert_rule_scheduled" "this" {
        incident {
          create_incident_enabled = true
          grouping {
            by_entities       = ["Host"]
            by_alert_details  = ["Severity"]
            by_custom_details = ["Team"]
          }
        }
      }
    HCL
  }
}

rule "azurerm-4-sentinel-automation-rule" {
  message = "azurerm 4 changes azurerm_sentinel_automation_rule"

  resource "azurerm_sentinel_automation_rule" {
    report "condition" { advice = "write the conditions as JSON in `condition_json`" }
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_automation_rule" "this" {
        condition {
          operator = "Contains"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-sentinel-threat-intelligence" {
  message = "azurerm 4 changes the threat intelligence connector"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_sentinel_data_connector_microsoft_threat_intelligence" {
    remove "bing_safety_phishing_url_lookback_date" { advice = "the feed has been shut down" }

    report "microsoft_emerging_threat_feed_lookback_date" {
      absent = true
      advice = "it is now required"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_data_connector_microsoft_threat_intelligence" "this" {
        bing_safety_phishing_url_lookback_date = "1970-01-01T00:00:00Z"
      }
    HCL

    after = <<-HCL
      resource "azurerm_sentinel_data_connector_microsoft_threat_intelligence" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_data_connector_microsoft_threat_intelligence" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-sentinel-log-analytics-workspace-onboarding" {
  message = "azurerm 4 changes azurerm_sentinel_log_analytics_workspace_onboarding"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_sentinel_log_analytics_workspace_onboarding" {
    move "workspace_name" {
      to      = "workspace_id"
      from    = ["azurerm_log_analytics_workspace.name"]
      value   = SOURCE.id
      absorbs = ["resource_group_name"]
    }

    report "workspace_name" "resource_group_name" { advice = "set `workspace_id` in place of the names" }
  }

  test {
    before = <<-HCL
      resource "azurerm_log_analytics_workspace" "main" {}

      resource "azurerm_sentinel_log_analytics_workspace_onboarding" "this" {
        resource_group_name = "bus"
        workspace_name      = azurerm_log_analytics_workspace.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_log_analytics_workspace" "main" {}

      resource "azurerm_sentinel_log_analytics_workspace_onboarding" "this" {
        workspace_id = azurerm_log_analytics_workspace.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_log_analytics_workspace_onboarding" "this" {
        workspace_name      = "bus"
        resource_group_name = "logs"
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-sentinel-alert-rule-nrt" {
  message = "azurerm 4 changes azurerm_sentinel_alert_rule_nrt"

  resource "azurerm_sentinel_alert_rule_nrt" {
    report "event_grouping" {
      absent = true
      advice = "it is now required; give the `aggregation_method` that the rule has"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_sentinel_alert_rule_nrt" "this" {}
    HCL

    findings = 1
  }
}
