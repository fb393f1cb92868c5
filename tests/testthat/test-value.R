# A result is a value: its numbers depend on nothing but its inputs, and it
# holds nothing that it did not use. Tried on seeded random analyses.

SECRET_NUMBER <- 123456.789012

# Simulated. Its text sorts in another order outside the C locale. The first row
# is incomplete, and it and the unused columns hold secrets.
private_data <- function(seed) {
  withr::local_seed(seed)
  d <- mixed_data(72, seed)[c("y", "x", "z", "w")]
  d$g <- sample(rep(c("a", "B", "c"), 24))
  d$o <- ordered(
    sample(rep(1:3, 24)),
    0:3,
    c("SECRET level", "lo", "mid", "hi")
  )
  d$dose <- sample(rep(c(0.5, 1e5), 36))
  d$day <- .Date(19000 + sample(rep(0:1, 36)))
  d$site <- sprintf("SECRET site %d", sample(rep(1:12, 6)))
  d$note <- sprintf("SECRET note %d", 1:72)
  d$salary <- SECRET_NUMBER
  d[1, c("y", "x", "g", "o")] <- list(
    NA,
    SECRET_NUMBER,
    "SECRET",
    "SECRET level"
  )
  d
}

# One object of every class, from `d` and a formula that reads the workspace.
private_results <- function(d, seed) {
  withr::local_seed(seed)
  env <- list2env(list(d = d, cap = 1, SECRET = "SECRET"), parent = globalenv())
  eval(quote(clip <- function(v) pmin(abs(v), cap)), env)
  terms <- c(
    sample(
      c("clip(z)", "I(z - mean(d$z))", "poly(z, cap + 1)", "I(z / nrow(d))"),
      1
    ),
    sample(c("g", "factor(g)", "g * w"), 1),
    sample(c("o", "factor(dose)", "weekdays(day)"), 1)
  )
  formula <- reformulate(c("x", terms), "y", env = env)
  learner <- model_custom(
    formula,
    eval(
      quote(function(formula, data, weights) {
        lm(formula, data, weights = weights * cap)
      }),
      env
    )
  )
  by_site <- split_kfold(4, 2, d$site)
  original <- eval(
    bquote(lm(.(formula), d, weights = d$w, na.action = na.omit)),
    env
  )
  design <- truth_linear(1:2, x = d[-1, c("z", "w")])
  c(
    lapply(doors()[names(doors()) != "simulation"], function(door) {
      door(formula, d, weights = d$w)
    }),
    list(
      simulation = doors()$simulation(formula, d),
      grouped = fit(
        model_ridge(formula, tuning = by_site),
        d,
        group = d$site,
        seed = 1
      ),
      clustered = explain_model(formula, d, cluster = "site"),
      from_lm = explain_model(original, cluster = ~ paste(site)),
      custom = fit(learner, d, weights = "w", group = "site"),
      by_site = compare_predictions(
        list(learner, formula),
        d,
        by_site,
        weights = "w",
        seed = 1
      ),
      known = fit(model_known(y ~ x, 1:2), d),
      scored = score_predictions(d$y, list(x = d$x, z = d$z), weights = d$w),
      complete = score_predictions(d$z, d$w, weights = d$w),
      unfiltered = explain_model(z ~ w + dose, d, weights = "w"),
      truth = truth_from_data(formula, d),
      design = design,
      exact = exact_bias_variance(design, 0:2),
      slopes = score_coefficients(1:2, design)
    )
  )
}

SEEDS <- 1:4

test_that("the properties are tried on every class of result", {
  classes <- unlist(lapply(private_results(private_data(1), 1), class))
  methods <- getNamespaceInfo("twofold", "S3methods")
  reported <- methods[methods[, 1] == "report", 2]
  # These are arguments, and a locked test set, which has a test of its own.
  others <- paste0("twofold_", c("known", "model", "split", "reserved"))
  expect_setequal(setdiff(reported, classes), others)
})

test_that("editing the data in place changes no result", {
  skip_if_not_installed("data.table")
  withr::local_options(warnPartialMatchDollar = FALSE)
  for (seed in SEEDS) {
    d <- private_data(seed)
    if (seed %% 2 == 0) {
      data.table::setDT(d)
    }
    results <- private_results(d, seed)
    results$reserved <- reserve_test(d, group = site, seed = 1)
    results$model <- model_lasso(y ~ x + z, tuning = split_kfold(3, 1, d$site))
    results$reserved <- c(results$reserved$train, results$reserved$record$data)
    before <- lapply(results, serialize, NULL)
    data.table::setDT(d)
    data.table::setorderv(d, "z")
    for (name in c("y", "x", "z", "w", "dose")) {
      data.table::set(d, 2:9, name, 7)
    }
    data.table::setattr(d$o, "levels", letters[1:4])
    data.table::setnames(d, rev(names(d)))
    expect_identical(lapply(results, serialize, NULL), before)
  }
})

test_that("no option, locale or workspace changes a result", {
  for (seed in SEEDS) {
    results <- private_results(private_data(seed), seed)
    d <- private_data(seed)
    expected <- lapply(results, go_on_with, d)
    local({
      local_workspace(
        cap = 5,
        clip = sin,
        d = mtcars,
        pmin = pmax,
        poly = stop,
        abs = cos
      )
      expect_identical(
        with_other_session(lapply(results, go_on_with, d)),
        expected
      )
    })
  }
})

