# APIs, bots and content delivery.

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
    report {
      until  = "4.0"
      advice = "the tag's ID now holds the API's revision, so the upgrade creates it anew"
    }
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

rule "azurerm-4-api-management-diagnostic" {
  message = "azurerm 4 changes azurerm_api_management_diagnostic"

  resource "azurerm_api_management_diagnostic" {
    default "operation_name_format" {
      was   = "Name"
      now   = null
      where = takes(BLOCK.identifier, ["applicationinsights"])
      until = "4.0"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_api_management_diagnostic" "this" {
        identifier = "applicationinsights"
      }
    HCL

    findings = 1
  }
}

rule "azurerm-4-cdn-frontdoor-origin-group" {
  message = "azurerm 4 changes azurerm_cdn_frontdoor_origin_group"

  resource "azurerm_cdn_frontdoor_origin_group" {
    report "health_probe.interval_in_seconds" {
      where  = ever(VALUE > 255)
      advice = "the most is now 255"
    }
  }

  test {
    before = <<-HCL
      resource "azurerm_cdn_frontdoor_origin_group" "this" {
        health_probe {
          interval_in_seconds = 600
        }
      }
    HCL

    findings = 1
  }
}
