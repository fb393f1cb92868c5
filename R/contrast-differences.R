# The numbers of a contrast (contrast.R), from adjusted `means` at each `from`
# and then at each `to`. Both ways give the `table`, which rows are `assumed`,
# and the `changes` on each scale, as mean_changes() gives them.

CONTRAST_COLUMNS <- c(
  "estimate",
  "std.error",
  "conf.low",
  "conf.high",
  "df",
  "p.value",
  "fmi"
)

contrast_columns <- function(table) {
  table[intersect(CONTRAST_COLUMNS, names(table))]
}

# Least squares. A logged outcome gets its `shift` to a ratio of means.
compare_linear_means <- function(means, x, inference, level, design) {
  from <- seq_len(length(means$mean) / 2)
  to <- from + length(from)
  change <- mean_changes(means, from, to)
  se <- df <- rep(NA_real_, length(from))
  pooled <- !is.null(imputations_of(x))
  fmi <- if (pooled) se
  assumed <- logical(length(from))
  if (!is.null(change$gradients)) {
    combinations <- change$gradients[seq_along(x$solution), , drop = FALSE]
    if (!pooled) {
      change$mean <- colSums(combinations * x$solution) +
        (means$offset[to] - means$offset[from])
    }
    change$mean[!are_determined(change$gradients, x)] <- NA
    assumed <- colSums(combinations != 0) == 0
  }
  open <- !assumed & !is.na(change$mean)
  shift <- NULL
  if (!is.null(inference) && any(open)) {
    places <- drop_unused_intercept(seq_along(x$solution), x$blueprint)
    combinations <- combinations[places, open, drop = FALSE]
    base <- log_base(x$blueprint)
    if (!is.null(base) && !is.null(x$rows)) {
      inference <- working_inference(inference, design)
      shift <- replace(se, open, shift_to_means(inference, combinations, base))
    }
    if (pooled) {
      gradients <- change$gradients[, open, drop = FALSE]
      found <- gradient_variance(gradients, x, inference, level, design)
      fmi[open] <- found$fmi
    } else {
      found <- stored_variance(x, combinations) %||%
        combination_variance(inference, combinations, level, design)
    }
    se[open] <- found$se
    df[open] <- found$df
  }
  list(
    table = contrast_columns(coefficient_table(
      change$mean,
      se,
      df,
      level,
      fmi
    )),
    assumed = assumed,
    shift = shift,
    changes = list(difference = change)
  )
}

# list(se, df) from an explanation's table, if each combination is a multiple of
# one coefficient there; otherwise NULL.
stored_variance <- function(x, combinations) {
  used <- which(combinations != 0, arr.ind = TRUE)
  if (is.null(x[["table"]]) || nrow(used) > ncol(combinations)) {
    return(NULL)
  }
  at <- match(coefficient_names(x$blueprint)[used[, 1]], x$table$term)
  if (!anyNA(x$table$estimate[at])) {
    list(
      se = abs(combinations[used]) * x$table$std.error[at],
      df = x$table$df[at]
    )
  }
}

# Under a family the two means are compared on the scale of the link, where
# their errors are nearest to normal, and that gives the p-value.
compare_family_means <- function(means, x, inference, level, design) {
  count <- length(means$mean) / 2
  from <- seq_len(count)
  to <- from + count
  link <- link_name(x)
  scale <- if (is.null(LINKS[[link]]$from)) scale_of_means(x) else link
  linked <- on_scale(means, scale, x)
  changes <- list(
    identity = mean_changes(means, from, to),
    log = mean_changes(on_scale(means, "log", x), from, to)
  )
  changes[[scale]] <- mean_changes(linked, from, to)
  if (scale != "identity") {
    halfway <- function(m) (m[, from, drop = FALSE] + m[, to, drop = FALSE]) / 2
    changes$middle <- list(
      mean = drop(halfway(t(linked$mean))),
      gradients = if (!is.null(linked[["gradients"]])) halfway(linked$gradients)
    )
  }
  assumed <- logical(count)
  if (!is.null(means[["gradients"]])) {
    known <- are_determined(means$gradients, x)
    means$mean[!known] <- NA
    changes <- lapply(changes, without_undetermined, x)
    slopes <- changes[[scale]]$gradients[seq_along(x$solution), , drop = FALSE]
    assumed <- colSums(slopes != 0) %in% 0
  }
  found <- assess_together(changes, x, inference, level, design)
  scaled <- list(
    scale = scale,
    change = found$tables[[scale]],
    middle = found$tables[["middle"]],
    ratio = found$tables$log,
    limits = c(-1, 1) * if (models_chance(x$blueprint)) 1 else Inf
  )
  if (scale != "identity") {
    place <- function(name) from + count * (match(name, names(changes)) - 1)
    shared <- found$covariance[cbind(place(scale), place("middle"))]
    scaled$middle$correlation <- shared /
      (scaled$change$std.error * scaled$middle$std.error)
  }
  table <- found$tables$identity
  table[c("df", "p.value")] <- scaled$change[c("df", "p.value")]
  table$fmi <- scaled$change[["fmi"]]
  table$std.error[is.na(table$p.value)] <- NA
  table <- join_tables(
    contrast_columns(table),
    list(
      ratio = exp(scaled$ratio$estimate),
      ratio.low = NA_real_,
      ratio.high = NA_real_,
      mean.from = means$mean[from],
      mean.to = means$mean[to]
    )
  )
  list(
    table = contrast_at_level(table, scaled, level),
    assumed = assumed,
    scaled = scaled,
    changes = list(difference = changes$identity, ratio = changes$log)
  )
}

# A contrast's table, with its intervals at this level.
contrast_at_level <- function(table, scaled, level) {
  table <- at_level(table, level, "conf.level")
  if (is.null(scaled)) {
    return(table)
  }
  ends <- as.list(table[c("conf.low", "conf.high")])
  if (scaled$scale != "identity") {
    # The delta method stays where the means themselves have no interval.
    own <- difference_ends(scaled$change, scaled$middle, scaled$scale, level)
    ends <- Map(function(a, b) ifelse(is.na(a), b, a), own, ends)
  }
  table[c("conf.low", "conf.high")] <-
    within_limits(ends, table$estimate, scaled$limits)
  table[c("ratio.low", "ratio.high")] <-
    ends_from_scale(scaled$ratio, "log", level)
  table
}

# For each scale of the `changes`, a test that they are the same at every value
# of `at`, which has `n_pairs` rows for each. Its `df` is 0 if the model's form
# makes them so.
test_variation <- function(changes, n_pairs, x, inference, level, design) {
  hotelling <- isTRUE(is_hc2(x[["se"]]))
  variance <- function(g) gradient_variance(g, x, inference, level, design)
  tests <- lapply(changes, function(change) {
    known <- which(is.finite(change$mean + colSums(change$gradients)))
    pair <- (known - 1) %% n_pairs
    later <- duplicated(pair)
    if (!any(later)) {
      return(NULL)
    }
    first <- known[match(pair, pair)][later]
    gaps <- mean_changes(change, first, known[later])
    # Ratios come from two sums each, and so carry their rounding.
    sizes <- abs(change$gradients[, first, drop = FALSE])
    gaps$gradients[abs(gaps$gradients) < 1e-9 * sizes] <- 0
    size <- if (is.null(imputations_of(x))) nrow(sizes) else length(x$solution)
    test_jointly(gaps$mean, gaps$gradients, size, variance, hotelling)
  })
  tests <- compact(tests)
  if (length(tests) > 0) {
    cbind(scale = names(tests), do.call(rbind, unname(tests)))
  }
}
