# Batch jobs, containers and machine learning.

rule "aws-6-batch-compute-environment" {
  message = "aws 6 changes aws_batch_compute_environment"
  caveat  = "The result is written for aws 6."

  resource "aws_batch_compute_environment" {
    move "compute_environment_name" { to = "name" }
    move "compute_environment_name_prefix" { to = "name_prefix" }
  }

  test {
    before = <<-HCL
      resource "aws_batch_compute_environment" "this" {
        compute_environment_name = "pool"
      }

      output "read" {
        value = aws_batch_compute_environment.this.compute_environment_name
      }
    HCL

    after = <<-HCL
      resource "aws_batch_compute_environment" "this" {
        name = "pool"
      }

      output "read" {
        value = aws_batch_compute_environment.this.name
      }
    HCL
  }

  test {
    before = <<-HCL
      resource "aws_batch_compute_environment" "this" {
        compute_environment_name_prefix = "pool-"
      }
    HCL

    after = <<-HCL
      resource "aws_batch_compute_environment" "this" {
        name_prefix = "pool-"
      }
    HCL
  }
}

rule "aws-6-data-batch-compute-environment" {
  message = "aws 6 changes data.aws_batch_compute_environment"
  caveat  = "The result is written for aws 6."

  data "aws_batch_compute_environment" {
    move "compute_environment_name" { to = "name" }
  }

  test {
    before = <<-HCL
      data "aws_batch_compute_environment" "this" {
        compute_environment_name = "pool"
      }
    HCL

    after = <<-HCL
      data "aws_batch_compute_environment" "this" {
        name = "pool"
      }
    HCL
  }
}

rule "aws-6-batch-job-queue" {
  message = "aws 6 changes aws_batch_job_queue"
  caveat  = "The result is written for aws 6."

  resource "aws_batch_job_queue" {
    move "compute_environments" {
      to       = "compute_environment_order"
      for_each = VALUE == null ? [] : tolist(VALUE)
      read     = VALUE[*].compute_environment

      content {
        compute_environment = ELEMENT
        order               = KEY
      }
    }
  }

  test {
    before = <<-HCL
      variable "spot_arn" {}
      variable "on_demand_arn" {}

      resource "aws_batch_job_queue" "this" {
        compute_environments = [var.spot_arn, var.on_demand_arn]
      }

      output "read" {
        value = aws_batch_job_queue.this.compute_environments
      }
    HCL

    after = <<-HCL
      variable "spot_arn" {}
      variable "on_demand_arn" {}

      resource "aws_batch_job_queue" "this" {
        compute_environment_order {
          compute_environment = var.spot_arn
          order               = 0
        }

        compute_environment_order {
          compute_environment = var.on_demand_arn
          order               = 1
        }
      }

      output "read" {
        value = aws_batch_job_queue.this.compute_environment_order[*].compute_environment
      }
    HCL
  }
}

rule "aws-6-ecs-task-definition" {
  message = "aws 6 changes aws_ecs_task_definition"
  caveat  = "The result is written for aws 6."

  resource "aws_ecs_task_definition" {
    remove "inference_accelerator" { advice = "AWS has shut down Elastic Inference" }
  }

  test {
    before = <<-HCL
      resource "aws_ecs_task_definition" "this" {
        inference_accelerator {
          device_name = "first"
          device_type = "eia1.medium"
        }
      }
    HCL

    after = <<-HCL
      resource "aws_ecs_task_definition" "this" {
      }
    HCL
  }
}

rule "aws-6-data-ecs-task-definition" {
  message = "aws 6 changes data.aws_ecs_task_definition"

  data "aws_ecs_task_definition" {
    report "inference_accelerator" { advice = "AWS has shut down Elastic Inference" }
  }

  test {
    before = <<-HCL
      data "aws_ecs_task_definition" "this" {}

      output "read" {
        value = data.aws_ecs_task_definition.this.inference_accelerator
      }
    HCL

    findings = 1
  }
}

rule "aws-6-data-ecs-task-execution" {
  message = "aws 6 changes data.aws_ecs_task_execution"
  caveat  = "The result is written for aws 6."

  data "aws_ecs_task_execution" {
    remove "overrides.inference_accelerator_overrides" { advice = "AWS has shut down Elastic Inference" }
  }

  test {
    before = <<-HCL
      data "aws_ecs_task_execution" "this" {
        overrides {
          cpu = 256

          inference_accelerator_overrides {
            device_name = "first"
          }
        }
      }
    HCL

    after = <<-HCL
      data "aws_ecs_task_execution" "this" {
        overrides {
          cpu = 256
        }
      }
    HCL
  }
}

rule "aws-6-eks-addon" {
  message = "aws 6 changes aws_eks_addon"
  caveat  = "The result is written for aws 6."

  resource "aws_eks_addon" {
    move "resolve_conflicts" {
      to    = "resolve_conflicts_on_update"
      value = VALUE
      read  = VALUE

      also {
        # A new add-on has nothing to preserve, and the argument refuses that word.
        resolve_conflicts_on_create = VALUE == "PRESERVE" ? "NONE" : VALUE
      }
    }
  }

  test {
    before = <<-HCL
      resource "aws_eks_addon" "this" {
        resolve_conflicts = "PRESERVE"
      }
    HCL

    after = <<-HCL
      resource "aws_eks_addon" "this" {
        resolve_conflicts_on_update = "PRESERVE"
        resolve_conflicts_on_create = "NONE"
      }
    HCL
  }
}

rule "aws-6-sagemaker-notebook-instance" {
  message = "aws 6 changes aws_sagemaker_notebook_instance"
  caveat  = "The result is written for aws 6."

  resource "aws_sagemaker_notebook_instance" {
    remove "accelerator_types" {
      advice = "AWS has shut down Elastic Inference; an Inferentia `instance_type` takes its place"
    }
  }

  test {
    before = <<-HCL
      resource "aws_sagemaker_notebook_instance" "this" {
        accelerator_types = ["ml.eia2.medium"]
      }
    HCL

    after = <<-HCL
      resource "aws_sagemaker_notebook_instance" "this" {
      }
    HCL
  }
}

rule "aws-6-sagemaker-image-version" {
  message = "aws 6 changes aws_sagemaker_image_version"
  caveat  = "The result is written for aws 6."

  resource "aws_sagemaker_image_version" {
    export "id" {
      to     = "image_name"
      until  = "6.0"
      advice = "`id` now holds the version too"
    }
  }

  test {
    before = <<-HCL
      resource "aws_sagemaker_image_version" "this" {}

      output "read" {
        value = aws_sagemaker_image_version.this.id
      }
    HCL

    after = <<-HCL
      resource "aws_sagemaker_image_version" "this" {}

      output "read" {
        value = aws_sagemaker_image_version.this.image_name
      }
    HCL
  }
}
