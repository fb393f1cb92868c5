series <- function(rho, n = 200) {
  withr::local_seed(5)
  draw <- function() as.numeric(stats::filter(rnorm(n), rho, "recursive"))
  data.frame(t = seq_len(n), x = draw(), y = draw(), z = rnorm(n))
}

test_that("random walks get no interval, wherever one would be shown", {
  d <- series(1)[200:1, ]
  explained <- explain_model(y ~ x + z, d, time = t)
  expect_equal(is.na(tidy(explained)$conf.low), c(TRUE, TRUE, FALSE))
  expect_close(coef(explained), coef(lm(y ~ x + z, d)))
  expect_says(explained, "random walks", "Explain their changes", "by chance")
  expect_true(is.na(tidy(explain_contrast(explained, "x"))$p.value))
  curved <- explain_model(y ~ poly(x, 2), d, time = t)
  expect_true(is.na(tidy(curved, "terms")$p.value))
  adjusted <- explain_adjustment(y ~ x, d, "z", time = t)
  expect_true(all(is.na(tidy(adjusted)[c("conf.low", "change.low")])))
  expect_says(adjusted, "random walks")
  expect_false(anyNA(tidy(explain_model(y ~ x, d, se = "HC2", time = t))))
})

test_that("series that return keep their intervals", {
  walks <- series(1)
  changes <- data.frame(t = 2:200, x = diff(walks$x), y = diff(walks$y))
  tied <- transform(walks, y = x + z)
  for (d in list(series(0.5, 50), series(0.8), series(0, 15), changes, tied)) {
    expect_false(anyNA(tidy(explain_model(y ~ x, d, time = t))))
  }
})

test_that("a comparison within times survives a shared random walk", {
  d <- rbind(series(1), series(1))
  d$arm <- rep(0:1, each = 200)
  d$y <- d$y + sin(1:400)
  table <- tidy(explain_model(y ~ arm + x, d, time = t))
  expect_equal(is.na(table$std.error[-1]), c(FALSE, TRUE))
})
