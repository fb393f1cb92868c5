#' Do models that predict alike tell the same story?
#'
#' Fits the models to the same rows, and sets their coefficients side by side
#' with how closely their predictions agree. Where predictors move together,
#' very different slopes give nearly the same predictions, so agreement in one
#' says little about the other.
#'
#' @inheritParams compare_predictions
#' @param models Two or more models, formulas or [lm()] fits, in a list. All
#'   must have the same left-hand side.
#' @param data A data frame; see [twofold-data]. Known models need only its
#'   predictors, or none of it if `at` is given.
#' @param at A data frame of cases to predict. `NULL` takes the rows of `data`.
#' @param cluster,time As `group` and `time` of [fit()][fit.twofold_model], for
#'   tuning.
#'
#' @return A `twofold_fits`. It has no standard errors, and no claim to
#' accuracy.
#'
#' * [tidy()] and [as.data.frame()]: `model`, `term`, `estimate`.
#' * `tidy(x, "agreement")`: for each `model` and `other`, the `correlation` of
#'   their predictions, and the root mean square `rms` and `largest` of the
#'   gaps.
#' * [augment()]: `.row`, `model` and `.predicted`.
#' @export
#' @examples
#' compare_fits(
#'   list(ols = Employed ~ ., ridge = model_ridge(Employed ~ ., lambda = 1)),
#'   longley
#' )
#'
#' compare_fits(
#'   list(
#'     a = model_known(y ~ x1 + x2, c(10, 2, 0.5)),
#'     b = model_known(y ~ x1 + x2, c(10, 0.6, 1.9))
#'   ),
#'   at = data.frame(x1 = c(4, 4.1), x2 = c(4, 3.9))
#' )
compare_fits <- function(
  models,
  data = NULL,
  at = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  cluster = NULL,
  time = NULL
) {
  check_no_dots(...)
  models <- as_models(models)
  check_comparable(models)
  if (is.list(at) && !is.data.frame(at) && rlang::is_named(at)) {
    at <- do.call(new_table, at)
  }
  use_seed(seed)
  known <- vapply(models, inherits, NA, "twofold_known")
  fits <- lapply(models[known], fit)
  rows <- NULL
  if (!all(known)) {
    roles <- capture_roles("weights", "cluster", "time")
    cases <- read_cases(models, data, roles)
    fits <- c(fits, fit_each(models[!known], cases))[names(models)]
    rows <- cases$rows
  }

  new <- at %||% data
  check_data(new, if (all(known) || !is.null(at)) "at" else "data")
  numbers <- if (is.null(at)) {
    rows$used %||% seq_len(nrow(new))
  } else {
    seq_len(nrow(new))
  }
  predictions <- lapply(fits, function(fit) {
    (if (is.null(at) && !is.null(fit$rows)) {
      fitted(fit)
    } else {
      predict_rows(fit, new, "refuse")
    })[
      numbers
    ]
  })
  complete <- !Reduce(`|`, lapply(predictions, is.na))
  if (!any(complete)) {
    refuse("rows", "There is no complete case to predict.")
  }
  table <- do.call(
    rbind,
    Map(
      function(fit, name) {
        cbind(model = rep(name, length(coef(fit))), tidy(fit))
      },
      unname(fits),
      names(fits)
    )
  )
  new_result(
    list(
      table = table,
      predictions = take_rows(predictions, complete),
      cases = numbers[complete],
      comparable = comparable_slopes(fits),
      incomplete = sum(!complete),
      spreads = column_spreads(fits, new[numbers[complete], , drop = FALSE]),
      response = response_name(fits[[1]]$blueprint),
      rows = rows,
      given = !is.null(at),
      cautions = c(
        caution_one_hot(fits),
        unique(unlist(lapply(fits, `[[`, "cautions")))
      )
    ),
    "twofold_fits"
  )
}

check_comparable <- function(models) {
  if (length(models) < 2) {
    refuse("argument", "`models` must be a list of at least two models.")
  }
  sides <- vapply(models, function(model) label_of(model$formula[[2]]), "")
  if (length(unique(sides)) > 1) {
    refuse(
      "comparison",
      "Coefficients for {join(ticked(unique(sides)))} can't be compared.",
      i = "Give every model the same left-hand side."
    )
  }
}

# Every model starts from the same random numbers.
fit_each <- function(models, cases) {
  seed <- draw_seed()
  Map(
    function(model, name) {
      use_seed(seed)
      cases$forms <- cases$forms[name]
      context <- paste("Model", quoted(name), "can't be fitted.")
      new_result(add_context(fit_cases(model, cases), context), "twofold_fit")
    },
    models,
    names(models)
  )
}

