# What is done with a result: prints, plots, R's generics and other packages.

shoppers <- function(n) {
  d <- data.frame(
    age = rnorm(n),
    income = rexp(n),
    visits = rpois(n, 3),
    region = factor(sample(letters[1:6], n, TRUE))
  )
  eta <- 0.4 * d$age + 0.2 * d$income + as.integer(d$region) / 10
  d$spend <- eta + rnorm(n)
  d$buys <- rbinom(n, 1, plogis(eta - 0.5))
  d
}

# marginaleffects expects it of R, which has had it only since 4.4.
assign("%||%", rlang::`%||%`, globalenv())

WHOLE <- list(
  linear = spend ~ age + income + visits + region,
  logistic = buys ~ age + income + visits + region
)

# The errors are classical, so that both sides give the same numbers.
FITTERS <- list(
  explanation = function(formula, d, family) {
    explain_model(formula, d, family = family, se = "classical")
  },
  fit = function(formula, d, family) fit(formula, d, family = family),
  r = function(formula, d, family) {
    environment(formula) <- environment()
    if (is.null(family)) lm(formula, d) else glm(formula, binomial, d)
  }
)

made <- new.env()

# list(x, less, d): one model, the same without `region`, and their data.
result_of <- function(fitter, model, n) {
  key <- paste(fitter, model, n)
  if (is.null(made[[key]])) {
    d <- withr::with_seed(1, shoppers(n))
    one <- \(f) FITTERS[[fitter]](f, d, if (model == "logistic") "binomial")
    whole <- WHOLE[[model]]
    less <- update(whole, . ~ . - region)
    made[[key]] <- list(x = one(whole), less = one(less), d = d)
  }
  made[[key]]
}

# A row at each size for `ours()` beside `theirs()`, each applied to all the
# `models`. They get those fields of result_of() that they have arguments for.
on_results <- function(
  name,
  ours,
  theirs = ours,
  peer = "The same",
  target = 2,
  models = names(WHOLE),
  sizes = c(200, 1e5),
  fitter = "explanation"
) {
  using <- function(f) {
    function(results) {
      for (result in results) {
        do.call(f, result[names(formals(f))])
      }
    }
  }
  kinds <- paste("a", models, collapse = " and ")
  peers <- c(linear = "`lm()`", logistic = "`glm()`")[models]
  lapply(sizes, function(n) {
    job(
      sprintf("%s of %s %s, %s", name, kinds, fitter, size(n, 4)),
      paste(peer, "of", paste(peers, collapse = " and ")),
      target,
      lapply(models, result_of, fitter = fitter, n = n),
      using(ours),
      using(theirs),
      prepare = function(ours) lapply(models, result_of, fitter = "r", n = n)
    )
  })
}

each_of <- function(...) {
  generics <- list(...)
  function(x) lapply(generics, function(generic) generic(x))
}

shown <- function(x) capture.output(print(x))

# R's profile intervals refit the model, so they are not a fair peer.
wald <- function(x) if (inherits(x, "glm")) confint.default(x) else confint(x)

influences <- each_of(hatvalues, rstandard, rstudent, cooks.distance)

tables_of_terms <- function(x, less) list(anova(x), anova(less, x), drop1(x))

with_data <- function(n, make) {
  d <- shoppers(n)
  list(x = make(d), d = d)
}

compared <- function(d) {
  models <- list(all = WHOLE$logistic, age = buys ~ age)
  compare_predictions(models, d, family = binomial, seed = 1)
}

# `ours()` gets a comparison, and `theirs()` its first model's held-out
# predictions.
on_comparison <- function(name, peer, ours, theirs, n = 1e4, target = 2) {
  job(
    sprintf("%s of a logistic comparison, %s", name, size(n, 4)),
    peer,
    target,
    with_data(n, compared),
    \(made) ours(made$x),
    theirs,
    prepare = function(made) {
      held <- augment(made$x)
      held[held$model == "all", ]
    }
  )
}

