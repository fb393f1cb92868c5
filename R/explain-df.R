# The degrees of freedom of robust variances. For HC2 and CR2 they are
# q (q + 1) / 2D, for q orthonormal directions, with D as in src/df.h.
#
# D has cheap bounds. It is computed exactly where that is quick, unless the
# rows are many and the bounds leave nothing to gain. Otherwise the cautious one
# serves, after a closer look if it would widen an interval by more than 0.1%.

# Nothing is gained beyond so many degrees of freedom, where the 95% quantile of
# t is within 0.025% of the normal one, or if the bounds have this ratio.
SETTLED_DF <- c(ample = 5000, ratio = 1.01)

# Whether `se` means HC2 or CR2, with their degrees of freedom or fewer.
is_hc2 <- function(se) se %in% c("auto", "HC2")

# For consecutive sets of directions, of the given `sizes`.
degrees_of_freedom <- function(inference, directions, sizes, level) {
  if (!is_hc2(inference$se) || length(sizes) == 0) {
    cluster <- inference[["cluster"]]
    df <- if (is.null(cluster)) inference$df else max(cluster) - 1
    return(rep(df, length(sizes)))
  }
  clusters <- inference$clusters
  bounds <- bound_denominators(clusters, directions, sizes)
  pairs <- sizes * (sizes + 1) / 2
  quantile <- function(d) stats::qt((1 + level) / 2, pairs / d)
  loose <- function() quantile(bounds[2, ]) > 1.001 * quantile(bounds[1, ])
  d <- find_denominators(clusters, directions, sizes, loose(), bounds)
  df <- pairs / pmin.int(pmax.int(d, bounds[1, ]), bounds[2, ], na.rm = TRUE)
  if (inference$se != "auto") {
    return(df)
  }
  allow_for_spread(
    df,
    uneven = if (!is.null(clusters$variances)) bounds[3, ],
    even = bounds[1, ] / pairs,
    tails = inference$tails
  )
}

# The operations that an exact D may take: where the bound would do as well and
# the rows are many, and otherwise.
MOST_DF_COST <- c(needless = 5e8, useful = 5e9, few_rows = 5000)

# The operations for each set. The rule decides results, so it rests on sizes
# and not on the route that C takes.
exact_df_cost <- function(clusters, sizes) {
  pairs <- replace(sizes * (sizes + 1) / 2, sizes == 1, sum(sizes == 1))
  n <- as.double(clusters$basis$n)
  p <- as.double(clusters$basis$rank)
  count <- clusters$grouping$n_levels
  if (!clusters$diagonal) {
    50 * ifelse(sizes == 1, pairs, sizes) * n * (p + 10)
  } else if (is.null(count)) {
    p <- p + (clusters$basis[["absorbed"]]$n_levels %||% 0)
    n * pmin.int(pairs * p^2, n * (p + pairs))
  } else {
    10 * pairs * p * (n + count * min(count, p))
  }
}

# Flags the sets whose `bounds` leave nothing to gain. For a row alone, f(P_gg)
# is 2 S_g^2 in any number of directions, which raises the lower one.
are_settled <- function(clusters, sizes, bounds) {
  lower <- bounds[1, ]
  if (is.null(clusters$grouping)) {
    lower <- lower * 2 / (1 + 1 / sizes)
  }
  sizes * (sizes + 1) / 2 > SETTLED_DF[["ample"]] * bounds[2, ] |
    bounds[2, ] < SETTLED_DF[["ratio"]] * lower
}

# For each set D, or a bound above it that is closer than the `bounds`, or NA.
find_denominators <- function(clusters, directions, sizes, loose, bounds) {
  basis <- clusters$basis
  single <- sizes == 1
  cost <- exact_df_cost(clusters, sizes)
  quick <- cost <= MOST_DF_COST[["useful"]]
  if (basis$n > MOST_DF_COST[["few_rows"]]) {
    quick <- quick &
      (loose & !single | cost <= MOST_DF_COST[["needless"]]) &
      !are_settled(clusters, sizes, bounds)
  }
  wanted <- if (all(quick)) quick else quick | (single & loose)
  of <- function(flags) directions[, rep(flags, sizes), drop = FALSE]
  d <- rep(NA_real_, length(sizes))
  if (!clusters$diagonal) {
    for (k in which(wanted)) {
      d[[k]] <- cluster_denominator(
        clusters,
        of(seq_along(sizes) == k),
        quick[[k]]
      )
    }
    return(d)
  }
  exact <- if (is.null(basis$design)) wanted else quick
  if (any(exact)) {
    d[exact] <- diagonal_denominators(clusters, of(exact), sizes[exact])
  }
  closer <- wanted & !exact
  if (any(closer)) {
    d[closer] <- row_denominators(clusters, of(closer), bounds[2, closer])
  }
  d
}

