# Expands a formula's right-hand side into terms, as terms() does. That takes
# time and memory quadratic in the number of terms, can't be interrupted, and
# passes over slips such as `x^2` in silence.
#
# A term is the sorted numbers of its variables.

# list(exprs, labels, terms, intercept), with the terms by rising order, and the
# variables as they were `mentioned`. `.` stands for the columns in `dot`.
expand_terms <- function(rhs, dot = ".") {
  exprs <- mentioned <- mentioned_variables(rhs)
  labels <- vapply(exprs, label_of, "")
  for (at in rev.default(which(labels == "."))) {
    exprs <- append(exprs[-at], lapply(dot, as.name), at - 1)
    labels <- append(labels[-at], column_labels(dot), at - 1)
  }
  first <- !duplicated(labels)
  reader <- list2env(list(
    numbers = match(labels, labels[first]),
    read = 0L,
    n_dot = length(dot),
    intercept = TRUE
  ))
  terms <- read_part(rhs, reader)
  if (is.unsorted(lengths(terms))) {
    terms <- terms[order(lengths(terms))]
  }
  list(
    exprs = exprs[first],
    labels = labels[first],
    terms = terms,
    intercept = reader$intercept,
    mentioned = mentioned
  )
}

# The terms of `expr`. `adds` is FALSE for what is being removed.
read_part <- function(expr, reader, adds = TRUE) {
  operator <- operator_of(expr)
  if (operator == "") {
    return(read_variable(expr, reader, adds))
  }
  terms <- switch(
    operator,
    "(" = read_part(expr[[2]], reader, adds),
    "+" = ,
    "-" = read_sum(summands(expr), reader, adds),
    "^" = raise_terms(read_part(expr[[2]], reader, adds), expr),
    read_product(expr, reader, adds)
  )
  check_term_count(length(terms))
  terms
}

read_variable <- function(expr, reader, adds) {
  if (is.language(expr)) {
    at <- seq_len(if (identical(expr, quote(.))) reader$n_dot else 1L)
    reader$read <- reader$read + length(at)
    return(as.list(reader$numbers[reader$read - length(at) + at]))
  }
  if (!is.null(expr)) {
    if (is.character(expr) || !isTRUE(expr %in% 0:1)) {
      refuse_arithmetic(expr)
    }
    reader$intercept <- (expr == 1) == adds
  }
  list()
}

read_sum <- function(parts, reader, adds) {
  pieces <- list()
  dotted <- FALSE
  for (i in seq_along(parts)) {
    removes <- names(parts)[[i]] == "-"
    terms <- read_part(parts[[i]], reader, adds != removes)
    dotted <- dotted || "." %in% all.vars(parts[[i]])
    if (!removes) {
      pieces[[length(pieces) + 1]] <- terms
      next
    }
    before <- unique(unlist(pieces, FALSE))
    gone <- utils::tail(duplicated(c(terms, before)), length(before))
    check_removal(parts[[i]], terms, any(gone), dotted)
    pieces <- list(before[!gone])
  }
  unique(unlist(pieces, FALSE)) %||% list()
}

read_product <- function(expr, reader, adds) {
  if (!is.language(expr[[2]]) || !is.language(expr[[3]])) {
    refuse_arithmetic(expr)
  }
  left <- read_part(expr[[2]], reader, adds)
  right <- read_part(expr[[3]], reader, adds)
  whole <- function(terms) list(sort(unique(as.integer(unlist(terms)))))
  unique(switch(
    operator_of(expr),
    ":" = cross_terms(left, right),
    "*" = c(left, right, cross_terms(left, right)),
    "/" = c(left, cross_terms(whole(left), right)),
    "%in%" = cross_terms(left, whole(right))
  ))
}

raise_terms <- function(terms, expr) {
  power <- without_brackets(expr[[3]])
  check_power(expr, power, length(terms))
  orders <- seq_len(min(power, length(terms)))
  if (all(lengths(terms) == 1)) {
    check_term_count(sum(choose(length(terms), orders)))
    sets <- lapply(orders, function(k) utils::combn(length(terms), k))
    sizes <- rep(orders, vapply(sets, ncol, 1L))
    variables <- unlist(terms)[unlist(sets)]
    raised <- as_terms(variables, rep(seq_along(sizes), sizes))
    # As the repeated product below would order them.
    return(raised[order(unlist(lapply(sets, `[`, 1, TRUE)))])
  }
  Reduce(function(raised, k) cross_terms(terms, raised), orders[-1], terms)
}

# Each of the `left` terms joined with each of the `right`.
cross_terms <- function(left, right) {
  pairs <- as.double(length(left)) * length(right)
  if (!any(unlist(left) %in% unlist(right))) {
    check_term_count(pairs)
  }
  check_limit(pairs, "term_pairs", "products of two terms", FEWER_TERMS)
  parts <- c(rep(left, each = length(right)), rep(right, length(left)))
  as_terms(unlist(parts), rep(rep(seq_len(pairs), 2), lengths(parts)))
}

# The distinct terms, where `term` numbers that of each of the `variables`.
as_terms <- function(variables, term) {
  if (length(term) == 0) {
    return(list())
  }
  sorted <- order(term, variables)
  variables <- variables[sorted]
  term <- term[sorted]
  new <- c(TRUE, diff(term) != 0 | diff(variables) != 0)
  levels <- as.character(seq_len(max(term)))
  groups <- structure(term[new], levels = levels, class = "factor")
  unique(unname(split(variables[new], groups)))
}

# For each variable of each term, whether a factor there takes a column per
# level: it does unless an earlier term holds the rest of this one. Terms rise
# in order, so that earlier term is the rest itself, or the rest and one more.
full_codings <- function(terms) {
  full <- rep(list(FALSE), length(terms))
  joint <- which(lengths(terms) > 1)
  if (length(joint) > 0) {
    rests <- lapply(terms[joint], function(term) {
      lapply(seq_along(term), function(k) term[-k])
    })
    new <- !duplicated(c(terms, unlist(rests, FALSE)))[-seq_along(terms)]
    full[joint] <- unname(split(new, rep(joint, lengths(rests))))
  }
  full
}
