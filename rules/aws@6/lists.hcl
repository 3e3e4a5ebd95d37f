# Nested blocks that read as one object, and now read as a list of one.

rule "aws-6-bedrock-logging" {
  message = "aws 6 changes Bedrock logging"
  caveat  = "The result is written for aws 6."

  resource "aws_bedrock_model_invocation_logging_configuration" {
    reshape "logging_config" "logging_config.cloudwatch_config" {
      to    = "list"
      until = "6.0"
    }

    reshape "logging_config.cloudwatch_config.large_data_delivery_s3_config" "logging_config.s3_config" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_bedrock_model_invocation_logging_configuration" "this" {}

      output "read" {
        value = [
          aws_bedrock_model_invocation_logging_configuration.this.logging_config.cloudwatch_config.large_data_delivery_s3_config.bucket_name,
          aws_bedrock_model_invocation_logging_configuration.this.logging_config.s3_config.bucket_name,
        ]
      }
    HCL

    after = <<-HCL
      resource "aws_bedrock_model_invocation_logging_configuration" "this" {}

      output "read" {
        value = [
          aws_bedrock_model_invocation_logging_configuration.this.logging_config[0].cloudwatch_config[0].large_data_delivery_s3_config[0].bucket_name,
          aws_bedrock_model_invocation_logging_configuration.this.logging_config[0].s3_config[0].bucket_name,
        ]
      }
    HCL
  }
}

rule "aws-6-opensearchserverless-security-config" {
  message = "aws 6 changes aws_opensearchserverless_security_config"
  caveat  = "The result is written for aws 6."

  resource "aws_opensearchserverless_security_config" {
    reshape "saml_options" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_opensearchserverless_security_config" "this" {}

      output "read" {
        value = aws_opensearchserverless_security_config.this.saml_options.session_timeout
      }
    HCL

    after = <<-HCL
      resource "aws_opensearchserverless_security_config" "this" {}

      output "read" {
        value = aws_opensearchserverless_security_config.this.saml_options[0].session_timeout
      }
    HCL
  }
}

rule "aws-6-data-opensearchserverless-security-config" {
  message = "aws 6 changes data.aws_opensearchserverless_security_config"
  caveat  = "The result is written for aws 6."

  data "aws_opensearchserverless_security_config" {
    reshape "saml_options" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      data "aws_opensearchserverless_security_config" "this" {}

      output "read" {
        value = data.aws_opensearchserverless_security_config.this.saml_options.session_timeout
      }
    HCL

    after = <<-HCL
      data "aws_opensearchserverless_security_config" "this" {}

      output "read" {
        value = data.aws_opensearchserverless_security_config.this.saml_options[0].session_timeout
      }
    HCL
  }
}

rule "aws-6-paymentcryptography-key" {
  message = "aws 6 changes aws_paymentcryptography_key"
  caveat  = "The result is written for aws 6."

  resource "aws_paymentcryptography_key" {
    reshape "key_attributes" "key_attributes.key_modes_of_use" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_paymentcryptography_key" "this" {}

      output "read" {
        value = aws_paymentcryptography_key.this.key_attributes.key_modes_of_use.decrypt
      }
    HCL

    after = <<-HCL
      resource "aws_paymentcryptography_key" "this" {}

      output "read" {
        value = aws_paymentcryptography_key.this.key_attributes[0].key_modes_of_use[0].decrypt
      }
    HCL
  }
}

rule "aws-6-rekognition-stream-processor" {
  message = "aws 6 changes aws_rekognition_stream_processor"
  caveat  = "The result is written for aws 6."

  resource "aws_rekognition_stream_processor" {
    reshape "regions_of_interest.bounding_box" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_rekognition_stream_processor" "this" {}

      output "read" {
        value = aws_rekognition_stream_processor.this.regions_of_interest[0].bounding_box.height
      }
    HCL

    after = <<-HCL
      resource "aws_rekognition_stream_processor" "this" {}

      output "read" {
        value = aws_rekognition_stream_processor.this.regions_of_interest[0].bounding_box[0].height
      }
    HCL
  }
}

