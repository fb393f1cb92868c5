# The one row filter.

# Chooses the rows on which every form and role is complete. `subset` flags the
# rows that may be used, or is NULL. `sound` names columns known to have no
# gaps. The result has
#   used     their numbers in the data
#   n_data   the number of rows in the data
#   missing  by column or term, how many rows lack it
#   unweighted, outside   how many rows have weight 0, or are not in `subset`
#   filled   by column or term, how many of the rows used have a gap to fill,
#            with the number of such rows in `n_filled`; or NULL
#   fillable how many were dropped only for gaps that could be filled, where
#            those are over a tenth of the rows; or NULL
#   empty    only under a family: see drop_empty_rows()
select_rows <- function(forms, frame, n, roles, subset = NULL, sound = NULL) {
  if (
    length(roles) + length(subset) == 0 &&
      length(sound) == length(frame) &&
      all(vapply(forms, `[[`, NA, "bare"))
  ) {
    return(list(
      used = seq_len(n),
      n_data = n,
      missing = integer(),
      unweighted = 0L,
      outside = 0L
    ))
  }
  outside <- if (!is.null(subset)) which(!subset)
  unweighted <- setdiff(which(roles$weights$values == 0), outside)
  absent <- c(outside, unweighted)
  role_gaps <- lapply(roles, function(role) {
    if (has_gaps(role$values)) which(is.na(role$values)) else integer()
  })
  names(role_gaps) <- vapply(roles, `[[`, "", "label")
  form_gaps <- lapply(unname(forms), sort_gaps, frame, n, absent, sound)
  of_kind <- function(kind) do.call(c, lapply(form_gaps, `[[`, kind))
  lags <- names(all_lags(forms))
  less <- function(flags, gaps) {
    rows <- unlist(gaps, FALSE, FALSE)
    if (length(rows) > 0) replace(flags, rows, FALSE) else flags
  }
  present <- less(rep(TRUE, n), absent)
  fixed <- c(of_kind("fixed"), role_gaps)
  usable <- less(present, fixed)
  used <- less(usable, of_kind("fillable"))
  rows <- list(
    used = which(used),
    n_data = n,
    missing = count_among(c(fixed, of_kind("fillable")), present, lags),
    unweighted = length(unweighted),
    outside = length(outside)
  )
  filled <- of_kind("filled")
  n_filled <- if (length(filled) > 0) sum(used) - sum(less(used, filled)) else 0
  if (n_filled > 0) {
    rows[c("filled", "n_filled")] <- list(
      count_among(filled, used, lags),
      n_filled
    )
  }
  fillable <- sum(usable) - length(rows$used)
  rows$fillable <- if (fillable > (n - length(absent)) / 10) fillable
  rows
}

# By name and most first, how many of the flagged rows have the `gaps`. Several
# `lags` count as one.
count_among <- function(gaps, flags, lags) {
  gaps <- lapply(gaps, function(rows) rows[flags[rows]])
  gaps <- gaps[lengths(gaps) > 0]
  names <- as.character(names(gaps))
  if (length(intersect(names, lags)) > 1) {
    names[names %in% lags] <- "a lag"
  }
  count <- function(own) {
    length(
      if (length(own) == 1) own[[1]] else distinct(unlist(own, FALSE, FALSE))
    )
  }
  sort(vapply(split(gaps, names), count, 1L), decreasing = TRUE)
}

# A form's gaps, as from gaps_in(): those that are `filled`, those that would be
# `fillable`, and the `fixed` ones that never are.
sort_gaps <- function(form, frame, n, absent, sound) {
  find <- function(variables) {
    gaps_in(variables, frame, form$env, n, absent, sound)
  }
  open <- !seq_along(form$variables) %in% form$offsets &
    is.null(form[["given"]])
  fixed <- find(c(list(form$response), form$variables[!open]))
  gaps <- find(form$variables[open])
  if (!fills_gaps(form)) {
    # Every series starts without its lags, which calls for no advice.
    lags <- names(gaps) %in% names(form[["lags"]])
    return(list(fixed = c(fixed, gaps[lags]), fillable = gaps[!lags]))
  }
  made <- form$impute == "columns" & !names(gaps) %in% names(frame)
  list(fixed = c(fixed, gaps[made]), filled = gaps[!made])
}

# The gaps of new rows that a blueprint does not fill. For a learner it fills
# columns, and so not an NA that a term makes.
gaps_left <- function(blueprint, variables, frame, n) {
  filled <- are_filled(blueprint)
  gaps <- gaps_in(variables[!filled], frame, blueprint$env, n)
  if (!identical(blueprint[["impute"]], "columns")) {
    return(gaps)
  }
  own <- gaps_in(variables[filled], frame, blueprint$env, n)
  c(gaps, own[!names(own) %in% names(frame)])
}

