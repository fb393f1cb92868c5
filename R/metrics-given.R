# Metrics as users give them, and which one suits an outcome and its models.

# What a metric may need of the outcomes. `bad()` marks those that it can't
# score, and the error then says its `purpose`, and what is `wrong`.
OUTCOME_KINDS <- list(
  yes_no = list(
    bad = \(y, weights) {
      if (is.null(weights)) y != 0 & y != 1 else y < 0 | y > 1
    },
    purpose = "a yes or a no",
    wrong = "neither 0 nor 1",
    hints = c(
      i = "For shares, give the numbers of trials as `weights`.",
      i = "For counts and amounts, use \"deviance\" or \"gini\"."
    )
  ),
  amounts = list(
    bad = function(y, weights) y < 0,
    purpose = "shares of a total",
    wrong = "negative"
  )
)

# list(name, family, yes_no). `family` is a list of the one that was named, and
# `yes_no` says whether the metric needs events and others.
read_metric <- function(metric) {
  metric <- force_text(metric)
  if (is.null(metric)) {
    return(list(yes_no = FALSE))
  }
  families <- c(OWN_NAMES, STATS_FAMILIES)
  named <- is.function(metric) ||
    inherits(metric, "family") ||
    rlang::is_string(metric, families)
  if (named) {
    family <- as_family(metric)
    return(list(name = "deviance", family = list(family), yes_no = FALSE))
  }
  if (identical(metric, "log.loss")) {
    metric <- "log_loss"
  }
  name <- check_choice(metric, union("rmse", names(ALL_METRICS)))
  list(name = name, yes_no = identical(ALL_METRICS[[name]]$needs, "yes_no"))
}

# Whether a binomial outcome is events and others. Shares are, if their trials
# are known.
are_events <- function(family, shares, weights) {
  is_binomial(family) && (!is.null(weights) || !shares)
}

has_shares <- function(observed) any(observed * observed != observed)

# Families that differ only in their link or dispersion share their deviance.
deviance_key <- function(family) family[c("variance", "power", "theta")]

# The `scoring` of check_scoring() gains its `metric`, and `scored_as`
# (metrics.R). `families` has each model's. `label` names the outcome, and
# `rows` are its numbers in the data.
settle_metric <- function(scoring, families, observed, weights, label, rows) {
  asked <- scoring$asked
  shared <- length(unique(lapply(families, deviance_key))) == 1
  plain <- shared && is.null(families[[1]])
  if (plain && (asked$name %||% "rmse") %in% names(METRICS)) {
    scoring$metric <- METRICS[[asked$name %||% "rmse"]]
    return(scoring)
  }
  family <- (asked$family %||% families[shared])[1][[1]]
  deviance <- identical(asked$name, "deviance")
  if (deviance && !shared && is.null(asked$family)) {
    refuse(
      "comparison",
      "The models' families differ, and so do their deviances.",
      i = "Name the one to rank them all by, as in `metric = poisson`."
    )
  }
  check_scorable(observed, family, asked, weights, label, rows)
  binomial <- Find(is_binomial, c(list(family), families))
  shares <- has_shares(observed)
  yes_no <- asked$yes_no || are_events(binomial, shares, weights)
  if (yes_no && !deviance) {
    family <- as_family("binomial")
  }
  scoring$scored_as <- list(
    family = family,
    gaussian = deviance && is.null(family),
    yes_no = yes_no,
    shares = yes_no && shares,
    amounts = min(observed) >= 0
  )
  name <- asked$name %||%
    if (!shared) {
      "rmse"
    } else if (yes_no) {
      "log_loss"
    } else {
      "deviance"
    }
  if (!name %in% shown_metrics(scoring$scored_as)) {
    scoring$scored_as$extra <- name
  }
  scoring$metric <- make_metric(name, scoring$scored_as)
  scoring
}

check_scorable <- function(observed, family, asked, weights, label, rows) {
  needs <- if (!is.null(asked$name)) ALL_METRICS[[asked$name]]$needs
  kind <- if (!is.null(needs)) OUTCOME_KINDS[[needs]]
  bad <- if (!is.null(kind)) kind$bad(observed, weights)
  if (any(bad)) {
    refuse(
      "response",
      "The metric {quoted(asked$name)} is for {kind$purpose}, but
       {ticked(label)} is {kind$wrong} in {name_rows(rows[bad])}.",
      kind$hints
    )
  }
  if (!is.null(asked$family) && !is.null(family)) {
    check_range(observed, list(label = label), family, rows)
  }
}

# As in "a log loss" and "an AUC".
with_article <- function(label) {
  paste(if (grepl("^([AEIOaeio]|[FHLMNRSX][A-Z])", label)) "an" else "a", label)
}

# What a print says of the deviance that it shows. With no theta, the negative
# binomial's is Poisson's, which is the same for all models.
note_deviance <- function(x) {
  family <- x[["scored_as"]]$family
  if (metric_of(x)$column != "deviance") {
    return(NULL)
  }
  name <- if (is.null(family)) {
    "Gaussian"
  } else if (family$variance != "negbin") {
    paste0(
      sub("quasi-(?!l)", "", family$name, perl = TRUE),
      if (entry_for(family)$general) {
        paste0(" (", describe_variance(family), ")")
      }
    )
  } else if (is.null(family$theta)) {
    "Poisson"
  } else {
    paste0(family$name, " (theta ", format_value(family$theta), ")")
  }
  paste0(
    capitalise(name),
    " deviance per ",
    if (is.null(x$sampling$weights)) "row." else "unit of weight."
  )
}

# What a print says of a yes/no outcome, from its scored rows; or NULL.
describe_scored_event <- function(
  variable,
  observed,
  weights,
  trials,
  labels = NULL
) {
  describe_event(list(
    labels = labels,
    blueprint = list(response = variable),
    observed = observed,
    roles = list(weights = weights, trials = trials)
  ))
}

# Where least squares predicts a 0 or a 1, that is the event.
with_event <- function(variable, observed) {
  unnamed <- is.null(variable[["event"]]) && is.null(variable[["grouped"]])
  if (!is.null(variable) && unnamed && !has_shares(observed)) {
    variable$event <- if (is.call(variable$expr)) TRUE else 1
  }
  variable
}
