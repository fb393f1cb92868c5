# Folds made elsewhere: labels, or an rset from rsample.

#' @rdname splits
#' @export
split_manual <- function(folds) {
  if (inherits(folds, "rset")) {
    return(split_from_rset(folds))
  }
  runs <- if (is.data.frame(folds) && length(folds) > 0) {
    as.list(folds)
  } else if (is.atomic(folds) && length(folds) > 1) {
    lapply(seq_len(NCOL(folds)), function(j) {
      if (is.matrix(folds)) folds[, j] else folds
    })
  } else {
    refuse_argument(
      folds,
      "folds",
      "a label for each row, a matrix of them or an rset"
    )
  }
  if (!inherits(folds, "AsIs") && !rlang::is_call(substitute(folds), ESCAPES)) {
    lapply(runs, check_column, "folds")
  }
  labels <- lapply(runs, function(run) number_folds(as_labels(run, "folds")))
  new_split("manual", labels = unname(do.call(cbind, labels)))
}

split_from_rset <- function(rset) {
  rlang::check_installed("rsample", "to read an rset.")
  data <- rset$splits[[1]]$data
  n <- nrow(data)
  tests <- lapply(rset$splits, rsample::complement)
  trains <- lapply(rset$splits, as.integer, data = "analysis")
  divides <- function(a, b) identical(sort(c(a, b)), seq_len(n))
  if (!all(mapply(divides, tests, trains))) {
    refuse_rset()
  }
  # A run ends where the test sets so far have held out every row.
  run <- ceiling(cumsum(lengths(tests)) / n)
  labels <- vapply(
    split(tests, run),
    function(sets) {
      replace(integer(n), unlist(sets), rep(seq_along(sets), lengths(sets)))
    },
    integer(n),
    USE.NAMES = FALSE
  )
  if (length(tests) > 1 && any(labels == 0L)) {
    refuse_rset()
  }
  group <- attr(rset, "group")
  new_split(
    "manual",
    labels = labels,
    group = if (rlang::is_string(group)) column_role(group),
    orders = order_prints(data)
  )
}

refuse_rset <- function() {
  refuse(
    "split",
    "The rset must hold out each row once per repeat, and train on all others.",
    i = "`vfold_cv()`, `group_vfold_cv()` and `loo_cv()` do; bootstraps and
         Monte Carlo splits don't."
  )
}

#' @export
describe_split.twofold_manual <- function(split) {
  paste0(
    "given folds for ",
    count_of(nrow(split$labels), "row"),
    ", ",
    count_of(ncol(split$labels), "repeat")
  )
}

#' @export
split_roles.twofold_manual <- function(split, data) {
  if (nrow(split$labels) != nrow(data)) {
    refuse(
      "split",
      "`folds` has labels for {count_of(nrow(split$labels), 'row')}, but `data`
       has {format_count(nrow(data))}.",
      i = "Label every row of `data`, incomplete ones too."
    )
  }
  if (!has_order(data, split[["orders"]])) {
    refuse(
      "split",
      "The rset was made from other rows than those of `data`, or from another
       order of them.",
      i = "Folds must be made for `data` as it is, in the same order."
    )
  }
  c(
    NextMethod(),
    list(folds = list(values = rowSums(split$labels), label = "the fold"))
  )
}

#' @export
make_plan.twofold_manual <- function(split, cases) {
  labels <- split$labels[cases$rows$used, , drop = FALSE]
  group <- bound_together(cases)
  copies <- if (is.null(cases$roles$group)) cases$roles$copies
  if (any(split$labels == 0L, na.rm = TRUE)) {
    labels[] <- hold_out_together(labels[, 1] > 0L, copies)
  } else if (!is.null(copies)) {
    labels <- labels[match(copies, copies), , drop = FALSE]
  }
  if (!is.null(group) && any(labels != labels[match(group, group), ])) {
    refuse(
      "split",
      "The folds split a group of rows that belong together.",
      i = "Folds must be made for `data` as it is, in the same order."
    )
  }
  if (any(split$labels == 0L, na.rm = TRUE)) {
    return(holdout_plan(labels[, 1] > 0L, group))
  }
  folds <- apply(labels, 2, number_folds)
  k <- range(apply(folds, 2, max))
  if (k[[1]] < 2) {
    refuse("split", "`folds` must put the usable rows in at least 2 folds.")
  }
  new_plan(
    folds,
    describe_runs(paste(unique(k), collapse = " to "), ncol(folds)),
    group
  )
}

# A `default` split gives way to the time that a fit brings along.
check_split <- function(
  split,
  default = FALSE,
  arg = rlang::caller_arg(split)
) {
  if (inherits(split, "rset")) {
    return(split_manual(split))
  }
  if (!inherits(split, "twofold_split")) {
    refuse_argument(split, arg, "a split such as `split_kfold()`")
  }
  if (default) replace(split, "default", TRUE) else upgrade(split)
}
