# Large enough for several lanes, and so for threads.
run_everything <- function() {
  d <- transform(
    gaussian_data(6000, 21),
    g = rep_len(letters[1:5], 6000),
    w = rep_len(1:7, 6000)
  )
  list(
    tidy(explain_model(y ~ ., d, weights = "w")),
    tidy(explain_model(y ~ ., gaussian_data(600, 60))),
    coef(fit(y ~ . + I(x1 + x2^2 / 1e3), d)),
    held_out(y ~ ., d, split_kfold(repeats = 2), seed = 1),
    held_out(y ~ . + I(x1 + x2^2 / 1e3), d, split_kfold(3, 1), seed = 1),
    held_out(y ~ ., d, split_loo())
  )
}

test_that("the thread count changes no digit", {
  expect_identical(
    withr::with_options(list(twofold.threads = 1), run_everything()),
    run_everything()
  )
})

test_that("the two kernels agree to rounding", {
  expected <- run_everything()
  withr::local_options(twofold.kernel = "portable")
  expect_identical(kernel_name(), "portable")
  expect_close(run_everything(), expected)
})

test_that("each kernel is right at every edge of a tile and a block", {
  withr::local_seed(1)
  for (kernel in names(KERNEL_WIDTHS)) {
    withr::local_options(twofold.kernel = kernel)
    for (n in c(1, 7, 8, 9, 255, 256, 257, 2049)) {
      for (p in c(1, 3, 4, 5, 13)) {
        a <- matrix(rnorm(n * p), n)
        m <- matrix(rnorm(p * (p + 1)), p) * upper.tri(matrix(0, p, p + 1))
        columns <- lapply(seq_len(p), function(j) a[, j])
        product <- combine_columns(formed_basis(columns), m)
        expect_close(unlist(product), c(a %*% m))
        expect_close(
          project_columns(formed_basis(columns), product),
          crossprod(a) %*% m
        )
      }
    }
  }
})

test_that("the decompositions equal LAPACK's, whatever the shape and rank", {
  withr::local_seed(1)
  for (n in c(1, 2, 17, 70, 2100)) {
    for (p in c(1, 2, 16, 17, 33, 90)) {
      full <- matrix(rnorm(n * p), n)
      for (x in list(
        full,
        full[, sample(p, replace = TRUE), drop = FALSE],
        full * rep(10^-sample(0:20, p, TRUE), each = n),
        full * (runif(n * p) < 0.05),
        diag(1, n, p)
      )) {
        joined <- cbind(x, rnorm(n))
        compressed <- compress_rows(split(joined, col(joined)))
        expect_close(crossprod(compressed), crossprod(joined))
        parts <- native_svd(compressed)
        expect_close(
          c(
            sort(parts$d, TRUE)[seq_len(min(n, p))],
            crossprod(parts$v),
            parts$v %*% (parts$d * cbind(parts$d * t(parts$v), parts$effects))
          ),
          c(svd(x)$d, diag(length(parts$d)), crossprod(x, joined))
        )
      }
      square <- crossprod(full) + diag(p)
      expect_close(native_cholesky(square), chol(square))
    }
  }
  expect_null(native_cholesky(matrix(1L, 2, 2)))
})

test_that("a forked child gives the same answer after a threaded call", {
  skip_on_os("windows")
  expected <- run_everything()
  expect_identical(
    parallel::mclapply(1:2, function(i) run_everything(), mc.cores = 2),
    list(expected, expected)
  )
})

test_that("a fork that is the first to load the package gets one thread", {
  skip_on_os("windows")
  skip_if_not_installed("mgcv")
  script <- withr::local_tempfile(
    lines = c(
      "invisible(mgcv::slanczos(diag(500) + 1, 2, nt = 2)) # Uses OpenMP.",
      "set.seed(1)",
      "d <- as.data.frame(matrix(rnorm(6000 * 20), 6000))",
      "threads <- function() asNamespace('twofold')$runtime()$threads",
      "# With more threads the fit would hang.",
      "solve <- function() if (threads() == 1) coef(twofold::fit(V1 ~ ., d))",
      "child <- parallel::mccollect(parallel::mcparallel(solve()))[[1]]",
      "cat(isTRUE(all.equal(child, coef(lm(V1 ~ ., d)))), threads())"
    )
  )
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
  )
  rscript <- file.path(R.home("bin"), "Rscript")
  expect_identical(system2(rscript, shQuote(script), stdout = TRUE), "TRUE 2")
})

test_that("C refuses malformed arguments instead of crashing", {
  expect_error(
    combine_columns(formed_basis(list(1, c(1, 2))), diag(2)),
    "Internal error"
  )
  expect_error(
    combine_columns(formed_basis(list(1:2)), diag(1)),
    "Internal error"
  )
  design <- list(
    columns = list(),
    response = c(1, 2),
    blueprint = list(intercept = TRUE)
  )
  expect_error(
    native_cross_validate(
      new_method("ols", list(assign = integer()), grid = 0),
      design,
      single_layout(2),
      c(1L, 3L),
      0L,
      NULL
    ),
    "Internal error"
  )
})

test_that("C reads a list by its names, in any order", {
  blueprint <- list(terms = list(1, 2), assign = 1:2, intercept = TRUE)
  columns <- list(mtcars$wt, mtcars$hp)
  design <- list(
    columns = columns,
    response = mtcars$mpg,
    blueprint = blueprint
  )
  options <- list(standardize = TRUE, alpha = 0.3)
  plan <- list(folds = cbind(rep(1:4, 8)), n_folds = 4L)
  arguments <- list(
    method = new_method("lasso", blueprint, options),
    design = native_design(design),
    layout = nested_layout(plan, 1, 1L),
    slopes = TRUE,
    settings = runtime()
  )
  solve <- function(x) do.call(.Call, c(list(C_fit_path), unname(x)))
  reversed <- function(x) {
    if (!is.list(x)) {
      return(x)
    }
    lapply(if (is.null(names(x))) x else rev(x), reversed)
  }
  expect_identical(solve(lapply(arguments, reversed)), solve(arguments))

  names(arguments$method$options) <- c("standardize", "alph")
  expect_error(solve(arguments), "the field `alpha`")
  arguments$design <- unname(arguments$design)
  expect_error(solve(arguments), "the field `response`")
})

test_that("bad options are refused by name", {
  withr::local_options(twofold.threads = 0)
  expect_refusal(fit(y ~ x, small_data()), "argument", "twofold.threads")
})

test_that("a seed repeats a result and leaves the session alone", {
  d <- mixed_data()
  withr::local_seed(5)
  state <- function() list(.Random.seed, RNGkind(), options())
  first <- compare_predictions(y ~ x, d, seed = 1)
  before <- state()
  expect_identical(compare_predictions(y ~ x, d, seed = 1), first)
  expect_error(
    compare_predictions(y ~ rank(x), d, seed = 1),
    class = "twofold_error"
  )
  expect_identical(state(), before)

  expect_false(identical(
    compare_predictions(y ~ x, d),
    compare_predictions(y ~ x, d)
  ))
  expect_identical(withr::with_seed(1, compare_predictions(y ~ x, d)), first)
})
