queues = {
  jobs   = { retention = 1, actions = ["send"] }
  orders = { retention = 14, actions = ["send", "receive"] }
}
