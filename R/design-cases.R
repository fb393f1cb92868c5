# The one door for data. It checks the columns, and chooses the rows that all
# models share: the cases.

# `roles` is a named list of per-row arguments (roles.R). A `split` may add its
# own. No model may use the columns in `unavailable`. Data that were `drawn`
# from a truth came from no file, and can't have been misread. Any `forms` were
# read from data with the same columns. The cases have
#   forms          one for each model
#   whole, frame   the columns that those use: for all rows, and for those used
#   sound          which of them are complete, finite numbers
#   rows           as in select_rows()
#   cautions       what every result should say of them
#   timeline       as from place_rows()
#   roles, rules   each role's values in the rows used, and the rest of it
#   unfiltered     the time and panel of all rows
read_cases <- function(
  models,
  data,
  roles = list(),
  split = NULL,
  unavailable = NULL,
  drawn = FALSE,
  forms = NULL
) {
  check_data(data)
  check_not_stacked(data)
  columns <- column_names(data)
  check_header(models, data, columns)
  n <- nrow(data)
  subset <- NULL
  roles <- compact(roles)
  carried <- attr(data, "twofold_roles")
  if (
    length(c(roles, split, carried)) > 0 || any(vapply(models, has_roles, NA))
  ) {
    models <- lapply(models, bind_origin, data)
    roles <- resolve_roles(models, data, roles, split)
    subset <- shared_subset(models, data)
  }
  check_columns_exist(unavailable, columns)
  reserved <- lapply(
    roles[!endsWith(rlang::names2(roles), "time")],
    `[[`,
    "column"
  )
  reserved <- c(
    unlist(reserved),
    unavailable,
    carried$group$column,
    carried$panel$column
  )
  forms <- forms %||%
    Map(
      read_form,
      models,
      seq_along(models),
      list(data),
      list(reserved),
      list(roles$time$column)
    )
  for (i in seq_along(forms)[!drawn]) {
    forms[[i]] <- label_form(forms[[i]], models[[i]][["labels"]], data, roles)
  }
  check_available(forms, unavailable)
  timeline <- place_rows(forms, data, roles)
  if (!is.null(timeline)) {
    data <- with_columns(data, lag_columns(timeline, all_lags(forms)))
  }
  clean <- read_columns(data, unique(unlist(lapply(forms, form_inputs))))
  if (!drawn) {
    check_text_columns(forms, clean)
  }
  calls <- unlist(lapply(unname(forms), computed_variables), recursive = FALSE)
  whole <- restore_types(
    clean,
    data,
    c(inputs_of(calls), long_ids(forms, data))
  )
  envs <- lapply(forms, .subset2, "env")
  whole <- tidy_inputs(whole, lapply(calls, .subset2, "expr"), envs)

  # Most columns are complete and finite, and need no further look.
  ends <- extremes(clean)
  sound <- names(clean)[are_plain(clean) & in_range(magnitudes(clean, ends))]
  open <- !names(clean) %in% sound
  open[open] <- vapply(clean[open], has_gaps, NA)
  complete <- names(clean)[!open]
  rows <- select_rows(forms, whole, n, roles, subset$values, complete)
  # Models that have a family and share their cases also share their outcome.
  for (form in Filter(function(form) !is.null(form[["family"]]), forms)) {
    rows <- drop_empty_rows(rows, form, whole)
  }
  trials <- rows[["trials"]]
  rows$trials <- NULL
  if (length(rows$used) < 2) {
    refuse(
      "rows",
      "A model needs at least 2 complete rows, but `data` has
       {length(rows$used)}.",
      i = if (n > length(rows$used)) "{describe_dropped(rows)}"
    )
  }
  roles <- order_groupings(roles, rows$used)
  keep <- function(x) if (length(rows$used) == n) x else take_rows(x, rows$used)
  frame <- drop_unused_levels(keep(whole), calls)
  if (!drawn) {
    check_misread(forms, clean, data, rows$used, sound, ends)
  }
  list(
    forms = forms,
    columns = columns,
    whole = whole,
    sound = sound,
    frame = frame,
    rows = rows,
    roles = with_trials(
      drop_unused_levels(keep(lapply(roles, `[[`, "values"))),
      trials
    ),
    rules = lapply(
      c(roles, subset = list(subset)[!is.null(subset)]),
      `[`,
      c("rule", "label", "uses", "brought")
    ),
    timeline = timeline,
    unfiltered = lapply(
      roles[names(roles) %in% c("time", "panel")],
      `[[`,
      "values"
    ),
    gap = split[["gap"]],
    cautions = c(
      caution_identifiers(unique(unlist(lapply(forms, `[[`, "identifiers")))),
      caution_pooled(data, roles),
      if (!is.null(split)) caution_crossed(roles, rows$used)
    )
  )
}

