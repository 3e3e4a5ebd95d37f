# Databases, caches and analytics.

rule "aws-6-db-instance" {
  message = "aws 6 changes aws_db_instance"

  resource "aws_db_instance" {
    report "character_set_name" {
      where = has(BLOCK.character_set_name) && (
        has(BLOCK.replicate_source_db) || has(BLOCK.snapshot_identifier) ||
        has(BLOCK.restore_to_point_in_time) || has(BLOCK.s3_import)
      )
      advice = "a replica or a restored database takes the character set of its source; drop the argument there"
    }
  }

  test {
    before = <<-HCL
      resource "aws_db_instance" "this" {
        snapshot_identifier = "nightly"
        character_set_name  = "AL32UTF8"
      }
    HCL

    findings = 1
  }
}

rule "aws-6-dms-endpoint" {
  message = "aws 6 changes aws_dms_endpoint"

  resource "aws_dms_endpoint" {
    report "s3_settings" {
      advice = "declare an aws_dms_s3_endpoint with these settings, and import the endpoint into it"
    }
  }

  test {
    before = <<-HCL
      resource "aws_dms_endpoint" "this" {
        s3_settings {
          bucket_name = "exports"
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-elasticache-replication-group" {
  message = "aws 6 changes aws_elasticache_replication_group"

  resource "aws_elasticache_replication_group" {
    default "auth_token_update_strategy" {
      was    = "ROTATE"
      now    = null
      where  = has(BLOCK.auth_token)
      advice = "changing a token needs a strategy"
    }
  }

  test {
    before = <<-HCL
      variable "token" {}

      resource "aws_elasticache_replication_group" "this" {
        auth_token = var.token
      }
    HCL

    findings = 1
  }
}

rule "aws-6-elasticache-engine" {
  message = "aws 6 changes ElastiCache engine names"
  caveat  = "The result is written for aws 6."

  resource "aws_elasticache_replication_group" "aws_elasticache_user" "aws_elasticache_user_group" {
    convert "engine" {
      where = ever(VALUE != lower(VALUE))
      value = VALUE == null ? null : lower(VALUE)
    }
  }

  test {
    before = <<-HCL
      resource "aws_elasticache_replication_group" "this" {
        engine = "REDIS"
      }
    HCL

    after = <<-HCL
      resource "aws_elasticache_replication_group" "this" {
        engine = "redis"
      }
    HCL
  }
}

rule "aws-6-opensearch-domain" {
  message = "aws 6 changes aws_opensearch_domain"

  resource "aws_opensearch_domain" {
    report "kibana_endpoint" { advice = "read `dashboard_endpoint`, whose URL has another path" }
  }

  test {
    before = <<-HCL
      resource "aws_opensearch_domain" "this" {}

      output "read" {
        value = aws_opensearch_domain.this.kibana_endpoint
      }
    HCL

    findings = 1
  }
}

rule "aws-6-data-opensearch-domain" {
  message = "aws 6 changes data.aws_opensearch_domain"

  data "aws_opensearch_domain" {
    report "kibana_endpoint" { advice = "read `dashboard_endpoint`, whose URL has another path" }
  }

  test {
    before = <<-HCL
      data "aws_opensearch_domain" "this" {}

      output "read" {
        value = data.aws_opensearch_domain.this.kibana_endpoint
      }
    HCL

    findings = 1
  }
}

rule "aws-6-data-quicksight-data-set" {
  message = "aws 6 changes data.aws_quicksight_data_set"
  caveat  = "The result is written for aws 6."

  data "aws_quicksight_data_set" {
    export "tags_all" { to = "tags" }
    remove "tags_all" { computed = true }
  }

  test {
    before = <<-HCL
      data "aws_quicksight_data_set" "this" {}

      output "read" {
        value = data.aws_quicksight_data_set.this.tags_all
      }
    HCL

    after = <<-HCL
      data "aws_quicksight_data_set" "this" {}

      output "read" {
        value = data.aws_quicksight_data_set.this.tags
      }
    HCL
  }

  test {
    before = <<-HCL
      data "aws_quicksight_data_set" "this" {
        tags_all = tomap({})
      }
    HCL

    after = <<-HCL
      data "aws_quicksight_data_set" "this" {
      }
    HCL
  }
}

rule "aws-6-redshift-cluster" {
  message = "aws 6 changes aws_redshift_cluster"
  caveat  = "The result is written for aws 6."

  resource "aws_redshift_cluster" {
    remove "cluster_public_key" "cluster_revision_number" "endpoint" { computed = true }
    report "logging" { advice = "declare an aws_redshift_logging for this cluster" }
    report "snapshot_copy" { advice = "declare an aws_redshift_snapshot_copy for this cluster" }

    default "encrypted" {
      was    = false
      now    = true
      advice = "set it to false to leave an unencrypted cluster as it is"
    }

    default "publicly_accessible" {
      was = true
      now = false
    }
  }

  test {
    before = <<-HCL
      variable "key" {}
      variable "endpoint" {}

      resource "aws_redshift_cluster" "this" {
        cluster_public_key      = var.key
        cluster_revision_number = "1"
        endpoint                = var.endpoint
      }
    HCL

    after = <<-HCL
      variable "key" {}
      variable "endpoint" {}

      resource "aws_redshift_cluster" "this" {
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_redshift_cluster" "this" {
        logging {
          enable = true
        }

        snapshot_copy {
          destination_region = "eu-west-1"
        }
      }
    HCL

    findings = 4
  }

  test {
    before = <<-HCL
      resource "aws_redshift_cluster" "this" {}
    HCL

    findings = 2
  }
}

rule "aws-6-lakeformation-opt-in" {
  message = "aws 6 changes aws_lakeformation_opt_in"

  resource "aws_lakeformation_opt_in" {
    report "resource_data.lf_tag.value" { advice = "later 6.x releases take a set, `values`" }
  }

  test {
    before = <<-HCL
      resource "aws_lakeformation_opt_in" "this" {
        resource_data {
          lf_tag {
            value = "sales"
          }
        }
      }
    HCL

    findings = 1
  }
}

rule "aws-6-lakeformation-data-cells-filter" {
  message = "aws 6 changes aws_lakeformation_data_cells_filter"
  caveat  = "The result is written for aws 6."

  resource "aws_lakeformation_data_cells_filter" {
    reshape "table_data.column_wildcard.excluded_column_names" {
      to    = "set"
      until = "6.0"
    }
  }

  test {
    before = <<-HCL
      resource "aws_lakeformation_data_cells_filter" "this" {
        table_data {
          column_wildcard {
            excluded_column_names = ["b", "a"]
          }
        }
      }

      output "first" {
        value = aws_lakeformation_data_cells_filter.this.table_data[0].column_wildcard[0].excluded_column_names[0]
      }
    HCL

    findings = 1
  }
}
