# Lags and forecasts. The loops over lm() only forecast: they score nothing, and
# rely on a panel with no holes.

# Simulated: each unit follows its last value and an input, in random row order.
dynamic <- function(units, times) {
  d <- expand.grid(t = seq_len(times), id = seq_len(units))
  d$x <- rnorm(nrow(d))
  shocks <- matrix(d$x + rnorm(nrow(d)), times)
  d$y <- c(stats::filter(shocks, 0.7, "recursive"))
  d[sample(nrow(d)), ]
}

# The quickest plain R: sorted rows, whose lags are a shift.
with_lags <- function(d) {
  d <- d[order(d$id, d$t), ]
  d$y1 <- ifelse(d$t > 1, c(NA, head(d$y, -1)), NA)
  d$y2 <- ifelse(d$t > 2, c(NA, head(d$y1, -1)), NA)
  d
}

forecast_by_loop <- function(d, horizon) {
  d <- with_lags(d)
  last <- max(d$t)
  rows <- split(seq_len(nrow(d)), d$t)
  lapply(seq(2 + ceiling(last / 2 - 1), last - 1, horizon), function(origin) {
    fitted <- lm(y ~ y1 + y2 + x, d[d$t <= origin, ])
    now <- d[rows[[origin]], ]
    lapply(min(origin + 1, last):min(origin + horizon, last), function(t) {
      now <<- data.frame(y1 = now$y, y2 = now$y1, x = d$x[rows[[t]]])
      now$y <<- predict(fitted, now)
    })
  })
}

rolling <- function(name, units, times, horizon) {
  job(
    paste0("Rolling forecasts of ", name, ", horizon ", horizon),
    "a loop over `lm()`",
    2,
    dynamic(units, times),
    function(d) {
      split <- split_rolling(t, horizon = horizon, panel = "id")
      compare_predictions(y ~ lagged(y, 1:2) + x, d, split)
    },
    function(d) forecast_by_loop(d, horizon)
  )
}

list(
  rolling("200 times", 1, 200, 8),
  rolling("3,000 times", 1, 3000, 24),
  rolling("10,000 units x 40", 10000, 40, 4),
  job(
    "Lags explained, 50,000 units x 20, CR1",
    "`feols()`",
    2,
    dynamic(50000, 20),
    function(d) {
      formula <- y ~ lagged(y) + lagged(x) | id
      explain_model(formula, d, se = "CR1", time = t, panel = id)
    },
    function(d) {
      formula <- y ~ l(y) + l(x) | id
      fixest::feols(formula, d, ~id, panel.id = ~ id + t, notes = FALSE)
    }
  ),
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
