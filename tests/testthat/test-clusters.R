# Small problems take the exact routes. These tests shut them, so that the
# routes for large problems can be held against them.
local_limit <- function(name, values, env = parent.frame()) {
  namespace <- asNamespace("twofold")
  rlang::env_binding_unlock(namespace, name)
  limit <- replace(namespace[[name]], names(values), values)
  binding <- setNames(list(limit), name)
  rlang::local_bindings(!!!binding, .env = namespace, .frame = env)
}

unrotated <- function(code) {
  local_limit("MOST_ROTATED", c(values = 0, clusters = 0))
  code
}

large_panel <- function(seed) {
  withr::local_seed(seed)
  d <- data.frame(
    firm = sample(40, 500, TRUE, 1:40),
    year = sample(8, 500, TRUE)
  )
  d <- transform(d, x = rt(500, 4), z = rnorm(500), w = runif(500, 0.5, 4))
  d$g <- factor(sample(6, 500, TRUE))
  d$state <- d$firm %/% 4
  d$site <- ifelse(d$firm < 12, d$firm, sample(30, 500, TRUE))
  d$once <- factor(ifelse(d$state == 3, sample(3, 500, TRUE), 0))
  d$y <- d$x + rnorm(40)[d$firm] + rnorm(500) * (1 + abs(d$z))
  d
}

test_that("Lanczos's method gives what rotation gives", {
  d <- large_panel(1)
  formulas <- c(
    y ~ x + z,
    y ~ x + g + factor(year),
    y ~ x + g + once + factor(state),
    y ~ x + z | firm,
    y ~ x + g + once | firm + year
  )
  for (formula in formulas) {
    for (by in c("firm", "state", "year", "site")) {
      for (se in c("auto", "CR3")) {
        run <- function() {
          x <- explain_model(
            formula,
            d,
            se = se,
            cluster = d[[by]],
            weights = w
          )
          list(tidy(x), vcov(x), tidy(x, "terms"))
        }
        expect_equal(unrotated(run()), run(), tolerance = REFIT)
      }
    }
  }
})

test_that("it equals clubSandwich where a factor crosses the clusters", {
  skip_if_not_installed("clubSandwich")
  d <- large_panel(2)
  ours <- unrotated(explain_model(
    y ~ x + z | firm + year,
    d,
    se = "CR2",
    cluster = year
  ))
  theirs <- clubSandwich::coef_test(
    lm(y ~ x + z + factor(firm) + factor(year), d),
    "CR2",
    cluster = d$year,
    coefs = c("x", "z")
  )
  expect_close(tidy(ours)$std.error, theirs$SE, REFIT)
  expect_close(tidy(ours)$df, theirs$df_Satt, REFIT)
})

test_that("bounded df are cautious, and widen intervals by under 0.1%", {
  withr::local_seed(3)
  sizes <- c(12, 3, 5, 9, 20, 30, 60, 200, 900, 1500)
  d <- data.frame(g = factor(rep(seq_along(sizes), sizes)))
  d <- transform(d, x = rlnorm(nrow(d), sdlog = 1.5), y = rnorm(nrow(d)))
  d$family <- sample(900, nrow(d), TRUE)
  for (formula in c(y ~ g + x, y ~ x | g)) {
    for (cluster in list(NULL, d$family)) {
      df <- function() {
        tidy(explain_model(formula, d, se = "HC2", cluster = cluster))$df
      }
      exact <- df()
      bounded <- local({
        local_limit("MOST_DF_COST", c(needless = 0, useful = 0))
        local_limit("MOST_HEAVY", c(rows = 300))
        unrotated(df())
      })
      expect_true(all(bounded <= exact * (1 + ROUNDING)))
      expect_false(identical(bounded, exact))
      expect_lt(max(qt(0.975, bounded) / qt(0.975, exact)), 1.001)
    }
  }
})

test_that("settled df are cautious, and ample or within 1% of the exact", {
  withr::local_seed(5)
  n <- 24000
  d <- data.frame(x = rnorm(n), z = rlnorm(n, sdlog = 2), y = rnorm(n))
  d$g <- sample(letters[1:4], n, TRUE, c(1, 20, 40, 400))
  for (cluster in list(NULL, seq_len(n) %/% 2)) {
    df <- function() {
      x <- explain_model(y ~ x + z + g, d, se = "HC2", cluster = cluster)
      c(tidy(x)$df, tidy(x, "terms")$den.df)
    }
    settled <- df()
    exact <- local({
      local_limit("SETTLED_DF", c(ample = Inf, ratio = 0))
      df()
    })
    expect_true(all(settled <= exact * (1 + ROUNDING)))
    expect_false(identical(settled, exact))
    expect_true(all(settled > 5000 | settled > exact / 1.011))
    expect_lt(max(qt(0.975, settled) / qt(0.975, exact)), 1.00025)
  }
})

test_that("a joint test of many levels is as on dense columns", {
  withr::local_seed(4)
  d <- data.frame(
    g = factor(sample(60, 6000, TRUE)),
    x = rnorm(6000),
    y = rnorm(6000)
  )
  d$columns <- model.matrix(~g, d)[, -1]
  d$family <- sample(3000, 6000, TRUE)
  for (cluster in list(NULL, d$family)) {
    test <- function(formula) {
      tidy(explain_model(formula, d, cluster = cluster), "terms")[-1]
    }
    expect_close(test(y ~ g + x), test(y ~ columns + x), REFIT)
  }
  classical <- tidy(explain_model(y ~ g + x, d, se = "classical"), "terms")
  expect_close(
    classical$statistic,
    drop1(lm(y ~ g + x, d), test = "F")$`F value`[-1]
  )
  # With two terms, the generalised VIF is 1 / (1 - R-squared) for both.
  expect_close(classical$vif, rep(1 / (1 - summary(lm(x ~ g, d))$r.squared), 2))
})
