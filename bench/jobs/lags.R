# Lags and forecasts. The loops over lm() and glm() only forecast: they score
# nothing, and check nothing. All rows come in random order.

# Simulated: each unit follows its last value and an input. `event` and `count`
# are yes/no and whole-number versions of `y`.
dynamic <- function(units, times) {
  d <- expand.grid(t = seq_len(times), id = seq_len(units))
  d$x <- rnorm(nrow(d))
  shocks <- matrix(d$x + rnorm(nrow(d)), times)
  d$y <- c(stats::filter(shocks, 0.7, "recursive"))
  d$event <- as.double(d$y > 0)
  d$count <- rpois(nrow(d), exp(1 + d$y / 4))
  d[sample(nrow(d)), ]
}

# The same with names for the units, months for the times, and 3% of rows gone.
untidy <- function(units, times) {
  d <- dynamic(units, times)
  d$id <- sprintf("firm %05d", d$id)
  d$t <- seq(as.Date("2000-01-01"), by = "month", length.out = times)[d$t]
  d[runif(nrow(d)) > 0.03, ]
}

hourly <- function(times) {
  d <- dynamic(1, times)
  d$t <- as.POSIXct("2020-01-01", "UTC") + 3600 * d$t
  d
}

# The quickest plain R: sorted rows, whose lags are a shift.
with_lags <- function(d, y = "y") {
  d <- d[order(d$id, d$t), c("id", "t", "x", y)]
  d$y <- d[[y]]
  d$y1 <- ifelse(d$t > 1, c(NA, head(d$y, -1)), NA)
  d$y2 <- ifelse(d$t > 2, c(NA, head(d$y1, -1)), NA)
  d
}

# The forecasts from the rows `now`, given a vector of inputs for each step.
recurse <- function(fitted, now, inputs) {
  lapply(inputs, function(x) {
    now <<- data.frame(y1 = now$y, y2 = now$y1, x = x)
    now$y <<- predict(fitted, now, type = "response")
  })
}

origins_of <- function(last, horizon, lags = 2) {
  seq(lags + ceiling((last - lags) / 2), last - 1, horizon)
}

# It relies on a panel with no holes.
forecast_by_loop <- function(d, horizon, fit_to, y = "y") {
  d <- with_lags(d, y)
  last <- max(d$t)
  rows <- split(seq_len(nrow(d)), d$t)
  lapply(origins_of(last, horizon), function(origin) {
    ahead <- rows[(origin + 1):min(origin + horizon, last)]
    inputs <- lapply(ahead, function(own) d$x[own])
    recurse(fit_to(d[d$t <= origin, ]), d[rows[[origin]], ], inputs)
  })
}

# Holes become rows of NA.
fill_holes <- function(d) {
  t <- match(d$t, sort(unique(d$t)))
  id <- match(d$id, unique(d$id))
  full <- expand.grid(t = seq_len(max(t)), id = seq_len(max(id)))
  full[c("x", "y")] <- NA_real_
  at <- t + max(t) * (id - 1)
  full$x[at] <- d$x
  full$y[at] <- d$y
  full
}

by_lm <- function(d) lm(y ~ y1 + y2 + x, d)

rolling <- function(name, data, horizon, tidy = identity) {
  job(
    paste0("Rolling forecasts of ", name, ", horizon ", horizon),
    "a loop over `lm()`",
    2,
    data,
    function(d) {
      split <- split_rolling(t, horizon = horizon, panel = "id")
      compare_predictions(y ~ lagged(y, 1:2) + x, d, split)
    },
    function(d) forecast_by_loop(tidy(d), horizon, by_lm)
  )
}

# The loop feeds back each mean, where a yes/no outcome needs an average.
rolling_family <- function(name, ours, theirs, family) {
  job(
    paste0("Rolling ", name, " forecasts of 2,000 units x 30, horizon 3"),
    "a loop over `glm()`",
    2,
    dynamic(2000, 30),
    function(d) {
      split <- split_rolling(t, horizon = 3, panel = "id")
      compare_predictions(model_glm(ours, family), d, split)
    },
    function(d) {
      by_glm <- function(train) glm(theirs, family, train)
      forecast_by_loop(d, 3, by_glm, all.vars(ours)[[1]])
    }
  )
}

without_lags <- function(name, data, horizon, panel = NULL) {
  job(
    paste0("Rolling origins with no lags, ", name, ", horizon ", horizon),
    "a loop over `lm()`",
    2,
    data,
    function(d) {
      split <- split_rolling(t, horizon = horizon, panel = !!panel)
      compare_predictions(y ~ x, d, split)
    },
    function(d) {
      t <- match(d$t, sort(unique(d$t)))
      lapply(origins_of(max(t), horizon, 0), function(origin) {
        held <- d[t > origin & t <= origin + horizon, ]
        predict(lm(y ~ x, d[t <= origin, ]), held)
      })
    }
  )
}

