# Gives the columns of new data the types that they had in training.

conform_frame <- function(frame, blueprint) {
  typed <- names(frame) %in% names(blueprint$prototypes) | !are_plain(frame)
  for (name in names(frame)[typed & !names(frame) %in% blueprint$untyped]) {
    prototype <- blueprint$prototypes[[name]] %||% double()
    frame[[name]] <- conform_column(frame[[name]], prototype, name)
  }
  if (any(typed) && !blueprint$bare) {
    lapply(blueprint$variables, check_fixed_units, frame, blueprint)
  }
  frame
}

# `prototype` is the training column with no rows. Factor codes and units then
# mean what they meant.
conform_column <- function(x, prototype, name) {
  if (is.factor(prototype)) {
    return(by_distinct(x, function(x) conform_factor(x, prototype)))
  }
  if (all(is.na(x))) {
    return(take(prototype, rep(NA_integer_, NROW(x))))
  }
  alike <- identical(class(x), class(prototype)) &&
    identical(attr(x, "units"), attr(prototype, "units"))
  if (alike && is.object(x) && !inherits(x, "POSIXct")) {
    return(x)
  }
  plain <- conform_plain(x, clean_column(prototype, name), name)
  if (isS4(prototype)) {
    typed <- take(prototype, rep(NA_integer_, length(x)))
    typed@.Data <- as.double(plain)
    if (!identical(as.double(typed), as.double(plain))) {
      refuse_type(name, class(prototype), class(x))
    }
    typed
  } else if (is.matrix(prototype)) {
    named <- colnames(prototype)
    reordered <- !anyDuplicated(named) &&
      setequal(named, colnames(plain) %||% NA)
    if (reordered) plain[, named, drop = FALSE] else as.matrix(plain)
  } else if (inherits(prototype, "integer64")) {
    c(prototype, plain)
  } else if (is.object(prototype) && !is.object(plain)) {
    `attributes<-`(plain, attributes(prototype))
  } else {
    plain
  }
}

conform_factor <- function(x, prototype) {
  text <- as.character(x)
  levels <- levels(prototype)
  new <- which(!text %in% levels)
  if (length(new) > 0) {
    same <- match(tidy_text(text[new]), tidy_text(levels))
    text[new[!is.na(same)]] <- levels[same[!is.na(same)]]
    levels <- union(levels, text[!is.na(text)])
  }
  class <- c(if (is.ordered(prototype)) "ordered", "factor")
  `attributes<-`(match(text, levels), list(levels = levels, class = class))
}

# As conform_column(), for a `prototype` that is clean.
conform_plain <- function(x, prototype, name) {
  if (is.character(prototype)) {
    return(as.character(if (inherits(x, "haven_labelled")) unclass(x) else x))
  }
  timed <- inherits(prototype, "difftime")
  if (inherits(x, c("units", if (!timed) "difftime"))) {
    refuse_type(name, "the same units", as.character(units(x)))
  }
  x <- clean_column(x, name)
  if (is.logical(prototype) && is.numeric(x) && all(x %in% c(0, 1, NA))) {
    return(x == 1)
  }
  kind <- column_kind(prototype)
  if (kind != column_kind(x) && !(kind == "numbers" && is.logical(x))) {
    check_text(x, name)
    refuse_type(name, kind, column_kind(x))
  }
  if (kind == "numbers" && !timed) {
    return(conform_number(as.vector(x), prototype))
  }
  conform_time(x, prototype)
}

refuse_type <- function(name, wanted, given) {
  refuse(
    "column",
    "{ticked(name)} must hold {wanted[[1]]}, as it did when the model was made,
     not {given[[1]]}."
  )
}

# The units of a span of time can't be pinned inside the user's function, where
# a training row among the new ones shows them, nor for a known model.
check_fixed_units <- function(variable, frame, blueprint) {
  env <- blueprint$env
  frame <- frame[variable$inputs]
  fixed <- if (isTRUE(variable$replayable) && !is.null(variable$witness)) {
    !isFALSE(attempt(agrees_with_witness(variable, frame, env)))
  } else {
    length(blueprint$untyped) == 0 ||
      identical(pin_units(variable$expr, frame, env), variable$expr)
  }
  if (!fixed) {
    refuse(
      "term",
      "The units of {ticked(variable$label)} would depend on the other rows.",
      i = "Name them, as in `difftime(end, start, units = \"days\")`."
    )
  }
}

agrees_with_witness <- function(variable, frame, env) {
  n <- NROW(frame[[1]])
  join_rows <- function(x, row) replace(take(x, c(seq_len(n), n)), n + 1, row)
  value_of <- function(frame) {
    value <- evaluate_call(variable$replay, frame, env)
    if (failed(value)) stop(value) else unname(as.matrix(value)[, 1])
  }
  isTRUE(all.equal(
    c(value_of(frame), value_of(variable$witness)),
    value_of(Map(join_rows, frame, variable$witness[names(frame)]))
  ))
}

# Integers and doubles spell 100000 differently when they become labels.
conform_number <- function(x, prototype) {
  whole <- is.integer(prototype) &&
    rlang::is_integerish(x) &&
    all(abs(x) < 2^31, na.rm = TRUE)
  if (whole) as.integer(x) else as.double(x)
}

conform_time <- function(x, prototype) {
  if (inherits(prototype, "difftime")) {
    x <- as.difftime(as.double(x, units(prototype)), units = units(prototype))
  }
  if (inherits(x, "POSIXct")) {
    attr(x, "tzone") <- attr(prototype, "tzone")
  }
  x
}
