variable "zones" { type = list(string) }

resource "terraform_data" "safe" {
  for_each = ["a", "b"]
}

output "unsafe" { value = var.zones == [] }
output "environment" { value = var.zones[1] }
