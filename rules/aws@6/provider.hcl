# The provider itself, and the types that are gone or on their way out.

rule "aws-6-version" {
  message = "the aws provider must be raised to version 6"
  caveat  = "The result is written for aws 6."

  provider "aws" {
    raise = "6.0"
  }

  test {
    before = <<-HCL
      terraform {
        required_providers {
          aws = {
            source  = "hashicorp/aws"
            version = "~> 5.92"
          }
        }
      }
    HCL

    after = <<-HCL
      terraform {
        required_providers {
          aws = {
            source  = "hashicorp/aws"
            version = "~> 6.0"
          }
        }
      }
    HCL
  }
}

rule "aws-6-provider" {
  message = "aws 6 changes the provider block"
  caveat  = "The result is written for aws 6."

  provider "aws" {
    remove "endpoints.opsworks" "endpoints.sdb" "endpoints.simpledb" "endpoints.worklink" {}
    remove "endpoints.iotanalytics" "endpoints.iotevents" "endpoints.lookoutmetrics" {}

    report "s3_us_east_1_regional_endpoint" {
      where  = takes(VALUE, ["legacy"])
      advice = "the global S3 endpoint goes away in version 7; try \"regional\", then drop the argument"
    }
  }

  test {
    before = <<-HCL
      provider "aws" {
        endpoints {
          opsworks       = "http://localhost:4566"
          sdb            = "http://localhost:4566"
          simpledb       = "http://localhost:4566"
          worklink       = "http://localhost:4566"
          iotanalytics   = "http://localhost:4566"
          iotevents      = "http://localhost:4566"
          lookoutmetrics = "http://localhost:4566"
        }
      }
    HCL

    after = <<-HCL
      provider "aws" {
        endpoints {
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      provider "aws" {
        s3_us_east_1_regional_endpoint = "legacy"
      }
    HCL

    findings = 1
  }
}

rule "aws-6-removed-type" {
  message = "aws 6 no longer has this type"

  resource "aws_opsworks_*" {
    report { advice = "AWS has shut down OpsWorks Stacks; take the resource out of the state before upgrading" }
  }

  resource "aws_simpledb_domain" {
    report { advice = "the provider dropped SimpleDB; take the domain out of the state before upgrading" }
  }

  resource "aws_worklink_*" {
    report { advice = "AWS has shut down WorkLink; take the resource out of the state before upgrading" }
  }

  data "aws_redshift_service_account" {
    report { advice = "grant access to the service principal redshift.amazonaws.com instead of an account" }
  }

  test {
    before = <<-HCL
      resource "aws_opsworks_stack" "this" {}
      resource "aws_simpledb_domain" "this" {}
      resource "aws_worklink_fleet" "this" {}
      data "aws_redshift_service_account" "this" {}
    HCL

    findings = 4
  }
}

rule "aws-6-retiring-type" {
  message = "aws 6 deprecates this type"

  resource "aws_elastictranscoder_*" {
    report { advice = "AWS is ending Elastic Transcoder; MediaConvert takes its place" }
  }

  resource "aws_evidently_*" {
    report { advice = "AWS is ending Evidently; AppConfig feature flags take its place" }
  }

  resource "aws_kinesis_analytics_application" {
    report { advice = "AWS is ending SQL applications; aws_kinesisanalyticsv2_application runs Flink ones" }
  }

  resource "aws_media_store_*" {
    report { advice = "AWS is ending MediaStore; S3 or MediaPackage takes its place" }
  }

  data "aws_kms_secret" {
    report { advice = "this data source has long done nothing; use aws_kms_secrets" }
  }

  test {
    before = <<-HCL
      resource "aws_elastictranscoder_preset" "this" {}
      resource "aws_evidently_project" "this" {}
      resource "aws_kinesis_analytics_application" "this" {}
      resource "aws_media_store_container" "this" {}
      data "aws_kms_secret" "this" {}
    HCL

    findings = 5
  }
}
