# What is slow to work out from a fit, and so is done once, when first needed.
#
# It is kept beside the fit and not in it, so the fit stays a value. It is found
# again only for an identical fit, which takes no time to tell of the same one.
# The references are weak: they go when the fit's blueprint does.

memory <- new.env(parent = emptyenv())

MOST_REMEMBERED <- 50L

# The `value`, which must follow from the fit and the `name` alone.
remembered <- function(fit, name, value) {
  notes <- notes_on(fit)
  notes[[name]] %||% (notes[[name]] <- value)
}

notes_on <- function(fit) {
  for (reference in memory$references) {
    entry <- rlang::wref_value(reference)
    if (identical(entry$fit, fit)) {
      return(entry$notes)
    }
  }
  # R would copy a list into the reference, and the fit's rows with it.
  entry <- rlang::new_environment(list(
    fit = fit,
    notes = rlang::new_environment()
  ))
  memory$references <- c(
    rlang::new_weakref(fit$blueprint$env, entry),
    utils::head(memory$references, MOST_REMEMBERED - 1L)
  )
  entry$notes
}
