# External validation: fits as they are, on a data frame of new rows.

# The user's models as a list. How a fit was chosen is no matter here, because
# the new rows had no part in that.
as_fits <- function(models) {
  if (is.object(models) || !is.vector(models)) {
    models <- list(models)
  }
  lapply(models, function(model) {
    plain <- inherits(model, "lm") &&
      all(class(model) %in% c("lm", "aov", "glm", "negbin"))
    if (!plain && !inherits(model, c("twofold_fit", "twofold_known"))) {
      refuse(
        "argument",
        "A data frame can test only a model that is known, or fitted already by
         `fit()`, `lm()` or `glm()`.",
        i = "Pass `fit(model, training_data)`, or set test rows aside with
             `reserve_test()`.",
        i = "For a fit from another package, pass its predictions to
             `score_predictions()`."
      )
    }
    if (plain) {
      model$anova <- NULL
    }
    model
  })
}

# The fields of the comparison. `models` were read from the `fits`, and
# `enter(models, data, split, weights)` makes a contest.
validate_fits <- function(fits, models, data, roles, enter, horizon) {
  check_data(data)
  Map(check_can_fill, models, names(models))
  models[] <- Map(as_fitted, fits, models, list(data))
  own <- lapply(
    rlang::set_names(c("weights", "group", "time", "panel")),
    function(name) {
      fits_role(models, name, data)
    }
  )
  if (any(c("group", "time") %in% names(roles))) {
    own[c("group", "time")] <- NULL
  }
  roles <- c(roles, own[!names(own) %in% names(roles)])
  unreached <- NULL
  early <- FALSE
  for (i in which(!vapply(fits, function(x) is.null(lags_in(x)), NA))) {
    ahead <- continue_fit(fits[[i]], models[[i]]$data, roles, horizon)
    models[[i]]$data <- ahead$data %||% data
    models[[i]]$forecasts <- ahead$followed$predicted
    observed <- take_rows(ahead$observed, seq_len(nrow(data)))
    data <- with_columns(data, observed)
    lacking <- lack_values(observed)
    early <- early || isTRUE(ahead$early) && !is.finite(horizon)
    forecasts <- ahead$followed$predicted[seq_len(nrow(data))]
    unreached <- union(unreached, which(is.na(forecasts) & !lacking))
  }
  seen <- rows_in_training(models, data)
  if (length(c(seen, unreached)) > 0) {
    new <- !seq_len(nrow(data)) %in% c(seen, unreached)
    models[[1]]$subset <- list(values = new, label = "subset")
  }
  split <- new_split(
    "external",
    group = roles[["group"]],
    time = roles[["time"]],
    panel = if (!is.null(roles[["time"]])) roles[["panel"]],
    horizon = horizon,
    trained_until = last_training_time(fits)
  )
  contest <- enter(models, data, split, roles[["weights"]])
  contest <- with_fitted_baseline(contest)
  fields <- note_median(judge_contest(contest))
  fields$table <- fields$table[!startsWith(names(fields$table), "train.")]
  fields$scales <- c(
    fields$scales,
    contest$source,
    if (early && length(seen) == 0) {
      "Rows before the end of training are forecast one step ahead."
    }
  )
  if (fields$rows$outside > 0) {
    outside <- c(
      "they were in training" = length(seen),
      "no forecast reaches them" = fields$rows$outside - length(seen)
    )
    fields$rows$empty <- c(fields$rows[["empty"]], outside[outside > 0])
    fields$rows$outside <- 0L
  }
  had_weights <- function(model) !is.null(model[["roles"]]$weights)
  fields$cautions <- c(
    if (length(seen) > 0) {
      paste0(
        "A model was fitted to ",
        name_rows(seen),
        " of these data, so only the others are scored."
      )
    },
    if (is.null(roles[["weights"]]) && any(vapply(models, had_weights, NA))) {
      "A fit had weights, but these rows have none. Give them as `weights`."
    },
    fields$cautions
  )
  fields
}

# NULL unless some fit had times that new rows can be set against.
last_training_time <- function(fits) {
  times <- lapply(fits, function(fit) {
    time <- if (inherits(fit, "twofold_fit")) fit[["roles"]]$time
    if (!is.null(time) && !is.factor(time)) max(unclass(time))
  })
  if (any(lengths(times) > 0)) max(unlist(times))
}

lags_in <- function(fit) if (!inherits(fit, "lm")) fit$blueprint[["lags"]]

# What forecast_lags() gives for a fit that is to be scored.
continue_fit <- function(fit, data, roles, horizon) {
  if (is.null(fit[["history"]])) {
    refuse(
      "model",
      "A known model with lags has no past to continue from.",
      i = "Pass `fit(model, training_data, time = )`."
    )
  }
  form <- without_dropped_terms(fit)$blueprint
  places <- c("time", if (!is.null(fit$history[["unit"]])) "panel")
  roles <- compact(roles[intersect(places, names(roles))])
  roles <- Map(resolve_role, roles, list(data), names(roles))
  data <- as_data_frame(
    .subset(data, !names(data) %in% names(form$lags)),
    nrow(data)
  )
  ahead <- forecast_lags(
    fit,
    data,
    roles,
    horizon,
    "average",
    form$response$inputs
  )
  check_lags_known(form, max(ahead$steps, 1, na.rm = TRUE))
  ahead
}

check_can_fill <- function(model, name) {
  if (isTRUE(model[["fills"]]) && is.null(model[["missing"]])) {
    refuse(
      "argument",
      "Model {quoted(name)} was fitted without `missing = \"impute\"`, so it has
       learnt nothing to fill gaps with.",
      i = "Fit it again with that argument, or leave `missing` out here."
    )
  }
}

