# Every type of plot, drawn from large inputs. No other package draws most of
# them, so the peer is the least that ggplot2 can take: a plot of 32 points.

bare <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg)) +
  ggplot2::geom_point() +
  ggplot2::theme_bw()

# A row for the plots of those `types` of `make(data)`, which is not timed.
plots <- function(name, types, data, make) {
  data <- rlang::enquo(data)
  job(
    paste0(name, ": ", toString(types)),
    "as many bare ggplots",
    0.5,
    make(rlang::eval_tidy(data)),
    \(x) lapply(types, \(type) drawn(plot(x, type))),
    \(x) drawn(bare),
    scale = length(types)
  )
}

of_a_fit <- c("predictions", "residuals", "coefficients")
of_a_comparison <- c(
  "differences",
  "errors",
  "predictions",
  "calibration",
  "lift"
)

explaining <- list(
  plots(
    "An explanation with splines, 200,000 rows",
    c("focus", of_a_fit),
    respondents(2e5),
    \(d) explain_model(with_curves, d)
  ),
  plots(
    "A logistic explanation with interactions, 200,000 rows",
    c("focus", of_a_fit),
    respondents(2e5),
    \(d) explain_model(update(with_products, yes ~ .), d, family = binomial)
  ),
  plots(
    "A negative binomial explanation, 200,000 rows",
    c("focus", of_a_fit),
    respondents(2e5),
    \(d) explain_model(of_outcome("count"), d, family = "negbin")
  ),
  plots(
    "An explanation of a panel, 900,000 rows",
    c("focus", of_a_fit),
    panel(),
    explain_panel
  ),
  plots(
    "Adjusted means of 12 regions, 200,000 rows",
    c("means", "ratios"),
    respondents(2e5),
    function(d) {
      x <- explain_model(of_outcome("count"), d, family = poisson)
      explain_means(x, "region")
    }
  ),
  plots(
    "Contrasts of 12 regions, 200,000 rows",
    "contrasts",
    respondents(2e5),
    \(d) explain_contrast(explain_model(with_text, d), "region")
  ),
  plots(
    "Three sets of adjustments, 200,000 rows",
    "coefficients",
    respondents(2e5),
    \(d) explain_adjustment(y ~ income, d, list(~age, ~sex, ~region))
  ),
  plots(
    "A selection, 5,000 x 30",
    c("frequency", "coefficients"),
    simulated(5000, 30),
    \(d) explain_selection(model_stepwise(y ~ .), d)
  )
)

predicting <- list(
  plots(
    "A tuned lasso, 200 x 5,000",
    c("error", "path", of_a_fit),
    simulated(200, 5000),
    \(d) fit(model_lasso(y ~ .), d)
  ),
  plots(
    "A stepwise fit, 100,000 x 60",
    c("criterion", "error", "path", of_a_fit),
    simulated(1e5, 60),
    \(d) fit(model_stepwise(y ~ .), d)
  ),
  plots(
    "Two fits side by side, 200,000 rows",
    c("coefficients", "predictions"),
    respondents(2e5),
    \(d) compare_fits(list(with_text, with_products), d)
  ),
  plots(
    "A comparison of two models, 200,000 rows",
    of_a_comparison,
    respondents(2e5),
    \(d) compare_predictions(list(with_text, with_products), d)
  ),
  plots(
    "A logistic comparison of two models, 200,000 rows",
    c(of_a_comparison, "roc"),
    respondents(2e5),
    function(d) {
      models <- list(of_outcome("yes"), yes ~ age)
      compare_predictions(models, d, family = binomial)
    }
  ),
  plots(
    "Rolling forecasts of a panel, 180,000 rows",
    c(of_a_comparison, "steps"),
    panel(1e4),
    function(d) {
      split <- split_rolling("year", panel = "id", horizon = 3)
      compare_predictions(y ~ x1 + x2, d, split)
    }
  ),
  plots(
    "A comparison of predictors, 20,000 x 60",
    "differences",
    simulated(2e4, 60),
    \(d) compare_predictors(y ~ ., d)
  ),
  plots(
    "A learning curve, 40,000 x 20",
    "error",
    simulated(4e4, 20),
    \(d) learning_curve(y ~ ., d)
  )
)

simulating <- list(
  plots(
    "A simulation of three methods, 1,000 samples of 100 x 20",
    c("decomposition", "recovery", "slopes"),
    truth_from_data(y ~ ., simulated(500, 20)),
    function(truth) {
      models <- list(y ~ ., model_ridge(y ~ .), model_lasso(y ~ .))
      simulate_bias_variance(models, truth, 100)
    }
  )
)

c(explaining, predicting, simulating)
