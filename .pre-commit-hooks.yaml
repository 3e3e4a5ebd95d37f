# File names are not passed on: a change to one module can break its callers, so the whole tree is read.
- id: tfmod-check
  name: tfmod check
  description: Report collection and type mistakes in Terraform and OpenTofu code.
  entry: tfmod check
  language: rust
  files: \.(tf|tofu|tfvars|hcl)(\.json)?$
  pass_filenames: false

- id: tfmod-fix
  name: tfmod fix
  description: Apply the safe fixes for collection and type mistakes in Terraform and OpenTofu code.
  entry: tfmod fix
  language: rust
  files: \.(tf|tofu|tfvars|hcl)(\.json)?$
  pass_filenames: false
