# What must hold on any design, tried on seeded random ones.

# Simulated, with factors, a rare level, weights, gaps and nearly collinear
# columns: list(data, formula, folds).
random_case <- function(seed) {
  withr::local_seed(seed)
  n <- sample(45:110, 1)
  p <- sample(2:6, 1)
  data <- gaussian_data(n, p, seed, rho = sample(c(0, 0.7, 1 - 1e-6), 1))
  data$g <- sample(letters[1:sample(2:4, 1)], n, TRUE)
  data$g[sample(n, 1)] <- sample(c("a", "rare"), 1)
  data$w <- if (runif(1) < 0.5) rep(1, n) else rlnorm(n)
  data$y <- data$y + (data$g == "b")
  data$x1[sample(n, sample(0:3, 1))] <- NA
  extra <- sample(c("x1:x2", "I(x2^2)", "x2:I(g == 'b')", "offset(x2)"), 1)
  list(
    data = data,
    formula = reformulate(c(paste0("x", 1:p), "g", extra), "y"),
    folds = sample(rep_len(1:sample(6:8, 1), n))
  )
}

random_models <- function(formula) {
  list(
    ols = model_ols(formula),
    ridge = model_ridge(formula),
    lasso = model_lasso(formula),
    net = model_elastic_net(formula, lambda = 0.05),
    stepwise = model_stepwise(formula),
    subset = model_best_subset(formula, "cv")
  )
}

# A column of held-out predictions for each model, lined up with the data.
predictions_of <- function(
  case,
  data = case$data,
  formula = case$formula,
  folds = case$folds
) {
  compared <- compare_predictions(
    random_models(formula),
    data,
    split_manual(folds),
    interval = "none",
    weights = data$w,
    seed = 1
  )
  rows <- augment(compared)
  predicted <- matrix(NA_real_, nrow(data), 7)
  predicted[unique(rows$.row), ] <- rows$.predicted
  predicted
}

SEEDS <- 1:10

# Correlations of 1 - 1e-6 multiply rounding by up to a million.
COLLINEAR <- 1e-6

test_that("the fast paths equal literal refits", {
  for (case in lapply(SEEDS, random_case)) {
    used <- !is.na(case$data$x1)
    d <- cbind(case$data, fold = case$folds)[used, ]
    predicted <- predictions_of(case)[used, ]
    for (i in 1:6) {
      expected <- refit_folds(d, d$fold, function(train, test) {
        model <- random_models(case$formula)[[i]]
        if (is_tuned(model)) {
          model$tuning <- split_manual(train$fold)
        }
        suppressWarnings(by_fit(model, weights = "w")(train, test))
      })
      expect_close(predicted[, i], expected, COLLINEAR)
    }
  }
})

test_that("the order of rows and columns makes no difference", {
  for (case in lapply(SEEDS, random_case)) {
    expected <- predictions_of(case)
    order <- order(case$data$w, case$data$x2)
    moved <- predictions_of(case, case$data[order, ], folds = case$folds[order])
    expect_close(moved, expected[order, ], COLLINEAR)
    terms <- strsplit(deparse1(case$formula[[3]]), " + ", fixed = TRUE)[[1]]
    reversed <- predictions_of(
      case,
      rev(case$data),
      reformulate(rev(terms), "y")
    )
    expect_close(reversed, expected, COLLINEAR)
  }
})

test_that("the units and origin of a column make no difference", {
  for (case in lapply(SEEDS, random_case)) {
    case$formula <- y ~ . - w
    moved <- transform(
      case$data,
      x1 = 1e7 * x1,
      x2 = 1e-5 * (x2 - 100),
      y = 3 * y + 1e3
    )
    models <- -4 # whose fixed penalty is in the units of y
    expect_close(
      ((predictions_of(case, moved) - 1e3) / 3)[, models],
      predictions_of(case)[, models],
      COLLINEAR
    )
    t_values <- function(data) {
      tidy(explain_model(case$formula, data, weights = w))$statistic[-1]
    }
    expect_close(t_values(moved), t_values(case$data), COLLINEAR)
  }
})

test_that("the kernel changes only rounding, and the threads nothing", {
  for (case in lapply(SEEDS, random_case)) {
    run <- function(...) {
      withr::local_options(...)
      list(
        predictions_of(case),
        numbers_of(explain_model(case$formula, case$data))
      )
    }
    expected <- run(twofold.threads = 2)
    expect_identical(run(twofold.threads = 1), expected)
    expect_close(run(twofold.kernel = "portable"), expected, COLLINEAR)
  }
})

test_that("lasso and elastic-net solutions meet their optimality conditions", {
  for (seed in 1:30) {
    withr::local_seed(seed)
    d <- gaussian_data(
      sample(8:60, 1),
      sample(1:80, 1),
      seed,
      sample(c(0, 0.9, 1 - 1e-9), 1)
    )
    alpha <- sample(c(1, 1, 0.3), 1)
    trained <- fit(model_elastic_net(y ~ ., alpha, 10^runif(1, -4, 0)), d)
    expect_lt(optimality_gap(trained, d, alpha), REFIT)
  }
})

test_that("no held-out response reaches its own prediction", {
  for (case in lapply(SEEDS, random_case)) {
    fold <- case$folds == 2
    changed <- transform(case$data, y = ifelse(fold, 50 - y, y))
    expect_identical(
      predictions_of(case, changed)[fold, ],
      predictions_of(case)[fold, ]
    )
  }
})
