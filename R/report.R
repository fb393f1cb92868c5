# A result's report() method says what to show, as a list of blocks. Only this
# file knows how blocks look at the console.

# `full` asks for a summary: more tables and sentences, and no limits.
report <- function(x, full) UseMethod("report")

# As `full`, this asks for what a print has, with no row or column left out.
DOCUMENT <- structure(FALSE, document = TRUE)

shows_all <- function(full) full || isTRUE(attr(full, "document"))

new_report <- function(..., full) {
  blocks <- Filter(function(block) length(block$content) > 0, list(...))
  structure(list(blocks = blocks, full = full), class = "twofold_report")
}

# Each element starts a new line.
text_block <- function(...) list(kind = "text", content = set_off_dots(c(...)))

caution_block <- function(...) {
  list(kind = "caution", content = set_off_dots(c(...)))
}

# A sentence may end in a formula that ends in a dot.
set_off_dots <- function(text) gsub("([~+] [.])([.]( |$))", "\\1 \\2", text)

# `columns` is a named list of character vectors; the first holds row labels.
# `note` goes beneath. The columns named in `spare` give way, in that order, to
# a narrow screen.
table_block <- function(columns, note = NULL, spare = NULL) {
  if (length(columns[[1]]) == 0) {
    return(text_block(note))
  }
  list(
    kind = "table",
    content = compact(columns),
    note = note,
    spare = spare
  )
}

SCREEN_ROWS <- 10L

SCREEN_LINES <- 26

# By how many lines a report is longer than a screen.
overflow_of <- function(report) length(format_report(report, 80)) - SCREEN_LINES

# Which of n table rows to show, in order; those in `first` have priority.
rows_to_show <- function(n, full, first = integer(), most = SCREEN_ROWS) {
  if (shows_all(full) || n <= most + 1) {
    return(seq_len(n))
  }
  sort(union(first, seq_len(n))[seq_len(most)])
}

# The same, where the rows of a `group`, such as a factor's levels, are shown
# together or not at all. The groups of the `needed` rows are always shown.
groups_to_show <- function(
  group,
  full,
  first = integer(),
  most = SCREEN_ROWS,
  needed = integer()
) {
  if (shows_all(full) || length(group) <= most + 1) {
    return(seq_along(group))
  }
  group <- match(group, group)
  sizes <- tabulate(group)
  kept <- unique(group[needed])
  for (candidate in setdiff(c(group[first], group), kept)) {
    if (sum(sizes[c(kept, candidate)]) <= most) {
      kept <- c(kept, candidate)
    }
  }
  which(group %in% kept)
}

# A factor that is a table's whole subject may overrun the screen by this much.
MOST_LEVELS_SHOWN <- 60

# `names` say what the hidden rows belong to, as far as one line has room.
note_hidden <- function(n, noun, names = NULL) {
  if (n == 0) {
    return(NULL)
  }
  opening <- paste0("(", count_of(n, paste("more", noun)), " in summary()")
  lists <- vapply(5:2, \(most) join(names, most = most, rest = "others"), "")
  lines <- paste0(opening, ": ", lists, ")")
  c(lines[nzchar(lists) & text_width(lines) <= 78], paste0(opening, ")"))[[1]]
}

# A column of row labels that are `written` otherwise in a document. There the
# rows of each of any `sections` make a table, under that heading.
with_written <- function(labels, written, sections = NULL) {
  structure(labels, written = written, sections = sections)
}

# Any space, but for those in "p = 0.03" and in a short call such as "poly(x,
# 2)".
BREAK_PATTERN <- "\\w\\([^()]{1,20}\\)(*SKIP)(*FAIL)|(?<![<=]) (?![<=] )"

# Unlike strwrap(), this keeps the spaces in users' text.
wrap <- function(text, width, first = "", rest = first) {
  unlist(lapply(text, function(paragraph) {
    words <- strsplit(paragraph, BREAK_PATTERN, perl = TRUE)[[1]]
    ends <- cumsum(text_width(words) + 1)
    lines <- character()
    done <- 0
    while (done < length(words) || length(lines) == 0) {
      indent <- if (done == 0) first else rest
      room <- width - text_width(indent) + 1 + c(0, ends)[[done + 1]]
      last <- max(sum(ends <= room), done + 1)
      line <- paste(words[(done + 1):last], collapse = " ")
      lines <- c(lines, paste0(indent, line))
      done <- last
    }
    lines
  }))
}

# Cuts the middle, because long labels tend to differ at their ends.
shorten <- function(labels, width) {
  cut_apart(labels, function(labels) {
    long <- text_width(labels) > width
    end <- (width - 2) %/% 2
    labels[long] <- paste0(
      strtrim(labels[long], width - 2 - end),
      "..",
      substring(labels[long], nchar(labels[long]) - end + 1)
    )
    labels
  })
}

# The labels as `cut` shortens them, which keeps their ends. Those that it makes
# alike first lose the last words that they share.
cut_apart <- function(labels, cut) {
  short <- cut(labels)
  for (own in split(seq_along(short), short)[anyDuplicated(short) > 0]) {
    words <- lapply(strsplit(labels[own], " ", fixed = TRUE), rev)
    is_shared <- function(i) length(unique(lapply(words, `[`, i))) == 1
    first <- Position(Negate(is_shared), seq_len(min(lengths(words))))
    if (isTRUE(first > 1)) {
      kept <- lapply(words, function(x) rev(x[-seq_len(first - 1)]))
      short[own] <- cut(paste0(vapply(kept, paste, "", collapse = " "), ".."))
    }
  }
  short
}

format_table <- function(block, width, full) {
  cells <- Map(c, names(block$content), block$content)
  for (name in if (!full) block$spare) {
    widths <- vapply(cells, function(x) max(text_width(x)), 0)
    if (sum(widths[-1] + 2) + min(widths[[1]], 20) + 2 > width) {
      cells[[name]] <- NULL
    }
  }
  numbers <- do.call(paste, c(unname(lapply(cells[-1], pad)), sep = "  "))
  labels <- gsub("[[:cntrl:]]", " ", cells[[1]])
  if (!full) {
    labels <- shorten(labels, max(12, width - 4 - text_width(numbers[[1]])))
  }
  lines <- paste0("  ", pad(labels, left = TRUE), "  ", numbers)
  c(trimws(lines, "right"), wrap(block$note, width, "  "))
}

#' @export
format.twofold_report <- function(x, ...) {
  check_no_dots(..., .besides = LAYOUT_ARGUMENTS)
  format_report(x, min(getOption("width"), 80))
}

format_report <- function(x, width) {
  lines <- lapply(x$blocks, function(block) {
    c(
      "",
      switch(
        block$kind,
        text = wrap(block$content, width),
        caution = wrap(block$content, width, "! ", "  "),
        table = format_table(block, width, x$full)
      )
    )
  })
  unlist(lines, use.names = FALSE)[-1]
}

#' @export
print.twofold_report <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

short_labels <- function(labels, width = 32) {
  shorten(gsub("[[:cntrl:]]", " ", as.character(labels)), width)
}

# What R passes on while it prints or formats a list that holds our objects.
LAYOUT_ARGUMENTS <- setdiff(
  c(names(formals(print.default)), names(formals(format.default))),
  c("x", "...")
)
