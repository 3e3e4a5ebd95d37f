# `region` now picks the region that a resource is managed in, so its older meanings have new names.

rule "aws-6-cloudformation-stack-set-instance" {
  message = "aws 6 changes aws_cloudformation_stack_set_instance"
  caveat  = "The result is written for aws 6."

  resource "aws_cloudformation_stack_set_instance" {
    move "region" { to = "stack_set_instance_region" }
  }

  test {
    before = <<-HCL
      resource "aws_cloudformation_stack_set_instance" "this" {
        region = "eu-west-1"
      }

      output "read" {
        value = aws_cloudformation_stack_set_instance.this.region
      }
    HCL

    after = <<-HCL
      resource "aws_cloudformation_stack_set_instance" "this" {
        stack_set_instance_region = "eu-west-1"
      }

      output "read" {
        value = aws_cloudformation_stack_set_instance.this.stack_set_instance_region
      }
    HCL
  }
}

rule "aws-6-config-aggregate-authorization" {
  message = "aws 6 changes aws_config_aggregate_authorization"

  resource "aws_config_aggregate_authorization" {
    report "region" {
      until  = "6.0"
      advice = "it is deprecated for `authorized_aws_region` and still works; renaming it replaces the authorization"
    }
  }

  test {
    before = <<-HCL
      resource "aws_config_aggregate_authorization" "this" {
        region = "eu-west-1"
      }
    HCL

    findings = 1
  }
}

rule "aws-6-servicequotas-template" {
  message = "aws 6 changes aws_servicequotas_template"
  caveat  = "The result is written for aws 6."

  resource "aws_servicequotas_template" {
    move "region" { to = "aws_region" }
  }

  test {
    before = <<-HCL
      resource "aws_servicequotas_template" "this" {
        region = "eu-west-1"
      }

      output "read" {
        value = aws_servicequotas_template.this.region
      }
    HCL

    after = <<-HCL
      resource "aws_servicequotas_template" "this" {
        aws_region = "eu-west-1"
      }

      output "read" {
        value = aws_servicequotas_template.this.aws_region
      }
    HCL
  }
}

rule "aws-6-data-servicequotas-templates" {
  message = "aws 6 changes data.aws_servicequotas_templates"
  caveat  = "The result is written for aws 6."

  data "aws_servicequotas_templates" {
    move "region" { to = "aws_region" }
  }

  test {
    before = <<-HCL
      data "aws_servicequotas_templates" "this" {
        region = "eu-west-1"
      }

      output "read" {
        value = data.aws_servicequotas_templates.this.region
      }
    HCL

    after = <<-HCL
      data "aws_servicequotas_templates" "this" {
        aws_region = "eu-west-1"
      }

      output "read" {
        value = data.aws_servicequotas_templates.this.aws_region
      }
    HCL
  }
}

