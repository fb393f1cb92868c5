# The reweighting loop, separation and bias reduction.

fit_under <- function(formula, d, family, reduce_bias = "auto", ...) {
  fit(model_glm(formula, family, reduce_bias = reduce_bias), d, ...)
}

outcomes <- function(seed, n = 300) {
  withr::local_seed(seed)
  d <- data.frame(x = rnorm(n), z = runif(n), g = factor(sample(8, n, TRUE)))
  d$unit <- sample(30, n, TRUE)
  d$w <- sample(3, n, TRUE)
  d$time <- runif(n, 0.2, 2)
  d$yes <- rbinom(n, 1, plogis(d$x / 3 - 1))
  d$count <- rnbinom(n, mu = exp(d$x / 3 + 1.5), size = 2)
  d$amount <- rgamma(n, 3, 3 / exp(d$x / 8 + 2))
  d$claim <- d$amount * d$yes
  d
}

# glm() judges by the deviance, which is flat at its least, so it leaves about
# the root of its tolerance in the coefficients.
by_glm <- function(formula, d, family, ...) {
  environment(formula) <- environment()
  stats::glm(
    formula,
    family,
    d,
    weights = d$w,
    control = list(epsilon = 1e-15, maxit = 500),
    ...
  )
}

test_that("every family and link gives glm()'s estimates and deviance", {
  skip_if_not_installed("statmod")
  skip_if_not_installed("MASS")
  d <- outcomes(1)
  cases <- list(
    list(yes ~ x + g, binomial()),
    list(yes ~ 0 + x + z, binomial("probit")),
    list(
      yes ~ x + g + offset(log(time)),
      binomial("cloglog")
    ),
    list(yes ~ z, binomial("log")),
    list(yes ~ z + g, binomial("identity")),
    list(count ~ x * g + offset(log(time)), poisson()),
    list(count ~ z + g, poisson("identity")),
    list(amount ~ x + g, Gamma("log")),
    list(amount ~ x + g, Gamma()),
    list(amount ~ x, inverse.gaussian("log")),
    list(amount ~ x + g, gaussian("log")),
    list(claim ~ x + g, statmod::tweedie(1.3, 0)),
    list(
      count ~ x,
      MASS::negative.binomial(2)
    )
  )
  for (case in cases) {
    ours <- fit_under(case[[1]], d, case[[2]], weights = w)
    theirs <- by_glm(case[[1]], d, case[[2]], start = coef(ours) * 0.99)
    expect_close(coef(ours), coef(theirs), SEVEN_DIGITS)
    expect_close(ours$deviance, deviance(theirs))
    expect_close(fitted(ours), fitted(theirs), SEVEN_DIGITS)
  }
})

test_that("theta is glm.nb()'s, and infinite without overdispersion", {
  skip_if_not_installed("MASS")
  d <- outcomes(2)
  family <- "negbin"
  ours <- fit_under(count ~ x + g, d, family, weights = w)
  theirs <- MASS::glm.nb(
    count ~ x + g,
    d,
    weights = w,
    control = glm.control(1e-14, 100)
  )
  expect_close(
    c(coef(ours), ours$theta),
    c(coef(theirs), theirs$theta),
    SEVEN_DIGITS
  )
  d$even <- 4 + d$yes
  even <- fit_under(even ~ x, d, family)
  expect_identical(even$theta, Inf)
  expect_close(coef(even), coef(fit_under(even ~ x, d, poisson())))
})

test_that("it converges where glm() does not", {
  # Without a start, glm() finds no valid coefficients here.
  d <- transform(outcomes(1), w = 1)
  expect_error(suppressWarnings(glm(
    count ~ x,
    poisson("identity"),
    d[d$x > -2, ]
  )))
  rate <- fit_under(count ~ x, d[d$x > -2, ], poisson("identity"))
  # At a maximum the scores are orthogonal to the columns.
  scores <- (rate$observed / rate$fitted - 1) * cbind(1, d$x[d$x > -2])
  expect_lt(max(abs(colSums(scores))), 1e-8)

  # Amounts over thirty orders of magnitude.
  d$vast <- exp(12 * d$x) * d$amount
  vast <- fit_under(vast ~ x, d, Gamma("log"))
  expect_close(
    coef(vast),
    coef(fit_under(amount ~ x, d, Gamma("log"))) + c(0, 12),
    REFIT
  )
})

