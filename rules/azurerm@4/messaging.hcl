# Service Bus and Event Hubs.

preset "namespace-reference" {
  to      = "namespace_id"
  from    = ["azurerm_servicebus_namespace.name"]
  value   = SOURCE.id
  absorbs = ["resource_group_name"]
}

preset "zones" {
  advice = "Azure now spreads a namespace over zones wherever the region has them"
}

rule "azurerm-4-servicebus-queue" {
  message = "azurerm 4 changes azurerm_servicebus_queue"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_servicebus_queue" {
    move "enable_batched_operations" { to = "batched_operations_enabled" }
    move "enable_express" { to = "express_enabled" }
    move "enable_partitioning" { to = "partitioning_enabled" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_queue" "this" {
        enable_batched_operations = true
        enable_express            = true
        enable_partitioning       = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_queue" "this" {
        batched_operations_enabled = true
        express_enabled            = true
        partitioning_enabled       = true
      }
    HCL
  }
}

rule "azurerm-4-servicebus-topic" {
  message = "azurerm 4 changes azurerm_servicebus_topic"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_servicebus_topic" {
    move "enable_batched_operations" { to = "batched_operations_enabled" }
    move "enable_express" { to = "express_enabled" }
    move "enable_partitioning" { to = "partitioning_enabled" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_topic" "this" {
        enable_batched_operations = true
        enable_express            = true
        enable_partitioning       = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_topic" "this" {
        batched_operations_enabled = true
        express_enabled            = true
        partitioning_enabled       = true
      }
    HCL
  }
}

rule "azurerm-4-servicebus-subscription" {
  message = "azurerm 4 changes azurerm_servicebus_subscription"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_servicebus_subscription" {
    move "enable_batched_operations" { to = "batched_operations_enabled" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_subscription" "this" {
        enable_batched_operations = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_subscription" "this" {
        batched_operations_enabled = true
      }
    HCL
  }
}

rule "azurerm-4-servicebus-namespace" {
  message = "azurerm 4 changes azurerm_servicebus_namespace"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_servicebus_namespace" {
    remove "zone_redundant" { preset = "zones" }

    default "minimum_tls_version" { now = "1.2" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_namespace" "this" {
        zone_redundant = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_namespace" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_namespace" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-servicebus-namespace" {
  message = "azurerm 4 changes data.azurerm_servicebus_namespace"

  data "azurerm_servicebus_namespace" {
    report "zone_redundant" { preset = "zones" }
  }

  test {
    before = <<-HCL
      data "azurerm_servicebus_namespace" "this" {}

      output "read" {
        value = data.azurerm_servicebus_namespace.this.zone_redundant
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-eventhub-namespace" {
  message = "azurerm 4 changes azurerm_eventhub_namespace"
  caveat  = "The result is written for azurerm 4."

  resource "azurerm_eventhub_namespace" {
    remove "zone_redundant" { preset = "zones" }

    default "minimum_tls_version" { now = "1.2" }
  }

  test {
    before = <<-HCL
      resource "azurerm_eventhub_namespace" "this" {
        zone_redundant = true
      }
    HCL

    after = <<-HCL
      resource "azurerm_eventhub_namespace" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "azurerm_eventhub_namespace" "this" {}
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-eventhub-namespace" {
  message = "azurerm 4 changes data.azurerm_eventhub_namespace"

  data "azurerm_eventhub_namespace" {
    report "zone_redundant" { preset = "zones" }
  }

  test {
    before = <<-HCL
      data "azurerm_eventhub_namespace" "this" {}

      output "read" {
        value = data.azurerm_eventhub_namespace.this.zone_redundant
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-servicebus-entity" {
  message = "azurerm 4 changes look-ups of queues and topics"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_servicebus_queue" "azurerm_servicebus_topic" {
    move "namespace_name" { preset = "namespace-reference" }

    report "namespace_name" { advice = "it is deprecated; set `namespace_id` in place of the names" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_namespace" "main" {}

      data "azurerm_servicebus_queue" "this" {
        resource_group_name = "bus"
        namespace_name      = azurerm_servicebus_namespace.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_namespace" "main" {}

      data "azurerm_servicebus_queue" "this" {
        namespace_id = azurerm_servicebus_namespace.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_servicebus_queue" "this" {
        namespace_name = "bus"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-servicebus-namespace-authorization-rule" {
  message = "azurerm 4 changes data.azurerm_servicebus_namespace_authorization_rule"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_servicebus_namespace_authorization_rule" {
    move "namespace_name" { preset = "namespace-reference" }

    report "namespace_name" { advice = "it is deprecated; set `namespace_id` in place of the names" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_namespace" "main" {}

      data "azurerm_servicebus_namespace_authorization_rule" "this" {
        resource_group_name = "bus"
        namespace_name      = azurerm_servicebus_namespace.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_namespace" "main" {}

      data "azurerm_servicebus_namespace_authorization_rule" "this" {
        namespace_id = azurerm_servicebus_namespace.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_servicebus_namespace_authorization_rule" "this" {
        namespace_name = "bus"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-data-servicebus-subscription" {
  message = "azurerm 4 changes data.azurerm_servicebus_subscription"
  caveat  = "The result is written for azurerm 4."

  data "azurerm_servicebus_subscription" {
    move "topic_name" {
      to      = "topic_id"
      from    = ["azurerm_servicebus_topic.name"]
      value   = SOURCE.id
      absorbs = ["namespace_name", "resource_group_name"]
    }

    report "topic_name" { advice = "it is deprecated; set `topic_id` in place of the names" }
  }

  test {
    before = <<-HCL
      resource "azurerm_servicebus_topic" "main" {}

      data "azurerm_servicebus_subscription" "this" {
        namespace_name      = "bus"
        resource_group_name = "bus"
        topic_name          = azurerm_servicebus_topic.main.name
      }
    HCL

    after = <<-HCL
      resource "azurerm_servicebus_topic" "main" {}

      data "azurerm_servicebus_subscription" "this" {
        topic_id = azurerm_servicebus_topic.main.id
      }
    HCL
  }

  test {
    before = <<-HCL
      data "azurerm_servicebus_subscription" "this" {
        topic_name = "bus"
      }
    HCL

    findings = 1
  }
}
