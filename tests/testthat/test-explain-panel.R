# Forty states over twenty years. A law starts in some, and does nothing.
state_years <- function(rho) {
  d <- expand.grid(year = 1:20, state = factor(1:40))
  d$law <- d$year > sample(5:30, 40, replace = TRUE)[d$state]
  noise <- replicate(40, stats::filter(rnorm(20), rho, "recursive"))
  transform(d, y = as.vector(noise) + as.integer(d$state))
}

test_that("rows that err together within a factor earn a caution", {
  d <- withr::with_seed(1, state_years(0.9))
  plain <- explain_model(y ~ law + state, d)
  clustered <- explain_model(y ~ law + state, d, cluster = state)
  expect_says(plain, "the same state err together", "`cluster = state`")
  expect_omits(clustered, "err together")
  told <- as.double(sub(".*may be ([0-9.]+) times.*", "\\1", one_line(plain)))
  # The caution rounds to one decimal, and lacks CR2's correction of a few
  # percent.
  expect_close(
    told,
    tidy(clustered)$std.error[[2]] / tidy(plain)$std.error[[2]],
    tolerance = 0.1
  )
})

test_that("independent rows seldom do", {
  withr::local_seed(2)
  cautioned <- replicate(40, {
    cautions <- explain_model(y ~ law + state, state_years(0))$cautions
    any(grepl("err together", cautions))
  })
  # At a rate of 1%, more than 2 of 40 has a chance under 1%.
  expect_lte(sum(cautioned), 2)
})

test_that("copies of a row are a cluster, unless `se` is named", {
  copied <- mtcars[rep(1:32, 3), ]
  once <- tidy(explain_model(mpg ~ wt + hp, mtcars))
  thrice <- explain_model(mpg ~ wt + hp, copied)
  expect_close(tidy(thrice)$std.error, once$std.error)
  expect_says(thrice, "32 clusters of copies")
  adjusted <- explain_adjustment(mpg ~ wt, copied, adjust = ~hp)
  expect_close(tidy(adjusted)$std.error[[2]], once$std.error[[2]])
  expect_close(
    vcov(explain_model(mpg ~ wt + hp, copied, se = "classical")),
    vcov(lm(mpg ~ wt + hp, copied))
  )
})