# The rows that the variables lack, named by the column or term to blame.
gaps_in <- function(variables, frame, env, n, absent = NULL, sound = NULL) {
  inputs <- inputs_of(variables)
  gappy <- clean_frame(frame[inputs[!inputs %in% sound]])
  gappy <- gappy[vapply(gappy, has_gaps, NA)]
  gaps <- lapply(gappy, function(x) {
    if (is.matrix(x)) which(by_row(is.na(x))) else which_gaps(x)
  })

  exprs <- lapply(variables, `[[`, "expr")
  calls <- vapply(exprs, is.call, NA)
  computed <- lapply(variables[calls], function(variable) {
    own <- gaps[intersect(variable$inputs, names(gaps))]
    gaps_in_call(variable, own, frame, env, n, absent)
  })
  c(gaps[names(gaps) %in% inputs_of(variables[!calls])], do.call(c, computed))
}

# A gap in a column passes to the variable unless the variable fills it, as
# `ifelse(is.na(x), 0, x)` does. An NA that the variable makes is a gap too. A
# NaN is not: check_values() reports it.
gaps_in_call <- function(variable, gaps, frame, env, n, absent) {
  frame <- frame[variable$inputs]
  value_on <- function(rows) {
    whole <- length(rows) == n && !any(vapply(frame, is.object, NA))
    inputs <- if (whole) frame else take_rows(frame, rows)
    value <- evaluate_call(variable$expr, inputs, env)
    if (is.atomic(value) && NROW(value) == length(rows)) {
      clean_column(value, variable$label)
    }
  }
  rows <- if (length(absent) > 0) seq_len(n)[-absent] else seq_len(n)
  telling <- if (length(absent) == 0) telling_rows(variable$expr, frame, env)
  value <- value_on(telling %||% rows)
  if (!is.null(value) && !has_gaps(value)) {
    none <- rep(list(integer()), length(gaps) + 1)
    return(stats::setNames(none, c(names(gaps), variable$label)))
  }
  if (!is.null(telling)) {
    value <- value_on(rows)
  }
  if (!is.null(value)) {
    gaps <- lapply(gaps, intersect, rows[by_row(is.na(value))])
  }
  # A gap spoils every row of some variables, such as `x - mean(x)`.
  if (any(lengths(gaps) > 0) && all(is.na(value))) {
    rows <- setdiff(rows, unlist(gaps))
    value <- value_on(rows)
  }
  made <- if (!is.null(value)) rows[by_row(is.na(value) & !is.nan(value))]
  c(
    gaps,
    stats::setNames(
      list(setdiff(as.integer(made), unlist(gaps))),
      variable$label
    )
  )
}

# NULL if every row was used.
describe_dropped <- function(rows, x = NULL) {
  dropped <- rows$n_data - length(rows$used) - (rows[["aside"]] %||% 0)
  if (dropped == 0) {
    return(NULL)
  }
  missing <- rows$missing
  causes <- c(
    sprintf("%s is missing", display_name(x, names(missing))),
    if (rows$unweighted > 0) "the weight is 0",
    if (rows$outside > 0) "outside the subset",
    names(rows[["empty"]])
  )
  if (length(causes) > 1) {
    counts <- c(missing, rows$unweighted, rows$outside, rows[["empty"]])
    causes <- paste0(causes, " (", format_count(counts[counts > 0]), ")")
  }
  paste0(
    format_count(dropped),
    " of ",
    count_of(rows$n_data, "row"),
    " dropped: ",
    join(causes, most = 4, rest = "other causes"),
    "."
  )
}

# That, what was filled, and how a `purpose` could keep many lost rows.
describe_rows <- function(rows, purpose = "predict", x = NULL) {
  filled <- rows[["filled"]]
  names(filled) <- display_name(x, names(filled))
  c(
    describe_dropped(rows, x),
    if (!is.null(rows[["fillable"]])) {
      paste(
        "To keep rows with missing predictors,",
        switch(
          purpose,
          predict = "use missing = \"impute\".",
          validate = "fit with missing = \"impute\".",
          explain = "use multiple imputation with mice."
        )
      )
    },
    if (!is.null(filled)) {
      counts <- paste0(names(filled), " (", format_count(filled), ")")
      paste0(
        "Gaps filled in ",
        count_of(rows$n_filled, "row"),
        ": ",
        join(
          if (length(filled) > 1) counts else names(filled),
          most = 4,
          rest = "others"
        ),
        "."
      )
    }
  )
}
