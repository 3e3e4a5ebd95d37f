# Arguments that took 1, "t", "TRUE" and the like, and now take only true and false.

preset "boolean" {
  where = ever(contains(["0", "1", "f", "t", "F", "T", "False", "True", "FALSE", "TRUE"], tostring(VALUE)))
  value = VALUE == null ? null : VALUE == "" ? null : contains(["1", "t", "true"], lower(VALUE))
}

rule "aws-6-accessanalyzer-archive-rule-booleans" {
  message = "aws 6 changes aws_accessanalyzer_archive_rule"
  caveat  = "The result is written for aws 6."

  resource "aws_accessanalyzer_archive_rule" {
    convert "filter.exists" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_accessanalyzer_archive_rule" "this" {
        filter {
          exists = 1
        }
      }
    HCL

    after = <<-HCL
      resource "aws_accessanalyzer_archive_rule" "this" {
        filter {
          exists = true
        }
      }
    HCL
  }
}

rule "aws-6-lb-target-group-booleans" {
  message = "aws 6 changes aws_lb_target_group"
  caveat  = "The result is written for aws 6."

  resource "aws_lb_target_group" "aws_alb_target_group" {
    convert "preserve_client_ip" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_lb_target_group" "this" {
        preserve_client_ip = 1
      }
    HCL

    after = <<-HCL
      resource "aws_lb_target_group" "this" {
        preserve_client_ip = true
      }
    HCL
  }
}

rule "aws-6-cloudtrail-event-data-store-booleans" {
  message = "aws 6 changes aws_cloudtrail_event_data_store"
  caveat  = "The result is written for aws 6."

  resource "aws_cloudtrail_event_data_store" {
    convert "suspend" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_cloudtrail_event_data_store" "this" {
        suspend = 1
      }
    HCL

    after = <<-HCL
      resource "aws_cloudtrail_event_data_store" "this" {
        suspend = true
      }
    HCL
  }
}

rule "aws-6-spot-fleet-request-booleans" {
  message = "aws 6 changes aws_spot_fleet_request"
  caveat  = "The result is written for aws 6."

  resource "aws_spot_fleet_request" {
    convert "terminate_instances_on_delete" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_spot_fleet_request" "this" {
        terminate_instances_on_delete = 1
      }
    HCL

    after = <<-HCL
      resource "aws_spot_fleet_request" "this" {
        terminate_instances_on_delete = true
      }
    HCL
  }
}

rule "aws-6-elasticache-cluster-booleans" {
  message = "aws 6 changes aws_elasticache_cluster"
  caveat  = "The result is written for aws 6."

  resource "aws_elasticache_cluster" {
    convert "auto_minor_version_upgrade" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_elasticache_cluster" "this" {
        auto_minor_version_upgrade = 1
      }
    HCL

    after = <<-HCL
      resource "aws_elasticache_cluster" "this" {
        auto_minor_version_upgrade = true
      }
    HCL
  }
}

rule "aws-6-elasticache-replication-group-booleans" {
  message = "aws 6 changes aws_elasticache_replication_group"
  caveat  = "The result is written for aws 6."

  resource "aws_elasticache_replication_group" {
    convert "at_rest_encryption_enabled" "auto_minor_version_upgrade" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_elasticache_replication_group" "this" {
        at_rest_encryption_enabled = 1
        auto_minor_version_upgrade = "0"
      }
    HCL

    after = <<-HCL
      resource "aws_elasticache_replication_group" "this" {
        at_rest_encryption_enabled = true
        auto_minor_version_upgrade = false
      }
    HCL
  }
}

rule "aws-6-evidently-feature-booleans" {
  message = "aws 6 changes aws_evidently_feature"
  caveat  = "The result is written for aws 6."

  resource "aws_evidently_feature" {
    convert "variations.value.bool_value" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_evidently_feature" "this" {
        variations {
          value {
            bool_value = 1
          }
        }
      }
    HCL

    after = <<-HCL
      resource "aws_evidently_feature" "this" {
        variations {
          value {
            bool_value = true
          }
        }
      }
    HCL
  }
}