# Each set's D, where H is diagonal within the clusters.
diagonal_denominators <- function(clusters, directions, sizes) {
  basis <- clusters$basis
  if (is_worth_moments(clusters, sizes)) {
    return(moment_denominators(clusters, directions, sizes))
  }
  if (!is.null(basis$design)) {
    clusters$basis <- formed_basis(form_rows(basis, seq_len(basis$n)))
  }
  exact_denominators(clusters, directions, sizes)
}

# For each row, the fourth moments cost choose(p + 3, 4) operations once. A pair
# of directions costs as much time as 50 p of those, and forming Q as three
# pairs. Rows near leverage one can't be pooled, as in src/df_exact.c.
is_worth_moments <- function(clusters, sizes) {
  basis <- clusters$basis
  p <- basis$rank
  pairs <- sum(sizes * (sizes + 1) / 2)
  is.null(clusters$grouping) &&
    is.null(basis[["absorbed"]]) &&
    p <= min(sqrt(basis$n / 10), MOST_FOR_MOMENTS[["columns"]]) &&
    (!is.null(clusters$found$moments) ||
      choose(p + 3, 4) <= 50 * p * (pairs + 3)) &&
    max(clusters$inflation) <= MOST_FOR_MOMENTS[["inflation"]]
}

MOST_FOR_MOMENTS <- c(columns = 28, inflation = 100)

# Between independent rows, f(P_gh) / 2 is (a_g . a_h)^2 (q_g . q_h)^2. Summed
# over all g and h, that is the sum of the squares of sum_g a_gs a_gt q_gi q_gj,
# which are the inflated fourth moments of Q, taken along two of the directions.
# It counts S^2 (h / (1 - h))^2 for a row with itself, where S^2 is due.
moment_denominators <- function(clusters, directions, sizes) {
  found <- clusters$found
  if (is.null(found$moments)) {
    found$moments <- fourth_moments(clusters$basis, clusters$inflation)
    found$due <- 1 - (clusters$leverage * clusters$inflation)^2
  }
  p <- nrow(directions)
  set <- rep(seq_along(sizes), sizes)
  along <- multiply(found$moments, directions)
  pooled <- vapply(
    seq_along(sizes),
    function(k) {
      own <- along[, set == k]
      dim(own) <- c(p, length(own) / p)
      sum(crossprod(directions[, set == k, drop = FALSE], own)^2)
    },
    0
  )
  clusters$inflation <- found$due
  pooled + bound_denominators(clusters, directions, sizes)[2, ]
}

# An estimate with few degrees of freedom rests on few clusters. Those with this
# share of its variance are heavy, and their pairs are summed exactly.
LEAST_HEAVY_SHARE <- 1e-3

# A bound on what pairs with any other cluster add to D, given each cluster's S
# and F of src/df_bounds.c. Among the others it is that file's sum S F. A heavy
# cluster g has at most F_g - S_g of its x_gh left for other clusters, and each
# counts at most F_h times, once from either side.
bound_light_pairs <- function(s, f, heavy) {
  left <- sum(f[heavy] - s[heavy])
  f[heavy] <- 0
  sum(s * f) + 2 * max(f) * left
}

# No row has a larger share than its leverage, so heavy rows are sought first
# among those of this leverage. A bound that may add more than `slack` to D, and
# so 0.1% to an interval, is found again from all that could be heavy.
FIRST_LOOK <- c(leverage = 0.02, slack = 2e-4)

