rule "no-upper" {
  message = "Keep the case"
  match   = upper(_)
}
