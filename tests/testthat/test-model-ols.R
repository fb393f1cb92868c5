test_that("hand-worked lines are recovered", {
  weekly <- fit(
    volume ~ week,
    data.frame(week = 1:4, volume = c(102, 109, 121, 128))
  )
  expect_close(coef(weekly), c(92.5, 9))
  expect_close(predict(weekly, data.frame(week = 5)), 137.5)

  d <- data.frame(x = -2:2, z = c(-4, 0, 2, 2, 0), y = c(7, 6, 10, 14, 13))
  expect_close(coef(fit(y ~ z, d))[["z"]], 5 / 6)
  expect_close(coef(fit(y ~ x + z, d)), c(10, 2, 0))
})

test_that("the prostate fit equals the published table", {
  prostate <- reference_data("prostate.csv")
  prostate[1:8] <- scale(prostate[1:8])
  train <- prostate[prostate$train, ]
  table <- tidy(explain_model(lpsa ~ . - train, train, se = "classical"))
  at <- match(c("(Intercept)", "lcavol", "lweight", "svi"), table$term)
  expect_equal(round(table$estimate[at], 3), c(2.465, 0.680, 0.263, 0.305))
  expect_equal(round(table$std.error[at[-1]], 2), c(0.13, 0.10, 0.12))

  split <- split_holdout(test = which(!prostate$train))
  scores <- tidy(compare_predictions(lpsa ~ . - train, prostate, split))
  expect_equal(round(scores$mse[[1]], 3), 0.521)
})

nist_formula <- function(set) {
  degree <- c(Norris = 1, Pontius = 2, Filip = 10)[set]
  if (set == "Longley") {
    y ~ .
  } else if (startsWith(set, "NoInt")) {
    y ~ 0 + x
  } else {
    reformulate(
      sprintf("I(x^%d)", seq_len(if (is.na(degree)) 5 else degree)),
      "y"
    )
  }
}

for (kernel in names(KERNEL_WIDTHS)) {
  test_that(paste("NIST is within a digit of exact arithmetic:", kernel), {
    withr::local_options(twofold.kernel = kernel)
    certified <- reference_data("nist", "certified.csv")
    # Digits that exact rational arithmetic gets from the inputs as doubles.
    possible <- c(
      Norris = 14.1,
      Pontius = 13.5,
      NoInt1 = 14.7,
      NoInt2 = 15,
      Filip = 7.6,
      Longley = 14.6,
      Wampler1 = 15,
      Wampler2 = 13.2,
      Wampler3 = 15,
      Wampler4 = 15,
      Wampler5 = 15
    )
    for (set in names(possible)) {
      truth <- certified[certified$set == set, ]
      data <- reference_data("nist", paste0(set, ".csv"))
      table <- tidy(explain_model(nist_formula(set), data, se = "classical"))
      digits <- -log10(max(abs(table$estimate / truth$estimate - 1)))
      expect_gte(digits, possible[[set]] - 1, label = set)
      # Standard errors are not refined; Filip's condition leaves six digits.
      if (!set %in% c("Wampler1", "Wampler2")) {
        expect_close(
          table$std.error / truth$std_error,
          rep(1, nrow(truth)),
          1e-6
        )
      }
    }
  })
}

test_that("a polynomial with exact data is recovered exactly", {
  d <- data.frame(x = 0:30)
  d$y <- drop(outer(d$x, 0:7, `^`) %*% (1:8))
  # Every value is an integer below 2^53, so the answer is exact in doubles.
  expect_close(coef(fit(y ~ poly(x, 7, raw = TRUE), d)) / 1:8, rep(1, 8), 1e-14)
})

takes_rows <- function(formula, data) {
  model <- model_ols(formula)
  cases <- read_cases(list(model), data)
  fit_design(
    model,
    learn_design(model, cases$forms[[1]], cases)
  )$decomposition$orthogonal
}