# Close bounds for single directions among independent cases, a few at a time.
# Here P_gh^2 is F_g F_h (I - H)_gh^2, and row g's H_gh^2 sum to its leverage.
row_denominators <- function(
  clusters,
  directions,
  upper,
  least = FIRST_LOOK[["leverage"]]
) {
  at <- which(clusters$leverage > least)
  inflation <- clusters$inflation[at]
  bound_some <- function(own) {
    s <- rows_of_basis(clusters$basis, at, directions[, own, drop = FALSE])^2
    heavy <- rowSums(s > LEAST_HEAVY_SHARE) > 0
    s <- s[heavy, , drop = FALSE]
    f <- s * inflation[heavy]
    rows <- do.call(cbind, form_rows(clusters$basis, at[heavy]))
    squares <- multiply(rows, t(rows))^2
    left <- pmax(clusters$leverage[at[heavy]] - rowSums(squares), 0)
    diag(squares) <- 0
    light <- pmax(upper[own] - colSums(s * f), 0)
    most <- pmin(sqrt(light), least) * max(inflation[!heavy], 1 / (1 - least))
    slack <- 2 * most * colSums(f * left)
    cbind(
      colSums(s^2 + f * multiply(squares, f)) + light + slack,
      slack + least * light
    )
  }
  each <- seq_along(upper)
  found <- do.call(rbind, lapply(split(each, (each - 1) %/% 32), bound_some))
  again <- found[, 2] > FIRST_LOOK[["slack"]] & least > LEAST_HEAVY_SHARE
  if (any(again)) {
    found[again, 1] <- row_denominators(
      clusters,
      directions[, again, drop = FALSE],
      upper[again],
      LEAST_HEAVY_SHARE
    )
  }
  found[, 1]
}

# No more pairs of a direction and a heavy cluster than this, nor values in
# their coordinates.
MOST_HEAVY <- c(rows = 1000, values = 4e7)

# A close bound for one set, where H is not diagonal. It is exact if all are
# heavy, unless that is not asked for and the clusters' own F make it close
# enough.
cluster_denominator <- function(clusters, directions, exact) {
  influence <- combine_columns(clusters$basis, directions)
  adjusted <- native_inflate(clusters, influence, 0.5)
  total <- function(columns) {
    sum_by_cluster(clusters, Reduce(`+`, lapply(columns, `^`, 2)))
  }
  s <- total(influence)
  f <- total(adjusted)
  q <- ncol(directions)
  if (!exact && q == 1 && sum(s * (f - s)) < FIRST_LOOK[["slack"]]) {
    return(sum(s * f))
  }
  most <- min(MOST_HEAVY / c(1, rotated_width(clusters))) %/% q
  heavy <- utils::head(order(-f), most)
  if (length(s) > most) {
    heavy <- heavy[f[heavy] > LEAST_HEAVY_SHARE * q]
  }
  bound_light_pairs(s, f, heavy) +
    if (length(heavy) > 0) {
      sum_heavy_pairs(clusters, influence, adjusted, heavy)
    } else {
      0
    }
}

# Between two clusters, P_gh is minus the product of their coordinates
# [Q_g U_g]'A_g. Within one it is C_g'C_g.
sum_heavy_pairs <- function(clusters, influence, adjusted, heavy) {
  count <- length(heavy)
  q <- length(adjusted)
  number <- match(seq_len(clusters$grouping$n_levels), heavy, count + 1L)
  chosen <- cases_in_clusters(
    clusters$basis,
    number[clusters$grouping$codes],
    count
  )
  coordinates <- lapply(adjusted, cluster_coordinates, chosen, clusters$nested)
  coordinates <- do.call(rbind, coordinates)
  p <- -multiply(coordinates, t(coordinates))
  for (s in seq_len(q)) {
    for (t in seq_len(q)) {
      own <- outer(seq_len(count), count * (c(s, t) - 1), `+`)
      p[own] <- sum_by_cluster(chosen, influence[[s]] * influence[[t]])
    }
  }
  dim(p) <- c(count, q, count, q)
  traces <- Reduce(`+`, lapply(seq_len(q), function(s) p[, s, , s]))
  (sum(p * aperm(p, c(1, 4, 3, 2))) + sum(traces^2)) / 2
}

cluster_coordinates <- function(a, clusters, nested) {
  basis <- clusters$basis
  own <- native_scores(clusters, diag(basis$rank), a)
  open <- nested[-1] == 0
  if (!any(open)) {
    return(own)
  }
  codes <- basis$absorbed$codes
  cluster <- clusters$grouping$codes
  at <- which(open[codes] & cluster <= nrow(own))
  cells <- list(
    codes = cluster[at] + nrow(own) * (cumsum(open)[codes[at]] - 1L),
    n_levels = nrow(own) * sum(open)
  )
  sums <- sum_by_cluster(
    list(grouping = cells),
    a[at] * level_values(basis, at)
  )
  cbind(own, matrix(sums, nrow(own)))
}
