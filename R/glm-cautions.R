# What a result says where its estimates are not ordinary maximum-likelihood
# ones.

caution_estimates <- function(solved, design, asked = FALSE) {
  separation <- solved[["separation"]]
  if (is.null(separation)) {
    return(
      if (asked) {
        "These are Firth's bias-reduced estimates, as `reduce_bias` asks."
      } else if (isTRUE(solved[["reduced"]])) {
        paste(
          "These are Firth's bias-reduced estimates: on so little information,",
          "maximum likelihood exaggerates."
        )
      }
    )
  }
  blueprint <- design$blueprint
  names <- separating_names(separation, design)
  n <- length(names)
  binomial <- blueprint$family$variance == "binomial"
  paste0(
    "Separation: ",
    join(display_terms(blueprint, names), most = 4),
    if (binomial) {
      paste(agree(n, " predicts", " predict"), "the outcome perfectly in ")
    } else {
      paste(agree(n, " picks", " pick"), "out only zeros, in ")
    },
    count_of(length(separation$index), "row"),
    if (solved$reduced) {
      ", so maximum likelihood has no finite estimate. These are Firth's."
    } else if (length(separation$index) == design$n) {
      ", so no estimate is finite."
    } else if (any(separation$columns[-1] & are_reported(blueprint))) {
      ". What is infinite has no interval. The rest come from the other rows."
    } else {
      ". The estimates come from the other rows."
    }
  )
}

# A factor's columns are named one by one, unless the reference level separates.
# That moves the columns of other levels, whose rows are not separated.
separating_names <- function(separation, design) {
  blueprint <- design$blueprint
  moved <- separation$columns[-1]
  assign <- blueprint$assign
  reach_others <- function(columns) {
    rows <- list(columns = absolute_columns(columns), n = design$n)
    sums <- linear_predictor(rows, c(0, rep(1, length(columns))))
    any(sums[-separation$index] > 0)
  }
  names <- lapply(unique(assign[moved & assign > 0]), function(term) {
    own <- assign == term
    whole <- all(moved[own]) || reach_others(design$columns[own & moved])
    if (sum(own) > 1 && whole) {
      names(blueprint$terms)[[term]]
    } else {
      blueprint$names[own & moved]
    }
  })
  hidden <- c(
    if (separation$absorbed) blueprint$eliminated,
    -unique(assign[moved & assign < 0])
  )
  names <- c(unlist(names), absorbed_names(blueprint)[hidden])
  if (length(names) == 0) "the intercept" else names
}
