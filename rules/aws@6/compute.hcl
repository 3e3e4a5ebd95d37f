# Instances and their images.

rule "aws-6-instance" {
  message = "aws 6 changes aws_instance"
  caveat  = "The result is written for aws 6."

  resource "aws_instance" {
    move "cpu_core_count" { to = "cpu_options.core_count" }
    move "cpu_threads_per_core" { to = "cpu_options.threads_per_core" }

    report "user_data" {
      where  = has(BLOCK.user_data)
      until  = "6.0"
      advice = "the state and plans now show this text unhashed; keep secrets out of it"
    }
  }

  test {
    before = <<-HCL
      resource "aws_instance" "this" {
        cpu_core_count       = 2
        cpu_threads_per_core = 1
      }
    HCL

    after = <<-HCL
      resource "aws_instance" "this" {
        cpu_options {
          core_count       = 2
          threads_per_core = 1
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_instance" "this" {
        user_data = file("boot.sh")
      }
    HCL

    findings = 1
  }
}

rule "aws-6-spot-instance-request" {
  message = "aws 6 changes aws_spot_instance_request"
  caveat  = "The result is written for aws 6."

  resource "aws_spot_instance_request" {
    report "cpu_core_count" "cpu_threads_per_core" {
      advice = "drop it, or set it in `cpu_options`, which replaces the request"
    }
    remove "block_duration_minutes" { advice = "AWS no longer sells Spot blocks" }
    remove "network_interface.network_card_index" { computed = true }
  }

  test {
    before = <<-HCL
      resource "aws_spot_instance_request" "this" {
        block_duration_minutes = 60

        network_interface {
          device_index       = 0
          network_card_index = 0
        }
      }
    HCL

    after = <<-HCL
      resource "aws_spot_instance_request" "this" {
        network_interface {
          device_index = 0
        }
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_spot_instance_request" "this" {
        cpu_core_count = 2
      }
    HCL

    findings = 1
  }
}

rule "aws-6-launch-template" {
  message = "aws 6 changes aws_launch_template"
  caveat  = "The result is written for aws 6."

  resource "aws_launch_template" {
    remove "elastic_gpu_specifications" { advice = "AWS has shut down Elastic Graphics" }
    remove "elastic_inference_accelerator" { advice = "AWS has shut down Elastic Inference" }
  }

  test {
    before = <<-HCL
      resource "aws_launch_template" "this" {
        elastic_gpu_specifications {
          type = "eg1.medium"
        }

        elastic_inference_accelerator {
          type = "eia1.medium"
        }
      }
    HCL

    after = <<-HCL
      resource "aws_launch_template" "this" {
      }
    HCL
  }
}

rule "aws-6-data-launch-template" {
  message = "aws 6 changes data.aws_launch_template"

  data "aws_launch_template" {
    report "elastic_gpu_specifications" { advice = "AWS has shut down Elastic Graphics" }
    report "elastic_inference_accelerator" { advice = "AWS has shut down Elastic Inference" }
  }

  test {
    before = <<-HCL
      data "aws_launch_template" "this" {}

      output "read" {
        value = [
          data.aws_launch_template.this.elastic_gpu_specifications,
          data.aws_launch_template.this.elastic_inference_accelerator,
        ]
      }
    HCL

    findings = 2
  }
}

rule "aws-6-data-ami" {
  message = "aws 6 changes data.aws_ami"

  data "aws_ami" {
    report {
      where = (
        takes(BLOCK.most_recent, [true]) && !has(BLOCK.owners) && !has(BLOCK.allow_unsafe_filter) &&
        !contains(BLOCK.filter[*].name, "owner-id") && !contains(BLOCK.filter[*].name, "image-id")
      )
      advice = "the newest image of any owner is now refused, as anyone can publish one; set `owners`"
    }
  }

  test {
    before = <<-HCL
      data "aws_ami" "this" {
        most_recent = true

        filter {
          name   = "name"
          values = ["debian-*"]
        }
      }
    HCL

    findings = 1
  }
}
