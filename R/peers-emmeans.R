# emmeans. Its grid has the columns of the reported terms, and absorbed factors
# are averaged over the rows. A hook gives each estimate its own variance.
# nolint start: object_name_linter.

# Terms with the model's structure, made of its bare columns. From these emmeans
# learns which numbers are categories, what is nested, and the offset.
grid_terms <- function(x) {
  blueprint <- x$blueprint
  as_variable <- function(name) {
    coded <- is.numeric(x$frame[[name]]) && is_categorical(x, name)
    if (coded) call("factor", as.name(name)) else as.name(name)
  }
  parts <- c(
    lapply(unname(term_inputs(blueprint)), function(inputs) {
      Reduce(function(a, b) call(":", a, b), lapply(inputs, as_variable))
    }),
    lapply(blueprint$variables[blueprint$offsets], function(variable) {
      call("offset", (variable[["replay"]] %||% variable$expr)[[2]])
    })
  )
  rhs <- Reduce(function(a, b) call("+", a, b), compact(parts), 1)
  stats::terms(rlang::new_formula(NULL, rhs, blueprint$env))
}

#' @exportS3Method emmeans::recover_data
recover_data.twofold_fit <- function(object, data = NULL, ...) {
  x <- upgrade(object)
  if (is.null(x$rows) || !has_trait(x$model, "linear")) {
    # emmeans shows a text as the reason, and would hide an error.
    return(paste0(
      "This model (",
      describe_method(x$model),
      ") lacks the rows or the coefficients that emmeans needs."
    ))
  }
  terms <- grid_terms(x)
  inputs <- grid_inputs(x$blueprint)
  data <- data %||% rows_for_peers(x)
  complete <- stats::complete.cases(data[c(inputs, names(data)[[1]])])
  if (!all(complete)) {
    data <- data[complete, ]
  }
  # It reads any transformation from the formula in a call.
  response <- x$blueprint$response$expr
  plain <- is_binomial(family_of(x)) || isTRUE(x$blueprint$response[["binary"]])
  call <- call("fit", call("~", if (plain) quote(y) else response, 1))
  constants <- setdiff(all.vars(terms), inputs)
  found <- emmeans::recover_data(call, terms, NULL, data, params = constants)
  if (length(inputs) > 0) {
    found[["(weights)"]] <- data[["(weights)"]]
  }
  found
}

#' @exportS3Method emmeans::emm_basis
emm_basis.twofold_fit <- function(object, trms, xlev, grid, ..., vcov. = NULL) {
  x <- resume_imputations(upgrade(object))
  delayedAssign("design", training_design(x))
  parameters <- parameters_of(x, TRUE, design)
  places <- c(if (absorbs(x$blueprint)) 1, reported_places(x$blueprint))
  aliased <- places %in% (1 + x[["aliases"]]$columns)
  # A grid of counterfactuals is made of the recovered rows themselves.
  if (!is.null(attr(grid, "predictors"))) {
    check_no_counterfactuals(x)
  }
  levels <- absorbed_in_grid(x, grid)
  basis <- list(
    X = cbind(grid_columns(x, grid, places), levels),
    bhat = c(replace(parameters$mean, aliased, NA), rep(NA, ncol(levels))),
    nbasis = undetermined_directions(parameters$gradients, x, ncol(levels)),
    misc = link_labels(family_of(x))
  )
  free <- !is.na(basis$bhat)
  if (!is.null(vcov.)) {
    return(c(basis, given_variance(upgrade(object), vcov., sum(free))))
  }
  inference <- NULL
  if (is_explanation(x)) {
    inference <- working_inference(x$inference, design)
    inference$unseen_share <- UNSEEN_SHARE
  }
  withheld <- is_explanation(x) && withholds_means(x)
  variance <- function(k, withhold = withheld) {
    k <- k[seq_along(places), , drop = FALSE]
    # Averaging leaves rounding where a contrast should cancel the constant.
    k[1, which(places[[1]] == 1 & abs(k[1, ]) < 1e-12)] <- 0
    k[, which(withhold & k[1, ] != 0)] <- NA
    gradient_variance(parameters$gradients %*% k, x, inference, x$level, design)
  }
  basis$misc <- c(basis$misc, grid_hooks(x, unname(basis$bhat), variance))
  basis$misc$initMesg <- if (is.null(inference)) {
    "A fit has no standard errors"
  } else if (ncol(levels) > 0) {
    "A column of the grid is absorbed: only contrasts within it are estimated"
  } else if (withheld) {
    "The absorbed levels' errors are not known, so means have no intervals"
  }
  picks <- diag(length(free))[, free, drop = FALSE]
  # Only joint tests ask for these, and averages that are no longer linear.
  df <- function(k) {
    if (is.null(inference) || length(k) != sum(free)) {
      return(least_df(x))
    }
    check_testable(variance(picks %*% k)$df)
  }
  c(
    basis,
    list(
      V = variance(picks, FALSE)$covariance,
      dffun = own_df,
      dfargs = list(own = df)
    )
  )
}

link_labels <- function(family) {
  if (is.null(family)) {
    return(list())
  }
  kind <- if (is_binomial(family)) "binomial" else tolower(family$name)
  emmeans::.std.link.labels(list(family = kind, link = family$link), list())
}

# Those would give every row the average level.
check_no_counterfactuals <- function(x) {
  if (absorbs(x$blueprint)) {
    refuse(
      "model",
      "emmeans can't average counterfactuals over absorbed factors.",
      i = "`explain_means()` does."
    )
  }
}

