# What an explanation prints.

# Ratios lead where the link gives them, and the `full` table goes on to the
# link's scale.
explained_columns <- function(table, x, full) {
  columns <- coefficient_columns(table, x$level)
  columns[[1]] <- term_cells(x, table$term, shows_all(full))
  if (full && !is.null(table[["fmi"]])) {
    columns$FMI <- format_number(table$fmi, 2)
  }
  ratio <- name_ratio(family_of(x))
  if (is.null(ratio)) {
    return(columns)
  }
  ratios <- as_ratios(table)
  decimals <- ratio_decimals(ratios)
  interval <- name_interval(x$level)
  first <- columns[1]
  first[[capitalise(ratio)]] <- format_number(ratios$estimate, decimals)
  if (!is.null(columns[[interval]])) {
    first[[interval]] <- format_interval(
      ratios$conf.low,
      ratios$conf.high,
      decimals
    )
  }
  c(
    first,
    columns[intersect(c("p-value", "FMI"), names(columns))],
    if (full) {
      list(Coefficient = columns$Estimate, `Std. error` = columns$`Std. error`)
    }
  )
}

coefficient_columns <- function(table, level) {
  decimals <- estimate_decimals(table)
  known <- !is.na(table$std.error)
  c(
    list(" " = table$term, Estimate = format_number(table$estimate, decimals)),
    if (any(known)) {
      stats::setNames(
        list(
          ifelse(
            !is.finite(table$estimate),
            "",
            format_number(table$std.error, decimals)
          ),
          format_interval(table$conf.low, table$conf.high, decimals),
          ifelse(known, format_p(table$p.value), "")
        ),
        c("Std. error", name_interval(level), "p-value")
      )
    }
  )
}

describe_se <- function(x) {
  if (x$se == "known") {
    return(
      if (any(!is.na(x$table$std.error))) {
        "Standard errors as given; normal intervals."
      }
    )
  }
  if (!is.null(family_of(x))) {
    return(describe_family_se(x))
  }
  paste0(
    name_se(x$se, x[["dependence"]], x),
    " R-squared in these rows: ",
    format_number(r_squared_of(x), 2),
    if (absorbs(x$blueprint)) {
      paste0("; within: ", format_number(x$within_r_squared, 2))
    },
    "."
  )
}

describe_family_se <- function(x) {
  family <- family_of(x)
  own <- x$inference[["family"]]
  if (is.null(own)) {
    return(NULL)
  }
  paste(
    c(
      if (own$counted) {
        "The model's standard errors; the weights count cases."
      } else if (x$se == "auto" && !own$wider) {
        "The model's standard errors; the rows are too few for robust ones."
      } else {
        name_se(x$se, x[["dependence"]], x, family)
      },
      if (!is.null(x[["theta"]])) {
        paste0("Theta: ", format_number(x$theta), ".")
      } else if (family$dispersed) {
        paste0("Dispersion: ", format_number(x$dispersion), ".")
      }
    ),
    collapse = " "
  )
}

name_se <- function(se, dependence, x, family = NULL) {
  if (se == "classical") {
    return("Classical standard errors.")
  }
  kind <- sub("auto", "HC2", se, fixed = TRUE)
  name <- sprintf(
    if (se == "auto" && !is.null(family)) {
      "The wider of the model's and robust (%s) intervals"
    } else {
      "Robust (%s) standard errors"
    },
    if (is.null(dependence)) kind else sub("HC", "CR", kind)
  )
  if (is.null(dependence)) {
    return(paste0(name, "."))
  }
  paste0(
    name,
    ", from ",
    count_of(dependence$count, if (dependence$time) "block" else "cluster"),
    if (!dependence$label %in% c("cluster", "time")) {
      paste(" of", display_name(x, dependence$label))
    },
    name_crossed(dependence[["crossed"]], x),
    "."
  )
}

# The joint tests that no sentence gives.
note_joint_tests <- function(x, most) {
  widths <- tabulate(x$blueprint$assign, length(x$blueprint$terms))
  told <- unlist(Filter(
    function(terms) length(terms) == 1,
    lapply(x$subjects, `[[`, "terms")
  ))
  tests <- x$tests[setdiff(which(widths > 1 & x$tests$df > 0), told), ]
  if (NROW(tests) == 0) {
    return(NULL)
  }
  tests$term <- display_name(x, tests$term)
  p <- withhold_thin(tests, x$se)$p.value
  shown <- !is.na(p)
  c(
    if (any(shown)) {
      stated <- paste0(
        tests$term[shown],
        " (",
        vapply(p[shown], state_p, ""),
        ")"
      )
      paste0(
        agree(sum(shown), "Joint test"),
        ": ",
        join(stated, most = most),
        "."
      )
    },
    if (!all(shown)) {
      paste0(
        "These data can't support a joint test of ",
        join(tests$term[!shown], "or", most = most),
        "."
      )
    }
  )
}

