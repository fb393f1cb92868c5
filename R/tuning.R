# What penalised and searched models share: tuning and paths.

check_tuning <- function(tuning, tuned) {
  if (is.null(tuning)) {
    return(NULL)
  }
  if (!tuned) {
    refuse(
      "argument",
      "`tuning` is given, but this model has nothing to tune.",
      i = "Leave it out, or give several values to choose from."
    )
  }
  check_split(tuning)
}

# The plan for tuning on the cases in `train`, or on all if that is NULL.
tuning_plan <- function(model, design, train = NULL) {
  cases <- design$tuning
  if (!is.null(train)) {
    cases$rows$used <- cases$rows$used[train]
    cases$roles <- take_rows(cases$roles, train)
  }
  plan <- make_plan(model$tuning %||% default_tuning(cases), cases)
  if (!is.null(cases$roles$time) && plan$kind != "rolling") {
    refuse(
      "split",
      "`tuning` would train on later rows to predict earlier ones.",
      i = "With rows in time, leave it out or use `split_rolling()`."
    )
  }
  plan
}

# Ten folds, or about ten origins over the later half of the times.
default_tuning <- function(cases) {
  roles <- cases$roles
  if (!is.null(roles$time)) {
    times <- length(unique(roles$time))
    gap <- min(cases$gap %||% 0, times %/% 4)
    return(split_rolling("time", horizon = ceiling(times / 20), gap = gap))
  }
  together <- roles$group %||% roles$copies
  units <- length(
    if (is.null(together)) cases$rows$used else distinct(together)
  )
  new_split("kfold", k = max(2L, min(10L, units)), repeats = 1L)
}

# Fits a model with a path; `candidate` names what varies along it. With
# `tuned`, the path has held-out errors and the best candidate is chosen.
fit_path <- function(
  model,
  design,
  candidate,
  tuned = is_tuned(model),
  slopes = FALSE
) {
  plan <- if (tuned) tuning_plan(model, design)
  layout <- if (tuned) tuned_layout(plan, design) else single_layout(design$n)
  method <- native_method(model, design, design$n)
  solved <- with_progress_bar("Fitting", function(progress) {
    solve_under_family(model, design, NULL, function(design) {
      native_fit_path(method, design, layout, slopes, progress)
    })
  })
  check_optimum(model, design, NULL, solved$coefficients)
  reported <- are_reported(design$blueprint)
  hidden <- sum(solved$use[!reported] == USES[["used"]])
  path <- new_table(
    candidate = solved$grid - (candidate == "size" && !all(reported)),
    n.slopes = as.integer(solved$n_used - hidden),
    train = solved$training_error,
    held_out = if (tuned) solved$error,
    se = if (tuned) solved$error_se,
    chosen = seq_along(solved$grid) == solved$chosen
  )
  path <- name_path_errors(path, design$blueprint)
  names(path)[[1]] <- candidate
  if (slopes) {
    attr(path, "slopes") <- `rownames<-`(
      solved$slopes[reported, , drop = FALSE],
      reported_names(design$blueprint)
    )
  }
  use <- names(USES)[match(solved$use, USES)]
  found <- list(
    solution = solved$coefficients,
    aliases = aliases_in_use(design, use),
    path = path,
    tuning = plan$description,
    use = use
  )
  found$effects <- level_effects(design, found$solution)
  c(found, family_fields(design, found$solution, solved[["theta"]]))
}

path_metric <- function(blueprint) {
  if (is.null(blueprint[["family"]])) "rmse" else "deviance"
}

# From C's mean squared errors, or deviances per unit of weight.
name_path_errors <- function(path, blueprint) {
  metric <- path_metric(blueprint)
  own <- intersect(c("train", "held_out", "se"), names(path))
  path <- unclass(path)
  if (metric == "rmse") {
    path$train <- sqrt(path$train)
    if (length(own) > 1) {
      path$held_out <- sqrt(path$held_out)
      path$se <- ifelse(path$held_out > 0, path$se / (2 * path$held_out), 0)
    }
  }
  labels <- sprintf(c("train.%s", "%s", "%s.se"), metric)
  names(path)[match(own, names(path))] <- labels[seq_along(own)]
  `class<-`(path, "data.frame")
}

describe_tuning <- function(model, fit) {
  paste0(
    "chosen by ",
    fit$tuning,
    if (model$rule == "1se") " with the one-standard-error rule"
  )
}

# A model that was not tuned had no use for held-out errors, so its path gets
# them only when it is asked for. With `slopes`, the path spans the whole grid
# and has the coefficients as an attribute.
path_of <- function(fit, slopes = FALSE, held_out = TRUE) {
  path <- fit[["path"]]
  if (is.null(path)) {
    refuse("model", "Only a penalised or searched model has a path.")
  }
  if (!is.null(path[[path_metric(fit$blueprint)]]) && !slopes) {
    return(path)
  }
  model <- fit$model
  design <- training_design(with_copies(fit))
  design$blueprint$family <- family_of(fit)
  use_seed(fit$seed)
  traced <- if (is_tuned(model)) {
    fit_path(model, design, names(path)[[1]], tuned = FALSE, slopes)$path
  } else {
    model <- widen_path(model, fit, design, slopes)
    fit_path(model, design, names(path)[[1]], tuned = held_out, slopes)$path
  }
  if (is_tuned(fit$model)) {
    tried <- attr(traced, "slopes")[, seq_len(nrow(path)), drop = FALSE]
    return(`attr<-`(path, "slopes", tried))
  }
  traced$chosen <- traced[[1]] == (fit[["lambda"]] %||% length(fit$selected))
  traced
}

# An untuned model, with candidates around the one that it has.
widen_path <- function(model, fit, design, slopes) UseMethod("widen_path")
