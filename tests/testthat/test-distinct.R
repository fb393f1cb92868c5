long_columns <- function(n = 3000) {
  withr::local_seed(1)
  accent <- "caf\u00e9"
  list(
    integers = sample(c(NA, -3:40), n, TRUE),
    many = sample(n, n, TRUE),
    doubles = sample(c(NA, NaN, 0, -0, Inf, 0.1 + 0.2, 0.3, 1:9), n, TRUE),
    flags = sample(c(TRUE, FALSE, NA), n, TRUE),
    text = sample(
      c(NA, "NA", "b", "B", accent, iconv(accent, "UTF-8", "latin1")),
      n,
      TRUE
    ),
    factor = factor(sample(letters[1:5], n, TRUE), letters[6:1]),
    dates = as.Date("2020-01-01") + sample(20, n, TRUE)
  )
}

test_that("distinct values and their numbers are R's own", {
  for (x in c(long_columns(), list(sample(2e4), rep(1:600, 2), integer()))) {
    expect_identical(distinct(x), unique(x))
    expect_identical(has_gaps(x), anyNA(x))
    expect_identical(first_rows(x), which(!duplicated(x)))
    expect_identical(number_groups(x), match(x, unique(x)))
  }
})

test_that("rows are numbered as their pasted values would be", {
  withr::local_seed(2)
  # So many wide columns overflow one key.
  wide <- replicate(12, sample(400, 900, TRUE), simplify = FALSE)
  wide <- take_rows(wide, sample(900, 2000, TRUE))
  for (columns in list(long_columns()[-2], wide)) {
    codes <- lapply(columns, function(x) match(x, x))
    keys <- do.call(paste, codes)
    rows <- number_rows(columns, ties = TRUE)
    expect_identical(as.vector(rows), match(keys, unique(keys)))
    ties <- vapply(codes, function(x) sum(choose(table(x), 2)), 0)
    expect_identical(attr(rows, "ties"), unname(ties))
  }
})

test_that("a range passes over gaps", {
  expect_identical(range_of(c(NA, 4L, -2L)), c(-2, 4))
  expect_identical(range_of(c(NA, 4, -2)), c(-2, 4))
  expect_identical(range_of(c(4, -Inf)), c(-Inf, 4))
  for (empty in list(NA_integer_, integer(), double())) {
    expect_identical(range_of(empty), c(Inf, -Inf))
  }
})

test_that("categories made from distinct values are those of all rows", {
  columns <- long_columns()
  quick <- alist(
    factor(pmin(integers, 30)),
    as.factor(doubles),
    factor(text, exclude = NULL),
    ordered(flags, labels = c("no", "yes")),
    relevel(factor(factor), "b"),
    cut(many, 4),
    factor(ifelse(many > 100, many %/% 500, 9))
  )
  others <- alist(
    factor(many > mean(many)),
    factor(pmin(many, c(1, 2))),
    cut(many, quantile(many)),
    factor(ifelse(TRUE, many, 0)),
    factor(rank(integers))
  )
  for (expr in c(quick, others)) {
    frame <- columns[all.vars(expr)]
    expect_identical(evaluate_in(expr, frame, globalenv()), eval(expr, frame))
    expect_identical(
      makes_categories(expr, frame, globalenv()),
      list(expr) %in% quick
    )
  }
  own <- list2env(list(pmin = function(x, most) cumsum(x) > most))
  expect_false(makes_categories(quick[[1]], columns[1], own))
})

test_that("long columns of categories give lm()'s fit, and replay", {
  data <- as.data.frame(long_columns()[c("integers", "many", "factor")])
  data$y <- sin(seq_len(nrow(data)))
  formula <- y ~ factor(pmin(integers, 5)) + cut(many, c(0, 900, Inf)) + factor
  fitted <- fit(formula, data)
  expect_equal(coef(fitted), coef(lm(formula, data)))
  expect_equal(predict(fitted, data[1:9, ]), fitted(fitted)[1:9])
  expect_error(predict(fit(y ~ cut(many, 3), data), data), "other rows")
})

test_that("quantiles of long columns are R's own, to the last digit", {
  withr::local_seed(1)
  n <- 30011
  columns <- list(
    rlnorm(n, sdlog = 4),
    sort(rnorm(n)),
    sample(40L, n, TRUE),
    rbinom(n, 1, 0.3),
    c(NA, Inf, rnorm(n)),
    c(-Inf, Inf, rnorm(n)),
    # The sample sees only the small values.
    replace(rnorm(n, 10), seq.int(1, n, length.out = 1000), 0)
  )
  shares <- c(0, 0.01, 0.25, 1 / 3, 0.5, 0.7, 1)
  for (x in columns) {
    expect_identical(
      quantiles(x, shares),
      quantile(x, shares, na.rm = TRUE, names = FALSE)
    )
  }
})

test_that("ranges, ranks and values by distinct ones agree with base R", {
  withr::local_seed(1)
  whole <- sample(c(-3:20, NA), 2000, TRUE)
  for (x in list(whole, whole / 4, whole[1:9], rnorm(600), integer())) {
    expect_identical(which_between(x, -Inf), which(!is.na(x)))
    expect_identical(which_between(x, 0.25, 2), which(x >= 0.25 & x <= 2))
    expect_identical(rank_values(x), match(x, sort(unique(x))))
    expect_identical(rows_by_value(x), unname(split(seq_along(x), x)))
    expect_identical(by_distinct(x, exp), exp(x))
  }
})

test_that("distinct rows of a data frame are taken as R takes them", {
  plain <- data.frame(x = 1:5 / 2, f = gl(5, 1), day = .Date(1:5))
  plain$list <- as.list(1:5)
  attr(plain, "note") <- "kept"
  named <- `rownames<-`(plain, letters[1:5])
  wide <- replace(plain, "x", list(diag(5)))
  for (data in list(plain, named, wide, plain[5:1, ], plain["x"])) {
    for (rows in list(1:3, c(2L, 5L), 4L)) {
      taken <- distinct_rows_of(data, rows)
      expect_identical(taken, data[rows, , drop = FALSE])
      expect_identical(
        .row_names_info(taken),
        .row_names_info(data[rows, , drop = FALSE])
      )
    }
  }
})
