# Turns the values of variables into the numeric columns of terms.

# How a variable's categories become columns, learnt from the training rows'
# `value`. `share` is each level's part of the training weight.
learn_coding <- function(variable, value, weights, form) {
  categories <- as_categories(value)
  totals <- total_by_level(categories, nlevels(categories), weights)
  seen <- which(totals > 0 | is.logical(value))
  # An lm() fit keeps the order that its levels had.
  name <- plain_name(variable)
  own <- match(levels(categories)[seen], form$levels[[name]])
  if (is.character(form$prototypes[[name]]) || !anyNA(own)) {
    seen <- seen[order(own)]
  }
  levels <- levels(categories)[seen]
  contrast <- variable$coding$contrast %||%
    form$contrasts[[name]] %||%
    attr(value, "contrasts")
  if (!is.character(contrast) && NROW(contrast) != length(seen)) {
    contrast <- if (is.null(variable$coding)) {
      form$env$.settings$options$contrasts[[1 + is.ordered(value)]]
    } else {
      "contr.treatment"
    }
  }
  list(
    levels = levels,
    share = totals[seen] / sum(totals),
    contrast = fix_contrast(contrast, levels, variable$label)
  )
}

# The weight of each of `count` levels, from the rows' `codes`.
total_by_level <- function(codes, count, weights) {
  if (is.null(weights)) {
    return(tabulate(codes, count))
  }
  source <- list(codes = codes, n_levels = count)
  level_means(source, weights, weights)$weight[seq_len(count)]
}

# R's own contrasts go by name, and the user's as the matrix that they give now.
fix_contrast <- function(contrast, levels, label) {
  if (
    !is.character(contrast) ||
      exists(contrast, asNamespace("stats"), inherits = FALSE)
  ) {
    return(contrast)
  }
  contrast_matrix(contrast, levels, globalenv(), label)
}

contrast_matrix <- function(name, levels, env, label) {
  matrix <- attempt(get(name, env, mode = "function")(levels))
  if (failed(matrix)) {
    refuse(
      "column",
      "{ticked(label)} has {count_of(length(levels), 'level')}, for which
       {ticked(name)} gives no contrasts.",
      i = if (name == "contr.poly") {
        "Write `factor({label}, ordered = FALSE)`, or treat it as a number."
      },
      parent = matrix
    )
  }
  matrix
}

as_categories <- function(value) {
  if (!is.logical(value)) {
    return(value)
  }
  structure(value + 1L, levels = c("FALSE", "TRUE"), class = "factor")
}

# The `names` of a variable's columns, and the `level`, `column` and `value` of
# all in them that is not 0, by rising level.
coding_entries <- function(variable, full) {
  coding <- variable$coding
  levels <- coding$levels
  if (
    full || length(levels) == 1 || identical(coding$contrast, "contr.treatment")
  ) {
    own <- seq_along(levels)
    own <- if (full) own else own[-1]
    return(list(
      names = levels[own],
      level = own,
      column = seq_along(own),
      value = rep(1, length(own))
    ))
  }
  contrast <- if (is.character(coding$contrast)) {
    contrast_matrix(
      coding$contrast,
      levels,
      asNamespace("stats"),
      variable$label
    )
  } else {
    as.matrix(coding$contrast)
  }
  at <- which(t(contrast) != 0, arr.ind = TRUE, useNames = FALSE)
  list(
    names = colnames(contrast) %||% seq_len(ncol(contrast)),
    level = at[, 2],
    column = at[, 1],
    value = as.double(contrast[at[, 2:1, drop = FALSE]])
  )
}

# Each row's position in coding$levels: NA for a gap, and one past the end for
# a level that training did not see.
level_codes <- function(value, coding) {
  value <- as_categories(value)
  if (identical(levels(value), coding$levels)) {
    # Unlike as.integer(), this copies nothing.
    attributes(value) <- NULL
    return(value)
  }
  unseen <- length(coding$levels) + 1L
  codes <- match(levels(value), coding$levels, nomatch = unseen)
  # Fits of format 1 kept their levels untidied.
  if (any(codes == unseen)) {
    codes <- match(levels(value), tidy_text(coding$levels), nomatch = unseen)
  }
  # A factor indexes by its codes.
  codes[value]
}

