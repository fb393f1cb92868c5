# Reads a response as a transformation of an outcome, and undoes it.
#
# A scale says that the response is outer(transform(inner(outcome))). `outer`
# and `inner` are lines, each held as c(shift, slope). `transform` is NULL,
# "log", "asinh" or "root" (of the given `degree`). `outcome` is a variable.

read_scale <- function(form) {
  response <- form$response
  scale <- list(outer = c(0, 1), transform = NULL, inner = c(0, 1))
  expr <- response$expr
  repeat {
    step <- peel(expr, response$inputs, form$env)
    if (
      is.null(step) || (!is.null(step$transform) && !is.null(scale$transform))
    ) {
      break
    }
    side <- if (is.null(scale$transform)) "outer" else "inner"
    scale[[side]] <- c(
      on_line(scale[[side]], step$shift),
      scale[[side]][[2]] * step$slope
    )
    if (!is.null(step$transform)) {
      scale[c("transform", "degree", "inner")] <- list(
        step$transform,
        step$degree,
        c(step$before, 1)
      )
    }
    expr <- step$rest
  }
  scale$outcome <- list(
    label = label_of(expr),
    expr = expr,
    inputs = response$inputs
  )
  scale
}

on_line <- function(line, x) line[[1]] + line[[2]] * x

off_line <- function(line, x) {
  if (is.double(x) && all(line == c(0, 1))) x else (x - line[[1]]) / line[[2]]
}

# One layer of a response: `shift` plus `slope` times the `transform` of the sum
# of `before` and `rest`.
new_step <- function(
  rest,
  shift = 0,
  slope = 1,
  transform = NULL,
  before = 0,
  degree = NULL
) {
  if (is.finite(shift) && is.finite(slope) && slope != 0) as.list(environment())
}

# The outermost step of `expr`, or NULL if it can't be undone.
peel <- function(expr, inputs, env) {
  if (!rlang::is_call(expr) || is.null(rlang::call_name(expr))) {
    return(NULL)
  }
  parts <- as.list(expr)[-1]
  varying <- vapply(parts, function(x) any(all.vars(x) %in% inputs), NA)
  if (sum(varying) != 1 || length(parts) > 2) {
    return(NULL)
  }
  name <- rlang::call_name(expr)
  if (length(parts) == 1) {
    return(peel_function(name, parts[[1]]))
  }
  constant <- attempt(eval(parts[!varying][[1]], env))
  if (is_number(constant)) {
    peel_operator(name, parts[varying][[1]], constant, first = varying[[1]])
  }
}

peel_function <- function(name, rest) {
  switch(
    name,
    "(" = ,
    "+" = ,
    I = ,
    as.numeric = ,
    as.double = new_step(rest),
    "-" = new_step(rest, slope = -1),
    log = new_step(rest, transform = "log"),
    log2 = new_step(rest, slope = 1 / log(2), transform = "log"),
    log10 = new_step(rest, slope = 1 / log(10), transform = "log"),
    log1p = new_step(rest, transform = "log", before = 1),
    sqrt = new_step(rest, transform = "root", degree = 2),
    asinh = new_step(rest, transform = "asinh")
  )
}

# `first` is whether `rest` stands before the constant.
peel_operator <- function(name, rest, constant, first) {
  if (name %in% c("/", "log", "^") && !first) {
    return(NULL)
  }
  degree <- round(1 / constant, 8)
  switch(
    name,
    "+" = new_step(rest, shift = constant),
    "-" = if (first) {
      new_step(rest, -constant)
    } else {
      new_step(rest, constant, -1)
    },
    "*" = new_step(rest, slope = constant),
    "/" = new_step(rest, slope = 1 / constant),
    log = new_step(rest, slope = 1 / log(constant), transform = "log"),
    "^" = if (degree %in% 2:10) {
      new_step(rest, transform = "root", degree = degree)
    }
  )
}

# What Duan's smearing needs to know of the training residuals.
smearing_moments <- function(scale, residuals, weights) {
  e <- residuals / scale$outer[[2]]
  powers <- switch(
    scale$transform,
    log = list(exp(e)),
    asinh = list(exp(e), exp(-e)),
    root = lapply(seq_len(scale$degree), function(j) e^j)
  )
  vapply(powers, weighted_mean, 0, weights)
}

# From the response's scale to the outcome's: the plain inverse or, given
# smearing moments in a row for each value, its mean over the residuals.
untransform <- function(scale, x, moments = NULL) {
  z <- off_line(scale$outer, x)
  moment <- function(j, none) if (is.null(moments)) none else moments[, j]
  value <- switch(
    scale$transform %||% "none",
    none = z,
    log = exp(z) * moment(1, 1),
    asinh = (exp(z) * moment(1, 1) - exp(-z) * moment(2, 1)) / 2,
    root = {
      k <- scale$degree
      z[z < 0] <- 0
      terms <- lapply(seq_len(k), function(j) {
        choose(k, j) * z^(k - j) * moment(j, 0)
      })
      Reduce(`+`, terms, z^k)
    }
  )
  off_line(scale$inner, value)
}

# The scale of a response whose predictions are wanted in the original units.
invertible_scale <- function(form) {
  scale <- read_scale(form)
  expr <- scale$outcome$expr
  if (is.call(expr) && length(form$response$inputs) == 1) {
    refuse(
      "response",
      "Predictions of {ticked(form$response$label)} can't be turned back into
       {ticked(form$response$inputs)}.",
      i = "What can be undone is one logarithm, root or `asinh()`, with any
           shifts and rescalings by fixed numbers."
    )
  }
  scale
}
