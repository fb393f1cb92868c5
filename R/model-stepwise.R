DIRECTIONS <- c("forward", "backward", "both")

#' @rdname searches
#' @order 2
#' @export
model_stepwise <- function(
  formula,
  direction = "both",
  criterion = "aic",
  size = NULL,
  keep = NULL,
  tuning = NULL,
  rule = "min",
  family = NULL,
  event = NULL
) {
  direction <- check_choice(direction, DIRECTIONS)
  new_search(
    "stepwise",
    formula,
    direction,
    criterion,
    size,
    keep,
    tuning,
    rule,
    family,
    event
  )
}

#' @export
describe_method.twofold_stepwise <- function(model) {
  way <- if (model$direction == "both") "stepwise" else model$direction
  describe_under(paste(way, "search"), model)
}
