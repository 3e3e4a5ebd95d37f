# Analytics services.

rule "azurerm-4-analysis-services-server" {
  message = "azurerm 4 changes azurerm_analysis_services_server"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_analysis_services_server" {
    move "enable_power_bi_service" { to = "power_bi_service_enabled" }

    report "power_bi_service_enabled" {
      absent = true
      where  = has(BLOCK.ipv4_firewall_rule)
      advice = "it must now be set beside `ipv4_firewall_rule`; it was false unless set"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_analysis_services_server" "this" {
        enable_power_bi_service = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_analysis_services_server" "this" {
        power_bi_service_enabled = true
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_analysis_services_server" "this" {
        ipv4_firewall_rule {
          name = "office"
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-databricks-workspace" {
  message = "azurerm 4 changes azurerm_databricks_workspace"

  resource "azurerm_databricks_workspace" {
    default "custom_parameters.no_public_ip" {
      now    = true
      advice = "a change replaces the workspace"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_databricks_workspace" "this" {
        custom_parameters {}
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-hdinsight-kafka-cluster" {
  message = "azurerm 4 changes azurerm_hdinsight_kafka_cluster"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_hdinsight_kafka_cluster" {
    remove "roles.kafka_management_node.username" { computed = true }
  }

  test {
    before = <<-HCL
      resource "azurerm_hdinsight_kafka_cluster" "this" {
        roles {
          kafka_management_node {
            vm_size  = "Standard_D4_V2"
            username = "admin"
          }
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_hdinsight_kafka_cluster" "this" {
        roles {
          kafka_management_node {
            vm_size = "Standard_D4_V2"
          }
        }
      }
    HCL
  }
}

rule "azurerm-4-hdinsight-interactive-query-cluster" {
  message = "azurerm 4 changes azurerm_hdinsight_interactive_query_cluster"

  resource "azurerm_hdinsight_interactive_query_cluster" {
    report "roles.worker_node.autoscale.capacity" {
      advice = "these clusters only scale on a schedule; use `recurrence`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_hdinsight_interactive_query_cluster" "this" {
        roles {
          worker_node {
            autoscale {
              capacity {
                max_instance_count = 4
              }
            }
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-kusto-cluster" {
  message = "azurerm 4 changes azurerm_kusto_cluster"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_kusto_cluster" {
    remove "engine" { advice = "the service ignores it" }

    report "language_extensions" {
      where  = is_collection(VALUE)
      advice = "write a block of this name, with `name` and `image`, for each extension"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_kusto_cluster" "this" {
        engine = "V3"
      }
    HCL

    after = <<-HCL
      resource "azurerm_kusto_cluster" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_kusto_cluster" "this" {
        language_extensions = ["R"]
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-synapse-workspace" {
  message = "azurerm 4 changes azurerm_synapse_workspace"

  resource "azurerm_synapse_workspace" {
    report "aad_admin" {
      advice = "declare an azurerm_synapse_workspace_aad_admin, and import the administrator into it"
    }

    report "sql_aad_admin" {
      advice = "declare an azurerm_synapse_workspace_sql_aad_admin, and import the administrator into it"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_synapse_workspace" "this" {
        aad_admin {
          login = "admins"
        }

        sql_aad_admin {
          login = "admins"
        }
      }
    HCL

    findings = 2
  }
}

rule "azurerm-4-synapse-sql-pool" {
  message = "azurerm 4 changes azurerm_synapse_sql_pool"

  resource "azurerm_synapse_sql_pool" {
    report "storage_account_type" {
      absent = true
      advice = "it is now required; pools made without it have \"GRS\""
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_synapse_sql_pool" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-synapse-spark-pool" {
  message = "azurerm 4 changes azurerm_synapse_spark_pool"

  resource "azurerm_synapse_spark_pool" {
    report "spark_version" {
      absent = true
      advice = "it is now required; the default was \"2.4\""
    }

    report "spark_version" {
      where  = takes(VALUE, ["2.4", "3.1", 2.4, 3.1])
      advice = "this version is no longer offered"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_synapse_spark_pool" "this" {}
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "azurerm_synapse_spark_pool" "this" {
        spark_version = "2.4"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-synapse-vulnerability-assessment" {
  message = "azurerm 4 changes Synapse assessments"

  resource "azurerm_synapse_sql_pool_vulnerability_assessment" "azurerm_synapse_workspace_vulnerability_assessment" {
    default "recurring_scans.email_subscription_admins_enabled" {
      was = false
      now = true
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_synapse_sql_pool_vulnerability_assessment" "this" {
        recurring_scans {}
      }
    HCL

    findings = 1
  }
}
