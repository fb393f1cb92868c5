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
    explained <- explain_model(y ~ x * z + g, d, cluster = cluster)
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
    explain_model(y ~ x + z, d, cluster = site, weights = w),
    lm(I(sqrt(w) * y) ~ 0 + sqrt(w) + I(sqrt(w) * x) + I(sqrt(w) * z), d),
    d$site
  )
})

test_that("clusters' own levels get no standard error, but slopes do", {
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- clustered_data()
  explained <- explain_model(y ~ x + z + factor(site), d, cluster = site)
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

test_that("the bounds on the degrees of freedom hold the exact value", {
  d <- clustered_data()
  explained <- explain_model(y ~ x + z + g, d, cluster = site)
  design <- restore_design(explained)
  solved <- fit_design(explained$model, design)
  inference <- new_inference(design, solved, explained$fitted, "HC2", d$site)
  directions <- qr.Q(qr(inference$directions))
  members <- list(1, 2, 3:6)
  bounds <- cluster_bounds(inference$clusters, directions, members)
  exact <- cluster_denominators(inference$clusters, directions, members)
  expect_true(all(bounds[1, ] < exact & exact < bounds[2, ]))
})

test_that("a large cluster is reduced to as many rows as there are columns", {
  basis <- matrix_columns(qr.Q(qr(cbind(1, sin(1:60000), cos(1:60000)))))
  rotated <- rotate_clusters(basis, tan(1:60000), rep(1:3, each = 20000))
  expect_length(rotated$leverage, 9)
  expect_close(sum(rotated$leverage), 3)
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
  expect_refusal(run(cluster = ~ site + g), "argument", "one column")
  d$site[3] <- NA
  expect_says(run(cluster = site), "site is missing")
})