explanations <- c(
  on_results(
    "`print()`, `summary()` and knitting",
    each_of(shown, \(x) shown(summary(x)), knitr::knit_print),
    each_of(shown, \(x) shown(summary(x)), \(x) knitr::kable(broom::tidy(x))),
    "`print()`, `summary()` and `kable(tidy())`"
  ),
  on_results(
    "`tidy()`, `augment()`, `coef()`, `vcov()` and `confint()`",
    each_of(broom::tidy, broom::augment, coef, vcov, wald)
  ),
  on_results("`glance()`", \(x) broom::glance(x)),
  on_results(
    "`residuals()`, `AIC()`, `model.matrix()` and 17 more accessors",
    each_of(
      \(x) list(fitted(x), residuals(x, "pearson"), weights(x), family(x)),
      \(x) list(logLik(x), AIC(x), BIC(x), extractAIC(x), deviance(x)),
      \(x) list(sigma(x), df.residual(x), nobs(x), na.action(x), labels(x)),
      \(x) list(formula(x), terms(x), model.frame(x), model.matrix(x)),
      \(x) list(variable.names(x), case.names(x))
    ),
    target = 1
  ),
  on_results("`hatvalues()` and three measures of influence", influences),
  on_results("`anova()` and `drop1()`", tables_of_terms, models = "linear"),
  on_results(
    "`anova()` and `drop1()`",
    tables_of_terms,
    models = "logistic",
    sizes = c(200, 2e4)
  ),
  on_results("`update()`", \(x, d) update(x, . ~ . - visits)),
  on_results(
    "The residual plots, drawn,",
    \(x) drawn(plot(x, "residuals")),
    \(x) drawn(plot(x, 1:2)),
    "`plot(which = 1:2)`",
    models = "linear",
    sizes = c(200, 1e4)
  ),
  on_results(
    "The terms' plots, drawn,",
    \(x) drawn(plot(x, "focus")),
    \(x) drawn(termplot(x, se = TRUE, partial.resid = TRUE)),
    "`termplot()`",
    models = "linear",
    sizes = 2e4
  )
)

other_packages <- c(
  on_results(
    "lmtest's and car's tests",
    each_of(
      lmtest::coeftest,
      lmtest::coefci,
      car::Anova,
      \(x) car::linearHypothesis(x, "age = income")
    )
  ),
  on_results("`emmeans()`", \(x) summary(emmeans::emmeans(x, "region"))),
  on_results(
    "`avg_slopes()`",
    \(x) marginaleffects::avg_slopes(x, variables = "age"),
    target = 1,
    sizes = 2e4
  ),
  on_results(
    "`model_parameters()` and `model_performance()`",
    each_of(parameters::model_parameters, performance::model_performance),
    each_of(
      \(x) parameters::model_parameters(x, ci_method = "wald"),
      performance::model_performance
    ),
    sizes = 2e4
  )
)

fits <- c(
  on_results(
    "`print()`, `tidy()`, `glance()` and `augment()`",
    each_of(shown, broom::tidy, broom::glance, broom::augment),
    fitter = "fit"
  ),
  on_results(
    "`hatvalues()` and three measures of influence",
    influences,
    sizes = 1e5,
    fitter = "fit"
  ),
  list(
    job(
      "A search's path, with its criteria, 20,000 x 4",
      "`summary(regsubsets())`",
      2,
      with_data(2e4, \(d) fit(model_best_subset(WHOLE$linear), d)),
      \(made) tidy(made$x, "path"),
      \(made) summary(leaps::regsubsets(WHOLE$linear, made$d))
    ),
    job(
      "A lasso's two plots, drawn, 20,000 x 4",
      "`plot()` of `cv.glmnet()` and of its path",
      2,
      with_data(2e4, \(d) fit(model_lasso(WHOLE$linear), d, seed = 1)),
      \(made) {
        for (type in c("error", "path")) {
          drawn(plot(made$x, type))
        }
      },
      \(tuned) {
        for (x in list(tuned, tuned$glmnet.fit)) {
          drawn(plot(x))
        }
      },
      prepare = function(made) {
        glmnet::cv.glmnet(model.matrix(WHOLE$linear, made$d), made$d$spend)
      }
    )
  )
)

comparisons <- list(
  on_comparison(
    "`print()`, `summary()`, `tidy()`, `glance()` and `augment()`",
    "`glm()` for one model's calibration slope",
    each_of(shown, \(x) shown(summary(x)), tidy, glance, augment),
    \(held) glm(.observed ~ qlogis(.predicted), binomial, held),
    target = 1
  ),
  on_comparison(
    "The ROC curves, drawn,",
    "`plot(pROC::roc())` of one model",
    \(x) drawn(plot(x, "roc")),
    \(held) {
      drawn(plot(pROC::roc(held$.observed, held$.predicted, quiet = TRUE)))
    }
  ),
  on_comparison(
    "The calibration and lift plots, drawn,",
    "`lowess()` and a cumulative sum of one model, in base graphics",
    \(x) {
      for (type in c("calibration", "lift")) {
        drawn(plot(x, type))
      }
    },
    function(held) {
      drawn(plot(lowess(held$.predicted, held$.observed, iter = 0), type = "l"))
      drawn(plot(cumsum(held$.observed[order(held$.predicted)]), type = "l"))
    }
  ),
  job(
    "`print()` and `tidy()` of two fits side by side, 20,000 x 4",
    "`modelsummary()` of two `lm()`s",
    2,
    with_data(2e4, \(d) compare_fits(list(WHOLE$linear, spend ~ age), d)),
    \(made) list(shown(made$x), tidy(made$x)),
    \(fits) modelsummary::modelsummary(fits, output = "data.frame"),
    prepare = \(made) lapply(list(WHOLE$linear, spend ~ age), lm, made$d)
  )
)

c(explanations, other_packages, fits, comparisons)
