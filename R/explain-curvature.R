# Whether the residuals bend with a predictor or with the fitted values.

# Screening looks at no more rows than this, evenly spaced.
SCREENED_ROWS <- 5000

LEAST_CURVATURE <- 0.02

# Ranks the candidates on the `screened` rows, or on all, and tests the leaders
# on all. A bend must take up the `least` share of the residual variance.
caution_curvature <- function(
  inference,
  design,
  fitted,
  screened = NULL,
  least = LEAST_CURVATURE,
  scale = NULL
) {
  screen <- function(x) if (is.null(screened)) x else take_rows(x, screened)
  blueprint <- design$blueprint
  mains <- unlist(
    blueprint$terms[lengths(blueprint$terms) == 1],
    use.names = FALSE
  )
  mains <- mains[are_plain(design$values[mains])]
  candidates <- design$values[mains]
  names(candidates) <- vapply(blueprint$variables[mains], plain_name, "")
  residuals <- screen(list(inference$residuals * inference$root))[[1]]
  promise <- curvature_scores(screen(candidates), residuals)
  leaders <- candidates[utils::head(order(-promise, na.last = NA), 2)]
  several <- length(blueprint$names) > 1 || absorbs(blueprint)
  if (several) {
    leaders <- c(
      leaders,
      list(if (is.null(design$offset)) fitted else fitted - design$offset)
    )
  }
  if (length(leaders) == 0 || inference$df < 3) {
    return(NULL)
  }
  # Testing on all rows takes two passes, which faint curvature can't repay.
  strengths <- curvature_scores(screen(leaders), residuals)
  trace <- least / if (is.null(screened)) 2 else 5
  if (
    design$n > SCREENED_ROWS &&
      !any(strengths > trace * sum(residuals^2), na.rm = TRUE)
  ) {
    return(NULL)
  }
  tests <- test_squares(inference, leaders)
  clear <- tests["p", ] < CLEAR_P / (sum(!is.na(promise)) + several) &
    tests["share", ] >= least
  curved <- setdiff(names(leaders)[which(clear)], "")
  if (length(curved) > 0) {
    paste0(
      "Curvature: the residuals bend with ",
      join(display_name(blueprint, curved)),
      paste(c(", so a straight line", scale), collapse = " "),
      " misdescribes the association. Consider a log, poly() or a spline."
    )
  } else if (any(clear, na.rm = TRUE)) {
    paste(
      "Curvature: the residuals bend with the fitted values. An interaction",
      if (is.null(scale)) {
        "or another scale for the outcome"
      } else {
        "or another link"
      },
      "may describe these data better."
    )
  }
}

# For each column, what its square would add to the model: its share of the
# residual sum of squares, and a p-value from an HC3 standard error.
test_squares <- function(inference, columns) {
  squares <- lapply(columns, function(x) inference$root * (x - mean(x))^2)
  spanned <- combine_columns(
    inference$basis,
    project_columns(inference$basis, squares)
  )
  residuals <- inference$residuals
  left <- 1 - inference$leverage
  mapply(
    function(square, spanned) {
      added <- square - spanned
      size <- sum_of_squares(added)
      if (size <= 1e-12 * sum_of_squares(square)) {
        return(c(share = 0, p = 1))
      }
      slope <- drop(crossprod(added, residuals)) / size
      slack <- pmax.int(left - added^2 / size, 1 - LEVERAGE_ONE)
      scores <- added * (residuals - slope * added) / slack
      se <- sqrt(sum_of_squares(scores)) / size
      if (!is.null(inference[["family"]])) {
        # A sandwich alone is too small where events are few.
        sums <- sum_by_cluster(
          cases_in_clusters(NULL, inference$cluster),
          added * residuals
        )
        se <- max(
          se,
          inference$least_sigma / sqrt(size),
          sqrt(sum(sums^2)) / size
        )
      }
      c(
        share = slope^2 * size / (inference$sigma^2 * inference$df),
        p = 2 * stats::pt(-abs(slope / se), inference$df - 1)
      )
    },
    squares,
    spanned
  )
}
