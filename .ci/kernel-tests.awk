# Prints the names of the tests that call `at_every_level`, directly or through a function above.
FNR == 1 { calls = "at_every_level" }
/#\[test\]/ { test_follows = 1 }
(test_follows || /^(pub.* )?fn /) && match($0, /fn [a-z0-9_]+/) {
    name = substr($0, RSTART + 3, RLENGTH - 3)
    is_test = test_follows
    test_follows = 0
    next
}
name && $0 ~ "[^a-z0-9_](" calls ")(::<.*>)?[(]" {
    if (is_test) print name
    else calls = calls "|" name
    name = ""
}
