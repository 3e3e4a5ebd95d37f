# Databases and caches.

rule "azurerm-4-cosmosdb-account" {
  message = "azurerm 4 changes azurerm_cosmosdb_account"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_cosmosdb_account" {
    move "enable_automatic_failover" { to = "automatic_failover_enabled" }
    move "enable_free_tier" { to = "free_tier_enabled" }
    move "enable_multiple_write_locations" { to = "multiple_write_locations_enabled" }

    convert "ip_range_filter" {
      where = is_string(VALUE)
      value = VALUE == null ? null : compact(split(",", VALUE))
    }

    # A value of unknown type is a string as long as the module allows the old provider.
    convert "ip_range_filter" {
      where = !surely(is_collection(VALUE))
      until = "4.0"
      value = VALUE == null ? null : compact(split(",", VALUE))
    }

    export "ip_range_filter" {
      read  = join(",", VALUE)
      until = "4.0"
    }

    report "connection_strings" {
      advice = <<-EOT
        read the one that you need, such as `primary_sql_connection_string` or
        `primary_mongodb_connection_string`
      EOT
    }

    default "minimal_tls_version" { now = "Tls12" }
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_account" "this" {
        enable_automatic_failover       = true
        enable_free_tier                = true
        enable_multiple_write_locations = true
        ip_range_filter                 = "10.0.0.0/16,20.1.2.3"
      }

      output "read" {
        value = azurerm_cosmosdb_account.this.ip_range_filter
      }
    HCL

    after = <<-HCL
      resource "azurerm_cosmosdb_account" "this" {
        automatic_failover_enabled       = true
        free_tier_enabled                = true
        multiple_write_locations_enabled = true
        ip_range_filter                  = ["10.0.0.0/16", "20.1.2.3"]
      }

      output "read" {
        value = join(",", azurerm_cosmosdb_account.this.ip_range_filter)
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "settings" {}

      resource "azurerm_cosmosdb_account" "this" {
        ip_range_filter = var.settings.ranges
      }
    HCL

    after = <<-HCL
      variable "settings" {}

      resource "azurerm_cosmosdb_account" "this" {
        ip_range_filter = var.settings.ranges == null ? null : compact(split(",", var.settings.ranges))
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_account" "this" {}

      output "read" {
        value = azurerm_cosmosdb_account.this.connection_strings
      }
    HCL

    findings = 2
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_account" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-cosmosdb-account" {
  message = "azurerm 4 changes data.azurerm_cosmosdb_account"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_cosmosdb_account" {
    export "enable_automatic_failover" { to = "automatic_failover_enabled" }
    export "enable_free_tier" { to = "free_tier_enabled" }
    export "enable_multiple_write_locations" { to = "multiple_write_locations_enabled" }

    report "connection_strings" {
      advice = <<-EOT
        read the one that you need, such as `primary_sql_connection_string` or
        `primary_mongodb_connection_string`
      EOT
    }
  }

  test {
    before = <<-HCL
      data "azurerm_cosmosdb_account" "this" {}

      output "read" {
        value = [
          data.azurerm_cosmosdb_account.this.enable_automatic_failover,
          data.azurerm_cosmosdb_account.this.enable_free_tier,
          data.azurerm_cosmosdb_account.this.enable_multiple_write_locations,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_cosmosdb_account" "this" {}

      output "read" {
        value = [
          data.azurerm_cosmosdb_account.this.automatic_failover_enabled,
          data.azurerm_cosmosdb_account.this.free_tier_enabled,
          data.azurerm_cosmosdb_account.this.multiple_write_locations_enabled,
        ]
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_cosmosdb_account" "this" {}

      output "read" {
        value = data.azurerm_cosmosdb_account.this.connection_strings
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-cosmosdb-sql-container" {
  message = "azurerm 4 changes azurerm_cosmosdb_sql_container"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_cosmosdb_sql_container" {
    move "partition_key_path" {
      to    = "partition_key_paths"
      value = [VALUE]
      read  = VALUE[0]
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_sql_container" "this" {
        partition_key_path = "/id"
      }

      output "read" {
        value = azurerm_cosmosdb_sql_container.this.partition_key_path
      }
    HCL

    after = <<-HCL
      resource "azurerm_cosmosdb_sql_container" "this" {
        partition_key_paths = ["/id"]
      }

      output "read" {
        value = azurerm_cosmosdb_sql_container.this.partition_key_paths[0]
      }
    HCL
  }
}

rule "azurerm-4-redis-cache" {
  message = "azurerm 4 changes azurerm_redis_cache"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_redis_cache" {
    move "enable_non_ssl_port" { to = "non_ssl_port_enabled" }
    move "redis_configuration.enable_authentication" { to = "redis_configuration.authentication_enabled" }

    convert "family" {
      where = ever(VALUE != upper(VALUE))
      value = upper(VALUE)
    }

    default "redis_configuration.data_persistence_authentication_method" {
      was   = "SAS"
      now   = null
      until = "4.0"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_redis_cache" "this" {
        enable_non_ssl_port = true
        family              = "c"

        redis_configuration {
          enable_authentication = true
        }
      }
    HCL

    after = <<-HCL
      resource "azurerm_redis_cache" "this" {
        non_ssl_port_enabled = true
        family               = "C"

        redis_configuration {
          authentication_enabled = true
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_redis_cache" "this" {
        redis_configuration {
          maxmemory_delta = 2
        }
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-redis-cache" {
  message = "azurerm 4 changes data.azurerm_redis_cache"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_redis_cache" {
    export "enable_non_ssl_port" { to = "non_ssl_port_enabled" }
    export "redis_configuration.enable_authentication" { to = "redis_configuration.authentication_enabled" }
  }

  test {
    before = <<-HCL
      data "azurerm_redis_cache" "this" {}

      output "read" {
        value = [
          data.azurerm_redis_cache.this.enable_non_ssl_port,
          data.azurerm_redis_cache.this.redis_configuration[0].enable_authentication,
        ]
      }
    HCL

    after = <<-HCL
      data "azurerm_redis_cache" "this" {}

      output "read" {
        value = [
          data.azurerm_redis_cache.this.non_ssl_port_enabled,
          data.azurerm_redis_cache.this.redis_configuration[0].authentication_enabled,
        ]
      }
    HCL
  }
}

rule "azurerm-4-redis-enterprise-database" {
  message = "azurerm 4 changes azurerm_redis_enterprise_database"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_redis_enterprise_database" {
    remove "resource_group_name" { advice = "`cluster_id` already names the group" }
  }

  test {
    before = <<-HCL
      resource "azurerm_redis_enterprise_database" "this" {
        resource_group_name = "cache"
      }
    HCL

    after = <<-HCL
      resource "azurerm_redis_enterprise_database" "this" {
      }
    HCL
  }
}

rule "azurerm-4-data-redis-enterprise-database" {
  message = "azurerm 4 changes data.azurerm_redis_enterprise_database"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_redis_enterprise_database" {
    remove "resource_group_name" { advice = "`cluster_id` already names the group" }
  }

  test {
    before = <<-HCL
      data "azurerm_redis_enterprise_database" "this" {
        resource_group_name = "cache"
      }
    HCL

    after = <<-HCL
      data "azurerm_redis_enterprise_database" "this" {
      }
    HCL
  }
}

rule "azurerm-4-cosmosdb-cassandra-datacenter" {
  message = "azurerm 4 changes azurerm_cosmosdb_cassandra_datacenter"

  resource "azurerm_cosmosdb_cassandra_datacenter" {
    default "sku_name" { now = "Standard_E16s_v5" }
  }

  test {
    before = <<-HCL
      resource "azurerm_cosmosdb_cassandra_datacenter" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-mssql-server-security-alert-policy" {
  message = "azurerm 4 changes azurerm_mssql_server_security_alert_policy"

  resource "azurerm_mssql_server_security_alert_policy" {
    report "storage_endpoint" {
      absent = true
      where  = has(BLOCK.storage_account_access_key)
      advice = "it must now be set with `storage_account_access_key`"
    }

    report "storage_account_access_key" {
      absent = true
      where  = has(BLOCK.storage_endpoint)
      advice = "it must now be set with `storage_endpoint`"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_mssql_server_security_alert_policy" "this" {
        storage_endpoint = "url"
      }
    HCL

    findings = 1
  }
}
