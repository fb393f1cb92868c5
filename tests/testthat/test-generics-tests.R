d <- generics_data()
pairs <- generics_pairs(d)
whole <- na.omit(d)

# Both fits stop within about 1e-7 of the same maximum.
expect_table <- function(own, r, info = NULL) {
  expect_equal(
    as.data.frame(own),
    as.data.frame(r),
    tolerance = 1e-6,
    ignore_attr = "heading",
    info = info
  )
}

test_that("likelihoods and influence are those of lm() and glm()", {
  for (name in names(pairs)) {
    own <- pairs[[name]]$own
    r <- pairs[[name]]$r
    plain <- fit(own, d)
    each <- c(deviance, hatvalues, rstandard, rstudent, cooks.distance)
    if (name != "quasi") {
      each <- c(each, AIC, extractAIC, \(x) extractAIC(x, k = 3))
      each <- c(each, \(x) c(logLik(x)))
      expect_equal(BIC(own), BIC(update(r, na.action = na.omit)))
    }
    for (f in each) {
      expected <- unname(f(r))
      expected[is.na(d$x) & length(expected) == nrow(d)] <- NA
      expected <- expected[seq_along(f(r))]
      expect_equal(f(own), expected, tolerance = 1e-6, info = name)
      expect_equal(f(plain), expected, tolerance = 1e-6, info = name)
    }
    if (!name %in% c("aliased", "absorbed")) {
      expect_equal(coef(summary(own)), coef(summary(r)), tolerance = 1e-6)
      expect_equal(variable.names(own), names(coef(r)))
    }
  }
  expect_equal(
    rstandard(pairs$crossed$own, type = "predictive"),
    unname(rstandard(pairs$crossed$r, type = "predictive"))
  )
  expect_equal(case.names(pairs$plain$own), row.names(whole))
})

test_that("classical tables are R's own", {
  for (name in names(pairs)) {
    own <- pairs[[name]]$own
    r <- update(pairs[[name]]$r, data = whole, na.action = na.omit)
    for (test in c("F", "Chisq", "none")) {
      expected <- suppressWarnings(drop1(r, test = test))
      found <- drop1(own, test = test)
      expect_table(found, expected[row.names(found), ], name)
    }
    if (inherits(r, "glm")) {
      test <- if (name %in% c("quasi", "gamma")) "F" else "Chisq"
      expect_table(anova(own), anova(r, test = test), name)
      expect_table(
        anova(update(own, . ~ . - g), own),
        anova(update(r, . ~ . - g), r, test = test)
      )
    } else if (name != "absorbed") {
      expect_table(anova(own), anova(r), name)
    }
  }
  formulas <- c(y ~ z, y ~ poly(z, 3), y ~ poly(z, 2), y ~ poly(z, 3) + g)
  expect_table(
    do.call(anova, lapply(formulas, explain_model, d, se = "classical")),
    do.call(anova, lapply(formulas, lm, d))
  )
  expect_table(
    anova(pairs$absorbed$own),
    anova(lm(y ~ factor(firm) + s + x * g, d, weights = w))[-(1:2), ]
  )
  expect_table(
    drop1(pairs$offset$own, ~.),
    drop1(pairs$offset$r, ~., test = "F")
  )
  expect_table(drop1(fit(y ~ z + g, d)), drop1(lm(y ~ z + g, d)))
})

test_that("negative binomial models are compared at their own thetas", {
  skip_if_not_installed("MASS")
  formulas <- c(breaks ~ wool, breaks ~ wool + tension)
  own <- lapply(
    formulas,
    explain_model,
    warpbreaks,
    se = "classical",
    family = "negbin"
  )
  r <- lapply(formulas, MASS::glm.nb, warpbreaks)
  # glm.nb() stops when theta moves by under 1e-4.
  same <- function(a, b) {
    expect_equal(a, b, tolerance = 1e-4, ignore_attr = TRUE)
  }
  same(do.call(anova, own)$Deviance, do.call(anova, r)[["LR stat."]])
  same(drop1(own[[2]]), drop1(r[[2]], test = "Chisq"))
  same(rstudent(own[[2]]), rstudent(r[[2]]))
  same(AIC(own[[2]]), AIC(r[[2]]))
})