test_that("a best fit at the edge of the range is an error", {
  d <- data.frame(x = 1:12, y = c(0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1))
  expect_refusal(
    fit_under(y ~ x, d, binomial("identity")),
    "convergence",
    "between 0 and 1"
  )
  expect_refusal(
    fit_under(y ~ x, d, binomial("log")),
    "convergence",
    "logit"
  )
})

test_that("separation gives Firth's estimate, or infinite ones", {
  d <- data.frame(x = rep(0:1, c(6, 4)), y = c(1, 1, 0, 0, 0, 0, 1, 1, 1, 1))
  reduced <- fit_under(y ~ x, d, binomial("logit"))
  # In a saturated model, Firth adds a half to each cell.
  expect_close(
    coef(reduced),
    c(log(2.5 / 4.5), log(4.5 / 0.5) - log(2.5 / 4.5)),
    REFIT
  )
  expect_identical(reduced$separation$columns, c(FALSE, TRUE))
  for (link in c("logit", "probit", "cloglog")) {
    limit <- fit_under(y ~ x, d, binomial(link), FALSE)
    expect_equal(
      unname(coef(limit)),
      c(binomial(link)$linkfun(1 / 3), Inf),
      tolerance = REFIT
    )
    expect_close(predict(limit, data.frame(x = c(0, 1, -1))), c(1 / 3, 1, 0))
    expect_identical(limit$separation$index, 7:10)
  }
  d <- data.frame(
    x = c(1:5, 1:3),
    g = rep(c("a", "b"), c(5, 3)),
    y = c(1, 3, 2, 6, 7, 0, 0, 0)
  )
  expect_equal(
    unname(coef(fit_under(y ~ x + g, d, poisson(), FALSE))),
    c(-0.1129971, 0.4247293, -Inf),
    tolerance = SEVEN_DIGITS
  )
})

test_that("the separated rows are exactly those that a direction can move", {
  d <- outcomes(3)
  separated <- function(formula, y, family = binomial("logit")) {
    fit_under(formula, cbind(d, y = y), family, FALSE)$separation
  }
  named <- function(found) which(found$columns[-1])
  # One term of several; a sum of two; the reference level; a tie at the cut.
  complete <- separated(y ~ z + x + g, +(d$x > 0.3))
  expect_identical(list(complete$index, named(complete)), list(1:300, 2L))
  expect_identical(named(separated(y ~ z + x, +(d$x + d$z > 1))), 1:2)
  reference <- separated(y ~ x + g, d$count * (d$g != 1), poisson())
  expect_identical(
    list(reference$index, named(reference)),
    list(which(d$g == 1), 2:8)
  )
  tied <- separated(y ~ x + w, ifelse(d$w == 2, d$yes, +(d$w == 3)))
  expect_identical(list(tied$index, named(tied)), list(which(d$w != 2), 2L))

  # A steep slope, a far row and a rare event have a maximum all the same.
  near <- replace(
    +(d$x > 0),
    order(abs(d$x))[1:4],
    c(1, 0, 1, 0) == (d$x[order(abs(d$x))[1:4]] < 0)
  )
  d$x[[1]] <- 1e4 * sign(d$x[[1]])
  for (link in c("logit", "probit", "cloglog")) {
    expect_null(separated(y ~ x, near, binomial(link)))
  }
  expect_null(separated(y ~ z, +(rank(d$z) == 299)))
})

test_that("Firth's estimates are brglm2's, with or without a bar", {
  skip_if_not_installed("brglm2")
  # brglm2 itself matches names in part.
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- outcomes(4)
  d$few <- d$count * (d$unit > 3)
  cases <- list(
    list("yes", binomial()),
    list("yes", binomial("probit")),
    list("yes", binomial("cloglog")),
    list("few", poisson())
  )
  for (case in cases) {
    formula <- function(rest) as.formula(paste(case[[1]], "~ x + g", rest))
    theirs <- glm(
      formula("+ factor(unit)"),
      case[[2]],
      d,
      weights = w,
      method = brglm2::brglmFit,
      type = "AS_mean",
      epsilon = 1e-10,
      maxit = 500
    )
    written <- fit_under(formula("+ factor(unit)"), d, case[[2]], weights = w)
    absorbed <- fit_under(formula("| unit"), d, case[[2]], weights = w)
    expect_true(written$reduced && absorbed$separation$absorbed)
    expect_close(coef(written), coef(theirs), REFIT)
    expect_close(coef(absorbed), coef(theirs)[2:9], REFIT)
    expect_close(fitted(absorbed), theirs$fitted.values, REFIT)
  }
})