# As in glm(), a row of several trials weighs as much as they do.
with_trials <- function(roles, trials) {
  if (!is.null(trials)) {
    roles$weights <- (roles[["weights"]] %||% 1) * trials
    roles$trials <- trials
  }
  roles
}

# A fit that serves as a model knows what its `.` stood for, and an lm() fit how
# its factors were coded.
read_form <- function(model, index, data, reserved, time) {
  columns <- column_names(data)
  dot <- model[["dot"]] %||% dot_columns(model$formula, columns, reserved)
  identifiers <- if (is.null(model[["dot"]])) {
    find_identifiers(data, dot[!dot %in% c(all.vars(model$formula), time)])
  }
  c(
    read_formula(
      model$formula,
      columns,
      dot[!dot %in% c(reserved, identifiers)],
      bars = !has_trait(model, "linear")
    ),
    model[intersect(
      c("contrasts", "levels", "learns_on_all_rows", "family", "event"),
      names(model)
    )],
    list(index = index, identifiers = identifiers),
    if (has_trait(model, "given")) list(given = TRUE),
    if (isTRUE(model[["fills"]])) {
      list(impute = if (has_trait(model, "linear")) "rows" else "columns")
    }
  )
}

# dplyr's users may expect a model for each group.
caution_pooled <- function(data, roles) {
  by <- if (inherits(data, "grouped_df")) names(attr(data, "groups"))
  by <- setdiff(by, c(".rows", roles$group$column, roles$crossed$column))
  if (length(by) > 0) {
    paste0(
      "`data` is grouped by ",
      join(by),
      ", but its groups are pooled here, into one analysis."
    )
  }
}

# The 64-bit integers after a bar, which doubles might merge.
long_ids <- function(forms, data) {
  ids <- unlist(lapply(forms, function(f) inputs_of(absorbed_variables(f))))
  columns <- .subset(data, match(ids, column_names(data)))
  ids[vapply(columns, inherits, NA, "integer64")]
}

computed_variables <- function(form) {
  if (!form$bare) {
    Filter(function(v) is.call(v$expr), c(list(form$response), form$variables))
  }
}

# The labels of dropped rows go with them, unless one of the `calls` may count
# on a level's position.
drop_unused_levels <- function(frame, calls = NULL) {
  if (all(are_plain(frame))) {
    return(frame)
  }
  by_label <- function(variable) {
    rlang::is_call(variable$expr, c("factor", "as.factor", "relevel")) &&
      is.symbol(variable$expr[[2]]) &&
      is.null(variable$expr$labels)
  }
  open <- !names(frame) %in% inputs_of(Filter(Negate(by_label), calls))
  for (j in which(open & !are_plain(frame))) {
    x <- frame[[j]]
    if (is.factor(x) && any(tabulate(x, nlevels(x)) == 0)) {
      frame[[j]] <- `attr<-`(droplevels(x), "contrasts", attr(x, "contrasts"))
    }
  }
  frame
}

check_available <- function(forms, unavailable) {
  for (i in seq_along(forms)[length(unavailable) > 0]) {
    used <- intersect(unavailable, inputs_of(forms[[i]]$variables))
    if (length(used) > 0) {
      model <- if (is.null(names(forms))) {
        "The model"
      } else {
        paste("Model", quoted(names(forms)[[i]]))
      }
      refuse(
        "comparison",
        "{model} uses {join(ticked(used))}, which won't be known when
         predictions are needed.",
        i = "Remove it from the formula, or use an earlier value that will be."
      )
    }
  }
}

# Only the cases at `kept`. The others count as set aside.
keep_cases <- function(cases, kept) {
  cases$rows$aside <- length(cases$rows$used) - length(kept)
  cases$rows$used <- cases$rows$used[kept]
  cases[c("frame", "roles")] <- lapply(
    cases[c("frame", "roles")],
    take_rows,
    kept
  )
  cases
}