fit_lags <- function(d) fit(y ~ lagged(y, 1:2) + x, d, time = "t", panel = "id")

fitting <- function(name, data) {
  job(
    paste("Fit with two lags,", name),
    "sorting and `lm()`",
    2,
    data,
    fit_lags,
    function(d) by_lm(with_lags(d))
  )
}

# A fit, and the rows of the `steps` times after it.
with_future <- function(units, times, steps) {
  d <- dynamic(units, times + steps)
  past <- d[d$t <= times, ]
  list(fit = fit_lags(past), past = past, new = d[d$t > times, -4])
}

forecasting <- function(name, data) {
  job(
    paste("Forecasts from a fit,", name),
    "a loop over `predict.lm()`",
    2,
    data,
    function(d) predict(d$fit, d$new),
    function(d) {
      new <- d$new[order(d$new$id), ]
      recurse(d$fitted, d$now, split(new$x, new$t))
    },
    prepare = function(d) {
      past <- with_lags(d$past)
      c(d, list(fitted = by_lm(past), now = past[past$t == max(past$t), ]))
    }
  )
}

explaining <- function(name, data) {
  job(
    paste0("Lags explained, ", name, ", CR1"),
    "`feols()`",
    2,
    data,
    function(d) {
      formula <- y ~ lagged(y) + lagged(x) | id
      explain_model(formula, d, se = "CR1", time = "t", panel = "id")
    },
    function(d) {
      fixest::feols(
        y ~ l(y) + l(x) | id,
        d,
        ~id,
        panel.id = ~ id + t,
        panel.time.step = if (is.object(d$t)) "consecutive",
        notes = FALSE
      )
    }
  )
}

list(
  rolling("200 times", dynamic(1, 200), 8),
  rolling("3,000 times", dynamic(1, 3000), 24),
  rolling("10,000 units x 40", dynamic(10000, 40), 4),
  rolling(
    "2,000 named units x 60 months with holes",
    untidy(2000, 60),
    6,
    fill_holes
  ),
  rolling_family("logistic", event ~ lagged(event) + x, y ~ y1 + x, binomial()),
  rolling_family(
    "Poisson",
    count ~ lagged(log1p(count)) + x,
    y ~ log1p(y1) + x,
    poisson()
  ),
  without_lags("60 times", dynamic(1, 60), 3),
  without_lags("100,000 hours", hourly(1e5), 5000),
  without_lags("5,000 named units x 40 months", untidy(5000, 40), 4, "id"),
  job(
    "Test set of the last times, 5,000 units x 40, two lags",
    "`lm()` and a loop over `predict.lm()`",
    2,
    dynamic(5000, 40),
    function(d) {
      reserved <- reserve_test(d, 0.2, time = t, panel = id)
      compare_on_test(y ~ lagged(y, 1:2) + x, reserved)
    },
    function(d) {
      d <- with_lags(d)
      held <- d$t > 32
      recurse(by_lm(d[!held, ]), d[d$t == 32, ], split(d$x[held], d$t[held]))
    }
  ),
  fitting("200 times", dynamic(1, 200)),
  fitting("10,000 units x 40", dynamic(10000, 40)),
  forecasting("200 times and 12 ahead", with_future(1, 200, 12)),
  forecasting("10,000 units x 40 and 4 ahead", with_future(10000, 40, 4)),
  job(
    "Fit and forecast intervals, 200 times and 12 ahead",
    "`arima()` and its `predict()`",
    1,
    with_future(1, 200, 12),
    function(d) {
      # A fit keeps its held-out errors, so each turn has a new one.
      d$past$y <- d$past$y + runif(1)
      predict(fit_lags(d$past), d$new, interval = "prediction")
    },
    function(d) {
      past <- d$past[order(d$past$t), ]
      fitted <- arima(past$y, c(2, 0, 0), xreg = past$x)
      predict(fitted, 12, newxreg = d$new$x[order(d$new$t)])
    }
  ),
  explaining("50,000 units x 20", dynamic(50000, 20)),
  explaining("5,000 named units x 40 months with holes", untidy(5000, 40)),
  job(
    "Lags explained, 1,000 units x 20",
    "`plm()` and `vcovHC()`",
    2,
    dynamic(1000, 20),
    function(d) {
      explain_model(y ~ lagged(y) + lagged(x) | id, d, time = t, panel = id)
    },
    function(d) {
      lag <- plm::lag
      plm::vcovHC(plm::plm(y ~ lag(y) + lag(x), d, index = c("id", "t")))
    }
  )
)
