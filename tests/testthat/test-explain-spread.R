long_tailed <- function(n = 300) {
  withr::local_seed(2)
  d <- data.frame(x = rlnorm(n), z = rnorm(n), w = runif(n, 1, 3))
  d$site <- rep_len(1:40, n)
  transform(d, y = d$x + d$z + d$x * (rexp(n) - 1))
}

# The rule of vignette("methods"), from lm(), for each coefficient.
auto_df_by_hand <- function(d, df, root = 1, cluster = seq_len(nrow(d))) {
  x <- root * model.matrix(~ x + z, d)
  model <- lm(root * d$y ~ 0 + x)
  h <- hatvalues(model)
  size <- abs(resid(model)) / sqrt(1 - h)
  sizes <- lm(size ~ x)
  alike <- sum(rowsum(resid(sizes), cluster)^2) / deviance(sizes)
  f <- summary(sizes)$fstatistic[[1]] / max(alike, 1)
  s <- pmax(1 + (1 - 2 / f) * (fitted(sizes) / mean(size) - 1), 0.25)
  variance <- drop(rowsum(h * s^2, cluster) / rowsum(h, cluster))
  even <- rowsum((x %*% solve(crossprod(x)))^2, cluster)
  share <- function(u) colSums(u^2) / colSums(u)^2
  excess <- pmax(share(even * variance) - share(even), 0)
  kurtosis <- mean(resid(model)^4) / mean(resid(model)^2)^2
  tails <- 0.1 * max(kurtosis - 12, 0) * nrow(even) / nrow(d) * share(even)
  pmin(df, pmax(1 / (1 / df + pmax(2 * excess * (f > 2), tails)), 1.75))
}

test_that("long tails cost degrees of freedom under an even spread too", {
  withr::local_seed(3)
  d <- data.frame(
    x = rbinom(500, 1, 0.1),
    z = rnorm(500),
    y = rlnorm(500, 0, 1.5)
  )
  plain <- tidy(explain_model(y ~ x + z, d, se = "HC2"))
  auto <- tidy(explain_model(y ~ x + z, d))
  expect_close(auto$df, auto_df_by_hand(d, plain$df))
  expect_lt(auto$df[[2]], plain$df[[2]] / 2)
})

test_that("auto keeps HC2's standard errors, and takes the stated df", {
  d <- long_tailed()
  for (weights in list(NULL, d$w)) {
    for (cluster in list(NULL, d$site)) {
      by <- function(se) {
        tidy(explain_model(y ~ x + z, d, NULL, se, cluster, weights = weights))
      }
      plain <- by("HC2")
      expect_identical(by("auto")$std.error, plain$std.error)
      expect_close(
        by("auto")$df,
        auto_df_by_hand(d, plain$df, sqrt(weights %||% 1), cluster %||% 1:300)
      )
      expect_lt(by("auto")$df[[2]], plain$df[[2]] / 2)
    }
  }
})

test_that("contrasts and adjustments get the same degrees of freedom", {
  d <- long_tailed()
  explained <- explain_model(y ~ x + z, d)
  df <- tidy(explained)$df[[2]]
  expect_close(tidy(explain_contrast(explained, "x", 1, 3))$df, df)
  expect_close(tidy(explain_adjustment(y ~ x, d, "z"))$df[[2]], df)
})

test_that("under an even spread auto is HC2", {
  d <- transform(long_tailed(), y = x + sin(1:300))
  expect_identical(
    tidy(explain_model(y ~ x + z, d)),
    tidy(explain_model(y ~ x + z, d, se = "HC2"))
  )
})

test_that("a joint test on too few degrees of freedom is no finding", {
  d <- mixed_data()
  d$y <- d$y + 50 * (d$g == "b")
  d$site <- rep(1:5, 24)
  by <- function(se) explain_model(y ~ g + x, d, "g", se, site)
  test <- tidy(by("HC2"), "terms")[1, ]
  expect_true(test$den.df < 3 && test$p.value < 0.05)
  expect_true(is.na(tidy(by("auto"), "terms")$p.value[[1]]))
  for (se in c("auto", "HC2")) {
    expect_says(by(se), "can't support a joint test of g")
    expect_omits(by(se), "g is associated")
  }
})

test_that("lmtest gives the explanation's own tests and intervals", {
  skip_if_not_installed("lmtest")
  d <- transform(long_tailed(), twice = 2 * w)
  explained <- explain_model(y ~ x + z + w + twice, d, cluster = site)
  tests <- lmtest::coeftest(explained)
  expect_equal(unname(tests[, 4]), tidy(explained)$p.value)
  expect_equal(confint(tests), confint(explained))
  expect_equal(
    lmtest::coefci(explained, "x", 0.9),
    confint(explained, "x", 0.9)
  )
  expect_close(
    lmtest::coeftest(explained, df = Inf)["x", 4],
    2 * pnorm(-abs(tidy(explained)$statistic[[2]]))
  )
})