test_that("robust tests are Wald tests with the explanation's variance", {
  wald <- function(x, combinations, null = 0) {
    estimates <- combinations %*% coef(x) - null
    variance <- combinations %*% vcov(x) %*% t(combinations)
    mean(estimates * solve(variance, estimates))
  }
  for (family in list(NULL, poisson)) {
    explain <- function(formula) {
      explain_model(formula, whole, se = "HC1", cluster = firm, family = family)
    }
    large <- explain(count ~ x + z + g)
    f <- function(small, x = large) anova(explain(small), x)$F[[2]]
    picks <- diag(5)
    expect_equal(f(count ~ x), wald(large, picks[3:5, ]))
    expect_equal(f(count ~ both + g), wald(large, rbind(c(0, 1, -1, 0, 0))))
    expect_equal(f(count ~ 0 + x + z), wald(large, picks[c(1, 4, 5), ]))
    expect_equal(f(count ~ offset(x) + g), wald(large, picks[2:3, ], 1:0))
    expect_equal(f(count ~ x | g), wald(large, picks[3, , drop = FALSE]))
    expect_equal(glance(large)$statistic, wald(large, picks[-1, ]))
    absorbed <- explain(count ~ x + z | year + g)
    expect_equal(
      f(count ~ both | year + g, absorbed),
      wald(absorbed, cbind(1, -1))
    )
    expect_refusal(f(count ~ x, absorbed), "comparison", "absorbs")
  }
})

test_that("every kind of variance gives the joint test of tidy()", {
  same <- function(x, data) {
    expected <- unlist(tidy(x, "terms")[2, c("statistic", "den.df", "p.value")])
    row <- function(table, i) unlist(table[i, ncol(table) - c(1, 2, 0)])
    small <- update(x, . ~ . - g, data = data)
    moved <- update(x, . ~ I(2 * x), data = data)
    found <- list(
      row(drop1(x), "g"),
      row(anova(x), "g"),
      row(anova(small, x), 2),
      row(anova(x, moved), 2)
    )
    for (one in found) {
      expect_equal(one, expected, ignore_attr = TRUE)
    }
  }
  same(explain_model(y ~ x + g, d, weights = w), d)
  same(explain_model(y ~ x + g, d, cluster = ~ firm + year), d)
  same(explain_model(count ~ x + g, d, family = poisson, cluster = firm), d)
  same(explain_model(cbind(yes, 6 - yes) ~ x + g, d), d)
  skip_if_not_installed("mice")
  withr::local_options(warnPartialMatchDollar = FALSE)
  imp <- mice::mice(d[c("y", "x", "g")], m = 3, printFlag = FALSE, seed = 1)
  pooled <- explain_model(y ~ x + g, imp)
  same(pooled, imp)
  expect_true(is.na(glance(pooled)$AIC))
  for (f in c(AIC, hatvalues, rstandard, model.frame, model.matrix)) {
    expect_refusal(f(pooled), "model", "ooled")
  }
  expect_refusal(update(pooled, se = "HC1"), "argument", "imputations")
})

test_that("a robust sequential test is of the sequential hypothesis", {
  x <- explain_model(y ~ z + x, whole, se = "HC1")
  # Once x is made orthogonal to z, the slope of z is that with no x.
  whole$x <- residuals(lm(x ~ z, whole))
  turned <- explain_model(y ~ z + x, whole, se = "HC1")
  expect_equal(anova(x)[["Pr(>F)"]], tidy(turned)$p.value[-1])
})

test_that("models that no test compares are refused", {
  x <- explain_model(y ~ x, d)
  with <- function(...) anova(x, explain_model(..., data = d))
  expect_refusal(with(y ~ z), "comparison", "different rows")
  expect_refusal(with(y ~ I(x^2) + g), "comparison", "not nested")
  expect_refusal(with(z ~ x + g), "comparison", "outcomes")
  expect_refusal(with(y ~ x + g, weights = w), "comparison", "weights")
  expect_refusal(anova(x, lm(y ~ x, d)), "argument", "explain_model")
  expect_refusal(anova(x, tests = "F"), "argument", "`tests`")
  expect_refusal(anova(x, test = "LRT"), "argument", "classical")
  expect_refusal(drop1(x, "z"), "argument", "lacks")
  expect_true(is.na(anova(x, x)$F[[2]]))
})

