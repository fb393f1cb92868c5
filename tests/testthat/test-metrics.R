chances <- function(n = 200, seed = 1) {
  withr::local_seed(seed)
  x <- rnorm(n)
  data.frame(
    y = rbinom(n, 1, plogis(x - 1)),
    a = plogis(x - 1),
    b = round(plogis(x + rnorm(n)), 1) * 0.9 + 0.05,
    w = sample(1:4, n, TRUE),
    e = runif(n, 0.1, 1)
  )
}

scores_of <- function(...) tidy(score_predictions(...))

test_that("hand-worked scores", {
  y <- c(0, 0, 0, 1, 1, 1)
  p <- c(0.8, 0.6, 0.4, 0.4, 0.3, 0.7)
  table <- scores_of(y, p, "auc")
  expect_close(table$auc, c(2.5 / 9, 0.5))
  expect_close(table$log.loss[[1]], -mean(dbinom(y, 1, p, log = TRUE)))
  expect_close(table$deviance, 2 * table$log.loss)
  expect_close(table$gini, (2 * table$auc - 1) / 2)
  expect_close(scores_of(y, p, "gini")$gini, table$gini)
  expect_close(scores_of(rep(0:1, 5), rep(0.2, 10), "brier")$brier[[1]], 0.34)

  exposure <- c(1, 10, 2, 20, 5)
  claims <- c(1, 12, 3, 33, 10)
  table <- scores_of(claims, exposure, poisson, exposure = exposure)
  expect_close(5 * table$deviance[[2]], 1.808369, SEVEN_DIGITS)
  expect_equal(table$gini, c(0, 0))
})

test_that("every deviance is that of the family", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("statmod")
  d <- chances()
  families <- list(
    poisson(),
    Gamma(),
    gaussian(),
    inverse.gaussian("log"),
    MASS::negative.binomial(2),
    statmod::tweedie(1.3, 0)
  )
  for (family in families) {
    expect_close(
      scores_of(d$w, d$a, family, weights = d$e)$deviance[[1]],
      sum(family$dev.resids(d$w, d$a, d$e)) / sum(d$e)
    )
  }
})

test_that("the AUC and its variances are DeLong's", {
  skip_if_not_installed("pROC")
  d <- chances()
  curves <- lapply(d[c("a", "b")], function(p) {
    pROC::roc(d$y, p, levels = 0:1, direction = "<")
  })
  table <- scores_of(d$y, d[c("a", "b")], "auc", reference = "a")
  expect_close(table$auc[1:2], vapply(curves, function(x) c(x$auc), 0))
  losses <- lapply(d[c("a", "b")], function(p) {
    AUC_LOSS$of(as.double(d$y), cbind(p), NULL)
  })
  expect_close(loss_spread(losses$b, NULL)[["se"]]^2, pROC::var(curves$b))
  spread <- loss_spread(losses$b, NULL, less = losses$a)
  z <- pROC::roc.test(curves$b, curves$a, method = "delong")$statistic
  expect_close(table$diff[[2]] / spread[["se"]], z)
  expect_close(
    table$diff.high[[2]] - table$diff[[2]],
    qt(0.975, spread[["df"]]) * spread[["se"]]
  )
  # Against the baseline, the limits are the model's own.
  expect_close(table$diff.low[[3]], 0.5 - table$conf.high[[1]])
})

test_that("scores of any sign and closeness are put in order", {
  withr::local_seed(1)
  y <- rbinom(3000, 1, 0.4)
  for (p in list(rnorm(3000), 0.3 + runif(3000) * 1e-12, c(0, -0, 1e-30))) {
    p <- rep_len(p, 3000)
    pairs <- sum(rank(p)[y == 1]) - choose(sum(y) + 1, 2)
    expect_close(scores_of(y, p, "auc")$auc[[1]], pairs / sum(y) / sum(1 - y))
  }
})

test_that("the Gini is twice the area under the diagonal", {
  d <- chances()
  claims <- d$y * d$w^2
  table <- scores_of(claims, d$b * d$e, "gini", weights = d$w, exposure = d$e)
  lorenz <- rbind(0, apply(rowsum(d$w * cbind(d$e, claims), d$b), 2, cumsum))
  lorenz <- t(t(lorenz) / lorenz[nrow(lorenz), ])
  area <- sum(diff(lorenz[, 1]) * (lorenz[-1, 2] - diff(lorenz[, 2]) / 2))
  expect_close(table$gini, c(1 - 2 * area, 0))
})

