# Ridge, the lasso and the elastic net, each tuned by 10-fold cross-validation.

penalised <- function(formula, alpha, family = NULL) {
  if (alpha == 0) {
    model_ridge(formula, family = family)
  } else if (alpha == 1) {
    model_lasso(formula, family = family)
  } else {
    model_elastic_net(formula, alpha = alpha, family = family)
  }
}

tuned <- function(alpha, n, p, target, logistic = FALSE, rho = 0.5) {
  family <- if (logistic) "binomial"
  method <- switch(
    format(alpha),
    "0" = "ridge",
    "1" = "lasso",
    paste("elastic net at alpha", alpha)
  )
  job(
    paste0(
      "Tuned ",
      if (logistic) "logistic ",
      method,
      ", ",
      size(n, p),
      if (rho != 0.5) paste(", correlated at", rho)
    ),
    "`cv.glmnet()`",
    target,
    if (logistic) yes_or_no(n, p, rho) else simulated(n, p, rho),
    function(d) fit(penalised(y ~ ., alpha, family), d),
    function(d) {
      glmnet::cv.glmnet(
        d$x,
        d$y,
        alpha = alpha,
        family = c(family, "gaussian")[1]
      )
    },
    prepare = as_matrix
  )
}

sparse_motor <- function(d) {
  c(d, x = Matrix::sparse.model.matrix(by_postcode, d)[, -1])
}

# Five numbers, and a factor of which a tenth of the levels matter.
many_levels <- function(n, levels, family = NULL) {
  job(
    sprintf(
      "Tuned %slasso with a factor of %s levels, %s rows",
      if (is.null(family)) "" else "logistic ",
      figure(levels),
      figure(n)
    ),
    "`cv.glmnet()` on a sparse matrix",
    2,
    {
      d <- simulated(n, 10)[c(1:5, 11)]
      d$g <- factor(sample(levels, n, TRUE))
      d$y <- d$y + (rnorm(levels, 0, 3) * (runif(levels) < 0.1))[d$g]
      if (is.null(family)) d else replace(d, "y", list(as.double(d$y > 0)))
    },
    function(d) fit(model_lasso(y ~ ., family = family), d),
    function(d) glmnet::cv.glmnet(d$x, d$y, family = c(family, "gaussian")[1]),
    prepare = function(d) {
      list(x = Matrix::sparse.model.matrix(y ~ ., d)[, -1], y = d$y)
    }
  )
}

list(
  tuned(1, 1e5, 100, 80),
  tuned(0, 1e5, 100, 30),
  tuned(1, 1000, 50, 8),
  tuned(1, 1000, 50, 8, rho = 0.95),
  tuned(1, 100, 20, 25),
  tuned(1, 200, 5000, 6),
  tuned(1, 1000, 1000, 2),
  tuned(0.5, 1000, 1000, 2),
  tuned(0, 1000, 1000, 2),
  tuned(0.5, 3000, 500, 2),
  tuned(0.5, 200, 2000, 2),
  tuned(0.05, 200, 2000, 2),
  many_levels(2e4, 2000),
  many_levels(1e4, 500, "binomial"),
  job(
    "Tuned lasso on the motor data with postcodes, 680 columns",
    "`cv.glmnet()` on a sparse matrix",
    15,
    motor(),
    function(d) fit(model_lasso(by_postcode), d),
    function(d) glmnet::cv.glmnet(d$x, d$nclaims),
    prepare = sparse_motor
  ),
  tuned(1, 1e5, 100, 10, logistic = TRUE),
  tuned(1, 1000, 30, 5, logistic = TRUE),
  tuned(1, 200, 5000, 2, logistic = TRUE),
  tuned(1, 500, 500, 2, logistic = TRUE),
  tuned(0.5, 500, 500, 2, logistic = TRUE),
  tuned(0, 500, 500, 2, logistic = TRUE),
  tuned(0, 1000, 30, 2, logistic = TRUE),
  tuned(0, 200, 5000, 2, logistic = TRUE),
  job(
    "Tuned Poisson lasso on the motor data with postcodes",
    "`cv.glmnet()` on a sparse matrix",
    8,
    motor(),
    function(d) fit(model_lasso(per_year(by_postcode), family = poisson), d),
    function(d) {
      glmnet::cv.glmnet(
        d$x,
        d$nclaims,
        offset = log(d$expo),
        family = "poisson"
      )
    },
    prepare = sparse_motor
  ),
  job(
    "Default comparison of ridge and lasso on Ames",
    "`cv.glmnet()` for both in 50 training sets",
    20,
    transform(modeldata::ames, y = Sale_Price, Sale_Price = NULL),
    function(d) {
      compare_predictions(list(model_ridge(y ~ .), model_lasso(y ~ .)), d)
    },
    function(d) {
      train <- sample(length(d$y), 0.9 * length(d$y))
      lapply(0:1, function(alpha) {
        glmnet::cv.glmnet(d$x[train, ], d$y[train], alpha = alpha)
      })
    },
    scale = 50,
    prepare = as_matrix
  )
)
