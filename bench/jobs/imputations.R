# Explanations that are pooled over multiple imputations.

# A third of two columns is missing. Only the analysis is timed, so any
# imputations serve.
imputed <- function(d, m) {
  for (name in c("x1", "x2")) {
    d[[name]][runif(nrow(d)) < 1 / 3] <- NA
  }
  mice::mice(d, m, "sample", maxit = 0, remove.collinear = FALSE)
}

pooling <- function(n, p, m, family = NULL) {
  formula <- reformulate(paste0("x", seq_len(p)), "y")
  # with() finds the columns only for a formula that is written in the call.
  fitter <- if (is.null(family)) quote(lm) else quote(glm)
  call <- as.call(c(fitter, str2lang(deparse1(formula)), family))
  kind <- if (is.null(family)) "linear" else "logistic"
  job(
    sprintf("Pooling %d %s models, %s", m, kind, size(n, p)),
    sprintf("`pool(with(imp, %s()))`", deparse(fitter)),
    2,
    imputed(if (is.null(family)) simulated(n, p) else yes_or_no(n, p), m),
    function(d) explain_model(formula, d, family = family),
    function(d) mice::pool(eval(bquote(with(d, .(call)))))
  )
}

list(
  pooling(300, 10, 20),
  pooling(1e5, 20, 10),
  pooling(300, 10, 20, "binomial"),
  pooling(1e5, 20, 10, "binomial"),
  job(
    "Pooling 10 linear models with a spline of an imputed column, 20,000 rows",
    "`pool(with(imp, lm()))`",
    2,
    imputed(simulated(2e4, 10), 10),
    function(d) explain_model(y ~ splines::ns(x1, 4) + x2 + x3, d),
    function(d) mice::pool(with(d, lm(y ~ splines::ns(x1, 4) + x2 + x3)))
  )
)
