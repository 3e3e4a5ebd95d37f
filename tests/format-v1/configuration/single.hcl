rule "no-lower" {
  message = "Keep the case"
  match   = lower(_)
}