test_that("glance() has the figures of summary.lm()", {
  r <- summary(pairs$crossed$r)
  row <- glance(pairs$crossed$own)
  expect_equal(row$adj.r.squared, r$adj.r.squared)
  expect_equal(c(row$statistic, row$df, row$den.df), unname(r$fstatistic))
  expect_equal(row$AIC, AIC(pairs$crossed$r))
  expect_equal(summary(pairs$crossed$own)$r.squared, r$r.squared)
  expect_identical(row$nclusters, NA_integer_)
  row <- glance(explain_model(y ~ x, d, cluster = ~ firm + year))
  expect_equal(c(row$nclusters, row$nclusters2), c(12, 8))
  expect_true(is.na(glance(explain_model(y ~ 1, d))$statistic))
  # Eight clusters can't support a test of seven columns.
  row <- glance(explain_model(y ~ x + g + s + o, d, cluster = year))
  expect_equal(is.na(row$statistic), is.na(row$den.df))
})

test_that("every generic answers or gives a reason, whatever the object", {
  x <- pairs$plain$own
  known <- model_known(y ~ x, c(1, 2))
  custom <- model_custom(y ~ x, \(formula, data) lm(formula, data))
  improper <- list(
    fit(model_lasso(y ~ x + g, lambda = 0.1), d),
    fit(model_stepwise(y ~ x + g), d),
    fit(custom, d),
    fit(y ~ x + g, d, missing = "impute"),
    fit(known),
    explain_model(known),
    model_ols(y ~ x),
    compare_predictions(y ~ x, d, split_holdout(test = 1:30)),
    explain_contrast(x, "g"),
    explain_means(x)
  )
  others <- list(
    explain_model(y ~ 1, d),
    explain_model(y ~ 1 | firm, d),
    explain_model(am ~ factor(gear) + wt, mtcars, family = binomial),
    explain_model(
      model_glm(am ~ factor(gear) + wt, binomial, reduce_bias = FALSE),
      mtcars
    )
  )
  strict <- c(AIC, BIC, anova, drop1, hatvalues, rstandard, rstudent, sigma)
  strict <- c(strict, cooks.distance, df.residual, extractAIC, step, dfbeta)
  loose <- c(
    formula,
    terms,
    model.frame,
    model.matrix,
    family,
    deviance,
    update
  )
  loose <- c(loose, case.names, variable.names, coef, fitted, residuals)
  for (object in improper) {
    for (f in strict) {
      expect_error(f(object), class = "twofold_error")
    }
  }
  for (object in c(improper, others)) {
    for (f in c(strict, loose)) {
      answer <- tryCatch(f(object), twofold_error = conditionMessage)
      expect_true(!is.null(answer) || identical(f, coef))
    }
  }
  for (object in c(improper[6], others)) {
    expect_equal(nrow(glance(object)), 1)
  }
  expect_refusal(step(x), "model", "model_stepwise")
  expect_refusal(add1(x, ~ . + z), "model", "model_stepwise")
  expect_refusal(coef(summary(improper[[1]])), "model", "standard errors")
})

test_that("what reads the inside of an lm() is refused by name", {
  for (x in list(
    explain_model(mpg ~ wt, mtcars),
    fit(am ~ wt, mtcars, family = binomial)
  )) {
    expect_refusal(dffits(x), "model", "dffits")
    expect_refusal(influence.measures(x), "model", "influence.measures")
    expect_refusal(lm.influence(x), "model", "lm.influence")
    expect_refusal(qr(x), "model", "model.matrix")
    expect_length(weighted.residuals(x), 32)
  }
})

test_that("sums of squares from one decomposition are those of refits", {
  # Longley's columns have a condition number of about 1e7, and the two routes
  # round differently.
  formula <- Employed ~ GNP + Year + poly(Unemployed, 2) + Population
  w <- seq_len(16)
  theirs <- lm(formula, longley, weights = w)
  x <- explain_model(formula, longley, weights = w, se = "classical")
  expect_close(anova(x)[["Sum Sq"]], anova(theirs)[["Sum Sq"]], 1e-8)
  for (ours in list(x, fit(formula, longley, weights = w))) {
    expect_close(drop1(ours)$RSS, drop1(theirs)$RSS, 1e-8)
  }
  theirs <- drop1(lm(mpg ~ wt + hp + factor(cyl) + factor(gear), mtcars))
  for (cluster in list(NULL, ~carb)) {
    x <- explain_model(mpg ~ wt + hp | cyl + gear, mtcars, cluster = cluster)
    expect_close(drop1(x)$RSS, theirs$RSS[1:3])
  }
})
