no_such_key = true
