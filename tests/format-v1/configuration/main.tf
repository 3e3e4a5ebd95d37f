// Selected by name, although its group is ignored.
variable "zones" { type = list(string) }

output "third" { value = var.zones[2] }
output "directory" { value = upper("a") }
output "file" { value = lower("A") }
output "ignored" { value = var.zones == [] }
output "unselected" { value = var.zones.0 }
