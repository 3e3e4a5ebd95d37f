variable "queues" {
  type = list(object({
    retention = number
    actions   = set(string)
  }))
  default = []
}

resource "terraform_data" "queue" {
  for_each = var.queues
  input    = "${each.key} keeps ${each.key.retention} days" # shown in the console
}
