library(testthat)
library(twofold)

test_check("twofold")
