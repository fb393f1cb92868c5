test_that("workers have the caller's methods and attached packages", {
  withr::local_package("splines")
  local_workspace(predict.flat = function(object, newdata, ...) {
    rep(object$level, nrow(newdata))
  })
  models <- list(
    flat = model_custom(mpg ~ wt, function(formula, data) {
      structure(list(level = median(data$mpg)), class = "flat")
    }),
    pasted = model_custom(mpg ~ wt, function(formula, data) {
      lm(reformulate(sprintf("ns(%s, 2)", "wt"), "mpg"), data)
    })
  )
  run <- function() {
    tidy(compare_predictions(models, mtcars, split_kfold(4, 1), seed = 1))
  }
  expected <- run()
  local_workers()
  expect_identical(run(), expected)
})

test_that("the error names the first fold to fail, however slow its worker", {
  slow_first <- function(formula, data) {
    Sys.sleep(if (1 %in% data$x) 0 else 0.5)
    stop("no fit")
  }
  local_workers()
  expect_refusal(
    compare_predictions(
      model_custom(y ~ x, slow_first),
      small_data(),
      split_loo()
    ),
    "learner",
    "Fold 1 of",
    "no fit"
  )
})
