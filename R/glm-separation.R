# Where the likelihood has no maximum (src/separation.h).

# What the loop `found` of it:
#   index       the separated cases
#   direction, effects   coefficients, and those of absorbed levels, that send
#               them to their outcomes and move no other case
#   least_move  a smaller move in that direction is rounding
#   columns     flags the coefficients, in C's layout, that the direction moves
#   absorbed    whether it moves the absorbed levels apart
describe_separation <- function(found, design) {
  direction <- found$direction
  index <- which(is.infinite(found$eta))
  simplest_separation(
    new_separation(index, direction$solution, direction$effects, design),
    design
  )
}

new_separation <- function(index, direction, effects, design) {
  separation <- list(index = index, direction = direction, effects = effects)
  least <- min(abs(separating_moves(separation, design)[index]))
  rounding <- 1e-6 * least
  columns <- abs(direction) * c(1, column_magnitudes(design$columns)) > rounding
  c(
    replace(separation, "direction", list(direction * columns)),
    list(
      least_move = 1e-3 * least,
      columns = columns,
      absorbed = !is.null(effects) && diff(range(effects)) > rounding
    )
  )
}

# With `f` applied to what it has for each coefficient.
relay_separation <- function(separation, f) {
  if (!is.null(separation)) {
    each <- c("direction", "columns")
    replace(separation, each, lapply(separation[each], f))
  }
}

separating_moves <- function(separation, design) {
  design$offset <- NULL
  linear_predictor(design, separation$direction, separation[["effects"]])
}

# Where few cases are separated, the others had all but settled, and Firth's
# estimate is near theirs. The few are brought back along the direction, as near
# to the average linear predictor as that can get them.
start_for_firth <- function(found, design) {
  far <- is.infinite(found$eta)
  if (mean(far) > 0.1) {
    return(NULL)
  }
  direction <- found$direction
  design$offset <- NULL
  eta <- linear_predictor(design, found$solution, found$effects)
  moves <- linear_predictor(design, direction$solution, direction$effects)[far]
  back <- sum(moves * (eta[far] - mean(eta))) / sum(moves^2)
  Map(\(x, d) if (!is.null(x)) x - back * d, found[names(direction)], direction)
}

# So many of the terms that a direction leans on most are tried alone.
MOST_TRIED_ALONE <- 5

# Where one term separates the outcomes, any others can tilt its direction a
# little, and would be named with it. This gives the direction of a single term
# if that separates the same cases.
simplest_separation <- function(separation, design) {
  assign <- design$blueprint$assign
  moved <- separation$columns[-1]
  if (length(unique(assign[moved])) + separation$absorbed < 2) {
    return(separation)
  }
  parts <- abs(separation$direction[-1][moved]) *
    column_sds(design$columns[moved])
  terms <- unique(assign[moved][order(-parts)])
  for (term in utils::head(terms, MOST_TRIED_ALONE)) {
    alone <- design
    alone$columns <- design$columns[assign == term]
    alone$absorbed <- NULL
    found <- unless_refused(reweight(
      alone,
      design$blueprint$family,
      NULL
    ))
    if (identical(found[["ending"]], "separated")) {
      found <- unless_refused(follow_limit(found, alone))
    }
    if (identical(which(is.infinite(found[["eta"]])), separation$index)) {
      own <- c(TRUE, assign == term)
      direction <- replace(double(length(own)), own, found$direction$solution)
      effects <- if (!is.null(separation$effects)) 0 * separation$effects
      return(new_separation(separation$index, direction, effects, design))
    }
  }
  separation
}

# The limit of maximum likelihood, after the loop `found` separation: the fit of
# the other cases, among which more may be separated. It flags the coefficients
# that they leave `undetermined`.
follow_limit <- function(found, design) {
  rest <- which(is.finite(found$eta))
  if (length(rest) == 0) {
    found$solution[] <- 0
    found$effects <- if (!is.null(found$effects)) 0 * found$effects
    return(replace(found, c("deviance", "undetermined"), list(0, TRUE)))
  }
  others <- take_cases(design, rest)
  limit <- maximise(others, design$blueprint$family, NULL)
  if (limit$ending == "separated") {
    limit <- follow_limit(limit, others)
    found$direction <- join_directions(found, limit$direction, design)
  }
  # A column that was aliased from the start leaves the others determined.
  new <- !limit$aliases$columns %in% found$aliases$columns
  tied <- rowSums(limit$aliases$relations[, new, drop = FALSE] != 0) > 0
  found$undetermined <- tied | limit[["undetermined"]] %||% FALSE
  found$eta[rest] <- limit$eta
  own <- intersect(c("solution", "effects", "deviance", "theta"), names(limit))
  replace(found, own, limit[own])
}

# The direction `found` first is stretched, so that it still decides its own
# cases beside the `next_one`.
join_directions <- function(found, next_one, design) {
  moves <- lapply(list(found$direction, next_one), function(x) {
    separating_moves(list(direction = x$solution, effects = x$effects), design)
  })
  stretch <- 1 + 2 * max(abs(moves[[2]] / moves[[1]])[is.infinite(found$eta)])
  Map(
    function(a, b) if (!is.null(a)) stretch * a + b,
    found$direction,
    next_one
  )
}
