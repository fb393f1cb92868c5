# Times twofold beside its peers, and writes the tables of bench/README.md.
#
#   OPENBLAS=<path of libopenblas.so> Rscript bench/speed.R [pattern]
#
# A `pattern` picks jobs by their name or their file's, and then the tables are
# only printed. Run it on an otherwise idle machine.

source("bench/measure.R")
source("bench/data.R")
source("bench/growth.R")

pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1]]

speed_table <- function(title, rows) {
  heads <- c("Job", "Peer", "Peer, s", "Ours, s", "Ratio", "Target", "Portable")
  c(
    "",
    paste("###", title),
    "",
    table_row(heads),
    table_row("---", "---", rep("--:", 5)),
    rows
  )
}

# Each file gives a list of job()s, and its name is their table's title.
table_of_file <- function(file) {
  title <- tools::toTitleCase(sub("[.]R$", "", basename(file)))
  jobs <- source(file, local = new.env())$value
  jobs <- Filter(function(job) grepl(pattern, paste(file, job$name)), jobs)
  if (length(jobs) > 0) speed_table(title, vapply(jobs, time_job, ""))
}

# OpenBLAS has to be loaded before R's own BLAS, so in another process.
cross_products <- function() {
  settings <- c(
    paste0("LD_PRELOAD=", Sys.getenv("OPENBLAS")),
    "OPENBLAS_NUM_THREADS=1"
  )
  row <- system2("Rscript", "bench/cross-products.R", TRUE, env = settings)
  writeLines(row)
  row
}

# Replaces what stands between the README's two markers of that `name`.
write_tables <- function(name, tables) {
  force(tables)
  if (pattern == "") {
    lines <- readLines("bench/README.md")
    ends <- which(lines == sprintf("<!-- %s -->", name))
    lines <- c(lines[1:ends[[1]]], tables, "", lines[ends[[2]]:length(lines)])
    writeLines(lines, "bench/README.md")
  }
}

write_tables(
  "speed",
  c(
    unlist(lapply(Sys.glob("bench/jobs/*.R"), table_of_file)),
    if (grepl(pattern, "kernel")) speed_table("The kernel", cross_products())
  )
)
if (grepl(pattern, "growth")) {
  write_tables("growth", c("", growth_table()))
}
