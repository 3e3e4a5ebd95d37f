# APIs, content delivery and firewalls.

rule "aws-6-api-gateway-account" {
  message = "aws 6 changes aws_api_gateway_account"
  caveat  = "The result is written for aws 6."

  resource "aws_api_gateway_account" {
    remove "reset_on_delete" {}

    report {
      until  = "6.0"
      advice = "destroying the resource now always resets the account; a `removed` block avoids that"
    }
  }

  test {
    before = <<-HCL
      resource "aws_api_gateway_account" "this" {
        reset_on_delete = true
      }
    HCL

    after = <<-HCL
      resource "aws_api_gateway_account" "this" {
      }
    HCL
  }
}

rule "aws-6-api-gateway-deployment" {
  message = "aws 6 changes aws_api_gateway_deployment"
  caveat  = "The result is written for aws 6."

  resource "aws_api_gateway_deployment" {
    remove "stage_name" { where = VALUE == null || VALUE == "" }

    report "stage_name" {
      advice = <<-EOT
        a deployment no longer makes a stage; declare an aws_api_gateway_stage, and import the existing one
        as REST_API_ID/STAGE
      EOT
    }

    report "stage_description" { advice = "set `description` on an aws_api_gateway_stage" }
    report "canary_settings" { advice = "set it on an aws_api_gateway_stage" }
    report "invoke_url" "execution_arn" { advice = "read it from the aws_api_gateway_stage" }
  }

  test {
    before = <<-HCL
      resource "aws_api_gateway_deployment" "this" {
        stage_name = ""
      }
    HCL

    after = <<-HCL
      resource "aws_api_gateway_deployment" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_api_gateway_deployment" "this" {
        stage_name        = "prod"
        stage_description = "live"

        canary_settings {
          percent_traffic = 5
        }
      }

      output "read" {
        value = [
          aws_api_gateway_deployment.this.invoke_url,
          aws_api_gateway_deployment.this.execution_arn,
        ]
      }
    HCL

    findings = 5
  }
}

rule "aws-6-cloudfront-key-value-store" {
  message = "aws 6 changes aws_cloudfront_key_value_store"
  caveat  = "The result is written for aws 6."

  resource "aws_cloudfront_key_value_store" {
    export "id" {
      to     = "name"
      until  = "6.0"
      advice = "`id` is now the identifier that AWS assigns"
    }
  }

  test {
    before = <<-HCL
      resource "aws_cloudfront_key_value_store" "this" {}

      output "read" {
        value = aws_cloudfront_key_value_store.this.id
      }
    HCL

    after = <<-HCL
      resource "aws_cloudfront_key_value_store" "this" {}

      output "read" {
        value = aws_cloudfront_key_value_store.this.name
      }
    HCL
  }
}

rule "aws-6-cloudfront-response-headers-policy" {
  message = "aws 6 changes aws_cloudfront_response_headers_policy"
  caveat  = "The result is written for aws 6."

  resource "aws_cloudfront_response_headers_policy" {
    remove "etag" { computed = true }
  }

  test {
    before = <<-HCL
      resource "aws_cloudfront_response_headers_policy" "this" {
        etag = "E2QWRUHAPOMQZL"
      }
    HCL

    after = <<-HCL
      resource "aws_cloudfront_response_headers_policy" "this" {
      }
    HCL
  }
}

rule "aws-6-data-globalaccelerator-accelerator" {
  message = "aws 6 changes data.aws_globalaccelerator_accelerator"
  caveat  = "The result is written for aws 6."

  data "aws_globalaccelerator_accelerator" {
    remove "id" {
      where    = has(BLOCK.arn) || has(BLOCK.name)
      computed = true
    }

    report "id" {
      where  = has(BLOCK.id)
      advice = "`id` can only be read now; look the accelerator up by `arn` or `name`"
    }
  }

  test {
    before = <<-HCL
      variable "id" {}

      data "aws_globalaccelerator_accelerator" "this" {
        name = "edge"
        id   = var.id
      }
    HCL

    after = <<-HCL
      variable "id" {}

      data "aws_globalaccelerator_accelerator" "this" {
        name = "edge"
      }
    HCL
  }

  test {
    before = <<-HCL
      variable "id" {}

      data "aws_globalaccelerator_accelerator" "this" {
        id = var.id
      }
    HCL

    findings = 1
  }
}

rule "aws-6-data-service-discovery-service" {
  message = "aws 6 changes data.aws_service_discovery_service"
  caveat  = "The result is written for aws 6."

  data "aws_service_discovery_service" {
    export "tags_all" { to = "tags" }
  }

  test {
    before = <<-HCL
      data "aws_service_discovery_service" "this" {}

      output "read" {
        value = data.aws_service_discovery_service.this.tags_all
      }
    HCL

    after = <<-HCL
      data "aws_service_discovery_service" "this" {}

      output "read" {
        value = data.aws_service_discovery_service.this.tags
      }
    HCL
  }
}

rule "aws-6-wafv2-web-acl" {
  message = "aws 6 changes aws_wafv2_web_acl"

  resource "aws_wafv2_web_acl" {
    default "rule.statement.managed_rule_group_statement.managed_rule_group_configs.aws_managed_rules_bot_control_rule_set.enable_machine_learning" {
      was = true
      now = false
    }
  }

  test {
    before = <<-HCL
      resource "aws_wafv2_web_acl" "this" {
        rule {
          statement {
            managed_rule_group_statement {
              managed_rule_group_configs {
                aws_managed_rules_bot_control_rule_set {}
              }
            }
          }
        }
      }
    HCL

    findings = 1
  }
}