rule "aws-6-ssmincidents-replication-set" {
  message = "aws 6 changes aws_ssmincidents_replication_set"

  resource "aws_ssmincidents_replication_set" {
    report "region" {
      until  = "6.0"
      advice = <<-EOT
        it is deprecated for `regions` and still works; read the plan when you rename it: dropping a region
        deletes its data
      EOT
    }
  }

  test {
    before = <<-HCL
      resource "aws_ssmincidents_replication_set" "this" {
        region {
          name = "eu-west-1"
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-data-ssmincidents-replication-set" {
  message = "aws 6 changes data.aws_ssmincidents_replication_set"
  caveat  = "The result is written for aws 6."

  data "aws_ssmincidents_replication_set" {
    export "region" { to = "regions" }
  }

  test {
    before = <<-HCL
      data "aws_ssmincidents_replication_set" "this" {}

      output "read" {
        value = data.aws_ssmincidents_replication_set.this.region
      }
    HCL

    after = <<-HCL
      data "aws_ssmincidents_replication_set" "this" {}

      output "read" {
        value = data.aws_ssmincidents_replication_set.this.regions
      }
    HCL
  }
}

rule "aws-6-dx-hosted-connection" {
  message = "aws 6 changes aws_dx_hosted_connection"
  caveat  = "The result is written for aws 6."

  resource "aws_dx_hosted_connection" {
    export "region" { to = "connection_region" }
  }

  test {
    before = <<-HCL
      resource "aws_dx_hosted_connection" "this" {}

      output "read" {
        value = aws_dx_hosted_connection.this.region
      }
    HCL

    after = <<-HCL
      resource "aws_dx_hosted_connection" "this" {}

      output "read" {
        value = aws_dx_hosted_connection.this.connection_region
      }
    HCL
  }
}

rule "aws-6-data-vpc-endpoint-service" {
  message = "aws 6 changes data.aws_vpc_endpoint_service"
  caveat  = "The result is written for aws 6."

  data "aws_vpc_endpoint_service" {
    export "region" { to = "service_region" }
  }

  test {
    before = <<-HCL
      data "aws_vpc_endpoint_service" "this" {}

      output "read" {
        value = data.aws_vpc_endpoint_service.this.region
      }
    HCL

    after = <<-HCL
      data "aws_vpc_endpoint_service" "this" {}

      output "read" {
        value = data.aws_vpc_endpoint_service.this.service_region
      }
    HCL
  }
}

rule "aws-6-data-vpc-peering-connection" {
  message = "aws 6 changes data.aws_vpc_peering_connection"
  caveat  = "The result is written for aws 6."

  data "aws_vpc_peering_connection" {
    export "region" { to = "requester_region" }

    remove "region" "peer_region" {
      computed = true
      advice   = "it never narrowed the search"
    }
  }

  test {
    before = <<-HCL
      data "aws_vpc_peering_connection" "this" {}

      output "read" {
        value = data.aws_vpc_peering_connection.this.region
      }
    HCL

    after = <<-HCL
      data "aws_vpc_peering_connection" "this" {}

      output "read" {
        value = data.aws_vpc_peering_connection.this.requester_region
      }
    HCL
  }

  test {
    before = <<-HCL
      data "aws_vpc_peering_connection" "this" {
        region      = "eu-west-1"
        peer_region = "eu-west-1"
      }
    HCL

    after = <<-HCL
      data "aws_vpc_peering_connection" "this" {
      }
    HCL
  }
}

rule "aws-6-s3-bucket" {
  message = "aws 6 changes aws_s3_bucket"
  caveat  = "The result is written for aws 6."

  resource "aws_s3_bucket" {
    export "region" {
      to    = "bucket_region"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_s3_bucket" "this" {}

      output "read" {
        value = aws_s3_bucket.this.region
      }
    HCL

    after = <<-HCL
      resource "aws_s3_bucket" "this" {}

      output "read" {
        value = aws_s3_bucket.this.bucket_region
      }
    HCL
  }
}

rule "aws-6-data-s3-bucket" {
  message = "aws 6 changes data.aws_s3_bucket"
  caveat  = "The result is written for aws 6."

  data "aws_s3_bucket" {
    export "region" {
      to    = "bucket_region"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      data "aws_s3_bucket" "this" {}

      output "read" {
        value = data.aws_s3_bucket.this.region
      }
    HCL

    after = <<-HCL
      data "aws_s3_bucket" "this" {}

      output "read" {
        value = data.aws_s3_bucket.this.bucket_region
      }
    HCL
  }
}

rule "aws-6-data-region" {
  message = "aws 6 changes data.aws_region"
  caveat  = "The result is written for aws 6."

  data "aws_region" {
    move "name" { to = "region" }
  }

  test {
    before = <<-HCL
      data "aws_region" "this" {
        name = "eu-west-1"
      }

      output "read" {
        value = data.aws_region.this.name
      }
    HCL

    after = <<-HCL
      data "aws_region" "this" {
        region = "eu-west-1"
      }

      output "read" {
        value = data.aws_region.this.region
      }
    HCL
  }
}
