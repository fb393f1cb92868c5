firms <- function() {
  data.frame(
    y = 10 + sin(1:60) + 1:60 / 20,
    x = 5 + cos(1:60 * 2),
    w = 1 + 1:60 %% 4,
    g = c("north", "south", "east"),
    firm = paste0("c", rep(1:12, each = 5))
  )
}

spoil <- function(name, value, d = firms()) {
  d[[name]][[3]] <- value
  d
}

test_that("the escapes of a formula give what lm() gives", {
  d <- spoil("g", "NA", spoil("x", 999, spoil("y", 9999)))[c("y", "x", "g")]
  expect_refusal(fit(y ~ x, d), "value", "`I(y)` in place of `y`")
  expect_refusal(fit(I(y) ~ ., d), "value", "`(. - x + I(x))` in place")
  expect_refusal(fit(I(y) ~ I(x) + g, d), "text", "`factor(g)` in place of `g`")
  trained <- fit(log(I(y)) ~ ((. - x + I(x)) - g + factor(g)), d)
  reference <- lm(log(y) ~ ., d)
  expect_close(
    predict(trained, d, scale = "original", back_transform = "median"),
    exp(fitted(reference))
  )
  d[] <- lapply(d, I)
  expect_close(predict(fit(log(y) ~ ., d), d), fitted(reference))
})

test_that("a term allows for a code only in its own columns and model", {
  d <- spoil("x", -999)
  expect_equal(nobs(fit(y ~ ifelse(x < 0, NA, x), d)), 59)
  expect_length(coef(fit(y ~ ifelse(x == -999, 0, x), d)), 2)
  expect_refusal(fit(y ~ x + ifelse(w == -999, 0, w), d), "value", "`x`")
  expect_refusal(fit(y ~ poly(x, 2), d), "value", "`x`")
  expect_refusal(compare_fits(list(y ~ I(x), y ~ x), d), "value", "`x`")
})

test_that("new data are judged beside the training rows", {
  d <- firms()
  trained <- explain_model(y ~ x + w + g, d)
  truth <- truth_from_data(y ~ x + g, d)
  for (door in list(
    function(new) predict(trained, new, unseen = "average"),
    function(new) predict(trained, new, "prediction"),
    function(new) augment(trained, newdata = new, unseen = "average"),
    function(new) compare_fits(list(y ~ x, y ~ x + g), d, at = new),
    function(new) explain_contrast(trained, "w", at = new),
    function(new) {
      simulate_bias_variance(y ~ x, truth, reps = 3, at = new, seed = 1)
    }
  )) {
    expect_refusal(door(spoil("x", -999)[3, ]), "value", "wrap `x` in `I()`")
    expect_no_error(door(transform(d[3, ], x = I(-999))))
    expect_equal(door(spoil("g", "east ")[3, ])[[1]], door(d[3, ])[[1]])
  }
  average <- function(new) predict(trained, new, unseen = "average")
  for (word in c("N/A", "East")) {
    expect_refusal(average(spoil("g", word)[3, ]), "text", word)
    expect_equal(
      average(transform(d[3, ], g = I(word))),
      average(spoil("g", "west")[3, ])
    )
  }
})

test_that("clusters, groups and folds are read as categories are", {
  d <- firms()
  se <- function(...) tidy(explain_model(y ~ x, ...))$std.error
  padded <- spoil("firm", "c1 ")
  expect_equal(se(padded, cluster = firm), se(d, cluster = firm))
  expect_equal(se(d, cluster = padded$firm), se(d, cluster = firm))
  expect_equal(split_manual(padded$firm), split_manual(d$firm))
  apart <- se(spoil("firm", "other"), cluster = firm)
  for (label in c("C1", "N/A")) {
    bad <- spoil("firm", label)
    expect_refusal(se(bad, cluster = firm), "text", "`cluster = factor(firm)`")
    expect_refusal(se(d, cluster = bad$firm), "text", "factor(bad$firm)")
    expect_refusal(se(bad, cluster = paste(firm, g)), "text", label)
    expect_refusal(reserve_test(bad, group = "firm"), "text", "column `firm`")
    expect_no_error(reserve_test(within(bad, firm <- I(firm)), group = "firm"))
    expect_refusal(
      compare_predictions(y ~ x, bad, split_kfold(3, group = firm)),
      "text",
      label
    )
    expect_refusal(split_manual(bad$firm), "text", "wrap `folds` in `I()`")
    expect_equal(se(bad, cluster = factor(firm)), apart)
    expect_equal(se(d, cluster = factor(bad$firm)), apart)
    expect_equal(max(split_manual(I(bad$firm))$labels), 13)
    # The escape keeps the column out of `.`, and stays with the fit.
    trained <- fit(y ~ ., bad, group = factor(firm))
    expect_length(coef(fit(trained, bad[-1, ])), 5)
  }
  id <- replace(rep(1:12, each = 5), 3, -99)
  expect_refusal(se(d, cluster = id), "value", "`cluster = I(id)`")
  expect_equal(se(d, cluster = I(id)), apart)
})

test_that("weights and predictions made elsewhere are checked", {
  d <- spoil("w", 999)
  expect_refusal(fit(y ~ x, d, weights = w), "value", "`weights = I(w)`")
  expect_refusal(fit(y ~ x, d, weights = 1 / w), "value", "`w` is 999")
  expect_close(coef(fit(y ~ x, d, I(w))), coef(lm(y ~ x, d, weights = w)))
  expect_refusal(fit(y ~ x, spoil("w", "n/a"), w), "text", "as.numeric(w)")
  expect_refusal(score_predictions(d$w, d$x), "value", "`observed` is 999")
  expect_refusal(score_predictions(d$y, d["w"]), "value", "`w` is 999")
  expect_refusal(score_predictions(d$y, d$x, weights = d$w), "value", "999")
  expect_refusal(score_predictions(c(d$y, sum(d$y)), 0:60), "rows", "Row 61")
  scored <- score_predictions(I(d$w), I(d["w"]), weights = I(d$w))
  expect_equal(min(tidy(scored)$rmse), 0)
})

test_that("what a simulation draws is not checked", {
  d <- spoil("x", 999)
  expect_refusal(truth_from_data(y ~ w, d, others = "x"), "value", "`x`")
  truth <- truth_from_data(y ~ w, transform(d, x = I(x)), others = "x")
  expect_no_error(simulate_bias_variance(y ~ x, truth, 30, reps = 3, seed = 1))
})
