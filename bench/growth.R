# The table of speed.R on how time and memory grow with the rows.

# Each policy `times` times over. Three columns are shuffled, so that the rows
# are not copies.
more_policies <- function(times) {
  more <- list2DF(lapply(motor(), rep, times))
  for (name in if (times > 1) c("nclaims", "power", "agec")) {
    more[[name]] <- sample(more[[name]])
  }
  more
}

growth_rows <- function(data, jobs) {
  megabytes <- as.double(object.size(data)) / 2^20
  measure <- function(name) {
    run <- function() jobs[[name]](data)
    memory <- extra_memory(run)
    figures <- c(nrow(data), seconds(list(run)), memory, memory / megabytes)
    table_row(name, figure(figures))
  }
  vapply(names(jobs), measure, "")
}

growth_table <- function() {
  dense <- list(
    "One 10-fold run of least squares, 100 predictors" = function(d) {
      compare_predictions(y ~ ., d, one_run)
    },
    "`explain_model()` of those" = function(d) explain_model(y ~ ., d),
    "Tuned lasso on those" = function(d) fit(model_lasso(y ~ .), d)
  )
  tables <- list(
    "`explain_model()` on the motor data, 98 columns" = function(d) {
      explain_model(tariff, d)
    },
    "Tuned lasso on the motor data, 680 columns" = function(d) {
      fit(model_lasso(by_postcode), d)
    }
  )
  panels <- list("`explain_model()` of a panel, CR2" = explain_panel)
  set.seed(1)
  heads <- c(
    table_row("Job", "Rows", "Seconds", "Extra memory, MB", "Over the data"),
    table_row("---", rep("--:", 4))
  )
  rows <- sapply(c(1, 10), function(times) {
    c(
      growth_rows(simulated(1e5 * times, 100), dense),
      growth_rows(more_policies(times), tables),
      growth_rows(panel(5e4 * times), panels)
    )
  })
  c(heads, t(rows))
}