# The rule for a role on which the fits that have it agree, if `data` has its
# columns.
fits_role <- function(models, name, data) {
  rules <- compact(lapply(models, function(model) model[["roles"]][[name]]))
  exprs <- unique(lapply(rules, `[[`, "expr"))
  columns <- if (length(exprs) == 1) free_names(exprs[[1]])$variables
  if (length(columns) > 0 && all(columns %in% column_names(data))) rules[[1]]
}

# The baseline learns from the training rows of the first fit that has just its
# offsets, and its `source` says so.
with_fitted_baseline <- function(contest) {
  offsets <- length(contest$forms[[BASELINE]]$offsets)
  trained <- Filter(
    function(name) {
      !is.null(contest$models[[name]][["training"]]) &&
        offsets %in% c(0, length(contest$forms[[name]]$offsets))
    },
    names(contest$models)
  )
  training <- if (length(trained) > 0) contest$models[[trained[[1]]]]$training
  scale <- if (length(trained) > 0) contest$scales[[trained[[1]]]]
  if (!is.null(scale) && is.null(contest$scales[[BASELINE]])) {
    training$observed <- untransform(scale, training$observed)
  }
  baseline <- fitted_baseline(contest$models[[BASELINE]], training)
  contest$models[[BASELINE]] <- baseline
  outcomes <- lapply(contest$models[trained], function(m) m$training$observed)
  contest$source <- if (is.null(training)) {
    "The baseline is fitted to these rows, which flatters it slightly."
  } else if (length(unique(lengths(outcomes))) > 1) {
    paste0("The baseline is fitted to the training rows of ", trained[[1]], ".")
  } else {
    "The baseline is fitted to the training rows."
  }
  contest
}

#' @export
make_plan.twofold_external <- function(split, cases) {
  n <- length(cases$rows$used)
  plan <- new_plan(
    matrix(1L, n),
    paste("external validation on", count_of(n, "row")),
    bound_together(cases),
    rank_times(cases$roles$time)
  )
  as_plan(plan, "holdout")
}

# The numbers of the rows of `data` that some model was fitted to. The data are
# refused if those are nearly all, or can't be told from rows alike by chance.
rows_in_training <- function(models, data) {
  rows <- lapply(names(models), function(name) {
    training <- models[[name]][["training"]]
    frame <- if (length(training[["frame"]]) > 1) training$read(data)
    if (is.null(frame)) {
      return(NULL)
    }
    found <- match_training(training$frame, frame, training$rows(data))
    if (anyNA(found) || length(found) > 0.9 * nrow(data)) {
      refuse(
        "comparison",
        "The data hold rows that model {quoted(name)} was fitted to.",
        i = "An error on those is no measure of prediction. Pass only new rows,
             or use `compare_predictions()` on the training data."
      )
    }
    found
  })
  sort(unique(unlist(rows)))
}

# Where more than this share of the training rows have an equal, a new row that
# has one is not taken for a copy.
MOST_TWINS <- 0.05

# The `new` rows that are `old` ones; NA if some are, but not all that match.
# `places` are where the old rows stood in their own data.
match_training <- function(old, new, places) {
  n <- NROW(old[[1]])
  columns <- unlist(Map(stack_column, old, new), FALSE, FALSE)
  ids <- number_rows(columns)
  own <- ids[seq_len(n)]
  ids <- ids[-seq_len(n)]
  sizes <- tabulate(own, max(own, ids))
  matched <- which(sizes[ids] > 0)
  if (length(matched) == 0) {
    return(NULL)
  }
  twins <- mean(sizes[own] > 1)
  # A new row equals a single old one as often as an old row has a single equal.
  chance <- (sum(sizes[own] == 2) + 2) / (n + 2)
  singles <- sum(sizes[ids] == 1)
  ties <- function(x) (count_pairs(tabulate(number_groups(x[seq_len(n)]))) + 1)
  # By chance, rows that have a single equal come with others that have none.
  lie_among <- function(these, counts) {
    all(counts[these] > 0) && sum(counts[these] == 1) >= 20
  }
  sure <- identical(ids, own) ||
    lie_among(ids, sizes) ||
    lie_among(own, tabulate(ids, length(sizes))) ||
    identical(ids[places], own) ||
    singles > 3 * chance * length(ids) &&
      stats::pbinom(singles - 1, length(ids), chance, FALSE) < 1e-4 ||
    twins == 0 &&
      n * length(ids) * prod(vapply(columns, ties, 0) / choose(n, 2)) < 0.01
  if (sure) {
    if (twins <= MOST_TWINS) matched else NA
  }
}

# Old and new values of a variable, as columns in which rounding makes no
# difference.
stack_column <- function(old, new) {
  if (!is.numeric(unclass(old)) || is.factor(old) || is.factor(new)) {
    return(list(c(as.character(old), as.character(new))))
  }
  both <- if (is.matrix(old) || is.matrix(new)) {
    unname(rbind(as.matrix(unclass(old)), as.matrix(unclass(new))))
  } else {
    c(unclass(old), unclass(new), use.names = FALSE)
  }
  if (is.numeric(both)) {
    largest <- max(abs(range(both, 1e-300, finite = TRUE)))
    both <- round(both / 2^(ceiling(log2(largest)) - 32)) + 0
  }
  if (is.matrix(both)) matrix_columns(both) else list(both)
}
