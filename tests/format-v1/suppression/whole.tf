# tfmod-ignore-file

resource "terraform_data" "file" {
  for_each = ["a"]
}
