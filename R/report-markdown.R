# Reports (report.R) as Markdown, which knitr's documents get without asking.

#' @rawNamespace S3method(knitr::knit_print, twofold_object)
knit_print.twofold_object <- function(x, ...) {
  knit_print.twofold_report(report(upgrade(x), full = FALSE))
}

#' @rawNamespace S3method(knitr::knit_print, twofold_report)
knit_print.twofold_report <- function(x, ...) {
  if (
    !identical(knitr::opts_knit$get("out.format") %||% "markdown", "markdown")
  ) {
    return(print(x))
  }
  paragraphs <- lapply(x$blocks, function(block) {
    switch(
      block$kind,
      text = escape_markdown(block$content),
      caution = paste("**Caution.**", escape_markdown(block$content)),
      table = c(
        markdown_table(block$content),
        if (length(block$note) > 0) {
          paste(escape_markdown(block$note), collapse = " ")
        }
      )
    )
  })
  paragraphs <- unlist(paragraphs)
  paragraphs[[1]] <- paste0("**", paragraphs[[1]], "**")
  # knitr strips newlines from the end, so the blank line there has a space.
  knitr::asis_output(paste0(
    "\n\n",
    paste(paragraphs, collapse = "\n\n"),
    "\n \n"
  ))
}

markdown_table <- function(columns) {
  cells <- lapply(columns, function(column) {
    escape_markdown(gsub("([[(]) +", "\\1", column), starts_line = FALSE)
  })
  cells[[1]] <- paste0(
    ifelse(startsWith(columns[[1]], "  "), "&emsp;", ""),
    escape_markdown(columns[[1]], FALSE)
  )
  table <- knitr::kable(
    do.call(cbind, unname(cells)),
    "pipe",
    row.names = FALSE,
    col.names = escape_markdown(names(columns), FALSE),
    align = c("l", rep("r", length(columns) - 1))
  )
  paste(table, collapse = "\n")
}

# Whatever Pandoc could read as markup, smart punctuation or a link.
MARKUP_PATTERN <- paste(
  "[\\\\`*<>|$#~^&@{}\"]",
  "(?<![[:alnum:]])['_]|['_](?![[:alnum:]])",
  "\\[(?![-+]?[0-9])|(?<=\\])[(:[]|-(?=-)|[.](?=[.])|:(?=[/[:alpha:]]+[/:])",
  sep = "|"
)

# Markup becomes character references. A backslash would not do: R Markdown
# reads "\[" and "\(" as mathematics.
escape_markdown <- function(text, starts_line = TRUE) {
  text <- trimws(gsub("[[:space:][:cntrl:]]+", " ", text))
  list_marker <- if (starts_line) "|^[-+:%=(]|^[[:alnum:]]+\\K[.)](?= )"
  found <- gregexpr(paste0(MARKUP_PATTERN, list_marker), text, perl = TRUE)
  regmatches(text, found) <- lapply(regmatches(text, found), function(marks) {
    sprintf("&#%d;", vapply(marks, utf8ToInt, 1L))
  })
  text
}
