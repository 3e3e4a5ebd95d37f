variable "zones" { type = list(string) }

output "second" { value = var.zones[1] }
