# Makes new data ready for a blueprint.

# The design of the complete rows of new data, without a response. Its `rows`
# are their numbers.
replay_design <- function(blueprint, newdata, arg = "newdata", warn = FALSE) {
  check_replayable(blueprint$variables)
  frame <- read_inputs(blueprint, newdata, arg, inputs_of(blueprint$variables))
  replay_frame(blueprint, frame, seq_len(nrow(newdata)), warn)
}

read_inputs <- function(blueprint, newdata, arg, inputs) {
  constants <- blueprint$constants
  wanted <- c(inputs, constants[constants %in% column_names(newdata)])
  frame <- read_columns(newdata, wanted, arg, typed = wanted)
  exprs <- lapply(blueprint$variables, .subset2, "expr")
  tidy_inputs(frame, exprs, blueprint$env)
}

replay_frame <- function(blueprint, frame, rows, warn = FALSE) {
  check_replayable(blueprint$variables)
  blueprint <- prefer_columns(blueprint, names(frame))
  variables <- as_replayed(blueprint$variables)
  frame <- frame[inputs_of(variables)]
  void <- if (fills_gaps(blueprint)) void_inputs(variables)
  frame[void] <- list(rep(NA, length(rows)))
  frame <- conform_frame(frame, blueprint)
  gaps <- gaps_left(blueprint, variables, frame, length(rows))
  check_breaks(variables, gaps, rows)
  gaps <- unlist(gaps)
  if (length(gaps) > 0) {
    frame <- take_rows(frame, -gaps)
    rows <- rows[-gaps]
  }
  build_design(blueprint, frame, rows, warn = warn)
}

# A known model's `constants` give way to any columns of their names.
prefer_columns <- function(blueprint, columns) {
  columns <- columns[columns %in% blueprint$constants]
  for (i in seq_along(blueprint$variables)[length(columns) > 0]) {
    variable <- blueprint$variables[[i]]
    named <- intersect(columns, all.vars(variable$expr))
    blueprint$variables[[i]]$inputs <- union(variable$inputs, named)
  }
  blueprint
}

# For each variable with such cases, those whose level training did not see.
find_unseen <- function(design) {
  variables <- design$blueprint$variables
  coded <- which(lengths(lapply(variables, .subset2, "coding")) > 0)
  unseen <- lapply(coded, function(i) {
    coding <- variables[[i]]$coding
    value <- design$values[[i]]
    seen <- identical(levels(value), coding$levels) ||
      is.factor(value) && all(levels(value) %in% coding$levels)
    if (seen) {
      return(integer())
    }
    new <- which(level_codes(value, coding) > length(coding$levels))
    without_gaps(new, value, design$blueprint)
  })
  names(unseen) <- variable_labels(list(variables = variables[coded]))
  unseen[lengths(unseen) > 0]
}

check_levels_seen <- function(design, can_average) {
  unseen <- find_unseen(design)
  for (label in names(unseen)) {
    at <- match(label, variable_labels(design$blueprint))
    value <- design$values[[at]]
    variable <- design$blueprint$variables[[at]]
    if (is.name(variable$expr) && is.numeric(levels(value))) {
      value <- design$frame[[variable$inputs]]
    }
    levels <- unique(as.character(value[unseen[[label]]]))
    refuse(
      "level",
      "The model has no level {join(quoted(levels), 'or')} for {ticked(label)}
       ({name_rows(design$rows[unseen[[label]]])}).",
      i = if (can_average) {
        "For the average over the training rows' levels, use
         `unseen = \"average\"`."
      }
    )
  }
}
