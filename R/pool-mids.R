# Multiple imputations, as mice's `mids` holds them. It is read as a plain list,
# so mice need not be loaded.

# The data as they were before they were imputed. Others are left as they are.
incomplete_data <- function(data) {
  if (is_mids(data)) {
    data[["data"]]
  } else if (!missing(data)) {
    data
  }
}

# For each column that has any, the rows that mice set out to fill.
imputed_rows <- function(mids, columns = colnames(mids$where)) {
  columns <- intersect(columns, names(which(colSums(mids$where) > 0)))
  lapply(stats::setNames(nm = columns), function(name) {
    which(mids$where[, name], useNames = FALSE)
  })
}

# As mice::complete(mids, j).
complete_data <- function(mids, j, rows = imputed_rows(mids)) {
  data <- mids[["data"]]
  for (name in names(rows)) {
    data[[name]][rows[[name]]] <- mids$imp[[name]][[j]] %||% NA
  }
  data
}

check_imputations <- function(mids) {
  if (!is.data.frame(mids[["data"]]) || length(mids[["m"]]) != 1) {
    refuse("argument", "`data` is not a whole result of `mice::mice()`.")
  }
  if (mids[["m"]] < 2) {
    refuse(
      "argument",
      "`data` has one imputation, which can't show how uncertain its values
       are.",
      i = "Impute several times, as with `mice(data, m = 20)`."
    )
  }
}

# What a result keeps of the imputations: their number `m` and, by column, the
# `index` of the cases that were filled.
describe_pooled <- function(mids, cases) {
  columns <- c(
    unlist(lapply(cases$forms, form_inputs)),
    lagged_columns(cases$forms),
    unlist(lapply(cases$rules, `[[`, "uses"))
  )
  rows <- imputed_rows(mids, columns)
  index <- lapply(stats::setNames(nm = names(rows)), function(name) {
    filled <- rows[[name]][!is.na(mids$imp[[name]][[1]])]
    at <- match(filled, cases$rows$used)
    at[!is.na(at)]
  })
  list(m = as.integer(mids[["m"]]), index = Filter(length, index))
}

lagged_columns <- function(forms) {
  unlist(lapply(all_lags(forms), function(lag) all.vars(lag$source)))
}

# The line of a print; NULL if nothing was `pooled`.
state_pooled <- function(pooled, x) {
  if (is.null(pooled)) {
    return(NULL)
  }
  counts <- sort(lengths(pooled$index), decreasing = TRUE)
  opening <- paste("Pooled over", pooled$m, "imputations")
  if (length(counts) == 0) {
    return(paste0(opening, ", which filled nothing that this model uses."))
  }
  sizes <- format_count(counts)
  sizes[[1]] <- count_of(counts[[1]], "value")
  named <- sprintf("%s (%s)", display_name(x, names(counts)), sizes)
  lines <- vapply(
    4:2,
    function(most) {
      paste0(opening, " of ", join(named, most = most, rest = "others"), ".")
    },
    ""
  )
  lines[[c(which(text_width(lines) <= 80), 3)[[1]]]]
}

# How the columns of these `forms` were imputed, where that spoils the result.
caution_imputation_model <- function(mids, pooled, forms) {
  outcome <- forms[[1]]$response$inputs
  filled <- names(pooled$index)
  methods <- vapply(filled, function(name) imputed_by(mids, name)$method, "")
  # A passive column follows those that it is computed from.
  drawn <- filled[!startsWith(methods, "~") & nzchar(methods)]
  fixed <- Filter(
    function(name) {
      values <- mids$imp[[name]]
      is.numeric(values[[1]]) &&
        methods[[name]] %in% c("mean", "norm.predict") ||
        nrow(values) >= 20 && all(vapply(values, identical, NA, values[[1]]))
    },
    drawn
  )
  inputs <- unlist(lapply(forms, function(form) inputs_of(form$variables)))
  inputs <- c(inputs, lagged_columns(forms))
  blind <- Filter(
    function(name) !holds_any(imputed_by(mids, name)$from, outcome, mids),
    setdiff(intersect(drawn, inputs), c(outcome, fixed))
  )
  c(
    if (length(fixed) > 0) {
      paste0(
        "The imputations of ",
        join(display_name(forms[[1]], fixed), most = 3),
        " are predictions with no noise, so the intervals are too narrow. Use",
        " a method that draws values, as mice's defaults do."
      )
    },
    if (length(blind) > 0) {
      paste0(
        join(display_name(forms[[1]], blind), most = 3),
        agree(length(blind), " was", " were"),
        " imputed without ",
        join(display_name(forms[[1]], outcome)),
        ", which pulls ",
        agree(length(blind), "its association", "their associations"),
        " toward none. Impute again, with the outcome among the predictors."
      )
    }
  )
}

# list(method, from): how a column was imputed, and from which others.
imputed_by <- function(mids, name) {
  at <- Position(function(block) name %in% block, mids[["blocks"]])
  if (is.na(at)) {
    return(list(method = ""))
  }
  block <- names(mids$blocks)[[at]]
  calls <- mids[["calltype"]] %||% attr(mids$blocks, "calltype")
  from <- if (identical(unname(calls[at]), "formula")) {
    all.vars(mids$formulas[[block]])
  } else if (block %in% rownames(mids$predictorMatrix)) {
    names(which(mids$predictorMatrix[block, ] != 0))
  } else {
    "."
  }
  if ("." %in% from) {
    from <- names(mids[["data"]])
  }
  method <- unname(mids$method[[at]])
  list(
    method = method,
    from = if (method != "sample") c(from, mids$blocks[[at]])
  )
}

# Whether the `columns` have one of the `wanted`, or a transformation of it.
holds_any <- function(columns, wanted, mids) {
  if (any(wanted %in% columns)) {
    return(TRUE)
  }
  ranks <- function(names) {
    data.matrix(mids[["data"]][intersect(names, names(mids[["data"]]))])
  }
  alike <- attempt(stats::cor(
    ranks(columns),
    ranks(wanted),
    "pairwise.complete.obs",
    "spearman"
  ))
  !failed(alike) && any(abs(alike) > 0.95, na.rm = TRUE)
}

# More imputations are asked for if others would move a standard error by this
# share of itself; and then enough for half of that (von Hippel's rule).
UNSTEADY_SE <- 0.1

# For a table of estimates with `fmi` and `df`, which are named by `labels`.
caution_few_imputations <- function(table, labels, m) {
  if (is.null(table[["fmi"]])) {
    return(NULL)
  }
  # The share of the variance that lies between imputations.
  share <- 1 - (1 - table$fmi) * (1 + 2 / (table$df + 1))
  worst <- which.max(share)
  if (isTRUE(share[worst] / sqrt(2 * (m - 1)) > UNSTEADY_SE)) {
    needed <- 1 + (2 * share[[worst]] / UNSTEADY_SE)^2 / 2
    paste0(
      "Too few imputations: ",
      format_percent(round(table$fmi[[worst]], 2)),
      " of the information on ",
      labels[[worst]],
      " is missing, so another run of mice would give a different interval.",
      " Use m = ",
      10 * ceiling(needed / 10),
      "."
    )
  }
}
