# How the size of errors varies between rows: a regression with a log link on
# those features of the rows that clearly bear on it.
#
# `clues` is a named list of what is known of each row before its outcome. A
# feature is a shape of one clue, with what that shape learnt. A spread has
# `features`, `coefficients` and its `range` on the log scale; NULL is even.

SPREAD <- list(
  p = 0.01,
  least_rows = 30,
  most_rows = 10000,
  least_level = 10,
  most_clues = 10,
  most_features = 10
)

# A function that gives the clues of only some `rows` and `inputs`: the
# prediction, the weight if known, and the predictors' own columns. The rows are
# those at `index` in the `weights` and the `frame`.
clue_reader <- function(
  predicted,
  weights,
  frame,
  index = seq_along(predicted)
) {
  function(rows = seq_along(index), inputs = names(frame)) {
    at <- index[rows]
    columns <- take_rows(frame[names(frame) %in% inputs], at)
    c(
      list(.predicted = predicted[rows]),
      # A weight of 0 says no more than a missing one.
      if (!is.null(weights)) {
        list(.weight = log(replace(weights[at], weights[at] == 0, NA)))
      },
      columns[lengths(columns) == length(at)]
    )
  }
}

# `clues_of` is a clue_reader(). Rows of one `unit` may have errors of like
# size, and so count as one.
learn_spread <- function(errors, clues_of, unit = NULL) {
  rows <- rows_for_spread(length(errors))
  n <- length(rows)
  # The root of a size is nearly symmetric, even where errors have long tails.
  sizes <- sqrt(abs(errors[rows]))
  if (n < SPREAD$least_rows || !isTRUE(stats::sd(sizes) > 1e-8 * mean(sizes))) {
    return(NULL)
  }
  sizes <- pmax.int(sizes / mean(sizes), 0.05)
  clues <- clues_of(rows)
  needed <- stats::qnorm(SPREAD$p / 2 / length(clues), lower.tail = FALSE)
  excess <- size_excess(sizes, 0)
  excess <- (excess - mean(excess)) / stats::sd(excess)
  screened <- screen_clues(clues, excess)
  scores <- screened$scores
  if (!isTRUE(max(scores) > needed)) {
    return(NULL)
  }
  best <- order(-scores)[seq_len(min(sum(scores > 2), SPREAD$most_clues))]
  features <- Map(
    features_of,
    names(clues)[best],
    clues[best],
    screened$levelled[best]
  )
  features <- unlist(unname(features), FALSE)
  select_features(sizes, features, clues, unit[rows], needed)
}

# Steps of the golden ratio fall in with no period in the rows' order.
rows_for_spread <- function(n) {
  if (n <= SPREAD$most_rows) {
    return(seq_len(n))
  }
  steps <- seq_len(SPREAD$most_rows) * (sqrt(5) - 1) / 2
  sort.int(as.integer(n * (steps - floor(steps))) + 1L, method = "radix")
}

# The working residual of the log link. No outlier counts for more than 3.
size_excess <- function(sizes, eta) pmin.int(sizes * exp(-eta) - 1, 3)

is_category <- function(x) is.factor(x) || is.character(x) || is.logical(x)

# list(scores, levelled): each clue's largest z statistic, and whether it counts
# as having levels. Numbers that take a few values do, since they may be codes.
screen_clues <- function(clues, excess) {
  other <- !are_plain(clues)
  levelled <- other
  levelled[other] <- vapply(clues[other], is_category, NA)
  numbers <- !levelled
  clues[other & numbers] <- lapply(clues[other & numbers], clue_values)
  found <- spread_scores(clues[numbers], excess)
  scores <- replace(double(length(clues)), numbers, found[1, ])
  levelled[numbers] <- found[2, ] > 2 & found[2, ] <= 15
  by_level <- vapply(clues[levelled], screen_levels, 0, excess)
  scores[levelled] <- pmax.int(scores[levelled], by_level)
  list(scores = scores, levelled = levelled)
}

clue_values <- function(x) as.double(unclass(x))

screen_levels <- function(x, excess) {
  codes <- if (is.factor(x)) as.integer(x) else match(x, x)
  sums <- rowsum(cbind(1, excess), replace(codes, is.na(codes), 0L), FALSE)
  count <- sums[, 1]
  z <- sums[, 2] / sqrt(count * (1 - count / length(x)))
  max(0, abs(z[is_common(count, length(x))]))
}

is_common <- function(count, n) pmin.int(count, n - count) >= SPREAD$least_level

features_of <- function(clue, x, levelled) {
  c(
    if (!is_category(x)) curve_features(clue, x),
    if (levelled && clue != ".weight") level_features(clue, as.vector(x))
  )
}

