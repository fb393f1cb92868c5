# The one door for data. It checks the columns, and chooses the rows that all
# models share: the cases.

# `roles` is a named list of captured per-row arguments (design-rows.R). A
# `split` may add its own. No model may use the columns in `unavailable`.
read_cases <- function(
  models,
  data,
  roles = list(),
  split = NULL,
  unavailable = NULL
) {
  check_data(data)
  n <- nrow(data)
  roles <- resolve_roles(models, data, roles, split)
  columns <- column_names(data)
  check_header(models, data, columns)
  check_columns_exist(unavailable, columns)
  reserved <- lapply(roles[!endsWith(names(roles), "time")], `[[`, "column")
  reserved <- c(unlist(reserved), unavailable)
  forms <- Map(
    function(model, index) {
      c(read_formula(model$formula, columns, reserved), index = index)
    },
    models,
    seq_along(models)
  )
  check_available(forms, unavailable)
  whole <- read_columns(data, unique(unlist(lapply(forms, form_inputs))))
  check_text_columns(forms, whole)

  # Most columns are complete and finite, and need no further look.
  ends <- extremes(whole)
  sound <- are_plain(whole) & in_range(magnitudes(whole, ends))
  sound <- names(whole)[sound]
  rows <- select_rows(
    forms,
    whole,
    n,
    roles,
    shared_subset(models, data),
    sound
  )
  if (length(rows$used) < 2) {
    refuse(
      "rows",
      "A model needs at least 2 complete rows, but `data` has
       {length(rows$used)}.",
      i = if (n > length(rows$used)) "{describe_dropped(rows)}"
    )
  }
  keep <- function(x) if (length(rows$used) == n) x else take_rows(x, rows$used)
  frame <- keep(whole)
  check_misread(forms, frame, data, rows$used, sound, ends)
  list(
    forms = forms,
    columns = columns,
    whole = whole,
    sound = sound,
    frame = frame,
    rows = rows,
    roles = keep(lapply(roles, `[[`, "values")),
    role_labels = lapply(roles, `[[`, "label"),
    weights_use = roles$weights$uses,
    gap = split[["gap"]],
    identifiers = find_identifiers(
      frame,
      unique(unlist(lapply(forms, `[[`, "swept")))
    )
  )
}

resolve_roles <- function(models, data, roles, split = NULL) {
  roles <- c(
    Map(resolve_role, roles, list(data), names(roles)),
    if (!is.null(split)) split_roles(split, data)
  )
  for (i in seq_along(models)) {
    tuning <- models[[i]][["tuning"]]
    own <- if (!is.null(tuning)) split_roles(tuning, data)
    roles[sprintf("tuning %d %s", i, names(own))] <- own
  }
  roles["weights"] <- list(shared_weights(models, data, roles$weights))
  roles <- compact(roles)
  if (!is.null(roles$weights)) {
    check_weights(roles$weights)
    roles$weights$values <- as.double(roles$weights$values)
  }
  if (!is.null(roles$time) && any(c("group", "cluster") %in% names(roles))) {
    other <- intersect(c("group", "cluster"), names(roles))
    refuse(
      "argument",
      "Give `{other}` or `time`, not both.",
      i = if (other == "cluster") {
        "`cluster` alone allows for any dependence over time within a cluster."
      } else {
        "Will new cases be new groups, or later times?"
      }
    )
  }
  # A cluster is a group by another name.
  names(roles)[names(roles) == "cluster"] <- "group"
  roles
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

check_text_columns <- function(forms, frame) {
  text <- frame[!are_plain(frame)]
  text <- names(text)[vapply(
    text,
    function(x) is.character(x) || is.factor(x),
    NA
  )]
  if (length(text) == 0) {
    return()
  }
  exprs <- lapply(forms, function(form) {
    lapply(c(list(form$response), form$variables), `[[`, "expr")
  })
  exprs <- unlist(exprs, use.names = FALSE)
  bare <- intersect(text, symbol_names(exprs))
  compared <- intersect(text, columns_within(exprs, ORDERINGS))
  for (name in union(bare, compared)) {
    check_text(frame[[name]], name)
  }
  for (name in intersect(
    text,
    columns_within(exprs, c("as.numeric", "as.double", "as.integer"))
  )) {
    check_level_numbers(frame[[name]], name)
  }
  for (name in text) {
    warn_of_spellings(frame[[name]], name)
  }
  for (name in union(bare, intersect(text, columns_within(exprs, "factor")))) {
    warn_of_gap_words(frame[[name]], name)
  }
}

# Tuning respects the groups or time of the outer split, unless it has its own.
tuning_roles <- function(roles, index) {
  if (length(roles) == 0) {
    return(list())
  }
  prefix <- sprintf("tuning %d ", index)
  own <- roles[startsWith(rlang::names2(roles), prefix)]
  names(own) <- sub(prefix, "", names(own), fixed = TRUE)
  c(
    own,
    roles[setdiff(intersect(c("group", "time"), names(roles)), names(own))]
  )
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

# A fit's cases and design, built again from the columns that it keeps.
restore_cases <- function(fit) {
  used <- fit$rows$used
  list(
    forms = list(fit$blueprint),
    whole = fit$data,
    rows = fit$rows,
    roles = fit$roles,
    frame = if (length(used) == fit$rows$n_data) {
      fit$data
    } else {
      take_rows(fit$data, used)
    }
  )
}

restore_design <- function(fit) {
  learn_design(fit$model, fit$blueprint, restore_cases(fit))
}
