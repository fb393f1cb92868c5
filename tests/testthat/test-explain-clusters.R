clustered_data <- function() {
  data <- mixed_data()
  data$site <- rep(1:12, c(1, 1, 2, 3, 4, 6, 8, 10, 15, 20, 20, 30))
  data$y <- data$y + sin(data$site)
  data
}

expect_like_clubsandwich <- function(explained, peer, cluster, rows = TRUE) {
  expected <- clubSandwich::coef_test(peer, "CR2", cluster = cluster)[rows, ]
  expect_close(tidy(explained)$std.error[rows], expected$SE, REFIT)
  expect_close(tidy(explained)$df[rows], expected$df, REFIT)
}

test_that("CR2 and its joint tests equal clubSandwich", {
  skip_if_not_installed("clubSandwich")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- clustered_data()
  d$few <- d$site %% 5
  d$many <- (1:120) %/% 3
  peer <- lm(y ~ x * z + g, d)
  for (cluster in c("site", "few", "many")) {
    explained <- explain_model(y ~ x * z + g, d, se = "CR2", cluster = cluster)
    expect_like_clubsandwich(explained, peer, d[[cluster]])
    covariance <- clubSandwich::vcovCR(peer, d[[cluster]], "CR2")
    expect_close(vcov(explained), as.matrix(covariance), REFIT)
    joint <- clubSandwich::Wald_test(
      peer,
      clubSandwich::constrain_zero(4:6),
      covariance
    )
    expect_close(
      unlist(tidy(explained, "terms")[3, c("statistic", "den.df", "p.value")]),
      c(joint$Fstat, joint$df_denom, joint$p_val),
      REFIT
    )
  }
  expect_close(
    vcov(explain_model(y ~ x * z + g, d, se = "CR3", cluster = site)),
    as.matrix(clubSandwich::vcovCR(peer, d$site, "CR3")),
    REFIT
  )
  expect_like_clubsandwich(
    explain_model(y ~ x + z, d, se = "CR2", cluster = site, weights = w),
    lm(I(sqrt(w) * y) ~ 0 + sqrt(w) + I(sqrt(w) * x) + I(sqrt(w) * z), d),
    d$site
  )
})

test_that("clusters' own levels get no standard error, but slopes do", {
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- clustered_data()
  explained <- explain_model(
    y ~ x + z + factor(site),
    d,
    se = "CR2",
    cluster = site
  )
  expect_true(all(is.na(tidy(explained)$std.error[-(2:3)])))
  expect_says(explained, "only one cluster", "12 clusters of site")
  skip_if_not_installed("clubSandwich")
  expect_like_clubsandwich(
    explained,
    lm(y ~ x + z + factor(site), d),
    d$site,
    2:3
  )
})

test_that("a cluster for each row is HC2, and `.` leaves the cluster out", {
  d <- transform(gaussian_data(40, 2), id = 1:40)
  expect_close(
    tidy(explain_model(y ~ ., d, cluster = id)),
    tidy(explain_model(y ~ x1 + x2, d))
  )
})

# An orthonormal basis, and clusters of the given sizes with their cases mixed.
# Two cases have an `outlier`, each in a column of its own.
random_clusters <- function(sizes, p, outlier = 1) {
  n <- sum(sizes)
  x <- matrix(rt(n * p, 5), n)
  x[cbind(1:2, 1:2)] <- outlier
  q <- qr.Q(qr(x))
  cluster <- sample(rep(seq_along(sizes), sizes))
  residuals <- rnorm(n)
  cases <- c(
    list(basis = formed_basis(matrix_columns(q)), residuals = residuals),
    inflate_rows(rowSums(q^2))
  )
  if (all(sizes == 1)) {
    cluster <- seq_len(n)
  }
  clusters <- new_clusters(cases, if (any(sizes > 1)) cluster, "HC2")
  list(q = q, residuals = residuals, cluster = cluster, clusters = clusters)
}

# Q L with each cluster's part multiplied by (I - H)^(-1/2).
adjusted_by_definition <- function(x, directions) {
  a <- x$q %*% directions
  for (at in split(seq_along(x$cluster), x$cluster)) {
    part <- eigen(diag(length(at)) - tcrossprod(x$q[at, , drop = FALSE]), TRUE)
    a[at, ] <- part$vectors %*%
      (crossprod(part$vectors, a[at, , drop = FALSE]) / sqrt(part$values))
  }
  a
}