rule "aws-6-resiliencehub-resiliency-policy" {
  message = "aws 6 changes aws_resiliencehub_resiliency_policy"
  caveat  = "The result is written for aws 6."

  resource "aws_resiliencehub_resiliency_policy" {
    reshape "policy" "policy.az" "policy.hardware" "policy.region" "policy.software" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_resiliencehub_resiliency_policy" "this" {}

      output "read" {
        value = [
          aws_resiliencehub_resiliency_policy.this.policy.az.rpo,
          aws_resiliencehub_resiliency_policy.this.policy.hardware.rpo,
          aws_resiliencehub_resiliency_policy.this.policy.region.rpo,
          aws_resiliencehub_resiliency_policy.this.policy.software.rpo,
        ]
      }
    HCL

    after = <<-HCL
      resource "aws_resiliencehub_resiliency_policy" "this" {}

      output "read" {
        value = [
          aws_resiliencehub_resiliency_policy.this.policy[0].az[0].rpo,
          aws_resiliencehub_resiliency_policy.this.policy[0].hardware[0].rpo,
          aws_resiliencehub_resiliency_policy.this.policy[0].region[0].rpo,
          aws_resiliencehub_resiliency_policy.this.policy[0].software[0].rpo,
        ]
      }
    HCL
  }
}

rule "aws-6-verifiedpermissions-schema" {
  message = "aws 6 changes aws_verifiedpermissions_schema"
  caveat  = "The result is written for aws 6."

  resource "aws_verifiedpermissions_schema" {
    reshape "definition" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_verifiedpermissions_schema" "this" {}

      output "read" {
        value = aws_verifiedpermissions_schema.this.definition.value
      }
    HCL

    after = <<-HCL
      resource "aws_verifiedpermissions_schema" "this" {}

      output "read" {
        value = aws_verifiedpermissions_schema.this.definition[0].value
      }
    HCL
  }
}

rule "aws-6-data-lb-listener-rule" {
  message = "aws 6 changes data.aws_lb_listener_rule"
  caveat  = "The result is written for aws 6."

  data "aws_lb_listener_rule" {
    reshape "action.authenticate_cognito" "action.authenticate_oidc" "action.fixed_response" {
      to    = "list"
      until = "6.0"
    }

    reshape "action.forward" "action.forward.stickiness" "action.redirect" "condition.host_header" {
      to    = "list"
      until = "6.0"
    }

    reshape "condition.http_header" "condition.http_request_method" "condition.path_pattern" {
      to    = "list"
      until = "6.0"
    }

    reshape "condition.query_string" "condition.source_ip" {
      to    = "list"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      data "aws_lb_listener_rule" "this" {}

      output "read" {
        value = [
          data.aws_lb_listener_rule.this.action[0].authenticate_cognito.scope,
          data.aws_lb_listener_rule.this.action[0].authenticate_oidc.scope,
          data.aws_lb_listener_rule.this.action[0].fixed_response.status_code,
          data.aws_lb_listener_rule.this.action[0].forward.target_group,
          data.aws_lb_listener_rule.this.action[0].forward.stickiness.enabled,
          data.aws_lb_listener_rule.this.action[0].redirect.host,
          data.aws_lb_listener_rule.this.condition[*].host_header.values,
          data.aws_lb_listener_rule.this.condition[*].http_header.values,
          data.aws_lb_listener_rule.this.condition[*].http_request_method.values,
          data.aws_lb_listener_rule.this.condition[*].path_pattern.values,
          data.aws_lb_listener_rule.this.condition[*].query_string.values,
          data.aws_lb_listener_rule.this.condition[*].source_ip.values,
        ]
      }
    HCL

    after = <<-HCL
      data "aws_lb_listener_rule" "this" {}

      output "read" {
        value = [
          data.aws_lb_listener_rule.this.action[0].authenticate_cognito[0].scope,
          data.aws_lb_listener_rule.this.action[0].authenticate_oidc[0].scope,
          data.aws_lb_listener_rule.this.action[0].fixed_response[0].status_code,
          data.aws_lb_listener_rule.this.action[0].forward[0].target_group,
          data.aws_lb_listener_rule.this.action[0].forward[0].stickiness[0].enabled,
          data.aws_lb_listener_rule.this.action[0].redirect[0].host,
          data.aws_lb_listener_rule.this.condition[*].host_header[0].values,
          data.aws_lb_listener_rule.this.condition[*].http_header[0].values,
          data.aws_lb_listener_rule.this.condition[*].http_request_method[0].values,
          data.aws_lb_listener_rule.this.condition[*].path_pattern[0].values,
          data.aws_lb_listener_rule.this.condition[*].query_string[0].values,
          data.aws_lb_listener_rule.this.condition[*].source_ip[0].values,
        ]
      }
    HCL
  }
}
