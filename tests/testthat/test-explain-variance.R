club_covariance <- function(model) {
  clubSandwich::vcovCR(model, seq_len(nobs(model)), "CR2", inverse_var = TRUE)
}

test_that("HC2 equals clubSandwich, with and without weights", {
  skip_if_not_installed("clubSandwich")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- mixed_data(80)
  for (formula in c(y ~ g + x * poly(z, 2), y ~ 0 + x + g + offset(z))) {
    for (weights in list(NULL, d$w)) {
      model <- do.call(lm, list(formula, d, weights = weights))
      explained <- explain_model(formula, d, se = "HC2", weights = weights)
      covariance <- club_covariance(model)
      club <- clubSandwich::coef_test(model, covariance)
      expect_close(vcov(explained), as.matrix(covariance))
      expect_close(
        tidy(explained)[c("df", "p.value")],
        as.data.frame(club)[c("df_Satt", "p_Satt")]
      )

      own <- grep("^g", names(coef(model)))
      # Without an intercept g's coefficients are means, tested for equality.
      constrain <- if (length(own) == 4) {
        clubSandwich::constrain_equal
      } else {
        clubSandwich::constrain_zero
      }
      wald <- clubSandwich::Wald_test(
        model,
        constrain(own),
        covariance,
        test = "HTZ"
      )
      terms <- tidy(explained, "terms")
      expect_close(
        unlist(terms[terms$term == "g", 2:5]),
        c(wald$Fstat, wald$df_num, wald$df_denom, wald$p_val)
      )
    }
  }
})

test_that("classical equals lm(), and HC3 equals sandwich", {
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- mixed_data()
  model <- lm(y ~ x + g + poly(z, 2), d, weights = w)
  classical <- explain_model(model, d, se = "classical", level = 0.9)
  expect_close(as.matrix(tidy(classical)[c(2:4, 6)]), coef(summary(model)))
  expect_equal(
    confint(classical),
    confint(model, level = 0.9),
    tolerance = ROUNDING
  )
  expect_equal(
    confint(classical, "x", 0.99),
    confint(model, "x", 0.99),
    tolerance = ROUNDING
  )
  expect_close(
    tidy(classical, "terms")$p.value,
    drop1(model, test = "F")[-1, "Pr(>F)"]
  )
  expect_close(
    unlist(glance(classical)[2:4]),
    c(113, sigma(model), summary(model)$r.squared)
  )
  skip_if_not_installed("sandwich")
  expect_close(
    vcov(explain_model(model, d, se = "HC3")),
    sandwich::vcovHC(model, "HC3")
  )
})

df_by_formula <- function(x, j) {
  q <- qr.Q(qr(x))
  h <- rowSums(q^2)
  c <- drop(x %*% solve(crossprod(x))[, j])
  a <- c^2 / (1 - h)
  sum(c^2)^2 / (sum(a^2 * (1 - 2 * h)) + sum(crossprod(q, a * q)^2))
}

test_that("degrees of freedom are exact by either route, over many blocks", {
  for (size in list(c(5000, 6), c(700, 90))) {
    d <- gaussian_data(size[[1]], size[[2]])
    d$x2 <- exp(d$x2)
    expected <- vapply(1:4, df_by_formula, 0, x = model.matrix(y ~ ., d))
    expect_close(tidy(explain_model(y ~ ., d, se = "HC2"))$df[1:4], expected)
  }
})

test_that("where exact is slow, only a harmless bound stands in", {
  d <- gaussian_data(12000, 80)
  d$x1 <- c(1, 1, 1, rep(0, 11997))
  exact <- vapply(2:3, df_by_formula, 0, x = model.matrix(y ~ ., d))
  actual <- tidy(explain_model(y ~ ., d))$df[2:3]
  expect_close(actual[[1]], exact[[1]])
  expect_lt(actual[[2]], exact[[2]])
  expect_lt(qt(0.975, actual[[2]]) / qt(0.975, exact[[2]]), 1.001)
})

test_that("leverage one gives NA with the reason, and the rest as without it", {
  d <- small_data()
  d$g[10] <- "c"
  explained <- explain_model(y ~ x + g, d)
  without <- explain_model(y ~ x + g, d[-10, ])
  expect_close(
    tidy(explained)$std.error,
    c(0.1079511, 0.0265965, 0.1225029, NA),
    SEVEN_DIGITS
  )
  expect_close(tidy(explained)[1:3, ], tidy(without))
  expect_close(tidy(explained, "terms")[2, 2:5], tidy(without, "terms")[2, 2:5])
  expect_says(explained, "No robust standard error for gc", "row 10")
})

test_that("a reference level of one row is named, and spoils no joint test", {
  d <- mixed_data()
  d$g[7] <- "odd"
  d$g <- factor(d$g, c("odd", "a", "b", "c", "d"))
  explained <- explain_model(y ~ x + g, d, se = "HC2")
  expect_says(explained, "The reference level of g, odd, has one row")
  expect_close(
    tidy(explained, "terms")[2:5],
    tidy(explain_model(y ~ x + g, d[-7, ], se = "HC2"), "terms")[2:5]
  )
})

test_that("variance inflation equals its definitions", {
  d <- transform(mixed_data(), z = z + x + (g == "b"))
  vif <- tidy(explain_model(y ~ x + z + g, d), "terms")$vif
  expect_close(vif[[1]], 1 / (1 - summary(lm(x ~ z + g, d))$r.squared))
  r <- cor(model.matrix(y ~ x + z + g, d)[, -1])
  expect_close(vif[[3]], det(r[1:2, 1:2]) * det(r[3:5, 3:5]) / det(r))
})

test_that("a factor has the same test with and without an intercept", {
  tests <- function(formula) {
    tidy(explain_model(formula, ToothGrowth), "terms")[2:5]
  }
  expect_close(tests(len ~ 0 + supp + dose), tests(len ~ supp + dose))
})

test_that("the usual accessors answer, and stray arguments are refused", {
  model <- lm(mpg ~ wt, mtcars)
  explained <- explain_model(model, mtcars)
  expect_close(c(df.residual(explained), sigma(explained)), c(30, sigma(model)))
  expect_identical(deparse(formula(explained)), "mpg ~ wt")
  expect_refusal(
    tidy(explained, exponentiate = TRUE),
    "argument",
    "`exponentiate`"
  )
  expect_refusal(vcov(explained, type = "HC3"), "argument", "`type`")
})

test_that("a variance far below the others keeps its digits", {
  withr::local_seed(1)
  d <- data.frame(g = gl(3, 100))
  d$y <- rnorm(300) * c(1, 1, 1e-7)[d$g]
  # HC2's variance of a group's mean is the textbook one.
  expected <- unname(c(tapply(d$y, d$g, sd))) / 10
  x <- explain_model(y ~ 0 + g, d, se = "HC2")
  expect_close(tidy(x)$std.error / expected, rep(1, 3), SEVEN_DIGITS)
  x <- explain_model(y ~ relevel(g, 3), d, se = "HC2")
  expect_close(tidy(x)$std.error[[1]] / expected[[3]], 1, SEVEN_DIGITS)
})
