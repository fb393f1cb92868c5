# What all of twofold's objects have in common: each is a value, with a format
# version. Whatever takes one from the user passes it through upgrade().

FORMAT_VERSION <- 3L

# Long fields that are always computed afresh, so that no one else holds them.
COMPUTED_FIELDS <- c("leverage", "eta", "predictions", "folds", "train")

# Data are read in place, and data.table changes them in place, whoever else
# holds them. So what an object keeps is copied here, once.
new_object <- function(fields, class) {
  held <- !names(fields) %in% COMPUTED_FIELDS
  fields[held] <- lapply(fields[held], own_copy)
  fields$format_version <- FORMAT_VERSION
  `class<-`(fields, c(class, "twofold_object"))
}

own_copy <- function(x) {
  if (inherits(x, "twofold_object")) {
    return(x)
  }
  if (!is.list(x) || is.object(x) || sum(lengths(x)) < 5e5) {
    return(rlang::duplicate(x))
  }
  plain <- are_plain(x)
  x[plain] <- copy_columns(x[plain])
  replace(x, !plain, lapply(x[!plain], own_copy))
}

# A result also has tidy() and a plot.
new_result <- function(fields, class) {
  new_object(fields, c(class, "twofold_result"))
}

# The object in the present format. Anything else is left as it is.
upgrade <- function(x) {
  if (!inherits(x, "twofold_object")) {
    return(x)
  }
  version <- if (is.data.frame(x)) {
    attr(x, "format_version") %||% FORMAT_VERSION
  } else {
    x[["format_version"]]
  }
  if (!isTRUE(version %in% seq_len(FORMAT_VERSION))) {
    refuse(
      "format",
      "This object was saved in format {describe_value(version)}, by a newer
       twofold. This one reads formats up to {FORMAT_VERSION}.",
      i = "Update twofold to open it."
    )
  }
  # Format 3 only adds fields, whose absence means what format 2 meant.
  if (version == 1) from_format_1(x) else x
}

# Its methods are in upgrade.R.
from_format_1 <- function(x) UseMethod("from_format_1")

# How a method begins: it gives the object in the present format, and refuses
# whatever is in `...` but for the harmless `.extras`.
receive <- function(.x, ..., .extras = NULL) {
  .x <- upgrade(.x)
  if (...length() > 0) {
    check_no_dots(..., .besides = .extras)
  }
  .x
}

# What broom's users, mice and modelsummary pass whatever the model.
TIDY_EXTRAS <- c("conf.int", "effects", "parametric", "coef_rename", "gof_map")

# The same for tidy() and glance(). Other packages' arguments are refused only
# where they would change the answer.
receive_tidy <- function(
  .x,
  ...,
  conf.level = NULL, # nolint: object_name_linter.
  exponentiate = FALSE,
  vcov = NULL
) {
  .x <- receive(.x, ..., .extras = TIDY_EXTRAS)
  if (!isFALSE(exponentiate)) {
    refuse(
      "argument",
      "`exponentiate` is not available: estimates are on the model's scale.",
      i = "For a logged response, the sentences give percentages."
    )
  }
  if (!is.null(vcov)) {
    refuse("argument", "`vcov` can't replace a result's own standard errors.")
  }
  level <- .x[["level"]] %||% conf.level
  if (!isTRUE(all.equal(conf.level %||% level, level))) {
    refuse(
      "argument",
      "`conf.level` can't change these intervals.",
      i = "Give `level` to the function that made them."
    )
  }
  copy_tables(.x)
}

# The user may sort a table in place, so none is handed out that a result keeps.
copy_tables <- function(x, depth = 2) {
  if (is.data.frame(x)) {
    return(rlang::duplicate(x))
  }
  for (i in if (depth > 0) which(vapply(unclass(x), is.list, NA))) {
    if (!is.object(x[[i]]) || is.data.frame(x[[i]])) {
      x[[i]] <- copy_tables(x[[i]], depth - 1)
    }
  }
  x
}
