# Fails if files of R/ depend on one another in a cycle. A method counts as
# lying above its generic, not below the generic's callers.

files <- Sys.glob("R/*.R")
code <- lapply(files, function(file) {
  Filter(function(expr) rlang::is_call(expr, "<-"), as.list(parse(file)))
})
defined <- lapply(code, vapply, function(expr) as.character(expr[[2]]), "")
used <- lapply(code, function(exprs) {
  unlist(lapply(exprs, function(expr) {
    text <- paste(deparse(expr[[3]]), collapse = " ")
    in_templates <- regmatches(
      text,
      gregexpr("(?<=[{ ,(])\\w+(?=[(][^{\"]*[}])", text, perl = TRUE)
    )
    c(
      codetools::findGlobals(rlang::new_function(NULL, expr[[3]])),
      in_templates[[1]]
    )
  }))
})

stopifnot("A name is defined twice" = !anyDuplicated(unlist(defined)))

uses <- outer(
  seq_along(files),
  seq_along(files),
  Vectorize(function(i, j) i != j && any(used[[i]] %in% defined[[j]]))
)
reaches <- uses
for (k in seq_along(files)) {
  reaches <- reaches | outer(reaches[, k], reaches[k, ], `&`)
}
circular <- which(uses & t(reaches), arr.ind = TRUE)
for (k in order(circular[, 1])) {
  i <- circular[k, 1]
  j <- circular[k, 2]
  cat(
    files[[i]],
    "uses",
    files[[j]],
    "for",
    toString(intersect(used[[i]], defined[[j]])),
    "\n"
  )
}
quit(status = as.integer(nrow(circular) > 0))