level_features <- function(clue, x) {
  levels <- unique(x)
  count <- tabulate(match(x, levels))
  common <- intersect(order(-count), which(is_common(count, length(x))))
  lapply(levels[utils::head(common, 30)], function(level) {
    list(clue = clue, shape = "level", at = level)
  })
}

curve_features <- function(clue, x) {
  x <- clue_values(x)
  x <- x[is.finite(x)]
  if (length(x) == 0 || min(x) == max(x)) {
    return(NULL)
  }
  centre <- mean(x)
  ends <- range(x)
  feature <- function(shape, at, pad = 0) {
    list(
      clue = clue,
      shape = shape,
      at = at,
      pad = pad,
      ends = ends,
      gap = centre
    )
  }
  if (clue == ".weight") {
    # Less weight than any in training goes on widening an interval.
    ends[[1]] <- -Inf
    return(list(feature("line", centre)))
  }
  list(
    feature("line", centre),
    if (ends[[1]] > 0) {
      feature("log", 0)
    } else {
      feature("log", ends[[1]], (centre - ends[[1]]) / 10)
    },
    feature("log", centre, mean(abs(x - centre)) / 2)
  )
}

# Beyond the training rows, a clue counts as at their edge.
feature_values <- function(feature, clues) {
  x <- clues[[feature$clue]]
  if (feature$shape == "level") {
    return(as.double(as.vector(x) %in% feature$at))
  }
  x <- clue_values(x)
  x[is.na(x)] <- feature$gap
  x <- pmin.int(pmax.int(x, feature$ends[[1]]), feature$ends[[2]]) - feature$at
  if (feature$shape == "line") x else log(abs(x) + feature$pad)
}

# Adds features by their score statistics. The first must reach what is `needed`
# of the best of many; the spread is then uneven, and the rest need less.
select_features <- function(sizes, features, clues, unit, needed) {
  n <- length(sizes)
  x <- vapply(features, feature_values, sizes, clues)
  # What the chosen features leave of each, and an orthonormal basis of those.
  basis <- matrix(1 / sqrt(n), n)
  left <- x - basis %*% crossprod(basis, x)
  squares <- colSums(left^2)
  least <- 1e-6 * squares
  chosen <- integer()
  eta <- double(n)
  excess <- size_excess(sizes, eta)
  while (length(chosen) < min(SPREAD$most_features, n / 30)) {
    variance <- squares * (sum(excess^2) - sum(excess)^2 / n) / (n - 1)
    if (!is.null(unit)) {
      variance <- pmax.int(variance, variance_by_unit(left, excess, unit))
    }
    z <- abs(drop(crossprod(left, excess))) / sqrt(variance)
    best <- which.max(replace(z, squares <= least, 0))
    if (!isTRUE(z[best] > needed & squares[best] > least[best])) {
      break
    }
    chosen <- c(chosen, best)
    needed <- stats::qnorm(1 - SPREAD$p / 2)
    direction <- left[, best] / sqrt(squares[[best]])
    basis <- cbind(basis, direction)
    shares <- crossprod(direction, left)
    left <- left - direction %*% shares
    squares <- pmax.int(squares - drop(shares)^2, 0)
    for (step in 1:25) {
      change <- crossprod(basis, excess)
      eta <- eta + drop(basis %*% change)
      excess <- size_excess(sizes, eta)
      if (sum(change^2) < 1e-3) {
        break
      }
    }
  }
  if (length(chosen) > 0) {
    x <- x[, chosen, drop = FALSE]
    slopes <- 2 *
      backsolve(crossprod(basis[, -1], x), crossprod(basis[, -1], eta))
    list(
      features = features[chosen],
      coefficients = c(2 * mean(eta) - sum(colMeans(x) * slopes), slopes),
      range = 2 * range(eta)
    )
  }
}

# The cluster-robust variance of each column's score. It is infinite for a
# column that one unit dominates, which says nothing about a new unit.
variance_by_unit <- function(x, excess, unit) {
  scores <- rowsum(x * excess, unit, FALSE)
  share <- proportions(rowsum(x^2, unit, FALSE), 2)
  left <- scores - share * rep(colSums(scores), each = nrow(share))
  colSums(ifelse(share < 0.5, left^2 / (1 - share), Inf))
}

# Each row's spread, about 1 for a typical one. It stays within the range of the
# training rows', but for what a low weight adds.
spread_at <- function(spread, clues_of) {
  if (is.null(spread)) {
    return(1)
  }
  clues <- clues_of(inputs = vapply(spread$features, `[[`, "", "clue"))
  eta <- spread$coefficients[[1]]
  most <- spread$range[[2]]
  for (j in seq_along(spread$features)) {
    feature <- spread$features[[j]]
    eta <- eta + spread$coefficients[[j + 1]] * feature_values(feature, clues)
    if (feature$clue == ".weight") most <- Inf
  }
  exp(pmin.int(pmax.int(eta, spread$range[[1]]), most))
}
