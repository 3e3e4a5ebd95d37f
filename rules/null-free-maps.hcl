# Map arguments in which a null value plans, and is then refused by the service at apply.
# The labels are the resource type and the path through nested blocks. `null-in-map` reads this list.

argument "aws_codepipeline" "stage.action.configuration" {}
