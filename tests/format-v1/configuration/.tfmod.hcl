select  = ["correctness", "suspicious", "slash-comment"]
ignore  = ["refactor", "constant-comparison"]
exclude = ["legacy/", "*.generated.tf"]
rules   = ["policy", "single.hcl"]

environment "top" {
  var_files = ["values/common.tfvars"]
}

environment "prod" {
  root      = "stacks/app"
  var_files = ["values/common.tfvars", "values/prod.tfvars"]
}
