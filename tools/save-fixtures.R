# Saves one object of each class in the present format, with the numbers that it
# gives. Run it once for each new format version, and keep the earlier files.

library(twofold)
invisible(lapply(Sys.glob("tests/testthat/helper*.R"), source))

objects <- every_result()
saveRDS(
  list(objects = objects, numbers = lapply(objects, use_result)),
  sprintf("tests/testthat/fixtures/format-%d.rds", objects$fit$format_version),
  compress = "xz"
)
