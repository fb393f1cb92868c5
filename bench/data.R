# The data and formulas that several files of jobs/ share.

# Neighbouring predictors correlate at `rho`; the first ten are true signals.
simulated <- function(n, p, rho = 0.5) {
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  for (j in seq_len(p)[-1]) {
    x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
  }
  data.frame(x, y = rowSums(x[, 1:10]) + rnorm(n, 0, 3))
}

yes_or_no <- function(n, p, rho = 0.5) {
  d <- simulated(n, p, rho)
  d$y <- rbinom(n, 1, plogis(1.5 * drop(scale(d$y))))
  d
}

# For a peer that takes a matrix of predictors and an outcome.
as_matrix <- function(d) list(x = model.matrix(y ~ ., d)[, -1], y = d$y)

one_run <- split_kfold(repeats = 1)

reference <- function(file) {
  read.csv(file.path(Sys.getenv("TWOFOLD_REFERENCE_DATA"), file))
}

# The categories are text and integers, as read.csv() gives them.
motor <- function() reference("belgian-motor.csv.xz")

tariff <- nclaims ~
  coverage +
  sex +
  fuel +
  use +
  fleet +
  factor(pmin(ageph, 85)) +
  factor(bm) +
  power +
  agec
by_postcode <- update(tariff, . ~ . + factor(postcode))
per_year <- function(formula) update(formula, . ~ . + offset(log(expo)))

# Twenty years of each unit, less a tenth of the rows.
panel <- function(units = 5e4) {
  d <- expand.grid(year = 2001:2020, id = seq_len(units))
  d <- d[sort(sample(nrow(d), 0.9 * nrow(d))), ]
  own <- rnorm(units)[d$id]
  x1 <- own + rnorm(nrow(d))
  x2 <- d$year / 10 + rnorm(nrow(d))
  y <- x1 - x2 + own + rnorm(nrow(d))
  data.frame(id = d$id, year = d$year, x1, x2, y)
}

explain_panel <- function(d, se = "auto") {
  explain_model(y ~ x1 + x2 | id + year, d, se = se, cluster = "id")
}

# A survey's mix of numbers and text, with an outcome for each family. The
# `firm` and the `day` cross.
respondents <- function(n, firms = 50, days = 30) {
  text <- function(prefix, count) paste0(prefix, sample(count, n, TRUE))
  d <- data.frame(
    age = runif(n, 18, 80),
    income = rnorm(n),
    dose = rexp(n),
    sex = text("s", 2),
    region = text("r", 12),
    job = text("j", 5),
    firm = sample(firms, n, TRUE),
    day = sample(days, n, TRUE),
    t = seq_len(n),
    w = runif(n, 0.5, 2)
  )
  eta <- 0.01 * d$age + 0.3 * d$income - 0.4 * (d$sex == "s1")
  d$y <- eta + rnorm(firms, 0, 0.3)[d$firm] + rnorm(n)
  d$yes <- rbinom(n, 1, plogis(eta))
  d$count <- rnbinom(n, 3, mu = exp(eta))
  d$amount <- rgamma(n, 2, 2 / exp(eta))
  d
}

with_text <- y ~ age + income + dose + sex + region + job
with_products <- y ~ age * sex + income * job + dose
with_curves <- y ~ splines::ns(age, 4) + splines::ns(dose, 3) + income + sex
of_outcome <- function(outcome) update(with_text, paste(outcome, "~ ."))

in_rows <- function(n) paste(formatC(n, format = "d", big.mark = ","), "rows")
