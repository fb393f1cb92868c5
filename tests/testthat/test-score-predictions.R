test_that("predictions must be in the units of the outcome", {
  hours <- as.difftime(c(1, 2, 4, 3), units = "hours")
  minutes <- as.difftime(c(60, 120, 240, 180), units = "mins")
  expect_identical(tidy(score_predictions(hours, hours + 2))$rmse[[1]], 2)
  expect_refusal(score_predictions(hours, minutes), "argument", "units")
  measured <- function(x, unit) structure(x, units = unit, class = "units")
  expect_refusal(
    score_predictions(measured(1:4, "kg"), measured(1:4 * 1000, "g")),
    "argument",
    "different units"
  )
})
