# Replays a blueprint on new rows.

# The design of the complete rows of new data, without a response. Its `rows`
# are their numbers.
replay_design <- function(blueprint, newdata, arg = "newdata") {
  optional <- intersect(blueprint$constants, column_names(newdata))
  frame <- read_columns(
    newdata,
    c(inputs_of(blueprint$variables), optional),
    arg
  )
  replay_frame(blueprint, frame, seq_len(nrow(newdata)))
}

# list(frame, rows): the rows of new data that lack no variable, with each
# column given the type that it had in training.
complete_cases <- function(blueprint, variables, frame, rows) {
  frame <- frame[inputs_of(variables)]
  typed <- names(frame) %in% names(blueprint$prototypes) | !are_plain(frame)
  for (name in setdiff(names(frame)[typed], blueprint$untyped)) {
    prototype <- blueprint$prototypes[[name]] %||% double()
    frame[[name]] <- conform_column(frame[[name]], prototype, name)
  }
  gaps <- unlist(gaps_in(variables, frame, blueprint$env, length(rows)))
  if (length(gaps) == 0) {
    return(list(frame = frame, rows = rows))
  }
  list(frame = take_rows(frame, -gaps), rows = rows[-gaps])
}

replay_frame <- function(blueprint, frame, rows) {
  check_replayable(blueprint$variables)
  variables <- as_replayed(
    blueprint$variables,
    intersect(blueprint$constants, names(frame))
  )
  complete <- complete_cases(blueprint, variables, frame, rows)
  frame <- complete$frame
  rows <- complete$rows
  design <- list(blueprint = blueprint, n = length(rows), rows = rows)
  if (length(rows) == 0) {
    return(design)
  }
  values <- evaluate_variables(variables, frame, blueprint$env, rows)
  check_values(values, variables, frame, rows, fitted = FALSE)
  set_columns(design, values, encode_terms(blueprint, values))
}

# For each variable with such rows, the rows whose level training did not see.
unseen_rows <- function(design) {
  variables <- design$blueprint$variables
  coded <- which(!vapply(variables, function(v) is.null(v$coding), NA))
  rows <- lapply(coded, function(i) {
    coding <- variables[[i]]$coding
    which(level_codes(design$values[[i]], coding) > length(coding$levels))
  })
  names(rows) <- variable_labels(design$blueprint)[coded]
  rows[lengths(rows) > 0]
}
