# Rows that are copies of one another, as after a join. A model that has trained
# on one would be tested on the other, so a split keeps them together.

# Fewer copies than this can't sway a score, or be told from chance.
LEAST_COPIES <- 3

# Ties are copies if they are this many times as many as chance explains.
EXCESS_TIES <- 5

# A join is taken to repeat a row no more often than this. Ties in larger sets
# count towards how common a value is.
MOST_REPEATS <- 10

# The cases, or a fit, with the role `copies` and a caution if there are any.
# Groups and times keep their rows together already.
with_copies <- function(cases) {
  if (any(c("group", "time", "copies") %in% names(cases$roles))) {
    return(cases)
  }
  response <- (cases[["blueprint"]] %||% cases$forms[[1]])$response$inputs
  cases$roles$copies <- find_copies(cases$frame, response)
  cases$cautions <- c(cases[["cautions"]], caution_copies(cases$roles$copies))
  cases
}

caution_copies <- function(copies) {
  if (!is.null(copies)) {
    paste(
      format_count(length(copies) - max(copies)),
      "rows are copies of others, as after a join. Each stays with its",
      "original, and they count as one case."
    )
  }
}

# The cases that a split must keep together, numbered from 1; or NULL.
bound_together <- function(cases) {
  number_groups(cases$roles$group %||% cases$roles$copies)
}

# A number for each distinct row of the frame; or NULL, unless chance can't
# explain its ties. `outcome` names the response's columns.
find_copies <- function(frame, outcome = NULL) {
  codes <- list()
  rows <- 0
  for (name in union(outcome, names(frame))) {
    x <- unclass(frame[[name]])
    if (length(codes) == 0 && !is.matrix(x) && anyDuplicated(x) == 0) {
      return(NULL)
    }
    parts <- if (is.matrix(x)) matrix_columns(x) else list(as.vector(x))
    codes[[name]] <- number_combinations(lapply(parts, number_groups))
    rows <- number_combinations(list(rows, codes[[name]]))
    if (length(rows) - max(rows) < LEAST_COPIES) {
      return(NULL)
    }
  }
  if (
    length(codes) > max(length(outcome), 1) && !is_chance(rows, codes, outcome)
  ) {
    rows
  }
}

number_combinations <- function(codes) {
  Reduce(function(a, b) number_groups(a * as.double(max(b)) + b), codes)
}

count_pairs <- function(codes, most = Inf) {
  sum(choose(pmin(tabulate(codes), most), 2))
}

# Chance explains ties that the columns would give were they independent. Beyond
# that, columns that are related give many near ties, which differ in one column
# only; copies give few, or else leave hardly a row single.
is_chance <- function(rows, codes, outcome) {
  ties <- count_pairs(rows)
  explains <- function(expected) ties < EXCESS_TIES * expected + LEAST_COPIES
  ties_in <- function(which) count_pairs(number_combinations(codes[which]))
  pairs <- choose(length(rows), 2)
  # For each column, the chance that two rows which are not copies tie in it.
  suspects <- count_pairs(rows, MOST_REPEATS)
  chances <- (vapply(codes, count_pairs, 0) - suspects) /
    max(pairs - suspects, 1)
  if (explains(pairs * prod(chances))) {
    return(TRUE)
  }
  # A tariff gives the same outcome wherever the predictors tie.
  predictors <- setdiff(names(codes), outcome)
  if (
    explains(pairs * prod(chances[predictors])) &&
      ties_in(predictors) <= 1.05 * ties
  ) {
    return(TRUE)
  }
  sizes <- tabulate(rows)
  if (mean(sizes == 1) < 0.05 && stats::median(sizes) <= MOST_REPEATS) {
    return(FALSE)
  }
  tried <- union(outcome, utils::head(names(sort(-chances)), 6))
  near <- vapply(tried, function(name) ties_in(names(codes) != name), 0) - ties
  any(near > ties) ||
    explains(max(near * chances[tried] / (1 - chances[tried]), 0, na.rm = TRUE))
}

# A holdout's flags, where a row is held out only if all its copies are.
hold_out_together <- function(held_out, copies) {
  if (is.null(copies)) held_out else !copies %in% copies[!held_out]
}
