# Identity, security and administration.

rule "aws-6-data-identitystore" {
  message = "aws 6 changes Identity Store look-ups"
  caveat  = "The result is written for aws 6."

  data "aws_identitystore_group" "aws_identitystore_user" {
    move "filter" { to = "alternate_identifier" }
    move "alternate_identifier.attribute_path" { to = "alternate_identifier.unique_attribute.attribute_path" }
    move "alternate_identifier.attribute_value" { to = "alternate_identifier.unique_attribute.attribute_value" }
  }

  test {
    before = <<-HCL
      data "aws_identitystore_group" "this" {
        filter {
          attribute_path  = "DisplayName"
          attribute_value = "admins"
        }
      }
    HCL

    after = <<-HCL
      data "aws_identitystore_group" "this" {
        alternate_identifier {
          unique_attribute {
            attribute_path  = "DisplayName"
            attribute_value = "admins"
          }
        }
      }
    HCL
  }
}

rule "aws-6-guardduty-organization-configuration" {
  message = "aws 6 changes aws_guardduty_organization_configuration"
  caveat  = "The result is written for aws 6."

  resource "aws_guardduty_organization_configuration" {
    move "auto_enable" {
      to    = "auto_enable_organization_members"
      value = VALUE == null ? null : VALUE ? "NEW" : "NONE"
      read  = VALUE != "NONE"
    }

    report "datasources" {
      advice = "it is deprecated; declare an aws_guardduty_organization_configuration_feature for each source"
    }
  }

  test {
    before = <<-HCL
      resource "aws_guardduty_organization_configuration" "this" {
        auto_enable = true
      }
    HCL

    after = <<-HCL
      resource "aws_guardduty_organization_configuration" "this" {
        auto_enable_organization_members = "NEW"
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_guardduty_organization_configuration" "this" {
        datasources {
          s3_logs {
            auto_enable = true
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-guardduty-detector" {
  message = "aws 6 changes aws_guardduty_detector"

  resource "aws_guardduty_detector" {
    report "datasources" { advice = "it is deprecated; declare an aws_guardduty_detector_feature for each source" }
  }

  test {
    before = <<-HCL
      resource "aws_guardduty_detector" "this" {
        datasources {
          s3_logs {
            enable = true
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-ssm-association" {
  message = "aws 6 changes aws_ssm_association"
  caveat  = "The result is written for aws 6."

  resource "aws_ssm_association" {
    move "instance_id" {
      to       = "targets"
      for_each = VALUE == null ? [] : [VALUE]
      read     = VALUE[0].values[0]

      content {
        key    = "InstanceIds"
        values = [ELEMENT]
      }
    }
  }

  test {
    before = <<-HCL
      resource "aws_instance" "web" {}

      resource "aws_ssm_association" "this" {
        instance_id = aws_instance.web.id
      }

      output "read" {
        value = aws_ssm_association.this.instance_id
      }
    HCL

    after = <<-HCL
      resource "aws_instance" "web" {}

      resource "aws_ssm_association" "this" {
        targets {
          key    = "InstanceIds"
          values = [aws_instance.web.id]
        }
      }

      output "read" {
        value = aws_ssm_association.this.targets[0].values[0]
      }
    HCL
  }
}

rule "aws-6-cur-report-definition" {
  message = "aws 6 changes aws_cur_report_definition"
  caveat  = "The result is written for aws 6."

  resource "aws_cur_report_definition" {
    set "s3_prefix" { value = "" }
  }

  test {
    before = <<-HCL
      resource "aws_cur_report_definition" "this" {
        report_name = "costs"
      }
    HCL

    after = <<-HCL
      resource "aws_cur_report_definition" "this" {
        report_name = "costs"
        s3_prefix   = ""
      }
    HCL
  }
}

rule "aws-6-auditmanager-control" {
  message = "aws 6 changes aws_auditmanager_control"

  resource "aws_auditmanager_control" {
    report "control_mapping_sources.source_keyword" {
      where  = has(VALUE.keyword_value)
      advice = "it is now an argument: write `source_keyword = [{ ... }]`"
    }
  }

  test {
    before = <<-HCL
      resource "aws_auditmanager_control" "this" {
        control_mapping_sources {
          source_keyword {
            keyword_value = "iam"
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-ssoadmin-account-assignment" {
  message = "aws 6 changes aws_ssoadmin_account_assignment"

  resource "aws_ssoadmin_account_assignment" {
    report "target_type" {
      absent = true
      advice = "it is now required; \"AWS_ACCOUNT\" is the only value, and replaces an assignment whose state has none"
    }
  }

  test {
    before = <<-HCL
      resource "aws_ssoadmin_account_assignment" "this" {
        target_id = "123456789012"
      }
    HCL

    findings = 1
  }
}

rule "aws-6-guardduty-detector-feature" {
  message = "aws 6 changes aws_guardduty_detector_feature"
  caveat  = "The result is written for aws 6."

  resource "aws_guardduty_detector_feature" {
    reshape "additional_configuration" {
      to    = "set"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_guardduty_detector_feature" "this" {
        additional_configuration {
          name = "b"
        }

        additional_configuration {
          name = "a"
        }
      }

      output "first" {
        value = aws_guardduty_detector_feature.this.additional_configuration[0]
      }
    HCL

    findings = 1
  }
}
