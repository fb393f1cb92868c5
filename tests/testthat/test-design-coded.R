# Factors of enough levels to be tabulated, under several contrasts.
coded_data <- function(seed, n = 400) {
  withr::local_seed(seed)
  draw <- function(k) factor(sample(k, n, TRUE, prob = seq_len(k) + 2))
  d <- data.frame(
    g = draw(9),
    h = draw(6),
    k = draw(7),
    o = as.ordered(draw(5))
  )
  contrasts(d$h) <- contr.sum(6)
  d <- transform(d, b = runif(n) > 0.4, x = rnorm(n), t = runif(n, 1990, 2010))
  d$w <- runif(n, 0.5, 3)
  d$site <- sample(25, n, TRUE)
  d$y <- d$x + as.integer(d$g) / 3 + rnorm(25)[d$site] + rnorm(n) * exp(d$x / 2)
  d
}

CODED_FORMULAS <- list(
  y ~ g + h + o * b + x,
  y ~ g * t + k + x,
  y ~ 0 + k + h:poly(x, 2),
  y ~ k * b + b:g:x
)

# The same model on numeric columns.
as_dense <- function(formula, d) {
  x <- model.matrix(formula, d)
  intercept <- "(Intercept)" %in% colnames(x)
  d$columns <- x[, colnames(x) != "(Intercept)"]
  list(formula = if (intercept) y ~ columns else y ~ 0 + columns, data = d)
}

design_of <- function(formula, d) {
  model <- model_ols(formula)
  cases <- read_cases(list(model), d)
  learn_design(model, cases$forms[[1]], cases)
}

test_that("coded columns are model.matrix()'s, and are not formed", {
  d <- coded_data(1)
  wide <- c(y ~ poly(x, 2):g:b:t + h, y ~ 0 + g:h:k:o)
  for (formula in c(CODED_FORMULAS, wide)) {
    model <- model_ridge(formula)
    cases <- read_cases(list(model), d)
    design <- learn_design(bare_model("any"), cases$forms[[1]], cases)
    expected <- model.matrix(formula, d)
    expected <- expected[, colnames(expected) != "(Intercept)"]
    expect_identical(names(design$columns), colnames(expected))
    expect_close(do.call(cbind, dense_columns(design$columns)), expected)
    expect_identical(
      names(which(!vapply(design$columns, is.list, NA))),
      intersect(c("t", "x"), colnames(expected))
    )
    expect_close(
      column_sds(design$columns),
      apply(expected, 2, sd),
      SEVEN_DIGITS
    )
    expect_close(
      column_means(take_columns(design$columns, 9:40), d$w[9:40]),
      colSums(expected[9:40, ] * d$w[9:40]) / sum(d$w[9:40])
    )
  }
})

test_that("coded equals dense in every explanation", {
  for (seed in seq_along(CODED_FORMULAS)) {
    d <- coded_data(seed)
    formula <- CODED_FORMULAS[[seed]]
    dense <- as_dense(formula, d)
    weights <- if (seed %% 2 == 0) d$w
    for (se in c("auto", "HC1", "HC2", "HC3", "classical")) {
      for (cluster in c(list(NULL), list(d$site)[se != "classical"])) {
        both <- Map(
          function(formula, data) {
            explain_model(
              formula,
              data,
              se = se,
              cluster = cluster,
              weights = weights
            )
          },
          list(formula, dense$formula),
          list(d, dense$data)
        )
        # A level's slope on the year inflates rounding about 1e6 times.
        same <- function(part) {
          expect_close(part(both[[1]]), part(both[[2]]), SEVEN_DIGITS)
        }
        same(function(x) tidy(x)[-1])
        same(vcov)
        same(function(x) augment(x)$.hat)
      }
    }
    expect_close(
      coef(both[[1]]),
      coef(lm(formula, cbind(d, v = weights %||% 1), weights = v)),
      REFIT
    )
  }
})