test_that("grouped rows score as if expanded", {
  events <- c(1, 3, 2, 9)
  trials <- c(10, 8, 4, 12)
  p <- plogis(-2.8507393 + 0.9991664 * 1:4)
  counts <- cbind(events, trials - events)
  grouped <- scores_of(counts, p)
  expect_close(grouped$auc[[1]], 0.7947368, SEVEN_DIGITS)
  expect_close(grouped$brier[[1]], 0.179127, 1e-5) # It has six digits.
  expanded <- scores_of(rep(rep(1:0, 4), t(counts)), rep(p, trials), "log_loss")
  scores <- seq_len(match("gini", names(grouped)))
  expect_equal(grouped[scores], expanded[scores])
  expect_equal(
    scores_of(events / trials, p, weights = trials, family = binomial),
    grouped
  )
})

test_that("the event is the second level, or the one named", {
  d <- chances()
  y <- factor(d$y, 1:0, c("died", "lived"))
  expect_says(score_predictions(y, 1 - d$a), "observed = \"lived\"", "Log loss")
  expect_equal(
    scores_of(y, d$a, event = "died"),
    scores_of(d$y, d$a, "log_loss")
  )
  y[[3]] <- NA
  expect_equal(
    scores_of(as.character(y), 1 - d$a),
    scores_of(1 - d$y[-3], 1 - d$a[-3], "log_loss")
  )
})

test_that("an infinite loss is shown, and leaves the others' intervals", {
  d <- chances()
  row <- which(d$y == 1)[[2]]
  d$b[[row]] <- 0
  both <- score_predictions(d$y, d[c("b", "a")], "log_loss")
  expect_equal(tidy(both)$log.loss[[1]], Inf)
  expect_equal(
    tidy(both)[-1, ],
    scores_of(d$y, d["a"], "log_loss"),
    ignore_attr = TRUE
  )
  expect_says(both, "infinite for b", paste("predicts 0 in row", row))
  against <- score_predictions(d$y, d[c("b", "a")], "log_loss", "b")
  expect_equal(tidy(against)$diff, c(0, -Inf, -Inf))
  expect_says(score_predictions(d$y, d$b, "log_loss"), "Inf")
  expect_says(score_predictions(d$w, d$a - 0.1, poisson), "is infinite", "RMSE")
  # Certainty that proves right costs nothing.
  expect_equal(scores_of(d$y, d$y, "log_loss")$log.loss[[1]], 0)
})

test_that("few events earn wide intervals, or none", {
  perfect <- scores_of(rep(0:1, c(30, 5)), 1:35 / 36, "auc")
  expect_close(perfect$conf.low[[1]], 1 - (1 - 0.025^(1 / 5)) / 2)
  expect_close(perfect$diff.high[[2]], 0.5 - perfect$conf.low[[1]])
  two <- score_predictions(rep(0:1, c(30, 2)), 1:32 / 33, "auc")
  expect_says(two, "highest AUC", "at least 3 scored rows with an event")
  none <- rep(0, 9)
  expect_true(is.na(scores_of(none, 1:9 / 10, "brier")$auc[[1]]))
  expect_refusal(scores_of(none, 1:9 / 10, "auc"), "rows", "every scored one")
})

test_that("a metric must suit the outcome", {
  expect_refusal(scores_of(1:4, 1:4, "auc"), "response", "rows 2, 3 and 4")
  expect_refusal(scores_of(-1:2, 1:4, "gini"), "response", "negative in row 1")
  expect_refusal(scores_of(0:3, 1:4, "gamma"), "response", "above 0")
  expect_refusal(scores_of(1:4, 1:4, exposure = 0:3), "argument", "row 1")
})

test_that("digits follow the size of the differences", {
  withr::local_seed(1)
  y <- rnorm(2000)
  close <- score_predictions(y, list(a = y / 2, b = y / 2 - 1e-5 * y))
  expect_says(close, "predicts better than b")
  expect_omits(close, "[0.000, ", "+0.000 ")
  expect_match(one_line(close), "[+]0[.]0000(09|10)")
})

test_that("each metric ranks a comparison", {
  for (name in names(ALL_METRICS)) {
    x <- compare_predictions(
      am ~ qsec,
      mtcars,
      metric = name,
      family = binomial
    )
    expect_true(all(is.finite(tidy(x)[[chartr("_", ".", name)]])))
    expect_output(print(x), metric_of(x)$label, ignore.case = TRUE)
  }
})
