test_that("a model keeps the values its formula had when it was made", {
  models <- list()
  for (degree in 1:3) {
    models[[degree]] <- model_ols(y ~ poly(x, degree))
  }
  expect_identical(
    lengths(lapply(models, function(m) coef(fit(m, small_data())))),
    2:4
  )
})

test_that("users' functions are captured whole, recursive ones too", {
  model <- local({
    power <- 3
    raise <- function(x, k = power) if (k == 0) 1 else x * raise(x, k - 1)
    model_ols(y ~ raise(x))
  })
  environment(model$formula) <- unserialize(serialize(
    environment(model$formula),
    NULL
  ))
  expect_close(
    coef(fit(model, small_data())),
    coef(lm(y ~ I(x^3), small_data()))
  )
})

test_that("results hold nothing else of the caller's", {
  analyse <- function() {
    unrelated <- x <- w <- "SECRET"
    shift <- function(v) {
      unrelated <- 1
      v + unrelated
    }
    d <- transform(small_data(), note = "SECRET")
    list(
      fit(y ~ shift(x), d),
      explain_model(lm(y ~ log(x), d, weights = w), d),
      compare_predictions(
        y ~ shift(x),
        d,
        split_kfold(2, group = g),
        weights = d$w
      )
    )
  }
  for (result in analyse()) {
    expect_length(grepRaw("SECRET", serialize(result, NULL), fixed = TRUE), 0)
    expect_identical(
      format(unserialize(serialize(result, NULL))),
      format(result)
    )
  }
})