# By name, the standard deviation of each model's columns over the cases.
column_spreads <- function(fits, cases) {
  spreads <- unlist(lapply(unname(fits), function(fit) {
    if (!inherits(fit$model, "twofold_custom")) {
      design <- attempt(replay_design(fit$blueprint, cases))
      if (!failed(design)) vapply(design$columns, stats::sd, 0)
    }
  }))
  spreads[!duplicated(names(spreads))]
}

# A row per column and a column per model. A column that a model lacks counts as
# 0 unless the model uses its predictors in another way; what is coded
# differently is NA.
comparable_slopes <- function(fits) {
  linear <- Filter(function(fit) !is.null(fit[["solution"]]), fits)
  blueprints <- lapply(linear, `[[`, "blueprint")
  inputs <- do.call(
    c,
    unname(lapply(blueprints, function(blueprint) {
      stats::setNames(term_inputs(blueprint)[blueprint$assign], blueprint$names)
    }))
  )
  inputs <- inputs[!duplicated(names(inputs))]
  mixed <- length(unique(lapply(blueprints, `[[`, "one_hot"))) > 1
  slopes <- lapply(linear, function(fit) {
    blueprint <- fit$blueprint
    own <- stats::setNames(fit$solution[-1], blueprint$names)
    own[names(which(is.na(fit$coefficients)))] <- NA
    if (mixed && isTRUE(blueprint$one_hot)) {
      own[
        blueprint$assign %in% blueprint$assign[duplicated(blueprint$assign)]
      ] <- NA
    }
    used <- inputs_of(blueprint$variables)
    unused <- !vapply(inputs, function(columns) any(columns %in% used), NA)
    replace(own[names(inputs)], unused, 0)
  })
  matrix(
    as.double(unlist(slopes)),
    length(inputs),
    dimnames = list(names(inputs), NULL)
  )
}

caution_one_hot <- function(fits) {
  one_hot <- vapply(fits, function(fit) isTRUE(fit$blueprint$one_hot), NA)
  factors <- unique(unlist(lapply(fits, function(fit) {
    one_hot_factors(fit$blueprint)
  })))
  if (length(factors) > 0 && !all(one_hot)) {
    paste0(
      "A penalised model has a coefficient for every level of ",
      join(factors),
      ". Compare differences between levels, not the coefficients themselves."
    )
  }
}

#' @export
tidy.twofold_fits <- function(x, what = "coefficients", ...) {
  check_no_dots(...)
  if (check_choice(what, c("coefficients", "agreement")) == "coefficients") {
    return(x$table)
  }
  pairs <- utils::combn(names(x$predictions), 2)
  measure <- function(f) {
    as.double(mapply(f, x$predictions[pairs[1, ]], x$predictions[pairs[2, ]]))
  }
  new_table(
    model = pairs[1, ],
    other = pairs[2, ],
    correlation = measure(function(a, b) suppressWarnings(stats::cor(a, b))),
    rms = measure(function(a, b) sqrt(mean((a - b)^2))),
    largest = measure(function(a, b) max(abs(a - b)))
  )
}

#' @export
augment.twofold_fits <- function(x, ...) {
  check_no_dots(...)
  new_table(
    .row = x$cases,
    model = rep(names(x$predictions), each = length(x$cases)),
    .predicted = unlist(x$predictions, use.names = FALSE)
  )
}

#' @export
nobs.twofold_fits <- function(object, ...) {
  if (is.null(object$rows)) NA_integer_ else length(object$rows$used)
}

# A row per term and a column per model; NA where a model lacks the term.
coefficient_matrix <- function(x) {
  table <- x$table
  terms <- unique(table$term)
  models <- names(x$predictions)
  values <- matrix(
    NA_real_,
    length(terms),
    length(models),
    dimnames = list(terms, models)
  )
  values[cbind(
    match(table$term, terms),
    match(table$model, models)
  )] <- table$estimate
  values
}

# For each term, how far its slopes range, and that times its column's spread.
slope_ranges <- function(values, spreads) {
  values <- values[rowSums(!is.na(values)) > 1, , drop = FALSE]
  if (nrow(values) == 0) {
    return(NULL)
  }
  low <- apply(values, 1, min, na.rm = TRUE)
  high <- apply(values, 1, max, na.rm = TRUE)
  spread <- as.double(spreads)[match(rownames(values), names(spreads))]
  ranges <- data.frame(
    term = rownames(values),
    low,
    high,
    reach = (high - low) * spread
  )
  ranges$share <- (high - low) / pmax(abs(low), abs(high), .Machine$double.xmin)
  ranges[order(-ranges$reach, -ranges$share), ]
}

