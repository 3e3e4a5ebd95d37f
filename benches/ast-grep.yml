# ast-grep reads only *.hcl unless it is told otherwise.
ruleDirs: []
languageGlobs:
  hcl: ["*.tf", "*.tfvars"]