# The same, with the rows' `codes`. An unseen level gets the training average of
# each column, so its prediction is the average over the training rows' levels.
encode_categories <- function(variable, value, full) {
  coding <- variable$coding
  part <- coding_entries(variable, full)
  part$codes <- level_codes(value, coding)
  part$n_levels <- length(coding$levels)
  part$density <- length(part$value) /
    part$n_levels /
    max(length(part$names), 1)
  if (isTRUE(coding[["centred"]])) {
    part <- centre_gap_level(part, coding)
  }
  if (max(part$codes) > part$n_levels) {
    means <- rowsum(coding$share[part$level] * part$value, part$column)
    part$level <- c(part$level, rep(part$n_levels + 1L, length(means)))
    part$column <- c(part$column, as.integer(rownames(means)))
    part$value <- c(part$value, means)
  }
  part
}

# A numeric variable's `columns` and their `names`.
encode_numbers <- function(value) {
  if (!is.matrix(value)) {
    return(list(names = "", columns = list(value)))
  }
  list(
    names = colnames(value) %||% seq_len(ncol(value)),
    columns = matrix_columns(value)
  )
}

# Two factors as the factor of their combinations. Their `column`s are counted
# from 0 in the whole term, and so add up.
cross_categories <- function(a, b) {
  size <- a$n_levels + 1
  key <- a$codes + size * (b$codes - 1L)
  count <- size * (b$n_levels + 1)
  # Of more combinations than rows, only those that occur get a code.
  cells <- if (count <= length(key)) seq_len(count) else unique(key)
  entries_at <- function(part, levels) {
    counts <- tabulate(part$level, part$n_levels + 1)
    first <- cumsum(counts) - counts + 1L
    list(
      of = rep(seq_along(levels), counts[levels]),
      at = sequence(counts[levels], first[levels])
    )
  }
  left <- entries_at(a, (cells - 1) %% size + 1)
  right <- entries_at(b, (cells[left$of] - 1) %/% size + 1)
  at <- left$at[right$of]
  list(
    codes = if (count <= length(key)) as.integer(key) else match(key, cells),
    n_levels = length(cells),
    level = left$of[right$of],
    column = a$column[at] + b$column[right$at],
    value = a$value[at] * b$value[right$at]
  )
}

# A named list of columns. The first variable's vary fastest, as in
# model.matrix().
encode_term <- function(term, full, variables, values) {
  variables <- variables[term]
  if (length(term) == 1) {
    if (is.null(variables[[1]]$coding)) {
      part <- encode_numbers(values[[term]])
      columns <- part$columns
    } else {
      part <- encode_categories(variables[[1]], values[[term]], full)
      columns <- coded_columns(new_source(part), part, length(part$names))
    }
    return(`names<-`(columns, column_titles(variables[[1]], part)))
  }
  coded <- !vapply(variables, function(v) is.null(v$coding), NA)
  parts <- vector("list", length(term))
  parts[coded] <- Map(
    encode_categories,
    variables[coded],
    values[term[coded]],
    full[coded]
  )
  parts[!coded] <- lapply(values[term[!coded]], encode_numbers)
  cross <- function(join) {
    function(a, b) join(rep(a, length(b)), rep(b, each = length(a)))
  }
  names <- Reduce(
    cross(function(a, b) paste(a, b, sep = ":", recycle0 = TRUE)),
    Map(column_titles, variables, parts)
  )
  columns <- Reduce(
    cross(function(a, b) Map(`*`, a, b)),
    lapply(parts[!coded], `[[`, "columns")
  )
  if (any(coded)) {
    columns <- multiply_categories(parts, coded, columns %||% list(NULL))
  }
  stats::setNames(columns, names)
}

column_titles <- function(variable, part) {
  paste0(variable$label, space_gap(part$names), recycle0 = TRUE)
}

# What a term's coded columns share (design-coded.R).
new_source <- function(part, multiplier = NULL) {
  list(
    codes = part$codes,
    n_levels = part$n_levels,
    multiplier = multiplier,
    thin = part$density <= 1 / 4
  )
}

