states <- function() {
  d <- mixed_data()
  d$state <- factor(rep(1:8, each = 15))
  d$south <- d$state %in% 6:8
  d
}

test_that("a term that a factor absorbs is NA and named, in any order", {
  d <- states()
  without <- explain_model(y ~ x + state, d)
  for (formula in c(y ~ south + x + state, y ~ state + x + south)) {
    explained <- explain_model(formula, d)
    table <- tidy(explained)
    lost <- table$term %in% c("southTRUE", paste0("state", 6:8))
    expect_true(all(is.na(table[lost, -1])))
    expect_close(
      table[!lost, -1],
      tidy(without)[match(table$term[!lost], tidy(without)$term), -1],
      REFIT
    )
    expect_equal(is.na(coef(explained)), lost, ignore_attr = TRUE)
    expect_close(fitted(explained), fitted(lm(formula, d)))
    expect_close(predict(explained, d), fitted(lm(formula, d)))
    expect_says(explained, "south is absorbed by state")
  }
})

test_that("columns that determine one another all lose their coefficients", {
  d <- transform(mixed_data(), total = x + z, five = 5)
  explained <- explain_model(y ~ x + z + total + w, d)
  expect_equal(unname(which(is.na(coef(explained)))), 2:4)
  expect_says(explained, "No coefficient for x, z and total")
  expect_close(
    coef(explain_model(y ~ five + x, d), complete = FALSE),
    coef(lm(y ~ x, d))
  )
})

test_that("a selection shows no slope that the rows can't identify", {
  d <- states()
  d$y <- d$y + 20 * as.integer(d$state)
  model <- model_stepwise(y ~ south + x + state, "forward", keep = "south")
  selection <- explain_selection(model, d, "south", resamples = 0)
  expect_true(all(is.na(tidy(selection)[1, c("estimate", "full")])))
  expect_true(is.na(tidy(selection, "inference")$estimate))
  expect_says(selection, "south is absorbed by state")
  lasso <- model_lasso(y ~ south + x + state, lambda = 0.1)
  table <- tidy(explain_selection(lasso, d, NULL, "none", 0))
  expect_equal(which(is.na(table$full)), c(1, 3, 8:10))
})

test_that("classical tests of terms are those of nested lm() fits", {
  d <- states()
  check <- function(formula, term, smaller, larger) {
    tests <- tidy(explain_model(formula, d, se = "classical"), "terms")
    nested <- anova(lm(smaller, d), lm(larger, d))[2, ]
    expect_close(
      unlist(tests[tests$term == term, c("statistic", "df")]),
      c(nested$`Sum of Sq` / nested$Df / sigma(lm(formula, d))^2, nested$Df)
    )
  }
  check(y ~ g * h + x, "g", y ~ h + x, y ~ g + h + x)
  check(y ~ 0 + g * h, "g", y ~ h, y ~ g + h)
  check(y ~ g * x * z, "x", y ~ g * z, y ~ g * z + x)
  check(y ~ x + I(x^2) + z, "x", y ~ z, y ~ x + z)
  check(y ~ state + south, "state", y ~ south, y ~ state)
  check(y ~ south + state, "state", y ~ south, y ~ state)
  d <- d[d$g != "a" | d$h != d$h[[1]], ]
  check(y ~ g * h, "g", y ~ h, y ~ g + h)
  check(y ~ g * h, "g:h", y ~ g + h, y ~ g * h)
})

test_that("robust tests of terms follow no coding or centring", {
  d <- mixed_data()
  tests <- function(d) {
    tidy(explain_model(y ~ g * h + g * x + I(x^2), d), "terms")[2:5]
  }
  recoded <- transform(d, x = x + 10, g = ordered(g), h = h == h[[1]])
  expect_close(tests(recoded), tests(d), REFIT)
})
