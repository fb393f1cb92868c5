# ns() and bs() of the splines package, with their knots found apart from their
# bases, which C builds (src/spline.h). Whatever those functions would mend,
# refuse, or treat differently in different versions of R is left to them.

# The call with its arguments named, if it is to one of the two; else NULL.
spline_call <- function(expr, env) {
  head <- if (is.call(expr)) expr[[1]]
  name <- if (rlang::is_call(head, "::")) head[[3]] else head
  if (!identical(name, quote(ns)) && !identical(name, quote(bs))) {
    return(NULL)
  }
  f <- if (is.call(head)) {
    if (identical(head[[2]], quote(splines))) eval(head, baseenv())
  } else {
    get0(as.character(name), env, "function")
  }
  own <- isNamespaceLoaded("splines") &&
    identical(f, asNamespace("splines")[[as.character(name)]])
  named <- if (own) tryCatch(match.call(f, expr), error = identity)
  if (!failed(named)) named
}

# What spline_basis() needs, from the result of spline_call(); or NULL. It is
# `learnt` if other rows could give other knots.
read_spline <- function(named, frame, env) {
  if (is.null(named)) {
    return(NULL)
  }
  exprs <- as.list(named)[-1]
  given <- lapply(exprs, eval, frame, env)
  natural <- "ns" %in% as.character(named[[1]])
  x <- given[["x"]]
  degree <- given[["degree"]] %||% 3L
  intercept <- given[["intercept"]] %||% FALSE
  if (!is_usual_spline(given, degree, intercept)) {
    return(NULL)
  }
  ends <- range_of(x <- as.double(x))
  boundary <- given[["Boundary.knots"]] %||% ends
  boundary <- c(min(boundary), max(boundary))
  outside <- ends[[1]] < boundary[[1]] || ends[[2]] > boundary[[2]]
  knots <- given[["knots"]]
  placed <- is.null(knots) && !is.null(given[["df"]])
  if (placed) {
    count <- given[["df"]] - intercept - if (natural) 1 else degree
    inside <- if (outside) x[x >= boundary[[1]] & x <= boundary[[2]]] else x
    knots <- place_knots(inside, count)
  }
  if (!are_usual_knots(knots, boundary, ends)) {
    return(NULL)
  }
  settings <- as.call(c(quote(list), exprs[names(exprs) != "x"]))
  knots <- knots %||% numeric()
  inner <- if (is.unsorted(knots)) sort(knots) else knots
  list(
    x = x,
    knots = knots,
    breaks = as.double(c(boundary[[1]], inner, boundary[[2]])),
    degree = as.integer(degree),
    intercept = intercept,
    natural = natural,
    outside = outside,
    learnt = placed ||
      is.null(given[["Boundary.knots"]]) ||
      any(all.vars(settings) %in% names(frame))
  )
}

# Powers above the seventh would lose digits that R's own recursion keeps.
is_usual_spline <- function(given, degree, intercept) {
  is_one_of <- function(x, set) is.numeric(x) && length(x) == 1 && x %in% set
  x <- given[["x"]]
  numbers <- is.numeric(x) &&
    is.null(oldClass(without_as_is(x))) ||
    inherits(x, c("Date", "POSIXct")) && is.numeric(unclass(x))
  numbers &&
    is_one_of(degree, 1:7) &&
    rlang::is_bool(intercept) &&
    is_one_of(given[["df"]] %||% 1, 1:200) &&
    (!"Boundary.knots" %in% names(given) ||
      rlang::is_bare_numeric(given$Boundary.knots, 2) &&
        !anyNA(given$Boundary.knots))
}

# Powers of the distances between knots must be numbers that a double holds.
are_usual_knots <- function(knots, boundary, ends) {
  width <- boundary[[2]] - boundary[[1]]
  all(is.finite(c(ends, width))) &&
    width > 1e-20 &&
    width < 1e20 &&
    (is.null(knots) || rlang::is_bare_numeric(knots) && length(knots) <= 200) &&
    isTRUE(all(knots > boundary[[1]] & knots < boundary[[2]]))
}

# At evenly spaced quantiles; NA if there can't be `count` of them.
place_knots <- function(x, count) {
  if (count <= 0) {
    return(if (count < 0) NA)
  }
  shares <- seq.int(0, 1, length.out = count + 2)[-c(1, count + 2)]
  knots <- quantiles(x, shares)
  `names<-`(knots, sprintf("%.7g%%", 100 * shares))
}

# The call that stats::makepredictcall() would give.
spline_replay <- function(named, spline) {
  as.call(c(
    as.list(named)[1:2],
    if (!spline$natural) spline["degree"],
    list(
      knots = spline$knots,
      Boundary.knots = spline$breaks[c(1, length(spline$breaks))],
      intercept = spline$intercept
    )
  ))
}

spline_basis <- function(spline, warn = TRUE) {
  if (warn && spline$outside && !spline$natural) {
    warning(
      "some 'x' values beyond boundary knots may cause ill-conditioned bases",
      call. = FALSE,
      domain = "R-splines"
    )
  }
  basis <- .Call(C_spline_basis, spline, runtime())
  dimnames(basis) <- list(NULL, seq_len(ncol(basis)))
  basis
}
