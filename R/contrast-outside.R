# Cautions on a contrast (contrast.R) whose values the data say little about.

UNUSUAL_SHARE <- 0.25

# So many evenly spaced rows screen the settings. Their share is taken to be
# within SETTING_ERROR of that in all rows, which is over four standard errors.
SETTING_ROWS <- 1000
SETTING_ERROR <- 0.07

# The training `design` is forced only if its rows are needed.
caution_outside <- function(x, contrast, design) {
  if (is.null(x$rows) || all(contrast$table$estimate %in% c(0, NA))) {
    return(NULL)
  }
  values <- c(
    stats::setNames(
      list(c(contrast$table$from, contrast$table$to)),
      contrast$variable
    ),
    contrast$at
  )
  beyond <- unlist(Map(
    state_beyond,
    values,
    lapply(names(values), values_of, x = x),
    display_name(x, names(values))
  ))
  unname(beyond) %||% state_unusual(x, contrast, design)
}

state_beyond <- function(values, column, name, what = "difference") {
  if (column_kind(column) %in% c("categories", "TRUE or FALSE")) {
    return(NULL)
  }
  ends <- if (is.object(column)) {
    range(column, na.rm = TRUE)
  } else {
    range_of(column)
  }
  values <- conform_time(values, column)
  beyond <- unique(values[which(values < ends[[1]] | values > ends[[2]])])
  if (length(beyond) > 0) {
    paste0(
      name,
      " = ",
      join(format_settings(beyond)),
      agree(length(beyond), " is", " are"),
      " outside the data, which run from ",
      paste(format_settings(ends), collapse = " to "),
      ". The ",
      what,
      " there rests on the model's form alone."
    )
  }
}

state_unusual <- function(x, contrast, design) {
  table <- contrast$table
  others <- setdiff(seq_along(x$blueprint$terms), contrast$terms)
  width <- sum(!x$blueprint$assign %in% contrast$terms)
  rank <- width + eliminated_width(x$blueprint)
  if (rank == 0 || rank > length(x$rows$used) / 2 || width > LIMITS$columns) {
    return(NULL)
  }
  settings <- new_table(
    value = c(table$from, table$to),
    row = seq_len(nrow(table))
  )
  if (length(contrast$at) == 0) {
    settings <- settings[!duplicated(settings$value), ]
  }
  settings <- utils::head(settings, 20)
  shares <- attempt(unusual_shares(x, contrast, others, settings, design))
  if (!failed(shares) && isTRUE(max(shares) > UNUSUAL_SHARE)) {
    worst <- which.max(shares)
    paste0(
      "Outside the data in combination: ",
      if (max(shares) < 1) {
        paste("for", format_percent(max(shares)), "of the rows, ")
      },
      display_name(x, contrast$variable),
      " = ",
      format_setting(signif_setting(settings$value[worst])),
      " is unlike any value seen with such other predictors. The difference",
      " rests largely on the model's form."
    )
  }
}

# For each of `settings`, the share of rows for which its value would leave a
# residual, on the `others` terms, beyond the range of the observed ones. It is
# 0 for a setting whose share is clearly small, or clearly not the largest.
unusual_shares <- function(x, contrast, others, settings, design) {
  column <- column_of(x, contrast$variable)
  if (has_gaps(column)) {
    return(0)
  }
  design <- keep_design_terms(design, others)
  design$blueprint$intercept <- TRUE
  categorical <- !is.null(categories_of(x, contrast$variable))
  targets <- unusual_targets(column, settings$value, categorical)
  solutions <- regress_columns(design, targets$columns)
  inputs <- inputs_of(design$blueprint$variables)
  at <- take_rows(contrast$at[names(contrast$at) %in% inputs], settings$row)
  design$offset <- NULL
  effects <- lapply(seq_along(targets$columns), function(k) {
    if (!is.null(design[["absorbed"]])) {
      design$response <- column_values(targets$columns[[k]])
      level_effects(design, solutions[, k])
    }
  })
  predict_from <- function(design, k) {
    design$offset <- NULL
    linear_predictor(design, solutions[, k], effects[[k]])
  }
  # `fit` and `seen` are x and the design for the same rows, with `columns`.
  share_in <- function(i, fit, seen, columns) {
    k <- targets$which[[i]]
    predicted <- predict_from(seen, k)
    ends <- range_of(column_values(columns[[k]]) - predicted)
    if (length(at) > 0) {
      predicted <- predict_from(set_design(fit, others, take_rows(at, i)), k)
    }
    left <- targets$value[[i]] - predicted
    slack <- targets$slack[[k]]
    mean(left < ends[[1]] - slack | left > ends[[2]] + slack)
  }

  # Fewer rows have a narrower range, so they overstate a share.
  index <- sort(union(spaced(design$n, SETTING_ROWS), targets$rows))
  few <- x
  few$frame <- take_rows(x$frame, index)
  few$rows$used <- x$rows$used[index]
  open <- first_rows(number_rows(c(list(targets$which, targets$value), at)))
  screened <- vapply(
    open,
    share_in,
    0,
    few,
    take_cases(design, index),
    take_columns(targets$columns, index)
  )
  shares <- double(nrow(settings))
  for (k in order(-screened)) {
    least <- max(shares, UNUSUAL_SHARE)
    if (least < 1 && screened[[k]] + SETTING_ERROR > least) {
      shares[[open[[k]]]] <- share_in(open[[k]], x, design, targets$columns)
    }
  }
  shares
}

# What is regressed on the other terms: the column, or whether it has each of
# the `values`. For each value, `which` of those `columns` is its own and its
# `value` there; for each column its `slack`; and `rows` that show their ranges.
unusual_targets <- function(column, values, categorical) {
  if (!categorical) {
    column <- as.double(column)
    return(list(
      columns = list(column),
      which = rep(1L, length(values)),
      value = as.double(values),
      slack = 0.05 * stats::sd(column),
      rows = c(which.min(column), which.max(column))
    ))
  }
  levels <- unique(values)
  count <- length(levels)
  codes <- by_distinct(column, function(x) match(x, levels, count + 1L))
  # Any other value is an unseen level, which a share of 0 leaves at 0.
  labels <- as.character(seq_len(count + 1))
  coding <- list(levels = labels[seq_len(count)], share = double(count))
  variables <- list(list(label = "", coding = coding))
  n <- length(codes)
  sizes <- tabulate(codes, count)
  list(
    columns = encode_term(1L, TRUE, variables, list(new_factor(codes, labels))),
    which = match(values, levels),
    value = rep(1, length(values)),
    slack = 0.1 + 0.05 * sqrt(sizes / n * (n - sizes) / (n - 1)),
    rows = first_rows(codes)
  )
}

# The least-squares solution for each of the `targets`, from one decomposition.
regress_columns <- function(design, targets) {
  own <- seq_len(length(design$columns) + 1)
  design$columns <- c(design$columns, targets)
  design$response <- double(design$n)
  decomposition <- native_least_squares(design)
  slopes <- decomposition$inverse[own, own] %*%
    decomposition$r[own, -own, drop = FALSE]
  means <- decomposition$centre[max(own) - 1 + seq_along(targets)]
  slopes[1, ] <- slopes[1, ] + means
  uncentre(slopes, list(centre = decomposition$centre[own]))
}