rule "aws-6-imagebuilder-container-recipe-booleans" {
  message = "aws 6 changes aws_imagebuilder_container_recipe"
  caveat  = "The result is written for aws 6."

  resource "aws_imagebuilder_container_recipe" {
    convert "instance_configuration.block_device_mapping.ebs.delete_on_termination" { preset = "boolean" }

    convert "instance_configuration.block_device_mapping.ebs.encrypted" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_imagebuilder_container_recipe" "this" {
        instance_configuration {
          block_device_mapping {
            ebs {
              delete_on_termination = 1
              encrypted             = "0"
            }
          }
        }
      }
    HCL

    after = <<-HCL
      resource "aws_imagebuilder_container_recipe" "this" {
        instance_configuration {
          block_device_mapping {
            ebs {
              delete_on_termination = true
              encrypted             = false
            }
          }
        }
      }
    HCL
  }
}

rule "aws-6-imagebuilder-image-recipe-booleans" {
  message = "aws 6 changes aws_imagebuilder_image_recipe"
  caveat  = "The result is written for aws 6."

  resource "aws_imagebuilder_image_recipe" {
    convert "block_device_mapping.ebs.delete_on_termination" "block_device_mapping.ebs.encrypted" {
      preset = "boolean"
    }
  }

  test {
    before = <<-HCL
      resource "aws_imagebuilder_image_recipe" "this" {
        block_device_mapping {
          ebs {
            delete_on_termination = 1
            encrypted             = "0"
          }
        }
      }
    HCL

    after = <<-HCL
      resource "aws_imagebuilder_image_recipe" "this" {
        block_device_mapping {
          ebs {
            delete_on_termination = true
            encrypted             = false
          }
        }
      }
    HCL
  }
}

rule "aws-6-launch-template-booleans" {
  message = "aws 6 changes aws_launch_template"
  caveat  = "The result is written for aws 6."

  resource "aws_launch_template" {
    convert "ebs_optimized" "block_device_mappings.ebs.delete_on_termination" { preset = "boolean" }

    convert "block_device_mappings.ebs.encrypted" "network_interfaces.associate_carrier_ip_address" {
      preset = "boolean"
    }

    convert "network_interfaces.associate_public_ip_address" "network_interfaces.delete_on_termination" {
      preset = "boolean"
    }

    convert "network_interfaces.primary_ipv6" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_launch_template" "this" {
        ebs_optimized = 1

        block_device_mappings {
          ebs {
            delete_on_termination = "0"
            encrypted             = 1
          }
        }

        network_interfaces {
          associate_carrier_ip_address = "0"
          associate_public_ip_address  = 1
          delete_on_termination        = "0"
          primary_ipv6                 = 1
        }
      }
    HCL

    after = <<-HCL
      resource "aws_launch_template" "this" {
        ebs_optimized = true

        block_device_mappings {
          ebs {
            delete_on_termination = false
            encrypted             = true
          }
        }

        network_interfaces {
          associate_carrier_ip_address = false
          associate_public_ip_address  = true
          delete_on_termination        = false
          primary_ipv6                 = true
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_launch_template" "this" {
        ebs_optimized = "True"
      }
    HCL

    after = <<-HCL
      resource "aws_launch_template" "this" {
        ebs_optimized = true
      }
    HCL
  }
}

rule "aws-6-mq-broker-booleans" {
  message = "aws 6 changes aws_mq_broker"
  caveat  = "The result is written for aws 6."

  resource "aws_mq_broker" {
    convert "logs.audit" { preset = "boolean" }
  }

  test {
    before = <<-HCL
      resource "aws_mq_broker" "this" {
        logs {
          audit = 1
        }
      }
    HCL

    after = <<-HCL
      resource "aws_mq_broker" "this" {
        logs {
          audit = true
        }
      }
    HCL
  }
}