test_that("a result is the same in a new process", {
  jobs <- lapply(SEEDS, function(seed) {
    list(
      results = private_results(private_data(seed), seed),
      d = private_data(seed)
    )
  })
  use <- function(jobs) {
    lapply(jobs, function(job) {
      lapply(job$results, function(x) list(format(x), go_on_with(x, job$d)))
    })
  }
  expect_identical(in_new_process(use, jobs), use(jobs))
})

test_that("a result is the same when workers make or use it", {
  d <- private_data(1)
  make <- function() {
    results <- private_results(d, 1)[c("simulation", "by_site", "custom")]
    lapply(results, go_on_with, d)
  }
  results <- private_results(d, 2)
  expected <- list(make(), with_other_session(make()))
  local_workers()
  expect_identical(list(make(), with_other_session(make())), expected)
  on_workers <- future.apply::future_lapply(
    results,
    `environment<-`(go_on_with, asNamespace("twofold")),
    d,
    future.globals = FALSE,
    future.seed = TRUE
  )
  expect_identical(on_workers, lapply(results, go_on_with, d))
})

test_that("a saved result holds no column, label or row that it did not use", {
  for (seed in SEEDS) {
    results <- private_results(private_data(seed), seed)
    expect_identical(
      names(Filter(function(x) holds_text(x, "SECRET"), results)),
      character()
    )
    expect_identical(
      names(Filter(function(x) holds_number(x, SECRET_NUMBER), results)),
      character()
    )
  }
  expect_true(holds_number(private_data(1), SECRET_NUMBER))
})

test_that("no way of naming a data frame's column keeps the data frame", {
  d <- private_data(1)
  objects <- list(
    fit(y ~ I(z - with(d, mean(z))), d, weights = d[, "w"]),
    fit(y ~ I(z - mean(d[["z"]])), d, group = d[[9]]),
    fit(y ~ scale(z, colMeans(d[3])), d, weights = with(d, w^2)),
    explain_model(lm(y ~ z, d, subset = d$site != "SECRET site 1")),
    model_ols(y ~ I(z - mean(d$z))),
    split_rolling(d[, "day"]),
    split_manual(d$site)
  )
  for (x in objects) {
    expect_false(holds_text(x, "SECRET note") || holds_number(x, SECRET_NUMBER))
  }
})

test_that("an explanation's contrasts keep the coding that it was made under", {
  sums <- c("contr.sum", "contr.poly")
  explained <- withr::with_options(list(contrasts = sums), {
    explain_model(breaks ~ wool + tension, warpbreaks)
  })
  expected <- tidy(explain_model(breaks ~ wool + tension, warpbreaks))[3:4, ]
  expect_close(
    tidy(explain_contrast(explained, "tension"))$std.error,
    expected$std.error
  )

  explained <- local({
    local_workspace(contr.mine = function(levels) 2 * contr.sum(levels))
    withr::local_options(contrasts = c("contr.mine", "contr.poly"))
    explain_model(breaks ~ wool + tension, warpbreaks)
  })
  expect_close(
    tidy(explain_contrast(explained, "tension"))$std.error,
    expected$std.error
  )
})

test_that("a term that reads the clock keeps its time zone and language", {
  withr::local_envvar(TZ = "UTC")
  d <- transform(panel_data(), at = .POSIXct(1.7e9 + 3e4 * (1:60)))
  trained <- fit(y ~ as.numeric(format(at, "%H")) + weekdays(at), d)
  expect_close(with_other_session(predict(trained, d)), fitted(trained))
})

test_that("a term that can't be replayed keeps its values", {
  withr::local_seed(1)
  explained <- explain_model(y ~ x + jitter(z, 500) + cumsum(w), panel_data())
  expect_close(
    tidy(explain_contrast(explained, "x", 0, 1))$std.error,
    tidy(explained)$std.error[[2]]
  )
})

test_that("large columns are copied too, and stay plain vectors", {
  skip_if_not_installed("data.table")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- gaussian_data(30000, 19)
  expected <- unserialize(serialize(c(d), NULL))
  trained <- fit(y ~ ., d)
  data.table::setorder(d, x1)
  gc()
  expect_identical(c(augment(trained))[names(d)], expected)
  changed <- trained
  changed$frame$x1[[1]] <- 0
  expect_identical(trained$frame[names(d)], expected)
  expect_false(holds_text(trained$frame, "twofold"))
})

test_that("editing in place what a result hands out leaves it as it was", {
  skip_if_not_installed("data.table")
  results <- Filter(function(x) inherits(x, "twofold_result"), every_result())
  for (x in results) {
    before <- serialize(x, NULL)
    tables <- list(
      tidy(x),
      attempt(tidy(x, "terms")),
      attempt(tidy(x, "path")),
      attempt(augment(x))
    )
    for (table in Filter(is.data.frame, tables)) {
      data.table::setDT(table)
      for (j in which(vapply(table, is.double, NA) & nrow(table) > 0)) {
        data.table::set(table, 1L, j, -99)
      }
    }
    expect_true(identical(serialize(x, NULL), before), label = class(x)[[1]])
  }
})

test_that("a learner that holds its data has its own copy", {
  skip_if_not_installed("data.table")
  d <- data.table::as.data.table(small_data())
  learn <- function(formula, data) function(new) data$y[match(new$z, data$z)]
  trained <- fit(model_custom(y ~ z, learn, function(f, new) f(new)), d)
  data.table::set(d, 1L, "y", 0)
  expect_identical(predict(trained, data.frame(z = 2)), 3.1)
})