#' @export
report.twofold_fits <- function(x, full) {
  values <- coefficient_matrix(x)
  ranges <- slope_ranges(x$comparable, x$spreads)
  terms <- rows_to_show(
    nrow(values),
    full,
    which(rownames(values) %in% utils::head(ranges$term, SCREEN_ROWS))
  )
  cases <- if (length(x$cases) <= 5) seq_along(x$cases)
  cells <- rbind(
    values[terms, , drop = FALSE],
    do.call(cbind, take_rows(x$predictions, cases))
  )
  digits <- rep(3:4, c(length(terms), length(cases)))
  decimals <- decimals_for(apply(abs(cells), 1, max, 0, na.rm = TRUE), digits)
  columns <- lapply(matrix_columns(cells), function(cell) {
    ifelse(is.na(cell), "", format_number(cell, decimals))
  })
  # Long names go in a key below the table.
  keyed <- sum(pmax(text_width(colnames(values)), 7) + 2) > 56
  numbers <- sprintf("(%d)", seq_along(columns))
  names(columns) <- if (keyed) numbers else colnames(values)
  models <- seq_len(if (full) length(columns) else min(length(columns), 6))
  labels <- c(
    rownames(values)[terms],
    sprintf("Prediction, case %d", x$cases[cases])
  )
  agreement <- tidy(x, "agreement")
  new_report(
    text_block(
      paste0(
        "Fits of ",
        x$response,
        " side by side",
        if (!is.null(x$rows)) paste0(": ", count_of(nobs(x), "row"))
      ),
      if (!is.null(x$rows)) describe_dropped(x$rows),
      if (x$incomplete > 0) {
        paste0(
          "Not predicted: ",
          count_of(x$incomplete, "incomplete case"),
          "."
        )
      }
    ),
    if (length(labels) > 0) {
      table_block(
        c(list(" " = labels), columns[models]),
        c(
          if (keyed) {
            paste(numbers[models], colnames(values)[models], collapse = "; ")
          },
          note_hidden(nrow(values) - length(terms), "coefficient"),
          note_hidden(ncol(values) - length(models), "model")
        )
      )
    },
    if (full) {
      table_block(list(
        Predictions = paste(agreement$model, "and", agreement$other),
        Correlation = format_number(agreement$correlation, 3),
        "Typical gap" = format_number(agreement$rms),
        "Largest gap" = format_number(agreement$largest)
      ))
    },
    text_block(state_agreement(x, agreement, ranges)),
    caution_block(x$cautions),
    text_block(
      "Agreement shows neither that predictions are good nor slopes right."
    ),
    full = full
  )
}

state_agreement <- function(x, agreement, ranges) {
  worst <- agreement[which.max(agreement$rms), ]
  predictions <- unlist(x$predictions)
  many <- length(x$cases) > 5
  close <- worst$rms <=
    if (many) 0.25 * stats::sd(predictions) else 0.02 * mean(abs(predictions))
  same <- worst$largest <= 1e-9 * max(abs(predictions))
  where <- paste(
    if (x$given) "At the" else "Over the",
    sub(
      "^1 ",
      "",
      count_of(length(x$cases), if (x$given) "given case" else "row")
    )
  )
  gap <- if (same) {
    paste0(where, ", the predictions are the same.")
  } else {
    paste0(
      where,
      ", ",
      if (nrow(agreement) > 1) {
        "the least alike predictions, of "
      } else {
        "the predictions of "
      },
      worst$model,
      " and ",
      worst$other,
      if (nrow(agreement) > 1) ",",
      if (length(x$cases) > 1) " typically",
      " differ by ",
      format_number(worst$rms),
      if (many && !is.na(worst$correlation)) {
        paste0(" (correlation ", format_number(worst$correlation, 3), ")")
      },
      "."
    )
  }
  if (is.null(ranges)) {
    return(gap)
  }
  apart <- ranges[
    ranges$share > 0.5 & (!many | ranges$reach > worst$rms) %in% TRUE,
  ]
  if (NROW(apart) == 0 || max(apart$high - apart$low) == 0) {
    return(gap)
  }
  apart <- utils::head(apart, 2)
  decimals <- decimals_for(pmax(abs(apart$low), abs(apart$high)))
  slopes <- sprintf(
    "%s from %s to %s",
    apart$term,
    format_number(apart$low, decimals),
    format_number(apart$high, decimals)
  )
  c(
    gap,
    paste0(
      if (same) {
        "The same predictions come from very different slopes: "
      } else if (close) {
        "Nearly the same predictions come from very different slopes: "
      } else {
        "The slopes differ too: "
      },
      join(slopes),
      "."
    )
  )
}