test_that("only an ill-conditioned problem takes the orthogonal route", {
  d <- mixed_data()
  expect_false(takes_rows(y ~ x + z + g, d))
  expect_false(takes_rows(y ~ x + z + I(x - z), d))
  expect_true(takes_rows(y ~ x + I(x + 1e-5 * z), d))
  expect_true(takes_rows(y ~ x + I(x + 1e-7 * z), d))
})

test_that("the orthogonal route is right across lanes, blocks and aliases", {
  d <- gaussian_data(2600, 270)
  d$w <- rep_len(1:7, 2600) / 7
  expected <- lm(y ~ . - w, d, weights = w)
  d$x3 <- d$x2 + d$x3 / 2^13
  d <- cbind(d[1:100], copy = d$x7 - d$x9, d[-(1:100)])
  actual <- fit(y ~ ., d, weights = w)
  expect_identical(names(which(is.na(coef(actual)))), "copy")
  # Forming x3 rounded it at 2^13 times the usual 1e-16.
  expect_close(fitted(actual), fitted(expected), 1e-9)
})

test_that("an aliased column is NA and named, and changes nothing else", {
  d <- transform(small_data(), x2 = 2 * x)
  aliased <- fit(y ~ x + x2 + z, d)
  expect_close(coef(aliased)[-3], coef(fit(y ~ x + z, d)))
  expect_true(is.na(coef(aliased)[[3]]))
  expect_says(aliased, "x2 has no coefficient", "other columns (x)")
})

test_that("a prediction that aliasing leaves open is refused", {
  trained <- fit(y ~ x + x2, transform(small_data(), x2 = 2 * x + 1))
  expect_no_warning(predict(trained, data.frame(x = c(0, 50), x2 = c(1, 101))))
  expect_refusal(
    predict(trained, data.frame(x = c(1, 2), x2 = c(3, 3))),
    "level",
    "row 2"
  )
})

test_that("a constant column is aliased despite weights and rounding", {
  d <- transform(small_data(), k = 0.1, r = rep(c(0.1 + 0.2, 0.3), 5))
  actual <- fit(y ~ k + x + r, d, weights = w / 7)
  expect_close(coef(actual)[c(1, 3)], coef(lm(y ~ x, d, weights = w)))
  expect_true(all(is.na(coef(actual)[c("k", "r")])))
  expect_says(actual, "k and r have no coefficient", "constant")
})

test_that("rank at two million rows is as at ten", {
  for (n in c(10, 2e6)) {
    d <- data.frame(x = sin(seq_len(n)), a = rep_len(c(1, 0, 0), n))
    d$b <- 1 - d$a
    d$f <- factor(rep_len(c("p", "q"), n), c("unused", "p", "q"))
    d$near <- d$x + 1e-6 * cos(seq_len(n))
    d$y <- cos(3 * seq_len(n))
    expect_identical(names(which(is.na(coef(fit(y ~ x + a + b + f, d))))), "b")
    expect_identical(
      names(which(is.na(coef(fit(y ~ x + near + a + b, d))))),
      "b"
    )
  }
})

test_that("the origin and units of a column do not matter", {
  d <- small_data()
  expected <- coef(fit(y ~ x + z, d))
  expect_close(coef(fit(y ~ I(x + 1e12) + z, d))[-1], expected[-1])
  expect_close(
    coef(fit(y ~ I(x * 1e-30) + I(z * 1e30), d)) * c(1, 1e-30, 1e30),
    expected
  )
})

test_that("designs that are too large are refused before they are built", {
  expect_refusal(
    fit(y ~ ., gaussian_data(10, 12)),
    "rows",
    "13 coefficients",
    "10 rows"
  )
  d <- data.frame(y = sin(1:30000), id = rep(1:6000, 5))
  expect_refusal(
    fit(y ~ factor(id), d),
    "limit",
    "5,999 columns",
    "`factor(id)`"
  )
  expect_refusal(fit(y ~ 0, d), "formula", "no terms")
})