test_that("coded equals dense in folds and new rows, for every kind of model", {
  d <- coded_data(5)
  # A penalty gives each level a column, and a search takes a term whole.
  d$G <- outer(d$g, levels(d$g), `==`) + 0
  d$K <- outer(d$k, levels(d$k), `==`) + 0
  kinds <- list(
    model_ols,
    model_ridge,
    model_lasso,
    model_stepwise,
    model_best_subset
  )
  folds <- rep_len(1:5, nrow(d))
  for (kind in kinds) {
    own <- d
    if (!has_trait(kind(y ~ x), "shrinks")) {
      own[c("G", "K")] <- list(d$G[, -1], d$K[, -1])
    }
    models <- list(kind(y ~ g + k * x), kind(y ~ G + K * x))
    found <- lapply(models, function(model) {
      list(
        held_out(model, own, split_manual(folds), weights = w, seed = 1),
        predict(
          fit(model, own[-(1:20), ], seed = 1),
          own[1:20, ],
          "prediction"
        )[, 1]
      )
    })
    expect_close(found[[1]], found[[2]], REFIT)
  }
})

test_that("a level that fills a part, or repeats others, keeps the rank", {
  d <- coded_data(6)
  d$region <- factor(as.integer(d$g) %/% 2)
  d$all <- factor(ifelse(seq_len(nrow(d)) <= 5, seq_len(nrow(d)), 9))
  formula <- y ~ g + region + all:w + x
  expect_identical(
    is.na(coef(fit(formula, d, weights = w))),
    is.na(coef(lm(formula, d, weights = w)))
  )
  design <- take_cases(design_of(y ~ all + x, d), 6:400)
  design$weights <- d$w[6:400]
  solved <- solve_least_squares(design)
  expect_identical(solved$aliases$columns, 1:5)
  expect_close(
    solved$solution[c(1, 7)],
    coef(lm(y ~ x, d[6:400, ], weights = w))
  )
})

test_that("nearly dependent numbers keep their digits beside factors", {
  d <- coded_data(7)
  d$s <- d$t - 2000
  for (bar in c(" + g", " | g")) {
    explain <- function(terms) {
      explain_model(
        paste("y ~", terms, "+ k", bar),
        d,
        cluster = site,
        weights = w
      )
    }
    raw <- tidy(explain("t + I(t^2) + I(t^3)"))
    centred <- tidy(explain("s + I(s^2) + I(s^3)"))
    # The cube of a year has lost about nine digits to the lower powers.
    expect_close(
      raw[raw$term == "I(t^3)", -1],
      centred[centred$term == "I(s^3)", -1],
      SEVEN_DIGITS
    )
  }
})

test_that("neither threads nor kernel change a coded or absorbed result", {
  d <- coded_data(8, 9000)
  d$unit <- seq_len(9000) %% 1500
  run <- function(...) {
    withr::local_options(...)
    list(
      tidy(explain_model(y ~ g * x + h + k, d, weights = w)),
      tidy(explain_model(y ~ x + g | unit + k, d, cluster = unit %/% 2)),
      tidy(explain_model(y ~ x + g | unit + k, d, cluster = site), "terms"),
      coef(fit(model_lasso(y ~ g + h + x | unit), d, seed = 1))
    )
  }
  expected <- run(twofold.threads = 1)
  expect_identical(run(twofold.threads = 2), expected)
  expect_close(run(twofold.kernel = "portable"), expected, REFIT)
})

test_that("a factor's columns don't count as values that are held", {
  d <- data.frame(g = factor(rep(1:1000, 1001)), y = rep(1:1000, 1001) / 8)
  expect_close(coef(fit(y ~ 0 + g, d)), 1:1000 / 8)
})

test_that("totals of coded columns are those of the model matrix", {
  withr::local_seed(1)
  d <- data.frame(x = rnorm(90), y = rnorm(90), g = gl(6, 15))
  d$o <- ordered(sample(3, 90, TRUE))
  design <- training_design(fit(y ~ x * g + o, d))
  expect_close(
    column_totals(design$columns, d$y),
    unname(colSums(model.matrix(~ x * g + o, d) * d$y)[-1])
  )
})