# Without degrees of freedom, emmeans would make a chi-squared test.
check_testable <- function(df) {
  if (is.na(df)) {
    refuse("rows", "This test rests on a standard error that is not known.")
  }
  df
}

# An absorbed column is in the grid if a reported term reads it too. Its levels'
# own intercepts are not reported, so each gets a column with no coefficient.
absorbed_in_grid <- function(x, grid) {
  shared <- intersect(inputs_of(absorbed_variables(x$blueprint)), names(grid))
  if (length(shared) == 0) {
    return(matrix(0, nrow(grid), 0))
  }
  level <- number_rows(unname(as.list(grid[shared])))
  outer(level, unique(level), `==`) + 0
}

own_df <- function(k, dfargs) dfargs$own(k)

# The columns at `places` of a solution, for the rows of the grid.
grid_columns <- function(x, grid, places) {
  blueprint <- x$blueprint
  grid <- as.data.frame(grid)
  # emmeans keeps a date as a number, and a factor's `at` as it was typed.
  for (name in intersect(names(grid), names(x$frame))) {
    column <- x$frame[[name]]
    if (is.factor(column) || is.character(column)) {
      grid[[name]] <- as.character(grid[[name]])
    } else if (inherits(column, c("Date", "POSIXct", "difftime"))) {
      grid[[name]] <- `attributes<-`(grid[[name]] + 0, attributes(column))
    }
  }
  others <- setdiff(inputs_of(blueprint$variables), names(grid))
  grid[others] <- take_rows(x$frame[others], rep(1L, nrow(grid)))
  rows <- replay_design(blueprint, grid, "at")
  check_levels_seen(rows, FALSE)
  columns <- matrix(NA_real_, nrow(grid), length(places))
  columns[rows$rows, ] <- t(row_combinations(rows, seq_len(rows$n)))[, places]
  colnames(columns) <- c("(Intercept)", blueprint$names)[places]
  columns
}

# An orthonormal basis for the changes in the parameters that no row can see,
# as the estimability package takes it. Infinite coefficients are among them,
# and so are the `extra` ones that come after the parameters.
undetermined_directions <- function(gradients, x, extra) {
  relations <- cbind(
    0 * x$solution,
    x[["aliases"]]$relations,
    if (!isTRUE(x[["reduced"]])) x[["separation"]]$direction,
    x[["inference"]][["family"]]$aliases$relations
  )
  own <- gradients[seq_along(x$solution), , drop = FALSE]
  moves <- crossprod(own, relations)
  moves[abs(moves) <= 1e-7 * crossprod(abs(own), abs(relations))] <- 0
  parts <- qr(rbind(
    cbind(moves, matrix(0, nrow(moves), extra)),
    cbind(matrix(0, extra, ncol(moves)), diag(nrow = extra))
  ))
  if (parts$rank == 0) {
    return(matrix(NA))
  }
  qr.Q(parts)[, seq_len(parts$rank), drop = FALSE]
}

# What emmeans calls in place of its own sums over one covariance matrix. Where
# it has put other estimates in the place of `bhat`, only its matrix is left.
grid_hooks <- function(x, bhat, own_variance) {
  variance <- function(k, grid) {
    if (identical(unname(grid@bhat), bhat)) {
      return(own_variance(k))
    }
    check_no_counterfactuals(x)
    k <- k[!is.na(grid@bhat), , drop = FALSE]
    covariance <- crossprod(k, grid@V %*% k)
    se <- sqrt(diag(covariance))
    list(covariance = covariance, se = se, df = 0 * se + least_df(x))
  }
  combinations <- function(grid, shown = NULL) {
    if (length(shown) != nrow(grid@linfct)) {
      shown <- TRUE
    }
    k <- t(grid@linfct[shown, , drop = FALSE])
    if (!anyNA(grid@nbasis)) {
      seen <- colSums(crossprod(grid@nbasis, k)^2) <= 1e-8 * colSums(k^2)
      k[, !seen %in% TRUE] <- NA
    }
    structure(k, offset = grid@grid[[".offset."]][shown] %||% 0)
  }
  estimate <- function(object, do.se = TRUE, ...) {
    k <- combinations(object, object@misc[["display"]])
    estimates <- colSums(k * replace(object@bhat, is.na(object@bhat), 0))
    found <- cbind(estimates + attr(k, "offset"), 0, 0)
    index <- seq_len(ncol(k) * do.se)
    for (at in split(index, (index - 1) %/% EXACT$batch)) {
      own <- variance(k[, at, drop = FALSE], object)
      found[at, 2:3] <- c(own$se, own$df)
    }
    # A `df` of the user's own replaces our function.
    if (!identical(body(object@dffun), body(own_df))) {
      found[, 3] <- object@dffun(k[, 1], object@dfargs)
    }
    unname(found)
  }
  list(
    estHook = estimate,
    vcovHook = function(object, ...) {
      variance(combinations(object), object)$covariance
    }
  )
}

# For a covariance of the user's own, with which emmeans does as it always does.
given_variance <- function(x, covariance, size) {
  stats::vcov(x)
  if (is.function(covariance)) {
    covariance <- covariance(x)
  }
  if (!identical(dim(covariance), c(size, size))) {
    refuse_other_variance(x)
  }
  list(
    V = as.matrix(covariance),
    dffun = function(k, dfargs) dfargs$df,
    dfargs = list(df = least_df(x))
  )
}
# nolint end