denominator_by_definition <- function(x, a) {
  m <- diag(nrow(a)) - tcrossprod(x$q)
  entry <- function(s, t) {
    rowsum(t(rowsum(a[, s] * m, x$cluster)) * a[, t], x$cluster)
  }
  total <- 0
  for (s in seq_len(ncol(a))) {
    for (t in seq_len(ncol(a))) {
      total <- total +
        sum(entry(s, t) * entry(t, s) + entry(s, s) * entry(t, t))
    }
  }
  total / 2
}

test_that("scores and degrees of freedom are as defined, by any route", {
  withr::local_seed(1)
  shapes <- list(
    rows_by_directions = list(rep(1, 600), 6),
    rows_by_pairs = list(rep(1, 300), 70),
    many_small = list(rep(1:3, 100), 7),
    either_side_of_p = list(c(1, 2, 8, 9, 10, 17, 300, 40), 9),
    few = list(c(1, 5, 20, 39, 40, 41, 90, 30, 30), 40)
  )
  for (shape in shapes) {
    x <- random_clusters(shape[[1]], shape[[2]])
    directions <- qr.Q(qr(matrix(rnorm(shape[[2]] * 6), ncol = 6)))
    a <- adjusted_by_definition(x, directions)
    inflated <- x$clusters$residuals
    scores <- unname(rowsum(a * x$residuals, x$cluster))
    expect_close(native_scores(x$clusters, directions, inflated), scores)
    expect_close(
      native_sandwich(x$clusters, directions, inflated),
      crossprod(scores)
    )

    sizes <- c(1L, 3L, 2L)
    exact <- vapply(
      list(1, 2:4, 5:6),
      function(own) denominator_by_definition(x, a[, own, drop = FALSE]),
      0
    )
    expect_close(exact_denominators(x$clusters, directions, sizes), exact)
    bounds <- bound_denominators(x$clusters, directions, sizes)
    expect_true(all(bounds[1, ] < exact & exact < bounds[2, ]))
  }
})

test_that("fourth moments give the degrees of freedom of independent rows", {
  withr::local_seed(4)
  n <- 1100
  d <- data.frame(x = rexp(n), g = sample(letters[1:4], n, TRUE), y = rnorm(n))
  d$w <- runif(n)
  for (formula in c(y ~ x * g, y ~ 0 + x, y ~ x + I(x^2))) {
    x <- explain_model(formula, d, weights = "w", se = "HC2")
    clusters <- working_inference(x$inference, training_design(x))$clusters
    q <- rows_of_basis(clusters$basis, seq_len(n))
    sizes <- c(1L, ncol(q))
    directions <- qr.Q(qr(matrix(rnorm(ncol(q)^2), ncol(q))))
    directions <- cbind(directions[, 1], directions)
    expect_true(is_worth_moments(clusters, sizes))
    left <- diag(n) - tcrossprod(q)
    a <- q %*% directions / sqrt(diag(left))
    exact <- c(
      sum((tcrossprod(a[, 1]) * left)^2),
      sum((tcrossprod(a[, -1]) * left)^2)
    )
    expect_close(moment_denominators(clusters, directions, sizes), exact)
  }
})

test_that("degrees of freedom keep their digits near leverage one", {
  withr::local_seed(3)
  for (sizes in list(rep(1, 200), rep(1:4, 20))) {
    x <- random_clusters(sizes, 5, outlier = 2e4)
    expect_gt(sum(x$clusters$inflation > 1e5), 1)
    directions <- qr.Q(qr(matrix(rnorm(10), 5)))
    # 1 - h is as small as 1e-7, so it has only nine digits itself.
    expect_close(
      exact_denominators(x$clusters, directions, 2L),
      denominator_by_definition(x, adjusted_by_definition(x, directions)),
      SEVEN_DIGITS
    )
  }
})

