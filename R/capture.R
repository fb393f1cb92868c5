# Copies what an expression refers to out of the caller's environment, so that
# models and results hold those values and nothing else of it.

# The names that `expr` reads: list(functions, variables).
free_names <- function(expr) {
  if (is.symbol(expr)) {
    return(list(functions = character(), variables = as.character(expr)))
  }
  found <- list(functions = character(), variables = character())
  visit <- function(node, bound) {
    if (is.symbol(node)) {
      name <- setdiff(as.character(node), c(bound, ""))
      found$variables <<- union(found$variables, name)
    } else if (rlang::is_call(node, "function")) {
      visit(node[[3]], c(bound, names(node[[2]])))
    } else if (is.call(node) && !rlang::is_call(node, c("::", ":::"))) {
      parts <- as.list(node)
      if (rlang::is_call(node, c("$", "@"))) {
        parts <- parts[1:2]
      }
      if (is.symbol(node[[1]])) {
        found$functions <<- union(found$functions, as.character(node[[1]]))
        parts <- parts[-1]
      }
      lapply(parts, visit, bound)
    }
  }
  visit(expr, character())
  found
}

# An environment, child of base, with what `expr` finds from `env`.
capture_environment <- function(expr, env, skip = character()) {
  names <- free_names(expr)
  names$variables <- names$variables[!names$variables %in% skip]
  capture_names(names, env, new.env())
}

# The same for a list of calls, which most formulas leave empty.
capture_calls <- function(calls, env, skip = character()) {
  if (length(calls) == 0) {
    return(new.env(parent = baseenv()))
  }
  capture_environment(as.call(c(list, calls)), env, skip)
}

# `seen` lists the functions copied so far, which ends recursion among them.
capture_names <- function(names, env, seen) {
  captured <- new.env(parent = baseenv())
  modes <- rep(
    c("any", "function"),
    lengths(names[c("variables", "functions")])
  )
  wanted <- c(names$variables, names$functions)
  for (i in seq_along(wanted)) {
    value <- attempt(get(wanted[[i]], env, mode = modes[[i]]))
    in_base <- identical(value, get0(wanted[[i]], baseenv(), ifnotfound = seen))
    if (!failed(value) && !in_base) {
      captured[[wanted[[i]]]] <- capture_value(value, seen)
    }
  }
  captured
}

# A function from a package saves as a reference to it. Any other would drag
# along the frame that made it, and the text of its source file.
capture_value <- function(value, seen) {
  if (typeof(value) != "closure" || isNamespace(environment(value))) {
    return(value)
  }
  for (copy in seen$copies) {
    if (identical(copy$original, value)) {
      return(copy$captured)
    }
  }
  captured <- utils::removeSource(value)
  # Through the workspace it can still find the user's own S3 methods.
  environment(captured) <- new.env(parent = globalenv())
  seen$copies <- c(
    seen$copies,
    list(list(original = value, captured = captured))
  )
  names <- suppressWarnings(codetools::findGlobals(value, merge = FALSE))
  inner <- capture_names(names, environment(value), seen)
  list2env(as.list(inner, all.names = TRUE), environment(captured))
  captured
}
