codings <- function(d) {
  list(
    d,
    transform(
      d,
      wool = relevel(d$wool, "B"),
      tension = relevel(d$tension, "H")
    ),
    transform(d, tension = ordered(d$tension))
  )
}

test_that("a cell that training lacks is refused, or gets no interaction", {
  for (d in codings(warpbreaks)) {
    lacking <- d$wool == "B" & d$tension == "H"
    expected <- predict(
      lm(breaks ~ wool + tension, d[!lacking, ]),
      d[lacking, ]
    )
    formula <- breaks ~ wool * tension
    models <- list(
      formula,
      model_stepwise(formula, size = 3),
      model_ridge(formula, 0)
    )
    for (model in models) {
      trained <- fit(model, d[!lacking, ])
      expect_refusal(predict(trained, d), "level", "combination", "rows 46")
      predicted <- predict(trained, d, unseen = "average")
      expect_close(predicted[lacking], expected)
      expect_close(predicted[!lacking], fitted(trained))
      split <- split_holdout(test = which(lacking))
      expect_close(held_out(model, d, split), expected)
      expect_says(compare_predictions(model, d, split), "could not determine")
    }
  }
})

test_that("in folds, no prediction depends on the coding", {
  d <- transform(warpbreaks, x = sin(1:54))[-c(1:8, 47:54), ]
  predicted <- lapply(codings(d), function(data) {
    held_out(breaks ~ wool * tension + x:wool, data, split_loo())
  })
  expect_close(predicted[[2]], predicted[[1]], REFIT)
  expect_close(predicted[[3]], predicted[[1]], REFIT)
})