test_that("rotation copes with repeated, zero and tiny singular values", {
  withr::local_seed(2)
  p <- 12
  parts <- list(
    zero = matrix(0, 5, p),
    repeated_case = matrix(rnorm(p), 20, p, byrow = TRUE) / 30,
    equal = qr.Q(qr(matrix(rnorm(p * 8), p)))[1:8, c(1:8, 1:4)] / 2,
    diagonal = diag(p),
    graded = matrix(rnorm(p * p), p) * 10^-(1:p * 3),
    tiny = matrix(rnorm(30 * p), 30) * 1e-170,
    long = matrix(rnorm(5000 * p), 5000) / 100
  )
  for (q in parts) {
    residuals <- rnorm(nrow(q))
    one <- cases_in_clusters(formed_basis(matrix_columns(q)), rep(1L, nrow(q)))
    rotated <- native_rotate(one, residuals, NULL)
    r <- do.call(cbind, rotated$columns)
    expect_identical(nrow(r), min(dim(q)))
    expect_close(tcrossprod(r), diag(rotated$leverage))
    expect_close(crossprod(r), crossprod(q))
    expect_close(crossprod(r, rotated$residuals), crossprod(q, residuals))
  }
})

test_that("neither threads nor kernel change a clustered explanation", {
  d <- transform(gaussian_data(9000, 24), g = rep_len(letters[1:4], 9000))
  run <- function(...) {
    withr::local_options(...)
    lapply(c(11, 200, 3001), function(count) {
      site <- seq_len(9000) %% count
      explained <- explain_model(y ~ ., d, cluster = site)
      list(tidy(explained), tidy(explained, "terms"))
    })
  }
  expected <- run(twofold.threads = 1)
  expect_identical(run(twofold.threads = 2), expected)
  expect_close(run(twofold.kernel = "portable"), expected)
})

test_that("C refuses clusters that don't fit the basis", {
  for (cluster in list(0:1, c(1L, 3L), 1L)) {
    clusters <- cases_in_clusters(formed_basis(list(c(0.6, 0.8))), cluster)
    expect_error(native_scores(clusters, diag(1), c(1, 1)), "Internal error")
  }
})

test_that("time forms blocks by its values, whatever the order of the rows", {
  d <- transform(
    gaussian_data(200, 2),
    day = as.Date("2024-01-01") + rep(1:100, 2)^2
  )
  explained <- explain_model(y ~ x1 + x2, d, time = day)
  expect_says(explained, "10 blocks of day")
  blocks <- rep(rep(1:10, each = 10), 2)
  expect_close(
    tidy(explained),
    tidy(explain_model(y ~ x1 + x2, d, cluster = blocks))
  )
  shuffled <- d[order(d$x1), ]
  expect_close(
    tidy(explain_model(y ~ x1 + x2, shuffled, time = "day")),
    tidy(explained)
  )
  d$y <- d$y + 5 * sin(rep(1:100, 2) / 8)
  expect_says(explain_model(y ~ x1 + x2, d, time = day), "4 blocks of day")
})

test_that("dependence that can't be allowed for is refused", {
  d <- clustered_data()
  run <- function(...) explain_model(y ~ x, d, ...)
  expect_refusal(run(cluster = site, se = "classical"), "argument", "`cluster`")
  expect_refusal(run(cluster = site, time = u), "argument", "not both")
  expect_refusal(run(cluster = rep(1, 120)), "rows", "2 distinct")
  expect_refusal(run(cluster = ~ site * g), "argument", "one column")
  d$site[3] <- NA
  expect_says(run(cluster = site), "site is missing")
})

test_that("HC1 and CR1 equal sandwich's, even at leverage one", {
  # Two of the levels of `carb` have one row, and each is a cluster.
  cars <- transform(mtcars, carb = factor(carb))
  formula <- mpg ~ wt + carb
  rows <- explain_model(formula, cars, se = "HC1", weights = hp)
  clusters <- explain_model(
    formula,
    cars,
    se = "CR1",
    cluster = carb,
    weights = hp
  )
  expect_equal(tidy(rows)$df, rep(32 - 7, 7))
  expect_equal(tidy(clusters)$df, rep(6 - 1, 7))
  expect_equal(c(glance(rows)$se, glance(clusters)$se), c("HC1", "CR1"))

  skip_if_not_installed("sandwich")
  model <- lm(formula, cars, weights = hp)
  # sandwich warns of the leverages.
  expect_equal(vcov(rows), suppressWarnings(sandwich::vcovHC(model, "HC1")))
  expect_equal(vcov(clusters), sandwich::vcovCL(model, cars$carb, "HC1"))
})