test_that("absorbed levels that separate leave the slopes of the other rows", {
  d <- outcomes(5)
  d$few <- d$count * (d$unit > 3)
  ours <- fit_under(
    few ~ x + z | unit + g,
    d,
    poisson(),
    FALSE,
    weights = w
  )
  theirs <- by_glm(few ~ x + z + factor(unit) + g, d[d$unit > 3, ], poisson())
  expect_close(coef(ours), coef(theirs)[2:3], SEVEN_DIGITS)
  expect_identical(fitted(ours)[d$unit <= 3], double(sum(d$unit <= 3)))
})

test_that("stale decompositions, threads and kernels leave no trace", {
  d <- gaussian_data(12000, 20)
  d <- transform(d, y = +(y > 1), w = 1, rare = +(seq_len(12000) %in% 17:40))
  for (formula in c(y ~ . - w - rare, y ~ . - w)) {
    run <- function(...) {
      withr::local_options(...)
      coef(fit_under(formula, d, binomial("logit")))
    }
    expected <- run(twofold.threads = 1)
    expect_close(expected, coef(by_glm(formula, d, binomial())), REFIT)
    expect_identical(run(twofold.threads = 2), expected)
    expect_close(run(twofold.kernel = "portable"), expected)
  }
})

test_that("an aliased column is NA, and the working design still solves", {
  d <- transform(outcomes(6), twin = 2 * x - 1)
  for (reduce_bias in c(FALSE, TRUE)) {
    found <- fit_under(
      count ~ x + twin + g + offset(log(time)),
      d,
      poisson(),
      reduce_bias,
      weights = w
    )
    expect_identical(which(is.na(coef(found))), c(twin = 3L))
    working <- working_design(training_design(found), found)
    expect_close(solve_least_squares(working)$solution, found$solution, REFIT)
  }
})

test_that("a level is not blamed for the zeros of the reference level", {
  d <- data.frame(g = rep(c("a", "b", "c"), 4), y = c(0, 0, 1) * 1:12)
  expect_match(fit(y ~ g, d, family = poisson)$cautions, "g picks out only")
  d$g <- factor(d$g, c("c", "a", "b"))
  d$y[[2]] <- 1
  expect_match(fit(y ~ g, d, family = poisson)$cautions, "ga picks out only")
})

test_that("where Firth's estimate starts from makes no difference", {
  withr::local_seed(2)
  d <- data.frame(id = rep(1:40, each = 15), x = rnorm(600))
  d$count <- rpois(600, exp(d$x / 2 + rnorm(40)[d$id])) * (d$id > 2)
  for (family in list(poisson(), binomial(), binomial("cloglog"))) {
    d$y <- if (family$family == "poisson") d$count else d$count %% 2
    for (formula in c(y ~ x | id, y ~ x + factor(id))) {
      warm <- fit_under(formula, d, family)
      flat <- fit_under(formula, d, family, TRUE)
      expect_true(warm$reduced && length(warm$separation$index) <= 60)
      expect_close(fitted(warm), fitted(flat), REFIT)
    }
  }
})

test_that("Firth's estimate is found for a panel of pairs", {
  withr::local_seed(4)
  d <- data.frame(id = rep(1:2000, each = 2), x = rnorm(4000))
  d$y <- rbinom(4000, 1, plogis(3 * d$x))
  found <- fit(y ~ x | id, d, family = binomial)
  w <- fitted(found) * (1 - fitted(found))
  within <- d$x - ave(w * d$x, d$id) / ave(w, d$id)
  information <- sum(w * within^2)
  leverage <- w / (2 * ave(w, d$id)) + w * within^2 / information
  score <- d$y - fitted(found) + leverage * (0.5 - fitted(found))
  # The loop ends at a step of a hundredth of a standard error, at most.
  expect_lt(abs(sum(score * within)) / sqrt(information), 0.01)
})