# What a document's rows for levels are compared with.
note_references <- function(x) {
  terms <- x$blueprint$terms
  stated <- lapply(which(lengths(terms) == 1), function(term) {
    variable <- x$blueprint$variables[[terms[[term]]]]
    levels <- variable$coding$levels
    width <- sum(x$blueprint$assign == term)
    if (compares_with_first(variable, width) && !"TRUE" %in% levels) {
      state_choice(held_name(variable), levels[[1]], NULL, x)
    }
  })
  stated <- unlist(stated)
  if (length(stated) > 0) {
    opening <- agree(length(stated), "Reference level")
    paste0(opening, ": ", paste(stated, collapse = "; "), ".")
  }
}

term_columns <- function(terms, x) {
  list(
    " " = display_name(x, terms$term),
    "F" = format_number(terms$statistic, 2),
    df = format_count(terms$df),
    "Den. df" = format_number(terms$den.df, 1),
    "p-value" = format_p(terms$p.value),
    VIF = format_number(terms$vif, 1)
  )
}

ONLY_ASSOCIATIONS <-
  "Associations show neither causes nor how well the model predicts."

# A term is shown whole or not at all, and one in `focus` always. What would
# overflow the screen gives way in turn: the coefficients of curves, the
# sentences that nobody asked for, the joint tests, and then the other terms.
#' @export
report.twofold_explanation <- function(x, full) {
  term <- term_of_reported(x$blueprint)
  x$subjects <- lapply(x$subjects, \(s) c(s, sentence = state_subject(s, x)))
  if (shows_all(full)) {
    return(explanation_report(x, seq_along(term), full))
  }
  flagged <- function(flag) vapply(x$subjects, \(s) isTRUE(s[[flag]]), NA)
  rows_of <- function(subjects) {
    term %in% unlist(lapply(subjects, `[[`, "terms"))
  }
  needed <- which(rows_of(x$subjects[flagged("asked")]))
  # A shortened table keeps first what the sentences cite, then short terms.
  width <- tabulate(term + 1L)[term + 1L]
  leading <- rows_of(utils::head(x$subjects, 1))
  absorbed <- absorbs(x$blueprint) & is.na(x$table$estimate)
  first <- order(absorbed, !leading, !(rows_of(x$subjects) & width <= 6), width)
  most <- max(SCREEN_ROWS, if (sum(leading) < 15) sum(leading) + 1)
  # A term that is wholly absorbed has nothing to show for its room.
  if (length(term) > most + 1) {
    first <- union(needed, first[term[first] %in% term[!absorbed]])
  }
  at <- groups_to_show(term[first], full, NULL, most, match(needed, first))
  shown <- sort(first[at])
  found <- explanation_report(x, shown, full)
  overflow <- function() overflow_of(found)
  if (overflow() <= 0) {
    return(found)
  }
  curved <- term %in% curved_terms(x$blueprint)
  first <- union(needed, first[!curved[first] | all(curved)])
  show <- function(most) {
    at <- groups_to_show(term[first], full, NULL, most, seq_along(needed))
    shown <<- sort(first[at])
    found <<- explanation_report(x, shown, full)
  }
  show(most)
  for (i in rev(which(flagged("spare")))) {
    if (overflow() > max(length(shown) - LEAST_ROWS - 1, 0)) {
      x$subjects[[i]] <- NULL
      show(most)
    }
  }
  if (overflow() > max(length(shown) - LEAST_ROWS, 0)) {
    x$tests <- NULL
    show(most)
  }
  while (overflow() > 0 && most > FEWEST_ROWS) {
    most <- max(min(most, length(shown)) - overflow(), FEWEST_ROWS)
    show(most)
  }
  found
}

FEWEST_ROWS <- 3

LEAST_ROWS <- 6

# The terms that have several columns from one number, as a spline does.
curved_terms <- function(blueprint) {
  curved <- vapply(
    blueprint$variables,
    \(v) is.null(v$coding) && rlang::is_call(v$expr, c("ns", "bs", "poly")),
    NA
  )
  which(vapply(blueprint$terms, \(term) any(curved[term]), NA))
}

explanation_report <- function(x, shown, full) {
  hidden <- note_hidden_terms(x, x$table$term, shown)
  rows <- rbind(x$table[shown, ], crossing_rows(x))
  document <- shows_all(full) && !full
  new_report(
    heading_block("Explanation", x),
    if (nrow(rows) == 0) {
      text_block(hidden, describe_se(x))
    } else {
      table_block(
        explained_columns(rows, x, full),
        c(
          hidden,
          if (document) note_references(x),
          if (!full) note_joint_tests(x, if (document) Inf else 4),
          describe_se(x)
        )
      )
    },
    if (full && NROW(x$tests) > 0) table_block(term_columns(x$tests, x)),
    text_block(vapply(x$subjects, `[[`, "", "sentence")),
    caution_block(excuse_cells(x)),
    text_block(ONLY_ASSOCIATIONS),
    full = full
  )
}
