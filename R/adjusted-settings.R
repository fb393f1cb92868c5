# A fit's rows with some columns set, for adjusted means (adjusted.R).
#
# `settings` is a named list of columns, with a row for each setting. A term is
# a product of variables that are set and of others that keep their values. So
# one layout serves all the settings, and no design is built for each:
#
#   rows         a design of the parts that keep their values
#   source       for each coefficient, in C's layout, its column of [1 rows]
#   multipliers  for each coefficient and setting, what multiplies that column
#   offset       for each setting, the offsets that are set

# A function that gives the layout of the `terms` in a training design, which
# for `whole` means are joined by all else there. Imputations share what is set.
# NULL if a variable is computed from columns of both kinds.
separate_layout <- function(x, settings, terms, whole) {
  blueprint <- x$blueprint
  variables <- blueprint$variables
  count <- length(settings[[1]])
  share <- vapply(variables, function(v) mean(v$inputs %in% names(settings)), 0)
  used <- seq_along(share) %in%
    c(unlist(blueprint$terms[terms]), blueprint$offsets)
  hidden <- if (whole) share[blueprint[["absorbed"]]]
  if (!all(share[used] %in% 0:1) || any(hidden > 0)) {
    return(NULL)
  }
  set <- used & share == 1
  values <- vector("list", length(variables))
  values[set] <- replay_values(blueprint, set, settings, count)
  free <- !set & seq_along(set) %in% unlist(blueprint$terms[terms])
  check_has_rows(x, inputs_of(variables[free]))
  offsets <- blueprint$offsets
  kept <- whole & !blueprint$assign %in% terms
  joined <- whole && (any(kept) || !all(set[offsets]) || absorbs(blueprint))
  if (joined) {
    read <- c(unlist(blueprint$terms), offsets)
    check_has_rows(x, inputs_of(variables[setdiff(read, which(set))]))
  }
  multipliers <- lapply(terms, function(j) {
    columns <- encode_part(j, set, blueprint, values)
    t(matrix(vapply(columns, column_values, double(count)), count))
  })
  shared <- list(
    rows = list(n = 1L, columns = list()),
    source = c(1L, 1L + kept * cumsum(kept)),
    multipliers = matrix(as.double(c(whole, kept)), length(kept) + 1, count),
    offset = Reduce(`+`, values[offsets[set[offsets]]], double(count))
  )
  function(design) {
    layout <- shared
    if (joined || any(free)) {
      values[free] <- design$values[free]
      layout$rows <- list(n = design$n, columns = design$columns[kept])
    }
    if (joined) {
      layout$rows$absorbed <- design[["absorbed"]]
      layout$rows$offset <- Reduce(`+`, design$values[offsets[!set[offsets]]])
    }
    for (k in seq_along(terms)) {
      layout <- add_term(layout, terms[[k]], multipliers[[k]], set, x, values)
    }
    layout
  }
}

# The columns of the product of those variables of term j that are `flagged`.
encode_part <- function(j, flagged, blueprint, values) {
  term <- blueprint$terms[[j]]
  full <- takes_all_levels(term, blueprint$full[[j]], blueprint)
  at <- flagged[term]
  encode_term(term[at], full[at], blueprint$variables, values)
}

# The layout with term j, whose variables that are `set` give the `multipliers`.
# The others give columns, and each of the term's own is one of each.
add_term <- function(layout, j, multipliers, set, x, values) {
  blueprint <- x$blueprint
  term <- blueprint$terms[[j]]
  own <- 1 + which(blueprint$assign == j)
  if (all(set[term])) {
    layout$multipliers[own, ] <- multipliers
    return(layout)
  }
  first <- take_rows(values, 1)
  width <- \(i) length(encode_part(j, seq_along(set) == i, blueprint, first))
  widths <- vapply(term, width, 1L)
  cells <- arrayInd(seq_len(prod(widths)), widths) - 1
  place_in <- function(part) {
    strides <- cumprod(c(1, widths[part]))[seq_len(sum(part))]
    as.integer(1 + cells[, part, drop = FALSE] %*% strides)
  }
  columns <- layout$rows$columns
  layout$multipliers[own, ] <- multipliers[place_in(set[term]), ]
  layout$source[own] <- 1L + length(columns) + place_in(!set[term])
  layout$rows$columns <- c(columns, encode_part(j, !set, blueprint, values))
  layout
}

# The layout of one setting, for which the `terms` are built again.
joint_layout <- function(x, setting, terms, whole, design) {
  assign <- x$blueprint$assign
  trained <- whole && !is.null(x$rows)
  if (whole && !trained) {
    terms <- seq_along(x$blueprint$terms)
  }
  if (!whole) {
    x$blueprint <- without_absorbed(x$blueprint)
  }
  rows <- set_design(x, sort(terms), setting, trained)
  built <- assign %in% terms | whole & assign < 0
  if (trained) {
    rows$columns <- replace(design$columns, built, rows$columns)
  }
  kept <- built | whole
  list(
    rows = rows,
    source = c(1L, 1L + kept * cumsum(kept)),
    multipliers = matrix(as.double(c(whole, kept))),
    offset = 0
  )
}

# c() would take a factor beside text by its codes.
join_settings <- function(a, b) {
  if (identical(class(a), class(b)) || is.numeric(a) && is.numeric(b)) {
    c(a, b)
  } else if (is_text(a) && is_text(b)) {
    c(as.character(a), as.character(b))
  } else {
    refuse("argument", "The values are of different kinds.")
  }
}

# The values of the flagged variables, in all `n` rows of the frame.
replay_values <- function(blueprint, flags, frame, n) {
  blueprint$variables <- blueprint$variables[flags]
  blueprint[c("terms", "full", "offsets")] <- list(list(), list(), integer())
  blueprint[c("absorbed", "eliminated")] <- NULL
  design <- replay_frame(blueprint, frame, seq_len(n))
  if (design$n < n) {
    refuse("value", "A term has no value there.")
  }
  check_levels_seen(design, can_average = FALSE)
  design$values
}

# The columns in `inputs` for every row, with those in `settings` set:
# list(frame, n, weights). Unless `every_row`, one serves where all are set.
set_frame <- function(x, inputs, settings, every_row = FALSE) {
  free <- setdiff(inputs, names(settings))
  check_has_rows(x, free)
  n <- if (length(free) > 0 || every_row) length(x$rows$used) else 1L
  list(
    frame = c(x[["frame"]][free], lapply(settings, rep, n)),
    n = n,
    weights = if (n > 1) x$roles$weights
  )
}

check_has_rows <- function(x, free) {
  if (length(free) > 0 && is.null(x$rows)) {
    refuse(
      "argument",
      "The answer depends on {join(ticked(free))}, and a known model has no
       rows to average over.",
      i = "Give {agree(length(free), 'its value', 'their values')} in `at`."
    )
  }
}

# The design of some terms, and the offsets, with `settings` in force.
set_design <- function(x, terms, settings, every_row = FALSE) {
  blueprint <- keep_terms(x$blueprint, terms)
  set <- set_frame(x, inputs_of(blueprint$variables), settings, every_row)
  rows <- if (set$n > 1) x$rows$used else 1L
  design <- tryCatch(
    replay_frame(blueprint, set$frame, rows),
    twofold_error_value = function(error) list(n = 0)
  )
  if (design$n < set$n) {
    refuse(
      "value",
      "At {state_settings(settings)},
       {join(ticked(variable_labels(blueprint)), 'or')}
       has no finite value."
    )
  }
  check_levels_seen(design, can_average = FALSE)
  design$weights <- set$weights
  design
}
