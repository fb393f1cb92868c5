# A partial match of a list's field is a bug waiting for a new field.
withr::local_options(
  warnPartialMatchDollar = TRUE,
  twofold.threads = 2L,
  .local_envir = teardown_env()
)
