random_rhs <- function(depth) {
  if (depth == 0 || runif(1) < 0.15) {
    return(sample(
      c(lapply(letters[1:5], as.name), quote(log(a)), quote(.)),
      1
    )[[1]])
  }
  operator <- sample(
    c("+", "*", ":", "/", "%in%", "^"),
    1,
    prob = c(6, 2, 2, 1, 1, 1)
  )
  side <- function() call("(", random_rhs(depth - 1))
  call(operator, side(), if (operator == "^") sample(2:3, 1) + 0 else side())
}

test_that("terms, their order and their codings are those of terms()", {
  withr::local_seed(1)
  d <- data.frame(y = 1, e = 1, a = 1, b = 1, c = 1, d = 1)
  compared <- 0
  for (i in 1:1500) {
    rhs <- random_rhs(3)
    rhs <- sample(
      c(
        rhs,
        call("-", rhs, 1),
        call("+", 0, rhs),
        call("-", rhs, random_rhs(1))
      ),
      1
    )[[1]]
    formula <- eval(call("~", quote(y), rhs))
    form <- tryCatch(
      read_formula(formula, names(d)),
      twofold_error_formula = function(e) NULL
    )
    expected <- suppressWarnings(terms(formula, data = d))
    factors <- attr(expected, "factors")
    if (is.null(form) || length(factors) == 0) {
      next
    }
    compared <- compared + 1
    expect_identical(
      list(names(form$terms), unlist(form$full), form$intercept),
      list(
        colnames(factors),
        factors[factors > 0] == 2,
        attr(expected, "intercept") == 1
      ),
      label = deparse1(formula)
    )
  }
  expect_gt(compared, 600)
})

test_that("removals and intercepts are read as terms() reads them", {
  d <- data.frame(y = 1, a = 1, b = 1, c = 1, d = 1)
  formulas <- c(
    y ~ a * b * c - a:b:c,
    y ~ (. - d)^2 - b:a,
    y ~ -1 + a,
    y ~ a + -1,
    y ~ 0 + a + 1,
    y ~ a - 0,
    y ~ a + b - (b + 1),
    y ~ a + b - b + b,
    y ~ a / (b + c) - a,
    y ~ (a + b + c)^3 - (a + b)^2
  )
  for (formula in formulas) {
    form <- read_formula(formula, names(d))
    expected <- terms(formula, data = d)
    expect_identical(names(form$terms), labels(expected))
    expect_identical(form$intercept, attr(expected, "intercept") == 1)
  }
})

test_that("terms are counted rightly before they are made", {
  columns <- paste0("V", 1:19)
  form <- read_formula(V1 ~ (. - V2 - V3 - V4 - V5 - V6 - V7)^12, columns)
  expect_length(form$terms, 2^12 - 1)
  expect_refusal(read_formula(V1 ~ .^16, columns), "limit", "262,124 terms")
  expect_refusal(
    read_formula(V1 ~ . * . * ., paste0("V", 1:200)),
    "limit",
    "products"
  )
  expect_length(
    read_formula(
      reformulate(paste0("V", 2:3000), "V1"),
      paste0("V", 1:3000)
    )$terms,
    2999
  )
})

test_that("a prefix or brackets get past no guard", {
  d <- panel_data()
  expected <- coef(lm(y ~ x + offset(w), d))
  for (formula in c(y ~ x + stats::offset(w), y ~ (x + (offset(w))))) {
    expect_close(coef(fit(formula, d)), expected)
    expect_close(coef(fit(model_custom(formula, lm), d)), expected)
  }
  expect_refusal(fit(y ~ stats::lag(x), d), "formula", "moves no value")
  expect_refusal(
    fit(y ~ I(x - stats::lag(x, -1)), d),
    "formula",
    "moves no value"
  )
  for (formula in c(y ~ (log(z))^2, y ~ ((z))^2, y ~ (x:z)^2, y ~ g * (z)^3)) {
    expect_refusal(fit(formula, d), "formula", "For a power")
  }
  expect_refusal(fit(y ~ x + ((1 | g)), d), "formula", "logical")
  expect_says(
    explain_model(base::log(y) ~ base::log(z), d),
    "10% higher z",
    "% higher typical (geometric mean) y"
  )
})

test_that("a slip that R would read as something else is named", {
  d <- panel_data()
  slips <- list(
    "no `x` to remove" = c(y ~ z - x, y ~ -x + z, y ~ z + (-x), y ~ z - x + x),
    "no `log(x)` to remove" = c(y ~ . - log(x)),
    "one condition" = c(
      y ~ x + z > 5,
      y ~ z > 5 + x + w,
      y ~ x * z == 5,
      y ~ !x + z,
      y ~ z > 5 & w > 2 + x + z
    ),
    "ignore the minus" = c(y ~ x - offset(w), y ~ . - stats::offset(w)),
    "part of an interaction" = c(y ~ x * offset(w), y ~ x + g:offset(w)),
    "be no offset" = c(y ~ I(offset(w)), y ~ log(offset(w))),
    "inside `I()`" = c(y ~ x + 2, y ~ 2 * x, y ~ (x + z)^0.5),
    "without quotes" = c(y ~ "x"),
    "uses no column" = c(y ~ log(.))
  )
  for (slip in names(slips)) {
    for (formula in slips[[slip]]) {
      error <- expect_error(fit(formula, d), class = "twofold_error")
      expect_says(conditionMessage(error), slip)
    }
  }
  for (formula in c(
    y ~ z > 5,
    y ~ w + (x + z > 5),
    y ~ x + z - z,
    y ~ z > 2 & x < 1
  )) {
    expect_close(coef(fit(formula, d)), coef(lm(formula, d)))
  }
})