# The coded columns of a term, given the products of its numeric `parts`.
multiply_categories <- function(parts, coded, multipliers) {
  widths <- vapply(parts, function(part) length(part$names), 1L)
  strides <- cumprod(c(1, widths))[seq_along(parts)]
  offsets_of <- function(which) {
    steps <- lapply(which, function(k) {
      strides[[k]] * (seq_len(widths[[k]]) - 1)
    })
    Reduce(function(a, b) c(outer(a, b, `+`)), steps, 0)
  }
  joint <- Reduce(
    cross_categories,
    lapply(which(coded), function(k) {
      replace(
        parts[[k]],
        "column",
        list(strides[[k]] * (parts[[k]]$column - 1))
      )
    })
  )
  own <- offsets_of(which(coded))
  joint$column <- match(joint$column, own)
  columns <- vector("list", prod(widths))
  joint$density <- prod(vapply(parts[coded], `[[`, 0, "density"))
  starts <- offsets_of(which(!coded)) + 1
  for (k in seq_along(multipliers)) {
    source <- new_source(joint, multipliers[[k]])
    columns[starts[[k]] + own] <- coded_columns(source, joint, length(own))
  }
  columns
}

# A list of columns for each term in `which`.
encode_terms <- function(
  blueprint,
  values,
  which = seq_along(blueprint$terms)
) {
  terms <- blueprint$terms[which]
  simple <- are_simple(terms, values)
  blocks <- vector("list", length(terms))
  columns <- stats::setNames(values[first_members(terms)], names(terms))
  blocks[simple] <- lapply(which(simple), function(j) columns[j])
  for (j in which(!simple)) {
    full <- takes_all_levels(
      terms[[j]],
      blueprint$full[[which[[j]]]],
      blueprint
    )
    blocks[[j]] <- encode_term(terms[[j]], full, blueprint$variables, values)
  }
  blocks
}

# Under a penalty a factor of three or more levels has a column for each, so
# that no level is singled out as the reference.
takes_all_levels <- function(term, full, blueprint) {
  if (!isTRUE(blueprint$one_hot)) {
    return(full)
  }
  full |
    vapply(
      blueprint$variables[term],
      function(v) length(v$coding$levels) > 2,
      NA
    )
}

# The names of the factors that this applies to.
one_hot_factors <- function(blueprint) {
  many <- function(variable) length(variable$coding$levels) > 2
  if (isTRUE(blueprint$one_hot)) {
    vapply(Filter(many, without_absorbed(blueprint)$variables), plain_name, "")
  }
}

# The number of columns of each term, without building any.
term_widths <- function(blueprint, values) {
  terms <- blueprint$terms
  widths <- stats::setNames(rep(1, length(terms)), names(terms))
  for (j in terms_using(terms, which(!are_plain(values)))) {
    term <- terms[[j]]
    levels <- vapply(
      blueprint$variables[term],
      function(v) length(v$coding$levels),
      1L
    )
    full <- takes_all_levels(term, blueprint$full[[j]], blueprint)
    widths[[j]] <- prod(ifelse(
      levels > 0,
      levels - 1 + full,
      vapply(values[term], NCOL, 1L)
    ))
  }
  widths
}

# Whether each term is one numeric vector.
are_simple <- function(terms, values) {
  lengths(terms) == 1 & are_plain(values)[first_members(terms)]
}

# Without an intercept the first factor takes a column per level in its place.
absorb_intercept <- function(blueprint) {
  for (j in if (!blueprint$intercept) seq_along(blueprint$terms)) {
    members <- blueprint$variables[blueprint$terms[[j]]]
    first <- Position(function(variable) !is.null(variable$coding), members)
    if (!is.na(first)) {
      blueprint$full[[j]][[first]] <- TRUE
      break
    }
  }
  blueprint
}

# What the one column of a factor of two levels gains from the first to the
# other.
two_level_step <- function(variable) {
  entries <- coding_entries(variable, FALSE)
  sum(entries$value * c(-1, 1)[entries$level])
}
