# How errors grow with the horizon: the time since the last row of training, in
# steps of the usual gap between times.

# One series shows its slow movements only a few times over, but never fewer.
LEAST_UNITS_IN_TIME <- 8

# From the `scores` of the held-out rows, and the fit's own `residuals`. Widths
# grow in a line, at a `rate`.
learn_growth <- function(fit, held_out, scores, residuals) {
  time <- as.double(unclass(fit$roles$time))
  times <- sorted_times(time)
  rank <- rank_times(time)
  step <- usual_step(times)
  horizon <- (time[held_out$index] - times[held_out$origin]) / step
  # Only what the rows of one time share makes them fewer independent units.
  series <- as.vector(rowsum(residuals, rank)) / tabulate(rank)
  shared <- min(sum(series[rank]^2) / sum(residuals^2), 1, na.rm = TRUE)
  drift <- learn_drift(series)
  units <- length(times) * (1 - drift$rho^2) / (1 + drift$rho^2)
  units <- max(units, LEAST_UNITS_IN_TIME)

  # A panel's rows may spread out as time passes, so that early origins flatter
  # the forecasts. One series is too little to tell that from chance.
  age <- (times[held_out$origin] - max(times)) / step * (shared < 0.5)
  sizes <- abs(scores) / mean(abs(scores))
  slopes <- qr.coef(qr(cbind(1, horizon, age)), replace(sizes, is.na(sizes), 1))
  slopes <- pmax.int(slopes[-1], 0, na.rm = TRUE)
  rates <- slopes / max(1 - sum(slopes * c(mean(horizon), mean(age))), 0.25)
  list(
    last = max(times),
    step = step,
    rate = rates[[1]],
    farthest = max(horizon),
    drift = if (drift$clear) drift,
    widths = pmax.int(1 + rates[[1]] * horizon + rates[[2]] * age, 0.25),
    blocks = block_times(length(times))[rank[held_out$index]],
    units = 1 / (shared^2 / units + (1 - shared^2) / length(time))
  )
}

# The mean residual of each time, as an AR(1) series. Residuals understate the
# persistence of errors, so `rho` is raised by its bias and 1.5 standard errors.
learn_drift <- function(series) {
  n <- length(series)
  seen <- persistence(series)
  rho <- min(seen + 5 / n + 1.5 * sqrt((1 - seen^2) / n), 1)
  shocks <- series[-1] - rho * series[-n]
  list(
    clear = seen > 2 / sqrt(n),
    n = n,
    rho = rho,
    last = series[[n]],
    recent = mean(utils::tail(series, ceiling(sqrt(n)))),
    mean = mean(shocks),
    sd = stats::sd(shocks)
  )
}

# A row of unknown time may lie as far ahead as any that was held out.
horizon_of <- function(growth, time) {
  horizon <- pmax.int(((time %||% NA) - growth$last) / growth$step, 0)
  replace(horizon, is.na(horizon), growth$farthest)
}

# Past errors don't show where a persistent series stands now. These are the
# least and greatest errors to expect from there: by the series' own forecast,
# or if it stays at its recent level.
drift_ends <- function(drift, horizon, level) {
  horizon <- pmax.int(horizon, 1)
  total <- function(r) if (r < 1) (1 - r^horizon) / (1 - r) else horizon
  rho <- drift$rho
  centre <- rho^horizon * drift$last + drift$mean * total(rho)
  first <- stats::qt((1 + level) / 2, drift$n - 2) * drift$sd
  half <- first * sqrt(total(rho^2) + total(rho)^2 / drift$n)
  list(
    pmin.int(centre - half, drift$recent - first),
    pmax.int(centre + half, drift$recent + first)
  )
}
