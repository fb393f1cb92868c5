test_that("objects saved in each format still print and work", {
  for (file in list.files(test_path("fixtures"), full.names = TRUE)) {
    saved <- readRDS(file)
    for (name in names(saved$objects)) {
      object <- saved$objects[[name]]
      expect_output(print(object))
      expect_close(use_result(object), saved$numbers[[name]], REFIT)
    }
  }
})

test_that("the fixtures hold every class, in the present format", {
  describe <- function(objects) {
    lapply(objects, function(x) list(class(x), names(x)))
  }
  saved <- readRDS(test_path("fixtures", "format-1.rds"))$objects
  expect_identical(describe(every_result()), describe(saved))
  methods <- getNamespaceInfo("twofold", "S3methods")
  reported <- methods[methods[, 1] == "report", 2]
  expect_setequal(intersect(reported, unlist(lapply(saved, class))), reported)
  for (x in saved) {
    expect_identical(
      unclass(x)[["format_version"]] %||% attr(x, "format_version"),
      1L
    )
  }
})

test_that("every result works in a new R process", {
  skip_on_cran()
  objects <- every_result()
  file <- withr::local_tempfile()
  saveRDS(objects, file)
  script <- withr::local_tempfile(
    lines = c(
      "library(twofold)",
      "helpers <- lapply(commandArgs(TRUE)[-1], source)",
      "file <- commandArgs(TRUE)[[1]]",
      "objects <- readRDS(file)",
      "use <- function(x) list(format(x), use_result(x))",
      "saveRDS(lapply(objects, use), file)"
    )
  )
  helpers <- test_path(c("helper.R", "helper-doors.R"))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
  )
  system2(
    file.path(R.home("bin"), "Rscript"),
    shQuote(c(script, file, helpers))
  )
  expect_identical(
    readRDS(file),
    lapply(objects, function(x) list(format(x), use_result(x)))
  )
})

test_that("no result holds an unrelated variable of its caller", {
  results <- local({
    secret <- "a password that no model uses"
    d <- transform(mixed_data(40), site = 1:10)
    squared <- function(x) x^2
    formula <- y ~ x + squared(z)
    learner <- model_custom(formula, function(formula, data) lm(formula, data))
    c(
      lapply(doors(), function(door) door(formula, d)),
      list(
        fit(learner, d, group = site),
        explain_model(lm(formula, d, weights = w), d, cluster = ~site),
        reserve_test(d, group = site),
        split_rolling(site),
        truth_custom(
          function(n) data.frame(x = squared(runif(n))),
          function(d) d$x
        )
      )
    )
  })
  for (result in results) {
    expect_length(grepRaw("a password", serialize(result, NULL)), 0)
  }
})
