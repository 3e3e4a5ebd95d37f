# Addresses, gateways and load balancers.

rule "aws-6-eip" {
  message = "aws 6 changes aws_eip"
  caveat  = "The result is written for aws 6."

  resource "aws_eip" {
    # Every address is in a VPC now, whatever the flag said, and asking for "standard" would replace it.
    remove "vpc" { where = VALUE == false }

    move "vpc" {
      to    = "domain"
      value = coalesce(VALUE, false) ? "vpc" : null
      read  = VALUE == null ? null : VALUE == "vpc"
    }
  }

  test {
    before = <<-HCL
      resource "aws_eip" "this" {
        vpc = true
      }

      output "read" {
        value = aws_eip.this.vpc
      }
    HCL

    after = <<-HCL
      resource "aws_eip" "this" {
        domain = "vpc"
      }

      output "read" {
        value = aws_eip.this.domain == "vpc"
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_eip" "this" {
        vpc      = false
        instance = "i-1"
      }
    HCL

    after = <<-HCL
      resource "aws_eip" "this" {
        instance = "i-1"
      }
    HCL
  }
}

rule "aws-6-flow-log" {
  message = "aws 6 changes aws_flow_log"

  resource "aws_flow_log" {
    report "log_group_name" {
      advice = <<-EOT
        set `log_destination` to the log group's ARN; that replaces a flow log which AWS reports by the group's
        name alone
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "aws_flow_log" "this" {
        log_group_name = "flows"
      }
    HCL

    findings = 1
  }
}

rule "aws-6-dx-gateway-association" {
  message = "aws 6 changes aws_dx_gateway_association"
  caveat  = "The result is written for aws 6."

  resource "aws_dx_gateway_association" {
    move "vpn_gateway_id" { to = "associated_gateway_id" }
  }

  test {
    before = <<-HCL
      variable "gateway_id" {}

      resource "aws_dx_gateway_association" "this" {
        vpn_gateway_id = var.gateway_id
      }
    HCL

    after = <<-HCL
      variable "gateway_id" {}

      resource "aws_dx_gateway_association" "this" {
        associated_gateway_id = var.gateway_id
      }
    HCL
  }
}

rule "aws-6-networkmanager-core-network" {
  message = "aws 6 changes aws_networkmanager_core_network"
  caveat  = "The result is written for aws 6."

  resource "aws_networkmanager_core_network" {
    move "base_policy_region" {
      to    = "base_policy_regions"
      value = VALUE == null ? null : [VALUE]
      read  = VALUE == null ? null : one(VALUE)
    }
  }

  test {
    before = <<-HCL
      resource "aws_networkmanager_core_network" "this" {
        base_policy_region = "eu-west-1"
      }
    HCL

    after = <<-HCL
      resource "aws_networkmanager_core_network" "this" {
        base_policy_regions = ["eu-west-1"]
      }
    HCL
  }
}

rule "aws-6-lb-listener" {
  message = "aws 6 changes aws_lb_listener"
  caveat  = "The result is written for aws 6."

  resource "aws_lb_listener" "aws_alb_listener" {
    remove "mutual_authentication.advertise_trust_store_ca_names" {
      where  = lower(BLOCK.mode) != "verify"
      advice = "it is only allowed, and only had an effect, in the mode \"verify\""
    }

    remove "mutual_authentication.ignore_client_certificate_expiry" "mutual_authentication.trust_store_arn" {
      where  = lower(BLOCK.mode) != "verify"
      advice = "it is only allowed, and only had an effect, in the mode \"verify\""
    }

    report "mutual_authentication.trust_store_arn" {
      absent = true
      where  = ever(lower(BLOCK.mode) == "verify")
      advice = "the mode \"verify\" now needs a trust store"
    }

    # The provider takes any letter case, yet allows a trust store only beside "verify".
    convert "mutual_authentication.mode" {
      where = ever(VALUE != lower(VALUE))
      value = lower(VALUE)
    }

    report "mutual_authentication.trust_store_arn" "mutual_authentication.ignore_client_certificate_expiry" {
      where  = ever(lower(BLOCK.mode) != "verify") && ever(VALUE != null)
      until  = "6.0"
      advice = "it is only allowed in the mode \"verify\"; make it null in any other"
    }
  }

  test {
    before = <<-HCL
      variable "trust_store_arn" {}

      resource "aws_lb_listener" "this" {
        mutual_authentication {
          mode                             = "off"
          advertise_trust_store_ca_names   = "off"
          ignore_client_certificate_expiry = false
          trust_store_arn                  = var.trust_store_arn
        }
      }
    HCL

    after = <<-HCL
      variable "trust_store_arn" {}

      resource "aws_lb_listener" "this" {
        mutual_authentication {
          mode = "off"
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_lb_listener" "this" {
        mutual_authentication {
          mode = "verify"
        }
      }
    HCL

    findings = 1
  }

  test {
    before = <<-HCL
      resource "aws_lb_listener" "this" {
        mutual_authentication {
          mode            = "Verify"
          trust_store_arn = "arn"
        }
      }
    HCL

    after = <<-HCL
      resource "aws_lb_listener" "this" {
        mutual_authentication {
          mode            = "verify"
          trust_store_arn = "arn"
        }
      }
    HCL
  }
}
