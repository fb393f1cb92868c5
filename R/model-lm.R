# A fit of lm(), glm() or glm.nb() as a model, and the data of that fit.

model_from_lm <- function(fit) {
  if (!all(class(fit) %in% c("lm", "aov", "glm", "negbin"))) {
    refuse(
      "model",
      "A fit of class {class(fit)[[1]]} is not plain least squares or a plain
       generalised linear model.",
      i = "To compare its predictions, wrap its method in `model_custom()`."
    )
  }
  if (!is.null(fit$anova)) {
    refuse(
      "model",
      "This fit was chosen by a search, which standard errors and
       cross-validation of the winner would ignore.",
      i = "Give the full formula, and any family, to `model_stepwise()`, which
           repeats the search wherever it is needed."
    )
  }
  formula <- stats::formula(fit)
  if (!is.null(fit$call$offset)) {
    formula[[3]] <- call("+", formula[[3]], call("offset", fit$call$offset))
  }
  model <- new_model(
    "ols",
    formula,
    contrasts = fit$contrasts,
    levels = fit$xlevels,
    learns_on_all_rows = TRUE
  )
  source <- source_of(fit)
  for (name in c("weights", "subset")) {
    role <- capture_role(rlang::new_quosure(
      fit$call[[name]],
      environment(formula)
    ))
    # `d$w` beside `data = d` is the column w, in other data too.
    column <- if (rlang::is_call(role$expr, c("$", "[[", "[", "with"))) {
      role_column(
        role$expr,
        attempt(eval(role$expr, environment(formula))),
        source
      )
    }
    model[[name]] <- if (is.null(column)) role else column_role(column)
  }
  model$origin <- origin_of_lm(fit, model, names(source))
  if (!inherits(fit, "glm")) {
    return(model)
  }
  family <- read_family(fit$family)
  if (inherits(fit, "negbin")) {
    family <- family_called("Negative Binomial", "negbin", family$link)
  }
  response <- if (length(model$origin$frame) > 0) model$origin$frame[[1]]
  model$event <- if (nlevels(response) == 2) levels(response)[[2]]
  under_family(model, family)
}

# lm() keeps the names of workspace values, such as the `k` in
# `subset = cyl == k`, and not the values. They may mean something else by now.
origin_of_lm <- function(fit, model, columns) {
  env <- environment(model$formula)
  frame <- fit$model %||% frame_again(fit)
  exprs <- c(
    as.list(attr(fit$terms, "variables"))[-1],
    if (!is.null(fit$call$offset)) call("offset", fit$call$offset)
  )
  # A glm()'s own `weights` are those of its last iteration.
  weights <- if (inherits(fit, "glm")) frame[["(weights)"]] else fit$weights
  frame <- frame[!names(frame) %in% c("(weights)", "(mustart)", "(etastart)")]
  names(frame)[names(frame) == "(offset)"] <- label_of(exprs[[length(exprs)]])
  taken <- lapply(c(env, model$weights$env, model$subset$env), function(env) {
    names(env)[!rlang::env_binding_are_active(env, names(env))]
  })
  taken <- setdiff(unlist(taken), columns)
  list(
    frame = c(frame),
    exprs = exprs[seq_along(frame)],
    env = env,
    row_names = names(fit$residuals),
    values = list(weights = as.vector(weights)),
    stale = if (length(taken) > 0 && is.null(frame_again(fit))) taken
  )
}

# The fit's model frame as its call gives it now, or NULL if that has changed.
frame_again <- function(fit) {
  call <- fit$call
  call[[1]] <- stats::lm
  call$formula <- stats::formula(fit)
  call$method <- "model.frame"
  use_seed(1)
  frame <- attempt(eval(call, environment(fit$terms)))
  flatten <- function(frame) {
    unname(lapply(frame[!grepl("^[(].*start[)]$", names(frame))], as.vector))
  }
  same <- !failed(frame) &&
    identical(row.names(frame), names(fit$residuals)) &&
    isTRUE(all.equal(flatten(frame), flatten(fit$model %||% frame)))
  if (same) frame
}

# What the fit's `data` is now or, if it had none, the vectors that it used.
source_of <- function(fit) {
  env <- environment(fit$terms)
  use_seed(1)
  data <- attempt(eval(fit$call$data, env))
  if (is.null(data)) {
    vectors <- mget(all.vars(fit$terms), env, ifnotfound = NA, inherits = TRUE)
    vectors <- Filter(is.atomic, vectors)
    sizes <- vapply(vectors, NROW, 1L)
    data <- as_data_frame(vectors[sizes == max(sizes, 2)], max(sizes, 2))
  }
  if (is.data.frame(data)) data
}

# The `data` given or else, for lm() fits, that of the first. Where that has
# changed since, only the fit's own rows count, or its model frame stands in.
data_for <- function(models, data) {
  origins <- compact(lapply(models, `[[`, "origin"))
  origins <- Filter(function(origin) !is.null(origin[["row_names"]]), origins)
  if (!missing(data) && !is.null(data) || length(origins) == 0) {
    check_data(data)
    return(data)
  }
  fits <- lapply(origins, `[[`, "lm")
  own <- origins[[1]]$frame
  sources <- list(
    if (!is.null(fits[[1]])) source_of(fits[[1]]),
    structure(own, row.names = origins[[1]]$row_names, class = "data.frame")
  )
  exprs <- unlist(lapply(origins, `[[`, "exprs"))
  holds_all <- function(data) {
    reads <- function(expr) {
      any(c(label_of(expr), free_names(expr)$variables) %in% names(data))
    }
    is.data.frame(data) &&
      all(vapply(only_calls(exprs), reads, NA)) &&
      all(lengths(lapply(origins, find_own_rows, data)) > 0)
  }
  at <- Position(holds_all, sources)
  if (is.na(at)) {
    refuse("argument", "`data` is needed: the fits' own can't be found.")
  }
  intact <- at == 1 && all(lengths(lapply(compact(fits), frame_again)) > 0)
  `attr<-`(sources[[at]], "only_own_rows", if (!intact) TRUE)
}
